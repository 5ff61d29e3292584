//! Arithmetic on very large integers, in steps between which a run can be stopped.
//!
//! One call into `num-bigint` can take hours. Each operation here splits its operands until the
//! pieces take milliseconds, by methods of nearly the same order as that library's own.

use num_bigint::BigUint;
use num_integer::Integer;

/// Two numbers of this size are multiplied in a few milliseconds.
const PIECE_BITS: u64 = 1 << 19;

/// An operand this many times shorter than a piece makes the work about linear in the other.
const SHORT_RATIO: u64 = 256;

/// How many more bits than the quotient has are kept of a divisor, to estimate the quotient.
const GUARD_BITS: u64 = 8;

pub(crate) struct Steps<Poll> {
    poll: Poll,
    piece: u64,
}

/// The bits from `at` on, and those below.
fn split(number: &BigUint, at: u64) -> (BigUint, BigUint) {
    let high = number >> at;
    let low = number - (&high << at);
    (high, low)
}

impl<Stop, Poll: Fn() -> Result<(), Stop>> Steps<Poll> {
    pub(crate) fn new(poll: Poll) -> Self {
        Steps { poll, piece: PIECE_BITS }
    }

    /// Karatsuba's method.
    pub(crate) fn multiply(&self, a: &BigUint, b: &BigUint) -> Result<BigUint, Stop> {
        (self.poll)()?;
        let (long, short) = if a.bits() >= b.bits() { (a, b) } else { (b, a) };
        if long.bits() <= self.piece || short.bits() <= self.piece / SHORT_RATIO {
            return Ok(a * b);
        }
        let half = long.bits() / 2;
        let (high, low) = split(long, half);
        if short.bits() <= half {
            return Ok((self.multiply(&high, short)? << half) + self.multiply(&low, short)?);
        }
        let (other_high, other_low) = split(short, half);
        let (top, bottom) = (self.multiply(&high, &other_high)?, self.multiply(&low, &other_low)?);
        let middle = self.multiply(&(high + low), &(other_high + other_low))? - &top - &bottom;
        Ok((((top << half) + middle) << half) + bottom)
    }

    /// The quotient and the remainder. The quotient is found a half at a time, each from the
    /// leading bits of the divisor, much as Burnikel and Ziegler do.
    pub(crate) fn divide(&self, a: &BigUint, b: &BigUint) -> Result<(BigUint, BigUint), Stop> {
        (self.poll)()?;
        if a.bits() <= self.piece || b.bits() <= self.piece / SHORT_RATIO || a < b {
            return Ok(a.div_rem(b));
        }
        let length = a.bits() - b.bits();
        if let Some(dropped @ 1..) = b.bits().checked_sub(length + GUARD_BITS) {
            // The estimate is right, or one too large.
            let mut quotient = self.divide(&(a >> dropped), &(b >> dropped))?.0;
            let mut product = self.multiply(&quotient, b)?;
            while product > *a {
                quotient -= 1u32;
                product -= b;
            }
            return Ok((quotient, a - product));
        }
        let half = length / 2;
        let (high, low) = split(a, half);
        let (upper, rest) = self.divide(&high, b)?;
        let (lower, rest) = self.divide(&((rest << half) + low), b)?;
        Ok(((upper << half) + lower, rest))
    }

    pub(crate) fn power(&self, base: &BigUint, exponent: u32) -> Result<BigUint, Stop> {
        if exponent <= 1 || base.bits().saturating_mul(exponent.into()) <= self.piece {
            return Ok(base.pow(exponent));
        }
        if let Some(zeros @ 1..) = base.trailing_zeros() {
            return Ok(self.power(&(base >> zeros), exponent)? << (zeros * u64::from(exponent)));
        }
        let root = self.power(base, exponent / 2)?;
        let square = self.multiply(&root, &root)?;
        if exponent % 2 == 1 { self.multiply(&square, base) } else { Ok(square) }
    }

    /// One step of Newton's method doubles the bits of the root of the leading half.
    pub(crate) fn square_root(&self, number: &BigUint) -> Result<BigUint, Stop> {
        if number.bits() <= self.piece / 4 {
            return Ok(number.sqrt());
        }
        let quarter = number.bits() / 4;
        let above = (self.square_root(&(number >> (2 * quarter)))? + 1u32) << quarter;
        let mut root = (self.divide(number, &above)?.0 + above) >> 1u32;
        while self.multiply(&root, &root)? > *number {
            root -= 1u32;
        }
        Ok(root)
    }

    /// The most significant first.
    pub(crate) fn digits(&self, number: &BigUint, base: u32) -> Result<Vec<u8>, Stop> {
        if number.bits() <= self.piece || base.is_power_of_two() {
            return Ok(number.to_radix_be(base));
        }
        let count = (number.bits() as f64 / 2.0 / f64::from(base).log2()) as u32;
        let (high, low) = self.divide(number, &self.power(&base.into(), count)?)?;
        let (mut digits, low) = (self.digits(&high, base)?, self.digits(&low, base)?);
        digits.resize(digits.len() + count as usize - low.len(), 0);
        digits.extend(low);
        Ok(digits)
    }

    /// Each digit is less than `base`.
    pub(crate) fn number_of_digits(&self, digits: &[u8], base: u32) -> Result<BigUint, Stop> {
        if digits.len() as u64 <= self.piece / 32 || base.is_power_of_two() {
            return Ok(BigUint::from_radix_be(digits, base).expect("the digits fit the base"));
        }
        let count = u32::try_from(digits.len() / 2).unwrap_or(u32::MAX);
        let (high, low) = digits.split_at(digits.len() - count as usize);
        let scale = self.power(&base.into(), count)?;
        let high = self.multiply(&self.number_of_digits(high, base)?, &scale)?;
        Ok(high + self.number_of_digits(low, base)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn small_pieces_give_what_whole_numbers_do() -> Result<(), ()> {
        let steps = Steps { poll: || Ok(()), piece: 256 };
        let power = |base: u32, exponent| BigUint::from(base).pow(exponent);
        let mut numbers = vec![BigUint::from(1u32), BigUint::from(6u32)];
        for (base, exponent) in [(2, 257), (2, 1200), (3, 170), (7, 400), (10, 90), (10, 700)] {
            let number = power(base, exponent);
            numbers.extend([&number - 1u32, &number + 1u32, number]);
        }
        for a in &numbers {
            for b in &numbers {
                assert_eq!(steps.multiply(a, b)?, a * b);
                assert_eq!(steps.divide(a, b)?, a.div_rem(b));
                assert_eq!(steps.divide(&(a * b - 1u32), b)?, (a - 1u32, b - 1u32));
            }
            assert_eq!(steps.power(a, 7)?, a.pow(7));
            assert_eq!(steps.square_root(a)?, a.sqrt());
            assert_eq!(steps.square_root(&(a * a))?, *a);
            for base in [3, 10, 16, 255] {
                let digits = steps.digits(a, base)?;
                assert_eq!(digits, a.to_radix_be(base));
                assert_eq!(steps.number_of_digits(&digits, base)?, *a);
            }
        }
        Ok(())
    }
}
