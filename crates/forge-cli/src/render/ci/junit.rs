//! Cases as JUnit XML. It has a failure or an error exactly when the command's verdict is against.

use std::io;

use forge_core::markup::printable;
use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use super::{Case, Finding, Weight};

pub const OPENING: &str = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"forge ";

pub fn report(command: &str, cases: &[Case]) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), ' ', 2);
    let mut write = || {
        xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
        group(&mut xml, "testsuites", &format!("forge {command}"), cases, |xml| {
            cases.chunk_by(|a, b| a.suite == b.suite).try_for_each(|cases| {
                group(xml, "testsuite", &cases[0].suite, cases, |xml| {
                    cases.iter().try_for_each(|it| case(xml, it))
                })
            })
        })
    };
    write().expect("memory takes XML");
    String::from_utf8(xml.into_inner()).expect("the XML is text") + "\n"
}

fn group(
    xml: &mut Writer<Vec<u8>>,
    element: &str,
    name: &str,
    cases: &[Case],
    content: impl FnOnce(&mut Writer<Vec<u8>>) -> io::Result<()>,
) -> io::Result<()> {
    let having = |tag| cases.iter().filter(|it| gravest(it).is_some_and(|it| it.0 == tag)).count();
    let counts = [
        ("tests", cases.len()),
        ("failures", having("failure")),
        ("errors", having("error")),
        ("skipped", having("skipped")),
    ];
    let counts = counts.map(|(name, number)| (name, number.to_string()));
    // The common schemas give the root no count of what was skipped.
    let counts = counts.iter().filter(|(name, _)| element == "testsuite" || *name != "skipped");
    xml.create_element(element)
        .with_attribute(("name", name))
        .with_attributes(counts.map(|(name, number)| (*name, number.as_str())))
        .write_inner_content(content)
        .map(drop)
}

fn case(xml: &mut Writer<Vec<u8>>, case: &Case) -> io::Result<()> {
    let name = line(&format!("{}: {}", case.id, case.description));
    let element = xml
        .create_element("testcase")
        .with_attributes([("classname", &*case.suite), ("name", &name)]);
    let Some((tag, first)) = gravest(case) else { return element.write_empty().map(drop) };
    let message = line(&match &first.weight {
        Weight::Excused(words) => words.clone(),
        Weight::Inherited => format!("as before this change: {}", first.headline()),
        _ => first.headline(),
    });
    let details = legal(&case.findings.iter().map(details).collect::<String>());
    let content = |xml: &mut Writer<Vec<u8>>| {
        let message = (tag != "system-out").then_some(("message", message.as_str()));
        let element = xml.create_element(tag).with_attributes(message);
        element.write_text_content(BytesText::new(&details)).map(drop)
    };
    element.write_inner_content(content).map(drop)
}

/// The finding that decides a case, with the element that tells of it.
fn gravest(case: &Case) -> Option<(&'static str, &Finding)> {
    let finding = case.findings.iter().min_by_key(|finding| &finding.weight)?;
    let tag = match finding.weight {
        Weight::Failure => "failure",
        Weight::Unknown => "error",
        Weight::Excused(_) | Weight::Inherited => "skipped",
        Weight::Warning => "system-out",
    };
    Some((tag, finding))
}

fn details(finding: &Finding) -> String {
    let fix = if finding.fix.is_empty() { String::new() } else { format!("fix: {}", finding.fix) };
    let parts = [&finding.headline(), finding.output.trim_end(), &fix];
    parts.iter().filter(|part| !part.is_empty()).map(|part| format!("{part}\n")).collect()
}

/// Less the characters that XML cannot hold at all.
fn legal(text: &str) -> String {
    printable(text).replace(['\u{fffe}', '\u{ffff}'], "")
}

fn line(text: &str) -> String {
    legal(text).replace(['\n', '\t'], " ")
}
