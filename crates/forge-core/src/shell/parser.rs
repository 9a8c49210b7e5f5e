//! Parses Bash text into a tree of commands. Nothing is an error: a stray token is skipped, and
//! whatever is left open ends with the text.

use std::cell::OnceCell;
use std::mem;
use std::rc::Rc;

use super::Landing;
use super::MAX_DEPTH;
use super::word::{Part, Word, is_delimiter};

/// A command, simple or compound.
pub enum Node {
    /// Assignments, then a program and its arguments.
    Simple(Vec<Word>),
    /// Words that are expanded but not run, as in `[[ … ]]`.
    Test(Vec<Word>),
    /// A command with its redirections.
    Redirected(Box<Node>, Vec<Redirect>),
    /// Commands that run in turn in the current shell.
    Group(Vec<Node>),
    /// A command whose `cd` and assignments end with it.
    Subshell(Box<Node>),
    /// Commands of which any one, or none, runs.
    Branches(Vec<Node>),
    /// Commands that each read the output of the one before.
    Pipeline(Vec<Node>),
    /// A loop's variable, its values and its body.
    For(String, Vec<Word>, Box<Node>),
    /// A function's name and body.
    Function(String, Rc<Node>),
}

/// A redirection, by what it does.
pub enum Redirect {
    /// Opens a file for writing, and says how standard output lands in it, if it does.
    Write(Word, Option<Landing>),
    /// `>&`, whose word is a descriptor or else a file.
    Duplicate(Word),
    /// Reads a file or a descriptor.
    Read(Word),
    /// A here-string or a heredoc, whose body is filled in when its line ends.
    Text(Rc<OnceCell<Word>>),
}

/// A heredoc whose body starts on the next line.
pub struct Heredoc {
    delimiter: String,
    is_quoted: bool,
    strips_tabs: bool,
    body: Rc<OnceCell<Word>>,
}

/// A position in Bash text, always on a character boundary.
pub struct Parser<'a> {
    /// The text not yet read.
    pub rest: &'a str,
    depth: usize,
    pending: Vec<Heredoc>,
}

impl<'a> Parser<'a> {
    /// Starts on `text`, which already lies `depth` levels deep.
    pub fn new(text: &'a str, depth: usize) -> Self {
        Self { rest: text, depth, pending: Vec::new() }
    }

    /// A parser for text that was cut out of this one's.
    pub fn inner<'b>(&self, text: &'b str) -> Parser<'b> {
        Parser::new(text, self.depth + 1)
    }

    /// Parses all of the text.
    pub fn script(&mut self) -> Node {
        let mut nodes = Vec::new();
        while !self.rest.is_empty() {
            nodes.push(self.parenthesized());
        }
        Node::Group(nodes)
    }

    /// Parses up to and including the next unmatched `)`.
    pub fn parenthesized(&mut self) -> Node {
        let mut nodes = vec![self.list()];
        while !self.rest.is_empty() && !self.eat(")") {
            self.closer();
            nodes.push(self.list());
        }
        Node::Group(nodes)
    }

    /// Parses the inside of `$(…)`, whose line ends do not start the heredocs of the outer line.
    pub fn substitution(&mut self) -> Node {
        let outer = mem::take(&mut self.pending);
        let body = self.parenthesized();
        let inner = mem::replace(&mut self.pending, outer);
        self.pending.extend(inner);
        body
    }

    /// Runs `parse` one level deeper. At the limit the rest of the text is given up.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_DEPTH {
            self.rest = "";
            return None;
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        Some(parsed)
    }

    /// Consumes `token` if it comes next.
    pub fn eat(&mut self, token: &str) -> bool {
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }

    /// Consumes the bytes before the first that `stops`, which must hold for all or no non-ASCII bytes.
    pub fn until(&mut self, stops: impl Fn(u8) -> bool) -> &'a str {
        let end = self.rest.bytes().position(stops).unwrap_or(self.rest.len());
        let (taken, rest) = self.rest.split_at(end);
        self.rest = rest;
        taken
    }

    /// Skips blanks, comments and line ends, and reads the heredocs that they start.
    pub fn skip_lines(&mut self) {
        self.skip_blanks();
        while self.eat("\n") {
            for heredoc in mem::take(&mut self.pending) {
                self.heredoc(&heredoc);
            }
            self.skip_blanks();
        }
    }

    fn skip_blanks(&mut self) {
        while self.eat(" ") || self.eat("\t") || self.eat("\r") || self.eat("\\\n") {}
        if self.rest.starts_with('#') {
            self.until(|byte| byte == b'\n');
        }
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        self.rest
            .strip_prefix(keyword)
            .is_some_and(|rest| rest.bytes().next().is_none_or(is_delimiter))
    }

    fn keyword(&mut self, keyword: &str) -> bool {
        self.skip_blanks();
        self.at_keyword(keyword) && self.eat(keyword)
    }

    fn next_closer(&self) -> Option<&'static str> {
        let operator = [";;&", ";;", ";&"].into_iter().find(|end| self.rest.starts_with(end));
        let keywords = ["then", "elif", "else", "fi", "do", "done", "esac", "}"];
        operator.or_else(|| keywords.into_iter().find(|keyword| self.at_keyword(keyword)))
    }

    fn closer(&mut self) -> Option<&'static str> {
        self.next_closer().filter(|closer| self.eat(closer))
    }

    fn list(&mut self) -> Node {
        let mut nodes = Vec::new();
        loop {
            self.skip_lines();
            if self.rest.is_empty() || self.rest.starts_with(')') || self.next_closer().is_some() {
                return Node::Group(nodes);
            }
            if !self.eat(";") {
                let chain = self.chain();
                nodes.push(if self.eat("&") { Node::Subshell(chain.into()) } else { chain });
            }
        }
    }

    fn chain(&mut self) -> Node {
        let mut nodes = vec![self.pipeline()];
        loop {
            let is_fallback = self.eat("||");
            if !is_fallback && !self.eat("&&") {
                return Node::Group(nodes);
            }
            self.skip_lines();
            let next = self.pipeline();
            nodes.push(if is_fallback { Node::Branches(vec![next]) } else { next });
        }
    }

    fn pipeline(&mut self) -> Node {
        let mut stages = Vec::new();
        loop {
            stages.extend(self.nested(Self::command));
            if self.rest.starts_with("||") || !(self.eat("|&") || self.eat("|")) {
                return if stages.len() == 1 { stages.remove(0) } else { Node::Pipeline(stages) };
            }
            self.skip_lines();
        }
    }

    fn command(&mut self) -> Node {
        while self.keyword("!") || self.keyword("time") {
            self.keyword("-p");
        }
        let compound = self.compound();
        let (mut words, mut redirects) = (Vec::new(), Vec::new());
        loop {
            self.skip_blanks();
            if let Some(redirect) = self.redirect() {
                redirects.push(redirect);
            } else if compound.is_none()
                && let Some(word) = self.word()
            {
                words.push(word);
            } else {
                break;
            }
        }
        if let [name] = words.as_slice()
            && self.empty_parentheses()
        {
            return self.function(spelling(name));
        }
        let node = compound.unwrap_or(Node::Simple(words));
        if redirects.is_empty() { node } else { Node::Redirected(node.into(), redirects) }
    }

    fn compound(&mut self) -> Option<Node> {
        Some(if let Some(expression) = self.arithmetic() {
            Node::Test(vec![expression])
        } else if self.eat("(") {
            Node::Subshell(self.parenthesized().into())
        } else if self.keyword("{") {
            self.block("}")
        } else if self.keyword("if") {
            self.block("fi")
        } else if self.keyword("while") || self.keyword("until") {
            self.block("done")
        } else if self.keyword("for") || self.keyword("select") {
            self.for_loop()
        } else if self.keyword("case") {
            self.case()
        } else if self.keyword("[[") {
            Node::Test(self.words_until(|parser| parser.keyword("]]")))
        } else if self.keyword("function") {
            self.skip_blanks();
            let name = self.until(is_delimiter).to_owned();
            self.empty_parentheses();
            self.function(name)
        } else {
            return None;
        })
    }

    /// A list that always runs, then the lists that `then`, `else` or `do` introduce, up to `end`.
    fn block(&mut self, end: &str) -> Node {
        let first = self.list();
        let mut branches = Vec::new();
        while self.closer().is_some_and(|closer| closer != end) {
            branches.push(self.list());
        }
        Node::Group(vec![first, Node::Branches(branches)])
    }

    fn for_loop(&mut self) -> Node {
        self.skip_blanks();
        self.arithmetic();
        let name = self.until(is_delimiter).to_owned();
        self.skip_lines();
        let mut values = Vec::new();
        if self.keyword("in") {
            self.skip_blanks();
            while let Some(word) = self.word() {
                values.push(word);
                self.skip_blanks();
            }
        } else {
            values.extend(self.inner("\"$@\"").word());
        }
        self.eat(";");
        self.skip_lines();
        self.keyword("do");
        Node::For(name, values, self.block("done").into())
    }

    fn case(&mut self) -> Node {
        let subject = Node::Test(self.words_until(|parser| parser.keyword("in")));
        let mut arms = Vec::new();
        loop {
            self.skip_lines();
            if self.keyword("esac") {
                break;
            }
            self.words_until(|parser| parser.eat(")"));
            arms.push(self.list());
            if self.closer().is_none_or(|closer| closer == "esac") {
                break;
            }
        }
        Node::Group(vec![subject, Node::Branches(arms)])
    }

    /// Reads words until `ends` consumes the terminator. Operators between them mean nothing.
    pub fn words_until(&mut self, ends: fn(&mut Self) -> bool) -> Vec<Word> {
        let mut words = Vec::new();
        loop {
            self.skip_lines();
            if self.rest.is_empty() || ends(self) {
                return words;
            }
            match self.word() {
                Some(word) => words.push(word),
                None => drop(self.character()),
            }
        }
    }

    fn empty_parentheses(&mut self) -> bool {
        self.skip_blanks();
        self.eat("()") || self.eat("( )")
    }

    fn function(&mut self, name: String) -> Node {
        self.skip_lines();
        Node::Function(name, self.nested(Self::command).unwrap_or(Node::Group(Vec::new())).into())
    }

    fn redirect(&mut self) -> Option<Redirect> {
        let rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        if !rest.starts_with(['<', '>', '&']) || rest.starts_with("<(") || rest.starts_with(">(") {
            return None;
        }
        let operators = ["<<<", "<<-", "<<", "<>", "<&", "<", "&>>", "&>", ">>", ">|", ">&", ">"];
        let operator = operators.into_iter().find(|operator| rest.starts_with(operator))?;
        let is_output = matches!(&self.rest[..self.rest.len() - rest.len()], "" | "1");
        self.rest = &rest[operator.len()..];
        self.skip_blanks();
        let word = self.word().unwrap_or_default();
        Some(match operator {
            "<<<" => Redirect::Text(Rc::new(word.into())),
            "<<" | "<<-" => {
                let body = Rc::new(OnceCell::new());
                self.pending.push(Heredoc {
                    delimiter: spelling(&word),
                    is_quoted: word.iter().any(|part| !matches!(part, Part::Bare(_))),
                    strips_tabs: operator == "<<-",
                    body: Rc::clone(&body),
                });
                Redirect::Text(body)
            }
            "<" | "<&" => Redirect::Read(word),
            ">&" => Redirect::Duplicate(word),
            "<>" => Redirect::Write(word, None),
            ">>" | "&>>" => Redirect::Write(word, is_output.then_some(Landing::Append)),
            _ => Redirect::Write(word, is_output.then_some(Landing::Replace)),
        })
    }

    fn heredoc(&mut self, heredoc: &Heredoc) {
        let mut body = String::new();
        while !self.rest.is_empty() {
            while heredoc.strips_tabs && self.eat("\t") {}
            let (line, rest) = self.rest.split_once('\n').unwrap_or((self.rest, ""));
            let tail = line.strip_prefix(&heredoc.delimiter);
            // Inside `$(…)`, Bash also accepts the closing parenthesis on the delimiter's line.
            if self.depth > 0 && tail.is_some_and(|tail| tail.starts_with(')')) {
                self.eat(&heredoc.delimiter);
                break;
            }
            self.rest = rest;
            if matches!(tail, Some("" | "\r")) {
                break;
            }
            body.extend([line, "\n"]);
        }
        heredoc.body.get_or_init(|| {
            if heredoc.is_quoted { vec![Part::Quoted(body)] } else { self.inner(&body).document() }
        });
    }
}

/// The literal pieces of a word that Bash does not expand.
fn spelling(word: &Word) -> String {
    let piece = |part: &Part| match part {
        Part::Bare(text) | Part::Quoted(text) => text.clone(),
        Part::Unsplit(inner) => spelling(inner),
        _ => String::new(),
    };
    word.iter().map(piece).collect()
}
