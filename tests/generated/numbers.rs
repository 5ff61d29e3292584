//! The random numbers of the generator, and the number types and literals of its programs.

use std::ops::RangeInclusive;

pub const INTEGERS: &[&str] =
    &["Int", "Int8", "Int16", "Int32", "UInt8", "UInt16", "UInt32", "UInt64"];
pub const FLOATS: &[&str] = &["Float64", "Float32"];

/// SplitMix64, written out so that a seed means the same program in every release.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ (mixed >> 31)
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.next() % count as u64) as usize
    }

    pub fn within(&mut self, range: &RangeInclusive<usize>) -> usize {
        range.start() + self.below(range.end() - range.start() + 1)
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// Whether a width is among those that a section's heading names.
pub fn is_among(width: &str, widths: &str) -> bool {
    match widths {
        "" => true,
        "integer" => INTEGERS.contains(&width),
        "float" => FLOATS.contains(&width),
        "signed" => width.starts_with("Int"),
        "narrow" => width.ends_with("Int8"),
        _ => width == widths,
    }
}

/// Small numbers, and those at which arithmetic and instruction encodings change.
pub fn literal(random: &mut Random, width: &str) -> String {
    if FLOATS.contains(&width) {
        let special = ["NaN", "Inf", "-Inf", "-0.0", "0.1", "1.0e-40", "3.0e38", "9.3e18"];
        return match random.below(6) {
            0 => format!("{width}({})", random.pick(&special)),
            _ => format!("{width}({:?})", (random.below(65) as f64 - 24.0) / 4.0),
        };
    }
    let bits = width.trim_start_matches(char::is_alphabetic).parse().unwrap_or(64);
    let pattern = match random.below(8) {
        0 => random.next(),
        1 => (1u64 << random.below(bits)).wrapping_sub(random.below(2) as u64),
        2 => (1u64 << (bits - 1)).wrapping_add(random.below(4) as u64).wrapping_sub(2),
        _ => (random.below(12) as u64).wrapping_sub(3),
    } << (64 - bits);
    match (width, pattern as i64 >> (64 - bits)) {
        ("Int", i64::MIN) => "typemin(Int)".to_owned(),
        ("Int", value @ 0..) => value.to_string(),
        ("Int", value) => format!("({value})"),
        (_, value) if width.starts_with("Int") => format!("{width}({value})"),
        _ => format!("0x{:01$x}", pattern >> (64 - bits), bits / 4),
    }
}
