//! Heap objects that own a Rust value, which is dropped when the object is collected.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::{HashMap, HashSet};
use philia_ir::types::{Fields, Flavor};
use philia_ir::{Const, Symbol, Type};

use super::loans::HostCell;
use super::value::{HEADER_SIZE, Value};
use super::{Failure, Root, Runtime};

/// What a Rust value is taken to weigh, so that making many of them brings on a collection.
const ASSUMED_WEIGHT: usize = 256;

#[derive(Default)]
pub struct Foreign {
    owned: RefCell<HashMap<Value, Rc<dyn Any>>>,
    /// The bytes outside the heap that count as an object's.
    weights: RefCell<HashMap<Value, usize>>,
    host_types: RefCell<HashSet<Type>>,
}

impl Foreign {
    /// Takes out the values of the objects that have not survived. They are to be dropped only
    /// when the collection is over.
    pub fn take_dead(&self, is_live: impl Fn(Value) -> bool) -> Vec<Rc<dyn Any>> {
        self.weights.borrow_mut().retain(|&object, _| is_live(object));
        let mut owned = self.owned.borrow_mut();
        owned.extract_if(|&object, _| !is_live(object)).map(|(_, data)| data).collect()
    }

    pub fn weight(&self) -> usize {
        self.weights.borrow().values().sum()
    }
}

impl Runtime {
    /// Ties a Rust value to the life of any object that has identity.
    pub(crate) fn attach(&self, object: Value, data: Rc<dyn Any>) {
        self.heap.count(ASSUMED_WEIGHT + size_of_val(&*data));
        let replaced = self.foreign.owned.borrow_mut().insert(object, data);
        drop(replaced);
    }

    /// Counts memory outside the heap towards its limit, for as long as `object` lives.
    pub(crate) fn add_weight(&self, object: Value, bytes: usize) {
        self.heap.count(bytes);
        *self.foreign.weights.borrow_mut().entry(object).or_default() += bytes;
    }

    pub(crate) fn host_data<T: Any>(&self, object: Value) -> Option<Rc<T>> {
        self.foreign.owned.borrow().get(&object)?.clone().downcast().ok()
    }
}

/// Where an object of a host's type points at its cell, which spares a call the table.
const CELL: u32 = HEADER_SIZE;

impl Runtime {
    /// A new type whose objects only the host makes.
    pub fn declare_host_type(&self, name: Symbol) -> Type {
        let module = self.prelude();
        let declared = self.store.declare(name, module, Flavor::Opaque, &[]);
        self.store.set_fields(declared, Fields::default());
        let ty = self.store.definition(declared).wrapper();
        self.share(name, Const::Type(ty));
        self.foreign.host_types.borrow_mut().insert(ty);
        ty
    }

    pub fn is_host_type(&self, ty: Type) -> bool {
        self.foreign.host_types.borrow().contains(&ty)
    }

    pub fn new_host_object<T: Any + Send>(&self, ty: Type, value: T) -> Result<Root, Failure> {
        self.new_host_cell(ty, Rc::new(HostCell::owning(value)))
    }

    pub(super) fn new_host_cell(&self, ty: Type, cell: Rc<dyn Any>) -> Result<Root, Failure> {
        assert!(self.is_host_type(ty), "the type is a host's");
        self.entered(|| {
            self.collect_if_due()?;
            let object = self.allocate(ty, CELL + size_of::<*const dyn Any>() as u32);
            // SAFETY: the object has room for the pointer.
            unsafe { object.write(CELL, Rc::as_ptr(&cell)) };
            self.attach(object, cell);
            Ok(object)
        })
    }

    /// What an object holds, if that is a host's `T`.
    pub fn host_cell<'a, T: Any>(&'a self, object: &'a Root) -> Option<&'a HostCell<T>> {
        // SAFETY: the root keeps the object alive.
        unsafe { self.cell_of(self.unroot(object)) }
    }

    /// # Safety
    /// The object stays alive while the result is used.
    #[inline]
    pub(super) unsafe fn cell_of<T: Any>(&self, object: Value) -> Option<&HostCell<T>> {
        // SAFETY: such an object points at the cell that is attached to it.
        let cell = self
            .is_host_type(object.ty())
            .then(|| unsafe { &*object.read::<*const dyn Any>(CELL) });
        cell?.downcast_ref()
    }
}
