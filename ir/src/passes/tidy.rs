//! Tidies the control-flow graph: needless φ nodes, blocks that only pass control on, and chains.

use crate::code::{Block, IRCode, Operand, Terminator};
use crate::edit::Replacements;
use crate::graph::Graph;
use crate::joins::MAX_JOINED;
use crate::opcode::Op;

pub(super) fn run(code: &mut IRCode) -> bool {
    if code.blocks.len() == 1 {
        return false;
    }
    let has_removed = remove_trivial_phis(code);
    let graph = Graph::new(code);
    let has_merged = merge_chains(code, &graph);
    let graph = if has_merged { Graph::new(code) } else { graph };
    has_removed | has_merged | bypass_relays(code, &graph)
}

/// Removes each φ that has one input other than itself, until none is left.
fn remove_trivial_phis(code: &mut IRCode) -> bool {
    let mut phis: Vec<_> = code.block_ids().flat_map(|block| code.phis(block)).collect();
    let mut replaced = Replacements::new(code);
    replaced.bypass_trivial_phis(code, &mut phis);
    replaced.apply(code)
}

/// Joins each block with a successor that has no other predecessor.
fn merge_chains(code: &mut IRCode, graph: &Graph) -> bool {
    let mut changed = false;
    for &block in graph.order() {
        while let Terminator::Goto(next) = code[block].terminator
            && graph.predecessors(next).len() == 1
            && code.phis(next).next().is_none()
        {
            let mut statements = std::mem::take(&mut code[next].statements);
            code[block].statements.append(&mut statements);
            code[block].terminator =
                std::mem::replace(&mut code[next].terminator, Terminator::Unreachable);
            for successor in code[block].terminator.successors() {
                code.rename_source(successor, next, block);
            }
            changed = true;
        }
    }
    changed
}

/// A relay holds only φ nodes that feed the next block's. Leading its predecessors straight on
/// shows jump threading where each input comes from.
fn bypass_relays(code: &mut IRCode, graph: &Graph) -> bool {
    let may_be_relay = |&block: &Block| {
        matches!(code[block].terminator, Terminator::Goto(target) if !graph.is_loop_header(target))
            && code.phis(block).count() == code[block].statements.len()
    };
    if !graph.order()[1..].iter().any(may_be_relay) {
        return false;
    }
    let use_counts = code.use_counts();
    let mut sources: Vec<Vec<Block>> =
        code.block_ids().map(|it| graph.predecessors(it).to_vec()).collect();
    let mut changed = false;
    for &relay in &graph.order()[1..] {
        let Terminator::Goto(target) = code[relay].terminator else { continue };
        let is_relayed = |&phi| {
            let inputs = code.phis(target).filter_map(|it| code[it].incoming_from(relay));
            let relayed = inputs.filter(|&input| input == Operand::Value(phi)).count();
            code[phi].op == Op::Phi && relayed == use_counts[phi.index()] as usize
        };
        let can_redirect = |&source: &Block| match code[source].terminator {
            Terminator::Catch { .. } => false,
            ref terminator => !terminator.successors().contains(&target),
        };
        if graph.is_loop_header(relay)
            || graph.is_loop_header(target)
            || sources[relay.index()].len() + sources[target.index()].len() > MAX_JOINED
            || !code[relay].statements.iter().all(is_relayed)
            || !sources[relay.index()].iter().all(can_redirect)
        {
            continue;
        }
        let relay_phis = std::mem::take(&mut code[relay].statements);
        let ways = std::mem::take(&mut sources[relay.index()]);
        for phi in code.phis(target).collect::<Vec<_>>() {
            let input = code[phi].incoming_from(relay).expect("a φ names every predecessor");
            match input.as_value().filter(|value| relay_phis.contains(value)) {
                Some(inner) => {
                    let pairs: Vec<_> = code[inner].incoming().collect();
                    pairs.into_iter().for_each(|(way, input)| code[phi].push_incoming(way, input));
                }
                None => ways.iter().for_each(|&way| code[phi].push_incoming(way, input)),
            }
        }
        code.narrow_terminator(relay, Terminator::Unreachable);
        ways.iter().for_each(|&way| code.redirect(way, relay, target));
        sources[target.index()].retain(|&source| source != relay);
        sources[target.index()].extend(ways);
        changed = true;
    }
    changed
}
