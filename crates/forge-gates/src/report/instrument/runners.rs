//! Knows the flags that make each runner run every test afresh and name each one.

use camino::Utf8Path;

use super::call::{Call, name};
use super::shell::quote;

/// Hands out a file name for each report, so that two runners never write the same one.
pub struct ReportFiles<'a> {
    pub folder: &'a Utf8Path,
    pub taken: usize,
}

impl ReportFiles<'_> {
    /// The path, quoted for the shell.
    pub fn next(&mut self, name: &str) -> String {
        self.taken += 1;
        quote(self.folder.join(format!("{}-{name}", self.taken)).as_str())
    }
}

/// Edits the call if it starts a known test runner, and says whether it does.
pub fn instrument(call: &mut Call, files: &mut ReportFiles) -> bool {
    match call.program() {
        "cargo" => return cargo(call),
        "go" => return go(call),
        "node" | "tsx" => return node(call, files),
        // Printed results leave alone a `--junitxml` in pytest's own config, which a flag would not.
        "pytest" | "py.test" => {
            call.append("--verbosity=2 --maxfail=0 --continue-on-collection-errors");
        }
        "unittest" => {
            call.remove(&["-f", "--failfast"]);
            call.append("-v");
        }
        "jest" => jest(call, files),
        "vitest" => vitest(call, files),
        "mocha" => mocha(call, files),
        // Both print TAP when there is no terminal.
        "bats" | "tape" => {}
        _ => return false,
    }
    true
}

fn cargo(call: &mut Call) -> bool {
    let args: Vec<&str> = call.args().collect();
    let is_global_value =
        |at: usize| at > 0 && matches!(args[at - 1], "--color" | "--config" | "-Z");
    let subcommand =
        (0..args.len()).find(|&at| !args[at].starts_with(['-', '+']) && !is_global_value(at));
    let Some(at) = subcommand else { return false };
    match args[at..] {
        ["test" | "t", ..] => {
            // Cargo names a target's root file only when it is neither quiet nor verbose.
            call.remove(&["-q", "--quiet", "-v", "-vv", "--verbose"]);
            call.remove_valued(&["--format"]);
            call.descend(at);
        }
        ["nextest", "run" | "r", ..] => {
            call.descend(at + 1);
            call.remove(&["--fail-fast", "--ff", "--nff"]);
            call.remove_valued(&["--max-fail", "--status-level"]);
            call.prepend("--status-level=skip");
        }
        _ => return false,
    }
    if !call.has(&["--no-fail-fast"]) {
        call.prepend("--no-fail-fast");
    }
    true
}

fn go(call: &mut Call) -> bool {
    // `-C folder` must be the first flag, on either side of `test`.
    match call.args().collect::<Vec<_>>()[..] {
        ["-C", _, "test", ..] | ["test", "-C", _, ..] => call.descend(2),
        ["test", folder, ..] if folder.starts_with("-C=") => call.descend(1),
        ["test", ..] => call.descend(0),
        _ => return false,
    }
    call.remove(&["-failfast", "--failfast"]);
    if !call.has(&["-json", "--json"]) {
        // Whatever reads the pipe expects text.
        call.prepend(if call.is_piped() { "-v" } else { "-json" });
    }
    if !call.has(&["-count", "--count"]) {
        call.prepend("-count=1");
    }
    true
}

fn node(call: &mut Call, files: &mut ReportFiles) -> bool {
    let script = call.args().position(|arg| !arg.starts_with('-'));
    if let Some(at) = script
        && call.args().nth(at).is_some_and(|arg| matches!(name(arg), "jest" | "vitest" | "mocha"))
        && !call.has(&["--test"])
    {
        call.descend(at);
        return instrument(call, files);
    }
    let Some(at) = call.args().position(|arg| arg == "--test") else { return false };
    let reporters = call.values(&["--test-reporter"]);
    let has_destinations = call.has(&["--test-reporter-destination"]);
    call.remove(&["--watch"]);
    if reporters.is_empty() {
        call.descend(at);
        call.prepend("--test-reporter=tap");
    } else {
        // Node pairs reporters with destinations in order, and only a lone reporter may lack one.
        let ours = files.next("node.tap");
        call.prepend(&format!("--test-reporter=tap --test-reporter-destination={ours}"));
        if !has_destinations {
            call.prepend("--test-reporter-destination=stdout");
        }
    }
    true
}

fn jest(call: &mut Call, files: &mut ReportFiles) {
    const OUTPUT: &[&str] = &["--outputFile", "--output-file"];
    let ours = files.next("jest.json");
    let theirs = call.values(OUTPUT).pop();
    let wants_json = call.has(&["--json"]);
    remove_bail_and_watch(call);
    call.remove(&["--json"]);
    call.remove_valued(OUTPUT);
    call.append(&format!("--bail=0 --json --outputFile={ours}"));
    if wants_json {
        hand_on(call, &ours, theirs);
    }
}

fn vitest(call: &mut Call, files: &mut ReportFiles) {
    let ours = files.next("vitest.json");
    let reporters = call.values(&["--reporter"]);
    let shared_file = call.values(&["--outputFile"]).pop();
    let json_file = call.values(&["--outputFile.json"]).pop();
    remove_bail_and_watch(call);
    call.remove(&["-w"]);
    call.remove_where(|before, arg| name(before) == "vitest" && matches!(arg, "watch" | "dev"));
    call.remove_valued(&["--outputFile", "--outputFile.json"]);
    if !call.has(&["run", "--run"]) {
        call.append("--run");
    }
    // A plain `--outputFile` would take our report too, and cannot stand beside the dotted form.
    match shared_file {
        Some(file) if reporters.is_empty() || reporters.contains(&"junit") => {
            call.append(&format!("--outputFile.junit={file}"));
        }
        _ => {}
    }
    if reporters.is_empty() {
        call.append("--reporter=default");
    }
    let wants_json = reporters.contains(&"json");
    let reporter = if wants_json { "" } else { " --reporter=json" };
    call.append(&format!("--bail=0{reporter} --outputFile.json={ours}"));
    if wants_json {
        hand_on(call, &ours, json_file.or(shared_file));
    }
}

/// Mocha takes one reporter, so a project's own choice stands.
fn mocha(call: &mut Call, files: &mut ReportFiles) {
    remove_bail_and_watch(call);
    if !call.has(&["-R", "--reporter"]) {
        let ours = files.next("mocha.xml");
        call.append(&format!("--reporter=xunit --reporter-option output={ours}"));
    }
}

fn remove_bail_and_watch(call: &mut Call) {
    call.remove(&["-b", "--bail", "--watch", "--watchAll"]);
    call.remove_where(|before, arg| {
        matches!(before, "-b" | "--bail") && arg.parse::<u32>().is_ok()
    });
}

/// The runner writes one JSON report, so the project gets a copy of ours: in its file, or on stdout.
/// Copying the other way could pass off an old file as this run's.
fn hand_on(call: &mut Call, ours: &str, theirs: Option<&str>) {
    call.follow_with(&match theirs {
        Some(file) => format!("mkdir -p \"$(dirname {file})\" && cp {ours} {file}"),
        None => format!("cat {ours}"),
    });
}
