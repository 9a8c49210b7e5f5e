//! The trace as a table for a spreadsheet: a row for each requirement.

use forge_core::markup::word;
use forge_core::report::discretion::Discretion;
use forge_gates::trace::{TestLink, Trace};

pub const OPENING: &str = "id,feature,title,class,status,";
const HEAD: [&str; 13] = [
    "id",
    "feature",
    "title",
    "class",
    "status",
    "file",
    "line",
    "tasks",
    "open_tasks",
    "code",
    "commits",
    "proving_tests",
    "other_tests",
];
/// Excel holds 32,767 UTF-16 units in a cell, and spills the rest into the next row.
const CELL_BYTES: usize = 32_000;

pub fn table(trace: &Trace, discretion: &Discretion) -> String {
    let mut writer =
        csv::WriterBuilder::new().terminator(csv::Terminator::CRLF).from_writer(Vec::new());
    writer.write_record(HEAD).expect("memory takes a row");
    for traced in &trace.requirements {
        let test = |test: &TestLink| {
            let place = test.location.as_ref().map(|place| format!("{place} ")).unwrap_or_default();
            let state = (!test.status.proves()).then(|| format!(" ({})", test.status.describe()));
            format!("{place}{}{}", test.name, state.unwrap_or_default())
        };
        let tests = |proves| traced.tests.iter().filter(move |it| it.status.proves() == proves);
        let row = [
            traced.id.local().to_owned(),
            traced.id.feature().unwrap_or_default().to_owned(),
            traced.title.clone(),
            word(&traced.class),
            traced.status.as_str().to_owned(),
            traced.location.file.to_string(),
            traced.location.line.to_string(),
            list(traced.tasks.iter().map(|id| id.local())),
            list(traced.open_tasks.iter().map(|id| id.local())),
            list(&traced.code),
            list(traced.commits.iter().map(|commit| &commit.hash)),
            list(tests(true).map(test)),
            list(tests(false).map(test)),
        ];
        writer.write_record(row.map(|it| cell(&discretion.text(&it)))).expect("memory takes a row");
    }
    String::from_utf8(writer.into_inner().expect("memory takes a row")).expect("the cells are text")
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// Puts an apostrophe before what would start a formula. Where a spreadsheet splits at semicolons,
/// a cell starts after each of those too.
fn cell(text: &str) -> String {
    let kept = &text[..text.floor_char_boundary(CELL_BYTES)];
    let guard = |part: &str| {
        let start = part.trim_start_matches(|c: char| c.is_whitespace() || c == '"');
        let is_formula = start.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
        format!("{}{part}", if is_formula { "'" } else { "" })
    };
    let guarded = Vec::from_iter(kept.replace(['\n', '\t'], " ").split(';').map(guard)).join(";");
    if kept.len() < text.len() { guarded + "…" } else { guarded }
}
