//! Walks a body for the assertions that can be reached and can fail, following calls to helpers
//! in the same file. Each language says what its assertions look like; the rest is shared.

use std::collections::HashMap;

use super::code::{Code, Tokens};
use super::flow::{Flow, is_silenced};
use super::language::Language;
use super::lexer::Kind;
use super::sight::{Sight, asserting_call};
use super::truth::Body;
use super::{Marker, go, javascript, python, rust};

/// Where an assertion is.
#[derive(Clone)]
pub(super) struct Site {
    pub span: Tokens,
    /// The part that says what must hold, without the failure message.
    pub subject: Tokens,
}

impl Site {
    pub fn whole(span: Tokens) -> Self {
        Self { subject: span.clone(), span }
    }
}

/// An assertion and, if it is a call to a helper, those that the helper makes.
pub(super) struct Reach {
    pub site: Site,
    pub inner: Vec<Site>,
}

/// The functions of one file that its tests may call.
pub(super) struct Helpers<'a> {
    code: &'a Code<'a>,
    /// The names under which this file's functions receive the runner's handle, as Go's `t`.
    pub handles: Vec<&'a str>,
    /// Each definition's name and body. A call is not resolved further than to its name.
    pub definitions: Vec<(usize, Tokens)>,
    /// Built on first use, since most files have no test that is kept.
    by_name: HashMap<&'a str, Vec<Tokens>>,
    /// One bit for each length and first letter in `by_name`, which spares most look-ups.
    initials: [u64; 32],
    verdicts: HashMap<&'a str, bool>,
    insides: HashMap<&'a str, Vec<Site>>,
}

/// What one body holds, before calls to helpers are followed.
#[derive(Default)]
struct Findings<'a> {
    /// Each with the helper on which it depends, if it is a call to one.
    sites: Vec<(Site, Option<&'a str>)>,
    skips: Vec<(usize, Marker)>,
}

impl<'a> Helpers<'a> {
    pub fn new(code: &'a Code<'a>) -> Self {
        let (handles, definitions, by_name, initials, verdicts, insides) = Default::default();
        Self { code, handles, definitions, by_name, initials, verdicts, insides }
    }

    pub fn define(&mut self, name: usize, body: Tokens) {
        self.definitions.push((name, body));
    }

    /// The assertions in a body, and the places where it skips itself.
    pub fn read(&mut self, body: Tokens) -> (Vec<Reach>, Vec<(usize, Marker)>) {
        for (name, body) in self.definitions.drain(..) {
            let name = self.code.text(name);
            let (length, letter) = initial(name);
            self.initials[length] |= letter;
            self.by_name.entry(name).or_default().push(body);
        }
        let Findings { sites, skips } = self.scan(body);
        let reach = |(site, helper): (Site, Option<&'a str>)| match helper {
            None => Some(Reach { site, inner: Vec::new() }),
            Some(helper) => {
                self.asserts(helper).then(|| Reach { site, inner: self.inside(helper) })
            }
        };
        (sites.into_iter().filter_map(reach).collect(), skips)
    }

    /// The first assertions that a helper makes, itself or through others.
    fn inside(&mut self, helper: &'a str) -> Vec<Site> {
        const MOST: usize = 32;
        if !self.insides.contains_key(helper) {
            let (mut reached, mut found, mut next) = (vec![helper], Vec::new(), 0);
            while let Some(&name) = reached.get(next).filter(|_| next < MOST) {
                next += 1;
                let bodies = self.bodies(name).unwrap_or_default().iter();
                for (site, callee) in bodies.flat_map(|body| self.scan(body.clone()).sites) {
                    match callee {
                        Some(callee) => {
                            reached.extend((!reached.contains(&callee)).then_some(callee))
                        }
                        None => found.push(site),
                    }
                }
            }
            found.truncate(MOST);
            self.insides.insert(helper, found);
        }
        self.insides[helper].clone()
    }

    fn bodies(&self, name: &str) -> Option<&[Tokens]> {
        let (length, letter) = initial(name);
        (self.initials[length] & letter != 0)
            .then(|| self.by_name.get(name))
            .flatten()
            .map(Vec::as_slice)
    }

    fn asserts(&mut self, helper: &'a str) -> bool {
        if let Some(&verdict) = self.verdicts.get(helper) {
            return verdict;
        }
        // Each helper is presumed not to assert from when it is reached, which ends cycles.
        self.verdicts.insert(helper, false);
        let mut reached = vec![helper];
        let mut next = 0;
        while let Some(&name) = reached.get(next) {
            next += 1;
            let bodies = self.bodies(name).unwrap_or_default().iter();
            let sites: Vec<_> = bodies.flat_map(|body| self.scan(body.clone()).sites).collect();
            for (_, callee) in sites {
                let Some(callee) = callee.filter(|it| self.verdicts.get(it) != Some(&true)) else {
                    reached.iter().for_each(|name| _ = self.verdicts.remove(name));
                    self.verdicts.extend([(helper, true), (name, true)]);
                    return true;
                };
                if self.verdicts.insert(callee, false).is_none() {
                    reached.push(callee);
                }
            }
        }
        false
    }

    fn scan(&self, tokens: Tokens) -> Findings<'a> {
        let code = self.code;
        let body = Body { code, tokens: tokens.clone() };
        let mut flow = Flow::new(&body);
        let mut found = Findings::default();
        let mut next = tokens.start;
        while next < tokens.end {
            let at = next;
            next += 1;
            if code.kind(at) != Kind::Word && code.sign(at) != b'?' {
                continue;
            }
            if let Some(end) = flow.visit(at) {
                next = end;
                continue;
            }
            let sight = match code.language {
                Language::Rust => rust::sight(&body, at),
                Language::Python => python::sight(&body, at),
                Language::JavaScript => javascript::sight(&body, at, &self.handles),
                _ => go::sight(&body, at, &self.handles),
            };
            let site = match sight {
                None => {
                    found.sites.extend(self.call(at));
                    continue;
                }
                Some(Sight::Skips(marker)) => {
                    found.skips.push((at, marker));
                    continue;
                }
                Some(Sight::Idle(end)) => {
                    next = next.max(end);
                    continue;
                }
                Some(Sight::Checks(site)) => Some(site)
                    .filter(|site| !self.is_disarmed(at) && !is_silenced(code, site.span.end)),
                Some(Sight::Fails(span)) => {
                    Some(flow.guarded(&span).unwrap_or(Site { span, subject: at..at + 1 }))
                }
                Some(Sight::Throws(span)) => flow.guarded(&span),
            };
            if let Some(site) = site {
                next = next.max(site.span.end);
                found.sites.push((site, None));
            }
        }
        found
    }

    /// Whether the file replaces a library's assertion with a function that does nothing.
    fn is_disarmed(&self, name: usize) -> bool {
        let is_idle = |body: &Tokens| super::flow::is_idle(self.code, body.clone());
        self.code.name_start(name) == name
            && self.code.receiver(name).is_none()
            && self.bodies(self.code.text(name)).is_some_and(|it| it.iter().all(is_idle))
    }

    /// Whether a name, if this file defines it, must mean that definition.
    fn is_own(&self, name: usize) -> bool {
        self.code.before(name, 1) != "::"
            && self.code.receiver(name).is_none_or(|it| matches!(it, "self" | "this" | "cls"))
    }

    /// The call at a name, if it may assert: a helper's by its body, any other by its look.
    fn call(&self, name: usize) -> Option<(Site, Option<&'a str>)> {
        let code = self.code;
        let text = code.text(name);
        let is_defined = self.bodies(text).is_some();
        let Some(open) = super::sight::call_bracket(code, name) else {
            // `t.Run(name, f)` gives `f` the handle.
            let is_run = code.language == Language::Go
                && code.sign(name + 1) == b')'
                && code.before(code.link(name), 1) == "Run"
                && code.before(code.link(name), 3) == "t";
            let is_passed = (is_defined || is_run)
                && matches!(code.before(code.name_start(name), 1), "(" | "," | "=" | "=>")
                && matches!(code.sign(name + 1), b')' | b',');
            return is_passed.then(|| (Site::whole(name..name + 1), is_defined.then_some(text)));
        };
        if matches!(code.before(name, 1), "def" | "fn" | "function" | "class") {
            return None;
        }
        let by_look = || asserting_call(code, name, open, &self.handles).map(|site| (site, None));
        let by_body = || Some((Site::whole(code.name_start(name)..code.after(open)), Some(text)));
        match (is_defined, self.is_own(name)) {
            (false, _) => by_look(),
            (true, true) => by_body(),
            (true, false) => by_look().or_else(by_body),
        }
    }
}

fn initial(name: &str) -> (usize, u64) {
    (name.len() % 32, 1 << (name.bytes().next().unwrap_or(0) % 64))
}
