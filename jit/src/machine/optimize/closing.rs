//! Closes loops: what a loop defines is used after it only through parameters of the blocks at its
//! exits (LLVM's loop-closed SSA), so that a copy of the loop can lead to the same blocks.

use hashbrown::HashMap;

use super::flow::{Flow, homes};
use crate::machine::ir::*;

/// A loop that has been closed, with the new blocks that pass its values on.
pub struct Closed {
    pub header: usize,
    pub edges: Vec<usize>,
}

/// Closes those of these innermost loops in which no value needs more than one new parameter on
/// its way to a use.
pub fn close(function: &mut Function, flow: &Flow, headers: Vec<usize>) -> Vec<Closed> {
    let mut exits: HashMap<usize, Vec<usize>> =
        headers.iter().map(|&header| (header, own_exits(function, flow, header))).collect();
    let homes = homes(function);
    let mut passed: HashMap<usize, Vec<(VReg, VReg)>> = HashMap::new();
    let mut register_count = function.register_count;
    for (block, data) in function.blocks.iter_mut().enumerate() {
        data.visit_uses(&mut |used| {
            let header = flow.header_of(homes[used.vreg()]);
            let Some(own) = exits.get(&header).filter(|_| flow.header_of(block) != header) else {
                return;
            };
            let Some(&exit) = own.iter().find(|&&exit| flow.dominates(exit, block)) else {
                exits.remove(&header);
                return;
            };
            let values = passed.entry(exit).or_default();
            let at = values.iter().position(|pair| pair.0 == *used).unwrap_or_else(|| {
                values.push((*used, VReg::new(register_count, used.class())));
                register_count += 1;
                values.len() - 1
            });
            *used = values[at].1;
        });
    }
    function.register_count = register_count;

    let mut closed: Vec<_> =
        headers.into_iter().map(|header| Closed { header, edges: Vec::new() }).collect();
    let mut passed: Vec<_> = passed.into_iter().collect();
    passed.sort_by_key(|&(exit, _)| exit);
    for (exit, values) in passed {
        let (arguments, parameters): (Registers, Registers) = values.into_iter().unzip();
        function.blocks[exit].parameters = parameters;
        let (target, cold) = (Block(exit as u32), function.blocks[exit].cold);
        for from in &flow.predecessors[exit] {
            let terminator = Terminator::Jump { target, arguments: arguments.clone() };
            let edge = function.add_block(BlockData::empty(terminator, cold));
            function.blocks[from.index()].terminator.redirect(target, edge);
            let owner = closed.binary_search_by_key(&flow.header_of(from.index()), |it| it.header);
            closed[owner.expect("the exit is a loop's own")].edges.push(edge.index());
        }
    }
    closed.retain(|it| exits.contains_key(&it.header));
    closed
}

/// The blocks outside a loop that only it leads to.
fn own_exits(function: &Function, flow: &Flow, header: usize) -> Vec<usize> {
    let is_inside = |block: &Block| flow.header_of(block.index()) == header;
    let targets = function.blocks[flow.body(header)].iter().flat_map(|it| it.terminator.targets());
    let is_own = |to: &Block| !is_inside(to) && flow.predecessors[to.index()].iter().all(is_inside);
    targets.filter(is_own).map(Block::index).collect()
}
