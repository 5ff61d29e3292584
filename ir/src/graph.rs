//! The control-flow graph and its dominators, derived from the terminators.

use smallvec::SmallVec;

use crate::code::{Block, IRCode, Terminator};

const UNREACHED: u32 = u32::MAX;

/// The blocks that can be reached, and the edges among them.
#[derive(Clone, Debug)]
pub struct Graph {
    order: Vec<Block>,
    position: Vec<u32>,
    predecessors: Vec<SmallVec<[Block; 2]>>,
}

impl Graph {
    /// The graph that `code` has now. An edge to a block that does not exist is left out.
    pub fn new(code: &IRCode) -> Graph {
        let count = code.blocks.len().max(1);
        // The successors of all blocks in one row, and where those of each lie.
        let mut edges = SmallVec::<[Block; 32]>::with_capacity(2 * count);
        let mut spans = SmallVec::<[(u32, u32); 16]>::from_elem((0, 0), count);
        for (data, span) in code.blocks.iter().zip(&mut spans) {
            span.0 = edges.len() as u32;
            let mut add = |target: Block| {
                if target.index() < count {
                    edges.push(target);
                }
            };
            match data.terminator {
                Terminator::Goto(target) => add(target),
                Terminator::Branch { then, otherwise, .. } => {
                    [then, otherwise].into_iter().for_each(add)
                }
                ref other => other.successors().into_iter().for_each(add),
            }
            span.1 = edges.len() as u32;
        }
        let (edges, spans) = (edges.as_slice(), spans.as_slice());
        let successors = |block: Block| {
            let (start, end) = spans[block.index()];
            &edges[start as usize..end as usize]
        };
        let mut order = Vec::with_capacity(count);
        let mut position = vec![UNREACHED; count];
        let mut path = Vec::with_capacity(count);
        path.push((Block::ENTRY, successors(Block::ENTRY)));
        position[0] = 0;
        // The last successor is explored first, so that the first comes first in the order.
        while let Some((block, unexplored)) = path.last_mut() {
            match unexplored.split_off_last() {
                Some(&next) if position[next.index()] == UNREACHED => {
                    position[next.index()] = 0;
                    path.push((next, successors(next)));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        let mut predecessors: Vec<_> = (0..count).map(|_| SmallVec::new()).collect();
        for (at, &block) in order.iter().enumerate() {
            position[block.index()] = at as u32;
            for successor in successors(block) {
                predecessors[successor.index()].push(block);
            }
        }
        Graph { order, position, predecessors }
    }

    /// Reverse postorder: a block comes after its dominators.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    /// Whether a path leads from the entry to `block`.
    pub fn is_reachable(&self, block: Block) -> bool {
        self.position_of(block) != UNREACHED
    }

    /// The reachable blocks with an edge to `block`, in the graph's order.
    pub fn predecessors(&self, block: Block) -> &[Block] {
        self.predecessors.get(block.index()).map_or(&[], SmallVec::as_slice)
    }

    fn position_of(&self, block: Block) -> u32 {
        self.position.get(block.index()).copied().unwrap_or(UNREACHED)
    }

    /// Whether the edge goes against the order. Every cycle holds such an edge.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.position_of(to) <= self.position_of(from)
    }

    /// Whether a back edge leads to `block`.
    pub fn is_loop_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&latest| self.is_back_edge(latest, block))
    }
}

/// The dominator tree, by Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
#[derive(Clone, Debug)]
pub struct Dominators {
    /// A block dominates exactly the blocks whose interval of preorder numbers lies in its own.
    intervals: Vec<(u32, u32)>,
    parents: Vec<Option<Block>>,
}

impl Dominators {
    /// The dominators of a graph's reachable blocks.
    pub fn new(graph: &Graph) -> Dominators {
        let parents = immediate_dominators(graph.order.len(), |at| {
            graph.predecessors(graph.order[at]).iter().map(|it| graph.position_of(*it) as usize)
        });
        let mut sizes = vec![1u32; parents.len()];
        for at in (1..parents.len()).rev() {
            sizes[parents[at]] += sizes[at];
        }
        let mut intervals = vec![(UNREACHED, 0); graph.position.len()];
        let mut next_child = vec![1u32; parents.len()];
        let mut above = vec![None; intervals.len()];
        intervals[0] = (0, sizes[0]);
        for at in 1..parents.len() {
            let start = next_child[parents[at]];
            next_child[parents[at]] += sizes[at];
            next_child[at] = start + 1;
            intervals[graph.order[at].index()] = (start, start + sizes[at]);
            above[graph.order[at].index()] = Some(graph.order[parents[at]]);
        }
        Dominators { intervals, parents: above }
    }

    /// Whether every path to `block` passes `above`. It is `false` if there is no such path.
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        let (start, end) = self.interval(above);
        (start..end).contains(&self.interval(block).0)
    }

    /// The nearest other block that dominates `block`. The entry has none.
    pub fn immediate_dominator(&self, block: Block) -> Option<Block> {
        *self.parents.get(block.index())?
    }

    fn interval(&self, block: Block) -> (u32, u32) {
        self.intervals.get(block.index()).copied().unwrap_or((UNREACHED, 0))
    }

    /// The reachable blocks, each followed by all that it dominates.
    pub(crate) fn preorder(&self, graph: &Graph) -> Vec<Block> {
        let mut order = graph.order.clone();
        graph.order.iter().for_each(|&block| order[self.interval(block).0 as usize] = block);
        order
    }

    /// For each block, those that it does not strictly dominate, but one of whose predecessors
    /// it dominates.
    pub(crate) fn frontiers(&self, graph: &Graph) -> Vec<SmallVec<[Block; 2]>> {
        let mut frontiers = vec![SmallVec::<[Block; 2]>::new(); self.parents.len()];
        for &block in graph.order() {
            for &source in graph.predecessors(block) {
                let mut runner = Some(source);
                while let Some(at) = runner.filter(|_| runner != self.immediate_dominator(block))
                    && frontiers[at.index()].last() != Some(&block)
                {
                    frontiers[at.index()].push(block);
                    runner = self.immediate_dominator(at);
                }
            }
        }
        frontiers
    }
}

/// For blocks that are numbered so that each comes after one of its predecessors, and after all
/// its dominators.
pub fn immediate_dominators<Sources: Iterator<Item = usize>>(
    count: usize,
    predecessors: impl Fn(usize) -> Sources,
) -> Vec<usize> {
    let mut parents = vec![usize::MAX; count];
    parents[0] = 0;
    // A search marks what it has found to lie under its result, so a wide join climbs no way twice.
    let (mut marks, mut search) = (vec![0usize; count], 0);
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for block in 1..count {
            search += 1;
            let known = predecessors(block).filter(|&source| parents[source] != usize::MAX);
            let common = known.reduce(|mut common, mut other| {
                while common != other && marks[other] != search {
                    let later = if common > other { &mut common } else { &mut other };
                    marks[*later] = search;
                    *later = parents[*later];
                }
                common
            });
            let common = common.expect("a block comes after one of its predecessors");
            changed |= std::mem::replace(&mut parents[block], common) != common;
        }
    }
    parents
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Const, Location, Symbol, Terminator};

    fn reaches_avoiding(code: &IRCode, goal: Block, avoided: Block) -> bool {
        let (mut seen, mut pending) = (vec![false; code.blocks.len()], vec![Block::ENTRY]);
        while let Some(block) = pending.pop() {
            if block != avoided && !std::mem::replace(&mut seen[block.index()], true) {
                pending.extend(code[block].terminator.successors());
            }
        }
        seen[goal.index()]
    }

    #[test]
    fn dominators_agree_with_their_definition_on_random_graphs() {
        let mut seed = 1u64;
        let mut below = |bound: usize| {
            seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (seed >> 33) as usize % bound
        };
        for _ in 0..300 {
            let mut code = IRCode::new(Symbol::from_index(0), 1, Location::default());
            let count = 1 + below(12);
            (0..count).for_each(|_| _ = code.add_block());
            for block in code.block_ids() {
                let [then, otherwise] = [0; 2].map(|_| Block::from_index(1 + below(count)));
                code[block].terminator = match then == otherwise || below(3) == 0 {
                    true => Terminator::Goto(then),
                    false => {
                        Terminator::Branch { condition: Const::bool(true).into(), then, otherwise }
                    }
                };
            }
            let graph = Graph::new(&code);
            let dominators = Dominators::new(&graph);
            for &above in graph.order() {
                for &block in graph.order() {
                    let expected = !reaches_avoiding(&code, block, above);
                    assert_eq!(dominators.dominates(above, block), expected);
                    let parent = dominators.immediate_dominator(block);
                    let is_higher = parent.is_some_and(|it| dominators.dominates(above, it));
                    assert_eq!(is_higher, expected && above != block);
                }
            }
        }
    }
}
