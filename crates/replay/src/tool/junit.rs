//! Verdicts as JUnit XML, the test report that CI services display.

use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, BytesText, Event},
};
use twinwell_text::printable;

use super::verdict::Verdict;

type Xml = Writer<Vec<u8>>;

pub(super) fn report(game: &str, verdicts: &[Verdict]) -> io::Result<Vec<u8>> {
    let tests = verdicts.len().to_string();
    let failures = verdicts
        .iter()
        .filter(|verdict| !verdict.ok)
        .count()
        .to_string();
    let seconds: f64 = verdicts.iter().map(|verdict| verdict.seconds).sum();
    let time = format!("{seconds:.6}");
    let totals = [
        ("name", game),
        ("tests", &tests),
        ("failures", &failures),
        ("time", &time),
    ];

    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let suites = xml.create_element("testsuites").with_attributes(totals);
    suites.write_inner_content(|xml| {
        let suite = xml.create_element("testsuite").with_attributes(totals);
        suite.write_inner_content(|xml| {
            for verdict in verdicts {
                write_case(xml, game, verdict)?;
            }
            Ok(())
        })?;
        Ok(())
    })?;
    Ok(xml.into_inner())
}

fn write_case(xml: &mut Xml, game: &str, verdict: &Verdict) -> io::Result<()> {
    // XML 1.0 has no way to write control characters, escaped or not.
    let name = printable(&verdict.path);
    let time = format!("{:.6}", verdict.seconds);
    let attributes = [("classname", game), ("name", &name), ("time", &time)];
    let case = xml.create_element("testcase").with_attributes(attributes);
    match &verdict.error {
        None if verdict.signed.is_none() => case.write_empty()?,
        None => case.write_inner_content(|xml| {
            let signers = verdict.signature_lines().join("\n");
            let output = xml.create_element("system-out");
            output.write_text_content(BytesText::new(&signers))?;
            Ok(())
        })?,
        Some(error) => case.write_inner_content(|xml| write_failure(xml, error, verdict))?,
    };
    Ok(())
}

/// Some services show a failure's `message`, and GitLab shows only its text.
fn write_failure(xml: &mut Xml, error: &str, verdict: &Verdict) -> io::Result<()> {
    let message = printable(&error.replace('\n', " "));
    let failure = xml.create_element("failure");
    failure
        .with_attribute(("message", message.as_str()))
        .with_attribute(("type", verdict.kind))
        .write_text_content(BytesText::new(&verdict.details().join("\n")))?;
    Ok(())
}
