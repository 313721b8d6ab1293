//! GitHub Actions reads commands from all that a step prints. This writes the command that makes an
//! annotation, and keeps other people's text from being taken for a command.

use std::{
    env,
    path::{self, MAIN_SEPARATOR, Path},
};

use twinwell_text::printable;

pub(super) fn is_running() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// The command that shows an error on a run's summary, and beside `file` in a pull request.
pub(super) fn error_annotation(file: Option<&Path>, title: &str, lines: &[String]) -> String {
    let mut properties = format!("title={}", escape_property(title));
    if let Some(file) = file {
        properties = format!("file={},{properties}", escape_property(&in_workspace(file)));
    }
    let lines: Vec<String> = lines.iter().map(|line| escape(line)).collect();
    format!("::error {properties}::{}", lines.join("%0A"))
}

/// GitHub knows a file by its path from the root of the checkout, wherever the step runs.
fn in_workspace(file: &Path) -> String {
    let absolute = path::absolute(file).unwrap_or_default();
    let workspace = env::var_os("GITHUB_WORKSPACE");
    let inside = workspace.and_then(|workspace| absolute.strip_prefix(workspace).ok());
    let file = inside.unwrap_or(file);
    file.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// No line break is left to escape once the text is printable.
fn escape(text: &str) -> String {
    without_old_commands(&printable(text)).replace('%', "%25")
}

fn escape_property(text: &str) -> String {
    escape(text).replace(':', "%3A").replace(',', "%2C")
}

/// Changes text just enough that no line of it is a command. A command is `::name::` at the start
/// of a line, or, in an older form that still works, `##[name]` anywhere in one.
///
/// The runner's string comparisons may skip invisible characters, so only ASCII counts here.
pub(super) fn without_commands(text: &str) -> String {
    let mut safe = String::new();
    for line in text.split_inclusive(['\n', '\r']) {
        if line.chars().find(char::is_ascii_graphic) == Some(':') {
            safe.push('\\');
        }
        safe.push_str(&without_old_commands(line));
    }
    safe
}

fn without_old_commands(text: &str) -> String {
    let mut safe = String::new();
    let mut follows_hash = false;
    for character in text.chars() {
        if character == '[' && follows_hash {
            safe.push(' ');
        }
        safe.push(character);
        if character == ' ' || character.is_ascii_graphic() {
            follows_hash = character == '#';
        }
    }
    safe
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_annotation_escapes_its_separators() {
        let lines = ["100%0A: a, b".into(), "x\r\n::stop-commands::y".into()];
        assert_eq!(
            error_annotation(Some(Path::new("/a,line=1::b%.twr")), "a: b", &lines),
            "::error file=/a%2Cline=1%3A%3Ab%25.twr,title=a%3A b\
             ::100%250A: a, b%0Ax\u{FFFD}\u{FFFD}::stop-commands::y"
        );
    }

    #[test]
    fn only_what_could_be_a_command_is_changed() {
        for (text, safe) in [
            ("ok  a#1[2]::b\n", "ok  a#1[2]::b\n"),
            ("a\n  ::error::b", "a\n\\  ::error::b"),
            ("\u{200B}::error::b", "\\\u{200B}::error::b"),
            ("ok  ##[error]b", "ok  ## [error]b"),
            ("##\u{200B}[error]", "##\u{200B} [error]"),
        ] {
            assert_eq!(without_commands(text), safe);
        }
    }
}
