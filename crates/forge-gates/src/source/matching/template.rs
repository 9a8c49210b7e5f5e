//! Matches titles that hold placeholders against the titles that a runner filled in.

/// Whether the last title fits the last reported name, and the others fit earlier ones in order.
pub(super) fn fills(titles: &[&str], reported: &[&str]) -> bool {
    let (Some((title, groups)), Some((name, outer))) = (titles.split_last(), reported.split_last())
    else {
        return false;
    };
    let mut outer = outer.iter();
    fits(title, name) && groups.iter().all(|group| outer.any(|name| fits(group, name)))
}

pub(super) fn is_literal(title: &str) -> bool {
    around_placeholder(title).is_none()
}

fn fits(title: &str, name: &str) -> bool {
    let Some((first, mut rest)) = around_placeholder(title) else { return title == name };
    // Names are trimmed, so the space beside a placeholder that came out empty may be gone.
    let Some(mut name) = name.strip_prefix(first).or((name == first.trim()).then_some("")) else {
        return false;
    };
    while let Some((literal, later)) = around_placeholder(rest) {
        let Some((_, after)) = name.split_once(literal.trim()) else { return false };
        (name, rest) = (after, later);
    }
    name.ends_with(rest.trim_start())
}

/// The text before and after the first `${code}`, `$field.name` or `%s`.
fn around_placeholder(title: &str) -> Option<(&str, &str)> {
    title.match_indices(['$', '%']).find_map(|(at, sign)| {
        let rest = &title[at + 1..];
        let after = match sign {
            "%" => rest.strip_prefix(|letter| "sdifjoOpc#$%".contains(letter))?,
            _ if rest.starts_with('{') => after_braces(rest)?,
            _ => {
                Some(rest.trim_start_matches(|it: char| it.is_alphanumeric() || "_.#".contains(it)))
                    .filter(|after| after.len() < rest.len())?
            }
        };
        Some((&title[..at], after))
    })
}

fn after_braces(text: &str) -> Option<&str> {
    let mut depth = 0;
    let end = text.bytes().position(|byte| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    })?;
    Some(&text[end + 1..])
}
