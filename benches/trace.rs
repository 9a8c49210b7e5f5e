//! `trace` over 2,000 requirements and 50 MB, beside ripgrep finding the same IDs, and `report` beside it.

use forge_e2e::program;
use nix::sys::resource::{UsageWho, getrusage};

use crate::fixture;
use crate::measure::{Case, compare};

const ROUNDS: usize = 30;

pub fn run() {
    let project = fixture::built();
    let ids: String = (0..fixture::REQUIREMENTS).map(|number| fixture::id(number) + "\n").collect();
    let list = project.home.join("ids");
    project.write(&list, &ids);
    let trace = |arguments| Case::new(project.command(program("forge")), arguments);
    let rg = |arguments| Case::new(project.command("rg"), arguments).printing("REQ-2000");
    let (by_list, by_pattern) =
        (["-n", "-w", "-F", "-f", list.as_str(), "."], ["-n", "-o", "REQ-[0-9]+", "."]);
    let text = || trace(&["trace"]).printing("2000 implemented");
    compare("`trace`", text(), ("rg -w -F -f ids", &mut rg(&by_list)), ROUNDS, Some(2.0));
    compare("`trace`", text(), ("rg -o REQ-[0-9]+", &mut rg(&by_pattern)), ROUNDS, Some(2.0));
    compare(
        "`trace --json`",
        trace(&["trace", "--json"]).printing("REQ-2000"),
        ("rg -o REQ-[0-9]+", &mut rg(&by_pattern)),
        ROUNDS,
        Some(2.0),
    );
    let report = || trace(&["report"]).printing("report.html");
    compare("`report`", report(), ("forge trace", &mut text()), ROUNDS, Some(2.0));
    let features = fixture::in_features();
    compare(
        "`trace`, finding 100 spec-kit features",
        Case::new(features.command(program("forge")), &["trace"]).printing("2000 implemented"),
        (
            "rg -o FR-[0-9]+",
            &mut Case::new(features.command("rg"), &["-n", "-o", "FR-[0-9]+", "."])
                .printing("FR-020"),
        ),
        ROUNDS,
        Some(2.0),
    );
    let peak = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() / 1024;
    println!("| `trace`, peak memory of any child | {peak} MB | | | | 200 MB |");
}
