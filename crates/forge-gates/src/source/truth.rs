//! Decides whether a condition depends on the code under test, or was settled when it was written.

use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;

/// What is known of a condition without running it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Truth {
    Always,
    Never,
    /// It is made of literals, so it is one or the other, as `1 + 1 == 2` is.
    Settled,
    Open,
}

impl Truth {
    pub fn negated(self) -> Self {
        match self {
            Self::Always => Self::Never,
            Self::Never => Self::Always,
            other => other,
        }
    }
}

/// The body of a test or helper: the place in which its local names are looked up.
pub(super) struct Body<'a> {
    pub code: &'a Code<'a>,
    pub tokens: Tokens,
}

impl Body<'_> {
    pub fn truth(&self, condition: Tokens) -> Truth {
        const MAX_NESTING: u8 = 8;
        self.evaluate(condition.clone(), &condition, MAX_NESTING)
    }

    /// What is known of `left == right`.
    pub fn equality(&self, left: Tokens, right: Tokens) -> Truth {
        self.compare(left.clone(), right.clone(), &(left.start..right.end))
    }

    /// Whether an expression is made only of literals and of names that stand for one.
    pub fn is_constant(&self, tokens: Tokens) -> bool {
        self.is_constant_in(tokens.clone(), &tokens)
    }

    /// The value of a local name that is assigned once and, outside `claim`, only ever compared.
    pub fn binding(&self, name: usize, claim: &Tokens) -> Option<Tokens> {
        // Stand-ins for real tests are short, and the limit keeps the search linear.
        const LONGEST_BODY: usize = 120;
        let code = self.code;
        let text = code.text(name);
        if self.tokens.len() > LONGEST_BODY {
            return None;
        }
        let mut mentions = self.tokens.clone().filter(|&at| code.text(at) == text);
        let first = mentions.next()?;
        let is_declared = match code.language {
            Language::Python => code.starts_line(first),
            Language::Go => code.text(first + 1) == ":=" && code.before(first, 1) != ",",
            _ => matches!(code.before(first, 1), "let" | "const" | "var"),
        };
        (is_declared
            && code.link(first).wrapping_add(1) == self.tokens.start
            && matches!(code.text(first + 1), "=" | ":=")
            && mentions.all(|at| claim.contains(&at) || is_comparison(code.text(at + 1))))
        .then(|| first + 2..code.statement_end(first))
    }

    fn evaluate(&self, tokens: Tokens, claim: &Tokens, fuel: u8) -> Truth {
        let code = self.code;
        let Some(fuel) = fuel.checked_sub(1).filter(|_| !tokens.is_empty()) else {
            return Truth::Open;
        };
        let (mut or, mut and, mut comparison) = (None, None, None);
        for at in code.top_level(tokens.clone()) {
            match code.text(at) {
                "or" | "||" => or = Some(at),
                "and" | "&&" => and = Some(at),
                // What follows belongs to a closure or to one side of a choice.
                "=>" | "lambda" | "if" | "?" => return Truth::Open,
                text if is_comparison(text) => comparison = Some(at),
                _ => {}
            }
        }
        let evaluate = |tokens| self.evaluate(tokens, claim, fuel);
        if let Some(at) = or.or(and) {
            let decisive = if or.is_some() { Truth::Always } else { Truth::Never };
            return match [evaluate(tokens.start..at), evaluate(at + 1..tokens.end)] {
                sides if sides.contains(&decisive) => decisive,
                sides if sides.contains(&Truth::Open) => Truth::Open,
                sides if sides.contains(&Truth::Settled) => Truth::Settled,
                _ => decisive.negated(),
            };
        }
        let first = code.text(tokens.start);
        if first == "not" || first == "!" && comparison.is_none() {
            return evaluate(tokens.start + 1..tokens.end).negated();
        }
        if let Some(at) = comparison {
            let (left, right) = (tokens.start..at, at + 1..tokens.end);
            match code.text(at) {
                "==" | "===" | "is" if code.text(at + 1) != "not" => {
                    return self.compare(left, right, claim);
                }
                "!=" | "!==" => return self.compare(left, right, claim).negated(),
                ">=" if right.len() == 1 && code.text(at + 1) == "0" && self.is_length(&left) => {
                    return Truth::Always;
                }
                _ => {}
            }
        } else if first == "(" && code.after(tokens.start) == tokens.end {
            let is_tuple = code.arguments(tokens.start).nth(1).is_some();
            return if is_tuple { Truth::Always } else { evaluate(code.inside(tokens.start)) };
        }
        match first {
            _ if !self.is_constant_in(tokens.clone(), claim) => Truth::Open,
            _ if tokens.len() > 1 || !is_literal(code, tokens.start) => Truth::Settled,
            "false" | "False" | "0" | "None" | "null" | "undefined" | "nil" => Truth::Never,
            _ => Truth::Always,
        }
    }

    fn compare(&self, left: Tokens, right: Tokens, claim: &Tokens) -> Truth {
        let code = self.code;
        let is_same = left.len() == right.len()
            && left.clone().zip(right.clone()).all(|(a, b)| code.text(a) == code.text(b));
        // Two calls may give two answers, and a test may well check that they do not.
        if is_same && !left.clone().any(|at| code.sign(at) == b'(') {
            Truth::Always
        } else if ![&left, &right].iter().all(|&side| self.is_constant_in(side.clone(), claim)) {
            Truth::Open
        } else if left.len() + right.len() == 2
            && [left.start, right.start]
                .iter()
                .all(|&at| is_literal(code, at) && !code.is_string(at))
            && code.kind(left.start) == code.kind(right.start)
            && ![left.start, right.start]
                .iter()
                .any(|&at| code.text(at).len() > 1 && code.kind(at) == Kind::Number)
        {
            Truth::Never
        } else {
            Truth::Settled
        }
    }

    fn is_constant_in(&self, tokens: Tokens, claim: &Tokens) -> bool {
        let code = self.code;
        let is_name = |&at: &usize| match code.kind(at) {
            Kind::Word => !is_literal(code, at) && !is_pure_word(code.text(at)),
            kind => kind == Kind::Template,
        };
        let mut names = tokens.filter(is_name);
        // A list that is bound to a name can be changed through a call, so only scalars count.
        names.clone().all(|at| !matches!(code.sign(at + 1), b'(' | b'.' | b'[' | b'!'))
            && names.all(|at| {
                self.binding(at, claim).is_some_and(|mut value| {
                    value.all(|at| is_literal(code, at) || b"+-*".contains(&code.sign(at)))
                })
            })
    }

    fn is_length(&self, tokens: &Tokens) -> bool {
        let code = self.code;
        code.reads(tokens.start, &["len", "("]) && code.after(tokens.start + 1) == tokens.end
            || code.name_start(tokens.end.saturating_sub(1)) == tokens.start
                && code.before(tokens.end, 1) == "length"
    }
}

pub(super) fn is_literal(code: &Code, at: usize) -> bool {
    match code.kind(at) {
        Kind::Number | Kind::Text => true,
        Kind::Word => matches!(
            code.text(at),
            "true" | "false" | "True" | "False" | "None" | "null" | "undefined" | "nil"
        ),
        _ => false,
    }
}

fn is_comparison(text: &str) -> bool {
    matches!(text, "==" | "===" | "is" | "!=" | "!==" | "<" | ">" | "<=" | ">=" | "in")
}

/// Operators and built-ins that add nothing of the project's own to a literal.
fn is_pure_word(text: &str) -> bool {
    matches!(text, "not" | "and" | "or" | "is" | "in" | "typeof" | "Some" | "Ok" | "vec" | "len")
        || matches!(text, "is_some" | "is_ok" | "length" | "bool" | "Boolean")
}
