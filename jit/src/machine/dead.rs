//! Removes the pure instructions and block parameters that no effect depends on.
//!
//! It marks from the effects instead of counting uses, so a value that only feeds itself round a
//! loop goes too.

use super::graph::Predecessors;
use super::ir::*;

#[derive(Clone, Copy)]
enum Origin {
    /// Something that stays whether or not the value is used.
    Effect,
    Inst {
        block: u32,
        position: u32,
    },
    Parameter {
        block: u32,
        position: u32,
    },
}

pub fn eliminate(function: &mut Function) {
    let live = mark(function);
    for index in 0..function.blocks.len() {
        let Terminator::Jump { target, arguments } = &function.blocks[index].terminator else {
            continue;
        };
        let (target, parameters) = (*target, &function.blocks[target.index()].parameters);
        let kept = arguments.iter().zip(parameters).filter(|(_, parameter)| live[parameter.vreg()]);
        let arguments = kept.map(|(&argument, _)| argument).collect();
        function.blocks[index].terminator = Terminator::Jump { target, arguments };
    }
    for (index, block) in function.blocks.iter_mut().enumerate() {
        block.insts.retain(|inst| !inst.is_pure() || live[inst.definitions()[0].vreg()]);
        if index > 0 {
            block.parameters.retain(|parameter| live[parameter.vreg()]);
        }
    }
}

fn mark(function: &mut Function) -> Vec<bool> {
    let mut origins = vec![Origin::Effect; function.register_count];
    let mut work = Vec::with_capacity(function.register_count);
    for (block, data) in (0..).zip(&mut function.blocks) {
        for (position, parameter) in (0..).zip(&data.parameters) {
            origins[parameter.vreg()] = Origin::Parameter { block, position };
        }
        for (position, inst) in (0..).zip(&mut data.insts) {
            if inst.is_pure() {
                origins[inst.definitions()[0].vreg()] = Origin::Inst { block, position };
            } else {
                inst.visit_uses(&mut |used| work.push(*used));
            }
        }
        if !matches!(data.terminator, Terminator::Jump { .. }) {
            data.terminator.visit_uses(&mut |used| work.push(*used));
        }
    }
    let predecessors = Predecessors::new(function);
    let mut live = vec![false; function.register_count];
    while let Some(register) = work.pop() {
        if std::mem::replace(&mut live[register.vreg()], true) {
            continue;
        }
        match origins[register.vreg()] {
            Origin::Effect => {}
            Origin::Inst { block, position } => {
                let inst = &mut function.blocks[block as usize].insts[position as usize];
                inst.visit_uses(&mut |used| work.push(*used));
            }
            Origin::Parameter { block, position } => {
                for from in &predecessors[block as usize] {
                    match &function.blocks[from.index()].terminator {
                        Terminator::Jump { arguments, .. } => {
                            work.push(arguments[position as usize])
                        }
                        _ => unreachable!("only a jump leads to a block with parameters"),
                    }
                }
            }
        }
    }
    live
}
