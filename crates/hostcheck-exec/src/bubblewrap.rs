use std::collections::BTreeMap;

use camino::Utf8Path;

use crate::{Command, WrappedExecutor};

const ISOLATION: &str = "--unshare-all --die-with-parent --new-session --cap-drop ALL \
                         --proc /proc --dev /dev --tmpfs /tmp";
pub(crate) const SYSTEM_FOLDERS: [&str; 8] = [
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt",
];

impl WrappedExecutor {
    /// An executor that runs each command in a [bubblewrap](https://github.com/containers/bubblewrap)
    /// sandbox with no network. The command sees the system's folders and its readable ones, and
    /// can change only its writable ones and an empty `/tmp`.
    ///
    /// `options` are more arguments for `bwrap`, such as `--share-net`, or a `--ro-bind` for a
    /// toolchain in the home folder.
    pub fn bubblewrap(options: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let options: Vec<String> = options.into_iter().map(Into::into).collect();
        Self::new(format!("bubblewrap {options:?}"), move |command| {
            Ok(launcher(&options, command))
        })
    }
}

fn launcher(options: &[String], command: &Command) -> Vec<String> {
    let mut words = vec!["bwrap"];
    words.extend(ISOLATION.split(' '));
    for folder in SYSTEM_FOLDERS {
        words.extend(["--ro-bind-try", folder, folder]);
    }
    words.extend(options.iter().map(String::as_str));
    // Sorted, so that a folder is mounted after the one that holds it.
    let mut mounts = BTreeMap::<&Utf8Path, _>::new();
    mounts.extend(command.readable.iter().map(|f| (&**f, "--ro-bind-try")));
    mounts.extend(command.writable.iter().map(|f| (&**f, "--bind-try")));
    for (folder, how) in mounts {
        words.extend([how, folder.as_str(), folder.as_str()]);
    }
    words.push("--");
    words.into_iter().map(String::from).collect()
}
