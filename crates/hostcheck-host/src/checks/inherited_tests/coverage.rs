//! No pass for what no run covered.
//!
//! The comparison only speaks of tests that ran. A changed file in a package whose tests no command
//! starts, or in code that no compiler read, would otherwise pass without having been looked at.

use std::collections::{BTreeMap, BTreeSet};

use hostcheck_git::EntryKind;
use hostcheck_project::commands::Trace;
use hostcheck_project::packages::{FileKind, PackageMap, kind_of};
use hostcheck_project::unbuilt::{Unbuilt, sample_targets, unbuilt};
use hostcheck_project::{Ecosystem, FileRole, ProjectId, Purpose, Roles, WrittenTests};
use hostcheck_protocol::{Finding, Location};
use hostcheck_runners::{Need, Status};
use hostcheck_tree::Files;
use hostcheck_tree::path::{resolve, split, within};

use super::rules::Rules;
use super::summary::Summary;
use crate::check_error::CheckError;
use crate::findings::{Inconclusive, some_of};
use crate::inherited::{Changed, FilePatterns, submodule_role};
use crate::runs::{ProjectRun, TreeRun, newly_unmet, not_installed};

const OR_EXCLUDE: &str = "or list it in the manifest's `unjudgedPaths`";

/// What the runs say of one package's changed files.
enum Cover {
    Tested,
    /// It has no tests of its own, and lies among packages whose tests ran.
    Untested,
    /// Nothing ran that could have noticed a fault, for this reason.
    NotRun(String),
}

/// A tree, and the packages in it.
struct Packaged<'a> {
    files: &'a Files,
    packages: PackageMap<'a>,
}

struct Coverage<'a, 'r> {
    rules: &'a Rules<'a>,
    roles: &'a Roles<'r>,
    base: Packaged<'a>,
    unit: Packaged<'a>,
    inherited: &'a TreeRun,
    own: &'a TreeRun,
}

pub(super) fn summarise(
    rules: &Rules<'_>,
    roles: &Roles<'_>,
    inherited: &TreeRun,
    own: &TreeRun,
) -> Result<Summary, CheckError> {
    let context = rules.context;
    let (base, unit) = (context.origin()?.tree.files()?, context.revision.files()?);
    let side = |files| PackageMap::read(files).map(|packages| Packaged { files, packages });
    let coverage = Coverage {
        rules,
        roles,
        base: side(base)?,
        unit: side(unit)?,
        inherited,
        own,
    };
    let unjudged = FilePatterns::new(&context.manifest.unjudged_paths, context.moves()?);
    let (left_out, changed): (Vec<_>, Vec<_>) = rules
        .inherited
        .changed
        .iter()
        .partition(|file| unjudged.covers(&file.path));

    let mut summary = Summary::default();
    if !left_out.is_empty() {
        let message = format!(
            "the manifest says that no run need cover {}",
            some_of(&paths(&left_out))
        );
        summary.findings.push(Finding::info("not-covered", message));
    }
    let is_code = |file: &&Changed<'_>| {
        let is_judged = file.decision.role == FileRole::Source
            || file.decision.written_tests != WrittenTests::Ignored;
        is_judged && kind_of(&file.path) != FileKind::Other
    };
    let code: Vec<_> = changed.iter().copied().filter(is_code).collect();
    let tested = coverage.packages(&code, &mut summary)?;
    coverage.builds(&tested, &code, &mut summary)?;
    coverage.submodules(&changed, &unjudged, &mut summary)?;
    coverage.versions(&changed, &unjudged, &mut summary)?;
    Ok(summary)
}

impl Coverage<'_, '_> {
    /// Judges each file by its package, and gives those that leave nothing open.
    fn packages<'c>(
        &self,
        files: &[&'c Changed<'c>],
        summary: &mut Summary,
    ) -> Result<Vec<&'c str>, CheckError> {
        let mut by_package = BTreeMap::<_, Vec<_>>::new();
        let (mut covered, mut listed) = (Vec::new(), Vec::new());
        for file in files {
            let tree = if file.change.new.is_some() {
                &self.unit
            } else {
                &self.base
            };
            let folder = split(&file.path).0;
            match tree.packages.package_of(&file.path)? {
                Some(package) => {
                    let package = self
                        .given_project_in(&package, &file.path)
                        .unwrap_or(package);
                    by_package.entry(package).or_default().push(*file);
                }
                // Unlike a script, it does nothing until some build that we do not know takes it in.
                None if kind_of(&file.path) == FileKind::Compiled
                    && !tree.packages.leaves_out(folder) =>
                {
                    let folder = ProjectId {
                        root: folder.to_owned(),
                        ecosystem: Ecosystem::Custom,
                    };
                    by_package.entry(folder).or_default().push(*file);
                }
                None => listed.push(*file),
            }
        }
        for (package, files) in by_package {
            match self.cover(&package)? {
                // What another build system compiles cannot be seen from here.
                Cover::Tested if package.ecosystem == Ecosystem::Custom => {}
                Cover::Tested => covered.extend(paths(&files)),
                Cover::Untested => {
                    covered.extend(paths(&files));
                    listed.extend(files);
                }
                Cover::NotRun(_) if self.are_samples(&package, &files)? => listed.extend(files),
                Cover::NotRun(why) => summary.open.push(Inconclusive::new(format!(
                    "no run covered {}: {why}; give {} a test command in the manifest's `projects`, {OR_EXCLUDE}",
                    some_of(&paths(&files)),
                    name(&package)
                ))),
            }
        }
        if !listed.is_empty() {
            let message = format!(
                "no package with tests of its own holds {}",
                some_of(&paths(&listed))
            );
            summary.findings.push(Finding::info("not-covered", message));
        }
        Ok(covered)
    }

    /// Whether the files are all examples or benchmarks, in each tree that has them. No test runs those.
    fn are_samples(&self, package: &ProjectId, files: &[&Changed<'_>]) -> Result<bool, CheckError> {
        for tree in [self.base.files, self.unit.files] {
            let samples = sample_targets(tree, &package.root)?;
            if files
                .iter()
                .any(|it| tree.contains(&it.path) && !samples.contains(&it.path))
            {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The caller's own project for a folder of compiled code inside `package`, such as a C library.
    fn given_project_in(&self, package: &ProjectId, path: &str) -> Option<ProjectId> {
        let projects = self.inherited.projects.iter().map(|run| &run.project);
        let mut given = projects.filter(|project| {
            project.ecosystem == Ecosystem::Custom
                && project.root != package.root
                && within(&package.root, &project.root)
        });
        let holds_it = given.rfind(|project| within(&project.root, path))?;
        (kind_of(path) == FileKind::Compiled).then(|| holds_it.id())
    }

    fn cover(&self, package: &ProjectId) -> Result<Cover, CheckError> {
        let name = name(package);
        if self.is_tested_by(self.inherited, &self.base, package)? {
            return Ok(Cover::Tested);
        }
        // A file whose package cannot be read counts, which can only withhold a pass.
        let is_its_own = |path: &str| {
            !self.rules.terms.exempt_files.covers(path)
                && self
                    .base
                    .packages
                    .package_of(path)
                    .map_or(true, |owner| owner.as_ref() == Some(package))
        };
        // The unit's own run is no stand-in here, since the unit may have edited these tests.
        if let Some(file) = self.roles.find_test_file(&package.root, &is_its_own)? {
            return Ok(Cover::NotRun(format!(
                "{name} has tests, such as {file}, and none of them ran and passed"
            )));
        }
        if self.is_tested_by(self.own, &self.unit, package)? {
            return Ok(Cover::Tested);
        }
        if package.ecosystem == Ecosystem::Custom {
            return Ok(Cover::NotRun(format!(
                "no command is known that builds or tests {name}"
            )));
        }
        // Where nothing has tests, there is no pass to withhold.
        let projects = self.rules.context.origin()?.projects.iter();
        let mut around = projects.filter(|project| within(&project.root, &package.root));
        let has_tests_below = |root: &str| {
            self.inherited
                .projects
                .iter()
                .any(|run| within(root, &run.project.root))
        };
        Ok(
            match self.inherited.projects.is_empty()
                || around.any(|project| has_tests_below(&project.root))
            {
                true => Cover::Untested,
                false => Cover::NotRun(format!(
                    "{name} has no tests, and lies in no project that has"
                )),
            },
        )
    }

    /// Whether one of the package's tests passed, or a command that we cannot see into was meant for it.
    fn is_tested_by(
        &self,
        runs: &TreeRun,
        tree: &Packaged<'_>,
        package: &ProjectId,
    ) -> Result<bool, CheckError> {
        for run in &runs.projects {
            if within(&run.project.root, &package.root) && is_meant_for(run, tree.files, package)? {
                return Ok(true);
            }
            let passed = run.tests().filter(|test| {
                test.status == Status::Passed || self.rules.is_test_exempt(&test.id)
            });
            let passed = passed.map(|test| test.id.file.as_str());
            let nearby: BTreeSet<&str> = passed
                .filter(|file| !file.is_empty() && within(&package.root, file))
                .collect();
            for file in nearby {
                if tree.packages.package_of(file)?.as_ref() == Some(package) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    fn builds(
        &self,
        files: &[&str],
        changed: &[&Changed<'_>],
        summary: &mut Summary,
    ) -> Result<(), CheckError> {
        let runs = self
            .inherited
            .projects
            .iter()
            .chain(&self.own.projects)
            .filter(|run| run.reached_its_end());
        let runs: Vec<_> = runs.map(|run| (&run.project, &run.suite.built)).collect();
        let mut by_cause = BTreeMap::<_, Vec<_>>::new();
        for code in unbuilt(self.base.files, self.unit.files, files, &runs)? {
            let mut location = Location::new(&code.path);
            location.line = code.line;
            summary.findings.push(
                Finding::advisory(
                    "never-built",
                    format!("this change was never built: {}", code.cause),
                )
                .at(location),
            );
            if self.can_hide_nothing(&code, changed)? {
                continue;
            }
            by_cause
                .entry((code.cause.to_string(), code.cause.remedy()))
                .or_default()
                .push(code.path);
        }
        summary
            .never_built
            .extend(by_cause.into_iter().map(|((cause, remedy), paths)| {
                let open = Inconclusive::new(format!(
                    "changed code in {} was never built: {cause}; {remedy}, {OR_EXCLUDE}",
                    some_of(&paths)
                ));
                (paths, open)
            }));
        Ok(())
    }

    /// Whether the code is a test for another build, which is to this one what a skipped test is.
    /// Only an edit to an inherited test, beside a change of the source, could hide a regression there.
    fn can_hide_nothing(
        &self,
        code: &Unbuilt,
        changed: &[&Changed<'_>],
    ) -> Result<bool, CheckError> {
        let mut source = changed
            .iter()
            .filter(|it| it.decision.role == FileRole::Source);
        if !code.cause.is_a_condition() || source.clone().any(|it| it.path == code.path) {
            return Ok(false);
        }
        let [was, now] = [&self.base, &self.unit].map(|tree| tree.files.text(&code.path));
        let (was, now) = (was?.unwrap_or_default(), now?.unwrap_or_default());
        let mut lines = now.lines();
        let only_gained = was.lines().all(|old| lines.any(|new| new == old));
        Ok(only_gained || source.next().is_none())
    }

    /// A pass with the version of a package that is installed says nothing of another.
    fn versions(
        &self,
        changed: &[&Changed<'_>],
        unjudged: &FilePatterns<'_>,
        summary: &mut Summary,
    ) -> Result<(), CheckError> {
        // Dependencies are declared in build files, and in lists such as `requirements.txt`.
        let may_declare =
            |path: &str| kind_of(path) == FileKind::BuildFile || path.ends_with(".txt");
        if !changed.iter().any(|file| may_declare(&file.path)) {
            return Ok(());
        }
        let context = self.rules.context;
        let projects = self.inherited.projects.iter().map(|run| &run.project);
        for project in projects.filter(|it| !unjudged.covers(&it.root)) {
            let mut untried = newly_unmet(context, &context.revision, project)?;
            untried.retain(|it| it.need == Need::Product);
            summary.open.extend(not_installed(&untried).map(|lack| {
                Inconclusive::new(lack).during("no run had the versions that the unit asks for")
            }));
        }
        Ok(())
    }

    /// Tests that take their cases from an empty folder pass without a word.
    fn submodules(
        &self,
        changed: &[&Changed<'_>],
        unjudged: &FilePatterns<'_>,
        summary: &mut Summary,
    ) -> Result<(), CheckError> {
        let runs = self.inherited.projects.iter().chain(&self.own.projects);
        let missing: BTreeSet<&String> = runs
            .flat_map(|run| &run.circumstances.missing_submodules)
            .collect();
        let is_submodule = |file: &Changed<'_>| {
            file.change
                .new
                .is_some_and(|entry| entry.kind == EntryKind::Submodule)
        };
        for path in missing.into_iter().filter(|path| !unjudged.covers(path)) {
            let was_changed = changed
                .iter()
                .any(|file| file.path == *path && is_submodule(file));
            if was_changed
                || submodule_role(self.roles, Purpose::Tests, path)?.role != FileRole::Source
            {
                summary.open.push(Inconclusive::new(format!(
                    "the tests ran without the submodule {path}, whose commit is not here; fetch it with `git submodule update --init --recursive`, {OR_EXCLUDE}"
                )));
            }
        }
        Ok(())
    }
}

/// Whether a run in or above the package's folder stands for it, though no result names its files.
fn is_meant_for(run: &ProjectRun, files: &Files, package: &ProjectId) -> Result<bool, CheckError> {
    let project = &run.project;
    let names_no_files = !run.is_recognised() || run.tests().any(|test| test.id.file.is_empty());
    let is_foreign = package.ecosystem == Ecosystem::Custom;
    if project.accepts_exit_status
        || names_no_files && (project.given_test || project.ecosystem == package.ecosystem)
        || is_foreign && project.given_test && project.root == package.root
    {
        return Ok(true);
    }
    if !is_foreign || project.root == package.root {
        return Ok(false);
    }
    // As in `cd api && ./build test`, or `build --file api/project.xml`.
    let trace = Trace::of(files, project, Purpose::Tests)?;
    Ok(trace.invocations.iter().any(|invocation| {
        let mut named = invocation
            .words
            .iter()
            .filter_map(|word| resolve(&invocation.folder, word));
        named.any(|path| within(&package.root, &path))
    }))
}

fn name(package: &ProjectId) -> &str {
    if package.root.is_empty() {
        "the repository's root"
    } else {
        &package.root
    }
}

fn paths<'c>(files: &[&'c Changed<'c>]) -> Vec<&'c str> {
    files.iter().map(|file| file.path.as_str()).collect()
}
