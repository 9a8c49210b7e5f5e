//! Building: a builder's turns, the checks after each, and the testers of a large task.

use camino::Utf8Path;
use forge_core::crew::trials::{Standing, Trials};
use forge_core::crew::{self, Role};
use forge_core::dispatch::Request;
use forge_core::evidence::bundle::Bundle;
use forge_core::evidence::conversation::Activity;
use forge_core::evidence::plan::Depth;
use forge_core::journal::Ending;
use forge_core::layout;
use forge_core::markup::word;
use forge_core::pipeline::acceptance;
use forge_core::task::building::{self, FIX_ROUNDS, Setback, Turn};
use forge_core::task::plan::{Plan, Step as PlanStep};
use forge_core::task::statusline::Phase;
use forge_dag::{Judgement, repair};
use forge_gates::risk::Size;

use super::Company;
use super::work::{Halt, Step, Work};
use crate::Result;
use crate::effects::host::{self, Caller};
use crate::project::{DISPATCHES, Ground, Manner, Moment, Rerun};

pub(super) type Verdict = Judgement<(), Setback>;

impl Work<'_> {
    /// Builds the task: at one go, or if it is large and planned, wave by wave.
    pub(super) fn build(&mut self) -> Step<()> {
        let plan = self.report.plan.clone();
        let waves = plan
            .as_ref()
            .filter(|_| self.report.size == Size::Large && !self.task.options.existing)
            .and_then(|plan| plan.waves().ok());
        let (Some(plan), Some(waves)) = (&plan, waves) else {
            self.assign("", "");
            self.phase(Phase::Build(0, 1))?;
            let first = (!self.task.options.existing).then(String::new);
            return self.until_green("build", first, |_, _| Ok(Judgement::Accept(())));
        };
        let ids = |waves: &[Vec<&PlanStep>]| {
            waves.iter().flatten().map(|step| step.id.clone()).collect::<Vec<_>>()
        };
        let whole = "The whole task, from end to end, as its users will meet it.";
        // The test of an only wave is the integration test.
        if waves.len() == 1 {
            self.assign("", "");
            self.phase(Phase::Build(0, plan.steps.len()))?;
            let test = |work: &mut Self, key: &str| work.test(key, "Integration", plan, whole);
            return self.until_green("wave-1", Some(String::new()), test);
        }
        for at in 0..waves.len() {
            let (number, steps) = (at + 1, ids(&waves[at..=at]).join(", "));
            let part = format!("Steps {steps} of the plan, and no others.");
            self.assign(&part, &self.handoff.clone());
            self.phase(Phase::Build(ids(&waves[..at]).len(), plan.steps.len()))?;
            self.report.not_run = ids(&waves[number..]);
            let test = |work: &mut Self, key: &str| {
                work.test(key, &format!("Tests of wave {number}"), plan, &part)
            };
            self.until_green(&format!("wave-{number}"), Some(String::new()), test)?;
        }
        self.assignment = self.briefing("", "");
        self.until("integration", FIX_ROUNDS, |work, key| {
            work.test(key, "Integration", plan, whole)
        })
    }

    /// Gives the work to a fresh builder.
    fn assign(&mut self, part: &str, handoff: &str) {
        (self.assignment, self.session) = (self.briefing(part, handoff), None);
    }

    fn briefing(&self, part: &str, handoff: &str) -> String {
        let plan = self.report.plan.as_ref().map(Plan::markdown).unwrap_or_default();
        crew::prompt([
            ("task", &*self.wanted),
            ("plan", &plan),
            ("your-part", part),
            ("handoff", handoff),
            ("lessons", &self.recalled.text),
            ("checks", &self.baseline),
        ])
    }

    /// Has the builder work until the checks and then `judge` accept. With no first feedback, what is
    /// there is judged first.
    fn until_green(
        &mut self,
        key: &str,
        first: Option<String>,
        mut judge: impl FnMut(&mut Self, &str) -> Step<Verdict>,
    ) -> Step<()> {
        let attempt = |work: &mut Self, round, setback: Option<Setback>| {
            let feedback = setback.map(|setback| setback.feedback).or(first.clone());
            feedback.map_or(Ok(Turn::default()), |feedback| {
                Ok(work.turn(&format!("{key}/{round}"), &feedback)?)
            })
        };
        let judge = |work: &mut Self, round, turn: Turn| match work
            .check(&format!("{key}/{round}"), &turn)?
        {
            Judgement::Accept(()) => judge(work, &format!("{key}/{round}")),
            against => Ok(against),
        };
        repair(self, FIX_ROUNDS, attempt, judge)?.result.map_err(Halt::Setback)
    }

    /// Asks `judge` of work that has passed the checks, and sends what it finds back to the builder, this often at most.
    pub(super) fn until(
        &mut self,
        key: &str,
        repairs: u32,
        mut judge: impl FnMut(&mut Self, &str) -> Step<Verdict>,
    ) -> Step<()> {
        let attempt = |work: &mut Self, round, setback: Option<Setback>| {
            let fix = |setback: Setback| {
                work.until_green(&format!("{key}/{round}/fix"), Some(setback.feedback), |_, _| {
                    Ok(Judgement::Accept(()))
                })
            };
            setback.map_or(Ok(()), fix)
        };
        repair(self, repairs, attempt, |work, round, ()| judge(work, &format!("{key}/{round}")))?
            .result
            .map_err(Halt::Setback)
    }

    /// One turn of the builder. One that a missing permission stops is not tried again until a person has had their say.
    fn turn(&mut self, key: &str, feedback: &str) -> Result<Turn> {
        self.report.fix_rounds += u32::from(!feedback.is_empty());
        self.setbacks.extend((!feedback.is_empty()).then(|| feedback.to_owned()));
        let mut attempt = 0;
        loop {
            attempt += 1;
            let key = format!("{key}/turn-{attempt}");
            let told = match &self.call.company {
                Company::Conversation(id) => Some(id.clone()),
                _ => None,
            };
            let (since, told) = self.survey(&format!("{key}/before"), |work| {
                Ok(((host::nanos(), told), work.ground.absorb(&work.worktree, |_| false)?))
            })?;
            let before = self.ground.clone();
            let turn = self.survey(&key, |work| work.take_turn(&key, feedback, since, told))?;
            self.session = turn.session.clone();
            self.safeguard(&key, &before)?;
            if !turn.failed_on_denial(before.work != self.ground.work) {
                self.report.subject = self
                    .report
                    .subject
                    .take()
                    .filter(|_| turn.subject.is_none() || !key.starts_with("commit"))
                    .or(turn.subject.clone());
                if !turn.handoff.is_empty() {
                    self.handoff.clone_from(&turn.handoff);
                    self.write(
                        &format!("notes/handoff-{}.md", key.replace('/', "-")),
                        &turn.handoff,
                    )?;
                }
                return Ok(turn);
            }
            self.crew.halt_on_denial(&key, "builder", &turn.denials)?;
        }
    }

    /// `told` is the conversation that was there when the turn began.
    fn take_turn(
        &self,
        key: &str,
        feedback: &str,
        since: i64,
        told: Option<String>,
    ) -> Result<(Turn, Ground)> {
        let (project, awaited) = (self.crew.project, format!("{key}/session"));
        let news = crew::prompt([("feedback", feedback)]);
        let mut builders =
            Vec::from_iter(told.filter(|_| self.crew.run.recorded(&awaited).is_some()));
        let turn = match &self.call.company {
            Company::Conversation(id)
                if self.report.size < Size::Large
                    && self.crew.run.recorded(&format!("{key}/builder")).is_none() =>
            {
                builders.push(id.clone());
                self.await_session(&awaited, &news)?
            }
            _ if self.crew.has_done(&awaited) => self.await_session(&awaited, &news)?,
            _ => {
                let mut request = Request {
                    session: self.session.clone(),
                    ..self.crew.request(Role::Builder, [])
                };
                request.prompt = if request.session.is_some() && !news.is_empty() {
                    news
                } else {
                    [&*self.assignment, &request.prompt, &news].concat()
                };
                builders.insert(0, DISPATCHES.into());
                let answer = self.crew.dispatch(&format!("{key}/builder"), &request);
                // A command that was cut short would seem to run on through the pause.
                project.log_activity(DISPATCHES, &Activity::End { at: host::nanos() });
                Turn::of(answer?)
            }
        };
        // Where the hook heard nothing, as without the plugin, all that changed is the builder's.
        let moment = |at, id: &str| {
            if at == 0 && id != DISPATCHES { Moment::UnheardTurn } else { Moment::Turn }
        };
        let blamers = builders
            .iter()
            .enumerate()
            .map(|(at, id)| project.conversation(id).blamer(since, moment(at, id)))
            .collect::<Result<Vec<_>>>()?;
        let ground = self
            .ground
            .absorb(&self.worktree, |path| blamers.iter().any(|blame| blame(path).is_some()))?;
        Ok((turn, ground))
    }

    fn await_session(&self, key: &str, news: &str) -> Result<Turn> {
        let ending = "Then run `forge continue --answer \"<a commit subject in this project's style>\"`. \
                      If you cannot do the task, run `forge continue --answer \"BLOCKED: <why>\"`.";
        let brief = self.write(
            "notes/brief.md",
            &format!("{}\n{ending}\n\n{}{news}", Role::Builder.duties(), self.assignment),
        )?;
        let what = if news.is_empty() {
            "you to build the task"
        } else {
            "you to mend the task, which was not accepted"
        };
        let answers: Vec<String> = self.crew.run.waiting(
            key,
            &format!("{what}. Read {} and do what it says", self.crew.project.root.join(brief)),
        )?;
        let said = answers.join("\n");
        Ok(Turn::saying(&if said.starts_with("BLOCKED") {
            said
        } else {
            format!("Subject: {said}")
        }))
    }

    /// Judges a builder's turn by the files and the checks.
    fn check(&mut self, key: &str, turn: &Turn) -> Result<Verdict> {
        let edits = || self.worktree.edits(&self.ground.base, &self.ground.work);
        let rules = || {
            self.crew.project.rules().map(|rules| {
                if self.task.options.existing && *turn == Turn::default() {
                    Default::default()
                } else {
                    rules
                }
            })
        };
        if let Some(fault) =
            self.crew.run.step(&format!("{key}/fault"), || Ok(turn.fault(&edits()?, &rules()?)))?
        {
            return Ok(if turn.blocked.is_some() {
                Judgement::GiveUp(fault)
            } else {
                Judgement::Repair(fault)
            });
        }
        let mut bundle = self.verify(&format!("{key}/verify"))?;
        if bundle.comparison.only_removes()
            && self.ask_about_removals(&format!("{key}/removals"), &bundle)?
        {
            bundle = self.verify(&format!("{key}/verify-again"))?;
        }
        Ok(building::judge(&bundle))
    }

    /// Compares the task's change with its baseline. Its size may rise by that.
    pub(super) fn verify(&mut self, key: &str) -> Result<Bundle> {
        let is_new = !self.crew.has_done(key);
        self.phase(Phase::Verify)?;
        let bundle: Bundle = self.survey(key, Self::compare)?;
        if is_new {
            self.crew.project.memory().judged(&bundle);
            let first =
                bundle.objections().first().map(|line| format!(": {line}")).unwrap_or_default();
            let risen = if bundle.size > self.report.size {
                format!("; its diff makes the task {}", word(&bundle.size))
            } else {
                String::new()
            };
            host::narrate(&format!(
                "the change {}{first}{risen}",
                if bundle.verdict.passes() { "passes the checks" } else { "is not accepted" }
            ));
        }
        self.crew.run.tell(key, "comparison", Ending::done_if(bundle.verdict.passes()))?;
        self.report.size = self.report.size.max(bundle.size);
        self.report.bundle = Some(bundle.clone());
        Ok(bundle)
    }

    fn compare(&self) -> Result<(Bundle, Ground)> {
        let (project, worktree) = (self.crew.project, &self.worktree);
        let mut ground = self.ground.absorb(worktree, |path| path == layout::ACCEPTED)?;
        let mut tries = 0;
        loop {
            tries += 1;
            let bundle = project.compare(
                ground.baseline(worktree)?,
                &ground.work,
                Manner { depth: Depth::Full, rerun: Rerun::Doubtful },
            )?;
            // The checks bring a tracked lockfile up to date with the manifest that the builder changed.
            let status = worktree.status()?;
            let is_pinned =
                |path: &Utf8Path| layout::is_lockfile(path) && !status.untracked.contains(path);
            let later = ground.absorb(worktree, is_pinned)?;
            // What somebody else saved meanwhile is not held against the builder.
            if later.work == ground.work || bundle.verdict.passes() || tries == 3 {
                return project.keep_bundle(None, status.state, &bundle).map(|()| (bundle, later));
            }
            ground = later;
        }
    }

    /// Gives a person, if there is one, the chance to accept removed tests, and says whether they had it.
    fn ask_about_removals(&self, key: &str, bundle: &Bundle) -> Result<bool> {
        let listed = format!(
            "The change only falls short by taking these from the tests:\n- {}\n",
            bundle.objections().join("\n- ")
        );
        self.crew.run.step(key, || match self.call.company {
            Company::Nobody => Ok(false),
            Company::Terminal => loop {
                let reason = host::ask(&format!("{listed}If they are meant to go, say why. Press Enter to have them put back."))?;
                if reason.is_empty() {
                    return Ok(false);
                }
                match crate::runs::accept::accept(self.crew.project, Caller::Person, &[acceptance::TESTS.into()], &reason) {
                    Ok(_) => return Ok(true),
                    Err(error) => host::narrate(&error.to_string()),
                }
            },
            Company::Conversation(_) => {
                let what = format!("the person's word. {listed}Ask whether they are meant to go. If so, the person types `/forge:accept tests <reason>`");
                self.crew.run.waiting::<Vec<String>>(&format!("{key}/awaited"), &what).map(|_| true)
            }
        })
    }

    /// Has a tester try a part of the work.
    fn test(&mut self, key: &str, title: &str, plan: &Plan, part: &str) -> Step<Verdict> {
        let files =
            self.crew.run.step(&format!("{key}/files"), || self.ground.files(&self.worktree))?;
        let files: String = files.iter().take(100).map(|file| format!("{file}\n")).collect();
        let plan = plan.markdown();
        let request = self.blind(
            Role::Tester,
            [
                ("task", &*self.wanted),
                ("plan", &plan),
                ("what-to-test", part),
                ("changed-files", &files),
                ("checks", &self.baseline),
            ],
        );
        let trials = self.trials(&format!("{key}/tester"), request, &[])?;
        Ok(self.weigh(title, trials)?)
    }

    /// What an agent that runs things reports, as far as Forge saw it. If it reports what Forge did not see, another is asked.
    pub(super) fn trials(&self, key: &str, request: Request, required: &[&str]) -> Result<Trials> {
        let attempt = |_: &mut (), round, unseen: Option<Trials>| {
            let unseen = unseen.map(|trials| trials.list(Standing::Unseen)).unwrap_or_default();
            let prompt =
                request.prompt.clone() + &crew::prompt([("not-counted-last-time", &*unseen)]);
            let (trials, account) = self
                .crew
                .ask::<Trials>(&format!("{key}/{round}"), Request { prompt, ..request.clone() })?;
            Ok::<_, crate::Error>(
                Trials { denials: account.denials, ..trials }
                    .witnessed(&account.commands, required),
            )
        };
        let judge = |_: &mut (), _, trials: Trials| {
            let is_sound =
                trials.count(Standing::Unseen) == 0 || trials.count(Standing::Failed) > 0;
            Ok(if is_sound { Judgement::Accept(trials) } else { Judgement::Repair(trials) })
        };
        let (Ok(trials) | Err(trials)) = repair(&mut (), 1, attempt, judge)?.result;
        Ok(trials)
    }

    /// Records trials under a title, and sends what failed back.
    pub(super) fn weigh(&mut self, title: &str, trials: Trials) -> Result<Verdict> {
        let failed = trials.list(Standing::Failed);
        let all: String = trials
            .trials
            .iter()
            .map(|trial| format!("- {}: {trial}\n", word(&trial.result)))
            .collect();
        self.write(
            &format!("notes/{}.md", title.to_lowercase().replace(' ', "-")),
            &format!("# {title}\n\n{all}"),
        )?;
        self.report.tried(title, trials);
        let cause = format!(
            "{title}: {}",
            failed.lines().next().unwrap_or_default().trim_start_matches("- ")
        );
        Ok(if failed.is_empty() {
            Judgement::Accept(())
        } else {
            Judgement::Repair(Setback::new(cause, &failed))
        })
    }
}
