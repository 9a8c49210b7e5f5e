//! The questions and assumptions in an agent's reply.

use serde::{Deserialize, Serialize};

use crate::task::plan::Question;

/// How often one turn may come back with questions.
pub const QUESTION_ROUNDS: u32 = 3;

/// Whether an agent can put a question to the person.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Attendance {
    /// It can.
    Attended,
    /// It must choose, and say what it chose.
    Unattended,
}

/// A reply, taken apart.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Remarks {
    /// What it asks.
    pub questions: Vec<Question>,
    /// What it chose without asking.
    pub assumptions: Vec<String>,
    /// All else that it says.
    pub rest: String,
}

/// What came of an agent's questions.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Settled {
    /// Each question with the person's answer.
    pub decided: Vec<String>,
    /// Each question that nobody answered, with what stands in place of an answer.
    pub assumed: Vec<String>,
}

impl Attendance {
    /// What an agent is told of it.
    pub fn terms(self) -> String {
        let asking = match self {
            Self::Attended => {
                "To ask the person what only they can decide, end your turn with at most four lines of the form \
                 `Question: the question | the option that you recommend | another option`. You will get the answers and go on."
            }
            Self::Unattended => {
                "Nobody is there to answer. Where you would ask, take the simplest choice that can be undone."
            }
        };
        format!(
            "{asking} For each thing that you assumed, put a line `Assumption: what, and why` in your reply."
        )
    }
}

impl Remarks {
    /// Reads a reply.
    pub fn of(reply: &str) -> Self {
        let mut remarks = Self::default();
        for line in reply.lines() {
            if let Some(text) = labelled(line, "Assumption") {
                let is_none = text.trim_end_matches('.').eq_ignore_ascii_case("none");
                remarks.assumptions.extend((!is_none).then(|| text.to_owned()));
            } else if let Some(text) = labelled(line, "Question") {
                let mut parts = text.split(" | ").map(|part| part.trim().to_owned());
                let question = parts.next().unwrap_or_default();
                remarks.questions.push(Question { question, options: parts.collect() });
            } else {
                remarks.rest.extend([line, "\n"]);
            }
        }
        remarks
    }
}

impl Settled {
    /// Pairs questions with answers, in order. Past the last answer, the recommended option is assumed.
    pub fn of(questions: &[Question], answers: &[String]) -> Self {
        let line = |question: &Question, answer: &str| {
            let is_open = question.options.is_empty() && answer.trim().is_empty();
            let answer = if is_open { "The simplest choice that can be undone." } else { answer };
            question.settled(answer).trim_start_matches("- ").trim_end().to_owned()
        };
        Self {
            decided: questions.iter().zip(answers).map(|(it, answer)| line(it, answer)).collect(),
            assumed: questions.iter().skip(answers.len()).map(|it| line(it, "")).collect(),
        }
    }

    /// For the agent that asked.
    pub fn text(&self) -> String {
        let decided = self.decided.iter().map(|line| format!("The person has decided: {line}\n"));
        let assumed =
            self.assumed.iter().map(|line| format!("Nobody answered, so assume: {line}\n"));
        decided.chain(assumed).collect()
    }
}

/// What follows a label, whatever list mark or emphasis a model puts around that.
fn labelled<'a>(line: &'a str, label: &str) -> Option<&'a str> {
    let line = line.trim_start_matches(|c: char| c.is_ascii_digit() || " -*.`".contains(c));
    let rest = line.strip_prefix(label)?.trim_start_matches('*').strip_prefix(':')?;
    Some(rest.trim_start_matches('*').trim()).filter(|text| !text.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_are_found_under_markup_and_what_nobody_answers_is_assumed() {
        let remarks = Remarks::of(
            "Wrote it.\n- **Assumption:** one user\nAssumption: None.\nQuestionable: no\n\
             1. Question: Where? | Linux | macOS\nQuestion: Store? | A file | SQLite\nQuestion: Name?",
        );
        assert_eq!(remarks.assumptions, ["one user"]);
        assert_eq!(remarks.rest, "Wrote it.\nQuestionable: no\n");
        insta::assert_snapshot!(Settled::of(&remarks.questions, &["2".into()]).text(), @"
        The person has decided: Where? macOS
        Nobody answered, so assume: Store? A file
        Nobody answered, so assume: Name? The simplest choice that can be undone.
        ");
    }
}
