//! From one shape to another: boxing, unboxing, and the tags of unions.

use philia_ir::{Const, Type};

use super::Selector;
use super::builder::{Part, Parts, Test};
use crate::machine::ir::{Inst, RegClass};
use crate::runtime::heap::size_class;
use crate::runtime::layout::{Form, Leaf, Shape};
use crate::runtime::value::HEADER_SIZE;

pub fn zeros(shape: &Shape) -> Parts {
    Parts::from_elem(Part::Imm(0), shape.leaves.len())
}

impl Selector<'_> {
    /// The value is known to be of both types. If no value is, the code is never reached.
    pub(super) fn convert(&mut self, mut parts: Parts, from: &Shape, to: &Shape) -> Parts {
        if !self.has_loops || from.ty == to.ty || self.runtime.store.is_subtype(from.ty, to.ty) {
            return self.reshape(parts, from, to);
        }
        if from.form == Form::Boxed {
            self.mark_narrowed(&mut parts, from);
            return self.reshape(parts, from, to);
        }
        let mut parts = self.reshape(parts, from, to);
        self.mark_narrowed(&mut parts, to);
        parts
    }

    /// Keeps loads through these references from being moved above what has been tested so far.
    pub(super) fn mark_narrowed(&mut self, parts: &mut [Part], shape: &Shape) {
        for (part, leaf) in parts.iter_mut().zip(&shape.leaves) {
            if self.has_loops && leaf.is_reference {
                *part = self.out.narrowed(*part);
            }
        }
    }

    fn reshape(&mut self, parts: Parts, from: &Shape, to: &Shape) -> Parts {
        let store = &self.runtime.store;
        match (&from.form, &to.form) {
            (a, b) if from.ty == to.ty && a == b => parts,
            (Form::Boxed, Form::Boxed) => parts,
            (_, Form::Empty(_)) => Parts::new(),
            (Form::Empty(only), Form::Boxed) => self.constant_as(*only, to),
            (Form::Inline, Form::Boxed) => Parts::from_slice(&[self.box_inline(&parts, from)]),
            (Form::Boxed, Form::Inline) => {
                let address = self.out.field(parts[0], to.ty, HEADER_SIZE);
                self.out.load_all(to, address)
            }
            (Form::Tagged(members), _) => {
                let mut cases: Vec<_> = members.iter().copied().enumerate().collect();
                cases.retain(|&(_, member)| self.may_overlap(member, to.ty));
                self.switch(
                    &cases,
                    to,
                    |this, (tag, _)| this.out.is_equal(parts[0], Part::Imm(tag as u64)),
                    |this, (_, member)| {
                        let shape = this.held(member);
                        let payload = shape.leaves.iter().zip(&parts[1..]);
                        let payload = payload
                            .map(|(leaf, &word)| this.out.with_bits(word, leaf.scalar))
                            .collect();
                        this.convert(payload, shape, to)
                    },
                )
            }
            (_, Form::Tagged(members)) => {
                let mut cases: Vec<_> = members.iter().copied().enumerate().collect();
                match cases.iter().find(|&&(_, member)| store.is_subtype(from.ty, member)) {
                    Some(&only) => cases = vec![only],
                    None => cases.retain(|&(_, member)| {
                        from.form == Form::Boxed && self.may_overlap(member, from.ty)
                    }),
                }
                self.switch(
                    &cases,
                    to,
                    |this, (_, member)| this.object_is(parts[0], member),
                    |this, (tag, member)| {
                        let shape = this.held(member);
                        let payload = this.convert(parts.clone(), from, shape);
                        let mut tagged = zeros(to);
                        tagged[0] = Part::Imm(tag as u64);
                        for (at, (leaf, part)) in shape.leaves.iter().zip(payload).enumerate() {
                            tagged[at + 1] = this.out.bits_of(part, leaf.scalar);
                        }
                        tagged
                    },
                )
            }
            (Form::Empty(_) | Form::Inline, Form::Inline) => zeros(to),
        }
    }

    pub(super) fn may_overlap(&self, a: Type, b: Type) -> bool {
        let store = &self.runtime.store;
        store.is_subtype(a, b)
            || (!store.is_dispatch_leaf(a) && store.intersect(a, b) != Type::BOTTOM)
    }

    /// The result of the first case whose test holds. The last is not tested.
    pub(super) fn switch<C: Copy>(
        &mut self,
        cases: &[C],
        shape: &Shape,
        mut test: impl FnMut(&mut Self, C) -> Test,
        mut body: impl FnMut(&mut Self, C) -> Parts,
    ) -> Parts {
        let Some((&last, tested)) = cases.split_last() else { return zeros(shape) };
        if tested.is_empty() {
            return body(self, last);
        }
        let merge = self.out.add_sibling();
        for &case in tested {
            let (holds, otherwise) = (test(self, case), self.out.add_sibling());
            self.out.continue_if(holds, otherwise);
            let parts = body(self, case);
            self.out.jump_with(merge, &parts, shape);
            self.out.switch_to(otherwise);
        }
        let parts = body(self, last);
        self.out.jump_with(merge, &parts, shape);
        self.out.switch_to(merge);
        self.out.add_parameters(merge, shape)
    }

    fn box_inline(&mut self, parts: &[Part], shape: &Shape) -> Part {
        if shape.ty == Type::BOOL {
            let object =
                |value| Part::Imm(self.runtime.pinned(Const::bool(value)).address() as u64);
            let (yes, no, is_false) =
                (object(true), object(false), self.out.is_equal(parts[0], Part::Imm(0)));
            return self.out.choose(is_false, RegClass::Int, no, yes);
        }
        self.allocate(shape.ty, shape.size, &shape.leaves, parts)
            .expect("an unboxed value is small")
    }

    /// A new object with these leaves. `None` if it is too large to be allocated in line.
    pub(super) fn allocate(
        &mut self,
        ty: Type,
        size: u32,
        leaves: &[Leaf],
        parts: &[Part],
    ) -> Option<Part> {
        let (class, size) = size_class((HEADER_SIZE + size) as usize)?;
        let (class, header, site) = (class as u32, ty.index() as u64, self.site());
        let object =
            self.out.define(RegClass::Int, |to| Inst::Allocate { to, class, size, header, site });
        let body = self.out.field(object, ty, HEADER_SIZE);
        for (leaf, &part) in leaves.iter().zip(parts) {
            self.out.store(leaf.scalar, part, body.plus(leaf.offset));
        }
        Some(object)
    }
}
