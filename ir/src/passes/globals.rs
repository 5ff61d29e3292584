//! Keeps globals in SSA values while top-level code runs, so that its loops are typed like a
//! function's. Every assignment still reaches the global, for other code to read.

use super::mem2reg;
use crate::code::{Block, IRCode, Operand, Statement, Value};
use crate::constant::{Const, Module, Symbol};
use crate::opcode::Op;
use crate::types::Type;

/// Takes lowered code, and globals that nothing else assigns while it runs, each with the type of
/// the value that it has at the start.
pub fn promote_globals(code: &mut IRCode, globals: &[((Module, Symbol), Type)]) {
    let (location, mut start) = (code.location, Vec::new());
    let mut slots = hashbrown::HashMap::new();
    for &((module, name), ty) in globals {
        let mut add = |op, operands: [Operand; 2]| {
            start.push(code.add_statement(Statement::new(op, operands, location)));
            start[start.len() - 1]
        };
        let value = add(Op::GetGlobal, [Const::Module(module).into(), Const::Symbol(name).into()]);
        let typed = add(Op::TypeAssert, [value.into(), Const::Type(ty).into()]);
        slots.insert((module, name), add(Op::Slot, [Const::Type(Type::ANY).into(), typed.into()]));
    }
    for block in code.block_ids() {
        let mut statements = Vec::new();
        for value in std::mem::take(&mut code[block].statements) {
            let slot = code[value].global().and_then(|global| slots.get(&global));
            match (code[value].op, slot.map(|&slot| Operand::Value(slot))) {
                (Op::GetGlobal, Some(slot)) => code[value].rewrite(Op::Load, [slot]),
                (Op::SetGlobal, Some(slot)) => {
                    let store =
                        Statement::new(Op::Store, [slot, code[value].operands[2]], location);
                    statements.push(code.add_statement(store));
                }
                _ => {}
            }
            statements.push(value);
        }
        code[block].statements = statements;
    }
    let made: Vec<Value> = start.iter().copied().filter(|&it| code[it].op == Op::Slot).collect();
    code[Block::ENTRY].statements.splice(..0, start);
    mem2reg::promote_slots(code, &made);
}

impl Statement {
    /// The global that it reads, assigns or asks about, if that is a constant.
    #[doc(hidden)]
    pub fn global(&self) -> Option<(Module, Symbol)> {
        match self.operands[..] {
            [Operand::Const(Const::Module(module)), Operand::Const(Const::Symbol(name)), ..] => {
                (self.op.family() == crate::Family::Global).then_some((module, name))
            }
            _ => None,
        }
    }
}
