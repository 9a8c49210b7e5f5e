//! Measures recall on a model-labelled set, beside plain BM25 and most-recent-first.
//!
//! Every constant of recall, and BM25's cut-offs, are chosen on the tuning half. Of the held-out half
//! only the totals are ever printed.

use std::collections::BTreeSet;

use forge_memory::index::Index;
use forge_memory::lesson::{Id, Lesson};
use forge_memory::recall::{Budget, Setting, Situation, recall};
use forge_memory::votes::{Rated, Standing, Tier};
use jiff::Timestamp;

const NOW: Timestamp = Timestamp::UNIX_EPOCH;

struct Case {
    wanted: BTreeSet<String>,
    text: &'static str,
}

#[derive(Default)]
struct Totals {
    right: usize,
    given: usize,
    wanted: usize,
    /// Of the situations that should recall nothing: how many did so, and how many there are.
    silent: (usize, usize),
}

fn rows(text: &'static str) -> impl Iterator<Item = Vec<&'static str>> {
    text.lines().filter(|line| !line.starts_with('#')).map(|line| line.split(" | ").collect())
}

fn lessons() -> Vec<Lesson> {
    let lesson = |row: Vec<&str>| Lesson {
        id: Id(row[0].into()),
        when: row[1].into(),
        rule: row[2].into(),
        tags: row[3].split(' ').map(str::to_owned).collect(),
        ..Lesson::default()
    };
    rows(include_str!("lessons.txt")).map(lesson).collect()
}

fn cases(text: &'static str) -> impl Iterator<Item = Case> {
    rows(text).map(|row| Case {
        wanted: row[0].split(' ').filter(|key| *key != "-").map(str::to_owned).collect(),
        text: row[1],
    })
}

/// The tuning half, and the held-out one.
fn halves() -> [Vec<Case>; 2] {
    [0, 1].map(|first| cases(include_str!("situations.txt")).skip(first).step_by(2).collect())
}

fn forge(lessons: &[Lesson]) -> impl Fn(&str) -> Vec<String> + use<> {
    let rated = |lesson| Rated { lesson, standing: Standing::new(NOW), tier: Tier::Project };
    let indexes = [Index::of(lessons.iter().cloned().map(rated).collect())];
    move |text| {
        let setting =
            Setting { now: NOW, stage: &|| None, project_type: &|| None, covers: &|_, _| false };
        let matches = recall(&indexes, Situation { text, ..Situation::default() }, &setting);
        Budget::default().fit(matches).0.into_iter().map(|it| it.rated.lesson.id.0).collect()
    }
}

/// Okapi BM25 over lower-case words, with k1 = 1.2 and b = 0.75: the five best, with their scores.
fn bm25(lessons: &[Lesson]) -> impl Fn(&str) -> Vec<(String, f32)> {
    let words = |text: &str| {
        let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
        Vec::from_iter(words.map(str::to_lowercase))
    };
    let texts = Vec::from_iter(
        lessons.iter().map(|it| words(&format!("{} {} {}", it.when, it.rule, it.tags.join(" ")))),
    );
    let size = texts.len() as f32;
    let mean = texts.iter().map(Vec::len).sum::<usize>() as f32 / size;
    move |query| {
        let mut scores = Vec::from_iter(lessons.iter().map(|it| (it.id.0.clone(), 0.0_f32)));
        for word in BTreeSet::from_iter(words(query)) {
            let counts = Vec::from_iter(
                texts.iter().map(|text| text.iter().filter(|it| **it == word).count() as f32),
            );
            let holders = counts.iter().filter(|count| **count > 0.0).count() as f32;
            let rarity = ((size - holders + 0.5) / (holders + 0.5)).ln_1p();
            for ((score, count), text) in scores.iter_mut().zip(counts).zip(&texts) {
                score.1 +=
                    rarity * count * 2.2 / (count + 1.2 * (0.25 + 0.75 * text.len() as f32 / mean));
            }
        }
        scores.sort_by(|a, b| b.1.total_cmp(&a.1));
        scores.truncate(5);
        scores
    }
}

impl Totals {
    fn of(cases: &[Case], choose: impl Fn(&str) -> Vec<String>) -> Self {
        let mut totals = Self::default();
        for case in cases {
            let given = choose(case.text);
            totals.right += given.iter().filter(|key| case.wanted.contains(*key)).count();
            totals.given += given.len();
            totals.wanted += case.wanted.len();
            totals.silent.0 += usize::from(case.wanted.is_empty() && given.is_empty());
            totals.silent.1 += usize::from(case.wanted.is_empty());
        }
        totals
    }

    fn precision(&self) -> f32 {
        self.right as f32 / self.given.max(1) as f32
    }

    fn recall(&self) -> f32 {
        self.right as f32 / self.wanted as f32
    }

    fn f1(&self) -> f32 {
        2.0 * self.right as f32 / (self.given + self.wanted) as f32
    }

    fn row(&self, name: &str) -> String {
        let Self { right, given, wanted, silent: (silent, idle) } = self;
        let (precision, recall) = (self.precision(), self.recall());
        format!(
            "{name}: precision {precision:.2} ({right}/{given}), recall {recall:.2} ({right}/{wanted}), rightly silent {silent}/{idle}\n"
        )
    }
}

#[test]
fn the_tuning_half() {
    let (choose, [tuning, _]) = (forge(&lessons()), halves());
    let misses = tuning.iter().filter_map(|case| {
        let given = BTreeSet::from_iter(choose(case.text));
        (given != case.wanted).then(|| format!("{given:?} for {:?}: {}\n", case.wanted, case.text))
    });
    insta::assert_snapshot!(Totals::of(&tuning, &choose).row("Forge") + &String::from_iter(misses), @r#"
    Forge: precision 0.94 (33/35), recall 0.89 (33/37), rightly silent 13/13
    {"jv-format", "rs-mutex"} for {"rs-mutex"}: error: future cannot be sent between threads safely. MutexGuard<'_, State> is not Send, and is used across an await
    {} for {"tf-rename"}: Refactor the Terraform so that the bucket and its policy live in a storage module
    {"au-hash", "au-reset"} for {"au-hash"}: Implement signup: take an email and password and store the new user
    {} for {"au-state"}: Let users log in with Google using OAuth
    {} for {"pay-stock"}: Two people bought the last item at the same time and the inventory went to -1
    {} for {"pd-zip"}: After read_csv the zip codes like 02134 turn into 2134
    "#);
}

/// A row for Forge and for each baseline.
fn compare(judged: &[Case]) -> String {
    let (lessons, [tuning, _]) = (lessons(), halves());
    let score = bm25(&lessons);
    let scored = std::collections::BTreeMap::from_iter(
        tuning.iter().chain(judged).map(|it| (it.text, score(it.text))),
    );
    let cut = |cases: &[Case], (floor, share): (f32, f32)| {
        Totals::of(cases, |text| {
            let best = &scored[text];
            best.iter()
                .filter(|it| it.1 > floor && it.1 >= share * best[0].1)
                .map(|it| it.0.clone())
                .collect()
        })
    };
    let grid = (0..60)
        .flat_map(|floor| (0..=10).map(move |share| (floor as f32 / 2.0, share as f32 / 10.0)));
    let tuned =
        grid.max_by(|a, b| cut(&tuning, *a).f1().total_cmp(&cut(&tuning, *b).f1())).unwrap();
    let latest = |_: &str| lessons.iter().rev().take(5).map(|it| it.id.0.clone()).collect();
    let ours = Totals::of(judged, forge(&lessons));
    let table = [
        ours.row("Forge"),
        cut(judged, (0.0, 0.0)).row("BM25, best five"),
        cut(judged, tuned).row("BM25, tuned cut-offs"),
        Totals::of(judged, latest).row("Five most recent"),
    ];
    table.concat()
}

#[test]
fn the_held_out_half() {
    let [tuning, held_out] = halves();
    assert_eq!((lessons().len(), tuning.len(), held_out.len()), (200, 50, 50));
    insta::assert_snapshot!(compare(&held_out), @"
    Forge: precision 0.76 (26/34), recall 0.68 (26/38), rightly silent 12/13
    BM25, best five: precision 0.14 (35/250), recall 0.92 (35/38), rightly silent 0/13
    BM25, tuned cut-offs: precision 0.68 (26/38), recall 0.68 (26/38), rightly silent 9/13
    Five most recent: precision 0.00 (0/250), recall 0.00 (0/38), rightly silent 0/13
    ");
}

#[test]
fn the_situations_written_later() {
    insta::assert_snapshot!(compare(&Vec::from_iter(cases(include_str!("later.txt")))), @"
    Forge: precision 0.92 (70/76), recall 0.91 (70/77), rightly silent 20/24
    BM25, best five: precision 0.15 (74/500), recall 0.96 (74/77), rightly silent 0/24
    BM25, tuned cut-offs: precision 0.72 (66/92), recall 0.86 (66/77), rightly silent 15/24
    Five most recent: precision 0.00 (1/500), recall 0.01 (1/77), rightly silent 0/24
    ");
}
