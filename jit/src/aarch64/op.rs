//! The instructions that selection chooses among.

pub use crate::machine::addressing::Location;
use crate::machine::ir::{
    AtomicOp, BinaryOp, FloatBinaryOp, FloatTest, FloatUnaryOp, IntTest, Ordering, Scalar, Site,
    UnaryOp, Width,
};
use crate::machine::selected::Slot;

/// The last operand of arithmetic or of a comparison, with a slot or else a register's number.
#[derive(Clone, Copy, Debug)]
pub enum Second<R = Slot> {
    Value(R),
    Shifted(R, Shift, u8),
    /// One that the operation can encode.
    Immediate(u64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    Add,
    Sub,
    And,
    Or,
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shift {
    Lsl,
    Lsr,
    Asr,
}

#[derive(Clone, Copy, Debug)]
pub enum Compare {
    Integers {
        test: IntTest,
        width: Width,
        a: Slot,
        b: Second,
    },
    /// Whether `a & mask` is zero, or whether it is not.
    Bits {
        is_zero: bool,
        width: Width,
        a: Slot,
        mask: u64,
    },
    /// With zero, if there is no `b`.
    Float {
        test: FloatTest,
        width: Width,
        a: Slot,
        b: Option<Slot>,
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
        a: Slot,
        b: Second,
    },
    /// A multiplication, a division, or a shift by a register.
    Binary {
        op: BinaryOp,
        width: Width,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    /// `c + a * b`, or `c - a * b`.
    MultiplyAdd {
        subtracts: bool,
        width: Width,
        to: Slot,
        a: Slot,
        b: Slot,
        c: Slot,
    },
    Shift {
        op: Shift,
        width: Width,
        to: Slot,
        a: Slot,
        count: u8,
    },
    Unary {
        op: UnaryOp,
        width: Width,
        to: Slot,
        a: Slot,
    },
    FloatBinary {
        op: FloatBinaryOp,
        width: Width,
        to: Slot,
        a: Slot,
        b: Slot,
    },
    FloatMultiplyAdd {
        width: Width,
        to: Slot,
        a: Slot,
        b: Slot,
        c: Slot,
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
    Select {
        to: Slot,
        compare: Compare,
        then: Slot,
        otherwise: Slot,
    },
    Load {
        scalar: Scalar,
        to: Slot,
        location: Location,
    },
    /// Of zero, if there is no `from`.
    Store {
        scalar: Scalar,
        from: Option<Slot>,
        location: Location,
    },
    AddressOf {
        to: Slot,
        location: Location,
    },
    LoadAcquire {
        scalar: Scalar,
        to: Slot,
        address: Slot,
    },
    StoreRelease {
        scalar: Scalar,
        from: Slot,
        address: Slot,
    },
    /// In these two, `to` is no input.
    AtomicUpdate {
        op: AtomicOp,
        scalar: Scalar,
        to: Slot,
        address: Slot,
        value: Slot,
    },
    CompareAndSwap {
        scalar: Scalar,
        to: Slot,
        address: Slot,
        expected: Slot,
        replacement: Slot,
    },
    Fence {
        ordering: Ordering,
    },
    Allocate {
        to: Slot,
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
