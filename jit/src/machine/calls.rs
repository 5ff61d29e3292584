//! Selects calls, parameters and guards, for which a target need only name its registers.
//!
//! A value that travels in memory becomes an ordinary store before the call or load after it, so
//! a call has only fixed registers as operands, and may end a block.

use std::mem::offset_of;

use regalloc2::{PReg, PRegSet};
use smallvec::SmallVec;

use super::code::MAX_FRAME_SIZE;
use super::ir::*;
use super::select::Selector;
use super::selected::{Step, Trap, Word};
use super::target::Target;
use super::{CompileError, Context, OVERFLOW_WORDS};

/// Where the convention puts a list of arguments or of results.
#[derive(Default)]
struct Places {
    registers: SmallVec<[(VReg, PReg); 8]>,
    overflow: Vec<(VReg, Address)>,
}

impl Places {
    fn of<T: Target>(values: &[VReg]) -> Result<Places, CompileError> {
        let (mut integers, mut floats) =
            (T::CONVENTION.integers.iter(), T::CONVENTION.floats.iter());
        let mut places = Places::default();
        for &value in values {
            let free = if value.class() == RegClass::Int { &mut integers } else { &mut floats };
            match free.next() {
                Some(&register) => places.registers.push((value, register)),
                None if places.overflow.len() < OVERFLOW_WORDS => {
                    let offset = offset_of!(Context, overflow) + 8 * places.overflow.len();
                    places.overflow.push((value, fixed_address(Base::Context, offset)));
                }
                None => return Err(CompileError::TooManyRegisters),
            }
        }
        Ok(places)
    }
}

fn fixed_address(base: Base, offset: usize) -> Address {
    Address::of(base, offset as i32)
}

/// A 32-bit float is held with zeros above it too, so any value moves as a whole word.
fn word_scalar(value: VReg) -> Scalar {
    if value.class() == RegClass::Int { Scalar::I64 } else { Scalar::F64 }
}

impl<T: Target> Selector<'_, T> {
    pub(super) fn parameters(&mut self, parameters: &[VReg]) -> Result<(), CompileError> {
        let places = Places::of::<T>(parameters)?;
        self.receive(&places);
        self.push_step(Step::Parameters, PRegSet::empty());
        places.overflow.into_iter().for_each(|(to, address)| self.load_word(to, address));
        Ok(())
    }

    /// Makes `values` the arguments or results of the next step.
    pub(super) fn pass(&mut self, values: &[VReg]) -> Result<(), CompileError> {
        let places = Places::of::<T>(values)?;
        places.overflow.into_iter().for_each(|(from, address)| self.store_word(from, address));
        for (value, register) in places.registers {
            self.read_from(value, register);
        }
        Ok(())
    }

    pub(super) fn pass_to(
        &mut self,
        callee: Callee,
        arguments: &[VReg],
    ) -> Result<(), CompileError> {
        self.pass(arguments)?;
        if let Callee::Register(address) = callee {
            self.read_from(address, T::CONVENTION.callee);
        }
        Ok(())
    }

    /// Lets the next step define the values that come in registers. Returns all other registers.
    fn receive(&mut self, places: &Places) -> PRegSet {
        let mut others = T::CONVENTION.allocatable;
        for &(value, register) in &places.registers {
            if self.is_used(value) {
                self.write_to(value, register);
                others.remove(register);
            }
        }
        others
    }

    /// Selects a `Call` or a `Native`, short of [`Selector::load_results`].
    ///
    /// A call that `preserves` saves the registers itself. That is slow, but on a cold path of a
    /// loop it lets the hot path keep its values in them.
    pub(super) fn call(&mut self, inst: &Inst, preserves: bool) -> Result<(), CompileError> {
        self.flush(|_| true);
        let lost = |registers| if preserves { PRegSet::empty() } else { registers };
        match inst {
            &Inst::Call { callee, ref arguments, ref results, site } => {
                self.pass_to(callee, arguments)?;
                let clobbers = self.receive(&Places::of::<T>(results)?);
                self.push_step(Step::Call { callee, site, preserves }, lost(clobbers));
                self.code.calls = true;
            }
            Inst::Native { call, results, leaf } => {
                let end = self.code.words_offset + 8 * call.arguments.len().max(results.len());
                if end > MAX_FRAME_SIZE {
                    return Err(CompileError::FrameTooLarge);
                }
                self.code.scratch_size = self.code.scratch_size.max(end);
                for (position, &argument) in call.arguments.iter().enumerate() {
                    self.store_word(argument, self.word(position));
                }
                let site = (!leaf).then_some(call.site);
                let (function, data) = (call.function as usize, call.data);
                let clobbers =
                    if *leaf { T::CONVENTION.volatile } else { T::CONVENTION.allocatable };
                self.push_step(Step::Native { function, data, site, preserves }, lost(clobbers));
                self.code.calls |= !leaf;
            }
            _ => unreachable!("only a call has a catch edge"),
        }
        Ok(())
    }

    /// Loads the results that a call left in memory.
    pub(super) fn load_results(&mut self, call: &Inst) -> Result<(), CompileError> {
        if let Inst::Native { results, .. } = call {
            for (position, &result) in results.iter().enumerate() {
                self.load_word(result, self.word(position));
            }
        } else {
            for (result, address) in Places::of::<T>(call.definitions())?.overflow {
                self.load_word(result, address);
            }
        }
        Ok(())
    }

    /// The trap takes its arguments from wherever they are, so the path that goes on moves none.
    pub(super) fn guard(&mut self, condition: Condition, fails_if: bool, trap: &NativeCall) {
        let compare = T::select_compare(self, condition);
        let words = trap.arguments.iter().map(|&argument| match self.constant(argument) {
            Some(bits) => Word::Constant(bits),
            None => Word::Value(self.read_anywhere(argument)),
        });
        let (function, arguments) = (trap.function as usize, words.collect());
        let trap = Box::new(Trap { function, data: trap.data, arguments, site: trap.site });
        self.push_step(Step::Guard { compare, fails_if, trap }, PRegSet::empty());
    }

    fn word(&self, position: usize) -> Address {
        fixed_address(Base::Scratch, self.code.words_offset + 8 * position)
    }

    fn store_word(&mut self, from: VReg, address: Address) {
        let scalar = word_scalar(from);
        self.select_before(&Inst::Store { scalar, from: Source::Reg(from), address });
    }

    fn load_word(&mut self, to: VReg, address: Address) {
        if self.is_used(to) {
            self.select_before(&Inst::Load { scalar: word_scalar(to), to, address });
        }
    }
}
