//! Keeps each conversation's trace, and learns from it once its work has passed.

use std::fs::{self, File};
use std::io::{Seek, Write};

use camino::Utf8PathBuf;
use forge_core::evidence::bundle::Bundle;
use forge_core::layout;
use forge_gates::check::Verdict as CheckVerdict;
use forge_gates::digest::Digest;
use forge_memory::learning::Fate;
use forge_memory::mining::Routine;
use forge_memory::recall::Shown;
use forge_memory::trace::{self, Episode, Step, Verdict};
use forge_memory::votes::Vote;
use forge_memory::{failure, secrets};

use super::Memory;
use crate::Result;
use crate::effects::claim::Claim;
use crate::effects::{files, host, store};
use crate::project::{DISPATCHES, Project};

/// The version of a trace's format is in its name, to keep each line short.
const EXTENSION: &str = "v1.jsonl";
/// A trace that outgrows this is cut to its later half.
const TRACE_BYTES: u64 = 128 << 10;
const TRACES_KEPT: usize = 40;
const ROUTINES_KEPT: usize = 200;
/// Stands for a conversation's ID when a person runs the checks.
const TERMINAL: &str = "terminal";
/// What a conversation's person has yet to be told.
const NEWS: &str = "news";

impl Memory<'_> {
    fn trace_file(self, conversation: &str) -> Utf8PathBuf {
        self.project.store().own.join(format!("traces/{}.{EXTENSION}", Digest::of(conversation)))
    }

    /// Adds a step to a conversation's trace. Without it, less is learned and nothing else changes.
    pub(crate) fn trace(self, conversation: &str, step: &Step) {
        let path = self.trace_file(conversation);
        let open = || File::options().append(true).create(true).open(&path);
        // This is part of every tool call, so the folder is looked at only when it is missing.
        let file =
            open().or_else(|_| fs::create_dir_all(path.with_file_name("")).and_then(|()| open()));
        let line = line(step);
        let size = file.and_then(|mut file| {
            file.write_all(line.as_bytes()).and_then(|()| file.stream_position())
        });
        match size {
            Ok(size) if size > TRACE_BYTES => {
                let steps = self.steps(conversation).unwrap_or_default();
                _ = files::write_cache(
                    &path,
                    String::from_iter(steps[steps.len().div_ceil(2)..].iter().map(self::line)),
                );
            }
            Ok(size) if size == line.len() as u64 => {
                _ = store::prune(&path.with_file_name(""), TRACES_KEPT)
            }
            _ => {}
        }
    }

    fn steps(self, conversation: &str) -> Result<Vec<Step>> {
        let text = files::read(&self.trace_file(conversation))?.unwrap_or_default();
        Ok(text.lines().filter_map(|line| serde_json::from_str(line).ok()).collect())
    }

    /// Takes in what `verify` saw. It fails soft, and in a folder that has not been set up does nothing.
    pub fn verified(self, conversation: Option<&str>, bundle: &Bundle) {
        if Project::around(&self.project.root).is_none() {
            return;
        }
        let conversation = conversation.unwrap_or(TERMINAL);
        self.trace(conversation, &self.verdict(bundle));
        super::soft(self.settle(conversation, false)).iter().for_each(|news| host::narrate(news));
    }

    /// Notes a comparison of headless agents' work in this checkout. Whether that passes in the end
    /// is for its run to say.
    pub(crate) fn judged(self, bundle: &Bundle) {
        if !bundle.verdict.passes() && self.trace_file(DISPATCHES).exists() {
            self.trace(DISPATCHES, &self.verdict(bundle));
        }
    }

    /// What headless agents have done in this checkout since this was last called.
    pub(crate) fn take_dispatched(self) -> Vec<Step> {
        let steps = self.steps(DISPATCHES);
        super::soft(
            steps.and_then(|steps| files::remove(&self.trace_file(DISPATCHES)).map(|()| steps)),
        )
    }

    /// Learns from the steps of one piece of a run's work. The lessons in `briefed` have had their vote.
    pub(crate) fn learn_from(self, steps: &[Step], briefed: &[Shown], passed: bool) {
        if steps.is_empty() {
            return;
        }
        let steps = [steps, &[Step::Verified(Verdict { passed, ..Verdict::default() })]].concat();
        let learn = || {
            let _lock = self.lock_traces()?;
            let mut votes = trace::votes(&steps, passed);
            votes.retain(|(shown, _)| briefed.iter().all(|it| it.id != shown.id));
            self.cast(votes)?;
            self.study(trace::episodes(&steps, false).0)
        };
        super::soft(learn()).iter().for_each(|news| host::narrate(news));
    }

    fn verdict(self, bundle: &Bundle) -> Step {
        let failures = bundle.checks.iter().filter_map(|row| {
            let after = row.after.as_ref().filter(|after| after.verdict == CheckVerdict::Fail)?;
            let output = after.output.replace(&format!("{}/", self.project.root), "");
            Some((row.name.clone(), secrets::redact(&failure::telling_line(&output)?)))
        });
        let changed = bundle.files.iter().filter(|file| layout::is_source(&file.path));
        Step::Verified(Verdict {
            passed: bundle.verdict.passes(),
            failures: failures.collect(),
            changed: changed.take(10).map(|file| file.path.to_string()).collect(),
        })
    }

    fn lock_traces(self) -> Result<Claim> {
        Claim::wait(&self.folder().join("traces.lock"))
    }

    /// Learns from a turn that ended unheard, as when its Stop was refused or the person cut it short.
    /// The next Stop gives the news, or reports the damage.
    pub(crate) fn begin_turn(self, conversation: &str) {
        for news in self.end_turn(conversation).unwrap_or_default() {
            _ = files::append(&self.project.store().conversation(conversation, NEWS), &news);
        }
    }

    /// Learns from a turn that has ended, and gives what the person should hear of that.
    pub(crate) fn end_turn(self, conversation: &str) -> Result<Vec<String>> {
        if !self.trace_file(conversation).exists() {
            return Ok(Vec::new());
        }
        let (news, file) = (
            self.settle(conversation, true)?,
            self.project.store().conversation(conversation, NEWS),
        );
        let Some(earlier) = files::read(&file)? else { return Ok(news) };
        files::remove(&file).map(|()| earlier.lines().map(str::to_owned).chain(news).collect())
    }

    fn settle(self, conversation: &str, has_turn_ended: bool) -> Result<Vec<String>> {
        let _lock = self.lock_traces()?;
        let steps = self.steps(conversation)?;
        let (episodes, rest) = trace::episodes(&steps, has_turn_ended);
        // A failure that came back counts whether or not the work ever passes.
        let mut votes = trace::votes(rest, false);
        if episodes.is_empty() && votes.is_empty() {
            return Ok(Vec::new());
        }
        let unvoted = |step: &Step| match step {
            Step::Shown(shown) => Step::Shown(
                shown.iter().filter(|it| !votes.contains(&(*it, Vote::Harmed))).cloned().collect(),
            ),
            other => other.clone(),
        };
        // The trace is cut first: after a crash, it is better to learn nothing than to count twice.
        files::write_cache(
            &self.trace_file(conversation),
            String::from_iter(rest.iter().map(|step| line(&unvoted(step)))),
        )?;
        votes.extend(episodes.iter().flat_map(|episode| trace::votes(episode.0, true)));
        self.cast(votes)?;
        self.study(episodes)
    }

    /// Takes the skills and the fixes from some episodes, and gives what the person should hear.
    fn study(self, episodes: Vec<Episode<'_>>) -> Result<Vec<String>> {
        let mut news = Vec::new();
        for episode in episodes {
            news.extend(self.mine(episode)?.map(|name| {
                format!("The same steps have now passed three times. `forge skills show {name}` has them as a skill, for a person to approve.")
            }));
            for fate in self.take_in(episode.fixes(), None)? {
                if let Fate::Added(id) = fate {
                    news.push(format!(
                        "The failure that was fixed is now lesson {id} in {}.",
                        layout::LESSONS
                    ));
                }
            }
        }
        Ok(news)
    }

    /// Counts an episode's reuses of skills, and gives the name of the skill that it completes.
    fn mine(self, episode: Episode<'_>) -> Result<Option<String>> {
        let routine = Routine::of(episode);
        self.count_reuses(&Vec::from_iter(episode.skills()), routine.as_ref().map(Routine::motif))?;
        let Some(routine) = routine else { return Ok(None) };
        let file = self.folder().join("routines.json");
        let mut routines: Vec<Routine> = store::load(&file).unwrap_or_default();
        let pattern = routine.pattern(&routines);
        routines.push(routine);
        store::save(&file, &&routines[routines.len().saturating_sub(ROUTINES_KEPT)..])?;
        pattern.map_or(Ok(None), |pattern| self.propose(&pattern))
    }
}

fn line(step: &Step) -> String {
    serde_json::to_string(step).expect("a step is valid JSON") + "\n"
}
