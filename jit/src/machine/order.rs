//! Sorts the blocks for selection and register allocation: each comes after its dominators, and
//! each loop is contiguous, because regalloc2 reads the depth of loops from the order.
//!
//! Loops are found from one depth-first search, as by Havlak, "Nesting of Reducible and
//! Irreducible Loops" (1997): the loop of a header is its descendants that lead back to it.

use super::graph::Predecessors;
use super::ir::*;

/// The loops of a sorted function. The entry stands for the header of what is in no loop.
pub struct Loops {
    /// For each block, the header of the innermost loop that holds it, which may be itself.
    pub header: Vec<u32>,
    /// For a header, how many blocks its loop has, starting from it; for other blocks, 0.
    pub size: Vec<u32>,
}

/// Also discards unreachable blocks, and marks as cold those that only cold blocks lead to.
pub fn sort_blocks(function: &mut Function) -> Loops {
    let predecessors = Predecessors::new(function);
    let search = Search::new(function);
    let count = search.postorder.len();
    let (headers, parents) = find_loops(&search, &predecessors);

    let mut sizes = vec![0; function.blocks.len()];
    for &block in &search.postorder {
        sizes[headers[block]] += 1;
        if headers[block] == block && block != 0 {
            sizes[parents[block]] += sizes[block];
        }
    }
    // Each loop reserves its room in the loop around it, and fills it in reverse postorder.
    let mut next = vec![0; function.blocks.len()];
    let mut positions = vec![u32::MAX; function.blocks.len()];
    let mut loops = Loops { header: vec![0; count], size: vec![0; count] };
    for &block in search.postorder.iter().rev() {
        let header = headers[block];
        if header == block && block != 0 {
            next[block] = next[parents[block]];
            next[parents[block]] += sizes[block];
        }
        positions[block] = next[header];
        next[header] += 1;
        loops.header[positions[block] as usize] = positions[header];
        loops.size[positions[block] as usize] = sizes[block];
        function.blocks[block].cold = block != 0 && is_cold(function, block, &predecessors[block]);
    }

    for block in &mut function.blocks {
        block.terminator.visit_targets(|target| *target = Block(positions[target.index()]));
    }
    for index in 0..positions.len() {
        while positions[index] != u32::MAX && positions[index] as usize != index {
            let position = positions[index] as usize;
            function.blocks.swap(index, position);
            positions.swap(index, position);
        }
    }
    function.blocks.truncate(count);
    loops
}

fn is_cold(function: &Function, block: usize, predecessors: &[Block]) -> bool {
    let is_rare_edge = |from: &Block| {
        let from = &function.blocks[from.index()];
        match from.terminator {
            Terminator::Catch { handler, .. } if handler.index() == block => true,
            _ => from.cold,
        }
    };
    let data = &function.blocks[block];
    data.cold
        || matches!(data.terminator, Terminator::Unreachable)
        || predecessors.iter().all(is_rare_edge)
}

struct Search {
    postorder: Vec<usize>,
    /// When the search entered and left each block.
    times: Vec<(u32, u32)>,
}

impl Search {
    fn new(function: &Function) -> Search {
        let count = function.blocks.len();
        let mut search =
            Search { postorder: Vec::with_capacity(count), times: vec![(0, 0); count] };
        // The last target is searched first, and so comes last in reverse postorder.
        let targets = |block: usize| {
            let mut targets = function.blocks[block].terminator.targets();
            targets.sort_by_key(|target| function.blocks[target.index()].cold);
            targets
        };
        let mut clock = 1;
        search.times[0].0 = clock;
        let mut path = Vec::with_capacity(count);
        path.push((0, targets(0)));
        while let Some((block, remaining)) = path.last_mut() {
            clock += 1;
            match remaining.pop().map(Block::index) {
                Some(target) if search.times[target].0 == 0 => {
                    search.times[target].0 = clock;
                    path.push((target, targets(target)));
                }
                Some(_) => {}
                None => {
                    search.times[*block].1 = clock;
                    search.postorder.push(*block);
                    path.pop();
                }
            }
        }
        search
    }

    fn descends_from(&self, block: usize, ancestor: usize) -> bool {
        let (entered, left) = self.times[ancestor];
        (entered..left).contains(&self.times[block].0)
    }
}

/// The innermost header of each block, and for each header that of the loop around it.
fn find_loops(search: &Search, predecessors: &Predecessors) -> (Vec<usize>, Vec<usize>) {
    let mut headers = vec![0; search.times.len()];
    let mut parents = vec![0; search.times.len()];
    let mut work = Vec::new();
    for &header in &search.postorder {
        let inside = |block: usize| {
            let sources = predecessors[block].iter().map(|from| from.index());
            sources.filter(move |&from| search.descends_from(from, header))
        };
        work.extend(inside(header));
        if !work.is_empty() {
            headers[header] = header;
        }
        while let Some(block) = work.pop() {
            let mut outermost = headers[block];
            while parents[outermost] != 0 {
                outermost = parents[outermost];
            }
            if outermost == 0 {
                headers[block] = header;
                work.extend(inside(block));
            } else if outermost != header {
                parents[outermost] = header;
                work.extend(inside(outermost));
            }
        }
    }
    (headers, parents)
}
