//! The table from each requirement to its tasks, code and tests.

use std::collections::BTreeMap;

use forge_core::report::Report;
use forge_gates::id::Id;
use forge_gates::spec::Class;
use forge_gates::trace::{Status, TestLink, TestStatus, Trace, Traced, TracedTask};

use super::html::{Html, Tone, put};
use crate::render::count;
use crate::render::trace::counts;

/// How many rows show at first. The script shows more on request, and searches all.
const PAGE: usize = 50;
/// How many links a cell shows before it folds the rest.
const LINKS: usize = 3;
/// How many of a commit's files a search finds it by.
const FILES: usize = 10;
const PROBLEMS: usize = 500;

pub fn write(html: &mut Html<'_>, report: &Report) {
    html.section("trace", "Trace");
    let Some(trace) = report.trace.as_ref().filter(|it| !it.requirements.is_empty()) else {
        return html
            .empty("No spec defines a requirement. `forge adopt` drafts one from the code.");
    };
    put!(
        html,
        r#"<div class="card"><div class="controls" hidden><input type="search" id="search" placeholder="Search by ID, title, file or test" aria-label="Search the trace" aria-keyshortcuts="/" autocomplete="off"><div role="group" aria-label="Show only">"#
    );
    for (status, number) in counts(&trace.requirements) {
        let name = status.as_str();
        put!(
            html,
            r#"<button type="button" class="pill {}" aria-pressed="false" value="{}" title="{}">{} <b>{}</b></button>"#,
            tone(status),
            name,
            status.meaning(),
            name,
            number
        );
    }
    put!(html, "</div></div>");
    if !trace.tests_run {
        put!(
            html,
            r#"<p class="note warn">No test has run on these files, so nothing counts as proven. Any earlier result is about another tree. <code>forge trace --run</code> runs the tests.</p>"#
        );
    }
    put!(
        html,
        r#"<table class="requirements" data-page="{}"><thead><tr><th>Requirement</th><th>Tasks</th><th>Code</th><th>Tests</th></tr></thead><tbody>"#,
        PAGE
    );
    let tasks: BTreeMap<_, _> = trace.tasks.iter().map(|task| (&task.id, task)).collect();
    for (at, traced) in trace.requirements.iter().enumerate() {
        put!(
            html,
            "\n<tr data-status=\"{}\"{}>",
            traced.status.as_str(),
            if at < PAGE { "" } else { " hidden" }
        );
        row(html, traced, &tasks);
    }
    put!(
        html,
        r#"</tbody></table><p class="paging" hidden><span id="found" class="dim" role="status"></span><button type="button" id="more">Show more</button></p>"#
    );
    problems(html, trace);
    put!(html, "</div>");
}

pub fn tone(status: Status) -> Tone {
    match status {
        Status::Failing => Tone::Bad,
        Status::Changed | Status::Unplanned => Tone::Warn,
        Status::Implemented => Tone::Info,
        Status::Proven => Tone::Good,
        Status::Planned | Status::Deferred => Tone::Idle,
    }
}

fn row(html: &mut Html<'_>, traced: &Traced, tasks: &BTreeMap<&Id, &TracedTask>) {
    put!(html, r#"<th scope="row"><code>{}</code> "#, traced.id);
    html.pill(tone(traced.status), traced.status.as_str());
    let class = if traced.class == Class::NonFunctional { ", non-functional" } else { "" };
    put!(html, " <p>{prose}</p> <small>{}{}</small></th> ", traced.title, traced.location, class);
    cell(html, "Tasks", &traced.tasks, |html, id| {
        let task = tasks.get(id);
        let (tone, word) = match task {
            Some(task) if task.done => (Tone::Good, "done"),
            _ => (Tone::Idle, "not done"),
        };
        put!(
            html,
            r#"<li class="{}"><code>{}</code> {prose} <span class="unseen">{}</span></li> "#,
            tone,
            id.local(),
            task.map_or("", |task| &task.title),
            word
        );
    });
    let code = traced.code.iter().map(|place| (place.to_string(), &[][..]));
    let commits = traced.commits.iter().map(|it| (it.hash.clone(), &it.files[..]));
    cell(html, "Code", &Vec::from_iter(code.chain(commits)), |html, (place, files)| {
        if files.is_empty() {
            return put!(html, "<li><code>{}</code></li> ", place);
        }
        let names = Vec::from_iter(files.iter().take(FILES).map(|file| file.as_str())).join(", ");
        put!(
            html,
            r#"<li title="{}"><small>commit {}, {}<span class="unseen">: {}</span></small></li> "#,
            names,
            place,
            count(files.len(), "file"),
            names
        );
    });
    let mut tests = Vec::from_iter(&traced.tests);
    tests.sort_by_key(|it| test_tone(it.status));
    cell(html, "Tests", &tests, |html, it| test(html, it));
    put!(html, "</tr>");
}

fn test_tone(status: TestStatus) -> Tone {
    match status {
        TestStatus::Failed => Tone::Bad,
        TestStatus::NotRun => Tone::Idle,
        status if status.proves() => Tone::Good,
        _ => Tone::Warn,
    }
}

fn test(html: &mut Html<'_>, test: &TestLink) {
    let place = test.location.as_ref().map(|place| format!("{place} ")).unwrap_or_default();
    put!(
        html,
        r#"<li class="{}"><code>{}</code> <small>{}{}</small>"#,
        test_tone(test.status),
        test.name,
        place,
        test.status.describe()
    );
    test.message.iter().for_each(|it| put!(html, " <pre>{}</pre>", html.discretion.output(it)));
    put!(html, "</li> ");
}

fn cell<T>(html: &mut Html<'_>, name: &'static str, items: &[T], item: impl Fn(&mut Html<'_>, &T)) {
    if items.is_empty() {
        return put!(html, "<td></td>");
    }
    let (shown, folded) = items.split_at(if items.len() > LINKS + 1 { LINKS } else { items.len() });
    put!(html, r#"<td data-name="{}"><ul>"#, name);
    shown.iter().for_each(|it| item(html, it));
    put!(html, "</ul>");
    if !folded.is_empty() {
        put!(html, "<details><summary>{} more </summary><ul>", folded.len());
        folded.iter().for_each(|it| item(html, it));
        put!(html, "</ul></details>");
    }
    put!(html, "</td>");
}

fn problems(html: &mut Html<'_>, trace: &Trace) {
    if trace.problems.is_empty() {
        return;
    }
    put!(
        html,
        r#"<details class="fold"><summary>Gaps and contradictions <span class="dim">{}</span></summary><ul class="plain">"#,
        count(trace.problems.len(), "problem")
    );
    for problem in trace.problems.iter().take(PROBLEMS) {
        put!(html, r#"<li>{prose} <small>{}</small></li>"#, problem.message, problem.location);
    }
    put!(html, "</ul>");
    html.rest(trace.problems.len(), PROBLEMS);
    put!(html, "</details>");
}
