//! Draws a diagnostic with the source lines that it concerns.
//!
//! Ariadne draws what it is given, so it is given an excerpt that is safe to show: control
//! characters are replaced, very long lines are cut, and spans are moved onto whole characters.

use std::ops::Range;

pub use ariadne::Color;
use ariadne::{Config, Fmt, Label, Report, ReportKind, Source};

use crate::ast::Span;
use crate::diagnostic::{Diagnostic, DiagnosticKind};

/// A line with more bytes than this is shown only around the place that matters.
const MAX_LINE_BYTES: usize = 240;

/// A place in a source text as an editor counts it, from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    pub line: u32,
    /// In characters.
    pub column: u32,
}

/// Where the lines of one text begin, to find many positions in it quickly.
#[derive(Clone, Debug)]
pub struct LineIndex {
    starts: Vec<u32>,
}

impl LineIndex {
    pub fn new(source: &str) -> LineIndex {
        let later = source.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        LineIndex { starts: std::iter::once(0).chain(later).collect() }
    }

    /// The line, from 1, of the byte at `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.starts.partition_point(|&start| start <= offset) as u32
    }
}

/// The position of the byte at `offset`, or of the end if the text is shorter.
pub fn position(source: &str, offset: u32) -> Position {
    let before = &source[..source.floor_char_boundary(offset as usize)];
    let line = before.rsplit('\n').next().unwrap_or(before).trim_start_matches('\u{feff}');
    let lines_before = before.matches('\n').count();
    Position { line: lines_before as u32 + 1, column: line.chars().count() as u32 + 1 }
}

/// The report for `diagnostic`, which names `file_name:line:column` and ends in a line break.
pub fn render(diagnostic: &Diagnostic, file_name: &str, source: &str, color: bool) -> String {
    heading(diagnostic, color) + &drawing(diagnostic, file_name, source, color)
}

/// The first line of a report.
pub fn heading(diagnostic: &Diagnostic, color: bool) -> String {
    let (word, tint) = match diagnostic.kind {
        DiagnosticKind::Warning => ("Warning:", Color::Yellow),
        _ => ("ERROR:", Color::Red),
    };
    format!("{} {}\n", paint(word, tint, color), visible(&diagnostic.to_string()))
}

/// `text` in a colour, if colour is wanted.
pub fn paint(text: &str, tint: Color, color: bool) -> String {
    text.fg(color.then_some(tint)).to_string()
}

/// The columns that `text` takes on a terminal.
pub fn width(text: &str) -> usize {
    unicode_width::UnicodeWidthStr::width(text)
}

fn drawing(diagnostic: &Diagnostic, file_name: &str, source: &str, color: bool) -> String {
    let others = diagnostic.labels.iter().map(|label| label.span);
    let spans: Vec<Span> = std::iter::once(diagnostic.span).chain(others).collect();
    let (excerpt, ranges) = excerpt(source, &spans);
    let name = visible(file_name);
    let label = |range: &Range<usize>, message: &str, tint: Color| {
        Label::new((name.as_str(), range.clone()))
            .with_message(visible(message))
            .with_color(tint)
            .with_order(range.start as i32)
    };

    let mut report = Report::build(ReportKind::Error, (name.as_str(), ranges[0].clone()))
        .with_config(Config::new().with_color(color))
        .with_label(label(&ranges[0], "here", Color::Red));
    for (other, range) in diagnostic.labels.iter().zip(&ranges[1..]) {
        report.add_label(label(range, &other.message, Color::Blue));
    }
    if let Some(hint) = &diagnostic.hint {
        report.set_help(visible(hint));
    }
    let mut drawn = Vec::new();
    let cache = (name.as_str(), Source::from(&excerpt));
    report.finish().write(cache, &mut drawn).expect("writing to memory cannot fail");

    // Ariadne's heading gives way to Julia's, and its position in the excerpt to the true one.
    let Position { line, column } = position(source, start_of(diagnostic.span, source) as u32);
    let shown_column = excerpt
        .chars()
        .take(ranges[0].start)
        .fold(1, |column, character| if character == '\n' { 1 } else { column + 1 });
    let drawn = String::from_utf8_lossy(&drawn);
    let drawing = drawn.split_once('\n').map_or("", |(_, drawing)| drawing).replacen(
        &format!("{name}:{line}:{shown_column}"),
        &format!("{name}:{line}:{column}"),
        1,
    );
    drawing.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

/// `text` with a stand-in for each character that a terminal would act on.
pub fn visible(text: &str) -> String {
    text.chars().map(visible_character).collect()
}

fn visible_character(character: char) -> char {
    const CONTROL_PICTURES: u32 = 0x2400;
    match character {
        '\n' | '\t' => character,
        '\0'..='\x1f' => char::from_u32(CONTROL_PICTURES + character as u32).unwrap_or('?'),
        // The other controls, the line separators, and the marks that reorder text.
        '\x7f'..='\u{9f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => character,
    }
}

/// Where `span` begins, moved back onto a character of a line that exists.
fn start_of(span: Span, source: &str) -> usize {
    source.trim_end_matches(['\n', '\r']).floor_char_boundary(span.start as usize)
}

/// A text with the line numbers of `source` that holds only the lines where `spans` begin, and the
/// spans as ranges of its characters. A span is marked on its first line only.
fn excerpt(source: &str, spans: &[Span]) -> (String, Vec<Range<usize>>) {
    let starts: Vec<usize> = spans.iter().map(|span| start_of(*span, source)).collect();
    let mut text = String::new();
    let mut ranges = vec![0..0; spans.len()];
    let (mut line_start, mut characters) = (0, 0);
    for line in source.split('\n') {
        let on_line = line_start..=line_start + line.len();
        let mut marked = (0..spans.len()).filter(|&index| on_line.contains(&starts[index]));
        if let Some(first) = marked.next() {
            let shown = window(line, starts[first] - line_start);
            let column = |offset: usize| {
                let offset = offset.saturating_sub(line_start).clamp(shown.start, shown.end);
                characters + line[shown.start..line.floor_char_boundary(offset)].chars().count()
            };
            for index in std::iter::once(first).chain(marked) {
                let start = column(starts[index]);
                ranges[index] = start..column(spans[index].end as usize).max(start + 1);
            }
            // The space gives a span at the end of the line something to point at.
            text.extend(line[shown.clone()].chars().map(visible_character).chain([' ']));
            characters += line[shown].chars().count() + 1;
        }
        text.push('\n');
        characters += 1;
        line_start += line.len() + 1;
    }
    (text, ranges)
}

/// The part of `line` to show so that the byte at `focus` is seen.
fn window(line: &str, focus: usize) -> Range<usize> {
    let end = line.strip_suffix('\r').unwrap_or(line).len();
    let mark = if line.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
    let start = if focus < MAX_LINE_BYTES { mark } else { focus - MAX_LINE_BYTES / 2 };
    let start = line.floor_char_boundary(start);
    start..line.floor_char_boundary(end.min(start + MAX_LINE_BYTES))
}
