//! What each kind of hat does in its turn, and how Forge judges that.

use forge_core::backlog::course::{Course, Errand, Outcome};
use forge_core::backlog::hats::{Hat, Job};
use forge_core::backlog::tasks::Choice;
use forge_core::backlog::{log, metrics, replies};
use forge_core::crew::findings::Findings;
use forge_core::crew::trials::Trials;
use forge_core::crew::{self, Role};
use forge_core::dispatch::Request;
use forge_core::evidence::bundle::{Baseline, Origin};
use forge_core::evidence::plan::Depth;
use forge_core::evidence::state::ObjectId;
use forge_core::hook::context::clip;
use forge_core::journal::Ending;
use forge_core::layout;
use forge_core::task::building::{self, Setback, Turn};
use forge_dag::{Judgement, Money};
use forge_gates::check::CheckRun;

use super::shift::{ITERATION, Shift, Start};
use crate::effects::history::Rejection;
use crate::effects::objects::Content;
use crate::effects::{files, git, store};
use crate::project::{Manner, Rerun};
use crate::{Error, Result};

/// For a longer diff a reviewer is given the names of its files.
const INLINE_BYTES: usize = 100_000;

/// A change that the checks and metrics accept, or why they do not; and what they measured.
#[derive(serde::Serialize, serde::Deserialize)]
struct Judged {
    tree: ObjectId,
    verdict: std::result::Result<metrics::Values, Setback>,
    measures: Vec<String>,
    /// Whether the worktree holds just that tree.
    is_tidy: bool,
}

impl Shift<'_> {
    /// One hat's turn: what it came to, what was measured, and what it cost.
    pub(super) fn wear(
        &mut self,
        (name, hat): (&str, &Hat),
        start: &Start,
        course: &Course,
        lessons: &str,
    ) -> Result<(Outcome, Vec<String>, Money)> {
        let (crew, key) = (self.crew, format!("{}/{name}", start.number));
        // An agent that a crash cut short starts over, and so must its files.
        if crew
            .run
            .recorded(&key)
            .is_some_and(|step| step.done.is_none() && step.progress.is_none())
        {
            self.restore(&start.head)?;
        }
        let answer =
            crew.dispatch(&key, &self.ask(hat, start, course.errand.as_ref(), lessons)?)?;
        let cost = answer.account.cost.unwrap_or_default();
        let (outcome, measures) = match (hat.job, &course.errand) {
            (Job::Build, Some(errand)) => {
                self.build(&key, name, start, (course, errand), Turn::of(answer))?
            }
            (Job::Accept, _) => crew
                .run
                .step(&format!("{key}/tidy"), || self.restore(&start.head))
                .map(|()| (replies::accept(&answer), Vec::new()))?,
            (Job::Review, errand) => {
                let found = answer.data::<Findings>().unwrap_or_default();
                errand
                    .iter()
                    .for_each(|errand| crew.remember_findings(&errand.item.id, &found.findings));
                (replies::review(&answer), Vec::new())
            }
            (_, errand) => (
                replies::choose(
                    &answer,
                    errand
                        .as_ref()
                        .map_or(&start.ready, |errand| std::slice::from_ref(&errand.item)),
                ),
                Vec::new(),
            ),
        };
        Ok((outcome, measures, cost))
    }

    fn ask(
        &self,
        hat: &Hat,
        start: &Start,
        errand: Option<&Errand>,
        lessons: &str,
    ) -> Result<Request> {
        let task = errand.map(|errand| errand.item.text()).unwrap_or_default();
        let (approach, feedback) =
            errand.map_or(("", ""), |errand| (&*errand.approach, &*errand.feedback));
        let checks = || {
            building::baseline(
                &store::load::<Vec<CheckRun>>(&self.results_file(&start.head)).unwrap_or_default(),
            )
        };
        Ok(match hat.job {
            Job::Plan => {
                let offered =
                    errand.map_or(&start.ready[..], |errand| std::slice::from_ref(&errand.item));
                let listed: String = offered
                    .iter()
                    .map(|item| {
                        format!(
                            "- {}: {}\n",
                            item.id,
                            clip(&item.text(), 600).replace('\n', "\n  ")
                        )
                    })
                    .collect();
                Request {
                    schema: Some(crew::schema_of::<Choice>()),
                    ..self.request(
                        Role::Foreman,
                        hat,
                        [("backlog", &*listed), ("feedback", feedback)],
                    )
                }
            }
            Job::Build => {
                let is_kept = errand.is_some_and(|errand| !errand.item.commits.is_empty());
                let state = if is_kept {
                    "What was kept of earlier attempts is committed."
                } else {
                    "The files are as they were before it."
                };
                let feedback = if feedback.is_empty() {
                    String::new()
                } else {
                    format!("An earlier attempt fell short. {state}\n\n{feedback}")
                };
                self.request(
                    Role::Builder,
                    hat,
                    [
                        ("task", &*task),
                        ("approach", approach),
                        ("lessons", lessons),
                        ("checks", &checks()),
                        ("feedback", &feedback),
                    ],
                )
            }
            Job::Review => {
                let worktree = self.workshop.project().worktree()?;
                let first =
                    errand.and_then(|errand| errand.item.commits.first()).unwrap_or(&start.head);
                let before = git::commit(&worktree.top, &format!("{first}^"))?;
                let files = worktree.changed(&before, &start.head)?;
                let pins: Vec<_> = files
                    .iter()
                    .map(|path| path.as_path())
                    .filter(|path| layout::is_lockfile(path))
                    .collect();
                let diff = worktree.readable_patch(&before, &start.head, &pins)?;
                let listed = || {
                    format!(
                        "It is too long to show. Read these files, which it changes:\n{}",
                        files.iter().map(|file| format!("{file}\n")).collect::<String>()
                    )
                };
                let diff = if diff.len() > INLINE_BYTES { listed() } else { diff };
                Request {
                    schema: Some(crew::schema_of::<Findings>()),
                    ..self.request(Role::Reviewer, hat, [("task", &*task), ("diff", &diff)])
                }
            }
            Job::Accept => {
                let criteria = format!("- A1: This has been done: {task}");
                Request {
                    schema: Some(crew::schema_of::<Trials>()),
                    ..self.request(
                        Role::Collector,
                        hat,
                        [("criteria", &*criteria), ("checks", &checks())],
                    )
                }
            }
        })
    }

    fn request<'p>(
        &'p self,
        role: Role,
        hat: &'p Hat,
        parts: impl IntoIterator<Item = (&'p str, &'p str)>,
    ) -> Request {
        let usual = self
            .crew
            .request(role, parts.into_iter().chain([("instructions", &*hat.instructions)]));
        let there = self.workshop.project();
        let (folder, environment) = (there.root.clone(), there.environment().to_vec());
        Request {
            folder,
            environment,
            deadline: Some(self.deadline),
            model: hat.model.clone().or(usual.model.clone()),
            ..usual
        }
    }

    /// Keeps a builder's change, or saves it under a ref and takes it back.
    fn build(
        &mut self,
        key: &str,
        hat: &str,
        start: &Start,
        (course, errand): (&Course, &Errand),
        turn: Turn,
    ) -> Result<(Outcome, Vec<String>)> {
        let (run, worktree) = (&self.crew.run, self.workshop.project().worktree()?);
        let is_resumed = run.recorded(&format!("{key}/judge")).is_some();
        let tree: ObjectId = run.step(&format!("{key}/tree"), || self.workshop.tree())?;
        let is_empty =
            run.step(&format!("{key}/empty"), || Ok(tree == worktree.tree_of(&start.head)?))?;
        let mut judged = run.step(&format!("{key}/judge"), || {
            if is_resumed {
                self.workshop.switch(&tree)?;
            }
            self.judge(start, tree.clone(), &turn, course)
        })?;
        run.tell(&format!("{key}/judge"), "comparison", Ending::done_if(judged.verdict.is_ok()))?;
        let message = format!(
            "{}\n\n{}\n\n{}\n\nForge-Task: {}\n{ITERATION}: {}\n",
            self.settings.subject(hat, start.number),
            errand.item.title,
            judged.measures.join(", "),
            errand.item.id,
            start.number
        );
        let mut kept = None;
        if judged.verdict.is_ok() {
            match run.step(&format!("{key}/commit"), || self.commit(start, &judged, &message))? {
                Ok((commit, tree)) if tree == judged.tree => kept = Some(commit),
                // What a hook rewrote is judged again.
                Ok((commit, tree)) => {
                    judged = run.step(&format!("{key}/judge-again"), || {
                        self.workshop
                            .reset(&commit)
                            .and_then(|()| self.judge(start, tree, &turn, course))
                    })?;
                    kept = Some(commit).filter(|_| judged.verdict.is_ok());
                }
                Err(said) => {
                    judged.verdict = Err(Setback::new("a git hook rejected the commit", &said))
                }
            }
        }
        run.step(&format!("{key}/settle"), || match &kept {
            Some(commit) => {
                files::rename(&self.results_file(&judged.tree), &self.results_file(commit))?;
                self.prune_results()?;
                if judged.is_tidy && !is_resumed {
                    worktree.follow(&start.head, commit)
                } else {
                    self.restore(commit)
                }
            }
            None if is_empty => self.workshop.stand_on(&start.head),
            None => {
                worktree.keep(
                    &format!("rejected/{}/{}", run.head().id, start.number),
                    &judged.tree,
                    Some(&start.head),
                    &message,
                )?;
                files::remove(&self.results_file(&judged.tree))?;
                self.restore(&start.head)
            }
        })?;
        let item = Box::new(errand.item.clone());
        let outcome = match (judged.verdict, kept) {
            (Ok(values), Some(commit)) => Outcome::Kept {
                commit,
                note: clip(&turn.handoff, 1000),
                subject: turn.subject,
                best: metrics::best(&self.settings.metrics, &course.best, &values),
            },
            _ if turn.failed_on_denial(!is_empty) => Outcome::Blocked(
                item,
                format!("it lacks a permission. {}", building::explain(&turn.denials).0),
            ),
            (Err(setback), _) if turn.blocked.is_some() => Outcome::Blocked(item, setback.cause),
            (Err(setback), _) if is_empty && turn.failure.is_some() => {
                Outcome::Silent(setback.cause)
            }
            (Err(setback), _) => Outcome::Rejected(setback.cause, clip(&setback.feedback, 8000)),
            (Ok(_), None) => unreachable!("a change that is accepted is committed"),
        };
        Ok((outcome, judged.measures))
    }

    /// Judges the tree that the worktree holds.
    fn judge(
        &mut self,
        start: &Start,
        tree: ObjectId,
        turn: &Turn,
        course: &Course,
    ) -> Result<Judged> {
        let worktree = self.workshop.project().worktree()?;
        let edits = worktree.edits(&start.head, &tree)?;
        let refused = |setback| {
            Ok(Judged {
                tree: tree.clone(),
                verdict: Err(setback),
                measures: Vec::new(),
                is_tidy: false,
            })
        };
        if let Some(setback) = turn.fault(&edits, &self.crew.project.rules()?) {
            return refused(setback);
        }
        if edits.iter().any(|edit| crate::project::is_manifest(edit.path()))
            && let Some(failure) = self.workshop.prepare(&self.crew.config.workspace)?
        {
            return refused(Setback::new(failure, ""));
        }
        let baseline =
            Baseline { origin: Origin::Task, commit: start.head.clone(), tree: start.head.clone() };
        let known: Vec<CheckRun> = store::load(&self.results_file(&start.head)).unwrap_or_default();
        let manner = Manner { depth: Depth::Full, rerun: Rerun::Nothing };
        let (bundle, results) =
            self.workshop.project().compare_knowing(baseline, &tree, manner, &known)?;
        self.workshop.project().memory().judged(&bundle);
        let values = if bundle.verdict.passes() { self.measure()? } else { Default::default() };
        let losses = metrics::losses(&self.settings.metrics, &course.best, &values);
        let measures = log::measures(&bundle, &values);
        let verdict = match building::judge(&bundle) {
            Judgement::Repair(setback) | Judgement::GiveUp(setback) => Err(setback),
            Judgement::Accept(()) if !losses.is_empty() => Err(Setback::new(losses.join("; "), "")),
            Judgement::Accept(()) => Ok(values),
        };
        // The checks may have brought a lockfile up to date, and left other files about.
        let (mut tree, mut is_tidy) = (tree, false);
        if verdict.is_ok() {
            let status = worktree.status()?;
            let is_edited = |path: &camino::Utf8PathBuf| {
                edits.iter().any(|edit| edit.paths().any(|other| other == path))
            };
            let (pins, litter): (Vec<_>, Vec<_>) = status
                .state
                .dirty
                .keys()
                .filter(|path| !is_edited(path) || layout::is_lockfile(path))
                .partition(|path| {
                    layout::is_lockfile(path)
                        && (is_edited(path) || !status.untracked.contains(*path))
                });
            is_tidy = litter.iter().all(|path| !layout::is_in_tree(path));
            tree = worktree.compose(
                &tree,
                pins.into_iter().map(|path| (path.clone(), Content::Working)).collect(),
            )?;
            store::save(&self.results_file(&tree), &results)?;
        }
        Ok(Judged { tree, verdict, measures, is_tidy })
    }

    /// Commits on the branch, and gives the commit and its tree, or a hook's refusal. One that was made before a crash is made again.
    fn commit(
        &self,
        start: &Start,
        judged: &Judged,
        message: &str,
    ) -> Result<std::result::Result<(ObjectId, ObjectId), String>> {
        let worktree = self.workshop.project().worktree()?;
        self.workshop.stand_on(&start.head)?;
        match worktree.commit(&judged.tree, message)? {
            Ok(commit) => Ok(Ok((commit.clone(), worktree.tree_of(&commit)?))),
            Err(Rejection::Hook(said)) => Ok(Err(said)),
            Err(Rejection::Setup(said)) => Err(Error::Paused(forge_core::journal::Pause::Blocked {
                problem: format!("git cannot commit: {said}"),
                hint: "see that `git commit` works here, then run the command again; the work is kept".into(),
            })),
        }
    }

    /// Puts the worktree back to a commit, with what it had been lent.
    fn restore(&mut self, commit: &ObjectId) -> Result<()> {
        self.workshop.reset(commit).and_then(|()| self.prepare())
    }
}
