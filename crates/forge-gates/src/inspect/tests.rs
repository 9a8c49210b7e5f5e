use super::*;
use crate::check::CheckKind;

struct Files(Vec<Utf8PathBuf>, Vec<String>);

impl Files {
    fn new(files: &[(&str, &str)]) -> Self {
        let (paths, texts) =
            files.iter().map(|(path, text)| (Utf8PathBuf::from(path), text.to_string())).unzip();
        Self(paths, texts)
    }
}

impl Tree for Files {
    fn paths(&self) -> &[Utf8PathBuf] {
        &self.0
    }

    fn read(&self, path: &Utf8Path) -> Option<String> {
        self.0.iter().position(|known| known == path).map(|at| self.1[at].clone())
    }
}

/// Judges `now` against `base`, where every command prints `printed`. If that is empty, no tool is
/// installed; if it starts with a number, that is the exit status.
fn judge(
    inspection: Inspection,
    base: &[(&str, &str)],
    now: &[(&str, &str)],
    printed: &str,
) -> String {
    let changed: Vec<_> =
        now.iter().filter(|file| !base.contains(file)).map(|(path, _)| path.into()).collect();
    let (base, now) = (Files::new(base), Files::new(now));
    let document = Document::new("srs.md", &now.read("srs.md".into()).unwrap_or_default());
    let site = Site {
        now: &now,
        base: Some(Base {
            name: "v1",
            commit: "abc",
            tree: &base,
            changed: &changed,
            export: &|_| "base".into(),
        }),
        settings: &Settings::default(),
        spec: &Spec::read(&document),
        spec_document: Some(&document),
        build: None,
        run: &|command| CheckRun {
            ending: Ending::Exited(
                printed.split(' ').next().and_then(|it| it.parse().ok()).unwrap_or(0),
            ),
            output: printed.into(),
            ..CheckRun::not_run("", CheckKind::Other, command)
        },
        has_tool: &|_| !printed.is_empty(),
        products: &|_| Vec::new(),
        yaml: &|_| Err("no YAML here".into()),
    };
    let show = |finding: &Finding| match finding.verdict {
        Verdict::Unknown => format!("unknown: {finding}; {}\n", finding.fix),
        _ => format!("{finding}\n"),
    };
    inspection.judge(site).iter().map(show).collect()
}

fn check(inspection: Inspection, now: &[(&str, &str)]) -> String {
    judge(inspection, &[], now, "")
}

/// Judges one file after some replacements in it.
fn change(inspection: Inspection, (path, text): (&str, &str), edits: &[(&str, &str)]) -> String {
    let edited = edits.iter().fold(text.to_owned(), |text, (old, new)| {
        assert!(text.contains(old), "{old}");
        text.replace(old, new)
    });
    judge(inspection, &[(path, text)], &[(path, &edited)], "")
}

const API: (&str, &str) = (
    "openapi.json",
    r##"{"openapi": "3.1.0", "info": {"title": "Kiln", "version": "1.0.0"},
"paths": {"/pots/{id}": {"parameters": [{"name": "id", "in": "path", "required": true}],
  "get": {"responses": {"200": {"description": "A pot", "content": {"application/json": {"schema": {"$ref": "#/$defs/Pot"}}}}}},
  "put": {"summary": "FR-9", "parameters": [{"name": "dry", "in": "query", "required": false}], "responses": {"204": {"description": "Kept"}},
    "requestBody": {"content": {"application/json": {"schema": {"$ref": "#/$defs/Pot"}}}}}}},
"$defs": {"Pot": {"required": ["cone"], "properties": {"cone": {"type": "integer"}, "glaze": {"enum": ["ash", "salt"]}, "lid": {"$ref": "#/$defs/Pot"}}}}}"##,
);

#[test]
fn an_openapi_file_is_valid_and_traced() {
    assert_eq!(check(Inspection::OpenapiValid, &[API]), "");
    let faults = [
        ("\"name\": \"id\"", "\"name\": \"key\""),
        ("\"204\"", "\"ok\""),
        ("\"Pot\":", "\"Jar\":"),
        ("\"title\"", "\"name\""),
    ];
    insta::assert_snapshot!(change(Inspection::OpenapiValid, API, &faults), @"
    openapi.json:1: `info` has no title
    openapi.json:2: GET /pots/{id} does not declare its parameter `id`
    openapi.json:2: PUT /pots/{id} answers `ok`, which is no status
    openapi.json:2: PUT /pots/{id} does not declare its parameter `id`
    openapi.json:3: the reference `#/$defs/Pot` leads nowhere
    ");
    insta::assert_snapshot!(check(Inspection::OpenapiTraced, &[API, ("srs.md", "- FR-1: `GET /pots/:pot` shows a pot")]), @"openapi.json:2: PUT /pots/{id} cites FR-9, which is not one requirement of the spec");
}

#[test]
fn what_breaks_a_client_depends_on_which_way_the_data_flows() {
    let breaks = |edits: &[_]| change(Inspection::OpenapiCompatible, API, edits);
    assert_eq!(
        breaks(&[("{id}", "{pot}"), ("\"id\"", "\"pot\""), ("\"lid\"", "\"size\": {}, \"lid\"")]),
        ""
    );
    let edits = [
        ("\"salt\"", "\"soda\""),
        ("[\"cone\"]", "[\"glaze\"]"),
        ("false", "true"),
        ("\"204\"", "\"202\""),
    ];
    insta::assert_snapshot!(breaks(&edits), @r#"
    openapi.json:2: GET /pots/{id} breaks against v1: response 200.cone may now be absent
    openapi.json:2: GET /pots/{id} breaks against v1: response 200.glaze may now be "soda"
    openapi.json:2: PUT /pots/{id} breaks against v1: the parameter dry is now required
    openapi.json:2: PUT /pots/{id} breaks against v1: the request.glaze is now required
    openapi.json:2: PUT /pots/{id} breaks against v1: the request.glaze may no longer be "salt"
    openapi.json:2: PUT /pots/{id} breaks against v1: response 204 is gone
    "#);
    assert_eq!(breaks(&[edits[0], ("1.0.0", "2.0.0")]), "");
}

#[test]
fn a_reference_leads_into_another_file() {
    let order = (
        "schemas/order.schema.json",
        r#"{"properties": {"pot": {"$ref": "../shared/pot.json#/Pot"}}}"#,
    );
    let pot = |text| [order, ("shared/pot.json", text)];
    let (old, new) = (
        pot(r#"{"Pot": {"type": "number"}}"#),
        pot(r#"{"Pot": {"type": "integer", "maximum": 9}}"#),
    );
    assert_eq!(judge(Inspection::SchemasCompatible, &new, &old, ""), "");
    insta::assert_snapshot!(judge(Inspection::SchemasCompatible, &old, &new, ""), @"
    schemas/order.schema.json:1: it breaks against v1: $.pot may no longer be of type number
    schemas/order.schema.json:1: it breaks against v1: $.pot has a stricter maximum
    ");
}

#[test]
fn avro_follows_the_rules_of_resolution() {
    let pot = (
        "pot.avsc",
        r#"{"type": "record", "name": "Pot", "fields": [{"name": "cone", "type": "int"},
        {"name": "lid", "type": ["null", "Pot"]}, {"name": "glaze", "type": {"type": "enum", "name": "Glaze", "symbols": ["ASH", "SALT"]}}]}"#,
    );
    let breaks = |edits: &[_]| change(Inspection::SchemasCompatible, pot, edits);
    assert_eq!(
        breaks(&[
            ("\"int\"", "[\"null\", \"long\"]"),
            ("\"lid\"", "\"cover\", \"aliases\": [\"lid\"]")
        ]),
        ""
    );
    insta::assert_snapshot!(breaks(&[("\"int\"}", "\"string\"}, {\"name\": \"age\", \"type\": \"int\"}"), ("\"null\", ", ""), ("SALT", "SODA")]), @r#"
    pot.avsc:1: it breaks against v1: Pot.cone was int and is string
    pot.avsc:1: it breaks against v1: Pot.age is new and has no default
    pot.avsc:1: it breaks against v1: Pot.lid may no longer be null
    pot.avsc:1: it breaks against v1: Pot.glaze may no longer be "SALT"
    "#);
}

#[test]
fn a_missing_tool_is_unknown_and_says_how_to_install_it() {
    let manifest = |version| format!("[package]\nname = 'kiln'\nversion = '{version}'");
    let found =
        change(Inspection::SchemasCompatible, ("pot.proto", "message Pot {}"), &[("Pot", "Jar")])
            + &change(
                Inspection::ApiVersion,
                ("Cargo.toml", &manifest("1.0.0")),
                &[("1.0.0", "1.0.1")],
            );
    insta::assert_snapshot!(found, @"
    unknown: buf is not installed; run `npm install --global @bufbuild/buf`
    unknown: cargo-semver-checks is not installed; run `cargo install cargo-semver-checks --locked`
    ");
}

#[test]
fn a_tool_that_breaks_down_is_told_from_one_that_finds_a_break() {
    let manifest = |version| format!("[package]\nname = 'kiln'\nversion = '{version}'");
    let (old, new) = (manifest("1.0.0"), manifest("1.0.1"));
    let cargo = |printed| {
        judge(Inspection::ApiVersion, &[("Cargo.toml", &old)], &[("Cargo.toml", &new)], printed)
    };
    let buf = |printed| {
        judge(Inspection::SchemasCompatible, &[("a.proto", "old")], &[("a.proto", "new")], printed)
    };
    assert_eq!(cargo("0 no semver update required") + &buf("0"), "");
    let found = ["1 Summary semver requires new major version", "1 error: no rustdoc"]
        .map(cargo)
        .concat()
        + &[
            "100 \n{\"path\":\"a.proto\",\"start_line\":4,\"message\":\"Field 1 changed type.\"}",
            "1 Failure",
        ]
        .map(buf)
        .concat();
    insta::assert_snapshot!(found, @"
    Cargo.toml:3: cargo-semver-checks finds that the API has changed since 1.0.0 (v1), and the version is 1.0.1
    unknown: cargo-semver-checks could not compare the versions; run `cargo semver-checks --baseline-rev abc --color never`
    a.proto:4: it breaks against v1: Field 1 changed type.
    unknown: buf could not compare the files; run `buf breaking . --against base/. --error-format=json`
    ");
}

#[test]
fn a_crate_tells_of_what_it_gained_and_lost() {
    let manifest = |version| format!("[package]\nname = 'kiln'\nversion = '{version}'");
    let old = [
        ("Cargo.toml", &*manifest("1.0.0")),
        ("src/lib.rs", "pub use a::moved;\npub fn cool() {}"),
    ];
    let release = |inspection, version, log, printed| {
        let code = "pub fn moved() {}\npub const fn vent() {}\n#[doc(hidden)]\npub fn inner() {}";
        let now =
            [("Cargo.toml", &*manifest(version)), ("src/lib.rs", code), ("CHANGELOG.md", log)];
        judge(inspection, &old, &now, printed)
    };
    let report = "100 \n  function kiln::cool, previously in file target/semver-checks/a/lib.rs:2\n  \
        field size of struct Pot, previously in file target/semver-checks/a/lib.rs:3\n  \
        MAX_CONE in file target/semver-checks/a/lib.rs:4\n  Pot::glaze, previously in file target/semver-checks/a/lib.rs:5\n  \
        struct Lid in file src/lib.rs:1\n     Summary semver requires new major version";
    assert_eq!(release(Inspection::Changelog, "2.0.0", "## 2.0.0\n- Breaking changes", ""), "");
    let found = release(Inspection::ApiVersion, "1.0.1", "", "0")
        + &release(Inspection::Changelog, "2.0.0", "## 2.0.0\n- Drops glaze", report);
    insta::assert_snapshot!(found, @"
    Cargo.toml:3: the API has gained vent since 1.0.0 (v1), and the version is 1.0.1
    CHANGELOG.md:1: MAX_CONE is gone, and the entry for 2.0.0 does not say so
    CHANGELOG.md:1: cool is gone, and the entry for 2.0.0 does not say so
    CHANGELOG.md:1: size is gone, and the entry for 2.0.0 does not say so
    ");
}

#[test]
fn a_version_must_rise_as_far_as_the_api_changed() {
    let release = |inspection, version: &str, code| {
        let manifest = format!(r#"{{"name": "kiln", "version": "{version}"}}"#);
        let old = [
            ("package.json", r#"{"name": "kiln", "version": "1.2.0"}"#),
            ("a.js", "export function fire() {}\nexport { b as cool }"),
        ];
        judge(
            inspection,
            &old,
            &[
                ("package.json", &manifest),
                ("a.js", code),
                ("CHANGELOG.md", "## [2.0.0]\n- Fires faster"),
            ],
            "",
        )
    };
    let (grown, shrunk) =
        ("export const fire = 1\nexport { cool, vent }", "export function fire() {}");
    assert_eq!(
        release(Inspection::ApiVersion, "1.3.0", grown)
            + &release(Inspection::ApiVersion, "2.0.0", shrunk),
        ""
    );
    let found = [("1.2.1", grown), ("1.3.0", shrunk)]
        .map(|(version, code)| release(Inspection::ApiVersion, version, code))
        .concat()
        + &["1.3.0", "2.0.0"]
            .map(|version| release(Inspection::Changelog, version, shrunk))
            .concat();
    insta::assert_snapshot!(found, @"
    package.json:1: the API has gained vent since 1.2.0 (v1), and the version is 1.2.1
    package.json:1: the API has lost cool since 1.2.0 (v1), and the version is 1.3.0
    CHANGELOG.md:1: there is no entry for 1.3.0
    CHANGELOG.md:1: cool is gone, and the entry for 2.0.0 does not say so
    ");
}

#[test]
fn a_jvm_library_is_held_to_its_classes() {
    let pom = |version| {
        format!(
            "<project><parent><version>9</version></parent><version>{version}</version></project>"
        )
    };
    let (old, new) = (pom("1.0.0"), pom("1.1.0"));
    let found = judge(
        Inspection::ApiVersion,
        &[("pom.xml", &old), ("A.java", "public class Kiln {}")],
        &[("pom.xml", &new), ("A.java", "public class Oven {}")],
        "",
    );
    insta::assert_snapshot!(found, @"pom.xml:1: the API has lost Kiln since 1.0.0 (v1), and the version is 1.1.0");
}

#[test]
fn a_cycle_is_found_in_each_ecosystem() {
    insta::assert_snapshot!(check(Inspection::PackageCycles, &[
        ("a/Cargo.toml", "[package]\nname = 'a'\n[dependencies]\nbee = { path = '../b', package = 'b' }\nc.workspace = true"),
        ("b/Cargo.toml", "[package]\nname = 'b'\n[target.'cfg(unix)'.dependencies]\na = '1'"),
        ("c/Cargo.toml", "[package]\nname = 'c'\n[dev-dependencies]\na = '1'"),
        ("ui/package.json", r#"{"name": "@k/ui", "dependencies": {"@k/db": "workspace:*"}}"#),
        ("db/package.json", r#"{"name": "@k/db", "devDependencies": {"@k/ui": "*"}}"#),
        ("x/go.mod", "module k.dev/x\nrequire k.dev/y v0.0.0"),
        ("y/go.mod", "module k.dev/y\nrequire (\n\tk.dev/x v0.0.0\n)"),
        ("p/pyproject.toml", "[project]\nname = 'Kiln_P'\ndependencies = ['kiln.q[all]>=1']"),
        ("q/setup.py", "setup(name='kiln-q', install_requires=['six', 'kiln-p>=2'])"),
    ]), @"
    p/pyproject.toml:1: these packages depend on each other: kiln-p → kiln-q → kiln-p
    x/go.mod:2: these packages depend on each other: k.dev/x → k.dev/y → k.dev/x
    ui/package.json:1: these packages depend on each other: @k/ui → @k/db → @k/ui
    a/Cargo.toml:4: these packages depend on each other: a → b → a
    ");
}

#[test]
fn an_app_needs_its_own_identifier_and_a_higher_build() {
    let gradle = (
        "app/build.gradle.kts",
        "android {\n applicationId = \"dev.kiln\"\n versionCode = 7\n versionName = \"1.2\"\n}",
    );
    let plist = (
        "ios/Info.plist",
        "<key>CFBundleIdentifier</key><string>com.example.kiln</string><key>CFBundleVersion</key><string>3</string>",
    );
    assert_eq!(change(Inspection::AppVersion, gradle, &[("7", "8")]), "");
    let found = check(Inspection::AppIdentifiers, &[gradle, plist])
        + &change(Inspection::AppVersion, gradle, &[("1.2", "1.3")])
        + &change(
            Inspection::AppVersion,
            ("pubspec.yaml", "name: kiln\nversion: 1.2.0+4"),
            &[("1.2.0+4", "1.1.0+5")],
        );
    insta::assert_snapshot!(found, @"
    ios/Info.plist:1: CFBundleIdentifier is the placeholder com.example.kiln
    ios/Info.plist:1: CFBundleShortVersionString is missing
    app/build.gradle.kts:3: versionCode is 7, and was 7 at v1
    pubspec.yaml:2: version is 1.1.0+5, and was 1.2.0+4 at v1
    ");
}

#[test]
fn a_colour_belongs_in_a_token() {
    let tokens = (
        "src/app.css",
        ":root { --ink: #222; }\n/* color: #fff */\na, #add {\n color: var(--ink, inherit);\n}",
    );
    assert_eq!(
        check(Inspection::DesignTokens, &[tokens, ("src/A.tsx", "<a href=\"#add\" />")]),
        ""
    );
    let stray = (
        "src/B.tsx",
        "<b className=\"bg-[#f00]\" />\n<i style={{ border: '1px solid rgb(1, 2, 3)' }} />",
    );
    insta::assert_snapshot!(check(Inspection::DesignTokens, &[tokens, stray]), @"
    src/B.tsx:1: #f00 is a colour, and not a token
    src/B.tsx:2: rgb(1, 2, 3) is a colour, and not a token
    ");
}

#[test]
fn thresholds_come_from_the_spec_and_figures_from_the_run() {
    let spec = "- NFR-1: Accuracy over 500 pots is at least 90%, and recall > 0.8\n- NFR-2: p95 latency stays under 20 ms; RMSE <= 2";
    let measure = |printed| {
        judge(
            Inspection::Metrics,
            &[],
            &[("srs.md", spec), ("eval.py", ""), ("metrics.json", "{\"rmse\": 1}")],
            printed,
        )
    };
    assert_eq!(
        measure("{\"test\": {\"accuracy\": 0.9, \"recall\": 0.81}}\np95_latency=12 rmse: 1.5"),
        ""
    );
    insta::assert_snapshot!(measure("train accuracy: 0.99\naccuracy: 89%\nrecall: 0.8\np95 latency: 25"), @"
    accuracy is 0.89, and must be at least 90%
    recall is 0.8, and must be > 0.8
    p95-latency is 25, and must be under 20
    unknown: `python3 eval.py` did not report rmse; have it print `rmse: NUMBER` or JSON, or write metrics.json
    ");
}
