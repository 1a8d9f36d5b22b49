//! Importing a JavaScript module to see what it exports.

use hostcheck_exports::{Export, Exports};
use hostcheck_project::Ecosystem;
use hostcheck_syntax::Language;

use crate::export_probe::ExportProbe;

pub(super) const PROBE: ExportProbe = ExportProbe {
    ecosystem: Ecosystem::Node,
    language: Language::JavaScript,
    interpreter: "node -e",
    script: include_str!("probe.cjs"),
    count_optional: Some(optional_in),
};

/// JavaScript keeps no count of optional parameters, so it is read from the function's own source.
fn optional_in(source: &str, arity: usize) -> Option<usize> {
    if source.contains("[native code]") {
        return None;
    }
    let name = source
        .split('(')
        .next()?
        .rsplit([' ', '*'])
        .find(|word| !word.is_empty())
        .unwrap_or_default();
    let readings = [
        (format!("export default ({source})"), "default".to_owned()),
        (
            format!("export default {{ {source} }}"),
            format!("default.{name}"),
        ),
    ];
    readings.into_iter().find_map(|(module, export)| {
        match Exports::find_in("a.mjs", module, &export) {
            Ok(Export::Function {
                arity: written,
                optional,
                ..
            }) if written == arity => Some(optional),
            _ => None,
        }
    })
}
