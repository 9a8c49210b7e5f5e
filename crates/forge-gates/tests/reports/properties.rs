//! Promises that hold for any input, tried on spliced fixtures and jumbled commands.

use forge_gates::report::{Scripts, instrument, read_file};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use super::support::{FIXTURES, read_output};

/// Stretches of real reports with noise between them, to reach states that noise alone never would.
fn spliced() -> impl Strategy<Value = String> {
    let stretch = (select(FIXTURES), 0..4000usize, 0..4000usize, "(?s).{0,4}|\n {0,9}").prop_map(
        |((_, text), skip, take, noise)| {
            let skip = if skip % 3 == 0 { 0 } else { skip % text.len() };
            text.chars().skip(skip).take(take).chain(noise.chars()).collect::<String>()
        },
    );
    prop::collection::vec(stretch, 1..5).prop_map(|stretches| stretches.concat())
}

fn command() -> impl Strategy<Value = String> {
    let words = "cargo nextest run test go -C npm pnpm yarn npx node --test jest vitest pytest python \
        -m -q -- --json --outputFile --reporter --bail if A=1 && || | ; ( ) > ' \" $( \\ # é \n";
    let word = (select(words.split(' ').collect::<Vec<_>>()), select(&[" ", " ", " ", ""][..]));
    prop::collection::vec(word, 0..9)
        .prop_map(|words| words.iter().flat_map(|it| [it.0, it.1]).collect())
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_reads_and_merges_with_itself_unchanged(text in spliced()) {
        for report in read_file(&text).into_iter().chain([read_output(&text)]) {
            let mut merged = report.clone();
            merged.merge(report.clone());
            prop_assert_eq!(merged.tests.len(), report.tests.len());
            prop_assert_eq!(merged.problems, report.problems);
        }
    }

    #[test]
    fn any_command_is_rewritten_or_reached_by_environment(command in command(), script in command()) {
        let makefile = format!("test:\n\t{script}");
        let scripts = Scripts { package: [("test".to_owned(), script)].into(), makefile };
        let run = instrument(&command, &scripts, "/r".into());
        prop_assert!(run.command != command || !run.env.is_empty());
    }
}
