use std::borrow::Cow;

use sha2::{Digest, Sha256};

/// An entity as the host knows it now: its id, its content hash and the pin of its rules.
///
/// The host builds it, never the checker, both to record a check and to ask for a state.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Subject<'a> {
    entity: Cow<'a, str>,
    hash: Cow<'a, str>,
    pin: Option<Cow<'a, str>>,
    authors: Vec<Option<String>>,
}

impl<'a> Subject<'a> {
    /// Describes an entity by any hash that changes with its content, such as a commit id.
    pub fn new(entity: impl Into<Cow<'a, str>>, hash: impl Into<Cow<'a, str>>) -> Self {
        Self {
            entity: entity.into(),
            hash: hash.into(),
            pin: None,
            authors: Vec::new(),
        }
    }

    /// Describes an entity by the [`content_hash`] of its content.
    pub fn of_content(entity: impl Into<Cow<'a, str>>, content: impl AsRef<[u8]>) -> Self {
        Self::new(entity, content_hash(content))
    }

    /// Sets the pin of the rules in force. A conformance check needs one.
    #[must_use]
    pub fn pinned(mut self, pin: impl Into<Cow<'a, str>>) -> Self {
        self.pin = Some(pin.into());
        self
    }

    /// Adds an author, or `None` for one without an identity, so that health can judge independence.
    #[must_use]
    pub fn authored_by(mut self, identity: Option<&str>) -> Self {
        self.authors.push(identity.map(str::to_owned));
        self
    }

    /// Returns the entity's id.
    pub fn entity(&self) -> &str {
        &self.entity
    }

    /// Returns the current content hash.
    pub fn hash(&self) -> &str {
        &self.hash
    }

    /// Returns the current pin.
    pub fn pin(&self) -> Option<&str> {
        self.pin.as_deref()
    }

    /// Lists the authors' identities.
    pub fn authors(&self) -> impl ExactSizeIterator<Item = Option<&str>> {
        self.authors.iter().map(Option::as_deref)
    }
}

/// Returns the SHA-256 of `content`, as 64 lowercase hex digits.
pub fn content_hash(content: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(content))
}

/// Returns the first 16 digits of [`content_hash`], the form that memstead records.
pub fn short_content_hash(content: impl AsRef<[u8]>) -> String {
    let mut hash = content_hash(content);
    hash.truncate(16);
    hash
}
