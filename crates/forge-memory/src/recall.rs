//! Chooses the few lessons that bear on a situation. Choosing none is the usual answer.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::gist::Gist;
use crate::index::{Card, Index, Term};
use crate::lesson::{Id, Lesson};
use crate::terms::Word;
use crate::votes::{Rated, State, Tier, Vote};
use crate::{failure, terms};

/// The least relevance, and the least score, at which a lesson is recalled.
pub const FLOOR: f32 = 0.5;
/// The support at which relevance is a half.
const HALF: f32 = 2.1;
/// What it adds to have named one of a lesson's tags.
const ON_SUBJECT: f32 = 0.3;
/// After the best match by words, another needs this share of its support, or else this much from
/// words that no better match has used.
const RUNNER_UP: f32 = 0.9;
const OWN_SUPPORT: f32 = 1.5 * HALF;
/// A long text is matched a passage at a time, or its words would meet every lesson by chance.
const PASSAGE: usize = 32;
const MAX_TERMS: usize = 400;
const MAX_TEXT_BYTES: usize = 16 << 10;
/// What a match by path, and a standing lesson, count for.
const BY_PATH: f32 = 0.9;
const BY_STANDING: f32 = 0.75;
const HEADING: &str = "[Forge] Lessons from earlier work:\n";

/// What is going on.
#[derive(Clone, Copy, Default)]
pub struct Situation<'a> {
    /// The task, the prompt or the stage, in words.
    pub text: &'a str,
    /// What a command that has just failed printed.
    pub error: &'a str,
    /// The files that are about to change, from the project's root.
    pub paths: &'a [&'a str],
    /// Whether an agent is starting, and so has none of the standing lessons.
    pub is_opening: bool,
}

/// What a situation is judged in. The stage and type are asked for only when a lesson depends on them.
pub struct Setting<'a> {
    /// The time.
    pub now: Timestamp,
    /// The stage being worked, if there is a pipeline.
    pub stage: &'a dyn Fn() -> Option<u8>,
    /// The type of the project, if it is known.
    pub project_type: &'a dyn Fn() -> Option<String>,
    /// Whether some globs cover a path.
    pub covers: &'a dyn Fn(&[String], &str) -> bool,
}

/// How much may be shown at once.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Budget {
    /// How many lessons.
    pub lessons: usize,
    /// How many tokens, at a cautious three bytes each.
    pub tokens: usize,
}

/// Why a lesson bears on a situation.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Cue {
    /// The error that it came from has returned.
    Error,
    /// It is about this file.
    Path(String),
    /// It shares these terms.
    Words(Vec<String>),
    /// It was written for every conversation.
    Standing,
}

/// A lesson that bears on a situation.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    /// The lesson.
    pub rated: Rated,
    /// Why.
    pub cue: Cue,
    /// How closely, from 0 to 1.
    pub relevance: f32,
    /// Relevance × weight × decay.
    pub score: f32,
}

/// What an outcome needs to know of a lesson that was shown.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shown {
    /// Which.
    pub id: Id,
    /// Whose.
    pub tier: Tier,
    /// The failure that it should prevent. May be empty.
    pub failure: String,
}

/// What to tell an agent.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Brief {
    /// The words, which are usually none.
    pub text: String,
    /// The lessons in it that the outcome may vote on.
    pub shown: Vec<Shown>,
}

impl Default for Budget {
    fn default() -> Self {
        Self { lessons: 5, tokens: 500 }
    }
}

/// The lessons that bear on a situation, the best first.
pub fn recall(indexes: &[Index], situation: Situation<'_>, setting: &Setting<'_>) -> Vec<Match> {
    let line = failure::telling_line(situation.error).unwrap_or_default();
    let text = &situation.text[..situation.text.floor_char_boundary(MAX_TEXT_BYTES)];
    let mut words = terms::words(&[text, &line].join(" "));
    words.truncate(MAX_TERMS);
    let holds_now = |stages: &[u8]| {
        stages.is_empty() || (setting.stage)().is_none_or(|stage| stages.contains(&stage))
    };
    let holds = |lesson: &Lesson| {
        let is_ours =
            |kind: String| lesson.project_types.iter().any(|it| it.eq_ignore_ascii_case(&kind));
        holds_now(&lesson.stages)
            && (lesson.project_types.is_empty() || (setting.project_type)().is_none_or(is_ours))
    };
    let cards = indexes.iter().flat_map(|index| {
        let mut numbers = BTreeSet::from_iter(
            index.by_terms(&words.iter().flat_map(Word::terms).map(String::as_str).collect()),
        );
        for path in situation.paths {
            numbers.extend(index.by_path(path, |globs| (setting.covers)(globs, path)));
        }
        if situation.is_opening {
            numbers.extend(index.standing(holds_now, 20));
        }
        numbers.into_iter().filter_map(|number| index.card(number))
    });
    let cards = Vec::from_iter(cards.filter(|card| holds(&card.rated.lesson)));
    let active = cards.iter().filter(|card| card.rated.state(setting.now) == State::Active);
    let judged = active.filter_map(|card| {
        let (cue, relevance, shared) = judge(card, &words, situation, setting)?;
        let standing = &card.rated.standing;
        let score = relevance * standing.strength() * standing.decay(setting.now);
        (relevance.min(score) >= FLOOR && !is_overruled(&card.rated, &cards))
            .then(|| (Match { rated: card.rated.clone(), cue, relevance, score }, shared))
    });
    let mut matches = without_near_misses(judged.collect());
    // What bears on this very work comes before what is said in every conversation.
    let is_standing = |it: &Match| it.cue == Cue::Standing;
    matches.sort_by(|a, b| is_standing(a).cmp(&is_standing(b)).then(b.score.total_cmp(&a.score)));
    matches
}

/// What a passage shares with a lesson.
struct Shared<'a> {
    terms: Vec<&'a Term>,
    /// How much of the lesson's own situation that is.
    coverage: f32,
    /// What the terms' weights are multiplied by.
    gain: f32,
}

fn judge<'a>(
    card: &'a Card,
    words: &[Word],
    situation: Situation<'_>,
    setting: &Setting<'_>,
) -> Option<(Cue, f32, Option<Shared<'a>>)> {
    let lesson = &card.rated.lesson;
    if !situation.error.is_empty() {
        if failure::recurs(&lesson.failure, situation.error) {
            return Some((Cue::Error, 1.0, None));
        }
        // The fix of a similar error is usually no fix for this one.
        if lesson.source.is_fix() {
            return None;
        }
    }
    let covered = |path: &&&str| !lesson.paths.is_empty() && (setting.covers)(&lesson.paths, path);
    if let Some(path) = situation.paths.iter().find(covered) {
        return Some((Cue::Path((*path).to_owned()), BY_PATH, None));
    }
    let starts = (0..words.len().saturating_sub(PASSAGE / 2).max(1)).step_by(PASSAGE / 2);
    let passages =
        starts.map(|start| Shared::of(card, &words[start..words.len().min(start + PASSAGE)]));
    let shared = passages.max_by(|a, b| a.support().total_cmp(&b.support()))?;
    let relevance = shared.support() / (shared.support() + HALF);
    let stands = situation.is_opening && lesson.is_standing() && card.rated.tier == Tier::Project;
    Some(match stands {
        true => (Cue::Standing, BY_STANDING + (1.0 - BY_STANDING) * relevance, None),
        false => (
            Cue::Words(shared.terms.iter().map(|it| it.text.clone()).collect()),
            relevance,
            Some(shared),
        ),
    })
}

impl<'a> Shared<'a> {
    /// One shared word is chance, unless it is all that either says.
    fn of(card: &'a Card, passage: &[Word]) -> Self {
        let find = |text: &String| card.terms.binary_search_by(|term| term.text.cmp(text)).ok();
        // A name that matches as a whole does not count again in its parts.
        let found = passage.iter().flat_map(|word| match find(&word.whole) {
            Some(at) => vec![at],
            None => word.parts.iter().filter_map(find).collect(),
        });
        let terms =
            Vec::from_iter(BTreeSet::from_iter(found).into_iter().map(|at| &card.terms[at]));
        let cues = Vec::from_iter(card.terms.iter().filter(|term| term.is_cue && !term.is_part));
        let met: f32 = terms.iter().filter(|term| term.is_cue).map(|term| term.weight).sum();
        let coverage =
            (met / cues.iter().map(|term| term.weight).sum::<f32>().max(f32::EPSILON)).min(1.0);
        let focus = terms.len() as f32 / passage.len().max(1) as f32;
        let subject = if terms.iter().any(|term| term.is_tag) { ON_SUBJECT } else { 0.0 };
        let is_chance = terms.len() < 2 && passage.len() > 1 && (cues.len() > 1 || met == 0.0);
        Self {
            terms,
            coverage,
            gain: if is_chance { 0.0 } else { 1.0 + coverage + focus + subject },
        }
    }

    fn support(&self) -> f32 {
        self.support_beyond(&BTreeSet::new())
    }

    fn support_beyond(&self, used: &BTreeSet<&str>) -> f32 {
        let own = self.terms.iter().filter(|term| !used.contains(&*term.text));
        own.map(|term| term.weight).sum::<f32>() * self.gain
    }
}

/// Drops each match by words that a better one explains. A task with two subjects still recalls a
/// lesson for each, and so does one that is the very situation of two lessons.
fn without_near_misses(mut all: Vec<(Match, Option<Shared<'_>>)>) -> Vec<Match> {
    all.sort_by(|a, b| b.0.relevance.total_cmp(&a.0.relevance));
    let best = all.iter().find_map(|(_, shared)| shared.as_ref()).map_or(0.0, Shared::support);
    let mut used = BTreeSet::new();
    all.retain(|(_, shared)| {
        shared.as_ref().is_none_or(|shared| {
            let stays = shared.support() >= RUNNER_UP * best
                || shared.coverage > 0.99
                || shared.support_beyond(&used) >= OWN_SUPPORT;
            used.extend(shared.terms.iter().filter(|_| stays).map(|term| term.text.as_str()));
            stays
        })
    });
    all.into_iter().map(|(it, _)| it).collect()
}

/// The project always wins, also with a lesson that it has retired.
fn is_overruled(rated: &Rated, cards: &[Card]) -> bool {
    rated.tier == Tier::Global && {
        let gist = Gist::of(&rated.lesson);
        let own = cards.iter().filter(|card| card.rated.tier == Tier::Project);
        own.map(|card| Gist::of(&card.rated.lesson))
            .any(|it| it.repeats(&gist) || it.contradicts(&gist))
    }
}

impl Budget {
    /// The matches that fit, and their text. A rule is shown whole or not at all; its reason is the
    /// first thing to go.
    pub fn fit(self, matches: Vec<Match>) -> (Vec<Match>, String) {
        let mut room = self.tokens.saturating_mul(3).saturating_sub(HEADING.len());
        let mut take = |bytes: usize| room.checked_sub(bytes).map(|left| room = left).is_some();
        let line =
            |it: Match| (format!("- {} [{}]", it.rated.lesson.advice(), it.rated.lesson.id), it);
        let fitting = matches.into_iter().map(line).filter(|(line, _)| take(line.len() + 1));
        let chosen = Vec::from_iter(fitting.take(self.lessons));
        let mut text = String::from(if chosen.is_empty() { "" } else { HEADING });
        for (line, it) in &chosen {
            let why = format!(" Why: {}", it.rated.lesson.why);
            let has_why = !it.rated.lesson.why.is_empty() && take(why.len());
            text.extend([line.as_str(), if has_why { &why } else { "" }, "\n"]);
        }
        (chosen.into_iter().map(|(_, it)| it).collect(), text)
    }

    /// The same, as what an agent is told.
    pub fn brief(self, matches: Vec<Match>) -> Brief {
        let (chosen, text) = self.fit(matches);
        Brief { text, shown: chosen.iter().filter_map(Match::shown).collect() }
    }
}

impl Brief {
    /// Its text, less the lines that an agent has been told already.
    pub fn beyond(&self, told: &str) -> String {
        let is_new = |line: &&str| !line.starts_with("- ") || !told.contains(line);
        let text = String::from_iter(self.text.split_inclusive('\n').filter(is_new));
        match text.strip_prefix(HEADING) {
            Some(rest) if !rest.starts_with("- ") => rest.to_owned(),
            _ => text,
        }
    }
}

impl Match {
    /// What an outcome may vote on. A standing lesson is shown whatever the work, so that says
    /// nothing of it, and one that its own error recalled came too late to prevent that.
    pub fn shown(&self) -> Option<Shown> {
        let Rated { lesson, tier, .. } = &self.rated;
        let failure = match self.cue {
            Cue::Standing => return None,
            Cue::Error => String::new(),
            Cue::Path(_) | Cue::Words(_) => lesson.failure.clone(),
        };
        Some(Shown { id: lesson.id.clone(), tier: *tier, failure })
    }
}

impl Shown {
    /// How the work that followed votes on it.
    pub fn vote(&self, failures: &[impl AsRef<str>], passed: bool) -> Option<Vote> {
        if failures.iter().any(|seen| failure::recurs(&self.failure, seen.as_ref())) {
            return Some(Vote::Harmed);
        }
        passed.then_some(if self.failure.is_empty() { Vote::Used } else { Vote::Helped })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::day;
    use crate::votes::Standing;

    fn rated(tier: Tier, when: &str, rule: &str) -> Rated {
        let lesson = Lesson {
            id: Id::of(when, rule),
            when: when.into(),
            rule: rule.into(),
            ..Lesson::default()
        };
        Rated { lesson, standing: Standing::new(day(0)), tier }
    }

    fn check(lessons: &[Rated], situation: Situation<'_>, days: i64) -> Vec<String> {
        let setting = Setting {
            now: day(days),
            stage: &|| Some(6),
            project_type: &|| Some("api".into()),
            covers: &|globs, path| globs.iter().any(|glob| path.starts_with(glob)),
        };
        let matches = recall(&[Index::of(lessons.to_vec())], situation, &setting);
        matches.into_iter().map(|it| it.rated.lesson.rule).collect()
    }

    #[test]
    fn what_graduated_is_recalled_when_relevant_fresh_and_not_overruled() {
        let global = rated(Tier::Global, "installing frontend packages", "Use pnpm, not npm");
        let about = |text| Situation { text, is_opening: true, ..Situation::default() };
        let (relevant, alone) = (about("Install the frontend's packages"), [global.clone()]);
        assert_eq!(check(&alone, relevant, 30), ["Use pnpm, not npm"]);
        assert!(check(&alone, relevant, 31).is_empty());
        assert!(check(&alone, about("Fix a typo in the frontend"), 0).is_empty());
        assert!(check(&[rated(Tier::Global, "", "Use pnpm")], about("Fix a typo"), 0).is_empty());
        let own = rated(Tier::Project, "installing packages", "Use npm, not pnpm");
        assert_eq!(check(&[global, own], relevant, 0), ["Use npm, not pnpm"]);
    }

    #[test]
    fn each_subject_has_its_lesson_ahead_of_the_standing_ones() {
        let lessons = [
            rated(Tier::Project, "", "Be brief"),
            rated(Tier::Project, "verifying Stripe webhook signatures", "Keep it raw"),
            rated(Tier::Project, "retrying a Stripe webhook after an outage", "Back off"),
            rated(Tier::Project, "rounding invoice totals", "Round each"),
        ];
        let text = "Verify Stripe webhook signatures, and round the invoice";
        let situation = Situation { text, is_opening: true, ..Situation::default() };
        assert_eq!(check(&lessons, situation, 0), ["Keep it raw", "Round each", "Be brief"]);
    }

    #[test]
    fn stages_types_and_paths_narrow_a_lesson() {
        let with = |rule, change: fn(&mut Lesson)| {
            let mut rated = rated(Tier::Project, "", rule);
            change(&mut rated.lesson);
            rated
        };
        let lessons = [
            with("build", |it| it.stages = vec![6]),
            with("deploy", |it| it.stages = vec![8]),
            with("mobile", |it| it.project_types = vec!["mobile".into()]),
            with("schema", |it| it.paths = vec!["db/".into()]),
        ];
        assert_eq!(
            check(&lessons, Situation { is_opening: true, ..Situation::default() }, 99),
            ["build"]
        );
        assert_eq!(
            check(&lessons, Situation { paths: &["db/a.sql"], ..Situation::default() }, 99),
            ["schema"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn rules_are_whole_and_within_any_budget(
            texts in prop::collection::vec(("\\PC{1,200}", "\\PC{0,200}"), 0..12), lessons in 0..8_usize, tokens in 0..700_usize,
        ) {
            let matches = texts.iter().map(|(rule, why)| {
                let mut rated = rated(Tier::Project, "", rule);
                rated.lesson.why.clone_from(why);
                Match { rated, cue: Cue::Standing, relevance: 1.0, score: 1.0 }
            });
            let (chosen, text) = Budget { lessons, tokens }.fit(matches.collect());
            prop_assert!(chosen.len() <= lessons && text.len() <= tokens * 3);
            prop_assert!(chosen.iter().all(|it| text.contains(&it.rated.lesson.rule)));
            let first_fits = texts.first().is_some_and(|(rule, _)| rule.len() + 60 < tokens * 3);
            prop_assert!(!first_fits || lessons == 0 || chosen[0].rated.lesson.rule == texts[0].0);
        }
    }
}
