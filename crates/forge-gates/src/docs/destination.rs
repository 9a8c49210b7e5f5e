//! Follows a link to a file and an anchor, as GitHub and the tools that make sites would.

use std::borrow::Cow;

use super::page::{Form, Mention};
use super::tree::{ancestors, extension, join, parent, relative};
use super::{Genre, Kind, Page, Survey, Suspect, anchor, names};

/// What a site adds to an address to find its page.
const ENDINGS: [&str; 9] = [
    ".md",
    ".mdx",
    ".rst",
    ".ipynb",
    "/index.md",
    "/index.mdx",
    "/index.rst",
    "/README.md",
    "/_index.md",
];

/// A link's destination, in parts.
struct Address<'a> {
    /// What stands before the path: the repository's address, or a slash.
    prefix: &'a str,
    /// As it is written.
    written: &'a str,
    path: Cow<'a, str>,
    fragment: Option<&'a str>,
}

impl Survey<'_> {
    /// Judges a link, and adds the file that it leads to.
    pub(super) fn link(
        &self,
        page: &Page,
        mention: &Mention,
        is_site: bool,
        targets: &mut Vec<String>,
    ) -> Option<Suspect> {
        let address = self.address(&page.text[mention.span.clone()], mention.form)?;
        let is_site = is_site && address.prefix.len() <= 1;
        if address.prefix.is_empty()
            && (page.is_part() || (address.written.is_empty() && page.headings.is_empty()))
        {
            return None;
        }
        if address.written.is_empty() && address.prefix.is_empty() {
            return self.anchor(page, mention, page, address.fragment?);
        }
        let places = self.places(page, &address, is_site)?;
        let Some(file) = self.find(&places, &address) else {
            return self.dead(page, mention, &address, &places, is_site);
        };
        let target = self.pages.get(file.as_str());
        targets.extend((file != page.file.as_str()).then_some(file));
        self.anchor(page, mention, target?, address.fragment?)
    }

    /// The parts of a destination within the project.
    fn address<'t>(&self, text: &'t str, form: Form) -> Option<Address<'t>> {
        let (rest, fragment) =
            text.split_once('#').map_or((text, None), |(rest, it)| (rest, Some(it)));
        let rest = rest.split('?').next()?;
        let written = match rest.strip_prefix("https://") {
            Some(url) => {
                let remote = self.tree.remote.as_deref()?;
                let url = url
                    .get(..remote.len())?
                    .eq_ignore_ascii_case(remote)
                    .then(|| &url[remote.len()..])?;
                let view = ["/blob/", "/tree/", "/raw/", "/-/blob/", "/-/tree/"]
                    .iter()
                    .find_map(|it| url.strip_prefix(it))?;
                ["main/", "master/", "HEAD/"].iter().find_map(|it| view.strip_prefix(it))?
            }
            None if rest.contains(':') || rest.starts_with("//") || rest.starts_with("www.") => {
                return None;
            }
            None => rest.strip_prefix('/').unwrap_or(rest),
        };
        // An import is no URL: Claude Code undoes `\ ` in it, and nothing else.
        let path =
            if form == Form::Import { written.replace("\\ ", " ").into() } else { decode(written) };
        let is_pattern = text.contains(['{', '<', '$', '*', '|', '…', '@', '~', '^'])
            || path.contains('\\')
            || text.contains("...");
        (!is_pattern).then(|| Address {
            prefix: &rest[..rest.len() - written.len()],
            written,
            path,
            fragment,
        })
    }

    /// Where it may lead, the likeliest first. `None` if that is out of the project.
    fn places(&self, page: &Page, address: &Address<'_>, is_site: bool) -> Option<Vec<String>> {
        let (folder, path) = (page.folder(), &*address.path);
        let mut places = vec![join(if address.prefix.is_empty() { folder } else { "" }, path)?];
        if self.tree.has(&places[0]) {
            return Some(places);
        }
        let is_memory = matches!(page.genre, Genre::Index | Genre::Note);
        // A registry shows a package's README with its links led from the repository's root.
        let is_listing = || {
            page.file.ends_with("README.md")
                && !path.starts_with('.')
                && self.tree.has(&format!("{folder}/package.json"))
        };
        if address.prefix == "/" {
            places.extend(self.tree.ending(&places[0]).map(str::to_owned));
            places.extend(ancestors(folder).filter_map(|it| join(it, path)));
            places.extend(
                format!("/{path}").strip_prefix(self.tree.root).and_then(|it| join("", it)),
            );
        } else if is_site {
            // A page may be served as a folder, and a translation falls back on the original.
            let own = page.file.with_extension("");
            places.extend(
                join(own.as_str(), path).filter(|_| !matches!(extension(path), Some("md" | "mdx"))),
            );
            places.extend(
                ancestors(folder)
                    .filter(|_| !path.starts_with("../"))
                    .filter_map(|it| join(it, path)),
            );
            places.extend(places[0].ends_with(".md").then(|| format!("{}x", places[0])));
            let is_language = |part: &&str| {
                part.len() == 2 || (part.len() <= 7 && part.find(['-', '_']) == Some(2))
            };
            if let Some(language) = folder.split('/').find(is_language) {
                let own = format!("/{}", places[0]);
                places.extend(
                    ["/en/", "/"]
                        .map(|it| own.replacen(&format!("/{language}/"), it, 1)[1..].to_owned()),
                );
            }
        } else if is_memory || folder.starts_with('.') || is_listing() {
            places.extend(join("", path));
        }
        Some(places)
    }

    fn find(&self, places: &[String], address: &Address<'_>) -> Option<String> {
        let as_page = |place| spellings(place).skip(1).find(|it| self.tree.has(it));
        places.iter().find_map(|place| match self.tree.has(place) {
            true if address.fragment.is_none() || extension(place).is_some() => Some(place.clone()),
            true => as_page(place).or(Some(place.clone())),
            false => as_page(place),
        })
    }

    fn dead(
        &self,
        page: &Page,
        mention: &Mention,
        address: &Address<'_>,
        places: &[String],
        is_site: bool,
    ) -> Option<Suspect> {
        let (place, path) = (&places[0], &*address.path);
        let mut candidates =
            places.iter().flat_map(|place| spellings(place).map(move |it| (place, it)));
        let lost = candidates
            .find_map(|(place, file)| Some((file == *place, self.history.path(&file, self.tree)?)));
        // A site may make any such address, or redirect it.
        let is_route = (is_site || address.prefix == "/")
            && matches!(extension(path), None | Some("html" | "xml" | "txt"));
        let is_word =
            extension(path).is_none() && !path.contains('/') && !path.starts_with("LICEN");
        let is_host = path
            .split('/')
            .next()
            .and_then(extension)
            .is_some_and(|it| matches!(it, "com" | "org" | "io" | "dev"));
        let is_rustdoc = !is_site && extension(path) == Some("html");
        let is_doubtful = is_route
            || is_word
            || is_host
            || is_rustdoc
            || names::is_placeholder(path)
            || (is_site && address.prefix == "/");
        let is_hosted =
            place.starts_with(['.']) && path.starts_with("../") && extension(path).is_none()
                || ["issues", "pulls", "wiki", "releases", "actions", "discussions"]
                    .contains(&place.split('/').next()?);
        let is_example =
            || page.line(mention).trim_start_matches(['-', '*', ' ']).starts_with("Example:");
        // A site's build may add whole folders, such as a reference or notebooks.
        let is_built = is_site
            && !self.tree.has(parent(place))
            && (self.tree.namesake(place).is_none() || extension(path) == Some("ipynb"));
        if lost.is_none() && (is_built || is_doubtful || is_hosted || is_example()) {
            return None;
        }
        let is_literal = lost.as_ref().is_none_or(|(is_literal, _)| *is_literal);
        let loss = lost.map(|(_, loss)| loss);
        // A file that only has the same name may be any other.
        let is_import = mention.form == Form::Import;
        let now = (loss.as_ref().and_then(|it| it.successor.clone()))
            .or_else(|| self.tree.in_other_case(place).map(str::to_owned))
            .or_else(|| {
                Some(decode(place).into_owned()).filter(|it| is_import && self.tree.has(it))
            })
            .filter(|it| !is_import || !it.contains(['#', '\\']));
        let mut span = mention.span.clone();
        span.start += address.prefix.len();
        span.end = span.start + address.written.len();
        let respell = |now: &String| {
            let is_from_root =
                !address.prefix.is_empty() || page.file.is_absolute() != now.starts_with('/');
            let path = if is_from_root { now.clone() } else { relative(page.folder(), now) };
            let dot = if address.written.starts_with("./") && !path.starts_with("../") {
                "./"
            } else {
                ""
            };
            let slash = if address.written.ends_with('/') { "/" } else { "" };
            let path = if is_import { path.replace(' ', "\\ ") } else { encode(&path) };
            format!("{dot}{path}{slash}")
        };
        let verb = if is_import { "imports" } else { "links to" };
        let fate = loss.as_ref().map_or("does not exist".into(), |it| it.fate("moved to"));
        let message = format!("{verb} `{}`, which {fate}", address.written);
        let fix =
            now.as_ref().filter(|_| is_literal && !(is_site && address.prefix == "/")).map(respell);
        let suspect = Suspect::new(page, &mention.span, Kind::Link, message).fixed(span, fix);
        // A site's settings name the pages that it makes or redirects.
        let is_made = is_route || (is_site && loss.is_none());
        let word =
            is_made.then(|| path.trim_start_matches(['.', '/']).trim_end_matches('/').to_owned());
        Some(Suspect { path: Some(place.clone()), word, ..suspect.lost(loss) })
    }

    fn anchor(
        &self,
        page: &Page,
        mention: &Mention,
        target: &Page,
        written: &str,
    ) -> Option<Suspect> {
        let (fragment, file) = (decode(written), target.file.as_str());
        if target.may_have(
            &fragment,
            self.tree.is_in_site(file) || self.tree.is_in_site(page.file.as_str()),
        ) {
            return None;
        }
        let loss = self
            .history
            .heading(file, &anchor::letters(&fragment), |it| target.slugs().any(|own| own == it));
        let now = loss
            .as_ref()
            .and_then(|it| it.successor.clone())
            .or_else(|| target.nearest_anchor(&fragment));
        let place = if target.file == page.file { "this page" } else { file };
        let message = format!("links to `#{written}`, but {place} has no such section");
        let span = mention.span.end - written.len()..mention.span.end;
        Some(Suspect::new(page, &mention.span, Kind::Anchor, message).lost(loss).fixed(span, now))
    }
}

/// Judges `[text][label]` with no definition, which may as well be an index or a path into Rust's docs.
pub(super) fn label(page: &Page, mention: &Mention) -> Option<Suspect> {
    let (text, label) = page.text[mention.span.clone()].rsplit_once("][")?;
    let label = label.trim_end_matches(']');
    let stands_apart = !page.text[..mention.span.start]
        .ends_with(|c: char| !c.is_whitespace() && !"(*_".contains(c));
    let is_label = !label.contains(['.', ':', '`', '"', '\'', '^'])
        && text.len() > 3
        && text.contains(char::is_alphabetic);
    let message = format!("links to `[{label}]`, which is not defined");
    (stands_apart
        && is_label
        && page.text.contains("]: ")
        && !page.text.contains(&format!("[{label}]:")))
    .then(|| Suspect::new(page, &mention.span, Kind::Link, message))
}

/// A place as it stands, and then each file that a site may show there.
fn spellings(place: &str) -> impl Iterator<Item = String> {
    let stem = place.strip_suffix(".html").unwrap_or(place);
    let is_page = extension(stem).is_none_or(|it| !matches!(it, "md" | "mdx" | "png" | "svg"));
    let pages = ENDINGS.iter().filter(move |_| is_page).map(move |it| {
        format!("{stem}{}", it.trim_start_matches(if stem.is_empty() { '/' } else { ' ' }))
    });
    std::iter::once(place.to_owned()).chain(pages)
}

fn decode(text: &str) -> Cow<'_, str> {
    let Some((first, rest)) = text.split_once('%') else { return text.into() };
    let unescape = |part: &str| match part.get(..2).and_then(|it| u8::from_str_radix(it, 16).ok()) {
        Some(byte) => [&[byte], &part.as_bytes()[2..]].concat(),
        None => [b"%", part.as_bytes()].concat(),
    };
    let bytes = Vec::from_iter(first.bytes().chain(rest.split('%').flat_map(unescape)));
    String::from_utf8_lossy(&bytes).into_owned().into()
}

/// Escapes what would end a Markdown link, or its path.
fn encode(path: &str) -> String {
    let escape =
        |c: char| if " ()#?%\"".contains(c) { format!("%{:02X}", c as u8) } else { c.into() };
    path.chars().map(escape).collect()
}
