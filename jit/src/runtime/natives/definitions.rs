//! What top-level code defines: functions, types, globals and imports.

use philia_ir::program::Method;
use philia_ir::types::{Fields, Flavor, Kind, TypeName};
use philia_ir::{Const, IRCode, Module, Type};

use crate::runtime::globals::State;
use crate::runtime::value::Value;
use crate::runtime::{Call, Native, Reply, Runtime, Thrown};

const MODULE: Type = Type::MODULE;
const SYMBOL: Type = Type::SYMBOL;
const TUPLE: Type = Type::TUPLE;
const ANY: Type = Type::ANY;
const NOTHING: Type = Type::NOTHING;

pub const NATIVES: &[Native] = &[
    Native::new("declare_function", &[MODULE, SYMBOL], ANY, declare_function),
    Native::new("declare_type", &[MODULE, SYMBOL, TUPLE, SYMBOL], ANY, declare_type),
    Native::new("set_supertype", &[Type::TYPE, ANY], NOTHING, set_supertype),
    Native::new("set_fields", &[Type::TYPE, TUPLE, TUPLE, TUPLE, Type::INT64], NOTHING, set_fields),
    Native::new("declare_const", &[MODULE, SYMBOL, ANY], ANY, declare_const),
    Native::new("declare_global", &[MODULE, SYMBOL], NOTHING, |call| {
        call.runtime.declare_global(call.module(0), call.symbol(1));
        Ok(().into())
    }),
    Native::new(
        "declare_typed_global",
        &[MODULE, SYMBOL, Type::TYPE],
        NOTHING,
        declare_typed_global,
    ),
    Native::new("resolve_module", &[MODULE, Type::INT64, TUPLE], MODULE, resolve_module),
    Native::new("using_module", &[MODULE, MODULE], NOTHING, |call| {
        call.runtime.add_using(call.module(0), call.module(1));
        Ok(().into())
    }),
    Native::new("import_name", &[MODULE, MODULE, SYMBOL, SYMBOL, Type::BOOL], NOTHING, import_name),
    Native::new("export_name", &[MODULE, SYMBOL], NOTHING, |call| {
        call.runtime.export(call.module(0), call.symbol(1));
        Ok(().into())
    }),
];

impl Runtime {
    /// The elements of a tuple, each as `convert` gives it.
    fn tuple_of<T>(
        &self,
        context: &str,
        tuple: Value,
        expected: Type,
        convert: impl Fn(Value) -> Option<T>,
    ) -> Result<Box<[T]>, Thrown> {
        let convert =
            |element| convert(element).ok_or_else(|| self.type_error(context, expected, element));
        self.elements(context, tuple)?.into_iter().map(convert).collect()
    }

    fn variables(&self, tuple: Value) -> Result<Box<[Type]>, Thrown> {
        self.tuple_of("where", tuple, Type::TYPE_VAR, |it| {
            it.as_type().filter(|_| it.ty() == Type::TYPE_VAR)
        })
    }

    /// The `define_method` opcode.
    pub(crate) fn define_method(&self, body: &IRCode, operands: &[Value]) -> Result<(), Thrown> {
        let store = &self.store;
        let types = self.elements("method definition", operands[0])?;
        let is_allowed = |at: usize, ty: Value| {
            ty.ty() != Type::TYPEOF_VARARG || (at > 0 && at + 1 == types.len())
        };
        let types: Option<Vec<_>> = types
            .iter()
            .enumerate()
            .map(|(at, &ty)| ty.as_type().filter(|_| is_allowed(at, ty)))
            .collect();
        let name = store.symbol_text(body.name);
        let invalid = || self.argument_error(&format!("invalid type for an argument of `{name}`"));
        let captures =
            self.tuple_of("method definition", operands[2], ANY, |it| Some(self.constant(it)))?;
        let (types, variables) = (types.ok_or_else(invalid)?, self.variables(operands[1])?);
        let method =
            Method::new(store, &types, &variables, body.clone(), captures).ok_or_else(invalid)?;
        self.declare_assigned_globals(body);
        match self.is_loading.get() {
            true => self.program.load_method(method),
            false => {
                self.note_assignments(body);
                self.program.define_method(self, method);
            }
        }
        Ok(())
    }
}

fn declare_function(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, module, name) = (call.runtime, call.module(0), call.symbol(1));
    let meant = runtime.resolve(module, name)?.map(|binding| binding.state.get());
    let own = runtime.globals.own(module, name);
    let is_new = match (own.state.get(), meant) {
        (State::Constant(_) | State::Imported { extends: true, .. }, _) => false,
        // As in Julia, a constructor extends a visible type even if that was not imported.
        (State::Unbound | State::Imported { .. }, Some(State::Constant(Const::Type(_)))) => false,
        (State::Imported { .. }, _) => {
            return Err(runtime.name_error("import the function explicitly to extend", own));
        }
        (State::Variable(_), _) if own.value.get().is_some() => {
            return Err(runtime.name_error("a value is in the way of defining the function", own));
        }
        _ => true,
    };
    if is_new {
        runtime.add_function(module, name);
    }
    let function = runtime.get_global(module, name)?;
    if function.as_type().is_none() && runtime.store.singleton(function.ty()).is_none() {
        return Err(runtime.name_error("a value is in the way of defining the function", own));
    }
    Ok(function.into())
}

fn declare_type(call: &Call) -> Result<Reply, Thrown> {
    let store = &call.runtime.store;
    let flavor = match store.symbol_text(call.symbol(3)) {
        "abstract" => Flavor::Abstract,
        "struct" => Flavor::Struct,
        "mutable" => Flavor::Mutable,
        "closure" => Flavor::Closure,
        _ => return Err(call.argument_error("unknown kind of type")),
    };
    let variables = call.runtime.variables(call.value(2))?;
    let name = store.declare(call.symbol(1), call.module(0), flavor, &variables);
    Ok(call.runtime.box_type(store.definition(name).wrapper()).into())
}

fn declared_name(call: &Call) -> Result<TypeName, Thrown> {
    let store = &call.runtime.store;
    let name = store.name_of(call.ty(0)).filter(|&name| store.definition(name).fields().is_none());
    name.ok_or_else(|| call.argument_error("the type is already complete"))
}

fn set_supertype(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let supertype =
        call.value(1).as_type().ok_or_else(|| call.error("invalid subtyping in a definition"))?;
    let outcome = runtime.store.set_supertype(declared_name(call)?, supertype);
    Ok(outcome.map_err(|error| runtime.malformed_type(error))?.into())
}

fn set_fields(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, context) = (call.runtime, "type definition");
    let is_field_type = |&ty: &Type| !matches!(runtime.store.kind(ty), Kind::Vararg { .. });
    let fields = Fields {
        names: runtime.tuple_of(context, call.value(1), SYMBOL, Value::as_symbol)?,
        types: runtime.tuple_of(context, call.value(2), Type::TYPE, |it| {
            it.as_type().filter(is_field_type)
        })?,
        constant: runtime.tuple_of(context, call.value(3), Type::BOOL, Value::as_bool)?,
        least: call.int(4) as usize,
    };
    let count = fields.names.len();
    if fields.types.len() != count || fields.constant.len() != count || fields.least > count {
        return Err(call.argument_error("the lists of fields differ in length"));
    }
    runtime.store.set_fields(declared_name(call)?, fields);
    Ok(().into())
}

fn declare_const(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, store) = (call.runtime, &call.runtime.store);
    let own = runtime.globals.own(call.module(0), call.symbol(1));
    let new = runtime.named_constant(call.value(2));
    let defined = |constant: Const| {
        let name = store.name_of(constant.as_type()?)?;
        (Const::Type(store.definition(name).wrapper()) == constant).then_some(name)
    };
    match own.state.get() {
        State::Constant(old)
            if old == new
                || defined(old)
                    .zip(defined(new))
                    .is_some_and(|(a, b)| store.same_definition(a, b)) => {}
        State::Variable(_) if own.value.get().is_some() => {
            return Err(runtime.name_error("cannot make a constant of the variable", own));
        }
        State::Imported { .. } => {
            return Err(runtime.name_error("cannot make a constant of the imported", own));
        }
        _ => {
            let is_repeated = |&old: &Const| {
                defined(old).zip(defined(new)).is_some_and(|(a, b)| store.same_definition(a, b))
            };
            runtime
                .bind(own, State::Constant(own.former.take().filter(is_repeated).unwrap_or(new)));
        }
    }
    runtime.get_global(call.module(0), call.symbol(1)).map(Reply::from)
}

fn declare_typed_global(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let (own, typed) =
        (runtime.declare_global(call.module(0), call.symbol(1)), State::Variable(call.ty(2)));
    match own.state.get() {
        state if state == typed => {}
        State::Variable(ANY) if own.value.get().is_none() => runtime.bind(own, typed),
        _ => return Err(runtime.name_error("cannot set the type of the existing global", own)),
    }
    Ok(().into())
}

fn resolve_module(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, store) = (call.runtime, &call.runtime.store);
    let path = runtime.tuple_of("using", call.value(2), SYMBOL, Value::as_symbol)?;
    let mut module =
        (1..call.int(1).min(256)).fold(call.module(0), |module, _| store.module_parent(module));
    if call.int(1) == 0 {
        module = Module::BASE;
        let first = path.first().map_or("", |&name| store.symbol_text(name));
        if !matches!(first, "Main" | "Base" | "Core") && !runtime.library.is_package(first) {
            return Err(runtime.refuse(format!("the package `{first}`")));
        }
    }
    for &name in &path {
        let found = runtime.get_global(module, name)?;
        module = found.as_module().ok_or_else(|| runtime.type_error("using", MODULE, found))?;
    }
    Ok(runtime.value(Const::Module(module)).into())
}

fn import_name(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let (from, alias) = ((call.module(1), call.symbol(2)), (call.module(0), call.symbol(3)));
    let own = runtime.globals.own(alias.0, alias.1);
    // Macros are the front end's, and visible everywhere.
    if runtime.store.symbol_text(from.1).starts_with('@') {
        return Ok(().into());
    }
    let Some(source) = runtime.resolve(from.0, from.1)? else {
        return Err(runtime.missing_global(from.0, from.1));
    };
    // Julia too leaves a name alone that already has a meaning of its own.
    let extends = match own.state.get() {
        State::Unbound => call.bool(4),
        State::Imported { from, extends } if from == source.name => extends || call.bool(4),
        _ => return Ok(().into()),
    };
    runtime.bind(own, State::Imported { from: source.name, extends });
    Ok(().into())
}
