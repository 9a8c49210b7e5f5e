//! The iterations of one run: pick a hat, dispatch, keep or revert, log, publish.

use camino::Utf8PathBuf;
use forge_core::backlog::course::{Course, End, Iteration, Outcome, Parting};
use forge_core::backlog::hats::{Hats, Job};
use forge_core::backlog::metrics::{self, Values};
use forge_core::backlog::settings::Settings;
use forge_core::backlog::tasks::Item;
use forge_core::config::DEFAULT_TIMEOUT;
use forge_core::evidence::state::ObjectId;
use forge_core::journal::Ending;
use forge_dag::Money;
use jiff::Timestamp;

use super::records::{self, LOGGED, PUSHED};
use crate::effects::history::Rejection;
use crate::effects::{git, host, store};
use crate::memory::Brief;
use crate::project::Workshop;
use crate::runs::crew::Crew;
use crate::{Error, Result};

/// The key of the first step.
pub(super) const BEGIN: &str = "begin";
/// The trailer by which an iteration's commit is known.
pub(super) const ITERATION: &str = "Forge-Iteration";
/// How many ready tasks a planner is shown.
const OFFERED: usize = 15;

/// A loop at work.
pub(super) struct Shift<'a> {
    pub crew: &'a Crew<'a>,
    pub settings: Settings,
    pub workshop: Workshop,
    pub deadline: Timestamp,
}

/// What an iteration starts from.
#[derive(serde::Serialize, serde::Deserialize)]
pub(super) struct Start {
    pub number: u32,
    pub head: ObjectId,
    /// The tasks that may be taken.
    pub ready: Vec<Item>,
}

impl Shift<'_> {
    /// Iterates until a limit is reached or no task is left.
    pub fn work(&mut self) -> Result<End> {
        let (crew, project) = (self.crew, self.crew.project);
        self.prepare()?;
        let (hats, first, best): (Hats, u32, Values) = crew.run.step(BEGIN, || {
            self.try_the_way()?;
            self.prepare()?;
            store::save(&self.results_file(&self.workshop.head()?), &self.try_the_checks()?)?;
            let values = self.measure()?;
            if let Some((name, _)) =
                self.settings.metrics.iter().find(|(name, _)| !values.contains_key(name))
            {
                return Err(Error::usage(
                    format!("the metric `{name}` gives no number"),
                    "make its command print one, last",
                ));
            }
            self.workshop.reset(&self.workshop.head()?)?;
            self.prepare()?;
            Ok((self.settings.hats.clone(), records::last_number(project)? + 1, values))
        })?;
        if hats != self.settings.hats {
            host::narrate("this run keeps the hats that it began with");
        }
        let mut course = Course::new(best);
        let (mut lessons, mut setbacks, mut story) = (None, Vec::new(), Vec::new());
        loop {
            let number = first + course.made;
            let is_resumed = crew.has_done(&format!("{number}/start"));
            let start =
                match crew.run.step(&format!("{number}/start"), || self.start(number, &course))? {
                    Ok(start) => start,
                    Err(end) => {
                        self.wind_up(&course)?;
                        // The agents that have stopped answering would not answer this either.
                        story.retain(|_| !course.is_silent());
                        return crew
                            .learn(
                                "end",
                                "A run through the project's backlog.",
                                &story,
                                &end.to_string(),
                            )
                            .map(|()| end);
                    }
                };
            let hat =
                hats.triggered(&course.event).expect("each event that is published has a listener");
            if hat.1.job != Job::Plan {
                start.ready.first().into_iter().for_each(|first| _ = course.take(first, ""));
            }
            if let Some(errand) = course.errand.as_ref().filter(|_| lessons.is_none()) {
                lessons = Some(crew.recall(&number.to_string(), &errand.item.text(), &[])?);
            }
            let task = course.errand.as_ref().map(|errand| format!(": {}", errand.item.id));
            let title = format!("Iteration {number}{}", task.unwrap_or_default());
            crew.run.title(&number.to_string(), title)?;
            let (outcome, measures, cost) = crew.run.step(&format!("{number}/outcome"), || {
                if is_resumed && self.has_moved(&start)? {
                    return Ok((
                        Outcome::Silent(
                            "somebody committed to the branch while the loop was down".into(),
                        ),
                        Vec::new(),
                        Money::ZERO,
                    ));
                }
                self.wear(
                    hat,
                    &start,
                    &course,
                    lessons.as_ref().map_or("", |brief: &Brief| &brief.text),
                )
            })?;
            let has_failed = matches!(
                outcome,
                Outcome::Rejected(..) | Outcome::Blocked(..) | Outcome::Silent(_)
            );
            crew.run.tell(&number.to_string(), "iteration", Ending::done_if(!has_failed))?;
            if let (Outcome::Rejected(_, feedback), Some(errand)) = (&outcome, &course.errand) {
                setbacks.push(feedback.clone());
                story.push(format!("On \"{}\": {feedback}", errand.item.title));
            }
            let iteration = Iteration {
                measures,
                cost,
                ..course.advance(number, hat, outcome, self.settings.limits)
            };
            crew.run.step(&format!("{number}/{LOGGED}"), || {
                if let Some(Parting::SetAside(item)) = &iteration.parting {
                    self.take_off(item, number)?;
                }
                records::note(project, &iteration)?;
                host::narrate(&format!(
                    "{number}, {} ({} so far)",
                    iteration.words(),
                    crew.run.spent()?
                ));
                Ok(iteration.clone())
            })?;
            if let Some(parting) = &iteration.parting {
                let (brief, setbacks) =
                    (lessons.take().unwrap_or_default(), std::mem::take(&mut setbacks));
                crew.vote(
                    &number.to_string(),
                    &brief,
                    &setbacks,
                    matches!(parting, Parting::Done(_)),
                )?;
            }
            if matches!(iteration.parting, Some(Parting::Done(_))) && self.settings.push {
                let told = |said: &String| {
                    host::narrate(&format!(
                        "the push failed, and is tried again after the next task: {said}"
                    ))
                };
                crew.run.step(&format!("{number}/{PUSHED}"), || {
                    Ok(self.push(&[])?.and_then(|pushed| pushed.inspect_err(told).ok()))
                })?;
            }
        }
    }

    fn start(&self, number: u32, course: &Course) -> Result<std::result::Result<Start, End>> {
        let backlog = records::read(self.crew.project)?;
        let ready: Vec<_> = backlog.ready().take(OFFERED).cloned().collect();
        Ok(
            match course.end(
                self.settings.limits,
                Timestamp::now() >= self.deadline,
                !ready.is_empty(),
            ) {
                Some(end) => Err(end),
                None => Ok(Start {
                    number,
                    head: self.workshop.head()?,
                    ready: if course.errand.is_some() { Vec::new() } else { ready },
                }),
            },
        )
    }

    /// Whether the branch has a commit that this iteration did not make. If so, the iteration's work is kept
    /// under a ref, and the next starts from that commit.
    fn has_moved(&mut self, start: &Start) -> Result<bool> {
        let (worktree, head) = (self.workshop.project().worktree()?, self.workshop.head()?);
        let own = worktree.find_commit(&start.head, &format!("{ITERATION}: {}", start.number))?;
        if head == start.head || own.as_ref() == Some(&head) {
            return Ok(false);
        }
        worktree.keep(
            &format!("rejected/{}/{}", self.crew.run.head().id, start.number),
            &self.workshop.tree()?,
            Some(&head),
            "An iteration that was cut short",
        )?;
        self.workshop.reset(&head).and_then(|()| self.prepare()).map(|()| true)
    }

    /// The branch is left with finished tasks only. One that is half done stays open.
    fn wind_up(&mut self, course: &Course) -> Result<()> {
        course
            .errand
            .iter()
            .try_for_each(|errand| self.crew.run.step("wind-up", || self.take_off(&errand.item, 0)))
    }

    /// Takes a task's commits off the branch, and keeps them under a ref. Anybody else's stay.
    fn take_off(&self, item: &Item, number: u32) -> Result<()> {
        let worktree = self.workshop.project().worktree()?;
        let Some(last) = item.commits.last() else { return Ok(()) };
        git::run(
            &worktree.top,
            &[
                "update-ref",
                &format!("refs/forge/rejected/{}/task-{number}", self.crew.run.head().id),
                last.as_str(),
            ],
        )?;
        for commit in item.commits.iter().rev() {
            let (head, parent) =
                (self.workshop.head()?, git::commit(&worktree.top, &format!("{commit}^"))?);
            if head == *commit {
                self.workshop.reset(&parent)?;
            } else if let Ok(tree) =
                worktree.transplant([commit, &parent], &worktree.tree_of(&head)?)?
                && tree != worktree.tree_of(&head)?
            {
                let undone = worktree.commit(
                    &tree,
                    &format!(
                        "{}\n\nThis reverts commit {commit}.\n",
                        self.settings.subject("revert", number)
                    ),
                )?;
                self.workshop.reset(&undone.map_err(
                    |(Rejection::Hook(said) | Rejection::Setup(said))| Error::Git {
                        command: "commit".into(),
                        stderr: said,
                    },
                )?)?;
            }
        }
        Ok(())
    }

    /// Gives the worktree what git does not hold.
    pub(super) fn prepare(&mut self) -> Result<()> {
        if let Some(failure) = self.workshop.prepare(&self.crew.config.workspace)? {
            return Err(Error::usage(failure, "correct `workspace.setup` in .forge/config.yaml"));
        }
        Ok(())
    }

    pub(super) fn is_clean(&self) -> Result<bool> {
        Ok(self.workshop.tree()?
            == self.workshop.project().worktree()?.tree_of(&self.workshop.head()?)?)
    }

    /// The metrics that give a number.
    pub(super) fn measure(&self) -> Result<Values> {
        let mut values = Values::new();
        for (name, metric) in &self.settings.metrics {
            // A linter that counts its findings exits with a failure.
            let (ending, output) =
                self.workshop.project().run_line(&metric.run, &[], DEFAULT_TIMEOUT)?;
            let value = metrics::read(&output)
                .filter(|_| matches!(ending, forge_gates::check::Ending::Exited(..126)));
            values.extend(value.map(|value| (name.clone(), value)));
        }
        Ok(values)
    }

    /// Where the checks' results on a commit are kept, so that they never run on it again.
    pub(super) fn results_file(&self, commit: &ObjectId) -> Utf8PathBuf {
        self.crew.run.folder().join(format!("results/{commit}.json"))
    }

    /// Forgets the results of all but the latest commits.
    pub(super) fn prune_results(&self) -> Result<()> {
        store::prune(
            &self.crew.run.folder().join("results"),
            self.settings.limits.attempts as usize + 2,
        )
    }
}
