//! Turns a flow's prompt into a request to an agent, and the agent's answer into the job's result.

use camino::Utf8Path;
use forge_dag::flow::{self, Job, JobResult, Prompt, Purpose};
use serde_json::{Value, json};

use crate::config::Check;
use crate::dispatch::{Answer, Failure, Grant, Reply, Request, Schema, SchemaError, Tools};

const BRIEF: &str = "You are one step of a workflow. A program reads your final reply and passes it \
    on, so give just what the task asks for, with no greeting and no offer of more.";
const EDITING: &str = "You work in a copy of the project, and what you change in it becomes a \
    proposal for a person. Do not commit.";
/// The property that holds a reply which is not an object.
const WRAPPER: &str = "value";

/// What a project adds to each of a run's prompts.
#[derive(Debug, Clone)]
pub struct Briefing {
    /// The agents' name in the ledger.
    pub role: &'static str,
    /// The standing rules, for agents that have tools.
    pub rules: String,
    /// The checks, which an agent that edits may run.
    pub checks: Vec<Check>,
}

/// One job's prompt, ready to be put to an agent.
#[derive(Debug, Clone)]
pub struct Question {
    /// The request.
    pub request: Request,
    is_wrapped: bool,
}

impl Briefing {
    /// The question for a job that is to be done in a folder.
    pub fn question(
        &self,
        job: &Job,
        prompt: &Prompt,
        folder: &Utf8Path,
    ) -> Result<Question, SchemaError> {
        let (tools, system) = match job.tools {
            flow::Tools::None => (Tools::None, vec![BRIEF]),
            flow::Tools::Read => (Tools::Read, vec![BRIEF, &self.rules]),
            flow::Tools::Edit => (Tools::Edit(self.grant()), vec![BRIEF, EDITING, &self.rules]),
        };
        let role = match job.key.purpose {
            Purpose::Verify { .. } => "verifier",
            _ => self.role,
        };
        let is_wrapped = prompt.schema.as_ref().is_some_and(needs_wrapping);
        let schema = prompt.schema.clone().map(|it| if is_wrapped { wrap(it) } else { it });
        let request = Request {
            system: system.join("\n\n"),
            schema: schema.map(Schema::new).transpose()?,
            model: prompt.model.clone(),
            timeout: job.timeout,
            session: prompt.session.as_deref().and_then(|it| serde_json::from_str(it).ok()),
            is_witnessed: false,
            ..Request::new(role, tools, folder, &prompt.text)
        };
        Ok(Question { request, is_wrapped })
    }

    fn grant(&self) -> Grant {
        let runs = self
            .checks
            .iter()
            .flat_map(|Check { run, .. }| [format!("Bash({run})"), format!("Bash({run} *)")]);
        Grant::of(std::iter::once("Edit".to_owned()).chain(runs))
    }
}

impl Question {
    /// What an answer comes to, given the name of the change that the agent made, if it made one.
    pub fn result(&self, Answer { reply, account }: Answer, change: Option<String>) -> JobResult {
        let refused = account.denials.iter().find(|it| matches!(&*it.tool, "Edit" | "Write"));
        if let Some(denial) = refused.filter(|_| change.is_none()) {
            let denial = denial.to_string().replace(&format!("{}/", self.request.folder), "");
            return JobResult::Fail(format!("it changed nothing, and was refused: {denial}"));
        }
        let wants_object = self.request.schema.is_some() && !self.is_wrapped;
        let (text, data) = match reply {
            Ok(Reply::Text(text)) => (text, None),
            Ok(Reply::Data(mut data)) if self.is_wrapped => {
                (String::new(), Some(data[WRAPPER].take()))
            }
            Ok(Reply::Data(data)) => (String::new(), Some(data)),
            // The edits are its answer.
            Err(Failure::Silent) if change.is_some() => (String::new(), None),
            // The flow finds an object that was written out as text, and checks it.
            Err(Failure::NoData(text)) if wants_object && text.contains('{') => (text, None),
            Err(
                failure @ (Failure::NoData(_) | Failure::InvalidData(_) | Failure::ReplyTooLong),
            ) => {
                return JobResult::Unusable(failure.to_string());
            }
            Err(failure @ (Failure::PromptTooLong | Failure::Declined | Failure::OverCeiling)) => {
                return JobResult::Fail(failure.to_string());
            }
            Err(failure) => return JobResult::Retry(failure.to_string()),
        };
        let session = account.session.map(|session| json!(session).to_string());
        JobResult::Reply(flow::Reply { text, data, change, session })
    }
}

/// A model gives data as a tool's input: an object, with no choice of shapes at its top.
fn needs_wrapping(schema: &Value) -> bool {
    schema["type"] != "object"
        || ["allOf", "anyOf", "oneOf"].iter().any(|key| !schema[key].is_null())
}

fn wrap(mut schema: Value) -> Value {
    if let Some(keys) = schema.as_object_mut() {
        keys.remove("$schema");
    }
    rebase(&mut schema);
    json!({
        "type": "object",
        "properties": { WRAPPER: schema },
        "required": [WRAPPER],
        "additionalProperties": false,
    })
}

/// Points a schema's references to its own parts at where those now are.
fn rebase(schema: &mut Value) {
    match schema {
        // Under an `$id`, references start there.
        Value::Object(keys) if !keys.get("$id").is_some_and(Value::is_string) => {
            for (key, value) in keys {
                match value {
                    Value::String(to) if key == "$ref" && (to == "#" || to.starts_with("#/")) => {
                        to.replace_range(..1, &format!("#/properties/{WRAPPER}"));
                    }
                    _ => rebase(value),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(rebase),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use forge_dag::flow::{Action, Limits, Report};

    use super::*;
    use crate::dispatch::{Account, Denial, Ground};

    /// Runs a flow of one node against these answers, and gives the requests too.
    fn check(node: &str, answers: Vec<Answer>) -> (Report, Vec<Request>) {
        let flow = crate::flow::read(&format!("nodes: [{{id: a, prompt: Go., {node}}}]")).unwrap();
        let checks = vec![Check::new("test", "make test")];
        let briefing = Briefing { role: "flow", rules: "Be kind.".into(), checks };
        let (answers, requests) = (Mutex::new(answers.into_iter()), Mutex::new(Vec::new()));
        let report = flow.run(&flow.bind([]).unwrap(), Limits::default()).execute(|job| {
            let Action::Prompt(prompt) = &job.action else { unreachable!() };
            let question = briefing.question(job, prompt, "/copy".into()).unwrap();
            requests.lock().unwrap().push(question.request.clone());
            question.result(answers.lock().unwrap().next().unwrap(), None)
        });
        (report.unwrap(), requests.into_inner().unwrap())
    }

    fn answer(reply: Result<Reply, Failure>) -> Answer {
        Answer { reply, account: Account::free() }
    }

    #[test]
    fn a_list_travels_in_an_object_with_its_references() {
        let node = "schema: {type: array, items: {$ref: '#/$defs/n'}, $defs: {n: {type: integer}}}";
        let data = json!({ "value": [1] });
        let (report, requests) = check(node, vec![answer(Ok(Reply::Data(data.clone())))]);
        assert_eq!(report.results["a"], json!([1]));
        let schema = requests[0].schema.as_ref().unwrap();
        assert!(schema.check(&data).is_ok() && schema.check(&json!({ "value": ["1"] })).is_err());
    }

    #[test]
    fn a_retry_is_told_of_prose_and_an_object_in_text_will_do() {
        let answers = ["I would rather not.", r#"{"a": 1}"#];
        let answers = answers.map(|text| answer(Err(Failure::NoData(text.into()))));
        let (report, requests) = check("schema: {type: object}", answers.into());
        assert_eq!(report.results["a"], json!({ "a": 1 }));
        assert!(requests[1].prompt.contains("it replied in prose"));
    }

    #[test]
    fn only_agents_with_tools_hear_the_rules_and_only_editors_run_checks() {
        let [none, read, edit] = ["none", "read", "edit"].map(|tools| {
            let answers = vec![answer(Ok(Reply::Text("Done.".into())))];
            check(&format!("tools: {tools}"), answers).1.remove(0)
        });
        assert_eq!(
            [&none, &read, &edit].map(|it| it.system.contains("Be kind.")),
            [false, true, true]
        );
        assert_eq!(
            edit.tools.grant().unwrap().allow,
            ["Edit", "Bash(make test)", "Bash(make test *)"]
        );
    }

    #[test]
    fn a_refused_edit_is_not_a_success() {
        let mut refused = answer(Ok(Reply::Text("All done.".into())));
        let (tool, subject) = ("Write".into(), "/copy/a.py".into());
        refused.account.denials.push(Denial { tool, subject, ground: Ground::Forbidden });
        let reason = check("tools: edit", vec![refused]).0.dropped.remove(0).reason;
        assert!(reason.contains("a.py") && !reason.contains("/copy"), "{reason}");
    }
}
