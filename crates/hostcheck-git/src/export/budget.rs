use std::sync::atomic::{AtomicU64, Ordering};

use crate::Limit;
use crate::error::{GitError, Result};

/// What may stop an export: its caller, and the limits, which its submodules share with it.
pub(crate) struct Budget<'a> {
    cancelled: &'a (dyn Fn() -> bool + Sync),
    entries: AtomicU64,
    bytes: AtomicU64,
}

impl<'a> Budget<'a> {
    pub(crate) fn new(cancelled: &'a (dyn Fn() -> bool + Sync)) -> Self {
        Self {
            cancelled,
            entries: AtomicU64::new(0),
            bytes: AtomicU64::new(0),
        }
    }

    pub(super) fn check_cancelled(&self) -> Result<()> {
        if (self.cancelled)() {
            return Err(GitError::Cancelled);
        }
        Ok(())
    }

    pub(super) fn spend_entries(&self, count: u64) -> Result<()> {
        spend(&self.entries, count, Limit::Entries)
    }

    pub(super) fn spend_bytes(&self, count: u64) -> Result<()> {
        spend(&self.bytes, count, Limit::ExportBytes)
    }
}

fn spend(total: &AtomicU64, amount: u64, limit: Limit) -> Result<()> {
    limit.check(amount)?;
    limit.check(total.fetch_add(amount, Ordering::Relaxed) + amount)
}
