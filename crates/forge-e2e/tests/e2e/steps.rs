//! Drives the engine through forge-exec's `steps` example.

use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use forge_e2e::{Model, Ran, Sandbox};
use serde_json::{Value, json};

pub trait Steps {
    /// The example, for the run with this key.
    fn steps(&self, model: &Model, key: &str, order: &str) -> Command;

    /// Runs these steps to their end or their pause.
    fn take(&self, model: &Model, steps: &Value) -> Ran {
        self.order(model, &steps.to_string())
    }

    fn order(&self, model: &Model, order: &str) -> Ran {
        self.steps(model, "one", order).output().unwrap().into()
    }

    fn start(&self, model: &Model, key: &str, steps: &Value) -> Child {
        let mut command = self.steps(model, key, &steps.to_string());
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    }

    /// The answer to one dispatch.
    #[track_caller]
    fn ask(&self, model: &Model, ask: Value) -> Value {
        self.take(model, &json!([{ "ask": ask }])).exits(0).json()[0].take()
    }

    /// The state of the latest run.
    fn state(&self, model: &Model) -> Value {
        self.order(model, "list").exits(0).json()[0]["state"].take()
    }
}

impl Steps for Sandbox {
    fn steps(&self, model: &Model, key: &str, order: &str) -> Command {
        let mut command = self.against(model, "examples/steps");
        command.args([key, order]);
        command
    }
}

pub fn ended(child: Child) -> Ran {
    child.wait_with_output().unwrap().into()
}

#[track_caller]
pub fn until(condition: impl Fn() -> bool) {
    let started = Instant::now();
    while !condition() {
        assert!(started.elapsed() < Duration::from_secs(60), "it never came about");
        std::thread::sleep(Duration::from_millis(10));
    }
}

pub fn cost(sandbox: &Sandbox) -> Value {
    sandbox.forge(&["cost", "--json"]).exits(0).json()
}
