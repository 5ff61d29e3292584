//! Turns each `Switch` into a search by halves, which ends in a table wherever the keys are dense.

use std::mem;

use hashbrown::HashMap;

use super::ir::*;

/// Fewer keys than this are compared one by one.
const MIN_TABLE_CASES: usize = 4;

/// A table may have this many entries for each key.
const MAX_TABLE_SPREAD: u64 = 4;

pub fn expand_switches(function: &mut Function) {
    for index in 0..function.blocks.len() {
        let block = &mut function.blocks[index];
        if let Terminator::Switch { value, ref mut cases, default } = block.terminator {
            let (mut cases, cold) = (mem::take(cases), block.cold);
            cases.retain(|case| case.1 != default);
            cases.sort_unstable_by_key(|case| case.0);
            let first = Search { function, value, default, cold }.among(&cases);
            function.blocks[index].terminator = Terminator::jump(first);
        }
    }
}

struct Search<'a> {
    function: &'a mut Function,
    value: VReg,
    default: Block,
    cold: bool,
}

impl Search<'_> {
    /// The block that decides among these sorted cases.
    fn among(&mut self, cases: &[(i64, Block)]) -> Block {
        let [(least, target), ref rest @ ..] = *cases else { return self.default };
        let span = least.abs_diff(cases[rest.len()].0);
        if cases.len() < MIN_TABLE_CASES {
            let otherwise = self.among(rest);
            self.branch(IntTest::Eq, self.value, least, [target, otherwise])
        } else if span < MAX_TABLE_SPREAD * cases.len() as u64 {
            self.table(cases, least, span)
        } else {
            let (low, high) = cases.split_at(cases.len() / 2);
            let halves = [self.among(low), self.among(high)];
            self.branch(IntTest::Lt, self.value, high[0].0, halves)
        }
    }

    fn table(&mut self, cases: &[(i64, Block)], least: i64, span: u64) -> Block {
        let mut destinations = vec![self.default; span as usize + 1];
        for &(key, target) in cases {
            destinations[key.abs_diff(least) as usize] = target;
        }
        let (mut targets, mut positions) = (Vec::new(), HashMap::new());
        let position = |target| {
            *positions.entry(target).or_insert_with(|| {
                targets.push(target);
                targets.len() as u32 - 1
            })
        };
        let entries = destinations.into_iter().map(position).collect();
        let index = self.function.fresh(RegClass::Int);
        let terminator = match targets[..] {
            [only] => Terminator::jump(only),
            _ => Terminator::Table { index, entries, targets },
        };
        let table = self.function.add_block(BlockData::empty(terminator, self.cold));
        let check = self.branch(IntTest::BelowEq, index, span as i64, [table, self.default]);
        let (op, width, b) = (BinaryOp::Sub, Width::W64, Source::Imm(least));
        let insts = &mut self.function.blocks[check.index()].insts;
        insts.push(Inst::Binary { op, width, to: index, a: self.value, b });
        check
    }

    fn branch(&mut self, test: IntTest, a: VReg, b: i64, [then, otherwise]: [Block; 2]) -> Block {
        let condition = Condition::Int { test, width: Width::W64, a, b: Source::Imm(b) };
        let terminator = Terminator::Branch { condition, then, otherwise };
        self.function.add_block(BlockData::empty(terminator, self.cold))
    }
}
