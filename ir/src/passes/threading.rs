//! Jump threading: where the edge into a block decides the block's branch, that edge gets a copy
//! of the block without the branch.
//!
//! This is what turns an inlined `iterate` into a plain loop: `nothing` goes straight to the exit
//! and the tuple straight to the body, so no union is left. Edges that decide alike share one
//! copy, so a block is copied at most twice. Loop headers are left alone, since threading them
//! would make loops irreducible.

use hashbrown::HashMap;
use smallvec::SmallVec;

use crate::code::{Block, IRCode, Operand, Statement, Terminator, Value};
use crate::graph::Graph;
use crate::host::Host;
use crate::infer::{Fact, Facts, transfer};
use crate::opcode::{Family, Op};

/// The most statements, besides φ nodes, that are copied with a block.
const MAX_COPIED: usize = 8;

/// For each value of a copied block, the blocks that now define it.
type Definitions = HashMap<Value, SmallVec<[(Block, Value); 3]>>;

pub(super) fn run(host: &dyn Host, code: &mut IRCode) -> bool {
    if code.blocks.len() < 4 {
        return false;
    }
    let graph = Graph::new(code);
    let mut definitions = Definitions::new();
    for &block in graph.order() {
        let Terminator::Branch { condition, then, otherwise } = code[block].terminator else {
            continue;
        };
        let Some(first) = code.phis(block).next() else { continue };
        if graph.is_loop_header(block)
            || code[block].statements.len() - code.phis(block).count() > MAX_COPIED
            // No φ may merge slots.
            || code[block].statements.iter().any(|&value| code[value].op == Op::Slot)
        {
            continue;
        }
        let decided: Vec<_> = (code[first].sources.iter().enumerate())
            .map(|(at, &source)| (source, decide(host, code, block, (at, source), condition)))
            .collect();
        for (way, target) in [(true, then), (false, otherwise)] {
            let sources =
                decided.iter().filter(|(_, it)| *it == Some(way)).map(|&(source, _)| source);
            let mut sources: Vec<_> = sources.collect();
            sources.sort();
            if !sources.is_empty() {
                copy_block(code, block, &sources, target, &mut definitions);
            }
        }
    }
    if definitions.is_empty() {
        return false;
    }
    let graph = Graph::new(code);
    code.clear_unreachable(&graph);
    Repair { code, graph: &graph, definitions, at_entry: HashMap::new(), unfilled: Vec::new() }
        .run();
    true
}

/// The branch's condition when control comes from `source`, which φ nodes mostly list at `hint`.
fn decide(
    host: &dyn Host,
    code: &IRCode,
    block: Block,
    (hint, source): (usize, Block),
    condition: Operand,
) -> Option<bool> {
    let store = host.store();
    let mut known: SmallVec<[(Value, Fact); 8]> = SmallVec::new();
    let fact = |known: &[(Value, Fact)], operand: Operand| {
        let local = known.iter().find(|(value, _)| operand == Operand::Value(*value));
        local.map_or_else(|| code.fact(operand, store), |(_, fact)| fact.clone())
    };
    for &value in &code[block].statements {
        let statement = &code[value];
        let found = match statement.op {
            Op::Phi if statement.sources[hint] == source => {
                code.fact(statement.operands[hint], store)
            }
            Op::Phi => code.fact(statement.incoming_from(source)?, store),
            op if matches!(op.family(), Family::Call | Family::Global) => continue,
            op => {
                let facts: Facts = statement.operands.iter().map(|&it| fact(&known, it)).collect();
                transfer(host, op, &facts, &[]).fact.meet(store, statement.ty)
            }
        };
        known.push((value, found));
    }
    fact(&known, condition).constant()?.as_bool()
}

/// Leads `sources`, which are sorted, through a copy of `block` to `target`.
fn copy_block(
    code: &mut IRCode,
    block: Block,
    sources: &[Block],
    target: Block,
    definitions: &mut Definitions,
) {
    let is_moved = |source| sources.binary_search(&source).is_ok();
    let copy = code.add_block();
    for value in code[block].statements.clone() {
        let new = code.add_statement(code[value].clone());
        code[copy].statements.push(new);
        definitions
            .entry(value)
            .or_insert_with(|| [(block, value)].into_iter().collect())
            .push((copy, new));
    }
    code.retain_sources(copy, is_moved);
    code.retain_sources(block, |source| !is_moved(source));
    sources.iter().for_each(|&source| code.redirect(source, block, copy));
    code[copy].terminator = Terminator::Goto(target);
    code.copy_source(target, block, copy);
}

/// Restores SSA form, placing φ nodes on demand where a use is reached by several definitions.
struct Repair<'a> {
    code: &'a mut IRCode,
    graph: &'a Graph,
    definitions: Definitions,
    at_entry: HashMap<(Value, Block), Value>,
    unfilled: Vec<(Value, Block, Value)>,
}

impl Repair<'_> {
    fn run(mut self) {
        for &block in self.graph.order() {
            for user in self.code[block].statements.clone() {
                for at in 0..self.code[user].operands.len() {
                    let place = self.code[user].sources.get(at).copied().unwrap_or(block);
                    self.code[user].operands[at] =
                        self.reaching(self.code[user].operands[at], place);
                }
            }
            let mut terminator = self.code[block].terminator.clone();
            terminator.operand_mut().into_iter().for_each(|it| *it = self.reaching(*it, block));
            self.code[block].terminator = terminator;
        }
        while let Some((original, block, phi)) = self.unfilled.pop() {
            for &source in self.graph.predecessors(block) {
                let input = self.reaching(original.into(), source);
                self.code[phi].push_incoming(source, input);
            }
        }
    }

    /// The definition of `operand` that is in force at the end of `block`.
    fn reaching(&mut self, operand: Operand, mut block: Block) -> Operand {
        let Some((&original, definitions)) =
            operand.as_value().and_then(|value| self.definitions.get_key_value(&value))
        else {
            return operand;
        };
        loop {
            if let Some(&(_, value)) = definitions.iter().find(|(home, _)| *home == block) {
                return value.into();
            }
            match self.graph.predecessors(block) {
                [only] => block = *only,
                _ => break,
            }
        }
        let phi = self.at_entry.entry((original, block)).or_insert_with(|| {
            let Statement { ty, location, .. } = self.code[original];
            let phi = self.code.push(block, Statement::new(Op::Phi, [], location).typed(ty));
            self.unfilled.push((original, block, phi));
            phi
        });
        (*phi).into()
    }
}
