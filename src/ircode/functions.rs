//! From a function or a text to IRCode.

use philia_ir::passes::{Level, Pipeline};
use philia_ir::{Const, Host, IRCode};
use philia_jit::CFunction;

use crate::embed::context::sealed::Sealed;
use crate::{Arguments, Engine, Error, ErrorKind, IntoValue, Value};

impl Engine {
    /// The optimised IRCode of the method that a call of `name` with the arguments `A` runs.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// engine.run("f(x) = 2x + 1")?;
    /// let ir = engine.code_ircode::<(f64,)>("f")?;
    /// assert!(ir.display(engine.ir_host()?).to_string().contains("mul_float(2.0, _2)"));
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn code_ircode<A: Arguments>(&mut self, name: &str) -> Result<IRCode, Error> {
        self.code_ircode_with::<A>(name, &Pipeline::standard(Level::O2))
    }

    /// As [`Engine::code_ircode`], after the passes of `pipeline`. The default one gives the
    /// lowered code, and [`Pipeline::stop_after`] cuts one short.
    pub fn code_ircode_with<A: Arguments>(
        &mut self,
        name: &str,
        pipeline: &Pipeline,
    ) -> Result<IRCode, Error> {
        self.tidy_context()?.enter(|context| {
            let callee: Value = context.global(name)?;
            let mut types = A::passed_types(context);
            types.insert(0, context.runtime.dispatch_type_of(&context.root(&callee)?));
            context.checked(context.runtime.code_ircode(&types, pipeline))
        })
    }

    /// Reads and verifies IR text, whose names are resolved in this engine. A text that is no
    /// valid IR is an error of the kind [`ErrorKind::Syntax`].
    pub fn parse_ircode(&mut self, text: &str) -> Result<IRCode, Error> {
        self.tidy_context()?.enter(|context| {
            let invalid = |error| Error::plain(ErrorKind::Syntax, format!("invalid IR: {error}"));
            IRCode::parse(text, context.runtime).map_err(invalid)
        })
    }

    /// Verifies IRCode and runs the passes of `pipeline` on it.
    pub fn transform_ircode(&mut self, ir: IRCode, pipeline: &Pipeline) -> Result<IRCode, Error> {
        self.tidy_context()?
            .enter(|context| context.checked(context.runtime.transform(ir, pipeline)))
    }

    /// A value as an operand of IRCode. It lives as long as the engine does.
    pub fn ir_constant(&mut self, value: impl IntoValue) -> Result<Const, Error> {
        self.tidy_context()?.enter(|context| {
            let value = context.value(value)?;
            Ok(context.runtime.to_constant(&context.root(&value)?))
        })
    }

    /// Lets the `ccall` opcode call a function of numbers by this name. A name is given only once.
    pub fn register_c(&mut self, name: &str, function: impl CFunction) -> Result<(), Error> {
        let taken = || Error::conversion(format!("there is a C function `{name}` already"));
        self.runtime()?.register_c(name, function).then_some(()).ok_or_else(taken)
    }

    /// What gives the types and constants in this engine's IRCode their meaning. Printing and
    /// checking take it, and a builder its [`Host::store`].
    pub fn ir_host(&self) -> Result<&dyn Host, Error> {
        Ok(self.runtime()?)
    }
}
