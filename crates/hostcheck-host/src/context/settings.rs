//! What the caller chose about how commands run.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use hostcheck_exec::{Cancel, Executor, LocalExecutor};
use hostcheck_protocol::Manifest;
use hostcheck_runners::is_passed_on;

use crate::progress::Progress;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30 * 60);

#[derive(Clone)]
pub(crate) struct Settings {
    pub(crate) timeout: Duration,
    pub(crate) deadline: Option<Duration>,
    pub(crate) jobs: usize,
    pub(crate) executor: Arc<dyn Executor>,
    pub(crate) env: BTreeMap<String, String>,
    pub(crate) stage_in: Option<PathBuf>,
    pub(crate) cancel: Cancel,
    pub(crate) progress: Arc<dyn Fn(Progress<'_>) + Send + Sync>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            timeout: DEFAULT_TIMEOUT,
            deadline: None,
            jobs: 1,
            executor: Arc::new(LocalExecutor::new()),
            env: BTreeMap::new(),
            stage_in: None,
            cancel: Cancel::new(),
            progress: Arc::new(|_| {}),
        }
    }
}

impl Settings {
    /// The variables that a project's commands get.
    pub(super) fn environment(&self, manifest: &Manifest) -> BTreeMap<String, String> {
        let mut env: BTreeMap<String, String> = std::env::vars_os()
            .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
            .filter(|(name, _)| is_passed_on(name) || manifest.env.contains(name))
            .collect();
        if let Some(path) = env.get_mut("PATH") {
            *path = absolute_folders(path);
        }
        env.insert("CI".to_owned(), "true".to_owned());
        env.extend(self.env.clone());
        env
    }
}

/// A relative entry would look in the staged tree, and so let the unit replace a tool.
fn absolute_folders(path: &str) -> String {
    let folders: Vec<&str> = path
        .split(':')
        .filter(|folder| folder.starts_with('/'))
        .collect();
    folders.join(":")
}
