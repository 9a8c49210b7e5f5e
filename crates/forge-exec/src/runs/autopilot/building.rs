//! Stage 6: the plan's tasks in dependency order, a commit each.

use std::collections::BTreeSet;

use forge_core::autopilot::account::Events;
use forge_core::autopilot::briefing;
use forge_core::autopilot::graph::{Planned, TaskGraph};
use forge_core::crew::{self, Role};
use forge_core::hook::context::clip;
use forge_core::journal::Ending;
use forge_core::pipeline::{PROGRESS, Stage};
use forge_core::report::graph::{PLAN_GRAPH, plan_graph};
use forge_core::task::building::{FIX_ROUNDS, Setback};
use forge_dag::Judgement;
use serde::{Deserialize, Serialize};

use super::bench::{Bench, Ended, Hand, Opening, Verdict};
use super::learning::Story;
use super::pilot::Pilot;
use crate::effects::files;
use crate::effects::history::Conflict;
use crate::project::{Footing, Ground};
use crate::runs::sprint::task_graph;
use crate::{Error, Result};

/// How much of a draft that conflicts is shown to the next builder.
const DRAFT_BYTES: usize = 30_000;

/// What came of building a task in a workshop.
#[derive(Debug, Serialize, Deserialize)]
struct Draft {
    ended: Ended,
    ground: Ground,
    /// The ref that holds it.
    kept: String,
    subject: Option<String>,
    events: Events,
    story: Story,
}

impl Bench<'_> {
    /// Builds every task that can be built. One that fails holds back only those that depend on it.
    pub(super) fn build_plan(&mut self, key: &str) -> Result<Ended> {
        let (pilot, crew) = (self.pilot, self.pilot.crew);
        let (mut graph, is_parallel): (TaskGraph, bool) =
            crew.run.step(&format!("{key}/plan"), || {
                Ok((task_graph(self.project)?, crew.config.orchestration.parallel_build))
            })?;
        let key_of = |task: &Planned| format!("{key}/task/{}", task.slug());
        crew.run.graph(PLAN_GRAPH, plan_graph(&graph, key_of))?;
        let (mut tried, mut failure) = (BTreeSet::new(), None);
        loop {
            let mut ready = graph.ready(&tried);
            ready.truncate(if is_parallel { usize::MAX } else { 1 });
            ready.iter().try_for_each(|task| crew.run.title(&key_of(task), task.id.to_string()))?;
            let drafts = match ready.len() {
                0 => break,
                1 => vec![None],
                _ => crew.each(&ready, |task| {
                    pilot.draft(&key_of(task), task, &self.ground).map(Some)
                })?,
            };
            for (task, draft) in ready.iter().zip(drafts) {
                let (key, ground) = (key_of(task), self.ground.clone());
                let (ended, events): (Ended, Events);
                (ended, events, self.ground) = crew.run.step(&key, || {
                    let mut bench = Bench::new(
                        pilot,
                        crew.project,
                        Stage::BUILD,
                        ground,
                        pilot.builder(&key, task)?,
                    )?;
                    Ok((bench.build(&key, task, draft)?, bench.events, bench.ground))
                })?;
                crew.run.tell(&key, "task", Ending::done_if(ended.is_ok()))?;
                self.events.extend(events);
                tried.insert(task.id.clone());
                match ended {
                    Ok(()) => graph.finish(&task.id),
                    Err(why) => {
                        failure = failure.or(Some(Setback {
                            cause: format!("{} failed: {}", task.id, why.cause),
                            ..why
                        }))
                    }
                }
            }
        }
        for task in graph.open().filter(|task| !tried.contains(&task.id)) {
            let unmet = Vec::from_iter(graph.unmet(task).map(|id| id.as_str())).join(", ");
            self.events.alerts.push(format!("{} did not run: it waits for {unmet}", task.id));
        }
        Ok(failure.map_or(Ok(()), Err))
    }

    /// Brings a task to a commit in the person's tree, from its draft if it has one that fits.
    fn build(&mut self, key: &str, task: &Planned, draft: Option<Draft>) -> Result<Ended> {
        self.survey(&format!("{key}/ground"), |bench| Ok(((), bench.rebased()?)))?;
        let mut opening = Opening::Work;
        if let Some(Draft { ended, ground, kept, subject, events, story }) = draft {
            (self.hand.subject, self.events, self.story) = (subject, events, story);
            if let Err(setback) = ended {
                self.remember(key, Some(&setback))?;
                return self.give_up(key, setback, &kept);
            }
            match self.apply(&format!("{key}/merge"), [&ground.base, &ground.work])? {
                None => opening = Opening::Judge,
                Some(Conflict(files)) => {
                    let files = briefing::names(&files);
                    let news = format!(
                        "conflicts with other work in {files}, and is built again on top of that; its draft is kept as {kept}"
                    );
                    self.alert(&format!("{key}/conflict"), &news)?;
                    let draft = self.worktree.patch(&ground.base, &ground.work, &[])?;
                    let draft = clip(&files::decode(&draft), DRAFT_BYTES);
                    self.hand.assignment +=
                        &crew::prompt([("draft-that-no-longer-applies", &*draft)]);
                }
            }
        }
        let Err(setback) =
            self.until(&format!("{key}/build"), opening, FIX_ROUNDS, |bench, key| {
                bench.close(key, task)
            })?
        else {
            return Ok(Ok(()));
        };
        self.remember(key, Some(&setback))?;
        let kept = self.keep(key, &task.slug())?;
        self.undo(key)?;
        self.give_up(key, setback, &kept)
    }

    /// Marks a task that has passed the comparison as done, and commits it.
    fn close(&mut self, key: &str, task: &Planned) -> Result<Verdict> {
        self.note(key)?;
        self.remember(key, None)?;
        let log = Stage::BUILD.path(PROGRESS);
        self.survey(&format!("{key}/tick"), |bench| {
            let ticked = task.tick(&bench.project.read(&log)?.unwrap_or_default());
            files::write(&bench.project.root.join(&log), ticked)?;
            Ok(((), bench.look(|path| path == log)?))
        })?;
        self.commit(key, &format!("feat: {}", task.title), &task.citation())
    }

    fn give_up(&mut self, key: &str, setback: Setback, kept: &str) -> Result<Ended> {
        self.note(key)?;
        let news = format!("failed: {}. The attempt is kept as {kept}", setback.cause);
        self.alert(&format!("{key}/failed"), &news).map(|()| Err(setback))
    }

    fn alert(&mut self, key: &str, news: &str) -> Result<()> {
        self.events.alerts.push(format!("{} {news}", self.hand.name));
        self.tell(key, news)
    }
}

impl Pilot<'_> {
    fn builder(&self, key: &str, task: &Planned) -> Result<Hand> {
        Hand::new(self, key, Stage::BUILD, Role::Builder, task.id.to_string(), &task.assignment())
    }

    /// Builds a task in a workshop that starts with the files of `from`, and then removes that.
    fn draft(&self, key: &str, task: &Planned, from: &Ground) -> Result<Draft> {
        let (project, run) = (self.crew.project, &self.crew.run);
        let (key, name) =
            (format!("{key}/apart"), format!("{}-{}", run.head().id.as_str(), task.slug()));
        let draft = run.step(&key, || {
            let start = format!("{key}/ground");
            let mut workshop = project.workshop(&name, Footing::Detached, &from.head)?;
            if !(workshop.is_reopened() && self.crew.has_done(&start)) {
                workshop.switch(&from.work)?;
            }
            if let Some(problem) = workshop.prepare(&self.crew.config.workspace)? {
                return Err(Error::usage(
                    problem,
                    "correct `workspace.setup` in the config, then run the command again",
                ));
            }
            let ground = run.step(&start, || Ground::here(&workshop.project().worktree()?))?;
            let mut bench = Bench::new(
                self,
                workshop.project(),
                Stage::BUILD,
                ground,
                self.builder(&key, task)?,
            )?;
            let ended =
                bench.until(&key, Opening::Work, FIX_ROUNDS, |_, _| Ok(Judgement::Accept(())))?;
            let kept = bench.keep(&key, &format!("{}-draft", task.slug()))?;
            bench.story.steps = bench.project.memory().take_dispatched();
            Ok(Draft {
                story: bench.story,
                ended,
                kept,
                ground: bench.ground,
                subject: bench.hand.subject,
                events: bench.events,
            })
        })?;
        run.step(&format!("{key}/removed"), || project.remove_workshop(&name)).map(|()| draft)
    }
}
