use hostcheck_protocol::ReviewChange;
use hostcheck_review::{ChangedText, Concern, Fate, UnitText, changes};
use hostcheck_syntax::suite::{CodeKind, TestName};

/// A file before and after. An empty text stands for a file that is not there.
pub(crate) type File<'a> = (&'a str, &'a str, &'a str);

pub(crate) fn unit(source: &[File<'_>], suite: &[File<'_>]) -> UnitText {
    let text = |text: &str| (!text.is_empty()).then(|| text.to_owned());
    let file = |(path, before, after): &File<'_>| ChangedText {
        path: (*path).to_owned(),
        before: text(before),
        after: text(after),
        kind: CodeKind::Test,
    };
    UnitText {
        suite: suite.iter().map(file).collect(),
        source: source.iter().map(file).collect(),
    }
}

/// A test spelt `file::group::name`.
pub(crate) fn test(id: &str) -> TestName {
    let mut parts: Vec<String> = id.split("::").map(String::from).collect();
    TestName {
        name: parts.pop().unwrap(),
        file: parts.remove(0),
        groups: parts,
    }
}

pub(crate) fn concern(fate: Fate, id: &str) -> Concern {
    Concern {
        fate,
        file: test(id).file,
        test: Some(test(id)),
        otherwise: None,
    }
}

pub(crate) fn review(unit: &UnitText, failing: &[&str], passing: &[&str]) -> Vec<ReviewChange> {
    let concerns: Vec<_> = failing.iter().map(|id| concern(Fate::Fails, id)).collect();
    changes(
        unit,
        &concerns,
        &Vec::from_iter(passing.iter().map(|id| test(id))),
    )
}

/// Each change's differences, as `before => after`.
pub(crate) fn diffs(changes: &[ReviewChange]) -> Vec<Vec<String>> {
    let diff = |change: &ReviewChange| {
        let all = change.differences.iter();
        all.map(|it| format!("{} => {}", it.before.trim(), it.after.trim()))
            .collect()
    };
    changes.iter().map(diff).collect()
}
