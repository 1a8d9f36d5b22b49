//! An orchestrator on tokio: three agents work side by side, and their work is repaired, reviewed and merged.
//!
//! The agents and the reviewer are scripts, so that it runs without a model.

use std::time::Duration;

use hostcheck::outcome::RecoveryAction::Repair;
use hostcheck::{Approval, Cancel, Closeout, Outcome, ProgressEvent, Store};
use hostcheck_examples::{Edit, Shop};
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tokio::task::{JoinSet, spawn_blocking};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;
type Events = UnboundedSender<(&'static str, ProgressEvent)>;
/// What an agent does at each attempt. After the last it leaves its work as it is.
type Script = &'static [&'static [Edit]];

const UNITS: [(&str, Script); 3] = [
    ("add-shipping", &[Shop::ADD_SHIPPING]),
    (
        "test-the-euro",
        &[
            &[
                Edit::Append(
                    "tests/euro.rs",
                    "#[test]\nfn euro() {\n    assert_eq!(shop::cents_in_a_euro(), 100);\n}\n",
                ),
                Edit::Replace("src/lib.rs", "    100\n", "    10 + 10\n"),
            ],
            &[Edit::Replace("src/lib.rs", "10 + 10", "10 * 10")],
        ],
    ),
    // Here the doubled discount is the task, so the edited test is for a person to approve.
    ("double-discounts", &[Shop::BUG_WITH_EDITED_TEST]),
];

#[tokio::main]
async fn main() -> Result<()> {
    let (shop, folder) = (Shop::new()?, tempfile::tempdir()?);
    let store = Store::at(folder.path());
    let (events, mut progress) = unbounded_channel();
    tokio::spawn(async move {
        while let Some((unit, event)) = progress.recv().await {
            if let ProgressEvent::CommandStarted { label, command, .. } = event {
                eprintln!("{unit}: ({label}) {command}");
            }
        }
    });

    let mut working = JoinSet::new();
    for (unit, script) in UNITS {
        let worktree = shop.worktree(unit)?;
        let closeout = closeout_of(unit, &shop, &store, events.clone());
        working.spawn(work(worktree, script, closeout, store.clone()));
    }
    // One at a time, since each merge moves the base that the next must be judged against.
    while let Some(finished) = working.join_next().await {
        let merged = run(finished??.merge()).await?;
        match &merged.tree {
            Some(tree) if merged.is_ready() => {
                shop.merge(tree.commit.as_str())?;
                println!("{}: merged", merged.unit);
            }
            _ => println!("{}: {}, so not merged", merged.unit, merged.standing),
        }
    }
    for listed in store.units()? {
        println!("{:<18}{}", listed.unit.as_str(), listed.standing);
    }
    Ok(())
}

fn closeout_of(unit: &'static str, shop: &Shop, store: &Store, events: Events) -> Closeout {
    Closeout::new(shop.path(), "main")
        .revision(unit)
        .store(store)
        .deadline(Duration::from_secs(600))
        .on_progress(move |event| drop(events.send((unit, event.into()))))
}

/// Runs a closeout off the runtime's threads. Dropping the future stops its commands.
async fn run(closeout: Closeout) -> Result<Outcome> {
    let cancel = Cancel::new();
    let _guard = cancel.guard();
    Ok(spawn_blocking(move || closeout.cancel(cancel).run()).await??)
}

/// Sends the agent back for as long as the recovery policy says, and then asks the reviewer.
async fn work(
    worktree: Shop,
    script: Script,
    closeout: Closeout,
    store: Store,
) -> Result<Closeout> {
    let mut attempts = script.iter();
    loop {
        if let Some(edits) = attempts.next() {
            worktree.commit("Work on the task", edits)?;
        }
        let outcome = run(closeout.clone()).await?;
        if outcome
            .recovery
            .as_ref()
            .is_some_and(|next| next.action == Repair)
        {
            println!("{}: refused, and sent back", outcome.unit);
            continue;
        }
        for change in &outcome.review {
            println!(
                "{}: the reviewer approves: {}",
                outcome.unit, change.summary
            );
        }
        if !outcome.review.is_empty() {
            store.approve(&outcome.unit, Approval::of(&outcome, "reviewer"))?;
        }
        return Ok(closeout);
    }
}
