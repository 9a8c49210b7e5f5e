//! Rules on how a document answers the requirements.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use super::{Finding, Findings, Scope, Subject};
use crate::digest::Digest;
use crate::drift::{Witness, Witnesses};
use crate::location::Location;
use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};
use crate::spec::{Class, Spec};
use crate::{catalog, id};

/// More IDs than this in a row are a pasted list, whatever stands around them.
pub(super) const LONGEST_LIST: usize = 5;
/// The distinct words that a passage needs for each requirement that it answers.
const PASSAGE_WORDS: usize = 3;
/// The same for a section that answers requirements by listing them.
const SECTION_WORDS: usize = 6;

/// A place where a document names a requirement.
struct Passage {
    location: Location,
    blocks: Range<usize>,
    /// Whether it says anything about it.
    answers: bool,
}

/// The passages of a document, by the position of the requirement that they name.
fn passages(document: &Document, spec: &Spec) -> BTreeMap<usize, Vec<Passage>> {
    let named = document.blocks.iter().enumerate().filter_map(|(at, block)| {
        let lists = catalog::lists(&block.text, &spec.catalog.mentions(&block.text));
        (!lists.is_empty()).then_some((at, lists))
    });
    let named: Vec<_> = named.collect();
    // The same words under many IDs say nothing about any one of them.
    let remainder = |at: usize| {
        Digest::of_prose(&id::without_ids(&document.texts(document.extent(at)).collect::<String>()))
    };
    let mut sharing: BTreeMap<Digest, BTreeSet<usize>> = BTreeMap::new();
    let mut sections: BTreeMap<Option<usize>, BTreeSet<usize>> = BTreeMap::new();
    for (at, lists) in &named {
        sharing.entry(remainder(*at)).or_default().extend(lists.iter().flatten());
        sections.entry(document.blocks[*at].section).or_default().extend(lists.iter().flatten());
    }
    let everything = spec.in_force().count().max(3);
    let is_pasted = |count: usize| count > LONGEST_LIST || count >= everything;

    let mut passages: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (at, lists) in named {
        let block = &document.blocks[at];
        let own = document.extent(at);
        let words = prose::weight(document.texts(own.clone()));
        let count = sharing[&remainder(at)].len();
        // A row that maps a requirement to a feature or component says enough in few words.
        let maps = matches!(block.kind, Kind::Row(_))
            && !is_pasted(count)
            && !Folded::new(&block.text).has(&["tbd", "todo"])
            && (words > 0 || id::tokens(&block.text).count() > lists.iter().flatten().count());
        let section = block
            .section
            .filter(|&heading| !document.is_title(heading))
            .map(|heading| document.extent(heading));
        let listed = sections[&block.section].len();
        let disowned = document.headings_above(at).any(|heading| {
            Folded::new(&document.blocks[heading].text).has(&["out of scope", "non goals"])
        });
        let section = section.filter(|section| {
            !is_pasted(listed)
                && prose::weight(
                    document
                        .texts(section.start + 1..section.end)
                        .filter(|text| spec.catalog.mentions(text).is_empty()),
                ) >= SECTION_WORDS * listed
        });
        for list in &lists {
            for &position in list {
                let title = prose::weight([spec.requirements[position].title.as_str()]);
                let repeats_title = words <= title
                    && Folded::new(&block.text)
                        .has(&[Folded::new(&spec.requirements[position].title).as_str()]);
                let by_itself = !repeats_title && (maps || words >= PASSAGE_WORDS * count);
                passages.entry(position).or_default().push(Passage {
                    location: document.locate(at, 0),
                    answers: !disowned
                        && !is_pasted(list.len())
                        && (by_itself || section.is_some()),
                    blocks: section.clone().filter(|_| !by_itself).unwrap_or(own.clone()),
                });
            }
        }
    }
    passages
}

pub(super) fn carried(subject: Subject<'_>, files: &[String], scope: Scope) -> Findings {
    let main = subject.document(&files[0])?;
    subject.has_requirements()?;
    let found: Vec<_> =
        subject.documents(files).map(|document| passages(document, subject.spec)).collect();
    let in_scope = |class| match scope {
        Scope::All => true,
        Scope::Functional => class == Class::Functional,
        Scope::NonFunctional => class == Class::NonFunctional,
    };
    let mut findings = Vec::new();
    for (position, requirement) in subject.spec.in_force().filter(|(_, r)| in_scope(r.class)) {
        let id = &requirement.id;
        let lineage = subject.spec.lineage(position);
        let own: Vec<_> = found
            .iter()
            .flat_map(|found| lineage.iter().filter_map(|at| found.get(at)))
            .flatten()
            .collect();
        let finding = match own.first() {
            _ if own.iter().any(|passage| passage.answers) => continue,
            Some(listed) => Finding::at(
                listed.location.clone(),
                format!("{id} is only listed"),
                "cite it where you say how it is met",
            ),
            None => Finding::at(
                Location::top(main.file()),
                format!("{id} ({}) is not covered", prose::excerpt(&requirement.title)),
                "say how it is met, and cite its ID there",
            ),
        };
        findings.push(finding.about(id));
    }
    Ok(findings)
}

pub(super) fn defined(subject: Subject<'_>, files: &[String]) -> Findings {
    let Subject { spec, history, .. } = subject;
    subject.document(&files[0])?;
    subject.has_requirements()?;
    let citations = subject.documents(files).flat_map(|document| spec.citations(document));
    // A document may go on speaking of a requirement that was let go.
    let dangling = citations.filter(|citation| {
        citation.position.is_none()
            && !spec.tombstones.contains(&citation.id)
            && !history.accepts_dropping(&citation.id)
    });
    Ok(dangling
        .map(|citation| {
            let message = format!("{} is not defined in {}", citation.id, spec.file);
            Finding::at(citation.location, message, "correct the ID, or define the requirement")
                .about(citation.id)
        })
        .collect())
}

pub(super) fn current(
    subject: Subject<'_>,
    files: &[String],
    seen: &mut Witnesses,
) -> Vec<Finding> {
    let Subject { spec, history, .. } = subject;
    let found: Vec<_> =
        subject.documents(files).map(|document| (document, passages(document, spec))).collect();
    let mut findings = Vec::new();
    seen.retain(|id, _| spec.get(id).is_some());
    for (position, requirement) in spec.requirements.iter().enumerate() {
        let id = &requirement.id;
        let own = || {
            found.iter().flat_map(|(document, found)| {
                found.get(&position).into_iter().flatten().map(move |p| (*document, p))
            })
        };
        let digest = |(document, passage): (&Document, &Passage)| {
            Digest::of_prose(&document.texts(passage.blocks.clone()).collect::<String>())
        };
        let backing: BTreeSet<_> = own().map(digest).collect();
        if seen.get(id).is_some_and(|then| {
            history.is_reworded(requirement, then) && backing.is_subset(&then.backing)
        }) {
            findings.extend(own().map(|(_, passage)| {
                let fix = format!(
                    "bring this up to date, or have a person run `forge accept {id} --reason \"…\"`"
                );
                Finding::at(
                    passage.location.clone(),
                    format!("{id} was reworded after this was written for it"),
                    fix,
                )
                .about(id)
            }));
        } else if !backing.is_empty() {
            seen.insert(id.clone(), Witness::of(requirement, backing));
        }
    }
    findings
}

pub(super) fn evaluated(subject: Subject<'_>, file: &str) -> Findings {
    const MET: [&str; 7] = ["met", "meets", "pass", "passed", "passes", "satisfied", "verified"];
    const UNMET: [&str; 12] = [
        "not met",
        "unmet",
        "fail",
        "failed",
        "fails",
        "partially met",
        "partly met",
        "not evaluated",
        "not measured",
        "not tested",
        "not verified",
        "not satisfied",
    ];
    let document = subject.document(file)?;
    subject.has_requirements()?;
    let found = passages(document, subject.spec);
    // A result opens a cell, a line or a clause, or ends one; "0 failed" inside the evidence is none.
    let result = |passage: &Passage| {
        const LABELS: [&str; 4] = ["result", "verdict", "status", "outcome"];
        let field = || {
            document
                .texts(passage.blocks.clone())
                .filter_map(|text| prose::field(text, &LABELS))
                .last()
        };
        let stated = document.cell(passage.blocks.start, &LABELS).or_else(field);
        // "Result: 40 ms" is a figure, and leaves the verdict to the rest.
        if let Some(stated) = stated.filter(|stated| {
            !stated.starts_with(|c: char| c.is_ascii_digit()) && !stated.is_empty()
        }) {
            let words =
                Folded::new(stated.split([',', ';', '(', '—', '\n']).next().unwrap_or(stated));
            let denied = words.has(&["not", "partially", "partly", "almost"])
                || words.opens_with(&UNMET)
                || stated.contains('❌');
            return Some(
                !denied
                    && (words.has(&MET)
                        || words.opens_with(&["yes", "ok"])
                        || stated.contains('✅')),
            );
        }
        let text = document.texts(passage.blocks.clone()).collect::<Vec<_>>().join("\t");
        let text = id::without_ids(&text).replace('✅', "\tmet\t").replace('❌', "\tunmet\t");
        let clauses: Vec<_> =
            text.split(['\t', ':', ';', ',', '.', '—', '–', '(', ')']).map(Folded::new).collect();
        let says = |marks: &[&str]| {
            clauses.iter().any(|clause| {
                let copula = |mark: &&str| {
                    ["is", "was"].iter().any(|verb| clause.has(&[format!("{verb} {mark}")]))
                };
                clause.is(marks) || marks.iter().any(copula)
            })
        };
        let opens = |marks: &[&str]| clauses.iter().any(|clause| clause.opens_with(marks));
        if says(&UNMET) {
            Some(false)
        } else if says(&MET) {
            Some(true)
        } else if opens(&UNMET) {
            Some(false)
        } else {
            opens(&MET).then_some(true)
        }
    };
    let mut findings = Vec::new();
    for (position, requirement) in
        subject.spec.in_force().filter(|(_, r)| r.class == Class::NonFunctional)
    {
        let id = &requirement.id;
        let own = found.get(&position).map_or(&[][..], Vec::as_slice);
        let shows = |passage: &&Passage| {
            let text = document.texts(passage.blocks.clone()).collect::<Vec<_>>().join(" ");
            passage.answers
                && prose::outcome_weight(&text.replacen(&requirement.title, "", 1)) >= 4
                && !prose::is_admission(&text)
        };
        let finding = if let Some(unmet) = own.iter().find(|passage| result(passage) == Some(false))
        {
            let fix = "meet it and measure again, or defer it in the spec with a person's consent";
            Finding::at(unmet.location.clone(), format!("{id} is not met"), fix)
        } else if own.iter().filter(shows).any(|passage| result(passage).is_some()) {
            continue;
        } else {
            let location = own
                .first()
                .map_or(Location::top(document.file()), |passage| passage.location.clone());
            let fix =
                "say how you measured it and what you saw, then `Result: met` or `Result: not met`";
            Finding::at(location, format!("{id} is not evaluated"), fix)
        };
        findings.push(finding.about(id));
    }
    Ok(findings)
}
