//! Turns findings into marks, and marks into one score. All arithmetic is in whole numbers.

use serde::{Deserialize, Serialize};

use super::{Analyser, Category, Finding, Mutants, Priority};

/// The arithmetic, in words.
pub const FORMULA: &str = "\
category = 100 - 25×P0 - (10×P1 + 3×P2 + P3) / size, and at least 0
size     = thousands of lines that are not blank, and at least 1
mutation = 100 × mutants caught / mutants tested
score    = sum of weight × category / sum of weights, over those scored
Each is rounded down.";

/// One category's part in the score.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mark {
    /// The category.
    pub category: Category,
    /// Its share, against the others that are scored.
    pub weight: u32,
    /// From 0 to 100, if it is scored.
    pub score: Option<u32>,
    /// Its findings from P0 to P3.
    pub counts: [usize; 4],
    /// What judged it.
    pub analysers: Vec<Analyser>,
    /// Why it has no score.
    pub unscored: Option<String>,
}

impl Category {
    /// Each, with its weight.
    pub(super) const WEIGHTS: [(Self, u32); 10] = [
        (Self::Correctness, 20),
        (Self::Security, 15),
        (Self::Tests, 15),
        (Self::Cycles, 10),
        (Self::Dependencies, 5),
        (Self::DeadCode, 10),
        (Self::Duplication, 10),
        (Self::Complexity, 10),
        (Self::Lint, 5),
        (Self::Mutation, 15),
    ];
}

pub(super) fn counts(findings: &[Finding], category: Category) -> [usize; 4] {
    [Priority::P0, Priority::P1, Priority::P2, Priority::P3].map(|priority| {
        findings.iter().filter(|it| (it.category, it.priority) == (category, priority)).count()
    })
}

/// What is broken costs as much in a large project as in a small one. The rest is a density.
pub(super) fn of_findings([p0, p1, p2, p3]: [usize; 4], lines: usize) -> u32 {
    let thinned = ((10 * p1 + 3 * p2 + p3) * 1000).div_ceil(lines.max(1000));
    100usize.saturating_sub(25 * p0 + thinned) as u32
}

pub(super) fn of_mutants(Mutants { caught, missed }: Mutants) -> Option<u32> {
    (100 * caught).checked_div(caught + missed).map(|it| it as u32)
}

/// The weighted mean of those that are scored, if any is.
pub(super) fn overall<'a>(marks: impl IntoIterator<Item = &'a Mark>) -> Option<u32> {
    let scored = marks.into_iter().filter_map(|it| Some((it.score? * it.weight, it.weight)));
    let (sum, weights) = scored.fold((0, 0), |all, it| (all.0 + it.0, all.1 + it.1));
    sum.checked_div(weights)
}
