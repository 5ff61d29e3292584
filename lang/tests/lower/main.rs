//! Asks small questions of the SSA that lowering makes. What programs print is tested elsewhere.

mod closures;
mod definitions;
mod errors;
mod flow;
mod invariants;
mod programs;
mod scopes;

use std::cell::Cell;

use philia_ir::{IRCode, Module, Op, Statement, Store};
use philia_lang::diagnostic::Diagnostic;
use philia_lang::{Context, Lowered, Mode, lower, parse};

/// The only global variable that the module of a test has.
const EXISTING_GLOBAL: &str = "existing";

struct Outcome {
    store: Store,
    lowered: Lowered,
}

fn context<'a>(store: &'a Store, source: &'a str, next_hidden: &'a Cell<u32>) -> Context<'a> {
    Context {
        store,
        module: Module::MAIN,
        file: 0,
        file_name: "test.jl",
        source,
        mode: Mode::Script,
        is_global: &|_| false,
        next_hidden,
    }
}

fn try_lowering(source: &str, mode: Mode) -> Result<Outcome, Diagnostic> {
    let statements = parse(source).into_result()?;
    let [statement] = &statements[..] else { panic!("not one statement: {source}") };
    let (store, next_hidden) = (Store::new(), Cell::new(1));
    let is_global = &|name| store.symbol_text(name) == EXISTING_GLOBAL;
    let context = Context { mode, is_global, ..context(&store, source, &next_hidden) };
    let lowered = lower(statement, &context)?;
    invariants::check(&lowered, &store);
    Ok(Outcome { store, lowered })
}

fn lowering(source: &str) -> Outcome {
    try_lowering(source, Mode::Script).unwrap_or_else(|error| panic!("{source}: {error}"))
}

/// Every thunk and every body in one.
fn functions(lowered: &Lowered) -> Vec<&IRCode> {
    let mut all = vec![&lowered.code];
    all.extend(lowered.hidden.iter().map(|(_, thunk)| thunk));
    let mut next = 0;
    while let Some(&code) = all.get(next) {
        all.extend(&code.nested);
        next += 1;
    }
    all
}

impl Outcome {
    fn statements(&self, op: Op) -> Vec<&Statement> {
        let all = functions(&self.lowered).into_iter().flat_map(IRCode::placed);
        all.filter(|statement| statement.op == op).collect()
    }

    fn count(&self, op: Op) -> usize {
        self.statements(op).len()
    }

    /// The symbols among the operands of each `op`, separated by spaces.
    fn names(&self, op: Op) -> String {
        let operands = self.statements(op).into_iter().flat_map(|statement| &statement.operands);
        let symbols = operands.filter_map(|operand| operand.as_const()?.as_symbol());
        symbols.map(|symbol| self.store.symbol_text(symbol)).collect::<Vec<_>>().join(" ")
    }
}
