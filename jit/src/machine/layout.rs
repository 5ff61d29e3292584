//! Decides, once the moves are known, which blocks are emitted, in what order, and which of them
//! run in a frame.
//!
//! A block that only jumps is left out, cold blocks go last, and each loop is rotated to end in
//! the branch that leaves it, so that an iteration takes one jump. The frame is made as late as
//! may be, so that the base case of a recursion returns without one.

use regalloc2::{Block, Edit, InstOrEdit, Output};

use super::code::{CompileError, MAX_FRAME_SIZE};
use super::order::Loops;
use super::selected::{Selected, Step};
use super::target::Target;

/// How far under the limit a frame may reach before it is checked. The runtime keeps more spare.
pub const SMALL_FRAME_SIZE: usize = 1024;

/// With more ways into the framed blocks than this, one prologue at the entry is smaller.
const MAX_PROLOGUES: usize = 3;

#[derive(Clone, Copy, Default)]
pub struct Placement {
    /// The block that a jump to this one really goes to.
    pub destination: usize,
    pub framed: bool,
    /// It begins with the prologue.
    pub opens_frame: bool,
    /// It is the top of an innermost loop.
    pub aligned: bool,
}

pub struct Layout {
    pub order: Vec<usize>,
    pub blocks: Vec<Placement>,
    /// The bytes under the frame pointer: spill slots, and then scratch memory.
    pub frame_size: usize,
    pub checks_stack: bool,
}

impl Layout {
    pub(super) fn new<T: Target>(
        code: &Selected<T>,
        allocation: &Output,
        loops: &Loops,
    ) -> Result<Layout, CompileError> {
        let frame_size = (8 * allocation.num_spillslots + code.scratch_size).next_multiple_of(16);
        if frame_size > MAX_FRAME_SIZE {
            return Err(CompileError::FrameTooLarge);
        }
        let mut layout = Layout {
            order: Vec::with_capacity(code.blocks.len()),
            blocks: vec![Placement::default(); code.blocks.len()],
            frame_size,
            checks_stack: code.calls || frame_size > SMALL_FRAME_SIZE,
        };
        layout.place_frame(code, allocation);
        layout.skip_empty_blocks(code, allocation, loops);
        let is_placed = |&block: &usize| layout.blocks[block].destination == block;
        let placed = (0..code.blocks.len()).filter(is_placed);
        layout.order.extend(placed.clone().filter(|&block| !code.blocks[block].cold));
        let hot = layout.order.len();
        layout.order.extend(placed.filter(|&block| code.blocks[block].cold));
        layout.rotate_loops(code, loops, hot);
        Ok(layout)
    }

    fn place_frame<T: Target>(&mut self, code: &Selected<T>, allocation: &Output) {
        for (index, block) in code.blocks.iter().enumerate() {
            self.blocks[index].framed = block.needs_frame || spills(code, allocation, index);
        }
        if self.blocks.iter().all(|block| !block.framed) {
            return;
        }
        // A frame lasts until the return, and no loop makes one.
        for (index, block) in code.blocks.iter().enumerate() {
            let brings_frame =
                |from: &Block| from.index() >= index || self.blocks[from.index()].framed;
            if block.predecessors.iter().any(brings_frame) {
                self.blocks[index].framed = true;
                // These end in jumps, since no edge is critical, so no other block is affected.
                for from in &block.predecessors {
                    self.blocks[from.index()].framed = true;
                }
            }
        }
        for (index, block) in code.blocks.iter().enumerate() {
            let inherits = block.predecessors.iter().any(|from| self.blocks[from.index()].framed);
            self.blocks[index].opens_frame = self.blocks[index].framed && !inherits;
        }
        if self.blocks.iter().filter(|block| block.opens_frame).count() > MAX_PROLOGUES {
            for (index, block) in self.blocks.iter_mut().enumerate() {
                (block.framed, block.opens_frame) = (true, index == 0);
            }
        }
    }

    /// The header of a loop always stays, so no chain of skipped blocks is a cycle.
    fn skip_empty_blocks<T: Target>(
        &mut self,
        code: &Selected<T>,
        allocation: &Output,
        loops: &Loops,
    ) {
        for (index, block) in code.blocks.iter().enumerate().rev() {
            let is_empty = matches!(code.steps[block.steps.start], Step::Jump)
                && loops.size[index] == 0
                && !self.blocks[index].opens_frame
                && allocation.block_insts_and_edits(code, Block::new(index)).count() == 1;
            self.blocks[index].destination = match block.successors[..] {
                [target] if is_empty && target.index() > index => {
                    self.blocks[target.index()].destination
                }
                [target] if is_empty => target.index(),
                _ => index,
            };
        }
    }

    /// Rotates the loops among the first `hot` blocks, inner ones first.
    fn rotate_loops<T: Target>(&mut self, code: &Selected<T>, loops: &Loops, hot: usize) {
        for start in (1..hot).rev() {
            let header = self.order[start];
            let body = header..header + loops.size[header] as usize;
            let length = self.order[start..hot].iter().take_while(|b| body.contains(b)).count();
            let members = &mut self.order[start..start + length];
            let leaves = |&block: &usize| {
                let is_exit =
                    |to: &Block| !body.contains(&to.index()) && !code.blocks[to.index()].cold;
                loops.header[block] as usize == header
                    && code.blocks[block].successors.iter().any(is_exit)
            };
            let Some(&last) = members.last() else { continue };
            if code.blocks[last].successors.len() == 1
                && let Some(exit) = members.iter().rposition(leaves)
            {
                members.rotate_left(exit + 1);
            }
            if members.iter().all(|&block| loops.header[block] as usize == header) {
                self.blocks[members[0]].aligned = true;
            }
        }
    }
}

fn spills<T: Target>(code: &Selected<T>, allocation: &Output, block: usize) -> bool {
    allocation.block_insts_and_edits(code, Block::new(block)).any(|item| match item {
        InstOrEdit::Inst(inst) => allocation.inst_allocs(inst).iter().any(|place| place.is_stack()),
        InstOrEdit::Edit(Edit::Move { from, to }) => from.is_stack() || to.is_stack(),
    })
}
