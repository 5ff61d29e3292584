//! Numeric literals, whose spelling decides their type.

use super::characters::{continues_identifier, starts_identifier};
use super::operators::longest_operator;
use crate::ast::Literal;

/// Reads the number that `text` begins with: its length, and its value or what is wrong with it.
pub fn number(text: &str) -> (usize, Result<Literal, &'static str>) {
    let mut scanner = Scanner { text, length: 0 };
    let value = match text.as_bytes() {
        [b'0', b'x', ..] => scanner.with_radix(16),
        [b'0', b'o', ..] => scanner.with_radix(8),
        [b'0', b'b', ..] => scanner.with_radix(2),
        _ => scanner.decimal(),
    };
    (scanner.length, value)
}

/// The literal with a sign in front, unless the sign is a call, as it is before `0x1`.
pub fn with_sign(literal: &Literal, negative: bool) -> Option<Literal> {
    Some(match literal {
        Literal::WideInteger(digits) if !digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            return None;
        }
        Literal::Int64(value) if negative => Literal::Int64(-value),
        Literal::Float32(value) if negative => Literal::Float32(-value),
        Literal::Float64(value) if negative => Literal::Float64(-value),
        Literal::WideInteger(digits) if negative => decimal_integer(&format!("-{digits}")),
        Literal::Int64(_) | Literal::Float32(_) | Literal::Float64(_) | Literal::WideInteger(_) => {
            literal.clone()
        }
        _ => return None,
    })
}

fn decimal_integer(digits: &str) -> Literal {
    digits.parse().map_or_else(|_| Literal::WideInteger(digits.into()), Literal::Int64)
}

const MALFORMED: &str = "this is not a valid number";
const TOO_LARGE: &str = "this number is too large for its floating-point type";

struct Scanner<'a> {
    text: &'a str,
    length: usize,
}

impl Scanner<'_> {
    fn rest(&self) -> &str {
        &self.text[self.length..]
    }

    /// What has been read, without the underscores.
    fn spelling(&self) -> String {
        self.text[..self.length].replace('_', "").replace('−', "-")
    }

    /// Skips digits, and single underscores between them. Tells whether there were any.
    fn digits(&mut self, radix: u32) -> bool {
        let is_digit = |byte: &u8| char::from(*byte).is_digit(radix);
        let start = self.length;
        loop {
            match self.rest().as_bytes() {
                [digit, ..] if is_digit(digit) => self.length += 1,
                [b'_', digit, ..] if is_digit(digit) && self.length > start => self.length += 2,
                _ => return self.length > start,
            }
        }
    }

    /// Skips a decimal point, which the first dot of `..` is not.
    fn point(&mut self) -> bool {
        let found = self.rest().starts_with('.') && !self.rest().starts_with("..");
        self.length += usize::from(found);
        found
    }

    /// Skips one of `markers` with the signed integer after it, if both are there.
    fn exponent(&mut self, markers: &[char]) -> bool {
        let Some(signed) = self.rest().strip_prefix(markers) else { return false };
        let digits = signed.strip_prefix(['+', '-', '−']).unwrap_or(signed);
        let rest = digits.trim_start_matches(|character: char| character.is_ascii_digit());
        let found = rest.len() < digits.len();
        if found {
            self.length = self.text.len() - rest.len();
        }
        found
    }

    fn decimal(&mut self) -> Result<Literal, &'static str> {
        self.digits(10);
        let point = self.point();
        let fraction = point && self.digits(10);
        let exponent = self.exponent(&['e', 'E', 'f']);
        if !point && !exponent {
            return Ok(decimal_integer(&self.spelling()));
        }
        if !fraction && !exponent {
            let rest = self.rest();
            if longest_operator(rest).is_some() && !rest.starts_with([':', '$']) {
                return Err("this dot may belong to the number or to the operator: add a space");
            }
            if rest.starts_with(starts_identifier) || rest.starts_with(['(', '[', '{', '@', '"']) {
                return Err("a number that ends in a dot cannot be a coefficient");
            }
        }
        let spelling = self.spelling();
        if spelling.contains('f') {
            let value: f32 = spelling.replace('f', "e").parse().map_err(|_| MALFORMED)?;
            return if value.is_finite() { Ok(Literal::Float32(value)) } else { Err(TOO_LARGE) };
        }
        finite(spelling.parse().map_err(|_| MALFORMED)?)
    }

    fn with_radix(&mut self, radix: u32) -> Result<Literal, &'static str> {
        self.length = "0x".len();
        let whole = self.digits(radix);
        if radix == 16 {
            let point = self.point();
            let fraction = point && self.digits(radix);
            if (whole || fraction) && self.exponent(&['p', 'P']) {
                return finite(hexadecimal_float(&self.spelling()[2..]));
            } else if point {
                return Err("a hexadecimal float needs an exponent, as in `0x1.8p0`");
            }
        }
        let extra = self.rest().len() - self.rest().trim_start_matches(continues_number).len();
        self.length += extra;
        if !whole || extra > 0 {
            return Err(MALFORMED);
        }
        Ok(unsigned(self.spelling(), radix))
    }
}

fn continues_number(character: char) -> bool {
    character != '!' && continues_identifier(character)
}

fn finite(value: f64) -> Result<Literal, &'static str> {
    if value.is_finite() { Ok(Literal::Float64(value)) } else { Err(TOO_LARGE) }
}

/// The narrowest unsigned type that holds both the value and its leading zeros.
fn unsigned(spelling: String, radix: u32) -> Literal {
    let digits = &spelling[2..];
    let Ok(value) = u64::from_str_radix(digits, radix) else {
        return Literal::WideInteger(spelling.into());
    };
    let written_bits = (digits.len() - 1) * radix.ilog2() as usize + 1;
    match written_bits.max((u64::BITS - value.leading_zeros()) as usize) {
        ..=8 => Literal::UInt8(value as u8),
        9..=16 => Literal::UInt16(value as u16),
        17..=32 => Literal::UInt32(value as u32),
        33..=64 => Literal::UInt64(value),
        _ => Literal::WideInteger(spelling.into()),
    }
}

/// The value of `1.8p3`, rounded to the nearest, with ties to even.
fn hexadecimal_float(spelling: &str) -> f64 {
    let (digits, exponent) = spelling.split_once(['p', 'P']).unwrap_or((spelling, "0"));
    let extreme = if exponent.starts_with('-') { i32::MIN } else { i32::MAX };
    let fraction_digits = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    let mut exponent = i64::from(exponent.parse().unwrap_or(extreme)) - 4 * fraction_digits as i64;
    let mut mantissa = 0u128;
    for digit in digits.chars().filter_map(|digit| digit.to_digit(16)) {
        if mantissa >> 64 == 0 {
            mantissa = mantissa << 4 | u128::from(digit);
        } else {
            // Digits this far down can only break a tie.
            mantissa |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    const LEAST_EXPONENT: i64 = -1074;
    let width = i64::from(u128::BITS - mantissa.leading_zeros());
    let unit = (exponent + width - i64::from(f64::MANTISSA_DIGITS)).max(LEAST_EXPONENT);
    let dropped = unit - exponent;
    if mantissa == 0 || dropped > width {
        return 0.0;
    }
    let rounded = if dropped > 0 {
        (mantissa + (1 << (dropped - 1)) - 1 + (mantissa >> dropped & 1)) >> dropped
    } else {
        mantissa << -dropped
    };
    // The leading bit of a normal mantissa carries into the exponent field.
    let bits = (((unit - LEAST_EXPONENT) as u128) << (f64::MANTISSA_DIGITS - 1)) + rounded;
    f64::from_bits(bits.min(f64::INFINITY.to_bits().into()) as u64)
}
