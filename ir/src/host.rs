//! What the compiler asks of the runtime that it serves.

use crate::constant::{Const, Handle, Instance, Module, Symbol};
use crate::opcode::Effect;
use crate::program::Program;
use crate::types::{Store, Type, TypeName};

/// What is known of a global name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Global {
    Constant(Const),
    /// A variable with this declared type, or a name that is not bound yet.
    Variable(Type),
}

/// The type of a registered function.
#[derive(Clone, Copy, Debug)]
pub struct NativeSignature<'a> {
    pub parameters: &'a [Type],
    pub result: Type,
    pub effect: Effect,
}

/// Any of these may load library code, and so run the compiler again before it returns.
pub trait Host {
    fn store(&self) -> &Store;

    fn program(&self) -> &Program;

    /// Adds to the program those methods of `owner` that are not loaded yet and that a call with
    /// these types might reach. `false` declines, because they are too many to be worth
    /// inferring; it is no answer for types that are all dispatch leaves.
    fn load_methods(&self, owner: TypeName, call: &[Type]) -> bool;

    /// Adds to the program every method of `owner` that is not loaded yet.
    fn load_all_methods(&self, _owner: TypeName) {}

    /// Whether the run is about to be stopped, so that inference should follow no more calls.
    fn is_hurried(&self) -> bool {
        false
    }

    fn global(&self, module: Module, name: Symbol) -> Global;

    fn native(&self, name: Symbol) -> Option<NativeSignature<'_>>;

    /// The type of a function that is registered for `ccall`.
    fn c_function(&self, _name: Symbol) -> Option<NativeSignature<'_>> {
        None
    }

    /// Whether a native declares types or names, which is left to top-level code.
    fn is_definition(&self, _native: Symbol) -> bool {
        false
    }

    /// The type of the object behind a handle, if there is one.
    fn object_type(&self, _handle: Handle) -> Option<Type> {
        None
    }

    /// The constant globals that are loaded. IR text names objects by them.
    fn constant_globals(&self) -> Vec<(Module, Symbol, Const)> {
        Vec::new()
    }

    /// Runs one phase of the compiler, which may start others.
    fn run_phase(&self, _name: &'static str, work: &mut dyn FnMut()) {
        work();
    }

    /// Tells that an instance has just been optimised, while its typed code can still be had.
    fn note_optimized(&self, _instance: Instance) {}

    /// Calls a native that writes nothing. `None` if it throws.
    fn fold_native(&self, name: Symbol, arguments: &[Const]) -> Option<Const>;
}
