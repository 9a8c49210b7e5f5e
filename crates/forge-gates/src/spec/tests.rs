use proptest::prelude::*;

use super::*;

fn read(text: &str) -> Spec {
    Spec::read(&Document::new("srs.md", text))
}

fn check(text: &str) -> String {
    let spec = read(text);
    let defined = spec
        .requirements
        .iter()
        .map(|r| format!("{} {} {:?} {:?}\n", r.location.line, r.id, r.class, r.title));
    let repeated = spec.duplicates.iter().map(|(id, at)| format!("{} {id} again\n", at.line));
    let deleted = spec.tombstones.iter().map(|id| format!("{id} deleted\n"));
    defined.chain(repeated).chain(deleted).collect()
}

#[test]
fn a_definition_may_take_any_form() {
    insta::assert_snapshot!(check("\
# Kiln
### 3.1 FR-1 — Fire a batch
### Cool slowly (FR-2)
## More
- [x] **GLAZE-01**: mixes by weight
- FR-3: Logs the peak
* FR-4 Sounds an alarm

**FR-5** Stops on an open door

FR-6: Shows the cone
FR-7: Shows the time

| # | ID | Requirement | Status |
|---|---|---|---|
| 1 | FR-8 | Prints a label for each pot | Open |
"), @r#"
    2 FR-1 Functional "Fire a batch"
    3 FR-2 Functional "Cool slowly"
    5 GLAZE-01 Functional "mixes by weight"
    6 FR-3 Functional "Logs the peak"
    7 FR-4 Functional "Sounds an alarm"
    9 FR-5 Functional "Stops on an open door"
    11 FR-6 Functional "Shows the cone"
    12 FR-7 Functional "Shows the time"
    16 FR-8 Functional "Prints a label for each pot"
    "#);
}

#[test]
fn mentions_ranges_traces_examples_risks_and_acceptance_rows_define_nothing() {
    insta::assert_snapshot!(check("\
# Kiln
## Requirements
### FR-1 Fire a batch
FR-2 depends on this.
- FR-3..FR-5 come later
- FR-6, FR-7: see below
- AC-1: the batch is fired

```
### FR-8 An example
```
## Risks
- **R-1**: The element burns out
## Summary
| Requirement | Phase | Status |
|---|---|---|
| FR-1 | Phase one | Complete and shipped |
## Traceability
- **FR-9**: Covered by the oven tests
"), @r#"3 FR-1 Functional "Fire a batch""#);
}

#[test]
fn a_product_may_be_about_risks_or_coverage() {
    insta::assert_snapshot!(check("# Desk\n## Requirements\n### Risk scoring\n- **SCORE-1**: Rates each loan\n"), @r#"4 SCORE-1 Functional "Rates each loan""#);
}

#[test]
fn deferred_deleted_repeated_and_non_functional_are_told_apart() {
    insta::assert_snapshot!(check("\
# Kiln
## Functional requirements
### R-1 Fire
### R-2 Cool (deferred)
### R-3 Glaze
Status: deferred to spring
### R-4 DELETED
### R-1 Fire again
### R-5 Deferred payments are listed
## Non-functional requirements
### R-6 Speed
## v2
Deferred to a later release.
- **R-7**: Remote control
- ~~**R-8**: Voice control~~
"), @r#"
    3 R-1 Functional "Fire"
    4 R-2 Deferred "Cool (deferred)"
    5 R-3 Deferred "Glaze"
    9 R-5 Functional "Deferred payments are listed"
    11 R-6 NonFunctional "Speed"
    14 R-7 Deferred "Remote control"
    8 R-1 again
    R-4 deleted
    R-8 deleted
    "#);
}

#[test]
fn numbered_headings_and_other_scripts_are_read() {
    insta::assert_snapshot!(check("# 仕様\n### Requirement 1\n本文\n### 要件-02 タスク作成\n### ТР-3: Вход\n"), @r#"
    2 1 Functional "本文"
    4 要件-02 Functional "タスク作成"
    5 ТР-3 Functional "Вход"
    "#);
}

#[test]
fn wording_follows_the_words_and_distant_criteria_but_not_marks() {
    let wording = |mark: char, status: &str, criterion: &str| {
        let text = format!(
            "- [{mark}] **FR-1**: Fires. Status: {status}\n\n## Acceptance\n- FR-1: {criterion}\n"
        );
        read(&text).requirements[0].wording
    };
    assert_eq!(wording(' ', "draft", "gets hot"), wording('x', "approved", "gets hot"));
    assert_ne!(wording(' ', "draft", "gets hot"), wording(' ', "draft", "gets warm"));
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn wrapping_and_line_ends_change_nothing(breaks in proptest::collection::vec(any::<bool>(), 24), crlf: bool) {
        let body = "The kiln holds its peak, as FR-2 says, for ten minutes. Status: approved. Acceptance: the log shows FR-2 was met in time.";
        let spec = |body: &str| format!("### FR-1 Soak\n{body}\n\n### FR-2 Peak\nIt gets hot.\n");
        let gaps = breaks.iter().map(|&wrap| if wrap { "\n" } else { " " });
        let wrapped: String = body.split(' ').zip(gaps).flat_map(<[_; 2]>::from).collect();
        let wrapped = if crlf { spec(&wrapped).replace('\n', "\r\n") } else { spec(&wrapped) };
        let wordings = |text: &str| read(text).requirements.iter().map(|r| r.wording).collect::<Vec<_>>();
        prop_assert_eq!(wordings(&wrapped), wordings(&spec(body)));
    }

    #[test]
    fn any_text_is_read_without_a_panic(text in "(### |- |\\[x\\] |\\| |FR-1|T-2|Status|:|é|要件|\\.|-|<|>|\n|\\*\\*|→| |a|Requirement |1){0,60}") {
        let document = Document::new("a.md", &text);
        let spec = Spec::read(&document);
        let plan = crate::plan::Plan::read(&document, &spec);
        let lines = text.lines().count() as u32;
        prop_assert!(spec.requirements.iter().all(|r| r.location.line <= lines));
        prop_assert!(plan.tasks.iter().all(|task| task.location.line <= lines));
    }
}

#[test]
fn a_second_version_is_deferred_only_beside_a_first() {
    let later =
        "## v2 Requirements\n- **http-01**: Serves the log\n- **http-10**: Serves the curve\n";
    assert_eq!(read(later).in_force().count(), 2);
    assert_eq!(
        read(&format!("## v1 Requirements\n- [ ] **KILN-01**: Fires\n{later}")).in_force().count(),
        1
    );
}

#[test]
fn a_part_of_the_product_may_share_its_name_with_an_aside() {
    let ids = |file, text| {
        Vec::from_iter(
            Spec::read(&Document::new(file, text)).requirements.iter().map(|it| it.id.to_string()),
        )
    };
    let gsd = "# Shop\n\n## v1 Requirements\n\n- [ ] **AUTH-01**: User can log in\n- [ ] **RISK-01**: User can see a score\n";
    assert_eq!(ids(".planning/REQUIREMENTS.md", gsd), ["AUTH-01", "RISK-01"]);
    let own = "# Shop\n\n## Acceptance of terms\n\n- FR-1: A buyer agrees once\n\n## Dependencies\n\n- FR-2: A task waits for others\n- FR-1: needs the legal text\n";
    assert_eq!(ids("SRS.md", own), ["FR-1", "FR-2"]);
    assert!(Spec::read(&Document::new("SRS.md", own)).duplicates.is_empty());
}

#[test]
fn a_requirement_that_a_change_removes_is_not_in_force() {
    let requirement =
        "### Requirement: Remember me\n\nThe system SHALL keep a session for a month.\n";
    let read = |change: &str| {
        let spec = Document::new(
            "openspec/specs/auth/spec.md",
            &format!("# Auth\n\n## Requirements\n\n{requirement}"),
        );
        let change = Document::new(
            "openspec/changes/short/specs/auth/spec.md",
            &format!("# Change\n\n## {change} Requirements\n\n{requirement}"),
        );
        Spec::read(&spec.join(change)).in_force().count()
    };
    assert_eq!([read("MODIFIED"), read("REMOVED")], [1, 0]);
}

#[test]
fn a_prefix_with_digits_defines_in_any_form() {
    insta::assert_snapshot!(check("\
# Kiln
### 3.1 2FA-01 Ask for a code
### Show the pot (3D-01)
## More
- [ ] **2FA-02**: Sends it again
- M2M-01: Talks to the meter
- OAUTH2-01: Signs in elsewhere

| ID | Requirement |
|---|---|
| 3D-02 | Turns the pot round slowly |
"), @r#"
    2 2FA-01 Functional "Ask for a code"
    3 3D-01 Functional "Show the pot"
    5 2FA-02 Functional "Sends it again"
    6 M2M-01 Functional "Talks to the meter"
    7 OAUTH2-01 Functional "Signs in elsewhere"
    11 3D-02 Functional "Turns the pot round slowly"
    "#);
}

#[test]
fn a_criterion_that_is_not_listed_is_undefined() {
    let spec = read(
        "### Requirement 1\n**User Story:** As a potter I fire\n- a note\n#### Acceptance Criteria\n1. Heats\n   - fast\n1. Cools\n\
         ### Requirement 2\n1. Vents\n4. Rings\n### Requirement 3\nPrints\n\
         ### Requirement 4\n- 4.1 Logs\n- 4.5: Stops\n### FR-5 Glaze\n1. Mixes\n### FR-6 Dry\n- slowly\n",
    );
    let cites = "Requirements: 1.0, 1.2, 1.3, 2.4, 2.5, 3.9, 4.5, 4.6; FR-5.1 FR-5.2 FR-6.2";
    let cited = spec.citations(&Document::new("tasks.md", cites));
    let undefined = cited.iter().filter(|it| it.position.is_none()).map(|it| it.id.as_str());
    assert_eq!(Vec::from_iter(undefined), ["1.0", "1.3", "2.5", "4.6", "FR-5.2"]);
    assert_eq!((cited.len(), &*spec.requirements[0].title), (11, "As a potter I fire"));
}

#[test]
fn sections_and_columns_are_known_in_other_languages() {
    insta::assert_snapshot!(check("\
# Forno
## Requisitos Não-Funcionais
| ID | Atributo | Requisito |
|---|---|---|
| R-1 | Segurança | A porta fica trancada |
## 6. Premissas
- **PRE-01** — Há energia
## Offene Fragen
- **OF-01**: Wer zahlt
"), @r#"5 R-1 NonFunctional "A porta fica trancada""#);
}

#[test]
fn lower_case_changes_no_id() {
    let text = "- **FR1:** Fires\n- **NFR2:** Is quiet\n- **V2-01**: Glazes\n- **2FA-01**: Asks\n- top-10 list\n";
    let ids = |text: &str| Vec::from_iter(read(text).requirements.into_iter().map(|it| it.id));
    assert_eq!((ids(text).len(), ids(&text.to_lowercase())), (4, ids(text)));
}
