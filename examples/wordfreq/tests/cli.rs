//! Runs the built program.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

fn wordfreq() -> Command {
    Command::new(env!("CARGO_BIN_EXE_wordfreq"))
}

fn draft(name: &str, text: &str) -> PathBuf {
    let file = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
    fs::write(&file, text).unwrap();
    file
}

fn stdout(command: &mut Command) -> String {
    String::from_utf8(command.output().unwrap().stdout).unwrap()
}

// REQ-003
#[test]
fn prints_ten_words_unless_told_otherwise() {
    let file = draft("twelve.txt", "a b c d e f g h i j k l");
    assert_eq!(stdout(wordfreq().arg(&file)).lines().count(), 10);
    assert_eq!(stdout(wordfreq().args(["--top", "2"]).arg(&file)).lines().count(), 2);
}

// REQ-003
#[test]
fn a_limit_must_be_a_number() {
    let output = wordfreq().args(["--top", "many"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("--top needs"));
}

// REQ-004
#[test]
fn a_file_and_standard_input_give_the_same() {
    let file = draft("same.txt", "echo echo");
    assert_eq!(stdout(wordfreq().arg(&file)), "2\techo\n");
    assert_eq!(stdout(wordfreq().stdin(File::open(&file).unwrap())), "2\techo\n");
}

// REQ-004
#[test]
fn a_missing_file_is_named() {
    let output = wordfreq().arg("missing.txt").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8_lossy(&output.stderr).contains("missing.txt"));
}
