//! The values that Rust code keeps alive.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Runtime;
use super::value::Value;

/// A value that stays alive while this handle does. Only its own runtime accepts it.
#[derive(Clone, Debug)]
pub struct Root(Arc<Held>);

#[derive(Debug)]
struct Held {
    value: Value,
    owner: u64,
}

// SAFETY: only the owning runtime follows the pointer, on whichever thread that is.
unsafe impl Send for Held {}
// SAFETY: as above.
unsafe impl Sync for Held {}

impl Root {
    /// The caller knows whose it is.
    pub(super) fn value(&self) -> Value {
        self.0.value
    }

    /// Where the value stands for as long as the root lives.
    pub(super) fn holder(&self) -> *const Option<Value> {
        (&raw const self.0.value).cast()
    }
}

pub struct Roots {
    held: RefCell<Vec<Root>>,
    /// No other runtime of the process has this number.
    pub identity: u64,
}

impl Default for Roots {
    fn default() -> Self {
        static RUNTIMES: AtomicU64 = AtomicU64::new(0);
        Roots { held: RefCell::default(), identity: RUNTIMES.fetch_add(1, Ordering::Relaxed) }
    }
}

impl Runtime {
    pub(crate) fn root(&self, value: Value) -> Root {
        let root = Root(Arc::new(Held { value, owner: self.roots.identity }));
        let mut held = self.roots.held.borrow_mut();
        if held.len() == held.capacity() {
            held.retain(|root| Arc::strong_count(&root.0) > 1);
            let length = held.len();
            held.reserve(length);
        }
        held.push(root.clone());
        root
    }

    /// Keeps the current exception alive. Gives the length that `frames` had.
    #[inline]
    pub(super) fn root_caught(&self) -> usize {
        let mut frames = self.frames.borrow_mut();
        // SAFETY: the word always holds a value.
        frames.extend(unsafe { Value::from_address(self.context.caught.get()) });
        frames.len() - 1
    }

    #[inline]
    pub fn owns(&self, root: &Root) -> bool {
        root.0.owner == self.roots.identity
    }

    /// Tells this runtime from every other of the process.
    pub fn identity(&self) -> u64 {
        self.roots.identity
    }

    #[inline]
    pub(crate) fn unroot(&self, root: &Root) -> Value {
        assert!(self.owns(root), "the value belongs to another runtime");
        root.0.value
    }

    /// A constant of this runtime's store, as a value.
    pub fn root_constant(&self, constant: philia_ir::Const) -> Root {
        self.root(self.value(constant))
    }

    /// A value as a constant of this runtime's store, which keeps it alive for good.
    pub fn to_constant(&self, root: &Root) -> philia_ir::Const {
        self.constant(self.unroot(root))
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
        held.retain(|root| Arc::strong_count(&root.0) > 1);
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
