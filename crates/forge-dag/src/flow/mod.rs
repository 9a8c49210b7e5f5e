//! Graphs of prompts and commands, defined as data.
//!
//! A [`Flow`] decides everything: admission, order, conditions, fan-out, retries, schemas,
//! verification and reuse. Its caller supplies one closure, which does a [`Job`].
//!
//! ```
//! use forge_dag::flow::{Action, Flow, JobResult, Limits, Status};
//! use serde_json::json;
//!
//! let flow = Flow::new(&json!({
//!     "inputs": {"folder": {"default": "docs"}},
//!     "nodes": [
//!         {"id": "list", "run": "./pages {{inputs.folder}}"},
//!         {"id": "title", "depends_on": ["list"], "for_each": "list", "prompt_template": "Name {{item}}."},
//!     ],
//! }))
//! .unwrap();
//! let inputs = flow.bind([]).unwrap();
//! let report = flow.run(&inputs, Limits::default()).execute(|job| match &job.action {
//!     Action::Command(_) => JobResult::text(r#"["a.md", "b.md"]"#),
//!     Action::Prompt(prompt) => JobResult::text(prompt.text.to_uppercase()),
//! });
//! let report = report.unwrap();
//! assert_eq!(report.status(), Status::Passed);
//! assert_eq!(report.results["title"], json!([r#"NAME "A.MD"."#, r#"NAME "B.MD"."#]));
//! ```
//!
//! A definition has `name`, `description`, `inputs` and `nodes`. These are a node's keys:
//!
//! | Key | Meaning |
//! |---|---|
//! | `id`, `depends_on` | Its name, and the nodes that it waits for and may refer to |
//! | `prompt`, `prompt_template` or `run` | A literal prompt, a prompt with `{{references}}`, or a command with them |
//! | `model`, `tools`, `timeout` | Handed on in each [`Job`] |
//! | `schema`, `retries` | The JSON Schema of its result, and how often to try again |
//! | `when`, `join` | A condition; and `any`, to run although some dependencies were skipped |
//! | `for_each`, `max_items` | A list, for each `item` of which it runs |
//! | `verify` | `true`, or `criteria`, `skeptics`, `model` and `tools`: others try to refute its result |
//! | `decompose` | `true`, or `max_nodes`, `max_chars`, `model` and `fallback`: a model splits it into children |
//! | `reuse` | `false` keeps it out of the [`Cache`] |

mod cache;
mod claims;
mod condition;
mod definition;
#[cfg(test)]
mod determinism;
mod evaluation;
mod fields;
mod group;
mod inputs;
mod job;
mod path;
mod plan;
mod problem;
mod prompts;
mod quoting;
mod reader;
mod references;
mod report;
mod run;
mod schema;
mod script;
mod template;
mod unit;
mod upstream;
mod wiring;

pub use cache::{Cache, Kept, MemoryCache};
pub use definition::Flow;
pub use inputs::{Input, InputKind, Inputs};
pub use job::{
    Action, Change, Command, Job, JobResult, Part, Prompt, Purpose, Reply, StepKey, Tools, UnitId,
};
pub use plan::{Limits, Plan};
pub use problem::Problem;
pub use reader::MAX_NODES;
pub use report::{Event, Omission, Report, Status};
pub use run::Run;
