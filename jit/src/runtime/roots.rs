//! The values that Rust code keeps alive.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::Runtime;
use super::value::Value;

/// A value that stays alive while this handle does. Only its own runtime accepts it.
#[derive(Clone, Debug)]
pub struct Root(Rc<Held>);

#[derive(Debug)]
struct Held {
    value: Value,
    owner: Rc<()>,
}

#[derive(Default)]
pub struct Roots {
    held: RefCell<Vec<Root>>,
    identity: Rc<()>,
}

impl Runtime {
    pub(crate) fn root(&self, value: Value) -> Root {
        let root = Root(Rc::new(Held { value, owner: self.roots.identity.clone() }));
        let mut held = self.roots.held.borrow_mut();
        if held.len() == held.capacity() {
            held.retain(|root| Rc::strong_count(&root.0) > 1);
        }
        held.push(root.clone());
        root
    }

    /// Roots the value in one of the context's words for exceptions.
    pub(super) fn root_word(&self, word: &Cell<usize>) -> Root {
        // SAFETY: those words always hold a value.
        self.root(unsafe { Value::from_address(word.get()) }.expect("it starts as `undef`"))
    }

    pub(crate) fn unroot(&self, root: &Root) -> Value {
        assert!(
            Rc::ptr_eq(&root.0.owner, &self.roots.identity),
            "the value belongs to another runtime"
        );
        root.0.value
    }

    /// A constant of this runtime's store, as a value.
    pub fn root_constant(&self, constant: philia_ir::Const) -> Root {
        self.root(self.value(constant))
    }

    /// A copy of the bytes, if the value is a `String`.
    pub fn string_bytes(&self, root: &Root) -> Option<Vec<u8>> {
        self.unroot(root).as_string().map(<[u8]>::to_vec)
    }

    /// The value's type, as it prints.
    pub fn type_name(&self, root: &Root) -> String {
        self.store.display(self.unroot(root).ty())
    }

    /// Keeps `values` alive while `work` runs.
    pub(crate) fn rooted<R>(&self, values: &[Value], work: impl FnOnce() -> R) -> R {
        let base = self.frames.borrow().len();
        self.frames.borrow_mut().extend_from_slice(values);
        let result = work();
        self.frames.borrow_mut().truncate(base);
        result
    }

    pub(super) fn visit_roots(&self, is_major: bool, mut visit: impl FnMut(Value)) {
        let mut held = self.roots.held.borrow_mut();
        held.retain(|root| Rc::strong_count(&root.0) > 1);
        held.iter().for_each(|root| visit(root.0.value));
        self.frames.borrow().iter().copied().for_each(&mut visit);
        for word in [&self.context.thrown, &self.context.caught] {
            // SAFETY: these words always hold a value.
            unsafe { Value::from_address(word.get()) }.into_iter().for_each(&mut visit);
        }
        self.globals.visit_roots(&mut visit);
        self.constants.visit_roots(is_major, visit);
    }
}
