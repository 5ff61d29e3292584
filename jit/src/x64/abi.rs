//! The use of the registers and the shape of a frame.
//!
//! ```text
//! rbp + 8   the return address
//! rbp       the caller's rbp
//!           spill slots, downwards
//!           the words of a native call
//! rsp       scratch memory; a multiple of 16
//! ```
//!
//! `r15` holds the context, and `xmm15` is free for any instruction to use. Rust is called by the
//! System V convention.

use regalloc2::{MachineEnv, PRegSet, RegClass};

pub use crate::machine::target::integer;
use crate::machine::target::{Convention, float, with_registers};

pub const RAX: u8 = 0;
pub const RCX: u8 = 1;
pub const RDX: u8 = 2;
pub const RBX: u8 = 3;
pub const RSP: u8 = 4;
pub const RBP: u8 = 5;
pub const RSI: u8 = 6;
pub const RDI: u8 = 7;
pub const CONTEXT: u8 = 15;
pub const FLOAT_SCRATCH: u8 = 15;

/// The integer registers that hold values: first those that C may overwrite, then those it saves.
pub const INTEGERS: [u8; 13] = [RAX, RCX, RDX, RSI, RDI, 8, 9, 10, 11, RBX, 12, 13, 14];
const VOLATILE_INTEGERS: usize = 9;

/// The float registers that hold values, all of which C may overwrite.
pub const FLOATS: [u8; 15] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14];

const ALL_FLOATS: PRegSet =
    with_registers(PRegSet::empty(), RegClass::Float, &FLOATS, FLOATS.len());

/// The registers that shifts and division need come last, and `rax` carries no argument.
pub const CONVENTION: Convention = Convention {
    integers: &[
        integer(RDI),
        integer(RSI),
        integer(8),
        integer(9),
        integer(10),
        integer(11),
        integer(RCX),
        integer(RDX),
    ],
    floats: &[float(0), float(1), float(2), float(3), float(4), float(5), float(6), float(7)],
    callee: integer(RAX),
    context: CONTEXT,
    stack_pointer: RSP,
    allocatable: with_registers(ALL_FLOATS, RegClass::Int, &INTEGERS, INTEGERS.len()),
    volatile: with_registers(ALL_FLOATS, RegClass::Int, &INTEGERS, VOLATILE_INTEGERS),
    c_integers: &[integer(RDI), integer(RSI), integer(RDX), integer(RCX), integer(8), integer(9)],
    c_result: integer(RAX),
    packs_c_arguments: false,
};

pub fn registers() -> MachineEnv {
    let integers = INTEGERS.into_iter().map(integer).collect();
    MachineEnv {
        preferred_regs_by_class: [integers, ALL_FLOATS, PRegSet::empty()],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [None, Some(float(FLOAT_SCRATCH)), None],
        fixed_stack_slots: Vec::new(),
    }
}
