//! Questions about types, values and modules.

use philia_ir::infer::is_assignable;
use philia_ir::types::{Definition, Flavor, Kind};
use philia_ir::{Const, Module, Op, Type};

use crate::runtime::globals::State;
use crate::runtime::layout::Form;
use crate::runtime::objects::MAX_GLANCED;
use crate::runtime::{Call, Native, Reply, Runtime, Thrown, Values};

const TYPE: &[Type] = &[Type::TYPE];
const TWO_TYPES: &[Type] = &[Type::TYPE, Type::TYPE];

pub const NATIVES: &[Native] = &[
    Native::reading("dispatch_type", &[Type::ANY], Type::ANY, |call| {
        give_type(call, call.runtime.dispatch_type(call.value(0)))
    }),
    Native::reading("apply_type", &[Type::ANY, Type::TUPLE], Type::ANY, |call| {
        let mut operands = call.runtime.elements("apply_type", call.value(1))?;
        operands.insert(0, call.value(0));
        call.runtime.execute(Op::ApplyType, &operands).map(Reply::from)
    }),
    Native::new("is_constant", &[Type::MODULE, Type::SYMBOL], Type::BOOL, |call| {
        let binding = call.runtime.resolve(call.module(0), call.symbol(1))?;
        Ok(binding.is_some_and(|it| matches!(it.state.get(), State::Constant(_))).into())
    }),
    Native::reading("object_id", &[Type::ANY], Type::UINT64, |call| {
        Ok(call.runtime.object_id(call.value(0)).into())
    }),
    Native::reading("is_plainly_egal", &[Type::ANY, Type::ANY], Type::BOOL, |call| {
        Ok(call.runtime.egal_within(call.value(0), call.value(1), MAX_GLANCED).into())
    }),
    Native::reading("type_name", TYPE, Type::SYMBOL, |call| {
        give(call, Const::Symbol(definition(call)?.name))
    }),
    Native::reading("type_module", TYPE, Type::MODULE, |call| {
        give(call, Const::Module(definition(call)?.module))
    }),
    Native::reading("type_wrapper", TYPE, Type::TYPE, |call| {
        give_type(call, definition(call)?.wrapper())
    }),
    // What is visible from `Main` changes, so these two are not folded.
    Native::new("type_text", &[Type::ANY], Type::STRING, type_text),
    Native::new("is_visible", &[Type::MODULE, Type::SYMBOL], Type::BOOL, |call| {
        Ok(call.runtime.is_visible(call.module(0), call.symbol(1)).into())
    }),
    Native::reading("type_parameters", TYPE, Type::TUPLE, |call| {
        let store = &call.runtime.store;
        give_all(
            call,
            store.parameters(store.unwrap(call.ty(0))).iter().map(|&ty| store.parameter_value(ty)),
        )
    }),
    Native::reading("supertype", TYPE, Type::TYPE, |call| {
        definition(call)?;
        give_type(call, call.runtime.store.supertype(call.ty(0)))
    }),
    Native::reading("typejoin", TWO_TYPES, Type::TYPE, |call| {
        give_type(call, call.runtime.store.typejoin(call.ty(0), call.ty(1)))
    }),
    Native::reading("typeintersect", TWO_TYPES, Type::TYPE, |call| {
        give_type(call, call.runtime.store.intersect(call.ty(0), call.ty(1)))
    }),
    Native::reading("union_members", TYPE, Type::TUPLE, |call| {
        give_all(call, call.runtime.store.members(call.ty(0)).into_iter().map(Const::Type))
    }),
    Native::reading("unionall_parts", &[Type::UNION_ALL], Type::TUPLE, parts),
    Native::reading("typevar_parts", &[Type::TYPE_VAR], Type::TUPLE, parts),
    Native::reading("field_names", TYPE, Type::TUPLE, |call| {
        match call.runtime.store.field_names(call.ty(0)) {
            Some(names) => give_all(call, names.iter().copied().map(Const::Symbol)),
            None => give_all(call, (1..=field_count(call)?).map(Const::int)),
        }
    }),
    Native::reading("field_count", TYPE, Type::INT64, |call| Ok(field_count(call)?.into())),
    Native::reading("is_assignable", &[Type::TYPE, Type::INT64], Type::BOOL, |call| {
        let position = call.int(1);
        let exists = (1..=field_count(call)?).contains(&position);
        Ok((exists && is_assignable(&call.runtime.store, call.ty(0), position as usize - 1)).into())
    }),
    Native::reading("type_size", TYPE, Type::INT64, type_size),
    Native::pure("is_concrete", TYPE, Type::BOOL, |call| {
        Ok(call.runtime.store.is_concrete(call.ty(0)).into())
    }),
    Native::pure("is_mutable", TYPE, Type::BOOL, |call| {
        Ok(call.runtime.store.is_mutable(call.ty(0)).into())
    }),
    Native::pure("is_bits", TYPE, Type::BOOL, |call| {
        Ok(call.runtime.store.is_bits(call.ty(0)).into())
    }),
    Native::pure("is_singleton", TYPE, Type::BOOL, |call| {
        let store = &call.runtime.store;
        Ok((store.is_concrete(call.ty(0)) && store.singleton(call.ty(0)).is_some()).into())
    }),
    Native::pure("is_abstract", TYPE, Type::BOOL, |call| has_flavor(call, Flavor::Abstract)),
    Native::pure("is_closure", TYPE, Type::BOOL, |call| has_flavor(call, Flavor::Closure)),
    Native::reading("module_name", &[Type::MODULE], Type::SYMBOL, |call| {
        give(call, Const::Symbol(call.runtime.store.module_name(call.module(0))))
    }),
    Native::reading("module_parent", &[Type::MODULE], Type::MODULE, |call| {
        let (store, module) = (&call.runtime.store, call.module(0));
        let unnamed = if module == Module::BASE { Module::MAIN } else { module };
        give(call, Const::Module(store.named_parent(module).unwrap_or(unnamed)))
    }),
];

fn give(call: &Call, constant: Const) -> Result<Reply, Thrown> {
    Ok(call.runtime.value(constant).into())
}

fn give_type(call: &Call, ty: Type) -> Result<Reply, Thrown> {
    give(call, Const::Type(ty))
}

fn give_all(call: &Call, constants: impl IntoIterator<Item = Const>) -> Result<Reply, Thrown> {
    let elements: Values =
        constants.into_iter().map(|constant| call.runtime.value(constant)).collect();
    call.runtime.tuple(&elements).map(Reply::from)
}

fn definition<'a>(call: &'a Call) -> Result<&'a Definition, Thrown> {
    let store = &call.runtime.store;
    let name = store
        .name_of(call.ty(0))
        .ok_or_else(|| call.argument_error("a union has no single definition"))?;
    Ok(store.definition(name))
}

fn has_flavor(call: &Call, flavor: Flavor) -> Result<Reply, Thrown> {
    let store = &call.runtime.store;
    Ok(store.name_of(call.ty(0)).is_some_and(|name| store.definition(name).flavor == flavor).into())
}

fn field_count(call: &Call) -> Result<i64, Thrown> {
    let store = &call.runtime.store;
    let count = store.field_count(call.ty(0)).or(store.is_concrete(call.ty(0)).then_some(0));
    Ok(count.ok_or_else(|| call.argument_error("type does not have a definite number of fields"))?
        as i64)
}

fn parts(call: &Call) -> Result<Reply, Thrown> {
    match *call.runtime.store.kind(call.ty(0)) {
        Kind::UnionAll { variable, body } => give_all(call, [variable, body].map(Const::Type)),
        Kind::Variable { name, lower, upper } => {
            give_all(call, [Const::Symbol(name), Const::Type(lower), Const::Type(upper)])
        }
        _ => give_all(call, []),
    }
}

fn type_size(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, ty) = (call.runtime, call.ty(0));
    let is_opaque = || definition(call).map(|it| it.flavor == Flavor::Opaque);
    if !runtime.store.is_concrete(ty) || (runtime.held(ty).form == Form::Boxed && is_opaque()?) {
        return Err(
            call.error(&format!("Type {} does not have a definite size.", runtime.type_text(ty)))
        );
    }
    Ok(i64::from(runtime.body(ty).size).into())
}

fn type_text(call: &Call) -> Result<Reply, Thrown> {
    let ty = call
        .value(0)
        .as_type()
        .ok_or_else(|| call.runtime.type_error("show", Type::TYPE, call.value(0)))?;
    Ok(call.runtime.type_text(ty).into())
}

impl Runtime {
    fn type_text(&self, ty: Type) -> String {
        self.store.display_with(ty, &|module, name| self.is_visible(module, name))
    }
}
