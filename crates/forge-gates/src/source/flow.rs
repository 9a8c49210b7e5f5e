//! Follows the control flow of a body far enough to know what never runs, what fails unheard, and
//! under which condition a failure is reached.

use super::assertions::Site;
use super::code::{Code, Tokens};
use super::javascript;
use super::language::Language;
use super::lexer::Kind;
use super::truth::{Body, Truth};

/// Is shown each word of a body in order.
pub(super) struct Flow<'a> {
    body: &'a Body<'a>,
    /// The branches around the current word, outermost first.
    branches: Vec<Branch>,
    /// Code further on that never runs, nearest last.
    dead: Vec<Tokens>,
}

struct Branch {
    keyword: usize,
    condition: Tokens,
    block: Tokens,
    truth: Truth,
}

impl<'a> Flow<'a> {
    pub fn new(body: &'a Body<'a>) -> Self {
        Self { body, branches: Vec::new(), dead: Vec::new() }
    }

    /// Takes in a word. If no assertion there could fail the test, gives where to go on from.
    #[inline]
    pub fn visit(&mut self, at: usize) -> Option<usize> {
        if let Some(dead) = self.dead.pop_if(|dead| dead.start <= at) {
            return Some(dead.end.max(at));
        }
        let code = self.body.code;
        match code.text(at) {
            "if" | "elif" | "while" | "else" | "except" | "catch" => self.enter_branch(at),
            "return" => self.leave(at),
            "try" => return self.swallowed(at),
            "for" => {
                let block = code
                    .block(at)
                    .filter(|&it| code.reads(it.saturating_sub(3), &["in", "[", "]"]))?;
                return Some(code.after(block));
            }
            "def" | "fn" | "function" | "const" => return self.uncalled(at),
            _ => {}
        }
        None
    }

    /// A failure as the assertion that it is: its branch's condition must not hold.
    pub fn guarded(&self, failure: &Tokens) -> Option<Site> {
        let branch = self.branches.iter().rev().find(|it| it.block.contains(&failure.start))?;
        let subject = branch.keyword..branch.condition.end;
        Some(Site { span: branch.keyword..failure.end, subject })
    }

    fn enter_branch(&mut self, keyword: usize) {
        let Some((condition, block)) = branch_at(self.body.code, keyword) else { return };
        let code = self.body.code;
        let truth = match code.text(keyword) {
            "if" | "elif" | "while" => {
                let last = code.split(condition.clone(), |at| code.sign(at) == b';').last();
                last.map_or(Truth::Open, |last| self.body.truth(last))
            }
            _ => Truth::Open,
        };
        match truth {
            // Nobody writes a test of the product under a condition that is made of literals.
            Truth::Never | Truth::Settled => self.dead.push(block.clone()),
            Truth::Always if code.text(block.end) == "else" => {
                self.dead.extend(branch_at(code, block.end).map(|(_, block)| block));
            }
            _ => {}
        }
        while self.branches.pop_if(|branch| branch.block.end <= keyword).is_some() {}
        self.branches.push(Branch { keyword, condition, block, truth });
    }

    /// Gives up on what follows a `return` in its block.
    fn leave(&mut self, keyword: usize) {
        let code = self.body.code;
        let branch = self.branches.iter().rev().find(|branch| branch.block.contains(&keyword));
        let open = code.link(keyword);
        let exit = match branch.filter(|it| it.block.start == keyword || it.block.start == open) {
            Some(branch) if branch.truth == Truth::Always && code.text(branch.keyword) == "if" => {
                branch.keyword
            }
            Some(branch) if branch.block.start == keyword => return,
            _ if code.language == Language::Rust
                && !matches!(code.before(keyword, 1), "{" | ";" | "}") =>
            {
                return;
            }
            _ if code.receiver(keyword).is_some() || code.sign(keyword + 1) == b':' => return,
            _ => keyword,
        };
        let start = code.statement_end(keyword);
        let rest = code.top_level(exit..self.body.tokens.end);
        let last = rest
            .take_while(|&at| {
                !matches!(code.text(at), "case" | "default") || code.language == Language::Rust
            })
            .last();
        self.dead.extend(last.map(|last| start..code.after(last)).filter(|it| !it.is_empty()));
    }

    /// The end of a `try` block, if a handler that catches failed assertions does nothing.
    fn swallowed(&self, keyword: usize) -> Option<usize> {
        let code = self.body.code;
        let end = code.after(keyword + 1);
        let mut handler = end;
        while matches!(code.text(handler), "except" | "catch") {
            let (mut caught, block) = branch_at(code, handler)?;
            if code.language == Language::JavaScript
                || caught.is_empty()
                || caught.any(|at| catches_assertions(code.text(at)))
            {
                return is_idle(code, code.inside(block.start)).then_some(end);
            }
            handler = block.end;
        }
        None
    }

    /// The end of a function that the body itself defines and never mentions again.
    fn uncalled(&self, keyword: usize) -> Option<usize> {
        let (code, tokens, name) = (self.body.code, &self.body.tokens, keyword + 1);
        if code.link(keyword).wrapping_add(1) != tokens.start || code.kind(name) != Kind::Word {
            return None;
        }
        let end = match code.language {
            Language::JavaScript => javascript::definition(code, name)?.end,
            // A decorator may call it.
            Language::Python if (tokens.start..keyword).any(|at| code.sign(at) == b'@') => {
                return None;
            }
            _ if code.text(keyword) == "const" => return None,
            _ => code.link(code.block(keyword)?),
        };
        let mut others = (end..tokens.end).chain(tokens.start..keyword);
        (!others.any(|at| code.text(at) == code.text(name))).then_some(end)
    }
}

/// The condition after a keyword, and the block or lone statement that it governs.
pub(super) fn branch_at(code: &Code, keyword: usize) -> Option<(Tokens, Tokens)> {
    let is_expression = code.language == Language::Python && !code.starts_line(keyword);
    if is_expression || code.receiver(keyword).is_some() || code.text(keyword + 1) == "if" {
        return None;
    }
    let start = match code.language {
        Language::JavaScript if code.sign(keyword + 1) == b'(' => code.after(keyword + 1),
        Language::JavaScript => keyword + 1,
        _ => code.block(keyword)?,
    };
    let end = match code.kind(start) {
        Kind::Open if code.sign(start) != b'(' => code.after(start),
        _ => code.statement_end(start),
    };
    Some((keyword + 1..start, start..end))
}

/// Whether the promise that ends here, or goes on from here, has a `catch` that does nothing.
pub(super) fn is_silenced(code: &Code, end: usize) -> bool {
    let open = code.link(code.chain_end(end) - 1);
    code.language == Language::JavaScript
        && code.before(open, 1) == "catch"
        && javascript::function_body(code, code.inside(open)).is_some_and(|it| is_idle(code, it))
}

pub(super) fn catches_assertions(exception: &str) -> bool {
    matches!(exception, "Exception" | "BaseException" | "AssertionError")
}

/// Whether a block does nothing but print, log, skip or leave.
pub(super) fn is_idle(code: &Code, block: Tokens) -> bool {
    code.top_level(block).all(|at| match code.kind(at) {
        Kind::Word => {
            code.receiver(at).is_some()
                || matches!(code.text(at), "pass" | "continue" | "return" | "print" | "void")
                || matches!(code.text(at), "console" | "log" | "logger" | "logging" | "traceback")
                || matches!(code.text(at), "import" | "warnings")
                || matches!(code.before(at + 3, 1), "skip" | "skipTest" | "xfail" | "stderr")
        }
        _ => !matches!(code.sign(at), b'=' | b'{'),
    })
}
