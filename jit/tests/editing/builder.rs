//! The builder: positions, locations, variables and the statements that it makes.

use philia_ir::atomic::{Modification, Ordering, Scope};
use philia_ir::types::{Fields, Flavor};
use philia_ir::{
    Block, Const, EditError, FastMath, IRCode, Location, Module, Op, Operand, Store, Type,
};
use philia_jit::Execution;

use crate::edits::{block, example, int, run, value};
use crate::{EXECUTIONS, call, runtime};

fn function(store: &Store, parameters: &[Type]) -> IRCode {
    let mut code = IRCode::new(store.symbol("f"), 1, Location::default());
    code.parameters.extend(parameters);
    code
}

#[test]
fn statements_go_to_the_position_and_phi_nodes_first() -> Result<(), EditError> {
    let (runtime, mut code) = example();
    let mut builder = code.builder(runtime.store());
    assert_eq!(builder.op(Op::Tuple, []), Err(EditError::Unpositioned));
    builder.position_before(value(1))?;
    let [first, second] = [builder.op(Op::Tuple, [])?, builder.op(Op::Tuple, [])?];
    builder.position_at_end(block(2))?;
    let phi = builder.phi(&[(block(1), int(0)), (block(3), int(1))])?;
    let last = builder.op(Op::Tuple, [])?;
    let order = builder.statements_in(block(2))?;
    assert_eq!(order, [value(1), value(2), phi, first, second, value(3), last]);
    builder.clear_position();
    assert_eq!(builder.ret(int(0)), Err(EditError::Unpositioned));
    assert_eq!(run(&runtime, &code, "4"), "30");
    Ok(())
}

#[test]
fn a_position_follows_its_statement() -> Result<(), EditError> {
    let (runtime, mut code) = example();
    let mut builder = code.builder(runtime.store());
    builder.position_before(value(6))?;
    let rest = builder.split_before(value(5))?;
    assert_eq!(builder.current_block(), Ok(rest));
    builder.remove(value(6))?;
    assert_eq!(builder.op(Op::Tuple, []), Err(EditError::Removed(value(6))));
    Ok(())
}

#[test]
fn nothing_comes_between_a_statement_and_its_catch_edge() -> Result<(), EditError> {
    let (runtime, mut code) = example();
    code.set_catch_edge(value(4), Some(block(4)))?;
    let mut builder = code.builder(runtime.store());
    builder.position_at_end(block(3))?;
    assert!(builder.op(Op::Tuple, []).is_err());
    builder.position_after(value(4))?;
    let doubled = builder.op(Op::AddInt, [value(4).into(); 2])?;
    builder.replace_all_uses(value(4), doubled)?;
    assert_eq!(code.catch_edge(value(4)), Ok(Some(block(4))));
    assert_eq!(run(&runtime, &code, "4"), "60");
    Ok(())
}

#[test]
fn locations_and_flags_are_given_to_new_statements() -> Result<(), EditError> {
    let (runtime, mut code) = example();
    let (place, default) = (Location::new(3, 10..20), code.location);
    let mut builder = code.builder(runtime.store());
    builder.position_at_end(block(1))?;
    builder.set_current_location(Some(place));
    builder.set_current_fast_math(FastMath::CONTRACT);
    let sum = builder.op(Op::AddFloat, [Const::float(1.0).into(); 2])?;
    builder.copy_location_to(value(4))?;
    builder.set_current_location(None);
    let tuple = builder.op(Op::Tuple, [])?;
    builder.copy_location_from(value(4))?;
    assert_eq!(builder.current_location(), Some(place));
    let marks = |value| code.statement(value).map(|it| (it.location(), it.fast_math()));
    assert_eq!(marks(sum)?, (place, FastMath::CONTRACT));
    assert_eq!(marks(tuple)?, (default, FastMath::NONE));
    Ok(())
}

#[test]
fn a_variable_is_added_to_code_that_exists() -> Result<(), EditError> {
    let (runtime, mut code) = example();
    let mut builder = code.builder(runtime.store());
    let rounds = builder.add_variable()?;
    builder.position_at_end(block(4))?;
    let total = builder.use_variable(rounds)?;
    builder.ret(total)?;
    builder.position_before(value(5))?;
    let before = builder.use_variable(rounds)?;
    let after = builder.op(Op::AddInt, [before.into(), int(2)])?;
    builder.define(rounds, after)?;
    builder.position_at_end(block(1))?;
    builder.define(rounds, int(100))?;
    assert_eq!(run(&runtime, &builder, "4"), "108");
    builder.finish()?;
    assert_eq!(run(&runtime, &code, "4"), "108");
    assert_eq!(code.phis(block(2)).count(), 3);
    assert_eq!(code.values().len(), 8);
    assert_eq!(code.statement(total).err(), Some(EditError::NoValue(total)));
    assert_eq!(code.builder(runtime.store()).use_variable(rounds), Err(EditError::NoVariable));
    Ok(())
}

/// Two blocks that lead to one another can each be entered first.
#[test]
fn variables_work_in_an_irreducible_loop() -> Result<(), EditError> {
    let runtime = runtime(Execution::Interpreted);
    let mut code = function(runtime.store(), &[Type::BOOL]);
    let [doubling, adding, exit] = [0; 3].map(|_| code.add_block());
    let mut builder = code.builder(runtime.store());
    let number = builder.add_variable()?;
    for (own, other, op) in [(doubling, adding, Op::MulInt), (adding, doubling, Op::AddInt)] {
        builder.position_at_end(own)?;
        let old = builder.use_variable(number)?;
        let new = builder.op(op, [old.into(), int(2)])?;
        builder.define(number, new)?;
        let is_small = builder.op(Op::SltInt, [new.into(), int(20)])?;
        builder.branch(is_small, other, exit)?;
    }
    builder.position_at_end(exit)?;
    let result = builder.use_variable(number)?;
    builder.ret(result)?;
    builder.position_at_end(Block::ENTRY)?;
    builder.define(number, int(1))?;
    builder.branch(Operand::Argument(1), doubling, adding)?;
    builder.finish()?;
    assert_eq!(["true", "false"].map(|it| run(&runtime, &code, it)), ["20", "36"]);
    Ok(())
}

#[test]
fn atomic_operations_reach_the_fields_of_a_struct() -> Result<(), EditError> {
    for runtime in EXECUTIONS.map(runtime) {
        let store = runtime.store();
        let name = store.declare(store.symbol("Counter"), Module::MAIN, Flavor::Mutable, &[]);
        store.set_supertype(name, Type::ANY).unwrap();
        let names = ["flag", "count", "fixed"].map(|it| store.symbol(it));
        let (types, constant) = ([Type::BOOL, Type::INT64, Type::INT64], [false, false, true]);
        store.set_fields(
            name,
            Fields {
                names: names.into(),
                types: types.into(),
                constant: constant.into(),
                least: 3,
            },
        );
        let counter = Const::Type(store.definition(name).wrapper()).into();

        let mut code = function(store, &[]);
        let mut builder = code.builder(store);
        builder.position_at_end(Block::ENTRY)?;
        let (yes, no) = (Const::bool(true).into(), Const::bool(false).into());
        let object = builder.op(Op::New, [counter, no, int(5), int(0)])?.into();
        let [flag, count, fixed] = names.map(|name| [object, Const::Symbol(name).into()]);
        let (scope, strong) = (Scope::System, Ordering::SequentiallyConsistent);
        let results = [
            builder.atomic_modify(count, Modification::Add, int(2), strong, scope)?,
            builder.atomic_replace(flag, no, yes, Ordering::Monotonic, Ordering::Release, scope)?,
            builder.op(Op::GetField, count)?,
            builder.atomic_store(count, int(9), Ordering::Release, scope)?,
            builder.fence(Ordering::AcquireRelease, scope)?,
            builder.op(Op::GetField, count)?,
            builder.atomic_load(flag, Ordering::Acquire, scope)?,
        ];
        assert!(builder.atomic_load(flag, Ordering::Release, scope).is_err());
        let results = builder.op(Op::Tuple, results.map(Operand::Value))?;
        builder.ret(results)?;
        let expected = "Tuple(5, Tuple(false, true), 7, nothing, nothing, 9, true)";
        assert_eq!(call(&runtime, &builder, ""), expected);
        builder.atomic_store(fixed, int(1), strong, scope)?;
        assert!(call(&runtime, &builder, "").contains("the place is no mutable number"));
    }
    Ok(())
}
