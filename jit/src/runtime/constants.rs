//! Between the compiler's constants and the heap's values.

use std::cell::{Cell, RefCell};

use hashbrown::{HashMap, HashSet};
use philia_ir::infer::is_constructible;
use philia_ir::{Const, Handle, Type};
use smallvec::SmallVec;

use super::Runtime;
use super::value::{HEADER_SIZE, Value};

/// A longer string stays in the heap, behind a handle.
const MAX_INTERNED_LENGTH: usize = 1024;

/// What the tables take for a symbol, besides two copies of its text.
const BYTES_PER_SYMBOL: usize = 100;

/// A constant's fields are followed this deep, unless it holds only bits.
const MAX_AGGREGATE_DEPTH: u32 = 6;

/// Shared parts can make a value exponentially large, so only this many fields are followed in all.
const MAX_FIELDS: usize = 1 << 16;

/// The objects that code may point at. Each singleton, type, symbol and module has one
/// object, so compiled code compares their addresses.
#[derive(Default)]
pub struct Constants {
    values: RefCell<HashMap<Const, Value>>,
    handles: RefCell<HashMap<Value, Handle>>,
    pinned: RefCell<Vec<Value>>,
    /// How many of `pinned` are old.
    marked: Cell<usize>,
    /// The handles that were made only for named constants, and that go with the last of those.
    named: RefCell<HashSet<Handle>>,
    /// A name has lost a constant that may hold one of `named`.
    may_have_orphans: Cell<bool>,
}

impl Constants {
    pub fn visit_roots(&self, is_major: bool, visit: impl FnMut(Value)) {
        let pinned = self.pinned.borrow();
        let marked = self.marked.replace(pinned.len());
        pinned[if is_major { 0 } else { marked }..].iter().copied().for_each(visit);
    }

    /// What a `Const::Object` with this handle stands for.
    pub fn object(&self, handle: Handle) -> Option<Value> {
        let object = *self.pinned.borrow().get(handle.index())?;
        (self.handles.borrow().get(&object) == Some(&handle)).then_some(object)
    }

    /// For an object that a user's IRCode names.
    pub fn keep(&self, handle: Handle) {
        self.named.borrow_mut().remove(&handle);
    }

    /// For IRCode that leaves the compiler, with whatever constants it has folded.
    pub fn keep_all(&self) {
        self.named.borrow_mut().clear();
    }

    pub fn note_unbound(&self, constant: Const) {
        if matches!(constant, Const::Object(..) | Const::Aggregate(_)) {
            self.may_have_orphans.set(true);
        }
    }

    fn pin(&self, value: Value) -> Handle {
        let mut pinned = self.pinned.borrow_mut();
        pinned.push(value);
        Handle::from_index(pinned.len() - 1)
    }
}

impl Runtime {
    /// The constant as a value, which may be a new object.
    pub(crate) fn value(&self, constant: Const) -> Value {
        match constant {
            Const::Bits(ty, bits) => self.box_bits(ty, bits),
            _ => self.pinned(constant),
        }
    }

    pub(crate) fn nothing(&self) -> Value {
        self.pinned(Const::NOTHING)
    }

    pub(crate) fn box_int(&self, value: i64) -> Value {
        self.box_bits(Type::INT64, value as u64)
    }

    pub(crate) fn box_bool(&self, value: bool) -> Value {
        self.box_bits(Type::BOOL, value.into())
    }

    pub(crate) fn box_type(&self, ty: Type) -> Value {
        self.pinned(Const::Type(ty))
    }

    pub(crate) fn box_symbol(&self, text: &str) -> Value {
        self.pinned(Const::Symbol(self.store.symbol(text)))
    }

    pub(crate) fn box_bits(&self, ty: Type, word: u64) -> Value {
        let object = self.allocate(ty, HEADER_SIZE + 8);
        // SAFETY: the object has room for the word, which is no reference.
        unsafe { object.write(HEADER_SIZE, word) };
        object
    }

    /// The constant as an object that is never freed.
    pub(crate) fn pinned(&self, constant: Const) -> Value {
        if let Some(&known) = self.constants.values.borrow().get(&constant) {
            return known;
        }
        let ty = self.store.type_of(constant);
        let value = match constant {
            Const::Object(_, handle) => return self.constants.pinned.borrow()[handle.index()],
            Const::Bits(_, bits) => self.box_bits(ty, bits),
            Const::Singleton(_) | Const::Instance(_) => self.box_bits(ty, 0),
            Const::Symbol(symbol) => {
                self.heap
                    .count_lasting(2 * self.store.symbol_text(symbol).len() + BYTES_PER_SYMBOL);
                self.box_bits(ty, symbol.index() as u64)
            }
            Const::Type(denoted) => self.box_bits(ty, denoted.index() as u64),
            Const::Module(module) => self.box_bits(ty, module.index() as u64),
            Const::String(text) => self.short_string(self.store.string_bytes(text)),
            Const::Aggregate(aggregate) => {
                let fields = self.store.aggregate_parts(aggregate).1;
                self.build_anew(
                    ty,
                    &fields.iter().map(|&field| self.value(field)).collect::<Vec<_>>(),
                )
            }
            _ => unreachable!("every kind of constant has a value"),
        };
        self.constants.pin(value);
        self.constants.values.borrow_mut().insert(constant, value);
        value
    }

    /// The value as a constant, which keeps it alive for good.
    pub(crate) fn constant(&self, value: Value) -> Const {
        self.constant_within(value, MAX_AGGREGATE_DEPTH, &mut 0, false)
    }

    /// The value as a constant, which keeps it alive while some name is bound to it.
    pub(super) fn named_constant(&self, value: Value) -> Const {
        self.constant_within(value, MAX_AGGREGATE_DEPTH, &mut 0, true)
    }

    /// Lets go of the objects that constants no longer name. No frame may exist.
    ///
    /// Code learns of such an object only by reading the name, so it has ended with the binding,
    /// or is called only by code that has. No handle is given out again.
    pub(super) fn release_orphans(&self) {
        let constants = &self.constants;
        if !constants.may_have_orphans.get() || self.has_old_worlds() {
            return;
        }
        constants.may_have_orphans.set(false);
        let mut orphans = constants.named.borrow().clone();
        for (.., constant) in self.globals.constants() {
            self.each_handle(constant, &mut |handle| _ = orphans.remove(&handle));
        }
        if orphans.is_empty() {
            return;
        }
        constants.named.borrow_mut().retain(|handle| !orphans.contains(handle));
        let mut released = HashSet::new();
        let mut handles = constants.handles.borrow_mut();
        released.extend(handles.extract_if(|_, it| orphans.contains(&*it)).map(|entry| entry.0));
        let holds_orphan = |&constant: &Const, _: &mut Value| {
            let mut holds = false;
            self.each_handle(constant, &mut |handle| holds |= orphans.contains(&handle));
            holds
        };
        released.extend(constants.values.borrow_mut().extract_if(holds_orphan).map(|it| it.1));
        let nothing = self.nothing();
        let mut pinned = constants.pinned.borrow_mut();
        pinned.iter_mut().filter(|it| released.contains(*it)).for_each(|it| *it = nothing);
    }

    fn each_handle(&self, constant: Const, visit: &mut dyn FnMut(Handle)) {
        let (mut pending, mut seen) =
            (SmallVec::<[Const; 8]>::from_slice(&[constant]), HashSet::new());
        while let Some(constant) = pending.pop() {
            match constant {
                Const::Object(_, handle) => visit(handle),
                Const::Aggregate(aggregate) if seen.insert(aggregate) => {
                    pending.extend_from_slice(self.store.aggregate_parts(aggregate).1);
                }
                _ => {}
            }
        }
    }

    /// The value as a constant, if that takes no storage.
    pub(crate) fn simple_constant(&self, value: Value) -> Option<Const> {
        let ty = value.ty();
        (value.bits().map(|bits| Const::Bits(ty, bits)))
            .or_else(|| value.as_symbol().map(Const::Symbol))
            .or_else(|| value.as_type().map(Const::Type))
            .or_else(|| value.as_module().map(Const::Module))
            .or_else(|| self.store.singleton(ty))
    }

    fn constant_within(
        &self,
        value: Value,
        depth: u32,
        followed: &mut usize,
        is_named: bool,
    ) -> Const {
        let (store, ty) = (&self.store, value.ty());
        if let Some(simple) = self.simple_constant(value) {
            return simple;
        }
        if let Some(bytes) = value.as_string().filter(|bytes| bytes.len() <= MAX_INTERNED_LENGTH) {
            return store.string(bytes);
        }
        if *followed < MAX_FIELDS
            && is_constructible(store, ty)
            && !store.is_mutable(ty)
            && (depth > 0 || store.is_bits(ty))
        {
            *followed += self.body(ty).fields.len();
            let field = |at| {
                Some(self.constant_within(
                    self.field(value, at)?,
                    depth.saturating_sub(1),
                    followed,
                    is_named,
                ))
            };
            let fields: Option<Vec<_>> = (0..self.body(ty).fields.len()).map(field).collect();
            if let Some(fields) = fields {
                return store.aggregate(ty, &fields);
            }
        }
        let mut handles = self.constants.handles.borrow_mut();
        let is_new = !handles.contains_key(&value);
        let handle = *handles.entry(value).or_insert_with(|| self.constants.pin(value));
        match (is_named, is_new) {
            (true, true) => _ = self.constants.named.borrow_mut().insert(handle),
            (true, false) => {}
            (false, _) => self.constants.keep(handle),
        }
        Const::Object(ty, handle)
    }
}
