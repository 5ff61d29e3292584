//! The natives that need the runtime's insides. docs/library.md lists them.

mod control;
mod definitions;
mod reflection;
mod sequences;

use super::Native;

pub const ALL: [&[Native]; 4] =
    [control::NATIVES, definitions::NATIVES, reflection::NATIVES, sequences::NATIVES];
