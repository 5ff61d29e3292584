//! IRCode as a script holds it: an object whose one field lists the parameters' types, with the
//! code attached. A script may change that list, so it is read again before each use.

use std::cell::RefCell;
use std::rc::Rc;

use philia_ir::passes::{Level, Pipeline};
use philia_ir::{IRCode, Operand, Statement, Type};

use crate::runtime::{Call, Native, Reply, Runtime, Thrown, Value};

const ANY: Type = Type::ANY;

pub const NATIVES: &[Native] = &[
    Native::new("ir_of_methods", &[Type::TYPE, Type::TYPE], ANY, of_methods),
    Native::new("ir_parse", &[Type::TYPE, Type::STRING], ANY, parse),
    Native::new("ir_copy", &[ANY], ANY, |call| {
        let code = held(call)?.borrow().clone();
        hold(call.runtime, call.value(0).ty(), code).map(Reply::from)
    }),
    Native::new("ir_text", &[ANY], Type::STRING, |call| {
        Ok(held(call)?.borrow().display(call.runtime).to_string().into())
    }),
    Native::new("ir_warning_text", &[ANY, Type::BOOL], Type::STRING, |call| {
        let code = held(call)?;
        Ok(code.borrow().display(call.runtime).warning_of_types(call.bool(1)).to_string().into())
    }),
    Native::new("ir_check", &[ANY], Type::NOTHING, |call| {
        let (runtime, code) = (call.runtime, held(call)?);
        let checked = runtime.compiling(|| code.borrow().check(runtime));
        checked.map(Reply::from).map_err(|error| runtime.invalid_ir(error))
    }),
    Native::new("ir_standard_passes", &[], Type::STRING, |_| {
        Ok(Pipeline::standard(Level::O2).names().join(" ").into())
    }),
    Native::new("ir_transform", &[ANY, ANY], ANY, transform),
    Native::new("ir_compact", &[ANY], ANY, |call| {
        let (runtime, code) = (call.runtime, held(call)?.borrow().clone());
        let mut code = runtime.transformed(code, &Pipeline::default())?;
        code.compact();
        hold(runtime, call.value(0).ty(), code).map(Reply::from)
    }),
];

/// What a statement with this many operands counts towards the memory limit.
pub(super) fn statement_weight(operands: usize) -> usize {
    size_of::<Statement>() + operands * size_of::<Operand>()
}

pub(super) fn weight(code: &IRCode) -> usize {
    let statements = code.statements.iter().map(|it| statement_weight(it.operands.len()));
    statements.sum::<usize>() + size_of_val(&code.blocks[..])
}

/// A `Vector{Any}`.
pub(super) fn list(runtime: &Runtime, items: &[Value]) -> Result<Value, Thrown> {
    let vector = runtime.new_array(runtime.vector_type(ANY)?, &[items.len() as i64])?;
    let array = runtime.array(vector)?;
    items.iter().enumerate().try_for_each(|(at, &item)| array.store(at, item))?;
    Ok(vector)
}

fn hold(runtime: &Runtime, ty: Type, code: IRCode) -> Result<Value, Thrown> {
    let types: Vec<_> = code.parameters.iter().map(|&it| runtime.box_type(it)).collect();
    let object = runtime.new_object(runtime.box_type(ty), &[list(runtime, &types)?])?;
    runtime.add_weight(object, weight(&code));
    runtime.attach(object, Rc::new(RefCell::new(code)));
    Ok(object)
}

/// The code of a native's first argument.
pub(super) fn held(call: &Call) -> Result<Rc<RefCell<IRCode>>, Thrown> {
    let (runtime, object) = (call.runtime, call.value(0));
    let code = runtime.host_data::<RefCell<IRCode>>(object);
    let code = code.ok_or_else(|| call.argument_error("the object holds no IRCode"))?;
    let types = runtime.spread(runtime.get_field(object, runtime.box_int(1))?)?;
    let types = types.into_iter().map(|ty| proper_type(runtime, ty));
    code.borrow_mut().parameters = types.collect::<Result<_, _>>()?;
    Ok(code)
}

pub(super) fn proper_type(runtime: &Runtime, value: Value) -> Result<Type, Thrown> {
    let store = &runtime.store;
    let ty = value.as_type().filter(|&ty| store.is_type(ty) && !store.has_free_variables(ty));
    ty.ok_or_else(|| {
        runtime.invalid_ir(format!("expected a type, and got a {}", store.display(value.ty())))
    })
}

/// `(IRCode, tuple type of a call)`, giving the lowered code of each method that it may reach.
fn of_methods(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let codes = runtime.reachable_code(runtime.call_type(call.ty(1))?);
    let objects: Result<Vec<_>, _> =
        codes.into_iter().map(|code| hold(runtime, call.ty(0), code)).collect();
    list(runtime, &objects?).map(Reply::from)
}

fn parse(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let text = str::from_utf8(call.string(1)).map_err(|_| runtime.invalid_ir("it is no UTF-8"))?;
    let code = runtime.compiling(|| IRCode::parse(text, runtime));
    hold(runtime, call.ty(0), code.map_err(|error| runtime.invalid_ir(error))?).map(Reply::from)
}

/// `(code, names of passes)`, giving new code.
fn transform(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, code) = (call.runtime, held(call)?.borrow().clone());
    let mut pipeline = Pipeline::default();
    for name in runtime.spread(call.value(1))? {
        runtime.expect("optimize", Type::STRING, name)?;
        let name = String::from_utf8_lossy(name.as_string().unwrap_or_default());
        pipeline = pipeline.then(&name).map_err(|error| runtime.pipeline_error(error))?;
        runtime.poll()?;
    }
    hold(runtime, call.value(0).ty(), runtime.transformed(code, &pipeline)?).map(Reply::from)
}
