//! UTF-8 as Julia reads it: any bytes are a string, and those that fit no sequence are malformed
//! characters. A `Char` is its bytes, left-aligned in 32 bits.

use philia_ir::Type;
use philia_jit::{Call, Native, Reply, Thrown};

const INT: Type = Type::INT64;
const STRING: Type = Type::STRING;

pub(crate) const NATIVES: &[Native] = &[
    Native::pure("decode_char", &[Type::CHAR], INT, |call| {
        Ok(decode(call.bits(0) as u32).map_or(-1, i64::from).into())
    }),
    Native::pure("encode_char", &[Type::UINT32], Type::UINT32, |call| {
        Ok(encode(call.bits(0) as u32).into())
    }),
    Native::reading("char_text", &[Type::CHAR], STRING, |call| {
        let bits = call.bits(0) as u32;
        call.new_string(&[&bits.to_be_bytes()[..byte_count(bits)]])
    }),
    Native::reading("char_at", &[STRING, INT, INT], Type::UINT32, |call| {
        Ok(first_char(bytes_between(call, 0, call.int(1), call.int(2))?).into())
    }),
    Native::reading("starts_char", &[STRING, INT], Type::BOOL, |call| {
        Ok(last_byte_starts_char(bytes_between(call, 0, 1, call.int(1))?).into())
    }),
    Native::reading("count_chars", &[STRING, INT, INT], INT, |call| {
        Ok((count_chars(counted_bytes(call, 0)?) as i64).into())
    }),
    Native::reading("is_plain_text", &[STRING], Type::BOOL, |call| {
        let needs_no_escape = |byte: &u8| matches!(byte, b' '..=b'~') && !b"\\\"$".contains(byte);
        Ok(call.string(0).iter().all(needs_no_escape).into())
    }),
    Native::reading("find_bytes", &[STRING, INT, INT, STRING], INT, |call| {
        search(call, memchr::memmem::find)
    }),
    Native::reading("find_last_bytes", &[STRING, INT, INT, STRING], INT, |call| {
        search(call, memchr::memmem::rfind)
    }),
];

/// Bytes `first` to `last`, from 1, of the string that is argument `string`.
fn bytes_between<'a>(
    call: &'a Call,
    string: usize,
    first: i64,
    last: i64,
) -> Result<&'a [u8], Thrown> {
    let range = first.wrapping_sub(1) as usize..last as usize;
    call.string(string).get(range).ok_or_else(|| call.argument_error("byte range is out of bounds"))
}

/// The bytes that three arguments name, from `string` on: a string, a position and a count.
pub(crate) fn counted_bytes<'a>(call: &'a Call, string: usize) -> Result<&'a [u8], Thrown> {
    let first = call.int(string + 1);
    bytes_between(call, string, first, first.wrapping_add(call.int(string + 2)).wrapping_sub(1))
}

fn search(call: &Call, find: fn(&[u8], &[u8]) -> Option<usize>) -> Result<Reply, Thrown> {
    let haystack = bytes_between(call, 0, call.int(1), call.int(2))?;
    Ok(find(haystack, call.string(3)).map_or(0, |offset| call.int(1) + offset as i64).into())
}

fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// How many bytes the sequence that starts with `lead` should have.
fn sequence_length(lead: u8) -> usize {
    match lead.leading_ones() {
        length @ 2..=4 => length as usize,
        _ => 1,
    }
}

fn byte_count(bits: u32) -> usize {
    4 - (bits | 1 << 24).trailing_zeros() as usize / 8
}

fn first_char(bytes: &[u8]) -> u32 {
    let Some((&lead, rest)) = bytes.split_first() else { return 0 };
    let tail = rest.iter().take(sequence_length(lead) - 1).take_while(|&&b| is_continuation(b));
    let mut sequence = [lead, 0, 0, 0];
    sequence[1..].iter_mut().zip(tail).for_each(|(slot, &byte)| *slot = byte);
    u32::from_be_bytes(sequence)
}

fn last_byte_starts_char(bytes: &[u8]) -> bool {
    let lead = bytes.iter().rev().take(4).enumerate().find(|&(_, &byte)| !is_continuation(byte));
    lead.is_none_or(|(distance, &byte)| distance == 0 || distance >= sequence_length(byte))
}

fn count_chars(mut bytes: &[u8]) -> usize {
    if bytes.is_ascii() {
        return bytes.len();
    }
    let mut count = 0;
    while !bytes.is_empty() {
        bytes = &bytes[byte_count(first_char(bytes))..];
        count += 1;
    }
    count
}

/// Unlike `char`, this covers surrogates and every other code of 21 bits.
fn encode(code: u32) -> u32 {
    let spread = code & 0x3f | code << 2 & 0x3f00 | code << 4 & 0x3f_0000 | code << 6 & 0x700_0000;
    match code {
        0..0x80 => code << 24,
        0x80..0x800 => (spread | 0xc080) << 16,
        0x800..0x1_0000 => (spread | 0xe0_8080) << 8,
        _ => spread | 0xf080_8080,
    }
}

/// The code of which `bits` is the shortest encoding.
fn decode(bits: u32) -> Option<u32> {
    let bytes = bits.to_be_bytes();
    let lead = u32::from(bytes[0]) & 0x7f >> bytes[0].leading_ones();
    let tail = &bytes[1..sequence_length(bytes[0])];
    let code = tail.iter().fold(lead, |code, &byte| code << 6 | u32::from(byte & 0x3f));
    (encode(code) == bits).then_some(code)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn encoding_agrees_with_rust() {
        for c in ('\0'..=char::MAX).step_by(7) {
            let bits = first_char(c.to_string().as_bytes());
            assert_eq!((encode(c.into()), decode(bits)), (bits, Some(c.into())));
            assert_eq!(byte_count(bits), c.len_utf8());
        }
    }

    #[test]
    fn malformed_bytes_are_characters_without_a_code() {
        for bits in [0x8000_0000, 0xc080_0000, 0xe282_0000, 0xff00_0000, 0x6180_0000] {
            assert_eq!(decode(bits), None);
        }
        let text = b"\xe2\x82a\x80\xc3\xa9\xa9";
        assert_eq!(count_chars(text), 5);
        let starts: Vec<_> = (1..=7).filter(|&i| last_byte_starts_char(&text[..i])).collect();
        assert_eq!(starts, [1, 3, 4, 5, 7]);
    }
}
