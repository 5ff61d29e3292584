//! Arrays of a known type: indexing, sizes, and growth within the capacity.

use philia_ir::{Op, Operand, Statement, Type};

use super::Selector;
use super::builder::{Part, Parts};
use super::convert::zeros;
use crate::machine::ir::{Address, BinaryOp, IntTest, Region, Scalar};
use crate::runtime::entries;
use crate::runtime::layout::Shape;
use crate::runtime::loans::{ACCESS_OFFSET, Access};
use crate::runtime::value::array;

#[derive(Clone, Copy)]
struct Array<'a> {
    object: Part,
    ty: Type,
    element: &'a Shape,
    rank: usize,
}

impl<'a> Selector<'a> {
    pub(super) fn array(&mut self, statement: &Statement) -> Option<Parts> {
        let (op, first) = (statement.op, statement.operands[0]);
        let numbers = &statement.operands[if op == Op::ArraySet { 2 } else { 1 }..];
        if numbers.iter().any(|&number| self.type_of(number) != Type::INT64) {
            return None;
        }
        if op == Op::ArrayNew {
            return self.new_array(self.runtime.store.type_argument(self.type_of(first))?, numbers);
        }
        let array @ Array { element, rank, .. } = self.open_array(op, first)?;
        match op {
            Op::ArrayLength => {
                let length = self.length(array);
                Some(self.give_scalar(length, Type::INT64))
            }
            Op::ArraySize => {
                let dimension =
                    usize::try_from(numbers[0].as_const()?.as_int()?).ok()?.checked_sub(1)?;
                let size = self.size(array, dimension);
                Some(self.give_scalar(size, Type::INT64))
            }
            Op::ArrayRef => {
                let address = self.locate(array, numbers);
                Some(self.load_result(element, address, true))
            }
            Op::ArraySet => Some(self.set_element(array, statement.operands[1], numbers)),
            Op::ArrayGrow if rank == 1 => Some(self.grow(array, self.scalar(numbers[0]))),
            Op::ArrayShrink if rank == 1 => self.shrink(array, self.scalar(numbers[0])),
            _ => None,
        }
    }

    fn open_array(&mut self, op: Op, operand: Operand) -> Option<Array<'a>> {
        let ty = self.type_of(operand);
        let (element, rank) = self.runtime.array_type(ty)?;
        let object = self.pointer(operand);
        let array = Array { object: Part::Reg(self.out.integer(object)), ty, element, rank };
        self.check_loan(array, op);
        Some(array)
    }

    /// Where the element at a linear index lies, after the checks that `op` makes.
    pub(super) fn element_address(
        &mut self,
        op: Op,
        array: Operand,
        index: Operand,
    ) -> Option<Address> {
        let array = (self.type_of(index) == Type::INT64).then(|| self.open_array(op, array))??;
        Some(self.locate(array, &[index]))
    }

    /// A vector of numbers may be a host's. Once its loan has ended, every index is out of bounds.
    fn check_loan(&mut self, array: Array, op: Op) {
        let wanted = match op {
            _ if !self.runtime.options.lends
                || array.rank != 1
                || array.element.ty.primitive().is_none() =>
            {
                return;
            }
            Op::ArrayRef => return,
            Op::ArraySet => Access::Write,
            Op::ArrayGrow | Op::ArrayShrink => Access::Resize,
            _ => Access::Read,
        };
        let address = self.out.field(array.object, array.ty, ACCESS_OFFSET);
        let access = self.out.load(Scalar::I8, address);
        let is_allowed =
            self.out.compare(IntTest::BelowEq, Scalar::I32, access, Part::Imm(wanted as u64));
        self.guard(is_allowed);
    }

    fn word(&mut self, array: Array, offset: u32) -> Part {
        let address = self.out.field(array.object, array.ty, offset);
        self.out.load(Scalar::I64, address)
    }

    fn length(&mut self, array: Array) -> Part {
        self.word(array, array::LENGTH)
    }

    fn set_length(&mut self, array: Array, length: Part) {
        let address = self.out.field(array.object, array.ty, array::LENGTH);
        self.out.store(Scalar::I64, length, address);
    }

    fn size(&mut self, array: Array, dimension: usize) -> Part {
        match array.rank {
            rank if dimension >= rank => Part::Imm(1),
            1 => self.length(array),
            _ => self.word(array, array::SIZES + 8 * dimension as u32),
        }
    }

    fn locate(&mut self, array: Array, indices: &[Operand]) -> Address {
        if let [index] = *indices {
            let length = self.length(array);
            self.check_index(index, length);
            return self.element(array, self.scalar(index));
        }
        // The elements that the later dimensions skip, so that the first index is added last.
        let mut skipped = None;
        for dimension in (0..array.rank.max(indices.len())).rev() {
            let size = self.size(array, dimension);
            let Some(&index) = indices.get(dimension) else {
                let is_single = self.out.is_equal(size, Part::Imm(1));
                self.guard(is_single);
                continue;
            };
            let before = self.check_index(index, size);
            let index = if dimension == 0 { self.scalar(index) } else { before };
            skipped = Some(skipped.map_or(index, |outer| {
                let whole = self.out.wide(BinaryOp::Mul, outer, size);
                self.out.wide(BinaryOp::Add, whole, index)
            }));
        }
        self.element(array, skipped.unwrap_or(Part::Imm(1)))
    }

    /// `index` counts from 1.
    fn element(&mut self, array: Array, index: Part) -> Address {
        let data = self.word(array, array::DATA);
        let region = Region::Elements(array.element.ty.index() as u32);
        let first = self.out.address(data, 0).within(region);
        self.out.indexed(first, index, array.element.size)
    }

    fn set_element(&mut self, array: Array, value: Operand, indices: &[Operand]) -> Parts {
        let parts = self.stored_parts(value, array.element.ty);
        let address = self.locate(array, indices);
        self.out.store_all(array.element, &parts, address);
        if array.element.first_reference().is_some() {
            let buffer = self.word(array, array::BUFFER);
            self.write_barrier(buffer);
        }
        self.give_nothing()
    }

    fn grow(&mut self, array: Array, count: Part) -> Parts {
        let (length, capacity) = (self.length(array), self.word(array, array::CAPACITY));
        let room = self.out.wide(BinaryOp::Sub, capacity, length);
        let fits = self.out.compare(IntTest::BelowEq, Scalar::I64, count, room);
        let nothing = self.held(Type::NOTHING);
        let in_place = |this: &mut Self| {
            let grown = this.out.wide(BinaryOp::Add, length, count);
            this.set_length(array, grown);
            Parts::new()
        };
        self.fast_or_slow(fits, nothing, in_place, |this| {
            let arguments = [array.object, count].map(|it| this.out.integer(it));
            this.call_rust(entries::grow_vector, 0, arguments.into_iter().collect(), nothing, false)
        });
        self.give_nothing()
    }

    fn shrink(&mut self, array: Array, count: Part) -> Option<Parts> {
        let holds_references = array.element.first_reference().is_some();
        if holds_references && count != Part::Imm(1) {
            return None;
        }
        let length = self.length(array);
        let fits = self.out.compare(IntTest::BelowEq, Scalar::I64, count, length);
        self.guard(fits);
        let shrunk = self.out.wide(BinaryOp::Sub, length, count);
        self.set_length(array, shrunk);
        if holds_references {
            let dropped = self.element(array, length);
            self.out.store_all(array.element, &zeros(array.element), dropped);
        }
        Some(self.give_nothing())
    }
}
