//! Verify a coding agent's commit with host checks, and record the verdict in an append-only ledger.
