//! Following a package whose folder moved.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use hostcheck_tree::Files;
use hostcheck_tree::path::{ancestors, join, relative, split, within};

use crate::packages::{FileKind, kind_of};
use crate::project::Project;

/// A package's folder at the base, and in the unit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FolderMove {
    /// Where the base has it.
    pub from: String,
    /// Where the unit has it.
    pub to: String,
}

/// The packages that a unit moved, and the files that went with them.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    folders: Vec<FolderMove>,
    /// Each file that left such a folder, with the place that it would have in the new one.
    forward: BTreeMap<String, String>,
    back: BTreeMap<String, String>,
}

impl Moves {
    /// Finds the moves among the files that a unit `removed` and `added`, each given with an id of its content.
    ///
    /// A package has left its folder when its build file is gone, or for a folder that the caller
    /// `declared`, when all of it is. It went to the folder in which most of its files turn up under
    /// the same relative paths. So `web/package.json` and `web/src/cart.js`, removed, lead to
    /// `apps/shop` where `apps/shop/package.json` and `apps/shop/src/cart.js` were added. A
    /// `web/test/cart.test.js` that did not turn up is then taken as removed from `apps/shop`.
    pub fn find<'a, Id: Copy + Eq>(
        unit: &Files,
        declared: impl IntoIterator<Item = &'a str>,
        removed: &'a [(String, Id)],
        added: &'a [(String, Id)],
    ) -> Self {
        let emptied = declared
            .into_iter()
            .filter(|folder| unit.below(folder).is_empty());
        let build_files = removed
            .iter()
            .filter(|(path, _)| kind_of(path) == FileKind::BuildFile);
        let folders: BTreeSet<&str> = build_files
            .map(|(path, _)| split(path).0)
            .chain(emptied)
            .collect();

        // Each removed file counts for the innermost such folder around it.
        let mut left = BTreeMap::<&str, Vec<(&str, Id)>>::new();
        for (path, id) in removed {
            if let Some(folder) = ancestors(split(path).0).find(|folder| folders.contains(folder)) {
                left.entry(folder)
                    .or_default()
                    .extend(relative(folder, path).map(|inside| (inside, *id)));
            }
        }
        let mut moves = Self::default();
        let mut candidates = candidates(&left, added);
        candidates.retain(|candidate| candidate.same_paths * 2 >= left[candidate.from].len());
        let mut taken = BTreeSet::new();
        for Candidate { from, to, .. } in candidates {
            let files = &left[from];
            let arrives = |inside: &str| unit.contains(&join(to, inside));
            let mut build_files = files
                .iter()
                .filter(|(inside, _)| {
                    !inside.contains('/') && kind_of(inside) == FileKind::BuildFile
                })
                .peekable();
            let is_a_package =
                build_files.peek().is_none() || build_files.any(|(inside, _)| arrives(inside));
            if is_a_package
                && moves.folders.iter().all(|known| known.from != from)
                && taken.insert(to)
            {
                moves.folders.push(FolderMove {
                    from: from.to_owned(),
                    to: to.to_owned(),
                });
            }
        }
        moves.place_files(unit, &left, added);
        moves
    }

    fn place_files<Id>(
        &mut self,
        unit: &Files,
        left: &BTreeMap<&str, Vec<(&str, Id)>>,
        added: &[(String, Id)],
    ) {
        let added: BTreeSet<&str> = added.iter().map(|(path, _)| path.as_str()).collect();
        let by_origin: HashMap<&str, &str> = self
            .folders
            .iter()
            .map(|moved| (moved.from.as_str(), moved.to.as_str()))
            .collect();
        for (folder, files) in left {
            // A package that went nowhere by itself was removed from the one around it, if that moved.
            let Some((from, to)) =
                ancestors(folder).find_map(|above| by_origin.get_key_value(above))
            else {
                continue;
            };
            for (inside, _) in files {
                let old = join(folder, inside);
                let new = join(to, relative(from, &old).unwrap_or(inside));
                // A file that the base already had in the new place is not this one.
                if added.contains(new.as_str()) || !unit.contains(&new) {
                    self.back.insert(new.clone(), old.clone());
                    self.forward.insert(old, new);
                }
            }
        }
    }

    /// Whether nothing moved.
    pub fn is_empty(&self) -> bool {
        self.folders.is_empty()
    }

    /// The folders that moved.
    pub fn folders(&self) -> &[FolderMove] {
        &self.folders
    }

    /// The new place of one of the base's files, if it left a folder that moved.
    pub fn of_file(&self, path: &str) -> Option<&str> {
        self.forward.get(path).map(String::as_str)
    }

    /// The base's path of a file, given its path after the moves.
    pub fn old_path<'a>(&'a self, path: &'a str) -> &'a str {
        self.back.get(path).map_or(path, String::as_str)
    }

    /// Where a path of the base lies after the moves. It need not be one of the base's files.
    pub fn new_path(&self, path: &str) -> String {
        if let Some(new) = self.of_file(path) {
            return new.to_owned();
        }
        // When a package leaves the root, the rest of the repository stays. So a path follows only
        // if files beside it did.
        let has_left = |folder: &str| {
            let prefix = format!("{folder}/");
            let next = self.forward.range::<String, _>(&prefix..).next();
            next.is_some_and(|(file, _)| file.starts_with(&prefix))
        };
        let applies = |moved: &&FolderMove| match moved.from.as_str() {
            "" => path.is_empty() || ancestors(path).any(has_left),
            from => within(from, path),
        };
        match self
            .folders
            .iter()
            .filter(applies)
            .max_by_key(|moved| moved.from.len())
        {
            Some(moved) if moved.from == path => moved.to.clone(),
            Some(moved) => join(&moved.to, relative(&moved.from, path).unwrap_or(path)),
            None => path.to_owned(),
        }
    }

    /// One of the base's projects, in the folder that it has after the moves.
    pub fn project(&self, project: &Project) -> Project {
        let mut moved = project.clone();
        moved.root = self.new_path(&project.root);
        moved.build_file = project
            .build_file
            .as_deref()
            .map(|file| self.new_path(file));
        moved.companions = project
            .companions
            .iter()
            .map(|companion| self.project(companion))
            .collect();
        moved
    }
}

/// A folder to which another may have moved.
struct Candidate<'a> {
    from: &'a str,
    to: &'a str,
    same_paths: usize,
    same_contents: usize,
}

/// The pairs of folders that share a relative path, the likeliest first. Packages are often laid
/// out alike, so equal contents count for more than equal paths.
fn candidates<'a, Id: Copy + Eq>(
    left: &BTreeMap<&'a str, Vec<(&'a str, Id)>>,
    added: &'a [(String, Id)],
) -> Vec<Candidate<'a>> {
    let mut by_path = HashMap::<&str, Vec<(&str, Id)>>::new();
    for (folder, files) in left {
        files
            .iter()
            .for_each(|(inside, id)| by_path.entry(inside).or_default().push((folder, *id)));
    }
    let mut pairs = BTreeMap::new();
    for (path, id) in added {
        for to in ancestors(split(path).0) {
            let origins = relative(to, path).and_then(|inside| by_path.get(inside));
            for &(from, old_id) in origins.into_iter().flatten() {
                let pair = pairs.entry((from, to)).or_insert(Candidate {
                    from,
                    to,
                    same_paths: 0,
                    same_contents: 0,
                });
                pair.same_paths += 1;
                pair.same_contents += usize::from(old_id == *id);
            }
        }
    }
    let mut candidates: Vec<_> = pairs.into_values().collect();
    candidates.sort_by_key(|pair| std::cmp::Reverse((pair.same_contents, pair.same_paths)));
    candidates
}
