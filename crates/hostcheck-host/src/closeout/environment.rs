//! The variables that a project's commands get.

use std::collections::BTreeMap;

use hostcheck_protocol::Manifest;

use crate::Closeout;

/// Variables that locate tools, their caches and trusted certificates. None holds a secret or
/// steers a runner. `RUSTUP_TOOLCHAIN` is left out because cargo sets it for the harness's own
/// toolchain, and proxies because their URLs carry passwords.
const ALLOWED: &[&str] = &[
    "HOME",
    "LANG",
    "LANGUAGE",
    "LOGNAME",
    "PATH",
    "SHELL",
    "TZ",
    "USER",
    "XDG_CACHE_HOME",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "CURL_CA_BUNDLE",
    "NODE_EXTRA_CA_CERTS",
    "PIP_CERT",
    "REQUESTS_CA_BUNDLE",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
    "ASDF_DATA_DIR",
    "ASDF_DIR",
    "MISE_DATA_DIR",
    "DEVELOPER_DIR",
    "SDKROOT",
    "JAVA_HOME",
    "PKG_CONFIG_PATH",
    "COREPACK_HOME",
    "NVM_DIR",
    "PNPM_HOME",
    "VOLTA_HOME",
    "PYENV_ROOT",
    "PYENV_VERSION",
    "CARGO_HOME",
    "RUSTUP_HOME",
    "GOCACHE",
    "GOMODCACHE",
    "GOPATH",
    "GOROOT",
];

pub(crate) fn environment(closeout: &Closeout, manifest: &Manifest) -> BTreeMap<String, String> {
    let passes = |name: &str| {
        ALLOWED.contains(&name) || name.starts_with("LC_") || manifest.env.iter().any(|n| n == name)
    };
    let mut env: BTreeMap<String, String> = std::env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)))
        .filter(|(name, _)| passes(name))
        .collect();
    if let Some(path) = env.get_mut("PATH") {
        *path = absolute_folders(path);
    }
    env.insert("CI".to_owned(), "true".to_owned());
    env.extend(closeout.env.clone());
    env
}

/// A relative entry would look in the staged tree, and so let the unit replace a tool.
fn absolute_folders(path: &str) -> String {
    let folders: Vec<&str> = path
        .split(':')
        .filter(|folder| folder.starts_with('/'))
        .collect();
    folders.join(":")
}
