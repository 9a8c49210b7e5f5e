//! Reads a flow's YAML, and gives each of its problems a line.

use std::fmt;

use forge_dag::flow::{Flow, Problem};

use crate::stored::FormatError;
use crate::yaml;

const MAX_MISTAKES: usize = 50;

/// Why a file is not a flow.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum FlowError {
    /// It is not YAML, or is past a limit.
    #[error(transparent)]
    Format(#[from] FormatError),
    /// What is wrong with the flow, by line: all of it, up to fifty mistakes.
    #[error("{}", .0.iter().map(Mistake::to_string).collect::<Vec<_>>().join("\n"))]
    Mistakes(Vec<Mistake>),
}

/// One thing that is wrong with a flow.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mistake {
    /// Where, from 1.
    pub line: usize,
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub hint: Option<String>,
}

/// Reads a flow file's text.
pub fn read(text: &str) -> Result<Flow, FlowError> {
    let (definition, outline) = yaml::read_outlined(text)?;
    Flow::new(&definition).map_err(|problems| {
        let place = |Problem { at, excerpt, message, hint }| Mistake {
            line: outline.line(&at, excerpt.as_deref()),
            message,
            hint,
        };
        let mut mistakes: Vec<_> = problems.into_iter().take(MAX_MISTAKES).map(place).collect();
        mistakes.sort();
        mistakes.dedup();
        FlowError::Mistakes(mistakes)
    })
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {}: {}", self.line, self.message)?;
        self.hint.iter().try_for_each(|hint| write!(f, "; {hint}"))
    }
}

#[cfg(test)]
mod tests {
    use insta::assert_snapshot;

    use super::*;

    fn check(text: &str) -> String {
        read(text).unwrap_err().to_string()
    }

    #[test]
    fn every_mistake_is_given_with_its_line_and_the_nearest_name() {
        let text = "\
nmae: review
inputs:
  file: {requierd: true}
nodes:
  - id: split
    prompt: Split {{anything}}.
    schema:
      properties: {parts: {type: array}}
      additionalProperties: false
    tools: write
  - id: merge
    depends_on:
      - split
      - spilt
    prompt_template: |
      Never mind what you splat.
      Merge {{split.prats}}
      and {{ splat }} for {{inputs.fiel}},
      {{item}} and {{last}}.
    timeout: soon
  - id: last
    run: eval {{inputs.file}}
    verify: true
    retries: -1
    for_each: inputs.file
    when: inputs.file == draft
    schema:
      required: [a]
      type: objetc
  - id: last
  - prompt: {a: 1}
";
        assert_snapshot!(check(text), @r#"
        line 1: unknown key `nmae`; did you mean `name`?
        line 3: unknown key `requierd`; did you mean `required`?
        line 10: unknown variant `write`, expected one of `none`, `read`, `edit`
        line 14: node `merge` depends on `spilt`, which is not defined; did you mean `split`?
        line 17: the schema of `split` allows no field `prats`; did you mean `parts`?
        line 18: node `merge` refers to `splat`, which is not defined; did you mean `split`?
        line 18: the flow has no input `fiel`; did you mean `file`?
        line 19: node `merge` refers to `last` but does not wait for it; add `last` to its `depends_on`
        line 19: there is no `item` here; `for_each` gives a node items
        line 20: `soon` is not a time of up to a day, such as `90s` or `10m`
        line 22: `{{inputs.file}}` cannot be passed as data in text that a shell evaluates again; pass it as an argument, as in `sh -c 'echo "$1"' sh {{value}}`
        line 23: a node cannot have both `run` and `verify`
        line 24: expected a number from 0 to 10, found -1
        line 25: input `file` is not a list; give it `type: array`
        line 26: node `last` refers to `draft`, which is not defined; if it is text, write 'draft'
        line 29: the schema is invalid: "objetc" is not valid under any of the schemas listed in the 'anyOf' keyword
        line 30: `last` is defined twice
        line 30: node `last` has nothing to do; give it a `prompt`, a `prompt_template` or a `run`
        line 31: a node has no `id`
        line 31: expected text, found a map; put it in quotes if it starts with `{` or `[`
        "#);
        assert_eq!(check(&format!("\u{feff}{}", text.replace('\n', "\r\n"))), check(text));
    }

    #[test]
    fn cycles_are_named_in_the_flow_and_in_a_fallback() {
        let text = "\
nodes:
  - id: a
    prompt: A.
    depends_on: b
  - id: b
    prompt: B.
    depends_on: [a]
    decompose:
      fallback:
        - {id: c, prompt: C., depends_on: [c]}
";
        assert_snapshot!(check(text), @"
        line 4: these depend on each other: a → b → a
        line 10: these depend on each other: c → c
        ");
    }

    #[test]
    fn a_merged_mistake_is_found_where_it_is_written() {
        let text = "nodes:\n- &a\n  id: a\n  prompt: A.\n  modle: m\n- <<: *a\n  id: b\n";
        assert_snapshot!(check(text), @"line 5: unknown key `modle`; did you mean `model`?");
    }

    #[test]
    fn files_of_the_wrong_shape_say_so() {
        let texts = [
            "",
            "nodes: []",
            "- a",
            "nodes: {a: 1}",
            "nodes: [a]",
            "nodes:\n- id: a\n  when: {{b}}",
        ];
        assert_snapshot!(texts.map(check).join("\n"), @"
        line 1: the flow has no nodes; list them under `nodes:`
        line 1: the flow has no nodes; list them under `nodes:`
        line 1: expected a map of keys, found a list; its keys are `name`, `description`, `inputs`, `nodes`
        line 1: expected a list, found a map
        line 1: expected a map of keys, found text; its keys are `id`, `depends_on`, `run`, `prompt`, `prompt_template`, `model`, `tools`, `schema`, `when`, `join`, `for_each`, `max_items`, `retries`, `timeout`, `reuse`, `verify`, `decompose`
        nodes[0].when: invalid type: map, expected a name as a key; text that starts with `{{` needs quotes at line 3 column 10
        ");
    }

    #[test]
    fn the_manuals_example_is_a_flow() {
        let manual = include_str!("../../../../docs/flows.md");
        let example = manual.split("```yaml").nth(1).unwrap().split("```").next().unwrap();
        let plan = read(example).unwrap().plan(&Default::default());
        assert_eq!(plan.waves, [["split"], ["review"], ["merge"], ["save"]]);
    }
}
