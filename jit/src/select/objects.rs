//! Making tuples and structs, and reading and writing their fields.

use philia_ir::infer::{field_position, initialized_fields, is_assignable, is_constructible};
use philia_ir::{Op, Operand, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts};
use crate::machine::ir::{Address, BinaryOp, Inst, Region, Scalar};
use crate::runtime::heap::size_class;
use crate::runtime::layout::{Form, Shape};
use crate::runtime::value::{HEADER_SIZE, string};

/// A field of an object with more, of different types, is chosen at run time by the runtime.
const MAX_SWITCHED_FIELDS: usize = 12;

/// No type has this number.
const STRING_BYTES: Region = Region::Elements(u32::MAX);

impl Selector<'_> {
    pub(super) fn object(&mut self, statement: &Statement) -> Option<Parts> {
        let operands = statement.operands.as_slice();
        match (statement.op, operands) {
            (Op::Tuple, _) => self.new_object(statement.ty, operands),
            (Op::NewClosure, [_, captures @ ..]) => self.new_object(statement.ty, captures),
            (Op::New, [ty, fields @ ..]) => {
                self.new_object(self.runtime.store.type_argument(self.type_of(*ty))?, fields)
            }
            (Op::GetField, &[object, field]) => self.get_field(object, field),
            (Op::SetField, &[object, field, value]) => self.set_field(object, field, value),
            (Op::IsDefined, &[object, field]) => self.is_defined(object, field),
            (Op::Egal, &[a, b]) => self.egal(a, b),
            (Op::StringLength | Op::StringByte, [text, index @ ..]) => {
                self.string(*text, index.first().copied())
            }
            _ => None,
        }
    }

    /// An operand in the shape in which a field or element of type `ty` is stored, after a check
    /// if it may be of another type.
    pub(super) fn stored_parts(&mut self, operand: Operand, ty: Type) -> Parts {
        if !self.is_a(operand, ty) {
            let fits = self.isa(operand, ty);
            self.guard(fits);
        }
        self.operand_as(operand, self.runtime.stored(ty))
    }

    fn new_object(&mut self, ty: Type, fields: &[Operand]) -> Option<Parts> {
        let store = &self.runtime.store;
        let body = is_constructible(store, ty).then(|| self.runtime.body(ty))?;
        size_class((HEADER_SIZE + body.size) as usize)?;
        if !(initialized_fields(store, ty)..=body.fields.len()).contains(&fields.len()) {
            return None;
        }
        let mut parts = Parts::new();
        for (field, &operand) in body.fields.iter().zip(fields) {
            parts.extend(self.stored_parts(operand, field.ty));
        }
        parts.resize(body.leaves.len(), Part::Imm(0));
        let shape = self.held(ty);
        if shape.form == Form::Boxed {
            parts = Parts::from_slice(&[self.allocate(ty, body.size, &body.leaves, &parts)?]);
        }
        Some(self.give(parts, shape))
    }

    /// The object's concrete type, and the position of a constant field in it.
    fn known_field(&self, object: Operand, field: Operand) -> Option<(Type, usize)> {
        let (store, ty) = (&self.runtime.store, self.type_of(object));
        Some((ty, field_position(store, ty, field.as_const()?).filter(|_| store.is_concrete(ty))?))
    }

    pub(super) fn field_address(&mut self, object: Operand, ty: Type, position: usize) -> Address {
        let pointer = self.pointer(object);
        self.out.field(pointer, ty, HEADER_SIZE + self.runtime.body(ty).fields[position].offset)
    }

    fn get_field(&mut self, object: Operand, field: Operand) -> Option<Parts> {
        if let Some((ty, position)) = self.known_field(object, field) {
            return Some(self.read_field(object, ty, position));
        }
        let ty = self.type_of(object);
        let is_indexed =
            self.type_of(field) == Type::INT64 && is_constructible(&self.runtime.store, ty);
        let fields = &is_indexed.then(|| self.runtime.body(ty))?.fields;
        let is_uniform = fields.iter().all(|it| it.ty == fields[0].ty);
        if fields.is_empty() || (!is_uniform && fields.len() > MAX_SWITCHED_FIELDS) {
            return None;
        }
        let index = self.check_index(field, Part::Imm(fields.len() as u64));
        if !is_uniform {
            return Some(self.switch(
                &(0..fields.len()).collect::<Vec<_>>(),
                self.result_shape(),
                |this, position| this.out.is_equal(index, Part::Imm(position as u64)),
                |this, position| this.read_field(object, ty, position),
            ));
        }
        let (shape, element) = (self.held(ty), self.runtime.stored(fields[0].ty));
        let first = if shape.form == Form::Boxed || object.as_const().is_some() {
            self.field_address(object, ty, 0).within(Region::Unknown)
        } else {
            let copy = self.out.scratch(shape.size);
            self.out.store_all(shape, &self.parts(object), copy);
            copy
        };
        let address = self.out.indexed(first, self.scalar(field), element.size);
        Some(self.load_result(element, address, shape.form == Form::Boxed))
    }

    fn read_field(&mut self, object: Operand, ty: Type, position: usize) -> Parts {
        let field = &self.runtime.body(ty).fields[position];
        let stored = self.runtime.stored(field.ty);
        if self.held(ty).form != Form::Boxed {
            let parts =
                Parts::from_slice(&self.parts(object)[field.first_leaf..][..stored.leaves.len()]);
            return self.give(parts, stored);
        }
        let address = self.field_address(object, ty, position);
        self.load_result(stored, address, position >= initialized_fields(&self.runtime.store, ty))
    }

    /// Makes what is stored at `address` the current statement's result.
    pub(super) fn load_result(
        &mut self,
        stored: &Shape,
        address: Address,
        may_be_unassigned: bool,
    ) -> Parts {
        let mut parts = self.out.load_all(stored, address);
        if let Some(reference) = stored.first_reference().filter(|_| may_be_unassigned) {
            let is_null = self.out.is_equal(parts[reference], Part::Imm(0));
            self.guard(!is_null);
            self.mark_narrowed(&mut parts, stored);
        }
        self.give(parts, stored)
    }

    /// Checks that an index lies in `1:size`, and gives it counted from 0.
    pub(super) fn check_index(&mut self, index: Operand, size: Part) -> Part {
        let index = self.out.wide(BinaryOp::Sub, self.scalar(index), Part::Imm(1));
        let is_within = self.out.is_below(index, size);
        self.guard(is_within);
        index
    }

    fn set_field(&mut self, object: Operand, field: Operand, value: Operand) -> Option<Parts> {
        let (ty, position) = self.known_field(object, field)?;
        let declared = is_assignable(&self.runtime.store, ty, position)
            .then(|| self.runtime.body(ty).fields[position].ty)?;
        let (stored, parts) = (self.runtime.stored(declared), self.stored_parts(value, declared));
        let address = self.field_address(object, ty, position);
        self.out.store_all(stored, &parts, address);
        if stored.first_reference().is_some() {
            let object = self.pointer(object);
            self.write_barrier(object);
        }
        Some(self.give_operand(value))
    }

    pub(super) fn write_barrier(&mut self, object: Part) {
        let object = self.out.integer(object);
        self.out.push(Inst::WriteBarrier { object });
    }

    fn is_defined(&mut self, object: Operand, field: Operand) -> Option<Parts> {
        let (ty, position) =
            self.known_field(object, field).filter(|&(ty, _)| self.held(ty).form == Form::Boxed)?;
        let stored = self.runtime.stored(self.runtime.body(ty).fields[position].ty);
        let test = match stored.first_reference() {
            Some(reference) => {
                let address =
                    self.field_address(object, ty, position).plus(stored.leaves[reference].offset);
                let word = self.out.load(Scalar::I64, address);
                !self.out.is_equal(word, Part::Imm(0))
            }
            None => self.out.always(true),
        };
        Some(self.give_test(test))
    }

    /// A string's length, or its byte at `index`.
    fn string(&mut self, text: Operand, index: Option<Operand>) -> Option<Parts> {
        if self.type_of(text) != Type::STRING
            || index.is_some_and(|it| self.type_of(it) != Type::INT64)
        {
            return None;
        }
        let text = self.pointer(text);
        let length = self.out.field(text, Type::STRING, string::LENGTH);
        let length = self.out.load(Scalar::I64, length);
        let Some(index) = index else { return Some(self.give_scalar(length, Type::INT64)) };
        self.check_index(index, length);
        let bytes = self.out.address(text, string::BYTES).within(STRING_BYTES);
        let address = self.out.indexed(bytes, self.scalar(index), 1);
        Some(self.load_result(self.held(Type::UINT8), address, false))
    }
}
