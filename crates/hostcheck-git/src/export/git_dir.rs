use std::path::Path;
use std::{fs, io};

use gix::bstr::ByteSlice;
use gix::config::{File, Source};
use gix::objs::{Kind, Write};
use gix::url::Scheme;

use crate::error::{GitError, Result};
use crate::{Repository, Tree};

/// No filter made these files, so none that the user has configured may run on them.
const ATTRIBUTES: &str = "* !filter\n";

/// Writes all of an export's `.git` but its index.
pub(super) fn write(tree: &Tree, git_dir: &Path) -> Result<()> {
    let repo = &tree.repo;
    let hash = repo.objects().hash_kind();
    for folder in [
        "objects/info",
        "objects/pack",
        "refs/heads",
        "refs/tags",
        "info",
    ] {
        let path = git_dir.join(folder);
        fs::create_dir_all(&path).map_err(|error| GitError::write(path, error))?;
    }
    let save = |name: &str, content: &[u8]| {
        let path = git_dir.join(name);
        fs::write(&path, content).map_err(|error| GitError::write(path, error))
    };
    save("HEAD", format!("{}\n", tree.commit).as_bytes())?;
    let remote = origin(repo).unwrap_or_default();
    save("config", (config(hash) + &remote).as_bytes())?;
    save("info/attributes", ATTRIBUTES.as_bytes())?;
    save("objects/info/alternates", alternates(repo).as_bytes())?;
    save("packed-refs", &tags(repo)?)?;
    match fs::read(repo.common_dir().join("shallow")) {
        Ok(boundary) => save("shallow", &boundary)?,
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        Err(error) => return Err(GitError::unreadable("the shallow file", &error)),
    }

    let objects = git_dir.join("objects");
    let store = gix::odb::loose::Store::at(&objects, hash);
    for bytes in tree.added.blobs.values() {
        let stored = store.write_buf(Kind::Blob, bytes);
        stored.map_err(|error| GitError::write(&objects, io::Error::other(error)))?;
    }
    Ok(())
}

fn config(hash: gix::hash::Kind) -> String {
    // No automatic maintenance, which would leave a process running.
    let settings = "\tbare = false\n\tfilemode = true\n\tautocrlf = false\n\teol = lf\n\
        [gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[submodule]\n\tactive = .\n";
    if hash == gix::hash::Kind::Sha1 {
        format!("[core]\n\trepositoryformatversion = 0\n{settings}")
    } else {
        format!(
            "[core]\n\trepositoryformatversion = 1\n{settings}[extensions]\n\tobjectformat = sha256\n"
        )
    }
}

/// The section for the repository's `origin`, from which tools learn where a project is hosted.
///
/// `vcs` names a transport that does not exist, so nothing is fetched or pushed under that name.
fn origin(repo: &Repository) -> Option<String> {
    let path = repo.common_dir().join("config").into_std_path_buf();
    let config = File::from_path_no_includes(path, Source::Local).ok()?;
    let mut url = gix::url::parse(config.string("remote.origin.url")?.as_bstr()).ok()?;
    url.set_password(None);
    match url.scheme {
        Scheme::File | Scheme::Ssh => {}
        // A token may stand in the user's place, or in a query, or anywhere in a helper's address.
        Scheme::Git | Scheme::Http | Scheme::Https
            if url.to_bstring().find_byteset("?#").is_none() =>
        {
            url.set_user(None);
        }
        _ => return None,
    }
    let url = quoted(url.to_bstring().to_str().ok()?);
    Some(format!(
        "[remote \"origin\"]\n\turl = {url}\n\tvcs = none\n"
    ))
}

fn alternates(repo: &Repository) -> String {
    let path = repo.objects_dir().into_string();
    if !path.contains('\n') {
        return format!("{path}\n");
    }
    quoted(&path) + "\n"
}

fn quoted(text: &str) -> String {
    let escaped = text
        .replace('\\', r"\\")
        .replace('"', "\\\"")
        .replace('\n', r"\n");
    format!("\"{escaped}\"")
}

/// The repository's tags as a `packed-refs` file.
fn tags(repo: &Repository) -> Result<Vec<u8>> {
    let mut packed = Vec::new();
    for (name, id) in repo.refs()?.tags()? {
        packed.extend(format!("{id} ").bytes());
        packed.extend(name.bytes());
        packed.push(b'\n');
    }
    Ok(packed)
}
