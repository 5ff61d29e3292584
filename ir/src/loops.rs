//! The natural loops of a function, and how they nest.

use crate::code::Block;
use crate::graph::{Dominators, Graph};

/// A header, and the blocks that lead back to it without leaving those that it dominates.
#[derive(Clone, Debug)]
pub struct Loop {
    blocks: Vec<Block>,
    latches: Vec<Block>,
    parent: Option<Block>,
    depth: usize,
}

impl Loop {
    /// The only block at which the loop is entered.
    pub fn header(&self) -> Block {
        self.blocks[0]
    }

    /// Its blocks in reverse postorder, those of inner loops included.
    pub fn blocks(&self) -> &[Block] {
        &self.blocks
    }

    /// The blocks with an edge back to the header.
    pub fn latches(&self) -> &[Block] {
        &self.latches
    }

    /// The header of the loop around it.
    pub fn parent(&self) -> Option<Block> {
        self.parent
    }

    /// 1 for an outermost loop.
    pub fn depth(&self) -> usize {
        self.depth
    }
}

/// All the natural loops. A cycle that can be entered at two blocks is none.
#[derive(Clone, Debug)]
pub struct Loops {
    loops: Vec<Loop>,
    /// By block, a position in `loops`.
    innermost: Vec<Option<usize>>,
}

impl Loops {
    /// Finds the loops of a graph.
    pub fn new(graph: &Graph, dominators: &Dominators) -> Loops {
        let count = graph.order().iter().map(|block| block.index() + 1).max().unwrap_or(0);
        let mut position = vec![0; count];
        graph.order().iter().enumerate().for_each(|(at, block)| position[block.index()] = at);
        let mut found = Loops { loops: Vec::new(), innermost: vec![None; count] };
        // An outer header comes first, so an inner loop overwrites its claim to a block.
        for &header in graph.order() {
            let sources = graph.predecessors(header).iter().copied();
            let latches: Vec<_> = sources.filter(|&it| dominators.dominates(header, it)).collect();
            if latches.is_empty() {
                continue;
            }
            let parent = found.innermost(header).map(|outer| (outer.header(), outer.depth));
            let number = Some(found.loops.len());
            found.innermost[header.index()] = number;
            let (mut blocks, mut pending) = (vec![header], latches.clone());
            while let Some(block) = pending.pop() {
                if std::mem::replace(&mut found.innermost[block.index()], number) != number {
                    blocks.push(block);
                    pending.extend(graph.predecessors(block));
                }
            }
            blocks.sort_by_key(|block| position[block.index()]);
            let depth = 1 + parent.map_or(0, |(_, depth)| depth);
            found.loops.push(Loop { blocks, latches, parent: parent.map(|it| it.0), depth });
        }
        found
    }

    /// Each loop comes before those inside it.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = &Loop> + ExactSizeIterator {
        self.loops.iter()
    }

    /// The innermost loop that holds `block`.
    pub fn innermost(&self, block: Block) -> Option<&Loop> {
        Some(&self.loops[(*self.innermost.get(block.index())?)?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Const, IRCode, Location, Symbol, Terminator};

    /// The header, blocks and depth of each loop of a graph with these successors.
    fn loops(successors: &[&[usize]]) -> Vec<(usize, Vec<usize>, usize)> {
        let mut code = IRCode::new(Symbol::from_index(0), 1, Location::default());
        (1..successors.len()).for_each(|_| _ = code.add_block());
        for (block, targets) in code.block_ids().zip(successors) {
            code[block].terminator = match **targets {
                [next] => Terminator::Goto(Block::from_index(next)),
                [then, otherwise] => Terminator::Branch {
                    condition: Const::bool(true).into(),
                    then: Block::from_index(then),
                    otherwise: Block::from_index(otherwise),
                },
                _ => Terminator::Unreachable,
            };
        }
        let graph = Graph::new(&code);
        let numbers = |it: &Loop| it.blocks().iter().map(|block| block.index()).collect();
        let found = Loops::new(&graph, &Dominators::new(&graph));
        found.iter().map(|it| (it.header().index(), numbers(it), it.depth())).collect()
    }

    #[test]
    fn loops_nest_and_follow_one_another() {
        let found = loops(&[&[1], &[2, 4], &[2, 3], &[1], &[4, 5], &[]]);
        assert_eq!(found, [(1, vec![1, 2, 3], 1), (2, vec![2], 2), (4, vec![4], 1)]);
    }

    #[test]
    fn a_cycle_with_two_entries_is_no_loop() {
        assert_eq!(loops(&[&[1, 2], &[2], &[1, 3], &[]]), []);
    }
}
