//! Whether code can run beside itself. It is judged as machine IR, where every allocation, call of
//! Rust and store of a reference is in plain sight.

use hashbrown::HashSet;
use philia_ir::{Const, Instance, Op, Operand, Type, passes};

use crate::machine::graph::Predecessors;
use crate::machine::ir::{Address, Base, Callee, Function, Inst, Region, Terminator};
use crate::runtime::Runtime;
use crate::select::{Convention, select};

/// The instances that `root` can call, each after one that calls it; or what is wrong with one.
pub fn reachable_if_harmless(runtime: &Runtime, root: Instance) -> Result<Vec<Instance>, String> {
    let (mut found, mut seen) = (vec![root], HashSet::<_>::from([root]));
    for next in 0.. {
        let Some(&instance) = found.get(next) else { break };
        let code = passes::optimize(runtime, instance, runtime.level());
        let function = select(runtime, code, Convention::Unboxed(instance), false)?.function;
        if let Some(hazard) = hazard(runtime, &function) {
            return Err(format!("it {hazard}"));
        }
        for call in code.placed().filter(|statement| statement.op == Op::Invoke) {
            if let Operand::Const(Const::Instance(callee)) = call.operands[0] {
                found.extend(seen.insert(callee).then_some(callee));
            }
        }
    }
    Ok(found)
}

fn hazard(runtime: &Runtime, function: &Function) -> Option<&'static str> {
    let returns = blocks_that_return(function);
    let (mut pending, mut is_seen) = (vec![0], vec![false; function.blocks.len()]);
    'blocks: while let Some(index) = pending.pop() {
        if std::mem::replace(&mut is_seen[index], true) {
            continue;
        }
        let block = &function.blocks[index];
        for inst in &block.insts {
            match inst {
                // On the way to an error, the worker gives up here.
                Inst::Allocate { .. } | Inst::Native { leaf: false, .. } if !returns[index] => {
                    continue 'blocks;
                }
                Inst::Allocate { .. } => return Some("allocates"),
                Inst::Native { .. } => {
                    return Some("calls the runtime, to allocate, print or dispatch");
                }
                Inst::WriteBarrier { .. } => return Some("stores a reference"),
                Inst::Call { callee: Callee::Register(_), .. } => {
                    return Some("makes a dynamic call");
                }
                Inst::Store { address, .. } if !is_plain_data(runtime, *address) => {
                    return Some("assigns a global, or changes a collection or a random generator");
                }
                _ => {}
            }
        }
        match block.terminator {
            Terminator::Catch { .. } => return Some("has a `try`"),
            Terminator::TailCall { callee: Callee::Register(_), .. } => {
                return Some("makes a dynamic call");
            }
            _ => pending.extend(block.terminator.targets().iter().map(|it| it.index())),
        }
    }
    None
}

/// The library's objects have invariants that a race would break, and the program's have none that
/// memory safety rests on.
fn is_plain_data(runtime: &Runtime, address: Address) -> bool {
    match address.region {
        Region::Elements(_) => true,
        Region::Fields(ty) => {
            let name = runtime.store.name_of(Type::from_index(ty as usize));
            name.is_some_and(|it| !runtime.globals.is_library(runtime.store.definition(it).module))
        }
        Region::Cell(_) | Region::Unknown => matches!(address.base, Base::Scratch | Base::Context),
    }
}

fn blocks_that_return(function: &Function) -> Vec<bool> {
    let predecessors = Predecessors::new(function);
    let leaves = |&block: &usize| {
        let terminator = &function.blocks[block].terminator;
        matches!(terminator, Terminator::Return(_) | Terminator::TailCall { .. })
    };
    let mut pending: Vec<_> = (0..function.blocks.len()).filter(leaves).collect();
    let mut returns = vec![false; function.blocks.len()];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut returns[block], true) {
            pending.extend(predecessors[block].iter().map(|from| from.index()));
        }
    }
    returns
}
