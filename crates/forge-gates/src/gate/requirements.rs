//! Rules on the spec itself.

use std::collections::{BTreeMap, BTreeSet};

use super::{Finding, Findings, Subject};
use crate::digest::Digest;
use crate::drift::{Retreat, Witness, Witnesses};
use crate::location::Location;
use crate::markdown::Document;
use crate::prose::{self, Folded};
use crate::spec::{ACCEPTANCE, Class, Requirement};
use crate::{entry, id};

/// The distinct words that a statement and an acceptance criterion need.
const STATEMENT_WORDS: usize = 5;
const CRITERION_WORDS: usize = 3;

pub(super) fn stated(subject: Subject<'_>, file: &str) -> Findings {
    let document = subject.document(file)?;
    subject.has_requirements()?;
    let spec = subject.spec;
    let mut findings: Vec<_> = (spec.duplicates.iter())
        .map(|(id, location)| {
            let message = format!("{id} is already defined at {}", spec.locate(id));
            Finding::at(location.clone(), message, "give one of them an unused ID").about(id)
        })
        .collect();
    let mut statements = BTreeMap::new();
    for (_, requirement) in spec.in_force() {
        let Requirement { id, location, blocks, .. } = requirement;
        let text = document.texts(blocks.clone()).collect::<Vec<_>>().join(" ");
        let twin = *statements.entry(Digest::of_prose(&id::without_ids(&text))).or_insert(id);
        if prose::weight([text.as_str()]) < STATEMENT_WORDS {
            let fix = "say in a sentence what the product must do";
            findings.push(
                Finding::at(location.clone(), format!("{id} says too little"), fix).about(id),
            );
        } else if twin != id {
            let message = format!("{id} repeats {twin} word for word");
            findings.push(
                Finding::at(
                    location.clone(),
                    message,
                    "say what is particular to it, or delete it",
                )
                .about(id),
            );
        }
    }
    Ok(findings)
}

pub(super) fn acceptance(subject: Subject<'_>, file: &str) -> Findings {
    let document = subject.document(file)?;
    subject.has_requirements()?;
    let functional = subject.spec.in_force().filter(|(_, r)| r.class == Class::Functional);
    Ok(functional
        .filter(|(_, requirement)| !has_criterion(document, requirement))
        .map(|(_, Requirement { id, location, .. })| {
            let fix =
                "under it, write `Acceptance criteria:` and a sentence with an outcome that a test can observe";
            Finding::at(location.clone(), format!("{id} has no acceptance criterion"), fix)
                .about(id)
        })
        .collect())
}

fn has_criterion(document: &Document, requirement: &Requirement) -> bool {
    let says_enough =
        |text: &str| prose::outcome_weight(text) >= CRITERION_WORDS && !prose::is_admission(text);
    let mut own = document.texts(requirement.blocks.clone());
    entry::labelled(document, requirement.blocks.clone(), &ACCEPTANCE)
        .is_some_and(|text| says_enough(&text))
        || requirement.criteria.iter().any(|&at| says_enough(&document.blocks[at].text))
        || own.any(|text| {
            let words = Folded::new(text);
            let scenario =
                words.has(&["then"]) && words.opens_with(&["given", "when", "then", "scenario"]);
            scenario && says_enough(text)
        })
}

pub(super) fn qualities(subject: Subject<'_>, file: &str) -> Findings {
    let top = Location::top(subject.document(file)?.file());
    if subject.spec.requirements.iter().any(|requirement| requirement.class == Class::NonFunctional)
    {
        return Ok(Vec::new());
    }
    let fix = "if speed, security or size matters, add it as `NFR-001`, with a figure";
    Ok(vec![Finding::at(top, "there is no non-functional requirement", fix)])
}

pub(super) fn kept(subject: Subject<'_>, seen: &mut Witnesses) -> Vec<Finding> {
    let Subject { spec, history, .. } = subject;
    *seen = spec
        .requirements
        .iter()
        .map(|now| (now.id.clone(), Witness::of(now, BTreeSet::new())))
        .collect();
    let retreats = history.retreats(spec).into_iter().map(|retreat| {
        let (Retreat::Dropped(id) | Retreat::Demoted(id, _)) = retreat;
        seen.insert(id.clone(), history.approved[id].clone());
        let fix = format!("restore it, or have a person run `forge accept {id} --reason \"…\"`");
        Finding::at(
            spec.locate(id),
            format!("{id} was approved, and has since been {retreat}"),
            fix,
        )
        .about(id)
    });
    retreats.collect()
}
