//! Dead code removal, by marking from the statements that have an effect or may throw, so that
//! dead cycles of φ nodes go too.

use crate::code::{IRCode, Operand, Terminator, Value};
use crate::host::Host;
use crate::infer::{Facts, effect, transfer};
use crate::opcode::{Effect, Family, Op};

pub(super) fn run(host: &dyn Host, code: &mut IRCode) -> bool {
    let mut is_live = vec![false; code.statements.len()];
    let mut pending = Vec::new();
    for block in code.blocks.iter().rev() {
        pending.extend(block.terminator.operand().and_then(Operand::as_value));
        if let Terminator::Catch { .. } = block.terminator {
            pending.extend(block.statements.last());
        }
        mark(code, &mut pending, &mut is_live);
        // Users are mostly met first, which spares asking of their operands whether they throw.
        for &value in block.statements.iter().rev() {
            if !is_live[value.index()] && is_needed(host, code, value) {
                pending.push(value);
                mark(code, &mut pending, &mut is_live);
            }
        }
    }
    let mut changed = false;
    for block in &mut code.blocks {
        let before = block.statements.len();
        block.statements.retain(|value| is_live[value.index()]);
        changed |= block.statements.len() < before;
    }
    changed
}

fn mark(code: &IRCode, pending: &mut Vec<Value>, is_live: &mut [bool]) {
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_live[value.index()], true) {
            pending.extend(code[value].operands.iter().filter_map(|operand| operand.as_value()));
        }
    }
}

fn is_needed(host: &dyn Host, code: &IRCode, value: Value) -> bool {
    let statement = &code[value];
    let first = statement.operands.first().and_then(|operand| operand.as_const());
    match statement.op {
        Op::Phi | Op::Pi | Op::Tuple => false,
        Op::NewClosure
            if (first.and_then(|head| head.as_type())).is_some_and(|head| {
                host.store().is_closure_of(head, statement.operands.len() - 1)
            }) =>
        {
            false
        }
        _ if statement.has_bundles() => true,
        op if op.family() == Family::Global || effect(host, op, first) == Effect::Writes => true,
        op => {
            let facts: Facts =
                statement.operands.iter().map(|&it| code.fact(it, host.store())).collect();
            !transfer(host, op, &facts, &[]).is_safe
        }
    }
}
