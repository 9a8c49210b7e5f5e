//! The latest Evidence Bundles, each with whether it is about the files as they stand.

use forge_core::evidence::bundle::{Bundle, Tally};
use forge_core::markup::word;
use forge_core::report::{Currency, Report};
use forge_gates::check::Verdict;
use forge_gates::compare::Trend;
use forge_gates::risk::Risk;

use super::html::{Html, Tone, duration, put, time};
use crate::render::count;

/// How many files, and entries of one list, a bundle shows.
const SHOWN: usize = 100;

pub fn write(html: &mut Html<'_>, report: &Report) {
    html.section("evidence", "Evidence");
    if report.bundles.is_empty() {
        return html
            .empty("No change has been compared in this checkout. `forge verify` compares one.");
    }
    put!(html, r#"<div class="card">"#);
    for (at, (shelved, currency)) in report.bundles.iter().enumerate() {
        let bundle = html.discretion.bundle(&shelved.bundle);
        put!(
            html,
            r#"<details class="fold entry"{}><summary>"#,
            if at == 0 { " open" } else { "" }
        );
        html.pill(tone(bundle.verdict), word(&bundle.verdict));
        let about = if *currency == Currency::Current { "these files" } else { "another tree" };
        let partial = if bundle.partial { ", partial" } else { "" };
        put!(
            html,
            r#"<b>{}{}</b><span class="dim">about {} · {}</span></summary>"#,
            subject(&bundle),
            partial,
            about,
            time(shelved.at)
        );
        match currency {
            Currency::Current => {}
            Currency::Lost => put!(
                html,
                r#"<p class="note warn">This is about another tree, which git no longer has.</p>"#
            ),
            Currency::Outdated(files) => {
                let first = Vec::from_iter(files.iter().take(3).map(|it| it.as_str())).join(", ");
                let more = if files.len() > 3 { ", …" } else { "" };
                put!(
                    html,
                    r#"<p class="note warn">This is about another tree, which differs from today's in {}: {}{}</p>"#,
                    count(files.len(), "file"),
                    first,
                    more
                )
            }
        }
        details(html, &bundle);
        put!(html, "</details>");
    }
    put!(html, "</div>");
}

pub fn tone(verdict: Trend) -> Tone {
    match verdict {
        Trend::Improved | Trend::Held => Tone::Good,
        Trend::Regressed => Tone::Bad,
        Trend::Unknown => Tone::Warn,
    }
}

fn subject(bundle: &Bundle) -> String {
    match bundle.files.iter().max_by_key(|file| (file.risk, file.lines)) {
        None => "No changed file".into(),
        Some(file) if bundle.files.len() == 1 => file.path.to_string(),
        Some(file) => format!("{} and {}", file.path, count(bundle.files.len() - 1, "more file")),
    }
}

fn details(html: &mut Html<'_>, bundle: &Bundle) {
    put!(
        html,
        "<p>A {} change of {} risk, compared with {prose}. Confidence is <b>{}</b>.</p>",
        word(&bundle.size),
        word(&bundle.risk),
        bundle.baseline,
        word(&bundle.confidence)
    );
    if !bundle.checks.is_empty() {
        html.table("Checks", &["Check", "Before", "After", "#Time"]);
        for row in &bundle.checks {
            let last = row.after.as_ref().or(row.before.as_ref());
            put!(
                html,
                "<tr><td>{} <small><code>{}</code></small></td>",
                row.name,
                last.map_or("", |it| &it.command)
            );
            tally(html, row.before.as_ref(), "not needed");
            tally(html, row.after.as_ref(), row.omitted.as_deref().unwrap_or("not run"));
            put!(
                html,
                r#"<td class="number">{}</td></tr>"#,
                row.after.as_ref().map(|it| duration(it.millis)).unwrap_or_default()
            );
        }
        html.end_table();
    }
    if !bundle.files.is_empty() {
        let mut files = Vec::from_iter(&bundle.files);
        files.sort_by_key(|file| std::cmp::Reverse(file.risk));
        html.table("Changed files", &["File", "Risk", "#Lines"]);
        for file in files.iter().take(SHOWN) {
            put!(html, "<tr><td><code>{}</code></td><td>", file.path);
            let tone = match file.risk {
                Risk::Green => Tone::Good,
                Risk::Yellow => Tone::Warn,
                Risk::Red => Tone::Bad,
            };
            html.pill(tone, word(&file.risk));
            put!(html, r#" {prose}</td><td class="number">{}</td></tr>"#, file.reason, file.lines);
        }
        html.end_table();
        html.rest(files.len(), SHOWN);
    }
    for (title, lines) in bundle.lists() {
        put!(html, r#"<h3>{}</h3><ul class="plain">"#, title);
        for line in lines.iter().take(SHOWN) {
            put!(html, "<li>");
            line.name.iter().for_each(|name| put!(html, "<code>{}</code> ", name));
            put!(html, "{prose}</li>", line.words);
        }
        put!(html, "</ul>");
        html.rest(lines.len(), SHOWN);
    }
    if !bundle.raise.is_empty() {
        put!(html, r#"<h3>To raise the confidence</h3><ul class="plain">"#);
        bundle.raise.iter().for_each(|it| put!(html, "<li>{prose}</li>", it));
        put!(html, "</ul>");
    }
    for after in bundle.checks.iter().flat_map(|row| &row.after).filter(|it| !it.output.is_empty())
    {
        put!(
            html,
            "<details><summary>The end of <code>{}</code></summary><pre>{}</pre></details>",
            after.command,
            after.output
        );
    }
}

fn tally(html: &mut Html<'_>, tally: Option<&Tally>, absent: &str) {
    let Some(tally) = tally else { return put!(html, r#"<td class="dim">{}</td>"#, absent) };
    put!(html, "<td>");
    let tone = match tally.verdict {
        Verdict::Pass => Tone::Good,
        Verdict::Unknown => Tone::Warn,
        Verdict::Fail => Tone::Bad,
    };
    html.pill(tone, word(&tally.verdict));
    put!(html, " {prose}</td>", tally.words().unwrap_or_default());
}
