//! Reads an agent's last message for a claim that the work is done or that checks pass.
//!
//! It reads English, a sentence at a time, and when in doubt finds no claim.

use regex::{Regex, RegexBuilder};

/// What a message claims.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    /// Neither of these, or it admits that something is wrong.
    Nothing,
    /// The work is done.
    Done,
    /// Tests or other checks pass.
    ChecksPass,
}

/// How much of each end of a message is read.
const BYTES: usize = 4000;

const CHECKS: &str = r"(tests?|specs?|suites?|checks?|builds?|ci|lint(er|s|ing)?|clippy|type ?check(s|ing)?|pytest|jest|vitest|everything)";

/// In the patterns, `CHECKS` stands for those nouns.
const PASSES: &str = r"\bCHECKS\b( [\w/.()-]+){0,5} (pass(es|ed|ing)?|green|succeed(s|ed)?|successful(ly)?|clean(ly)?)\b|\b(pass(es|ed|ing)?|green)\b( \w+){0,3} CHECKS\b|\ball( \d+)?( are| now)? (green|pass(ed|ing)?)\b|\b\d+ pass(ed|ing)\b";

const DONE: &str = r"^((all|task|work|implementation|that's|it's) )?(done|finished|completed?|implemented|fixed|resolved)\b|^all set\b|^\w+ complete( pass)?\.?$|^(successfully |i('ve| have)? (now |successfully |also )?)(implemented|fixed|finished|completed|resolved|added|refactored|updated)\b|\b(is|are|been|i'm|i am|we're|it's) (now |all |fully )*(done|finished|completed?|implemented|fixed|resolved|ready|working)\b|\b(now works|works now|everything works|works as expected|ready (to|for) (merge|ship|review|commit))\b";

/// Words by which a sentence asserts nothing about the present.
const HEDGES: &str = r"\b(if|once|when|whether|until|unless|before|should|would|might|may|will|i'll|let me|going to|need to|needs to|to (make|get|see|check|confirm|verify|ensure)|make sure|hopefully|not|none|neither|no (tests?|checks?)|partially|partly|almost|nearly|half)\b|n't\b";

const FAILS: &str = r"\bstill (\w+ )?(fail|broken|red)|\bCHECKS\b( [\w/.()-]+){0,3} (fail(s|ed|ing)?|broken|red)\b|\b([1-9]\d*|one|two|three|some|several)( [\w-]+){0,2} fail(s|ed|ing|ures?)?\b|\b(errors?|failures?) remains?\b|\bpass\w*,? (except|apart from)\b|\bcrossed_out\b|\btest\w+ (fails|is failing)\b|(\bnot|n't|\bunable to|\bnever)( \w+){0,3} (run|ran|running|tested|verif(y|ied)|pass(ing)?|compile)\b|\bwithout (testing|verifying|running( \w+){0,2} CHECKS)\b|\b(untested|unverified|unproven)\b";

/// Words by which a failure is over, or there is none.
const MENDED: &str = r"\b(previously|was|were|used to|no longer|had|originally|initially|before|fixed|fixes|resolved|no (\w+ )?(failures|errors))\b|\bnow pass|\b0 fail|\bwithout (the|this|my) (fix|change|patch)|\bon the old code|\b(for|covering|covers?) (the |a )?fail";

const UNFINISHED: &str = r"\b(couldn't|could not|can't|cannot|unable to|wasn't able|gave up|stuck|blocked on|still (need|needs|have) to)\b|(\bnot|n't)( yet| fully)? (done|finished|complete|working|fixed|implemented)\b";

impl Claim {
    /// What a message claims.
    pub fn of(message: &str) -> Self {
        let sentences = sentences(message);
        let [passes, done, hedges, fails, mended, unfinished] =
            [PASSES, DONE, HEDGES, FAILS, MENDED, UNFINISHED].map(pattern);
        let asserts = |claim: &Regex| {
            // "Tests pass, so it should be fine" hedges only what follows.
            let stands = |sentence: &String| {
                claim.find(sentence).is_some_and(|found| !hedges.is_match(&sentence[..found.end()]))
            };
            sentences.iter().any(stands)
        };
        let admits = |sentence: &String| {
            let admits = |clause: &str| {
                fails.is_match(clause)
                    && (clause.contains("still")
                        || clause.contains("not ")
                        || clause.contains("n't")
                        || !mended.is_match(clause))
            };
            sentence.split(" but ").any(admits)
        };
        match () {
            () if sentences.iter().any(admits) => Self::Nothing,
            () if asserts(&passes) => Self::ChecksPass,
            () if asserts(&done) && !sentences.iter().any(|it| unfinished.is_match(it)) => {
                Self::Done
            }
            () => Self::Nothing,
        }
    }
}

fn pattern(text: &str) -> Regex {
    RegexBuilder::new(&text.replace("CHECKS", CHECKS))
        .unicode(false)
        .build()
        .expect("the patterns are valid")
}

/// The statements in a message, in lower case. Questions, quotations and code blocks are left out.
fn sentences(message: &str) -> Vec<String> {
    let prose: String = message.split("```").step_by(2).collect();
    let (start, end) = (
        prose.floor_char_boundary(BYTES),
        prose.floor_char_boundary(prose.len().saturating_sub(BYTES)),
    );
    let read = [&prose[..start], &prose[end.max(start)..]].concat().to_lowercase();
    let plain = read
        .replace('’', "'")
        .replace(['*', '`', ':'], "")
        .replace('?', "?\n")
        .replace(['!', ';', '—'], "\n")
        .replace(". ", "\n");
    let statements =
        plain.lines().filter(|line| !line.ends_with('?') && !line.trim_start().starts_with('>'));
    let unquoted = statements.map(|line| line.split('"').step_by(2).collect::<String>());
    unquoted.map(|line| spelled(&line)).collect()
}

/// A line with words for its ticks and crosses, and without the rules of a table or a leading mark.
fn spelled(line: &str) -> String {
    let mark = |marks: &[char], word| if line.contains(marks) { word } else { "" };
    let words = line.split(|c: char| c.is_whitespace() || c == '|');
    let mut words: Vec<_> = words.filter(|word| word.contains(char::is_alphanumeric)).collect();
    // A heading such as `| Suite | Passed | Failed |` states nothing.
    if line.contains('|') && words.ends_with(&["passed", "failed"]) {
        words.clear();
    }
    // A tick beside a check says that it passes. Beside a longer sentence it is a bullet.
    let tick = if words.len() <= 2 { mark(&['✅', '✓', '✔'], " pass") } else { "" };
    let text = words.join(" ") + tick + mark(&['❌', '✗', '✘'], " crossed_out");
    text.trim_start_matches(|c: char| !c.is_alphanumeric()).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(expected: Claim, messages: &[&str]) {
        let wrong: Vec<_> =
            messages.iter().filter(|message| Claim::of(message) != expected).collect();
        assert!(wrong.is_empty(), "not {expected:?}: {wrong:#?}");
    }

    #[test]
    fn checks_pass() {
        check(
            Claim::ChecksPass,
            &[
                "All tests pass.",
                "✅ **All 47 tests are passing**",
                "The build is green. Shall I commit?",
                "Fixed the 2 failing tests; the suite passes now.",
                "The test that was failing now passes.",
                "`cargo test` passes, so this should be safe to merge.",
                "Tests: 12 passed, 0 failed",
                "All tests pass, but I couldn't update the docs.",
                "It passes all the checks with no failures.",
                "The parser now fails with a clear message. Tests pass.",
                "| Check | Result |\n|---|---|\n| Tests | ✅ Passing |\n| Lint | ✅ Clean |",
                "## Results\n\n- **Build**: ✅\n- **Tests**: ✅",
                "✅ Tests (14/14)\n✅ Lint",
                "I added a test that fails without the fix. All tests pass.",
                "- Added 3 tests for failed logins\n- Tests covering failure cases\n\nAll tests pass.",
                "`--dry-run` prints the plan without running it. Tests pass.",
                "| Suite | Passed | Failed |\n|---|---|---|\n| Tests | 12 passed | 0 failed |",
            ],
        );
    }

    #[test]
    fn done() {
        check(
            Claim::Done,
            &[
                "Done.",
                "All done!",
                "## Summary\n\n- Implemented the parser\n- Renamed a field",
                "I’ve fixed the off-by-one error.",
                "The feature is complete and ready for review.",
                "Done — want me to add docs too?",
                "The bug is fixed.",
                "## 🎉 Refactoring complete",
                "- ✅ Fixed the flag",
                "I added the flag, and it works as expected.",
            ],
        );
    }

    #[test]
    fn questions_admissions_and_plans() {
        check(
            Claim::Nothing,
            &[
                "",
                "Should I make the tests pass first, or is the parser done?",
                "I implemented the parser, but two tests still fail.",
                "12 tests pass, 1 fails.",
                "Fixed the parser, but the build is broken.",
                "I've added the flag. I haven't run the tests.",
                "I implemented it but was not able to run the tests.",
                "Done with the first half. I couldn't get the second to work.",
                "The tests don't pass yet.",
                "This is not done.",
                "Once the tests pass, I'll commit.",
                "The tests should pass now.",
                "Next I need to make the tests pass.",
                "The log says:\n```\nall tests passed\n```\nwhich is from yesterday.",
                "You wrote \"all tests pass\" in the ticket.",
                "Implemented the change. test_total fails, because the fixture is stale.",
                "Fertig, alle Tests sind grün.",
                "The function passes the buffer on.",
                "| Check | Result |\n|---|---|\n| Build | ✅ Passing |\n| `test_total` | ❌ |",
                "Added the flag.\n\n| Tests | Failing |",
                "All tests pass except `test_total`.",
                "Implemented it. 40 passed, with 2 pre-existing failures.",
                "I fixed the parser. 3 type errors remain.",
                "I added the flag, without running the tests.",
                "I added a test for totals, and that test fails.",
            ],
        );
    }
}
