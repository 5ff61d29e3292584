//! Selects addresses, and folds into them the constants that are added to a base or an index.

use super::ir::*;
use super::select::Selector;
use super::selected::Slot;
use super::target::Target;

#[derive(Clone, Copy, Debug)]
pub enum Origin {
    Value(Slot),
    /// A register that is never allocated.
    Fixed(u8),
}

/// An [`Address`] among the operands of a step.
#[derive(Clone, Copy, Debug)]
pub struct Location {
    pub base: Origin,
    pub index: Option<(Slot, u8)>,
    pub offset: i32,
}

/// The immediate that an operation of this width reads as `bits`.
fn immediate(bits: u64, width: Width) -> Option<i32> {
    if width == Width::W32 { Some(bits as i32) } else { i32::try_from(bits as i64).ok() }
}

impl<T: Target> Selector<'_, T> {
    pub fn immediate(&self, register: VReg, width: Width) -> Option<i32> {
        immediate(self.constant(register)?, width)
    }

    /// The operation with an immediate that defines `register`, if it can be folded at this width.
    pub fn waiting_binary(&self, register: VReg, wanted: Width) -> Option<(BinaryOp, VReg, i32)> {
        match *self.waiting(register)? {
            Inst::Binary { op, width, a, b, .. } if width == wanted => {
                Some((op, a, immediate(self.known(b)?, width)?))
            }
            _ => None,
        }
    }

    pub fn location(&mut self, address: Address) -> Location {
        let mut offset = address.offset;
        let index = address.index.and_then(|(index, shift)| {
            if let Some(value) = self.immediate(index, Width::W64)
                && let Ok(sum) = i32::try_from(i64::from(offset) + (i64::from(value) << shift))
            {
                offset = sum;
                return None;
            }
            let index = self.absorb_addend(index, shift, &mut offset);
            Some((self.read(index), shift))
        });
        let base = match address.base {
            Base::Reg(base) => {
                let base = self.absorb_addend(base, 0, &mut offset);
                Origin::Value(self.read(base))
            }
            Base::Context => Origin::Fixed(T::CONVENTION.context),
            Base::Scratch => Origin::Fixed(T::CONVENTION.stack_pointer),
        };
        Location { base, index, offset }
    }

    /// If `register` is another plus a constant, adds that to `offset` and gives the other.
    fn absorb_addend(&mut self, register: VReg, shift: u8, offset: &mut i32) -> VReg {
        let (other, addend) = match self.waiting_binary(register, Width::W64) {
            Some((BinaryOp::Add, other, value)) => (other, i64::from(value)),
            Some((BinaryOp::Sub, other, value)) => (other, -i64::from(value)),
            _ => return register,
        };
        let Ok(sum) = i32::try_from(i64::from(*offset) + (addend << shift)) else {
            return register;
        };
        self.fold(register);
        *offset = sum;
        other
    }
}
