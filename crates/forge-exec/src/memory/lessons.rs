//! Adds lessons, votes on them and recalls them.

use std::cell::LazyCell;

use camino::Utf8Path;
use forge_core::glob::Globs;
use forge_core::layout;
use forge_core::pipeline::Stage;
use forge_gates::prose::nearest;
use forge_memory::learning::{self, Fate, Sighting};
use forge_memory::lesson::{Draft, Lesson, MAX_CHARS, Source};
use forge_memory::recall::{self, Budget, Match, Setting, Shown, Situation};
use forge_memory::votes::{Ballot, Rated, State, Tier, Vote};
use forge_memory::{dream, sources};
use jiff::Timestamp;

use super::Memory;
use super::shelf::{Additions, Shelf};
use crate::effects::log::Log;
use crate::effects::{files, host};
use crate::{Error, Result};

const TIERS: [Tier; 2] = [Tier::Project, Tier::Global];

/// The lessons that bear on a situation.
#[derive(Debug, Default)]
pub struct Recalled {
    /// The best first, with no budget applied.
    pub matches: Vec<Match>,
    /// Why some lessons could not be looked at.
    pub problem: Option<String>,
}

impl Recalled {
    /// The matches, after telling the person of any problem.
    pub fn narrated(self) -> Vec<Match> {
        self.problem.as_deref().map(super::narrate);
        self.matches
    }
}

/// How much may be shown at once, by the environment.
pub fn budget() -> Budget {
    let number = |name| host::variable(name)?.trim().parse().ok();
    let usual = Budget::default();
    Budget {
        lessons: number("FORGE_LESSON_CAP").unwrap_or(usual.lessons),
        tokens: number("FORGE_MAX_LESSON_TOKENS").unwrap_or(usual.tokens),
    }
}

impl<'a> Memory<'a> {
    pub(super) fn shelf(self, tier: Tier) -> Shelf<'a> {
        Shelf::of(self.project, tier)
    }

    pub(super) fn sightings(self) -> Log<Sighting> {
        self.log("sightings")
    }

    /// The project's lessons, and then those that have graduated.
    pub fn lessons(self) -> Result<Vec<Rated>> {
        Ok([self.shelf(Tier::Project).lessons()?, self.shelf(Tier::Global).lessons()?].concat())
    }

    /// The lesson with an ID, in any case and with or without its `L-`. The project's comes first.
    pub fn lesson(self, id: &str) -> Result<Rated> {
        let lessons = self.lessons()?;
        let is_named = |it: &&Rated| {
            [id, &format!("L-{id}")].iter().any(|id| id.eq_ignore_ascii_case(&it.lesson.id.0))
        };
        lessons.iter().find(is_named).cloned().ok_or_else(|| {
            let near = nearest(id, lessons.iter().map(|it| &*it.lesson.id.0));
            let hint = near.map_or("`forge lessons list` names them".into(), |near| {
                format!("did you mean `{near}`?")
            });
            Error::usage(format!("there is no lesson `{id}`"), hint)
        })
    }

    /// What bears on a situation at a stage, by default the one being worked. It reads only indexes.
    pub fn recall(self, situation: Situation<'_>, stage: Option<Stage>) -> Recalled {
        let (mut indexes, mut problem) = (Vec::new(), None);
        for index in TIERS.into_iter().filter_map(|tier| self.shelf(tier).index()) {
            match index {
                Ok(index) => indexes.push(index),
                Err(cause) => problem = Some(cause),
            }
        }
        if indexes.is_empty() {
            return Recalled { matches: Vec::new(), problem };
        }
        let stage =
            LazyCell::new(|| stage.or_else(|| self.project.stage().ok()?).map(Stage::number));
        let project_type = LazyCell::new(|| self.project_type());
        let setting = Setting {
            now: host::now(),
            stage: &|| *stage,
            project_type: &|| project_type.clone(),
            covers: &|globs, path| Globs::new(globs).is_ok_and(|globs| globs.matches(path.into())),
        };
        Recalled { matches: recall::recall(&indexes, situation, &setting), problem }
    }

    fn project_type(self) -> Option<String> {
        let stated = || {
            let state = self.project.read(layout::STATE).ok()??;
            let value = state.lines().find_map(|line| line.strip_prefix("project_type:"))?;
            Some(value.trim().trim_matches(['"', '\'']).to_owned())
        };
        host::variable("FORGE_PROJECT_TYPE")
            .or_else(stated)
            .filter(|kind| !matches!(&**kind, "" | "unknown" | "null"))
    }

    /// Adds a lesson that someone has typed.
    pub fn add(self, draft: &Draft, stages: &[Stage], project_types: Vec<String>) -> Result<Fate> {
        let help = "`forge lessons add --help` shows the options";
        Globs::new(&draft.paths).map_err(|error| Error::usage(error.to_string(), help))?;
        if [&draft.rule, &draft.when, &draft.why]
            .iter()
            .any(|text| text.chars().count() > MAX_CHARS)
        {
            let hint = "shorten it, or make it a rule with `forge rules add`";
            return Err(Error::usage(
                format!("a lesson's texts have at most {MAX_CHARS} characters each"),
                hint,
            ));
        }
        let lesson = draft
            .lesson(Source::Hand, Timestamp::now())
            .ok_or_else(|| Error::usage("the lesson has no rule; say what to do", help))?;
        let stages = stages.iter().map(|stage| stage.number()).collect();
        Ok(self.keep(vec![Lesson { stages, project_types, ..lesson }], None)?.remove(0))
    }

    /// Adds the lessons in a Markdown file.
    pub fn import(self, file: &Utf8Path) -> Result<Vec<Fate>> {
        let text = files::read(file)?
            .ok_or_else(|| Error::usage(format!("there is no file {file}"), "check the path"))?;
        let lesson = |(draft, mut stages, project_types): (Draft, Vec<u8>, _)| {
            stages.retain(|&number| Stage::new(number).is_some());
            Some(Lesson {
                stages,
                project_types,
                ..draft.lesson(Source::Import, Timestamp::now())?
            })
        };
        let lessons = Vec::from_iter(sources::import(&text).into_iter().filter_map(lesson));
        if lessons.is_empty() {
            return Err(Error::usage(
                format!("{file} has no list of lessons"),
                "write each as an item that starts with `- `",
            ));
        }
        self.keep(lessons, None)
    }

    /// Takes in what arose on an occasion, which by default is like no other.
    pub(crate) fn take_in(
        self,
        drafts: impl IntoIterator<Item = (Draft, Source)>,
        occasion: Option<&str>,
    ) -> Result<Vec<Fate>> {
        let lessons =
            drafts.into_iter().filter_map(|(draft, source)| draft.lesson(source, Timestamp::now()));
        self.keep(lessons.collect(), occasion)
    }

    fn keep(self, mut arisen: Vec<Lesson>, occasion: Option<&str>) -> Result<Vec<Fate>> {
        if arisen.is_empty() {
            return Ok(Vec::new());
        }
        // A model's glob may be none.
        arisen.iter_mut().for_each(|it| it.paths.retain(|glob| Globs::new([glob]).is_ok()));
        let occasion = occasion.map_or_else(|| uuid::Uuid::new_v4().to_string(), str::to_owned);
        let (fates, sightings) = self.shelf(Tier::Project).change(|known| {
            let known = Vec::from_iter(known.into_iter().map(|it| it.lesson));
            let learned = learning::learn(
                arisen,
                &occasion,
                (&known, &self.sightings().read()?),
                host::now(),
            );
            Ok((
                Additions { lessons: learned.lessons, ballots: learned.ballots },
                (learned.fates, learned.sightings),
            ))
        })?;
        self.sightings().extend(sightings)?;
        self.graduate_softly();
        Ok(fates)
    }

    /// Votes on a lesson, and gives it as it then stands.
    pub fn vote(self, id: &str, vote: Vote) -> Result<Rated> {
        let Rated { lesson, tier, .. } = self.lesson(id)?;
        self.shelf(tier).votes().extend(vec![Ballot {
            lesson: lesson.id,
            vote,
            at: host::now(),
        }])?;
        self.lesson(id)
    }

    /// Records what an outcome says of lessons that were shown.
    pub(super) fn cast<'s>(self, votes: impl IntoIterator<Item = (&'s Shown, Vote)>) -> Result<()> {
        let votes = Vec::from_iter(votes);
        TIERS.into_iter().try_for_each(|tier| {
            let own = votes.iter().filter(|(shown, _)| shown.tier == tier);
            let ballots = own.map(|(shown, vote)| Ballot {
                lesson: shown.id.clone(),
                vote: vote.clone(),
                at: host::now(),
            });
            self.shelf(tier).votes().extend(ballots.collect())
        })
    }

    /// The project's own lessons that can be recalled.
    pub(crate) fn own_lessons(self) -> Result<Vec<Lesson>> {
        let lessons = self.shelf(Tier::Project).lessons()?.into_iter();
        Ok(lessons
            .filter(|it| it.state(host::now()) == State::Active)
            .map(|it| it.lesson)
            .collect())
    }

    /// What the project's CLAUDE.md says.
    pub(crate) fn instructions(self) -> Result<String> {
        let texts = ["CLAUDE.md", ".claude/CLAUDE.md"].map(|file| self.project.read(file));
        texts.into_iter().map(|text| Ok(text?.unwrap_or_default())).collect()
    }

    /// The lines that repeated review findings propose for it.
    pub fn proposals(self) -> Result<Vec<String>> {
        Ok(dream::proposals(
            &self.shelf(Tier::Project).lessons()?,
            &self.instructions()?,
            host::now(),
        ))
    }
}
