//! A vector loop as one instruction of machine IR.
//!
//! regalloc2 cannot tell a vector from a float in the same register, and gives a class one size of
//! spill slot. So no vector outlives its kernel: the vectoriser assigns the kernel's registers
//! itself, and the allocator only lends that many. That also keeps wide registers away from the
//! stubs, from calls and from SSE code.

use regalloc2::PRegSet;
use smallvec::SmallVec;

use super::emit::{Emitter, Encode};
use super::ir::*;
use super::select::Selector;
use super::selected::{Slot, Step};
use super::target::Target;

/// What a processor's vector unit offers.
#[derive(Clone, Copy, Debug)]
pub struct VectorUnit {
    pub bytes: u32,
    pub registers: u32,
    /// Whether it has `Ashr` and `FromInt` for 64-bit lanes.
    pub has_signed_words: bool,
}

/// An operation on each lane. A mask has all or none of a lane's bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorOp {
    Copy,
    /// These 64 bits, repeated.
    Constant(u64),
    /// The first lane, repeated.
    Broadcast,
    /// The first elements of this many bytes, each extended with zeros to a lane.
    Extend(u32),
    /// Elements of `size` bytes, extended likewise.
    Load {
        size: u32,
        pointer: u8,
        offset: i32,
    },
    Store {
        pointer: u8,
        offset: i32,
    },
    Add,
    Sub,
    And,
    Or,
    Xor,
    /// Of the low 32 bits of each lane, without sign.
    Mul,
    Min,
    Max,
    /// Each count is more than zero, and less than a lane's bits.
    Shl(u8),
    Lshr(u8),
    Ashr(u8),
    Equal,
    Greater,
    /// Never `Ne`.
    FloatCompare(FloatTest),
    /// `(mask, then, otherwise)`
    Blend,
    FloatBinary(FloatBinaryOp),
    /// A root, a rounding, or `FromInt`.
    FloatUnary(FloatUnaryOp),
    MultiplyAdd,
    /// Swaps each run of this many bytes with its neighbour.
    Exchange(u32),
}

#[derive(Clone, Debug)]
pub struct VectorInst {
    pub op: VectorOp,
    /// A store has one too, and leaves it alone.
    pub to: u32,
    pub operands: SmallVec<[u32; 3]>,
}

/// Runs as long as `step` elements are left.
#[derive(Clone, Debug)]
pub struct VectorLoop {
    pub step: u32,
    pub body: Vec<VectorInst>,
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub lane: Width,
    /// How many elements there are: a multiple of the last loop's step, and not zero.
    pub count: VReg,
    /// Where each run of elements starts, and the size of one.
    pub pointers: Vec<(VReg, u32)>,
    /// Floats, which start in the first lanes of the first registers.
    pub inputs: Registers,
    /// Floats, which end in the first lanes of `result_registers`. Bits above the lane are junk.
    pub results: Registers,
    pub result_registers: Vec<u32>,
    pub register_count: u32,
    pub setup: Vec<VectorInst>,
    pub loops: Vec<VectorLoop>,
    pub finish: Vec<VectorInst>,
}

impl<T: Target> Selector<'_, T> {
    /// It reads its operands from anywhere, and works on copies, which follow in the same order.
    pub(super) fn kernel(&mut self, kernel: &Kernel) {
        self.flush(|_| true);
        let pointers = kernel.pointers.iter().map(|pointer| &pointer.0);
        for &input in [&kernel.count].into_iter().chain(pointers).chain(&kernel.inputs) {
            self.read_anywhere(input);
        }
        for _ in 0..=kernel.pointers.len() {
            self.temporary();
        }
        for register in 0..kernel.register_count {
            let result = kernel.result_registers.iter().position(|&it| it == register);
            let to = match result {
                Some(position) => kernel.results[position],
                None => self.new_register(RegClass::Float),
            };
            self.write_early(to);
        }
        self.push_step(Step::Kernel(Box::new(kernel.clone())), PRegSet::empty());
    }
}

impl<T: Encode> Emitter<'_, T> {
    pub(super) fn kernel(&mut self, kernel: &Kernel) {
        let operands = 1 + kernel.pointers.len() + kernel.inputs.len();
        for at in 0..operands {
            self.transfer(self.places[at], self.places[operands + at]);
        }
        let copies = (operands..self.places.len()).map(|at| self.register(Slot(at as u32)));
        let copies: Vec<u8> = copies.collect();
        let (&count, copies) = copies.split_first().expect("a kernel has a count");
        let (pointers, vectors) = copies.split_at(kernel.pointers.len());
        let emit = |this: &mut Self, insts: &[VectorInst]| {
            for &VectorInst { mut op, to, ref operands } in insts {
                if let VectorOp::Load { pointer, .. } | VectorOp::Store { pointer, .. } = &mut op {
                    *pointer = pointers[usize::from(*pointer)];
                }
                let operand = |at: usize| *operands.get(at).unwrap_or(&to);
                let registers = [to, operand(0), operand(1), operand(2)];
                T::vector(this, op, kernel.lane, registers.map(|it| vectors[it as usize]));
            }
        };
        emit(self, &kernel.setup);
        for VectorLoop { step, body } in &kernel.loops {
            let end = self.asm.label();
            T::jump_if_at_least(self, count, *step, false, end);
            T::align_loop(self);
            let start = self.asm.here();
            emit(self, body);
            for (&pointer, &(_, size)) in pointers.iter().zip(&kernel.pointers) {
                T::advance(self, pointer, (step * size) as i32);
            }
            T::advance(self, count, -(*step as i32));
            T::jump_if_at_least(self, count, *step, true, start);
            self.asm.bind(end);
        }
        emit(self, &kernel.finish);
        T::end_vectors(self);
    }
}
