use std::fmt::Write;

use crate::TestRepo;

/// The path of the generated file with this index: 25 files a folder, 40 folders a package.
pub fn generated_path(index: usize) -> String {
    let (package, folder) = (index / 1000, index / 25 % 40);
    format!("src/package{package}/folder{folder}/module{index}.js")
}

/// Between 0.2 and 3 kB of JavaScript that no other index shares.
fn generated_source(index: usize) -> String {
    let mut state = index as u64;
    let mut source = String::new();
    for function in 0..2 + index * 7 % 23 {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1_442_695_040_888_963_407);
        let factor = state >> 33;
        let _ = write!(
            source,
            "// Scales a reading by factor {factor:x}.\n\
             export function scale{index}x{function}(reading, offset) {{\n  \
             return reading * {factor} + offset;\n}}\n"
        );
    }
    source
}

impl TestRepo {
    /// A packed repository whose branch [`BASE`](crate::BASE) holds `files` JavaScript files, named
    /// by [`generated_path`]. Nothing is checked out.
    pub fn generated(files: usize) -> Self {
        let repo = Self::new();
        let files = (0..files).map(|index| (generated_path(index), generated_source(index)));
        repo.import(crate::BASE, None, "Generate the sources", files);
        repo
    }

    /// Commits files, given as path and content, straight to `branch` on top of `parent`, and gives
    /// the commit's id. It goes through `git fast-import`, so the worktree and index stay as they
    /// are, and its cost does not depend on their size.
    pub fn import(
        &self,
        branch: &str,
        parent: Option<&str>,
        message: &str,
        files: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> String {
        let mut stream = format!(
            "commit refs/heads/{branch}\n\
             committer Test <test@example.invalid> 1700000000 +0000\n\
             data {}\n{message}\n",
            message.len()
        );
        if let Some(parent) = parent {
            let _ = writeln!(stream, "from {parent}^0");
        }
        for (path, content) in files {
            let (path, content) = (path.as_ref(), content.as_ref());
            let length = content.len();
            let _ = writeln!(stream, "M 100644 inline {path}\ndata {length}\n{content}");
        }
        // Without deltas an import is several times quicker.
        self.git_with_input(&["fast-import", "--quiet", "--depth=0"], stream.as_bytes());
        self.git(&["rev-parse", &format!("refs/heads/{branch}")])
    }
}
