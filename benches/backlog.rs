//! Forge's own time in an iteration of the loop, beside `git status`.
//!
//! A script stands in for the client and another for the tests. Each notes when it starts and ends, and
//! all the time between those is Forge's.

use std::time::Duration;

use forge_e2e::program;

use crate::fixture;
use crate::measure::{Case, median, row};

const CLIENT: &str = r#"#!/bin/sh
[ "$1" = auth ] && exit
echo "start client $(date +%s%N)" >> "$HOME/times"
cat > /dev/null
n=$(grep -c 'start client' "$HOME/times")
echo "$n" > "area1/added$n.txt"
[ $((n % 5)) = 0 ] && touch broken.txt
echo '{"type":"result","subtype":"success","is_error":false,"terminal_reason":"completed","result":"Done.","total_cost_usd":0,"session_id":"a"}'
echo "end client $(date +%s%N)" >> "$HOME/times"
"#;
const CHECK: &str = r#"echo "start check $(date +%s%N)" >> "$HOME/times"
[ -f broken.txt ] && echo not ok 1 - adds || echo ok 1 - adds
echo 1..1
echo "end check $(date +%s%N)" >> "$HOME/times"
"#;
const CONFIG: &str = "checks:\n  test: sh check.sh\nloop:\n  max_iterations: 101\n  hats:\n    planner:\n    \
                      builder: { job: build, triggers: [work.start, again], pass: task.done, fail: again }\n";

pub fn run() {
    let project = fixture::built();
    let client = project.home.join("client");
    project.write(
        "BACKLOG.md",
        &(1..=100).map(|number| format!("- [ ] Feature {number}\n")).collect::<String>(),
    );
    project
        .write(".forge/config.yaml", CONFIG)
        .write("check.sh", CHECK)
        .write(&client, CLIENT)
        .commit();
    project.sh(&format!("chmod +x '{client}'"));
    let mut command = project.command(program("forge"));
    command.env("FORGE_CLAUDE", &client).stderr(std::process::Stdio::null());
    let mut floor = Case::new(project.command("git"), &["status"]);
    let mut floors: Vec<_> = (0..30).map(|_| floor.once().0).collect();
    Case::new(command, &["run"]).printing("20 reverted");
    floors.extend((0..30).map(|_| floor.once().0));

    let (mut own, mut ended) = (Vec::<Duration>::new(), 0);
    for line in project.read(project.home.join("times")).lines() {
        let (event, time) = line.rsplit_once(' ').unwrap();
        let time: u64 = time.parse().unwrap();
        match own.last_mut() {
            Some(sum) if event.starts_with("start") => *sum += Duration::from_nanos(time - ended),
            _ => ended = time,
        }
        own.extend((event == "start client").then_some(Duration::ZERO));
    }
    let floor = median(&mut floors);
    let time = |name, numbers: &dyn Fn(usize) -> bool| {
        let mut some: Vec<_> = own
            .iter()
            .zip(1..=100)
            .filter(|(_, number)| numbers(*number))
            .map(|(time, _)| *time)
            .collect();
        row(name, median(&mut some), ("git status", floor), Some(10.0));
    };
    time("Loop, iterations 6 to 15", &|number| (6..=15).contains(&number));
    time("Loop, iterations 91 to 100", &|number| number > 90);
    time("Loop, an iteration that is reverted", &|number| number % 5 == 0);
}
