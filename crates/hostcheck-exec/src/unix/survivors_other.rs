use rustix::process::{Pid, Signal, kill_process_group};

/// Kills the group that `leader` leads, and says whether it had a living member.
pub(super) fn kill(leader: Pid, _marker: &str) -> bool {
    // A group of zombies alone cannot be signalled here.
    kill_process_group(leader, Signal::KILL).is_ok()
}
