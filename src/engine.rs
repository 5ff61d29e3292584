//! An engine: one runtime with Base, and the front end that feeds it.

use std::path::Path;
use std::{fmt, io};

use philia_ir::Module;
use philia_jit::{InterruptHandle, Root, Runtime};

use crate::builder::{Builder, Capture};
use crate::embed::context::sealed::Sealed;
use crate::embed::modules::Modules;
use crate::embed::{
    Arguments, AsContext, Context, FromValue, Function, HostFunction, HostType, IntoValue, Scope,
    TypeBuilder, Value,
};
use crate::error::{Error, ErrorKind};
use crate::sources::{self, Sources};
use crate::statements;

/// Runs Philia programs. Definitions last from one run to the next, and engines share nothing.
///
/// An engine can move to another thread. Scripts run on a stack of the engine's own, so that the
/// calling thread's may be small. Wherever a method takes the name of a global, `"A.B.name"`
/// reaches into modules.
pub struct Engine {
    runtime: io::Result<Box<Runtime>>,
    modules: Modules,
    capture: Option<Capture>,
}

// SAFETY: every `Rc` and pointer of a runtime stays within the engine, so they all move together.
// What a host gives it (closures, objects, writers) is `Send`, loans end within a call, and
// nothing is kept in thread-local storage.
unsafe impl Send for Engine {}

impl Default for Engine {
    fn default() -> Self {
        Engine::new()
    }
}

impl Engine {
    /// An engine without limits, whose scripts have no files, environment or standard input.
    pub fn new() -> Engine {
        Engine::builder().build()
    }

    /// The settings for an engine with limits, grants or captured output.
    pub fn builder() -> Builder {
        Builder::default()
    }

    /// Runs source text in `Main`.
    pub fn run(&mut self, source: &str) -> Result<(), Error> {
        self.tidy_context()?.run(source)
    }

    /// Runs source text in `Main`, and converts the value of its last statement.
    ///
    /// ```
    /// let squares: Vec<i64> = philia::Engine::new().eval("[n^2 for n in 1:4]")?;
    /// assert_eq!(squares, [1, 4, 9, 16]);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn eval<T: FromValue>(&mut self, source: &str) -> Result<T, Error> {
        self.tidy_context()?.eval(source)
    }

    /// Runs source text, and prints its value as `show` does, with a newline.
    pub fn run_and_show(&mut self, source: &str) -> Result<(), Error> {
        self.run_then("none", source, |runtime, value| {
            let call = |name, arguments| runtime.call(Module::BASE, name, arguments);
            call("show", &[value])
                .and_then(|_| call("println", &[]))
                .map(drop)
                .map_err(|it| Error::from_failure(runtime, it))
        })
    }

    /// Runs a file of UTF-8 text in `Main`. The host reads it, so this needs no grant.
    pub fn run_file(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (name, source) = sources::read_file(path.as_ref())?;
        self.run_then(&name, &source, |_, _| Ok(()))
    }

    /// The value of a global.
    pub fn global<T: FromValue>(&mut self, name: &str) -> Result<T, Error> {
        self.tidy_context()?.global(name)
    }

    /// Assigns a global variable, as `name = value` does.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// engine.set_global("names", vec!["Ada", "Grace"])?;
    /// engine.run("longest = maximum(length, names)")?;
    /// assert_eq!(engine.global::<usize>("longest")?, 5);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn set_global(&mut self, name: &str, value: impl IntoValue) -> Result<(), Error> {
        self.tidy_context()?.set_global(name, value)
    }

    /// Declares a constant, as `const name = value` does. Code reads it faster than a variable,
    /// and is compiled again if it is given another value.
    pub fn set_const(&mut self, name: &str, value: impl IntoValue) -> Result<(), Error> {
        self.tidy_context()?.set_const(name, value)
    }

    /// Converts a Rust value to a script's.
    pub fn value(&mut self, value: impl IntoValue) -> Result<Value, Error> {
        self.tidy_context()?.enter(|context| context.value(value))
    }

    /// Calls a function by its name, and dispatches on the arguments' values. For many calls,
    /// [`Engine::function`] is much faster.
    ///
    /// ```
    /// let shout: String = philia::Engine::new().call("uppercase", ("hello",))?;
    /// assert_eq!(shout, "HELLO");
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn call<R: FromValue>(
        &mut self,
        name: &str,
        arguments: impl Arguments,
    ) -> Result<R, Error> {
        self.tidy_context()?.call(name, arguments)
    }

    /// Compiles a function for the arguments `A`, and gives a handle that follows its name.
    ///
    /// It fails now if no method takes such arguments, or if the result is known to be of a type
    /// that cannot be converted to `R`.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// engine.run("f(x) = 2x")?;
    /// let f = engine.function::<(f64,), f64>("f")?;
    /// assert_eq!(f.call(&mut engine, (2.0,))?, 4.0);
    /// engine.run("f(x) = 3x")?;
    /// assert_eq!(f.call(&mut engine, (2.0,))?, 6.0);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn function<A: Arguments, R: FromValue>(
        &mut self,
        name: &str,
    ) -> Result<Function<A, R>, Error> {
        self.tidy_context()?.function(name)
    }

    /// Compiles one expression as a function of the named parameters. It defines nothing, may use
    /// what `Main` has, and fails now if it uses a name that is not defined.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// let total = engine.formula::<(f64, i64), f64>("price * count + 5", &["price", "count"])?;
    /// assert_eq!(total.call(&mut engine, (2.5, 4))?, 15.0);
    /// assert!(engine.formula::<(f64,), f64>("prize * 2", &["price"]).is_err());
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn formula<A: Arguments, R: FromValue>(
        &mut self,
        expression: &str,
        parameters: &[&str],
    ) -> Result<Function<A, R>, Error> {
        self.tidy_context()?.formula(expression, parameters)
    }

    /// Runs source text in a module of its own, which `Main` knows by `name`.
    ///
    /// Loading a name again replaces the module's methods and globals: what the new text does not
    /// define is gone. Handles follow, and values of a `struct` whose definition is unchanged stay
    /// good. If the new text fails, the old version stays.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// engine.load_module("rules", "bonus(x) = x + 1")?;
    /// let bonus = engine.function::<(i64,), i64>("rules.bonus")?;
    /// engine.load_module("rules", "bonus(x) = x + 10")?;
    /// assert!(engine.load_module("rules", "bonus(x) = x + 100; error()").is_err());
    /// assert_eq!(bonus.call(&mut engine, (1,))?, 11);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn load_module(&mut self, name: &str, source: &str) -> Result<(), Error> {
        self.load(name, name, source)
    }

    /// As [`Engine::load_module`], from a file.
    pub fn load_module_file(&mut self, name: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        let (file, source) = sources::read_file(path.as_ref())?;
        self.load(name, &file, &source)
    }

    /// Drops all that a loaded module has defined, and leaves it empty.
    pub fn unload_module(&mut self, name: &str) -> Result<(), Error> {
        if self.modules.has(name) { self.load(name, name, "") } else { Ok(()) }
    }

    /// Lets scripts in every module call a Rust closure. See [`HostFunction`] for what it may take
    /// and give.
    ///
    /// Closures under one name are methods of one function. The compiler knows their types, and
    /// passes numbers unboxed. Where no method fits exactly, any real number is converted for a
    /// float, and any integer for an integer.
    ///
    /// The function hides the library's of that name. To add a method to that instead, write
    /// `"Base.name"`, or take a [`HostType`].
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// engine.register_fn("describe", |n: i64| format!("the number {n}"));
    /// engine.register_fn("describe", |text: &str| format!("{} bytes", text.len()));
    /// engine.register_fn("parse_port", |text: &str| text.parse::<u16>());
    /// assert_eq!(engine.eval::<String>(r#"describe("abc")"#)?, "3 bytes");
    /// assert_eq!(engine.eval::<i64>(r#"try parse_port("x") catch; -1 end"#)?, -1);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn register_fn<M>(&mut self, name: &str, function: impl HostFunction<M>) -> &mut Engine {
        if let Ok(context) = self.tidy_context() {
            context.runtime.on_stack(|| context.register_function(name, function));
        }
        self
    }

    /// Makes a Rust type known to scripts, and gives it constructors, methods and properties.
    ///
    /// ```
    /// struct Account {
    ///     balance: f64,
    /// }
    /// philia::host_type!(Account);
    ///
    /// let mut engine = philia::Engine::new();
    /// engine
    ///     .register_type::<Account>()
    ///     .constructor(|balance: f64| Account { balance })
    ///     .method("deposit!", |account: &mut Account, amount: f64| account.balance += amount)
    ///     .property("balance", |account| account.balance)
    ///     .setter("balance", |account, balance: f64| account.balance = balance);
    /// assert_eq!(engine.eval::<f64>("a = Account(10); deposit!(a, 5); a.balance")?, 15.0);
    ///
    /// let mut mine = Account { balance: 100.0 };
    /// engine.run("add_interest!(account) = account.balance *= 1.5")?;
    /// engine.call::<()>("add_interest!", (&mut mine,))?;
    /// assert_eq!(mine.balance, 150.0);
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn register_type<T: HostType>(&mut self) -> TypeBuilder<'_, T> {
        TypeBuilder::new(self.tidy_context().ok())
    }

    /// Lends things for longer than one call. The loans end when `work` returns.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// let mut cells = [0i64; 3];
    /// engine.scope(|scope| {
    ///     let lent = scope.lend(&mut cells[..])?;
    ///     scope.set_global("cells", lent)?;
    ///     scope.run("cells[2] = 7")
    /// })?;
    /// assert_eq!(cells, [0, 7, 0]);
    /// assert!(engine.run("cells[2]").is_err());
    /// # Ok::<(), philia::Error>(())
    /// ```
    pub fn scope<'a, R>(
        &'a mut self,
        work: impl FnOnce(&mut Scope<'_, 'a>) -> Result<R, Error>,
    ) -> Result<R, Error> {
        self.tidy_context()?.scope(work)
    }

    /// Starts the sequence of `rand` again, as `Random.seed!` does.
    pub fn seed(&mut self, seed: u64) -> Result<(), Error> {
        self.call("Base.Random.seed!", (seed,))
    }

    /// What scripts have printed since the last time, under [`Builder::capture_output`]. Bytes
    /// that are not UTF-8 are replaced.
    pub fn take_output(&mut self) -> String {
        let bytes = self.capture.as_ref().map(Capture::take).unwrap_or_default();
        String::from_utf8_lossy(&bytes).into_owned()
    }

    /// Collects all garbage now, and gives the bytes of data that remain.
    pub fn collect_garbage(&mut self) -> Result<usize, Error> {
        self.tidy_context()?.enter(|context| context.checked(context.runtime.collect_all()))
    }

    /// A handle with which another thread, or a signal handler, stops the run that is under way.
    ///
    /// ```
    /// let mut engine = philia::Engine::new();
    /// let handle = engine.interrupt_handle();
    /// engine.register_fn("give_up", move || handle.interrupt());
    /// let error = engine.run("give_up(); while true end").unwrap_err();
    /// assert_eq!(error.kind(), philia::ErrorKind::Interrupted);
    /// ```
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.runtime().map_or_else(|_| InterruptHandle::detached(), Runtime::interrupt_handle)
    }

    /// The runtime under the engine.
    #[doc(hidden)]
    #[inline]
    pub fn runtime(&self) -> Result<&Runtime, Error> {
        self.runtime.as_deref().map_err(not_started)
    }

    pub(crate) fn from_parts(
        runtime: io::Result<Box<Runtime>>,
        capture: Option<Capture>,
    ) -> Engine {
        Engine { runtime, modules: Modules::default(), capture }
    }

    fn load(&mut self, name: &str, file: &str, source: &str) -> Result<(), Error> {
        self.tidy_context()?;
        let runtime = self.runtime.as_deref().map_err(not_started)?;
        self.modules.load(&mut Context { runtime }, name, file, source)
    }

    /// Whatever was printed is written out, however the run ends.
    pub(crate) fn run_then(
        &mut self,
        name: &str,
        source: &str,
        then: impl FnOnce(&Runtime, &Root) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.tidy_context()?.enter(|&mut Context { runtime }| {
            then(runtime, &statements::run_source(runtime, name, source)?)
        })
    }
}

#[cold]
fn not_started(error: &io::Error) -> Error {
    Error::plain(ErrorKind::Io, format!("cannot start the engine: {error}"))
}

impl AsContext for Engine {}

impl Sealed for Engine {
    #[inline]
    fn context(&mut self) -> Result<Context<'_>, Error> {
        Ok(Context { runtime: self.runtime()? })
    }

    fn tidy_context(&mut self) -> Result<Context<'_>, Error> {
        if let Ok(runtime) = &mut self.runtime
            && let Some(files) = runtime.reclaim()
        {
            runtime.state::<Sources>().retain(|file| files.contains(&file));
        }
        self.context()
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_struct("Engine").finish_non_exhaustive()
    }
}
