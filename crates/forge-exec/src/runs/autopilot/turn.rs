//! One turn of an agent, through its questions, the permissions that it lacks and the end of its context.

use forge_core::autopilot::Thread;
use forge_core::autopilot::briefing::{self, CONTINUATIONS};
use forge_core::autopilot::remarks::{QUESTION_ROUNDS, Remarks};
use forge_core::crew;
use forge_core::dispatch::{Answer, Request};
use forge_core::task::building::Turn;

use super::bench::Bench;
use crate::Result;
use crate::effects::host;
use crate::project::{DISPATCHES, Moment};

impl Bench<'_> {
    /// Has the agent work until it has had its chance.
    pub(super) fn turn(&mut self, key: &str, feedback: &str) -> Result<Turn> {
        let (mut dispatches, mut continuations, mut rounds) = (0, 0, 0);
        let mut answers = String::new();
        loop {
            dispatches += 1;
            let key = format!("{key}/turn-{dispatches}");
            let since = self.survey(&format!("{key}/before"), |bench| {
                Ok((host::nanos(), bench.look(|_| false)?))
            })?;
            let before = self.ground.work.clone();
            let request = self.request(feedback, &std::mem::take(&mut answers))?;
            let answer = self.dispatch(&key, &request, since)?;
            let has_changed = before != self.ground.work;
            self.hand.thread = self.hand.thread.after(&request, &answer.account);

            if let Some(failure) =
                answer.reply.as_ref().err().filter(|it| briefing::is_out_of_room(it))
            {
                self.hand.thread = Thread::default();
                // A fresh agent that got nowhere would get no further with the same prompt.
                if continuations < CONTINUATIONS && (has_changed || request.session.is_some()) {
                    continuations += 1;
                    self.events.continuations += 1;
                    self.tell(&key, &format!("goes on in a fresh context: {failure}"))?;
                    continue;
                }
            }
            let turn = Turn::of(answer);
            let Remarks { questions, assumptions, rest } = Remarks::of(&turn.handoff);
            self.assume(assumptions);
            self.hand.subject = turn.subject.clone().or(self.hand.subject.take());
            if !rest.trim().is_empty() {
                self.hand.handoff = rest;
            }
            if !questions.is_empty() && rounds < QUESTION_ROUNDS {
                rounds += 1;
                let settled =
                    self.pilot.settle(&format!("{key}/answers"), &questions, self.attendance())?;
                answers = crew::prompt([("answers", &*settled.text())]);
                self.hand.assignment += &answers;
                self.events.decisions.extend(settled.decided);
                self.assume(settled.assumed);
            } else if turn.failed_on_denial(has_changed) {
                self.pilot.crew.halt_on_denial(&key, &request.role, &turn.denials)?;
            } else {
                self.assume(
                    questions.iter().map(|it| format!("Left open: {}", it.question)).collect(),
                );
                return Ok(turn);
            }
        }
    }

    fn assume(&mut self, assumptions: Vec<String>) {
        for assumption in assumptions {
            if !self.events.assumptions.contains(&assumption) {
                self.events.assumptions.push(assumption);
            }
        }
    }

    /// Only the news for an agent that goes on in its conversation, and all of it for a fresh one.
    fn request(&self, feedback: &str, answers: &str) -> Result<Request> {
        let (settings, hand) = (self.pilot.settings(), &self.hand);
        let session = settings.session(&hand.thread);
        let news = crew::prompt([("feedback", feedback)]);
        let prompt = match &session {
            Some(_) if !answers.is_empty() => answers.to_owned(),
            Some(_) if !news.is_empty() => news,
            _ => {
                let checkpoint = briefing::checkpoint(&self.files()?, &hand.handoff);
                let terms = self.attendance().terms();
                let standing = crew::prompt([("the-person", &*terms), ("checkpoint", &checkpoint)]);
                [&*hand.assignment, &standing, &news].concat()
            }
        };
        let request = self.pilot.crew.config.agents.request(hand.role, &self.project.root, prompt);
        let environment = self.project.environment().to_vec();
        Ok(Request { session, environment, ..settings.fit(self.stage, request) })
    }

    /// Puts the request, and tells what the agent changed from what others did meanwhile.
    fn dispatch(&mut self, key: &str, request: &Request, since: i64) -> Result<Answer> {
        let crew = self.pilot.crew;
        if !crew.has_done(&format!("{key}/agent")) {
            let rules = briefing::COMMANDS.map(|command| format!("Bash(forge {command} *)"));
            crew.widen_grant(&rules)?;
        }
        let before = self.ground.clone();
        let answer = crew.dispatch(&format!("{key}/agent"), request)?;
        self.survey(&format!("{key}/after"), |bench| {
            let blame = bench.project.conversation(DISPATCHES).blamer(since, Moment::Turn)?;
            Ok(((), bench.look(|path| bench.is_apart() || blame(path).is_some())?))
        })?;
        if !self.is_apart() {
            self.survey(&format!("{key}/rescue"), |bench| {
                Ok(((), bench.ground.rescue(&bench.worktree, &before, "autopilot", false)?))
            })?;
        }
        Ok(answer)
    }
}
