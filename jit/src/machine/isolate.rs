//! Gives each loop that makes no call registers of its own, in a function that makes some.
//!
//! No value stays in a register across a call. regalloc2 splits a live range round the first few
//! calls, and then keeps it in the frame for all its length, inner loops included. Copying values
//! on their way into such a loop and out of it leaves the loop ranges that meet no call.

use hashbrown::HashMap;

use super::graph::{Predecessors, dominators};
use super::ir::*;
use super::order::Loops;

pub fn isolate_loops(function: &mut Function, loops: &Loops) {
    if loops.header.iter().all(|&header| header == 0)
        || !function.blocks.iter().any(BlockData::makes_call)
    {
        return;
    }
    let predecessors = Predecessors::new(function);
    let mut copier = Copier::new(function, regions(function, loops, &predecessors), &predecessors);
    for (index, block) in function.blocks.iter_mut().enumerate() {
        for inst in &mut block.insts {
            if let Inst::Guard { condition, trap, .. } = inst {
                condition.visit_uses(&mut |value| copier.redirect(value, index, true));
                trap.arguments.iter_mut().for_each(|value| copier.redirect(value, index, false));
            } else {
                let wants_register = !matches!(inst, Inst::KeepAlive { .. });
                inst.visit_uses(&mut |value| copier.redirect(value, index, wants_register));
            }
        }
        block.terminator.visit_uses(&mut |value| copier.redirect(value, index, true));
        if let Terminator::Jump { target, arguments } = &mut block.terminator
            && ![0, copier.regions[index]].contains(&copier.regions[target.index()])
        {
            for value in arguments {
                if copier.definers[value.vreg()].is_some() {
                    *value = copier.copy(*value, Place::End(index));
                }
            }
        }
    }
    function.register_count = copier.definers.len();
    for (block, (first, last)) in function.blocks.iter_mut().zip(copier.added) {
        block.insts.splice(..0, first);
        block.insts.extend(last);
    }
}

/// For each block, the header of the outermost loop around it that is to be isolated, or 0.
fn regions(function: &Function, loops: &Loops, predecessors: &Predecessors) -> Vec<usize> {
    let mut regions = vec![0; function.blocks.len()];
    for header in 1..regions.len() {
        let body = header..header + loops.size[header] as usize;
        let is_side_entry =
            |block: usize| predecessors[block].iter().any(|from| !body.contains(&from.index()));
        if regions[header] == 0
            && function.blocks[body.clone()].iter().all(|block| block.cold || !block.makes_call())
            && !body.clone().skip(1).any(is_side_entry)
        {
            regions[body].fill(header);
        }
    }
    regions
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Start(usize),
    End(usize),
}

struct Copier {
    regions: Vec<usize>,
    dominators: Vec<usize>,
    /// For each block, the nearest of its dominators, itself included, that follows a region.
    exits: Vec<usize>,
    /// The block that defines each register, unless it is a constant.
    definers: Vec<Option<usize>>,
    /// The copies that uses share.
    shared: HashMap<(VReg, Place), VReg>,
    /// What goes at the start and at the end of each block.
    added: Vec<(Vec<Inst>, Vec<Inst>)>,
}

impl Copier {
    fn new(function: &Function, regions: Vec<usize>, predecessors: &Predecessors) -> Copier {
        let dominators = dominators(regions.len(), predecessors);
        let mut exits = vec![0; regions.len()];
        let mut definers = vec![None; function.register_count];
        for (index, block) in function.blocks.iter().enumerate() {
            let above = dominators[index];
            let follows_region = ![0, regions[index]].contains(&regions[above]);
            exits[index] = if follows_region { index } else { exits[above] };
            let catch = match &block.terminator {
                Terminator::Catch { call, .. } => Some(call),
                _ => None,
            };
            let insts = block.insts.iter().chain(catch);
            let insts = insts.filter(|inst| !matches!(inst, Inst::Const { .. }));
            for value in insts.flat_map(Inst::definitions).chain(&block.parameters) {
                definers[value.vreg()] = Some(index);
            }
        }
        let added = vec![Default::default(); regions.len()];
        Copier { regions, dominators, exits, definers, shared: HashMap::new(), added }
    }

    /// Makes a use in `block` read a copy, if the value comes from across the edge of a region.
    /// A use that does not want a register, as a trap's, only takes a copy that is there already.
    fn redirect(&mut self, value: &mut VReg, block: usize, wants_register: bool) {
        let Some(definer) = self.definers[value.vreg()] else { return };
        let (home, region) = (self.regions[definer], self.regions[block]);
        if home == region {
            return;
        }
        let outside = if region == 0 { block } else { self.dominators[region] };
        if home != 0 && self.regions[outside] != home {
            let mut exit = self.exits[outside];
            while self.regions[self.dominators[exit]] != home {
                exit = self.exits[self.dominators[exit]];
            }
            *value = self.share(*value, Place::Start(exit));
        }
        if region != 0
            && (wants_register || self.shared.contains_key(&(*value, Place::End(outside))))
        {
            *value = self.share(*value, Place::End(outside));
        }
    }

    fn share(&mut self, from: VReg, place: Place) -> VReg {
        if let Some(&copy) = self.shared.get(&(from, place)) {
            return copy;
        }
        let copy = self.copy(from, place);
        self.shared.insert((from, place), copy);
        copy
    }

    fn copy(&mut self, from: VReg, place: Place) -> VReg {
        let to = VReg::new(self.definers.len(), from.class());
        let (block, insts) = match place {
            Place::Start(block) => (block, &mut self.added[block].0),
            Place::End(block) => (block, &mut self.added[block].1),
        };
        insts.push(Inst::Copy { to, from });
        self.definers.push(Some(block));
        to
    }
}
