//! One piece of work, a stage's or a task's, in one working tree: the loop that has it made and
//! judged, and the judgement of the change itself.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::autopilot::account::Events;
use forge_core::autopilot::remarks::Attendance;
use forge_core::autopilot::{Thread, briefing};
use forge_core::crew::{self, Role};
use forge_core::evidence::plan::Depth;
use forge_core::evidence::state::ObjectId;
use forge_core::journal::Ending;
use forge_core::layout::{self, Zone};
use forge_core::pipeline::{PROGRESS, Stage};
use forge_core::task::building::{self, Setback, Turn};
use forge_dag::{Judgement, repair};
use forge_memory::journal::Journal;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::learning::Story;
use super::pilot::Pilot;
use crate::Result;
use crate::effects::history::Conflict;
use crate::effects::host::{self, Caller};
use crate::effects::objects::Content;
use crate::effects::worktree::Worktree;
use crate::memory::Brief;
use crate::project::{Ground, Manner, Project, Rerun};
use crate::runs::{accept, status};

pub(super) type Verdict = Judgement<(), Setback>;
/// How a piece of work ended.
pub(super) type Ended = std::result::Result<(), Setback>;

/// Work in progress. All of it is rebuilt from the journal when the run is resumed.
pub(super) struct Bench<'a> {
    pub pilot: &'a Pilot<'a>,
    /// The person's project, or a workshop's.
    pub project: &'a Project,
    pub worktree: Worktree,
    pub ground: Ground,
    pub stage: Stage,
    pub events: Events,
    pub hand: Hand,
    pub story: Story,
}

/// The agent that has the work.
pub(super) struct Hand {
    pub role: Role,
    /// What its work is called in narration and in the account.
    pub name: String,
    /// That work in a few words, and what they recalled.
    pub work: String,
    pub recalled: Brief,
    /// What it was asked, with the answers that it has had since.
    pub assignment: String,
    pub thread: Thread,
    /// What it last said, and the commit subject that it last proposed.
    pub handoff: String,
    pub subject: Option<String>,
}

/// What comes first.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Opening {
    /// A turn of the agent.
    Work,
    /// A judgement of what is there.
    Judge,
}

/// Whether a file is as Forge made it, and so nobody's work in progress.
pub(super) fn is_forges(project: &Project, path: &Utf8Path) -> bool {
    match layout::zone(path) {
        Zone::Record | Zone::Setting => project.is_vouched(path),
        _ => briefing::is_bookkeeping(path, || project.read(path).ok()?),
    }
}

impl Hand {
    /// A fresh agent, with the stage's brief and perhaps one task of it.
    pub fn new(
        pilot: &Pilot<'_>,
        key: &str,
        stage: Stage,
        role: Role,
        name: String,
        task: &str,
    ) -> Result<Self> {
        let (_, brief) = status::brief(Some(pilot.crew.project), Some(stage))?;
        let work = match task {
            "" => format!("{}. {}", stage.title(), pilot.orders.goal),
            task => task.to_owned(),
        };
        let recalled = pilot.crew.recall(key, &work, &[])?;
        let lessons = recalled.beyond(&brief);
        let assignment = crew::prompt([
            ("goal", &*pilot.orders.goal),
            ("stage", &brief),
            ("task", task),
            ("lessons", &lessons),
        ]);
        Ok(Self {
            role,
            name,
            work,
            recalled,
            assignment,
            thread: Thread::default(),
            handoff: String::new(),
            subject: None,
        })
    }
}

impl<'a> Bench<'a> {
    pub fn new(
        pilot: &'a Pilot<'a>,
        project: &'a Project,
        stage: Stage,
        ground: Ground,
        hand: Hand,
    ) -> Result<Self> {
        Ok(Self {
            pilot,
            project,
            worktree: project.worktree()?,
            ground,
            stage,
            events: Events::default(),
            hand,
            story: Story::default(),
        })
    }

    /// Whether it is in a workshop, where all that changes is the agent's doing.
    pub fn is_apart(&self) -> bool {
        self.project.root != self.pilot.crew.project.root
    }

    /// Agents that work side by side cannot share one person.
    pub fn attendance(&self) -> Attendance {
        if self.is_apart() { Attendance::Unattended } else { self.pilot.attendance }
    }

    /// A step that gives a value and the ground that it found.
    pub fn survey<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        look: impl FnOnce(&Self) -> Result<(T, Ground)>,
    ) -> Result<T> {
        let value;
        (value, self.ground) = self.pilot.crew.run.step(key, || look(self))?;
        Ok(value)
    }

    /// The same for a step that changes the working tree or commits. After a crash `change` is done
    /// again, and finds for itself what had been done.
    pub fn alter<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        change: impl FnOnce(&Self) -> Result<(T, Ground)>,
    ) -> Result<T> {
        let changed = self.pilot.crew.run.changing(key, &self.worktree.root, |_| change(self))?;
        self.ground = changed.value.1;
        Ok(changed.value.0)
    }

    /// Sets what others have changed apart from the change, before a step that adds to it.
    pub fn catch_up(&mut self, key: &str) -> Result<()> {
        self.survey(key, |bench| Ok(((), bench.look(|_| false)?)))
    }

    /// The ground as it now is, where Forge's files and those that `is_own` picks are part of the change.
    pub fn look(&self, is_own: impl Fn(&Utf8Path) -> bool) -> Result<Ground> {
        self.ground.absorb(&self.worktree, |path| is_own(path) || is_forges(self.project, path))
    }

    /// The files that agents have changed.
    pub fn files(&self) -> Result<Vec<Utf8PathBuf>> {
        let mut files = self.ground.files(&self.worktree)?;
        files.retain(|path| !is_forges(self.project, path));
        Ok(files)
    }

    /// Takes Forge's uncommitted files into the change, and what has been committed out of it.
    pub fn rebased(&self) -> Result<Ground> {
        let mut ground = self.look(|_| false)?;
        let dirty = self.worktree.changed(&ground.head, &ground.work)?;
        let mut settled = self.worktree.changed(&ground.head, &ground.base)?;
        let is_settled =
            |path: &Utf8PathBuf| !dirty.contains(path) || is_forges(self.project, path);
        settled.retain(is_settled);
        ground.entangled.retain(|path| !is_settled(path));
        let as_committed =
            settled.into_iter().map(|path| (path, Content::AsIn(ground.head.clone())));
        ground.base = self.worktree.compose(&ground.base, as_committed.collect())?;
        Ok(ground)
    }

    /// Makes in the working tree the change that leads from one tree to another, or else nothing.
    pub fn apply(&mut self, key: &str, change: [&ObjectId; 2]) -> Result<Option<Conflict>> {
        self.catch_up(&format!("{key}/before"))?;
        self.alter(key, |bench| {
            let now = bench.worktree.snapshot()?.tree;
            match bench.worktree.transplant(change, &now)? {
                Err(conflict) => Ok((Some(conflict), bench.ground.clone())),
                Ok(tree) => {
                    bench.worktree.rewrite(&now, &tree)?;
                    let own = bench.worktree.changed(change[0], change[1])?;
                    Ok((None, bench.look(|path| own.iter().any(|file| file == path))?))
                }
            }
        })
    }

    /// Has the agent work until its change holds and `finish` accepts it, sending it back this often at most.
    pub fn until(
        &mut self,
        key: &str,
        opening: Opening,
        repairs: u32,
        mut finish: impl FnMut(&mut Self, &str) -> Result<Verdict>,
    ) -> Result<Ended> {
        let attempt = |bench: &mut Self, round, setback: Option<Setback>| {
            let key = format!("{key}/{round}");
            let Some(Setback { cause, feedback }) = setback else {
                return if opening == Opening::Work {
                    bench.turn(&key, "")
                } else {
                    Ok(Turn::default())
                };
            };
            bench.tell(&key, &format!("is sent back: {cause}"))?;
            let task = (bench.hand.role == Role::Builder).then(|| format!("{}: ", bench.hand.name));
            bench.events.heals.push(task.unwrap_or_default() + &cause);
            bench.story.setbacks.push(feedback.clone());
            bench.turn(&key, &feedback)
        };
        let judge = |bench: &mut Self, round, turn: Turn| {
            let key = format!("{key}/{round}");
            match bench.check(&key, &turn)? {
                Judgement::Accept(()) => finish(bench, &key),
                against => Ok(against),
            }
        };
        Ok(repair(self, repairs, attempt, judge)?.result)
    }

    /// Narrates news of the work, unless it is only replayed.
    pub fn tell(&self, key: &str, news: &str) -> Result<()> {
        self.pilot.crew.run.step(&format!("{key}/told"), || {
            host::narrate(&format!("{} {news}", self.hand.name));
            Ok(())
        })
    }

    /// Writes what was assumed or decided to the decisions journal, each line once.
    pub fn note(&mut self, key: &str) -> Result<()> {
        if self.events.journal().next().is_none() {
            return Ok(());
        }
        self.survey(&format!("{key}/notes"), |bench| {
            for line in bench.events.journal() {
                let known = bench.project.read(Journal::Decisions.file())?.unwrap_or_default();
                if !known.lines().any(|entry| entry.ends_with(&line)) {
                    accept::note(bench.project, Caller::Agent, Journal::Decisions, &line)?;
                }
            }
            Ok(((), bench.look(|_| false)?))
        })
    }

    /// Judges a turn by the files. A task, and any change to code, must also pass the comparison.
    fn check(&mut self, key: &str, turn: &Turn) -> Result<Verdict> {
        let is_task = self.hand.role == Role::Builder;
        if is_task {
            // A builder's tick is only its word, for its own task or another, and drafts would collide on it.
            let log = Stage::BUILD.path(PROGRESS);
            self.withdraw(&format!("{key}/ticks"), |path| path == log)?;
        }
        let (fault, has_code): (Option<Setback>, bool) =
            self.pilot.crew.run.step(&format!("{key}/fault"), || {
                let mut edits = self.worktree.edits(&self.ground.base, &self.ground.work)?;
                edits.retain(|edit| !is_forges(self.project, edit.path()));
                // A stage's papers may be right as they are: that is for its gate to say.
                let is_idle = !is_task
                    && edits.is_empty()
                    && turn.blocked.is_none()
                    && turn.failure.is_none();
                let fault =
                    turn.fault(&edits, &self.pilot.crew.project.rules()?).filter(|_| !is_idle);
                Ok((fault, edits.iter().flat_map(|edit| edit.paths()).any(layout::is_source)))
            })?;
        match fault {
            Some(fault) if turn.blocked.is_some() => Ok(Judgement::GiveUp(fault)),
            Some(fault) => Ok(Judgement::Repair(fault)),
            None if is_task || (has_code && self.stage >= Stage::BUILD) => self.compare(key),
            None => Ok(Judgement::Accept(())),
        }
    }

    /// Compares the change with its baseline.
    pub fn compare(&mut self, key: &str) -> Result<Verdict> {
        let manner = Manner { depth: Depth::Full, rerun: Rerun::Doubtful };
        self.catch_up(&format!("{key}/unchecked"))?;
        let once = |bench: &mut Self, round| {
            let before = bench.ground.work.clone();
            let key = format!("{key}/compare-{round}");
            let bundle = bench.survey(&key, |bench| {
                let baseline = bench.ground.baseline(&bench.worktree)?;
                let bundle = bench.project.compare(baseline, &bench.ground.work, manner)?;
                bench.project.memory().judged(&bundle);
                // The checks write the lockfile for a manifest that the agent changed.
                Ok((bundle, bench.look(layout::is_lockfile)?))
            })?;
            bench.pilot.crew.run.tell(
                &key,
                "comparison",
                Ending::done_if(bundle.verdict.passes()),
            )?;
            Ok::<_, crate::Error>((building::judge(&bundle), before != bench.ground.work))
        };
        match once(self, 1)? {
            // Files that changed while the checks ran are not held against the agent.
            (Judgement::Repair(_) | Judgement::GiveUp(_), true) => Ok(once(self, 2)?.0),
            (verdict, _) => Ok(verdict),
        }
    }
}
