//! Which folders can hold a stage. Node's and Go's tests, and some of Cargo's, run in one with an odd name.

use camino::Utf8Path;
use hostcheck_runners::unusable_for_stages;

use crate::node_support::{ODD_FOLDER, Runner, package};
use crate::support::outcomes;

#[test]
fn a_path_is_refused_by_the_character_or_folder_that_it_holds() {
    let cause = |path: &str| unusable_for_stages(&Utf8Path::new("/tmp").join(path));
    assert_eq!(cause(ODD_FOLDER), None);
    assert_eq!(cause("a:b").as_deref(), Some("its path holds a colon"));
    for c in "'\"$%#?*[](){}\\\n\t`;&|!\u{a0}".chars() {
        assert_eq!(
            cause(&format!("a{c}b")),
            Some(format!("its path holds the character {c:?}"))
        );
    }
    assert!(cause("node_modules/x").unwrap().contains("`node_modules`"));
    assert!(
        cause("lib/site-packages")
            .unwrap()
            .contains("`site-packages`")
    );
    assert_eq!(cause("my_node_modules"), None);
}

#[test]
fn jest_goes_wrong_below_the_folders_that_are_refused_for_it() {
    let Some(mut host) = Runner::Jest.host() else {
        return;
    };
    for name in ["node_modules", "__tests__", ".git"] {
        name.clone_into(&mut host.stage_in);
        let run = host.run(&Runner::Jest.project("jest", "it('adds', () => {});"));
        assert!(
            outcomes(&run).is_empty() || run.errors().count() > 0,
            "{name}: {run:#?}"
        );
        assert!(unusable_for_stages(Utf8Path::new(name)).is_some());
    }
}

#[test]
fn the_stage_is_taken_out_of_urls_too() {
    let Some(host) = Runner::NodeTest.host() else {
        return;
    };
    let files = package("node --test").with("test/a.mjs", "throw new Error(import.meta.url);");
    let run = host.run(&files);
    let message = &run.errors().next().unwrap().message;
    assert!(message.starts_with("Error: test/a.mjs\n"), "{message}");
}
