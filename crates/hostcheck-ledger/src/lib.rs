//! A durable, hash-chained JSONL journal and the check ledger on it.
