//! The `when:` language: comparisons, joined by `and` and `or`.

use std::cmp::Ordering;

use serde_json::Value;

use super::fields::kind;
use super::path::{ITEM, Path, Scope};
use super::problem::Problem;

const OPERATORS: [&str; 6] = ["==", "!=", "<=", ">=", "<", ">"];

/// It holds if all the tests of any one alternative do.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Condition {
    pub text: String,
    alternatives: Vec<Vec<Test>>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
struct Test {
    is_negated: bool,
    left: Operand,
    comparison: Option<(&'static str, Operand)>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Operand {
    Literal(Value),
    Reference(Path),
}

impl Condition {
    pub(super) fn parse(text: &str) -> Result<Self, Problem> {
        let tests = |words: &[&str]| {
            words.split(|word| ["and", "&&"].contains(word)).map(Test::parse).collect()
        };
        let alternatives = words(text)
            .and_then(|all| all.split(|word| ["or", "||"].contains(word)).map(tests).collect());
        let text = text.trim().to_owned();
        let Some(alternatives) = alternatives else {
            let hint = "write it like `triage.level == 'high' and not inputs.dry`";
            return Err(Problem::new(format!("`{text}` is not a condition")).hint(hint));
        };
        Ok(Self { text, alternatives })
    }

    pub(super) fn references(&self) -> impl Iterator<Item = &Path> {
        let tests = self.alternatives.iter().flatten();
        let operands =
            tests.flat_map(|test| test.comparison.iter().map(|it| &it.1).chain([&test.left]));
        operands.filter_map(|operand| match operand {
            Operand::Reference(path) => Some(path),
            Operand::Literal(_) => None,
        })
    }

    /// Whether it chooses among a node's items, rather than whether the node runs.
    pub(super) fn is_about_items(&self) -> bool {
        self.references().any(|path| path.root == ITEM)
    }

    /// Stops at the first test that settles it. A missing field is an error, so that a slip skips nothing.
    pub(super) fn holds(&self, scope: &Scope<'_>) -> Result<bool, String> {
        let all = |tests: &Vec<Test>| {
            tests
                .iter()
                .map(|test| test.holds(scope))
                .find(|it| *it != Ok(true))
                .unwrap_or(Ok(true))
        };
        self.alternatives.iter().map(all).find(|it| *it != Ok(false)).unwrap_or(Ok(false))
    }
}

fn words(text: &str) -> Option<Vec<&str>> {
    let (mut words, mut rest) = (Vec::new(), text.trim());
    while let Some(first) = rest.chars().next() {
        let symbol = OPERATORS.iter().chain(&["&&", "||", "!"]).find(|it| rest.starts_with(**it));
        let length = match first {
            '\'' => rest[1..].find('\'')? + 2,
            '"' => {
                let mut strings = serde_json::Deserializer::from_str(rest).into_iter::<String>();
                strings.next()?.ok()?;
                strings.byte_offset()
            }
            '{' if rest.starts_with("{{") => rest.find("}}")? + 2,
            '=' | '!' | '<' | '>' | '&' | '|' => symbol?.len(),
            _ => {
                rest.find(|c: char| c.is_whitespace() || "=!<>&|".contains(c)).unwrap_or(rest.len())
            }
        };
        words.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    Some(words)
}

impl Test {
    fn parse(words: &[&str]) -> Option<Self> {
        let is_negated = ["not", "!"].contains(words.first()?);
        let (left, comparison) = match words[usize::from(is_negated)..] {
            [left] => (left, None),
            [left, operator, right] => {
                let operator = OPERATORS.into_iter().find(|it| *it == operator)?;
                (left, Some((operator, Operand::parse(right)?)))
            }
            _ => return None,
        };
        Some(Self { is_negated, left: Operand::parse(left)?, comparison })
    }

    fn holds(&self, scope: &Scope<'_>) -> Result<bool, String> {
        let left = self.left.value(scope)?;
        let Some((operator, right)) = &self.comparison else {
            return Ok(is_truthy(left) != self.is_negated);
        };
        let right = right.value(scope)?;
        let order = left.as_f64().zip(right.as_f64()).and_then(|(a, b)| a.partial_cmp(&b));
        let holds = match (*operator, order) {
            ("==" | "!=", _) => order.map_or(left == right, Ordering::is_eq) == (*operator == "=="),
            ("<", Some(order)) => order.is_lt(),
            ("<=", Some(order)) => order.is_le(),
            (">", Some(order)) => order.is_gt(),
            (_, Some(order)) => order.is_ge(),
            (_, None) => {
                let (left, right) = (kind(left), kind(right));
                return Err(format!("`{operator}` compares numbers, not {left} and {right}"));
            }
        };
        Ok(holds != self.is_negated)
    }
}

impl Operand {
    fn parse(word: &str) -> Option<Self> {
        if let Some(text) = word.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
            // Quotes around a placeholder are a habit from tools that substitute before they parse.
            let is_placeholder = text.starts_with("{{");
            return if is_placeholder {
                Self::parse(text)
            } else {
                Some(Self::Literal(text.into()))
            };
        }
        match serde_json::from_str(word) {
            Ok(Value::String(text)) if text.starts_with("{{") => Self::parse(&text),
            Ok(value) => Some(Self::Literal(value)),
            Err(_) => Path::parse(word).ok().map(Self::Reference),
        }
    }

    fn value<'a>(&'a self, scope: &Scope<'a>) -> Result<&'a Value, String> {
        match self {
            Self::Literal(value) => Ok(value),
            Self::Reference(path) => scope.get(path),
        }
    }
}

fn is_truthy(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(list) => !list.is_empty(),
        Value::Object(map) => !map.is_empty(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn check(text: &str) -> Result<bool, String> {
        let value = json!({"level": "a or b", "count": 2, "none": [], "ok": true});
        let condition = Condition::parse(text).map_err(|problem| problem.message)?;
        condition.holds(&Scope([("n-1", &value)].into()))
    }

    #[test]
    fn conditions_hold_as_they_read() {
        for text in [
            "n-1.ok",
            "{{ n-1.ok }} == true",
            "not n-1.none",
            "n-1.level=='a or b'",
            r#"'{{n-1.level}}' != "\"""#,
            "n-1.count == 2.0 && n-1.count>=2 and n-1.count < 3",
            "n-1.ok or n-1.missing and false",
            "n-1.none == []",
        ] {
            assert_eq!(check(text), Ok(true), "{text}");
        }
        for text in ["false", "!n-1.ok", "n-1.count > 2", "n-1.none and n-1.none[0]", "skipped.x"] {
            assert_eq!(check(text), Ok(false), "{text}");
        }
    }

    #[test]
    fn what_cannot_be_judged_is_an_error() {
        for text in ["", "a = 1", "a ==", "(a)", "'a", "a b", "a and", "{{a"] {
            assert_eq!(check(text), Err(format!("`{text}` is not a condition")));
        }
        assert_eq!(
            check("n-1.level > 1").unwrap_err(),
            "`>` compares numbers, not text and a number"
        );
        assert!(check("n-1.missing").is_err());
    }
}
