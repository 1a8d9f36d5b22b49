//! What a `package.json` declares.

use serde_json::Value;

use crate::{jsonc, yaml};
use hostcheck_tree::path::{join, resolve};
use hostcheck_tree::{Files, ReadError};
use hostcheck_tree::{Globs, rooted};

/// The name of a package's manifest.
pub const MANIFEST: &str = "package.json";
pub(crate) const DEPENDENCY_KEYS: &[&str] =
    &["dependencies", "devDependencies", "optionalDependencies"];
/// The scripts that installing a package's dependencies runs.
pub const INSTALL_SCRIPTS: &[&str] = &[
    "preinstall",
    "install",
    "postinstall",
    "prepublish",
    "preprepare",
    "prepare",
    "postprepare",
];
/// Each lock file and its package manager. Where a folder has several, the first decides.
pub const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
    ("bun.lock", "bun"),
    ("bun.lockb", "bun"),
];

/// A folder's manifest. One that is absent or malformed declares nothing.
#[derive(Debug, Default)]
pub struct Package {
    /// Its folder, from the repository's root.
    pub folder: String,
    /// The whole manifest.
    pub json: Value,
}

impl Package {
    /// Reads the manifest in `folder`.
    pub fn read(tree: &Files, folder: &str) -> Result<Self, ReadError> {
        let text = tree.text(&join(folder, MANIFEST))?.unwrap_or_default();
        Ok(Self {
            folder: folder.to_owned(),
            json: serde_json::from_str(&text).unwrap_or_default(),
        })
    }

    /// The name under which it is installed.
    pub fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    /// Each script's name and shell line.
    pub(crate) fn scripts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries("scripts")
    }

    /// One script's shell line.
    pub fn script(&self, name: &str) -> Option<&str> {
        self.json["scripts"][name].as_str()
    }

    /// Each dependency's name and specification.
    pub fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        DEPENDENCY_KEYS.iter().flat_map(|key| self.entries(key))
    }

    pub(crate) fn depends_on(&self, name: &str) -> bool {
        self.dependencies()
            .any(|(dependency, _)| dependency == name)
    }

    /// The dependencies that are folders or archives of the repository, with their paths.
    pub fn local_dependencies(&self) -> impl Iterator<Item = (&str, String)> {
        self.dependencies().filter_map(|(name, specification)| {
            let mut protocols = ["file:", "link:", "portal:"].into_iter();
            let path = protocols.find_map(|protocol| specification.strip_prefix(protocol));
            let path = path.or(specification.starts_with('.').then_some(specification))?;
            Some((name, resolve(&self.folder, path)?))
        })
    }

    /// The packages whose versions it dictates, whatever is asked for elsewhere.
    pub fn overridden(&self, tree: &Files) -> Result<Vec<String>, ReadError> {
        let workspace = self.pnpm_workspace(tree)?;
        let tables = [
            &self.json["overrides"],
            &self.json["resolutions"],
            &self.json["pnpm"]["overrides"],
            &workspace["overrides"],
        ];
        let entries = tables.into_iter().filter_map(Value::as_object).flatten();
        // A table is about the package's own dependencies, and `$name` repeats what is asked for.
        let pins = entries.filter(|(_, to)| to.as_str().is_some_and(|it| !it.starts_with('$')));
        let name = |key: &str| {
            let key = key.trim_start_matches("**/");
            let version = key.rfind('@').filter(|at| *at > 0);
            key[..version.unwrap_or(key.len())].to_owned()
        };
        Ok(pins.map(|(key, _)| name(key)).collect())
    }

    /// The paths by which other code loads or runs the package.
    pub(crate) fn entry_points(&self) -> Vec<String> {
        let usual = ["index.js", "src/index.js"].map(|name| join(&self.folder, name));
        let named = self.paths_under(&["main", "module", "browser", "bin", "exports"]);
        usual.into_iter().chain(named).collect()
    }

    /// The paths that these keys give, at any depth.
    pub(crate) fn paths_under(&self, keys: &[&str]) -> Vec<String> {
        let mut pending = Vec::from_iter(keys.iter().map(|key| &self.json[*key]));
        let mut paths = Vec::new();
        while let Some(value) = pending.pop() {
            match value {
                Value::String(path) => paths.extend(resolve(&self.folder, path)),
                Value::Array(values) => pending.extend(values),
                Value::Object(values) => pending.extend(values.values()),
                _ => {}
            }
        }
        paths
    }

    /// Which of `folders` are this package's workspaces.
    pub fn members<'a>(
        &self,
        tree: &Files,
        folders: &[&'a str],
    ) -> Result<Vec<&'a str>, ReadError> {
        let Some((included, excluded)) = self.member_patterns(tree)? else {
            return Ok(Vec::new());
        };
        let is_member = |folder: &&str| {
            *folder != self.folder && included.matches(folder) && !excluded.matches(folder)
        };
        Ok(folders.iter().copied().filter(is_member).collect())
    }

    /// The patterns of its workspaces, and of exceptions to them; `None` where it lists none.
    pub(crate) fn member_patterns(
        &self,
        tree: &Files,
    ) -> Result<Option<(Globs, Globs)>, ReadError> {
        let pnpm = self.pnpm_workspace(tree)?;
        let lerna = tree.text(&join(&self.folder, "lerna.json"))?;
        let lerna = jsonc::parse(&lerna.unwrap_or_default()).unwrap_or_default();
        let declared = &self.json["workspaces"];
        let lists = [
            declared,
            &declared["packages"],
            &pnpm["packages"],
            &lerna["packages"],
        ];
        let patterns: Vec<&str> = lists.into_iter().flat_map(yaml::strings).collect();
        let globs = |negated: bool| {
            let chosen = patterns.iter().filter(|p| p.starts_with('!') == negated);
            Globs::new(chosen.filter_map(|p| rooted(&self.folder, p.trim_start_matches('!'))))
        };
        Ok((!patterns.is_empty()).then(|| (globs(false), globs(true))))
    }

    /// The package manager that this folder declares or has locked with.
    pub fn manager(&self, tree: &Files) -> Option<&'static str> {
        let named = self.json["packageManager"].as_str();
        let named = named.or(self.json["devEngines"]["packageManager"]["name"].as_str());
        let name = named.and_then(|named| named.split('@').next());
        let mut markers = LOCK_FILES.iter().chain(&[("pnpm-workspace.yaml", "pnpm")]);
        let by_name = LOCK_FILES
            .iter()
            .find(|(_, manager)| Some(*manager) == name);
        let by_file = || markers.find(|(file, _)| tree.contains(&join(&self.folder, file)));
        by_name.or_else(by_file).map(|(_, manager)| *manager)
    }

    fn pnpm_workspace(&self, tree: &Files) -> Result<Value, ReadError> {
        let text = tree.text(&join(&self.folder, "pnpm-workspace.yaml"))?;
        Ok(yaml::parse(&text.unwrap_or_default()).unwrap_or_default())
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let entries = self.json[key].as_object().into_iter().flatten();
        entries.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }
}

/// Every folder with a manifest, installed packages aside, parents first.
pub fn package_folders(tree: &Files) -> Vec<&str> {
    let manifests = tree
        .paths()
        .iter()
        .filter_map(|path| match path.strip_suffix(MANIFEST)? {
            "" => Some(""),
            folder => folder.strip_suffix('/'),
        });
    let installed = |folder: &&str| folder.split('/').any(|name| name == "node_modules");
    let mut folders: Vec<&str> = manifests.filter(|folder| !installed(folder)).collect();
    folders.sort_unstable();
    folders
}
