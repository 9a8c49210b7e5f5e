//! Cuts a diff into parts that a reviewer can read whole. No line of it is left out.

use std::collections::BTreeSet;

/// A piece of a diff.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub(super) struct Part {
    pub text: String,
    /// The files that it is about, as far as the diff names them.
    pub files: BTreeSet<String>,
}

/// Cuts between files where it can, then between hunks, and then between lines. Each piece of a file
/// has that file's header, which may take a part past `most` bytes.
pub(super) fn cut(diff: &str, most: usize) -> Vec<Part> {
    let is_gits = diff.lines().any(|line| line.starts_with("diff --git "));
    let starts_file = |rest: &str| match rest.split_once('\n') {
        _ if is_gits => rest.starts_with("diff --git "),
        Some((first, more)) => first.starts_with("--- ") && more.starts_with("+++ "),
        None => false,
    };
    let mut parts: Vec<Part> = Vec::new();
    for file in split(diff, starts_file) {
        let (header, hunks) = file.split_at(file.find("\n@@ ").map_or(0, |at| at + 1));
        let name = name(if header.is_empty() { file } else { header });
        for piece in pieces(hunks, most) {
            let size = header.len() + piece.len();
            if parts.last().is_none_or(|part| part.text.len() + size > most) {
                parts.push(Part::default());
            }
            let part = parts.last_mut().expect("there is one by now");
            part.text.extend([header, &piece]);
            part.files.extend(name.map(str::to_owned));
        }
    }
    parts
}

/// Splits before each line at which `starts` holds of the rest.
fn split(text: &str, starts: impl Fn(&str) -> bool) -> Vec<&str> {
    let lines = text.match_indices('\n').map(|(at, _)| at + 1);
    let cuts: Vec<_> = [0]
        .into_iter()
        .chain(lines.filter(|&at| starts(&text[at..])))
        .chain([text.len()])
        .collect();
    cuts.windows(2).map(|pair| &text[pair[0]..pair[1]]).filter(|it| !it.is_empty()).collect()
}

fn pieces(hunks: &str, most: usize) -> Vec<String> {
    let mut pieces: Vec<String> = Vec::new();
    for hunk in split(hunks, |rest| rest.starts_with("@@ ")) {
        match pieces.last_mut() {
            Some(last) if last.len() + hunk.len() <= most => last.push_str(hunk),
            _ => pieces.extend(slices(hunk, most)),
        }
    }
    pieces
}

/// Each slice of a hunk after the first says at which line of the new file it goes on.
fn slices(hunk: &str, most: usize) -> Vec<String> {
    let start =
        hunk.strip_prefix("@@ ").and_then(|rest| rest.split_once('+')?.1.split([',', ' ']).next());
    // The hunk's own first line is counted below, as if it were the line before.
    let mut line =
        start.and_then(|it| it.parse::<usize>().ok()).map_or(1, |it| it.saturating_sub(1));
    let (mut slices, mut rest, mut heading) = (Vec::new(), hunk, String::new());
    while rest.len() > most {
        let room = rest.floor_char_boundary(most);
        let (slice, more) = rest.split_at(rest[..room].rfind('\n').map_or(room, |at| at + 1));
        let stays = |it: &&str| it.ends_with('\n') && !it.starts_with(['-', '\\']);
        line = line.saturating_add(slice.split_inclusive('\n').filter(stays).count());
        slices.push(heading + slice);
        (rest, heading) = (more, format!("@@ continued at line {line} @@\n"));
    }
    slices.push(heading + rest);
    slices
}

fn name(header: &str) -> Option<&str> {
    let after = |mark: &str, side: &str| {
        let path = header.lines().find_map(|line| line.strip_prefix(mark))?.split('\t').next()?;
        let path = path.trim_matches('"');
        (path != "/dev/null").then(|| path.strip_prefix(side).unwrap_or(path))
    };
    let named = || Some(header.lines().next()?.strip_prefix("diff --git ")?.rsplit_once(" b/")?.1);
    after("+++ ", "b/").or_else(|| after("--- ", "a/")).or_else(named)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn file(name: &str, lines: impl Iterator<Item = String>) -> String {
        let header = format!("diff --git a/{name} b/{name}\n--- a/{name}\n+++ b/{name}\n");
        header + "@@ -0,0 +1,9 @@\n" + &String::from_iter(lines.map(|line| format!("+{line}\n")))
    }

    #[test]
    fn a_long_file_goes_on_under_its_header_at_the_right_line() {
        let diff = file("big", (1..=30).map(|n| format!("line {n}")))
            + "diff --git a/logo.png b/logo.png\nBinary files differ\n";
        let parts = cut(&diff, 200);
        let second = "+++ b/big\n@@ continued at line 22 @@\n+line 22\n";
        assert!(parts[1].text.contains(second), "{parts:?}");
        assert!(parts.last().unwrap().files.contains("logo.png"));
        assert_eq!(cut(&diff, 1000)[0].text, diff);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn every_changed_character_is_in_one_part_of_bounded_size(
            files in prop::collection::vec(prop::collection::vec("é{0,150}", 0..12), 1..6),
        ) {
            let diff = String::from_iter(files.into_iter().map(|lines| file("f", lines.into_iter())));
            let parts = cut(&diff, 200);
            let kept: usize = parts.iter().map(|part| part.text.matches('é').count()).sum();
            prop_assert_eq!(kept, diff.matches('é').count());
            prop_assert!(parts.iter().all(|part| part.text.len() < 280 && part.files.contains("f")));
        }
    }
}
