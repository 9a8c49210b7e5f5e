//! Takes over a project that is already under way: at which stage, with which documents.

pub mod inference;
pub mod legacy;

use crate::pipeline::Stage;
use crate::yaml;

/// What a project has to show.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Holdings {
    /// How many requirements its specs define.
    pub requirements: usize,
    /// How many tasks it lists.
    pub tasks: usize,
    /// How many source files it has.
    pub sources: usize,
    /// The stage that another tool's state names.
    pub claimed: Option<Stage>,
}

impl Holdings {
    /// The stage that they support, and why.
    pub fn stage(self) -> (Stage, &'static str) {
        match self {
            Self { claimed: Some(stage), .. } if stage > Stage::FIRST => {
                (stage, "its state was past this stage")
            }
            Self { sources: 1.., .. } => (Stage::BUILD, "the project already had code"),
            Self { requirements: 1.., tasks: 1.., .. } => {
                (Stage::BUILD, "the project already had requirements and tasks")
            }
            Self { requirements: 1.., .. } => (
                Stage::FIRST.next().unwrap_or(Stage::FIRST),
                "the project already had requirements",
            ),
            _ => (Stage::FIRST, "nothing has been begun"),
        }
    }
}

/// A config's text with the patterns for its specs and tasks added.
pub fn naming(config: &str, specs: &[String], tasks: &[String]) -> String {
    let mut text = config.to_owned();
    for (key, what, patterns) in [("specs", "requirements", specs), ("tasks", "tasks", tasks)] {
        if !patterns.is_empty() {
            text = format!("{}\n\n# Where the {what} are kept.\n{key}:\n", text.trim_end());
            text.extend(patterns.iter().map(|pattern| format!("  - {}", yaml::write(pattern))));
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{self, Config};

    #[test]
    fn code_is_open_to_whoever_has_code_or_a_plan_for_it() {
        let stage = |requirements, tasks, sources, claimed| {
            Holdings { requirements, tasks, sources, claimed: Stage::new(claimed) }
                .stage()
                .0
                .number()
        };
        let found = [
            stage(0, 9, 0, 0),
            stage(3, 0, 0, 0),
            stage(3, 9, 0, 0),
            stage(0, 0, 1, 1),
            stage(3, 9, 1, 4),
        ];
        assert_eq!(found, [1, 2, 6, 6, 4]);
    }

    #[test]
    fn patterns_read_back_as_they_were_given() {
        let specs = ["specs/*/spec.md".to_owned(), "*: a #b/要件.md".to_owned()];
        let read = Config::read(&naming(&config::starter(&[]), &specs, &[])).unwrap();
        assert_eq!((read.specs.patterns(), read.tasks.is_empty()), (&specs[..], true));
    }
}
