//! Joins the reports of one run, which may each describe the same tests.

use std::collections::BTreeMap;

use super::{Report, Runner, TestResult};

impl Report {
    /// Adds another account of the same run.
    ///
    /// A test that both describe is kept once, with the worse outcome. Each result pairs with at
    /// most one other, so namesakes within either report all stay.
    pub fn merge(&mut self, other: Report) {
        let mut unpaired: BTreeMap<_, Vec<usize>> = BTreeMap::new();
        for (index, test) in self.tests.iter().enumerate().rev() {
            unpaired.entry((test.runner, test.path.clone())).or_default().push(index);
        }
        for test in other.tests {
            let twin = unpaired.get_mut(&(test.runner, test.path.clone())).and_then(|namesakes| {
                let at = namesakes.iter().rposition(|&index| self.tests[index].is_beside(&test))?;
                Some(namesakes.remove(at))
            });
            match twin {
                Some(index) => self.tests[index].absorb(test),
                None => self.tests.push(test),
            }
        }
        self.problems.extend(other.problems);
        self.sort();
    }

    pub(super) fn sort(&mut self) {
        self.tests.sort_by(|a, b| a.order().cmp(&b.order()));
        self.problems.sort();
        self.problems.dedup();
    }
}

impl TestResult {
    fn order(&self) -> impl Ord {
        (self.runner, &self.suite, &self.file, &self.path, self.outcome, &self.message)
    }

    /// Whether both can be in one suite and file. Formats differ in the folder that they count
    /// from: pytest prints names from the working folder and writes them from its root.
    fn is_beside(&self, other: &Self) -> bool {
        let within = |long: &str, short: &str| {
            self.runner == Runner::Python
                && long.strip_suffix(short).is_some_and(|package| package.ends_with('.'))
        };
        let same_suite = self.suite == other.suite
            || within(&self.suite, &other.suite)
            || within(&other.suite, &self.suite);
        let files = self.file.as_ref().zip(other.file.as_ref());
        same_suite && files.is_none_or(|(a, b)| a.ends_with(b) || b.ends_with(a))
    }

    /// Takes in a second account of this test.
    pub(super) fn absorb(&mut self, other: Self) {
        self.file = self.file.take().or(other.file);
        if (other.outcome, other.message.is_some()) > (self.outcome, self.message.is_some()) {
            (self.outcome, self.message) = (other.outcome, other.message);
        }
    }
}
