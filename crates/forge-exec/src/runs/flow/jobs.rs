//! Does one of a flow's jobs as a durable step: a dispatch or a command, in the project or in a workshop.

use std::sync::OnceLock;

use forge_core::config::Config;
use forge_core::dispatch::{Failure, Request};
use forge_core::flow::Briefing;
use forge_core::hook::context::clip;
use forge_core::journal;
use forge_core::report::graph;
use forge_dag::flow::{Action, Command, Job, JobResult, Prompt, Tools};
use forge_gates::check::Ending;

use super::edits::Edits;
use super::narrator::Narrator;
use super::reuse::{IN_PLACE, Reuse};
use crate::Result;
use crate::effects::interrupts::Interrupts;
use crate::effects::{executor, process};
use crate::engine::Run;
use crate::project::Project;

/// How much of a failed command's last words is its reason.
const LAST_LINES: usize = 5;
const LAST_BYTES: usize = 1000;

/// All that a run's jobs share.
pub(super) struct Jobs<'a> {
    pub project: &'a Project,
    pub config: &'a Config,
    pub run: &'a Run,
    pub reuse: &'a Reuse<'a>,
    pub edits: &'a Edits<'a>,
    pub briefing: Briefing,
    pub narrator: &'a Narrator,
    pub billed: OnceLock<()>,
}

/// Where a job is done, and what has become of the files there.
pub(super) struct Place<'a> {
    pub project: &'a Project,
    /// The key for its dispatch, which is good only for these very files.
    pub key: &'a str,
    /// Names the change that has been made there, or says why that may not stand.
    pub change: &'a dyn Fn() -> Result<std::result::Result<Option<String>, String>>,
}

impl Jobs<'_> {
    pub fn perform(&self, job: &Job) -> Result<JobResult> {
        let is_command = matches!(job.action, Action::Command(_));
        let sees_files = is_command || job.tools != Tools::None;
        let is_apart = sees_files
            && (job.tools == Tools::Edit || !job.changes.is_empty() || job.draft.is_some());
        let key = match () {
            () if !sees_files => job.key.to_string(),
            () if is_command && !is_apart => format!("{IN_PLACE}{} {}", self.reuse.epoch, job.key),
            () => format!("{} {}", self.reuse.epoch, job.key),
        };
        let work = |place: Place<'_>| {
            self.run.title(if is_command { &key } else { place.key }, graph::job_title(job))?;
            self.narrator.timing(job, || match &job.action {
                Action::Prompt(prompt) => self.ask(job, prompt, place),
                Action::Command(command) => {
                    let result = self.command(job, command, place)?;
                    let ending = journal::Ending::done_if(matches!(result, JobResult::Reply(_)));
                    self.run.tell(&key, "command", ending).map(|()| result)
                }
            })
        };
        if is_apart {
            return self.edits.apart(job, &key, &self.config.workspace, work);
        }
        self.run.step(&key, || {
            let key = &format!("{key} asks");
            let result = work(Place { project: self.project, key, change: &|| Ok(Ok(None)) })?;
            if is_command {
                self.reuse.note_files()?;
            }
            Ok(result)
        })
    }

    fn ask(&self, job: &Job, prompt: &Prompt, place: Place<'_>) -> Result<JobResult> {
        let mut question = match self.briefing.question(job, prompt, &place.project.root) {
            Ok(question) => question,
            Err(error) => return Ok(JobResult::Fail(error.to_string())),
        };
        question.request.environment = place.project.environment().to_vec();
        self.billed.get_or_init(|| self.narrator.payer(&self.project.root));
        let mut answer = self.run.dispatch(place.key, &question.request)?;
        if answer.reply == Err(Failure::SessionLost) {
            let afresh = Request { session: None, ..question.request.clone() };
            answer = self.run.dispatch(&format!("{} afresh", place.key), &afresh)?;
        }
        Ok((place.change)()?.map_or_else(JobResult::Fail, |change| question.result(answer, change)))
    }

    fn command(&self, job: &Job, command: &Command, place: Place<'_>) -> Result<JobResult> {
        let mut shell = place.project.command(&command.line);
        shell.envs(&command.env);
        let (input, output) = (String::new(), String::new());
        let finished =
            process::converse(shell, input, job.timeout, output, executor::collect, |_| false)?;
        Interrupts::check()?;
        let ending = match finished.ending {
            Ending::Exited(0) => {
                let text = finished.reader;
                let reply = |change| {
                    JobResult::Reply(forge_dag::flow::Reply { text, change, ..Default::default() })
                };
                return Ok((place.change)()?.map_or_else(JobResult::Fail, reply));
            }
            Ending::Exited(status) => format!("exited with status {status}"),
            Ending::TimedOut(seconds) => format!("was stopped after {seconds} s"),
            Ending::Flooded(megabytes) => format!("printed more than {megabytes} MB"),
            _ => "was ended by a signal".into(),
        };
        let said = if finished.tail.trim().is_empty() { finished.reader } else { finished.tail };
        let mut last = Vec::from_iter(said.trim().lines().rev().take(LAST_LINES));
        last.reverse();
        let last = clip(&last.join("\n").replace(place.project.root.as_str(), "."), LAST_BYTES);
        let colon = if last.is_empty() { "" } else { ": " };
        Ok(JobResult::Retry(format!("its command {ending}{colon}{last}")))
    }
}
