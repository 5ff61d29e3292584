//! The runtime's answers to the compiler, and its questions to the library.

use philia_ir::program::Program;
use philia_ir::types::TypeName;
use philia_ir::{
    Const, Global, Handle, Host, Instance, Module, NativeSignature, Store, Symbol, Type,
};

use super::globals::State;
use super::{Runtime, Values};

/// Definitions that are loaded when they are first needed. The defaults are an empty library.
pub trait Library {
    /// Defines `name`, if the library has it in this module, which is `Base` or one within it.
    fn load_binding(&self, _runtime: &Runtime, _module: Module, _name: Symbol) {}

    /// As [`Host::load_methods`].
    fn load_methods(&self, _runtime: &Runtime, _owner: TypeName, _call: &[Type]) -> bool {
        true
    }

    /// As [`Host::load_all_methods`].
    fn load_all_methods(&self, _runtime: &Runtime, _owner: TypeName) {}

    /// What to refuse, if a call that finds no method would find one in Julia.
    fn absent_method(&self, _runtime: &Runtime, _call: &[Type]) -> Option<String> {
        None
    }

    /// What to refuse, if the library was built without this native.
    fn absent_native(&self, _name: &str) -> Option<String> {
        None
    }

    /// Whether every module sees this name of `Base`. One that is not defined there is refused.
    fn is_exported(&self, _name: &str) -> bool {
        false
    }

    /// Whether `using name` means the module of this name in `Base`.
    fn is_package(&self, _name: &str) -> bool {
        false
    }
}

impl Host for Runtime {
    fn store(&self) -> &Store {
        &self.store
    }

    fn program(&self) -> &Program {
        &self.program
    }

    fn is_hurried(&self) -> bool {
        self.reason_to_stop().is_some()
    }

    fn load_methods(&self, owner: TypeName, call: &[Type]) -> bool {
        self.on_stack(|| self.library.load_methods(self, owner, call))
    }

    fn load_all_methods(&self, owner: TypeName) {
        self.library.load_all_methods(self, owner);
    }

    fn global(&self, module: Module, name: Symbol) -> Global {
        let resolved = self
            .on_stack(|| self.resolve(module, name))
            .map_err(|thrown| self.take_failure(thrown));
        match resolved.ok().flatten().map(|binding| binding.state.get()) {
            Some(State::Constant(constant)) => Global::Constant(constant),
            Some(State::Variable(ty)) => Global::Variable(ty),
            _ => Global::Variable(Type::ANY),
        }
    }

    fn native(&self, name: Symbol) -> Option<NativeSignature<'_>> {
        Some(self.find_native(name)?.signature)
    }

    fn is_definition(&self, native: Symbol) -> bool {
        super::natives::is_definition(self.store.symbol_text(native))
    }

    fn object_type(&self, handle: Handle) -> Option<Type> {
        self.constants.keep(handle);
        self.constants.object(handle).map(|object| object.ty())
    }

    fn constant_globals(&self) -> Vec<(Module, Symbol, Const)> {
        self.globals.constants()
    }

    fn run_phase(&self, name: &'static str, work: &mut dyn FnMut()) {
        self.phase(name, work);
    }

    fn note_optimized(&self, instance: Instance) {
        self.observer.borrow().iter().for_each(|observer| observer(self, instance));
    }

    fn c_function(&self, name: Symbol) -> Option<NativeSignature<'_>> {
        Some(self.find_c_function(name)?.signature)
    }

    fn fold_native(&self, name: Symbol, arguments: &[Const]) -> Option<Const> {
        let arguments: Values = arguments.iter().map(|&argument| self.value(argument)).collect();
        let result =
            self.on_stack(|| self.call_native(self.value(Const::Symbol(name)), &arguments));
        let result = result.map_err(|thrown| self.take_failure(thrown)).ok()?;
        // A mutable result must be made anew by each call.
        Some(self.constant(result)).filter(|constant| !matches!(constant, Const::Object(..)))
    }
}
