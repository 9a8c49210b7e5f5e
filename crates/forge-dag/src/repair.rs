//! The bounded loop of attempt, judgement and repair.

/// What a judge makes of an attempt.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Judgement<T, F> {
    /// It will do, and this is its result.
    Accept(T),
    /// It will not do. The next attempt, if one is left, is given this feedback.
    Repair(F),
    /// It will not do, and another attempt would not help.
    GiveUp(F),
}

/// How [`repair`] ended.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Repaired<T, F> {
    /// How many attempts were made.
    pub attempts: u32,
    /// The accepted result, or the last feedback.
    pub result: Result<T, F>,
}

/// Makes an attempt and has it judged, and then makes up to `max_repairs` more until one is accepted.
///
/// Both closures are lent `context` and told the attempt's number, from 1. Every attempt but the
/// first is given the feedback on the one before. An error from either ends the loop at once.
///
/// ```
/// use forge_dag::{Judgement, Repaired, repair};
///
/// let mut log = Vec::new();
/// let ended = repair(
///     &mut log,
///     5,
///     |_, _, too_low: Option<u32>| Ok::<_, String>(too_low.map_or(1, |guess| guess * 2)),
///     |log, number, guess| {
///         log.push((number, guess));
///         Ok(if guess < 3 { Judgement::Repair(guess) } else { Judgement::Accept(guess) })
///     },
/// );
/// assert_eq!(ended, Ok(Repaired { attempts: 3, result: Ok(4) }));
/// assert_eq!(log, [(1, 1), (2, 2), (3, 4)]);
/// ```
pub fn repair<C: ?Sized, A, T, F, E>(
    context: &mut C,
    max_repairs: u32,
    mut attempt: impl FnMut(&mut C, u32, Option<F>) -> Result<A, E>,
    mut judge: impl FnMut(&mut C, u32, A) -> Result<Judgement<T, F>, E>,
) -> Result<Repaired<T, F>, E> {
    let (mut attempts, mut feedback) = (1, None);
    loop {
        let made = attempt(context, attempts, feedback)?;
        let result = match judge(context, attempts, made)? {
            Judgement::Repair(next) if attempts < max_repairs.saturating_add(1) => {
                (attempts, feedback) = (attempts + 1, Some(next));
                continue;
            }
            Judgement::Accept(value) => Ok(value),
            Judgement::Repair(last) | Judgement::GiveUp(last) => Err(last),
        };
        return Ok(Repaired { attempts, result });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    type Judged = Result<Judgement<(), u32>, &'static str>;

    fn check(max_repairs: u32, judge: fn(u32) -> Judged) -> Result<(u32, u32), &'static str> {
        let ended = repair(&mut (), max_repairs, |_, n, _| Ok(n), |_, _, made| judge(made))?;
        Ok((ended.attempts, ended.result.unwrap_err()))
    }

    #[test]
    fn it_ends_at_the_bound_on_giving_up_and_on_an_error() {
        assert_eq!(check(0, |n| Ok(Judgement::Repair(n))), Ok((1, 1)));
        assert_eq!(check(2, |n| Ok(Judgement::Repair(n))), Ok((3, 3)));
        assert_eq!(check(2, |n| Ok(Judgement::GiveUp(n))), Ok((1, 1)));
        assert_eq!(check(2, |_| Err("paused")), Err("paused"));
    }
}
