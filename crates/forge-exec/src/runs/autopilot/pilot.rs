//! One run of autopilot: what is tried before the person leaves, the order of its stages, and its
//! dealings with the person.

use std::sync::Mutex;

use forge_core::autopilot::account::{Account, Passage};
use forge_core::autopilot::remarks::{Attendance, Settled};
use forge_core::autopilot::{Autopilot, Checkpoint};
use forge_core::journal::Ending;
use forge_core::journal::Pause;
use forge_core::pipeline::{Position, Stage};
use forge_core::task::plan::Question;
use serde::{Deserialize, Serialize};

use super::stage::Start;
use super::{Call, position};
use crate::effects::history::Rejection;
use crate::effects::{files, host, store};
use crate::project::Ground;
use crate::runs::crew::Crew;
use crate::runs::init::{self, Extent};
use crate::runs::task::Company;
use crate::{Error, Result};

/// What a run that stopped had changed and not committed. It is not the person's work.
const LEFTOVER: &str = "autopilot-leftover.json";

/// Ends the key of the step that says that some questions have been shown.
const SHOWN: &str = "/shown";

/// A run, with what it was asked to do.
pub(super) struct Pilot<'a> {
    pub crew: &'a Crew<'a>,
    pub attendance: Attendance,
    pub orders: Orders,
    call: &'a Call,
    /// Those of the call, until they have been used.
    answers: Mutex<Vec<String>>,
}

/// What holds for a run until a later call says otherwise.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Orders {
    last: Stage,
    pub goal: String,
}

pub(super) fn orders_key(call: usize) -> String {
    format!("orders/{call}")
}

impl<'a> Pilot<'a> {
    /// Settles the route, and tries all that could stop the run once the person has left.
    pub fn board(crew: &'a Crew<'a>, call: &'a Call) -> Result<Self> {
        let (project, settings) = (crew.project, &crew.config.autopilot);
        let is_open = |key: &str| key.strip_suffix(SHOWN).is_some_and(|it| !crew.has_done(it));
        if !call.answers.is_empty() && !crew.run.steps().iter().any(|step| is_open(&step.key)) {
            return Err(Error::usage(
                "no question is waiting for an answer",
                "run `forge autopilot`",
            ));
        }
        let calls = (0..).take_while(|&at| crew.has_done(&orders_key(at))).count();
        let mut orders: Option<Orders> = None;
        for at in 0..=calls {
            let next = crew.run.step(&orders_key(at), || {
                let last = match orders.as_ref().filter(|_| call.to.is_none()) {
                    Some(earlier) => earlier.last,
                    None => *settings
                        .route(position(project)?, call.to)?
                        .last()
                        .expect("a route has a stage"),
                };
                let goal = call.goal.clone().or(orders.take().map(|earlier| earlier.goal));
                Ok(Orders { last, goal: goal.unwrap_or_default() })
            })?;
            orders = Some(next);
        }
        settings.caveat().into_iter().for_each(host::narrate);
        let attendance = match settings.checkpoint {
            Checkpoint::Never => Attendance::Unattended,
            Checkpoint::Gate | Checkpoint::Every => call.attendance,
        };
        let orders = orders.expect("this call has given orders");
        let pilot = Self { crew, attendance, orders, call, answers: call.answers.clone().into() };
        pilot.prepare().map(|()| pilot)
    }

    pub fn settings(&self) -> &Autopilot {
        &self.crew.config.autopilot
    }

    fn prepare(&self) -> Result<()> {
        let project = self.crew.project;
        let worktree = project.worktree()?;
        let cannot_commit = |said: String| {
            let hint = "see that `git commit` works here, then run the command again";
            Error::usage(format!("git cannot commit: {said}"), hint)
        };
        if let Some(command) = worktree.unfinished()? {
            let hint =
                format!("finish it, or run `git {command} --abort`; then run the command again");
            return Err(Error::usage(format!("a {command} is under way"), hint));
        }
        worktree.try_signing()?.map_or(Ok(()), |said| Err(cannot_commit(said)))?;
        if project.state()?.is_none() {
            init::init(&project.root, self.call.caller, Extent::Pipeline, init::Sharing::Shared)?;
            host::narrate("this project had no pipeline, and now has one");
        }
        if worktree.status()?.state.head.is_none() {
            // A change is told from the person's against a commit. This one holds none of their files.
            let made = worktree.commit(&worktree.empty_tree()?, "chore: start the project\n")?;
            made.map_err(|(Rejection::Hook(said) | Rejection::Setup(said))| cannot_commit(said))?;
        }
        self.crew.grant().map(drop)
    }

    /// Works each stage that is due, and enters it in the account.
    pub fn fly(&self, account: &mut Account) -> Result<()> {
        let (project, run) = (self.crew.project, &self.crew.run);
        let file = project.store().own.join(LEFTOVER);
        let leftover: Option<(Stage, Ground)> = run.step("leftover", || Ok(store::load(&file)))?;
        let (mut stopped_at, mut ground) = leftover.unzip();
        for leg in 1.. {
            let key = format!("leg-{leg}");
            let is_over = |at: &Position| at.released || at.stage > self.orders.last;
            // That the route has ended is not recorded, since a later call may lengthen it.
            if !self.crew.has_done(&format!("{key}/stage")) && is_over(&position(project)?) {
                break;
            }
            if let Some(passed) = account.stages.last() {
                self.checkpoint(&format!("{key}/checkpoint"), passed.stage)?;
            }
            let stage = run.step(&format!("{key}/stage"), || Ok(position(project)?.stage))?;
            let start = if stopped_at.take() == Some(stage) { Start::Again } else { Start::Fresh };
            run.title(&key, format!("{stage} {}", stage.title()))?;
            let (passage, left): (Passage, Ground) =
                run.step(&key, || self.work_stage(&key, stage, start, ground.take()))?;
            let has_stopped = passage.stopped.is_some();
            run.tell(&key, "stage", Ending::done_if(!has_stopped))?;
            account.stages.push(passage);
            if has_stopped {
                return store::save(&file, &(stage, left));
            }
            ground = Some(left);
        }
        files::remove(&file)
    }

    fn checkpoint(&self, key: &str, passed: Stage) -> Result<()> {
        self.crew.run.step(key, || {
            if self.settings().checkpoint != Checkpoint::Every
                || self.attendance == Attendance::Unattended
            {
                return Ok(());
            }
            let news = format!("stage {passed} ({}) has passed", passed.title());
            let is_waved_on = self.call.company == Company::Terminal
                && !self.crew.has_done(&format!("{key}/halt"))
                && host::ask(&format!(
                    "Checkpoint: {news}. Press Enter to go on, or type anything to pause."
                ))?
                .is_empty();
            if is_waved_on {
                return Ok(());
            }
            let hint =
                "when the person has looked and says so, run `forge autopilot` to go on".into();
            self.crew.halt(key, Pause::Blocked { problem: format!("checkpoint: {news}"), hint })
        })
    }

    /// Puts an agent's questions to the person, if it may.
    pub fn settle(
        &self,
        key: &str,
        questions: &[Question],
        attendance: Attendance,
    ) -> Result<Settled> {
        let run = &self.crew.run;
        run.step(key, || {
            if attendance == Attendance::Unattended {
                return Ok(Settled::of(questions, &[]));
            }
            // Answers count only for questions that an earlier call has shown.
            let shown = format!("{key}{SHOWN}");
            let mut given = self.answers.lock().expect("asking does not panic");
            if self.crew.has_done(&shown) && !given.is_empty() {
                return Ok(Settled::of(questions, &std::mem::take(&mut *given)));
            }
            if self.call.company == Company::Terminal {
                let ask = |it: &Question| host::ask(&format!("{}A number, your own words, or Enter for the first.", it.text()));
                return Ok(Settled::of(questions, &questions.iter().map(ask).collect::<Result<Vec<_>>>()?));
            }
            run.step(&shown, || Ok(()))?;
            let listed: String = questions.iter().map(Question::text).collect();
            Err(run.pause(Pause::Blocked {
                problem: format!("these are the person's to answer:\n{}", listed.trim_end()),
                hint: "run `forge autopilot` with one `--answer TEXT` of theirs for each, in order: a number or their own words".into(),
            }))
        })
    }
}
