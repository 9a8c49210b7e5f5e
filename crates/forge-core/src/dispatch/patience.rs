//! How long a limit or an outage is waited out before the run pauses instead.

use jiff::{SignedDuration, Timestamp};

use super::Delay;

const FIRST_WAIT: SignedDuration = SignedDuration::from_secs(2);
const LONGEST_WAIT: SignedDuration = SignedDuration::from_mins(5);
/// The two clocks may differ by a little.
const MARGIN: SignedDuration = SignedDuration::from_secs(2);

/// The delays that one dispatch has met since it last got any work done.
#[derive(Debug, Clone, Copy, Default)]
pub struct Patience {
    since: Option<Timestamp>,
    last_wait: SignedDuration,
}

impl Patience {
    /// When to try again, or `None` if the run should pause.
    pub fn retry_at(
        &mut self,
        delay: &Delay,
        now: Timestamp,
        deadline: Option<Timestamp>,
    ) -> Option<Timestamp> {
        let (limit, resets) = match delay {
            Delay::Usage { weekly: true, .. } => return None,
            // The short allowance is for five hours.
            Delay::Usage { resets, .. } => (SignedDuration::from_hours(6), *resets),
            Delay::Rate(_) => (SignedDuration::from_hours(1), None),
            Delay::Outage(_) => (SignedDuration::from_mins(10), None),
        };
        self.last_wait = (self.last_wait * 2).clamp(FIRST_WAIT, LONGEST_WAIT);
        let at = match resets.filter(|resets| *resets > now) {
            Some(resets) => resets.checked_add(MARGIN),
            None => now.checked_add(self.last_wait),
        };
        let since = *self.since.get_or_insert(now);
        at.ok()
            .filter(|at| at.duration_since(since) <= limit && deadline.is_none_or(|end| *at <= end))
    }
}
