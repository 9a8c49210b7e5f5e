//! Adds lessons, votes on them and recalls them.

use std::cell::LazyCell;

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::glob::Globs;
use forge_core::layout;
use forge_core::pipeline::Stage;
use forge_gates::prose::nearest;
use forge_memory::learning::{self, Fate, Sighting};
use forge_memory::lesson::{Draft, Lesson, MAX_CHARS, Source};
use forge_memory::recall::{self, Budget, Match, Setting, Shown, Situation};
use forge_memory::votes::{Ballot, Rated, State, Tier, Vote};
use forge_memory::{dream, secrets, sources};
use jiff::Timestamp;

use super::Memory;
use super::shelf::{Additions, Shelf};
use crate::effects::log::Log;
use crate::effects::{files, git, host};
use crate::{Error, Result};

/// How many words of a lesson git is asked about.
const COMMITS: usize = 8;
const TIERS: [Tier; 2] = [Tier::Project, Tier::Global];

/// The lessons that bear on a situation.
#[derive(Debug, Default)]
pub struct Recalled {
    /// The best first, with no budget applied.
    pub matches: Vec<Match>,
    /// Why some lessons could not be looked at.
    pub problem: Option<String>,
}

/// What became of a lesson that someone typed.
#[derive(Debug)]
pub struct Typed {
    /// Whether it is new.
    pub fate: Fate,
    /// The lesson that says it, as it now stands.
    pub rated: Rated,
    /// The keys that a known lesson has gained something under.
    pub gained: Vec<&'static str>,
    /// Those under which it has other words, and keeps them.
    pub kept: Vec<&'static str>,
    /// Whether something that was typed looked like a credential, and was left out.
    pub is_redacted: bool,
}

/// What became of a list.
#[derive(Debug)]
pub struct Imported {
    /// Of each item.
    pub fates: Vec<Fate>,
    /// How many lost something that looked like a credential.
    pub redacted: usize,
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
        let lessons =
            [self.shelf(Tier::Project).lessons()?, self.shelf(Tier::Global).lessons()?].concat();
        // Where the store cannot be written, the lessons can still be read.
        _ = self.forget(&lessons);
        Ok(lessons)
    }

    /// Takes the words of lessons that were changed or deleted out of what was made from them.
    fn forget(self, lessons: &[Rated]) -> Result<()> {
        TIERS.into_iter().try_for_each(|tier| self.shelf(tier).drop_stale_index())?;
        for file in files::under(&self.digests()) {
            let digest = files::read(&file)?.unwrap_or_default();
            let left = dream::without_forgotten(&digest, lessons);
            if left != digest {
                files::write(&file, left)?;
            }
        }
        Ok(())
    }

    /// Where the daily digests are kept.
    pub(crate) fn digests(self) -> Utf8PathBuf {
        self.folder().join("digests")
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
    pub fn add(self, draft: &Draft, stages: &[Stage], project_types: Vec<String>) -> Result<Typed> {
        let help = "`forge lessons add --help` shows the options";
        let globs =
            Globs::new(&draft.paths).map_err(|error| Error::usage(error.to_string(), help))?;
        let draft = &Draft { paths: globs.patterns().to_vec(), ..draft.clone() };
        if [&draft.rule, &draft.when, &draft.why, &draft.failure]
            .iter()
            .any(|text| text.chars().count() > MAX_CHARS)
        {
            let hint = "shorten it, or make it a rule with `forge rules add`";
            return Err(Error::usage(
                format!("a lesson's texts have at most {MAX_CHARS} characters each"),
                hint,
            ));
        }
        let lesson = self
            .word(draft, Source::Hand)
            .ok_or_else(|| Error::usage("the lesson has no rule; say what to do", help))?;
        let stages = stages.iter().map(|stage| stage.number()).collect();
        let (typed, before) =
            (Lesson { stages, project_types, ..lesson }, self.shelf(Tier::Project).lessons()?);
        let fate = self.keep(vec![typed.clone()], None)?.remove(0);
        let (Fate::Added(id) | Fate::Upvoted(id) | Fate::Known(id)) = &fate else {
            unreachable!("a lesson that is typed needs one sighting")
        };
        let rated = self.lesson(&id.0)?;
        let differing = |other: &Lesson| {
            let pairs = rated.lesson.details().into_iter().zip(other.details());
            Vec::from_iter(pairs.filter(|(own, other)| own != other).map(|((key, _), _)| key))
        };
        let before = before.iter().find(|it| it.lesson.id == *id);
        let gained = before.map(|it| differing(&it.lesson)).unwrap_or_default();
        let mut kept = differing(&typed.joined(&rated.lesson));
        kept.retain(|key| matches!(*key, "when" | "why" | "failure"));
        let is_redacted = typed.is_redacted() && !draft.text().contains(secrets::REDACTED);
        Ok(Typed { fate, rated, gained, kept, is_redacted })
    }

    /// A draft as a lesson. What names a commit or a file of this project is no secret.
    fn word(self, draft: &Draft, source: Source) -> Option<Lesson> {
        let (text, root) = (draft.text(), &self.project.root);
        let is_commit = |word: &&str| git::commit(root, word).is_ok();
        let words = text.split(|c: char| c.is_whitespace() || "`'\",;()".contains(c));
        let is_file = |word: &&str| {
            secrets::redact(word) != *word
                && Utf8Path::new(word).is_relative()
                && root.join(word).exists()
        };
        let files = words.map(|word| word.trim_end_matches(['.', ':'])).filter(is_file);
        let names = files.flat_map(|file| file.split(|c: char| !c.is_ascii_alphanumeric()));
        let public =
            Vec::from_iter(secrets::digests(&text).take(COMMITS).filter(is_commit).chain(names));
        draft.lesson_with(&public, source, Timestamp::now())
    }

    /// Adds the lessons in a Markdown file.
    pub fn import(self, file: &Utf8Path) -> Result<Imported> {
        let text = files::read(file)?
            .ok_or_else(|| Error::usage(format!("there is no file {file}"), "check the path"))?;
        let lesson = |(draft, mut stages, project_types): (Draft, Vec<u8>, _)| {
            stages.retain(|&number| Stage::new(number).is_some());
            Some(Lesson { stages, project_types, ..self.word(&draft, Source::Import)? })
        };
        let lessons = Vec::from_iter(sources::import(&text).into_iter().filter_map(lesson));
        if lessons.is_empty() {
            return Err(Error::usage(
                format!("{file} has no list of lessons"),
                "write each as an item that starts with `- `",
            ));
        }
        let redacted = lessons.iter().filter(|it| it.is_redacted()).count();
        Ok(Imported { fates: self.keep(lessons, None)?, redacted })
    }

    /// Takes in what arose on an occasion, which by default is like no other.
    pub(crate) fn take_in(
        self,
        drafts: impl IntoIterator<Item = (Draft, Source)>,
        occasion: Option<&str>,
    ) -> Result<Vec<Fate>> {
        let lessons = drafts.into_iter().filter_map(|(draft, source)| self.word(&draft, source));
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
                arisen.clone(),
                &occasion,
                (&known, &self.sightings().read()?),
                host::now(),
            );
            Ok((
                Additions {
                    lessons: learned.lessons,
                    amended: learned.amended,
                    ballots: learned.ballots,
                },
                (learned.fates, learned.sightings),
            ))
        })?;
        self.sightings().extend(sightings)?;
        self.graduate_softly(&arisen);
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
