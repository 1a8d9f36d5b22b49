//! Answers that are worked out once.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError};

use hostcheck_tree::ReadError;

/// Values by their keys. A failure is not remembered.
pub(crate) struct OnceMap<K, V>(Mutex<HashMap<K, Arc<V>>>);

impl<K, V> Default for OnceMap<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Hash + Eq, V> OnceMap<K, V> {
    /// The value of `key`. No lock is held while `make` runs, so it may ask for other keys.
    pub(crate) fn get(
        &self,
        key: K,
        make: impl FnOnce() -> Result<V, ReadError>,
    ) -> Result<Arc<V>, ReadError> {
        let values = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = values().get(&key) {
            return Ok(Arc::clone(value));
        }
        let value = Arc::new(make()?);
        values().insert(key, Arc::clone(&value));
        Ok(value)
    }
}
