//! The optimiser of machine IR. Only here are the loads of an array's length and data, and the
//! checks of its bounds, instructions of their own that can be merged, moved and removed.
//!
//! A `Copy` marks the place from which a pointer is known to be of its type (see
//! [`Region::Fields`](super::ir::Region::Fields)), so copies stay until nothing moves any more.

mod closing;
mod diamonds;
mod flow;
mod hoisting;
mod induction;
mod memory;
mod numbering;
mod preamble;
mod sweeps;
mod vectorize;
mod versioning;

use flow::Flow;
use numbering::Copies;

use super::graph;
use super::ir::{Function, Inst};
use super::kernel::VectorUnit;

/// Takes a tidy function and leaves one. A function with an irreducible loop stays as it is.
pub fn run(function: &mut Function, vectors: Option<VectorUnit>) {
    if diamonds::convert(function) {
        graph::tidy(function);
    }
    let Some(mut flow) = Flow::new(function) else { return };
    if flow.headers().next().is_none() {
        numbering::run(function, &flow, Copies::Drop);
        return graph::tidy(function);
    }
    // Each pass wants the flow of a tidy function, which is dear, so none runs in vain.
    let renewed = |function: &mut Function| {
        graph::tidy(function);
        Flow::new(function).expect("no pass makes a loop irreducible")
    };
    let has_memory = loops_hold(function, &flow, |inst| {
        matches!(inst, Inst::Load { .. } | Inst::Store { .. } | Inst::MayReorder)
    });
    if has_memory || loops_hold(function, &flow, |inst| matches!(inst, Inst::Guard { .. })) {
        numbering::run(function, &flow, Copies::Keep);
        flow = renewed(function);
        hoisting::run(function, &flow);
        if versioning::run(function, &flow) {
            flow = renewed(function);
        }
    }
    hoisting::run(function, &flow);
    numbering::run(function, &flow, Copies::Drop);
    if has_memory {
        flow = renewed(function);
        sweeps::run(function, &flow);
        if let Some(unit) = vectors {
            vectorize::run(function, &flow, unit);
        }
    }
    graph::tidy(function);
}

fn loops_hold(function: &Function, flow: &Flow, is_sought: impl Fn(&Inst) -> bool) -> bool {
    let mut in_loops = (0..function.blocks.len()).filter(|&block| flow.header_of(block) != 0);
    in_loops.any(|block| function.blocks[block].insts.iter().any(&is_sought))
}
