//! Draws a run's graph: a course as a line that wraps, and dependencies as an SVG.

use std::collections::BTreeMap;

use forge_core::journal::{Ending, Node};
use forge_core::report::graph::{COURSE, Graph};

use super::html::{Html, Tone, put};

/// A graph with more nodes or edges than this cannot be read as a picture, and is listed in order.
const DRAWN: usize = 300;
/// Sizes, in pixels. Labels are set in a face of fixed width.
const HEIGHT: usize = 30;
const ROW: usize = 42;
const GAP: usize = 56;
const LETTER: usize = 8;
const LETTERS: usize = 26;

pub fn write(html: &mut Html<'_>, graph: &Graph) {
    put!(html, "<h3>{}</h3>", graph.name);
    let nodes = || graph.columns.iter().flatten();
    let edges: usize = nodes().map(|node| node.after.len()).sum();
    if graph.name == COURSE || nodes().count().max(edges) > DRAWN {
        line(html, graph);
    } else {
        picture(html, graph);
    }
    put!(html, r#"<ul class="plain">"#);
    for node in nodes().filter(|node| matches!(node.ending, Ending::Failed | Ending::Skipped)) {
        if let Some(note) = &node.note {
            let note = html.discretion.message(note);
            put!(
                html,
                "<li><code>{}</code> {}: {prose}</li>",
                node.id,
                standing(node.ending).1,
                note
            );
        }
    }
    put!(html, "</ul>");
}

pub fn standing(ending: Ending) -> (Tone, &'static str) {
    match ending {
        Ending::Done => (Tone::Good, "done"),
        Ending::Answered => (Tone::Info, "answered"),
        Ending::Failed => (Tone::Bad, "failed"),
        Ending::Skipped => (Tone::Idle, "skipped"),
        Ending::Open => (Tone::Warn, "unfinished"),
    }
}

fn line(html: &mut Html<'_>, graph: &Graph) {
    put!(html, r#"<ol class="course">"#);
    for column in &graph.columns {
        put!(html, "<li><div>");
        for node in column {
            let (tone, word) = standing(node.ending);
            put!(
                html,
                r#"<span class="pill {}">{}<span class="unseen"> {}</span></span>"#,
                tone,
                node.id,
                word
            );
        }
        put!(html, "</div></li>");
    }
    put!(html, "</ol>");
}

fn picture(html: &mut Html<'_>, graph: &Graph) {
    let tallest = graph.columns.iter().map(Vec::len).max().unwrap_or_default();
    // Each node's column, left edge, right edge and middle.
    let (mut places, mut left) = (BTreeMap::<&str, [usize; 4]>::new(), 1);
    for (number, column) in graph.columns.iter().enumerate() {
        let letters = column.iter().map(|node| node.id.chars().count().min(LETTERS)).max();
        let right = left + (letters.unwrap_or_default() + 5) * LETTER;
        // Beside what they wait for, nodes cross fewer edges.
        let mut column = Vec::from_iter(column);
        column.sort_by_cached_key(|node| {
            let middles = node.after.iter().filter_map(|id| Some(places.get(id.as_str())?[3]));
            middles.sum::<usize>().checked_div(node.after.len()).unwrap_or(usize::MAX)
        });
        let top = (tallest - column.len()) * ROW / 2 + ROW / 2;
        for (at, node) in column.iter().enumerate() {
            places.insert(&node.id, [number, left, right, top + at * ROW]);
        }
        left = right + GAP;
    }
    let nodes = || graph.columns.iter().flatten();
    let edges = || {
        let ends = |node: &Node, id: &String| Some((*places.get(id.as_str())?, places[&*node.id]));
        nodes().flat_map(move |node| node.after.iter().filter_map(move |id| ends(node, id)))
    };
    // An edge that passes a column runs under the nodes, so that it seems to join none of them.
    let is_long = |from: [usize; 4], to: [usize; 4]| to[0] > from[0] + 1;
    let lanes = edges().filter(|(from, to)| is_long(*from, *to)).count().min(4);
    put!(
        html,
        r#"<div class="scroll" tabindex="0" role="group" aria-label="{}"><svg class="graph" width="{}" height="{}">"#,
        graph.name,
        left + 1 - GAP,
        tallest * ROW + lanes * 6 + 2
    );
    let mut lane = (0..lanes).cycle();
    for (from, to) in edges() {
        let ([.., x1, y1], [_, x2, _, y2]) = (from, to);
        let curve =
            |x: usize, from, to| format!("C{0} {from} {0} {to} {1} {to}", x + GAP / 2, x + GAP);
        let path = match is_long(from, to).then(|| lane.next()).flatten() {
            Some(lane) => {
                let y = tallest * ROW + lane * 6 + 3;
                format!("{}H{}{}", curve(x1, y1, y), x2 - GAP, curve(x2 - GAP, y, y2))
            }
            None => curve(x1, y1, y2),
        };
        put!(html, r#"<path d="M{} {}{}m-6 -4l6 4l-6 4"/>"#, x1, y1, path);
    }
    for node in nodes() {
        let ([_, left, right, middle], (tone, word)) = (places[&*node.id], standing(node.ending));
        let sign = match node.ending {
            Ending::Done => '✓',
            Ending::Answered => '•',
            Ending::Failed => '✕',
            Ending::Skipped => '○',
            Ending::Open => '!',
        };
        let name = html.discretion.text(&node.id);
        let cut = if name.chars().count() > LETTERS { "…" } else { "" };
        let after = if node.after.is_empty() {
            String::new()
        } else {
            format!(", after {}", node.after.join(", "))
        };
        let note = node.note.as_ref().map(|it| format!(". {}", html.discretion.message(it)));
        put!(
            html,
            r#"<g class="{}" role="img"><title>{}: {}{}{}</title>"#,
            tone,
            node.id,
            word,
            after,
            note.unwrap_or_default()
        );
        put!(
            html,
            r#"<rect x="{}" y="{}" width="{}" height="{}" rx="7"/>"#,
            left,
            middle - HEIGHT / 2,
            right - left,
            HEIGHT
        );
        put!(
            html,
            r#"<text x="{}" y="{}">{} {}{}</text></g>"#,
            left + 11,
            middle + 4,
            sign,
            format!("{name:.LETTERS$}"),
            cut
        );
    }
    put!(html, "</svg></div>");
}
