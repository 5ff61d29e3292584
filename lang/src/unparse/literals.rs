//! Prints constants and names as Julia's `show` does.

use std::fmt::{self, LowerExp, Write};

use crate::ast::Literal;
use crate::lexer::characters::{identifier_length, is_printable};
use crate::lexer::operators::spelled_operator;

pub fn literal(out: &mut dyn Write, literal: &Literal) -> fmt::Result {
    match literal {
        Literal::Bool(value) => write!(out, "{value}"),
        Literal::Int64(value) => write!(out, "{value}"),
        Literal::UInt8(value) => write!(out, "0x{value:02x}"),
        Literal::UInt16(value) => write!(out, "0x{value:04x}"),
        Literal::UInt32(value) => write!(out, "0x{value:08x}"),
        Literal::UInt64(value) => write!(out, "0x{value:016x}"),
        Literal::WideInteger(spelling) => out.write_str(spelling),
        Literal::Float32(value) => float(out, value, 'f', "f0"),
        Literal::Float64(value) => float(out, value, 'e', ""),
        Literal::Char(bits) => {
            let length = 4 - (bits.trailing_zeros() as usize / 8).min(3);
            out.write_char('\'')?;
            escaped(out, &bits.to_be_bytes()[..length], "'")?;
            out.write_char('\'')
        }
        Literal::String(bytes) => string(out, bytes),
        Literal::Symbol(name) if !is_plain_name(name) => {
            out.write_str("Symbol(")?;
            string(out, name.as_bytes())?;
            out.write_char(')')
        }
        Literal::Symbol(name) => symbol(out, name),
    }
}

/// The shortest digits that read back, with an exponent outside `0.0001..1000000`.
fn float(out: &mut dyn Write, value: impl LowerExp, marker: char, suffix: &str) -> fmt::Result {
    let scientific = format!("{value:e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        return out.write_str(&scientific);
    };
    let sign = if mantissa.starts_with('-') { "-" } else { "" };
    let digits = mantissa.replace(['-', '.'], "");
    let with_point = |whole: usize| {
        let padded = format!("{digits:0<width$}", width = whole + 1);
        format!("{sign}{}.{}", &padded[..whole], &padded[whole..])
    };
    match exponent.parse::<isize>().map_err(|_| fmt::Error)? {
        small @ -4..0 => write!(out, "{sign}0.{}{digits}{suffix}", "0".repeat(!small as usize)),
        moderate @ 0..6 => write!(out, "{}{suffix}", with_point(moderate as usize + 1)),
        extreme => write!(out, "{}{marker}{extreme}", with_point(1)),
    }
}

fn string(out: &mut dyn Write, bytes: &[u8]) -> fmt::Result {
    out.write_char('"')?;
    escaped(out, bytes, "\"$")?;
    out.write_char('"')
}

/// The inside of a literal, in which the characters of `special` need a backslash too.
pub fn escaped(out: &mut dyn Write, mut bytes: &[u8], special: &str) -> fmt::Result {
    while !bytes.is_empty() {
        let (code, length) = decode(bytes);
        let (unit, rest) = bytes.split_at(length);
        let next = rest.first().copied().unwrap_or(b' ');
        match code {
            None => unit.iter().try_for_each(|byte| write!(out, "\\x{byte:02x}")),
            Some(0) if matches!(next, b'0'..=b'7') => out.write_str("\\x00"),
            Some(code) => escaped_character(out, code, special, next.is_ascii_hexdigit()),
        }?;
        bytes = rest;
    }
    Ok(())
}

/// The first code point, which may be a surrogate, or none for a stray byte; and its length.
fn decode(bytes: &[u8]) -> (Option<u32>, usize) {
    if let [0xed, high @ 0xa0..=0xbf, low @ 0x80..=0xbf, ..] = *bytes {
        return (Some(0xd000 | u32::from(high & 0x3f) << 6 | u32::from(low & 0x3f)), 3);
    }
    let start = bytes[..bytes.len().min(4)].utf8_chunks().next();
    let character = start.and_then(|chunk| chunk.valid().chars().next());
    (character.map(u32::from), character.map_or(1, char::len_utf8))
}

/// A short escape is padded when a `digit_follows` that would otherwise join it.
fn escaped_character(
    out: &mut dyn Write,
    code: u32,
    special: &str,
    digit_follows: bool,
) -> fmt::Result {
    match char::from_u32(code) {
        Some('\0') => out.write_str("\\0"),
        Some('\x1b') => out.write_str("\\e"),
        Some('\x07'..='\r') => write!(out, "\\{}", char::from(b"abtnvfr"[code as usize - 7])),
        Some(mark) if mark == '\\' || special.contains(mark) => write!(out, "\\{mark}"),
        Some(character) if is_printable(character) => out.write_char(character),
        _ if code < 0x80 => write!(out, "\\x{code:02x}"),
        _ if code < 0x10000 && digit_follows => write!(out, "\\u{code:04x}"),
        _ if code < 0x10000 => write!(out, "\\u{code:x}"),
        _ if digit_follows => write!(out, "\\U{code:08x}"),
        _ => write!(out, "\\U{code:x}"),
    }
}

/// The inside of a prefixed string, where backslashes are doubled only before a quote.
pub fn raw(out: &mut dyn Write, text: &str) -> fmt::Result {
    for (index, piece) in text.split('"').enumerate() {
        let backslashes = &piece[piece.trim_end_matches('\\').len()..];
        write!(out, "{}{piece}{backslashes}", if index > 0 { "\\\"" } else { "" })?;
    }
    Ok(())
}

fn is_identifier(name: &str) -> bool {
    !name.is_empty() && identifier_length(name) == name.len()
}

pub fn is_operator(name: &str) -> bool {
    spelled_operator(name).is_some() || matches!(name, "." | "..." | "?" | "->" | "'")
}

fn is_plain_name(name: &str) -> bool {
    is_identifier(name) || is_operator(name)
}

pub fn name(out: &mut dyn Write, name: &str) -> fmt::Result {
    if is_plain_name(name) {
        return out.write_str(name);
    }
    out.write_str("var\"")?;
    raw(out, name)?;
    out.write_char('"')
}

pub fn symbol(out: &mut dyn Write, name: &str) -> fmt::Result {
    if matches!(name, "=" | ":=" | ":" | "::" | "==" | "===" | "=>" | "'") {
        write!(out, ":({name})")
    } else {
        write!(out, ":{name}")
    }
}
