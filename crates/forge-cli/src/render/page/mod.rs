//! The report as one HTML page, which asks for nothing and reads without its script.

mod cost;
mod decisions;
mod evidence;
mod graph;
mod html;
mod overview;
mod pipeline;
mod runs;
mod trace;

use forge_core::report::Report;
use forge_core::report::discretion::Discretion;
use forge_gates::digest::Digest;

use self::html::{Html, put};

pub const OPENING: &str = "<!doctype html>\n<!-- Written by forge report. -->";
const STYLE: &str = include_str!("style.css");
const SCRIPT: &str = include_str!("script.js");

pub fn page(report: &Report, discretion: &Discretion) -> String {
    let mut title = Html::new(discretion);
    put!(title, "<title>{}: Forge report</title>", report.name);
    let mut html = Html::new(discretion);
    put!(
        html,
        r##"<nav aria-label="Sections"><div><a class="brand" href="#top">Forge</a><a href="#pipeline">Pipeline</a><a href="#trace">Trace</a><a href="#decisions">Overrides</a><a href="#evidence">Evidence</a><a href="#runs">Runs</a><a href="#cost">Cost</a></div></nav><main>"##
    );
    for section in [
        overview::write,
        pipeline::write,
        trace::write,
        decisions::write,
        evidence::write,
        runs::write,
        cost::write,
    ] {
        section(&mut html, report);
        put!(html, "</section>\n");
    }
    put!(
        html,
        "<footer>Forge {} wrote this page from what is on record, and ran nothing for it. <code>forge check</code> judges the gates again. Times are UTC.</footer></main>",
        env!("CARGO_PKG_VERSION")
    );
    let (title, body) = (title.into_text(), html.into_text());
    // No text in the body can hold the body's own digest, so no script but ours has it.
    let nonce = Digest::of(&body);
    format!(
        r#"{OPENING}
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
{title}
<style>{STYLE}</style>
<noscript><style>.requirements tr[hidden] {{ display: grid }}</style></noscript>
</head><body>
{body}
<script nonce="{nonce}">{SCRIPT}</script>
</body></html>
"#
    )
}
