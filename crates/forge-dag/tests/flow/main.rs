//! Whole flows, run against scripted replies.

mod attempts;
mod expansion;
mod order;
mod reuse;

use std::num::NonZeroUsize;
use std::sync::Mutex;

use forge_dag::flow::{Action, Flow, Job, JobResult, Limits, Prompt, Reply, Report, Run};
use serde_json::{Value, json};

struct Ran {
    report: Report,
    jobs: Vec<Job>,
}

fn flow(nodes: Value) -> Flow {
    Flow::new(&json!({"nodes": nodes})).unwrap()
}

/// One job at a time, so that their order can be asserted.
fn limits() -> Limits {
    Limits { max_parallel: NonZeroUsize::MIN, allow_generated_subdags: true, ..Limits::default() }
}

fn run(nodes: Value, limits: Limits, answer: impl Fn(&Job) -> JobResult + Sync) -> Ran {
    let flow = flow(nodes);
    record(flow.run(&flow.bind([]).unwrap(), limits), answer)
}

fn record(run: Run<'_>, answer: impl Fn(&Job) -> JobResult + Sync) -> Ran {
    let jobs = Mutex::new(Vec::new());
    let report = run.execute(|job| {
        jobs.lock().unwrap().push(job.clone());
        answer(job)
    });
    Ran { report: report.unwrap(), jobs: jobs.into_inner().unwrap() }
}

/// Answers with the first line of the prompt, so that a node's prompt scripts its result.
fn echo(job: &Job) -> JobResult {
    match &job.action {
        Action::Prompt(prompt) => match prompt.text.lines().next().unwrap() {
            "fail" | "\"fail\"" => JobResult::Fail("scripted".into()),
            line => JobResult::text(line),
        },
        Action::Command(command) => {
            JobResult::text(command.env.values().cloned().collect::<String>())
        }
    }
}

/// Gives these replies in turn, each in a session and with a change named by its number.
fn in_turn(texts: &[&str]) -> impl Fn(&Job) -> JobResult + Sync {
    let texts = Mutex::new(texts.iter().zip(1..));
    move |_| match texts.lock().unwrap().next().expect("the script has a reply for every job") {
        (&"retry", _) => JobResult::Retry("overloaded".into()),
        (&"pause", _) => JobResult::Pause("the cap is reached".into()),
        (text, number) => JobResult::Reply(Reply {
            text: text.to_string(),
            session: Some(format!("s{number}")),
            change: Some(format!("c{number}")),
            data: None,
        }),
    }
}

fn prompt(job: &Job) -> &Prompt {
    let Action::Prompt(prompt) = &job.action else { panic!("{} is a command", job.key) };
    prompt
}

impl Ran {
    fn steps(&self) -> String {
        let step = |job: &Job| format!("{}:{}:{}", job.key.unit, job.key.purpose, job.key.attempt);
        self.jobs.iter().map(step).collect::<Vec<_>>().join(" ").replace(":work:1", "")
    }

    fn summary(&self) -> String {
        let Report { results, dropped, skipped, .. } = &self.report;
        let lines = (results.iter().map(|(id, value)| format!("{id} = {value}")))
            .chain(dropped.iter().map(|it| format!("{} dropped: {}", it.id, it.reason)))
            .chain(skipped.iter().map(|it| format!("{} skipped: {}", it.id, it.reason)));
        format!("jobs: {}\n{}", self.steps(), lines.collect::<Vec<_>>().join("\n"))
    }
}
