//! What earlier runs say of a new one: where gates failed, which plans were alike, and what spikes showed.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::index::Index;
use crate::lesson::{Id, Lesson, tidy};
use crate::recall::{self, Setting, Situation};
use crate::sources::{self, Block};
use crate::spike::Spike;
use crate::terms;
use crate::votes::{Rated, Standing, Tier};

/// The share of failures above which a system, or a pair of them, is worth a warning.
const RISKY: f32 = 0.3;
/// One task is an anecdote.
const TASKS_NEEDED: usize = 2;
/// How many of each kind of precedent are given, and in how many bytes in all.
const EACH: usize = 3;
const BYTES: usize = 1500;
/// Folders that hold systems, and are none themselves.
const HOLDERS: &str =
    " app apps cmd crates internal lib libs modules packages pkg services src test tests ";

/// The stems of headings that many documents have, whatever they are about.
const FORMS: &str = " accept adversari altern architectur background bundl check consequ context criteria \
    decis evid forg goal introduct note option overview plan rational refer review risk status step summari test wave ";

/// One round of a task's gates.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Round {
    /// The task.
    pub task: String,
    /// The systems that it touched.
    pub systems: BTreeSet<String>,
    /// Each gate, and whether it passed.
    pub gates: Vec<(String, bool)>,
}

/// How the gates have gone for a system, or for a pair.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Risk {
    tasks: BTreeSet<String>,
    results: usize,
    failures: BTreeMap<String, usize>,
}

/// What a project has to go by.
#[derive(Debug, Clone, Default)]
pub struct Record {
    /// Every round of gates.
    pub rounds: Vec<Round>,
    /// The spikes that still hold.
    pub spikes: Vec<Spike>,
    /// Past plans and architecture documents, each with its path.
    pub documents: Vec<(String, String)>,
}

/// The part of a project that a file belongs to: `src/auth/jwt.rs` and `tests/test_auth.py` are `auth`.
pub fn system(path: &str) -> String {
    let name = path.split('/').find(|part| !terms::is_among(part, HOLDERS)).unwrap_or(path);
    let stem = name.split('.').find(|part| !part.is_empty()).unwrap_or(name);
    stem.trim_start_matches("test_").trim_end_matches("_test").to_owned()
}

impl Risk {
    /// The share of its gate results that were failures.
    pub fn rate(&self) -> f32 {
        self.failures.values().sum::<usize>() as f32 / self.results.max(1) as f32
    }

    fn is_notable(&self) -> bool {
        self.tasks.len() >= TASKS_NEEDED && self.rate() > RISKY
    }

    fn add(&mut self, round: &Round) {
        self.tasks.insert(round.task.clone());
        self.results += round.gates.len();
        for (gate, _) in round.gates.iter().filter(|(_, passed)| !passed) {
            *self.failures.entry(gate.clone()).or_default() += 1;
        }
    }

    fn told(&self) -> String {
        let worst =
            self.failures.iter().max_by_key(|(_, count)| **count).map_or("", |(gate, _)| gate);
        let failed: usize = self.failures.values().sum();
        format!(
            "{failed} of {} gate results failed in {} tasks, most often {worst}",
            self.results,
            self.tasks.len()
        )
    }
}

/// A line for each risky system that is `wanted`, the riskiest first, and for each pair with one of
/// them that fails more often together than either does in all.
pub fn risks(rounds: &[Round], wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let mut alone = BTreeMap::<&str, Risk>::new();
    let mut pairs = BTreeMap::<(&str, &str), Risk>::new();
    for round in rounds {
        for (at, a) in round.systems.iter().enumerate() {
            alone.entry(a).or_default().add(round);
            for b in round.systems.iter().skip(at + 1).filter(|b| wanted(a) || wanted(b)) {
                pairs.entry((a, b)).or_default().add(round);
            }
        }
    }
    let worst = |mut found: Vec<(String, &Risk)>| {
        found.retain(|(_, risk)| risk.is_notable());
        found.sort_by(|a, b| b.1.rate().total_cmp(&a.1.rate()));
        Vec::from_iter(
            found.iter().take(EACH).map(|(subject, risk)| format!("{subject}: {}.", risk.told())),
        )
    };
    let systems = alone.iter().filter(|(name, _)| wanted(name));
    let together =
        pairs.iter().filter(|((a, b), risk)| risk.rate() > alone[a].rate().min(alone[b].rate()));
    [
        worst(systems.map(|(name, risk)| (format!("`{name}` is risky"), risk)).collect()),
        worst(
            together
                .map(|((a, b), risk)| (format!("`{a}` and `{b}` fail together"), risk))
                .collect(),
        ),
    ]
    .concat()
}

impl Record {
    /// What bears on a task with these words and files. `told` is what the agent is given besides.
    pub fn brief(&self, text: &str, paths: &[&str], told: &str, now: Timestamp) -> String {
        let (named, touched) =
            (terms::set(text), BTreeSet::from_iter(paths.iter().map(|path| system(path))));
        let is_wanted = |system: &str| {
            let own = terms::set(system);
            touched.contains(system)
                || (own.iter().any(|it| !terms::is_common(it)) && own.is_subset(&named))
        };
        let spikes =
            self.spikes.iter().filter(|spike| !told.contains(&spike.assumption)).map(|spike| {
                let verdict = spike.showing.word();
                let line = format!("A spike {verdict} \"{}\": {}", spike.assumption, spike.seen);
                (
                    line,
                    Lesson {
                        when: spike.assumption.clone(),
                        tags: spike.tool.iter().cloned().collect(),
                        ..Lesson::default()
                    },
                )
            });
        let sections = self.documents.iter().flat_map(|(path, markdown)| sections(path, markdown));
        let mut cited = BTreeSet::new();
        let mut documents = relevant(sections, text, now);
        documents.retain(|line| cited.insert(line.split(',').next().map(str::to_owned)));
        let lines = relevant(spikes, text, now)
            .into_iter()
            .take(EACH)
            .chain(risks(&self.rounds, is_wanted));
        let mut brief = String::new();
        for line in lines.chain(documents.into_iter().take(EACH)) {
            if brief.len() + line.len() < BYTES {
                brief.extend(["- ", &line, "\n"]);
            }
        }
        if brief.is_empty() { brief } else { format!("[Forge] Precedent:\n{brief}") }
    }
}

/// Each section of a document, as a pointer to it and as something to be recalled.
fn sections(path: &str, markdown: &str) -> Vec<(String, Lesson)> {
    let mut sections: Vec<(String, Lesson)> = Vec::new();
    for (kind, text) in sources::blocks(markdown) {
        let is_form = || {
            terms::terms(&text).iter().all(|it| terms::is_among(it, FORMS) || terms::is_common(it))
        };
        if matches!(kind, Block::Heading(_)) && is_form() {
            continue;
        }
        if matches!(kind, Block::Heading(_)) || sections.is_empty() {
            let when = tidy(&text);
            sections.push((
                format!("Read {path}, on \"{when}\"."),
                Lesson { when, ..Lesson::default() },
            ));
        } else if let (Some(task), [(_, first)]) = (text.strip_prefix("Task: "), &mut sections[..])
        {
            // An Evidence Bundle is headed by its commit's subject, and the next task is worded as a task.
            first.when.extend([" ", &tidy(task)]);
        } else if let Some((_, section)) = sections.last_mut().filter(|(_, it)| it.why.len() < 300)
        {
            section.why.extend([&text, " "]);
        }
    }
    sections
}

/// The lines whose subjects bear on a text, by the same measure as lessons.
fn relevant(
    subjects: impl Iterator<Item = (String, Lesson)>,
    text: &str,
    now: Timestamp,
) -> Vec<String> {
    let rated = subjects.map(|(line, lesson)| Rated {
        lesson: Lesson { id: Id(line), ..lesson },
        standing: Standing::new(now),
        tier: Tier::Project,
    });
    let setting = Setting { now, stage: &|| None, project_type: &|| None, covers: &|_, _| false };
    let matches = recall::recall(
        &[Index::of(rated.collect())],
        Situation { text, ..Situation::default() },
        &setting,
    );
    matches.into_iter().map(|it| it.rated.lesson.id.0).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::day;
    use crate::spike::Showing;

    #[test]
    fn only_what_bears_on_the_task_is_given() {
        let round = |task: &str, paths: &str, passed| Round {
            task: task.into(),
            systems: paths.split(' ').map(system).collect(),
            gates: vec![("lint".into(), true), ("review".into(), passed)],
        };
        let record = Record {
            rounds: vec![
                round("a", "src/auth/jwt.rs crates/billing/src/lib.rs", false),
                round("b", "tests/test_auth.py billing/plan.py", false),
                round("c", "billing/tax.py", true),
                round("d", "billing/tax.py", true),
                round("e", "search/index.py", false),
            ],
            spikes: vec![Spike::new(
                "Redis can hold refresh tokens",
                Showing::Confirmed,
                "it did",
                None,
                day(0),
            )],
            documents: vec![
                (
                    "implementations/a.md".into(),
                    "# Rotate refresh tokens\n\nKeep a family id.\n## Plan\n### Adversarial review\n".into(),
                ),
                ("ARCHITECTURE.md".into(), "# Architecture\n\n## Search\n\nOne index.".into()),
            ],
        };
        insta::assert_snapshot!(record.brief("Expire refresh tokens in Redis", &["src/auth/a.rs"], "", day(1)), @r#"
        [Forge] Precedent:
        - A spike confirmed "Redis can hold refresh tokens": it did
        - `auth` is risky: 2 of 4 gate results failed in 2 tasks, most often review.
        - `auth` and `billing` fail together: 2 of 4 gate results failed in 2 tasks, most often review.
        - Read implementations/a.md, on "Rotate refresh tokens".
        "#);
        assert_eq!(record.brief("Review the plan", &[], "", day(1)), "");
        assert_eq!(record.brief("Fix a typo", &["search/index.py"], "", day(1)), "");
    }
}
