//! The fields of `@printf`. Each native takes a format and the offset from which it is unread, and
//! those that give text spell the format up to the end of its next conversion.

use philia_ir::Type;
use philia_jit::{Call, Native, Reply, Thrown};

use crate::numerals::MOST_DECIMALS;
use crate::unicode::width;

const INT: Type = Type::INT64;
const STRING: Type = Type::STRING;

pub(crate) const NATIVES: &[Native] = &[
    Native::reading("format_count", &[STRING], INT, |call| {
        Ok(argument_count(call.string(0)).unwrap_or(-1).into())
    }),
    Native::reading("format_letter", &[STRING, INT], Type::UINT8, |call| {
        let conversion = next(call)?;
        Ok(match conversion.letter.to_ascii_lowercase() {
            _ if conversion.star.is_some() => b'*',
            b's' if conversion.has_flag(b'#') => b'#',
            letter => letter,
        }
        .into())
    }),
    Native::reading("format_end", &[STRING, INT], INT, |call| Ok((next(call)?.end as i64).into())),
    Native::reading("format_rest", &[STRING, INT], STRING, |call| {
        Ok(plain_text(call.string(0), call.int(1) as usize).0.into())
    }),
    Native::reading("format_count_given", &[STRING, INT, INT], STRING, count_given),
    Native::reading("format_float", &[STRING, INT, Type::FLOAT64], STRING, |call| {
        Ok(next(call)?.float(call.float(2)).into())
    }),
    Native::reading("format_digits", &[STRING, INT, STRING], STRING, |call| {
        Ok(next(call)?.integer(&String::from_utf8_lossy(call.string(2))).into())
    }),
    Native::reading("format_text", &[STRING, INT, STRING], STRING, |call| {
        Ok(next(call)?.text(call.string(2)).into())
    }),
];

const DEFAULT_PRECISION: usize = 6;

/// A field is built outside the script's heap, where no memory limit holds.
const MOST_COLUMNS: usize = 1 << 24;

/// The hexadecimal digits in the fraction of a `Float64`.
const FRACTION_NIBBLES: usize = 13;

/// One `%` with what follows it, and the plain text before it.
struct Conversion<'a> {
    before: Vec<u8>,
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    /// The offset of the first `*`, which stands for a count that an argument gives.
    star: Option<usize>,
    stars: i64,
    letter: u8,
    end: usize,
}

/// The text from `at` to the next conversion, and the offset after that one's `%`.
fn plain_text(format: &[u8], mut at: usize) -> (Vec<u8>, Option<usize>) {
    let mut text = Vec::with_capacity(format.len() + 32);
    while let Some(&byte) = format.get(at) {
        at += 1;
        if byte == b'%' {
            if format.get(at) != Some(&b'%') {
                return (text, Some(at));
            }
            at += 1;
        }
        text.push(byte);
    }
    (text, None)
}

/// `None` if there is no conversion from `at` on, or the first is malformed.
fn read(format: &[u8], at: usize) -> Option<Conversion<'_>> {
    let (before, start) = plain_text(format, at);
    let start = start?;
    let mut end = start;
    let mut take = |allowed: &[u8], most: usize| {
        let length = format[end..].iter().take(most).take_while(|it| allowed.contains(it)).count();
        end += length;
        &format[end - length..end]
    };
    let count = |text: &[u8]| match text {
        [] | [b'*'] => Some(0),
        _ => str::from_utf8(text).ok()?.parse().ok(),
    };
    let flags = take(b"-+ #0", usize::MAX);
    let width = count(take(b"0123456789*", usize::MAX))?;
    let has_precision = !take(b".", 1).is_empty();
    let precision = Some(count(take(b"0123456789*", usize::MAX))?).filter(|_| has_precision);
    take(b"hlLqjzt", 2);
    let letter = *take(b"diuoxXeEfFgGaAcCsS", 1).first()?;
    let stars = (start..end).filter(|&at| format[at] == b'*');
    let (star, stars) = (stars.clone().next(), stars.count() as i64);
    Some(Conversion { before, flags, width, precision, star, stars, letter, end })
}

fn argument_count(format: &[u8]) -> Option<i64> {
    let (mut at, mut count) = (0, 0);
    while plain_text(format, at).1.is_some() {
        let conversion = read(format, at)?;
        (at, count) = (conversion.end, count + 1 + conversion.stars);
    }
    Some(count)
}

fn next<'a>(call: &'a Call) -> Result<Conversion<'a>, Thrown> {
    read(call.string(0), call.int(1) as usize)
        .filter(|it| it.width <= MOST_COLUMNS && it.precision.unwrap_or(0) <= MOST_DECIMALS)
        .ok_or_else(|| call.argument_error("the width or precision of a field is out of range"))
}

/// The format with a count in place of its next `*`. As in Julia, a negative one is zero.
fn count_given(call: &Call) -> Result<Reply, Thrown> {
    let (format, count) = (call.string(0), call.int(2));
    let star = next(call)?.star.ok_or_else(|| call.argument_error("the format takes no count"))?;
    let digits = if count > 0 { count.to_string() } else { String::new() };
    call.new_string(&[&format[..star], digits.as_bytes(), &format[star + 1..]])
}

impl Conversion<'_> {
    fn has_flag(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match () {
            _ if is_negative => "-",
            _ if self.has_flag(b'+') => "+",
            _ if self.has_flag(b' ') => " ",
            _ => "",
        }
    }

    /// Fills the field, with zeros between `prefix` and `body` if they are asked for and allowed.
    fn justified(self, prefix: &str, body: &[u8], columns: usize, allows_zeros: bool) -> Vec<u8> {
        let missing = self.width.saturating_sub(prefix.len() + columns);
        let [left, zeros, right] = match () {
            _ if self.has_flag(b'-') => [0, 0, missing],
            _ if self.has_flag(b'0') && allows_zeros => [0, missing, 0],
            _ => [missing, 0, 0],
        };
        let mut text = self.before;
        text.extend(std::iter::repeat_n(b' ', left).chain(prefix.bytes()));
        text.extend(std::iter::repeat_n(b'0', zeros).chain(body.iter().copied()));
        text.extend(std::iter::repeat_n(b' ', right));
        text
    }

    fn number(self, negative: bool, radix: &str, mut body: String, allows_zeros: bool) -> Vec<u8> {
        let mut prefix = [self.sign(negative), radix].concat();
        if self.letter.is_ascii_uppercase() {
            prefix.make_ascii_uppercase();
            body.make_ascii_uppercase();
        }
        self.justified(&prefix, body.as_bytes(), body.len(), allows_zeros)
    }

    fn integer(self, text: &str) -> Vec<u8> {
        let radix = match self.letter {
            b'o' if self.has_flag(b'#') => "0",
            b'x' | b'X' if self.has_flag(b'#') => "0x",
            _ => "",
        };
        let digits = text.trim_start_matches('-');
        let padding = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len()));
        let allows_zeros = self.precision.is_none();
        self.number(text.starts_with('-'), radix, padding + digits, allows_zeros)
    }

    fn text(self, mut text: &[u8]) -> Vec<u8> {
        let (mut columns, mut length) = (0, 0);
        let characters = text.utf8_chunks().flat_map(|chunk| {
            let valid = chunk.valid().chars().map(|c| (c.len_utf8(), width(c) as usize));
            valid.chain(chunk.invalid().iter().map(|_| (1, 1)))
        });
        for (size, width) in characters {
            if self.precision.is_some_and(|most| columns + width > most) {
                text = &text[..length];
                break;
            }
            (columns, length) = (columns + width, length + size);
        }
        self.justified("", text, columns, false)
    }

    fn float(self, x: f64) -> Vec<u8> {
        if !x.is_finite() {
            let (sign, name) = (self.sign(x < 0.0), if x.is_nan() { b"NaN" } else { b"Inf" });
            return self.justified(sign, name, name.len(), false);
        }
        let (size, precision) = (x.abs(), self.precision.unwrap_or(DEFAULT_PRECISION));
        let letter = self.letter.to_ascii_lowercase();
        let (mut digits, power) = match letter {
            b'f' => (format!("{size:.precision$}"), String::new()),
            b'e' => {
                let (digits, power) = scientific(size, precision);
                (digits, power_text(power))
            }
            b'g' => general(size, precision.max(1), self.has_flag(b'#')),
            b'a' => hexadecimal(size, self.precision),
            _ => (format!("{size:.0}"), String::new()),
        };
        if self.has_flag(b'#') && !digits.contains('.') {
            digits.push('.');
        }
        let radix = if letter == b'a' { "0x" } else { "" };
        self.number(x.is_sign_negative(), radix, digits + &power, true)
    }
}

/// The digits of `x` with `decimals` after the first, and its power of ten.
fn scientific(x: f64, decimals: usize) -> (String, i32) {
    let text = format!("{x:.decimals$e}");
    let (digits, power) = text.split_once('e').unwrap_or((&text, ""));
    (digits.into(), power.parse().unwrap_or(0))
}

fn power_text(power: i32) -> String {
    format!("e{power:+03}")
}

/// The shorter of the two notations, with `significant` digits.
fn general(x: f64, significant: usize, keeps_zeros: bool) -> (String, String) {
    let (mut digits, power) = scientific(x, significant - 1);
    let is_positional = (-4..significant as i32).contains(&power);
    if is_positional {
        digits = format!("{x:.*}", (significant as i32 - 1 - power) as usize);
    }
    if !keeps_zeros && digits.contains('.') {
        digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
    }
    (digits, if is_positional { String::new() } else { power_text(power) })
}

fn hexadecimal(x: f64, precision: Option<usize>) -> (String, String) {
    let nibbles = precision.map_or(FRACTION_NIBBLES, |count| count.min(FRACTION_NIBBLES));
    let power = if x == 0.0 { 0 } else { libm::ilogb(x) };
    let whole = libm::ldexp(x, 4 * nibbles as i32 - power).round_ties_even() as u64;
    let text = format!("{whole:0width$x}", width = nibbles + 1);
    let (first, fraction) = text.split_at(1);
    let fraction = match precision {
        Some(count) => format!("{fraction:0<count$}"),
        None => fraction.trim_end_matches('0').into(),
    };
    let point = if fraction.is_empty() { "" } else { "." };
    (format!("{first}{point}{fraction}"), format!("p{power:+}"))
}
