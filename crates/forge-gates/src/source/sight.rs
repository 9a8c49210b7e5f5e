//! Recognises the assertions that look alike in every language: those of the common libraries, and
//! calls whose name says that they assert.

use super::Marker;
use super::assertions::Site;
use super::code::{Code, Tokens};
use super::language::Language;
use super::lexer::Kind;
use super::truth::{Body, Truth};

/// What a language sees at one word of a body.
pub(super) enum Sight {
    /// An assertion that can fail.
    Checks(Site),
    /// A statement that fails the test when it is reached.
    Fails(Tokens),
    /// An error thrown. That checks something under a condition; elsewhere it is a stand-in's act.
    Throws(Tokens),
    /// Nothing before this position can fail the test.
    Idle(usize),
    Skips(Marker),
}

impl Sight {
    /// An assertion, given what is known of its claim.
    pub fn claim(truth: Truth, site: Site) -> Self {
        match truth {
            Truth::Open => Self::Checks(site),
            Truth::Never => Self::Fails(site.span),
            Truth::Always | Truth::Settled => Self::Idle(site.span.end),
        }
    }
}

/// What a library's assertion claims of its first arguments. Any after those are the message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Relation {
    True,
    False,
    Equal,
    Unequal,
    /// Some other claim about this many arguments.
    Other(usize),
}

impl Relation {
    /// Reads a name without its library's prefix, in any case and with or without underscores.
    pub fn of(name: &str) -> Option<Self> {
        let mut buffer = [0; 24];
        let mut length = 0;
        for letter in name.bytes().filter(|&letter| letter != b'_') {
            *buffer.get_mut(length)? = letter.to_ascii_lowercase();
            length += 1;
        }
        let name = &buffer[..length];
        Some(match name {
            b"" | b"ok" | b"true" | b"istrue" | b"truthy" => Self::True,
            b"false" | b"isfalse" | b"falsy" | b"notok" => Self::False,
            b"eq" | b"is" | b"same" | b"strictsame" | b"equalvalues" => Self::Equal,
            b"ne" | b"not" | b"isnot" | b"notsame" => Self::Unequal,
            b"nil" | b"notnil" | b"isnone" | b"isnotnone" | b"error" | b"noerror" | b"iferror"
            | b"empty" | b"notempty" | b"zero" | b"notzero" => Self::Other(1),
            b"in" | b"notin" | b"greater" | b"less" | b"greaterequal" | b"lessequal" | b"len"
            | b"contains" | b"notcontains" | b"match" | b"regex" | b"isinstance" | b"erroris" => {
                Self::Other(2)
            }
            _ => match name.strip_suffix(b"equal").or(name.strip_suffix(b"equals"))? {
                b"not" | b"notstrict" | b"notdeep" | b"notdeepstrict" => Self::Unequal,
                b"" | b"strict" | b"deep" | b"deepstrict" | b"list" | b"dict" | b"set"
                | b"tuple" | b"count" | b"sequence" | b"multiline" => Self::Equal,
                _ => return None,
            },
        })
    }

    /// Judges the call that starts at `start` and has its arguments in the bracket `open`.
    pub fn judge(
        self,
        body: &Body,
        start: usize,
        open: usize,
        mut arguments: impl Iterator<Item = Tokens>,
    ) -> Sight {
        let span = start..body.code.after(open);
        let first = arguments.next();
        let is_unary = matches!(self, Self::True | Self::False | Self::Other(1));
        let last = if is_unary { first.clone() } else { arguments.next() };
        let Some((first, last)) = first.zip(last) else { return Sight::Checks(Site::whole(span)) };
        let subject = start..last.end;
        let truth = match self {
            Self::True => body.truth(first),
            Self::False => body.truth(first).negated(),
            Self::Equal => body.equality(first, last),
            Self::Unequal => body.equality(first, last).negated(),
            Self::Other(_) if body.is_constant(first.start..last.end) => Truth::Settled,
            Self::Other(_) => Truth::Open,
        };
        Sight::claim(truth, Site { span, subject })
    }
}

/// The bracket that holds the arguments, if this name is called as a function or macro.
#[inline]
pub(super) fn call_bracket(code: &Code, name: usize) -> Option<usize> {
    match (code.sign(name + 1), code.language) {
        (b'(', _) => Some(name + 1),
        (b'!', Language::Rust) => (code.kind(name + 2) == Kind::Open).then_some(name + 2),
        (0, Language::Rust) if code.sign(name + 2) == b'<' => after_generics(code, name + 2),
        (b'<', Language::JavaScript) => after_generics(code, name + 1),
        (b'[', Language::Go) => Some(code.after(name + 1)).filter(|&at| code.sign(at) == b'('),
        _ => None,
    }
}

/// The parenthesis that follows the type arguments which start here.
pub(super) fn after_generics(code: &Code, start: usize) -> Option<usize> {
    generics_end(code, start).filter(|&end| code.sign(end) == b'(')
}

/// The position after the type arguments which start here.
pub(super) fn generics_end(code: &Code, start: usize) -> Option<usize> {
    const LONGEST_TYPE: usize = 64;
    let mut depth = 0;
    let end = code.top_level(start..usize::MAX).take(LONGEST_TYPE).find(|&at| {
        depth += i32::from(code.sign(at) == b'<') - i32::from(code.sign(at) == b'>');
        depth == 0
    })?;
    (end > start).then_some(end + 1)
}

/// A call to a function from elsewhere, if its name or its arguments say that it asserts.
pub(super) fn asserting_call(
    code: &Code,
    name: usize,
    open: usize,
    handles: &[&str],
) -> Option<Site> {
    let text = code.text(name);
    let is_handle = |argument: Tokens| {
        argument.len() == 1 && handles.contains(&code.text(argument.start))
            || code.reads(argument.end.saturating_sub(3), &["T", "(", ")"])
    };
    let takes_handle = code.language == Language::Go && code.arguments(open).any(is_handle);
    if !takes_handle && !says_it_asserts(text) && !runs_shared_test(code, name, open) {
        return None;
    }
    let start = code.name_start(name);
    // `stock = check_stock(item)` asks the product a question and does nothing with the answer.
    let is_query =
        matches!(code.before(start - usize::from(code.before(start, 1) == "await"), 1), "=" | ":=")
            && !has_word(text, "assert")
            && !starts_with_word(text, "expect");
    // A fluent assertion makes its claims in the calls that follow.
    let is_fluent =
        matches!(text, "assert" | "assert_that" | "assertThat" | "expect" | "expectTypeOf");
    let end = match code.after(open) {
        end if is_fluent && code.receiver(name).is_none_or(|_| text != "expect") => {
            code.chain_end(end)
        }
        end => end,
    };
    (takes_handle || !is_query).then(|| Site::whole(start..end))
}

/// Whether a call is a whole statement such as `test_round_trip(input)`, unlike `test_client()`.
fn runs_shared_test(code: &Code, name: usize, open: usize) -> bool {
    let text = code.text(name).trim_start_matches('_');
    if text.len() <= 4 || !starts_with_word(text, "test") || code.inside(open).is_empty() {
        return false;
    }
    let start = code.name_start(name);
    let is_statement =
        code.starts_line(start) || matches!(code.before(start, 1), "{" | ";" | "await");
    is_statement
        && matches!(code.receiver(name), None | Some("self" | "this"))
        && (code.sign(code.after(open)) == b';' || code.language != Language::Rust)
        && !matches!(code.sign(code.after(open)), b'.' | b',' | b')')
}

pub(super) fn says_it_asserts(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    ["assert", "check", "verify", "expect", "should"]
        .iter()
        .any(|word| starts_with_word(name, word))
        || name.len() > 7
            && (has_word(name, "assert")
                || name.ends_with("and_check")
                || name.ends_with("AndCheck"))
}

/// Whether a name in snake or camel case starts with a word, as `checkAll` does and `checkout` not.
fn starts_with_word(name: &str, word: &str) -> bool {
    name.as_bytes().get(..word.len()).is_some_and(|it| it.eq_ignore_ascii_case(word.as_bytes()))
        && !name.as_bytes().get(word.len()).is_some_and(u8::is_ascii_lowercase)
}

fn has_word(name: &str, word: &str) -> bool {
    let first = word.as_bytes()[0];
    let mut starts = name.bytes().enumerate().filter(|(_, letter)| letter | 0x20 == first);
    starts.any(|(at, _)| name.get(at..).is_some_and(|rest| starts_with_word(rest, word)))
}
