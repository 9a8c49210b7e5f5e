//! Splits a program's arguments into options and operands, by a grammar that fits in one string.
//!
//! A grammar lists the options that take a value, separated by spaces. `-i?` takes one only if it is
//! attached. A leading `+` means that the first operand ends the options, as in `getopt`.

/// The arguments of one run of a program.
#[derive(Default)]
pub struct Call {
    /// Each option with its value, which is empty if it has none.
    options: Vec<(String, String)>,
    /// The arguments that are neither options nor their values.
    pub operands: Vec<String>,
    /// How many operands come before `--`, if it is there.
    pub separator: Option<usize>,
    /// The text on standard input.
    pub input: String,
}

/// Whether `name` is one of the space-separated `names`.
pub fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|listed| listed == name)
}

impl Call {
    /// Reads `arguments` by `grammar`.
    pub fn parse(arguments: &[String], grammar: &str) -> Self {
        let mut call = Self::default();
        let mut rest = arguments.iter().cloned();
        while let Some(argument) = rest.next() {
            if argument == "--" {
                call.separator = Some(call.operands.len());
                break;
            } else if argument.starts_with("--") {
                call.options.push(match argument.split_once('=') {
                    Some((name, value)) => (name.to_owned(), value.to_owned()),
                    None if is_among(&argument, grammar) => {
                        (argument, rest.next().unwrap_or_default())
                    }
                    None => (argument, String::new()),
                });
            } else if let Some(cluster) =
                argument.strip_prefix('-').filter(|cluster| !cluster.is_empty())
            {
                call.cluster(cluster, grammar, &mut rest);
            } else {
                call.operands.push(argument);
                if grammar.starts_with('+') {
                    break;
                }
            }
        }
        call.operands.extend(rest);
        call
    }

    fn cluster(&mut self, cluster: &str, grammar: &str, rest: &mut impl Iterator<Item = String>) {
        let mut letters = cluster.chars();
        while let Some(letter) = letters.next() {
            let name = String::from_iter(['-', letter]);
            let value = match grammar.split(' ').find_map(|listed| listed.strip_prefix(&name)) {
                Some("") if letters.as_str().is_empty() => rest.next().unwrap_or_default(),
                Some("" | "?") => letters.by_ref().collect(),
                _ => String::new(),
            };
            self.options.push((name, value));
        }
    }

    /// The values of the options with any of the space-separated `names`, in order.
    pub fn values<'a>(&'a self, names: &'a str) -> impl Iterator<Item = &'a str> {
        self.options
            .iter()
            .filter(|(name, _)| is_among(name, names))
            .map(|(_, value)| value.as_str())
    }

    /// The last of [`Self::values`].
    pub fn value<'a>(&'a self, names: &'a str) -> Option<&'a str> {
        self.values(names).last()
    }

    /// Whether any of the space-separated `names` is given.
    pub fn has(&self, names: &str) -> bool {
        self.values(names).next().is_some()
    }

    /// The operand at `index`.
    pub fn operand(&self, index: usize) -> Option<&str> {
        self.operands.get(index).map(String::as_str)
    }

    /// The operands from `index` on.
    pub fn operands_from(&self, index: usize) -> &[String] {
        self.operands.get(index..).unwrap_or_default()
    }
}
