//! A flow that has been read and found sound.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::condition::Condition;
use super::inputs::Input;
use super::job::Tools;
use super::path::Path;
use super::schema::Schema;
use super::script::Script;
use super::template::Template;
use crate::Dag;

/// A graph of prompts and commands in which every key, reference and schema is known to be sound.
///
/// [`Flow::new`] makes one and lists every problem. It also implements `Deserialize`.
#[derive(Debug, Clone)]
pub struct Flow {
    /// What it calls itself.
    pub name: Option<String>,
    /// What it is for.
    pub description: Option<String>,
    pub(super) inputs: Vec<Input>,
    /// In ID order, and so are the graph's, so that the order in a file changes nothing.
    pub(super) nodes: Vec<Node>,
    pub(super) dag: Dag<String>,
}

#[derive(Debug, Clone)]
pub(super) struct Node {
    pub id: String,
    pub depends_on: Vec<String>,
    pub body: Body,
    pub model: Option<String>,
    pub tools: Tools,
    pub schema: Option<Schema>,
    pub when: Option<Condition>,
    pub join: Join,
    pub for_each: Option<Path>,
    pub max_items: Option<usize>,
    pub retries: u32,
    pub timeout: Option<Duration>,
    pub is_reusable: bool,
    pub verify: Option<Verify>,
    pub decompose: Option<Decompose>,
}

#[derive(Debug, Clone)]
pub(super) enum Body {
    Prompt(Template),
    Command(Script),
}

/// How many of a node's dependencies must have run, rather than been skipped, for it to run.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Join {
    #[default]
    All,
    Any,
}

#[derive(Debug, Clone, Serialize)]
pub(super) struct Verify {
    pub criteria: Option<String>,
    pub model: Option<String>,
    pub tools: Tools,
    pub skeptics: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Decompose {
    /// The model that writes the graph.
    pub model: Option<String>,
    pub max_nodes: usize,
    pub max_chars: usize,
    pub fallback: Option<Subgraph>,
}

/// The children of a `decompose` node, in ID order.
#[derive(Debug, Clone)]
pub(super) struct Subgraph {
    pub dag: Dag<String>,
    pub prompts: Vec<Template>,
}

impl Flow {
    /// The inputs that it declares, by name.
    pub fn inputs(&self) -> &[Input] {
        &self.inputs
    }

    /// Its nodes' IDs, in order, and what each depends on.
    pub fn dag(&self) -> &Dag<String> {
        &self.dag
    }

    /// Whether any node may propose a change.
    pub fn edits(&self) -> bool {
        self.nodes.iter().any(|node| node.tools == Tools::Edit)
    }
}

impl Body {
    pub(super) fn references(&self) -> Vec<&Path> {
        match self {
            Self::Prompt(template) => template.references().collect(),
            Self::Command(script) => script.references().collect(),
        }
    }
}
