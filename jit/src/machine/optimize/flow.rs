//! The shape of a function's control flow, as the passes over it want to know it.

use std::ops::Range;

use crate::machine::graph::{self, Predecessors};
use crate::machine::ir::*;
use crate::machine::order::{Loops, sort_blocks};

/// It describes a sorted function in which every loop has a preheader: one block that ends in the
/// only jump into the loop.
pub struct Flow {
    pub predecessors: Predecessors,
    loops: Loops,
    /// A block dominates exactly the blocks whose interval of preorder numbers lies in its own.
    intervals: Vec<Range<u32>>,
}

impl Flow {
    /// `None` if a loop can be entered past its header.
    pub fn new(function: &mut Function) -> Option<Flow> {
        let flow = Flow::sorted(function);
        let is_reducible = (0..function.blocks.len()).all(|block| {
            let mut sources = flow.predecessors[block].iter().map(|from| from.index());
            sources.all(|from| from < block || flow.dominates(block, from))
        });
        if !is_reducible {
            return None;
        }
        let added = flow.headers().filter(|&header| flow.add_preheader(function, header)).count();
        Some(if added == 0 { flow } else { Flow::sorted(function) })
    }

    fn sorted(function: &mut Function) -> Flow {
        let loops = sort_blocks(function);
        let (count, predecessors) = (function.blocks.len(), Predecessors::new(function));
        let parents = graph::dominators(count, &predecessors);
        let mut sizes = vec![1; count];
        (1..count).rev().for_each(|block| sizes[parents[block]] += sizes[block]);
        let (mut intervals, mut next_child) = (vec![0..sizes[0]; count], vec![1; count]);
        for block in 1..count {
            let start = next_child[parents[block]];
            next_child[parents[block]] += sizes[block];
            next_child[block] = start + 1;
            intervals[block] = start..start + sizes[block];
        }
        Flow { predecessors, loops, intervals }
    }

    /// Says whether the loop lacked one.
    fn add_preheader(&self, function: &mut Function, header: usize) -> bool {
        let entries = self.predecessors[header].iter().filter(|from| from.index() < header);
        if let [only] = entries.clone().collect::<Vec<_>>()[..]
            && let Terminator::Jump { .. } = function.blocks[only.index()].terminator
        {
            return false;
        }
        let (like, cold) =
            (function.blocks[header].parameters.clone(), function.blocks[header].cold);
        let parameters: Registers = like.iter().map(|it| function.fresh(it.class())).collect();
        let terminator =
            Terminator::Jump { target: Block(header as u32), arguments: parameters.clone() };
        let new = function.add_block(BlockData { parameters, insts: Vec::new(), terminator, cold });
        for from in entries {
            function.blocks[from.index()].terminator.redirect(Block(header as u32), new);
        }
        true
    }

    pub fn dominates(&self, above: usize, block: usize) -> bool {
        self.intervals[above].contains(&self.intervals[block].start)
    }

    /// Outer loops come first.
    pub fn headers(&self) -> impl DoubleEndedIterator<Item = usize> {
        (1..self.intervals.len()).filter(|&block| self.is_header(block))
    }

    /// The headers of the loops that hold no other.
    pub fn innermost(&self) -> impl Iterator<Item = usize> {
        self.headers().filter(|&header| self.body(header).all(|it| self.header_of(it) == header))
    }

    pub fn is_header(&self, block: usize) -> bool {
        block != 0 && self.header_of(block) == block
    }

    /// The header of the innermost loop around a block, or 0.
    pub fn header_of(&self, block: usize) -> usize {
        self.loops.header[block] as usize
    }

    pub fn body(&self, header: usize) -> Range<usize> {
        header..header + self.loops.size[header] as usize
    }

    pub fn preheader(&self, header: usize) -> usize {
        self.predecessors[header][0].index()
    }

    /// The blocks that lead back to the header.
    pub fn latches(&self, header: usize) -> impl Iterator<Item = usize> {
        self.predecessors[header][1..].iter().map(|from| from.index())
    }

    /// Whether every iteration that completes passes the block.
    pub fn is_on_spine(&self, header: usize, block: usize) -> bool {
        self.latches(header).all(|latch| self.dominates(block, latch))
    }

    /// A call spills whatever a loop keeps in registers, and outweighs any check in it.
    pub fn often_calls(&self, function: &Function, header: usize) -> bool {
        function.blocks[self.body(header)].iter().any(|block| !block.cold && block.makes_call())
    }
}

/// By register, the block that defines it.
pub fn homes(function: &Function) -> Vec<usize> {
    let mut homes = vec![0; function.register_count];
    for (index, block) in function.blocks.iter().enumerate() {
        block.definitions().for_each(|register| homes[register.vreg()] = index);
    }
    homes
}
