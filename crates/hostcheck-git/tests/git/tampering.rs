//! What an agent can do to `.git`, and to its attributes, to make git misreport its commit.

use std::fs;

use hostcheck_git::{GitError, MergeBase, added_lines};
use hostcheck_testkit::TestRepo;

use crate::support::{export, git_in, id, open, snapshot, summary, tree, unit_changes};

fn edited() -> (TestRepo, String, String) {
    let fixture = TestRepo::new();
    let base = fixture.write("test/a.js", "old\n").commit_base();
    let unit = fixture.write("test/a.js", "new\n").commit("Edit");
    (fixture, base, unit)
}

#[test]
fn replace_refs_hide_nothing() {
    for suffix in ["", "^{tree}", ":test/a.js"] {
        let (fixture, base, _) = edited();
        fixture.git(&[
            "replace",
            &format!("unit{suffix}"),
            &format!("main{suffix}"),
        ]);
        fixture.git(&["config", "core.useReplaceRefs", "true"]);
        assert_eq!(fixture.git(&["show", "unit:test/a.js"]), "old");

        assert_eq!(summary(&unit_changes(&fixture)), ["M test/a.js"]);
        assert_eq!(
            open(&fixture).resolve("unit~1").unwrap().commit(),
            id(&base)
        );
        let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
        assert_eq!(fixture.read(stage.join("test/a.js").as_str()), "new\n");
        assert_eq!(git_in(&fixture, &stage, "show HEAD:test/a.js"), "new");
    }
}

#[test]
fn grafts_and_a_planted_shallow_file_hide_no_commit() {
    for file in [".git/info/grafts", ".git/shallow"] {
        let (fixture, base, _) = edited();
        let last = fixture.commit("Last");
        fixture.write(file, format!("{last}\n"));
        assert_eq!(fixture.git(&["rev-list", "--count", "main..unit"]), "1");

        let repo = open(&fixture);
        let found = repo.merge_base(id(&base), id(&last)).unwrap();
        assert!(matches!(found, MergeBase::Found { commit, .. } if commit == id(&base)));
        assert_eq!(repo.own_commits(id(&base), id(&last)).unwrap().len(), 2);
    }
}

#[test]
fn an_object_swapped_on_disk_is_found_out() {
    for suffix in ["", "^{tree}", ":test", ":test/a.js"] {
        let (fixture, base, _) = edited();
        let [old, new] = ["main", "unit"].map(|name| {
            let hex = fixture.git(&["rev-parse", &format!("{name}{suffix}")]);
            fixture
                .path()
                .join(format!(".git/objects/{}/{}", &hex[..2], &hex[2..]))
        });
        fs::remove_file(&old).unwrap();
        fs::copy(new, old).unwrap();
        let read = open(&fixture)
            .tree(id(&base))
            .and_then(|tree| tree.read("test/a.js"));
        assert!(
            matches!(read, Err(GitError::DamagedObject { .. })),
            "{suffix}: {read:?}"
        );
    }
}

#[test]
fn attributes_hide_no_file_or_line_and_only_committed_ones_convert() {
    let (fixture, ..) = edited();
    fixture
        .write("test/a.js", "old\n$Id$ $Format:%H$\n")
        .write("dos", "a\r\n")
        .commit("Edit");
    let attributes = "* export-ignore export-subst -diff ident text eol=crlf\n";
    fixture.write(".gitattributes", attributes);
    fixture.git(&["add", ".gitattributes"]);
    fixture.git(&["commit", "-qm", "Hide"]);
    let clone = fixture.beside("clone");
    fixture.git(&["clone", "-q", ".", clone.as_str()]);
    fixture.write(".git/info/attributes", "* -ident eol=lf\n");
    fixture.git(&["config", "core.autocrlf", "true"]);

    let (old, new) = (tree(&fixture, "main"), tree(&fixture, "unit"));
    let [before, after] = [&old, &new].map(|tree| tree.read("test/a.js").unwrap().unwrap());
    assert_eq!(added_lines(&before, &after).pop(), Some(2..3));
    let (stage, _) = export(&fixture, &new);
    assert_eq!(snapshot(&stage), snapshot(clone));
    assert_eq!(git_in(&fixture, &stage, "status --porcelain"), "");
}

#[test]
fn index_flags_and_sparse_checkouts_do_not_change_what_is_exported() {
    for flag in ["--skip-worktree", "--assume-unchanged"] {
        let (fixture, ..) = edited();
        fixture.git(&["update-index", flag, "test/a.js"]);
        fixture
            .write("test/a.js", "hidden\n")
            .write(".git/info/sparse-checkout", "/src\n");
        fixture.git(&["config", "core.sparseCheckout", "true"]);
        let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
        assert_eq!(fixture.read(stage.join("test/a.js").as_str()), "new\n");
    }
}

#[test]
fn no_filter_or_hook_runs_and_nothing_is_written() {
    let (fixture, base, unit) = edited();
    let (script, witness) = (fixture.beside("script"), fixture.beside("ran"));
    fixture
        .write(&script, format!("#!/bin/sh\ntouch '{witness}'; cat\n"))
        .executable(&script);
    for key in [
        "filter.x.clean",
        "filter.x.smudge",
        "diff.x.textconv",
        "core.fsmonitor",
    ] {
        fixture.git(&["config", key, script.as_str()]);
    }
    for hook in [
        "post-checkout",
        "post-index-change",
        "reference-transaction",
    ] {
        fixture.symlink(format!(".git/hooks/{hook}"), &script);
    }
    fixture
        .write(".git/info/attributes", "* filter=x diff=x\n")
        .write("test/a.js", "odd\n");
    let before = [
        snapshot(fixture.path()),
        snapshot(fixture.path().join(".git")),
    ];

    let repo = open(&fixture);
    repo.own_commits(id(&base), id(&unit)).unwrap();
    assert_eq!(repo.uncommitted().unwrap(), ["test/a.js"]);
    let (stage, _) = export(&fixture, &tree(&fixture, "unit"));
    git_in(&fixture, &stage, "checkout -q HEAD~1");
    assert!(!witness.exists());
    assert_eq!(
        [
            snapshot(fixture.path()),
            snapshot(fixture.path().join(".git"))
        ],
        before
    );

    fixture.git(&["hash-object", "test/a.js"]);
    assert!(witness.exists(), "git itself would have run the filter");
}
