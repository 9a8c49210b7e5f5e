//! Works out what kind of product a project is from its files.

use std::collections::BTreeSet;

use camino::Utf8Path;
use forge_gates::inspect::manifest::{Ecosystem, Manifest, python_name};
use forge_gates::inspect::{Tree, own_files};

use super::Profile;
use crate::layout::is_program;

/// A profile, and what speaks for it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Detected {
    /// The profile.
    pub profile: Profile,
    /// The file or dependency that decided it.
    pub sign: String,
}

const LEARNING: [&str; 10] = [
    "torch",
    "tensorflow",
    "keras",
    "jax",
    "scikit-learn",
    "xgboost",
    "lightgbm",
    "catboost",
    "transformers",
    "mlflow",
];
const PAGES: [&str; 11] = [
    "next",
    "nuxt",
    "react-dom",
    "vue",
    "svelte",
    "astro",
    "solid-js",
    "preact",
    "@angular/core",
    "@sveltejs/kit",
    "@remix-run/react",
];
const SERVERS: [&str; 22] = [
    "fastapi",
    "flask",
    "django",
    "falcon",
    "litestar",
    "sanic",
    "express",
    "koa",
    "fastify",
    "hono",
    "@hapi/hapi",
    "@nestjs/core",
    "axum",
    "actix-web",
    "rocket",
    "warp",
    "poem",
    "github.com/gin-gonic/gin",
    "github.com/labstack/echo",
    "github.com/go-chi/chi",
    "github.com/gofiber/fiber",
    "github.com/gorilla/mux",
];
/// Folders whose packages serve the product and are not it.
const SUPPORT: [&str; 11] = [
    "benches",
    "benchmarks",
    "demo",
    "doc",
    "docs",
    "e2e",
    "fuzz",
    "scripts",
    "tools",
    "website",
    "xtask",
];

struct Survey<'a> {
    tree: &'a dyn Tree,
    files: Vec<&'a Utf8Path>,
    manifests: Vec<Manifest>,
    dependencies: BTreeSet<String>,
}

/// The profile that a project's files show, if any. The more particular kinds are tried first.
pub fn detect(tree: &dyn Tree) -> Option<Detected> {
    let is_product =
        |path: &Utf8Path| !path.iter().any(|part| SUPPORT.contains(&part) || part.starts_with('.'));
    let files: Vec<_> = own_files(tree).filter(|path| is_product(path)).collect();
    let mut manifests = Manifest::all(tree);
    manifests.retain(|manifest| is_product(&manifest.path));
    let lists = files
        .iter()
        .filter(|path| path.file_name() == Some("requirements.txt"))
        .filter_map(|path| tree.read(path));
    let mut dependencies: BTreeSet<_> =
        lists.flat_map(|text| text.lines().map(python_name).collect::<Vec<_>>()).collect();
    for manifest in &manifests {
        // An application that is bundled keeps what it runs on among its tools.
        let tools = manifest.tools.iter().filter(|_| manifest.data["private"] == true);
        dependencies.extend(manifest.dependencies.iter().chain(tools).cloned());
    }
    let survey = Survey { tree, files, manifests, dependencies };
    let tests: [(_, &dyn Fn() -> Option<String>); 8] = [
        (Profile::Monorepo, &|| survey.workspace()),
        (Profile::Mobile, &|| survey.app()),
        (Profile::DataContract, &|| survey.schemas()),
        (Profile::MlPipeline, &|| survey.training()),
        (Profile::Fullstack, &|| survey.uses(&PAGES)),
        (Profile::Api, &|| survey.server()),
        (Profile::Cli, &|| survey.program()),
        (Profile::Library, &|| {
            survey.package().or_else(|| {
                survey.built_with(&[
                    "maven-publish",
                    "maven.publish",
                    "java-library",
                    "<distributionManagement>",
                ])
            })
        }),
    ];
    tests.iter().find_map(|(profile, test)| Some(Detected { profile: *profile, sign: test()? }))
}

impl Survey<'_> {
    fn file(&self, is_it: impl Fn(&Utf8Path) -> bool) -> Option<String> {
        self.files
            .iter()
            .filter(|path| is_it(path))
            .min_by_key(|path| path.iter().count())
            .map(ToString::to_string)
    }

    fn named(&self, names: &[&str]) -> Option<String> {
        self.file(|path| path.file_name().is_some_and(|name| names.contains(&name)))
    }

    /// A JVM build file that has one of these words.
    fn built_with(&self, words: &[&str]) -> Option<String> {
        self.file(|path| {
            matches!(path.file_name(), Some("build.gradle" | "build.gradle.kts" | "pom.xml"))
                && !path.as_str().contains("sample")
                && self
                    .tree
                    .read(path)
                    .is_some_and(|text| words.iter().any(|word| text.contains(word)))
        })
    }

    fn uses(&self, packages: &[&str]) -> Option<String> {
        let is_used = |package: &&&str| {
            self.dependencies
                .iter()
                .any(|name| name == **package || name.starts_with(&format!("{package}/v")))
        };
        packages.iter().find(is_used).map(|package| format!("it depends on {package}"))
    }

    /// A workspace of one package is only a place for settings.
    fn workspace(&self) -> Option<String> {
        let declares = |it: &&Manifest| {
            it.data
                .get("workspace")
                .or(it.data.get("workspaces"))
                .or(it.data.pointer("/tool/uv/workspace"))
                .is_some()
        };
        let declared =
            self.manifests.iter().find(declares).map(|manifest| manifest.path.to_string());
        let members = || self.manifests.iter().filter(|it| it.name.is_some() && it.folder() != "");
        let filed = members().filter(|it| {
            ["packages", "libs", "services"].iter().any(|folder| it.path.starts_with(folder))
        });
        let filed = filed.map(|manifest| manifest.path.to_string()).nth(1);
        declared
            .or_else(|| {
                self.named(&[
                    "pnpm-workspace.yaml",
                    "go.work",
                    "lerna.json",
                    "nx.json",
                    "turbo.json",
                ])
            })
            .filter(|_| members().count() > 1)
            .or(filed)
    }

    fn app(&self) -> Option<String> {
        self.file(|path| path.ends_with("lib/main.dart"))
            .or_else(|| self.uses(&["react-native", "expo"]))
            .or_else(|| self.built_with(&["applicationId"]))
            .or_else(|| {
                self.file(|path| {
                    path.ends_with("project.pbxproj")
                        && self.tree.read(path).is_some_and(|text| text.contains("IPHONEOS"))
                })
            })
            .or_else(|| self.named(&["Podfile"]))
    }

    /// Many programs have a schema. A contract is more schema than program.
    fn schemas(&self) -> Option<String> {
        let is_schema = |path: &Utf8Path| {
            let is_filed =
                path.iter().any(|part| ["schema", "schemas", "contracts"].contains(&part));
            matches!(path.extension(), Some("proto" | "avsc"))
                || (path.extension() == Some("json")
                    && (is_filed || path.as_str().ends_with(".schema.json")))
        };
        let schemas = self.files.iter().filter(|path| is_schema(path)).count();
        self.file(is_schema)
            .filter(|_| schemas >= self.files.iter().filter(|path| is_program(path)).count())
    }

    /// A program that only calls a model is whatever else it is.
    fn training(&self) -> Option<String> {
        let script =
            self.named(&["train.py", "training.py", "train_model.py", "dvc.yaml", "MLproject"]);
        script.or_else(|| {
            self.uses(&LEARNING).filter(|_| self.uses(&PAGES).or_else(|| self.server()).is_none())
        })
    }

    fn server(&self) -> Option<String> {
        self.uses(&SERVERS)
            .or_else(|| self.built_with(&["spring-boot-starter-web", "ktor-server", "quarkus"]))
            .or_else(|| {
                self.named(&[
                    "openapi.yaml",
                    "openapi.yml",
                    "openapi.json",
                    "swagger.yaml",
                    "swagger.json",
                ])
            })
    }

    fn program(&self) -> Option<String> {
        let manifest = self.manifests.iter().find(|manifest| manifest.name.is_some())?;
        let has = |ending: &str| {
            self.files
                .iter()
                .any(|path| path.starts_with(manifest.folder()) && path.as_str().contains(ending))
        };
        let is_program = match manifest.ecosystem {
            Ecosystem::Cargo => {
                manifest.data.get("bin").is_some() || has("src/main.rs") || has("src/bin/")
            }
            Ecosystem::Npm => manifest.data.get("bin").is_some(),
            Ecosystem::Jvm => false,
            Ecosystem::Go => has("main.go"),
            Ecosystem::Python => manifest.script().is_some(),
        };
        is_program.then(|| format!("{} declares a program", manifest.path))
    }

    fn package(&self) -> Option<String> {
        let is_published = |it: &&Manifest| {
            let has_entry =
                ["main", "exports", "module"].iter().any(|key| it.data.get(key).is_some());
            it.name.is_some()
                && (it.ecosystem != Ecosystem::Npm || (has_entry && it.data["private"] != true))
        };
        self.manifests
            .iter()
            .find(is_published)
            .map(|manifest| format!("{} declares a package", manifest.path))
    }
}

#[cfg(test)]
mod tests {
    use camino::Utf8PathBuf;

    use super::*;

    struct Files<'a>(Vec<Utf8PathBuf>, &'a [(&'a str, &'a str)]);

    impl Tree for Files<'_> {
        fn paths(&self) -> &[Utf8PathBuf] {
            &self.0
        }

        fn read(&self, path: &Utf8Path) -> Option<String> {
            self.1.iter().find(|(known, _)| path == *known).map(|(_, text)| text.to_string())
        }
    }

    #[test]
    fn a_sign_of_one_kind_does_not_outweigh_what_the_project_is() {
        let (kiln, go) = (
            ("Cargo.toml", "[package]\nname = 'kiln'\n[workspace]"),
            ("go.mod", "module k\nrequire github.com/go-chi/chi/v5 v5.0.0"),
        );
        let projects: [&[_]; 8] = [
            &[
                kiln,
                ("src/lib.rs", ""),
                ("fuzz/Cargo.toml", "[package]\nname = 'f'"),
                ("examples/a/src/main.rs", ""),
            ],
            &[kiln, ("src/main.rs", "")],
            &[go, ("main.go", ""), ("db.go", ""), ("pot.proto", "")],
            &[("requirements.txt", "FastAPI>=1\ntorch"), ("app.py", "")],
            &[("requirements.txt", "scikit_learn==1"), ("model.py", "")],
            &[
                ("pnpm-workspace.yaml", ""),
                ("package.json", r#"{"private": true, "devDependencies": {"svelte": "5"}}"#),
            ],
            &[(
                "package.json",
                r#"{"name": "k", "main": "a.js", "devDependencies": {"express": "5"}}"#,
            )],
            &[("README.md", "")],
        ];
        let show = |files: &[(&str, &str)]| match detect(&Files(
            files.iter().map(|(path, _)| path.into()).collect(),
            files,
        )) {
            Some(found) => format!("{}: {}\n", found.profile, found.sign),
            None => "none\n".into(),
        };
        insta::assert_snapshot!(projects.map(show).concat(), @"
        library: Cargo.toml declares a package
        cli: Cargo.toml declares a program
        api: it depends on github.com/go-chi/chi
        api: it depends on fastapi
        ml-pipeline: it depends on scikit-learn
        fullstack: it depends on svelte
        library: package.json declares a package
        none
        ");
    }
}
