//! Reads Markdown for its links, code and headings, each with its place.

use std::ops::Range;

use pulldown_cmark::{BrokenLink, CodeBlockKind, Event, LinkType, Options, Parser, Tag, TagEnd};

use super::{Form, Heading, Notes, Passage, plain};
use crate::docs::Genre;

const SHELLS: [&str; 9] =
    ["", "sh", "bash", "shell", "zsh", "console", "shell-session", "fish", "powershell"];

/// What the text at hand is part of.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Within {
    Prose,
    Heading,
    Commands,
    /// Other code, or what is struck out.
    Aside,
}

pub(super) fn read(notes: &mut Notes<'_>) {
    let whole = notes.text;
    let base = body(whole);
    if notes.genre == Genre::Rule {
        plain::lines(notes, 0..base);
    }
    let text = &whole[base..];
    let mut labels = Vec::new();
    let undefined = |link: BrokenLink<'_>| {
        labels.extend((link.link_type == LinkType::Reference).then_some(link.span));
        None
    };
    let options =
        Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES;
    let mut events =
        Parser::new_with_broken_link_callback(text, options, Some(undefined)).into_offset_iter();
    let (mut within, mut passage, mut used) = (Within::Prose, None::<Passage>, Vec::new());
    let (mut links, mut in_comment) = (0, false);
    for (event, range) in events.by_ref() {
        let (source, place) = (&text[range.clone()], range.start + base..range.end + base);
        match event {
            Event::Start(tag @ (Tag::Paragraph | Tag::Item | Tag::TableRow | Tag::HtmlBlock)) => {
                let is_prose = matches!(tag, Tag::Paragraph | Tag::Item);
                let next = is_prose.then(|| Passage { start: place.start, ..Passage::default() });
                notes.passages.extend(std::mem::replace(&mut passage, next));
                notes.block = place;
            }
            Event::Start(Tag::Heading { level, .. }) => {
                notes.passages.extend(passage.take());
                notes.headings.push(Heading {
                    level: level as u8,
                    start: place.start,
                    text: String::new(),
                });
                (within, notes.block) = (Within::Heading, place);
            }
            Event::Start(Tag::CodeBlock(kind)) => {
                let is_shell = matches!(&kind, CodeBlockKind::Fenced(info) if SHELLS.contains(&info.split(' ').next().unwrap_or_default()));
                (within, notes.block) =
                    (if is_shell { Within::Commands } else { Within::Aside }, place);
            }
            Event::Start(Tag::Strikethrough) if within == Within::Prose => within = Within::Aside,
            Event::End(TagEnd::Strikethrough) if within == Within::Heading => {}
            Event::End(TagEnd::Heading(_) | TagEnd::CodeBlock | TagEnd::Strikethrough) => {
                within = Within::Prose
            }
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                links += 1;
                match link_type {
                    _ if within == Within::Aside => {}
                    LinkType::Inline => {
                        let after = source.rfind("](").unwrap_or(0);
                        link(notes, &source[after..], &dest_url);
                    }
                    LinkType::Autolink => link(notes, source, &dest_url),
                    _ => used.push(dest_url),
                }
            }
            Event::End(TagEnd::Link | TagEnd::Image) => links -= 1,
            Event::Text(_) if within == Within::Commands => {
                source.lines().for_each(|line| notes.command(line))
            }
            Event::Text(ref said) | Event::Code(ref said) if within != Within::Aside => {
                match (within, notes.headings.last_mut(), &mut passage) {
                    (Within::Heading, Some(heading), _) => heading.text += said,
                    (.., Some(passage)) => passage.extend(said),
                    _ => {}
                }
                // A link is judged by where it leads, whatever it is called.
                match event {
                    _ if links > 0 => {}
                    Event::Code(_) => notes.code(source.trim_matches('`').trim()),
                    _ => notes.words(source),
                }
            }
            Event::Html(_) | Event::InlineHtml(_) => {
                in_comment |= source.contains("<!--");
                if !in_comment {
                    attributes(source, &["href=", "src="]).for_each(|it| notes.add(Form::Link, it));
                }
                in_comment &= !source.contains("-->");
            }
            _ => {}
        }
    }
    notes.passages.extend(passage);
    used.sort_by(|a, b| str::cmp(a, b));
    for (_, definition) in events.reference_definitions().iter() {
        let source = &text[definition.span.clone()];
        if used.binary_search_by(|it| str::cmp(it, &definition.dest)).is_ok() {
            link(notes, &source[source.find("]:").unwrap_or(0)..], &definition.dest);
        }
    }
    drop(events);
    labels.iter().for_each(|span: &Range<usize>| notes.add(Form::Label, &text[span.clone()]));
    notes.mentions.sort_by_key(|it| it.span.start);
    notes.mentions.dedup_by_key(|it| it.span.start);
}

/// A destination that is written with escapes is left alone.
fn link(notes: &mut Notes<'_>, source: &str, destination: &str) {
    if let Some(at) = source.find(destination).filter(|_| !destination.is_empty()) {
        notes.add(Form::Link, &source[at..at + destination.len()]);
    }
}

/// The quoted values of some attributes in HTML.
fn attributes<'a>(html: &'a str, names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let starts = names.iter().flat_map(move |name| html.match_indices(name));
    starts.filter_map(move |(at, name)| {
        let rest = &html[at + name.len()..];
        let quote = rest.chars().next().filter(|it| matches!(it, '"' | '\''))?;
        Some(rest[1..].split_once(quote)?.0)
    })
}

/// Where a text goes on after its byte order mark and front matter.
fn body(text: &str) -> usize {
    let start = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut lines = text[start..].split_inclusive('\n');
    let Some(first) = lines.next().filter(|it| matches!(it.trim_end(), "---" | "+++")) else {
        return start;
    };
    let mut end = start + first.len();
    for line in lines {
        end += line.len();
        if line.trim_end() == first.trim_end() {
            return end;
        }
    }
    start
}
