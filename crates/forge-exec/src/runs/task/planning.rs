//! What comes before building: questions, research, and a plan that three reviews have passed.

use forge_core::crew::Role;
use forge_core::dispatch::{Answer, Request, Session};
use forge_core::task::building::Setback;
use forge_core::task::plan::{self, GATES, Plan, Questions, Research, Review};
use forge_core::task::statusline::Phase;
use forge_dag::{Judgement, repair};
use forge_gates::risk::Size;

use super::work::{Halt, Step, Work};
use crate::Result;
use crate::effects::host;
use crate::memory::Showing;

/// A plan on its way through the reviews.
struct Drafting<'w, 'a> {
    work: &'w mut Work<'a>,
    /// What the planner is told besides the task.
    research: String,
    session: Option<Session>,
    draft: String,
    /// The latest of each of [`GATES`].
    reviews: [Option<Review>; 3],
}

impl Work<'_> {
    /// Clears up a vague task.
    pub(super) fn discuss(&mut self) -> Result<()> {
        self.phase(Phase::Questions)?;
        let request = self.crew.request(Role::Clarifier, [("task", self.wanted.as_str())]);
        let (Questions { questions }, _) = self.crew.ask("clarifier", request)?;
        if !questions.is_empty() {
            self.settle("discussion", &questions)?;
        }
        Ok(())
    }

    /// Has the task planned, and the plan revised until every review passes it.
    pub(super) fn plan(&mut self) -> Step<()> {
        let research =
            if self.report.size == Size::Large { self.research()? } else { String::new() };
        let mut drafting = Drafting {
            work: self,
            research,
            session: None,
            draft: String::new(),
            reviews: Default::default(),
        };
        let ended = repair(&mut drafting, plan::ROUNDS - 1, Drafting::draft, Drafting::review)?;
        let cause =
            format!("its plan was still rejected after {} rounds of review", ended.attempts);
        self.report.plan = Some(
            ended.result.map_err(|objections| Halt::Setback(Setback::new(cause, &objections)))?,
        );
        Ok(())
    }

    fn research(&mut self) -> Result<String> {
        self.phase(Phase::Research)?;
        let (task, lessons) =
            (("task", self.wanted.as_str()), ("lessons", self.recalled.text.as_str()));
        let (research, account) = self
            .crew
            .ask::<Research>("researcher", self.crew.request(Role::Researcher, [task, lessons]))?;
        let research = research.witnessed(&account.commands);
        self.crew.run.step("spikes", || {
            for spike in &research.spikes {
                let showing = if spike.confirmed { Showing::Confirmed } else { Showing::Refuted };
                self.crew.project.memory().record_spike(
                    &spike.assumption,
                    showing,
                    &spike.observed,
                    spike.tool.as_deref(),
                );
            }
            Ok(())
        })?;
        let found = research.markdown();
        let request = self.crew.request(Role::Challenger, [task, ("approach", &found)]);
        let (opinion, _) = self.crew.insist("challenger", request, Answer::text)?;
        let text = format!("{found}\n## Second opinion\n\n{opinion}\n");
        self.write("notes/research.md", &text).map(|_| text)
    }
}

impl Drafting<'_, '_> {
    fn draft(&mut self, round: u32, objections: Option<String>) -> Result<Plan> {
        self.work.setbacks.extend(objections.clone());
        let mut plan =
            self.ask(&format!("planner/{round}"), "objections", &objections.unwrap_or_default())?;
        if !plan.questions.is_empty() {
            let answers = self.work.settle(&format!("questions/{round}"), &plan.questions)?;
            plan = self.ask(&format!("planner/{round}/answered"), "answers", &answers)?;
        }
        self.work
            .write("plan.md", &format!("# {}\n\n{}", self.work.task.title(), self.draft))
            .map(|_| plan)
    }

    fn ask(&mut self, key: &str, name: &str, news: &str) -> Result<Plan> {
        let work = &*self.work;
        work.phase(Phase::Plan)?;
        // All is said again, so that a planner whose conversation is lost can go on.
        let research = if self.session.is_some() { "" } else { &self.research };
        let parts = [
            ("task", &*work.wanted),
            ("checks", &work.baseline),
            ("lessons", &work.recalled.text),
            ("research", research),
            ("your-last-plan", &self.draft),
            (name, news),
        ];
        let request =
            Request { session: self.session.take(), ..work.crew.request(Role::Planner, parts) };
        let (plan, account) = work.crew.ask::<Plan>(key, request)?;
        (self.session, self.draft) = (account.session, plan.markdown());
        Ok(plan)
    }

    /// Only a review that has not passed is asked for.
    fn review(&mut self, round: u32, plan: Plan) -> Result<Judgement<Plan, String>> {
        if let Err(problem) = plan.waves() {
            return Ok(Judgement::Repair(format!("The steps are not a graph: {problem}.")));
        }
        for gates in [&[0, 1][..], &[2]] {
            let due: Vec<_> = gates
                .iter()
                .copied()
                .filter(|&at| !self.reviews[at].as_ref().is_some_and(Review::passes))
                .collect();
            self.show(round)?;
            let work = &*self.work;
            let others = if gates == [2] { self.written(|_| true, 2) } else { String::new() };
            let ask = |&at: &usize| {
                (
                    format!("plan-review/{round}/{}", GATES[at]),
                    work.blind(
                        GATES[at],
                        [
                            ("task", &*work.wanted),
                            ("plan", &self.draft),
                            ("other-reviews", &others),
                        ],
                    ),
                )
            };
            let (crew, requests) = (work.crew, due.iter().map(ask).collect::<Vec<_>>());
            let is_new = requests.iter().any(|(key, _)| !crew.has_done(&format!("{key}/1")));
            let reviews = crew.each(&requests, |(key, request)| {
                Ok(crew.ask::<Review>(key, request.clone())?.0)
            })?;
            for (at, review) in due.into_iter().zip(reviews) {
                if is_new {
                    host::narrate(&format!(
                        "the {} {} the plan",
                        GATES[at],
                        if review.passes() { "passes" } else { "rejects" }
                    ));
                }
                self.work.report.plan_reviews.push((round, GATES[at], review.clone()));
                self.reviews[at] = Some(review);
            }
            self.show(round)?;
            self.work
                .write(&format!("notes/plan-review-{round}.md"), &self.written(|_| true, 3))?;
            let objections = self.written(|review| !review.passes(), gates[gates.len() - 1] + 1);
            if !objections.is_empty() {
                return Ok(Judgement::Repair(objections));
            }
        }
        Ok(Judgement::Accept(plan))
    }

    /// Those of the first reviews that `wanted` picks.
    fn written(&self, wanted: impl Fn(&Review) -> bool, first: usize) -> String {
        let reviews = GATES
            .iter()
            .zip(&self.reviews)
            .take(first)
            .filter_map(|(role, review)| Some((*role, review.as_ref()?)));
        reviews
            .filter(|(_, review)| wanted(review))
            .map(|(role, review)| review.markdown(role))
            .collect()
    }

    fn show(&self, round: u32) -> Result<()> {
        self.work.phase(Phase::PlanReview(
            round,
            self.reviews.each_ref().map(|review| review.as_ref().map(Review::passes)),
        ))
    }
}
