use std::io;

use quick_xml::{
    Writer,
    events::{BytesDecl, Event},
};
use twinwell_text::printable;

use super::verdict::Verdict;

pub(super) fn report(game: &str, verdicts: &[Verdict]) -> io::Result<Vec<u8>> {
    let tests = verdicts.len().to_string();
    let failures = verdicts
        .iter()
        .filter(|verdict| !verdict.ok)
        .count()
        .to_string();
    let totals = [("name", game), ("tests", &tests), ("failures", &failures)];
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    xml.create_element("testsuites")
        .with_attributes(totals)
        .write_inner_content(|xml| {
            xml.create_element("testsuite")
                .with_attributes(totals)
                .write_inner_content(|xml| verdicts.iter().try_for_each(|it| case(xml, game, it)))
                .map(drop)
        })?;
    Ok(xml.into_inner())
}

fn case(xml: &mut Writer<Vec<u8>>, game: &str, verdict: &Verdict) -> io::Result<()> {
    // XML 1.0 has no way to write control characters, escaped or not.
    let (name, time) = (printable(&verdict.path), format!("{:.6}", verdict.seconds));
    let attributes = [("classname", game), ("name", &name), ("time", &time)];
    let case = xml.create_element("testcase").with_attributes(attributes);
    match &verdict.error {
        None => case.write_empty(),
        Some(error) => case.write_inner_content(|xml| {
            let failure = xml.create_element("failure");
            failure
                .with_attribute(("message", &*printable(error)))
                .write_empty()
                .map(drop)
        }),
    }
    .map(drop)
}
