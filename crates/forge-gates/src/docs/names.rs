//! Judges the paths and symbols that a doc names. Docs name much that was never the project's, so only
//! what history shows it to have had is reported.

use super::history::{definition, is_sample};
use super::page::Mention;
use super::scripts::Runner;
use super::tree::{ancestors, extension, join, name, relative};
use super::{Kind, Loss, Page, Survey, Suspect};
use crate::prose::Folded;
use crate::source::is_program;

/// The endings by which a name with no slash is taken for a file's.
const ENDINGS: &str = "rs py pyi ts tsx js jsx mjs cjs go java kt rb php c h cc cpp cs swift sh ps1 md mdx rst toml json yaml yml txt cfg ini sql proto vue svelte";
/// What files in any project are called.
const COMMON: &str = "readme index main mod lib app cli config conf settings setup utils util types test tests \
    server client api models schema __init__ __main__ package requirements build install script example \
    conftest manage tox mypy pytest tsconfig pyproject cargo docker-compose license changelog contributing";
/// What says that a file is the reader's own, or one to be made.
const READERS: [&str; 17] = [
    "your",
    "create*",
    "creating",
    "generate*",
    "add a",
    "new file",
    "named",
    "called",
    "save*",
    "written to",
    "writes",
    "output*",
    "e g",
    "for example",
    "such as",
    "like",
    "if",
];

impl Survey<'_> {
    pub(super) fn path(&self, page: &Page, mention: &Mention) -> Option<Suspect> {
        let written = &page.text[mention.span.clone()];
        let within = match written.starts_with('/') {
            true => written.strip_prefix(self.tree.root)?.strip_prefix('/')?,
            false => written.trim_start_matches("./"),
        };
        let path = within.trim_end_matches('/');
        let folder = if page.file.is_absolute() { "" } else { page.folder() };
        let places = || ancestors(folder).filter_map(|base| Some((base, join(base, path)?)));
        if self.tree.ending(path).is_some() || places().any(|(_, it)| self.tree.has(&it)) {
            return None;
        }
        let exact = places()
            .find_map(|(base, it)| Some((Some(base), self.history.path(&it, self.tree)?, it)));
        let is_own = page.is_for_contributors();
        let is_plain = is_common(path) && path.matches('/').count() < 2
            || !path.contains('/') && extension(path).is_none();
        let (base, loss, place) = exact.or_else(|| {
            let is_telling = !is_plain
                && extension(path).is_some()
                && (path.contains('/') || (is_own && is_program(path.into())));
            let place = is_telling
                .then(|| self.history.paths_ending(path.into()).find(|it| !is_sample(it)))??;
            Some((None, self.history.path(place, self.tree)?, place.to_owned()))
        })?;
        let is_readers = is_plain || is_placeholder(path) || page.sentence(mention).has(&READERS);
        let is_setting = !path.contains('/') && (path.starts_with('.') || !is_program(path.into()));
        let is_example =
            !path.contains('/') && page.sentence(mention).has(&["example*", "e g", "naming"]);
        if (!is_own && (is_readers || is_setting)) || is_example || page.looks_back(mention) {
            return None;
        }
        let respell = |now: &String| match base {
            // The same number of parts, or else all of them.
            None if !path.contains('/') => name(now).to_owned(),
            Some(base) if now.starts_with(&format!("{base}/")) || path.starts_with("../") => {
                relative(base, now)
            }
            _ => now.clone(),
        };
        let start = mention.span.end - within.len();
        // Of several lost files that end alike, any may be meant.
        let is_sure = base.is_some() || self.history.paths_ending(path.into()).nth(1).is_none();
        let fix = loss.successor.as_ref().filter(|_| is_sure).map(respell);
        let message = format!("`{written}` {}", loss.fate("moved to"));
        // Code that still names it may well make it, or look for it in another project.
        let word = (fix.is_none() || !path.contains('/') || extension(path).is_none())
            .then(|| within.to_owned());
        let suspect = Suspect::new(page, &mention.span, Kind::Path, message);
        Some(Suspect {
            word,
            path: Some(place),
            ..suspect.lost(Some(loss)).fixed(start..start + path.len(), fix)
        })
    }

    pub(super) fn symbol(&self, page: &Page, mention: &Mention) -> Option<Suspect> {
        let symbol = &page.text[mention.span.clone()];
        let loss = self.history.symbol(symbol)?;
        let is_example =
            page.text.lines().any(|line| line.contains(symbol) && definition(line) == Some(symbol));
        if is_example
            || is_placeholder(symbol)
            || page.looks_back(mention)
            || self.has_left(page, &loss)
        {
            return None;
        }
        let (message, successor) =
            (format!("`{symbol}` {}", loss.fate("was renamed to")), loss.successor.clone());
        let suspect = Suspect::new(page, &mention.span, Kind::Symbol, message).lost(Some(loss));
        Some(Suspect {
            word: Some(symbol.to_owned()),
            successor: successor.clone(),
            ..suspect.fixed(mention.span.clone(), successor)
        })
    }

    /// Whether a page imports from another project a name that went in the same commit. Then the code
    /// lives on there.
    fn has_left(&self, page: &Page, loss: &Loss) -> bool {
        let is_foreign = |line: &&str| {
            let mut words = line.split_whitespace();
            let source = match words.next() {
                Some("use" | "from") => words.next().and_then(|it| it.split([':', '.']).next()),
                Some("import") => line.split(['"', '\'']).nth(1).map(name),
                _ => None,
            };
            let is_here = |it: &str| {
                matches!(it, "" | "crate" | "super")
                    || self.scripts.is_package(it)
                    || self.has_script(Runner::Cargo, it)
                    || !self.tree.called(it).is_empty()
            };
            source.is_some_and(|it| !is_here(it) && !is_here(&it.replace('_', "-")))
        };
        let mut names = page
            .text
            .lines()
            .filter(is_foreign)
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric() && c != '_'));
        names.any(|it| self.history.symbol(it).is_some_and(|other| other.commit == loss.commit))
    }
}

/// The path in a piece of code, less any line number or test name, and up to any wildcard.
pub(super) fn as_path(code: &str) -> Option<&str> {
    let mut path = code.split([':', '#']).next().filter(|_| !code.contains("://"))?;
    if let Some(at) = path.find('*') {
        path = &path[..=path[..at].rfind('/')?];
    }
    let is_plain = path.chars().all(|it| it.is_alphanumeric() || "/._-[]+".contains(it));
    let is_file = || extension(path).is_some_and(|own| ENDINGS.split(' ').any(|it| it == own));
    (is_plain && path.contains(char::is_alphabetic) && (path.contains('/') || is_file()))
        .then_some(path)
}

/// The telling names in `a::b` or `a.b`.
pub(super) fn symbols(code: &str) -> impl Iterator<Item = &str> {
    let code = code.trim_start_matches('@').trim_end_matches('!');
    let is_name = code.bytes().all(|it| it.is_ascii_alphanumeric() || b"_.:#".contains(&it));
    code.split(['.', ':', '#']).filter(move |it| is_name && is_telling(it))
}

/// Whether a name is made of several words, so that it is not a word as well.
pub(super) fn is_telling(name: &str) -> bool {
    let has_hump = name
        .as_bytes()
        .windows(2)
        .any(|it| it[0].is_ascii_lowercase() && it[1].is_ascii_uppercase());
    name.len() >= 6 && !name.ends_with("__") && (has_hump || name.trim_matches('_').contains('_'))
}

/// Whether a file has a name that files in any project have.
pub(super) fn is_common(path: &str) -> bool {
    let stem = name(path).split('.').next().unwrap_or_default();
    COMMON.split(' ').any(|it| it.eq_ignore_ascii_case(stem))
}

/// Whether a name stands for any name.
pub(super) fn is_placeholder(name: &str) -> bool {
    const WORDS: [&str; 14] = [
        "path to", "foo*", "bar", "baz", "my", "your", "xxx*", "nnn*", "yyyy*", "link", "url",
        "filename", "todo", "some",
    ];
    Folded::new(name).has(&WORDS) || name.starts_with("My")
}
