//! Version numbers, as far as their order goes.

use std::fmt;

/// A version such as `1.2.3`, `v2.0` or `1.0.0-rc.1`, as it was written.
#[derive(Debug, Clone)]
pub(super) struct Version {
    text: String,
    numbers: [u64; 3],
    /// What follows the numbers of a version that comes before their release.
    preview: Option<Vec<u64>>,
}

/// How far a version rose.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rise {
    None,
    Patch,
    Minor,
    Major,
}

impl Version {
    pub(super) fn read(text: &str) -> Option<Self> {
        let text = text.trim().trim_start_matches(['v', 'V']);
        let rest = text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        let mut parts = text[..text.len() - rest.len()].split('.').map(str::parse);
        let major = parts.next()?.ok()?;
        let mut next = || parts.next().and_then(Result::ok).unwrap_or(0);
        let rest = rest.split('+').next().filter(|rest| !rest.is_empty());
        let counters = |rest: &str| {
            rest.split(|c: char| !c.is_ascii_digit()).filter_map(|n| n.parse().ok()).collect()
        };
        Some(Self {
            text: text.to_owned(),
            numbers: [major, next(), next()],
            preview: rest.map(counters),
        })
    }

    /// Before 1.0 each place counts for the one above it, and a preview promises nothing.
    pub(super) fn rise_from(&self, old: &Self) -> Rise {
        let order =
            |version: &Self| (version.numbers, version.preview.is_none(), version.preview.clone());
        let place = (0..3).find(|&at| self.numbers[at] != old.numbers[at]);
        let zeros = old.numbers.iter().take_while(|&&number| number == 0).count();
        match place.map(|place| place.saturating_sub(zeros)) {
            _ if order(self) <= order(old) => Rise::None,
            None | Some(0) => Rise::Major,
            Some(1) => Rise::Minor,
            Some(_) => Rise::Patch,
        }
    }

    /// The least version that rises so far.
    pub(super) fn after(&self, rise: Rise) -> String {
        let zeros = self.numbers.iter().take_while(|&&number| number == 0).count();
        let place = (zeros + Rise::Major as usize - rise as usize).min(2);
        let number = |at: usize| {
            if at > place { 0 } else { self.numbers[at].saturating_add(u64::from(at == place)) }
        };
        format!("{}.{}.{}", number(0), number(1), number(2))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_version_that_is_advised_rises_far_enough(old in "[0-2]\\.[0-2]\\.[0-2](-rc\\.1)?", at in 0..3usize) {
            let (old, rise) = (Version::read(&old).unwrap(), [Rise::Patch, Rise::Minor, Rise::Major][at]);
            let new = Version::read(&old.after(rise)).unwrap();
            prop_assert!(new.rise_from(&old) >= rise);
            prop_assert_eq!(old.rise_from(&new), Rise::None);
        }
    }
}
