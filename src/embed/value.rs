//! A script's value, of any type.

use std::fmt;

use philia_ir::{Op, Type};
use philia_jit::Word;

use super::convert::Number;
use super::{Arguments, AsContext, Context, FromValue, IntoValue};
use crate::error::Error;

/// A value of any type, which stays alive while the host holds it.
///
/// Cloning it copies no data. Numbers, `Bool`, `Char` and `nothing` serve every engine; giving
/// any other value to an engine that did not make it is an error.
///
/// ```
/// let mut engine = philia::Engine::new();
/// let point: philia::Value = engine.eval("(x = 1.5, y = 2)")?;
/// assert_eq!(point.get::<f64>(&mut engine, "x")?, 1.5);
/// assert_eq!(point.repr(&mut engine)?, "(x = 1.5, y = 2)");
/// # Ok::<(), philia::Error>(())
/// ```
#[derive(Clone)]
pub struct Value(pub(crate) Word);

impl Value {
    /// `nothing`
    pub const NOTHING: Value = Value(Word::Nothing);

    /// Whether it is `nothing`.
    pub fn is_nothing(&self) -> bool {
        matches!(self.0, Word::Nothing)
    }

    /// Converts it to a Rust type.
    pub fn to<T: FromValue>(&self, engine: &mut impl AsContext) -> Result<T, Error> {
        self.with(engine, |context| T::from_value(self.clone(), context))
    }

    /// Calls it with a tuple of arguments, and dispatches on their values.
    pub fn call<R: FromValue>(
        &self,
        engine: &mut impl AsContext,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        self.with(engine, |context| {
            context.scope(|scope| {
                let arguments = arguments.pass(scope)?;
                let arguments: Vec<_> = arguments.as_ref().iter().cloned().map(Value).collect();
                self.apply(scope, &arguments)
            })
        })
    }

    /// Calls it with any number of arguments.
    pub fn apply<R: FromValue>(
        &self,
        engine: &mut impl AsContext,
        arguments: &[Value],
    ) -> Result<R, Error> {
        self.with(engine, |context| {
            let result =
                context.operate(Op::Call, &[std::slice::from_ref(self), arguments].concat())?;
            R::from_value(result, context)
        })
    }

    /// `value.name`
    pub fn get<T: FromValue>(&self, engine: &mut impl AsContext, name: &str) -> Result<T, Error> {
        self.with(engine, |context| {
            let property =
                context.call_base("getproperty", &[self.clone(), context.symbol(name)])?;
            T::from_value(property, context)
        })
    }

    /// `value.name = new`
    pub fn set(
        &self,
        engine: &mut impl AsContext,
        name: &str,
        new: impl IntoValue,
    ) -> Result<(), Error> {
        self.with(engine, |context| {
            let arguments = [self.clone(), context.symbol(name), context.value(new)?];
            context.call_base("setproperty!", &arguments).map(drop)
        })
    }

    /// Its type as that prints, such as `Vector{Int64}`.
    pub fn type_name(&self, engine: &mut impl AsContext) -> Result<String, Error> {
        self.with(engine, |context| {
            let ty = context.operate(Op::TypeOf, std::slice::from_ref(self))?;
            let text = context.operate(Op::Native, &[context.symbol("type_text"), ty])?;
            String::from_value(text, context)
        })
    }

    /// The text that `show` prints for it.
    pub fn repr(&self, engine: &mut impl AsContext) -> Result<String, Error> {
        self.with(engine, |context| {
            String::from_value(context.call_base("repr", std::slice::from_ref(self))?, context)
        })
    }

    pub(super) fn with<R>(
        &self,
        engine: &mut impl AsContext,
        work: impl FnOnce(&mut Context) -> Result<R, Error>,
    ) -> Result<R, Error> {
        let mut context = engine.tidy_context()?;
        context.check_owner(self)?;
        context.enter(|context| work(context))
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match (&self.0, Number::of(self)) {
            (Word::Nothing, _) => out.write_str("Value(nothing)"),
            (Word::Bits(Type::BOOL, bits), _) => write!(out, "Value({})", *bits != 0),
            (_, Some(Number::Integer(integer))) => write!(out, "Value({integer})"),
            (_, Some(Number::Float(float))) => write!(out, "Value({float:?})"),
            _ => out.write_str("Value(..)"),
        }
    }
}
