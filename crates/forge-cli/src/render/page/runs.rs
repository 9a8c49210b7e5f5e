//! Each run, with its graphs and its timeline.

use forge_core::journal::{Ending, Head, State};
use forge_core::report::timeline::{Bar, Timeline, Worker};
use forge_core::report::{Report, RunRecord};

use super::graph;
use super::html::{Html, Tone, duration, percent, put, time};
use crate::render::{count, rounded};

/// How many of a run's last steps are drawn.
const BARS: usize = 400;

pub fn write(html: &mut Html<'_>, report: &Report) {
    html.section("runs", "Runs");
    if report.runs.is_empty() {
        return html.empty("No task, flow, autopilot or loop has run in this checkout.");
    }
    put!(html, r#"<div class="card">"#);
    for (at, record) in report.runs.iter().enumerate() {
        put!(html, r#"<details class="fold entry"{}>"#, if at == 0 { " open" } else { "" });
        run(html, record);
        put!(html, "</details>");
    }
    put!(html, "</div>");
}

fn run(html: &mut Html<'_>, RunRecord { head, subject, spent, graphs, timeline }: &RunRecord) {
    let (tone, word, words) = match &head.state {
        // How well it ended is for its summary to say.
        State::Finished(summary) => (Tone::Idle, "ended", summary.clone()),
        State::Running(_) => (Tone::Info, "running", String::new()),
        State::Paused(pause) => (Tone::Warn, "paused", pause.to_string()),
        State::Crashed(_) | State::Interrupted => {
            (Tone::Warn, "cut short", format!("It {}.", head.state.words()))
        }
    };
    put!(html, "<summary>");
    html.pill(tone, word);
    // The key is cleaned whole, since half of a secret would not be known for one.
    let key = html.discretion.output(subject);
    let title = Head { key, ..head.clone() }.title();
    let words = html.discretion.message(&words);
    put!(
        html,
        r#"<b>{} <small>{prose}</small></b><span class="dim">{} · {} · {}</span></summary>"#,
        title,
        words,
        rounded(*spent),
        duration(timeline.millis),
        time(head.started)
    );
    graphs.iter().for_each(|it| graph::write(html, it));
    if timeline.bars.is_empty() {
        return put!(html, r#"<p class="dim">It started no agent and ran no command.</p>"#);
    }
    put!(html, r#"<h3>Timeline <span class="dim">{}"#, count(timeline.bars.len(), "step"));
    if timeline.idle_millis > 0 {
        put!(html, "; {} of waiting is left out", duration(timeline.idle_millis));
    }
    let earlier = timeline.bars.len().saturating_sub(BARS);
    if earlier > 0 {
        put!(html, "; the last {} are shown", BARS);
    }
    put!(
        html,
        r#"</span><small class="legend" aria-hidden="true"><span class="info">agent</span><span class="good">Forge</span><span class="idle">person</span></small></h3><ol class="timeline">"#
    );
    timeline.bars[earlier..].iter().for_each(|it| bar(html, it, timeline));
    put!(html, "</ol>");
}

fn bar(html: &mut Html<'_>, bar: &Bar, timeline: &Timeline) {
    let tone = match (bar.ending, bar.worker) {
        (Ending::Answered, Worker::Person) => Tone::Idle,
        (ending, _) => graph::standing(ending).0,
    };
    put!(html, r#"<li class="{}"><span>"#, tone);
    bar.titles.iter().for_each(|title| put!(html, r#"<span class="dim">{} ›</span> "#, title));
    put!(html, "{} ", bar.work);
    bar.model.iter().for_each(|model| put!(html, "<small>{}</small> ", model));
    if !matches!(bar.ending, Ending::Done | Ending::Answered) {
        html.pill(tone, graph::standing(bar.ending).1);
    }
    let [left, width] = [bar.offset, bar.length()].map(|part| percent(part, timeline.millis));
    put!(
        html,
        r#"</span><span class="track" title="{}"><i style="left:{};width:{}"></i></span>"#,
        bar.started.strftime("%Y-%m-%d %H:%M:%S"),
        left,
        width
    );
    let cost = bar.cost.map(|cost| rounded(cost).to_string()).unwrap_or_default();
    put!(
        html,
        r#"<span class="number">{}</span><span class="number">{}</span>"#,
        duration(bar.millis),
        cost
    );
    bar.failure.iter().for_each(|it| put!(html, "<p>{}</p>", html.discretion.output(it)));
    put!(html, "</li>");
}
