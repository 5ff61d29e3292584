//! The instructions that selection chooses among. Where one has no operand `a`, its register `to`
//! holds that input first.

pub use crate::machine::addressing::{Location, Origin};
use crate::machine::ir::{
    AtomicOp, FloatBinaryOp, FloatTest, FloatUnaryOp, IntTest, Scalar, Site, UnaryOp, Width,
};
use crate::machine::selected::Slot;

/// What may stand in an instruction's place for a register or memory.
#[derive(Clone, Copy, Debug)]
pub enum Input {
    Value(Slot),
    Memory(Location),
    /// A constant that lies after the code.
    Pool(u64),
}

#[derive(Clone, Copy, Debug)]
pub enum Second {
    Input(Input),
    Immediate(i32),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    And,
    Or,
    Xor,
    Cmp,
    Imul,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Shl,
    Shr,
    Sar,
}

#[derive(Clone, Copy, Debug)]
pub enum Compare {
    Registers {
        test: IntTest,
        width: Width,
        a: Slot,
        b: Input,
    },
    Immediate {
        test: IntTest,
        size: Scalar,
        a: Input,
        b: i32,
    },
    /// Of `a & mask` with zero.
    Bits {
        test: IntTest,
        width: Width,
        a: Slot,
        mask: i32,
    },
    /// Of `a` with `b`, which is the one that `ucomisd` wants in a register.
    Float {
        test: FloatTest,
        width: Width,
        a: Input,
        b: Slot,
    },
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Constant {
        to: Slot,
        bits: u64,
    },
    Copy {
        to: Slot,
        from: Slot,
    },
    Arithmetic {
        op: Arithmetic,
        width: Width,
        to: Slot,
        b: Second,
    },
    Lea {
        width: Width,
        to: Slot,
        location: Location,
    },
    MultiplyImmediate {
        width: Width,
        to: Slot,
        a: Slot,
        b: i32,
    },
    /// `rdx:rax = rax * b`.
    MultiplyWide {
        signed: bool,
        b: Slot,
    },
    /// Of `rax` by `rcx`, with the quotient in `rax` and the remainder in `rdx`.
    Divide {
        signed: bool,
        width: Width,
    },
    /// By `cl`, if there is no count.
    Shift {
        op: Shift,
        width: Width,
        to: Slot,
        count: Option<u8>,
    },
    /// BMI2's, by any register.
    ShiftBy {
        op: Shift,
        width: Width,
        to: Slot,
        a: Slot,
        count: Slot,
    },
    /// For `Neg`, `Not` and `SwapBytes`, `a` is `to`.
    Unary {
        op: UnaryOp,
        width: Width,
        to: Slot,
        a: Slot,
    },
    /// Without AVX, `a` is `to`.
    FloatBinary {
        op: FloatBinaryOp,
        width: Width,
        to: Slot,
        a: Slot,
        b: Input,
    },
    /// `to += a * b`.
    MultiplyAdd {
        width: Width,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    FloatUnary {
        op: FloatUnaryOp,
        width: Width,
        to: Slot,
        a: Slot,
    },
    Set {
        to: Slot,
        compare: Compare,
    },
    /// Moves `from` to `to` if the comparison comes out as `when`.
    MoveIf {
        to: Slot,
        compare: Compare,
        when: bool,
        from: Slot,
    },
    /// Only a comparison of integers needs `temporary`.
    Blend {
        to: Slot,
        compare: Compare,
        then: Slot,
        otherwise: Slot,
        temporary: Option<Slot>,
    },
    Load {
        scalar: Scalar,
        to: Slot,
        location: Location,
    },
    Store {
        scalar: Scalar,
        from: Slot,
        location: Location,
    },
    StoreImmediate {
        scalar: Scalar,
        value: i32,
        location: Location,
    },
    /// Of `[rsi]` by `rcx`, with the old value in `rax`. It may overwrite `rdx`.
    AtomicUpdate {
        op: AtomicOp,
        scalar: Scalar,
    },
    /// Puts `rcx` in `[rsi]` if that holds `rax`, and leaves the old value in `rax`.
    CompareAndSwap {
        scalar: Scalar,
    },
    Fence,
    Allocate {
        to: Slot,
        temporary: Slot,
        class: u32,
        size: u32,
        header: u64,
        site: Site,
    },
    WriteBarrier {
        object: Slot,
    },
    Poll {
        site: Site,
    },
}
