//! From an instance to machine code, and the table of the code that exists.

use std::cell::RefCell;
use std::collections::BTreeMap;

use hashbrown::{HashMap, HashSet};
use philia_ir::passes::{self, Level};
use philia_ir::{
    Const, IRCode, InlinedCall, Instance, Location, Op, Operand, Statement, Symbol, Terminator,
    Type,
};

use super::entries::Fallback;
use super::errors::{Place, Thrown, frames_at};
use super::{Execution, Runtime};
use crate::machine::{Capabilities, Code, Effort};
use crate::select::{Convention, select};

/// A recursion can make new types, and so new code, at each level. The system is asked whether it
/// has memory left after this many instances.
const INSTANCES_PER_PROBE: usize = 256;

/// A function this short gets a copy that takes a host's words itself, which spares a call.
const MAX_COPIED_STATEMENTS: usize = 64;

/// What code was compiled for.
pub(super) enum Owner {
    Instance(Instance),
    /// An adapter is no frame of the program.
    Adapter(Instance),
    /// Nor is what hands a call to the interpreter.
    Relay,
    /// An opaque closure, with its name and its inlined calls.
    Closure(Symbol, Vec<InlinedCall>),
}

struct Compiled {
    code: Code,
    owner: Owner,
    /// By site.
    locations: Vec<Location>,
    /// The code holds their addresses.
    #[expect(clippy::vec_box, reason = "the entries must not move")]
    _fallbacks: Vec<Box<Fallback>>,
}

#[derive(Default)]
pub struct CodeTable {
    by_address: RefCell<BTreeMap<usize, Compiled>>,
    entries: RefCell<HashMap<Instance, usize>>,
    /// The adapters for hosts, by instance, argument types and result type.
    word_adapters: RefCell<HashMap<(Instance, Type, Type), usize>>,
    /// By the number of arguments.
    relays: RefCell<HashMap<usize, usize>>,
}

impl CodeTable {
    /// Takes out the code of these instances.
    pub fn remove(&self, dead: &HashSet<Instance>) -> Vec<Code> {
        self.entries.borrow_mut().retain(|instance, _| !dead.contains(instance));
        self.word_adapters.borrow_mut().retain(|(instance, ..), _| !dead.contains(instance));
        let mut table = self.by_address.borrow_mut();
        let is_dead = |owner: &Owner| matches!(owner, Owner::Instance(it) | Owner::Adapter(it) if dead.contains(it));
        table.extract_if(.., |_, it| is_dead(&it.owner)).map(|(_, it)| it.code).collect()
    }

    /// Takes out the code that has this entry.
    pub fn remove_at(&self, entry: usize) -> Option<Code> {
        let mut table = self.by_address.borrow_mut();
        let start = *table.range(..=entry).next_back()?.0;
        table.remove(&start).map(|compiled| compiled.code)
    }

    pub fn entry(&self, instance: Instance) -> Option<usize> {
        self.entries.borrow().get(&instance).copied()
    }

    /// Shows `trace` what a return address stands for in the program, and gives where an
    /// exception lands there.
    pub fn site(&self, address: usize, trace: impl Fn(Place)) -> Option<Option<usize>> {
        let table = self.by_address.borrow();
        let (_, compiled) = table.range(..address).next_back()?;
        let sites = &compiled.code.sites;
        let site = &sites[sites.binary_search_by_key(&address, |site| site.address).ok()?];
        let location = compiled.locations[site.site.0 as usize];
        match &compiled.owner {
            Owner::Instance(instance) => trace(Place::Compiled(*instance, location)),
            Owner::Adapter(_) | Owner::Relay => {}
            Owner::Closure(name, inlined) => {
                frames_at(*name, inlined, location).map(Place::Interpreted).for_each(trace);
            }
        }
        Some(site.landing_pad)
    }
}

impl Runtime {
    pub(super) fn level(&self) -> Level {
        match self.options.execution {
            Execution::Compiled(level) => level,
            Execution::Interpreted => Level::O0,
        }
    }

    pub(crate) fn capabilities(&self) -> Capabilities {
        self.machine.capabilities()
    }

    /// The entry of an instance's code, which takes its arguments unboxed.
    pub(crate) fn compile(&self, instance: Instance) -> Result<usize, Thrown> {
        if let Some(entry) = self.code.entry(instance) {
            return Ok(entry);
        }
        if self.code.entries.borrow().len() % INSTANCES_PER_PROBE == INSTANCES_PER_PROBE - 1 {
            self.require_room(0)?;
        }
        self.check_tables()?;
        self.poll()?;
        let code = passes::optimize(self, instance, self.level());
        self.poll()?;
        let effort = if self.level() == Level::O0 { Effort::Quick } else { Effort::Full };
        let entry =
            self.assemble(code, Owner::Instance(instance), Convention::Unboxed(instance), effort)?;
        self.code.entries.borrow_mut().insert(instance, entry);
        Ok(entry)
    }

    /// Code that takes an array of boxed arguments, calls an instance and boxes its result. The
    /// array holds the instance's parameters, or arguments of the types in `spread`.
    pub(crate) fn compile_adapter(
        &self,
        instance: Instance,
        spread: Option<&[Type]>,
    ) -> Result<usize, Thrown> {
        self.compile(instance)?;
        self.assemble(
            &self.adapter(instance, spread),
            Owner::Adapter(instance),
            Convention::Boxed,
            Effort::Quick,
        )
    }

    /// As `compile_adapter`, but the array and the result hold numbers by their bits.
    pub(super) fn compile_word_adapter(
        &self,
        instance: Instance,
        types: &[Type],
        result: Type,
    ) -> Result<usize, Thrown> {
        let key = (instance, self.store.tuple(types), result);
        if let Some(&known) = self.code.word_adapters.borrow().get(&key) {
            return Ok(known);
        }
        self.check_tables()?;
        let own = passes::optimize(self, instance, self.level());
        let is_own_adapter = self.level() != Level::O0
            && !self.program.instance(instance).method.is_variadic
            && (&*own.parameters, own.return_type) == (types, result)
            && own.placed().count() <= MAX_COPIED_STATEMENTS;
        let entry = if is_own_adapter {
            self.assemble(own, Owner::Instance(instance), Convention::Words, Effort::Full)?
        } else {
            self.compile(instance)?;
            let mut code = self.adapter(instance, Some(types));
            code.return_type = result;
            self.assemble(&code, Owner::Adapter(instance), Convention::Words, Effort::Full)?
        };
        self.code.word_adapters.borrow_mut().insert(key, entry);
        Ok(entry)
    }

    /// Code that takes an array of boxed arguments and leaves their call, of a method `like` this
    /// one, to the runtime.
    pub(super) fn compile_relay(&self, like: &IRCode, count: usize) -> Result<usize, Thrown> {
        if let Some(&known) = self.code.relays.borrow().get(&count) {
            return Ok(known);
        }
        let mut code = IRCode::new(like.name, count, like.location);
        let call =
            Statement::new(Op::Call, (0..count as u32).map(Operand::Argument), like.location);
        let call = code.push(philia_ir::Block::ENTRY, Statement { cold: true, ..call });
        code[philia_ir::Block::ENTRY].terminator = Terminator::Return(call.into());
        let entry = self.assemble(&code, Owner::Relay, Convention::Boxed, Effort::Quick)?;
        self.code.relays.borrow_mut().insert(count, entry);
        Ok(entry)
    }

    /// Compiles all that an instance calls directly, and what that calls.
    pub(super) fn compile_ahead(&self, instance: Instance) -> Result<(), Thrown> {
        let (mut pending, mut seen) = (vec![instance], HashSet::new());
        while let Some(instance) = pending.pop() {
            self.poll()?;
            self.compile(instance)?;
            for statement in passes::optimize(self, instance, self.level()).placed() {
                if let Some(&Operand::Const(Const::Instance(callee))) = statement.operands.first() {
                    pending.extend(seen.insert(callee).then_some(callee));
                }
            }
        }
        Ok(())
    }

    fn adapter(&self, instance: Instance, spread: Option<&[Type]>) -> IRCode {
        let data = self.program.instance(instance);
        let location = data.method.code.location;
        let mut code = IRCode::new(data.method.code.name, 0, location);
        code.parameters = spread.unwrap_or(data.parameter_types()).to_vec();
        let mut operands: Vec<_> =
            (0..code.parameters.len() as u32).map(Operand::Argument).collect();
        let entry = philia_ir::Block::ENTRY;
        if spread.is_some() && data.method.is_variadic {
            let first = data.parameter_types().len() - 1;
            let stored = |&ty| {
                self.store.type_argument(ty).map_or(ty, |it| self.store.type_of(Const::Type(it)))
            };
            let ty =
                self.store.tuple(&code.parameters[first..].iter().map(stored).collect::<Vec<_>>());
            let rest = Statement::new(Op::Tuple, operands.drain(first..), location).typed(ty);
            operands.push(code.push(entry, rest).into());
        }
        operands.insert(0, Const::Instance(instance).into());
        let mut call =
            Statement::new(Op::Invoke, operands, location).typed(data.return_type(&self.store));
        // A chain of dynamic tail calls passes through adapters, which must not stay on the stack.
        call.is_tail = call.ty == Type::ANY;
        code[entry].terminator = Terminator::Return(code.push(entry, call).into());
        code
    }

    pub(super) fn assemble(
        &self,
        code: &IRCode,
        owner: Owner,
        convention: Convention,
        effort: Effort,
    ) -> Result<usize, Thrown> {
        let too_much = |reason: &dyn std::fmt::Display| {
            let name = self.store.symbol_text(code.name);
            self.refuse(format!("a function as large as `{name}` ({reason})"))
        };
        let mut selected = self
            .phase("selection", || select(self, code, convention, false))
            .map_err(|reason| too_much(&reason))?;
        let compiled =
            self.phase("back end", || self.machine.compile(&mut selected.function, effort));
        let compiled = compiled.map_err(|error| too_much(&error))?;
        self.note_code(code, &compiled.range);
        let code = compiled;
        let (entry, start) = (code.entry, code.range.start);
        let compiled =
            Compiled { code, owner, locations: selected.locations, _fallbacks: selected.fallbacks };
        self.code.by_address.borrow_mut().insert(start, compiled);
        Ok(entry)
    }
}
