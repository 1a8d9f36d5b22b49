use hostcheck_protocol::Evidence;

/// What a closeout is doing, for [`Closeout::on_progress`](crate::Closeout::on_progress).
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// A check begins.
    #[non_exhaustive]
    CheckStarted {
        /// Its name.
        check: &'a str,
    },
    /// One of the project's commands begins. A run taken from the cache is not announced.
    #[non_exhaustive]
    CommandStarted {
        /// What it is for: `base`, `inherited`, `unit`, `withheld`, or a check command's name.
        label: &'a str,
        /// The shell line.
        command: &'a str,
    },
    /// A check gave evidence.
    #[non_exhaustive]
    CheckFinished {
        /// The evidence.
        evidence: &'a Evidence,
    },
}
