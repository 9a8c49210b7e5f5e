//! Amounts of money that add up exactly.

use std::fmt;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Sub, SubAssign};

const MICROS_PER_DOLLAR: u64 = 1_000_000;

/// Up to here, every micro-dollar has an `f64` of its own with room to round.
const MAX_DOLLARS: f64 = 1e9;

/// A whole number of micro-dollars. Arithmetic saturates, at zero and at the largest amount.
///
/// With the `serde` feature it is read and written as a decimal number of dollars.
///
/// ```
/// use forge_dag::Money;
///
/// let each = Money::from_dollars(0.06).unwrap();
/// assert_eq!(Money::from_dollars(1.20), Some(each * 20));
/// assert_eq!((each * 20).to_string(), "$1.20");
/// assert_eq!(Money::from_micros(4_600).to_string(), "$0.0046");
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Money(u64);

impl Money {
    /// Nothing.
    pub const ZERO: Self = Self(0);

    /// So many millionths of a dollar.
    pub const fn from_micros(micros: u64) -> Self {
        Self(micros)
    }

    /// The amount in millionths of a dollar.
    pub const fn micros(self) -> u64 {
        self.0
    }

    /// The nearest amount, which is exact for a decimal of up to six places.
    /// `None` unless `dollars` is between zero and a billion.
    pub fn from_dollars(dollars: f64) -> Option<Self> {
        let micros = (dollars * MICROS_PER_DOLLAR as f64).round();
        (0.0..=MAX_DOLLARS).contains(&dollars).then_some(Self(micros as u64))
    }

    /// The amount in dollars, for formats that want a number.
    pub fn dollars(self) -> f64 {
        self.0 as f64 / MICROS_PER_DOLLAR as f64
    }
}

/// Cents always, and further places only where they are not zero.
impl fmt::Display for Money {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let places = format!("{:06}", self.0 % MICROS_PER_DOLLAR);
        f.pad(&format!("${}.{:0<2}", self.0 / MICROS_PER_DOLLAR, places.trim_end_matches('0')))
    }
}

impl Add for Money {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl Sub for Money {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}

impl Mul<u64> for Money {
    type Output = Self;

    fn mul(self, times: u64) -> Self {
        Self(self.0.saturating_mul(times))
    }
}

impl AddAssign for Money {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Money {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl Sum for Money {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::ZERO, Add::add)
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Money {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_f64(self.dollars())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Money {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde::de::{Error, Unexpected, Visitor};

        struct Dollars;
        impl Visitor<'_> for Dollars {
            type Value = Money;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a number of dollars, such as 1.20")
            }

            fn visit_f64<E: Error>(self, dollars: f64) -> Result<Money, E> {
                Money::from_dollars(dollars)
                    .ok_or_else(|| E::invalid_value(Unexpected::Float(dollars), &self))
            }

            fn visit_u64<E: Error>(self, dollars: u64) -> Result<Money, E> {
                self.visit_f64(dollars as f64)
            }

            fn visit_i64<E: Error>(self, dollars: i64) -> Result<Money, E> {
                self.visit_f64(dollars as f64)
            }
        }
        deserializer.deserialize_f64(Dollars)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_real_amounts_are_money() {
        for dollars in [-0.01, f64::NAN, f64::INFINITY, 1e10] {
            assert_eq!(Money::from_dollars(dollars), None);
        }
        assert_eq!(Money::from_micros(1) - Money::from_micros(2), Money::ZERO);
        assert_eq!(format!("{:>6}", Money::ZERO), " $0.00");
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_written_amount_reads_back_exactly(micros in 0..=1_000_000_000_000_000_u64) {
            let money = Money::from_micros(micros);
            let dollars: f64 = money.to_string()[1..].parse().unwrap();
            prop_assert_eq!(Money::from_dollars(dollars), Some(money));
            prop_assert_eq!(money.dollars(), dollars);
        }
    }
}
