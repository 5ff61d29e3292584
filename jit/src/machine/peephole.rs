//! The peephole pass after register allocation, over the moves that the allocator has added.
//!
//! Within a block it follows which places hold the same value. A reload of what a register still
//! holds becomes a copy of that register, and a move to a place that has the value already goes.

use std::mem;

use regalloc2::{Allocation, Edit, Function, Inst, OperandKind, Output, PRegSet, ProgPoint};
use smallvec::SmallVec;

/// Only the latest moves are remembered, which keeps a long block linear.
const MAX_REMEMBERED: usize = 8;

/// Pairs of places that hold the same value.
#[derive(Default)]
struct Twins(SmallVec<[[Allocation; 2]; MAX_REMEMBERED]>);

impl Twins {
    fn of(&self, place: Allocation) -> impl Iterator<Item = Allocation> {
        let other = move |&[a, b]: &[Allocation; 2]| {
            (a == place).then_some(b).or((b == place).then_some(a))
        };
        self.0.iter().filter_map(other)
    }

    fn forget(&mut self, is_lost: impl Fn(Allocation) -> bool) {
        self.0.retain(|pair| !pair.iter().any(|&place| is_lost(place)));
    }

    /// Gives the move that is left to do. Registers outside `tracked` are any instruction's to use.
    fn transfer(&mut self, from: Allocation, to: Allocation, tracked: PRegSet) -> Option<Edit> {
        if self.of(from).any(|twin| twin == to) {
            return None;
        }
        let class = |place: Allocation| place.as_reg().map(|register| register.class());
        let nearer = self.of(from).find(|&twin| from.is_stack() && class(twin) == class(to));
        self.forget(|place| place == to);
        if [from, to].iter().all(|place| place.as_reg().is_none_or(|it| tracked.contains(it))) {
            if self.0.len() == MAX_REMEMBERED {
                self.0.remove(0);
            }
            self.0.push([from, to]);
        }
        Some(Edit::Move { from: nearer.unwrap_or(from), to })
    }
}

pub fn run(code: &impl Function, output: &mut Output, allocatable: PRegSet) {
    let mut edits = mem::take(&mut output.edits).into_iter().peekable();
    let mut twins = Twins::default();
    for inst in (0..code.num_insts()).map(Inst::new) {
        for point in [ProgPoint::before(inst), ProgPoint::after(inst)] {
            while let Some((_, Edit::Move { from, to })) = edits.next_if(|edit| edit.0 == point) {
                output.edits.extend(twins.transfer(from, to, allocatable).map(|it| (point, it)));
            }
            if point == ProgPoint::before(inst) && !twins.0.is_empty() {
                let operands = code.inst_operands(inst).iter().zip(output.inst_allocs(inst));
                let written = operands.filter(|(operand, _)| operand.kind() == OperandKind::Def);
                twins.forget(|place| {
                    written.clone().any(|(_, &it)| it == place)
                        || place.as_reg().is_some_and(|it| code.inst_clobbers(inst).contains(it))
                });
            }
        }
        if code.is_branch(inst) || code.is_ret(inst) {
            twins.0.clear();
        }
    }
    assert!(edits.next().is_none(), "the moves are in order");
}

#[cfg(test)]
mod tests {
    use regalloc2::SpillSlot;

    use super::*;
    use crate::machine::target::{float, integer};

    #[test]
    fn a_value_is_taken_from_the_nearest_place_that_still_has_it() {
        let registers = [integer(0), integer(1), integer(2), float(0)];
        let tracked = registers.into_iter().collect();
        let [a, b, c, real] = registers.map(Allocation::reg);
        let (slot, mut twins) = (Allocation::stack(SpillSlot::new(0)), Twins::default());
        let mut source =
            |from, to| twins.transfer(from, to, tracked).map(|Edit::Move { from, .. }| from);
        assert_eq!(source(a, slot), Some(a));
        assert_eq!(source(slot, a), None);
        assert_eq!(source(slot, real), Some(slot));
        assert_eq!(source(slot, b), Some(a));
        assert_eq!(source(c, slot), Some(c));
        assert_eq!(source(slot, b), Some(c));
    }
}
