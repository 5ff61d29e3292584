//! Selects calls of C functions. What does not fit their registers goes at the bottom of the frame.

use regalloc2::{PReg, PRegSet};

use super::ir::*;
use super::select::Selector;
use super::selected::Step;
use super::target::Target;

/// Each argument's register, or else its offset from the stack pointer.
fn places<T: Target>(call: &CCall) -> impl Iterator<Item = (CValue, Result<PReg, u32>)> {
    let (mut integers, mut floats) = (T::CONVENTION.c_integers.iter(), T::CONVENTION.floats.iter());
    let mut end: u32 = 0;
    call.arguments.iter().map(move |&argument| {
        let is_integer = argument.scalar.class() == RegClass::Int;
        let register = if is_integer { integers.next() } else { floats.next() };
        let place = register.copied().ok_or_else(|| {
            let size = if T::CONVENTION.packs_c_arguments { argument.scalar.size() } else { 8 };
            end = end.next_multiple_of(size) + size;
            end - size
        });
        (argument, place)
    })
}

/// Moves the scratch memory up, to leave room under it for the arguments of every C call.
pub fn reserve_stack_arguments<T: Target>(function: &mut Function) {
    let room = |inst: &Inst| match inst {
        Inst::CallC(call) => places::<T>(call).filter_map(|(_, place)| place.err()).last(),
        _ => None,
    };
    let insts = function.blocks.iter().flat_map(|block| &block.insts);
    let Some(last) = insts.filter_map(room).max() else { return };
    let size = (last + 8).next_multiple_of(16);
    function.scratch_size += size;
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Inst::Load { address, .. }
        | Inst::Store { address, .. }
        | Inst::AddressOf { address, .. } = inst
            && address.base == Base::Scratch
        {
            address.offset += size as i32;
        }
    }
}

/// For a processor that cannot fuse, makes a call of each `MultiplyAdd`.
pub fn call_multiply_add(function: &mut Function) {
    extern "C" fn single(a: f32, b: f32, c: f32) -> f32 {
        a.mul_add(b, c)
    }
    extern "C" fn double(a: f64, b: f64, c: f64) -> f64 {
        a.mul_add(b, c)
    }
    for inst in function.blocks.iter_mut().flat_map(|block| &mut block.insts) {
        if let Inst::MultiplyAdd { width, to, a, b, c } = *inst {
            let (function, scalar) = match width {
                Width::W32 => (single as *const () as usize, Scalar::F32),
                Width::W64 => (double as *const () as usize, Scalar::F64),
            };
            let value = |register| CValue { register, scalar, signed: false };
            let arguments = [a, b, c].map(value).into();
            *inst = Inst::CallC(Box::new(CCall { function, arguments, result: Some(value(to)) }));
        }
    }
}

impl<T: Target> Selector<'_, T> {
    pub(super) fn call_c(&mut self, call: &CCall, mut preserves: bool) {
        self.flush(|_| true);
        let mut registers = Vec::new();
        for (CValue { register: a, scalar, signed }, place) in places::<T>(call) {
            match place {
                Ok(place) if signed && scalar.size() < 4 => {
                    let (op, to) = (UnaryOp::SignExtend(scalar), self.new_register(RegClass::Int));
                    self.select_before(&Inst::Unary { op, width: Width::W32, to, a });
                    registers.push((to, place));
                }
                Ok(place) => registers.push((a, place)),
                Err(offset) => {
                    let address = Address::of(Base::Scratch, offset as i32);
                    self.select_before(&Inst::Store { scalar, from: Source::Reg(a), address });
                    // Saving the registers would move the stack pointer away from it.
                    preserves = false;
                }
            }
        }
        for (value, place) in registers {
            self.read_from(value, place);
        }
        let mut clobbers = T::CONVENTION.volatile;
        let result = call.result.filter(|result| self.is_used(result.register)).map(|result| {
            let (class, is_whole) = (result.scalar.class(), result.scalar.size() == 8);
            let raw = if is_whole { result.register } else { self.new_register(class) };
            let place = if class == RegClass::Int {
                T::CONVENTION.c_result
            } else {
                T::CONVENTION.floats[0]
            };
            self.write_to(raw, place);
            clobbers.remove(place);
            (result, raw)
        });
        let step = Step::CallC { function: call.function, preserves };
        self.push_step(step, if preserves { PRegSet::empty() } else { clobbers });
        if let Some((result, raw)) = result.filter(|(result, _)| result.scalar.size() < 8) {
            self.clear_above(result.scalar, result.register, raw);
        }
    }

    /// C leaves any bits above a narrow result.
    fn clear_above(&mut self, scalar: Scalar, to: VReg, a: VReg) {
        let width = Width::W32;
        if scalar == Scalar::F32 {
            let bits = self.new_register(RegClass::Int);
            self.select_before(&Inst::FloatUnary { op: FloatUnaryOp::ToBits, width, to: bits, a });
            self.select_before(&Inst::FloatUnary {
                op: FloatUnaryOp::FromBits,
                width,
                to,
                a: bits,
            });
        } else {
            self.select_before(&Inst::Unary { op: UnaryOp::ZeroExtend(scalar), width, to, a });
        }
    }
}
