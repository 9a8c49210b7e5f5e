//! Finds the conditions under which a test passes over an assertion without failing.

use super::code::{Code, Tokens};
use super::flow::branch_at;
use super::language::Language;

/// Code that runs only if a condition goes one way, where the other way checks nothing.
pub(super) struct Bypass {
    pub condition: Tokens,
    pub code: Tokens,
}

/// The bypasses in a body. `checks` are the sorted positions where it asserts or skips itself.
pub(super) fn bypasses(code: &Code, body: Tokens, checks: &[usize]) -> Vec<Bypass> {
    let has_check = |tokens: &Tokens| {
        let next = checks.get(checks.partition_point(|&at| at < tokens.start));
        next.is_some_and(|&at| at < tokens.end)
    };
    let starts = body.clone().filter(|&at| code.text(at) == "if" && code.before(at, 1) != "else");
    let bypass = |keyword: usize| {
        let (condition, block) = branch_at(code, keyword)?;
        let other = alternative(code, &block);
        let end = other.as_ref().map_or(block.end, |other| other.end);
        let (this_checks, other_checks) =
            (has_check(&(keyword..block.end)), other.as_ref().is_some_and(has_check));
        let passed_over = match other {
            Some(other) if other_checks && !this_checks => other,
            _ if other_checks => return None,
            _ if this_checks => block,
            _ if leaves(code, &block) => end..code.link(code.link(keyword)).min(body.end),
            _ => return None,
        };
        Some(Bypass { condition, code: passed_over })
    };
    starts.filter_map(bypass).collect()
}

/// Every `elif` and `else` that follows a block.
fn alternative(code: &Code, block: &Tokens) -> Option<Tokens> {
    let mut end = block.end;
    while matches!(code.text(end), "else" | "elif") {
        end = branch_at(code, end + usize::from(code.text(end + 1) == "if"))?.1.end;
    }
    (end > block.end).then_some(block.end..end)
}

fn leaves(code: &Code, block: &Tokens) -> bool {
    let is_braced = code.language != Language::JavaScript || code.sign(block.start) == b'{';
    let statements = if is_braced { code.inside(block.start) } else { block.clone() };
    code.top_level(statements).any(|at| matches!(code.text(at), "return" | "continue" | "break"))
}
