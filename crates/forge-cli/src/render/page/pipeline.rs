//! The twelve stages, their gates and the history.

use forge_core::pipeline::Outcome;
use forge_core::report::{Report, StageRecord};
use forge_gates::gate::Severity;

use super::html::{Html, Tone, put, time};
use crate::render::count;

pub fn write(html: &mut Html<'_>, report: &Report) {
    html.section("pipeline", "Pipeline");
    if report.stages.is_empty() {
        return html.empty("This project has no pipeline. `forge init` starts one.");
    }
    put!(html, r#"<div class="card"><ol class="stages">"#);
    for record in &report.stages {
        let (stage, (tone, word)) = (record.stage, standing(record, report));
        put!(
            html,
            r##"<li class="{}"><a href="#stage-{}"><b>{}</b><span>{}</span><small>{}</small></a></li>"##,
            tone,
            stage,
            stage,
            stage.title(),
            word
        );
    }
    put!(html, "</ol>");
    if !report.status.blockers.is_empty() {
        put!(html, r#"<div class="note bad"><b>In the way</b><ul>"#);
        for blocker in &report.status.blockers {
            put!(html, "<li>{prose}", html.discretion.message(&blocker.to_string()));
            if let Some(fix) = &blocker.fix {
                put!(
                    html,
                    r#"<br><span class="dim">Fix: {prose}</span>"#,
                    html.discretion.message(fix)
                );
            }
            put!(html, "</li>");
        }
        put!(html, "</ul></div>");
    }
    put!(html, r#"<details class="fold"><summary>Gates and receipts</summary>"#);
    report.stages.iter().for_each(|record| gate(html, record, report));
    put!(html, "</details>");
    if !report.status.history.is_empty() {
        put!(
            html,
            r#"<details class="fold"><summary>History <span class="dim">{}</span></summary>"#,
            count(report.status.history.len(), "event")
        );
        html.table("History", &["Date", "Stage", "Result", "Notes"]);
        for event in report.status.history.iter().rev() {
            let notes = html.discretion.message(&event.notes);
            put!(
                html,
                r#"<tr><td class="whole">{}</td><td>{}</td><td>{}</td><td>{prose}</td></tr>"#,
                event.date,
                event.stage,
                event.result,
                notes
            );
        }
        html.end_table();
        put!(html, "</details>");
    }
    put!(html, "</div>");
}

/// How a stage stands, in a word.
pub fn standing(record: &StageRecord, report: &Report) -> (Tone, &'static str) {
    match record.outcome() {
        Some(Outcome::Passed) if !record.edited.is_empty() => (Tone::Warn, "edited since"),
        Some(Outcome::Passed) => (Tone::Good, "passed"),
        Some(Outcome::Overridden) => (Tone::Warn, "overridden"),
        Some(outcome) => (Tone::Idle, outcome.as_str()),
        None if report.status.stage != Some(record.stage) => (Tone::Idle, "to do"),
        None if report.status.blockers.is_empty() => (Tone::Info, "in progress"),
        None => (Tone::Bad, "blocked"),
    }
}

fn gate(html: &mut Html<'_>, record: &StageRecord, report: &Report) {
    let (stage, (tone, word)) = (record.stage, standing(record, report));
    put!(
        html,
        r#"<article class="gate" id="stage-{}"><div><h3>{}. {} "#,
        stage,
        stage,
        stage.title()
    );
    html.pill(tone, word);
    put!(html, "</h3>");
    if let Some(receipt) = &record.receipt {
        put!(html, r#"<p class="dim">{}, by {}</p>"#, time(receipt.at), receipt.by);
        receipt
            .reason
            .iter()
            .for_each(|it| put!(html, "<p>{prose}</p>", html.discretion.message(it)));
    }
    for file in &record.edited {
        put!(html, r#"<p class="note warn"><code>{}</code> is not as the gate saw it.</p>"#, file);
    }
    put!(html, "</div><ul>");
    for criterion in &record.criteria {
        put!(html, "<li><code>{}</code> <span>{prose} ", criterion.id, criterion.description);
        let blocks =
            report.status.blockers.iter().any(|it| it.criterion.as_ref() == Some(&criterion.id));
        match &record.receipt {
            _ if blocks => html.pill(Tone::Bad, "failed"),
            Some(receipt) if receipt.excused.contains_key(&criterion.id) => {
                html.pill(Tone::Warn, "excused")
            }
            _ if criterion.severity == Severity::Warning => {
                put!(html, r#"<span class="dim">(only warns)</span>"#)
            }
            _ => {}
        }
        put!(html, "</span></li>");
    }
    put!(html, "</ul></article>");
}
