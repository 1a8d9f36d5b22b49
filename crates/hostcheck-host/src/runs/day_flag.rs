//! Knowing whether the base has run in this lane, and so has left builds for the lane's stages.

use std::slice;

use hostcheck_project::Project;

use super::green::Slot;
use super::stage::Work;
use crate::context::Context;

/// A note that some work was done at a base. It lapses after a day, which bounds how far the
/// lane's builds can fall behind a base that only other lanes have run.
pub(super) struct Warmed(Option<Slot>);

impl Warmed {
    /// At any base.
    pub(super) fn lane(context: &Context<'_>, work: Work<'_>, project: &Project) -> Self {
        Self::at(context, work, project, "")
    }

    /// At the base with this id.
    pub(super) fn at(context: &Context<'_>, work: Work<'_>, project: &Project, base: &str) -> Self {
        let stage = work.stage_name(context, slice::from_ref(project));
        let place = (stage, &context.settings.stage_in, context.settings.jobs > 1);
        let subject = format!(
            "warmed {place:?} {:?} {base}",
            (project.id(), &project.test)
        );
        Self(Slot::new(context, &subject))
    }

    pub(super) fn is_noted(&self) -> bool {
        self.0
            .as_ref()
            .is_none_or(|slot| slot.get::<()>().is_some())
    }

    pub(super) fn note(&self, context: &Context<'_>) {
        if let Some(slot) = self.0.as_ref().filter(|_| context.deadline.cuts() == 0) {
            slot.put(Some(()));
        }
    }
}
