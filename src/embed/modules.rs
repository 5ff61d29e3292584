//! Scripts that are loaded into modules of their own, and loaded again.

use std::collections::HashMap;

use philia_ir::program::Changes;
use philia_ir::{Const, Module};

use super::Context;
use crate::error::{Error, ErrorKind};
use crate::statements;

/// Each module by its name, with what its last load did to the methods.
#[derive(Default)]
pub(crate) struct Modules(HashMap<String, (Module, Changes)>);

impl Modules {
    /// No script may be running.
    pub fn load(
        &mut self,
        context: &mut Context,
        name: &str,
        file: &str,
        source: &str,
    ) -> Result<(), Error> {
        if name.is_empty() || name.contains('.') || ["Main", "Base", "Core"].contains(&name) {
            return Err(Error::plain(
                ErrorKind::Syntax,
                format!("{name:?} is no name for a module"),
            ));
        }
        context.enter(|context| {
            let (runtime, symbol) = (context.runtime, context.runtime.store().symbol(name));
            let (module, loaded) = self.0.entry(name.to_owned()).or_insert_with(|| {
                let module = runtime.add_unbound_module(Module::MAIN, symbol);
                statements::define_include(runtime, module);
                (module, Changes::default())
            });
            runtime.reload(*module, loaded, || {
                statements::run_source_in(runtime, *module, file, source)
            })?;
            runtime.bind_constant(Module::MAIN, symbol, Const::Module(*module));
            Ok(())
        })
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }
}
