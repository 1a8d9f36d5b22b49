use std::collections::BTreeSet;
use std::fmt::Write;

use hostcheck_git::{MergeBase, ObjectId, Repository};
use hostcheck_testkit::TestRepo;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::support::{id, open, raw_object, seeded};

fn merge_base(repo: &Repository, base: &str, revision: &str) -> MergeBase {
    let [base, revision] = [base, revision].map(|name| repo.resolve(name).unwrap().commit());
    repo.merge_base(base, revision).unwrap()
}

fn found(commit: &str, rivals: &[&str]) -> MergeBase {
    let (commit, rivals) = (id(commit), rivals.iter().copied().map(id).collect());
    MergeBase::Found { commit, rivals }
}

#[test]
fn a_unit_that_merged_the_base_owns_only_its_commits() {
    let fixture = TestRepo::new();
    fixture.commit_base();
    fixture.commit("First\n\nWith a body.");
    let merged = fixture.checkout("main").commit("Theirs");
    let base = fixture.commit("Later");
    fixture
        .checkout("unit")
        .git(&["merge", "-qm", "Merge", &merged]);
    let repo = open(&fixture);
    assert_eq!(merge_base(&repo, "main", "unit"), found(&merged, &[]));
    let own = repo.own_commits(id(&base), id(&fixture.head())).unwrap();
    let own: Vec<_> = own.iter().map(|c| (&*c.text, c.is_merge)).collect();
    assert_eq!(own, [("Merge\n", true), ("First\n\nWith a body.\n", false)]);
    assert_eq!(merge_base(&repo, "main", "main"), found(&base, &[]));
}

#[test]
fn criss_cross_merges_give_gits_choice_and_its_rival() {
    let fixture = TestRepo::new();
    fixture.commit_base();
    let ours = fixture.commit("Ours");
    let theirs = fixture.checkout("main").commit("Theirs");
    fixture.git(&["merge", "-qm", "One way", &ours]);
    fixture
        .checkout("unit")
        .git(&["merge", "-qm", "The other", &theirs]);
    assert_eq!(fixture.git(&["merge-base", "main", "unit"]), theirs);
    assert_eq!(
        merge_base(&open(&fixture), "main", "unit"),
        found(&theirs, &[&ours])
    );
}

#[test]
fn unrelated_histories_are_told_from_a_shallow_clone() {
    let fixture = TestRepo::new();
    fixture.commit("Root");
    let fork = fixture.commit_base();
    fixture.commit("Unit");
    fixture.checkout("main").commit("Main");
    fixture.git(&["checkout", "-q", "--orphan", "other"]);
    fixture.commit("Other");
    assert_eq!(
        merge_base(&open(&fixture), "main", "other"),
        MergeBase::Unrelated
    );

    for (depth, expected) in [("1", MergeBase::Shallow), ("2", found(&fork, &[]))] {
        let (source, clone) = (format!("file://{}", fixture.path()), fixture.beside(depth));
        fixture.git(&[
            "clone",
            "-q",
            "--no-single-branch",
            "--depth",
            depth,
            &source,
            clone.as_str(),
        ]);
        let repo = Repository::open(clone).unwrap();
        assert_eq!(merge_base(&repo, "origin/main", "origin/unit"), expected);
    }
}

#[test]
fn a_latin1_message_is_decoded() {
    let fixture = TestRepo::new();
    let base = fixture.commit("Base");
    let (tree, who) = (
        fixture.git(&["write-tree"]),
        "Test <test@example.invalid> 1 +0000",
    );
    let header = format!(
        "tree {tree}\nparent {base}\nauthor {who}\ncommitter {who}\nencoding ISO-8859-1\n\n"
    );
    let commit = raw_object(
        &fixture,
        "commit",
        &[header.as_bytes(), b"caf\xE9"].concat(),
    );
    let own = open(&fixture).own_commits(id(&base), id(&commit)).unwrap();
    assert_eq!(own[0].text, "café");
}

/// Imports commits, each given as its date and its parents among the earlier ones. Gives each one's
/// id and ancestors, itself included.
fn import(fixture: &TestRepo, commits: &[(u8, Vec<Index>)]) -> Vec<(ObjectId, BTreeSet<usize>)> {
    let (mut stream, mut ancestors) = (String::new(), Vec::<BTreeSet<usize>>::new());
    for (at, (date, parents)) in commits.iter().enumerate() {
        let mark = at + 1;
        write!(
            stream,
            "commit refs/heads/c{at}\nmark :{mark}\ncommitter T <t@example.invalid> {date} +0000\ndata 2\n{at:02}\n"
        )
        .unwrap();
        let parents: BTreeSet<_> = parents
            .iter()
            .filter(|_| at > 0)
            .map(|p| p.index(at))
            .collect();
        let mut own = BTreeSet::from([at]);
        for (nth, parent) in parents.into_iter().enumerate() {
            writeln!(
                stream,
                "{} :{}",
                if nth == 0 { "from" } else { "merge" },
                parent + 1
            )
            .unwrap();
            own.extend(&ancestors[parent]);
        }
        writeln!(stream, "\nget-mark :{mark}").unwrap();
        ancestors.push(own);
    }
    let ids = fixture.git_with_input(&["fast-import", "--quiet"], stream.as_bytes());
    ids.lines().map(id).zip(ancestors).collect()
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn any_history_with_any_dates_agrees_with_the_definitions(
        commits in prop::collection::vec((0..4_u8, prop::collection::vec(any::<Index>(), 0..4)), 12),
    ) {
        let fixture = TestRepo::new();
        let graph = import(&fixture, &commits);
        let repo = open(&fixture);
        for (base, of_base) in &graph {
            for (revision, of_revision) in &graph {
                let common = of_base & of_revision;
                let is_best = |&&at: &&usize| !common.iter().any(|&c| c != at && graph[c].1.contains(&at));
                let best: BTreeSet<_> = common.iter().filter(is_best).map(|&at| graph[at].0).collect();
                let found = match repo.merge_base(*base, *revision).unwrap() {
                    MergeBase::Found { commit, rivals } => rivals.into_iter().chain([commit]).collect(),
                    MergeBase::Unrelated => BTreeSet::new(),
                    MergeBase::Shallow => panic!("the history is whole"),
                };
                prop_assert_eq!(found, best);
                let own: BTreeSet<_> = of_revision.difference(of_base).map(|&at| graph[at].0).collect();
                let listed = repo.own_commits(*base, *revision).unwrap();
                prop_assert_eq!(listed.iter().map(|c| c.commit).collect::<BTreeSet<_>>(), own);
            }
        }
    }
}
