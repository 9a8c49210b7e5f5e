//! Reads what is not Markdown a line at a time: reStructuredText, front matter and lessons.

use std::ops::Range;

use super::{Form, Heading, Notes, Passage};

/// The directives that name a file.
const DIRECTIVES: [&str; 4] =
    [".. include:: ", ".. literalinclude:: ", ".. image:: ", ".. figure:: "];

/// Reads lines of YAML, in which code may stand between backticks.
pub(super) fn lines(notes: &mut Notes<'_>, part: Range<usize>) {
    let (text, mut at) = (notes.text, part.start);
    for line in text[part].split_inclusive('\n') {
        notes.block = at..at + line.len();
        at += line.len();
        // The error that a lesson came from is a quotation.
        if !line.trim_start().starts_with("failure:") {
            for (piece, is_code) in line.split('`').zip([false, true].into_iter().cycle()) {
                if is_code { notes.code(piece) } else { notes.words(piece) }
            }
        }
    }
}

pub(super) fn restructured(notes: &mut Notes<'_>) {
    let text = notes.text;
    let (mut start, mut end) = (0, 0);
    for line in text.split_inclusive('\n') {
        end += line.len();
        if line.trim().is_empty() || end == text.len() {
            notes.block = start..end;
            paragraph(notes, &text[start..end]);
            start = end;
        }
    }
}

fn paragraph(notes: &mut Notes<'_>, block: &str) {
    let start = notes.block.start;
    let rule = |line: &str| {
        let mark = line.chars().next().filter(|_| line.len() >= 3)?;
        "=-~^\"*#".find(mark).filter(|_| line.chars().all(|it| it == mark))
    };
    let lines = Vec::from_iter(block.lines().map(str::trim).filter(|it| !it.is_empty()));
    if let [.., title, under] = lines[..]
        && let Some(level) = rule(under)
    {
        return notes.headings.push(Heading {
            level: level as u8 + 1,
            start,
            text: title.to_owned(),
        });
    }
    let is_indented = block.starts_with([' ', '\t']);
    for line in lines {
        match DIRECTIVES.iter().find_map(|it| line.strip_prefix(it)) {
            Some(file) if !is_indented => notes.add(Form::Link, file.trim()),
            None if is_indented && !line.contains('`') => notes.command(line),
            _ => {}
        }
    }
    let mut rest = block;
    while let Some((before, after)) = rest.split_once('`') {
        let mark = if after.starts_with('`') { "``" } else { "`" };
        let Some((code, after)) = after[mark.len() - 1..].split_once(mark) else { break };
        let is_role = [":func:", ":meth:", ":class:", ":exc:", ":data:", ":file:"]
            .iter()
            .any(|it| before.ends_with(it));
        if mark == "``" || is_role {
            notes.code(code.trim_start_matches(['~', '!']));
        }
        rest = after;
    }
    if !is_indented && !block.starts_with("..") {
        let mut passage = Passage { start, ..Passage::default() };
        passage.extend(block);
        notes.passages.push(passage);
    }
}
