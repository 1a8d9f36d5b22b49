use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use camino::Utf8Path;

use super::machine::Machine;
use super::{Worker, daemon, free_ports, search_path, with_retries};
use crate::{Scratch, tools};

/// The server runs as a user without privileges, whom file modes bind even where the tests are root.
const BOOT: &str = r#"mount -t tmpfs -o size=8m hidden hidden
mount --bind passwd /etc/passwd
serve unshare --map-user=4242 --map-group=4242 "$1" -D -e -f "$PWD/sshd_config""#;

impl Worker {
    /// Starts `sshd`.
    pub fn ssh() -> Option<Self> {
        let path = search_path()?;
        let (sshd, keygen) = (daemon("sshd")?, tools::program("ssh-keygen")?);
        tools::program("ssh")?;
        Some(with_retries(|| start(&sshd, &keygen, &path)))
    }
}

fn start(sshd: &Utf8Path, keygen: &Utf8Path, path: &str) -> Result<Worker, String> {
    let (folder, [port]) = (Scratch::new(), free_ports());
    let (root, home) = (folder.path(), folder.folder("home"));
    folder.folder("hidden");
    let write = |name, text: String| fs::write(folder.join(name), text).expect("a file");
    for key in ["host_key", "user_key"] {
        let mut keygen = Command::new(keygen);
        keygen.args(["-q", "-t", "ed25519", "-N", "", "-f"]);
        let status = keygen.arg(folder.join(key)).status();
        assert!(status.expect("ssh-keygen starts").success());
    }
    let host_key = fs::read_to_string(folder.join("host_key.pub")).expect("a key");
    write("known_hosts", format!("[127.0.0.1]:{port} {host_key}"));
    write("passwd", format!("worker:*:4242:4242::{home}:/bin/sh\n"));
    write(
        "sshd_config",
        format!(
            "ListenAddress 127.0.0.1:{port}
            HostKey \"{root}/host_key\"
            AuthorizedKeysFile \"{root}/user_key.pub\"
            AuthenticationMethods publickey
            SetEnv \"PATH={path}\"
            StrictModes no
            PidFile none
            MaxStartups 200
            MaxSessions 200\n"
        ),
    );
    let node = Machine::start(root, "sshd", BOOT, &[sshd.as_str()]);
    node.wait_until(|log| log.contains("Server listening"))?;
    let options = [
        "-Fnone".to_owned(),
        format!("-p{port}"),
        format!("-i{root}/user_key"),
        format!("-oUserKnownHostsFile={root}/known_hosts"),
        "-oGlobalKnownHostsFile=none".to_owned(),
        "-oStrictHostKeyChecking=yes".to_owned(),
        "-oIdentitiesOnly=yes".to_owned(),
        // The default one takes a tenth of a second of each login.
        "-oKexAlgorithms=curve25519-sha256".to_owned(),
    ];
    Ok(Worker {
        destination: Some("worker@127.0.0.1".to_owned()),
        options: options.into(),
        env: BTreeMap::new(),
        node,
        _controller: None,
        folder,
    })
}
