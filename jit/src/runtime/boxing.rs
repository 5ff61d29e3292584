//! Between boxed values and their shapes in registers and in memory.

use philia_ir::Type;
use smallvec::SmallVec;

use super::Runtime;
use super::layout::{Body, Form, Leaf, Shape};
use super::value::{HEADER_SIZE, Value};

/// A value's leaves, each in a word.
pub type Words = SmallVec<[u64; 16]>;

/// # Safety
/// `base` points at memory that has this leaf.
pub unsafe fn read_leaf(base: *const u8, leaf: &Leaf) -> u64 {
    // SAFETY: by the caller's promise.
    unsafe {
        let at = base.add(leaf.offset as usize);
        match leaf.scalar.size() {
            1 => at.read().into(),
            2 => at.cast::<u16>().read().into(),
            4 => at.cast::<u32>().read().into(),
            _ => at.cast::<u64>().read(),
        }
    }
}

/// # Safety
/// `base` points at memory that has these leaves, and the words are valid for them.
unsafe fn write_leaves(base: *mut u8, leaves: &[Leaf], words: &[u64]) {
    for (leaf, &word) in leaves.iter().zip(words) {
        // SAFETY: by the caller's promise.
        unsafe {
            let at = base.add(leaf.offset as usize);
            match leaf.scalar.size() {
                1 => at.write(word as u8),
                2 => at.cast::<u16>().write(word as u16),
                4 => at.cast::<u32>().write(word as u32),
                _ => at.cast::<u64>().write(word),
            }
        }
    }
}

impl Runtime {
    pub(crate) fn held(&self, ty: Type) -> &Shape {
        self.layouts.held(&self.store, ty)
    }

    pub(crate) fn stored(&self, ty: Type) -> &Shape {
        self.layouts.stored(&self.store, ty)
    }

    pub(crate) fn body(&self, ty: Type) -> &Body {
        self.layouts.body(&self.store, ty)
    }

    /// Boxes a value from its leaves. `None` if they are those of an unassigned place.
    ///
    /// # Safety
    /// `words` starts with the leaves of a value of this shape, or with zeros.
    pub(crate) unsafe fn box_words(&self, shape: &Shape, words: &[u64]) -> Option<Value> {
        // SAFETY: by the caller's promise, the references are objects or null and a tag is a member's.
        unsafe {
            match &shape.form {
                Form::Empty(only) => Some(self.value(*only)),
                Form::Boxed => Value::from_address(words[0] as usize),
                Form::Tagged(members) => {
                    self.box_words(self.held(members[words[0] as u8 as usize]), &words[1..])
                }
                Form::Inline if shape.first_reference().is_some_and(|at| words[at] == 0) => None,
                Form::Inline => {
                    let object = self.allocate(shape.ty, HEADER_SIZE + shape.size);
                    write_leaves(object.at(HEADER_SIZE), &shape.leaves, words);
                    Some(object)
                }
            }
        }
    }

    /// The leaves of a value, which must be of the shape's type.
    pub(crate) fn unbox(&self, shape: &Shape, value: Value) -> Words {
        match &shape.form {
            Form::Empty(_) => Words::new(),
            Form::Boxed => Words::from_slice(&[value.address() as u64]),
            Form::Inline => {
                assert_eq!(value.ty(), shape.ty, "a value has the type that was inferred");
                // SAFETY: an object's body has the leaves of its type's shape.
                shape
                    .leaves
                    .iter()
                    .map(|leaf| unsafe { read_leaf(value.at(HEADER_SIZE), leaf) })
                    .collect()
            }
            Form::Tagged(members) => {
                let tag = (members.iter().position(|&member| member == value.ty()))
                    .or_else(|| members.iter().position(|&member| self.isa(value, member)))
                    .expect("a value has the type that was inferred");
                let mut words = self.unbox(self.held(members[tag]), value);
                words.insert(0, tag as u64);
                words.resize(shape.leaves.len(), 0);
                words
            }
        }
    }

    /// # Safety
    /// `place` is a field or element of this shape.
    pub(crate) unsafe fn load(&self, shape: &Shape, place: *const u8) -> Option<Value> {
        // SAFETY: by the caller's promise.
        unsafe {
            let words: Words = shape.leaves.iter().map(|leaf| read_leaf(place, leaf)).collect();
            self.box_words(shape, &words)
        }
    }

    /// # Safety
    /// `place` is a field or element of this shape in `owner`, and `value` is of the shape's type.
    pub(crate) unsafe fn store_in(
        &self,
        shape: &Shape,
        owner: Value,
        place: *mut u8,
        value: Value,
    ) {
        // SAFETY: by the caller's promise.
        unsafe { write_leaves(place, &shape.leaves, &self.unbox(shape, value)) };
        if shape.first_reference().is_some() {
            self.heap.write_barrier(owner);
        }
    }
}
