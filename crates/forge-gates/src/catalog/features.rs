//! Works out which feature a text speaks for, where several number their IDs from 1.

use std::collections::{BTreeSet, HashMap};

use camino::{Utf8Path, Utf8PathBuf};

use super::{Catalog, Mention};
use crate::id::{self, Id};

/// What stands before a feature's name when a file says which one it is about.
const LABELS: [&str; 4] = ["eature:", "eature ", "pec:", "specs/"];

/// The feature that a text belongs to, if any.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Home(Option<usize>);

impl Home {
    /// No feature.
    pub const NONE: Self = Self(None);
}

#[derive(Debug, Clone, Default)]
pub(super) struct Features {
    /// By name, in lower case.
    homes: HashMap<String, Home>,
    /// By the number that a name starts with, and by the words after it. `None` if two share one.
    aliases: HashMap<String, Option<Home>>,
    /// The families that each defines.
    families: Vec<BTreeSet<String>>,
    /// The families in which two features have the same ID.
    contested: BTreeSet<String>,
    /// The files that tasks name. `None` if the tasks of two features do.
    claims: HashMap<Utf8PathBuf, Option<Home>>,
    has_numbers: bool,
}

impl Features {
    pub(super) fn enter(&mut self, id: &Id) -> Home {
        self.has_numbers |= !id.local().contains(char::is_alphabetic);
        let Some(name) = id.feature().map(str::to_lowercase) else { return Home::NONE };
        let home = *self.homes.entry(name).or_insert_with_key(|name| {
            let home = Home(Some(self.families.len()));
            self.families.push(BTreeSet::new());
            let words = name.trim_start_matches(|c: char| c.is_ascii_digit());
            for alias in [name[..name.len() - words.len()].to_owned(), id::slug(words)] {
                claim(self.aliases.entry(alias).or_insert(Some(home)), home);
            }
            self.aliases.remove("");
            home
        });
        home.0.into_iter().for_each(|at| _ = self.families[at].insert(id.family().to_owned()));
        home
    }

    pub(super) fn contest(&mut self, family: &str) {
        self.contested.insert(family.to_owned());
    }

    /// Whether any ID is a bare number.
    pub(super) fn has_numbers(&self) -> bool {
        self.has_numbers
    }

    /// Whether a feature numbers this family for itself, so that another's IDs are none of its own.
    pub(super) fn counts_apart(&self, home: Home, family: &str) -> bool {
        self.contested.contains(family)
            && home.0.is_some_and(|at| self.families[at].contains(family))
    }

    pub(super) fn named(&self, name: &str) -> Option<Home> {
        let name = name.to_lowercase();
        self.homes.get(&name).copied().or_else(|| *self.aliases.get(&name)?)
    }

    /// The feature whose name ends a text: `001-login/`, `001:` or `001-login `.
    pub(super) fn before(&self, text: &str) -> Option<Home> {
        let rest = text.trim_end_matches([' ', '/', ':', '#']);
        if self.contested.is_empty() || rest.len() == text.len() {
            return None;
        }
        let name = &rest[rest.trim_end_matches(is_in_name).len()..];
        // Before a space, a name of one word is as likely to be just a word.
        (name.contains('-') || !text.ends_with(' ')).then(|| self.named(name))?
    }

    /// The feature whose name stands after a label, as in `Feature: login` or `specs/001-login/`.
    fn labelled<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Home> {
        LABELS.iter().flat_map(move |label| {
            memchr::memmem::find_iter(text.as_bytes(), label).filter_map(move |at| {
                let rest = text[at + label.len()..].trim_start_matches([' ', '*', '`']);
                self.named(rest.split(|c| !is_in_name(c)).next()?)
            })
        })
    }

    /// The features that a folder or the file is named after: `login/`, `test_login.py`.
    fn in_path<'a>(&'a self, path: &'a Utf8Path) -> impl Iterator<Item = Home> {
        path.iter().filter_map(|part| {
            let name = id::slug(part.split('.').next()?);
            self.named(name.trim_start_matches("test-").trim_end_matches("-test"))
        })
    }
}

impl Catalog {
    /// The feature with this name.
    pub fn home(&self, feature: Option<&str>) -> Home {
        feature.and_then(|name| self.features.named(name)).unwrap_or(Home::NONE)
    }

    /// Notes that a feature's task names a file, which then speaks for that feature.
    pub fn claim(&mut self, feature: Option<&str>, file: &Utf8Path) {
        let home = self.home(feature);
        if home != Home::NONE {
            claim(self.features.claims.entry(file.to_owned()).or_insert(Some(home)), home);
        }
    }

    /// The mentions in a file or a commit's message, and the feature that it speaks for: the only
    /// one that it names, or else whose tasks name its files, or else that they are named after.
    pub(crate) fn search_at(
        &self,
        files: &[&Utf8Path],
        text: &str,
    ) -> (Home, Option<Vec<Mention>>) {
        let (features, found) = (&self.features, self.search(Home::NONE, text));
        let is_silent =
            found.is_none() && !files.iter().any(|file| self.may_occur_in(file.as_str()));
        if features.contested.is_empty() || is_silent {
            return (Home::NONE, found);
        }
        let qualifiers = || found.iter().flatten().map(|mention| mention.qualifier);
        let named: BTreeSet<_> = qualifiers().filter(|&home| home != Home::NONE).collect();
        let claimed = || files.iter().filter_map(|&file| *features.claims.get(file)?).collect();
        let clues: [&dyn Fn() -> BTreeSet<Home>; 4] =
            [&|| named.clone(), &|| features.labelled(text).collect(), &claimed, &|| {
                files.iter().flat_map(|file| features.in_path(file)).collect()
            }];
        let homes = clues.iter().map(|clue| clue()).find(|homes| !homes.is_empty());
        match homes.filter(|homes| homes.len() == 1).and_then(|homes| homes.first().copied()) {
            Some(home) if qualifiers().any(|named| named == Home::NONE) => {
                (home, self.search(home, text))
            }
            home => (home.unwrap_or(Home::NONE), found),
        }
    }
}

fn claim(owner: &mut Option<Home>, home: Home) {
    *owner = owner.filter(|&earlier| earlier == home);
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || c == '-' || c == '_'
}
