//! Judges the state of a codebase: what its analysers report, how its modules depend on one
//! another, and what its tests are worth.
//!
//! ```
//! use forge_gates::hygiene::{Codebase, Scan, Source};
//!
//! let files = [("a.py", "import b\n"), ("b.py", "import a\n")];
//! let sources = files.map(|(path, text)| (path.into(), Source::read(path.into(), text.into())));
//! let scan = Scan::of(&Codebase::new(Vec::new(), sources, None), Vec::new());
//! assert_eq!(scan.findings[0].rule, "import-cycle");
//! ```

mod analyser;
mod calls;
mod change;
mod codebase;
mod diagram;
mod entries;
mod finding;
mod graph;
mod output;
mod packages;
mod quality;
mod resolver;
mod scan;
mod score;
#[cfg(test)]
mod tests;

pub use self::analyser::{Analyser, Depth, Standing};
pub use self::calls::{Call, Ground, Report};
pub use self::change::{Change, Shift};
pub use self::codebase::{Codebase, Source, is_read};
pub use self::finding::{Category, Finding, Priority};
pub use self::output::{Mutants, Place, Yield};
pub use self::quality::Quality;
pub use self::scan::{Omission, Outcome, Scan, Status};
pub use self::score::{FORMULA, Mark};
