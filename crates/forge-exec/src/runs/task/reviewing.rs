//! Judging a built change: the adversarial review of its diff, and the evidence for its criteria.

use forge_core::crew::Role;
use forge_core::crew::findings::{self, Findings};
use forge_core::crew::trials::{Standing, Trials};
use forge_core::dispatch::Request;
use forge_core::journal::Pause;
use forge_core::layout;
use forge_core::task::building::Setback;
use forge_core::task::plan::{self, Plan};
use forge_core::task::statusline::Phase;
use forge_dag::Judgement;
use forge_gates::risk::Size;

use super::building::Verdict;
use super::work::{Step, Work};
use crate::Result;

/// How often a diff is reviewed at most, and how often gaps in the evidence go back.
const REVIEWS: u32 = 2;
const GAP_ROUNDS: u32 = 2;
/// A longer diff is handed over as a file.
const INLINE_BYTES: usize = 60_000;

impl Work<'_> {
    pub(super) fn review(&mut self) -> Step<()> {
        let mut round = 0;
        self.until("review", REVIEWS - 1, |work, key| {
            round += 1;
            Ok(work.review_once(key, round)?)
        })
    }

    fn review_once(&mut self, key: &str, round: u32) -> Result<Verdict> {
        self.phase(Phase::Review(round))?;
        let files = self.ground.files(&self.worktree)?;
        let pins: Vec<_> = files
            .iter()
            .map(|path| path.as_path())
            .filter(|path| layout::is_lockfile(path))
            .collect();
        let diff = self.worktree.readable_patch(&self.ground.base, &self.ground.work, &pins)?;
        let file = self.write("change.patch", &diff)?;
        let diff = if diff.len() > INLINE_BYTES {
            format!("It is long. Read all of it in {file}.")
        } else {
            diff
        };
        let plan = self.report.plan.as_ref().map(Plan::markdown).unwrap_or_default();
        let doubts = self.report.bundle.iter().flat_map(|bundle| &bundle.comparison.review);
        let doubts: String = doubts.map(|note| format!("- {}\n", note.message)).collect();
        let request = self.blind(
            Role::Reviewer,
            [("task", &*self.wanted), ("plan", &plan), ("look-at", &doubts), ("diff", &diff)],
        );
        let models = if self.report.size == Size::Large {
            self.crew.config.agents.panel().to_vec()
        } else {
            Vec::from_iter(request.model.clone())
        };
        let (crew, seats) = (self.crew, models.into_iter().enumerate().collect::<Vec<_>>());
        let ask = |(seat, model): &(usize, String)| {
            let (Findings { findings }, _) = crew.ask(
                &format!("{key}/reviewer-{seat}"),
                Request { model: Some(model.clone()), ..request.clone() },
            )?;
            Ok((round, model.clone(), findings))
        };
        let reviews = crew.each(&seats, ask)?;
        let all = || reviews.iter().flat_map(|(.., findings)| findings);
        let written: String =
            all().map(|finding| format!("- {finding}. {}\n", finding.detail)).collect();
        self.write(
            &format!("notes/review-{round}.md"),
            &format!("# Review, round {round}\n\n{written}"),
        )?;
        let verdict =
            match all().filter(|finding| finding.blocks()).max_by_key(|finding| finding.score) {
                Some(worst) => Judgement::Repair(Setback::new(
                    format!("a reviewer found {worst}"),
                    &findings::to_fix(all()),
                )),
                None => Judgement::Accept(()),
            };
        self.report.reviews.extend(reviews);
        Ok(verdict)
    }

    /// Has each criterion shown by somebody who knows nothing of the building, and a sample shown again.
    pub(super) fn audit(&mut self) -> Step<()> {
        let criteria = self
            .report
            .plan
            .as_ref()
            .map_or_else(|| vec![self.wanted.clone()], |plan| plan.criteria.clone());
        let criteria = plan::numbered(&criteria);
        self.until("evidence", GAP_ROUNDS, |work, key| Ok(work.audit_once(key, &criteria)?))
    }

    /// Pauses once, so that a person can make it possible to show a criterion, or choose to do without.
    fn halt_unshown(&self, key: &str, trials: &Trials) -> Result<()> {
        if trials.missing_rules().next().is_some() {
            return self.crew.halt_on_denial(key, "collector", &trials.denials);
        }
        let first = trials.trials.first().map(ToString::to_string).unwrap_or_default();
        let hint = "provide what is missing, such as a rule with `forge do --allow RULE`; \
                    `forge do` tries once more, and then goes on with lower confidence";
        let problem = format!("no criterion could be shown ({first})");
        self.crew.halt(key, Pause::Blocked { problem, hint: hint.into() })
    }

    fn audit_once(&mut self, key: &str, criteria: &[(String, &str)]) -> Result<Verdict> {
        self.phase(Phase::Audit)?;
        let listed = |ids: &[&str]| -> String {
            criteria
                .iter()
                .filter(|(id, _)| ids.contains(&id.as_str()))
                .map(|(id, text)| format!("- {id}: {text}\n"))
                .collect()
        };
        let ids: Vec<_> = criteria.iter().map(|(id, _)| id.as_str()).collect();
        let all = listed(&ids);
        let request =
            self.blind(Role::Collector, [("criteria", &*all), ("checks", &self.baseline)]);
        let mut trials = self.trials(&format!("{key}/collector"), request.clone(), &ids)?;
        if trials.count(Standing::Skipped) == trials.trials.len() {
            self.halt_unshown(&format!("{key}/unshown"), &trials)?;
            trials = self.trials(&format!("{key}/collector-again"), request, &ids)?;
        }
        let mut title = "Evidence";
        let sample = trials.sample(&ids, self.task.id.as_str());
        if trials.count(Standing::Failed) + trials.count(Standing::Unseen) == 0
            && !sample.is_empty()
        {
            let shown: String = trials
                .trials
                .iter()
                .filter(|trial| sample.iter().any(|id| trial.is_about(id)))
                .map(|trial| format!("- {trial}\n"))
                .collect();
            let some = listed(&sample);
            let request = self.blind(Role::Auditor, [("criteria", &*some), ("evidence", &shown)]);
            let audited = self.trials(&format!("{key}/auditor"), request, &sample)?;
            self.weigh(title, std::mem::replace(&mut trials, audited))?;
            title = "Audit";
        }
        let unseen = trials.list(Standing::Unseen);
        Ok(match self.weigh(title, trials)? {
            Judgement::Repair(setback) => Judgement::Repair(Setback {
                feedback: format!("{}\n\nThe criteria:\n{all}", setback.feedback),
                ..setback
            }),
            // A builder cannot mend another agent's report.
            _ if !unseen.is_empty() => Judgement::GiveUp(Setback::new(
                format!(
                    "Forge saw no evidence for {}",
                    unseen.lines().next().unwrap_or_default().trim_start_matches("- ")
                ),
                "",
            )),
            accepted => accepted,
        })
    }
}
