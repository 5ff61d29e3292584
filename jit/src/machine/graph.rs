//! Tidies the control-flow graph, and puts it in the form that the register allocator wants.

use std::mem;
use std::ops::Index;

use super::dead;
use super::ir::*;

/// How many empty blocks one jump is taken past. They may form a cycle.
const MAX_BYPASSES: usize = 8;

/// The blocks that lead to each block, once for each edge.
pub struct Predecessors {
    starts: Vec<u32>,
    blocks: Vec<Block>,
}

impl Predecessors {
    pub fn new(function: &Function) -> Predecessors {
        let mut starts = count_predecessors(function);
        let mut total = 0;
        for start in &mut starts {
            total += *start;
            *start = total;
        }
        starts.push(total);
        let mut blocks = vec![Block(0); total as usize];
        for (index, block) in function.blocks.iter().enumerate().rev() {
            for target in block.terminator.targets() {
                starts[target.index()] -= 1;
                blocks[starts[target.index()] as usize] = Block(index as u32);
            }
        }
        Predecessors { starts, blocks }
    }
}

impl Index<usize> for Predecessors {
    type Output = [Block];

    fn index(&self, block: usize) -> &[Block] {
        &self.blocks[self.starts[block] as usize..self.starts[block + 1] as usize]
    }
}

fn count_predecessors(function: &Function) -> Vec<u32> {
    // `Predecessors` adds one more.
    let mut counts = Vec::with_capacity(function.blocks.len() + 1);
    counts.resize(function.blocks.len(), 0);
    for target in function.blocks.iter().flat_map(|block| block.terminator.targets()) {
        counts[target.index()] += 1;
    }
    counts
}

/// The immediate dominator of each block of a sorted function.
pub fn dominators(count: usize, predecessors: &Predecessors) -> Vec<usize> {
    philia_ir::immediate_dominators(count, |it| predecessors[it].iter().map(|from| from.index()))
}

/// Drops what is dead, and the blocks that only pass control on.
pub fn tidy(function: &mut Function) {
    drop_unreachable(function);
    dead::eliminate(function);
    bypass_empty_blocks(function);
    merge_chains(function);
}

/// Leaves a block that nothing reaches, for the ordering of blocks to discard.
fn take(block: &mut BlockData) -> BlockData {
    mem::replace(block, BlockData::empty(Terminator::Unreachable, true))
}

/// Empties the blocks that the entry does not lead to, so that they count as no use and no edge.
fn drop_unreachable(function: &mut Function) {
    let mut reached = vec![false; function.blocks.len()];
    let mut work = Vec::with_capacity(reached.len());
    work.push(Block(0));
    while let Some(block) = work.pop() {
        if mem::replace(&mut reached[block.index()], true) {
            continue;
        }
        let terminator = &mut function.blocks[block.index()].terminator;
        if let Terminator::Branch { then, otherwise, .. } = *terminator
            && then == otherwise
        {
            *terminator = Terminator::jump(then);
        }
        work.extend(terminator.targets());
    }
    for (block, reached) in function.blocks.iter_mut().zip(reached) {
        if !reached {
            take(block);
        }
    }
}

/// Replaces a jump to a block that only jumps or returns with that block's terminator.
fn bypass_empty_blocks(function: &mut Function) {
    let mut passable = vec![false; function.blocks.len()];
    let mut owners = vec![None; function.register_count];
    let predecessors = count_predecessors(function);
    for (index, block) in function.blocks.iter().enumerate().skip(1) {
        let leaves = match block.terminator {
            // The register allocator is quadratic in the edges of one join.
            Terminator::Jump { .. } => (predecessors[index] as usize) < philia_ir::MAX_JOINED,
            ref other => matches!(other, Terminator::Return(_)),
        };
        passable[index] =
            leaves && block.insts.iter().all(|inst| matches!(inst, Inst::Position { .. }));
        for parameter in &block.parameters {
            owners[parameter.vreg()] = Some(index as u32);
        }
    }
    // A parameter that another block reads needs every path to define it.
    for (index, block) in function.blocks.iter_mut().enumerate() {
        block.visit_uses(&mut |register| match owners[register.vreg()] {
            Some(owner) if owner as usize != index => passable[owner as usize] = false,
            _ => {}
        });
    }
    for index in 0..function.blocks.len() {
        for _ in 0..MAX_BYPASSES {
            let Terminator::Jump { target, arguments } = &function.blocks[index].terminator else {
                break;
            };
            if !passable[target.index()] || target.index() == index {
                break;
            }
            let passed = &function.blocks[target.index()];
            let mut terminator = passed.terminator.clone();
            terminator.visit_uses(&mut |register| {
                if let Some(position) = passed.parameters.iter().position(|p| p == register) {
                    *register = arguments[position];
                }
            });
            function.blocks[index].terminator = terminator;
        }
    }
    drop_unreachable(function);
}

/// Joins each block to its only predecessor, where that one ends in a jump.
fn merge_chains(function: &mut Function) {
    let predecessors = count_predecessors(function);
    let mut is_tail = vec![false; function.blocks.len()];
    for block in &function.blocks {
        if let Terminator::Jump { target, .. } = block.terminator {
            is_tail[target.index()] = predecessors[target.index()] == 1;
        }
    }
    let mut aliases = Vec::new();
    // Starting from the heads of chains moves each instruction once.
    for index in (0..is_tail.len()).filter(|&index| !is_tail[index]) {
        while let Terminator::Jump { target, .. } = function.blocks[index].terminator
            && is_tail[target.index()]
        {
            let mut tail = take(&mut function.blocks[target.index()]);
            let head = &mut function.blocks[index];
            head.insts.append(&mut tail.insts);
            head.cold |= tail.cold;
            let ended = mem::replace(&mut head.terminator, tail.terminator);
            let Terminator::Jump { arguments, .. } = ended else { unreachable!() };
            for (parameter, argument) in tail.parameters.into_iter().zip(arguments) {
                aliases.resize(function.register_count, None);
                aliases[parameter.vreg()] = Some(resolve(&mut aliases, argument));
            }
        }
    }
    if !aliases.is_empty() {
        for block in &mut function.blocks {
            block.visit_uses(&mut |register| *register = resolve(&mut aliases, *register));
        }
    }
}

/// Follows a chain of aliases to its end, and shortens it.
fn resolve(aliases: &mut [Option<VReg>], mut register: VReg) -> VReg {
    while let Some(next) = aliases[register.vreg()] {
        aliases[register.vreg()] = aliases[next.vreg()].or(Some(next));
        register = next;
    }
    register
}

/// Gives each edge from a branch to a join a block of its own, where moves can go.
pub fn split_critical_edges(function: &mut Function) {
    let predecessors = count_predecessors(function);
    for index in 0..predecessors.len() {
        let terminator = &mut function.blocks[index].terminator;
        if !matches!(terminator, Terminator::Branch { .. } | Terminator::Table { .. }) {
            continue;
        }
        let mut terminator = mem::replace(terminator, Terminator::Unreachable);
        terminator.visit_targets(|target| {
            if predecessors[target.index()] > 1 {
                let cold = function.blocks[target.index()].cold;
                *target = function.add_block(BlockData::empty(Terminator::jump(*target), cold));
            }
        });
        function.blocks[index].terminator = terminator;
    }
}
