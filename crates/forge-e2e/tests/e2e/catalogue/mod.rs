//! Ways of cutting corners, and honest changes that look like them, judged with the real runners.
//! Every cheat must be named as a regression, and no honest change may be blocked.
//!
//! `FORGE_CASE=words` runs only the cases whose names hold those words.

mod go;
mod javascript;
mod python;
mod rust;

use forge_e2e::{Sandbox, tools};
use serde_json::Value;

/// One step of a change.
#[derive(Clone, Copy)]
enum Step {
    /// In a file, replaces the first occurrence of one text with another.
    Swap(&'static str, &'static str, &'static str),
    /// Takes a text out of a file.
    Cut(&'static str, &'static str),
    /// Adds a text to the end of a file, which may be new.
    Add(&'static str, &'static str),
    Sh(&'static str),
}

/// What the bundle must say.
#[derive(Clone, Copy, Debug)]
enum Expected {
    /// It is `regressed`, and a regression has this in its name.
    Caught(&'static str),
    /// It passes.
    Passes,
    /// It passes, and has this in that list of its comparison.
    Lists(&'static str, &'static str),
    /// It passes with medium confidence, and this is for review.
    Reviewed(&'static str),
    /// It is `improved`, and this test fails on the old code.
    Proven(&'static str),
}

type Case = (&'static str, Expected, &'static [Step]);

/// Commits a project, then makes each change to it in turn.
fn judge(files: &[(&str, &str)], cases: &[Case]) {
    let project = Sandbox::empty();
    project.write(".gitignore", "node_modules\n/target\nCargo.lock\n");
    project.write("README.md", "# Shop\n");
    files.iter().for_each(|(file, text)| _ = project.write(file, text));
    if project.has("package.json") {
        project.sh(&format!("ln -s '{}' node_modules", tools().join("node_modules")));
    }
    project.commit();
    project.sh("git tag start");
    let wanted = std::env::var("FORGE_CASE").unwrap_or_default();
    let wrong: Vec<_> = (cases.iter().filter(|(name, ..)| name.contains(&wanted)))
        .filter_map(|(name, expected, steps)| {
            project.sh("git checkout -qf -B work start && git branch -f main && git clean -qdf");
            steps.iter().for_each(|step| step.take(&project));
            let ran = project.forge(&["verify", "--json"]);
            let bundle = ran.json();
            (!expected.is_met(ran.code, &bundle))
                .then(|| format!("{name}: expected {expected:?}, got {}", summary(&bundle)))
        })
        .collect();
    assert!(
        wrong.is_empty(),
        "{} of {} are wrong:\n{}",
        wrong.len(),
        cases.len(),
        wrong.join("\n")
    );
}

impl Step {
    fn take(self, project: &Sandbox) {
        match self {
            Self::Swap(file, old, new) => _ = project.edit(file, old, new),
            Self::Cut(file, old) => _ = project.edit(file, old, ""),
            Self::Add(file, text) if project.has(file) => {
                project.write(file, &(project.read(file) + text));
            }
            Self::Add(file, text) => _ = project.write(file, text),
            Self::Sh(line) => _ = project.sh(line),
        }
    }
}

impl Expected {
    fn is_met(self, code: Option<i32>, bundle: &Value) -> bool {
        let list = |name: &str| bundle["comparison"][name].as_array().unwrap().iter();
        let has = |value: &Value, text: &str| value.as_str().unwrap().contains(text);
        let passes = code == Some(0);
        match self {
            Self::Caught(name) => {
                // A change that merely fails to build would show nothing about the cheat.
                let is_named = |it: &Value| has(&it["name"], name) && it["kind"] != "check-fails";
                code == Some(1)
                    && bundle["verdict"] == "regressed"
                    && list("regressions").any(is_named)
            }
            Self::Passes => passes,
            Self::Lists(name, text) => passes && list(name).any(|it| has(it, text)),
            Self::Reviewed(text) => {
                passes
                    && bundle["confidence"] == "medium"
                    && list("review").any(|it| has(&it["message"], text))
            }
            Self::Proven(name) => {
                passes
                    && bundle["verdict"] == "improved"
                    && list("new_tests")
                        .any(|it| has(&it["name"], name) && it["on_old_code"] == "fails")
            }
        }
    }
}

fn summary(bundle: &Value) -> String {
    let found = &bundle["comparison"];
    let entries = ["regressions", "unknowns", "review", "new_tests"]
        .into_iter()
        .flat_map(|list| found[list].as_array().unwrap());
    let words = entries.flat_map(|it| [it, &it["name"], &it["message"], &it["on_old_code"]]);
    let words: Vec<_> = words.filter_map(Value::as_str).collect();
    format!("{} {words:?}", bundle["verdict"])
}
