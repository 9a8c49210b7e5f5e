//! Copies what has proved itself into Forge's home, which is the only way from one project to another.

use std::collections::{BTreeMap, BTreeSet};

use camino::{Utf8Path, Utf8PathBuf};
use forge_gates::digest::Digest;
use forge_memory::graduation::{self, Candidate, Identity, Run};
use forge_memory::lesson::Lesson;
use forge_memory::skill::{Change, Entry, Skill};
use forge_memory::spike::{Showing, Spike};
use forge_memory::votes::{self, Rated, State, Tier, Vote};
use jiff::Timestamp;
use serde::Serialize;

use super::shelf::Additions;
use super::skills::{global_file, global_skills, is_live};
use super::{Memory, global_log, promoted};
use crate::Result;
use crate::effects::log::Log;
use crate::effects::store::Store;
use crate::effects::{files, git, host};

/// Whether a pass writes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Pass {
    /// It does.
    Apply,
    /// It only says what would graduate.
    Preview,
}

/// What can graduate.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[expect(missing_docs, reason = "these are the kinds of memory")]
pub enum Kind {
    Lesson,
    Skill,
    Workflow,
    Spike,
}

/// Something that has graduated, or is about to.
#[derive(Debug, Clone, Serialize)]
pub struct Graduate {
    /// Which sort.
    pub kind: Kind,
    /// Its ID or name.
    pub name: String,
    /// What it says or does.
    pub summary: String,
    /// When it was last of use.
    pub last_used: Timestamp,
    /// Whether projects are still offered it.
    pub live: bool,
}

pub(super) fn is_on() -> bool {
    host::variable("FORGE_NO_GRADUATE").is_none()
}

fn global_runs() -> Log<Run> {
    global_log("runs")
}

fn workflow_file(name: &str) -> Utf8PathBuf {
    host::forge_home().join("workflows").join(name)
}

fn graduated_workflows() -> Result<Vec<Graduate>> {
    let latest =
        BTreeMap::from_iter(global_runs().read()?.into_iter().map(|run| (run.name.clone(), run)));
    Ok(latest
        .values()
        .filter(|run| workflow_file(&run.name).exists())
        .map(Graduate::workflow)
        .collect())
}

pub(super) fn expired_workflows() -> Result<Vec<Utf8PathBuf>> {
    Ok(graduated_workflows()?
        .iter()
        .filter(|it| !it.live)
        .map(|it| workflow_file(&it.name))
        .collect())
}

impl Graduate {
    fn lesson(rated: &Rated) -> Self {
        let (name, summary) = (rated.lesson.id.to_string(), rated.lesson.advice());
        let live = rated.state(host::now()) == State::Active;
        Self { kind: Kind::Lesson, name, summary, last_used: rated.standing.used, live }
    }

    fn skill(skill: &Skill) -> Self {
        let (name, summary) = (skill.name.clone(), skill.text.description.clone());
        Self {
            kind: Kind::Skill,
            name,
            summary,
            last_used: skill.standing.used,
            live: is_live(skill),
        }
    }

    fn spike(spike: &Spike) -> Self {
        Self {
            kind: Kind::Spike,
            name: spike.tool.clone().unwrap_or_default(),
            summary: format!("{}: {}", spike.showing.word(), spike.assumption),
            last_used: spike.at,
            live: spike.showing == Showing::Refuted || !votes::has_expired(spike.at, host::now()),
        }
    }

    fn workflow(run: &Run) -> Self {
        let (name, summary) = (run.name.clone(), workflow_file(&run.name).into_string());
        Self {
            kind: Kind::Workflow,
            name,
            summary,
            last_used: run.at,
            live: !votes::has_expired(run.at, host::now()),
        }
    }
}

impl Pass {
    /// Decides from a log's records, and if the pass writes, adds to them under the log's lock.
    fn over<T: Serialize + serde::de::DeserializeOwned, R>(
        self,
        log: &Log<T>,
        decide: impl FnOnce(Vec<T>) -> Result<(Vec<T>, R)>,
    ) -> Result<R> {
        match self {
            Self::Apply => log.update(decide),
            Self::Preview => Ok(decide(log.read()?)?.1),
        }
    }

    fn write(self, file: &Utf8Path, text: &str) -> Result<()> {
        if self == Self::Apply { files::write(file, text) } else { Ok(()) }
    }
}

impl Memory<'_> {
    /// All that has graduated on this machine.
    pub fn graduates(self) -> Result<Vec<Graduate>> {
        let lessons = self.shelf(Tier::Global).lessons()?;
        let mut skills = Skill::all(&global_skills().read()?);
        skills.retain(|skill| global_file(&skill.name).exists());
        let all = lessons.iter().map(Graduate::lesson).chain(skills.iter().map(Graduate::skill));
        let spikes = Spike::live(promoted::read()?.into_iter(), host::now());
        Ok(all
            .chain(graduated_workflows()?)
            .chain(spikes.iter().rev().map(Graduate::spike))
            .collect())
    }

    /// Graduates what has earned it in this project, and gives that. `None` if graduation is off.
    pub fn graduate(self, pass: Pass) -> Result<Option<Vec<Graduate>>> {
        if !is_on() {
            return Ok(None);
        }
        // Damage to one kind holds up none of the others.
        let kinds = [self.graduate_files(pass, &[]), self.promote_spikes(pass)];
        Ok(Some(kinds.into_iter().collect::<Result<Vec<_>>>()?.concat()))
    }

    /// The same for a hook, which opens no database. `arisen` is what has just been learned.
    pub(super) fn graduate_softly(self, arisen: &[Lesson]) {
        if is_on() {
            super::soft(self.graduate_files(Pass::Apply, arisen));
        }
    }

    fn graduate_files(self, pass: Pass, arisen: &[Lesson]) -> Result<Vec<Graduate>> {
        let kinds = [
            self.graduate_lessons(pass, arisen),
            self.graduate_skills(pass),
            self.graduate_workflows(pass),
        ];
        Ok(kinds.into_iter().collect::<Result<Vec<_>>>()?.concat())
    }

    pub(super) fn promote_spikes(self, pass: Pass) -> Result<Vec<Graduate>> {
        let (mut due, known) = (self.spikes().read()?, promoted::read()?);
        let is_same = |a: &Spike, b: &Spike| Spike { seen: b.seen.clone(), ..a.clone() } == *b;
        due.retain(|spike| spike.tool.is_some() && !known.iter().any(|it| is_same(it, spike)));
        if pass == Pass::Apply && !due.is_empty() {
            promoted::extend(&due)?;
        }
        Ok(due.iter().map(Graduate::spike).collect())
    }

    fn graduate_lessons(self, pass: Pass, arisen: &[Lesson]) -> Result<Vec<Graduate>> {
        let mut sightings = self.sightings().read()?;
        sightings.retain(|sighting| sighting.travels);
        if sightings.is_empty() {
            return Ok(Vec::new());
        }
        let own = self.shelf(Tier::Project).lessons()?.into_iter().map(|it| it.lesson);
        let at_hand = Vec::from_iter(arisen.iter().cloned().chain(own));
        pass.over(&global_log("candidates"), |earlier: Vec<Candidate>| {
            let offered = BTreeSet::from_iter(earlier.iter().map(|it| &*it.key));
            let repository = std::cell::LazyCell::new(|| self.identity());
            let new = Vec::from_iter(sightings.into_iter().filter_map(|it| {
                let key = Digest::of_parts([self.folder().as_str(), &it.occasion, &it.digest])
                    .to_string();
                (!offered.contains(&*key)).then(|| Candidate {
                    key,
                    repository: repository.clone(),
                    sighting: it,
                })
            }));
            let decide = |graduated: Vec<Rated>| {
                let graduated = Vec::from_iter(graduated.into_iter().map(|it| it.lesson));
                let (lessons, ballots) =
                    graduation::lessons((&new, &at_hand), &earlier, &graduated, host::now());
                let (rated, _) = votes::rate(lessons.clone(), &[], Tier::Global, host::now());
                Ok((
                    Additions { lessons, ballots, ..Additions::default() },
                    rated.iter().map(Graduate::lesson).collect(),
                ))
            };
            let shelf = self.shelf(Tier::Global);
            let graduates = match pass {
                _ if new.is_empty() => Vec::new(),
                Pass::Apply => shelf.change(decide)?,
                Pass::Preview => decide(shelf.lessons()?)?.1,
            };
            Ok((new, graduates))
        })
    }

    fn identity(self) -> Identity {
        let ask = |arguments: &[&str]| git::run(&self.project.root, arguments).unwrap_or_default();
        let (roots, remotes) = (
            ask(&["rev-list", "--max-parents=0", "HEAD"]),
            ask(&["config", "--get-regexp", r"^remote\..*\.url$"]),
        );
        let place = git::Repository::around(&self.project.root)
            .map_or(self.project.root.clone(), |it| it.common);
        let remotes = remotes.lines().filter_map(|line| Some(line.split_once(' ')?.1));
        Identity::of(roots.lines().chain(remotes).chain([place.as_str()]))
    }

    /// What graduates is the text that a person approved here, whatever a pull has since made of the file.
    fn graduate_skills(self, pass: Pass) -> Result<Vec<Graduate>> {
        let mut earned = self.skills()?;
        earned.retain(|skill| skill.has_earned_graduation() && is_live(skill));
        if earned.is_empty() {
            return Ok(Vec::new());
        }
        pass.over(&global_skills(), |log| {
            let (known, mut entries, mut graduates) = (Skill::all(&log), Vec::new(), Vec::new());
            for skill in earned {
                let changes = match known
                    .iter()
                    .find(|it| it.name == skill.name || it.motif.resembles(&skill.motif))
                {
                    Some(twin)
                        if twin.motif.resembles(&skill.motif)
                            && twin.standing.used < skill.standing.used =>
                    {
                        vec![(&twin.name, Change::Voted(Vote::Used))]
                    }
                    Some(_) => Vec::new(),
                    None => {
                        pass.write(&global_file(&skill.name), &skill.file())?;
                        graduates.push(Graduate::skill(&skill));
                        let proposal = Change::Proposed(skill.motif.clone(), skill.text.clone());
                        vec![(&skill.name, proposal), (&skill.name, Change::Approved)]
                    }
                };
                entries.extend(changes.into_iter().map(|(name, change)| Entry {
                    name: name.clone(),
                    change,
                    at: skill.standing.used,
                }));
            }
            Ok((entries, graduates))
        })
    }

    fn graduate_workflows(self, pass: Pass) -> Result<Vec<Graduate>> {
        let runs: Vec<Run> = self.log("runs").read()?;
        if runs.is_empty() {
            return Ok(Vec::new());
        }
        pass.over(&global_runs(), |known| {
            let (mut entries, mut graduates) = (Vec::new(), Vec::new());
            for run in graduation::workflows(&runs, &known, host::now()) {
                let Some(text) = files::read(&self.folder().join("workflows").join(&run.name))?
                else {
                    continue;
                };
                if known
                    .iter()
                    .rfind(|it| it.name == run.name)
                    .is_none_or(|it| it.digest != run.digest)
                {
                    pass.write(&workflow_file(&run.name), &text)?;
                    graduates.push(Graduate::workflow(run));
                }
                entries.push(run.clone());
            }
            Ok((entries, graduates))
        })
    }

    pub(super) fn keep_run(self, file: &Utf8Path) -> Result<()> {
        let (Some(name), Some(text)) = (file.file_name(), files::read(file)?) else {
            return Ok(());
        };
        if file == workflow_file(name) {
            let used = |known: Vec<Run>| {
                known
                    .into_iter()
                    .rfind(|run| run.name == name)
                    .map(|run| Run { at: host::now(), ..run })
            };
            return global_runs().update(|known| Ok((Vec::from_iter(used(known)), ())));
        }
        if !self.arose_here(file) {
            return Ok(());
        }
        let (digest, from) = (Digest::of(&text).to_string(), Store::name(&self.folder()));
        files::write(&self.folder().join("workflows").join(name), &text)?;
        self.log("runs").extend(vec![Run { name: name.into(), digest, from, at: host::now() }])?;
        if is_on() { self.graduate_workflows(Pass::Apply).map(drop) } else { Ok(()) }
    }

    /// Whether every commit of a file was made in this repository, as its reflog shows.
    fn arose_here(self, file: &Utf8Path) -> bool {
        let ask = |arguments: &[&str]| git::run(&self.project.root, arguments);
        if git::commit(&self.project.root, "HEAD").is_err() {
            return true;
        }
        let (Ok(commits), Ok(moves)) = (
            ask(&["log", "--format=%H", "--", file.as_str()]),
            ask(&["reflog", "--all", "--format=%H %gs"]),
        ) else {
            return false;
        };
        let made = moves.lines().filter_map(|line| line.split_once(' '));
        let made = BTreeSet::from_iter(
            made.filter(|(_, how)| how.starts_with("commit") || how.contains("(pick):"))
                .map(|it| it.0),
        );
        commits.lines().all(|commit| made.contains(commit))
    }
}
