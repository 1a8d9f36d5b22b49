//! The Rust files of one revision whose inline tests may have changed.

use std::collections::{BTreeSet, HashMap};

use hostcheck_syntax::rust::{Item, ItemKind, Items, read_items};
use hostcheck_syntax::suite::{CodeKind, SuiteFile, UnreadableFile};
use hostcheck_tree::{Files, ReadError};

use super::declarations::module_file;

/// The index of a file, and that of an item in it.
pub(super) type ItemId = (usize, usize);

pub(super) struct RustFile {
    pub(super) path: String,
    pub(super) text: String,
    pub(super) outline: Items,
    /// For a test-only file, the `mod` that declares it.
    pub(super) declared_by: Option<ItemId>,
    /// The items directly in each item.
    children: Vec<Vec<usize>>,
    /// For each item, the labels that lead to it and a number for namesakes. The same item has the
    /// same key at both revisions.
    keys: Vec<String>,
    by_key: HashMap<String, usize>,
}

impl RustFile {
    fn new(path: &str, text: String, outline: Items, declared_by: Option<ItemId>) -> Self {
        let mut children = vec![Vec::new(); outline.items.len()];
        let (mut keys, mut by_key) = (Vec::<String>::new(), HashMap::new());
        let mut repeats: HashMap<String, usize> = HashMap::new();
        for (at, item) in outline.items.iter().enumerate() {
            let outer = item.parent.map_or("", |parent| {
                keys[parent].rsplit_once('#').map_or("", |(key, _)| key)
            });
            let key = format!("{outer}/{}", label(item));
            let repeat = *repeats
                .entry(key.clone())
                .and_modify(|count| *count += 1)
                .or_default();
            keys.push(format!("{key}#{repeat}"));
            by_key.insert(keys[at].clone(), at);
            if let Some(parent) = item.parent {
                children[parent].push(at);
            }
        }
        Self {
            path: path.to_owned(),
            text,
            outline,
            declared_by,
            children,
            keys,
            by_key,
        }
    }

    /// Whether all of it is test code.
    pub(super) fn is_test_only(&self) -> bool {
        self.declared_by.is_some() || self.outline.items[0].test_only
    }
}

/// An item's kind and name, which identify it among its siblings.
pub(super) fn label(item: &Item) -> String {
    let imports: String = item
        .imports
        .iter()
        .map(|import| import.name.as_str())
        .collect();
    format!("{:?} {} {}{imports}", item.kind, item.name, item.implements)
}

#[derive(Default)]
pub(super) struct RustFiles {
    pub(super) files: Vec<RustFile>,
    by_path: HashMap<String, usize>,
    /// The file of each test-only `mod`.
    declared: HashMap<ItemId, usize>,
}

impl RustFiles {
    /// Reads production files, and the test-only files that they declare.
    pub(super) fn read(
        production: &BTreeSet<String>,
        tree: &Files,
        unreadable: &mut Vec<UnreadableFile>,
    ) -> Result<Self, ReadError> {
        let mut sources = Self::default();
        let mut pending: Vec<_> = production
            .iter()
            .rev()
            .map(|path| (path.clone(), None))
            .collect();
        while let Some((path, declared_by)) = pending.pop() {
            let Some(bytes) = tree
                .read(&path)?
                .filter(|_| !sources.by_path.contains_key(&path))
            else {
                continue;
            };
            let parsed = String::from_utf8(bytes)
                .map_err(|_| "it is not UTF-8".to_owned())
                .and_then(|text| Ok((read_items(&text).map_err(|error| error.to_string())?, text)));
            let (outline, text) = match parsed {
                Ok(parsed) => parsed,
                Err(reason) => {
                    unreadable.push(UnreadableFile::new(&path, reason));
                    continue;
                }
            };
            let file = sources.files.len();
            sources.by_path.insert(path.clone(), file);
            sources
                .declared
                .extend(declared_by.map(|declaration| (declaration, file)));
            sources
                .files
                .push(RustFile::new(&path, text, outline, declared_by));
            for item in sources
                .items(file)
                .filter(|&item| sources.is_test_code(item))
            {
                let child = module_file(tree, &path, &sources.files[file].outline, item.1)?;
                pending.extend(child.map(|child| (child, Some(item))));
            }
        }
        Ok(sources)
    }

    pub(super) fn as_files(&self) -> Vec<SuiteFile> {
        let as_file = |file: &RustFile| {
            let kind = if file.is_test_only() {
                CodeKind::Test
            } else {
                CodeKind::Production
            };
            SuiteFile::new(&file.path, file.text.as_str(), kind)
        };
        self.files.iter().map(as_file).collect()
    }

    pub(super) fn file(&self, path: &str) -> Option<usize> {
        self.by_path.get(path).copied()
    }

    pub(super) fn production_files(&self) -> impl Iterator<Item = usize> {
        (0..self.files.len()).filter(|&file| !self.files[file].is_test_only())
    }

    pub(super) fn items(&self, file: usize) -> impl Iterator<Item = ItemId> + use<> {
        (0..self.files[file].outline.items.len()).map(move |item| (file, item))
    }

    pub(super) fn item(&self, (file, item): ItemId) -> &Item {
        &self.files[file].outline.items[item]
    }

    pub(super) fn text(&self, id: ItemId) -> &str {
        self.files[id.0]
            .text
            .get(self.item(id).bytes.clone())
            .unwrap_or("")
    }

    pub(super) fn key(&self, (file, item): ItemId) -> &str {
        &self.files[file].keys[item]
    }

    pub(super) fn find(&self, file: usize, key: &str) -> Option<ItemId> {
        Some((file, *self.files[file].by_key.get(key)?))
    }

    pub(super) fn children(&self, (file, item): ItemId) -> impl Iterator<Item = ItemId> {
        self.files[file].children[item]
            .iter()
            .map(move |&child| (file, child))
    }

    /// What holds a module's items: itself, or the file that it declares.
    pub(super) fn content(&self, module: ItemId) -> ItemId {
        self.declared.get(&module).map_or(module, |&file| (file, 0))
    }

    /// An item, then those around it, through the declarations of test-only files.
    pub(super) fn outward(&self, id: ItemId) -> impl Iterator<Item = ItemId> {
        std::iter::successors(Some(id), |&(file, item)| {
            self.item((file, item))
                .parent
                .map(|parent| (file, parent))
                .or(self.files[file].declared_by)
        })
    }

    /// The outermost test-only item around an item. A test-only field is none: it cannot be restored
    /// without the production code that sets it.
    pub(super) fn test_root(&self, id: ItemId) -> Option<ItemId> {
        self.outward(id)
            .filter(|&outer| {
                self.item(outer).test_only && self.item(outer).kind != ItemKind::Member
            })
            .last()
    }

    pub(super) fn is_test_code(&self, id: ItemId) -> bool {
        self.test_root(id).is_some()
    }

    /// The production item around a piece of test code.
    pub(super) fn container(&self, id: ItemId) -> Option<ItemId> {
        let (file, root) = self.test_root(id)?;
        Some((file, self.item((file, root)).parent?))
    }

    /// The outermost test-only items of a production file.
    pub(super) fn test_roots(&self, file: usize) -> impl Iterator<Item = ItemId> {
        self.items(file)
            .filter(|&id| self.test_root(id) == Some(id))
    }
}

/// Whether an item is a test, or a macro call that may make some.
pub(super) fn is_test(sources: &RustFiles, id: ItemId) -> bool {
    let item = sources.item(id);
    let holds_state = matches!(item.name.as_str(), "thread_local" | "lazy_static");
    (item.kind == ItemKind::Test || item.kind == ItemKind::MacroCall && !holds_state)
        && sources.is_test_code(id)
}

/// The names that an item gives to its module.
pub(super) fn bound_by(item: &Item) -> impl Iterator<Item = &str> {
    let defines = matches!(item.kind, ItemKind::Definition | ItemKind::Module);
    let imported = item
        .imports
        .iter()
        .map(|import| import.name.as_str())
        .filter(|name| *name != "*");
    imported.chain(defines.then_some(item.name.as_str()))
}
