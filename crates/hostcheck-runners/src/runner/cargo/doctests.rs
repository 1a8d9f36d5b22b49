//! The output of `rustdoc --test`: for each batch a count, that many results, and a summary.

use std::io;

use super::{Console, Reader};
use crate::digest::digest;
use crate::results::{Mode, Status, TestResult};
use crate::runner::shim::Record;
use crate::text::strip_colour;

const MAX_DOCTESTS: usize = 100_000;

/// One line such as `test src/lib.rs - Cart::total (line 12) - compile ... ok`.
struct Doctest {
    title: String,
    file: String,
    item: String,
    line: u32,
    mode: Mode,
    status: Status,
}

impl Doctest {
    fn parse(line: &str) -> Option<Self> {
        let (head, result) = line.strip_prefix("test ")?.split_once(" ... ")?;
        let status = match result.split([' ', ',']).next()? {
            "ok" => Status::Passed,
            "FAILED" => Status::Failed,
            "ignored" => Status::Skipped,
            _ => return None,
        };
        let (title, mode) = head.split_at(head.rfind(')')? + 1);
        let (place, number) = title.rsplit_once("(line ")?;
        let (file, item) = place.rsplit_once(" - ")?;
        Some(Self {
            title: title.to_owned(),
            file: file.to_owned(),
            item: item.trim().to_owned(),
            line: number.split(')').next()?.parse().ok()?,
            mode: match mode {
                " - compile fail" => Mode::Inverted,
                " - compile" => Mode::CompileOnly,
                _ => Mode::Normal,
            },
            status,
        })
    }
}

/// Reads results only where rustdoc alone speaks. What failed doctests printed comes after them.
#[derive(Default)]
struct Batches {
    doctests: Vec<Doctest>,
    /// Where the open batch starts in `doctests`, and how many it announced.
    open: Option<(usize, usize)>,
    closed: usize,
}

impl Batches {
    fn line(&mut self, line: &str) {
        let Some((start, announced)) = self.open else {
            let count = line.strip_prefix("running ").and_then(|rest| {
                let (count, "test" | "tests") = rest.split_once(' ')? else {
                    return None;
                };
                count.parse().ok()
            });
            self.open = count.map(|count| (self.doctests.len(), count));
            return;
        };
        let batch = &self.doctests[start..];
        if batch.len() < announced {
            let room = self.doctests.len() < MAX_DOCTESTS;
            self.doctests.extend(Doctest::parse(line).filter(|_| room));
        } else if line.starts_with("test result: ") {
            let [passed, failed, ignored] = [Status::Passed, Status::Failed, Status::Skipped]
                .map(|status| batch.iter().filter(|test| test.status == status).count());
            if line.contains(&format!(
                ". {passed} passed; {failed} failed; {ignored} ignored;"
            )) {
                self.open = None;
                self.closed += 1;
            }
        }
    }
}

pub(super) fn read(
    reader: &mut Reader<'_>,
    record: &Record,
    workspace: &str,
    name: &str,
) -> io::Result<()> {
    let (mut batches, mut console) = (Batches::default(), Console::default());
    record.each_line("output", |line| {
        batches.line(&strip_colour(line));
        console.line(line);
    })?;
    let workspace = reader.scrubber.path("", workspace).unwrap_or_default();
    let mut doctests = batches.doctests;
    doctests.sort_by(|a, b| (&a.file, a.line).cmp(&(&b.file, b.line)));
    let any_failed = doctests.iter().any(|test| test.status == Status::Failed);
    for in_one_file in doctests.chunk_by(|a, b| a.file == b.file) {
        let written = &in_one_file[0].file;
        let file = reader.scrubber.path(&workspace, written);
        let file = file.unwrap_or_else(|| written.clone());
        let source = reader.tree.text(&file).map_err(io::Error::other)?;
        let source = source.unwrap_or_default();
        let lines: Vec<&str> = source.lines().collect();
        for doctest in in_one_file {
            let item = Some(doctest.item.as_str()).filter(|item| !item.is_empty());
            let groups = vec!["doc".to_owned()];
            let mut test = TestResult::new(&file, groups, item.unwrap_or("crate"), doctest.status);
            // rustdoc names `should_panic` in some editions only, so the fence is asked.
            let from_the_fence = lines
                .get((doctest.line as usize).wrapping_sub(1)..)
                .unwrap_or_default();
            test.code = digest_of_code(from_the_fence);
            let panics = from_the_fence
                .first()
                .is_some_and(|fence| fence.contains("should_panic"));
            test.mode = match doctest.mode {
                Mode::Normal if panics => Mode::Inverted,
                mode => mode,
            };
            test.kind = crate::TestKind::Doctest;
            test.place = Some((file.clone(), doctest.line));
            test.message = console.take_failure(&doctest.title);
            reader.collector.test(test);
        }
    }
    let what = format!("rustdoc, for {name},");
    if batches.open.is_some() || batches.closed == 0 {
        let reason = format!("{what} gave no summary that agrees with its results");
        reader.collector.unfinished(reason);
    }
    reader.reconcile(&what, record.status(), any_failed);
    Ok(())
}

/// A digest of the block that the first of `lines` opens. An included file's example has no fence there.
fn digest_of_code(lines: &[&str]) -> Option<String> {
    let is_fence = |line: &str| line.contains("```") || line.contains("~~~");
    let (_, rest) = lines.split_first().filter(|(first, _)| is_fence(first))?;
    let code = rest.iter().take_while(|line| !is_fence(line));
    Some(digest(code.map(|line| line.trim())))
}
