//! Bounds how many edges meet at one block.
//!
//! A φ lists its inputs, so finding or changing one takes time in proportion to their number. The
//! end of a long `elseif` chain, or the handler of a long `try`, would make every pass quadratic.

use crate::code::{Block, IRCode, Statement, Terminator};
use crate::graph::Graph;
use crate::opcode::Op;

/// More edges than this reach their block through others, each of which joins so many.
pub const MAX_JOINED: usize = 128;

impl IRCode {
    pub(crate) fn narrow_joins(&mut self) {
        if self.blocks.len() <= MAX_JOINED {
            return;
        }
        let graph = Graph::new(self);
        for &block in graph.order() {
            let sources = graph.predecessors(block).iter().copied();
            let sources: Vec<_> = sources.filter(|&it| !graph.is_back_edge(it, block)).collect();
            if sources.len() > MAX_JOINED {
                self.join_in_groups(block, &sources);
            }
        }
    }

    fn join_in_groups(&mut self, block: Block, sources: &[Block]) {
        let first = self.blocks.len();
        let mut groups = hashbrown::HashMap::new();
        for members in sources.chunks(MAX_JOINED) {
            let group = self.add_block();
            self[group].terminator = Terminator::Goto(block);
            for &source in members {
                self.redirect(source, block, group);
                groups.insert(source, group.index() - first);
            }
        }
        for phi in self.phis(block).collect::<Vec<_>>() {
            let empty = Statement::new(Op::Phi, [], self[phi].location).typed(self[phi].ty);
            let whole = std::mem::replace(&mut self[phi], empty.clone());
            let mut parts = Vec::new();
            for group in (first..self.blocks.len()).map(Block::from_index) {
                let part = self.push(group, empty.clone());
                self[phi].push_incoming(group, part.into());
                parts.push(part);
            }
            for (source, input) in whole.incoming() {
                let owner = groups.get(&source).map_or(phi, |&group| parts[group]);
                self[owner].push_incoming(source, input);
            }
        }
    }
}
