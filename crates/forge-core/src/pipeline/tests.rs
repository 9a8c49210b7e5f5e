use forge_gates::gate::{Finding, Judged, Judgement, Severity};
use forge_gates::location::Location;
use proptest::prelude::*;

use super::repair::Salvage;
use super::*;

pub(super) fn stamp() -> Stamp {
    Stamp { at: "2027-03-04T05:06:07Z".parse().unwrap(), by: "tester".into() }
}

fn stage(number: u8) -> Stage {
    Stage::new(number).unwrap()
}

/// A gate whose one criterion has a finding about each of these subjects.
fn gate(stage: Stage, failing: &[&str]) -> Gate {
    let finding = |subject: &&str| Finding {
        subject: Some(subject.to_string()),
        ..Finding::at(Location::top("a.md"), "wrong", "fix")
    };
    let findings = failing.iter().map(finding).collect();
    let judged = Judged {
        id: format!("G{stage}-001"),
        description: String::new(),
        severity: Severity::Blocker,
        findings,
    };
    Gate {
        stage,
        judgement: Judgement { criteria: vec![judged], seen: Witnesses::new() },
        artifacts: BTreeMap::new(),
    }
}

fn force(to: Option<Stage>) -> Force {
    Force { reason: "the demo is tomorrow".into(), to }
}

fn step(
    pipeline: &Pipeline,
    force: Option<&Force>,
    fails: impl Fn(Stage) -> bool,
) -> Option<Pipeline> {
    let stages = pipeline.reach(force).ok()?.and_earlier();
    let gates: Vec<_> =
        stages.map(|stage| gate(stage, if fails(stage) { &["x"] } else { &[] })).collect();
    Some(pipeline.after(&pipeline.advance(&gates, force, &stamp()).ok()?))
}

/// A pipeline after this many honest advances.
fn passed(count: usize) -> Pipeline {
    let new = Pipeline { state: State::new(&stamp()), receipts: BTreeMap::new() };
    (0..count).fold(new, |pipeline, _| step(&pipeline, None, |_| false).unwrap())
}

#[test]
fn a_stage_with_no_receipt_is_not_passed_whatever_the_state_says() {
    let mut pipeline = passed(7);
    pipeline.receipts.remove(&stage(3));
    assert_eq!(
        pipeline.position(),
        Position { cycle: 1, stage: stage(3), released: false, claimed: stage(8) }
    );
    let gates: Vec<_> = pipeline.audited().into_iter().map(|(stage, _)| gate(stage, &[])).collect();
    assert!(!pipeline.audit(&gates).passes(Overrides::Allowed));
    assert_eq!(step(&pipeline, None, |_| false).unwrap().position().stage, stage(8));
}

#[test]
fn a_receipt_copied_from_another_stage_counts_for_nothing() {
    let mut pipeline = passed(2);
    pipeline.receipts.insert(stage(2), pipeline.receipts[&stage(1)].clone());
    assert_eq!(pipeline.position().stage, stage(2));
}

#[test]
fn an_earlier_gate_that_broke_holds_the_project_back() {
    assert_eq!(step(&passed(4), None, |at| at == stage(2)), None);
}

#[test]
fn an_override_covers_what_failed_then_and_nothing_later() {
    let pipeline = step(&passed(0), Some(&force(None)), |_| true).unwrap();
    let audit = |failing| pipeline.audit(&[gate(stage(1), failing)]);
    assert!(audit(&["x"]).passes(Overrides::Allowed));
    assert!(!audit(&["x"]).passes(Overrides::Refused));
    assert!(!audit(&["x", "y"]).passes(Overrides::Allowed));
    assert!(audit(&[]).passes(Overrides::Refused));
}

#[test]
fn a_branch_answers_only_for_what_it_introduced() {
    let pipeline = passed(1);
    let passes = |base, branch| {
        let mut audit = pipeline.audit(&[gate(stage(1), branch)]);
        audit.subtract(&pipeline.audit(&[gate(stage(1), base)]));
        audit.passes(Overrides::Refused)
    };
    assert!(passes(&["x", "y"], &["x"]));
    assert!(!passes(&["x"], &["x", "y"]));
}

#[test]
fn the_last_cycle_does_not_satisfy_the_next() {
    let released = passed(12);
    assert!(released.position().released);
    assert_eq!(passed(11).start_cycle(&stamp()), Err(Refusal::NotReleased(Stage::LAST)));
    let mut next = released.after(&released.start_cycle(&stamp()).unwrap());
    next.state.stage = Stage::LAST;
    assert_eq!(next.position().stage, Stage::FIRST);
}

#[test]
fn a_second_advance_after_the_release_changes_nothing() {
    assert_eq!(passed(13), passed(12));
}

#[test]
fn a_receipts_head_is_read_from_its_start() {
    let receipt = &passed(1).receipts[&Stage::FIRST];
    let text = receipt.write();
    assert_eq!(
        ReceiptHead::from_start(&text[..text.len().min(ReceiptHead::BYTES)]),
        Some(receipt.head())
    );
}

#[test]
fn repair_keeps_both_sides_of_a_conflict_and_judges_again() {
    let (ours, theirs) =
        (passed(3), step(&passed(1), Some(&force(None)), |at| at == stage(2)).unwrap());
    let conflict = |ours: String, theirs: String| {
        format!("<<<<<<< ours\n{ours}=======\n{theirs}>>>>>>> theirs\n")
    };
    let mut receipts: BTreeMap<_, _> =
        ours.receipts.iter().map(|(&at, receipt)| (at, receipt.write())).collect();
    receipts.insert(
        stage(2),
        conflict(receipts[&stage(2)].clone(), theirs.receipts[&stage(2)].write()),
    );
    receipts.insert(stage(3), "{".into());
    let salvage =
        Salvage::new(&conflict(ours.state.write(), theirs.state.write()), &receipts, &stamp())
            .unwrap();
    assert_eq!(salvage.in_doubt(), [stage(3)]);
    let repaired = salvage.pipeline.after(&salvage.settle(&[gate(stage(3), &["x"])], &stamp()));
    assert_eq!(repaired.position().claimed, stage(3));
    let results: Vec<_> = repaired
        .state
        .history()
        .into_iter()
        .map(|[stage, _, _, result, _]| format!("{stage} {result}"))
        .collect();
    assert_eq!(results, ["1 passed", "2 passed", "3 passed", "2 overridden", "3 repaired"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, cases: 64, ..ProptestConfig::default()
    })]

    #[test]
    fn no_stage_is_left_behind_failing_without_a_recorded_override(
        moves in proptest::collection::vec((0..6u8, 1..=12u8, proptest::collection::btree_set(1..=12u8, 0..2)), 0..30),
    ) {
        let mut pipeline = passed(0);
        for (kind, target, failing) in moves {
            let fails = |at: Stage| failing.contains(&at.number());
            let before = pipeline.position();
            let moved = match kind {
                0 => step(&pipeline, Some(&force(Some(stage(target)))), fails),
                1 => {
                    pipeline = pipeline.reopen(stage(target), None, &stamp()).map_or(pipeline.clone(), |c| pipeline.after(&c));
                    continue;
                }
                _ => step(&pipeline, None, fails),
            };
            let Some(moved) = moved else { continue };
            prop_assert!(moved.position().stage > before.stage || moved.position().released);
            for behind in Stage::all().filter(|&at| at < moved.position().stage && fails(at)) {
                let receipt = moved.standing(behind).unwrap();
                prop_assert_eq!((receipt.outcome, receipt.reason.is_some()), (Outcome::Overridden, true));
            }
            pipeline = moved;
        }
    }
}
