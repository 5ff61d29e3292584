//! Calls from a host, which are resolved and compiled once for their types.
//!
//! A call whose code is known passes numbers by their bits and goes straight to that code: it
//! takes no lock, reads no clock and allocates nothing.

use std::cell::Cell;
use std::mem::MaybeUninit;

use philia_ir::program::{World, lookup};
use philia_ir::{Instance, Module, Symbol, Type, infer};

use super::embedding::{Word, masked};
use super::errors::{Failure, Thrown};
use super::plain_calls::Plain;
use super::value::Value;
use super::{Execution, Root, Runtime, Values};

/// A call with more arguments is dispatched on their values.
const MAX_WORDS: usize = 16;

/// What a host calls.
#[derive(Clone)]
pub enum Callee {
    /// Whatever this path from `Main` leads to at the time of each call.
    Global(Box<[Symbol]>),
    Value(Root),
}

/// A call with arguments of known types. It follows redefinitions.
pub struct Entry {
    owner: u64,
    callee: Callee,
    pub(super) parameters: Box<[Type]>,
    resolved: Cell<Option<Resolved>>,
    pub(super) plain: Cell<Plain>,
}

// SAFETY: only the owning runtime touches the cells, and one thread at a time has that runtime.
unsafe impl Send for Entry {}
// SAFETY: as above.
unsafe impl Sync for Entry {}

/// Code is freed only after its world has ended, so it is there while `world` is the newest.
#[derive(Clone, Copy)]
struct Resolved {
    world: World,
    /// The binding or root that holds the callee, and what it held. A variable changes without a
    /// new world, and a new object may get the address of an old one.
    holder: *const Option<Value>,
    callee: Value,
    callee_type: Type,
    instance: Instance,
    code: usize,
    result: Type,
}

type Frame = [MaybeUninit<u64>; 1 + MAX_WORDS];

impl Clone for Entry {
    fn clone(&self) -> Entry {
        let (callee, parameters) = (self.callee.clone(), self.parameters.clone());
        Entry {
            owner: self.owner,
            callee,
            parameters,
            resolved: Cell::new(None),
            plain: Plain::none(),
        }
    }
}

impl Runtime {
    /// A call that is resolved when it is first made.
    pub fn entry(&self, callee: Callee, parameters: &[Type]) -> Entry {
        let owner = self.roots.identity;
        Entry {
            owner,
            callee,
            parameters: parameters.into(),
            resolved: Cell::new(None),
            plain: Plain::none(),
        }
    }

    #[inline]
    pub fn owns_entry(&self, entry: &Entry) -> bool {
        entry.owner == self.roots.identity
    }

    /// Whether the call is this runtime's, and its code is there and up to date.
    #[inline(always)]
    pub fn is_ready(&self, entry: &Entry) -> bool {
        self.current(entry).is_some()
    }

    /// What the call calls at present.
    pub fn callee(&self, entry: &Entry) -> Result<Root, Failure> {
        self.entered(|| Ok(self.find_callee(entry)?.0))
    }

    /// Compiles the call now, and with `ahead` all that it calls directly too. Gives the type of
    /// its result, or `None` if no single method can take its arguments.
    pub fn prepare(&self, entry: &Entry, ahead: bool) -> Result<Option<Type>, Failure> {
        self.outcome(|| {
            if let Some(resolved) = self.resolve_entry(entry)? {
                if ahead {
                    self.compiling(|| self.compile_ahead(resolved.instance))?;
                }
                return Ok(Some(resolved.result));
            }
            let types = self.call_types(entry, self.find_callee(entry)?.0);
            let (world, is_exact) = (self.program.newest_world(), self.are_leaves(&types));
            Ok(self.compiling(|| {
                let found = lookup(self, &types, world);
                let is_possible = match &found.matches {
                    Some(_) if is_exact => found.certain().is_some(),
                    matches => matches.as_ref().is_none_or(|matches| !matches.is_empty()),
                };
                is_possible.then(|| infer::return_type(self, &types, world))
            }))
        })
    }

    /// Makes the call as a run of its own, unless it needs [`Runtime::call_entry`].
    #[inline(always)]
    pub fn call_at_once(
        &self,
        entry: &Entry,
        arguments: &[Word],
    ) -> Option<Result<Word, Box<Failure>>> {
        let resolved = self.current(entry)?;
        let mut frame: Frame = [MaybeUninit::uninit(); _];
        self.fill(&mut frame, entry, &resolved, arguments)?;
        let run = self.start_run()?;
        self.context.world.set(resolved.world);
        let caught = self.context.caught.get();
        // SAFETY: no run was using the stack, the code takes these words, and the caller's
        // arguments keep their objects alive.
        let result = unsafe {
            self.machine.enter_on(
                &self.stack,
                &self.context,
                resolved.code,
                frame.as_ptr() as usize,
            )
        };
        drop(run);
        Some(match result {
            // SAFETY: the code gives a result of this type.
            Some(result) => Ok(unsafe { self.result_word(resolved.result, result) }),
            None => Err(self.failure_of_call(caught)),
        })
    }

    /// Makes the call in the newest world, inside a run or not.
    pub fn call_entry(&self, entry: &Entry, arguments: &[Word]) -> Result<Word, Failure> {
        self.outcome(|| {
            self.poll()?;
            let mut frame: Frame = [MaybeUninit::uninit(); _];
            let resolved = self.resolve_entry(entry)?;
            let resolved =
                resolved.filter(|it| self.fill(&mut frame, entry, it, arguments).is_some());
            self.in_newest_world(|| {
                let Some(Resolved { code, result: ty, .. }) = resolved else {
                    let mut values = Values::from_slice(&[self.find_callee(entry)?.0]);
                    values.extend(arguments.iter().map(|word| self.word_value(word)));
                    return self.call_values(&values).map(|result| self.word(result));
                };
                // SAFETY: the code takes these words, which the collector sees on this stack, and
                // gives a result of this type.
                unsafe {
                    let result = self.machine.enter(&self.context, code, frame.as_ptr() as usize);
                    Ok(self.result_word(ty, result.ok_or_else(|| self.already_thrown())?))
                }
            })
        })
    }

    /// The entry's code, if it is this runtime's and still the right one.
    #[inline(always)]
    fn current(&self, entry: &Entry) -> Option<Resolved> {
        if !self.owns_entry(entry) {
            return None;
        }
        entry.resolved.get().filter(|resolved| {
            resolved.world == self.program.newest_world()
                // SAFETY: a binding lives as long as the runtime, and the entry holds the root.
                && unsafe { resolved.holder.read() } == Some(resolved.callee)
                && resolved.callee.ty() == resolved.callee_type
        })
    }

    /// Gives `None` unless the arguments have the very types that the code was compiled for.
    #[inline(always)]
    fn fill(
        &self,
        frame: &mut Frame,
        entry: &Entry,
        resolved: &Resolved,
        arguments: &[Word],
    ) -> Option<()> {
        let parameters = Some(&*entry.parameters).filter(|it| it.len() == arguments.len())?;
        frame[0].write(resolved.callee.address() as u64);
        for (at, argument) in arguments.iter().enumerate() {
            frame[1 + at].write(match *argument {
                Word::Bits(ty, bits) if ty == parameters[at] => masked(ty, bits),
                Word::Nothing if parameters[at] == Type::NOTHING => self.nothing().address() as u64,
                Word::Object(ref root) if parameters[at].primitive().is_none() => {
                    Some(self.unroot(root)).filter(|it| it.ty() == parameters[at])?.address() as u64
                }
                _ => return None,
            });
        }
        Some(())
    }

    /// # Safety
    /// `result` is the bits of a number of this type, or else the address of a value.
    #[inline(always)]
    unsafe fn result_word(&self, ty: Type, result: usize) -> Word {
        match ty {
            _ if ty.primitive().is_some() => Word::Bits(ty, result as u64),
            Type::NOTHING => Word::Nothing,
            // SAFETY: by the caller's promise.
            _ => self.word(unsafe { Value::from_address(result) }.expect("a value is not null")),
        }
    }

    #[cold]
    pub(super) fn failure_of_call(&self, caught: usize) -> Box<Failure> {
        self.context.caught.set(caught);
        Box::new(self.take_failure(self.already_thrown()))
    }

    fn find_callee(&self, entry: &Entry) -> Result<(Value, *const Option<Value>), Thrown> {
        assert!(self.owns_entry(entry), "the call belongs to another runtime");
        let path = match &entry.callee {
            Callee::Value(root) => return Ok((self.unroot(root), root.holder())),
            Callee::Global(path) => path,
        };
        let (module, name) = self.follow_path(path)?;
        let callee = self.get_global(module, name)?;
        let binding = self.resolve(module, name)?;
        Ok((callee, binding.map_or(std::ptr::null(), |it| it.value.as_ptr().cast_const())))
    }

    /// The module that all but the last name lead to from `Main`, and the last name.
    fn follow_path(&self, path: &[Symbol]) -> Result<(Module, Symbol), Thrown> {
        let (&name, modules) = path.split_last().ok_or_else(|| self.argument_error("no name"))?;
        let module = modules.iter().try_fold(Module::MAIN, |module, &name| {
            let found = self.get_global(module, name)?;
            found.as_module().ok_or_else(|| self.type_error("getglobal", Type::MODULE, found))
        })?;
        Ok((module, name))
    }

    /// As a host names a global.
    pub fn find_global(&self, path: &[Symbol]) -> Result<(Module, Symbol), Failure> {
        self.outcome(|| self.follow_path(path))
    }

    fn call_types(&self, entry: &Entry, callee: Value) -> Vec<Type> {
        [&[self.dispatch_type(callee)], &*entry.parameters].concat()
    }

    fn are_leaves(&self, types: &[Type]) -> bool {
        types.iter().all(|&ty| self.store.is_dispatch_leaf(ty))
    }

    /// `None` where the call must be dispatched on its values.
    fn resolve_entry(&self, entry: &Entry) -> Result<Option<Resolved>, Thrown> {
        if let Some(current) = self.current(entry) {
            return Ok(Some(current));
        }
        let (callee, holder) = self.find_callee(entry)?;
        let (types, world) = (self.call_types(entry, callee), self.program.newest_world());
        let is_direct = self.options.execution != Execution::Interpreted
            && entry.parameters.len() <= MAX_WORDS
            && !holder.is_null()
            && callee.bits().is_none()
            && self.are_leaves(&types);
        if !is_direct {
            return Ok(None);
        }
        self.compiling(|| {
            let found = lookup(self, &types, world);
            let Some(found) = found.certain() else { return Ok(None) };
            let instance = infer::specialize(self, found, &types, world);
            let result = self.program.instance(instance).return_type(&self.store);
            let code = self.compile_word_adapter(instance, &types, result)?;
            let callee_type = callee.ty();
            let resolved = Resolved { world, holder, callee, callee_type, instance, code, result };
            entry.resolved.set(Some(resolved));
            self.note_plain(entry, (callee, holder), code, result);
            Ok(Some(resolved))
        })
    }
}
