//! What people let pass: overridden gates, and accepted changes.

use forge_core::pipeline::acceptance::Accepted;
use forge_core::pipeline::{Outcome, Receipt};
use forge_core::report::{Report, StageRecord};

use super::html::{Html, Tone, put, time};

/// How many subjects of one criterion are named.
const SUBJECTS: usize = 8;

pub fn write(html: &mut Html<'_>, report: &Report) {
    html.section("decisions", "Overrides and acceptances");
    let excusing = |record: &&StageRecord| {
        matches!(record.outcome(), Some(Outcome::Overridden | Outcome::Adopted))
    };
    let stages = Vec::from_iter(report.stages.iter().filter(excusing));
    if stages.is_empty() && report.acceptances.is_empty() {
        return html.empty("No gate stands on an override, and nobody has accepted a changed requirement or a removed test.");
    }
    put!(html, r#"<div class="card">"#);
    for (record, receipt) in stages.iter().filter_map(|it| Some((it, it.receipt.as_ref()?))) {
        put!(html, r#"<article class="gate"><div><h3>{}. {} "#, record.stage, record.stage.title());
        let is_override = receipt.outcome == Outcome::Overridden;
        html.pill(if is_override { Tone::Warn } else { Tone::Idle }, receipt.outcome.as_str());
        put!(html, r#"</h3><p class="dim">{}, by {}</p></div><div>"#, time(receipt.at), receipt.by);
        reason(html, receipt.reason.as_deref().unwrap_or_default());
        excused(html, record, receipt);
        put!(html, "</div></article>");
    }
    for acceptance in report.acceptances.iter().rev() {
        let (subject, removals) = match &acceptance.what {
            Accepted::Requirement { id, to: None } => (format!("{id} dropped"), None),
            Accepted::Requirement { id, .. } => (format!("{id} changed"), None),
            Accepted::Removals(removals) => ("Tests removed".into(), Some(removals)),
        };
        put!(html, r#"<article class="gate"><div><h3>{} "#, subject);
        html.pill(Tone::Info, "accepted");
        put!(
            html,
            r#"</h3><p class="dim">{}, by {}</p></div><div>"#,
            time(acceptance.at),
            acceptance.by
        );
        reason(html, &acceptance.reason);
        put!(html, "<ul>");
        for removal in removals.into_iter().flat_map(|it| it.values()) {
            put!(html, "<li><span>{prose}</span></li>", html.discretion.message(removal));
        }
        put!(html, "</ul></div></article>");
    }
    put!(html, "</div>");
}

fn reason(html: &mut Html<'_>, reason: &str) {
    put!(html, "<blockquote>{prose}</blockquote>", html.discretion.message(reason));
}

fn excused(html: &mut Html<'_>, record: &StageRecord, receipt: &Receipt) {
    if !receipt.excused.is_empty() {
        put!(html, "<small>Not met at the time:</small>");
    }
    put!(html, "<ul>");
    for (id, subjects) in &receipt.excused {
        let asked = record.criteria.iter().find(|it| it.id == *id).map_or("", |it| &it.description);
        put!(html, "<li><code>{}</code> <span>{prose}", id, asked);
        if let Some(subjects) = subjects.as_ref().filter(|it| !it.is_empty()) {
            let named = Vec::from_iter(subjects.iter().take(SUBJECTS).map(String::as_str));
            let more = subjects.len() - named.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            put!(
                html,
                "<small>Excused for {}{}</small>",
                html.discretion.message(&named.join(", ")),
                more
            );
        }
        put!(html, "</span></li>");
    }
    put!(html, "</ul>");
}
