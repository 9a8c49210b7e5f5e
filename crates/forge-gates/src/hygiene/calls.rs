//! Says which analysers fit a codebase, and how to run each so that it writes nothing among the
//! project's files, fetches nothing and sends nothing.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use camino::{Utf8Path, Utf8PathBuf};
use regex::Regex;

use super::codebase::{JAVASCRIPT, PYTHON, RUST, folder_of, has_ending, tidy};
use super::output::ruff;
use super::{Analyser, Codebase, Standing, entries, packages};

const SEMGREP_RULES: [&str; 3] = [".semgrep", ".semgrep.yml", ".semgrep.yaml"];
const NOT_SOURCE: &str = "**/node_modules/**,**/target/**,**/.venv/**,**/venv/**,**/.git/**";

/// One run of an analyser.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Call {
    /// Where it runs, from the project's root.
    pub folder: Utf8PathBuf,
    /// Its arguments.
    pub arguments: Vec<String>,
    /// On which files.
    pub ground: Ground,
    /// Where its result is afterwards.
    pub report: Report,
    /// A file of settings that it needs, and its text.
    pub settings: Option<(Utf8PathBuf, String)>,
}

/// The files on which an analyser runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ground {
    /// The project's own, which it only reads.
    Original,
    /// A copy, which it may change.
    Copy,
}

/// Where an analyser leaves its result. A path is absolute, or from the folder that it runs in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Report {
    /// On stdout.
    Printed,
    /// In a file.
    File(Utf8PathBuf),
    /// In a folder, in a `.meta` file for each source.
    Beside(Utf8PathBuf),
}

impl Call {
    /// What keeps every analyser off the network.
    pub const ENVIRONMENT: [(&str, &str); 5] = [
        ("CARGO_NET_OFFLINE", "true"),
        ("RUSTUP_AUTO_INSTALL", "0"),
        ("SEMGREP_SEND_METRICS", "off"),
        ("npm_config_offline", "true"),
        ("npm_config_update_notifier", "false"),
    ];

    /// `options` are parted at spaces, and each `{}` among them stands for the next of `values`.
    fn new(folder: &Utf8Path, options: &str, values: &[&str]) -> Self {
        let mut values = values.iter().copied();
        let filled =
            options.split(' ').filter_map(|it| if it == "{}" { values.next() } else { Some(it) });
        let mut arguments: Vec<_> = filled.map(str::to_owned).collect();
        arguments.extend(values.map(str::to_owned));
        let (ground, report) = (Ground::Original, Report::Printed);
        Self { folder: folder.to_owned(), arguments, ground, report, settings: None }
    }

    fn mutating(self, report: Report) -> Self {
        Self { ground: Ground::Copy, report, ..self }
    }
}

impl Analyser {
    /// Its runs on a codebase; none if it does not fit. `scratch` is a folder that they may write
    /// in, and `exists` says whether a path from the root is there, even if git ignores it.
    pub fn calls(
        self,
        codebase: &Codebase,
        scratch: &Utf8Path,
        exists: &dyn Fn(&Utf8Path) -> bool,
    ) -> Vec<Call> {
        let top = Utf8Path::new("");
        let target = codebase.module.as_ref().map_or(".".into(), |module| format!("./{module}"));
        let roots = match self {
            Self::BuiltIn => Vec::new(),
            Self::Tsc => return tsconfigs(codebase).iter().map(|it| tsc(it, scratch)).collect(),
            Self::Knip | Self::DependencyCruiser => {
                let roots = codebase.packages.roots.iter().map(Utf8PathBuf::as_path);
                roots.filter(|it| holds(codebase, it, JAVASCRIPT)).collect()
            }
            Self::Stryker => roots(codebase, &["package.json"], JAVASCRIPT),
            Self::Clippy | Self::CargoMutants => roots(codebase, &["Cargo.toml"], RUST),
            Self::Ruff | Self::Mutmut if !holds(codebase, top, PYTHON) => Vec::new(),
            Self::Mutmut => {
                let found = roots(codebase, &["pyproject.toml", "setup.cfg", "setup.py"], PYTHON);
                if found.is_empty() { vec![top] } else { found }
            }
            Self::Ruff | Self::Semgrep | Self::Jscpd | Self::Scc => vec![top],
        };
        let call = |root: &Utf8Path| {
            let module = codebase.module.as_ref().and_then(|it| it.strip_prefix(root).ok());
            let module = module.filter(|it| *it != "");
            match self {
                Self::BuiltIn | Self::Tsc => unreachable!("they have no roots"),
                Self::Knip => knip(codebase, root, scratch),
                Self::DependencyCruiser => cruiser(codebase, root),
                Self::Clippy => clippy(root, exists),
                Self::Ruff => {
                    let options = "check --no-fix --no-fix-only --no-cache --force-exclude \
                                   --exit-zero --output-format json";
                    match codebase.files.iter().any(|it| ruff::is_settings(codebase, it)) {
                        true => Call::new(root, options, &[&target]),
                        false => Call::new(root, options, &["--select", ruff::FAULTS, &target]),
                    }
                }
                Self::Semgrep => {
                    let rules = SEMGREP_RULES.into_iter().filter(|it| exists(it.as_ref()));
                    let values: Vec<_> =
                        rules.flat_map(|it| ["--config", it]).chain([&*target]).collect();
                    let options = "scan --metrics off --disable-version-check --json --quiet \
                                   --no-rewrite-rule-ids";
                    Call::new(root, options, &values)
                }
                Self::Jscpd => {
                    let options = "--silent --absolute --mode weak --max-lines 100000 --max-size 1mb \
                                   --reporters json --output {} --ignore {} .";
                    let report = Report::File(scratch.join("jscpd-report.json"));
                    Call { report, ..Call::new(root, options, &[scratch.as_str(), NOT_SOURCE]) }
                }
                Self::Scc => Call::new(root, "--by-file --format json", &[&target]),
                Self::CargoMutants => {
                    let files = module.map(|module| format!("--file={module}/**"));
                    let values: Vec<_> =
                        [scratch.as_str()].into_iter().chain(files.as_deref()).collect();
                    Call::new(root, "mutants --workspace --in-place --output {}", &values)
                        .mutating(Report::File(scratch.join("mutants.out/outcomes.json")))
                }
                Self::Stryker => {
                    let files = module.map(|module| {
                        format!(
                            "--mutate={module}/**/*.+({}),!**/*.+(test|spec).*,!**/+(test|tests|__tests__)/**",
                            JAVASCRIPT.join("|")
                        )
                    });
                    Call::new(root, "run --reporters json", &Vec::from_iter(files.as_deref()))
                        .mutating(Report::File("reports/mutation/mutation.json".into()))
                }
                Self::Mutmut => {
                    // It names a mutant after its file, less a leading `src`.
                    let package = module.map(|it| it.strip_prefix("src").unwrap_or(it));
                    let names = package
                        .filter(|it| *it != "")
                        .map(|it| it.as_str().replace('/', ".") + ".*");
                    Call::new(root, "run --", &Vec::from_iter(names.as_deref()))
                        .mutating(Report::Beside("mutants".into()))
                }
            }
        };
        roots.into_iter().map(call).collect()
    }

    /// What the project lacks for a call to give a true result.
    pub fn obstacle(
        self,
        codebase: &Codebase,
        call: &Call,
        exists: &dyn Fn(&Utf8Path) -> bool,
    ) -> Option<Standing> {
        let (cause, fix) = match self {
            Self::Semgrep if !SEMGREP_RULES.iter().any(|it| exists(it.as_ref())) => (
                "the project has no rules, and Forge fetches none".into(),
                "`forge docs-refresh --setup` writes starter rules to `.semgrep/`".into(),
            ),
            // Every import of a package would be reported.
            Self::Tsc | Self::Knip | Self::DependencyCruiser | Self::Stryker => {
                let manifest = codebase.packages.lacking(&call.folder, exists)?;
                let install = packages::install(codebase, &call.folder, None);
                (
                    format!("the packages of {manifest} are not installed"),
                    format!("run `{install}`"),
                )
            }
            _ => return None,
        };
        Some(Standing::Unready { cause, fix })
    }
}

fn holds(codebase: &Codebase, folder: &Utf8Path, endings: &[&str]) -> bool {
    codebase.programs().any(|path| path.starts_with(folder) && has_ending(path, endings))
}

/// The outermost folders with a manifest that hold programs to judge.
fn roots<'a>(codebase: &'a Codebase, manifests: &[&str], endings: &[&str]) -> Vec<&'a Utf8Path> {
    let named = |path: &&Utf8PathBuf| path.file_name().is_some_and(|it| manifests.contains(&it));
    let folders: BTreeSet<_> =
        codebase.files.iter().filter(named).map(|it| folder_of(it)).collect();
    let is_outermost =
        |folder: &Utf8Path| !folder.ancestors().skip(1).any(|it| folders.contains(it));
    folders.iter().copied().filter(|it| is_outermost(it) && holds(codebase, it, endings)).collect()
}

/// Each `tsconfig.json`, and those that it refers to: one that only lists others checks nothing.
fn tsconfigs(codebase: &Codebase) -> BTreeSet<Utf8PathBuf> {
    static REFERENCE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""path"\s*:\s*"([^"]+\.json)""#).expect("it is valid"));
    let plain = codebase.files.iter().filter(|it| it.file_name() == Some("tsconfig.json"));
    let with_references = plain.flat_map(|config| {
        let references = REFERENCE.captures_iter(codebase.text(config));
        references.filter_map(|it| tidy(&folder_of(config).join(&it[1]))).chain([config.clone()])
    });
    with_references
        .filter(|it| codebase.files.contains(it) && holds(codebase, folder_of(it), JAVASCRIPT))
        .collect()
}

fn tsc(config: &Utf8Path, scratch: &Utf8Path) -> Call {
    // An incremental project writes this file even when it emits nothing.
    let state = scratch.join("tsconfig.tsbuildinfo");
    let options = "--noEmit --pretty false --incremental --tsBuildInfoFile {} --project {}";
    Call::new(folder_of(config), options, &[state.as_str(), config.file_name().unwrap_or_default()])
}

fn clippy(root: &Utf8Path, exists: &dyn Fn(&Utf8Path) -> bool) -> Call {
    // Cargo writes a lockfile where there is none.
    let (ground, locked) = match exists(&root.join("Cargo.lock")) {
        true => (Ground::Original, " --locked"),
        false => (Ground::Copy, ""),
    };
    // A denied lint would keep the crates that depend on this one from being checked.
    let options = format!(
        "clippy --offline{locked} --workspace --all-targets --keep-going --message-format json \
         -- --cap-lints warn"
    );
    Call { ground, ..Call::new(root, &options, &[]) }
}

fn knip(codebase: &Codebase, root: &Utf8Path, scratch: &Utf8Path) -> Call {
    let settings = entries::settings(codebase, root).map(|text| (scratch.join("knip.json"), text));
    let values = Vec::from_iter(settings.iter().flat_map(|(file, _)| ["--config", file.as_str()]));
    let call = Call::new(root, "--reporter json --no-progress --no-exit-code", &values);
    Call { settings, ..call }
}

fn cruiser(codebase: &Codebase, root: &Utf8Path) -> Call {
    let has = |name: &str| codebase.files.contains(&root.join(name));
    let has_rules =
        ["js", "cjs", "mjs", "json"].iter().any(|it| has(&format!(".dependency-cruiser.{it}")));
    let settings = match has_rules {
        true => "",
        false if has("tsconfig.json") => " --no-config --ts-config tsconfig.json",
        false => " --no-config",
    };
    let own = codebase.sources.keys().filter(|path| has_ending(path, JAVASCRIPT));
    let entries: BTreeSet<_> =
        own.filter_map(|it| it.strip_prefix(root).ok()?.iter().next()).collect();
    let options =
        format!("--output-type json --no-cache --do-not-follow node_modules{settings} --");
    Call::new(root, &options, &Vec::from_iter(entries))
}
