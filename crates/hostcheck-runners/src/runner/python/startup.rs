//! The modules that every Python process of a run loads at its start, through `sitecustomize`.

use std::{fs, io};

use camino::{Utf8Path, Utf8PathBuf};
use hostcheck_exec::Command;

use crate::folder;
use crate::runner::shim;
use crate::staged::StagedProject;

const MODULES: [(&str, &str); 8] = [
    ("sitecustomize.py", include_str!("sitecustomize.py")),
    ("hostcheck_start.py", include_str!("hostcheck_start.py")),
    (
        "hostcheck_children.py",
        include_str!("hostcheck_children.py"),
    ),
    ("hostcheck_canary.py", include_str!("hostcheck_canary.py")),
    ("hostcheck_imports.py", include_str!("hostcheck_imports.py")),
    ("hostcheck_report.py", include_str!("hostcheck_report.py")),
    ("hostcheck_pytest.py", include_str!("hostcheck_pytest.py")),
    (
        "hostcheck_unittest.py",
        include_str!("hostcheck_unittest.py"),
    ),
];
/// tox starts tests with only the variables that it is told to pass on. The hooks put theirs back
/// themselves, but do not load in a tox that pipx starts with `python -E`.
const TOX_SECTIONS: [&str; 3] = ["testenv", "env_run_base", "tool.tox.env_run_base"];
const TOX_VARIABLES: &str = "HOSTCHECK_*,PYTHONPATH,PYTHONDONTWRITEBYTECODE";

/// The startup modules of one stage.
pub(crate) struct Startup {
    folder: Utf8PathBuf,
    stage: Utf8PathBuf,
    checkouts: Vec<String>,
}

impl Startup {
    pub(crate) fn new(staged: &StagedProject<'_>) -> io::Result<Self> {
        let folder = staged.scratch.join("python-startup");
        if !folder.exists() {
            fs::create_dir(&folder)?;
            for (name, text) in MODULES {
                fs::write(folder.join(name), text)?;
            }
            // Committed bytecode could stand in for its source. With it gone and none written,
            // the stage is compiled afresh while installed packages keep their own caches.
            let compiled = staged.tree.paths().iter().filter(|path| {
                path.ends_with(".pyc") && path.split('/').any(|name| name == "__pycache__")
            });
            for path in compiled {
                folder::remove(staged.stage.join(path))?;
            }
        }
        Ok(Self {
            folder,
            stage: staged.stage.to_owned(),
            checkouts: staged.settings.worktree.map(checkouts).unwrap_or_default(),
        })
    }

    pub(crate) fn folder(&self) -> &Utf8Path {
        &self.folder
    }

    pub(crate) fn apply(&self, command: &mut Command) {
        shim::prepend(command, "PYTHONPATH", &self.folder);
        let passing = TOX_SECTIONS.map(|section| format!("{section}.pass_env+={TOX_VARIABLES}"));
        let tox = command.env.entry("TOX_OVERRIDE".into()).or_default();
        if !tox.contains(TOX_VARIABLES) {
            *tox = format!("{tox};{}", passing.join(";"))
                .trim_start_matches(';')
                .into();
        }
        command.env.remove("PYTHONPYCACHEPREFIX");
        let variables = [
            ("PYTHONDONTWRITEBYTECODE", "1".to_owned()),
            ("HOSTCHECK_STAGE", self.stage.to_string()),
            ("HOSTCHECK_CHECKOUTS", self.checkouts.join(":")),
        ];
        command
            .env
            .extend(variables.map(|(name, value)| (name.to_owned(), value)));
    }
}

/// The worktree and its repository's other checkouts. An editable install may name any of them.
fn checkouts(worktree: &Utf8Path) -> Vec<String> {
    let pointer = |file: Utf8PathBuf| {
        let is_small = file
            .metadata()
            .is_ok_and(|f| f.is_file() && f.len() < 8 << 10);
        let text = is_small.then(|| fs::read_to_string(&file).ok())??;
        Some(
            file.parent()?
                .join(text.trim_start_matches("gitdir:").trim()),
        )
    };
    let own = pointer(worktree.join(".git")).unwrap_or_else(|| worktree.join(".git"));
    let common = pointer(own.join("commondir")).unwrap_or(own);
    let linked = common.join("worktrees").read_dir_utf8();
    let linked = linked.into_iter().flatten().flatten();
    let git_paths = linked.filter_map(|entry| pointer(entry.path().join("gitdir")));
    let git_paths = git_paths
        .chain([common.clone()])
        .filter_map(|p| p.canonicalize_utf8().ok());
    let others = git_paths.filter_map(|path| Some(path.as_str().strip_suffix("/.git")?.to_owned()));
    let mut all: Vec<String> = others.collect();
    all.extend(worktree.canonicalize_utf8().map(String::from));
    all.sort();
    all.dedup();
    all
}
