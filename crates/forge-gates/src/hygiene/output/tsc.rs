//! Reads `tsc --pretty false`.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use camino::Utf8Path;
use regex::{Captures, Regex};

use super::{Place, Yield};
use crate::hygiene::{Analyser, Category, Finding, Priority};

static ERROR: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^(?:(?<file>\S.*?)\((?<line>\d+),\d+\): )?error (?<code>TS\d+): (?<text>.+)")
        .expect("it is valid")
});

pub(super) fn read(place: Place<'_>, status: i32, text: &str) -> Result<Yield, String> {
    let errors: Vec<_> = text.lines().filter_map(|line| ERROR.captures(line)).collect();
    if errors.is_empty() && status != 0 {
        return Err(format!("it exited with status {status}"));
    }
    let is_unbuilt = |error: &Captures<'_>| {
        let name = error["text"].split('\'').nth(1);
        &error["code"] == "TS2307" && name.is_some_and(|it| place.codebase.packages.is_own(it))
    };
    let untyped = errors.iter().filter(|it| is_unbuilt(it)).filter_map(|it| it.name("file"));
    let untyped = BTreeSet::from_iter(untyped.map(|it| it.as_str()));
    let mut findings = Vec::new();
    for error in &errors {
        let (code, text) = (&error["code"], &error["text"]);
        let file = error.name("file").map(|it| it.as_str()).filter(|it| !it.ends_with(".json"));
        let kind = match code {
            // This config has no files of its own.
            "TS18002" | "TS18003" => continue,
            // A build would give the file that package's types.
            _ if is_unbuilt(error) => continue,
            "TS7006" | "TS7031" | "TS18046" if file.is_some_and(|it| untyped.contains(it)) => {
                continue;
            }
            // The fault is in the settings, or a project that this one refers to is not built.
            _ if file.is_none() || code == "TS6305" => return Err(format!("{code}: {text}")),
            "TS6133" | "TS6138" | "TS6192" | "TS6196" | "TS6198" | "TS6199" | "TS7027" => {
                (Priority::P2, Category::Correctness)
            }
            _ => (Priority::P0, Category::Correctness),
        };
        let location = file.and_then(|file| place.at(file, error["line"].parse().ok()?));
        // A file that is only imported from here is judged under the settings of its own project.
        let has_other_settings = |file: &Utf8Path| {
            !file.starts_with(place.folder)
                && file
                    .ancestors()
                    .any(|it| place.codebase.files.contains(&it.join("tsconfig.json")))
        };
        let location = location.filter(|it| !has_other_settings(&it.file));
        findings.extend(location.map(|it| Finding::new(Analyser::Tsc, kind, it, code, text)));
    }
    Ok(findings.into())
}
