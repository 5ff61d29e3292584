//! The use of the registers and the shape of a frame.
//!
//! ```text
//! x29 + 8   the return address
//! x29       the caller's x29
//!           spill slots, downwards
//!           the words of a native call
//! sp        scratch memory; a multiple of 16
//! ```
//!
//! `x28` holds the context, and `x16`, `x17` and `v31` are free for any instruction to use. `x18`
//! belongs to the platform, and is never touched. Rust is called by AAPCS64.

use regalloc2::{MachineEnv, PRegSet, RegClass};

use crate::machine::target::{Convention, float, integer, with_registers};

pub const CALLEE: u8 = 15;
/// What the assembler needs for an offset or an immediate that is too large.
pub const FAR: u8 = 16;
/// What no function of the assembler overwrites.
pub const SCRATCH: u8 = 17;
pub const CONTEXT: u8 = 28;
pub const FRAME: u8 = 29;
/// The number 31 means one or the other, by the instruction.
pub const SP: u8 = 31;
pub const ZERO: u8 = 31;
pub const FLOAT_SCRATCH: u8 = 31;

/// The registers that hold values: first those that C may overwrite, then those it saves.
pub const INTEGERS: [u8; 25] =
    [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25, 26, 27];
const VOLATILE_INTEGERS: usize = 16;

pub const FLOATS: [u8; 31] = [
    0, 1, 2, 3, 4, 5, 6, 7, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 8, 9, 10,
    11, 12, 13, 14, 15,
];
const VOLATILE_FLOATS: usize = 23;

const fn first(integers: usize, floats: usize) -> PRegSet {
    let set = with_registers(PRegSet::empty(), RegClass::Int, &INTEGERS, integers);
    with_registers(set, RegClass::Float, &FLOATS, floats)
}

const ARGUMENTS: &[regalloc2::PReg] = &[
    integer(0),
    integer(1),
    integer(2),
    integer(3),
    integer(4),
    integer(5),
    integer(6),
    integer(7),
];

pub const CONVENTION: Convention = Convention {
    integers: ARGUMENTS,
    floats: &[float(0), float(1), float(2), float(3), float(4), float(5), float(6), float(7)],
    callee: integer(CALLEE),
    context: CONTEXT,
    stack_pointer: SP,
    allocatable: first(INTEGERS.len(), FLOATS.len()),
    volatile: first(VOLATILE_INTEGERS, VOLATILE_FLOATS),
    c_integers: ARGUMENTS,
    c_result: integer(0),
    packs_c_arguments: cfg!(target_vendor = "apple"),
};

pub fn registers() -> MachineEnv {
    MachineEnv {
        preferred_regs_by_class: [
            first(INTEGERS.len(), 0),
            first(0, FLOATS.len()),
            PRegSet::empty(),
        ],
        non_preferred_regs_by_class: [PRegSet::empty(); 3],
        scratch_by_class: [Some(integer(SCRATCH)), Some(float(FLOAT_SCRATCH)), None],
        fixed_stack_slots: Vec::new(),
    }
}
