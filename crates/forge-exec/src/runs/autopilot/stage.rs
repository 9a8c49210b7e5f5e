//! One stage: its work, its gate, the verifier, the advance and the commit.

use forge_core::autopilot::account::Passage;
use forge_core::autopilot::briefing::{self, Opinion};
use forge_core::crew::{self, Role};
use forge_core::hook::context::clip;
use forge_core::layout;
use forge_core::pipeline::Stage;
use forge_core::task::building::Setback;
use forge_dag::Judgement;

use super::bench::{Bench, Hand, Opening, Verdict};
use super::pilot::Pilot;
use super::position;
use crate::Result;
use crate::effects::host::Caller;
use crate::project::Ground;
use crate::runs::advance::{self, Advance};

/// How much of an author's last words goes to the reflections journal.
const REFLECTION_BYTES: usize = 400;

/// Whether the stage has been worked before.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Fresh,
    /// The last run stopped here, and a person may have mended it since.
    Again,
}

impl Pilot<'_> {
    /// Works a stage until it has passed or cannot. `ground` holds what earlier work left uncommitted.
    pub(super) fn work_stage(
        &self,
        key: &str,
        stage: Stage,
        start: Start,
        ground: Option<Ground>,
    ) -> Result<(Passage, Ground)> {
        let project = self.crew.project;
        let ground = ground.map_or_else(|| Ground::here(&project.worktree()?), Ok)?;
        let name = format!("stage {stage} ({})", stage.title());
        let mut bench = Bench::new(
            self,
            project,
            stage,
            ground,
            Hand::new(self, key, stage, Role::Author, name, "")?,
        )?;
        bench.survey(&format!("{key}/ground"), |bench| Ok(((), bench.rebased()?)))?;
        bench.tell(key, "begins")?;

        let heals = self.settings().max_heal_attempts;
        let mut ended = if stage == Stage::BUILD { bench.build_plan(key)? } else { Ok(()) };
        if ended.is_ok() {
            let (opening, repairs) = match start {
                Start::Again => (Opening::Judge, heals.saturating_add(1)),
                Start::Fresh if stage == Stage::BUILD => (Opening::Judge, heals),
                Start::Fresh => (Opening::Work, heals),
            };
            ended = bench.until(&format!("{key}/work"), opening, repairs, Bench::pass)?;
            if let Err(setback) = &ended {
                bench.remember(key, Some(setback))?;
            }
        }
        if ended.is_err() {
            bench.note(key)?;
        }
        Ok((Passage { stage, stopped: ended.err(), events: bench.events }, bench.ground))
    }
}

impl Bench<'_> {
    /// Takes work that holds through the gate. Nothing here can ask for an override.
    fn pass(&mut self, key: &str) -> Result<Verdict> {
        self.note(key)?;
        let (run, stage) = (&self.pilot.crew.run, self.stage);
        if run.step(&format!("{key}/verifies"), || Ok(self.pilot.settings().verify))? {
            let against = match self.judge(&format!("{key}/gate"), Self::gate)? {
                None => self.verify(&format!("{key}/verifier"))?,
                found => found,
            };
            if let Some(setback) = against {
                return Ok(Judgement::Repair(setback));
            }
        }
        let at = run.step(&format!("{key}/position"), || Ok(position(self.project)?.stage))?;
        if at < stage {
            return Ok(Judgement::GiveUp(Setback::new(
                format!("the pipeline was taken back to stage {at}"),
                "",
            )));
        }
        if let Some(setback) = self.judge(&format!("{key}/advance"), Self::advance)? {
            return Ok(Judgement::Repair(setback));
        }
        self.remember(key, None)?;
        let usual = format!("docs: pass stage {stage}, {}", stage.title().to_lowercase());
        self.commit(key, &usual, &format!("Stage {stage} ({}) passed its gate.\n", stage.title()))
    }

    /// A step in which gates are judged, which may run the checks and write Forge's records.
    fn judge(
        &mut self,
        key: &str,
        how: fn(&Self) -> Result<Option<Setback>>,
    ) -> Result<Option<Setback>> {
        self.catch_up(&format!("{key}/before"))?;
        self.alter(key, |bench| Ok((how(bench)?, bench.look(layout::is_lockfile)?)))
    }

    fn gate(&self) -> Result<Option<Setback>> {
        let gate = advance::gate(self.project, Some(self.stage))?.gate;
        Ok(briefing::setback(&[self.project.pipeline()?.review(&gate)]))
    }

    /// A stage that has passed already, as before a crash or a hook's refusal, is only judged again.
    fn advance(&self) -> Result<Option<Setback>> {
        let at = position(self.project)?;
        if at.released || at.stage != self.stage {
            return self.gate();
        }
        let learned = clip(self.hand.handoff.trim(), REFLECTION_BYTES);
        let reflection = Some(&*learned).filter(|text| !text.is_empty());
        match advance::advance(self.project, Caller::Agent, None, reflection)? {
            Advance::Blocked(reviews) => Ok(briefing::setback(&reviews)),
            Advance::Overtaken(_) => self.gate(),
            Advance::Moved { .. } => Ok(None),
        }
    }

    /// Asks an agent that has seen nothing of the work. If it gives no answer, the run pauses.
    fn verify(&self, key: &str) -> Result<Option<Setback>> {
        let crew = self.pilot.crew;
        let files = briefing::listing(&self.files()?);
        let prompt = self.hand.assignment.clone() + &crew::prompt([("changed-files", &*files)]);
        let request = crew.config.agents.request(Role::Verifier, &self.project.root, prompt);
        let (opinion, _) = crew.ask::<Opinion>(key, self.pilot.settings().limit(request))?;
        Ok(opinion.setback())
    }
}
