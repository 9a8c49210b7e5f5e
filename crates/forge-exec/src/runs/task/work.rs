//! One run of a task: the order of its steps, and what they all share.

use camino::{Utf8Path, Utf8PathBuf};
use forge_core::crew::Role;
use forge_core::dispatch::{Request, Session};
use forge_core::layout;
use forge_core::markup::word;
use forge_core::task::board::Task;
use forge_core::task::building::{self, Setback};
use forge_core::task::plan::Question;
use forge_core::task::report::{Outcome, Report, paper};
use forge_core::task::sizing;
use forge_core::task::statusline::Phase;
use forge_gates::risk::Size;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Call, Company};
use crate::effects::objects::Content;
use crate::effects::worktree::Worktree;
use crate::effects::{files, host, tree};
use crate::memory::Brief;
use crate::project::{Carried, Ground, Running, Scope};
use crate::runs::crew::Crew;
use crate::runs::docs_refresh;
use crate::{Error, Result};

/// A task being worked. All of it is rebuilt from the journal when the run is resumed.
pub(super) struct Work<'a> {
    pub crew: &'a Crew<'a>,
    pub task: &'a Task,
    pub call: &'a Call<'a>,
    pub worktree: Worktree,
    pub ground: Ground,
    pub report: Report,
    /// The task, with what the person has decided since.
    pub wanted: String,
    /// The checks, and what failed before any change.
    pub baseline: String,
    /// What the present builder was asked, and its conversation.
    pub assignment: String,
    pub session: Option<Session>,
    /// What the last builder left for the next.
    pub handoff: String,
    /// The lessons and the precedent that its planner and builders are shown.
    pub recalled: Brief,
    /// What was sent back to them.
    pub setbacks: Vec<String>,
    pub has_remembered: bool,
}

/// Why a run's steps end early.
pub(super) enum Halt {
    /// The task has failed.
    Setback(Setback),
    /// The run must wait, or cannot go on.
    Error(Error),
}

pub(super) type Step<T> = std::result::Result<T, Halt>;

impl From<Error> for Halt {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl<'a> Work<'a> {
    /// Sizes the task, and takes the baseline.
    pub fn begin(crew: &'a Crew<'a>, task: &'a Task, call: &'a Call<'a>) -> Result<Self> {
        let (project, options) = (crew.project, task.options);
        let worktree = project.worktree()?;
        project.create([(Utf8Path::new(layout::WORK).join(".gitignore"), "*\n")])?;
        let (carried, baseline): (Carried, String) = crew.run.step("begin", || {
            let mut carried = project.carried(&task.id).unwrap_or_default();
            let (size, why) =
                sizing::estimate(&task.text, &tree::list(&project.root)?, &crew.config.risk);
            let (size, why) =
                if options.full { (Size::Large, "`--full` says so".into()) } else { (size, why) };
            host::narrate(&format!("task `{}` is {}: {why}", task.id, word(&size)));
            carried.size = carried.size.max(Some(size));
            set_phase(crew, task, Phase::Baseline)?;
            let checks = project.checks(&crew.config)?;
            // The comparison finds these results again, as evidence for the same files.
            let is_fresh = carried.ground.is_none() && !options.existing && !call.plan_only;
            let runs = project.run_checks(
                &checks,
                Scope::Tree,
                if is_fresh { Running::UnlessPassed } else { Running::Never },
            )?;
            // Forge's own settings are not part of a change.
            let is_change = |path: &Utf8Path| layout::is_in_tree(path) || path == layout::ACCEPTED;
            let mut ground = carried.ground.as_ref().map_or_else(
                || Ground::here(&worktree),
                |ground| ground.absorb(&worktree, |path| options.existing && is_change(path)),
            )?;
            // What was the person's before an earlier try stays theirs.
            let is_mended = carried.ground.is_some_and(|earlier| {
                earlier.head == ground.head
                    && earlier.base != earlier.work
                    && ground.entangled.is_empty()
            });
            if options.existing && !is_mended {
                let own = worktree
                    .changed(&ground.head, &ground.work)?
                    .into_iter()
                    .filter(|path| !is_change(path));
                let base = worktree.compose(
                    &ground.head,
                    own.map(|path| (path, Content::AsIn(ground.work.clone()))).collect(),
                )?;
                ground = Ground { base: worktree.tree_of(&base)?, entangled: Vec::new(), ..ground };
            }
            if options.existing && ground.base == ground.work {
                return Err(Error::usage(
                    "`--existing` takes the uncommitted change, and there is none",
                    "`forge task abandon` closes this task; leave the option out to have one built",
                ));
            }
            Ok((Carried { ground: Some(ground), ..carried }, building::baseline(&runs)))
        })?;
        let mut report =
            Report::new(task.id.clone(), task.text.clone(), carried.size.unwrap_or(Size::Small));
        (report.plan, report.plan_reviews) = (carried.plan, carried.plan_reviews);
        let recalled = crew.recall("begin", &task.text, &[])?;
        let ground = carried.ground.expect("the first step finds the ground");
        let (wanted, assignment, handoff) =
            (carried.wanted.unwrap_or_else(|| task.text.clone()), String::new(), String::new());
        Ok(Self {
            crew,
            task,
            call,
            worktree,
            ground,
            report,
            wanted,
            baseline,
            assignment,
            session: None,
            handoff,
            recalled,
            setbacks: Vec::new(),
            has_remembered: false,
        })
    }

    /// Takes the steps, and gives the account of them.
    pub fn carry_out(mut self) -> Result<Report> {
        match self.steps() {
            Ok(outcome) => self.report.outcome = outcome,
            Err(Halt::Setback(setback)) => {
                (self.report.outcome, self.report.reason) = (Outcome::Failed, Some(setback.cause));
                self.setbacks.push(setback.feedback);
                self.remember(Outcome::Failed)?;
            }
            Err(Halt::Error(error)) => return Err(error),
        }
        self.carry()?;
        self.report.cost = self.crew.run.spent()?;
        self.write("bundle.md", &self.report.markdown())?;
        Ok(self.report)
    }

    fn steps(&mut self) -> Step<Outcome> {
        let options = self.task.options;
        if options.discuss && self.report.plan.is_none() {
            self.discuss()?;
        }
        // The run stops at the plan, whichever command takes it up.
        let asked = self.crew.run.step("plan-only", || Ok(self.call.plan_only))?;
        let is_building = self
            .crew
            .run
            .steps()
            .iter()
            .any(|step| ["build", "wave"].iter().any(|start| step.key.starts_with(start)));
        if self.call.plan_only && is_building {
            return Err(Error::usage(
                "this task is being built already",
                "leave `--plan-only` out to go on",
            )
            .into());
        }
        let asked = asked || self.call.plan_only;
        let is_planned =
            asked || options.plan || (self.report.size == Size::Large && !options.existing);
        if is_planned && self.report.plan.is_none() {
            self.plan()?;
        }
        if asked {
            return Ok(Outcome::Planned);
        }
        self.build()?;
        if self.report.size >= Size::Medium {
            self.review()?;
        }
        if self.report.size == Size::Large {
            self.audit()?;
        }
        self.remember(Outcome::Uncommitted)?;
        let outcome = self.commit()?;
        if self.report.size == Size::Large {
            self.phase(Phase::Docs)?;
            let refresh = || docs_refresh::after_task(self.crew, &self.ground);
            self.report.docs = self.crew.run.step("docs", refresh)?;
        }
        Ok(outcome)
    }

    /// A step that looks at the working tree, and gives a value and the ground that it found.
    pub fn survey<T: Serialize + DeserializeOwned>(
        &mut self,
        key: &str,
        work: impl FnOnce(&Self) -> Result<(T, Ground)>,
    ) -> Result<T> {
        let is_new = !self.crew.has_done(key);
        let (value, ground) = self.crew.run.step(key, || work(self))?;
        self.ground = ground;
        if is_new {
            self.carry()?;
        }
        Ok(value)
    }

    fn carry(&self) -> Result<()> {
        let (plan, plan_reviews) = (
            self.report.plan.clone(),
            self.report.plan.iter().flat_map(|_| self.report.plan_reviews.clone()).collect(),
        );
        self.crew.project.carry(
            &self.task.id,
            Some(&Carried {
                wanted: Some(self.wanted.clone()),
                ground: Some(self.ground.clone()),
                plan,
                plan_reviews,
                size: Some(self.report.size),
            }),
        )
    }

    pub fn phase(&self, phase: Phase) -> Result<()> {
        set_phase(self.crew, self.task, phase)
    }

    /// Writes one of the task's papers, and gives its path from the project's root.
    pub fn write(&self, name: &str, text: &str) -> Result<Utf8PathBuf> {
        let path = paper(&self.task.id, name);
        files::write_cache(&self.crew.project.root.join(&path), text).map(|()| path)
    }

    /// A request to a role that judges. It cannot read what builders and other judges wrote.
    pub fn blind<'p>(
        &'p self,
        role: Role,
        parts: impl IntoIterator<Item = (&'p str, &'p str)>,
    ) -> Request {
        let notes = self.crew.project.root.join(paper(&self.task.id, "notes"));
        Request { hidden: Some(notes), ..self.crew.request(role, parts) }
    }

    /// Puts questions to the person, and adds the answers to what is wanted.
    pub fn settle(&mut self, key: &str, questions: &[Question]) -> Result<String> {
        self.phase(Phase::Questions)?;
        let (run, awaited) = (&self.crew.run, format!("{key}/awaited"));
        let answers: Vec<String> = run.step(key, || {
            if self.call.company == Company::Terminal && !self.crew.has_done(&awaited) {
                return questions.iter().map(|it| host::ask(&format!("{}A number, your own words, or Enter for the first.", it.text()))).collect();
            }
            let listed: String = questions.iter().map(Question::text).collect();
            let who = if self.call.company == Company::Nobody { "answers" } else { "the person's answers. Ask them, and do not choose for them" };
            let how = "Give one `--answer TEXT` to `forge continue` for each question, in order. With none, the first option stands";
            run.waiting(&awaited, &format!("{who}:\n{listed}{how}"))
        })?;
        let answer = |at: usize| answers.get(at).map_or("", String::as_str);
        let decided: String = questions
            .iter()
            .enumerate()
            .map(|(at, question)| question.settled(answer(at)))
            .collect();
        self.wanted += &format!("\n\nThe person has decided:\n{decided}");
        Ok(decided)
    }
}

fn set_phase(crew: &Crew<'_>, task: &Task, phase: Phase) -> Result<()> {
    crew.project
        .mark_board(|board, now| board.touch(&task.id, now, |task| task.phase = Some(phase)))
}
