//! Rules on feedback, findings and their fixes.

use std::collections::BTreeMap;
use std::ops::Range;

use super::document::is_nothing;
use super::{Finding, Findings, Subject};
use crate::check::{CheckKind, Verdict};
use crate::entry;
use crate::id::Id;
use crate::location::Location;
use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};
use crate::report::Outcome;
use crate::standing::Standing;

/// Something reported, with or without an ID.
struct Issue {
    id: Option<Id>,
    name: String,
    location: Location,
    blocks: Range<usize>,
    /// From 0, the most urgent, to 3.
    priority: Option<u8>,
    standing: Option<Standing>,
}

fn priorities(text: &str) -> Vec<u8> {
    let digit = |word: &str| {
        word.strip_prefix(['P', 'p'])?.parse().ok().filter(|level| *level < 4 && word.len() == 2)
    };
    let named = text
        .split(['(', ')', '[', ']', ':', ',', '.', '\t', '\n'])
        .any(|part| Folded::new(part).is(&["critical", "blocker"]));
    let numbered: Vec<_> = prose::words(text).filter_map(digit).collect();
    if numbered.is_empty() && named { vec![0] } else { numbered }
}

/// The entries with an ID that is no requirement's or task's, and the other items that have a priority.
fn issues(subject: Subject<'_>, document: &Document) -> Vec<Issue> {
    let is_work = |id: &Id| {
        subject.spec.catalog.position(id).is_some()
            || subject.plan.tasks.iter().any(|task| task.id == *id)
    };
    let entries =
        entry::entries(document, &["item"]).into_iter().filter(|entry| !is_work(&entry.id));
    let mut named: BTreeMap<_, _> = entries.map(|entry| (entry.blocks.start, entry)).collect();
    let mut issues: Vec<Issue> = Vec::new();
    for (at, block) in document.blocks.iter().enumerate() {
        // "P0 and P1" in a heading names a group; its items take the more urgent.
        let inherited = || {
            document
                .headings_above(at)
                .find_map(|heading| priorities(&document.blocks[heading].text).into_iter().min())
        };
        let (id, blocks) = match named.remove(&at) {
            Some(entry) => (Some(entry.id), entry.blocks),
            None if issues.last().is_some_and(|last| last.blocks.contains(&at)) => continue,
            None if is_item(document, at) => (None, document.extent(at)),
            None => continue,
        };
        let stated = entry::labelled(document, blocks.clone(), &["priority"])
            .and_then(|text| priorities(&text).first().copied());
        let priority = stated
            .or_else(|| {
                document.texts(blocks.clone()).find_map(|text| priorities(text).first().copied())
            })
            .or_else(inherited);
        if id.is_some() || priority.is_some() {
            issues.push(Issue {
                name: id.as_ref().map_or_else(
                    || format!("\"{}\"", prose::excerpt(&block.text.replace('\t', " "))),
                    Id::to_string,
                ),
                id,
                location: document.locate(at, 0),
                standing: Standing::of_entry(document, blocks.clone()),
                blocks,
                priority,
            });
        }
    }
    issues
}

/// Whether a block with no ID can be an issue, as a legend or a count of none cannot.
fn is_item(document: &Document, at: usize) -> bool {
    let block = &document.blocks[at];
    // Prose and headings speak of priorities all the time; one with a status is an issue.
    let has_status = || {
        let own =
            if block.is_heading() { at..document.extent(at).end.min(at + 2) } else { at..at + 1 };
        crate::standing::status(document, own).is_some()
    };
    let listed = matches!(block.kind, Kind::Item(_) | Kind::Row(_))
        || (!priorities(&block.text).is_empty()
            && has_status()
            && !document
                .blocks
                .get(at + 1)
                .is_some_and(|next| block.is_heading() && next.depth > 0));
    let about_scale = |text: &str| {
        Folded::new(text).has(&["legend", "scale", "meaning", "definition*", "priorities", "count"])
    };
    let header = if let Kind::Row(header) = block.kind { Some(header) } else { None };
    let legend = header
        .into_iter()
        .chain(block.section)
        .any(|above| about_scale(&document.blocks[above].text));
    let counts_none = |part: &str| {
        prose::reports_nothing(part) || Folded::new(part).opens_with(&["0", "zero", "no p1"])
    };
    let says_none = block.text.split([':', '\t']).any(counts_none) && !has_status();
    listed
        && !legend
        && !says_none
        && prose::weight([block.text.as_str()]) > 1
        && priorities(&block.text).len() < 2
}

pub(super) fn triaged(subject: Subject<'_>, log: &str, triage: &str) -> Findings {
    let (log, triage) = (subject.document(log)?, subject.document(triage)?);
    let sorted = issues(subject, triage);
    let reported = issues(subject, log);
    if reported.iter().all(|issue| issue.id.is_none()) && !is_nothing(log) {
        let fix = "start each item with an ID such as `FB-001`, or write \"Nothing to report\" if that is true";
        return Ok(vec![Finding::at(Location::top(log.file()), "no item has an ID", fix)]);
    }
    let mut findings = Vec::new();
    for Issue { id, name, location, .. } in reported.into_iter().filter(|issue| issue.id.is_some())
    {
        let settled =
            |issue: &Issue| issue.priority.is_some() || issue.standing == Some(Standing::Dropped);
        if !sorted.iter().any(|issue| issue.id == id && settled(issue)) {
            let fix = format!("list it in {} with P0, P1, P2 or P3, and a status", triage.file());
            findings
                .push(Finding::at(location, format!("{name} has no priority"), fix).about(name));
        }
    }
    Ok(findings)
}

pub(super) fn nothing_urgent(subject: Subject<'_>, files: &[String]) -> Vec<Finding> {
    let mut latest: BTreeMap<String, Issue> = BTreeMap::new();
    // What the last cycle left open is still open.
    let carried = files.iter().filter_map(|name| subject.artifacts.get(name)?.previous.as_ref());
    for issue in
        carried.chain(subject.documents(files)).flat_map(|document| issues(subject, document))
    {
        let key = issue.id.as_ref().map_or(issue.name.clone(), |id| id.key().to_owned());
        let earlier = latest.remove(&key);
        let known = earlier.as_ref().and_then(|earlier| earlier.priority);
        // Triage may change a priority. Within one file, a second use of an ID does not.
        let repeats =
            earlier.as_ref().is_some_and(|earlier| earlier.location.file == issue.location.file);
        let priority = if repeats {
            issue.priority.into_iter().chain(known).min()
        } else {
            issue.priority.or(known)
        };
        let standing = issue.standing.or(earlier.and_then(|earlier| earlier.standing));
        latest.insert(key, Issue { priority, standing, ..issue });
    }
    let open = latest
        .into_values()
        .filter(|issue| issue.standing.is_none_or(|standing| standing == Standing::Open));
    open.filter_map(|Issue { name, location, priority, .. }| {
        let level = priority.filter(|&level| level < 2)?;
        Some(
            Finding::at(
                location,
                format!("{name} is an open P{level}"),
                "fix it and give it `Status: fixed`, or close it as `duplicate`, `not a bug` or `won't fix`",
            )
            .about(name),
        )
    })
    .collect()
}

pub(super) fn regressions(subject: Subject<'_>, file: &str) -> Findings {
    let document = subject.document(file)?;
    let fixes: Vec<_> =
        issues(subject, document).into_iter().filter(|issue| issue.id.is_some()).collect();
    if fixes.is_empty() && !is_nothing(document) {
        let fix = "start each fix with its item's ID, such as `FB-001`, or write \"Nothing to report\" if that is true";
        return Ok(vec![Finding::at(Location::top(document.file()), "no fix has an ID", fix)]);
    }
    let passed = subject.checks.iter().filter(|run| run.is_evidence()).flat_map(|run| &run.tests);
    let names =
        passed.filter(|test| test.outcome == Outcome::Passed).flat_map(|test| test.path.last());
    let names: Vec<_> =
        names.map(|name| Folded::new(name.split('[').next().unwrap_or(name))).collect();
    let names: Vec<_> = names.iter().map(Folded::as_str).filter(|name| !name.is_empty()).collect();
    let tests_run =
        subject.checks.iter().any(|run| run.kind == CheckKind::Test && run.is_evidence());
    let unguarded = |Issue { name, location, standing, blocks, .. }: Issue| {
        let field = |labels| entry::labelled(document, blocks.clone(), labels).unwrap_or_default();
        let test = field(&["regression tests", "regression test", "test"]);
        if standing.is_some_and(|standing| standing != Standing::Done)
            || Folded::new(&test).has(&names)
            || prose::weight([field(&["not testable"]).as_str()]) >= 4
        {
            return None;
        }
        let finding = if tests_run || test.is_empty() {
            let fix = "add `Regression test:` with the name of a test that passes, or `Not testable:` with the reason";
            Finding::at(location, format!("the fix for {name} names no test that passed"), fix)
        } else {
            let message = format!("the test of the fix for {name} has not been run on these files");
            Finding {
                verdict: Verdict::Unknown,
                ..Finding::at(location, message, "run `forge gate`, which runs it")
            }
        };
        Some(finding.about(name))
    };
    Ok(fixes.into_iter().filter_map(unguarded).collect())
}
