//! What one closeout tells the next ones about kept builds.

use std::slice;

use hostcheck_project::Project;

use super::green::Slot;
use super::stage::Work;
use crate::context::Context;

/// A flag in the cache that lapses after a day. Without a cache it is never set.
pub(crate) struct DayFlag(Option<Slot>);

impl DayFlag {
    /// This work was done at some base in this lane, and so has left builds for the lane's stages.
    /// The day bounds how far those can fall behind a base that only other lanes have run.
    pub(super) fn warmed(context: &Context<'_>, work: Work<'_>, project: &Project) -> Self {
        Self::warmed_at(context, work, project, "")
    }

    /// The same, at the base with this id.
    pub(super) fn warmed_at(
        context: &Context<'_>,
        work: Work<'_>,
        project: &Project,
        base: &str,
    ) -> Self {
        let stage = work.stage_name(context, slice::from_ref(project));
        let place = (stage, &context.settings.stage_in, context.settings.jobs > 1);
        let subject = format!(
            "warmed {place:?} {:?} {base}",
            (project.id(), &project.test)
        );
        Self(Slot::new(context, &subject))
    }

    /// Kept builds changed a result of the base's projects.
    pub(crate) fn misled(context: &Context<'_>) -> Self {
        let projects = context.base_projects().unwrap_or_default().iter();
        let ids = Vec::from_iter(projects.map(Project::id));
        Self(Slot::new(context, &format!("misled by builds {ids:?}")))
    }

    pub(super) fn is_set(&self) -> bool {
        self.0.as_ref().is_some_and(|it| it.get::<()>().is_some())
    }

    pub(crate) fn set(&self) {
        self.0.iter().for_each(|slot| slot.put(Some(())));
    }
}
