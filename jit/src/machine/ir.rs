//! Machine IR: one target-neutral form, in SSA over virtual registers with block parameters.
//!
//! Nothing here knows the language's types. An integer narrower than 64 bits is always held
//! extended with zeros, and a 32-bit operation keeps that true.
//!
//! Compiled functions save no register for their callers, so across a call every live value is
//! in the frame, where the collector and a landing pad find it. Arguments and results beyond
//! the target's registers travel in [`Context::overflow`](super::Context::overflow), which
//! leaves a tail call no stack arguments to move.

pub use regalloc2::{RegClass, VReg};
use smallvec::SmallVec;

use super::context::NativeFunction;
use super::kernel::Kernel;

pub type Registers = SmallVec<[VReg; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Block(pub u32);

/// The front's name for a place that may throw, reported back with its return address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site(pub u32);

/// Of an integer or float operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Width {
    W32,
    W64,
}

impl Width {
    pub fn bits(self) -> u32 {
        if self == Width::W32 { 32 } else { 64 }
    }
}

/// What fits one register.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    F32,
    F64,
}

impl Scalar {
    pub fn size(self) -> u32 {
        match self {
            Scalar::I8 => 1,
            Scalar::I16 => 2,
            Scalar::I32 | Scalar::F32 => 4,
            Scalar::I64 | Scalar::F64 => 8,
        }
    }

    pub fn class(self) -> RegClass {
        if matches!(self, Scalar::F32 | Scalar::F64) { RegClass::Float } else { RegClass::Int }
    }
}

/// An integer operand. Any immediate is allowed; a 32-bit operation reads its low half.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Source {
    Reg(VReg),
    Imm(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Base {
    Reg(VReg),
    /// The thread's [`Context`](super::Context).
    Context,
    /// The function's [`Function::scratch_size`] bytes in its frame.
    Scratch,
}

/// The memory that an access may touch, by the front's numbers. Different regions never overlap.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Region {
    /// It may overlap any other, and a load from it is neither moved nor merged.
    Unknown,
    /// The words of the objects of one kind, told apart by their offsets. They can be read
    /// wherever the base is defined, so a pointer that a test has narrowed is a new `Copy`.
    Fields(u32),
    /// The elements of one kind, which can be read only past the guards on their index.
    Elements(u32),
    /// One word at a constant address.
    Cell(u32),
}

/// `base + (index << shift) + offset`, with a shift of at most 3.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub base: Base,
    pub index: Option<(VReg, u8)>,
    pub offset: i32,
    pub region: Region,
}

impl Address {
    pub const fn of(base: Base, offset: i32) -> Address {
        Address { base, index: None, offset, region: Region::Unknown }
    }

    pub fn plus(self, offset: u32) -> Address {
        Address { offset: self.offset + offset as i32, ..self }
    }

    pub fn within(self, region: Region) -> Address {
        Address { region, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntTest {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Below,
    BelowEq,
    Above,
    AboveEq,
}

/// Only `Ne` holds for a NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatTest {
    Eq,
    Ne,
    Lt,
    Le,
}

/// A comparison, fused with the instruction that acts on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Condition {
    Int { test: IntTest, width: Width, a: VReg, b: Source },
    Float { test: FloatTest, width: Width, a: VReg, b: VReg },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    /// Shifts take their count modulo the width.
    Shl,
    Lshr,
    Ashr,
    /// 64-bit only.
    SignedMulHigh,
    UnsignedMulHigh,
    /// The divisor is not zero, and the quotient does not overflow.
    SignedDiv,
    UnsignedDiv,
    SignedRem,
    UnsignedRem,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UnaryOp {
    Neg,
    Not,
    CountOnes,
    /// These two give the width for zero.
    LeadingZeros,
    TrailingZeros,
    SwapBytes,
    /// From an integer scalar to the operation's width.
    SignExtend(Scalar),
    ZeroExtend(Scalar),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatBinaryOp {
    Add,
    Sub,
    Mul,
    Div,
}

/// The instruction's width is the float's, or for `Resize` the result's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatUnaryOp {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Nearest,
    /// From the other width.
    Resize,
    /// From a signed 64-bit integer.
    FromInt,
    /// To a signed 64-bit integer, as Rust's `as`: it saturates, and NaN gives 0.
    ToInt,
    FromBits,
    ToBits,
}

/// As in C11. A load is never `Release`, a store never `Acquire`, and neither `AcquireRelease`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ordering {
    Relaxed,
    Acquire,
    Release,
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AtomicOp {
    Exchange,
    Add,
    Sub,
    And,
    Nand,
    Or,
    Xor,
    Max,
    Min,
    UnsignedMax,
    UnsignedMin,
}

/// An integer in memory, whose address is a multiple of its size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Atomic {
    pub scalar: Scalar,
    pub ordering: Ordering,
    pub address: VReg,
}

/// An argument or the result of a C function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CValue {
    pub register: VReg,
    pub scalar: Scalar,
    /// C extends a narrow argument by its sign. In `register` it has zeros above it, as ever.
    pub signed: bool,
}

/// A call by the platform's C convention, of a function that is not variadic. It never collects,
/// fails or runs compiled code.
#[derive(Clone, Debug)]
pub struct CCall {
    pub function: usize,
    pub arguments: Vec<CValue>,
    pub result: Option<CValue>,
}

/// A call of Rust. The arguments are stored as words in the frame, which keeps what they point
/// at alive, and the results are read from the same words. `false` from the function unwinds.
#[derive(Clone, Debug)]
pub struct NativeCall {
    pub function: NativeFunction,
    pub data: usize,
    pub arguments: Registers,
    pub site: Site,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Callee {
    Address(usize),
    /// The function being compiled.
    Itself,
    /// The first call asks [`Hooks::resolve`](super::Hooks::resolve) for this token's address,
    /// and makes the call site direct.
    Lazy(usize),
    Register(VReg),
}

#[derive(Clone, Debug)]
pub enum Inst {
    /// An integer or, by the class of `to`, a float's bits.
    Const {
        to: VReg,
        bits: u64,
    },
    /// The same value, with a live range of its own.
    Copy {
        to: VReg,
        from: VReg,
    },
    Binary {
        op: BinaryOp,
        width: Width,
        to: VReg,
        a: VReg,
        b: Source,
    },
    Unary {
        op: UnaryOp,
        width: Width,
        to: VReg,
        a: VReg,
    },
    FloatBinary {
        op: FloatBinaryOp,
        width: Width,
        to: VReg,
        a: VReg,
        b: VReg,
        /// A chain of such operations may be done in any order.
        reassociates: bool,
    },
    /// `a * b + c`, rounded once. It is a slow call unless
    /// [`Capabilities::fused_multiply_add`](super::Capabilities::fused_multiply_add).
    MultiplyAdd {
        width: Width,
        to: VReg,
        a: VReg,
        b: VReg,
        c: VReg,
    },
    FloatUnary {
        op: FloatUnaryOp,
        width: Width,
        to: VReg,
        a: VReg,
    },
    /// 1 or 0.
    Set {
        to: VReg,
        condition: Condition,
    },
    /// Of integers or of floats.
    Select {
        to: VReg,
        condition: Condition,
        then: VReg,
        otherwise: VReg,
    },
    Load {
        scalar: Scalar,
        to: VReg,
        address: Address,
    },
    /// A float comes from a register.
    Store {
        scalar: Scalar,
        from: Source,
        address: Address,
    },
    AddressOf {
        to: VReg,
        address: Address,
    },
    AtomicLoad {
        atomic: Atomic,
        to: VReg,
    },
    AtomicStore {
        atomic: Atomic,
        from: VReg,
    },
    /// Stores `op(old, value)`, and gives the old value.
    AtomicUpdate {
        op: AtomicOp,
        atomic: Atomic,
        to: VReg,
        value: VReg,
    },
    /// Gives the old value, and has replaced it exactly if that is `expected`.
    CompareAndSwap {
        atomic: Atomic,
        to: VReg,
        expected: VReg,
        replacement: VReg,
    },
    Fence {
        ordering: Ordering,
    },
    /// Takes no code, but keeps `value` where the collector finds it until here.
    KeepAlive {
        value: VReg,
    },
    /// Takes `size` bytes from the run of this size class and writes the header word. It keeps
    /// every register, and may collect or unwind.
    Allocate {
        to: VReg,
        class: u32,
        size: u32,
        header: u64,
        site: Site,
    },
    /// Reports `object` if the byte at `WATCHED_OFFSET` in it is not zero. It keeps every register.
    WriteBarrier {
        object: VReg,
    },
    /// Compares the stack pointer with the limit. It keeps every register, and may collect or
    /// unwind.
    Poll {
        site: Site,
    },
    /// What follows comes from this site. It changes no code, and serves only a listing.
    Position {
        site: Site,
    },
    /// Takes no code, but lets the float reductions of its own loop be done in any order.
    MayReorder,
    Kernel(Box<Kernel>),
    /// If `condition` is `fails_if`, makes out of line a call that always unwinds.
    Guard {
        condition: Condition,
        fails_if: bool,
        trap: Box<NativeCall>,
    },
    Call {
        callee: Callee,
        arguments: Registers,
        results: Registers,
        site: Site,
    },
    /// A `leaf` never collects or fails, so the registers that C saves may hold values.
    Native {
        call: Box<NativeCall>,
        results: Registers,
        leaf: bool,
    },
    CallC(Box<CCall>),
}

#[derive(Clone, Debug)]
pub enum Terminator {
    Jump {
        target: Block,
        arguments: Registers,
    },
    /// The targets have no parameters.
    Branch {
        condition: Condition,
        then: Block,
        otherwise: Block,
    },
    /// `call` is a `Call` or a `Native`. Each target has no parameters and no other predecessor,
    /// and the results exist in `next` only.
    Catch {
        call: Inst,
        next: Block,
        handler: Block,
    },
    /// On all 64 bits. The keys differ and come in any order, and no target has parameters.
    Switch {
        value: VReg,
        cases: Vec<(i64, Block)>,
        default: Block,
    },
    /// What a dense `Switch` becomes: goes to `targets[entries[index]]`. The targets differ.
    Table {
        index: VReg,
        entries: Vec<u32>,
        targets: Vec<Block>,
    },
    Return(Registers),
    /// Gives up the frame, and lets the callee return in this function's place.
    TailCall {
        callee: Callee,
        arguments: Registers,
    },
    /// Control never comes here.
    Unreachable,
}

#[derive(Clone, Debug)]
pub struct BlockData {
    pub parameters: Registers,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// It seldom runs, so it goes after the others.
    pub cold: bool,
}

/// Block 0 is the entry; its parameters are the function's, and no edge leads to it. Blocks may
/// come in any order, and may be unreachable.
#[derive(Clone, Debug)]
pub struct Function {
    pub blocks: Vec<BlockData>,
    pub register_count: usize,
    pub scratch_size: u32,
    /// Where the prologue's stack check unwinds from.
    pub entry_site: Site,
}
