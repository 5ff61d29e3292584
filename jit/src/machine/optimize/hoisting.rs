//! Loop-invariant code motion, for the instructions that can run anywhere without harm.
//! Versioning moves those that need a guard to have passed.

use std::mem;

use super::flow::{Flow, homes};
use super::memory::{Access, Written};
use crate::machine::ir::*;

/// How freely an instruction whose operands do not change in a loop can leave it.
#[derive(Clone, Copy, PartialEq)]
pub enum Mobility {
    Free,
    /// Once the guards before it have.
    Guarded,
    Bound,
}

pub fn mobility(inst: &Inst, written: &Written) -> Mobility {
    use BinaryOp::{SignedDiv, SignedRem, UnsignedDiv, UnsignedRem};
    match *inst {
        Inst::Load { scalar, address, .. } if !written.spares(Access { scalar, address }) => {
            Mobility::Bound
        }
        Inst::Load { address: Address { region: Region::Elements(_), .. }, .. }
        | Inst::Binary { op: SignedDiv | SignedRem | UnsignedDiv | UnsignedRem, .. }
        | Inst::Copy { .. } => Mobility::Guarded,
        _ if inst.is_pure() => Mobility::Free,
        _ => Mobility::Bound,
    }
}

pub fn run(function: &mut Function, flow: &Flow) {
    let mut homes = homes(function);
    // What leaves an inner loop lands in a block of the outer one, and may go on from there.
    for header in flow.headers().rev() {
        if flow.often_calls(function, header) {
            continue;
        }
        let (body, preheader) = (flow.body(header), flow.preheader(header));
        let written = Written::by(&function.blocks[body.clone()]);
        let mut hoisted = mem::take(&mut function.blocks[preheader].insts);
        for block in body.clone().filter(|&block| flow.header_of(block) == header) {
            let data = &mut function.blocks[block];
            let is_cold = data.cold;
            hoisted.extend(data.insts.extract_if(.., |inst| {
                let mut leaves = !is_cold && mobility(inst, &written) == Mobility::Free;
                inst.visit_uses(&mut |used| leaves &= !body.contains(&homes[used.vreg()]));
                if leaves {
                    homes[inst.definitions()[0].vreg()] = preheader;
                }
                leaves
            }));
        }
        function.blocks[preheader].insts = hoisted;
    }
}
