//! Measures recall on a model-labelled set, beside plain BM25 and most-recent-first.
//!
//! Every constant of recall, and BM25's cut-offs, are chosen on the tuning set. Of the held-out set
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

fn tuning() -> Vec<Case> {
    cases(include_str!("tuning.txt")).collect()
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

/// A row for Forge and for each baseline.
fn compare(judged: &[Case]) -> String {
    let (lessons, tuning) = (lessons(), tuning());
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
fn the_tuning_set() {
    insta::assert_snapshot!(compare(&tuning()), @"
    Forge: precision 0.89 (139/157), recall 0.91 (139/152), rightly silent 37/50
    BM25, best five: precision 0.14 (145/1000), recall 0.95 (145/152), rightly silent 0/50
    BM25, tuned cut-offs: precision 0.84 (117/139), recall 0.77 (117/152), rightly silent 40/50
    Five most recent: precision 0.00 (1/1000), recall 0.01 (1/152), rightly silent 0/50
    ");
}

#[test]
fn the_held_out_set() {
    let held_out = Vec::from_iter(cases(include_str!("held-out.txt")));
    assert_eq!((lessons().len(), tuning().len(), held_out.len()), (200, 200, 50));
    insta::assert_snapshot!(compare(&held_out), @"
    Forge: precision 0.63 (19/30), recall 0.51 (19/37), rightly silent 7/13
    BM25, best five: precision 0.09 (23/250), recall 0.62 (23/37), rightly silent 0/13
    BM25, tuned cut-offs: precision 0.41 (9/22), recall 0.24 (9/37), rightly silent 8/13
    Five most recent: precision 0.00 (1/250), recall 0.03 (1/37), rightly silent 0/13
    ");
}
