//! Which characters make up identifiers and operator suffixes, and which spellings are the same.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{
    GeneralCategory as Category, GeneralCategoryGroup, UnicodeGeneralCategory,
};

/// The superscripts, subscripts and primes that may follow an operator.
const SUFFIXES: &str = "²³¹ʰʲʳʷʸˡˢˣᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁᵂᵃᵇᵈᵉᵍᵏᵐᵒᵖᵗᵘᵛᵝᵞᵟᵠᵡᵢᵣᵤᵥᵦᵧᵨᵩᵪᶜᶠᶥᶦᶫᶰᶸᶻᶿ\
    ′″‴‵‶‷⁗⁰ⁱ⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿ₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜⱼⱽꜛꜜꜝ";

pub fn starts_identifier(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphabetic() || character == '_';
    }
    match character.general_category() {
        Category::UppercaseLetter
        | Category::LowercaseLetter
        | Category::TitlecaseLetter
        | Category::ModifierLetter
        | Category::OtherLetter
        | Category::LetterNumber
        | Category::CurrencySymbol => true,
        // Arrows, two operators and the replacement characters are left out.
        Category::OtherSymbol => {
            !matches!(character as u32, 0xa6 | 0x2190..=0x21ff | 0x233f | 0xfffc | 0xfffd)
        }
        _ => is_letter_like(character),
    }
}

/// The mathematical symbols that count as letters, such as `∇`, `∑` and `∞`.
#[rustfmt::skip]
fn is_letter_like(character: char) -> bool {
    matches!(
        character as u32,
        0x207a..=0x207e | 0x208a..=0x208e | 0x2118 | 0x2140..=0x2144 | 0x2200 | 0x2202..=0x2207
        | 0x220e..=0x2211 | 0x221e..=0x2222 | 0x222b..=0x2233 | 0x223f | 0x22a4 | 0x22a5
        | 0x22be..=0x22c3 | 0x25f8..=0x25ff | 0x266f | 0x27c0 | 0x27c1 | 0x27d8 | 0x27d9
        | 0x299b..=0x29b4 | 0x2a00..=0x2a06 | 0x2a09..=0x2a16 | 0x2a1b | 0x2a1c | 0x309b | 0x309c
        | 0x1d6c1 | 0x1d6db | 0x1d6fb | 0x1d715 | 0x1d735 | 0x1d74f | 0x1d76f | 0x1d789 | 0x1d7a9
        | 0x1d7c3 | 0x1d7ce..=0x1d7e1
    )
}

pub fn continues_identifier(character: char) -> bool {
    if character.is_ascii() {
        return character.is_ascii_alphanumeric() || matches!(character, '_' | '!');
    }
    starts_identifier(character)
        || matches!(character, '′'..='‷' | '⁗')
        || matches!(
            character.general_category(),
            Category::NonspacingMark
                | Category::SpacingMark
                | Category::EnclosingMark
                | Category::DecimalNumber
                | Category::OtherNumber
                | Category::ConnectorPunctuation
                | Category::ModifierSymbol
        )
}

/// The length in bytes of the identifier that `text` begins with, or zero.
pub fn identifier_length(text: &str) -> usize {
    if !text.starts_with(starts_identifier) {
        return 0;
    }
    let mut characters = text.char_indices();
    let end = characters.find(|&(offset, character)| match character {
        '!' => text[offset..].starts_with("!="),
        // A zero-width joiner binds emoji into one.
        '\u{200d}' => !text[offset + character.len_utf8()..]
            .starts_with(|next: char| next.general_category() == Category::OtherSymbol),
        _ => !continues_identifier(character),
    });
    end.map_or(text.len(), |(offset, _)| offset)
}

/// The length in bytes of the operator suffix that `text` begins with, or zero.
pub fn suffix_length(text: &str) -> usize {
    let is_suffix = |character: char| {
        !character.is_ascii()
            && (SUFFIXES.contains(character)
                || character.general_category_group() == GeneralCategoryGroup::Mark)
    };
    text.len() - text.trim_start_matches(is_suffix).len()
}

/// Whether it is white space other than a line feed. A byte order mark counts.
pub fn is_space(character: char) -> bool {
    matches!(character, ' ' | '\t' | '\r' | '\u{85}' | '\u{feff}')
        || !character.is_ascii() && character.general_category() == Category::SpaceSeparator
}

/// Whether Julia shows the character as itself, and not as an escape.
pub fn is_printable(character: char) -> bool {
    character.general_category_group() != GeneralCategoryGroup::Other
        && !matches!(character, '\u{2028}' | '\u{2029}')
}

/// The character that stands for this one and for those that look the same.
pub fn canonical(character: char) -> char {
    match character {
        '\u{b5}' => 'μ',
        '\u{25b}' => 'ε',
        '\u{b7}' | '\u{387}' => '⋅',
        '\u{2212}' => '-',
        '\u{210f}' => 'ħ',
        _ => character,
    }
}

/// The one spelling of a name: NFC, with look-alikes merged.
pub fn normalize(name: &str) -> Cow<'_, str> {
    if name.is_ascii() { name.into() } else { name.chars().map(canonical).nfc().collect() }
}
