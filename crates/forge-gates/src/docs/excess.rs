//! Finds what is said twice or at too great a length, and notes that the memory's index lacks.

use std::collections::{BTreeMap, BTreeSet};

use super::tree::name;
use super::{Finding, Fix, Genre, Kind, Page};
use crate::location::Lines;

/// Instructions go into every conversation, and longer ones are followed less well.
const INSTRUCTION_LINES: usize = 200;
/// Claude Code cuts the index off at 200 lines or 25,000 bytes.
const INDEX_LINES: usize = 180;
const INDEX_BYTES: usize = 22_500;
const ENTRY_CHARS: usize = 200;
/// The fewest letters in a passage that is worth saying only once: to an agent, and to a person.
const ADVICE_LETTERS: usize = 40;
const PROSE_LETTERS: usize = 100;
/// A passage that more pages have is a notice that each must carry.
const BOILERPLATE: usize = 3;

/// The first place of a passage in each page that has it: the page's position and an offset.
type Places = Vec<(usize, usize)>;

/// What is too long in a page.
pub(super) fn bloat(page: &Page) -> Vec<Finding> {
    let whole = |message| vec![Finding::at(page, 0, Kind::Bloat, "", message)];
    if !page.genre.is_memory() || !page.is_checked_at(page.text.len()) {
        return Vec::new();
    }
    let (lines, bytes) = (page.text.lines().count(), page.text.len());
    match page.genre {
        Genre::Instructions if lines > INSTRUCTION_LINES => whole(format!(
            "has {lines} lines, all given to the agent each time; aim for {INSTRUCTION_LINES}"
        )),
        Genre::Index if lines > INDEX_LINES || bytes > INDEX_BYTES => whole(format!(
            "has {lines} lines and {bytes} bytes, and only the first 200 lines or 25,000 bytes are loaded"
        )),
        Genre::Index => {
            let long = page
                .text
                .lines()
                .zip(1..)
                .filter(|(it, _)| it.contains("](") && it.chars().count() > ENTRY_CHARS);
            let finding = |(_, line)| {
                let message = format!(
                    "this entry is over {ENTRY_CHARS} characters; the detail belongs in its note"
                );
                Finding { line, ..Finding::at(page, 0, Kind::Bloat, "", message) }
            };
            long.map(finding).collect()
        }
        _ => Vec::new(),
    }
}

/// The notes that an index does not name, each with the line that would.
pub(super) fn orphans(index: &Page, pages: &[&Page]) -> Vec<Finding> {
    let notes = pages.iter().filter(|it| {
        index.genre == Genre::Index && it.genre == Genre::Note && it.folder() == index.folder()
    });
    let (end, newline) = (index.text.len(), if index.text.contains('\r') { "\r\n" } else { "\n" });
    let mut gap = if index.text.is_empty() || index.text.ends_with('\n') { "" } else { newline };
    let orphan = |note: &&Page| {
        let (file, stem) = (name(note.file.as_str()), note.file.file_stem()?);
        if index.text.contains(stem)
            || index.text.contains(&stem.replace(' ', "%20"))
            || note.text.trim().is_empty()
        {
            return None;
        }
        let text = format!(
            "{}- [{stem}]({}){newline}",
            std::mem::take(&mut gap),
            file.replace(' ', "%20")
        );
        let finding = Finding::at(
            index,
            end,
            Kind::Orphan,
            file,
            format!("does not list `{file}`, so that note is not found"),
        );
        Some(Finding { fix: Some(Fix { span: end..end, text }), ..finding })
    };
    notes.filter_map(orphan).collect()
}

/// What each page repeats, by its position. The pages are in order of genre.
pub(super) fn duplicates(pages: &[&Page]) -> BTreeMap<usize, Vec<Finding>> {
    let mut all = Vec::new();
    for (at, page) in pages.iter().enumerate() {
        let least = if page.genre.is_memory() { ADVICE_LETTERS } else { PROSE_LETTERS };
        let sentences = page.genre.is_memory().then(|| page.sentences()).into_iter().flatten();
        let parts =
            page.passages.iter().map(|it| (*it, false)).chain(sentences.map(|it| (it, true)));
        let parts = parts.filter(|(it, _)| it.letters >= least && page.is_checked_at(it.start));
        all.extend(
            parts.map(|(it, is_sentence)| (it.digest, at, it.start, it.letters, is_sentence)),
        );
    }
    all.sort_unstable();
    all.dedup_by_key(|it| (it.0, it.1, it.2));
    let mut found = BTreeMap::<usize, Vec<Finding>>::new();
    let mut shared = BTreeMap::<(usize, usize), (usize, usize)>::new();
    let mut told = BTreeSet::new();
    for group in all.chunk_by(|a, b| a.0 == b.0).filter(|it| it.len() > 1) {
        let mut repeat = |(at, start): (usize, usize), (other, first): (usize, usize)| {
            let line = Lines::new(&pages[other].text).at(first);
            let place = if at == other {
                format!("line {line}")
            } else {
                format!("{}:{line}", pages[other].file)
            };
            let finding =
                Finding::at(pages[at], start, Kind::Duplicate, "", format!("repeats {place}"));
            let found = found.entry(at).or_default();
            // A passage and each of its sentences are one finding.
            if told.insert((at, start)) {
                found.push(finding);
            }
        };
        // The items of one list may well share a sentence.
        for pair in group.windows(2).filter(|it| it[0].1 == it[1].1 && !it[0].4 && !it[1].4) {
            let (at, first, second) = (pair[0].1, pair[0].2, pair[1].2);
            if is_needless(pages[at], first, second) {
                repeat((at, second), (at, first));
            }
        }
        let mut places: Places = group.iter().map(|it| (it.1, it.2)).collect();
        places.dedup_by_key(|it| it.0);
        for (count, &later) in places.iter().enumerate() {
            let is_loaded = |it: &&(usize, usize)| is_loaded_with(pages[it.0], pages[later.0]);
            if let Some(&first) = places[..count].iter().take(BOILERPLATE).find(is_loaded) {
                repeat(later, first);
            } else if places.len() <= BOILERPLATE {
                for &other in places.iter().filter(|it| it.0 != later.0) {
                    let (letters, start) = shared.entry((later.0, other.0)).or_insert((0, later.1));
                    (*letters, *start) = (*letters + group[0].3, later.1.min(*start));
                }
            }
        }
    }
    let size = |at: usize| pages[at].passages.iter().map(|it| it.letters).sum::<usize>();
    let mut reported = BTreeSet::new();
    for ((at, other), (letters, start)) in shared {
        let (page, richer) = (pages[at], pages[other]);
        // Copies of one name are made on purpose: for each package, language or version.
        let is_meant =
            page.file.file_stem() == richer.file.file_stem() || page.folder() != richer.folder();
        let is_poorer = (size(at), other) < (size(other), at);
        let is_mostly = letters * 10 >= size(at) * 7 && letters >= 3 * PROSE_LETTERS;
        if page.genre == Genre::Guide
            && richer.genre == Genre::Guide
            && !is_meant
            && is_poorer
            && is_mostly
            && reported.insert(at)
        {
            let message =
                format!("{}% of its prose is also in {}", letters * 100 / size(at), richer.file);
            found.entry(at).or_default().push(Finding::at(
                page,
                start,
                Kind::Duplicate,
                richer.file.as_str(),
                message,
            ));
        }
    }
    found
}

/// Whether a page gains nothing by having a passage at both places. A reference may well say the same of
/// several things.
fn is_needless(page: &Page, first: usize, second: usize) -> bool {
    let is_between = |start: usize| first < start && start < second;
    let is_next = !page.passages.iter().any(|it| is_between(it.start))
        && !page.text[first..second].contains(['`', '<', '|']);
    let is_one_section = !page.headings.iter().any(|it| is_between(it.start));
    let is_one_list = page.text[first..second].lines().all(|it| it.starts_with(['-', '*']));
    is_one_section && (is_one_list || is_next)
}

/// Whether Claude Code has always been given one page when it reads another.
fn is_loaded_with(first: &Page, later: &Page) -> bool {
    let is_claudes = |page: &Page| {
        page.genre == Genre::Instructions && name(page.file.as_str()).starts_with("CLAUDE")
    };
    let is_memory = |page: &Page| matches!(page.genre, Genre::Index | Genre::Note);
    let is_rule = later.file.starts_with(".claude/rules") || later.file.starts_with(".forge/rules");
    let is_above = matches!(first.folder(), "" | ".claude");
    (is_claudes(first) && is_above && (is_claudes(later) || is_rule || is_memory(later)))
        || (first.genre == Genre::Note && later.genre == Genre::Note)
}
