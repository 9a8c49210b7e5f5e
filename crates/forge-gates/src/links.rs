//! Finds where source files and commits cite requirements.

use std::collections::BTreeSet;
use std::ops::Range;

use camino::{Utf8Path, Utf8PathBuf};

use crate::catalog::{self, Catalog, Home, Mention};
use crate::id::Id;
use crate::location::Lines;
use crate::source::{self, TestCase};

/// What one source file cites.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FileLinks {
    /// The file.
    pub file: Utf8PathBuf,
    /// Each tag outside tests: a position in the catalog, and its line.
    pub code: Vec<(usize, u32)>,
    /// Its tests, each with the positions that it cites.
    pub tests: Vec<(TestCase, BTreeSet<usize>)>,
    /// IDs that tests cite and nothing defines, with their lines.
    pub dangling: Vec<(Id, u32)>,
    /// IDs that tests cite and several features define, with their lines.
    pub ambiguous: Vec<(Id, u32)>,
    /// The feature that it speaks for.
    pub home: Home,
}

/// A commit whose message may cite requirements, or tasks that serve them.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Commit {
    /// Its abbreviated hash.
    pub hash: String,
    /// Its whole message.
    pub message: String,
    /// The files that it changed.
    pub files: Vec<Utf8PathBuf>,
}

/// Whether a file is prose or a picture, so that an ID in it is talk and not a tag.
pub fn is_document(file: &Utf8Path) -> bool {
    const DOCUMENTS: [&str; 24] = [
        "adoc",
        "doc",
        "docx",
        "dot",
        "drawio",
        "excalidraw",
        "gif",
        "jpeg",
        "jpg",
        "markdown",
        "md",
        "mdc",
        "mdx",
        "mermaid",
        "mmd",
        "odt",
        "org",
        "pdf",
        "png",
        "puml",
        "rst",
        "svg",
        "txt",
        "webp",
    ];
    let build_file =
        file.file_name().is_some_and(|name| name == "CMakeLists.txt" || name == "requirements.txt");
    !build_file
        && file
            .extension()
            .is_some_and(|extension| DOCUMENTS.iter().any(|d| d.eq_ignore_ascii_case(extension)))
}

impl FileLinks {
    /// Reads one file, or gives `None` if it cites nothing.
    pub fn scan(file: &Utf8Path, text: &str, catalog: &Catalog) -> Option<Self> {
        let named_file = catalog.may_occur_in(file.as_str());
        let (home, mentions) = catalog.search_at(&[file], text);
        let mentions = mentions.or(named_file.then(Vec::new))?;
        let within = |span: &Range<usize>| {
            let index = |offset| mentions.partition_point(|mention| mention.span.start < offset);
            index(span.start)..index(span.end)
        };
        // Reading a test in full is slow, so the others are read only if an ID may be in their data.
        let (mut noted, mut others) = (vec![false; mentions.len()], false);
        let mut tests = source::read_tests_where(file, text, |path, notes| {
            notes.iter().for_each(|note| noted[within(note)].fill(true));
            let cites = named_file
                || notes.iter().any(|note| !within(note).is_empty())
                || path.iter().any(|name| catalog.may_occur_in(name));
            others |= !cites;
            cites
        });
        let in_string = |(mention, noted): (&Mention, &bool)| {
            let line = text[..mention.span.start].rsplit('\n').next().unwrap_or_default();
            !noted
                && line.contains(['"', '\'', '`'])
                && !tests.iter().any(|test| test.span.contains(&mention.span.start))
        };
        if others && mentions.iter().zip(&noted).any(in_string) {
            tests = source::read_tests(file, text);
        }
        let mut lines = Lines::new(text);
        let mut links = Self {
            file: file.to_owned(),
            code: Vec::new(),
            tests: Vec::new(),
            dangling: Vec::new(),
            ambiguous: Vec::new(),
            home,
        };
        let mut in_test = noted;
        for test in tests {
            in_test[within(&test.span)].fill(true);
            let mut cited = BTreeSet::new();
            for name in &test.path {
                for mention in catalog.in_name(home, name) {
                    cited.extend(mention.position);
                    if mention.is_ambiguous {
                        links.ambiguous.push((Id::new(&name[mention.span]), test.line));
                    }
                }
            }
            for noted in test.notes.iter().map(|note| &mentions[within(note)]) {
                cited.extend(catalog::lists(text, noted).into_iter().flatten());
                for mention in noted.iter().filter(|mention| mention.position.is_none()) {
                    let list = if mention.is_ambiguous {
                        &mut links.ambiguous
                    } else {
                        &mut links.dangling
                    };
                    list.push((Id::new(&text[mention.span.clone()]), lines.at(mention.span.start)));
                }
            }
            links.tests.push((test, cited));
        }
        for list in [&mut links.dangling, &mut links.ambiguous] {
            list.sort();
            list.dedup();
        }
        if !source::is_test_file(file) {
            let tags = mentions.iter().zip(in_test).filter(|(_, in_test)| !in_test);
            links.code.extend(
                tags.filter_map(|(tag, _)| Some((tag.position?, lines.at(tag.span.start)))),
            );
        }
        Some(links)
    }
}
