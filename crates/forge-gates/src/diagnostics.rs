//! Counts the errors and warnings in what compilers, type checkers and linters print.

use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};

/// How many errors' messages are kept. All are counted.
const KEPT: usize = 2000;

/// The errors and warnings of one run.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Diagnostics {
    /// How many errors.
    pub errors: usize,
    /// How many warnings.
    pub warnings: usize,
    /// What each error says, without its place, so that it is known again when lines move.
    pub messages: Vec<String>,
}

/// Each has a `text`, and a `level` unless all that it matches are errors.
static FORMS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let forms = [
        // rustc and clippy
        r"^(?<level>error|warning)(?:\[[\w-]+\])?: (?<text>.+)",
        // tsc
        r"^\S.*\(\d+,\d+\): (?<level>error|warning) (?<text>.+)",
        // gcc, mypy, pyright, go vet, flake8, and others' short formats
        r"^\s*(?:vet: )?[^\s:]+\.\w+:\d+(?::\d+)?:? (?:- )?(?:(?:fatal )?(?<level>error|warning|note|help)\b:? ?)?(?<text>.+)",
        // ESLint
        r"^\s+\d+:\d+\s+(?<level>error|warning)\s+(?<text>.+)",
        // Ruff
        r"^(?<text>[A-Z]{1,5}\d{3,4} .+)",
        // Maven
        r"^\[(?<level>ERROR|WARNING)\] \S+:\[\d+,\d+\] (?<text>.+)",
        // Formatters, which name files
        r"^(?<text>(?:Diff in|[Ww]ould reformat:?|\[warn\]) \S+\.\w+)",
    ];
    forms.iter().map(|form| Regex::new(form).expect("the forms are valid")).collect()
});

/// How summaries, which repeat what was counted, go on after their level.
const SUMMARIES: [&str; 6] = [
    "could not compile",
    "aborting due to",
    "build failed",
    "` generated ",
    ") generated ",
    "test failed, to rerun",
];

impl Diagnostics {
    /// Reads the next line of output.
    pub fn line(&mut self, line: &str) {
        // Every form has a colon or a number, and most output that floods has neither.
        if line.len() > 2000
            || !line.bytes().any(|byte| byte == b':' || byte == b'.' || byte.is_ascii_digit())
        {
            return;
        }
        let Some(found) =
            FORMS.iter().find(|form| form.is_match(line)).and_then(|form| form.captures(line))
        else {
            return;
        };
        let text = found["text"].split_whitespace().collect::<Vec<_>>().join(" ");
        match found
            .name("level")
            .map_or("error".into(), |level| level.as_str().to_lowercase())
            .as_str()
        {
            _ if SUMMARIES.iter().any(|summary| text.contains(summary)) => {}
            "warning" => self.warnings += 1,
            "error" => {
                self.errors += 1;
                self.messages.extend((self.errors <= KEPT).then_some(text));
            }
            _ => {}
        }
    }

    /// The errors here that an earlier run did not have.
    pub fn beyond(&self, earlier: &Self) -> Vec<&str> {
        // A message may name a line or a path, which differ between checkouts.
        let key = |message: &str| {
            let words = message.split(' ').map(|word| word.rsplit('/').next().unwrap_or(word));
            words.flat_map(str::chars).filter(|c| !c.is_ascii_digit()).collect::<String>()
        };
        let mut known: Vec<_> = earlier.messages.iter().map(|message| key(message)).collect();
        let is_new = |message: &&String| {
            let key = key(message);
            known.iter().position(|other| *other == key).map(|at| known.swap_remove(at)).is_none()
        };
        self.messages.iter().filter(is_new).map(String::as_str).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(output: &str) -> Diagnostics {
        let mut found = Diagnostics::default();
        output.lines().for_each(|line| found.line(line));
        found
    }

    #[test]
    fn each_tools_errors_are_counted_once() {
        let found = read(
            "error[E0425]: cannot find value `x` in this scope\n --> src/lib.rs:1:20\nwarning: unused import: `a`\n\
             warning: `kiln` (lib) generated 1 warning\nerror: could not compile `kiln` (lib) due to 1 previous error\n\
             src/a.ts(3,7): error TS2322: Type 'string' is not assignable to type 'number'.\n\
             a.py:4: error: Missing return statement  [return]\na.py:4: note: See the manual\nFound 1 error in 1 file\n\
             ./a.go:9:2: fmt.Printf format %d has arg of wrong type\n\
             /project/a.js\n  1:7  error    'x' is never used  no-unused-vars\n  2:1  warning  Unexpected console  no-console\n\
             F401 [*] `os` imported but unused\n --> a.py:1:8\n",
        );
        assert_eq!((found.errors, found.warnings), (6, 2));
    }

    #[test]
    fn an_error_that_only_moved_is_not_new() {
        let (before, after) = (
            read("a.py:4: error: One\na.py:9: error: Two"),
            read("a.py:14: error: One\nb.py:1: error: Three"),
        );
        assert_eq!(after.beyond(&before), ["Three"]);
    }
}
