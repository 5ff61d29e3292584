//! Makes entries to run of the text that was typed or pasted.

use philia_lang::highlight::{Style, styles};
use philia_lang::{Parsed, parse};

use super::PROMPT;

/// The parser may need more stack than a main thread has left.
const PARSER_STACK_BYTES: usize = 16 << 20;

const PROMPTS: [&str; 2] = [PROMPT, "julia> "];

fn ask<R: Send>(text: &str, question: impl FnOnce(Parsed) -> R + Send) -> R {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(PARSER_STACK_BYTES);
        let parsing = thread.spawn_scoped(scope, || question(parse(text)));
        parsing.expect("a thread can be started").join().expect("the parser does not panic")
    })
}

fn is_open(code: &str) -> bool {
    ask(code, |parsed| parsed.error.is_some_and(|error| error.incomplete))
}

/// Whether it ends in `;`.
pub fn is_quiet(entry: &str) -> bool {
    ask(entry, |parsed| parsed.ends_with_semicolon)
}

/// Whether another line is needed.
pub fn is_incomplete(text: &str) -> bool {
    split(text).last().is_some_and(|entry| !entry.trim_start().starts_with('?') && is_open(entry))
}

/// Whether a line that followed `code` would begin inside a string.
pub fn ends_in_string(code: &str) -> bool {
    let probe = format!("{code}\n ");
    let last = styles(&probe).pop();
    last.is_some_and(|(span, style)| style == Style::Text && span.range().end == probe.len())
}

fn after_prompt(line: &str) -> Option<(usize, &str)> {
    let prompted = |prompt| line.trim_start().strip_prefix(prompt);
    PROMPTS.into_iter().find_map(prompted).map(|code| (line.len() - code.len(), code))
}

/// `line` without up to `margin` spaces at its start.
fn unindented(line: &str, margin: usize) -> &str {
    &line[line.bytes().take(margin).take_while(|&byte| byte == b' ').count()..]
}

/// A transcript has an entry for each prompt, and its output is dropped. Other text is one entry.
pub fn split(text: &str) -> Vec<String> {
    if after_prompt(text).is_none() {
        return vec![without_padding(text)];
    }
    let mut entries: Vec<String> = Vec::new();
    let mut margin = None;
    for line in text.lines() {
        match (margin, entries.last_mut()) {
            (Some(margin), Some(entry)) if is_open(entry) => {
                entry.extend(["\n", unindented(line, margin)])
            }
            _ => {
                let prompted = after_prompt(line);
                margin = prompted.map(|(margin, _)| margin);
                entries.extend(prompted.map(|(_, code)| code.to_owned()));
            }
        }
    }
    entries
}

/// Takes off the spaces that put later lines under the first, except those that are in a string.
fn without_padding(text: &str) -> String {
    let strings: Vec<_> =
        styles(text).into_iter().filter(|(_, style)| *style == Style::Text).collect();
    let is_code = |offset: usize| {
        let next = strings.partition_point(|(span, _)| span.range().end <= offset);
        strings.get(next).is_none_or(|(span, _)| !span.range().contains(&offset))
    };
    let breaks = text.match_indices('\n').map(|(offset, _)| is_code(offset));
    let lines: Vec<_> = text.split('\n').zip([false].into_iter().chain(breaks)).collect();
    let is_padded =
        |line: &str| line.trim().is_empty() || line.starts_with(&" ".repeat(PROMPT.len()));
    if !lines.iter().all(|&(line, is_code)| !is_code || is_padded(line)) {
        return text.into();
    }
    let margin = |is_code| if is_code { PROMPT.len() } else { 0 };
    let lines = lines.into_iter().map(|(line, is_code)| unindented(line, margin(is_code)));
    lines.collect::<Vec<_>>().join("\n")
}
