use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use camino::{Utf8Path, Utf8PathBuf};

use super::{cache, node};

/// The pinned jest.
pub const JEST: &str = "jest@30.5.2";
/// The pinned vitest: the last major version that runs on Node 20.
pub const VITEST: &str = "vitest@3.2.7";
/// The pinned mocha.
pub const MOCHA: &str = "mocha@11.8.0";
/// The pinned ava: the last major version that runs on Node 20.
pub const AVA: &str = "ava@6.4.1";
/// The pinned bun.
pub const BUN: &str = "bun@1.5.0";
/// The pinned node-tap.
pub const TAP: &str = "tap@21.8.0";
/// The last node-tap that was released before it was rewritten.
pub const OLD_TAP: &str = "tap@16.3.10";
/// The pinned uvu.
pub const UVU: &str = "uvu@0.5.6";
/// The coverage provider for the pinned vitest.
pub const VITEST_COVERAGE: &str = "@vitest/coverage-v8@3.2.7";
/// The pinned turbo.
pub const TURBO: &str = "turbo@2.11.14";
/// The pinned nx.
pub const NX: &str = "nx@21.6.4";
/// The pinned cross-env.
pub const CROSS_ENV: &str = "cross-env@7.0.3";
/// The pinned c8.
pub const C8: &str = "c8@10.1.3";
/// The pinned nyc.
pub const NYC: &str = "nyc@17.1.0";
/// The pinned TypeScript compiler.
pub const TYPESCRIPT: &str = "typescript@5.9.3";
/// The pinned pnpm.
pub const PNPM: &str = "pnpm@10.34.10";
/// The pinned yarn.
pub const YARN: &str = "yarn@1.22.22";

/// An installed `node_modules` folder that tests share, and so must not change.
#[derive(Clone, Debug)]
pub struct NodeModules {
    path: Utf8PathBuf,
}

/// These packages, each given as `name@version`, in one `node_modules` folder.
pub fn npm_packages(packages: &[&str]) -> Option<NodeModules> {
    node()?;
    let folder = cache::installed("npm", packages, |folder| {
        fs::write(folder.join("package.json"), "{\"private\":true}\n").expect("a manifest");
        cache::run(
            Command::new("npm")
                .current_dir(folder)
                .args(["install", "--save-exact", "--ignore-scripts"])
                .args(["--no-audit", "--no-fund", "--prefer-offline"])
                .args(packages),
        );
        // Its install script puts the native program in place.
        if packages.contains(&BUN) {
            cache::run(
                Command::new("npm")
                    .current_dir(folder)
                    .args(["rebuild", "bun"]),
            );
        }
    });
    let path = folder.join("node_modules");
    Some(NodeModules { path })
}

impl NodeModules {
    /// The `node_modules` folder.
    pub fn path(&self) -> &Utf8Path {
        &self.path
    }

    /// The folder of the packages' programs.
    pub fn bin(&self) -> Utf8PathBuf {
        self.path.join(".bin")
    }

    /// Gives `project` a `node_modules` folder of its own that links to each package, so that a
    /// test can add packages and runners can write caches. The project should ignore it.
    pub fn link_into(&self, project: &Utf8Path) {
        link_entries(&self.path, &project.join("node_modules"));
    }
}

fn link_entries(from: &Utf8Path, to: &Utf8Path) {
    fs::create_dir_all(to).expect("a node_modules folder");
    for entry in from.read_dir_utf8().expect("the installed packages") {
        let entry = entry.expect("an installed package");
        let (name, link) = (entry.file_name(), to.join(entry.file_name()));
        if name == ".bin" || name.starts_with('@') {
            link_entries(entry.path(), &link);
        } else if !name.starts_with('.') && !link.is_symlink() {
            // Programs stay relative links, as npm makes them.
            let target = entry.path().read_link_utf8();
            symlink(target.as_deref().unwrap_or(entry.path()), link).expect("a link");
        }
    }
}
