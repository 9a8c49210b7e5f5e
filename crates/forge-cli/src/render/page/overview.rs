//! The top of the page: four figures, and what a reviewer should look at first.

use forge_core::journal::State;
use forge_core::markup::word;
use forge_core::pipeline::Outcome;
use forge_core::report::{Currency, Report};
use forge_gates::spec::Class;
use forge_gates::trace::Status;

use super::html::{Html, Tone, percent, put, time};
use super::{evidence, pipeline, trace};
use crate::render::trace::counts;
use crate::render::{count, rounded};

pub fn write(html: &mut Html<'_>, report: &Report) {
    put!(html, r#"<section id="top"><header><h1>{}</h1><p class="dim">"#, report.name);
    if let Some(commit) = &report.commit {
        put!(html, "Commit <code>{}</code>", format!("{commit:.10}"));
        if report.uncommitted > 0 {
            put!(html, " with {}", count(report.uncommitted, "uncommitted file"));
        }
        put!(html, " · ");
    }
    put!(html, r#"{} UTC</p></header><div class="tiles">"#, time(report.at));
    stages(html, report);
    requirements(html, report);
    match report.bundles.first() {
        Some((latest, currency)) => {
            let bundle = &latest.bundle;
            let about = match currency {
                Currency::Current => {
                    format!("{} confidence, on these files", word(&bundle.confidence))
                }
                _ => "about another tree".into(),
            };
            tile(html, "evidence", "Latest evidence", &word(&bundle.verdict), &about);
            let is_current = *currency == Currency::Current;
            meter(
                html,
                &[(if is_current { evidence::tone(bundle.verdict) } else { Tone::Idle }, 1)],
                1,
            );
        }
        None => {
            tile(html, "evidence", "Latest evidence", "none", "no change has been compared");
            meter(html, &[], 1);
        }
    }
    let (spent, cap) = (report.cost.month.usd, report.cost.caps.monthly_usd);
    tile(html, "cost", "Cost, 30 days", &rounded(spent).to_string(), &format!("of a cap of {cap}"));
    meter(html, &[(Tone::Info, spent.micros())], cap.micros());
    put!(html, "</div>");

    let concerns = concerns(report);
    if !concerns.is_empty() {
        put!(html, r#"<ul class="card concerns" aria-label="What to look at">"#);
        for (tone, section, words) in concerns {
            put!(html, r##"<li class="{}"><a href="#{}">{}</a></li>"##, tone, section, words);
        }
        put!(html, "</ul>");
    }
}

fn stages(html: &mut Html<'_>, report: &Report) {
    let (figure, words) = match (report.status.stage, report.status.cycle) {
        (_, Some(cycle)) if report.status.released => ("released".into(), format!("cycle {cycle}")),
        (Some(stage), _) => (format!("stage {stage} of 12"), stage.title().into()),
        _ => ("none".into(), "this project has no stages".into()),
    };
    tile(html, "pipeline", "Pipeline", &figure, &words);
    let ended = report.stages.iter().filter(|record| record.receipt.is_some());
    meter(html, &Vec::from_iter(ended.map(|it| (pipeline::standing(it, report).0, 1))), 12);
}

/// Only functional requirements are asked for a test.
fn requirements(html: &mut Html<'_>, report: &Report) {
    let all = report.trace.iter().flat_map(|trace| &trace.requirements);
    let counts = counts(all.filter(|it| it.class == Class::Functional));
    let total: usize = counts.values().sum();
    match &report.trace {
        Some(found) if total > 0 => {
            let proven = counts.get(&Status::Proven).unwrap_or(&0);
            let words = match found.tests_run {
                true => "by tests that passed on these files",
                false => "no test has run on these files",
            };
            tile(
                html,
                "trace",
                "Functional requirements",
                &format!("{proven} of {total} proven"),
                words,
            );
        }
        _ => tile(html, "trace", "Functional requirements", "none", "no spec defines any"),
    }
    let parts = counts.iter().rev().map(|(status, number)| (trace::tone(*status), *number as u64));
    meter(html, &Vec::from_iter(parts), total as u64);
}

/// Opens a tile, which its meter closes.
fn tile(html: &mut Html<'_>, section: &str, name: &str, figure: &str, words: &str) {
    put!(
        html,
        r##"<a class="card tile" href="#{}"><span>{}</span><b>{}</b><small>{}</small>"##,
        section,
        name,
        figure,
        words
    );
}

fn meter(html: &mut Html<'_>, parts: &[(Tone, u64)], whole: u64) {
    put!(html, r#"<span class="meter" aria-hidden="true">"#);
    for (tone, part) in parts.iter().filter(|(_, part)| *part > 0) {
        put!(html, r#"<i class="{}" style="width:{}"></i>"#, tone, percent(*part, whole));
    }
    put!(html, "</span></a>");
}

/// Each with the section that has more, the gravest first.
fn concerns(report: &Report) -> Vec<(Tone, &'static str, String)> {
    let mut found = Vec::new();
    let mut add = |tone, section, number, noun, words: &str| {
        found.extend(
            (number > 0).then(|| (tone, section, format!("{} {words}", count(number, noun)))),
        );
    };
    let counts = counts(report.trace.iter().flat_map(|trace| &trace.requirements));
    let having = |status| counts.get(&status).copied().unwrap_or_default();
    add(Tone::Bad, "trace", having(Status::Failing), "requirement", "failing");
    add(Tone::Warn, "trace", having(Status::Changed), "requirement", "reworded since being proven");
    add(Tone::Bad, "pipeline", report.status.blockers.len(), "blocker", "on record");
    let stages = || report.stages.iter();
    let overridden = stages().filter(|it| it.outcome() == Some(Outcome::Overridden)).count();
    add(Tone::Warn, "decisions", overridden, "gate", "overridden");
    add(Tone::Info, "decisions", report.acceptances.len(), "change", "accepted by a person");
    let edited = stages().map(|it| it.edited.len()).sum();
    add(Tone::Warn, "pipeline", edited, "document", "edited since being judged");
    let unfinished = report.runs.iter().filter(|it| !matches!(it.head.state, State::Finished(_)));
    add(Tone::Info, "runs", unfinished.count(), "run", "unfinished");
    match report.bundles.first() {
        Some((latest, Currency::Current)) if !latest.bundle.verdict.passes() => {
            found.push((Tone::Bad, "evidence", "The latest change did not pass".into()))
        }
        Some((_, Currency::Outdated(_) | Currency::Lost)) => {
            found.push((Tone::Warn, "evidence", "The latest evidence is about another tree".into()))
        }
        _ => {}
    }
    found.sort_by_key(|(tone, ..)| *tone);
    found
}
