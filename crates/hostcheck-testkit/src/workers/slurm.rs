use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use camino::Utf8PathBuf;

use super::machine::{Machine, id};
use super::{Worker, daemon, free_ports, search_path, with_retries};
use crate::{Scratch, tools};

/// Munge vouches for a user's id, so the servers must have the one that `srun` has. They listen on
/// the address of their host's name.
const AS_USER: &str = r#"hostname localhost
export SLURM_CONF="$PWD/slurm.conf"
user=$1 group=$2
as_user() { [ "$user" = 0 ] || set -- unshare --map-user="$user" --map-group="$group" "$@"; serve "$@"; }"#;
const CONTROLLER: &str = r#"(umask 077; head -c 128 /dev/urandom >munge.key)
as_user "$3" --foreground --force --key-file="$PWD/munge.key" --socket="$PWD/munge" \
    --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed"
until [ -S munge ]; do sleep 0.05; done
as_user "$4" -D"#;
const NODE: &str = r#"mount -t tmpfs -o size=8m hidden hidden
as_user "$3" -D -N node"#;

impl Worker {
    /// Starts `munged`, `slurmctld` and one `slurmd`, which takes eight jobs at once.
    pub fn slurm() -> Option<Self> {
        let path = search_path()?;
        let daemons = [daemon("munged")?, daemon("slurmctld")?, daemon("slurmd")?];
        tools::program("srun")?;
        Some(with_retries(|| start(&daemons, &path)))
    }

    /// What one of Slurm's programs, such as `squeue`, prints about this cluster.
    pub fn ask_slurm(&self, program: &str, arguments: &[&str]) -> String {
        let mut command = Command::new(program);
        let output = command.args(arguments).env_clear().envs(&self.env).output();
        let output = output.unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        assert!(output.status.success(), "{output:?}");
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }
}

fn start([munged, slurmctld, slurmd]: &[Utf8PathBuf; 3], path: &str) -> Result<Worker, String> {
    let (folder, [controller_port, node_port]) = (Scratch::new(), free_ports());
    let (root, state, spool) = (
        folder.path(),
        folder.folder("state"),
        folder.folder("spool"),
    );
    folder.folder("hidden");
    let (name, user, group) = (id("-un"), id("-u"), id("-g"));
    let configuration = format!(
        "ClusterName=test
        SlurmctldHost=localhost(127.0.0.1)
        SlurmctldPort={controller_port}
        SlurmdPort={node_port}
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        SlurmUser={name}
        SlurmdUser={name}
        AuthType=auth/munge
        AuthInfo=socket={root}/munge
        StateSaveLocation={state}
        SlurmdSpoolDir={spool}
        SlurmctldPidFile={root}/slurmctld.pid
        SlurmdPidFile={root}/slurmd.pid
        PlugStackConfig={root}/plugstack.conf
        MailProg=/bin/true
        MpiDefault=none
        ProctrackType=proctrack/linuxproc
        TaskPlugin=task/none
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SchedulerParameters=sched_interval=1
        SlurmdParameters=config_overrides
        NodeName=node NodeHostname=localhost NodeAddr=127.0.0.1 CPUs=8
        PartitionName=main Nodes=node Default=YES State=UP\n"
    );
    let file = folder.join("slurm.conf");
    fs::write(&file, configuration).expect("a file");

    let boot = |name, script, programs: &[&str]| {
        let arguments = [&[&*user, &group], programs].concat();
        Machine::start(root, name, &format!("{AS_USER}\n{script}"), &arguments)
    };
    let controller = boot(
        "controller",
        CONTROLLER,
        &[munged.as_str(), slurmctld.as_str()],
    );
    controller.wait_until(|log| log.contains("Running as primary controller"))?;
    let env = [("SLURM_CONF", file.as_str()), ("PATH", path)];
    let worker = Worker {
        destination: None,
        options: Vec::new(),
        env: BTreeMap::from(env.map(|(name, value)| (name.to_owned(), value.to_owned()))),
        node: boot("node", NODE, &[slurmd.as_str()]),
        _controller: Some(controller),
        folder,
    };
    let is_idle = |_: &str| worker.ask_slurm("sinfo", &["--noheader", "--format=%t"]) == "idle";
    worker.node.wait_until(is_idle)?;
    Ok(worker)
}
