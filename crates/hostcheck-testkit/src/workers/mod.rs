//! Real workers on loopback: an OpenSSH server, and a Slurm cluster of one node.
//!
//! Each has its own keys, configuration and ports, and ends when it is dropped or this process dies.
//! Where its programs are missing it is `None`, as in [`tools`].

mod machine;
mod slurm;
mod ssh;

use std::collections::BTreeMap;
use std::net::TcpListener;

use camino::Utf8PathBuf;

use self::machine::Machine;
use crate::{Scratch, tools};

/// A worker that has another file system than ours at [`hidden`](Self::hidden).
#[derive(Debug)]
pub struct Worker {
    /// What `ssh` is to log in to. Slurm has none.
    pub destination: Option<String>,
    /// The arguments with which the launcher finds this worker, and nothing of the user's.
    pub options: Vec<String>,
    /// The variables that the launcher needs.
    pub env: BTreeMap<String, String>,
    node: Machine,
    _controller: Option<Machine>,
    folder: Scratch,
}

impl Worker {
    /// A folder that on the worker is an empty disk of 8 MiB, whatever is put in it here.
    pub fn hidden(&self) -> Utf8PathBuf {
        self.folder.folder("hidden")
    }

    /// A folder that both sides see, in which the worker is to keep its jobs.
    pub fn jobs(&self) -> Utf8PathBuf {
        self.folder.folder("jobs")
    }

    /// Ends every process of the worker at once, as a loss of power does.
    pub fn crash(&self) {
        self.node.stop();
    }
}

/// A `PATH` that has `bwrap`, where the kernel allows a worker's namespaces.
fn search_path() -> Option<String> {
    if !cfg!(target_os = "linux") {
        return None;
    }
    tools::program("unshare")?;
    let path = tools::path_with(tools::bwrap()?.parent()?);
    machine::is_possible().then_some(path)
}

/// A server's program, which an ordinary user does not have on `PATH`.
fn daemon(name: &str) -> Option<Utf8PathBuf> {
    let usual = Utf8PathBuf::from("/usr/sbin").join(name);
    Some(usual)
        .filter(|path| path.is_file())
        .or_else(|| tools::program(name))
}

/// Ports that were free a moment ago.
fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").expect("a port"));
    listeners.map(|listener| listener.local_addr().expect("an address").port())
}

/// Tries again where a server did not come up, since another test may have taken its port.
fn with_retries(start: impl Fn() -> Result<Worker, String>) -> Worker {
    let started = start().or_else(|_| start()).or_else(|_| start());
    started.unwrap_or_else(|log| panic!("the worker did not start:\n{log}"))
}
