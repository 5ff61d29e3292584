//! All that the driver asks of a back end: its registers, its choice of instructions and their
//! encoding.

use std::io;

use regalloc2::{MachineEnv, Output, PReg, PRegSet};

use super::ir::{Condition, Inst};
use super::layout::Layout;
use super::select::Selector;
use super::selected::Selected;
use super::{CodeSite, Context};

/// Code starts at a multiple of this, so a back end may align anything in it this far.
pub const CODE_ALIGNMENT: usize = 32;

pub trait Target: Sized {
    /// An instruction whose registers are still to be chosen.
    type Op;
    /// The part of a branch or a guard that sets the flags.
    type Compare;

    /// How many bytes of code there may be, so that a direct call reaches all of it.
    const CALL_RANGE: usize;
    const CONVENTION: Convention;

    /// The back end for the processor that this runs on, if it is one of this kind.
    fn host() -> io::Result<Self>;

    fn registers(&self) -> &MachineEnv;

    /// Whether the user of this pure instruction's result might absorb it.
    fn may_fold(selector: &Selector<Self>, inst: &Inst) -> bool;

    /// Selects any instruction but a call or a guard.
    fn select(selector: &mut Selector<Self>, inst: &Inst);

    fn select_compare(selector: &mut Selector<Self>, condition: Condition) -> Self::Compare;

    fn emit(
        &self,
        code: &Selected<Self>,
        allocation: &Output,
        layout: &Layout,
        stubs: &Stubs,
    ) -> Assembly;

    /// The code that all functions share, to be placed at `address`.
    fn stubs(&self, address: usize) -> (Vec<u8>, Stubs);

    /// The last bytes of a direct call or jump to `target` that ends at the address `end`.
    fn link(end: usize, target: usize) -> [u8; 4];

    fn disassemble(bytes: &[u8]) -> String;
}

/// How compiled functions call one another.
pub struct Convention {
    /// The registers of the first arguments, and of the first results, of each class.
    pub integers: &'static [PReg],
    pub floats: &'static [PReg],
    /// Holds the address in an indirect call.
    pub callee: PReg,
    pub allocatable: PRegSet,
    /// Those that a C function may overwrite.
    pub volatile: PRegSet,
}

/// Code that has no address yet: every position in it is an offset.
pub struct Assembly {
    pub bytes: Vec<u8>,
    /// Where the constants begin.
    pub pool: usize,
    /// The end of each direct call or jump that leaves this code, and the address that it goes to.
    pub calls: Vec<(usize, usize)>,
    pub sites: Vec<CodeSite>,
}

/// The addresses of the shared code.
pub struct Stubs {
    /// An [`EnterStub`].
    pub enter: usize,
    pub enter_return: usize,
    pub enter_landing_pad: usize,
    /// A [`SwitchStub`].
    pub switch: usize,
    /// Each of these calls the hook of its name.
    pub poll: usize,
    pub refill: usize,
    pub remember: usize,
    pub resolve: usize,
    pub unwind: usize,
    /// Calls the function of a guard that failed, and unwinds.
    pub trap: usize,
    /// These go round a call that keeps every register.
    pub save: usize,
    pub restore: usize,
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
