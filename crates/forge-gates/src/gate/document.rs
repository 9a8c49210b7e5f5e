//! Rules on whether a document has been written: sections with content, and no template text.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Finding, Findings, Section, Subject};
use crate::digest::Digest;
use crate::location::Location;
use crate::markdown::{Document, Kind};
use crate::prose::{self, Folded};

/// The distinct words that make a section, a log and a whole document more than a stub.
const SECTION_WORDS: usize = 4;
const LOG_WORDS: usize = 8;
const DOCUMENT_WORDS: usize = 12;

pub(super) fn written(subject: Subject<'_>, file: &str, sections: &[Section]) -> Findings {
    let document = subject.document(file)?;
    let mut findings = leftovers(subject, file);
    if !findings.is_empty() {
        return Ok(findings);
    }
    let top = || Location::top(document.file());
    let all = 0..document.blocks.len();
    let lines = content(document, all.clone()).flat_map(str::lines).count();
    if sections.is_empty()
        && weight(document, all) < if lines > 1 { DOCUMENT_WORDS } else { 2 * DOCUMENT_WORDS }
    {
        let fix = format!(
            "write it out as the stage's brief describes: several lines, with at least {DOCUMENT_WORDS} different words"
        );
        findings.push(Finding::at(top(), "the file is a stub", fix));
    }
    let mut served: BTreeMap<usize, usize> = BTreeMap::new();
    let mut bodies = BTreeMap::new();
    for section in sections {
        let name = &section.name;
        let candidates = find(document, section);
        // A heading that names several sections must hold enough for each.
        let is_full = |blocks: &&Range<usize>| {
            weight(document, (*blocks).clone())
                >= SECTION_WORDS * (1 + served.get(&blocks.start).unwrap_or(&0))
        };
        let is_nothing = |blocks: &&Range<usize>| {
            section.may_be_empty && says_anything(document, (*blocks).clone())
        };
        let finding = if let Some(blocks) = candidates.iter().find(is_full) {
            *served.entry(blocks.start).or_default() += 1;
            let body = Digest::of_prose(&content(document, blocks.clone()).collect::<String>());
            let (other, at) = bodies.entry(body).or_insert((name, blocks.start));
            (*at != blocks.start).then(|| {
                let message = format!("\"{name}\" repeats \"{other}\" word for word");
                Finding::at(document.locate(blocks.start, 0), message, "write what belongs in each")
            })
        } else if candidates.iter().any(|blocks| is_nothing(&blocks)) {
            None
        } else if let Some(blocks) = candidates.first() {
            let or = if section.may_be_empty { ", or \"None\" if that is true" } else { "" };
            let message = format!("\"{name}\" says too little");
            Some(Finding::at(
                document.locate(blocks.start, 0),
                message,
                format!("write at least {SECTION_WORDS} different words of substance there{or}"),
            ))
        } else {
            Some(Finding::at(
                top(),
                format!("there is no \"{name}\" section"),
                format!("add a heading `## {name}` and write it"),
            ))
        };
        findings.extend(finding.map(|finding| finding.about(format!("{file} {name}"))));
    }
    findings.extend(carried_over(subject, file));
    Ok(findings)
}

pub(super) fn log(subject: Subject<'_>, file: &str) -> Findings {
    let document = subject.document(file)?;
    let mut findings = leftovers(subject, file);
    let all = 0..document.blocks.len();
    let has_entry = || {
        crate::entry::entries(document, &["item"])
            .iter()
            .any(|entry| prose::weight(document.texts(entry.blocks.clone())) >= 3)
    };
    if findings.is_empty()
        && !is_nothing(document)
        && weight(document, all) < LOG_WORDS
        && !has_entry()
    {
        let fix = "write a few sentences or entries, or \"Nothing to report\" if that is true";
        findings.push(Finding::at(Location::top(document.file()), "the file is a stub", fix));
    }
    if !is_nothing(document) {
        findings.extend(carried_over(subject, file));
    }
    Ok(findings)
}

pub(super) fn finished(subject: Subject<'_>, files: &[String]) -> Vec<Finding> {
    files.iter().flat_map(|file| leftovers(subject, file)).collect()
}

pub(super) fn contains(subject: Subject<'_>, file: &str, pattern: &str) -> Findings {
    let top = Location::top(subject.document(file)?.file());
    let text = subject.artifacts[file].text.as_deref().unwrap_or_default();
    Ok(match regex::RegexBuilder::new(pattern).multi_line(true).crlf(true).build() {
        Ok(regex) if regex.is_match(text) => Vec::new(),
        Ok(_) => vec![Finding::at(
            top,
            format!("nothing matches `{pattern}`"),
            "add what the criterion asks for",
        )],
        Err(error) => vec![Finding {
            verdict: crate::check::Verdict::Unknown,
            ..Finding::at(
                top,
                format!("`{pattern}` is not a regular expression: {error}"),
                "correct the criterion",
            )
        }],
    })
}

/// Whether a document says that there is nothing to report, and lists nothing under an ID.
pub(super) fn is_nothing(document: &Document) -> bool {
    content(document, 0..document.blocks.len()).any(prose::reports_nothing)
        && crate::entry::entries(document, &["item"]).is_empty()
}

/// The text of blocks, less the headings and column names that a template supplies.
fn content(document: &Document, blocks: Range<usize>) -> impl Iterator<Item = &str> {
    let body = document.blocks[blocks]
        .iter()
        .filter(|block| !block.is_heading() && block.kind != Kind::Header);
    body.map(|block| block.text.as_str())
}

fn weight(document: &Document, blocks: Range<usize>) -> usize {
    prose::outcome_weight(
        &content(document, blocks)
            .filter(|text| !prose::is_admission(text))
            .collect::<Vec<_>>()
            .join(" "),
    )
}

/// Where "none" is an answer, so is a short list.
fn says_anything(document: &Document, blocks: Range<usize>) -> bool {
    let listed = document.blocks[blocks.clone()]
        .iter()
        .any(|block| matches!(block.kind, Kind::Item(_) | Kind::Row(_)));
    content(document, blocks.clone()).any(prose::reports_nothing)
        || weight(document, blocks) >= if listed { 1 } else { 2 }
}

/// The places that may be a section: under a heading, or after a bold label.
fn find(document: &Document, section: &Section) -> Vec<Range<usize>> {
    let name = Folded::new(&section.name);
    let is_named = |label: &str| {
        let label = Folded::new(label);
        label.has(&[name.as_str()]) || label.has(&section.or)
    };
    let labels = document.blocks.iter().enumerate().filter(|(at, block)| match block.kind {
        Kind::Heading(_) => !document.is_title(*at) && is_named(&block.text),
        Kind::Paragraph | Kind::Item(_) => {
            block.stressed && block.text.split_once(':').is_some_and(|(label, _)| is_named(label))
        }
        _ => false,
    });
    labels.map(|(at, _)| document.extent(at)).collect()
}

/// The template's placeholders that are still there, with or without their braces, and other fillers.
fn leftovers(subject: Subject<'_>, file: &str) -> Vec<Finding> {
    let Some((artifact, document)) =
        subject.artifacts.get(file).and_then(|a| Some((a, a.document.as_ref()?)))
    else {
        return Vec::new();
    };
    let placeholders: Vec<_> = artifact
        .template
        .split("{{")
        .skip(1)
        .filter_map(|rest| Some(Folded::new(rest.split_once("}}")?.0)))
        .collect();
    let sentences: Vec<_> = placeholders
        .iter()
        .map(Folded::as_str)
        .filter(|text| text.split(' ').count() >= 5)
        .collect();
    let mut findings = Vec::new();
    for (at, block) in document.blocks.iter().enumerate() {
        let words = Folded::new(&block.text);
        let braced = block.text.split("{{").skip(1).filter_map(|rest| rest.split_once("}}"));
        let is_placeholder = braced
            .map(|(inside, _)| Folded::new(inside))
            .any(|inside| placeholders.iter().any(|p| p.as_str() == inside.as_str()));
        let message = if is_placeholder || words.has(&sentences) {
            "template text is left"
        } else if block.kind != Kind::Code
            && (words.has(&["lorem ipsum"]) || is_unfinished(document, at))
        {
            "this is a placeholder"
        } else {
            continue;
        };
        let message = format!("{message}: {}", prose::excerpt(&block.text.replace('\t', " ")));
        findings.push(Finding::at(
            document.locate(at, 0),
            message,
            "replace it with the real thing, or delete it",
        ));
    }
    findings
}

/// A bare `TODO` or `TBD` stands for something unwritten, except as a status or an open question.
fn is_unfinished(document: &Document, at: usize) -> bool {
    let block = &document.blocks[at];
    let (label, value) = block.text.split_once(':').unwrap_or(("", &block.text));
    let filler =
        |text: &str| matches!(text.trim().trim_end_matches('.'), "TODO" | "TBD" | "FIXME" | "XXX");
    let is_status = Folded::new(label).has(&["status"]) || crate::id::token(label).is_some();
    let open_question = || {
        document
            .headings_above(at)
            .any(|heading| Folded::new(&document.blocks[heading].text).has(&["question*"]))
    };
    let opens = ["TODO -", "TODO –", "TODO —", "TBD -", "TBD –", "TBD —"]
        .iter()
        .any(|mark| block.text.starts_with(mark));
    let marked = opens
        || filler(label)
        || (filler(value) && !is_status)
        || block.text.contains("[NEEDS CLARIFICATION");
    marked && !block.is_heading() && !open_question()
}

fn carried_over(subject: Subject<'_>, file: &str) -> Option<Finding> {
    let artifact = subject.artifacts.get(file)?;
    let document = artifact.document.as_ref()?;
    (artifact.previous.as_ref()?.digest() == document.digest()).then(|| {
        Finding::at(
            Location::top(document.file()),
            "this is the last cycle's, word for word",
            "write this cycle's",
        )
    })
}
