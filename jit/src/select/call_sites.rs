//! What a call site can ask for: a tail call, C's convention, and bundles that stay alive.

use std::mem::offset_of;

use philia_ir::types::Class;
use philia_ir::{NativeSignature, Operand, Statement, Symbol, Type};

use super::builder::{Part, Parts};
use super::convert::zeros;
use super::{Convention, Selector};
use crate::machine::ir::{
    Address, Base, CCall, CValue, Callee, Inst, Registers, Scalar, Terminator, VReg,
};
use crate::machine::{Context, OVERFLOW_WORDS};
use crate::runtime::layout::{Form, Shape, scalar_of};

impl Selector<'_> {
    /// Whether the current call, which gives its result in this shape, can take over the frame.
    ///
    /// Functions that reach one another by tail calls have one result type. So a call whose
    /// result must be converted leads to a narrower type for good, and cannot pile up frames.
    pub(super) fn leaves_frame(&self, given: &Shape) -> bool {
        if !self.code[self.statement].is_tail {
            return false;
        }
        let returned = match self.convention {
            Convention::Unboxed(_) => self.held(self.code.return_type),
            Convention::Boxed => self.boxed(Type::ANY),
            Convention::Words => return false,
        };
        given.ty == Type::BOTTOM
            || (given.form == returned.form
                && (given.form == Form::Boxed || given.ty == returned.ty))
    }

    pub(super) fn tail_call(&mut self, callee: Callee, arguments: Registers) -> Parts {
        self.out.end(Terminator::TailCall { callee, arguments });
        self.out.cut_off();
        zeros(self.result_shape())
    }

    /// Copies a dynamic tail call's array of arguments to the context, where it outlives the frame
    /// and is a root. The callee's adapter has read it all before it passes any word there itself.
    pub(super) fn move_out_of_frame(&mut self, array: Address, count: usize) -> Address {
        let first = offset_of!(Context, overflow) + 8 * (OVERFLOW_WORDS - count);
        let moved = Address::of(Base::Context, first as i32);
        for offset in (0..8 * count as u32).step_by(8) {
            let object = self.out.load(Scalar::I64, array.plus(offset));
            self.out.store(Scalar::I64, object, moved.plus(offset));
        }
        moved
    }

    pub(super) fn c_call(&mut self, name: Symbol, operands: &[Operand]) -> Option<Parts> {
        let function = self.runtime.find_c_function(name)?;
        self.call_c(function.address, function.signature, operands)
    }

    pub(super) fn call_c(
        &mut self,
        address: usize,
        NativeSignature { parameters, result, .. }: NativeSignature,
        operands: &[Operand],
    ) -> Option<Parts> {
        if parameters.len() != operands.len() {
            return None;
        }
        let mut arguments = Vec::with_capacity(operands.len());
        for (&operand, &ty) in operands.iter().zip(parameters) {
            let parts = self.stored_parts(operand, ty);
            arguments.extend(c_value(self.out.registers(&parts, self.held(ty))[0], ty));
        }
        let results = self.out.fresh_for(self.held(result));
        let given = results.first().and_then(|&register| c_value(register, result));
        self.out.push(Inst::CallC(Box::new(CCall { function: address, arguments, result: given })));
        Some(self.give(results.into_iter().map(Part::Reg).collect(), self.held(result)))
    }

    /// Goes after a call, so that the references in its bundles stay in the frame throughout.
    pub(super) fn keep_bundles_alive(&mut self, call: &Statement) {
        let inputs = call.bundled_operands().iter().filter(|input| input.as_const().is_none());
        for &input in inputs {
            for (part, leaf) in
                self.parts(input).into_iter().zip(&self.held(self.type_of(input)).leaves)
            {
                if let (Part::Reg(value), true) = (part, leaf.is_reference) {
                    self.out.push(Inst::KeepAlive { value });
                }
            }
        }
    }
}

fn c_value(register: VReg, ty: Type) -> Option<CValue> {
    Some(CValue {
        register,
        scalar: scalar_of(ty)?,
        signed: ty.primitive()?.class == Class::Signed,
    })
}
