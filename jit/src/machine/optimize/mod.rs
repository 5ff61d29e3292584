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
use super::ir::Function;
use super::kernel::VectorUnit;

/// Takes a tidy function and leaves one. A function with an irreducible loop stays as it is.
pub fn run(function: &mut Function, vectors: Option<VectorUnit>) {
    if diamonds::convert(function) {
        graph::tidy(function);
    }
    let Some(flow) = Flow::new(function) else { return };
    if flow.headers().next().is_none() {
        numbering::run(function, &flow, Copies::Drop);
        return graph::tidy(function);
    }
    let mut step = |pass: &dyn Fn(&mut Function, &Flow)| {
        let flow = Flow::new(function).expect("no pass makes a loop irreducible");
        pass(function, &flow);
        graph::tidy(function);
    };
    step(&|function, flow| numbering::run(function, flow, Copies::Keep));
    step(&|function, flow| {
        hoisting::run(function, flow);
        versioning::run(function, flow);
    });
    step(&|function, flow| {
        hoisting::run(function, flow);
        numbering::run(function, flow, Copies::Drop);
    });
    step(&|function, flow| {
        sweeps::run(function, flow);
        if let Some(unit) = vectors {
            vectorize::run(function, flow, unit);
        }
    });
}
