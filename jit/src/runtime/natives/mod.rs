//! The natives that need the runtime's insides. docs/library.md lists them.

mod closures;
mod control;
mod definitions;
mod editing;
mod ircode;
mod reflection;
mod sequences;

use super::Native;

pub const ALL: [&[Native]; 7] = [
    closures::NATIVES,
    control::NATIVES,
    definitions::NATIVES,
    editing::NATIVES,
    ircode::NATIVES,
    reflection::NATIVES,
    sequences::NATIVES,
];

/// Whether a native declares a type or gives a name its meaning. Those trust lowering to call them
/// in the right order, so a user's IR may not.
pub fn is_definition(name: &str) -> bool {
    !matches!(name, "declare_global" | "resolve_module")
        && definitions::NATIVES.iter().any(|native| native.name == name)
}
