use hostcheck_shrink::{
    CodeKind, SuiteChangeKind, SuiteComparison, SuiteFile, TestName, compare_suites,
};

pub(crate) type Files<'a> = &'a [(&'a str, &'a str)];

/// The samples keep production code, and nothing else, in `src`.
pub(crate) fn file(path: &str, bytes: impl Into<Vec<u8>>) -> SuiteFile {
    let kind = if path.starts_with("src/") {
        CodeKind::Production
    } else {
        CodeKind::Test
    };
    SuiteFile::new(path, bytes, kind)
}

pub(crate) fn comparison(before: Files<'_>, after: Files<'_>) -> SuiteComparison {
    let [before, after] = [before, after].map(|files| {
        files
            .iter()
            .map(|&(path, text)| file(path, text))
            .collect::<Vec<_>>()
    });
    compare_suites(&before, &after)
}

#[track_caller]
pub(crate) fn losses(before: Files<'_>, after: Files<'_>) -> Vec<SuiteChangeKind> {
    let comparison = comparison(before, after);
    assert_eq!(comparison.unreadable(), []);
    comparison
        .changes()
        .iter()
        .map(|change| change.kind)
        .filter(|kind| kind.is_loss())
        .collect()
}

/// One file at the base, to try edits on.
pub(crate) struct Base<'a>(pub(crate) &'a str, pub(crate) &'a str);

impl Base<'_> {
    #[track_caller]
    pub(crate) fn with(&self, old: &str, new: &str) -> String {
        assert!(self.1.contains(old), "no {old:?} to replace");
        self.1.replacen(old, new, 1)
    }

    pub(crate) fn against(&self, text: &str) -> SuiteComparison {
        comparison(&[(self.0, self.1)], &[(self.0, text)])
    }

    #[track_caller]
    pub(crate) fn becomes(&self, text: &str, expected: &[SuiteChangeKind]) {
        let found = losses(&[(self.0, self.1)], &[(self.0, text)]);
        assert_eq!(
            found,
            expected,
            "{text}\n{:#?}",
            self.against(text)
                .changes()
                .iter()
                .map(ToString::to_string)
                .collect::<Vec<_>>()
        );
    }

    #[track_caller]
    pub(crate) fn edit(&self, old: &str, new: &str, expected: &[SuiteChangeKind]) {
        self.becomes(&self.with(old, new), expected);
    }
}

/// `file > group > name`
pub(crate) fn name(id: &str) -> TestName {
    let mut parts: Vec<_> = id.split(" > ").map(str::to_owned).collect();
    let (name, file) = (parts.pop().unwrap_or_default(), parts.remove(0));
    TestName {
        file,
        groups: parts,
        name,
    }
}
