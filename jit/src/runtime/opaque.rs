//! Opaque closures: IRCode that is compiled by itself, and runs in the world it was made in.
//!
//! A closure is no method and no instance, so the program keeps nothing of it. Its one piece of
//! code takes its arguments as words, and is freed soon after the last handle to it is dropped.

use std::cell::{Cell, RefCell};
use std::sync::{Arc, Weak};

use hashbrown::HashMap;
use philia_ir::passes::{Level, Pipeline};
use philia_ir::program::{Overlay, World};
use philia_ir::{Const, IRCode, Type};
use smallvec::SmallVec;

use super::compile::Owner;
use super::embedding::{Word, masked};
use super::errors::{Failure, Thrown};
use super::value::Value;
use super::{Execution, Root, Runtime, Values};
use crate::interpreter::interpret;
use crate::machine::Effort;
use crate::select::Convention;

/// The table is searched for dropped closures when it has doubled, and has this many.
const LEAST_SEARCHED: usize = 32;

/// How [`Runtime::opaque_closure`] makes a closure. By default it captures nothing, and is
/// optimised at the runtime's level.
#[derive(Clone, Default)]
pub struct ClosureOptions {
    captures: Vec<Root>,
    pipeline: Option<Pipeline>,
    overlay: Option<Overlay>,
}

impl ClosureOptions {
    /// Adds a captured value. The code gets the tuple of them as `_1`.
    pub fn capture(mut self, value: Root) -> Self {
        self.captures.push(value);
        self
    }

    /// Runs the standard passes of this level. [`Level::O0`] only infers.
    pub fn optimize(self, level: Level) -> Self {
        self.pipeline(Pipeline::standard(level))
    }

    /// Runs these passes, and then inference if the last of them leaves the code untyped.
    pub fn pipeline(self, pipeline: Pipeline) -> Self {
        ClosureOptions { pipeline: Some(pipeline), ..self }
    }

    /// Compiles the code, and everything that it calls, under `overlay`.
    pub fn overlay(self, overlay: Overlay) -> Self {
        ClosureOptions { overlay: Some(overlay), ..self }
    }
}

/// A callable that was made from IRCode. Only its own runtime accepts it.
#[derive(Clone)]
pub struct OpaqueClosure {
    body: Arc<Body>,
    /// What the code gets as `_1`.
    own: Root,
}

impl OpaqueClosure {
    /// The types of the arguments that it takes.
    pub fn parameters(&self) -> &[Type] {
        &self.body.parameters[1..]
    }

    /// The type that inference found for its result.
    pub fn result(&self) -> Type {
        self.body.result
    }
}

/// A closure's code, which closures with other captures of the same types can share.
pub(super) struct Body {
    pub parameters: Vec<Type>,
    pub result: Type,
    world: World,
    code: Runnable,
}

enum Runnable {
    Compiled(usize),
    Interpreted(Box<IRCode>),
}

/// What must outlast a closure, or be freed after it.
struct Record {
    body: Weak<Body>,
    world: World,
    entry: Option<usize>,
    file: u32,
}

#[derive(Default)]
pub(super) struct Table {
    records: RefCell<Vec<Record>>,
    survivors: Cell<usize>,
    shared: RefCell<HashMap<SharingKey, Weak<Body>>>,
}

/// The type of a closure, the type of its `_1`, and its world.
type SharingKey = (Type, Type, World);

impl Table {
    pub fn worlds(&self) -> Vec<World> {
        self.records.borrow().iter().map(|record| record.world).collect()
    }

    pub fn files(&self) -> Vec<u32> {
        self.records.borrow().iter().map(|record| record.file).collect()
    }
}

impl Runtime {
    /// Verifies `code`, infers what it leaves untyped, and compiles it. Invalid code is an
    /// `ArgumentError` that names the statement and the rule.
    ///
    /// The closure keeps to the methods that exist now. `_1` is the tuple of its captures; if it
    /// is declared as no tuple, it is the only capture, or else the only value of its type.
    pub fn opaque_closure(
        &self,
        mut code: IRCode,
        options: &ClosureOptions,
    ) -> Result<OpaqueClosure, Failure> {
        self.outcome(|| {
            self.collect_if_due()?;
            if !options.captures.iter().all(|capture| self.owns(capture)) {
                return Err(self.argument_error("a captured value belongs to another runtime"));
            }
            self.note_unknown_code();
            let captures: Values = options.captures.iter().map(|it| self.unroot(it)).collect();
            let own = self.root(self.bind_captures(&mut code, &captures)?);
            let (pipeline, overlay) = (options.pipeline.as_ref(), options.overlay.as_ref());
            let body = self.closure_body(code, self.program.newest_world(), pipeline, overlay)?;
            Ok(OpaqueClosure { body, own })
        })
    }

    /// The closure as a value that scripts can call, of the library's type `head{A,R}`.
    #[doc(hidden)]
    pub fn closure_value(&self, closure: &OpaqueClosure, head: Type) -> Result<Root, Failure> {
        self.entered(|| {
            self.closure_object(head, closure.body.clone(), self.unroot(&closure.own), false)
        })
    }

    /// Calls a closure. An argument of the wrong type is a `TypeError`, and the wrong number of
    /// them a `MethodError`.
    #[inline]
    pub fn call_closure(
        &self,
        closure: &OpaqueClosure,
        arguments: &[Word],
    ) -> Result<Word, Failure> {
        self.outcome(|| {
            let is_own = |word: &Word| !matches!(word, Word::Object(root) if !self.owns(root));
            if !self.owns(&closure.own) || !arguments.iter().all(is_own) {
                return Err(
                    self.argument_error("the closure or an argument belongs to another runtime")
                );
            }
            let (body, own) = (&*closure.body, closure.own.value());
            match (&body.code, self.unboxed_arguments(body, own, arguments)) {
                (&Runnable::Compiled(entry), Some(words)) => {
                    // SAFETY: there is a word of the right type for each parameter, and the
                    // objects are roots.
                    let result = unsafe { self.enter_closure(body, entry, &words)? };
                    Ok(result.map_or_else(|bits| Word::Bits(body.result, bits), |it| self.word(it)))
                }
                _ => {
                    self.collect_if_due()?;
                    let arguments = arguments.iter().map(|word| self.word_value(word));
                    let values: Values = [own].into_iter().chain(arguments).collect();
                    self.run_closure(body, &values).map(|result| self.word(result))
                }
            }
        })
    }

    /// The words of a call that needs neither boxing nor subtyping.
    #[inline]
    fn unboxed_arguments(
        &self,
        body: &Body,
        own: Value,
        arguments: &[Word],
    ) -> Option<SmallVec<[u64; 8]>> {
        let mut words = SmallVec::from_slice(&[as_word(own, body.parameters[0])]);
        for (argument, &ty) in arguments.iter().zip(&body.parameters[1..]) {
            words.push(match argument {
                Word::Bits(own, bits) if *own == ty => masked(ty, *bits),
                Word::Object(root) if root.value().ty() == ty => as_word(root.value(), ty),
                _ => return None,
            });
        }
        (arguments.len() + 1 == body.parameters.len()).then_some(words)
    }

    /// Gives the value of `_1`, and makes its type the parameter's.
    pub(super) fn bind_captures(
        &self,
        code: &mut IRCode,
        captures: &[Value],
    ) -> Result<Value, Thrown> {
        let tuple = self.tuple(captures)?;
        // Code that has no valid `_1` is refused when it is verified.
        let is_valid = |&it: &&Type| self.store.has_type(*it) && self.store.is_type(*it);
        let Some(&declared) = code.parameters.first().filter(is_valid) else {
            return Ok(tuple);
        };
        let own = match (captures, self.store.singleton(declared)) {
            _ if self.isa(tuple, declared) => tuple,
            (&[only], _) if self.isa(only, declared) => only,
            ([], Some(only)) => self.value(only),
            // The function that the code came from is a constant in it, so `_1` is free.
            (_, Some(Const::Singleton(_))) if !code.uses_itself() => tuple,
            _ => {
                let [declared, got] =
                    [code.parameters[0], tuple.ty()].map(|ty| self.store.display(ty));
                return Err(
                    self.invalid_ir(format!("_1 is a {declared}, but the captures are a {got}"))
                );
            }
        };
        code.parameters[0] = self.dispatch_type(own);
        Ok(own)
    }

    pub(super) fn shared_closure_body(
        &self,
        key: SharingKey,
        make: impl FnOnce() -> Result<Arc<Body>, Thrown>,
    ) -> Result<Arc<Body>, Thrown> {
        if let Some(known) = self.opaque.shared.borrow().get(&key).and_then(Weak::upgrade) {
            return Ok(known);
        }
        make().inspect(|body| _ = self.opaque.shared.borrow_mut().insert(key, Arc::downgrade(body)))
    }

    pub(super) fn closure_body(
        &self,
        code: IRCode,
        world: World,
        pipeline: Option<&Pipeline>,
        overlay: Option<&Overlay>,
    ) -> Result<Arc<Body>, Thrown> {
        if self.opaque.records.borrow().len() >= LEAST_SEARCHED.max(2 * self.opaque.survivors.get())
        {
            self.free_dropped_closures();
        }
        let file = code.location.file;
        let body =
            Arc::new(self.compiling(|| self.compile_closure(code, world, pipeline, overlay))?);
        let entry = if let Runnable::Compiled(entry) = body.code { Some(entry) } else { None };
        let record = Record { body: Arc::downgrade(&body), world: body.world, entry, file };
        self.opaque.records.borrow_mut().push(record);
        Ok(body)
    }

    fn compile_closure(
        &self,
        mut code: IRCode,
        mut world: World,
        pipeline: Option<&Pipeline>,
        overlay: Option<&Overlay>,
    ) -> Result<Body, Thrown> {
        let (level, own) = (self.level(), code.parameters.first().copied());
        if let Some(overlay) = overlay {
            if !overlay.is_valid(self) {
                return Err(self.argument_error("an override names two functions or types"));
            }
            code.check(self).map_err(|error| self.invalid_ir(error))?;
            overlay.transform(self, &mut code).map_err(|error| self.pipeline_error(error))?;
            world = self.program.add_overlay(overlay.clone());
            self.program.count_garbage(1);
        }
        let standard = Pipeline::standard(level);
        let (pipeline, failed) =
            (pipeline.unwrap_or(&standard), |error| self.pipeline_error(error));
        let (untyped, mut typed) = if self.options.execution == Execution::Interpreted {
            let code = pipeline.only_custom().admit(self, code, world, level).map_err(failed)?;
            (
                Some(Box::new(code.clone())),
                standard.prepare(self, code, world, level).map_err(failed)?,
            )
        } else {
            (None, pipeline.prepare(self, code, world, level).map_err(failed)?)
        };
        self.refuse_static_parameters(&typed)?;
        self.declare_assigned_globals(&typed);
        if own.is_none_or(|own| !self.store.is_subtype(own, typed.parameters[0])) {
            return Err(self.invalid_ir("a pass has changed the type of _1"));
        }
        // The frame is the way back to Rust, so no callee can take its place.
        typed.statements.iter_mut().for_each(|statement| statement.is_tail = false);
        let code = match untyped {
            Some(code) => Runnable::Interpreted(code),
            None => {
                let owner = Owner::Closure(typed.name, std::mem::take(&mut typed.inlined));
                let effort = if pipeline.is_optimizing() { Effort::Full } else { Effort::Quick };
                Runnable::Compiled(self.assemble(&typed, owner, Convention::Words, effort)?)
            }
        };
        Ok(Body { parameters: typed.parameters, result: typed.return_type, world, code })
    }

    /// A call holds its closure, so no frame is in the code of one that was dropped.
    pub(super) fn free_dropped_closures(&self) {
        let mut records = self.opaque.records.borrow_mut();
        for record in records.extract_if(.., |record| record.body.strong_count() == 0) {
            let code = record.entry.and_then(|entry| self.code.remove_at(entry));
            code.into_iter().for_each(|code| self.machine.free(code));
        }
        self.opaque.survivors.set(records.len());
        self.opaque.shared.borrow_mut().retain(|_, body| body.strong_count() > 0);
    }

    /// How many closures have code that is not freed yet.
    #[doc(hidden)]
    pub fn closure_count(&self) -> usize {
        self.opaque.records.borrow().len()
    }

    /// Checks the values, of which the first is for `_1`, and runs the code.
    pub(super) fn run_closure(&self, body: &Body, values: &[Value]) -> Result<Value, Thrown> {
        if values.len() != body.parameters.len() {
            return Err(self.method_error(values));
        }
        for (&value, &ty) in values.iter().zip(&body.parameters) {
            self.expect("opaque closure", ty, value)?;
        }
        match body.code {
            Runnable::Interpreted(ref code) => {
                self.in_world(body.world, || interpret(self, code, values, &[])?.finish(self))
            }
            Runnable::Compiled(entry) => {
                let words = values.iter().zip(&body.parameters).map(|(&it, &ty)| as_word(it, ty));
                let words: SmallVec<[u64; 8]> = words.collect();
                // SAFETY: the values were checked, and are roots meanwhile.
                let result =
                    self.rooted(values, || unsafe { self.enter_closure(body, entry, &words) })?;
                Ok(result.unwrap_or_else(|bits| self.box_bits(body.result, bits)))
            }
        }
    }

    /// Runs code that takes and gives numbers, on as many of `bits` as it has arguments.
    pub(super) fn run_closure_on_numbers(
        &self,
        body: &Body,
        own: Value,
        bits: &[u64],
    ) -> Result<u64, Thrown> {
        let (arguments, is_number) = (&body.parameters[1..], |ty: &Type| ty.primitive().is_some());
        let refusal = || self.argument_error("the closure does not take and give only numbers");
        if arguments.len() > bits.len() || !arguments.iter().all(is_number) {
            return Err(refusal());
        }
        let numbers = arguments.iter().zip(bits).map(|(&ty, &bits)| (ty, masked(ty, bits)));
        let result = match body.code {
            Runnable::Compiled(entry) if own.ty() == body.parameters[0] => {
                let mut words = SmallVec::<[u64; 8]>::from_slice(&[as_word(own, own.ty())]);
                words.extend(numbers.map(|(_, bits)| bits));
                // SAFETY: each word suits its parameter, and the collector sees them on this stack.
                match unsafe { self.enter_closure(body, entry, &words)? } {
                    Ok(object) => object,
                    Err(bits) => return Ok(bits),
                }
            }
            _ => {
                let boxed = numbers.map(|(ty, bits)| self.box_bits(ty, bits));
                self.run_closure(body, &[own].into_iter().chain(boxed).collect::<Values>())?
            }
        };
        result.bits().ok_or_else(refusal)
    }

    /// Gives an object, or else the bits of a number.
    ///
    /// # Safety
    /// `entry` is the body's, and `words` has the bits or the live object for each parameter.
    #[inline]
    unsafe fn enter_closure(
        &self,
        body: &Body,
        entry: usize,
        words: &[u64],
    ) -> Result<Result<Value, u64>, Thrown> {
        self.poll()?;
        // SAFETY: by the caller's promise.
        let enter = || unsafe { self.machine.enter(&self.context, entry, words.as_ptr() as usize) };
        let result = self.in_world(body.world, enter).ok_or_else(|| self.already_thrown())?;
        Ok(match body.result.primitive() {
            Some(_) => Err(masked(body.result, result as u64)),
            // SAFETY: the code gives any other result boxed.
            None => Ok(unsafe { Value::from_address(result) }.expect("a value is not null")),
        })
    }

    #[inline]
    fn in_world<R>(&self, world: World, work: impl FnOnce() -> R) -> R {
        let outer = self.context.world.replace(world);
        let result = work();
        self.context.world.set(outer);
        result
    }
}

#[inline]
fn as_word(value: Value, parameter: Type) -> u64 {
    parameter.primitive().and_then(|_| value.bits()).unwrap_or(value.address() as u64)
}
