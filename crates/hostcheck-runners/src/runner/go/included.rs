//! The files that Go's build constraints let in, as `included.sh` asked for them.

use camino::Utf8Path;
use hostcheck_project::unbuilt::Built;

use crate::runner::report_file;
use crate::text::Scrubber;

/// Adds each whole answer in `folder`. Without one, a module counts as never built.
pub(super) fn add_to(built: &mut Built, folder: &Utf8Path, scrubber: &Scrubber) {
    for answer in report_file::list(folder).into_iter().flatten() {
        let (mut modules, mut files, mut is_whole) = (Vec::new(), Vec::new(), false);
        let read = report_file::lines(&answer, |line| {
            match String::from_utf8_lossy(line).split_once(' ') {
                Some(("module", path)) if !path.is_empty() => {
                    modules.extend(scrubber.path("", path))
                }
                Some(("file", path)) => files.extend(scrubber.path("", path)),
                Some(("whole", _)) => is_whole = true,
                _ => {}
            }
        });
        if read.is_ok() && is_whole {
            built.go_modules.extend(modules);
            built.go_files.extend(files);
        }
    }
}
