use std::fmt;

use hostcheck_syntax::Language;
use hostcheck_syntax::outline::Dialect;

use crate::locate::{ExportResult, Located};
use crate::modules::Modules;
use crate::resolve::{Found, Search};
use crate::{Export, ExportError, MemoryTree, Place, SourceTree};

/// The exports of the modules in a tree. Each module is parsed when first needed, and kept.
pub struct Exports<'t> {
    modules: Modules<'t>,
}

impl fmt::Debug for Exports<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Exports").finish_non_exhaustive()
    }
}

impl<'t> Exports<'t> {
    /// Reads from `tree`, which must not change meanwhile.
    pub fn new(tree: &'t dyn SourceTree) -> Self {
        Self {
            modules: Modules::new(tree),
        }
    }

    /// What one source text exports under a name. The path tells its language.
    ///
    /// Whatever it takes from a relative import is absent, since there is no other file.
    pub fn find_in(
        path: &str,
        source: impl Into<Vec<u8>>,
        name: &str,
    ) -> Result<Export, ExportError> {
        let file = path.rsplit('/').next().unwrap_or(path);
        Exports::new(&MemoryTree::from_iter([(file, source)])).find(file, name)
    }

    /// What a module exports under a name, following re-exports through the tree.
    ///
    /// `module` is the path of a file, or of a folder that is a package. `name` may be `default`,
    /// or lead through members as in `Type.method` and `module::function`.
    pub fn find(&mut self, module: &str, name: &str) -> Result<Export, ExportError> {
        let (target, is_go) = self.entry(module)?;
        let at = Place {
            path: module.to_owned(),
            line: 1,
        };
        let mut search = Search::new(&mut self.modules);
        let folder = match &target {
            Located::File(path) if is_go => {
                Some(path.rsplit_once('/').map_or("", |it| it.0).to_owned())
            }
            _ => None,
        };
        let is_rust = matches!(&target, Located::File(path) if path.ends_with(".rs"));
        let root = search.enter(
            target,
            if is_go { Dialect::Go } else { Dialect::Python },
            at,
        )?;
        // A Go file stands for its package, which is what gets imported.
        let roots: Vec<_> = [root]
            .into_iter()
            .chain(folder.map(|it| Found::Folder(Dialect::Go, it)))
            .collect();
        let mut found =
            search.first_of(&roots, |search, root| lookup(search, root, name, is_rust))?;
        if found.is_absent() && (is_go || is_rust) {
            let method = search.first_of(&roots, |search, root| {
                search.member(root, &format!(".{name}"))
            })?;
            found = if method.is_absent() { found } else { method };
        }
        search.describe(found)
    }

    /// The file that a module path means, and whether it is Go.
    fn entry(&self, module: &str) -> ExportResult<(Located, bool)> {
        let paths = &self.modules.paths;
        let target = match paths.follow("", module)? {
            Located::Outside => return Err(ExportError::OutsideTree(module.to_owned())),
            Located::Folder(folder) if !paths.go_files_with(&folder, "")?.is_empty() => {
                return Ok((Located::Folder(folder), true));
            }
            Located::Folder(folder) => match paths.python_module(&folder, "")? {
                Located::Folder(_) => paths.script_at(&folder, ".", false)?,
                package => package,
            },
            target => target,
        };
        let is_go =
            matches!(&target, Located::File(path) if Language::of_path(path) == Some(Language::Go));
        Ok((target, is_go))
    }
}

fn lookup(
    search: &mut Search<'_, '_>,
    root: &Found,
    name: &str,
    is_rust: bool,
) -> ExportResult<Found> {
    let name = name.replace("::", ".");
    let segments: Vec<_> = name.split('.').collect();
    // Go's methods and JavaScript's quoted exports have the dot in their name.
    if segments.len() > 1
        && !is_rust
        && let found @ (Found::Object(_) | Found::Private(_) | Found::OneOf(..)) =
            search.member(root, &name)?
    {
        return Ok(found);
    }
    let mut found = root.clone();
    for (index, &segment) in segments.iter().enumerate() {
        let (is_first, is_last) = (index == 0, index + 1 == segments.len());
        if matches!(found, Found::Private(_)) || segment.is_empty() {
            return Ok(if segment.is_empty() {
                Found::Absent(None)
            } else {
                found
            });
        }
        let dialect = if let Found::Object(current) = &found {
            Some(current.module.outline.dialect)
        } else {
            None
        };
        let is_script = matches!(dialect, Some(Dialect::CommonJs | Dialect::EsModule));
        found = match segment {
            _ if is_rust => {
                let keys = [
                    segment.trim_start_matches("r#").to_owned(),
                    format!("{segment}::"),
                ];
                search.first_of(&keys[usize::from(!is_last)..], |search, key| {
                    search.member(&found, key)
                })?
            }
            // `module.exports` may be a mere value.
            _ if is_first && matches!(found, Found::Data(..)) => found,
            "default" if is_first && is_script => search.default_of(found, true)?,
            // `Class.method` may mean a method of its instances.
            _ if is_script && !is_first => match search.member(&found, segment)? {
                Found::Absent(_) => {
                    let prototype = search.member(&found, "prototype")?;
                    search.member(&prototype, segment)?
                }
                member => member,
            },
            _ => search.member(&found, segment)?,
        };
        if dialect == Some(Dialect::Python) && is_private_in_python(root, segment) {
            found = found.private();
        }
    }
    Ok(found)
}

/// A leading underscore marks a name as private, unless it is a dunder or `__all__` lists it.
fn is_private_in_python(module: &Found, name: &str) -> bool {
    use hostcheck_syntax::outline::StarNames::{AtLeast, Exactly};
    let is_listed = matches!(module, Found::Object(current)
        if matches!(&current.module.outline.star_names, Exactly(names) | AtLeast(names) if names.contains(name)));
    name.starts_with('_') && !(name.starts_with("__") && name.ends_with("__")) && !is_listed
}
