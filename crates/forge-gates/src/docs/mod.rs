//! Finds what is stale, repeated or too long in a project's docs, and sorts each file by what it needs.
//!
//! A [`Survey`] of pages, files and history raises [`Suspect`]s. Whoever can read the project then looks
//! for what would clear each, and [`Scan::of`] sorts what is left.

mod anchor;
mod destination;
mod excess;
mod finding;
mod genre;
mod history;
mod names;
mod page;
mod scripts;
mod search;
mod sorting;
#[cfg(test)]
mod tests;
mod tree;

use std::collections::BTreeMap;

pub use self::finding::{Finding, Fix, Kind, Sightings, Suspect, mend};
pub use self::genre::{Genre, MEMORY_INDEX};
pub use self::history::{History, Loss, Reader, SOURCES};
use self::page::{Form, Mention};
pub use self::page::{Page, SWITCH};
pub use self::scripts::Scripts;
pub use self::search::Search;
pub use self::sorting::{Action, Entry, Scan};
pub use self::tree::Tree;

/// All that docs are held against.
#[derive(Debug)]
pub struct Survey<'a> {
    pages: BTreeMap<&'a str, &'a Page>,
    tree: &'a Tree<'a>,
    history: &'a History,
    scripts: &'a Scripts,
}

/// What one page's references came to.
#[derive(Debug, Clone, Default)]
pub struct Reading {
    /// Those that seem to lead nowhere.
    pub suspects: Vec<Suspect>,
    /// How many lead somewhere, or may.
    sound: usize,
    /// The other files that it links to.
    targets: Vec<String>,
    /// Whether a site may show it, with no link from any other doc.
    is_on_site: bool,
}

impl<'a> Survey<'a> {
    /// A survey of these pages.
    pub fn new(
        pages: impl IntoIterator<Item = &'a Page>,
        tree: &'a Tree<'a>,
        history: &'a History,
        scripts: &'a Scripts,
    ) -> Self {
        let pages = pages.into_iter().map(|page| (page.file.as_str(), page)).collect();
        Self { pages, tree, history, scripts }
    }

    /// Follows each reference of a page.
    pub fn read(&self, page: &Page) -> Reading {
        let is_site = self.tree.is_in_site(page.file.as_str());
        let mut reading = Reading { is_on_site: is_site, ..Reading::default() };
        for mention in &page.mentions {
            let suspect = match mention.form {
                Form::Link | Form::Import => {
                    self.link(page, mention, is_site, &mut reading.targets)
                }
                _ if page.genre == Genre::Record => None,
                Form::Label => destination::label(page, mention).filter(|_| !is_site),
                Form::Path => self.path(page, mention),
                Form::Symbol => self.symbol(page, mention),
                Form::Script(runner) => self.script(page, mention, runner),
            };
            match suspect.filter(|_| page.is_checked_at(mention.span.start)) {
                Some(suspect) => reading.suspects.push(suspect),
                None => reading.sound += 1,
            }
        }
        reading
    }

    /// The same for a rewrite, in which a name that the earlier text lacked must be shown to exist.
    pub fn read_rewritten(&self, page: &Page, earlier: &str) -> Reading {
        let mut reading = self.read(page);
        for Mention { form, span, .. } in &page.mentions {
            let name = &page.text[span.clone()];
            let doubt = |kind| Suspect::new(page, span, kind, format!("`{name}` does not exist"));
            let path = name.trim_start_matches("./").trim_end_matches('/');
            reading.suspects.extend(match form {
                _ if earlier.contains(name) => None,
                Form::Path if self.tree.ending(path).is_none() => Some(Suspect {
                    word: Some(name.into()),
                    path: tree::join(page.folder(), path),
                    ..doubt(Kind::Path)
                }),
                Form::Symbol => Some(Suspect { word: Some(name.into()), ..doubt(Kind::Symbol) }),
                Form::Script(runner) if !self.has_script(*runner, name) => {
                    Some(doubt(Kind::Script))
                }
                _ => None,
            });
        }
        reading
    }
}
