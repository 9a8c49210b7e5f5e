//! The program as it is built. Having this test also makes `cargo test` build it for the end-to-end tests.

use std::process::Command;

#[test]
fn help_needs_no_environment_and_fits_eighty_columns() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_forge")).env_clear().arg("--help").output().unwrap();
    let help = String::from_utf8(output.stdout).unwrap();
    assert!(output.status.success() && help.contains("verify"));
    assert_eq!(help.lines().find(|line| line.chars().count() > 80), None);
}
