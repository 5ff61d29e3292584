//! The atomic opcodes and the stack slots, on boxed values.

use std::sync::atomic::{self, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use philia_ir::atomic::{Modification, Ordering};
use philia_ir::infer::{atomic_place_type, slot_type};
use philia_ir::types::{Class, Primitive};
use philia_ir::{Const, Op, Type, arithmetic};

use super::Runtime;
use super::errors::Thrown;
use super::loans::Access;
use super::value::{HEADER_SIZE, Value};

/// A number in an object that the statement's operands keep alive.
#[derive(Clone, Copy)]
struct Place {
    address: *mut u8,
    ty: Type,
    number: Primitive,
}

/// Evaluates `$body` with `$cell` the atomic integer at a place.
macro_rules! with_cell {
    ($place:expr, |$cell:ident| $body:expr) => {
        match $place.number.bits {
            ..=8 => with_cell!(AtomicU8, $place, $cell, $body),
            16 => with_cell!(AtomicU16, $place, $cell, $body),
            32 => with_cell!(AtomicU32, $place, $cell, $body),
            _ => with_cell!(AtomicU64, $place, $cell, $body),
        }
    };
    ($atomic:ty, $place:expr, $cell:ident, $body:expr) => {{
        // SAFETY: a place is a live number of this width, and numbers are aligned to their size.
        let $cell = unsafe { <$atomic>::from_ptr($place.address.cast()) };
        let bits = $body;
        bits as u64
    }};
}

impl Runtime {
    /// Outside a compiled frame, a slot is an array of no dimensions.
    pub(super) fn execute_on_slot(&self, op: Op, operands: &[Value]) -> Result<Value, Thrown> {
        let slot = match op {
            Op::Slot => {
                let ty = slot_type(&self.store, self.proper_type("slot", operands[0])?);
                self.new_array(ty.ok_or_else(|| self.misplaced(op))?, &[])?
            }
            _ => operands[0],
        };
        let cell =
            Some(self.array(slot)?).filter(|it| it.rank == 0).ok_or_else(|| self.misplaced(op))?;
        let &[_, value] = operands else { return self.assigned(cell.load(0)) };
        self.expect("typeassert", cell.element.ty, value)?;
        cell.store(0, value)?;
        Ok(if op == Op::Slot { slot } else { self.nothing() })
    }

    pub(super) fn execute_atomic(&self, op: Op, operands: &[Value]) -> Result<Value, Thrown> {
        let mode = |back: usize| {
            let symbol = operands[operands.len() - 1 - back].as_symbol();
            symbol.map_or("", |symbol| self.store.symbol_text(symbol))
        };
        let ordering = |back, like| {
            let ordering = Ordering::from_name(mode(back)).filter(|it| it.suits(like));
            ordering.map(rust_ordering).ok_or_else(|| self.misplaced(op))
        };
        let order = ordering(1, op)?;
        if op == Op::Fence {
            atomic::fence(order);
            return Ok(self.nothing());
        }
        let place = self.atomic_place(op, operands[0], operands[1])?;
        let bits = |at: usize| {
            self.expect(op.name(), place.ty, operands[at])?;
            Ok(operands[at].bits().unwrap_or_default())
        };
        let old = match op {
            Op::AtomicLoad => with_cell!(place, |cell| cell.load(order)),
            Op::AtomicStore => {
                let new = bits(2)?;
                with_cell!(place, |cell| cell.swap(new as _, order));
                return Ok(self.nothing());
            }
            Op::AtomicModify => {
                let how = Modification::from_name(mode(2)).filter(|how| how.suits(place.ty));
                let how = how.ok_or_else(|| {
                    let ty = self.store.display(place.ty);
                    self.argument_error(&format!("atomic_modify!: a {ty} has no :{}", mode(2)))
                })?;
                let (operand, first) = (bits(2)?, atomic::Ordering::Relaxed);
                with_cell!(place, |cell| {
                    let modify = |old| Some(modified(how, place.number, widen(old), operand) as _);
                    cell.fetch_update(order, first, modify).unwrap_or_else(|old| old)
                })
            }
            _ => {
                let (expected, new, failure) = (bits(2)?, bits(3)?, ordering(2, Op::AtomicLoad)?);
                let old = with_cell!(place, |cell| {
                    cell.compare_exchange(expected as _, new as _, order, failure)
                        .unwrap_or_else(|old| old)
                });
                return self.tuple(&[self.box_bits(place.ty, old), self.box_bool(old == expected)]);
            }
        };
        Ok(self.box_bits(place.ty, old))
    }

    fn atomic_place(&self, op: Op, object: Value, selector: Value) -> Result<Place, Thrown> {
        let (address, position) = if self.array_type(object.ty()).is_some() {
            let (array, index) = (self.array(object)?, self.integer(op.name(), selector)?);
            if op != Op::AtomicLoad {
                self.check_access(object, Access::Write)?;
            }
            match array.locate(&[index]) {
                Some(position) => (array.place(position), None),
                None => {
                    return Err(
                        self.throw_new(Type::BOUNDS_ERROR, &[object, self.tuple(&[selector])?])
                    );
                }
            }
        } else {
            let position = self.select_field(object.ty(), object, selector)?;
            let offset = self.body(object.ty()).fields[position].offset;
            (object.at(HEADER_SIZE + offset), Some(Const::int(position as i64 + 1)))
        };
        let ty = atomic_place_type(&self.store, object.ty(), position);
        let place = ty.and_then(|ty| Some(Place { address, ty, number: ty.primitive()? }));
        place.ok_or_else(|| {
            self.argument_error(&format!(
                "{}: the place is no mutable number, Bool or Char",
                op.name()
            ))
        })
    }
}

fn rust_ordering(ordering: Ordering) -> atomic::Ordering {
    match ordering {
        Ordering::Monotonic => atomic::Ordering::Relaxed,
        Ordering::Acquire => atomic::Ordering::Acquire,
        Ordering::Release => atomic::Ordering::Release,
        Ordering::AcquireRelease => atomic::Ordering::AcqRel,
        _ => atomic::Ordering::SeqCst,
    }
}

fn widen(bits: impl Into<u64>) -> u64 {
    bits.into()
}

fn modified(how: Modification, number: Primitive, old: u64, operand: u64) -> u64 {
    let value = |&bits: &u64| match number.class {
        Class::Signed => i128::from(arithmetic::sign_extend(bits, number.bits)),
        _ => i128::from(bits),
    };
    match how {
        Modification::Add => old.wrapping_add(operand),
        Modification::Sub => old.wrapping_sub(operand),
        Modification::And => old & operand,
        Modification::Nand => !(old & operand),
        Modification::Or => old | operand,
        Modification::Xor => old ^ operand,
        Modification::Min => std::cmp::min_by_key(old, operand, value),
        Modification::Max => std::cmp::max_by_key(old, operand, value),
        _ => operand,
    }
}
