//! What a compilation is asked for, and what it gives.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::ir::Site;
use super::mapping::Mapping;

/// A frame must fit a script's stack several times over.
pub const MAX_FRAME_SIZE: usize = 1 << 22;

/// The register allocator needs some hundred bytes for each virtual register.
pub const MAX_REGISTERS: usize = 1 << 22;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effort {
    /// One pass of register allocation, which keeps no value in a register between blocks.
    Quick,
    Full,
}

/// A compiled function.
#[derive(Debug)]
pub struct Code {
    pub entry: usize,
    pub range: Range<usize>,
    /// Sorted by address.
    pub sites: Vec<CodeSite>,
    pub(super) _mapping: Arc<Mapping>,
}

/// A place that unwinding may start from or pass through.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct CodeSite {
    /// The return address that [`Hooks::unwind`](super::Hooks::unwind) finds for it.
    pub address: usize,
    pub site: Site,
    pub landing_pad: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CompileError {
    OutOfCodeMemory,
    FrameTooLarge,
    /// In the function, or among the arguments or results of one call.
    TooManyRegisters,
}

impl fmt::Display for CompileError {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            CompileError::OutOfCodeMemory => "there is no memory left for compiled code",
            CompileError::FrameTooLarge => "the function needs a stack frame of over 4 MiB",
            CompileError::TooManyRegisters => {
                "the function or one of its calls has too many values"
            }
        })
    }
}

impl std::error::Error for CompileError {}
