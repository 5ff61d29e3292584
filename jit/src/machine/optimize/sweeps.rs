//! Loops that sweep through an array and call nothing. The array's length bounds them, so they
//! need no poll; and with no safepoint left they may hold pointers that lie outside their objects.

use std::mem;

use super::flow::Flow;
use super::induction::Induction;
use crate::machine::ir::*;

/// A longer stride could wrap round to an element that was visited before.
const MAX_STRIDE: u64 = 1 << 16;

pub fn run(function: &mut Function, flow: &Flow) {
    for header in flow.innermost() {
        let blocks = &function.blocks[flow.body(header)];
        let may_collect = |block: &BlockData| {
            block.makes_call() || block.insts.iter().any(|it| matches!(it, Inst::Allocate { .. }))
        };
        if blocks.iter().any(may_collect) {
            continue;
        }
        let induction = Induction::new(function, flow, header);
        let spine = flow.body(header).filter(|&block| flow.is_on_spine(header, block));
        let mut insts = spine.flat_map(|block| &function.blocks[block].insts);
        if insts.any(|inst| sweeps(inst, &induction)) {
            flow.body(header).for_each(|block| streamline(function, flow, &induction, block));
        }
    }
}

fn sweeps(inst: &Inst, induction: &Induction) -> bool {
    let (Inst::Load { address, .. } | Inst::Store { address, .. }) = *inst else { return false };
    let (Region::Elements(_), Base::Reg(base), Some((index, _))) =
        (address.region, address.base, address.index)
    else {
        return false;
    };
    let stride = induction.slope(Source::Reg(index)).map_or(0, i64::unsigned_abs);
    induction.is_invariant(Source::Reg(base)) && (1..=MAX_STRIDE).contains(&stride)
}

/// Drops the poll, and moves the invariant term of each index, such as a column, into its base.
fn streamline(function: &mut Function, flow: &Flow, induction: &Induction, block: usize) {
    let is_invariant = |register| induction.is_invariant(Source::Reg(register));
    let preheader = flow.preheader(flow.header_of(block));
    let mut insts = mem::take(&mut function.blocks[block].insts);
    insts.retain(|inst| !matches!(inst, Inst::Poll { .. }));
    let mut bases: Vec<(Address, VReg)> = Vec::new();
    for inst in &mut insts {
        if let Inst::Load { address, .. } | Inst::Store { address, .. } = inst
            && let (Base::Reg(base), Some((index, shift))) = (address.base, address.index)
            && let Some((a, b)) = induction.terms(index)
            && is_invariant(base)
            && is_invariant(a) != is_invariant(b)
        {
            let (fixed, moving) = if is_invariant(a) { (a, b) } else { (b, a) };
            let start = Address { index: Some((fixed, shift)), offset: 0, ..*address };
            let known = bases.iter().find(|entry| entry.0 == start).map(|entry| entry.1);
            let to = known.unwrap_or_else(|| {
                let to = function.fresh(RegClass::Int);
                function.blocks[preheader].insts.push(Inst::AddressOf { to, address: start });
                bases.push((start, to));
                to
            });
            (address.base, address.index) = (Base::Reg(to), Some((moving, shift)));
        }
    }
    function.blocks[block].insts = insts;
}
