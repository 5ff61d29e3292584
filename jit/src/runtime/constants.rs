//! Between the compiler's constants and the heap's values.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;
use philia_ir::infer::is_constructible;
use philia_ir::{Const, Handle, Type};

use super::Runtime;
use super::value::{HEADER_SIZE, Value};

/// A longer string stays in the heap, behind a handle.
const MAX_INTERNED_LENGTH: usize = 1024;

/// What the tables take for a symbol, besides two copies of its text.
const BYTES_PER_SYMBOL: usize = 100;

/// A constant's fields are followed this deep, unless it holds only bits.
const MAX_AGGREGATE_DEPTH: u32 = 6;

/// The objects that live as long as the runtime. Each singleton, type, symbol and module has one
/// object, so compiled code compares their addresses.
#[derive(Default)]
pub struct Constants {
    values: RefCell<HashMap<Const, Value>>,
    handles: RefCell<HashMap<Value, Handle>>,
    pinned: RefCell<Vec<Value>>,
    /// How many of `pinned` are old.
    marked: Cell<usize>,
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
        };
        self.constants.pin(value);
        self.constants.values.borrow_mut().insert(constant, value);
        value
    }

    /// The value as a constant, which keeps it alive for good.
    pub(crate) fn constant(&self, value: Value) -> Const {
        self.constant_within(value, MAX_AGGREGATE_DEPTH)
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

    fn constant_within(&self, value: Value, depth: u32) -> Const {
        let (store, ty) = (&self.store, value.ty());
        if let Some(simple) = self.simple_constant(value) {
            return simple;
        }
        if let Some(bytes) = value.as_string().filter(|bytes| bytes.len() <= MAX_INTERNED_LENGTH) {
            return store.string(bytes);
        }
        if is_constructible(store, ty) && !store.is_mutable(ty) && (depth > 0 || store.is_bits(ty))
        {
            let field =
                |at| Some(self.constant_within(self.field(value, at)?, depth.saturating_sub(1)));
            let fields: Option<Vec<_>> = (0..self.body(ty).fields.len()).map(field).collect();
            if let Some(fields) = fields {
                return store.aggregate(ty, &fields);
            }
        }
        let mut handles = self.constants.handles.borrow_mut();
        Const::Object(ty, *handles.entry(value).or_insert_with(|| self.constants.pin(value)))
    }
}
