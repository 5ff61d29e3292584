//! Typed handles to a script's functions.

use std::fmt;
use std::marker::PhantomData;

use philia_ir::Type;
use philia_jit::{Callee, Entry, Word};

use super::context::{rust_name, wrong_engine};
use super::formula::Lease;
use super::{Arguments, AsContext, Context, FromValue, IntoValue, Value};
use crate::error::{Error, ErrorKind};

/// A script's function, compiled for the arguments `A`, whose result is converted to `R`.
///
/// It borrows nothing, and works only with the engine that made it. After a redefinition or a
/// reload, its next call compiles and runs the new code. A reference in `A` may have any lifetime:
/// write `'static` where the type must be named, and pass shorter ones all the same.
///
/// As a parameter of a host function, it takes a script's closure as a callback.
///
/// ```
/// let mut engine = philia::Engine::new();
/// engine.run("scale!(xs, k) = (xs .*= k; sum(xs))")?;
/// let scale = engine.function::<(&mut [f64], f64), f64>("scale!")?;
/// let mut xs = vec![1.0, 2.0];
/// assert_eq!(scale.call(&mut engine, (&mut xs, 2.0))?, 6.0);
/// assert_eq!(xs, [2.0, 4.0]);
/// assert_eq!(scale.call(&mut engine, (&mut xs, 0.5))?, 3.0);
/// # Ok::<(), philia::Error>(())
/// ```
pub struct Function<A, R> {
    entry: Entry,
    lease: Option<Lease>,
    /// Covariant in `A`, so that each call can lend for a shorter time than the handle lives.
    signature: PhantomData<fn() -> (A, R)>,
}

impl<A: Arguments, R: FromValue> Function<A, R> {
    /// Calls the function. With numbers for arguments and result, this allocates nothing.
    #[inline(always)]
    pub fn call(&self, engine: &mut impl AsContext, arguments: A) -> Result<R, Error> {
        let mut context = engine.context()?;
        match arguments.call_plain(&context, &self.entry, R::NUMBER_TYPE) {
            Some(bits) if !context.runtime.is_state_touched() => {
                R::from_value(Value(Word::Bits(R::NUMBER_TYPE, bits)), &mut context)
            }
            Some(bits) => finish_plain(context, bits),
            None => self.call_with_words(engine, arguments),
        }
    }

    #[inline(never)]
    fn call_with_words(&self, engine: &mut impl AsContext, arguments: A) -> Result<R, Error> {
        let context = engine.context()?;
        if !context.runtime.is_ready(&self.entry) {
            return self.call_slowly(engine, arguments);
        }
        let runtime = context.runtime;
        Context { runtime }.scope(|scope| {
            let words = arguments.pass(scope)?;
            let outcome = match runtime.call_at_once(&self.entry, words.as_ref()) {
                Some(Ok(Word::Bits(ty, bits))) if !runtime.is_state_touched() => {
                    return R::from_value(Value(Word::Bits(ty, bits)), &mut Context { runtime });
                }
                Some(outcome) => outcome.map_err(|failure| *failure),
                None => return self.call_with(&mut Context { runtime }, words),
            };
            finish(Context { runtime }, outcome)
        })
    }

    /// Compiles now all that the function is known to call, so that no later call waits for the
    /// compiler. Only calls that dispatch at run time, and paths that throw, remain.
    pub fn compile_ahead(&self, engine: &mut impl AsContext) -> Result<(), Error> {
        engine.tidy_context()?.enter(|context| self.prepare(context, true).map(drop))
    }

    #[cold]
    fn call_slowly(&self, engine: &mut impl AsContext, arguments: A) -> Result<R, Error> {
        let mut context = engine.tidy_context()?;
        if !context.runtime.owns_entry(&self.entry) {
            return Err(wrong_engine("function"));
        }
        context.enter(|context| {
            context.scope(|scope| {
                let words = arguments.pass(scope)?;
                self.call_with(scope, words)
            })
        })
    }

    #[inline(never)]
    fn call_with(&self, context: &mut Context, words: A::Words) -> Result<R, Error> {
        context.enter(|context| {
            let result =
                context.checked(context.runtime.call_entry(&self.entry, words.as_ref()))?;
            R::from_value(Value(result), context)
        })
    }

    /// Compiles the call, and checks that a method takes the arguments and can give an `R`.
    pub(crate) fn new(context: &mut Context, callee: Callee) -> Result<Self, Error> {
        Function::leased(context, callee, None)
    }

    pub(super) fn leased(
        context: &mut Context,
        callee: Callee,
        lease: Option<Lease>,
    ) -> Result<Self, Error> {
        let entry = context.runtime.entry(callee, &A::passed_types(context));
        let function = Function { entry, lease, signature: PhantomData };
        let (store, result) = (context.runtime.store(), function.prepare(context, false)?);
        if result != Type::BOTTOM
            && store.intersect(result, R::accepted_type(context)) == Type::BOTTOM
        {
            let (call, result) = (function.describe(context)?, store.display(result));
            let message =
                format!("{call} gives {result}, which cannot be converted to {}", rust_name::<R>());
            return Err(Error::conversion(message));
        }
        Ok(function)
    }

    fn prepare(&self, context: &mut Context, ahead: bool) -> Result<Type, Error> {
        if !context.runtime.owns_entry(&self.entry) {
            return Err(wrong_engine("function"));
        }
        match context.checked(context.runtime.prepare(&self.entry, ahead))? {
            Some(result) => Ok(result),
            None => {
                let message =
                    format!("MethodError: no single method matches {}", self.describe(context)?);
                Err(Error::plain(ErrorKind::Exception, message))
            }
        }
    }

    /// `f(::Int64)`
    fn describe(&self, context: &mut Context) -> Result<String, Error> {
        let name = match self.lease {
            Some(_) => "formula".to_owned(),
            None => self.into_value(context)?.repr(context)?,
        };
        let store = context.runtime.store();
        let types =
            A::passed_types(context).into_iter().map(|ty| format!("::{}", store.display(ty)));
        Ok(format!("{name}({})", types.collect::<Vec<_>>().join(", ")))
    }
}

#[cold]
#[inline(never)]
fn finish_plain<R: FromValue>(context: Context, bits: u64) -> Result<R, Error> {
    let failure = context.runtime.plain_failure();
    finish(context, failure.map_or(Ok(Word::Bits(R::NUMBER_TYPE, bits)), |failure| Err(*failure)))
}

#[inline(never)]
fn finish<R: FromValue>(
    mut context: Context,
    outcome: Result<Word, philia_jit::Failure>,
) -> Result<R, Error> {
    context.enter(|context| R::from_value(Value(context.checked(outcome)?), context))
}

impl Context<'_> {
    /// As [`Engine::function`](crate::Engine::function).
    pub fn function<A: Arguments, R: FromValue>(
        &mut self,
        name: &str,
    ) -> Result<Function<A, R>, Error> {
        self.enter(|context| Function::new(context, context.named(name)))
    }
}

impl<A: Arguments, R: FromValue> FromValue for Function<A, R> {
    fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
        let callee = Callee::Value(context.root(&value)?);
        Function::new(context, callee)
    }
}

impl<A, R> IntoValue for &Function<A, R> {
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        if !context.runtime.owns_entry(&self.entry) {
            return Err(wrong_engine("function"));
        }
        context.given(context.runtime.callee(&self.entry))
    }
}

impl<A, R> Clone for Function<A, R> {
    fn clone(&self) -> Self {
        Function { entry: self.entry.clone(), lease: self.lease.clone(), signature: PhantomData }
    }
}

impl<A, R> fmt::Debug for Function<A, R> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "Function<{}, {}>", rust_name::<A>(), rust_name::<R>())
    }
}
