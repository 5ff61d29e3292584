//! What holds of all lowered code, checked in the most naive way.

use std::collections::HashSet;

use philia_ir::{Block, Const, IRCode, Module, Op, Operand, Store, Terminator, Value, encoding};
use philia_lang::Lowered;

/// Checking dominance naively takes time quadratic in this.
const MOST_BLOCKS: usize = 2000;

pub fn check(lowered: &Lowered, store: &Store) {
    for code in crate::functions(lowered) {
        let bytes = encoding::encode(code, store, Module::MAIN).expect("constants are portable");
        assert_eq!(encoding::decode(&bytes, store, Module::MAIN).as_ref(), Some(code));
        assert_eq!(reachable(code, None).len(), code.blocks.len(), "a block is unreachable");
        check_edges(code);
        if code.blocks.len() <= MOST_BLOCKS {
            check_dominance(code);
            check_undefined(code);
        }
    }
}

fn reachable(code: &IRCode, avoided: Option<Block>) -> HashSet<Block> {
    let (mut seen, mut pending) = (HashSet::new(), vec![Block::ENTRY]);
    while let Some(block) = pending.pop() {
        if Some(block) != avoided && seen.insert(block) {
            pending.extend(code[block].terminator.successors());
        }
    }
    seen
}

fn check_edges(code: &IRCode) {
    let mut predecessors = vec![Vec::new(); code.blocks.len()];
    for block in code.block_ids() {
        for successor in code[block].terminator.successors() {
            assert_ne!(predecessors[successor.index()].last(), Some(&block), "a double edge");
            predecessors[successor.index()].push(block);
        }
        if let Terminator::Catch { handler, .. } = code[block].terminator {
            let first = code[handler].statements[code.phis(handler).count()];
            assert_eq!(code[first].op, Op::Caught);
            assert_ne!(code[*code[block].statements.last().unwrap()].op, Op::Phi);
        }
    }
    assert!(predecessors[0].is_empty());
    for block in code.block_ids() {
        for phi in code.phis(block) {
            let mut sources = code[phi].sources.clone();
            sources.sort();
            assert_eq!(sources, predecessors[block.index()]);
            let merged: HashSet<_> =
                code[phi].operands.iter().filter(|&&x| x != phi.into()).collect();
            assert!(merged.len() > 1, "a trivial φ");
        }
        for &value in &code[block].statements[code.phis(block).count()..] {
            assert_ne!(code[value].op, Op::Phi);
            assert!(code[value].op.arity().contains(&code[value].operands.len()));
        }
    }
}

fn check_dominance(code: &IRCode) {
    let mut homes = vec![None; code.statements.len()];
    for block in code.block_ids() {
        for (at, value) in code[block].statements.iter().enumerate() {
            homes[value.index()] = Some((block, at));
        }
    }
    let avoiding: Vec<_> = code.block_ids().map(|block| reachable(code, Some(block))).collect();
    // `at` is a position in `block`, and `edge` the successor for which a φ uses the operand.
    let check = |operand: Operand, block: Block, at: usize, edge: Option<Block>| match operand {
        Operand::Argument(number) => assert!((number as usize) < code.parameters.len()),
        Operand::Const(_) => {}
        Operand::Value(value) => {
            let (home, position) = homes[value.index()].expect("the value is placed");
            match code[home].terminator {
                Terminator::Catch { next, .. } if position + 1 == code[home].statements.len() => {
                    assert!(edge == Some(next) || !avoiding[next.index()].contains(&block));
                }
                _ if home == block => assert!(position < at),
                _ => assert!(!avoiding[home.index()].contains(&block)),
            }
        }
    };
    for block in code.block_ids() {
        for (at, &value) in code[block].statements.iter().enumerate() {
            if code[value].op == Op::Phi {
                code[value]
                    .incoming()
                    .for_each(|(from, x)| check(x, from, usize::MAX, Some(block)));
            } else {
                code[value].operands.iter().for_each(|&operand| check(operand, block, at, None));
            }
        }
        code[block]
            .terminator
            .operand()
            .into_iter()
            .for_each(|x| check(x, block, usize::MAX, None));
    }
}

/// `undef` reaches only the opcodes that expect it, and no check of a variable is needless.
fn check_undefined(code: &IRCode) {
    let mut doubtful = HashSet::from([Operand::from(Const::UNDEF)]);
    loop {
        let before = doubtful.len();
        for (index, statement) in code.statements.iter().enumerate() {
            let merges =
                statement.op == Op::Phi && statement.operands.iter().any(|x| doubtful.contains(x));
            if merges || statement.op == Op::StaticParameter {
                doubtful.insert(Value::from_index(index).into());
            }
        }
        if doubtful.len() == before {
            break;
        }
    }
    for statement in code.placed() {
        let sees_undef = statement.operands.iter().any(|operand| doubtful.contains(operand));
        let first = statement.operands.first().and_then(|operand| operand.as_value());
        match statement.op {
            Op::CheckDefined => {
                assert!(sees_undef || first.is_some_and(|x| code[x].op == Op::GetField))
            }
            Op::Phi | Op::Egal => {}
            // A new box.
            Op::New if statement.operands[1..] == [Const::UNDEF.into()] => {}
            op => assert!(!sees_undef, "`{}` may see undef", op.name()),
        }
    }
    let mut tested = code.blocks.iter().filter_map(|block| block.terminator.operand());
    assert!(tested.all(|operand| !doubtful.contains(&operand)));
}
