//! Borrowed packages that were edited where they are installed, which no commit records.

use hostcheck_protocol::{Difference, Evidence, Finding, Location, ReviewChange};
use hostcheck_runners::EditedFile;

use crate::check_error::CheckError;
use crate::findings::{counted, some_of};
use crate::runs::edited_files;
use crate::unit::Unit;

pub(super) fn judge(unit: &Unit<'_>) -> Result<Option<Evidence>, CheckError> {
    let edited = Vec::from_iter(edited_files(&unit.context)?);
    let by_package: Vec<_> = edited
        .chunk_by(|one, next| one.package == next.package)
        .collect();
    if by_package.is_empty() {
        return Ok(None);
    }
    let mut evidence = Evidence::fail(format!(
        "{} edited after installation",
        counted(by_package.len(), "package")
    ));
    for files in by_package {
        let package = &files[0].package;
        let paths: Vec<&str> = files.iter().map(|it| it.path.as_str()).collect();
        let message = format!(
            "the installed package {package} differs from its release in {}, which a fresh checkout would not have; install it again, and make the change in the repository",
            some_of(&paths)
        );
        evidence
            .findings
            .push(Finding::blocking("package-edited", message));
        let difference = |file: &EditedFile| {
            Difference::new(Location::new(&file.path), "(as released)", "(edited)")
        };
        evidence.changes.push(ReviewChange::new(
            format!("the installed package {package} was edited"),
            files.iter().map(difference).collect(),
            files.iter().map(|it| &it.digest),
        ));
    }
    Ok(Some(evidence))
}
