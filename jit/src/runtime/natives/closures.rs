//! Opaque closures as a script holds them: an object whose fields are what the code gets as `_1`
//! and whether its last parameter gathers the remaining arguments, with the code attached.

use std::rc::Rc;
use std::sync::Arc;

use philia_ir::passes::{Level, Pipeline};
use philia_ir::types::{Kind, Signature};
use philia_ir::{Block, IRCode, Op, Operand, Statement, Terminator, Type};

use super::ircode::{held, weight};
use crate::runtime::opaque::Body;
use crate::runtime::{Call, Native, Reply, Runtime, Thrown, Value, Values};

const ANY: Type = Type::ANY;
const TYPE: Type = Type::TYPE;
const WORD: Type = Type::UINT64;

pub const NATIVES: &[Native] = &[
    Native::new("opaque_from_ir", &[ANY, TYPE, Type::TUPLE, Type::BOOL, Type::BOOL], ANY, from_ir),
    Native::new("opaque_from_function", &[TYPE, ANY], ANY, from_function),
    Native::reading("opaque_arguments", &[TYPE], TYPE, |call| {
        Ok(call.runtime.box_type(declared_arguments(call.runtime, call.ty(0))?).into())
    }),
    Native::new("opaque_call", &[ANY, Type::TUPLE, Type::BOOL], ANY, call_closure),
    Native::new("opaque_call_numbers", &[ANY, WORD, WORD, WORD, WORD], WORD, call_with_numbers),
];

impl Runtime {
    /// An object of the type `head{Tuple{arguments...},result}`.
    pub(in crate::runtime) fn closure_object(
        &self,
        head: Type,
        body: Arc<Body>,
        own: Value,
        is_variadic: bool,
    ) -> Result<Value, Thrown> {
        let mut arguments = body.parameters[1..].to_vec();
        if is_variadic {
            let rest = arguments.pop().filter(|&it| matches!(self.store.kind(it), Kind::Tuple(_)));
            let rest =
                rest.ok_or_else(|| self.invalid_ir("`isva` needs a tuple as last argument"))?;
            arguments.extend(self.store.parameters(rest));
        }
        let ty = self.store.apply(head, &[self.store.tuple(&arguments), body.result]);
        let ty = ty.map_err(|error| self.malformed_type(error))?;
        self.closure_of_type(ty, body, own, is_variadic)
    }

    fn closure_of_type(
        &self,
        ty: Type,
        body: Arc<Body>,
        own: Value,
        is_variadic: bool,
    ) -> Result<Value, Thrown> {
        let object = self.new_object(self.box_type(ty), &[own, self.box_bool(is_variadic)])?;
        self.attach(object, Rc::new(body));
        Ok(object)
    }
}

/// `(code, OpaqueClosure, captures, is variadic, optimise)`
fn from_ir(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, mut code) = (call.runtime, held(call)?.borrow().clone());
    runtime.note_unknown_code();
    let own =
        runtime.bind_captures(&mut code, &runtime.elements("OpaqueClosure", call.value(2))?)?;
    let (pipeline, weight) =
        ((!call.bool(4)).then(|| Pipeline::standard(Level::O0)), weight(&code));
    let body =
        runtime.closure_body(code, runtime.program.newest_world(), pipeline.as_ref(), None)?;
    let object = runtime.closure_object(call.ty(1), body, own, call.bool(3))?;
    runtime.add_weight(object, weight);
    Ok(object.into())
}

/// The tuple type of the arguments of the one method for callees of this type.
fn declared_arguments(runtime: &Runtime, callee: Type) -> Result<Type, Thrown> {
    let store = &runtime.store;
    // The variables of an enclosing method are parameters of the callee's type.
    let arguments = |Signature { ty, tuple, variables }: &Signature| {
        let own = store.signature(&store.parameters(*tuple)[..1], variables);
        let values = store.match_signature(store.tuple(&[callee]), &own)?.parameters;
        let call = match values.into_iter().collect::<Option<Vec<_>>>()? {
            values if values.is_empty() => *ty,
            values => store.apply(*ty, &values).ok()?,
        };
        Some(store.tuple(store.parameters(call).get(1..)?))
    };
    let methods = runtime.all_methods(callee);
    let only = methods.first().filter(|_| methods.len() == 1);
    only.and_then(|method| arguments(&method.signature)).ok_or_else(|| {
        runtime.argument_error("an opaque closure has no optional argument or `where`")
    })
}

/// `(OpaqueClosure{A,R}, function)`. Closures of one expression share their code within a world.
fn from_function(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, store, ty, function) =
        (call.runtime, &call.runtime.store, call.ty(0), call.value(1));
    let (arguments, result) = match *store.parameters(ty) {
        [arguments, result] if matches!(store.kind(arguments), Kind::Tuple(_)) => {
            (store.parameters(arguments), result)
        }
        _ => return Err(call.argument_error("an opaque closure's arguments are a tuple type")),
    };
    let is_variadic = arguments.last().is_some_and(|&it| !store.is_type(it));
    let (own, world) = (runtime.dispatch_type(function), runtime.context.world.get());
    let body = runtime.shared_closure_body((ty, own, world), || {
        let code = forwarding(runtime, own, arguments, is_variadic);
        runtime.closure_body(IRCode { return_type: result, ..code }, world, None, None)
    })?;
    runtime.closure_of_type(ty, body, function, is_variadic).map(Reply::from)
}

/// Code that calls `_1` with its arguments.
fn forwarding(runtime: &Runtime, own: Type, arguments: &[Type], is_variadic: bool) -> IRCode {
    let methods = runtime.all_methods(own);
    let location = methods.first().map(|method| method.code.location).unwrap_or_default();
    let mut code = IRCode::new(runtime.store.symbol("opaque closure"), 0, location);
    code.parameters = [&[own], arguments].concat();
    let mut operands: Vec<_> = (0..=arguments.len() as u32).map(Operand::Argument).collect();
    if is_variadic {
        let last = arguments.len();
        code.parameters[last] = runtime.store.tuple(&arguments[last - 1..]);
        let fixed = Statement::new(Op::Tuple, operands.drain(1..last), location);
        operands.insert(1, code.push(Block::ENTRY, fixed).into());
    }
    let call = Statement::new(if is_variadic { Op::Apply } else { Op::Call }, operands, location);
    code[Block::ENTRY].terminator = Terminator::Return(code.push(Block::ENTRY, call).into());
    code
}

fn body(call: &Call) -> Result<Arc<Body>, Thrown> {
    let attached = call.runtime.host_data::<Arc<Body>>(call.value(0));
    attached.as_deref().cloned().ok_or_else(|| call.argument_error("the closure holds no code"))
}

/// `(closure, the bits of each argument)`, giving the bits of the result. It allocates nothing.
fn call_with_numbers(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, body) = (call.runtime, body(call)?);
    let own = runtime.assigned(runtime.field(call.value(0), 0))?;
    let bits = [1, 2, 3, 4].map(|position| call.bits(position));
    runtime.run_closure_on_numbers(&body, own, &bits).map(Reply::from)
}

/// `(closure, arguments, is variadic)`
fn call_closure(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, closure, body) = (call.runtime, call.value(0), body(call)?);
    let mut values = Values::from_slice(&[closure]);
    values.extend(runtime.elements("opaque closure", call.value(1))?);
    let count = body.parameters.len();
    if call.bool(2) && count > 1 && values.len() + 1 >= count {
        let rest = runtime.tuple(&values[count - 1..])?;
        values.truncate(count - 1);
        values.push(rest);
    }
    if values.len() == count {
        values[0] = runtime.assigned(runtime.field(closure, 0))?;
    }
    runtime.run_closure(&body, &values).map(Reply::from)
}
