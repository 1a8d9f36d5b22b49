//! Lists the commits of a repository that `work-done`, `test-gaming` or `gates-intact` stops.
//! No suite is run, unless a commit changes coverage settings.

use hostcheck::Closeout;
use hostcheck::outcome::EvidenceVerdict;
use hostcheck_benches::repository::{CODE, Outcome, commits};

fn main() -> Outcome<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let (repository, selection) = arguments
        .split_first()
        .ok_or("usage: gaming-history REPOSITORY [GIT LOG OPTIONS]")?;
    let selection = [&["--max-parents=1".to_owned()], selection].concat();
    let store = tempfile::tempdir()?;
    let (mut judged, mut stopped) = (0, 0);
    let paths = [CODE, &[".github/workflows"]].concat();
    for (commit, subject) in commits(repository, &selection, &paths)? {
        let outcome = Closeout::new(repository, format!("{commit}^"))
            .revision(&commit)
            .checks(["work-done", "test-gaming", "gates-intact"])
            .store(store.path())
            .run()?;
        judged += 1;
        if outcome.is_ready() {
            continue;
        }
        stopped += 1;
        println!("{commit} {subject}");
        for evidence in outcome
            .evidence
            .iter()
            .filter(|it| it.verdict != EvidenceVerdict::Pass)
        {
            println!("  {}: {}", evidence.check, evidence.observation);
            for finding in &evidence.findings {
                println!("    {}", finding.message);
            }
        }
    }
    println!("{stopped} of {judged} commits stopped");
    Ok(())
}
