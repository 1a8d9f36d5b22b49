use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::{env, thread};

use camino::{Utf8Path, Utf8PathBuf};

use crate::Scratch;

/// The branch that a new repository starts on.
pub const BASE: &str = "main";
/// The branch that [`TestRepo::commit_base`] switches to.
pub const UNIT: &str = "unit";

const FIRST_DATE: u64 = 1_700_000_000;

/// A real repository in a temporary folder, driven through the `git` command.
///
/// The user's configuration is not read, and identity and dates are fixed, so the same steps give
/// the same commit ids. Edits apply to the worktree and chain; [`commit`](Self::commit) takes them.
#[derive(Debug)]
pub struct TestRepo {
    path: Utf8PathBuf,
    commits: AtomicU64,
    scratch: Scratch,
}

impl TestRepo {
    /// An empty repository on the branch [`BASE`].
    pub fn new() -> Self {
        Self::init(&[])
    }

    /// An empty repository, with more arguments for `git init`, such as `--object-format=sha256`.
    pub fn init(arguments: &[&str]) -> Self {
        let scratch = Scratch::new();
        let repo = Self {
            path: scratch.folder("repo"),
            commits: AtomicU64::new(0),
            scratch,
        };
        repo.git(&[&["init", "-q", "--template=", "-b", BASE], arguments].concat());
        repo
    }

    /// The worktree's root.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// A path outside the repository that is removed with it: for a store, a clone or a document.
    pub fn beside(&self, name: &str) -> Utf8PathBuf {
        self.scratch.join(name)
    }

    /// Writes a file, making its folders.
    pub fn write(&self, path: impl AsRef<Path>, content: impl AsRef<[u8]>) -> &Self {
        self.edit(path, |path| fs::write(path, content))
    }

    /// Writes several files, given as path and content.
    pub fn write_all(&self, files: &[(&str, &str)]) -> &Self {
        for (path, content) in files {
            self.write(path, content);
        }
        self
    }

    /// Reads a text file from the worktree.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path.join(path))
            .unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
    }

    /// Adds text to the end of a file that must exist.
    pub fn append(&self, path: &str, text: &str) -> &Self {
        self.write(path, self.read(path) + text)
    }

    /// Replaces every occurrence of `old`, which must be in the file.
    #[track_caller]
    pub fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let text = self.read(path);
        assert!(text.contains(old), "{path} does not contain {old:?}");
        self.write(path, text.replace(old, new))
    }

    /// Removes a file, a link or a whole folder, which must exist.
    pub fn remove(&self, path: impl AsRef<Path>) -> &Self {
        self.edit(path, |path| {
            if path.symlink_metadata()?.is_dir() {
                fs::remove_dir_all(path)
            } else {
                fs::remove_file(path)
            }
        })
    }

    /// Moves a file or folder, making the new place's folders.
    pub fn rename(&self, from: impl AsRef<Path>, to: impl AsRef<Path>) -> &Self {
        self.edit(to, |to| fs::rename(self.full(from), to))
    }

    /// Makes `path` a symbolic link that points to `target`.
    pub fn symlink(&self, path: impl AsRef<Path>, target: impl AsRef<Path>) -> &Self {
        self.edit(path, |path| symlink(target, path))
    }

    /// Sets a file's run bits.
    pub fn executable(&self, path: impl AsRef<Path>) -> &Self {
        self.edit(path, |path| {
            fs::set_permissions(path, Permissions::from_mode(0o755))
        })
    }

    /// Commits everything that is not ignored, even if nothing changed, and gives the commit's id.
    pub fn commit(&self, message: &str) -> String {
        self.commits.fetch_add(1, Ordering::Relaxed);
        self.git(&["add", "-A"]);
        self.git(&["commit", "-q", "--allow-empty", "-m", message]);
        self.head()
    }

    /// Commits the base, switches to a new branch [`UNIT`], and gives the base's id.
    pub fn commit_base(&self) -> String {
        let id = self.commit("Base");
        self.branch(UNIT);
        id
    }

    /// Starts a branch at the current commit and switches to it.
    pub fn branch(&self, name: &str) -> &Self {
        self.git(&["checkout", "-q", "-b", name]);
        self
    }

    /// Switches to a branch or commit.
    pub fn checkout(&self, name: &str) -> &Self {
        self.git(&["checkout", "-q", name]);
        self
    }

    /// The id of the current commit.
    pub fn head(&self) -> String {
        self.git(&["rev-parse", "HEAD"])
    }

    /// Runs git, which must succeed, and gives its output less the final line end.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        self.git_with_input(arguments, b"")
    }

    /// Like [`git`](Self::git), with bytes on standard input.
    #[track_caller]
    pub fn git_with_input(&self, arguments: &[&str], input: &[u8]) -> String {
        let mut child = self
            .git_command()
            .args(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .expect("git on PATH");
        let mut stdin = child.stdin.take().expect("a piped input");
        let output = thread::scope(|scope| {
            // If git stops reading early, its status says why.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().expect("git's output")
        });
        let stdout = String::from_utf8_lossy(&output.stdout);
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.success(),
            "git {arguments:?} failed:\n{stdout}{stderr}"
        );
        stdout.trim_end_matches('\n').to_owned()
    }

    /// An isolated `git` command in the worktree, without arguments.
    pub fn git_command(&self) -> Command {
        let seconds = FIRST_DATE + 60 * self.commits.load(Ordering::Relaxed);
        let mut command = Command::new("git");
        command
            .current_dir(&self.path)
            .env_clear()
            .env("PATH", env::var_os("PATH").unwrap_or_default())
            .env("HOME", self.scratch.path())
            .env("LC_ALL", "C")
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .args(["-c", "gc.auto=0", "-c", "maintenance.auto=false"])
            .args(["-c", "core.fsync=none"]);
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "Test")
                .env(format!("GIT_{role}_EMAIL"), "test@example.invalid")
                .env(format!("GIT_{role}_DATE"), format!("{seconds} +0000"));
        }
        command
    }

    fn full(&self, path: impl AsRef<Path>) -> PathBuf {
        self.path.as_std_path().join(path)
    }

    fn edit(&self, path: impl AsRef<Path>, edit: impl FnOnce(&Path) -> io::Result<()>) -> &Self {
        let path = self.full(path);
        fs::create_dir_all(path.parent().expect("a path inside the worktree"))
            .and_then(|()| edit(&path))
            .unwrap_or_else(|error| panic!("cannot edit {}: {error}", path.display()));
        self
    }
}

impl Default for TestRepo {
    fn default() -> Self {
        Self::new()
    }
}
