//! Walks the tree of commands as Bash would run it, keeping the folder, the variables and the functions.

use std::collections::BTreeMap;
use std::mem;
use std::rc::Rc;

use camino::Utf8Path;

use super::disk::Disk;
use super::expansion::is_assignment;
use super::find::Search;
use super::mark::{self, BREAK};
use super::parser::{Node, Parser, Redirect};
use super::word::{Part, Word};
use super::{Change, Context, MAX_DEPTH};

/// The most variables that are remembered, since each subshell may copy them.
const MAX_VARIABLES: usize = 128;

/// A shell part of the way through a command line.
pub struct Shell<'a> {
    /// The caller's view of the world.
    pub context: Context<'a>,
    /// What ends with a subshell.
    pub scope: Scope,
    /// The changes to files so far.
    pub disk: Disk,
    /// The simple commands so far.
    pub commands: Vec<Vec<String>>,
    /// The wrappers so far.
    pub wrappers: Vec<Vec<String>>,
    /// The work that is left for loops and expansions.
    pub budget: Budget,
    functions: BTreeMap<String, Rc<Node>>,
    /// `$_`, which the environment also holds, with another meaning.
    last_argument: Option<String>,
    depth: usize,
}

/// The state that a subshell inherits and cannot change for its parent.
#[derive(Clone, Default)]
pub struct Scope {
    /// The working directory, if it is known.
    pub cwd: Option<Rc<Utf8Path>>,
    /// Where `cd -` leads.
    pub previous: Option<Rc<Utf8Path>>,
    /// Where each `popd` leads.
    pub stack: Rc<Vec<Option<Rc<Utf8Path>>>>,
    /// `$1` and onward, if they are known.
    pub arguments: Option<Rc<[String]>>,
    variables: Rc<BTreeMap<Rc<str>, Rc<str>>>,
}

/// What flows from one command to the next.
pub enum Stream {
    /// Anything.
    Unknown,
    /// Text that the command line shows.
    Text(String),
    /// The output of `find`, which is only worked out if something depends on it.
    Found(Search),
}

/// Bounds all work, counted in bytes, by a multiple of the input's length.
pub struct Budget {
    spent: usize,
    allowance: usize,
}

impl Budget {
    /// Records work that is done in any case.
    pub fn spend(&mut self, bytes: usize) {
        self.spent = self.spent.saturating_add(bytes);
    }

    /// Pays for one more round of a loop or an expansion. These stop first, so that a huge loop
    /// leaves enough for the variables and scripts after it.
    pub fn afford_repeat(&mut self, bytes: usize) -> bool {
        let fits = self.spent.saturating_add(bytes) < self.allowance;
        self.spend(if fits { bytes } else { 0 });
        fits
    }

    fn is_spent(&self) -> bool {
        self.spent / 2 > self.allowance
    }
}

impl<'a> Shell<'a> {
    /// A shell about to read `length` bytes.
    pub fn new(context: Context<'a>, length: usize) -> Self {
        Self {
            context,
            scope: Scope { cwd: Some(context.cwd.into()), ..Scope::default() },
            disk: Disk::default(),
            commands: Vec::new(),
            wrappers: Vec::new(),
            budget: Budget {
                spent: 0,
                allowance: length.saturating_mul(8).saturating_add(1 << 19),
            },
            functions: BTreeMap::new(),
            last_argument: None,
            depth: 0,
        }
    }

    /// Parses `text` and runs it in the current scope.
    pub fn script(&mut self, text: &str) -> Stream {
        self.nested(|shell| {
            shell.budget.spend(text.len());
            let tree = Parser::new(text, shell.depth - 1).script();
            shell.run(&tree, Stream::Unknown)
        })
    }

    /// Runs a command that another command starts, unless the depth or the budget is used up.
    pub fn nested(&mut self, run: impl FnOnce(&mut Self) -> Stream) -> Stream {
        if self.depth >= MAX_DEPTH || self.budget.is_spent() {
            return Stream::Unknown;
        }
        self.depth += 1;
        let output = run(self);
        self.depth -= 1;
        output
    }

    /// Runs `run`, then restores the scope.
    pub fn subshell<T>(&mut self, run: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.scope.clone();
        let result = run(self);
        self.scope = outer;
        result
    }

    /// Runs `node` on `input` and returns what it prints.
    pub fn run(&mut self, node: &Node, mut input: Stream) -> Stream {
        self.budget.spend(1);
        // Counted but never refused: the parser bounds a tree, and `nested` bounds trees within trees.
        let level = usize::from(!matches!(node, Node::Group(_)));
        self.depth += level;
        let mut output = Stream::Unknown;
        match node {
            Node::Simple(words) => output = self.simple(words, input),
            Node::Test(words) => words.iter().for_each(|word| drop(self.text(word))),
            Node::Redirected(body, redirects) => output = self.redirected(body, redirects, input),
            Node::Group(nodes) => {
                for (index, node) in nodes.iter().enumerate() {
                    let printed = self.run(node, mem::replace(&mut input, Stream::Unknown));
                    output = match (output, printed) {
                        (_, printed) if index == 0 => printed,
                        (Stream::Text(before), Stream::Text(text)) => Stream::Text(before + &text),
                        _ => Stream::Unknown,
                    };
                }
            }
            Node::Subshell(body) => output = self.subshell(|shell| shell.run(body, input)),
            Node::Branches(branches) => output = self.branches(branches),
            Node::Pipeline(stages) => {
                let pipe = |input, stage| self.subshell(|shell| shell.run(stage, input));
                output = stages.iter().fold(input, pipe);
            }
            Node::For(name, words, body) => self.for_loop(name, words, body),
            Node::Function(name, body) => {
                drop(self.functions.insert(name.clone(), Rc::clone(body)))
            }
        }
        self.depth -= level;
        output
    }

    /// The text that `stream` carries.
    pub fn drain(&mut self, stream: Stream) -> String {
        match stream {
            Stream::Unknown => mark::unknown(),
            Stream::Text(text) => text,
            Stream::Found(search) => self.found(&search).join("\n"),
        }
    }

    /// The value of a variable, or `None` if nothing sets it.
    pub fn variable(&self, name: &str) -> Option<String> {
        let folder = |path: &Option<Rc<Utf8Path>>| path.as_ref().map(ToString::to_string);
        let arguments = self.scope.arguments.as_deref();
        let value = match (name, name.parse::<usize>()) {
            _ if self.budget.is_spent() => None,
            ("_", _) => self.last_argument.clone(),
            ("PWD", _) => folder(&self.scope.cwd),
            ("OLDPWD", _) => folder(&self.scope.previous),
            ("@" | "*", _) => arguments.map(|all| all.join(&BREAK.to_string())),
            (_, Ok(position @ 1..)) if arguments.is_some() => {
                return arguments?.get(position - 1).cloned();
            }
            _ => {
                let assigned = self.scope.variables.get(name).map(ToString::to_string);
                return assigned.or_else(|| (self.context.variable)(name));
            }
        };
        Some(value.unwrap_or_else(mark::unknown))
    }

    /// Sets a variable.
    pub fn set(&mut self, name: &str, value: &str) {
        if self.scope.variables.len() < MAX_VARIABLES || self.scope.variables.contains_key(name) {
            Rc::make_mut(&mut self.scope.variables).insert(name.into(), value.into());
        }
    }

    /// Carries out `name=value`. After `name+=value` the variable is unknown, as it may be an array.
    pub fn assign(&mut self, assignment: &str) {
        let Some((name, value)) = assignment.split_once('=') else { return };
        match name.strip_suffix('+') {
            Some(name) => self.set(name, &mark::unknown()),
            None => self.set(name, value),
        }
    }

    fn simple(&mut self, words: &[Word], input: Stream) -> Stream {
        let assigns =
            |word: &Word| matches!(word.first(), Some(Part::Bare(text)) if is_assignment(text));
        let (assignments, words) =
            words.split_at(words.iter().take_while(|word| assigns(word)).count());
        let mut fields: Vec<String> = Vec::new();
        for word in words {
            if assigns(word) && fields.first().is_some_and(|name| super::builtin::declares(name)) {
                fields.push(self.text(word));
            } else {
                fields.extend(self.fields(word));
            }
        }
        let outer = (!assignments.is_empty()).then(|| Rc::clone(&self.scope.variables));
        for word in assignments {
            let assignment = self.text(word);
            self.assign(&assignment);
        }
        let Some(name) = fields.first() else { return Stream::Text(String::new()) };
        // `IFS= read name` is the one common command that has a prefix and sets variables itself.
        let outer = outer.filter(|_| name != "read");
        let output = match self.functions.get(name).cloned() {
            Some(body) => {
                let arguments = self.scope.arguments.replace(fields[1..].into());
                let output = self.nested(|shell| shell.run(&body, input));
                self.scope.arguments = arguments;
                output
            }
            None => self.command(&fields, input),
        };
        if let Some(outer) = outer {
            self.scope.variables = outer;
        }
        self.last_argument = fields.pop();
        output
    }

    fn redirected(&mut self, body: &Node, redirects: &[Redirect], mut input: Stream) -> Stream {
        let mut destination = None;
        for redirect in redirects {
            match redirect {
                Redirect::Write(word, _) | Redirect::Duplicate(word) => {
                    let fields = self.fields(word);
                    let is_descriptor = |target: &str| {
                        matches!(redirect, Redirect::Duplicate(_))
                            && target.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
                    };
                    // Bash refuses a target that expands to several fields.
                    if let [target] = self.glob(&fields).as_slice()
                        && !is_descriptor(target)
                    {
                        self.write(target, Change::Content);
                        if let Redirect::Write(_, Some(landing)) = redirect {
                            destination = Some((self.written(target), *landing));
                        }
                    }
                }
                Redirect::Read(word) => {
                    self.text(word);
                    input = Stream::Unknown;
                }
                Redirect::Text(body) => {
                    input =
                        Stream::Text(body.get().map(|word| self.text(word)).unwrap_or_default());
                }
            }
        }
        let output = self.run(body, input);
        let Some((path, landing)) = destination else { return output };
        if let (Some(path), Stream::Text(text)) = (path, output) {
            self.fill(path, &text, landing);
        }
        Stream::Text(String::new())
    }

    /// Runs each branch from the same scope. Whatever any of them changes is unknown afterwards.
    fn branches(&mut self, branches: &[Node]) -> Stream {
        let before = self.scope.clone();
        for branch in branches {
            let merged = mem::replace(&mut self.scope, before.clone());
            self.run(branch, Stream::Unknown);
            let after = mem::replace(&mut self.scope, merged);
            if after.cwd != before.cwd {
                (self.scope.cwd, self.scope.previous) = (None, None);
            }
            if after.arguments.as_ref().map(Rc::as_ptr) != before.arguments.as_ref().map(Rc::as_ptr)
            {
                self.scope.arguments = None;
            }
            if !Rc::ptr_eq(&after.variables, &before.variables) {
                for (name, value) in after.variables.iter() {
                    if before.variables.get(name) != Some(value) {
                        self.set(name, &mark::unknown());
                    }
                }
            }
        }
        if branches.is_empty() { Stream::Text(String::new()) } else { Stream::Unknown }
    }

    fn for_loop(&mut self, name: &str, words: &[Word], body: &Node) {
        let fields: Vec<_> = words.iter().flat_map(|word| self.fields(word)).collect();
        for value in self.glob(&fields) {
            self.set(name, &value);
            self.run(body, Stream::Unknown);
            if !self.budget.afford_repeat(64) {
                break;
            }
        }
    }
}
