//! Rust that no compilation read, or read with its `cfg` false.

use std::collections::hash_map::Entry;
use std::collections::{BTreeSet, HashMap};

use hostcheck_syntax::Language;
use hostcheck_syntax::conditions::Condition;
use hostcheck_tree::ReadError;
use hostcheck_tree::path::{join, within};

use super::left_out::{self, LeftOut, Options, holds, is_for_no_build};
use super::sample_packages::is_sample_package;
use super::targets::{Membership, memberships, package_of};
use super::{Change, RustBuild, Unbuilt, UnbuiltCause, is_sample};
use crate::Ecosystem;

pub(super) fn unbuilt(change: &Change<'_>) -> Result<Vec<Unbuilt>, ReadError> {
    let paths = change.present().filter(|path| path.ends_with(".rs"));
    let files: Vec<_> = paths.map(|path| (path, options(change, path))).collect();
    let (mut found, mut packages) = (Vec::new(), HashMap::new());
    for LeftOut { path, code } in left_out::changed(change, Language::Rust, &files)? {
        let own = options(change, path);
        let Some((package, manifest)) = package_of(change.unit, path)? else {
            continue;
        };
        let project = change
            .runs_over(path, Ecosystem::Cargo)
            .map(|(root, ..)| root)
            .max();
        let Some(project) = project.or((!own.is_empty()).then_some(package)) else {
            continue;
        };
        if is_sample(project, package) || manifest.has(&["package", "metadata", "cargo-fuzz"]) {
            continue;
        }
        if own.is_empty() && is_sample_package(change, project, package)? {
            continue;
        }
        let members = match packages.entry(package) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(memberships(change.unit, package, &manifest)?),
        };
        let is_product = match members.get(path) {
            Some(member) => {
                !member.is_sample && !member.way.iter().any(|(_, over)| is_for_no_build(over))
            }
            // No `mod` names it: it is included by a macro, or is data, or was forgotten.
            None => {
                !is_sample(package, path)
                    && (!own.is_empty() || within(&join(package, "src"), path))
            }
        };
        let (line, cause) = match code {
            _ if !is_product => continue,
            _ if own.is_empty() => (None, why_unread(change, path, package, members)),
            Ok((line, over)) => (Some(line), why_false(&over, &own, members.get(path))),
            Err(_)
                if !change
                    .unit
                    .text(path)?
                    .is_some_and(|text| text.contains("cfg")) =>
            {
                continue;
            }
            Err(error) => (None, Some(UnbuiltCause::NotParsed(error))),
        };
        let path = path.to_owned();
        found.extend(cause.map(|cause| Unbuilt { path, line, cause }));
    }
    Ok(found)
}

fn builds<'a>(change: &Change<'a>) -> impl Iterator<Item = &'a RustBuild> {
    change.runs.iter().flat_map(|(_, built)| &built.rust)
}

fn options<'a>(change: &Change<'a>, path: &str) -> Options<'a> {
    let reading = builds(change).filter(|build| build.files.contains(path));
    reading.map(|build| &build.cfg).collect()
}

/// Why no compilation read a file; `None` where the caller does not ask to see the compiler.
fn why_unread(
    change: &Change<'_>,
    path: &str,
    package: &str,
    members: &HashMap<String, Membership>,
) -> Option<UnbuiltCause> {
    let is_read = |file: &str| builds(change).any(|build| build.files.contains(file));
    if !members.keys().any(|file| is_read(file)) {
        let mut runs = change.runs_over(path, Ecosystem::Cargo);
        if runs.any(|(.., built)| !built.rust.is_empty()) {
            return Some(UnbuiltCause::PackageLeftOut(package.to_owned()));
        }
        let is_expected = change.expects_compiler(path, Ecosystem::Cargo);
        return is_expected.then_some(UnbuiltCause::CompilerNotSeen("rustc"));
    }
    let Some(member) = members.get(path) else {
        return Some(UnbuiltCause::NoModule);
    };
    // The last file on the way that was read has the `mod` that was not followed.
    let last_read = member.way.iter().rfind(|(file, _)| is_read(file));
    let gate =
        last_read.and_then(|(file, over)| why_false(over, &options(change, file), Some(member)));
    let is_on = |feature: &String| {
        let option = format!("feature=\"{feature}\"");
        let mut sets = members.keys().flat_map(|file| options(change, file));
        sets.any(|set| set.contains(&option))
    };
    let missing = member
        .required_features
        .iter()
        .find(|feature| !is_on(feature));
    let missing = missing.cloned().map(UnbuiltCause::FeatureOff);
    Some(
        gate.or(missing)
            .unwrap_or_else(|| UnbuiltCause::TargetLeftOut(member.root.clone())),
    )
}

/// The condition to name, of several that never held together; `None` where they did.
fn why_false(
    over: &[Condition],
    options: &Options<'_>,
    member: Option<&Membership>,
) -> Option<UnbuiltCause> {
    let never_holds = |condition: &Condition| !options.iter().any(|set| holds(condition, set));
    let together = Condition::All(over.to_vec());
    let mut culprit = Some(&together).filter(|all| never_holds(all))?;
    while let Condition::All(operands) = culprit
        && let Some(operand) = operands.iter().find(|operand| never_holds(operand))
    {
        culprit = operand;
    }
    // Of several features that would each do, the first is enough.
    let ways = match culprit {
        Condition::Any(operands) => operands,
        _ => std::slice::from_ref(culprit),
    };
    let turned_off = |way: &Condition| match way {
        Condition::Not(operand) => match &**operand {
            // Turning features off helps only if nothing else makes it hold.
            Condition::Any(each) => {
                let always_holds = |it: &&Condition| options.iter().all(|set| holds(it, set));
                let on: Option<Vec<_>> = each.iter().filter(always_holds).map(feature_of).collect();
                on?.into_iter().next()
            }
            Condition::All(each) => each.iter().find_map(feature_of),
            one => feature_of(one),
        },
        _ => None,
    };
    Some(if let Some(name) = ways.iter().find_map(feature_of) {
        UnbuiltCause::FeatureOff(name)
    } else if let Some(name) = ways.iter().find_map(turned_off) {
        let needed = still_needed(over, member, &name, options);
        UnbuiltCause::FeatureOn { name, needed }
    } else {
        UnbuiltCause::ConditionFalse(culprit.to_string())
    })
}

/// The features that code under `over` needs for itself, its module and its target, while `off` is off.
fn still_needed(
    over: &[Condition],
    member: Option<&Membership>,
    off: &str,
    options: &Options<'_>,
) -> Vec<String> {
    let mut conditions = Vec::from_iter(over);
    let mut needed = BTreeSet::new();
    if let Some(member) = member {
        conditions.extend(member.way.iter().flat_map(|(_, over)| over));
        needed.extend(member.required_features.iter().cloned());
    }
    needed.extend(
        conditions
            .iter()
            .flat_map(|it| features_for(it, off, options)),
    );
    Vec::from_iter(needed)
}

/// The features to turn on so that `condition` may hold while the feature `off` is off.
fn features_for(condition: &Condition, off: &str, options: &Options<'_>) -> Vec<String> {
    let holds_with_none = |set: &&BTreeSet<String>| {
        let is_set = |option: &str| Some(!option.starts_with("feature=") && set.contains(option));
        condition.holds(&is_set) == Some(true)
    };
    let of = |operand| features_for(operand, off, options);
    match condition {
        _ if options.iter().any(holds_with_none) => Vec::new(),
        Condition::All(each) => each.iter().flat_map(of).collect(),
        Condition::Any(each) => (each.iter().map(of).find(|it| !it.is_empty())).unwrap_or_default(),
        one => Vec::from_iter(feature_of(one).filter(|name| name != off)),
    }
}

fn feature_of(condition: &Condition) -> Option<String> {
    match condition {
        Condition::Option(option) => Some(
            option
                .strip_prefix("feature=")?
                .trim_matches('"')
                .to_owned(),
        ),
        _ => None,
    }
}
