//! Value numbering: a pure statement that repeats one that dominates it gives way to that one,
//! and a branch on a condition that a dominating branch has decided is decided too.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::code::{Block, IRCode, Operand, Operands, Statement, Terminator, Value};
use crate::constant::Const;
use crate::edit::Replacements;
use crate::graph::{Dominators, Graph};
use crate::opcode::{Effect, Op};
use crate::types::{Store, Type};

/// How many of the latest like statements are tried, which keeps long functions linear.
const MAX_TRIED: usize = 8;

type Computation = (Op, Operands, Type);

pub(super) fn run(store: &Store, code: &mut IRCode) -> bool {
    let graph = Graph::new(code);
    let dominators = Dominators::new(&graph);
    let mut replaced = Replacements::new(code);
    let mut computed: HashMap<Computation, SmallVec<[(Block, Value); 1]>> = HashMap::new();
    let mut decided: HashMap<Operand, SmallVec<[(Block, bool); 2]>> = HashMap::new();
    let mut changed = false;
    for &block in graph.order() {
        merge_equal_phis(code, block, &mut replaced);
        let count = code[block].statements.len();
        let has_catch_edge = matches!(code[block].terminator, Terminator::Catch { .. });
        for position in 0..count - usize::from(has_catch_edge) {
            let value = code[block].statements[position];
            replaced.resolve_all(&mut code[value]);
            let statement = &code[value];
            if !is_repeatable(store, code, statement) {
                continue;
            }
            let like = computed
                .entry((statement.op, statement.operands.clone(), statement.ty))
                .or_default();
            match like
                .iter()
                .rev()
                .take(MAX_TRIED)
                .find(|(home, _)| dominators.dominates(*home, block))
            {
                Some(&(_, earlier)) => {
                    code[earlier].fast_math = code[earlier].fast_math & code[value].fast_math;
                    replaced.insert(value, earlier.into());
                }
                None => like.push((block, value)),
            }
        }
        if let Terminator::Branch { condition, then, otherwise } = &mut code[block].terminator {
            let ways = decided.entry(replaced.resolve(*condition)).or_default();
            let mut tried = ways.iter().rev().take(MAX_TRIED);
            if let Some(&(_, way)) = tried.find(|(home, _)| dominators.dominates(*home, block)) {
                *condition = Const::bool(way).into();
                changed = true;
            } else {
                let ends = [(*then, true), (*otherwise, false)].into_iter();
                ways.extend(ends.filter(|&(target, _)| graph.predecessors(target).len() == 1));
            }
        }
    }
    replaced.apply(code) | changed
}

fn is_repeatable(store: &Store, code: &IRCode, statement: &Statement) -> bool {
    let is_fixed = |ty| store.is_concrete(ty) && !store.is_mutable(ty);
    match statement.op {
        Op::Phi => false,
        Op::GetField => is_fixed(code.type_of(statement.operands[0], store)),
        op => op.effect() == Effect::Pure,
    }
}

/// A loop over a range keeps its item and its state in two φ nodes with the same inputs.
fn merge_equal_phis(code: &mut IRCode, block: Block, replaced: &mut Replacements) {
    if code.phis(block).nth(1).is_none() {
        return;
    }
    let mut seen = HashMap::new();
    for phi in code.phis(block) {
        let mut inputs: SmallVec<[_; 2]> =
            code[phi].incoming().map(|(source, input)| (source, replaced.resolve(input))).collect();
        inputs.sort_by_key(|&(source, _)| source);
        let first = *seen.entry((inputs, code[phi].ty)).or_insert(phi);
        if first != phi {
            replaced.insert(phi, first.into());
        }
    }
}
