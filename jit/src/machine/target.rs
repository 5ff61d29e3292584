//! All that the driver asks of a back end: its registers and its choice of instructions here, and
//! their encoding in [`Encode`](super::emit::Encode).

use std::fmt::{self, Display};
use std::io;
use std::ops::Range;

use regalloc2::{MachineEnv, PReg, PRegSet, RegClass};

use super::Context;
use super::ir::{Condition, Inst};
use super::kernel::VectorUnit;
use super::select::Selector;

/// Code starts at a multiple of this, so a back end may align anything in it this far.
pub const CODE_ALIGNMENT: usize = 32;

pub trait Target: Sized {
    /// An instruction whose registers are still to be chosen.
    type Op: Copy;
    /// The part of a branch or a guard that sets the flags.
    type Compare;

    /// How many bytes of code there may be, so that a direct call reaches all of it.
    const CALL_RANGE: usize;
    const CONVENTION: Convention;

    /// The back end for the processor that this runs on, if it is one of this kind.
    fn host() -> io::Result<Self>;

    fn capabilities(&self) -> Capabilities;

    fn registers(&self) -> &MachineEnv;

    fn register_name(register: PReg) -> String;

    /// Whether the user of this pure instruction's result might absorb it.
    fn may_fold(selector: &Selector<Self>, inst: &Inst) -> bool;

    /// Selects any instruction but a call or a guard.
    fn select(selector: &mut Selector<Self>, inst: &Inst);

    fn select_compare(selector: &mut Selector<Self>, condition: Condition) -> Self::Compare;

    /// The code that all functions share, to be placed at `address`.
    fn stubs(&self, address: usize) -> (Vec<u8>, Stubs);

    /// Aims at `target` the direct call or jump that ends in the bytes `last`, at the address `end`.
    fn link(last: [u8; 4], end: usize, target: usize) -> [u8; 4];

    fn disassemble(bytes: &[u8]) -> Vec<Decoded>;
}

/// What a processor can do quickly, where that varies.
#[derive(Clone, Copy, Debug)]
pub struct Capabilities {
    pub fused_multiply_add: bool,
    pub vectors: Option<VectorUnit>,
}

/// How compiled functions call one another, and C.
pub struct Convention {
    /// The registers of the first arguments, and of the first results, of each class.
    pub integers: &'static [PReg],
    pub floats: &'static [PReg],
    /// Holds the address in an indirect call.
    pub callee: PReg,
    pub context: u8,
    pub stack_pointer: u8,
    pub allocatable: PRegSet,
    /// Those that a C function may overwrite.
    pub volatile: PRegSet,
    /// The registers of C's first integer arguments, and of its integer result. Its floats go as
    /// ours do.
    pub c_integers: &'static [PReg],
    pub c_result: PReg,
    /// Whether an argument on the stack takes only its own size, and not a word.
    pub packs_c_arguments: bool,
}

pub const fn integer(number: u8) -> PReg {
    PReg::new(number as usize, RegClass::Int)
}

pub const fn float(number: u8) -> PReg {
    PReg::new(number as usize, RegClass::Float)
}

/// Adds the first `count` of `numbers` to `set`.
pub const fn with_registers(
    mut set: PRegSet,
    class: RegClass,
    numbers: &[u8],
    mut count: usize,
) -> PRegSet {
    while count > 0 {
        count -= 1;
        set.add(PReg::new(numbers[count] as usize, class));
    }
    set
}

/// An instruction as a decoder reads it. A jump within the code shows its target's offset.
pub struct Decoded {
    pub bytes: Range<usize>,
    pub text: String,
}

impl Display for Decoded {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:5x}:  {}", self.bytes.start, self.text)
    }
}

/// The addresses of the shared code.
pub struct Stubs<Place = usize> {
    /// An [`EnterStub`].
    pub enter: Place,
    pub enter_return: Place,
    pub enter_landing_pad: Place,
    /// A [`SwitchStub`].
    pub switch: Place,
    /// Each of these calls the hook of its name.
    pub poll: Place,
    pub refill: Place,
    pub remember: Place,
    pub resolve: Place,
    /// The same for a jump, whose end is not the return address.
    pub resolve_tail: Place,
    pub unwind: Place,
    /// Calls the function of a guard that failed, and unwinds.
    pub trap: Place,
    /// These go round a call that keeps every register.
    pub save: Place,
    pub restore: Place,
}

impl Stubs {
    /// The name of the stub at `address`, if it is one that functions call.
    pub fn name(&self, address: usize) -> Option<&'static str> {
        let names = [
            (self.poll, "poll"),
            (self.refill, "refill"),
            (self.remember, "remember"),
            (self.resolve, "resolve"),
            (self.resolve_tail, "resolve_tail"),
            (self.unwind, "unwind"),
            (self.trap, "trap"),
            (self.save, "save"),
            (self.restore, "restore"),
        ];
        names.into_iter().find(|&(start, _)| start == address).map(|(_, name)| name)
    }
}

#[repr(C)]
pub struct Outcome {
    pub value: usize,
    /// Zero if the code unwound.
    pub returned: usize,
}

pub type EnterStub =
    unsafe extern "C" fn(context: *const Context, entry: usize, argument: usize) -> Outcome;

/// Calls `function(data)` with the stack pointer at `top`.
pub type SwitchStub =
    unsafe extern "C" fn(data: *mut (), function: unsafe extern "C" fn(*mut ()), top: usize);
