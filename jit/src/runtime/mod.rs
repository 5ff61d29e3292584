//! The runtime of one engine: its heap, globals, methods and code.
//!
//! Compiled code, the interpreter and the compiler call one another re-entrantly, so everything
//! here takes `&self` and holds no borrow across a call.

mod arrays;
mod atomics;
mod boxing;
mod c_functions;
mod clock;
mod compile;
mod constants;
pub(crate) mod dispatch;
mod embedding;
pub(crate) mod entries;
mod errors;
mod execute;
mod foreign;
mod functions;
pub(crate) mod globals;
pub(crate) mod heap;
mod host;
mod host_calls;
mod inspection;
pub(crate) mod layout;
mod limits;
pub(crate) mod loans;
pub(crate) mod native;
mod natives;
mod objects;
mod opaque;
mod plain_calls;
mod profiling;
mod reclaim;
mod reload;
mod roots;
mod threads;
mod top_level;
pub(crate) mod value;
mod views;

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io;
use std::sync::Arc;
use std::time::Duration;

pub use c_functions::CFunction;
pub use embedding::Word;
pub(crate) use errors::Place;
pub use errors::{Cause, Failure, Frame, Thrown};
use hashbrown::HashMap;
pub use host::Library;
pub use host_calls::{Callee, Entry};
pub use limits::InterruptHandle;
pub use loans::{Element, HostCell, Loans};
pub use native::{Call, Closure, Native, Reply};
pub use opaque::{ClosureOptions, OpaqueClosure};
use philia_ir::passes::Level;
use philia_ir::program::{MAX_COMPILED_STATEMENTS, Program};
use philia_ir::{Const, Graph, IRCode, Instance, Module, Op, Statement, Store, Symbol};
pub use roots::Root;
pub(crate) use value::Value;
pub use views::Stage;

use crate::interpreter::interpret_top_level;
use crate::machine::{Context, Machine, Stack};

pub(crate) type Values = smallvec::SmallVec<[Value; 8]>;

/// How deep a script's calls may go, in bytes of stack. The interpreter's frames are far larger.
const COMPILED_STACK: usize = 32 << 20;
const INTERPRETED_STACK: usize = 256 << 20;

/// Below that, room for the compiler, since a first call can come just short of an overflow; and
/// below that, for natives and for one frame of the largest size.
const COMPILER_STACK: usize = 12 << 20;
const NATIVE_STACK: usize = 8 << 20;

/// The natives that lowering calls for something other than a definition.
const NOT_DEFINING: [&str; 3] = ["allocation_meters", "apply_type", "meters"];

/// How functions run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Execution {
    Compiled(Level),
    Interpreted,
}

#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Options {
    pub execution: Execution,
    /// Collect every few allocations, to test the collector.
    pub gc_stress: bool,
    /// For each run.
    pub time_limit: Option<Duration>,
    /// In bytes of heap.
    pub memory_limit: Option<usize>,
    /// Whether the host may lend vectors, which costs compiled code a check on each store.
    pub lends: bool,
    /// How many threads a `@threads` loop may use.
    pub threads: usize,
    /// Names compiled code for Linux's `perf`, in `/tmp/perf-PID.map`.
    pub perf_map: bool,
}

impl Default for Options {
    fn default() -> Self {
        Options {
            execution: Execution::Compiled(Level::default()),
            gc_stress: false,
            time_limit: None,
            memory_limit: None,
            lends: false,
            threads: 1,
            perf_map: false,
        }
    }
}

type Observer = Box<dyn Fn(&Runtime, Instance) + Send>;

pub struct Runtime {
    pub(crate) context: Arc<limits::Shared>,
    pub(crate) store: Store,
    pub(crate) program: Program,
    pub(crate) layouts: layout::Layouts,
    pub(crate) globals: globals::Globals,
    pub(crate) dispatcher: dispatch::Dispatcher,
    pub(crate) code: compile::CodeTable,
    /// The interpreter's values, and arguments on their way to other code.
    pub(crate) frames: RefCell<Vec<Value>>,
    pub(crate) options: Options,
    library: Box<dyn Library>,
    machine: Machine,
    stack: Stack,
    heap: heap::Heap,
    clock: clock::Clock,
    constants: constants::Constants,
    roots: roots::Roots,
    unwinding: errors::Unwinding,
    natives: RefCell<HashMap<Symbol, &'static Native>>,
    c_functions: RefCell<HashMap<Symbol, c_functions::Registered>>,
    states: elsa::FrozenVec<Box<dyn Any>>,
    observer: RefCell<Option<Observer>>,
    /// Methods that are defined now have always been there.
    is_loading: Cell<bool>,
    assignments: top_level::Assignments,
    threads: threads::Threads,
    profiler: profiling::Profiler,
    /// The stack limit that holds while nothing is asking the run to stop.
    stack_end: Cell<usize>,
    is_shielded: Cell<bool>,
    /// A run, and what the compiler's tables may weigh during it.
    table_ceiling: Cell<(u64, usize)>,
    is_state_touched: Cell<bool>,
    foreign: foreign::Foreign,
    opaque: opaque::Table,
    closures: elsa::FrozenVec<Box<native::Owned>>,
    watchdog: Option<limits::Watchdog>,
}

impl Runtime {
    /// Fails if the system gives no memory for code or stack, or the processor has no back end.
    pub fn new(options: Options, library: Box<dyn Library>) -> io::Result<Runtime> {
        let depth = if options.execution == Execution::Interpreted {
            INTERPRETED_STACK
        } else {
            COMPILED_STACK
        };
        let context = Arc::new(limits::Shared::new(Context::new(entries::HOOKS)));
        let runtime = Runtime {
            watchdog: options
                .time_limit
                .map(|limit| limits::Watchdog::start(&context, limit))
                .transpose()?,
            context,
            store: Store::new(),
            program: Program::default(),
            layouts: Default::default(),
            globals: Default::default(),
            dispatcher: Default::default(),
            code: Default::default(),
            frames: RefCell::default(),
            options,
            library,
            machine: if options.perf_map { Machine::profiled() } else { Machine::new() }?,
            stack: Stack::new(depth + COMPILER_STACK + NATIVE_STACK)?,
            heap: heap::Heap::new(options.gc_stress, options.memory_limit),
            clock: Default::default(),
            constants: Default::default(),
            roots: Default::default(),
            unwinding: Default::default(),
            natives: RefCell::default(),
            c_functions: RefCell::default(),
            states: elsa::FrozenVec::new(),
            observer: RefCell::new(None),
            is_loading: Cell::new(false),
            stack_end: Cell::new(0),
            is_shielded: Cell::new(false),
            table_ceiling: Cell::default(),
            assignments: Default::default(),
            threads: Default::default(),
            profiler: profiling::Profiler::new(options.perf_map)?,
            is_state_touched: Cell::new(false),
            foreign: Default::default(),
            opaque: Default::default(),
            closures: elsa::FrozenVec::new(),
        };
        runtime.stack_end.set(runtime.stack.bottom() + NATIVE_STACK + COMPILER_STACK);
        runtime.publish_stack_limit();
        let undef = runtime.pinned(Const::UNDEF).address();
        runtime.context.thrown.set(undef);
        runtime.context.caught.set(undef);
        natives::ALL.into_iter().for_each(|natives| runtime.register(natives));
        runtime.bind_builtins();
        Ok(runtime)
    }

    pub fn store(&self) -> &Store {
        &self.store
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn program(&self) -> &Program {
        &self.program
    }

    /// Shows `observer` each instance as it is compiled or made ready for inlining.
    #[doc(hidden)]
    pub fn observe(&self, observer: impl Fn(&Runtime, Instance) + Send + 'static) {
        *self.observer.borrow_mut() = Some(Box::new(observer));
    }

    /// Runs a top-level statement in the newest world. It is compiled if it defines nothing, and
    /// loops or counts allocations, to which the interpreter would add its own.
    pub fn run(&self, code: IRCode) -> Result<Root, Failure> {
        self.entered(|| {
            self.verify(&code)?;
            let calls = |statement: &Statement, name| {
                statement.op == Op::Native
                    && statement.operands[0] == Const::Symbol(self.store.symbol(name)).into()
            };
            let defines = code.placed().any(|it| {
                matches!(it.op, Op::DefineMethod | Op::Native)
                    && !NOT_DEFINING.iter().any(|name| calls(it, name))
            });
            let counts_allocations = code.placed().any(|it| calls(it, "allocation_meters"));
            let loops = || {
                let graph = Graph::new(&code);
                graph.order().iter().any(|&block| graph.is_loop_header(block))
            };
            if defines
                || self.options.execution == Execution::Interpreted
                || code.statements.len() > MAX_COMPILED_STATEMENTS
                || !(counts_allocations || loops())
            {
                return self.in_newest_world(|| interpret_top_level(self, &code));
            }
            self.run_compiled(code)
        })
    }

    /// Runs definitions that hold in every world, for a [`Library`].
    pub fn load_definitions(&self, code: &IRCode) -> Result<(), Failure> {
        self.uninterrupted(|| self.outcome(|| self.run_definitions(code)))
    }

    /// Calls the function that a global name stands for, in the newest world.
    pub fn call(&self, module: Module, name: &str, arguments: &[&Root]) -> Result<Root, Failure> {
        self.entered(|| {
            let function = self.get_global(module, self.store.symbol(name))?;
            let values: Values =
                [function].into_iter().chain(arguments.iter().map(|it| self.unroot(it))).collect();
            self.in_newest_world(|| self.call_values(&values))
        })
    }

    fn entered(&self, work: impl FnOnce() -> Result<Value, Thrown>) -> Result<Root, Failure> {
        self.outcome(|| work().map(|value| self.root(value)))
    }

    /// The way in from a host.
    #[inline]
    fn outcome<R>(&self, work: impl FnOnce() -> Result<R, Thrown>) -> Result<R, Failure> {
        self.on_stack(|| {
            // An exception that leaves a handler leaves the handler's current.
            let caught = self.context.caught.get();
            let base = self.root_caught();
            let outcome = self.without_panic(work).map_err(|thrown| self.take_failure(thrown));
            self.context.caught.set(caught);
            self.frames.borrow_mut().truncate(base);
            outcome
        })
    }

    fn verify(&self, code: &IRCode) -> Result<(), Thrown> {
        if cfg!(debug_assertions) {
            code.verify(&self.store).map_err(|error| {
                let text = code.display(self);
                self.halt(Cause::Internal(format!("{error}\n{text}")))
            })?;
            code.nested.iter().try_for_each(|nested| self.verify(nested))?;
        }
        Ok(())
    }

    fn run_definitions(&self, code: &IRCode) -> Result<(), Thrown> {
        self.verify(code)?;
        let was_loading = self.is_loading.replace(true);
        let load = || self.in_newest_world(|| interpret_top_level(self, code));
        let outcome = self.compiling(|| self.phase("loading", load));
        self.is_loading.set(was_loading);
        outcome.map(drop)
    }

    #[inline]
    fn in_newest_world<R>(&self, work: impl FnOnce() -> R) -> R {
        let world = self.context.world.replace(self.program.newest_world());
        let result = work();
        self.context.world.set(world);
        result
    }
}
