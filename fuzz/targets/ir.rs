//! Any text is refused, or is IRCode that prints, reads back and stays valid when it is admitted.

#![no_main]

use std::cell::RefCell;
use std::collections::HashMap;

use philia_ir::program::Program;
use philia_ir::types::{Flavor, TypeName};
use philia_ir::{Const, Effect, Global, Host, IRCode, Module, NativeSignature, Store, Symbol};
use philia_ir::{Type, text};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let host = Stage { store: Store::new(), program: Program::default(), names: <_>::default() };
    text::function_names(source);
    let functions = text::parse_functions(source, &host, Some(0));
    for mut code in functions.map_err(|error| error.to_string()).unwrap_or_default() {
        let printed = format!("{:#}", code.display(&host));
        let again = IRCode::parse(&printed, &host).unwrap_or_else(|it| panic!("{it}\n{printed}"));
        assert_eq!(format!("{:#}", again.display(&host)), printed);
        code.dot(&host);
        if code.admit(&host).is_ok() {
            code.verify(&host.store).expect("admitted code is valid");
        }
    }
});

/// A program without a runtime, in which every name means something, so that seeds get far.
struct Stage {
    store: Store,
    program: Program,
    names: RefCell<HashMap<(Module, Symbol), Const>>,
}

impl Host for Stage {
    fn store(&self) -> &Store {
        &self.store
    }

    fn program(&self) -> &Program {
        &self.program
    }

    fn load_methods(&self, _: TypeName, _: &[Type]) -> bool {
        true
    }

    /// A capitalised name is an abstract type, and any other a function.
    fn global(&self, module: Module, name: Symbol) -> Global {
        let declare = || {
            let is_type = self.store.symbol_text(name).starts_with(char::is_uppercase);
            let flavor = if is_type { Flavor::Abstract } else { Flavor::Function };
            let ty = self.store.definition(self.store.declare(name, module, flavor, &[])).wrapper();
            if is_type { Const::Type(ty) } else { Const::Singleton(ty) }
        };
        let built_in = self.store.builtin_names().find(|it| it.0 == name);
        Global::Constant(match built_in {
            Some((_, ty)) => Const::Type(ty),
            None => *self.names.borrow_mut().entry((module, name)).or_insert_with(declare),
        })
    }

    fn native(&self, _: Symbol) -> Option<NativeSignature<'_>> {
        let (parameters, result) = (&[Type::FLOAT64], Type::FLOAT64);
        Some(NativeSignature { parameters, result, effect: Effect::Writes })
    }

    fn c_function(&self, name: Symbol) -> Option<NativeSignature<'_>> {
        self.native(name)
    }

    fn fold_native(&self, _: Symbol, _: &[Const]) -> Option<Const> {
        None
    }
}
