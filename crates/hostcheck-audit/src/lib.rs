//! The audit log of closeouts and acceptances.
