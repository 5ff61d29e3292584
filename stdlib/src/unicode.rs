//! Unicode's tables: general category, case and width. A code of -1 is a malformed character.

use philia_ir::Type;
use philia_jit::{Call, Native};
use unicode_general_category::{GeneralCategory, get_general_category};
use unicode_width::UnicodeWidthChar;

const CODE: &[Type] = &[Type::INT64];
const CODE_POINT: &[Type] = &[Type::UINT32];

pub(crate) const NATIVES: &[Native] = &[
    Native::pure("char_category", CODE, Type::INT64, |call| {
        Ok((category(call.int(0)) as i64).into())
    }),
    Native::reading("category_text", CODE, Type::STRING, |call| {
        Ok(CATEGORIES[category(call.int(0))].into())
    }),
    Native::pure("char_width", CODE, Type::INT64, |call| Ok(scalar(call).map_or(1, width).into())),
    Native::pure("is_uppercase", CODE, Type::BOOL, |call| {
        Ok(scalar(call).is_some_and(char::is_uppercase).into())
    }),
    Native::pure("is_lowercase", CODE, Type::BOOL, |call| {
        Ok(scalar(call).is_some_and(char::is_lowercase).into())
    }),
    Native::pure("uppercase", CODE_POINT, Type::UINT32, |call| Ok(mapped(call, uppercase).into())),
    Native::pure("lowercase", CODE_POINT, Type::UINT32, |call| Ok(mapped(call, lowercase).into())),
    Native::pure("titlecase", CODE_POINT, Type::UINT32, |call| Ok(mapped(call, titlecase).into())),
];

/// Ordered so that each class that `unicode.jl` tests for is a range.
const CATEGORIES: [&str; 32] = [
    "Cn: Other, not assigned",
    "Lu: Letter, uppercase",
    "Ll: Letter, lowercase",
    "Lt: Letter, titlecase",
    "Lm: Letter, modifier",
    "Lo: Letter, other",
    "Mn: Mark, nonspacing",
    "Mc: Mark, spacing combining",
    "Me: Mark, enclosing",
    "Nd: Number, decimal digit",
    "Nl: Number, letter",
    "No: Number, other",
    "Pc: Punctuation, connector",
    "Pd: Punctuation, dash",
    "Ps: Punctuation, open",
    "Pe: Punctuation, close",
    "Pi: Punctuation, initial quote",
    "Pf: Punctuation, final quote",
    "Po: Punctuation, other",
    "Sm: Symbol, math",
    "Sc: Symbol, currency",
    "Sk: Symbol, modifier",
    "So: Symbol, other",
    "Zs: Separator, space",
    "Zl: Separator, line",
    "Zp: Separator, paragraph",
    "Cc: Other, control",
    "Cf: Other, format",
    "Cs: Other, surrogate",
    "Co: Other, private use",
    "In: Invalid, too high",
    "Ma: Malformed, bad data",
];

fn category(code: i64) -> usize {
    let abbreviation = match u32::try_from(code).map(char::from_u32) {
        Ok(Some(c)) => get_general_category(c).abbreviation(),
        Ok(None) if code > char::MAX as i64 => "In",
        Ok(None) => "Cs",
        Err(_) => "Ma",
    };
    CATEGORIES.iter().position(|name| name.starts_with(abbreviation)).unwrap_or(0)
}

fn scalar(call: &Call) -> Option<char> {
    u32::try_from(call.bits(0)).ok().and_then(char::from_u32)
}

fn mapped(call: &Call, map: fn(char) -> char) -> u32 {
    scalar(call).map_or(call.bits(0) as u32, |c| map(c).into())
}

pub(crate) fn width(c: char) -> i64 {
    use GeneralCategory::*;
    match get_general_category(c) {
        _ if c == '\u{ad}' => 1,
        Unassigned => 1,
        NonspacingMark | SpacingMark | EnclosingMark | Control | Format => 0,
        LineSeparator | ParagraphSeparator => 0,
        _ => c.width().unwrap_or(1).clamp(1, 2) as i64,
    }
}

/// Julia maps one character to one, where Rust may give several.
fn uppercase(c: char) -> char {
    let mut upper = c.to_uppercase();
    let offset = |distance| char::from_u32(c as u32 + distance).unwrap_or(c);
    match c {
        'ß' => 'ẞ',
        'ᾀ'..='ᾇ' | 'ᾐ'..='ᾗ' | 'ᾠ'..='ᾧ' => offset(8),
        'ᾳ' | 'ῃ' | 'ῳ' => offset(9),
        _ if upper.len() == 1 => upper.next().unwrap_or(c),
        _ => c,
    }
}

fn lowercase(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

/// Upper case, except for the Latin digraphs and for Georgian, which capitalises no word.
fn titlecase(c: char) -> char {
    match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        'ა'..='ჿ' => c,
        _ => uppercase(c),
    }
}
