//! Python's module names.

use super::{ExportResult, Located, PathResolver, ancestors, file_name, join, parent};

/// Sources and builds of extension modules, and files that a build turns into a module.
const BUILT_ENDINGS: &[&str] = &[".c", ".cpp", ".in", ".pyc", ".pyd", ".pyi", ".pyx", ".so"];

/// The folder of the package that a file is the `__init__` of.
pub(super) fn package_of(file: &str) -> Located {
    match file_name(file) {
        "__init__.py" => Located::Folder(parent(file).to_owned()),
        _ => Located::Missing(String::new()),
    }
}

impl PathResolver<'_> {
    pub(super) fn python(&self, from: &str, dots: usize, name: &str) -> ExportResult<Located> {
        if dots > 0 {
            return match ancestors(parent(from)).nth(dots - 1) {
                Some(package) => self.python_module(package, name),
                None => Ok(Located::Outside),
            };
        }
        // An import path holds folders that are not packages themselves.
        let top = name.split('.').next().unwrap_or(name);
        let packages = ancestors(parent(from))
            .filter_map(|it| self.is_package(it).map(|is| is.then_some(it)).transpose());
        let outermost = packages.collect::<ExportResult<Vec<_>>>()?.pop();
        let is_inside = |folder: &str| outermost.is_some_and(|it| folder.len() >= it.len());
        for root in ancestors(parent(from))
            .filter(|it| !is_inside(it))
            .chain(["src", "lib"])
        {
            match self.python_module(root, top)? {
                Located::File(_) => return self.python_module(root, name),
                Located::Folder(_) if name != top => match self.python_module(root, name)? {
                    Located::Missing(_) => {}
                    found => return Ok(found),
                },
                Located::Folder(folder)
                    if self.list(&folder)?.iter().any(|it| it.ends_with(".py")) =>
                {
                    return Ok(Located::Folder(folder));
                }
                _ => {}
            }
        }
        Ok(Located::Foreign(name.to_owned()))
    }

    fn is_package(&self, folder: &str) -> ExportResult<bool> {
        Ok(!folder.is_empty() && self.follow(folder, "__init__.py")?.exists())
    }

    /// The module with a dotted name under a folder, or the folder's own package for an empty name.
    pub(crate) fn python_module(&self, folder: &str, name: &str) -> ExportResult<Located> {
        let path = name.replace('.', "/");
        let file = (!path.is_empty()).then(|| format!("{path}.py"));
        if let Some(found) =
            self.first_file(folder, [join(&path, "__init__.py")].into_iter().chain(file))?
        {
            return Ok(found);
        }
        match self.follow(folder, &path)? {
            Located::File(path) | Located::Missing(path) => {
                Ok(Located::Missing(format!("{path}.py")))
            }
            other => Ok(other),
        }
    }

    /// Whether a Python module that is missing has a source or a build in another form beside it.
    pub(crate) fn is_built_module(&self, missing: &str) -> ExportResult<bool> {
        let (Some(stem), Located::Folder(folder)) = (
            file_name(missing).strip_suffix(".py"),
            self.follow("", parent(missing))?,
        ) else {
            return Ok(false);
        };
        let is_form = |name: &String| {
            name.split('.').next() == Some(stem)
                && BUILT_ENDINGS.iter().any(|it| name.ends_with(it))
        };
        Ok(self.list(&folder)?.iter().any(is_form))
    }
}
