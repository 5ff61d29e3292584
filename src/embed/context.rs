//! The operations that an engine and a host function share.

use std::io;

use philia_ir::{Const, Module, Op, Symbol, Type};
use philia_jit::{Callee, Failure, Root, Runtime, Word};

use super::{Arguments, FromValue, IntoValue, Value};
use crate::error::{Error, ErrorKind};
use crate::statements;

/// An engine, as a host function or a conversion sees it.
///
/// A registered closure that takes `&mut Context` first can call back into the script. What it
/// runs counts towards the time limit of the run that called it.
///
/// ```
/// use philia::{Context, Engine, Value};
///
/// let mut engine = Engine::new();
/// engine.register_fn("twice", |context: &mut Context, f: Value, x: i64| {
///     let once: i64 = f.call(context, (x,))?;
///     f.call::<i64>(context, (once,))
/// });
/// assert_eq!(engine.eval::<i64>("twice(x -> 3x, 2)")?, 18);
/// # Ok::<(), philia::Error>(())
/// ```
pub struct Context<'a> {
    pub(crate) runtime: &'a Runtime,
}

/// An [`Engine`](crate::Engine), a [`Context`] or a [`Scope`](crate::Scope): what handles and
/// values are used with.
pub trait AsContext: sealed::Sealed {}

pub(crate) mod sealed {
    use super::{Context, Error};

    pub trait Sealed {
        fn context(&mut self) -> Result<Context<'_>, Error>;

        /// As `context`, but first does what can be done only between runs.
        fn tidy_context(&mut self) -> Result<Context<'_>, Error> {
            self.context()
        }
    }
}

impl AsContext for Context<'_> {}

impl sealed::Sealed for Context<'_> {
    #[inline]
    fn context(&mut self) -> Result<Context<'_>, Error> {
        Ok(Context { runtime: self.runtime })
    }
}

impl Context<'_> {
    /// As [`Engine::run`](crate::Engine::run).
    pub fn run(&mut self, source: &str) -> Result<(), Error> {
        self.eval(source)
    }

    /// As [`Engine::eval`](crate::Engine::eval).
    pub fn eval<T: FromValue>(&mut self, source: &str) -> Result<T, Error> {
        self.enter(|context| {
            let value = statements::run_source(context.runtime, "none", source)?;
            T::from_value(context.wrap(&value), context)
        })
    }

    /// As [`Engine::call`](crate::Engine::call).
    pub fn call<R: FromValue>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        let callee: Value = self.global(name)?;
        callee.call(self, arguments)
    }

    /// As [`Engine::global`](crate::Engine::global).
    pub fn global<T: FromValue>(&mut self, name: &str) -> Result<T, Error> {
        self.enter(|context| {
            let value = context.operate(Op::GetGlobal, &context.place(name)?)?;
            T::from_value(value, context)
        })
    }

    /// As [`Engine::set_global`](crate::Engine::set_global).
    pub fn set_global(&mut self, name: &str, value: impl IntoValue) -> Result<(), Error> {
        self.enter(|context| {
            let ([module, name], mut value) = (context.place(name)?, context.value(value)?);
            let declared = context.operate(Op::BindingType, &[module.clone(), name.clone()])?;
            if !context.as_type(&declared).is_some_and(|ty| context.isa(&value, ty)) {
                value = context.call_base("convert", &[declared, value])?;
            }
            context.operate(Op::SetGlobal, &[module, name, value]).map(drop)
        })
    }

    /// As [`Engine::set_const`](crate::Engine::set_const).
    pub fn set_const(&mut self, name: &str, value: impl IntoValue) -> Result<(), Error> {
        self.enter(|context| {
            let ([module, name], value) = (context.place(name)?, context.value(value)?);
            let declare = context.symbol("declare_const");
            context.operate(Op::Native, &[declare, module, name, value]).map(drop)
        })
    }

    /// As [`Engine::value`](crate::Engine::value).
    #[inline]
    pub fn value(&mut self, value: impl IntoValue) -> Result<Value, Error> {
        let value = value.into_value(self)?;
        self.check_owner(&value).map(|()| value)
    }

    /// Fails if the run has been interrupted or is out of time. The limits cannot stop a host
    /// function, so one that works long may call this now and then.
    pub fn check_limits(&mut self) -> Result<(), Error> {
        self.enter(|context| context.checked(context.runtime.check_limits()))
    }
}

impl Context<'_> {
    /// Does `work` as one run, unless one is under way. What was printed is then written out.
    pub(crate) fn enter<R>(
        &mut self,
        work: impl FnOnce(&mut Self) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let outcome = self.runtime.on_stack(|| work(self));
        let written = self.flush();
        outcome.and_then(|result| written.map(|()| result))
    }

    #[inline]
    pub(crate) fn flush(&self) -> Result<(), Error> {
        if self.runtime.is_state_touched() { flush(self.runtime) } else { Ok(()) }
    }

    pub(crate) fn checked<T>(&self, outcome: Result<T, Failure>) -> Result<T, Error> {
        outcome.map_err(|failure| statements::error_of(self.runtime, failure))
    }

    pub(crate) fn given(&self, outcome: Result<Root, Failure>) -> Result<Value, Error> {
        self.checked(outcome).map(|root| self.wrap(&root))
    }

    pub(crate) fn wrap(&self, root: &Root) -> Value {
        Value(self.runtime.unboxed(root))
    }

    #[inline]
    pub(crate) fn check_owner(&self, value: &Value) -> Result<(), Error> {
        match &value.0 {
            Word::Object(root) if !self.runtime.owns(root) => Err(wrong_engine("value")),
            _ => Ok(()),
        }
    }

    pub(crate) fn root(&self, value: &Value) -> Result<Root, Error> {
        self.check_owner(value).map(|()| self.runtime.boxed(value.0.clone()))
    }

    pub(crate) fn constant(&self, constant: Const) -> Value {
        self.wrap(&self.runtime.root_constant(constant))
    }

    pub(crate) fn symbol(&self, text: &str) -> Value {
        self.constant(Const::Symbol(self.runtime.store().symbol(text)))
    }

    /// A value of another engine counts as `Any`, which no conversion takes.
    pub(crate) fn type_of(&self, value: &Value) -> Type {
        match &value.0 {
            Word::Bits(ty, _) => *ty,
            Word::Nothing => Type::NOTHING,
            Word::Object(root) if self.runtime.owns(root) => self.runtime.type_of(root),
            Word::Object(_) => Type::ANY,
        }
    }

    pub(crate) fn isa(&self, value: &Value, ty: Type) -> bool {
        self.runtime.store().is_subtype(self.type_of(value), ty)
    }

    pub(crate) fn as_type(&self, value: &Value) -> Option<Type> {
        self.runtime.as_type(&self.root(value).ok()?)
    }

    pub(crate) fn operate(&self, op: Op, operands: &[Value]) -> Result<Value, Error> {
        operands.iter().try_for_each(|operand| self.check_owner(operand))?;
        let words: Vec<_> = operands.iter().map(|operand| operand.0.clone()).collect();
        self.given(self.runtime.operate(op, &words))
    }

    pub(crate) fn base(&self, name: &str) -> Result<Value, Error> {
        self.operate(
            Op::GetGlobal,
            &[self.constant(Const::Module(Module::BASE)), self.symbol(name)],
        )
    }

    pub(crate) fn call_base(&self, name: &str, arguments: &[Value]) -> Result<Value, Error> {
        self.operate(Op::Call, &[&[self.base(name)?], arguments].concat())
    }

    /// A type of the library, with some or all of its parameters. `Any` if there is none such.
    pub(crate) fn base_type(&self, name: &str, parameters: &[Type]) -> Type {
        let head = self.runtime.library_constant(name).and_then(Const::as_type);
        match head {
            Some(head) if parameters.is_empty() => head,
            Some(head) => self.runtime.store().apply(head, parameters).unwrap_or(Type::ANY),
            None => Type::ANY,
        }
    }

    /// `A.B.name` as its parts.
    pub(crate) fn path(&self, name: &str) -> Box<[Symbol]> {
        name.split('.').map(|part| self.runtime.store().symbol(part)).collect()
    }

    pub(crate) fn named(&self, name: &str) -> Callee {
        Callee::Global(self.path(name))
    }

    /// The module and the symbol of a global.
    fn place(&self, name: &str) -> Result<[Value; 2], Error> {
        let (module, name) = self.checked(self.runtime.find_global(&self.path(name)))?;
        Ok([Const::Module(module), Const::Symbol(name)].map(|it| self.constant(it)))
    }

    /// The error of a conversion from `value` to the Rust type `T`.
    #[cold]
    pub(crate) fn mismatch<T>(&self, value: &Value) -> Error {
        self.check_owner(value).err().unwrap_or_else(|| {
            let given = self.runtime.store().display(self.type_of(value));
            Error::conversion(format!(
                "a value of type {given} cannot be converted to {}",
                rust_name::<T>()
            ))
        })
    }
}

#[cold]
fn flush(runtime: &Runtime) -> Result<(), Error> {
    let written = philia_stdlib::flush(runtime);
    runtime.settle_state();
    match written {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::plain(ErrorKind::Io, format!("cannot write the output: {error}")))
        }
        _ => Ok(()),
    }
}

#[cold]
pub(crate) fn wrong_engine(what: &str) -> Error {
    Error::plain(ErrorKind::WrongEngine, format!("the {what} belongs to another engine"))
}

/// A Rust type's name without the paths in it.
pub(crate) fn rust_name<T>() -> String {
    let pieces = std::any::type_name::<T>().split_inclusive("::");
    let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
    pieces
        .map(|it| it.strip_suffix("::").map_or(it, |it| it.trim_end_matches(is_in_name)))
        .collect()
}
