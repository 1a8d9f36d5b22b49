//! Places the assertions that the revision has in another form.

use hostcheck_syntax::suite::Word;

use super::destinations::Relation;
use super::{CheckId, Placement, Placer, Round, WINDOW};
use crate::words::{has_all, values};

impl Placer<'_> {
    /// The values with which a helper was called. A loop inside the helper does not make two such
    /// calls one case.
    fn case_of(&self, was: CheckId) -> Vec<Word> {
        let call = self.old(was).calls.first();
        call.map_or(Vec::new(), |&call| values(&self.before.claim(call).words))
    }

    /// Scores each assertion that is still lost against the checks that it may have become, and
    /// places the best matches first. `open` lists the scopes with such assertions, each with its
    /// destinations.
    pub(super) fn match_changed(&mut self, open: &[(usize, Vec<(usize, Relation)>)], round: Round) {
        let mut scored = Vec::new();
        for (old, destinations) in open {
            let lost = self.lost_in(*old);
            for &(new, relation) in destinations.iter().filter(|_| !lost.is_empty()) {
                let available = |&at: &usize| self.is_new[new][at] || self.capacity[new][at] > 0;
                let candidates: Vec<_> = (0..self.capacity[new].len()).filter(available).collect();
                for (rank, &was) in lost.iter().enumerate() {
                    let middle = rank * candidates.len() / lost.len();
                    let start = middle.saturating_sub(WINDOW / 2);
                    for (nth, &at) in candidates.iter().enumerate().skip(start).take(WINDOW) {
                        // Where a loop over a table became plain assertions, each of those replaces a
                        // row. The assertion that was in the loop shares one and uses no capacity.
                        let unrolled = round == Round::Similar
                            && self.old(was).looped
                            && !self.is_row(was, (new, at))[0]
                            && !self.new_at((new, at)).looped
                            && has_all(&self.after.scopes[new].words, &self.case_of(was));
                        let shared = round == Round::Merged || unrolled;
                        if (if shared {
                            self.is_new[new][at]
                        } else {
                            self.capacity[new][at] > 0
                        }) && let Some((score, placement)) =
                            self.judge(was, (new, at), relation, round)
                        {
                            let score = score + f32::from(relation == Relation::Same) / 2.0;
                            scored.push((score, nth.abs_diff(middle), was, placement, shared));
                        }
                    }
                }
            }
        }
        scored.sort_by(|a, b| b.0.total_cmp(&a.0).then((a.1, a.2).cmp(&(b.1, b.2))));
        for (_, _, was, placement, shared) in scored {
            if self.placements[was.0][was.1] != Placement::Lost {
                continue;
            }
            if shared && round != Round::Merged && self.case_of(was).is_empty() {
                self.placements[was.0][was.1] = placement;
            } else if shared
                || placement
                    .target()
                    .is_some_and(|(new, at)| self.capacity[new][at] > 0)
            {
                self.place_on(was, placement);
            }
        }
    }
}
