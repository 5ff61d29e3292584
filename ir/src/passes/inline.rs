//! Inlining, bottom up: a callee is optimised first, and its cost is judged on the result.

use super::{Level, optimized};
use crate::code::{
    Block, IRCode, InlinedCall, Inlining, Location, Operand, Statement, Terminator, Value,
};
use crate::constant::{Const, Instance};
use crate::graph::Graph;
use crate::host::Host;
use crate::infer::{Facts, transfer};
use crate::opcode::{Family, Op};
use crate::types::{Kind, Store, Type};

/// The most that an inlined function may cost, in about one unit for each machine instruction.
const MAX_COST: usize = 70;

/// A union that is returned is tested at once, and inlining removes both.
const UNION_RESULT_BONUS: usize = 90;

/// A method that makes more calls than this before inference is not optimised to find its cost.
const MAX_LOWERED_CALLS: usize = 60;

/// A caller that has grown to this many statements takes in only the smallest callees.
const MAX_CALLER_SIZE: usize = 20_000;
const SMALLEST_SIZE: usize = 4;

pub(super) fn is_worthwhile(store: &Store, code: &IRCode) -> bool {
    let returns_union = matches!(store.kind(code.return_type), Kind::Union(_));
    match code.inlining {
        // In another function's frame it would be no tail call.
        _ if code.placed().any(|statement| statement.is_tail) => false,
        Inlining::ByCost => {
            cost(code) <= MAX_COST + usize::from(returns_union) * UNION_RESULT_BONUS
        }
        wish => wish == Inlining::Always,
    }
}

fn cost(code: &IRCode) -> usize {
    let of_statement = |statement: &Statement| match statement.op {
        _ if statement.cold || statement.ty == Type::BOTTOM => 1,
        Op::Phi | Op::Pi | Op::Tuple | Op::GetField => 0,
        Op::Call | Op::Apply => 16,
        Op::Invoke | Op::Native | Op::CCall | Op::ArrayNew => 8,
        op if op.family() == Family::Array => 3,
        _ => 1,
    };
    let back_edges = code.block_ids().flat_map(|block| {
        code[block].terminator.successors().into_iter().filter(move |&target| target <= block)
    });
    code.placed().map(of_statement).sum::<usize>() + 20 * back_edges.count()
}

pub(super) fn run(host: &dyn Host, code: &mut IRCode, level: Level) -> bool {
    let mut changed = false;
    for block in code.block_ids() {
        // From the end, so that splitting the block moves no statement twice.
        for position in (0..code[block].statements.len()).rev() {
            let call = code[block].statements[position];
            let Some(&Operand::Const(Const::Instance(callee))) = code[call].operands.first() else {
                continue;
            };
            if code[call].has_bundles() {
                continue;
            }
            let has_room = |body: &&IRCode| {
                code.statements.len() < MAX_CALLER_SIZE || body.statements.len() <= SMALLEST_SIZE
            };
            // A call that only throws is worth no code.
            let wanted =
                (code[call].ty != Type::BOTTOM).then(|| body_to_inline(host, callee, level));
            match wanted.flatten().filter(has_room) {
                Some(body) => inline(host, code, (block, position), body),
                None => dispatch_if_abstract(host, code, call, callee),
            }
            changed = true;
        }
    }
    if changed {
        code.clear_unreachable(&Graph::new(code));
    }
    changed
}

fn body_to_inline(host: &dyn Host, callee: Instance, level: Level) -> Option<&IRCode> {
    let data = host.program().instance(callee);
    let may_be_small = match data.method.code.inlining {
        Inlining::ByCost => {
            !data.method.code.unspecialized
                && data.method.outline.get().is_some_and(|it| it.calls <= MAX_LOWERED_CALLS)
        }
        wish => wish == Inlining::Always,
    };
    let body =
        (may_be_small && !data.is_being_optimized.get()).then(|| optimized(host, callee, level))?;
    body.is_worth_inlining.then_some(&body.code)
}

/// A callee that stays a call runs faster when compiled for its arguments' actual types.
fn dispatch_if_abstract(host: &dyn Host, code: &mut IRCode, call: Value, callee: Instance) {
    let (store, data) = (host.store(), host.program().instance(callee));
    if data.method.code.unspecialized
        || code[call].is_tail
        || data.parameter_types().iter().all(|&ty| store.is_dispatch_leaf(ty))
    {
        return;
    }
    let mut operands = code[call].operands.clone();
    operands.remove(0);
    if data.method.is_variadic {
        let rest = operands.pop().and_then(|rest| code.definition(rest));
        match rest.filter(|rest| rest.op == Op::Tuple) {
            Some(rest) => operands.extend(rest.operands.iter().copied()),
            None => return,
        }
    }
    code[call].op = Op::Call;
    code[call].operands = operands;
}

/// Puts a copy of `body`, whose blocks and values are compact, in the place of an `invoke`.
fn inline(host: &dyn Host, code: &mut IRCode, (block, position): (Block, usize), body: &IRCode) {
    let call = code[block].statements[position];
    let handler = match code[block].terminator {
        Terminator::Catch { handler, .. } if position + 1 == code[block].statements.len() => {
            Some(handler)
        }
        _ => None,
    };
    let copy = Copy::new(host.store(), code, call, body);
    if let ([only], None) = (body.blocks.as_slice(), handler)
        && let Terminator::Return(result) = only.terminator
    {
        let values = only.statements.iter().map(|&value| copy.value(value));
        code[block].statements.splice(position..position, values);
        code[call].rewrite(Op::Pi, [copy.operand(result)]);
        return;
    }

    let rest = code.split_block(block, position);
    let first_block = code.blocks.len();
    let new_block = |old: Block| Block::from_index(first_block + old.index());
    code[block].terminator = Terminator::Goto(new_block(Block::ENTRY));
    code[call].rewrite(Op::Phi, []);
    for data in &body.blocks {
        let new = code.add_block();
        code[new].statements = data.statements.iter().map(|&value| copy.value(value)).collect();
        code.edit_phis(new, |phi| phi.sources.iter_mut().for_each(|it| *it = new_block(*it)));
        let mut terminator = data.terminator.clone();
        terminator.successors_mut().into_iter().for_each(|it| *it = new_block(*it));
        terminator.operand_mut().into_iter().for_each(|it| *it = copy.operand(*it));
        if let Terminator::Return(result) = terminator {
            code[call].push_incoming(new, result);
            terminator = Terminator::Goto(rest);
        }
        code[new].terminator = terminator;
    }
    if let (Some(handler), &Terminator::Catch { next, .. }) = (handler, &code[rest].terminator) {
        for block in body.block_ids() {
            hand_over_catch_edge(host, code, new_block(block), rest, handler);
        }
        code.narrow_terminator(rest, Terminator::Goto(next));
    }
}

/// Gives each statement of `block` that may throw the catch edge that `like` has.
fn hand_over_catch_edge(
    host: &dyn Host,
    code: &mut IRCode,
    block: Block,
    like: Block,
    handler: Block,
) {
    let has_own = matches!(code[block].terminator, Terminator::Catch { .. });
    for position in (0..code[block].statements.len() - usize::from(has_own)).rev() {
        let statement = &code[code[block].statements[position]];
        let facts: Facts =
            statement.operands.iter().map(|&it| code.fact(it, host.store())).collect();
        let is_safe =
            || !statement.has_bundles() && transfer(host, statement.op, &facts, &[]).is_safe;
        if statement.op == Op::Phi || is_safe() {
            continue;
        }
        let next = code.split_block(block, position + 1);
        // The edge that this block had for a later statement has moved to `next`.
        code[block].terminator = Terminator::Catch { next, handler };
        code.copy_source(handler, like, block);
    }
}

/// The callee's statements, copied into the caller's arena.
struct Copy {
    first_value: usize,
    arguments: Vec<Operand>,
}

impl Copy {
    fn new(store: &Store, code: &mut IRCode, call: Value, body: &IRCode) -> Copy {
        let copy = Copy {
            first_value: code.statements.len(),
            arguments: code[call].operands[1..].to_vec(),
        };
        let fast_math = code.fast_math_handed_on(code[call].fast_math, &copy.arguments, store);
        code.inlined.push(InlinedCall { callee: body.name, call: code[call].location });
        let base = code.inlined.len() as u32;
        let moved = |location: Location| Location { inlined: base + location.inlined, ..location };
        let inner = body.inlined.iter().map(|it| InlinedCall { call: moved(it.call), ..*it });
        code.inlined.extend(inner);
        code.statements.extend(body.statements.iter().map(|statement| Statement {
            operands: statement.operands.iter().map(|&operand| copy.operand(operand)).collect(),
            sources: statement.sources.clone(),
            location: moved(statement.location),
            fast_math: match statement.op.is_float_arithmetic() {
                true => statement.fast_math | fast_math,
                false => statement.fast_math,
            },
            ..*statement
        }));
        copy
    }

    fn value(&self, value: Value) -> Value {
        Value::from_index(self.first_value + value.index())
    }

    fn operand(&self, operand: Operand) -> Operand {
        match operand {
            Operand::Value(value) => self.value(value).into(),
            Operand::Argument(index) => self.arguments[index as usize],
            constant => constant,
        }
    }
}
