//! What a host does with a runtime: makes and reads values, registers closures, and calls compiled
//! code with unboxed arguments.

use std::any::Any;
use std::rc::Rc;

use philia_ir::program::{Method, lookup};
use philia_ir::{
    Block, Const, IRCode, Instance, Location, Module, Op, Operand, Statement, Terminator, Type,
    infer,
};

use super::boxing::Words;
use super::errors::{Failure, Thrown};
use super::native::{Closure, Native};
use super::value::Value;
use super::{Execution, Root, Runtime, Values};

/// A value on its way between a host and a script.
#[derive(Clone, Debug)]
pub enum Word {
    /// A number, `Bool` or `Char`.
    Bits(Type, u64),
    Nothing,
    Object(Root),
}

/// A call that is resolved and compiled for its types. It follows redefinitions.
pub struct Entry {
    owner: u64,
    /// The leading arguments, which every call has.
    bound: Vec<Root>,
    /// The types of those, and then of the others.
    types: Box<[Type]>,
    result: Type,
    world: u64,
    code: Option<(Instance, usize)>,
}

impl Runtime {
    /// The value's type.
    pub fn type_of(&self, value: &Root) -> Type {
        self.unroot(value).ty()
    }

    /// The type that the value is, if it is one.
    pub fn as_type(&self, value: &Root) -> Option<Type> {
        self.unroot(value).as_type()
    }

    pub fn boxed(&self, word: Word) -> Root {
        match word {
            Word::Object(root) => root,
            word => self.root(self.word_value(&word)),
        }
    }

    pub fn unboxed(&self, value: &Root) -> Word {
        self.word(self.unroot(value))
    }

    pub(crate) fn word(&self, value: Value) -> Word {
        match value.bits() {
            Some(bits) => Word::Bits(value.ty(), bits),
            None if value.ty() == Type::NOTHING => Word::Nothing,
            None => Word::Object(self.root(value)),
        }
    }

    pub(crate) fn word_value(&self, word: &Word) -> Value {
        match *word {
            Word::Bits(ty, bits) => self.box_bits(ty, masked(ty, bits)),
            Word::Nothing => self.nothing(),
            Word::Object(ref root) => self.unroot(root),
        }
    }

    pub fn new_string(&self, bytes: &[u8]) -> Result<Root, Failure> {
        self.entered(|| self.string(&[bytes]))
    }

    /// Runs one opcode in the newest world.
    pub fn operate(&self, op: Op, operands: &[Word]) -> Result<Root, Failure> {
        self.entered(|| {
            if !op.arity().contains(&operands.len()) {
                return Err(self.argument_error("an opcode is given too few or too many operands"));
            }
            self.collect_if_due()?;
            let operands: Values = operands.iter().map(|word| self.word_value(word)).collect();
            self.in_newest_world(|| self.execute(op, &operands))
        })
    }

    /// A `Vector{element}` of these items.
    pub fn new_vector(&self, element: Type, items: Vec<Word>) -> Result<Root, Failure> {
        self.entered(|| {
            self.collect_if_due()?;
            let vector =
                self.array(self.new_array(self.vector_type(element)?, &[items.len() as i64])?)?;
            items
                .iter()
                .enumerate()
                .try_for_each(|(at, item)| vector.store(at, self.word_value(item)))?;
            Ok(vector.object)
        })
    }

    pub(crate) fn vector_type(&self, element: Type) -> Result<Type, Thrown> {
        let applied = (self.store.parameter(Const::int(1)))
            .and_then(|rank| self.store.apply(Type::ARRAY, &[element, rank]));
        applied.map_err(|error| self.malformed_type(error))
    }

    /// The elements of a tuple or an `Array`.
    pub fn items(&self, collection: &Root) -> Result<Vec<Word>, Failure> {
        self.outcome(|| {
            self.collect_if_due()?;
            Ok(self
                .spread(self.unroot(collection))?
                .into_iter()
                .map(|item| self.word(item))
                .collect())
        })
    }

    /// An object that owns `data`, of a type that was declared `Flavor::Opaque` outside `Core`.
    pub fn new_host_object(&self, ty: Type, data: Rc<dyn Any>) -> Root {
        let definition = self.store.name_of(ty).map(|name| self.store.definition(name));
        let is_host_type = definition.is_some_and(|it| {
            it.flavor == philia_ir::types::Flavor::Opaque && it.module != Module::CORE
        });
        assert!(is_host_type, "the type is not a host's");
        self.root(self.host_object(ty, data))
    }

    pub fn host_object_data<T: Any>(&self, object: &Root) -> Option<Rc<T>> {
        self.host_data(self.unroot(object))
    }

    /// Adds a method that hands its arguments to a Rust closure. `types` starts with the callee's,
    /// which the closure is not given.
    pub fn define_native_method(&self, name: &str, types: &[Type], result: Type, closure: Closure) {
        let (native, location) =
            (self.add_closure(&types[1..], result, closure), Location::default());
        let mut code = IRCode::new(self.store.symbol(name), types.len(), location);
        let arguments = (1..types.len() as u32).map(Operand::Argument);
        let call = Statement::new(
            Op::Native,
            [Const::Symbol(native).into()].into_iter().chain(arguments),
            location,
        );
        code[Block::ENTRY].terminator = Terminator::Return(code.push(Block::ENTRY, call).into());
        let method = Method::new(&self.store, types, &[], code, Box::new([]));
        self.on_stack(|| {
            self.program.define_method(self, method.expect("it has a parameter for each type"))
        });
    }

    /// Whether a call with these types, the callee's first, has a method; and if so what it gives.
    pub fn infer_call(&self, types: &[Type]) -> Option<Type> {
        self.on_stack(|| {
            let world = self.program.newest_world();
            let found = self.compiling(|| lookup(self, types, world));
            let is_possible = found.matches.as_ref().is_none_or(|matches| !matches.is_empty());
            is_possible.then(|| self.compiling(|| infer::return_type(self, types, world)))
        })
    }

    /// Prepares calls of `bound[0]`, with the rest of `bound` and then arguments of these types,
    /// that give a `result`. With `ahead`, all that it calls directly is compiled now too.
    pub fn prepare(
        &self,
        bound: Vec<Root>,
        parameters: &[Type],
        result: Type,
        ahead: bool,
    ) -> Result<Entry, Failure> {
        let leading = bound.iter().map(|root| self.dispatch_type(self.unroot(root)));
        let types = leading.chain(parameters.iter().copied()).collect();
        let mut entry =
            Entry { owner: self.roots.identity, bound, types, result, world: 0, code: None };
        self.outcome(|| {
            self.resolve_entry(&mut entry)?;
            match entry.code {
                Some((instance, _)) if ahead => self.compiling(|| self.compile_ahead(instance)),
                _ => Ok(()),
            }
        })?;
        Ok(entry)
    }

    /// Leaves `code` empty where the call must be dispatched on its values.
    #[cold]
    fn resolve_entry(&self, entry: &mut Entry) -> Result<(), Thrown> {
        let (store, world) = (&self.store, self.program.newest_world());
        entry.code = None;
        entry.world = world;
        if self.options.execution == Execution::Interpreted
            || !entry.types.iter().all(|&ty| store.is_dispatch_leaf(ty))
        {
            return Ok(());
        }
        self.compiling(|| {
            let found = lookup(self, &entry.types, world);
            let Some(found) = found.certain() else { return Ok(()) };
            let instance = infer::specialize(self, found, &entry.types, world);
            if store.is_subtype(self.program.instance(instance).return_type(store), entry.result) {
                entry.code = Some((
                    instance,
                    self.compile_word_adapter(instance, &entry.types, entry.result)?,
                ));
            }
            Ok(())
        })
    }

    #[inline]
    pub fn call_entry(&self, entry: &mut Entry, arguments: &[Word]) -> Result<Word, Failure> {
        assert!(entry.owner == self.roots.identity, "the call belongs to another runtime");
        self.outcome(|| {
            if entry.world != self.program.newest_world() {
                self.resolve_entry(entry)?;
            }
            self.in_newest_world(|| match entry.code {
                Some((_, code)) if entry.bound.len() + arguments.len() == entry.types.len() => {
                    self.call_words(entry, code, arguments)
                }
                _ => self.call_entry_dynamically(entry, arguments),
            })
        })
    }

    #[inline]
    fn call_words(&self, entry: &Entry, code: usize, arguments: &[Word]) -> Result<Word, Thrown> {
        // The adapter reads no word for a singleton, so only other bound values need an address.
        let mut words = Words::new();
        for (root, ty) in entry.bound.iter().zip(&entry.types) {
            let value = root.value();
            words.push(if ty.primitive().is_some() {
                value.bits().unwrap_or(0)
            } else {
                value.address() as u64
            });
        }
        for (argument, &ty) in arguments.iter().zip(&entry.types[entry.bound.len()..]) {
            words.push(match argument {
                Word::Bits(own, bits) if *own == ty => masked(ty, *bits),
                Word::Object(root) if ty.primitive().is_none() && self.unroot(root).ty() == ty => {
                    root.value().address() as u64
                }
                _ => return self.call_entry_dynamically(entry, arguments),
            });
        }
        // SAFETY: the code takes a word for each of these types, and the objects are rooted.
        let result = unsafe { self.machine.enter(&self.context, code, words.as_ptr() as usize) };
        let result = result.ok_or_else(|| self.already_thrown())?;
        Ok(match entry.result.primitive() {
            Some(_) => Word::Bits(entry.result, result as u64),
            // SAFETY: the code gives any other result boxed.
            None => self.word(unsafe { Value::from_address(result) }.expect("a value is not null")),
        })
    }

    #[cold]
    fn call_entry_dynamically(&self, entry: &Entry, arguments: &[Word]) -> Result<Word, Thrown> {
        let bound = entry.bound.iter().map(|root| self.unroot(root));
        let values: Values =
            bound.chain(arguments.iter().map(|word| self.word_value(word))).collect();
        let result = self.call_values(&values)?;
        self.expect("call", entry.result, result).map(|()| self.word(result))
    }

    /// Makes a registered native throw an `ErrorException` that says what was not granted.
    pub fn deny(&self, name: &str, permission: &'static str) {
        let name = self.store.symbol(name);
        if let Some(Native { signature, .. }) = self.find_native(name).copied() {
            let refuse = move |call: &super::Call| {
                Err(call.error(&format!("the host has not granted access to {permission}")))
            };
            let denied = self.add_closure(signature.parameters, signature.result, Box::new(refuse));
            let denied = self.find_native(denied).expect("it was just added");
            self.natives.borrow_mut().insert(name, denied);
        }
    }
}

/// Bits as a value of a primitive type holds them.
#[inline]
pub(super) fn masked(ty: Type, bits: u64) -> u64 {
    bits & (u64::MAX >> (64 - ty.primitive().expect("bits are a number's").bits))
}
