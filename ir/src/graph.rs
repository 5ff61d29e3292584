//! The control-flow graph and its dominators, derived from the terminators.

use smallvec::SmallVec;

use crate::code::{Block, IRCode};

const UNREACHED: u32 = u32::MAX;

/// The blocks that can be reached, and the edges among them.
pub struct Graph {
    order: Vec<Block>,
    position: Vec<u32>,
    predecessors: Vec<SmallVec<[Block; 2]>>,
}

impl Graph {
    pub fn new(code: &IRCode) -> Graph {
        let count = code.blocks.len();
        let mut order = Vec::with_capacity(count);
        let mut position = vec![UNREACHED; count];
        let mut path = vec![(Block::ENTRY, code[Block::ENTRY].terminator.successors())];
        position[0] = 0;
        // The last successor is explored first, so that the first comes first in the order.
        while let Some((block, unexplored)) = path.last_mut() {
            match unexplored.pop() {
                Some(next) if position[next.index()] == UNREACHED => {
                    position[next.index()] = 0;
                    path.push((next, code[next].terminator.successors()));
                }
                Some(_) => {}
                None => {
                    order.push(*block);
                    path.pop();
                }
            }
        }
        order.reverse();
        let mut predecessors = vec![SmallVec::new(); count];
        for (at, &block) in order.iter().enumerate() {
            position[block.index()] = at as u32;
            for successor in code[block].terminator.successors() {
                predecessors[successor.index()].push(block);
            }
        }
        Graph { order, position, predecessors }
    }

    /// Reverse postorder: a block comes after its dominators.
    pub fn order(&self) -> &[Block] {
        &self.order
    }

    pub fn is_reachable(&self, block: Block) -> bool {
        self.position[block.index()] != UNREACHED
    }

    pub fn predecessors(&self, block: Block) -> &[Block] {
        &self.predecessors[block.index()]
    }

    /// Whether the edge goes against the order. Every cycle holds such an edge.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        self.position[to.index()] <= self.position[from.index()]
    }

    pub fn is_loop_header(&self, block: Block) -> bool {
        self.predecessors(block).last().is_some_and(|&latest| self.is_back_edge(latest, block))
    }
}

/// The dominator tree, by Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm".
pub struct Dominators {
    /// A block dominates exactly the blocks whose interval of preorder numbers lies in its own.
    intervals: Vec<(u32, u32)>,
}

impl Dominators {
    pub fn new(graph: &Graph) -> Dominators {
        let parents = immediate_dominators(graph);
        let mut sizes = vec![1u32; parents.len()];
        for at in (1..parents.len()).rev() {
            sizes[parents[at] as usize] += sizes[at];
        }
        let mut intervals = vec![(UNREACHED, 0); graph.position.len()];
        let mut next_child = vec![1u32; parents.len()];
        intervals[0] = (0, sizes[0]);
        for at in 1..parents.len() {
            let start = next_child[parents[at] as usize];
            next_child[parents[at] as usize] += sizes[at];
            next_child[at] = start + 1;
            intervals[graph.order[at].index()] = (start, start + sizes[at]);
        }
        Dominators { intervals }
    }

    /// Whether every path to `block` passes `above`. Both can be reached.
    pub fn dominates(&self, above: Block, block: Block) -> bool {
        let (start, end) = self.intervals[above.index()];
        (start..end).contains(&self.intervals[block.index()].0)
    }
}

/// By positions in the graph's order.
fn immediate_dominators(graph: &Graph) -> Vec<u32> {
    let mut parents = vec![UNREACHED; graph.order.len()];
    parents[0] = 0;
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for (at, &block) in graph.order.iter().enumerate().skip(1) {
            let common = (graph.predecessors(block).iter().rev())
                .map(|source| graph.position[source.index()])
                .filter(|&source| parents[source as usize] != UNREACHED)
                .reduce(|mut a, mut b| {
                    while a != b {
                        let later = if a > b { &mut a } else { &mut b };
                        *later = parents[*later as usize];
                    }
                    a
                })
                .expect("a reachable block has an earlier predecessor");
            changed |= std::mem::replace(&mut parents[at], common) != common;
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
                }
            }
        }
    }
}
