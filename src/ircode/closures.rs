//! From IRCode to something to call.

use std::fmt;
use std::marker::PhantomData;

use philia_ir::passes::{Level, Pipeline};
use philia_ir::program::Overlay;
use philia_ir::{Host, IRCode, Type};

use crate::embed::context::sealed::Sealed;
use crate::embed::context::{rust_name, wrong_engine};
use crate::{Arguments, AsContext, Context, Engine, Error, FromValue, IntoValue, Value};

/// How [`Engine::opaque_closure_with`] makes a closure. By default it captures nothing, and is
/// optimised at the engine's level.
#[derive(Clone, Default)]
pub struct ClosureOptions {
    captures: Vec<Value>,
    compiling: philia_jit::ClosureOptions,
}

impl ClosureOptions {
    /// Adds a captured value. The code gets the tuple of them as `_1`.
    pub fn capture(mut self, value: Value) -> Self {
        self.captures.push(value);
        self
    }

    /// Runs the standard passes of this level. [`Level::O0`] only infers.
    pub fn optimize(self, level: Level) -> Self {
        self.pipeline(Pipeline::standard(level))
    }

    /// Runs these passes, and then inference if the last of them leaves the code untyped.
    pub fn pipeline(self, pipeline: Pipeline) -> Self {
        ClosureOptions { compiling: self.compiling.pipeline(pipeline), ..self }
    }

    /// Compiles the code, and everything that it calls, under `overlay`.
    pub fn overlay(self, overlay: Overlay) -> Self {
        ClosureOptions { compiling: self.compiling.overlay(overlay), ..self }
    }
}

impl fmt::Debug for ClosureOptions {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("ClosureOptions").finish_non_exhaustive()
    }
}

/// Compiled IRCode that takes the arguments `A`, and whose result is converted to `R`.
///
/// It is called as a [`Function`](crate::Function) is, but keeps to the methods that existed when it
/// was made. Its code is freed after its last clone is dropped. A script that is given a reference
/// to it gets a `Core.OpaqueClosure`.
pub struct OpaqueClosure<A, R> {
    closure: philia_jit::OpaqueClosure,
    owner: u64,
    /// Covariant in `A`, so that each call can lend for a shorter time than the handle lives.
    signature: PhantomData<fn() -> (A, R)>,
}

impl<A: Arguments, R: FromValue> OpaqueClosure<A, R> {
    /// Calls the closure.
    #[inline]
    pub fn call(&self, engine: &mut impl AsContext, arguments: A) -> Result<R, Error> {
        let mut context = engine.context()?;
        self.check_owner(&context)?;
        context.enter(|context| {
            context.scope(|scope| {
                let words = arguments.pass(scope)?;
                let result = scope.runtime.call_closure(&self.closure, words.as_ref());
                R::from_value(Value(scope.checked(result)?), scope)
            })
        })
    }
}

impl<A, R> OpaqueClosure<A, R> {
    fn check_owner(&self, context: &Context) -> Result<(), Error> {
        if self.owner == context.runtime.identity() { Ok(()) } else { Err(wrong_engine("closure")) }
    }
}

impl<A, R> IntoValue for &OpaqueClosure<A, R> {
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        self.check_owner(context)?;
        let head = context.base_type("OpaqueClosure", &[]);
        context.given(context.runtime.closure_value(&self.closure, head))
    }
}

impl<A, R> Clone for OpaqueClosure<A, R> {
    fn clone(&self) -> Self {
        OpaqueClosure { closure: self.closure.clone(), ..*self }
    }
}

impl<A, R> fmt::Debug for OpaqueClosure<A, R> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "OpaqueClosure<{}, {}>", rust_name::<A>(), rust_name::<R>())
    }
}

impl Engine {
    /// Verifies IRCode, infers what it leaves untyped, and compiles it for the arguments `A`.
    ///
    /// Invalid code is an `ArgumentError` that names the statement and the rule. It fails too if
    /// the code cannot take an `A`, or cannot give an `R`.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// engine.run("f(x) = 2x + 1")?;
    /// let ir = engine.code_ircode::<(f64,)>("f")?;
    /// let g = engine.opaque_closure::<(f64,), f64>(ir)?;
    /// engine.run("f(x) = 0.0")?;
    /// assert_eq!(g.call(&mut engine, (2.0,))?, 5.0);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn opaque_closure<A: Arguments, R: FromValue>(
        &mut self,
        ir: IRCode,
    ) -> Result<OpaqueClosure<A, R>, Error> {
        self.opaque_closure_with(ir, &ClosureOptions::default())
    }

    /// As [`Engine::opaque_closure`], with captured values, other passes or an overlay.
    pub fn opaque_closure_with<A: Arguments, R: FromValue>(
        &mut self,
        mut ir: IRCode,
        options: &ClosureOptions,
    ) -> Result<OpaqueClosure<A, R>, Error> {
        self.tidy_context()?.enter(|context| {
            let (runtime, mut compiling) = (context.runtime, options.compiling.clone());
            for capture in &options.captures {
                compiling = compiling.capture(context.root(capture)?);
            }
            let passed = A::passed_types(context);
            narrow_parameters(runtime, &mut ir, &passed);
            let closure = context.checked(runtime.opaque_closure(ir, &compiling))?;
            check_signature::<A, R>(context, &closure, &passed)?;
            Ok(OpaqueClosure { closure, owner: runtime.identity(), signature: PhantomData })
        })
    }
}

/// Gives untyped parameters the types that are passed, unless the code is valid only without them,
/// as when a test of the type guards an intrinsic.
fn narrow_parameters(host: &dyn Host, ir: &mut IRCode, passed: &[Type]) {
    let declared = ir.parameters.clone();
    let pairs = ir.parameters.iter_mut().skip(1).zip(passed);
    pairs.filter(|(own, _)| **own == Type::ANY).for_each(|(own, &passed)| *own = passed);
    if ir.parameters != declared && ir.check(host).is_err() {
        ir.parameters = declared;
    }
}

fn check_signature<A, R: FromValue>(
    context: &Context,
    closure: &philia_jit::OpaqueClosure,
    passed: &[Type],
) -> Result<(), Error> {
    let (store, taken, result) = (context.runtime.store(), closure.parameters(), closure.result());
    let overlap = |a, b| store.intersect(a, b) != Type::BOTTOM;
    let message = if !overlap(store.tuple(taken), store.tuple(passed)) {
        let taken: Vec<_> = taken.iter().map(|&ty| format!("::{}", store.display(ty))).collect();
        format!("the code takes ({}), and not {}", taken.join(", "), rust_name::<A>())
    } else if result != Type::BOTTOM && !overlap(result, R::accepted_type(context)) {
        let result = store.display(result);
        format!("the code gives {result}, which cannot be converted to {}", rust_name::<R>())
    } else {
        return Ok(());
    };
    Err(Error::conversion(message))
}
