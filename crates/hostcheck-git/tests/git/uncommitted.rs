use hostcheck_testkit::TestRepo;

use crate::support::open;

#[test]
fn edited_staged_removed_and_untracked_paths_are_listed() {
    let fixture = TestRepo::new();
    for name in ["edited", "removed", "rewritten", "staged"] {
        fixture.write(name, "old");
    }
    fixture.write(".gitignore", "ignored\n").commit("Add");
    assert!(open(&fixture).uncommitted().unwrap().is_empty());

    fixture.git(&["config", "status.showUntrackedFiles", "no"]);
    fixture.write("staged", "newer").git(&["add", "staged"]);
    fixture
        .write("edited", "newer")
        .write("rewritten", "old")
        .remove("removed");
    fixture.write_all(&[("new/a", ""), ("new/b", ""), ("ignored/a", "")]);
    assert_eq!(
        open(&fixture).uncommitted().unwrap(),
        ["edited", "new", "removed", "staged"]
    );
}
