//! What an idle Observer costs in the large project. Only Linux shows it.

use std::time::Duration;

use crate::fixture;

const IDLE: Duration = Duration::from_secs(65);

pub fn run() {
    let project = fixture::built();
    project.forge(&["watch", "--no-model"]).exits(0);
    project.write("area1/src/billing.py", "def charge(): pass\n");
    while !project.forge(&["watch", "list"]).stdout.contains("billing.py") {
        std::thread::sleep(Duration::from_millis(200));
    }
    std::thread::sleep(Duration::from_secs(10));
    let process = format!("/proc/{}", project.observers()[0]);
    let nanos = || -> u64 {
        let ran = project.sh(&format!("cut -d' ' -f1 {process}/task/*/schedstat"));
        ran.stdout.lines().map(|line| line.parse::<u64>().unwrap()).sum()
    };
    let before = nanos();
    std::thread::sleep(IDLE);
    let used = Duration::from_nanos(nanos() - before);
    let status = project.read(format!("{process}/status"));
    let peak = status.split_once("VmHWM:").unwrap().1.split_whitespace().next().unwrap();
    let peak = peak.parse::<f64>().unwrap() / 1024.0;
    println!("| Observer, CPU time in {IDLE:?} idle | {used:.2?} | | | | |");
    println!("| Observer, peak memory | {peak:.1} MB | | | | 20 MB |");
    project.forge(&["watch", "stop"]).exits(0);
}
