//! Folding a whole ledger into a snapshot, from where the index's summary ends.

use std::io;

use hostcheck_state::{Brief, Snapshot, SnapshotBuilder};

use super::quick;
use super::read::interpret;
use crate::journal::{ChunkSum, Prefix, Proof, Summary};
use crate::{Entry, LedgerError, View};

/// The ledger's first lines, and what they come to.
#[derive(Default)]
struct Folded {
    builder: SnapshotBuilder,
    prefix: Prefix,
}

pub(super) fn take(view: &View, proof: Proof) -> Result<Snapshot, LedgerError> {
    let folded = fold_all(view, proof).map_err(|cause| view.journal().unreadable(cause))?;
    Ok(folded.builder.finish())
}

fn fold_all(view: &View, proof: Proof) -> io::Result<Folded> {
    let mut folded = Folded::default();
    if let Some(summary) = Summary::of(view) {
        folded = restore(view, &summary, proof).unwrap_or_default();
        if summary.is_due(folded.prefix) {
            folded = fold_rest(&view.finished_lines()?, folded, true)?;
            if let Ok([totals, heads]) = folded.builder.encode() {
                // A summary that cannot be written costs the next snapshot time, and nothing else.
                drop(summary.store(folded.prefix, [&totals, &heads]));
            }
        }
    }
    fold_rest(view, folded, false)
}

fn restore(view: &View, summary: &Summary<'_>, proof: Proof) -> Option<Folded> {
    let (prefix, parts) = summary.load(proof)?;
    let damage_at = |position| interpret(view.entry_at(position).ok()??).err();
    let builder = SnapshotBuilder::decode(parts, damage_at)?;
    Some(Folded { builder, prefix })
}

/// Folds the lines of `view` that follow `folded`. The checksum is kept up only if asked for.
fn fold_rest(view: &View, folded: Folded, with_checksum: bool) -> io::Result<Folded> {
    view.scan(folded.prefix.bytes, folded, |chunk, turn| {
        let sum = with_checksum.then(|| ChunkSum::of(chunk));
        let (mut briefs, mut count) = (Vec::with_capacity(1024), 0);
        let (mut unusual, mut damaged) = (Vec::new(), Vec::new());
        for line in chunk.lines() {
            count += 1;
            let position = line.position(0);
            if let Some(brief) = line.text.and_then(quick::brief) {
                briefs.push((position, brief));
            } else if !line.is_blank() {
                match interpret(Entry::read(view.journal(), &line, position)) {
                    Ok((_, record)) => unusual.push((position, record)),
                    Err(damage) => damaged.push(damage),
                }
            }
        }
        if !unusual.is_empty() {
            briefs.extend(
                unusual
                    .iter()
                    .map(|(position, record)| (*position, Brief::from(record))),
            );
            briefs.sort_by_key(|(position, _)| *position);
        }
        turn.fold(|Folded { builder, prefix }| {
            briefs
                .iter_mut()
                .for_each(|(position, _)| position.line += prefix.lines);
            builder.records(&briefs);
            for mut damage in damaged {
                damage.line += prefix.lines;
                builder.damage(damage);
            }
            prefix.lines += count;
            prefix.bytes += chunk.bytes().len() as u64;
            if let Some(sum) = sum {
                sum.add_to(&mut prefix.checksum);
            }
            Ok(())
        });
    })
}
