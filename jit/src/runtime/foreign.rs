//! Heap objects that own a Rust value, which is dropped when the object is collected.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use hashbrown::HashMap;
use philia_ir::Type;

use super::Runtime;
use super::value::{HEADER_SIZE, Value};

/// What a Rust value is taken to weigh, so that making many of them brings on a collection.
const ASSUMED_WEIGHT: usize = 256;

#[derive(Default)]
pub struct Foreign {
    owned: RefCell<HashMap<Value, Rc<dyn Any>>>,
}

impl Foreign {
    /// Takes out the values of the objects that have not survived. They are to be dropped only
    /// when the collection is over.
    pub fn take_dead(&self, is_live: impl Fn(Value) -> bool) -> Vec<Rc<dyn Any>> {
        let mut owned = self.owned.borrow_mut();
        owned.extract_if(|&object, _| !is_live(object)).map(|(_, data)| data).collect()
    }
}

impl Runtime {
    /// A new object of a type that was declared `Flavor::Opaque`.
    pub(crate) fn host_object(&self, ty: Type, data: Rc<dyn Any>) -> Value {
        let object = self.allocate(ty, HEADER_SIZE + 8);
        self.attach(object, data);
        object
    }

    /// Ties a Rust value to the life of any object that has identity.
    pub(crate) fn attach(&self, object: Value, data: Rc<dyn Any>) {
        self.heap.count(ASSUMED_WEIGHT + size_of_val(&*data));
        let replaced = self.foreign.owned.borrow_mut().insert(object, data);
        drop(replaced);
    }

    pub(crate) fn host_data<T: Any>(&self, object: Value) -> Option<Rc<T>> {
        self.foreign.owned.borrow().get(&object)?.clone().downcast().ok()
    }
}
