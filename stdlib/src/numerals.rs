//! Numbers as text and text as floats, in Julia's spellings.

use philia_ir::Type;
use philia_jit::{Call, Native, Reply, Thrown};
use std::str::FromStr;

const INT: Type = Type::INT64;
const STRING: Type = Type::STRING;

pub(crate) const NATIVES: &[Native] = &[
    Native::reading("signed_text", &[INT], STRING, signed_text),
    Native::reading("unsigned_text", &[Type::UINT64, INT, INT], STRING, unsigned_text),
    Native::reading("spelled_digits", &[STRING, INT], STRING, |call| {
        let alphabet = alphabet(call.bits(1));
        let spell = |&value: &u8| *alphabet.get(usize::from(value)).unwrap_or(&b'?');
        Ok(call.string(0).iter().map(spell).collect::<Vec<_>>().into())
    }),
    Native::reading("float_text", &[Type::FLOAT64, Type::BOOL], STRING, |call| {
        let (x, compact) = (call.float(0), call.bool(1));
        // Between these, `ryu` spells a float as Julia does.
        if !compact && (1e-4..1e6).contains(&x.abs()) {
            return call.new_string(&[ryu::Buffer::new().format_finite(x).as_bytes()]);
        }
        Ok(float_text(x, compact).into())
    }),
    Native::reading("float32_text", &[Type::FLOAT32, Type::BOOL], STRING, |call| {
        Ok(float_text(call.float32(0), call.bool(1)).into())
    }),
    Native::reading("float32_literal", &[STRING, Type::BOOL], STRING, |call| {
        Ok(float32_literal(&String::from_utf8_lossy(call.string(0)), call.bool(1)).into())
    }),
    Native::reading("fixed_text", &[Type::FLOAT64, INT], STRING, |call| {
        Ok(format!("{:.*}", precision(call)?, call.float(0)).into())
    }),
    Native::pure("parse_float64", &[STRING], Type::FLOAT64, |call| {
        Ok(parse_float(call.string(0), |x| x).unwrap_or(f64::NAN).into())
    }),
    Native::pure("parse_float32", &[STRING], Type::FLOAT32, |call| {
        Ok(parse_float(call.string(0), |x| x as f32).unwrap_or(f32::NAN).into())
    }),
];

/// Rust's formatting takes a precision of 16 bits, and no float has nearly so many digits.
pub(crate) const MOST_DECIMALS: usize = 60_000;

/// The significant digits of a compact float.
const COMPACT_DIGITS: usize = 6;

/// A float is written without an exponent if its decimal point is at one of these positions.
const POSITIONAL_POINTS: std::ops::RangeInclusive<i32> = -3..=6;

fn precision(call: &Call) -> Result<usize, Thrown> {
    let decimals = usize::try_from(call.int(1)).ok().filter(|&count| count <= MOST_DECIMALS);
    decimals.ok_or_else(|| call.argument_error("precision is out of range"))
}

fn alphabet(base: u64) -> &'static [u8] {
    match base {
        ..=36 => b"0123456789abcdefghijklmnopqrstuvwxyz",
        _ => b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz",
    }
}

fn signed_text(call: &Call) -> Result<Reply, Thrown> {
    let mut digits = [0; 20];
    let (mut rest, mut start) = (call.int(0).unsigned_abs(), digits.len());
    while rest != 0 || start == digits.len() {
        start -= 1;
        digits[start] = b'0' + (rest % 10) as u8;
        rest /= 10;
    }
    call.new_string(&[if call.int(0) < 0 { b"-" } else { b"" }, &digits[start..]])
}

/// `(value, base, least number of digits)`
fn unsigned_text(call: &Call) -> Result<Reply, Thrown> {
    let (mut value, base, width) = (call.bits(0), call.bits(1), call.bits(2));
    let alphabet = alphabet(base);
    if !(2..=alphabet.len() as u64).contains(&base) || width > u64::BITS.into() {
        return Err(call.argument_error("base or width is out of range"));
    }
    let mut digits = Vec::with_capacity(u64::BITS as usize);
    while value != 0 || digits.len() < width as usize {
        digits.push(alphabet[(value % base) as usize]);
        value /= base;
    }
    digits.reverse();
    Ok(digits.into())
}

/// The number `0.digits × 10^point`, with no zero at either end of `digits`.
struct Decimal {
    digits: String,
    point: i32,
}

impl Decimal {
    /// Reads an unsigned number that Rust or `ryu` wrote.
    fn read(text: &str) -> Decimal {
        let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let all = [whole, fraction].concat();
        let significant = all.trim_start_matches('0');
        let point = significant.len() as i32 - fraction.len() as i32;
        let digits = significant.trim_end_matches('0').to_owned();
        Decimal { digits, point: point + exponent.parse().unwrap_or(0) }
    }

    fn scientific(&self) -> String {
        let (first, rest) = self.digits.split_at(1);
        format!("{first}.{rest:0<1}e{}", self.point - 1)
    }

    fn positional(&self) -> String {
        let Decimal { digits, point } = self;
        let places = point.unsigned_abs() as usize;
        if *point <= 0 {
            format!("0.{}{digits}", "0".repeat(places))
        } else if places >= digits.len() {
            format!("{digits:0<places$}.0")
        } else {
            format!("{}.{}", &digits[..places], &digits[places..])
        }
    }
}

fn float_text<F: ryu::Float + Into<f64>>(number: F, compact: bool) -> String {
    let value: f64 = number.into();
    let sign = if value.is_sign_negative() { "-" } else { "" };
    if value.is_nan() {
        return "NaN".into();
    } else if value.is_infinite() {
        return format!("{sign}Inf");
    } else if value == 0.0 {
        return format!("{sign}0.0");
    }
    let mut decimal =
        Decimal::read(ryu::Buffer::new().format_finite(number).trim_start_matches('-'));
    let mut misleads = false;
    if compact && decimal.digits.len() > COMPACT_DIGITS {
        decimal = Decimal::read(&format!("{:.*e}", COMPACT_DIGITS - 1, value.abs()));
        // A final ".0" would claim a digit that rounding has changed.
        let is_whole = decimal.point >= decimal.digits.len() as i32;
        let unit = 10f64.powi(decimal.point - decimal.digits.len() as i32);
        misleads = is_whole && ((value + 0.05).rem_euclid(unit) - 0.05).abs() > 0.05;
    }
    let positional = POSITIONAL_POINTS.contains(&decimal.point) && !misleads;
    sign.to_owned() + &if positional { decimal.positional() } else { decimal.scientific() }
}

/// Respells a float's text as a `Float32`, adding no suffix if that type is `implied`.
fn float32_literal(text: &str, implied: bool) -> String {
    if text.contains('e') || implied {
        text.replace('e', "f")
    } else {
        text.to_owned() + if text.contains('.') { "f0" } else { "32" }
    }
}

/// Fails also where the value overflows, or underflows to zero.
fn parse_float<F: FromStr + Into<f64> + Copy>(text: &[u8], narrow: fn(f64) -> F) -> Option<F> {
    let text = str::from_utf8(text).ok()?.trim_matches(|c| matches!(c, ' ' | '\t'..='\r'));
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (number, mantissa) = match unsigned.strip_prefix("0x").or(unsigned.strip_prefix("0X")) {
        Some(digits) => {
            let (mantissa, exponent) = digits.split_once(['p', 'P']).unwrap_or((digits, "0"));
            let magnitude = hexadecimal_float(mantissa, exponent.parse().ok()?)?;
            (narrow(if text.starts_with('-') { -magnitude } else { magnitude }), mantissa)
        }
        None if unsigned.starts_with(char::is_alphabetic) => return text.parse().ok(),
        None => (text.parse().ok()?, unsigned.split(['e', 'E']).next()?),
    };
    let value: f64 = number.into();
    let spells_zero = mantissa.bytes().all(|byte| b"0.".contains(&byte));
    (value.is_finite() && (value != 0.0 || spells_zero)).then_some(number)
}

fn hexadecimal_float(mantissa: &str, exponent: i32) -> Option<f64> {
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    let significand =
        u128::from_str_radix(&digits, 16).ok().filter(|_| !digits.starts_with('+'))?;
    let shift = i32::try_from(4 * fraction.len()).ok()?;
    Some(libm::scalbn(significand as f64, exponent.saturating_sub(shift)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_switch_to_an_exponent_where_julia_does() {
        let texts = [1e-5, 1e-4, 999999.9, 1e5, -1e6, 5e-324].map(|x| float_text(x, false));
        assert_eq!(texts, ["1.0e-5", "0.0001", "999999.9", "100000.0", "-1.0e6", "5.0e-324"]);
    }

    #[test]
    fn compact_floats_claim_no_false_digit() {
        let texts = [999999.9, 100000.5, 0.000099999999, 123456.5, 2.5000005];
        let expected = ["1.0e6", "1.0e5", "0.0001", "1.23456e5", "2.5"];
        assert_eq!(texts.map(|x| float_text(x, true)), expected);
    }

    #[test]
    fn parsing_rejects_what_does_not_fit() {
        let parsed = [" -.5 ", "0x1.8p1", "1e999", "1e-999", "0e5", "1f0", "", "-inf"]
            .map(|text| parse_float(text.as_bytes(), |x| x));
        let infinity = Some(f64::NEG_INFINITY);
        assert_eq!(parsed, [Some(-0.5), Some(3.0), None, None, Some(0.0), None, None, infinity]);
    }
}
