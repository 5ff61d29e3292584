//! Each edit does what it says, and one that is refused changes nothing.

use philia_ir::{
    Block, Const, EditError, Effect, FastMath, IRCode, Location, Op, Operand, Terminator, Type,
    Uses, Value,
};
use philia_jit::{Execution, Runtime};

use crate::{answer, parse, runtime};

pub const SUM_OF_SQUARES: &str = "
function sum_of_squares(_2::Int64)
#1:
    goto #2
#2:
    %1 = φ (#1 => 1, #3 => %6)
    %2 = φ (#1 => 0, #3 => %5)
    %3 = sle_int(%1, _2)
    goto #4 if not %3
#3:
    %4 = mul_int(%1, %1)
    %5 = add_int(%2, %4)
    %6 = add_int(%1, 1)
    goto #2
#4:
    return %2
end";

/// By the number in the text.
pub fn value(number: usize) -> Value {
    Value::from_index(number - 1)
}

pub fn block(number: usize) -> Block {
    Block::from_index(number - 1)
}

pub fn int(number: i64) -> Operand {
    Const::int(number).into()
}

pub fn example() -> (Runtime, IRCode) {
    let runtime = runtime(Execution::Interpreted);
    let code = parse(&runtime, SUM_OF_SQUARES);
    (runtime, code)
}

pub fn run(runtime: &Runtime, code: &IRCode, arguments: &str) -> String {
    answer(&code.display(runtime).to_string(), arguments)
}

#[test]
fn a_statement_tells_its_block_operands_and_uses() {
    let (_, code) = example();
    let square = code.statement(value(4)).unwrap();
    assert_eq!((square.op(), square.inputs()), (Op::MulInt, &[value(1).into(); 2][..]));
    assert_eq!(code.block_of(value(4)), Ok(block(3)));
    assert_eq!(code.statements_in(block(3)).unwrap(), [4, 5, 6].map(value));
    assert_eq!(code.predecessors(block(2)).unwrap(), [1, 3].map(block));
    let uses = code.uses(value(2)).unwrap();
    let places: Vec<_> = uses.iter().map(|it| (it.block, it.statement, it.position)).collect();
    assert_eq!(places, [(block(3), Some(value(5)), Some(0)), (block(4), None, Some(0))]);
    assert_eq!(Uses::new(&code).of(value(2)), uses);
}

#[test]
fn effects_follow_the_types() {
    let (runtime, mut code) = example();
    let effects = |code: &IRCode| {
        let effects = code.effects(value(4), &runtime).unwrap();
        (effects.memory, effects.may_throw)
    };
    assert_eq!(effects(&code), (Effect::Pure, true));
    code.set_type(value(1), Type::INT64).unwrap();
    assert_eq!(effects(&code), (Effect::Pure, false));
    code.replace(value(4), Op::Call, [value(1).into()]).unwrap();
    assert_eq!(effects(&code), (Effect::Writes, true));
}

#[test]
fn operands_and_operations_are_replaced() {
    let (runtime, mut code) = example();
    assert_eq!(code.set_operand(value(4), 1, int(10)), Ok(value(1).into()));
    assert_eq!(run(&runtime, &code, "4"), "100");
    code.replace(value(4), Op::NegInt, [value(1).into()]).unwrap();
    assert_eq!(run(&runtime, &code, "4"), "-10");
}

#[test]
fn a_statement_is_erased_once_it_is_unused() {
    let (runtime, mut code) = example();
    assert_eq!(code.erase(value(4)), Err(EditError::InUse(value(4))));
    code.replace_all_uses(value(4), value(1)).unwrap();
    code.erase(value(4)).unwrap();
    assert_eq!(code.statement(value(4)).err(), Some(EditError::NoValue(value(4))));
    assert_eq!(code.set_operand(value(5), 1, value(4)), Err(EditError::NoValue(value(4))));
    assert_eq!(run(&runtime, &code, "4"), "10");
}

#[test]
fn a_removed_statement_is_put_back_elsewhere() {
    let (runtime, mut code) = example();
    code.remove(value(4)).unwrap();
    assert_eq!(code.block_of(value(4)), Err(EditError::Removed(value(4))));
    assert_eq!(code.verify(runtime.store()).unwrap_err().statement, Some(value(5)));
    let mut builder = code.builder(runtime.store());
    builder.position_before(value(3)).unwrap();
    builder.reinsert(value(4)).unwrap();
    assert_eq!(builder.reinsert(value(4)), Err(EditError::Placed(value(4))));
    assert_eq!(code.block_of(value(4)), Ok(block(2)));
    assert_eq!(run(&runtime, &code, "4"), "30");
}

#[test]
fn a_clone_can_wrap_its_original() {
    let (runtime, mut code) = example();
    let cube = code.clone_statement(value(4)).unwrap();
    code.set_operand(cube, 0, value(4)).unwrap();
    code.replace_all_uses(value(4), cube).unwrap();
    let mut builder = code.builder(runtime.store());
    builder.position_after(value(4)).unwrap();
    builder.reinsert(cube).unwrap();
    assert_eq!(run(&runtime, &code, "4"), "100");
}

#[test]
fn splitting_keeps_the_phi_nodes_right() {
    let (runtime, mut code) = example();
    let rest = code.split_before(value(5)).unwrap();
    let latch = code.split_edge(rest, block(2)).unwrap();
    assert_eq!(code.statements_in(rest).unwrap(), [5, 6].map(value));
    assert_eq!(code.incoming(value(1), 1), Ok((latch, value(6).into())));
    assert_eq!(code.split_edge(rest, block(2)), Err(EditError::NoEdge(rest, block(2))));
    assert!(code.split_before(value(2)).is_err());
    assert_eq!(run(&runtime, &code, "4"), "30");
}

#[test]
fn incoming_pairs_are_indexed_pushed_and_removed() {
    let (runtime, mut code) = example();
    assert_eq!(code.set_incoming(value(2), 0, block(1), int(7)), Ok((block(1), int(0))));
    assert_eq!(code.remove_incoming(value(1), 0), Ok((block(1), int(1))));
    assert_eq!(code.verify(runtime.store()).unwrap_err().statement, Some(value(1)));
    code.push_incoming(value(1), block(1), int(3)).unwrap();
    assert_eq!(run(&runtime, &code, "4"), "32");
    let pairs = [0, 0].map(|at| code.remove_incoming(value(2), at).unwrap());
    code.append_incoming(value(2), &pairs).unwrap();
    assert_eq!(run(&runtime, &code, "4"), "32");
}

#[test]
fn an_edge_that_goes_takes_its_inputs_along() {
    let (runtime, mut code) = example();
    let branch = code.terminator(block(2)).unwrap();
    assert_eq!((branch.is_conditional(), branch.condition()), (true, Some(value(3).into())));
    assert_eq!(branch.targets(), [3, 4].map(block));
    assert_eq!(code.set_successor(block(3), 0, block(4)), Ok(block(2)));
    assert_eq!(code.statement(value(1)).unwrap().incoming().count(), 1);
    assert_eq!(run(&runtime, &code, "4"), "0");
    assert!(code.set_condition(block(3), value(3)).is_err());
    code.set_terminator(block(3), Terminator::Return(value(6).into())).unwrap();
    assert_eq!(run(&runtime, &code, "-1"), "0");
    code.set_condition(block(2), Const::bool(true)).unwrap();
    assert_eq!(run(&runtime, &code, "-1"), "2");
}

#[test]
fn a_switch_gains_and_loses_cases() {
    let runtime = runtime(Execution::Interpreted);
    let source = "function f(_2)\n#1:\nswitch _2 (1 => #2) else #3\n#2:\nreturn 20\n#3:\nreturn 30\n#4:\nreturn 40\nend";
    let mut code = parse(&runtime, source);
    let results = |code: &IRCode| ["1", "2", "3"].map(|it| run(&runtime, code, it));
    code.set_case(block(1), Const::int(2), block(4)).unwrap();
    assert_eq!(code.terminator(block(1)).unwrap().targets(), [2, 4, 3].map(block));
    assert_eq!(results(&code), ["20", "40", "30"]);
    assert_eq!(code.remove_case(block(1), Const::int(1)), Ok(Some(block(2))));
    code.set_case(block(1), Const::int(2), block(3)).unwrap();
    code.set_default(block(1), block(4)).unwrap();
    assert_eq!(results(&code), ["40", "30", "40"]);
    assert!(code.set_default(block(2), block(4)).is_err());
}

#[test]
fn a_catch_edge_is_given_and_taken() {
    let (runtime, mut code) = example();
    code.replace(value(4), Op::SignedDiv, [int(12), value(2).into()]).unwrap();
    assert_eq!(run(&runtime, &code, "4"), "throws DivideError");
    let handler = code.add_block();
    code.set_terminator(handler, Terminator::Return(int(-1))).unwrap();
    code.set_catch_edge(value(4), Some(handler)).unwrap();
    assert_eq!(code.catch_edge(value(4)), Ok(Some(handler)));
    assert_eq!(run(&runtime, &code, "4"), "-1");
    code.set_catch_edge(value(4), None).unwrap();
    assert_eq!(run(&runtime, &code, "4"), "throws DivideError");
}

#[test]
fn ids_that_name_nothing_are_refused() {
    let (runtime, mut code) = example();
    let (original, lost, far) = (code.clone(), Value::from_index(u32::MAX as usize), block(9));
    let tag = runtime.store().symbol("tag");
    let errors = [
        code.statement(lost).err(),
        code.uses(Operand::Argument(u32::MAX)).err(),
        code.effects(lost, &runtime).err(),
        code.operand_type(Const::Type(Type::from_index(1 << 30)).into(), &runtime).err(),
        code.set_operand(value(4), 2, int(1)).err(),
        code.set_operand(value(4), 0, lost).err(),
        code.set_location(lost, Location::default()).err(),
        code.set_fast_math(value(4), FastMath::ALL).err(),
        code.replace(value(4), Op::AddInt, []).err(),
        code.replace(value(4), Op::Phi, []).err(),
        code.replace_all_uses(value(4), lost).err(),
        code.remove(lost).err(),
        code.erase(lost).err(),
        code.clone_statement(lost).err(),
        code.set_terminator(block(1), Terminator::Goto(far)).err(),
        code.set_terminator(block(3), Terminator::Goto(Block::ENTRY)).err(),
        code.set_successor(block(2), 2, block(3)).err(),
        code.split_edge(far, block(2)).err(),
        code.set_catch_edge(value(4), Some(far)).err(),
        code.incoming(value(4), 0).err(),
        code.remove_incoming(value(1), 2).err(),
        code.append_incoming(value(1), &[(block(4), int(1)), (far, int(1))]).err(),
        code.set_callee(value(4), int(1)).err(),
        code.add_bundle(value(4), tag, &[]).err(),
    ];
    for (at, error) in errors.iter().enumerate() {
        assert!(error.as_ref().is_some_and(|it| !it.to_string().is_empty()), "number {at}");
    }
    assert_eq!(code, original);
}
