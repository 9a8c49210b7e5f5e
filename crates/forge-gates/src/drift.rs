//! Remembers how requirements read when they were judged, and tells when they have moved since.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::digest::Digest;
use crate::id::Id;
use crate::spec::{Class, Requirement, Spec};

/// A requirement as it was once judged.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Witness {
    /// The digest of its words.
    pub wording: Digest,
    /// What had to be shown of it.
    pub class: Class,
    /// The digests of what answered it: tests, or passages of a document.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub backing: BTreeSet<Digest>,
}

/// Every requirement as one gate judged it.
pub type Witnesses = BTreeMap<Id, Witness>;

/// A person's consent to a requirement as it now stands.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Consent {
    /// The requirement.
    pub id: Id,
    /// How it stood, or `None` if it was gone.
    pub to: Option<Witness>,
}

/// All that is known of the requirements' past.
#[derive(Debug, Clone, Default)]
pub struct History {
    /// The requirements as they were approved.
    pub approved: Witnesses,
    /// Each wording under which a requirement has been proven.
    pub proofs: BTreeMap<Id, BTreeSet<Witness>>,
    /// What people have accepted.
    pub consents: Vec<Consent>,
}

/// An approved requirement of which less is now asked, without a person's consent.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Retreat<'a> {
    /// It is gone.
    Dropped(&'a Id),
    /// It is deferred, or no longer functional.
    Demoted(&'a Id, Class),
}

impl std::fmt::Display for Retreat<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Dropped(_) => "dropped",
            Self::Demoted(_, Class::Deferred) => "deferred",
            Self::Demoted(..) => "made non-functional",
        })
    }
}

impl Witness {
    /// A requirement as it stands.
    pub fn of(requirement: &Requirement, backing: BTreeSet<Digest>) -> Self {
        Self { wording: requirement.wording, class: requirement.class, backing }
    }
}

impl History {
    /// Adds proofs that were seen somewhere.
    pub fn add_proofs(&mut self, proofs: impl IntoIterator<Item = (Id, Witness)>) {
        for (id, proof) in proofs {
            self.proofs.entry(id).or_default().insert(proof);
        }
    }

    /// Takes each requirement that has been reworded since an earlier commit back to how it stood
    /// there, with that commit's tests. What has been recorded of it since is then not relied on.
    pub fn restart_proofs(&mut self, earlier: impl IntoIterator<Item = (Id, Witness)>, now: &Spec) {
        for (id, then) in earlier {
            if now.get(&id).is_some_and(|now| now.wording != then.wording) {
                let older = self.proofs.entry(id.clone()).or_default();
                older.retain(|proof| now.get(&id).is_some_and(|now| proof.wording != now.wording));
                older.insert(then);
            }
        }
    }

    /// Whether a requirement was proven under other words, and neither a person nor any of the
    /// `passing` tests has answered the new ones.
    pub fn has_changed(&self, requirement: &Requirement, passing: &BTreeSet<Digest>) -> bool {
        let Some(proofs) = self.proofs.get(&requirement.id) else { return false };
        let is_new = |test| proofs.iter().all(|proof| !proof.backing.contains(test));
        proofs.iter().all(|proof| proof.wording != requirement.wording)
            && !passing.iter().any(is_new)
            && !self.accepts_wording(requirement)
    }

    /// Whether a requirement that was never proven now reads otherwise than `then`, unaccepted.
    pub fn is_reworded(&self, requirement: &Requirement, then: &Witness) -> bool {
        then.wording != requirement.wording
            && requirement.class != Class::Deferred
            && !self.proofs.contains_key(&requirement.id)
            && !self.accepts_wording(requirement)
    }

    /// The approved requirements that the spec has backed away from.
    pub fn retreats<'a>(&'a self, spec: &Spec) -> Vec<Retreat<'a>> {
        let owed = self.approved.iter().filter(|(_, then)| then.class != Class::Deferred);
        owed.filter_map(|(id, then)| match spec.get(id) {
            None => (!self.accepts_dropping(id)).then_some(Retreat::Dropped(id)),
            Some(now) => {
                let accepted = || self.consents_to(id).flatten().any(|to| to.class == now.class);
                (now.class > then.class && !accepted()).then_some(Retreat::Demoted(id, now.class))
            }
        })
        .collect()
    }

    /// Whether a person has let this requirement go.
    pub fn accepts_dropping(&self, id: &Id) -> bool {
        self.consents_to(id).any(|to| to.is_none())
    }

    fn accepts_wording(&self, requirement: &Requirement) -> bool {
        self.consents_to(&requirement.id).flatten().any(|to| to.wording == requirement.wording)
    }

    fn consents_to(&self, id: &Id) -> impl Iterator<Item = Option<&Witness>> {
        self.consents
            .iter()
            .filter(move |consent| consent.id == *id)
            .map(|consent| consent.to.as_ref())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::markdown::Document;

    fn spec(text: &str) -> Spec {
        Spec::read(&Document::new("srs.md", text))
    }

    fn tests(names: &[&str]) -> BTreeSet<Digest> {
        names.iter().map(Digest::of).collect()
    }

    #[test]
    fn each_rewording_needs_a_test_that_no_earlier_proof_used() {
        let [first, second, third] = ["hot", "warm", "cold"]
            .map(|word| spec(&format!("### FR-1 Gets {word}")).requirements.remove(0));
        let mut history = History::default();
        assert!(!history.has_changed(&second, &tests(&["a"])));
        history.add_proofs([(first.id.clone(), Witness::of(&first, tests(&["a"])))]);
        assert!(!history.has_changed(&first, &tests(&[])));
        assert!(history.has_changed(&second, &tests(&["a"])));
        assert!(!history.has_changed(&second, &tests(&["b"])));
        history.add_proofs([(second.id.clone(), Witness::of(&second, tests(&["b"])))]);
        assert!(history.has_changed(&third, &tests(&["b"])));
    }

    #[test]
    fn consent_covers_one_wording_only() {
        let [first, second, third] = ["hot", "warm", "cold"]
            .map(|word| spec(&format!("### FR-1 Gets {word}")).requirements.remove(0));
        let mut history = History::default();
        history.add_proofs([(first.id.clone(), Witness::of(&first, tests(&["a"])))]);
        history.consents.push(Consent { id: first.id, to: Some(Witness::of(&second, tests(&[]))) });
        assert!(!history.has_changed(&second, &tests(&["a"])));
        assert!(history.has_changed(&third, &tests(&["a"])));
    }

    #[test]
    fn dropping_deferring_and_reclassifying_are_retreats() {
        let before =
            spec("### R-1 One\n### R-2 Two\n### R-3 Three\n### R-4 Four (deferred)\n### R-5 Five");
        let approved = before
            .requirements
            .iter()
            .map(|r| (r.id.clone(), Witness::of(r, tests(&[]))))
            .collect();
        let consents = vec![Consent { id: Id::new("R-5"), to: None }];
        let history = History { approved, consents, ..History::default() };
        let after = spec("### R-2 Two (deferred)\n## Non-functional\n### R-3 Three");
        insta::assert_snapshot!(format!("{:?}", history.retreats(&after)), @"[Dropped(R-1), Demoted(R-2, Deferred), Demoted(R-3, NonFunctional)]");
    }
}
