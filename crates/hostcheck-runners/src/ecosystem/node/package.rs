//! What a `package.json` declares.

use serde_json::Value;

use crate::Tree;
use crate::globs::{Globs, rooted};
use crate::tree::{ancestors, join, read_text, resolve};

pub(crate) const MANIFEST: &str = "package.json";
pub(super) const DEPENDENCY_KEYS: &[&str] =
    &["dependencies", "devDependencies", "optionalDependencies"];
/// The scripts that installing a package's dependencies runs.
pub(crate) const INSTALL_SCRIPTS: &[&str] = &[
    "preinstall",
    "install",
    "postinstall",
    "prepublish",
    "preprepare",
    "prepare",
    "postprepare",
];
pub(super) const LOCK_FILES: &[(&str, &str)] = &[
    ("pnpm-lock.yaml", "pnpm"),
    ("yarn.lock", "yarn"),
    ("package-lock.json", "npm"),
    ("npm-shrinkwrap.json", "npm"),
];

/// A folder's manifest. One that is absent or malformed declares nothing.
#[derive(Debug)]
pub(crate) struct Package {
    pub(crate) folder: String,
    pub(super) json: Value,
}

impl Package {
    pub(crate) fn read(tree: &dyn Tree, folder: &str) -> Self {
        let text = read_text(tree, &join(folder, MANIFEST)).unwrap_or_default();
        Self {
            folder: folder.to_owned(),
            json: serde_json::from_str(&text).unwrap_or_default(),
        }
    }

    /// The package that a command in `folder` belongs to.
    pub(crate) fn nearest(tree: &dyn Tree, folder: &str) -> Option<Self> {
        let folder = ancestors(folder).find(|folder| tree.contains(&join(folder, MANIFEST)))?;
        Some(Self::read(tree, folder))
    }

    pub(crate) fn name(&self) -> Option<&str> {
        self.json["name"].as_str()
    }

    /// Each script's name and shell line.
    pub(crate) fn scripts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.entries("scripts")
    }

    pub(crate) fn script(&self, name: &str) -> Option<&str> {
        self.json["scripts"][name].as_str()
    }

    /// Each dependency's name and specification.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = (&str, &str)> {
        DEPENDENCY_KEYS.iter().flat_map(|key| self.entries(key))
    }

    pub(super) fn depends_on(&self, name: &str) -> bool {
        self.dependencies()
            .any(|(dependency, _)| dependency == name)
    }

    /// The dependencies that are folders or archives of the repository, with their paths.
    pub(super) fn local_dependencies(&self) -> impl Iterator<Item = (&str, String)> {
        self.dependencies().filter_map(|(name, specification)| {
            let mut protocols = ["file:", "link:", "portal:"].into_iter();
            let path = protocols.find_map(|protocol| specification.strip_prefix(protocol));
            let path = path.or(specification.starts_with('.').then_some(specification))?;
            Some((name, resolve(&self.folder, path)?))
        })
    }

    /// The paths by which other code loads or runs the package.
    pub(super) fn entry_points(&self) -> Vec<String> {
        let mut pending: Vec<&Value> = ["main", "module", "browser", "bin", "exports"]
            .map(|key| &self.json[key])
            .to_vec();
        let mut paths = ["index.js", "src/index.js"]
            .map(|name| join(&self.folder, name))
            .to_vec();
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
    pub(crate) fn members<'a>(&self, tree: &dyn Tree, folders: &[&'a str]) -> Vec<&'a str> {
        let declared = &self.json["workspaces"];
        let listed = declared.as_array().or(declared["packages"].as_array());
        let listed = listed.into_iter().flatten().filter_map(Value::as_str);
        let yaml = read_text(tree, &join(&self.folder, "pnpm-workspace.yaml")).unwrap_or_default();
        let sections = yaml_sections(&yaml);
        let packages = sections.iter().filter(|(key, _)| *key == "packages");
        let patterns: Vec<&str> = listed
            .chain(packages.flat_map(|(_, text)| yaml_values(text)))
            .collect();
        let globs = |negated: bool| {
            let chosen = patterns.iter().filter(|p| p.starts_with('!') == negated);
            Globs::new(chosen.filter_map(|p| rooted(&self.folder, p.trim_start_matches('!'))))
        };
        let (included, excluded) = (globs(false), globs(true));
        let is_member = |folder: &&str| {
            *folder != self.folder && included.matches(folder) && !excluded.matches(folder)
        };
        folders.iter().copied().filter(is_member).collect()
    }

    fn entries(&self, key: &str) -> impl Iterator<Item = (&str, &str)> + use<'_> {
        let entries = self.json[key].as_object().into_iter().flatten();
        entries.filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }
}

/// Every folder with a manifest, installed packages aside, parents first.
pub(crate) fn package_folders(tree: &dyn Tree) -> Vec<&str> {
    let manifests = tree
        .files()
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

/// The package manager that `folder`, or the nearest folder above it, declares or has locked with.
pub(super) fn package_manager(tree: &dyn Tree, folder: &str) -> &'static str {
    let declared = |folder: &str| {
        let json = Package::read(tree, folder).json;
        let named = json["packageManager"].as_str();
        let named = named.or(json["devEngines"]["packageManager"]["name"].as_str());
        let name = named.and_then(|named| named.split('@').next());
        let mut markers = LOCK_FILES.iter().chain(&[("pnpm-workspace.yaml", "pnpm")]);
        let by_name = LOCK_FILES
            .iter()
            .find(|(_, manager)| Some(*manager) == name);
        by_name.or_else(|| markers.find(|(file, _)| tree.contains(&join(folder, file))))
    };
    ancestors(folder)
        .find_map(declared)
        .map_or("npm", |(_, manager)| manager)
}

/// The top-level keys of a YAML document, each with all its lines.
pub(super) fn yaml_sections(text: &str) -> Vec<(&str, &str)> {
    let mut starts = vec![("", 0)];
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        if !line.starts_with([' ', '\t', '-', '#'])
            && let Some((key, _)) = line.split_once(':')
        {
            starts.push((key.trim_matches(['"', '\'', ' ']), offset));
        }
        offset += line.len();
    }
    let ends = starts
        .iter()
        .skip(1)
        .map(|(_, start)| *start)
        .chain([text.len()]);
    let sections = starts.iter().zip(ends);
    sections
        .map(|((key, start), end)| (*key, &text[*start..end]))
        .collect()
}

/// The scalar, or the list of scalars, of one such section.
pub(super) fn yaml_values(section: &str) -> impl Iterator<Item = &str> {
    let (_, body) = section.split_once(':').unwrap_or_default();
    let lines = body
        .lines()
        .map(|line| line.split(" #").next().unwrap_or(line).trim());
    lines
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| match line.strip_prefix('[') {
            Some(list) => list.trim_end_matches(']').split(',').collect(),
            None => vec![line.trim_start_matches("- ")],
        })
        .map(|value| value.trim().trim_matches(['"', '\'']))
        .filter(|value| !value.is_empty())
}
