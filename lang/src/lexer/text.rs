//! From the text between quotes to its value: escapes, line endings and indentation.

use crate::ast::Span;
use crate::diagnostic::Diagnostic;

/// How one string literal treats the start of its lines.
#[derive(Clone, Copy, Default)]
pub struct Layout<'a> {
    triple: bool,
    indentation: &'a str,
}

const BLANKS: [char; 2] = [' ', '\t'];

/// `text` after the line ending that it begins with, if it does.
fn strip_line_ending(text: &str) -> Option<&str> {
    text.strip_prefix("\r\n").or_else(|| text.strip_prefix(['\n', '\r']))
}

/// Whether a backslash escapes the line ending that follows `line`.
fn ends_in_escape(line: &str) -> bool {
    let line = line.strip_suffix('\r').unwrap_or(line);
    (line.len() - line.trim_end_matches('\\').len()) % 2 == 1
}

impl<'a> Layout<'a> {
    /// The layout of a triple-quoted string, from its stretches of text between interpolations.
    /// It loses the indentation that all its lines share, the first and the empty ones apart.
    /// Unless it is `raw`, a line that a backslash joins to the one before does not count either.
    pub fn triple(stretches: impl Iterator<Item = &'a str>, raw: bool) -> Layout<'a> {
        let lines = stretches.flat_map(|text| {
            let breaks = text.match_indices(['\n', '\r']).map(|(offset, _)| offset);
            breaks
                .filter(move |&offset| raw || !ends_in_escape(&text[..offset]))
                .map(move |offset| &text[offset + 1..])
        });
        let indentation = lines
            .filter(|line| strip_line_ending(line).is_none())
            .map(|line| &line[..line.len() - line.trim_start_matches(BLANKS).len()])
            .reduce(|shared, next| {
                &shared[..shared.bytes().zip(next.bytes()).take_while(|(a, b)| a == b).count()]
            });
        Layout { triple: true, indentation: indentation.unwrap_or("") }
    }

    fn unindent(self, line: &str) -> &str {
        line.strip_prefix(self.indentation).unwrap_or(line)
    }

    /// A line break directly after three opening quotes is not part of the string.
    fn skip_opening(self, text: &str) -> &str {
        match strip_line_ending(text) {
            Some(line) if self.triple => self.unindent(line),
            _ => text,
        }
    }

    /// The bytes that the stretch of `source` at `span` stands for.
    pub fn unescape(self, source: &str, span: Span, first: bool) -> Result<Vec<u8>, Diagnostic> {
        let text = &source[span.range()];
        let mut rest = if first { self.skip_opening(text) } else { text };
        let mut bytes = Vec::with_capacity(rest.len());
        while let Some(offset) = rest.find(['\\', '\n', '\r']) {
            bytes.extend(&rest.as_bytes()[..offset]);
            rest = &rest[offset..];
            if let Some(line) = strip_line_ending(rest) {
                bytes.push(b'\n');
                rest = self.unindent(line);
            } else if let Some(line) = strip_line_ending(&rest[1..]) {
                rest = line.trim_start_matches(BLANKS);
            } else {
                let start = span.end - rest.len() as u32;
                rest = escape(&rest[1..], &mut bytes).ok_or_else(|| invalid_escape(start))?;
            }
        }
        bytes.extend(rest.as_bytes());
        Ok(bytes)
    }

    /// The value of a prefixed string, where backslashes escape only when they precede a quote.
    pub fn raw(self, text: &str) -> String {
        let mut rest = self.skip_opening(text);
        let mut value = String::with_capacity(rest.len());
        while let Some(offset) = rest.find(['\\', '\n', '\r']) {
            value.push_str(&rest[..offset]);
            rest = &rest[offset..];
            if let Some(line) = strip_line_ending(rest) {
                value.push('\n');
                rest = self.unindent(line);
            } else {
                let after = rest.trim_start_matches('\\');
                let count = rest.len() - after.len();
                let halved = after.is_empty() || after.starts_with('"');
                value.push_str(&rest[..if halved { count / 2 } else { count }]);
                rest = after;
            }
        }
        value + rest
    }
}

fn invalid_escape(backslash: u32) -> Diagnostic {
    Diagnostic::parse("invalid escape sequence", Span::new(backslash, backslash + 2))
        .with_hint("a backslash itself is written `\\\\`")
}

/// Appends what the escape after a backslash stands for, and returns the text that follows it.
fn escape<'a>(text: &'a str, bytes: &mut Vec<u8>) -> Option<&'a str> {
    let number = |digits: &'a str, radix: u32, most: usize| {
        let count = digits.chars().take(most).take_while(|digit| digit.is_digit(radix)).count();
        Some((u32::from_str_radix(&digits[..count], radix).ok()?, &digits[count..]))
    };
    let (value, rest) = match *text.as_bytes().first()? {
        b'0'..=b'7' => number(text, 8, 3)?,
        b'x' => number(&text[1..], 16, 2)?,
        marker @ (b'u' | b'U') => {
            let (code, rest) = number(&text[1..], 16, if marker == b'u' { 4 } else { 8 })?;
            encode(code, bytes)?;
            return Some(rest);
        }
        letter => (u32::from(named_escape(letter)?), &text[1..]),
    };
    bytes.push(value.try_into().ok()?);
    Some(rest)
}

fn named_escape(letter: u8) -> Option<u8> {
    Some(match letter {
        b'a' => 0x07,
        b'b' => 0x08,
        b't' => b'\t',
        b'n' => b'\n',
        b'v' => 0x0b,
        b'f' => 0x0c,
        b'r' => b'\r',
        b'e' => 0x1b,
        b'\\' | b'"' | b'\'' | b'$' | b'`' => letter,
        _ => return None,
    })
}

/// Appends a code point as UTF-8. Unlike Rust, Julia allows a surrogate.
fn encode(code: u32, bytes: &mut Vec<u8>) -> Option<()> {
    if (0xd800..0xe000).contains(&code) {
        bytes.extend([0xed, 0x80 | (code >> 6 & 0x3f) as u8, 0x80 | (code & 0x3f) as u8]);
    } else {
        bytes.extend(char::from_u32(code)?.encode_utf8(&mut [0; 4]).as_bytes());
    }
    Some(())
}

/// The bits of the `Char` that the literal at `span`, quotes included, stands for.
pub fn character(source: &str, span: Span) -> Result<u32, Diagnostic> {
    let inside = Span::new(span.start + 1, span.end - 1);
    let bytes = Layout::default().unescape(source, inside, false)?;
    let Some((first, others)) = bytes.split_first() else {
        return Err(Diagnostic::parse("this character literal is empty", span));
    };
    let announced = first.leading_ones() as usize;
    let continued = others.iter().all(|byte| byte.leading_ones() == 1);
    let is_one = others.is_empty() || continued && bytes.len() <= announced && announced <= 4;
    if !is_one {
        return Err(Diagnostic::parse("single quotes hold exactly one character", span)
            .with_hint("a string is written in double quotes, as \"text\""));
    }
    let mut bits = [0; 4];
    bits[..bytes.len()].copy_from_slice(&bytes);
    Ok(u32::from_be_bytes(bits))
}
