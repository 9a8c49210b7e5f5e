//! Takes what looks like a credential out of text that is about to be stored.

/// What stands in its place.
pub const REDACTED: &str = "<redacted>";

const PREFIXES: [&str; 16] = [
    "sk-",
    "sk_live",
    "sk_test",
    "rk_live",
    "ghp_",
    "gho_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xoxb-",
    "xoxp-",
    "AKIA",
    "AIza",
    "eyJ",
    "whsec_",
];
/// No token with one of those prefixes is shorter.
const ISSUED_BYTES: usize = 12;
const NAMES: [&str; 9] =
    ["token", "secret", "password", "passwd", "pwd", "passphrase", "key", "credential", "auth"];

/// Programs, and their options that take a password. That of `curl` follows a user and a colon.
const OPTIONS: [(&[&str], &[&str]); 6] = [
    (&["curl"], &["-u", "-U", "--user", "--proxy-user"]),
    (
        &[
            "mysql",
            "mysqldump",
            "mysqladmin",
            "mysqlimport",
            "mysqlcheck",
            "mysqlsh",
            "mariadb",
            "mariadb-dump",
            "mariadb-admin",
        ],
        &["-p"],
    ),
    (&["mongo", "mongosh", "mongodump", "mongorestore"], &["-p", "--password"]),
    (&["sshpass"], &["-p"]),
    (&["login"], &["-p", "--password"]),
    (&["redis-cli"], &["-a", "--pass"]),
];

/// The same text with each secret replaced. White space is kept.
pub fn redact(text: &str) -> String {
    redact_except(text, &[])
}

/// The parts of a text that [`redact`] takes out.
pub fn found(text: &str) -> Vec<&str> {
    let clean = redact(text);
    let mut kept = clean.split(REDACTED);
    let mut rest = text.strip_prefix(kept.next().unwrap_or_default()).unwrap_or_default();
    let secret = |next: &str| {
        let end = if next.is_empty() { rest.len() } else { rest.find(next)? };
        let secret = &rest[..end];
        rest = &rest[end + next.len()..];
        Some(secret)
    };
    kept.map_while(secret).filter(|secret| !secret.is_empty()).collect()
}

/// [`redact`], less some words that are known to be no secret.
pub fn redact_except(text: &str, public: &[&str]) -> String {
    let public = [public, &named_digests(text)].concat();
    let (mut clean, mut is_announced) = (String::new(), false);
    for piece in redact_options(text).split_inclusive(char::is_whitespace) {
        let word = piece.trim_end();
        let bare = word.trim_matches(|c: char| !c.is_alphanumeric());
        if is_announced && could_be_one(bare) {
            clean.push_str(&word.replacen(bare, REDACTED, 1));
        } else {
            clean.push_str(&redact_word(word, &public));
        }
        clean.push_str(&piece[word.len()..]);
        let leads_on = is_announced && matches!(bare, "" | "is" | "was" | "to");
        let is_scheme = ["bearer", "basic"].iter().any(|it| bare.eq_ignore_ascii_case(it));
        is_announced = leads_on || is_scheme || names_one(bare);
    }
    clean
}

/// The words of a text that have the form of a commit's name or another digest.
pub fn digests(text: &str) -> impl Iterator<Item = &str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric());
    words.filter(|word| word.len() >= 16 && word.bytes().all(|byte| byte.is_ascii_hexdigit()))
}

/// Those that the text itself shows to be such. Many keys have the same form.
fn named_digests(text: &str) -> Vec<&str> {
    const SIGNS: &str = " bisect checkout checksum commit commits digest hash md5 pin pinned rev \
        revert revision sha sha1 sha256 sha512 ";
    let found = Vec::from_iter(digests(text));
    let words = || text.split(|c: char| !c.is_ascii_alphanumeric()).map(str::to_lowercase);
    let is_named = !found.is_empty()
        && words().any(|word| crate::terms::is_among(&word, SIGNS))
        && !words().any(|word| names_one(&word) || matches!(&*word, "bearer" | "authorization"));
    if is_named { found } else { Vec::new() }
}

/// The same for a name or a title, where `TestSha256Digests` is no secret: only tokens that start as
/// their issuers make them are replaced.
pub fn redact_issued(text: &str) -> String {
    if text.len() < ISSUED_BYTES {
        return text.to_owned();
    }
    replace_runs(text, |run| {
        is_issued(run) && run.contains(|c: char| !matches!(c, 'a'..='z' | '-' | '_'))
    })
}

/// Replaces the passwords that only the program before them shows to be such.
fn redact_options(text: &str) -> String {
    let (mut clean, mut copied, mut end) = (String::new(), 0, 0);
    let mut command = None;
    for piece in text.split_inclusive(char::is_whitespace) {
        let (start, word) = (end, piece.trim_end());
        end += piece.len();
        if start < copied {
            continue;
        }
        let name = word.rsplit(['/', '`', '(', '"', '\'']).next().unwrap_or_default();
        if let Some((program, options)) = command
            && let Some(secret) = password(program, options, word, &text[start..])
        {
            clean.extend([&text[copied..start + secret.start], REDACTED]);
            copied = start + secret.end;
            command = command.filter(|_| program != "sshpass");
        } else if let Some((programs, options)) = OPTIONS.iter().find(|it| it.0.contains(&name))
            && command.is_none()
        {
            command = Some((programs[0], *options));
        }
        if word.ends_with([';', '|', '&']) || (piece.ends_with('\n') && word != "\\") {
            command = None;
        }
    }
    clean + &text[copied..]
}

/// Where the password is in `text`, if `word`, with which it starts, is an option that takes one.
fn password(
    program: &str,
    options: &[&str],
    word: &str,
    text: &str,
) -> Option<std::ops::Range<usize>> {
    let is_cluster = program == "curl"
        && word
            .strip_prefix('-')
            .and_then(|it| it.strip_suffix('u'))
            .is_some_and(|it| it.chars().all(|c| c.is_ascii_alphabetic()));
    let takes = |option: &&str| {
        word.strip_prefix(option)
            .is_some_and(|rest| option.len() == 2 || rest.is_empty() || rest.starts_with('='))
    };
    let option = options.iter().copied().find(takes).or(is_cluster.then_some(word))?;
    // A bare `mysql -p` asks for the password.
    if program == "mysql" && word == option {
        return None;
    }
    let rest = text[option.len()..].trim_start_matches([' ', '\t', '=']);
    let (mut quote, mut length) = (None, rest.len());
    for (at, c) in rest.char_indices() {
        if c == '\n' || (quote.is_none() && (c.is_whitespace() || c == '`')) {
            length = at;
            break;
        } else if quote == Some(c) {
            quote = None;
        } else if quote.is_none() && matches!(c, '"' | '\'') {
            quote = Some(c);
        }
    }
    let value = &rest[..length];
    let value = if program == "curl" { value.split_once(':')?.1 } else { value };
    let inner = value.trim_start_matches(['"', '\'']);
    let start = text.len() - rest.len() + length - inner.len();
    let secret = inner.trim_end_matches(['"', '\'', ';']);
    let is_ports = secret
        .split_once(':')
        .is_some_and(|(a, b)| [a, b].iter().all(|it| it.parse::<u16>().is_ok()));
    (!secret.is_empty() && !secret.starts_with('$') && !is_ports)
        .then_some(start..start + secret.len())
}

/// Whether a variable or a field of this name holds a secret.
pub fn names_one(name: &str) -> bool {
    let name = name.trim_end_matches(['"', '\'', 's', 'S']).to_ascii_lowercase();
    NAMES.iter().any(|ending| name.ends_with(ending))
}

/// Whether the word after "token" is its value, and not more of the sentence.
fn could_be_one(word: &str) -> bool {
    word.len() >= 6 && word.contains(char::is_numeric)
}

fn redact_word(word: &str, public: &[&str]) -> String {
    if let Some((scheme, rest)) = word.split_once("://")
        && let Some((_, host)) = rest.rsplit_once('@').filter(|(user, _)| !user.contains('/'))
    {
        return format!("{scheme}://{REDACTED}@{}", redact_word(host, public));
    }
    for (at, sign) in word.match_indices(['=', ':']) {
        let value = word[at + 1..].trim_matches(['"', '\'', '`', ',', '.', ')']);
        let is_value = could_be_one(value) || (sign == "=" && value.len() >= 6);
        if is_value && !value.starts_with(['$', '<', '{']) && names_one(&word[..at]) {
            return format!("{}{REDACTED}", redact_runs(&word[..=at], public));
        }
    }
    redact_runs(word, public)
}

fn redact_runs(word: &str, public: &[&str]) -> String {
    let is_random = |part: &str| {
        let digits = part.bytes().filter(u8::is_ascii_digit).count();
        part.len() >= 16 && digits >= 2 && digits < part.len()
    };
    replace_runs(word, |run| {
        is_issued(run)
            || run.split(['-', '_']).any(|part| is_random(part) && !public.contains(&part))
    })
}

fn is_issued(run: &str) -> bool {
    run.len() >= ISSUED_BYTES && PREFIXES.iter().any(|it| run.starts_with(it))
}

fn replace_runs(text: &str, is_secret: impl Fn(&str) -> bool) -> String {
    let is_inner = |c: char| c.is_ascii_alphanumeric() || matches!(c, '-' | '_' | '+');
    let mut clean = String::with_capacity(text.len());
    for piece in text.split_inclusive(|c| !is_inner(c)) {
        let run = piece.trim_end_matches(|c| !is_inner(c));
        clean.extend([if is_secret(run) { REDACTED } else { run }, &piece[run.len()..]]);
    }
    clean
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn credentials_go_and_prose_stays() {
        let text = "curl -H 'Authorization: Bearer abc123def' https://bob:hunter@example.com/a?api_key=swordfish\n\
            GITHUB_TOKEN=$TOKEN, not ghp_madeUpForThisTest or 9f86d081884c7d659a2feaa0c55ad015.\n\
            The password is tr0ub4dor; the token expired in tests/test_primary_key_2.py";
        insta::assert_snapshot!(redact(text), @"
        curl -H 'Authorization: Bearer <redacted>' https://<redacted>@example.com/a?api_key=<redacted>
        GITHUB_TOKEN=$TOKEN, not <redacted> or <redacted>.
        The password is <redacted>; the token expired in tests/test_primary_key_2.py
        ");
    }

    proptest::proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_token_goes_from_any_text(before in "\\PC{0,30}", token in "ghp_[A-Za-z0-9]{36}", after in "\\PC{0,30}") {
            let clean = redact(&format!("{before} {token} {after}"));
            assert!(!clean.contains(&token), "{clean}");
        }
    }

    #[test]
    fn a_digest_stays_only_where_it_is_known_to_be_one() {
        const HEX: &str = "9f86d081884c7d659a2feaa0c55ad015a3bf4f1b";
        for text in
            ["Never revert HEX", "Pin actions/cache@HEX", "Pull a@sha256:HEX", "a/commit/HEX"]
        {
            let text = text.replace("HEX", HEX);
            assert_eq!(redact(&text), text);
        }
        for text in ["Send HEX", "Never commit the API key, HEX", "Pin it with Bearer HEX"] {
            assert_eq!(redact(&text.replace("HEX", HEX)), text.replace("HEX", REDACTED));
        }
        assert_eq!(redact_except(HEX, &[HEX]), HEX);
    }

    #[test]
    fn a_password_in_an_option_goes() {
        for text in [
            "curl -u admin:SECRET x",
            "curl -s \\\n --user admin:SECRET",
            "`curl --user=admin:SECRET`",
            "curl -su 'admin:SECRET' x",
            "curl -uadmin:SECRET",
            "/usr/bin/mysql -u root -pSECRET db",
            "mysqldump -p'SECRET' db",
            "sshpass -p SECRET ssh -p 22 x",
        ] {
            let clean = text.replace("SECRET", REDACTED);
            assert_eq!(redact(text), clean);
            assert_eq!(redact(&clean), clean);
        }
        assert_eq!(redact("mysql -p'two words' db"), "mysql -p'<redacted>' db");
        for text in [
            "mkdir -p x",
            "docker run -u 1000:1000",
            "mysql -p db",
            "curl -u me:$PASS",
            "curl x && docker run -u 1000:1000",
            "mysql db; cp -pr a b",
        ] {
            assert_eq!(redact(text), text);
        }
    }
}
