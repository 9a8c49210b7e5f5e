//! Finds what became of each test in the changed files, through renames, moves, splits and merges.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use camino::Utf8Path;
use regex::Regex;

use super::{Edit, Version};
use crate::location::Location;
use crate::source::{Assertion, Assertions, TestCase};

/// How alike two tests' words must be for one to be the other under a new name.
const ALIKE: f64 = 0.6;
/// Past this many pairs of unmatched tests, likeness is looked for within each file only.
const MOST_PAIRS: usize = 250_000;

/// A test in one version of a changed file.
pub(super) struct Test<'a> {
    pub file: &'a Version,
    pub case: TestCase,
    /// Which edit it is in.
    edit: usize,
}

/// The tests of the changed files on both sides.
pub(super) struct Written<'a> {
    pub before: Vec<Test<'a>>,
    pub after: Vec<Test<'a>>,
    /// For each test before, the one that it became.
    pub heir: Vec<Option<usize>>,
    /// For each test after, whether it is some test's heir.
    pub inherited: Vec<bool>,
}

impl Test<'_> {
    pub fn name(&self) -> String {
        self.case.path.join(" › ")
    }

    pub fn location(&self) -> Location {
        Location { file: self.file.path.clone(), line: self.case.line }
    }

    /// Its code, without comment lines.
    pub fn code(&self) -> String {
        let lines = self.file.text[self.case.span.clone()].lines().map(str::trim);
        lines
            .filter(|line| !line.starts_with("//") && !line.starts_with("# "))
            .collect::<Vec<_>>()
            .join("\n")
    }

    pub fn assertions(&self) -> &[Assertion] {
        match &self.case.assertions {
            Assertions::Read(found) => found,
            Assertions::Unread => &[],
        }
    }

    pub fn rows(&self) -> impl Iterator<Item = &str> {
        self.case.rows.iter().map(|row| &self.file.text[row.clone()])
    }

    /// The numbers and strings in its code and its tables.
    pub fn literals(&self) -> BTreeSet<String> {
        literals(&self.code()).into_iter().chain(self.rows().flat_map(literals)).collect()
    }

    /// Those, less its title.
    fn values(&self) -> BTreeSet<String> {
        let mut values = self.literals();
        self.case.path.iter().for_each(|title| _ = values.remove(title));
        values
    }

    fn group(&self) -> &[String] {
        self.case.path.split_last().map_or(&[], |(_, group)| group)
    }

    /// The words of its own name that say what it is about.
    fn title(&self) -> BTreeSet<&str> {
        let words = self
            .case
            .path
            .last()
            .into_iter()
            .flat_map(|it| it.split(|c: char| !c.is_alphanumeric()));
        words.filter(|word| word.len() > 1 && !matches!(*word, "test" | "should")).collect()
    }

    fn words(&self) -> BTreeSet<String> {
        let own = self.case.path.last().map_or("", String::as_str);
        let code = self.code().replacen(own, "", 1);
        code.split(|c: char| !(c.is_alphanumeric() || c == '_'))
            .filter(|word| !word.is_empty())
            .map(str::to_owned)
            .collect()
    }
}

/// The numbers, and the contents of the strings, in some code.
pub(super) fn literals(code: &str) -> BTreeSet<String> {
    static LITERAL: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""((?:[^"\\\n]|\\.)*)"|'((?:[^'\\\n]|\\.)*)'|(?-u:\b)([0-9][0-9.]*)"#)
            .expect("the pattern is valid")
    });
    let value = |found: regex::Captures<'_>| {
        found.iter().skip(1).flatten().next().map(|value| value.as_str().to_owned())
    };
    LITERAL.captures_iter(code).filter_map(value).collect()
}

impl<'a> Written<'a> {
    /// Pairs what `find` reads from each file.
    pub fn new(edits: &'a [Edit], find: fn(&Utf8Path, &str) -> Vec<TestCase>) -> Self {
        let read = |side: fn(&'a Edit) -> Option<&'a Version>| -> Vec<_> {
            let files =
                edits.iter().enumerate().filter_map(|(edit, found)| Some((edit, side(found)?)));
            files
                .flat_map(|(edit, file)| {
                    find(&file.path, &file.text).into_iter().map(move |case| Test {
                        file,
                        case,
                        edit,
                    })
                })
                .collect()
        };
        let (before, after) = (read(|edit| edit.before.as_ref()), read(|edit| edit.after.as_ref()));
        let mut written = Self {
            heir: vec![None; before.len()],
            inherited: vec![false; after.len()],
            before,
            after,
        };
        written.pair_by(|test| (test.edit, test.case.path.clone(), test.case.digest));
        // A renamed test may have left its name to a new one.
        written.pair_by(|test| (test.edit, test.group().to_vec(), test.case.digest));
        written.pair_by(|test| (test.edit, test.case.path.clone()));
        written.pair_by(|test| (test.edit, test.case.digest));
        written.pair_by(|test| test.case.digest);
        written.pair_by(|test| (test.edit, test.case.path.last().cloned()));
        written.pair_by(|test| test.case.path.last().cloned());
        written.pair_alike();
        written.pair_merged();
        written.pair_reworked();
        written
    }

    fn orphans(&self) -> Vec<usize> {
        (0..self.before.len()).filter(|&at| self.heir[at].is_none()).collect()
    }

    fn newcomers(&self) -> Vec<usize> {
        (0..self.after.len()).filter(|&at| !self.inherited[at]).collect()
    }

    fn pair(&mut self, before: usize, after: usize) {
        (self.heir[before], self.inherited[after]) = (Some(after), true);
    }

    fn pair_by<K: Ord>(&mut self, key: impl Fn(&Test<'_>) -> K) {
        let mut free: BTreeMap<K, Vec<usize>> = BTreeMap::new();
        self.newcomers()
            .into_iter()
            .rev()
            .for_each(|at| free.entry(key(&self.after[at])).or_default().push(at));
        for before in self.orphans() {
            if let Some(after) = free.get_mut(&key(&self.before[before])).and_then(Vec::pop) {
                self.pair(before, after);
            }
        }
    }

    /// A test that was renamed and edited at once keeps most of its words, and its values: those
    /// are what tell it from its neighbours.
    fn pair_alike(&mut self) {
        let describe = |tests: &[Test<'_>], at: usize| {
            (at, tests[at].edit, tests[at].words(), tests[at].values())
        };
        let orphans: Vec<_> =
            self.orphans().into_iter().map(|at| describe(&self.before, at)).collect();
        let newcomers: Vec<_> =
            self.newcomers().into_iter().map(|at| describe(&self.after, at)).collect();
        let anywhere = orphans.len() * newcomers.len() <= MOST_PAIRS;
        let mut candidates = Vec::new();
        for (before, edit, words, values) in &orphans {
            for (after, _, other_words, other_values) in
                newcomers.iter().filter(|(_, other, ..)| anywhere || other == edit)
            {
                let shared = words.intersection(other_words).count() as f64;
                let likeness = shared / words.len().max(1) as f64;
                let kept = values.intersection(other_values).count();
                let needed = if kept == values.len() && kept > 1 { ALIKE - 0.2 } else { ALIKE };
                let shapes = |test: &Test<'_>| {
                    test.assertions().iter().map(|it| it.shape).collect::<Vec<_>>()
                };
                let same_claims = || shapes(&self.before[*before]) == shapes(&self.after[*after]);
                if likeness >= needed
                    && (kept == values.len() || (kept * 2 > values.len() && same_claims()))
                {
                    candidates.push((likeness, *before, *after));
                }
            }
        }
        candidates.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, before, after) in candidates {
            if self.heir[before].is_none() && !self.inherited[after] {
                self.pair(before, after);
            }
        }
    }

    /// A test that was reworked in its place keeps most of its assertions, or its name but for a word
    /// more or less. What it lost is then judged as if it had kept its name.
    fn pair_reworked(&mut self) {
        for before in self.orphans() {
            let old = &self.before[before];
            let is_reworked = |new: &Test<'_>| {
                let is_kept =
                    |it: &&Assertion| new.assertions().iter().any(|now| now.digest == it.digest);
                let kept = old.assertions().iter().filter(is_kept).count();
                let (was, is) = (old.title(), new.title());
                let shared = was.intersection(&is).count();
                let is_namesake = shared > 1 && shared + 1 >= was.union(&is).count();
                (kept > 1 && kept * 2 > old.assertions().len()) || is_namesake
            };
            let heir = self.newcomers().into_iter().find(|&at| {
                let new = &self.after[at];
                new.edit == old.edit && new.group() == old.group() && is_reworked(new)
            });
            heir.into_iter().for_each(|heir| self.pair(before, heir));
        }
    }

    /// Tests that were merged into one, or into a table, leave all their values in it.
    fn pair_merged(&mut self) {
        let mut earlier: BTreeMap<usize, &Test<'_>> = BTreeMap::new();
        earlier.extend(
            self.heir.iter().zip(&self.before).filter_map(|(heir, test)| Some(((*heir)?, test))),
        );
        let grown = self.after.iter().enumerate().filter(|(at, test)| {
            earlier.get(at).is_none_or(|old| old.case.digest != test.case.digest)
        });
        let hosts: Vec<_> =
            grown.map(|(at, test)| (at, test.edit, test.values(), test.words())).collect();
        for before in self.orphans() {
            let (test, values, words) =
                (&self.before[before], self.before[before].values(), self.before[before].words());
            let holds = |(_, edit, host_values, host_words): &&(
                usize,
                usize,
                BTreeSet<String>,
                BTreeSet<String>,
            )| {
                *edit == test.edit
                    && !values.is_empty()
                    && values.is_subset(host_values)
                    && words.intersection(host_words).count() as f64 >= ALIKE * words.len() as f64
            };
            if let Some((after, ..)) = hosts.iter().find(holds) {
                self.pair(before, *after);
            }
        }
    }
}
