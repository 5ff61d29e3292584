//! If-conversion: a branch whose two ways only compute a value or two becomes a selection.

use std::mem;

use crate::machine::graph::Predecessors;
use crate::machine::ir::*;

/// The most that the two ways and the selections may come to, in instructions. A mispredicted
/// branch costs some fifteen, and a predicted one next to nothing.
const MAX_COST: usize = 6;

/// Says whether it changed anything.
pub fn convert(function: &mut Function) -> bool {
    let predecessors = Predecessors::new(function);
    let mut changed = false;
    for block in 0..function.blocks.len() {
        let Terminator::Branch { condition, then, otherwise } = function.blocks[block].terminator
        else {
            continue;
        };
        let way = |arm: Block| {
            let data = &function.blocks[arm.index()];
            let Terminator::Jump { target, arguments } = &data.terminator else { return None };
            let cost = data.insts.iter().map(cost).sum::<Option<usize>>()?;
            let is_own = predecessors[arm.index()].len() == 1 && !data.cold;
            is_own.then(|| (*target, arguments.clone(), cost))
        };
        let (Some((target, yes, first)), Some((other, no, second))) = (way(then), way(otherwise))
        else {
            continue;
        };
        let differing = || yes.iter().zip(&no).filter(|(a, b)| a != b);
        // Floats are blended by a mask, which only a comparison of floats gives cheaply.
        let is_cheap = |(a, _): (&VReg, _)| {
            a.class() == RegClass::Int || matches!(condition, Condition::Float { .. })
        };
        if target != other
            || first + second + differing().count() > MAX_COST
            || !differing().all(is_cheap)
        {
            continue;
        }
        let mut insts = mem::take(&mut function.blocks[block].insts);
        for arm in [then, otherwise] {
            insts.append(&mut function.blocks[arm.index()].insts);
        }
        let arguments = yes.into_iter().zip(no).map(|(then, otherwise)| {
            if then == otherwise {
                return then;
            }
            let to = function.fresh(then.class());
            insts.push(Inst::Select { to, condition, then, otherwise });
            to
        });
        function.blocks[block].terminator =
            Terminator::Jump { target, arguments: arguments.collect() };
        function.blocks[block].insts = insts;
        changed = true;
    }
    changed
}

/// `None` for an instruction that is slow, or must not run on the other way.
fn cost(inst: &Inst) -> Option<usize> {
    use BinaryOp::*;
    match inst {
        Inst::Const { .. } | Inst::Position { .. } => Some(0),
        Inst::Binary { op: Add | Sub | Mul | And | Or | Xor | Shl | Lshr | Ashr, .. }
        | Inst::Unary { .. }
        | Inst::Set { .. }
        | Inst::FloatUnary { op: FloatUnaryOp::Neg | FloatUnaryOp::Abs, .. } => Some(1),
        Inst::FloatBinary { op, .. } if *op != FloatBinaryOp::Div => Some(2),
        _ => None,
    }
}
