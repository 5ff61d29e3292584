//! Compiled top-level code, whose loops are over globals.
//!
//! It runs once, so the types that its globals have now are the types that it starts from. That
//! holds for the globals that no function can assign, which is judged from the text of all the
//! functions that the program has defined.

use std::cell::{Cell, RefCell};

use hashbrown::HashSet;
use philia_ir::program::Method;
use philia_ir::{IRCode, Module, Op, Operand, Statement, Symbol, Type, infer, passes};

use super::Runtime;
use super::errors::Thrown;
use super::globals::{Binding, State};
use super::value::Value;

/// The functions that can assign a global whose name is no part of their call's text.
const ASSIGNING_ANY: [&str; 4] = ["OpaqueClosure", "include", "include_string", "setglobal!"];

/// The globals that the program's functions may assign, in whatever module.
#[derive(Default)]
pub struct Assignments {
    names: RefCell<HashSet<Symbol>>,
    to_any_name: Cell<bool>,
}

impl Runtime {
    /// Notes that there is code which may assign any global: a host's function, or a user's IRCode.
    pub(super) fn note_unknown_code(&self) {
        self.assignments.to_any_name.set(true);
    }

    /// Notes what a function, and those that it defines, may assign.
    pub(crate) fn note_assignments(&self, code: &IRCode) {
        for statement in code.placed() {
            let assigned = statement.global().filter(|_| statement.op == Op::SetGlobal);
            self.assignments.names.borrow_mut().extend(assigned.map(|(_, name)| name));
            self.note_indirect_assignment(code, statement);
        }
        // Every module has an `include`, which assigns nothing until some code names it.
        let nested = code.nested.iter().filter(|it| self.store.symbol_text(it.name) != "include");
        nested.for_each(|nested| self.note_assignments(nested));
    }

    fn note_indirect_assignment(&self, code: &IRCode, statement: &Statement) {
        let Assignments { names, to_any_name } = &self.assignments;
        let symbol = |operand: &Operand| operand.as_const()?.as_symbol();
        let mut mentioned = statement.operands.iter().filter_map(symbol);
        if statement.op != Op::Native
            && mentioned.any(|name| ASSIGNING_ANY.contains(&self.store.symbol_text(name)))
        {
            to_any_name.set(true);
        }
        // `M.x = v`, which cannot be told from an assignment to a field.
        if let (Op::Call, [callee, _, name, _]) = (statement.op, &statement.operands[..])
            && let Some((_, callee)) = code.definition(*callee).and_then(Statement::global)
            && self.store.symbol_text(callee) == "setproperty!"
        {
            to_any_name.set(to_any_name.get() || symbol(name).is_none());
            names.borrow_mut().extend(symbol(name));
        }
    }

    /// Compiles and runs code that takes no arguments and defines nothing.
    pub(super) fn run_compiled(&self, mut code: IRCode) -> Result<Value, Thrown> {
        self.declare_assigned_globals(&code);
        let private = self.private_globals(&code);
        let typed =
            private.iter().map(|&(binding, value)| (binding.name, self.dispatch_type(value)));
        passes::promote_globals(&mut code, &typed.collect::<Vec<_>>());
        let mut reusing = Vec::new();
        for (binding, value) in private {
            if let Some(bits) = value.bits().filter(|_| !binding.is_read_in_place.get()) {
                binding.reused_box.set(Some(self.box_bits(value.ty(), bits)));
                reusing.push(binding);
            }
        }
        let outcome = self.in_newest_world(|| {
            let entry = self.compiling(|| self.compile_thunk(code))?;
            // This code knows the reused boxes, and will not run again.
            reusing.iter().for_each(|binding| binding.is_read_in_place.set(false));
            self.enter(entry, &[self.nothing()])
        });
        reusing.iter().for_each(|binding| binding.reused_box.set(None));
        outcome
    }

    fn compile_thunk(&self, code: IRCode) -> Result<usize, Thrown> {
        let thunk = Method::new(&self.store, &[Type::NOTHING], &[], code, Box::new([]));
        let thunk =
            thunk.ok_or_else(|| self.argument_error("top-level code takes no arguments"))?;
        let instance = infer::specialize_thunk(self, thunk, self.context.world.get());
        self.program.retire(instance);
        self.compile_adapter(instance, None)
    }

    /// The variables of `code` that have a value, and that only it can assign.
    fn private_globals(&self, code: &IRCode) -> Vec<(&Binding, Value)> {
        code.placed().for_each(|statement| self.note_indirect_assignment(code, statement));
        if self.assignments.to_any_name.get() {
            return Vec::new();
        }
        let (assigned, mut seen) = (self.assignments.names.borrow(), HashSet::new());
        let private = |(module, name): (Module, Symbol)| {
            let binding = self.globals.own(module, name);
            let is_private = matches!(binding.state.get(), State::Variable(_))
                && !self.globals.is_library(module)
                && !assigned.contains(&name)
                && seen.insert(binding.number);
            Some((binding, binding.value.get().filter(|_| is_private)?))
        };
        code.placed().filter_map(Statement::global).filter_map(private).collect()
    }
}
