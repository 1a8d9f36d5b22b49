use std::collections::BTreeMap;

use serde_json::Value;

use crate::{
    CHAIN_KEY, CheckFinding, CheckKind, CheckRecord, Extra, INVALID_CHECK_FINDING_CODE,
    RECORD_KEYS, RecordKind, Role, Subject, Verdict,
};

/// How far a checker's clock may run ahead of the ledger's, in seconds.
const CLOCK_SKEW: u64 = 300;

/// What a checker reports. The hash and the pin come from the host, and the time from the ledger.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct Check {
    verdict: Verdict,
    kind: RecordKind,
    method: Option<String>,
    finding: Option<CheckFinding>,
    observed_at: Option<u64>,
    actor: String,
    client: Option<String>,
    role: Role,
    identity: Option<String>,
    extra: BTreeMap<String, Value>,
}

impl Check {
    /// Starts a verification by the actor `app`, in no declared role.
    pub fn new(verdict: Verdict) -> Self {
        Self {
            verdict,
            kind: RecordKind::default(),
            method: None,
            finding: None,
            observed_at: None,
            actor: "app".to_owned(),
            client: None,
            role: Role::Unspecified,
            identity: None,
            extra: BTreeMap::new(),
        }
    }

    /// Sets the question that was answered.
    pub fn kind(self, kind: impl Into<RecordKind>) -> Self {
        Self {
            kind: kind.into(),
            ..self
        }
    }

    /// Says how the check was made.
    pub fn method(self, method: impl Into<String>) -> Self {
        Self {
            method: Some(method.into()),
            ..self
        }
    }

    /// Says what the check saw.
    pub fn finding(self, finding: CheckFinding) -> Self {
        Self {
            finding: Some(finding),
            ..self
        }
    }

    /// Says when the check was made, in epoch seconds: at most 300 after the ledger's clock.
    pub fn observed_at(self, time: u64) -> Self {
        Self {
            observed_at: Some(time),
            ..self
        }
    }

    /// Sets the sort of caller, such as `agent` or `cli`.
    pub fn actor(self, actor: impl Into<String>) -> Self {
        Self {
            actor: actor.into(),
            ..self
        }
    }

    /// Names the calling program, as `name@version`.
    pub fn client(self, client: impl Into<String>) -> Self {
        Self {
            client: Some(client.into()),
            ..self
        }
    }

    /// Declares the checker's role.
    pub fn role(self, role: Role) -> Self {
        Self { role, ..self }
    }

    /// Says who the checker is.
    pub fn identity(self, identity: impl Into<String>) -> Self {
        Self {
            identity: Some(identity.into()),
            ..self
        }
    }

    /// Adds a top-level key of the caller's own. It may not be one that the format defines.
    pub fn extra(mut self, key: impl Into<String>, value: impl Into<Value>) -> Self {
        self.extra.insert(key.into(), value.into());
        self
    }

    /// Validates the check and makes the record of it on `subject`, at `now` in epoch seconds.
    pub fn stamp(self, subject: &Subject<'_>, now: u64) -> Result<CheckRecord, InvalidCheck> {
        self.validate(subject, now)?;
        let schema_ref = match self.kind.engine_kind() {
            Some(CheckKind::Conformance) => {
                let pin = subject.pin().filter(|pin| !pin.trim().is_empty());
                Some(pin.ok_or(InvalidCheck::MissingPin)?.to_owned())
            }
            _ => None,
        };
        let mut extra = Extra::default();
        for (key, value) in self.extra {
            match serde_json::value::to_raw_value(&value) {
                Ok(value) if key != CHAIN_KEY && !RECORD_KEYS.contains(&key.as_str()) => {
                    extra.push(key, value)
                }
                _ => return Err(InvalidCheck::ExtraKey(key)),
            }
        }
        Ok(CheckRecord {
            ts: now,
            observed_at: self.observed_at,
            entity: subject.entity().to_owned(),
            verdict: self.verdict,
            method: self.method,
            entity_hash: subject.hash().to_owned(),
            actor: self.actor,
            client: self.client,
            role: self.role,
            identity: self.identity,
            kind: self.kind,
            schema_ref,
            finding: self.finding,
            renamed_from: None,
            carried_from: None,
            extra,
        })
    }

    fn validate(&self, subject: &Subject<'_>, now: u64) -> Result<(), InvalidCheck> {
        self.kind.validate()?;
        self.finding
            .as_ref()
            .map_or(Ok(()), CheckFinding::validate)?;
        if let Role::Unknown(name) = &self.role {
            return Err(InvalidCheck::Role(name.clone()));
        }
        if let Some(observed_at) = self.observed_at
            && observed_at > now.saturating_add(CLOCK_SKEW)
        {
            return Err(InvalidCheck::ObservedInFuture { observed_at, now });
        }
        let blank = first_blank([
            ("entity", Some(subject.entity())),
            ("hash", Some(subject.hash())),
            ("actor", Some(self.actor.as_str())),
            ("client", self.client.as_deref()),
            ("identity", self.identity.as_deref()),
        ]);
        blank.map_or(Ok(()), |field| Err(InvalidCheck::Blank(field)))
    }
}

pub(crate) fn first_blank<const N: usize>(
    fields: [(&'static str, Option<&str>); N],
) -> Option<&'static str> {
    let (name, _) = fields
        .into_iter()
        .find(|(_, value)| value.is_some_and(|text| text.trim().is_empty()))?;
    Some(name)
}

/// Why a check cannot become a record.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum InvalidCheck {
    /// The word is not a verdict.
    #[error("unknown verdict {0:?}: use `ok` or `failed`")]
    Verdict(String),
    /// The word is not a kind.
    #[error(
        "unknown kind {0:?}: use `verification`, `conformance`, or `x-` and a name of \
         lowercase letters, digits and inner hyphens"
    )]
    Kind(String),
    /// The word is not a role.
    #[error("unknown role {0:?}: use `author`, `checker`, `verifier` or `unspecified`")]
    Role(String),
    /// The finding is malformed, for the reason given.
    #[error(
        "invalid finding: {0}; its keys are code, message and, optionally, section and evidence"
    )]
    Finding(String),
    /// The named field is empty or only white space.
    #[error("the {0} is blank")]
    Blank(&'static str),
    /// A conformance check was made on a subject without a pin.
    #[error("a conformance check needs the pin of the rules in force, and none was given")]
    MissingPin,
    /// The check claims a time that has not come.
    #[error(
        "observed_at {observed_at} is over {CLOCK_SKEW} s ahead of the clock, which reads {now}"
    )]
    ObservedInFuture {
        /// The claimed time, in epoch seconds.
        observed_at: u64,
        /// The ledger's time.
        now: u64,
    },
    /// An extra key is one that the format defines.
    #[error("{0:?} cannot be an extra key: the record format defines it")]
    ExtraKey(String),
}

impl InvalidCheck {
    /// Returns the stable code of this refusal.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Verdict(_) => "INVALID_VERDICT",
            Self::Kind(_) => "INVALID_CHECK_KIND",
            Self::Finding(_) => INVALID_CHECK_FINDING_CODE,
            _ => "INVALID_INPUT",
        }
    }
}
