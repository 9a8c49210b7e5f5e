//! What `check` found, as a comment on a pull request.

use std::fmt::Write;

use forge_core::markup::{block, code, inline, table};
use forge_core::pipeline::Overrides;
use forge_core::report::discretion::Discretion;
use forge_exec::runs::check::Checked;
use forge_gates::trace::Status;

use super::{Case, Finding, Weight};
use crate::render::{findings, trace};

pub const OPENING: &str = "## Forge ";
/// GitHub takes a comment of 65,536 characters.
const COMMENT_BYTES: usize = 65_000;
/// How many findings of one criterion, lines of output, and requirements are shown.
const FINDINGS: usize = 10;
const OUTPUT_LINES: usize = 20;
const REQUIREMENTS: usize = 20;

pub fn check(
    checked: &Checked,
    overrides: Overrides,
    cases: &[Case],
    discretion: &Discretion,
) -> String {
    let (reviews, passed) = (&checked.audit.reviews, checked.audit.passes(overrides));
    let mut text = format!("## Forge check\n\n**{}**\n", findings::conclusion(checked, passed));
    if !reviews.is_empty() {
        let rows =
            reviews.iter().map(|it| [super::check::suite(it), findings::result(it).to_owned()]);
        _ = write!(text, "\n{}", table(["Gate", "Result"], rows));
    }
    let mut section = |title: &str, belongs: fn(&Weight) -> bool| {
        let mut shown = Vec::new();
        let listed: String = cases.iter().map(|it| criterion(it, belongs, &mut shown)).collect();
        if !listed.is_empty() {
            _ = write!(text, "\n### {title}\n{listed}");
        }
    };
    section("Failing", |it| matches!(it, Weight::Failure | Weight::Unknown));
    section("Excused", |it| matches!(it, Weight::Excused(_)));
    section("As at the base", |it| *it == Weight::Inherited);
    section("Warnings", |it| *it == Weight::Warning);
    if !checked.trace.requirements.is_empty() {
        _ = write!(text, "\n### Requirements\n\n{}", trace::summary(&checked.trace));
    }
    let mut open =
        Vec::from_iter(checked.trace.requirements.iter().filter(|it| it.status < Status::Proven));
    open.sort_by_key(|traced| traced.status);
    if !open.is_empty() {
        let rows = open.iter().take(REQUIREMENTS).map(|it| {
            let [id, title] =
                [it.id.as_str(), &it.title].map(|text| inline(&discretion.text(text)));
            [id, it.status.as_str().to_owned(), title]
        });
        _ = write!(text, "\n{}", table(["Not proven", "Status", "Title"], rows));
    }
    if open.len() > REQUIREMENTS {
        _ = writeln!(text, "\nAnd {} more.", open.len() - REQUIREMENTS);
    }
    text
}

/// Several gates ask for the same checks, and what those found is spelled out once.
fn criterion<'a>(
    case: &'a Case,
    belongs: fn(&Weight) -> bool,
    shown: &mut Vec<(&'a str, String)>,
) -> String {
    let found = Vec::from_iter(case.findings.iter().filter(|it| belongs(&it.weight)));
    let Some(first) = found.first() else { return String::new() };
    let mut body = String::new();
    if let Weight::Excused(words) = &first.weight {
        _ = writeln!(body, "> {}\n", inline(&format!("It was {words}")));
    }
    let listed = &found[..found.len().min(FINDINGS)];
    listed.chunk_by(|a, b| a.fix == b.fix).for_each(|alike| body += &list(alike));
    if found.len() > FINDINGS {
        _ = writeln!(body, "- and {} more", found.len() - FINDINGS);
    }
    for finding in listed.iter().filter(|it| !it.output.trim().is_empty()) {
        let lines =
            Vec::from_iter(finding.output.trim_end().lines().map(|it| format!("{it:.200}\n")));
        _ = write!(
            body,
            "\n{}",
            block(&lines[lines.len().saturating_sub(OUTPUT_LINES)..].concat())
        );
    }
    let heading = format!("\n#### {}\n\n", inline(&format!("{} {}", case.id, case.description)));
    if let Some((earlier, _)) = shown.iter().find(|(_, same)| *same == body) {
        return format!("{heading}As under {}.\n", inline(earlier));
    }
    shown.push((&case.id, body.clone()));
    heading + &body
}

/// Findings that have one fix.
fn list(alike: &[&Finding]) -> String {
    let item = |it: &&Finding| {
        let place = it.location.as_ref().map(|place| code(&place.to_string()) + ": ");
        format!("- {}{}\n", place.unwrap_or_default(), inline(&it.message))
    };
    alike.iter().map(item).collect::<String>() + &format!("  - Fix: {}\n", inline(&alike[0].fix))
}

/// Cuts what is too long for a comment at the end of a line, where no span or escape is open.
pub fn fit(mut text: String) -> String {
    if text.len() > COMMENT_BYTES {
        text.truncate(
            text[..text.floor_char_boundary(COMMENT_BYTES)].rfind('\n').unwrap_or_default(),
        );
        text.push_str("\n\nThe rest does not fit in a comment. `--json` has all.\n");
    }
    text
}
