//! Dynamic calls: from the arguments' types to the code that runs.
//!
//! A compiled call site first probes a direct-mapped cache by itself. Behind that stands a table
//! of every tuple of types that has been called, and behind that the method tables.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use philia_ir::program::{Lookup, MethodMatch, lookup};
use philia_ir::{Instance, Type, infer};
use smallvec::SmallVec;

use super::errors::Thrown;
use super::value::Value;
use super::{Execution, Runtime, Values};
use crate::interpreter::{Exit, interpret};

/// A call with more arguments gathers its variable ones in Rust, and has no compiled call site.
pub const MAX_SITE_ARGUMENTS: usize = 32;

/// The types of a long call, and the layout of its tuple, last as long as the runtime and take about
/// this much for each argument.
const BYTES_PER_ARGUMENT: usize = 64;
const MAX_LONG_CALL_BYTES: usize = 1 << 31;

pub const CACHE_LINES: usize = 1024;

/// What compiled code probes. A line is free while `site` is zero.
#[derive(Default)]
#[repr(C)]
pub struct CacheLine {
    /// The types of the one or two arguments that the site does not know, 32 bits each.
    pub key: Cell<u64>,
    /// The number of the tuple of types that the site does know.
    pub site: Cell<u64>,
    pub world: Cell<u64>,
    pub entry: Cell<usize>,
}

/// One tuple of argument types, resolved.
struct Target {
    lookup: Rc<Lookup>,
    /// With the code that takes the boxed arguments as an array.
    compiled: Cell<Option<(Instance, usize)>>,
}

#[derive(Default)]
pub struct Dispatcher {
    targets: RefCell<HashMap<Box<[Type]>, Rc<Target>>>,
    cache: OnceCell<Box<[CacheLine]>>,
    long_call_bytes: Cell<usize>,
}

impl Dispatcher {
    /// Drops what leads to these instances, or to a lookup that a definition has ended.
    pub fn forget(&self, dead: &HashSet<Instance>) {
        self.targets.borrow_mut().retain(|_, target| {
            target.lookup.worlds.is_open()
                && target.compiled.get().is_none_or(|(instance, _)| !dead.contains(&instance))
        });
        self.cache.get().into_iter().flatten().for_each(|line| line.site.set(0));
    }

    pub fn cache(&self) -> &[CacheLine] {
        self.cache.get_or_init(|| (0..CACHE_LINES).map(|_| CacheLine::default()).collect())
    }
}

type Types = SmallVec<[Type; 8]>;

impl Runtime {
    /// Calls `arguments[0]` with the others. This is a safepoint.
    pub(crate) fn call_values(&self, arguments: &[Value]) -> Result<Value, Thrown> {
        let mut exit = self.call_once(arguments)?;
        loop {
            match exit {
                Exit::Return(result) => return Ok(result),
                Exit::TailCall(arguments) => exit = self.call_once(&arguments)?,
            }
        }
    }

    fn call_once(&self, arguments: &[Value]) -> Result<Exit, Thrown> {
        let types: Types = arguments.iter().map(|&argument| self.dispatch_type(argument)).collect();
        if types.len() > MAX_SITE_ARGUMENTS {
            self.admit_long_call(&types)?;
        }
        let target = self.target(&types);
        let found = target.lookup.certain().ok_or_else(|| self.method_error(arguments))?;
        // A transparent method is an opcode under a function's name.
        let interprets = self.options.execution == Execution::Interpreted
            || found.method.is_oversized()
            || (found.method.is_transparent && self.observer.borrow().is_none());
        let mut gathered = Values::new();
        if found.method.is_variadic && (interprets || arguments.len() > MAX_SITE_ARGUMENTS) {
            let (fixed, rest) = arguments.split_at(found.method.code.parameters.len() - 1);
            gathered = fixed.iter().copied().chain([self.tuple(rest)?]).collect();
        }
        let arguments = if gathered.is_empty() { arguments } else { &gathered };
        if interprets {
            return interpret(self, &found.method.code, arguments, &found.statics);
        }
        self.enter(self.boxed_entry(&target, found, &types)?, arguments).map(Exit::Return)
    }

    /// Ends a recursion that adds arguments at each level before it has taken all memory.
    fn admit_long_call(&self, types: &[Type]) -> Result<(), Thrown> {
        let Dispatcher { targets, long_call_bytes, .. } = &self.dispatcher;
        if !targets.borrow().contains_key(types) {
            let bytes = types.len() * BYTES_PER_ARGUMENT;
            let total = long_call_bytes.get() + bytes;
            if total > MAX_LONG_CALL_BYTES || !self.heap.allows(bytes) {
                return Err(self.out_of_memory());
            }
            long_call_bytes.set(total);
            self.heap.count_lasting(bytes);
        }
        Ok(())
    }

    /// Runs code that takes boxed arguments of the types that these have.
    pub(crate) fn enter(&self, entry: usize, arguments: &[Value]) -> Result<Value, Thrown> {
        self.poll()?;
        // SAFETY: the code was compiled for these arguments, and gives a boxed value.
        let result = self.rooted(arguments, || unsafe {
            Value::from_address(self.machine.enter(
                &self.context,
                entry,
                arguments.as_ptr() as usize,
            )?)
        });
        result.ok_or_else(|| self.already_thrown())
    }

    /// The code for a compiled call site whose probe of the cache missed.
    pub(crate) fn resolve_site(&self, arguments: &[Value]) -> Result<usize, Thrown> {
        let types: Types = arguments.iter().map(|&argument| self.dispatch_type(argument)).collect();
        let target = self.target(&types);
        let found = target.lookup.certain().ok_or_else(|| self.method_error(arguments))?;
        if found.method.is_oversized() {
            return self.compiling(|| self.compile_relay(&found.method.code, types.len()));
        }
        self.boxed_entry(&target, found, &types)
    }

    fn target(&self, types: &[Type]) -> Rc<Target> {
        let world = self.context.world.get();
        let known = self.dispatcher.targets.borrow().get(types).cloned();
        known.filter(|target| target.lookup.worlds.contains(world)).unwrap_or_else(|| {
            let lookup = self.compiling(|| lookup(self, types, world));
            let target = Rc::new(Target { lookup, compiled: Cell::new(None) });
            self.dispatcher.targets.borrow_mut().insert(types.into(), target.clone());
            target
        })
    }

    fn boxed_entry(
        &self,
        target: &Target,
        found: &MethodMatch,
        types: &[Type],
    ) -> Result<usize, Thrown> {
        let world = self.context.world.get();
        if let Some((instance, entry)) = target.compiled.get()
            && self.program.instance(instance).worlds.contains(world)
        {
            return Ok(entry);
        }
        self.compiling(|| {
            let instance = infer::specialize(self, found, types, world);
            let spread = (types.len() <= MAX_SITE_ARGUMENTS).then_some(types);
            let entry = self.compile_adapter(instance, spread)?;
            target.compiled.set(Some((instance, entry)));
            Ok(entry)
        })
    }

    pub(super) fn method_error(&self, arguments: &[Value]) -> Thrown {
        let types: Types = arguments.iter().map(|&argument| self.dispatch_type(argument)).collect();
        if let Some(method) = self.compiling(|| self.library.absent_method(self, &types)) {
            return self.refuse(method);
        }
        let world = self.box_bits(Type::UINT64, self.context.world.get());
        match self.tuple(&arguments[1..]) {
            Ok(rest) => self.throw_new(Type::METHOD_ERROR, &[arguments[0], rest, world]),
            Err(thrown) => thrown,
        }
    }
}
