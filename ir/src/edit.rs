//! Changes to IRCode that keep its φ nodes in step with its edges.

use crate::code::{Block, BlockData, IRCode, Operand, Statement, Terminator, Value};
use crate::graph::Graph;
use crate::opcode::Op;
use crate::types::{Store, Type};

impl IRCode {
    /// The type of an operand; for a constant type `X` it is `Type{X}`.
    pub fn type_of(&self, operand: Operand, store: &Store) -> Type {
        match operand {
            Operand::Value(value) => self[value].ty,
            Operand::Argument(index) => self.parameters[index as usize],
            Operand::Const(constant) => store.dispatch_type_of(constant),
        }
    }

    /// The statement that gives an operand.
    pub fn definition(&self, operand: Operand) -> Option<&Statement> {
        operand.as_value().map(|value| &self[value])
    }

    /// How often each value is used.
    pub fn use_counts(&self) -> Vec<u32> {
        let mut counts = vec![0; self.statements.len()];
        let in_statements = self.placed().flat_map(|statement| statement.operands.iter().copied());
        let in_terminators = self.blocks.iter().filter_map(|block| block.terminator.operand());
        for value in in_statements.chain(in_terminators).filter_map(Operand::as_value) {
            counts[value.index()] += 1;
        }
        counts
    }

    /// The operand under any π nodes.
    pub(crate) fn unnarrowed(&self, mut operand: Operand) -> Operand {
        while let Some(pi) = self.definition(operand).filter(|statement| statement.op == Op::Pi) {
            operand = pi.operands[0];
        }
        operand
    }

    pub(crate) fn map_operands(&mut self, mut map: impl FnMut(Operand) -> Operand) {
        for block in &mut self.blocks {
            for value in &block.statements {
                for operand in &mut self.statements[value.index()].operands {
                    *operand = map(*operand);
                }
            }
            if let Some(operand) = block.terminator.operand_mut() {
                *operand = map(*operand);
            }
        }
    }

    pub(crate) fn edit_phis(&mut self, block: Block, mut edit: impl FnMut(&mut Statement)) {
        for value in self.blocks.get(block.index()).into_iter().flat_map(|it| &it.statements) {
            match self.statements.get_mut(value.index()) {
                Some(phi) if phi.op == Op::Phi => edit(phi),
                _ => break,
            }
        }
    }

    /// Tells the φ nodes of `block` that only the predecessors that pass `keep` are left.
    pub(crate) fn retain_sources(&mut self, block: Block, keep: impl Fn(Block) -> bool) {
        self.edit_phis(block, |phi| {
            let mut sources = phi.sources.iter();
            phi.operands.retain(|_| sources.next().is_some_and(|&source| keep(source)));
            phi.sources.retain(|&source| keep(source));
        });
    }

    /// Tells the φ nodes of `block` that the edge from `old` now comes from `new`.
    pub(crate) fn rename_source(&mut self, block: Block, old: Block, new: Block) {
        self.edit_phis(block, |phi| {
            phi.sources.iter_mut().filter(|source| **source == old).for_each(|at| *at = new);
        });
    }

    /// Gives the φ nodes of `block` an edge from `new` that brings what the one from `like` does.
    pub(crate) fn copy_source(&mut self, block: Block, like: Block, new: Block) {
        self.edit_phis(block, |phi| {
            let operand = phi.incoming_from(like).expect("a φ names every predecessor");
            phi.push_incoming(new, operand);
        });
    }

    /// Points the edge from `block` to `old` at `new`. The φ nodes are the caller's to mend.
    pub(crate) fn redirect(&mut self, block: Block, old: Block, new: Block) {
        for target in self[block].terminator.successors_mut() {
            if *target == old {
                *target = new;
            }
        }
    }

    /// Replaces a terminator with one that has some of its successors.
    pub(crate) fn narrow_terminator(&mut self, block: Block, terminator: Terminator) {
        let kept = terminator.successors();
        for lost in std::mem::replace(&mut self[block].terminator, terminator).successors() {
            if !kept.contains(&lost) {
                self.retain_sources(lost, |source| source != block);
            }
        }
    }

    /// Moves the statements from position `at` on, and the terminator, to a new block.
    pub(crate) fn split_block(&mut self, block: Block, at: usize) -> Block {
        let rest = self.add_block();
        self[rest].statements = self[block].statements.split_off(at);
        self[rest].terminator =
            std::mem::replace(&mut self[block].terminator, Terminator::Goto(rest));
        for successor in self[rest].terminator.successors() {
            self.rename_source(successor, block, rest);
        }
        rest
    }

    /// Empties the blocks that cannot be reached, and takes their edges from the others.
    pub(crate) fn clear_unreachable(&mut self, graph: &Graph) {
        if graph.order().len() == self.blocks.len() {
            return;
        }
        for block in self.block_ids() {
            if graph.is_reachable(block) {
                self.retain_sources(block, |source| graph.is_reachable(source));
            } else {
                self[block].statements.clear();
                self[block].terminator = Terminator::Unreachable;
            }
        }
    }

    /// Numbers blocks and values afresh in reverse postorder, dropping those that are not in use.
    pub fn compact(&mut self) {
        let graph = Graph::new(self);
        self.clear_unreachable(&graph);
        let mut new_block = vec![Block::ENTRY; self.blocks.len()];
        let mut new_value = vec![Value::from_index(0); self.statements.len()];
        let mut old: Vec<_> = std::mem::take(&mut self.statements).into_iter().map(Some).collect();
        let mut blocks = Vec::with_capacity(graph.order().len());
        for &block in graph.order() {
            new_block[block.index()] = Block::from_index(blocks.len());
            let mut statements = std::mem::take(&mut self[block].statements);
            for value in &mut statements {
                let statement = old[value.index()].take().expect("a statement is in one block");
                new_value[value.index()] = self.add_statement(statement);
                *value = new_value[value.index()];
            }
            let terminator =
                std::mem::replace(&mut self[block].terminator, Terminator::Unreachable);
            blocks.push(BlockData { statements, terminator });
        }
        self.blocks = blocks;
        self.map_operands(|operand| match operand {
            Operand::Value(value) => new_value[value.index()].into(),
            other => other,
        });
        let targets = self.blocks.iter_mut().flat_map(|block| block.terminator.successors_mut());
        let sources = self.statements.iter_mut().flat_map(|statement| &mut statement.sources);
        for block in targets.chain(sources) {
            *block = new_block[block.index()];
        }
    }
}

/// Values that a pass has replaced, to be rewritten in one sweep.
pub(crate) struct Replacements {
    table: Vec<Option<Operand>>,
    any: bool,
}

impl Replacements {
    pub fn new(code: &IRCode) -> Self {
        Replacements { table: vec![None; code.statements.len()], any: false }
    }

    pub fn insert(&mut self, value: Value, operand: Operand) {
        if self.table.len() <= value.index() {
            self.table.resize(value.index() + 1, None);
        }
        self.table[value.index()] = Some(operand);
        self.any = true;
    }

    pub fn contains(&self, value: Value) -> bool {
        matches!(self.table.get(value.index()), Some(Some(_)))
    }

    pub fn resolve(&self, mut operand: Operand) -> Operand {
        while let Some(next) =
            operand.as_value().and_then(|value| *self.table.get(value.index())?)
        {
            operand = next;
        }
        operand
    }

    pub fn resolve_all(&self, statement: &mut Statement) {
        statement.operands.iter_mut().for_each(|operand| *operand = self.resolve(*operand));
    }

    /// Replaces each of `phis` that has one input other than itself, and leaves the rest there.
    pub fn bypass_trivial_phis(&mut self, code: &IRCode, phis: &mut Vec<Value>) {
        let mut before = usize::MAX;
        while phis.len() < std::mem::replace(&mut before, phis.len()) {
            phis.retain(|&phi| {
                let resolved = code[phi].operands.iter().map(|&input| self.resolve(input));
                let mut inputs = resolved.filter(|&input| input != phi.into());
                let only = inputs.next().filter(|&first| inputs.all(|input| input == first));
                only.into_iter().for_each(|only| self.insert(phi, only));
                only.is_none()
            });
        }
    }

    /// Removes the replaced statements and rewrites their uses. Says whether there were any.
    pub fn apply(self, code: &mut IRCode) -> bool {
        if self.any {
            for block in &mut code.blocks {
                block.statements.retain(|&value| !self.contains(value));
            }
            code.map_operands(|operand| self.resolve(operand));
        }
        self.any
    }
}
