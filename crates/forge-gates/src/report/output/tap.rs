//! Reads the Test Anything Protocol, versions 12 to 14, with indented subtests.

use super::node::note_broken_files;
use super::{Format, MAX_DEPTH, indentation, number};
use crate::report::tally::Tally;
use crate::report::{Outcome, Runner, naming};

#[derive(Default)]
pub struct Tap {
    /// The document, then each open subtest. Empty between documents.
    levels: Vec<Level>,
    /// Whether a version line or a plan showed that this is TAP, and not a stray `ok`.
    confirmed: bool,
    is_node: bool,
    /// The last test point, to which diagnostics belong.
    last: Option<Point>,
    yaml: Option<Yaml>,
}

#[derive(Default)]
struct Level {
    indent: usize,
    /// Where its results begin.
    start: usize,
    plan: Option<usize>,
    points: usize,
    /// The name announced for its next test point.
    subtest: Option<String>,
}

#[derive(Clone, Copy)]
struct Point {
    index: usize,
    /// Where its subtests' results begin.
    children: usize,
}

struct Yaml {
    indent: usize,
    in_message: bool,
}

impl Format for Tap {
    fn line(&mut self, line: &str, tally: &mut Tally) {
        let (indent, text) = indentation(line);
        if self.diagnostic(indent, text, tally) {
            return;
        }
        if regex!(r"^TAP version \d+$").is_match(line) {
            self.finish(tally);
            self.confirmed = true;
            self.enter(0, tally);
        } else if text.starts_with("ok") || text.starts_with("not ok") {
            self.point(indent, text, tally);
        } else if text.starts_with("1..") {
            self.plan(indent, text, tally);
        } else if let Some(name) = text.strip_prefix("# Subtest: ") {
            self.last = None;
            if self.is_complete() {
                self.finish(tally);
            }
            if let Some(level) = self.enter(indent, tally) {
                level.subtest = Some(unescape(name));
            }
        } else if line.starts_with("# duration_ms ") {
            self.is_node = !self.levels.is_empty();
        } else if text.starts_with("Bail out!") && !self.levels.is_empty() {
            tally.problem(format!("TAP stopped early: {text}"));
            self.confirmed = true;
            self.finish(tally);
        } else if let (Some(comment), Some(point)) = (text.strip_prefix('#'), self.last) {
            if tally[point.index].outcome == Outcome::Failed {
                tally[point.index].note(comment);
            }
        } else {
            self.last = None;
        }
    }

    fn holds_floor(&self) -> bool {
        self.yaml.is_some()
    }

    fn finish(&mut self, tally: &mut Tally) {
        let Some(start) = self.levels.first().map(|document| document.start) else { return };
        if self.confirmed {
            self.abandon_subtests(tally);
            if self.is_node {
                tally.since(start).iter_mut().for_each(|test| test.runner = Runner::JavaScript);
                note_broken_files(start, tally);
            }
        } else {
            tally.discard_since(start);
        }
        *self = Self::default();
    }
}

impl Tap {
    fn is_complete(&self) -> bool {
        matches!(&self.levels[..], [document] if document.plan == Some(document.points))
    }

    /// The level at `indent`, opened if need be. `None` while a deeper one is open.
    fn enter(&mut self, indent: usize, tally: &Tally) -> Option<&mut Level> {
        for indent in [0, indent] {
            if self.levels.last().is_none_or(|level| level.indent < indent)
                && self.levels.len() < MAX_DEPTH
            {
                self.levels.push(Level { indent, start: tally.len(), ..Level::default() });
            }
        }
        self.levels.last_mut().filter(|level| level.indent == indent)
    }

    fn plan(&mut self, indent: usize, text: &str, tally: &mut Tally) {
        let Some(found) = regex!(r"^1\.\.(\d+)\s*(?:#|$)").captures(text) else { return };
        if indent == 0 && self.levels.first().is_some_and(|document| document.plan.is_some()) {
            self.finish(tally);
        }
        self.last = None;
        self.confirmed |= indent == 0;
        if let Some(level) = self.enter(indent, tally) {
            level.plan = Some(number(&found[1]));
        }
    }

    fn point(&mut self, indent: usize, text: &str, tally: &mut Tally) {
        let pattern = regex!(
            r"^(not )?ok(?: (\d+))?(?: -)?(?: (.*?))??(?:\s+#\s*((?i:skip|todo))\S*\s*(.*)|\s+# time=.*)?$"
        );
        let Some(found) = pattern.captures(text) else { return };
        let part = |group| found.get(group).map_or("", |it| it.as_str());
        if self.is_complete() && part(2) == "1" {
            self.finish(tally);
        }
        // Plenty of other output starts with `ok`, go's line for a package for one.
        let is_expected = match self.levels.first() {
            Some(_) if self.confirmed => !part(2).is_empty() || !self.is_complete(),
            Some(_) => !part(2).is_empty(),
            None => part(2) == "1",
        };
        if !is_expected {
            return;
        }
        let name = if part(3).is_empty() { part(2).to_owned() } else { unescape(part(3)) };
        let mut children = tally.len();
        while let Some(subtest) = self.levels.pop_if(|level| level.indent > indent) {
            children = subtest.start;
            if self.confirmed && subtest.plan.is_some() {
                subtest.check_plan(tally);
            }
        }
        tally.name_since(children, &name, |test, name| test.path.insert(0, name));
        if let Some(level) = self.enter(indent, tally) {
            level.start = level.start.min(children);
            level.points += 1;
            level.subtest = None;
        }
        let index = tally.add(naming::test(Runner::Other, "", [name.as_str()]));
        tally[index].outcome = match (part(1), part(4).to_lowercase().as_str()) {
            ("", "") => Outcome::Passed,
            ("", _) => Outcome::Skipped,
            (_, "todo") => Outcome::ExpectedFailure,
            _ => Outcome::Failed,
        };
        tally[index].note(part(5));
        self.last = Some(Point { index, children });
    }

    /// Reads a line of the YAML block under a test point; false if the line is not one.
    fn diagnostic(&mut self, indent: usize, text: &str, tally: &mut Tally) -> bool {
        let Some(yaml) = &mut self.yaml else {
            if text == "---" && indent > 0 && self.last.is_some() {
                self.yaml = Some(Yaml { indent, in_message: false });
            }
            return self.yaml.is_some();
        };
        if !text.is_empty() && (indent < yaml.indent || (indent == yaml.indent && text == "...")) {
            (self.yaml, self.last) = (None, None);
            return text == "...";
        }
        let Some(Point { index, children }) = self.last else { return true };
        if indent == yaml.indent {
            let (key, value) = text.split_once(": ").unwrap_or((text, ""));
            let value = value.trim_matches(['\'', '"']);
            self.is_node |= key == "duration_ms";
            yaml.in_message = matches!(key, "error" | "message");
            if yaml.in_message && !value.starts_with(['|', '>']) {
                tally[index].note(value);
            }
            // A `describe` block is no test, but may be all that records a skip or a failed hook.
            if (key, value) == ("type", "suite")
                && (tally[index].outcome == Outcome::Passed
                    || tally.count_since(children, tally[index].outcome) > 1)
            {
                tally.discard_since(index);
                self.last = None;
            }
        } else if yaml.in_message {
            tally[index].note(text);
        }
        true
    }

    /// Closes every level, failing the subtests that were announced and never concluded.
    fn abandon_subtests(&mut self, tally: &mut Tally) {
        let mut children = tally.len();
        while let Some(level) = self.levels.pop() {
            if let Some(name) = &level.subtest {
                tally.name_since(children, name, |test, name| test.path.insert(0, name));
                let index = tally.add(naming::test(Runner::Other, "", [name.as_str()]));
                tally[index].never_finished();
            }
            children = level.start;
            if self.levels.is_empty() {
                level.check_plan(tally);
            }
        }
    }
}

impl Level {
    fn check_plan(&self, tally: &mut Tally) {
        match self.plan {
            Some(plan) => tally.expect_count("the TAP plan", "tests", plan, self.points),
            None => tally.problem("TAP ended without a plan"),
        }
    }
}

fn unescape(name: &str) -> String {
    regex!(r"\\([\\#])").replace_all(name, "$1").into_owned()
}
