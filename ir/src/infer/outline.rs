//! What inference needs to know of a method's body whatever its arguments are.

use crate::code::{Block, IRCode, Operand, Statement, Value};
use crate::constant::Const;
use crate::graph::{Dominators, Graph};
use crate::opcode::Op;
use crate::types::Store;

pub(crate) struct Outline {
    pub graph: Graph,
    pub loop_headers: Vec<Block>,
    /// A loop can be entered past its header, so what holds before the header may not hold in it.
    pub is_irreducible: bool,
    pub use_counts: Vec<u32>,
    /// The statements whose values serve only to make an exception that is then thrown.
    pub is_cold: Vec<bool>,
    /// How many calls it makes outside those.
    pub calls: usize,
    /// The positions of the static parameters that it reads.
    pub statics_read: Vec<usize>,
    /// The statements that make boxes whose types inference may narrow.
    pub boxes: Vec<Value>,
}

impl Outline {
    pub fn new(code: &IRCode, store: &Store) -> Outline {
        let graph = Graph::new(code);
        let loop_headers: Vec<_> =
            graph.order().iter().copied().filter(|&block| graph.is_loop_header(block)).collect();
        let is_irreducible = !loop_headers.is_empty() && {
            let dominators = Dominators::new(&graph);
            loop_headers.iter().any(|&header| {
                graph.predecessors(header).iter().any(|&source| {
                    graph.is_back_edge(source, header) && !dominators.dominates(header, source)
                })
            })
        };
        let use_counts = code.use_counts();
        let is_cold = find_cold(code, store, &use_counts);
        let values = code.blocks.iter().flat_map(|block| &block.statements);
        let calls = values
            .filter(|&&value| {
                matches!(code[value].op, Op::Call | Op::Apply) && !is_cold[value.index()]
            })
            .count();
        let statics_read = (code.placed().filter(|statement| statement.op == Op::StaticParameter))
            .filter_map(|statement| static_position(statement.operands[0].as_const()))
            .collect();
        Outline {
            graph,
            loop_headers,
            is_irreducible,
            use_counts,
            is_cold,
            calls,
            statics_read,
            boxes: super::boxes::find(code, store),
        }
    }
}

pub(crate) fn static_position(number: Option<Const>) -> Option<usize> {
    usize::try_from(number?.as_int()?).ok()?.checked_sub(1)
}

/// A cold call is dispatched at run time, which is right whatever the names turn out to mean.
fn find_cold(code: &IRCode, store: &Store, use_counts: &[u32]) -> Vec<bool> {
    let throws = |statement: &&Statement| match statement.op {
        Op::Throw => true,
        Op::Call => code.definition(statement.operands[0]).is_some_and(|callee| {
            callee.op == Op::GetGlobal
                && matches!(callee.operands[1], Operand::Const(Const::Symbol(name))
                    if matches!(store.symbol_text(name), "throw" | "error"))
        }),
        _ => false,
    };
    let mut is_cold = vec![false; code.statements.len()];
    let mut pending: Vec<&Statement> = code.placed().filter(throws).collect();
    while let Some(user) = pending.pop() {
        for value in user.operands.iter().filter_map(|operand| operand.as_value()) {
            let builds = matches!(code[value].op, Op::Call | Op::Apply | Op::Tuple);
            if builds && use_counts[value.index()] == 1 {
                is_cold[value.index()] = true;
                pending.push(&code[value]);
            }
        }
    }
    is_cold
}
