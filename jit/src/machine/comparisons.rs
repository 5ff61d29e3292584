//! The algebra of integer comparisons.

use super::ir::IntTest::{self, *};

impl IntTest {
    /// The test that holds with the operands exchanged.
    pub fn mirrored(self) -> IntTest {
        self.swapped_in([(Lt, Gt), (Le, Ge), (Below, Above), (BelowEq, AboveEq)])
    }

    /// The test that holds where this one fails.
    pub fn opposite(self) -> IntTest {
        self.swapped_in([(Eq, Ne), (Lt, Ge), (Le, Gt), (Below, AboveEq), (BelowEq, Above)])
    }

    fn swapped_in<const N: usize>(self, pairs: [(IntTest, IntTest); N]) -> IntTest {
        let partner = |(a, b)| (a == self).then_some(b).or((b == self).then_some(a));
        pairs.into_iter().find_map(partner).unwrap_or(self)
    }

    /// At 64 bits.
    pub fn holds(self, a: i64, b: i64) -> bool {
        match self {
            Eq => a == b,
            Lt => a < b,
            Below => (a as u64) < b as u64,
            Gt | Above => self.mirrored().holds(b, a),
            Ne | Le | Ge | BelowEq | AboveEq => !self.opposite().holds(a, b),
        }
    }
}
