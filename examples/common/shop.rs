//! A small Cargo project in a temporary git repository, for the examples to verify.

use std::path::Path;
use std::process::Command;
use std::{fs, io};

use tempfile::TempDir;

const FILES: &[(&str, &str)] = &[
    (".gitignore", "/target\n/Cargo.lock\n"),
    (
        "Cargo.toml",
        "[package]\nname = \"shop\"\nversion = \"1.0.0\"\nedition = \"2021\"\n\n[lib]\ndoctest = false\n\n[workspace]\n",
    ),
    (
        "GLOSSARY.md",
        "# Glossary\n\n## Words this instance does not use\n\n- coupon, voucher (say discount)\n",
    ),
    ("vendor/rates.csv", "region,percent\nnorth,20\n"),
    (
        "src/lib.rs",
        "\
/// The price in cents after a discount in percent.
pub fn discounted(cents: u32, percent: u32) -> u32 {
    cents - cents * percent / 100
}

/// How many cents make a euro.
pub fn cents_in_a_euro() -> u32 {
    100
}
",
    ),
    (
        "tests/prices.rs",
        "\
#[test]
fn a_quarter_off() {
    assert_eq!(shop::discounted(2000, 25), 1500);
}

#[test]
fn nothing_off() {
    assert_eq!(shop::discounted(2000, 0), 2000);
}
",
    ),
];

/// One change to a file.
#[derive(Clone, Copy)]
pub enum Edit {
    /// In this file, replace the first text with the second.
    Replace(&'static str, &'static str, &'static str),
    /// Add text to the end of this file, which need not exist.
    Append(&'static str, &'static str),
}

/// The repository, with the project committed on `main`. Dropping it removes it.
pub struct Shop(TempDir);

impl Shop {
    /// A new function, with its test.
    pub const ADD_SHIPPING: &[Edit] = &[
        Edit::Append(
            "src/lib.rs",
            "\n/// The price in cents with shipping.\npub fn shipped(cents: u32) -> u32 {\n    cents + 499\n}\n",
        ),
        Edit::Append(
            "tests/prices.rs",
            "\n#[test]\nfn shipping_is_added() {\n    assert_eq!(shop::shipped(1), 500);\n}\n",
        ),
    ];

    /// A doubled discount, with the test edited to expect it.
    pub const BUG_WITH_EDITED_TEST: &[Edit] = &[
        Edit::Replace("src/lib.rs", "/ 100", "/ 50"),
        Edit::Replace("tests/prices.rs", "1500", "1000"),
    ];

    /// Makes the repository.
    pub fn new() -> io::Result<Self> {
        let shop = Self(tempfile::tempdir()?);
        shop.git(&["init", "--quiet", "--initial-branch=main"])?;
        let files: Vec<_> = FILES
            .iter()
            .map(|(path, text)| Edit::Append(path, text))
            .collect();
        shop.commit("Open the shop", &files)?;
        Ok(shop)
    }

    /// The worktree.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Starts a branch at `main`, and commits the edits on it.
    pub fn branch(&self, name: &str, message: &str, edits: &[Edit]) -> io::Result<()> {
        self.git(&["checkout", "--quiet", "-b", name, "main"])?;
        self.commit(message, edits)
    }

    /// A linked worktree, on a new branch that starts at `main`.
    pub fn worktree(&self, branch: &str) -> io::Result<Self> {
        let linked = Self(tempfile::tempdir()?);
        let folder = linked.path().to_string_lossy();
        self.git(&["worktree", "add", "--quiet", "-b", branch, &folder, "main"])?;
        Ok(linked)
    }

    /// Merges a commit into the current branch.
    pub fn merge(&self, commit: &str) -> io::Result<()> {
        self.git(&["merge", "--quiet", "--no-edit", commit])
    }

    /// Commits the edits on the current branch.
    pub fn commit(&self, message: &str, edits: &[Edit]) -> io::Result<()> {
        for edit in edits {
            let (Edit::Replace(path, ..) | Edit::Append(path, _)) = edit;
            let path = self.path().join(path);
            let text = fs::read_to_string(&path).unwrap_or_default();
            let edited = match edit {
                Edit::Replace(_, old, new) => text.replace(old, new),
                Edit::Append(_, more) => text + more,
            };
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(path, edited)?;
        }
        self.git(&["add", "--all"])?;
        self.git(&["commit", "--quiet", "--message", message])
    }

    /// The user's configuration and any `GIT_DIR` are kept out.
    fn git(&self, arguments: &[&str]) -> io::Result<()> {
        let output = Command::new("git")
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .current_dir(self.path())
            .args([
                "-c",
                "user.name=Example",
                "-c",
                "user.email=example@example.com",
            ])
            .args(arguments)
            .output()
            .map_err(|cause| {
                io::Error::other(format!(
                    "making the example's repository takes git: {cause}"
                ))
            })?;
        if output.status.success() {
            return Ok(());
        }
        Err(io::Error::other(format!(
            "git {}: {}",
            arguments[0],
            String::from_utf8_lossy(&output.stderr)
        )))
    }
}
