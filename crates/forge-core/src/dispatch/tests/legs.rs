use std::time::Duration;

use forge_dag::Money;
use jiff::{SignedDuration, Timestamp};

use super::patience::Patience;
use super::*;
use crate::spend::Need;

const DOLLAR: Money = Money::from_micros(1_000_000);
const MINUTE: Duration = Duration::from_secs(60);

fn cut_off(halt: impl Into<Halt>, cost: Money) -> Outcome {
    let session = (cost > Money::ZERO).then(|| Session { id: "s".into(), spent: cost });
    Outcome {
        reply: Err(halt.into()),
        account: Account { cost: Some(cost), session, ..Account::default() },
    }
}

#[test]
fn a_leg_that_outspends_its_share_goes_on_but_not_past_the_ceiling() {
    let (request, mut progress) = (request(), Progress::of(&request(), None));
    let share = Request { ceiling: DOLLAR, ..progress.next_leg(&request).unwrap() };
    assert_eq!(
        progress.advance(&request, &share, cut_off(Failure::OverCeiling, DOLLAR), MINUTE),
        Next::Leg
    );
    assert_eq!(progress.need(&request), Need::Share(DOLLAR * 2));

    let rest = progress.next_leg(&request).unwrap();
    assert_eq!((rest.ceiling, rest.timeout), (request.ceiling - DOLLAR, request.timeout - MINUTE));
    assert!(rest.session.is_some() && rest.prompt != request.prompt);
    let next = progress.advance(&request, &rest, cut_off(Failure::OverCeiling, DOLLAR * 2), MINUTE);
    let Next::Answer(answer) = next else { panic!("{next:?}") };
    assert_eq!((answer.reply, answer.account.cost), (Err(Failure::OverCeiling), Some(DOLLAR * 3)));
}

#[test]
fn a_dispatch_starts_over_if_its_request_changed_or_its_conversation_is_gone() {
    let (request, mut progress) = (request(), Progress::of(&request(), None));
    progress.advance(&request, &request, cut_off(Delay::Rate(String::new()), DOLLAR), MINUTE);
    let changed = Request { prompt: "Another.".into(), ..request.clone() };
    assert_eq!(Progress::of(&changed, Some(progress.clone())).next_leg(&changed), Ok(changed));

    let (leg, lost) =
        (progress.next_leg(&request).unwrap(), cut_off(Failure::SessionLost, Money::ZERO));
    assert_eq!(progress.advance(&request, &leg, lost, MINUTE), Next::Leg);
    let leg = progress.next_leg(&request).unwrap();
    assert_eq!((leg.session, leg.prompt), (None, request.prompt));
}

/// The waits, in seconds, until patience runs out.
fn waits(delay: &Delay, deadline: Option<Timestamp>) -> Vec<i64> {
    let (mut patience, mut now) = (Patience::default(), Timestamp::UNIX_EPOCH);
    let next = || {
        let at = patience.retry_at(delay, now, deadline)?;
        Some(at.duration_since(std::mem::replace(&mut now, at)).as_secs())
    };
    std::iter::from_fn(next).collect()
}

#[test]
fn every_wait_is_finite_and_ends_by_the_deadline() {
    let hour = |count| Some(Timestamp::UNIX_EPOCH + SignedDuration::from_hours(count));
    let usage = |weekly, resets| Delay::Usage { message: String::new(), weekly, resets };
    assert_eq!(waits(&Delay::Outage(String::new()), None), [2, 4, 8, 16, 32, 64, 128, 256]);
    assert_eq!(waits(&Delay::Rate(String::new()), None).iter().sum::<i64>(), 3510);
    assert_eq!(waits(&usage(false, hour(4)), None)[..2], [4 * 3600 + 2, 4]);
    for (delay, deadline) in [
        (usage(false, hour(4)), hour(3)),
        (usage(false, hour(9)), None),
        (usage(true, hour(1)), None),
    ] {
        assert_eq!(waits(&delay, deadline), [0; 0]);
    }
}
