//! Words a draft from each thing that teaches: a list, a correction, a note or a review.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};
use serde::{Deserialize, Serialize};

use crate::lesson::{Draft, one_line};
use crate::terms;

/// How a prompt starts that says the agent was wrong, or that something is to hold from now on.
const REBUKES: [&str; 12] = [
    "no,",
    "no.",
    "no!",
    "no -",
    "nope",
    "wrong",
    "that's wrong",
    "that's not",
    "incorrect",
    "i told you",
    "from now on",
    "remember",
];
/// How a clause starts that says what to do in general.
const DIRECTIVES: [&str; 8] =
    ["always ", "never ", "don't ", "dont ", "do not ", "prefer ", "avoid ", "stop using "];
/// A longer prompt is a new task, whatever it starts with.
const CORRECTION_BYTES: usize = 600;

/// Something that a reviewer objected to.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    /// What is wrong, in a line. Two findings are the same if their titles nearly are.
    pub title: String,
    /// Why it matters, or how to put it right.
    pub detail: String,
}

impl Finding {
    /// The lesson that it would become.
    pub fn draft(&self) -> Draft {
        let rule = format!("Check for this before review: {}", self.title);
        let rule = if terms::terms(&self.title).is_empty() { String::new() } else { rule };
        Draft { when: self.title.clone(), rule, why: self.detail.clone(), ..Draft::default() }
    }
}

/// A sentence as a draft. "When A, do B because C" gives all three parts.
pub fn sentence(text: &str) -> Draft {
    let text = one_line(text);
    let (text, why) = text.split_once(" because ").unwrap_or((&text, ""));
    let is_conditional = ["when ", "whenever ", "if ", "before "]
        .iter()
        .any(|word| text.get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word)));
    let (when, rule) = text.split_once(", ").filter(|_| is_conditional).unwrap_or(("", text));
    Draft {
        when: when.into(),
        rule: rule.trim_end_matches(',').into(),
        why: why.into(),
        ..Draft::default()
    }
}

/// What a prompt teaches, if it rebukes the agent and says what to do in general.
pub fn correction(prompt: &str) -> Option<Draft> {
    if prompt.len() > CORRECTION_BYTES {
        return None;
    }
    let prompt = one_line(prompt).replace('’', "'");
    let folded = prompt.to_ascii_lowercase();
    let rebuke = REBUKES.iter().find(|it| folded.starts_with(*it))?;
    let is_directive = |&at: &usize| {
        let clause = folded[at..].split(['.', '!']).next().unwrap_or_default();
        let is_choice = [" instead", " not ", " rather than "].iter().any(|it| clause.contains(it));
        DIRECTIVES.iter().any(|it| clause.starts_with(it))
            || (clause.starts_with("use ") && is_choice)
    };
    // "I don't know" directs nobody.
    let opens_clause = |&at: &usize| {
        let before = folded[..at].trim_end();
        at <= rebuke.len() + 1
            || before.ends_with([',', '.', '!', ':', ';', '-'])
            || [" to", " please", " we", " you", " should"].iter().any(|it| before.ends_with(it))
    };
    let start =
        folded.match_indices(' ').map(|(at, _)| at + 1).filter(opens_clause).find(is_directive)?;
    let rest = prompt[start..].split(". ").next().unwrap_or_default();
    let is_passing =
        [" yet", " for now", " this time", " right now", "worry", "bother", "never mind", "?"]
            .iter()
            .any(|it| rest.to_lowercase().contains(it));
    Some(sentence(rest)).filter(|draft| !is_passing && terms::set(&draft.rule).len() >= 2)
}

/// The lessons in Markdown: one for each item of a list, or for each run of labelled items such as
/// `- **Rule**: …`. Each comes with the stages and project types that its labels give.
pub fn import(markdown: &str) -> Vec<(Draft, Vec<u8>, Vec<String>)> {
    let mut found: Vec<(Draft, Vec<u8>, Vec<String>)> = Vec::new();
    let (mut heading, mut is_open) = (String::new(), false);
    // The negation of each heading above, with the heading's level.
    let mut negations: Vec<(usize, &str)> = Vec::new();
    for (kind, text) in read(markdown, false) {
        let (label, value) = text.split_once(':').unwrap_or_default();
        let (label, value) = (label.trim().to_lowercase(), value.trim());
        let list = || {
            let inside = value.split(" #").next().unwrap_or_default().trim_matches(['[', ']', ' ']);
            inside.split(',').map(|item| item.trim().to_owned()).filter(|item| !item.is_empty())
        };
        let labels = ["trigger", "when", "rule", "why", "tags", "stages", "project types", "paths"];
        match kind {
            Block::Heading(level) => {
                let is_positive =
                    ["do", "dos", "do's", "instead", "do instead", "always", "prefer", "good"]
                        .contains(&&*plain(&text));
                negations.retain(|(above, _)| *above < level);
                negations
                    .extend(negation(&text).or(is_positive.then_some("")).map(|it| (level, it)));
                heading = if level > 1 { text } else { String::new() };
                is_open = false;
            }
            _ if labels.contains(&label.as_str()) => {
                let is_taken = |(draft, ..): &(Draft, _, _)| match label.as_str() {
                    "trigger" | "when" => !draft.when.is_empty(),
                    _ => label == "rule" && !draft.rule.is_empty(),
                };
                if !std::mem::replace(&mut is_open, true) || found.last().is_some_and(is_taken) {
                    found.push(Default::default());
                }
                let (draft, stages, types) = found.last_mut().expect("one has just been opened");
                match label.as_str() {
                    "trigger" | "when" => draft.when = value.into(),
                    "rule" => draft.rule = value.into(),
                    "why" => draft.why = value.into(),
                    "tags" => draft.tags.extend(list()),
                    "paths" => draft.paths.extend(list()),
                    "stages" => stages.extend(list().filter_map(|item| item.parse::<u8>().ok())),
                    _ => types.extend(list()),
                }
            }
            Block::Item if !is_open => {
                let tags =
                    Vec::from_iter([heading.clone()].into_iter().filter(|it| it.len() <= 40));
                let mut draft = Draft { tags, ..sentence(&text) };
                if let Some((_, negation)) = negations.last().filter(|it| !it.1.is_empty()) {
                    draft.rule = negated(negation, &draft.rule);
                }
                found.push((draft, Vec::new(), Vec::new()));
            }
            Block::Item | Block::Line => {}
        }
    }
    found.retain(|(draft, ..)| !draft.rule.is_empty());
    found
}

/// The words of a text, in lower case.
fn plain(text: &str) -> String {
    let text = text.to_lowercase().replace('’', "'");
    one_line(&text.replace(|c: char| !c.is_alphabetic() && c != '\'', " "))
}

/// What a heading puts before each of its items, if it heads things not to do. One that is a rule
/// in itself, such as "Never commit secrets", heads advice.
fn negation(heading: &str) -> Option<&'static str> {
    let heading = plain(heading);
    let label = ["things ", "what ", "you ", "to ", "common "]
        .iter()
        .fold(&*heading, |rest, it| rest.strip_prefix(it).unwrap_or(rest));
    let label = [" this", " these", " things", " do"]
        .iter()
        .fold(label, |rest, it| rest.strip_suffix(it).unwrap_or(rest));
    let is_mixed = heading.split(' ').any(|word| matches!(word, "and" | "vs" | "how"));
    match label {
        "never" | "never to" => Some("Never"),
        "don't" | "dont" | "don'ts" | "donts" | "do not" | "not to" | "must not" => Some("Don't"),
        "avoid" | "anti patterns" | "anti pattern" | "antipatterns" | "forbidden"
        | "prohibited" | "banned" | "not allowed" | "bad practices" => Some("Avoid:"),
        _ => (!is_mixed
            && [" to avoid", " anti patterns", " antipatterns"]
                .iter()
                .any(|it| label.ends_with(it)))
        .then_some("Avoid:"),
    }
}

/// A rule with a negation before it, unless it has one.
fn negated(negation: &str, rule: &str) -> String {
    let words = format!(" {} ", plain(rule));
    let has_one = [" no ", " not ", " avoid ", " stop "].iter().any(|it| words.starts_with(it))
        || [
            " never ",
            " don't ",
            " dont ",
            " do not ",
            " must not ",
            " should not ",
            " mustn't ",
            " shouldn't ",
        ]
        .iter()
        .any(|it| words.contains(it));
    if has_one || rule.is_empty() {
        return rule.into();
    }
    let mut rule = rule.to_owned();
    if let [b'A'..=b'Z', b'a'..=b'z', ..] = rule.as_bytes() {
        rule[..1].make_ascii_lowercase();
    }
    format!("{negation} {rule}")
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Block {
    Heading(usize),
    /// With whatever is nested in it.
    Item,
    /// Of a paragraph.
    Line,
}

/// The plain text of a document, with code still in backticks and fenced code left out.
pub(crate) fn blocks(markdown: &str) -> Vec<(Block, String)> {
    read(markdown, true)
}

/// The same, with or without the items that have nothing but links.
fn read(markdown: &str, keeps_links: bool) -> Vec<(Block, String)> {
    let (mut is_link, mut has_words) = (false, false);
    let mut blocks: Vec<(Block, String)> = Vec::new();
    let (mut depth, mut is_code) = (0, false);
    for event in Parser::new_ext(markdown, pulldown_cmark::Options::ENABLE_TASKLISTS) {
        if let Event::Text(text) | Event::Code(text) = &event {
            has_words |= !is_link && text.contains(char::is_alphabetic);
        }
        let mut add = |text: &str| blocks.last_mut().into_iter().for_each(|it| it.1.push_str(text));
        match event {
            Event::Start(Tag::Item) => {
                has_words &= depth > 0;
                depth += 1;
                if depth == 1 { blocks.push((Block::Item, String::new())) } else { add(" ") }
            }
            Event::End(TagEnd::Item) => {
                depth -= 1;
                if depth == 0 && !has_words && !keeps_links {
                    blocks.pop();
                }
            }
            Event::Start(Tag::Link { .. }) => is_link = true,
            Event::End(TagEnd::Link) => is_link = false,
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Start(Tag::Paragraph) | Event::SoftBreak | Event::HardBreak if depth > 0 => {
                add(" ")
            }
            Event::Start(Tag::Paragraph) | Event::SoftBreak | Event::HardBreak => {
                blocks.push((Block::Line, String::new()));
            }
            Event::Start(Tag::Heading { level, .. }) => {
                blocks.push((Block::Heading(level as usize), String::new()));
            }
            Event::Text(text) | Event::InlineHtml(text) if !is_code => add(&text),
            Event::Code(code) => add(&format!("`{code}`")),
            _ => {}
        }
    }
    blocks.into_iter().map(|(kind, text)| (kind, one_line(&text))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn show(draft: &Draft) -> String {
        format!("{}|{}|{}|{}", draft.when, draft.rule, draft.why, draft.tags.join(","))
    }

    #[test]
    fn only_a_rebuke_with_a_general_rule_is_a_correction() {
        let prompts = [
            "No, use pnpm instead of npm because the lockfile is pnpm's. Try again.",
            "I told you to never edit generated clients by hand",
            "From now on always run the linter first",
            "No, don't do that",
            "No, don't push the branch yet",
            "No, I don't know the staging address",
            "Now add a node that never retries",
        ];
        let drafts = prompts.map(|it| correction(it).as_ref().map_or("-".into(), show));
        insta::assert_snapshot!(drafts.join("\n"), @"
        |use pnpm instead of npm|the lockfile is pnpm's|
        |never edit generated clients by hand||
        |always run the linter first||
        -
        -
        -
        -
        ");
    }

    #[test]
    fn plain_and_labelled_lists_are_imported() {
        let markdown = "# Knowledge\n\nProse.\n\n## Database\n\n- When seeding, wrap it in\n  one `BEGIN`\n* [x] Close cursors\n\n\
            ```\n- not this\n```\n\n### 2026-01-02 — Slow disk\n- **Trigger**: Writing logs\n- **Rule**: Buffer them.\n\
            - **Source**: a run\n- **Tags**: [io, logs]\n- **Stages**: [6, 8]\n- **Project Types**: []  # all\n";
        let lines = import(markdown)
            .into_iter()
            .map(|(draft, stages, types)| format!("{} {stages:?} {types:?}\n", show(&draft)));
        insta::assert_snapshot!(String::from_iter(lines), @"
        When seeding|wrap it in one `BEGIN`||Database [] []
        |Close cursors||Database [] []
        Writing logs|Buffer them.||io,logs [6, 8] []
        ");
    }

    #[test]
    fn a_negative_heading_negates_its_items_and_a_link_is_no_lesson() {
        let markdown = "- [Database](#database)\n  - [Money](#money)\n\n## Don't\n- Use floats for money\n- Never log cards\n\
    ### Git\n- Commit without tests\n## Anti-patterns\n- Global state\n## Do's and Don'ts\n- Read [the guide](a.md)\n\
    ## Never commit secrets\n- Use the vault\n";
        let rules = Vec::from_iter(import(markdown).into_iter().map(|(draft, ..)| draft.rule));
        assert_eq!(
            rules,
            [
                "Don't use floats for money",
                "Never log cards",
                "Don't commit without tests",
                "Avoid: global state",
                "Read the guide",
                "Use the vault"
            ]
        );
    }
}
