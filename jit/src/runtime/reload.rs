//! Runs a module's source again, in place of what it defined before.
//!
//! The module stays the same, and so does each function and unchanged type that the new source
//! declares again. That keeps a host's handles and values good, and leaves nothing behind.

use philia_ir::program::Changes;
use philia_ir::{Const, Module};

use super::globals::{Binding, State};
use super::{Root, Runtime};

/// A binding as it was.
struct Saved<'a> {
    binding: &'a Binding,
    state: State,
    value: Option<Root>,
}

impl Runtime {
    /// Takes back `loaded`, unbinds the module's names and runs `load`. If that succeeds, `loaded`
    /// becomes what it did to the methods; if not, names and methods are as they were. No script
    /// may be running.
    pub fn reload<T, E>(
        &self,
        module: Module,
        loaded: &mut Changes,
        load: impl FnOnce() -> Result<T, E>,
    ) -> Result<T, E> {
        let program = &self.program;
        let before = program.mark();
        program.undo(self, loaded);
        let unloading = program.changes_since(before);
        let namespace = self.globals.namespace(module, |it| it.clone());
        let saved = self.unbind_all(module);

        let start = program.mark();
        let outcome = load();
        *loaded = program.changes_since(start);
        if outcome.is_err() {
            program.undo(self, loaded);
            let start = program.mark();
            program.undo(self, &unloading);
            *loaded = program.changes_since(start);
            self.unbind_all(module);
            self.globals.namespace(module, |it| *it = namespace);
            for Saved { binding, state, value } in saved {
                self.globals.reinstate(binding);
                self.bind(binding, state);
                binding.value.set(value.map(|value| self.unroot(&value)));
            }
        }
        outcome
    }

    /// The types of closures stay, since closures outlive the code that made them.
    fn unbind_all(&self, module: Module) -> Vec<Saved<'_>> {
        let own_name = self.store.module_name(module);
        self.globals.namespace(module, |it| {
            it.usings.clear();
            it.exports.retain(|&name| name == own_name);
        });
        let mut saved = Vec::new();
        for binding in self.globals.bindings_of(module) {
            let state = binding.state.get();
            if binding.is_lasting.get() || state == State::Constant(Const::Module(module)) {
                continue;
            }
            saved.push(Saved {
                binding,
                state,
                value: binding.value.take().map(|it| self.root(it)),
            });
            self.bind(binding, State::Unbound);
            match state {
                State::Constant(constant) => binding.former.set(Some(constant)),
                // Code of an older world goes on reading and writing it, as the type that it had.
                State::Variable(_) if self.has_old_worlds() => self.globals.detach(binding),
                _ => {}
            }
        }
        saved
    }
}
