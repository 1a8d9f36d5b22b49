mod built;
mod results;

use hostcheck_testkit::tools;

use crate::node_support::ODD_FOLDER;
use crate::support::Host;

const GO_MOD: &str = "module example.com/shop\n\ngo 1.19\n";

fn host() -> Option<Host> {
    let mut host = Host::new().with_programs(tools::go()?.parent()?);
    ODD_FOLDER.clone_into(&mut host.stage_in);
    Some(host)
}
