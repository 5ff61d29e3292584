//! What the command line needs of an engine beyond running programs. It is no public interface.

mod completion;
pub(crate) mod help;

use std::cell::Cell;
use std::io::Read;

use philia_ir::{Const, Module, Op, Type};
use philia_jit::{Failure, Root, Runtime, Word};
use philia_lang::Mode;
pub use philia_stdlib::Screen;

use crate::{Engine, Error, check, sources, statements};

/// An engine at a prompt.
pub struct Session {
    pub engine: Engine,
    entries: Cell<u32>,
}

impl Session {
    pub fn new(engine: Engine) -> Session {
        Session { engine, entries: Cell::new(0) }
    }

    /// Tells programs where their output goes.
    pub fn set_screen(&self, screen: Screen) {
        self.engine.runtime().into_iter().for_each(|it| philia_stdlib::set_screen(it, screen));
    }

    /// Runs what was typed, keeps its value as `ans`, and shows that unless `is_quiet`.
    pub fn enter(&self, text: &str, is_quiet: bool) -> Result<(), Error> {
        let runtime = self.engine.runtime()?;
        self.entries.set(self.entries.get() + 1);
        let name = format!("REPL[{}]", self.entries.get());
        let outcome =
            statements::run_source_as(runtime, &name, text, Mode::Repl).and_then(|value| {
                present(runtime, &value, is_quiet).map_err(|it| Error::from_failure(runtime, it))
            });
        _ = philia_stdlib::flush(runtime);
        outcome
    }

    /// The answer to `?query`.
    pub fn help(&self, query: &str, color: bool) -> String {
        let answer = |runtime: &Runtime| runtime.on_stack(|| help::answer(runtime, query, color));
        self.engine.runtime().map(answer).unwrap_or_default()
    }

    /// Where the word that ends `text` begins, and the names that it might be the start of.
    pub fn complete(&self, text: &str) -> (usize, Vec<String>) {
        self.engine.runtime().map(|runtime| completion::complete(runtime, text)).unwrap_or_default()
    }

    /// Looks for what would stop a file, or standard input, from running. Gives the warnings.
    pub fn check(self, file: Option<&str>, color: bool) -> Result<String, Error> {
        let (name, text) = match file {
            Some(path) => sources::read_file(path.as_ref())?,
            None => ("none".into(), read_input(std::io::stdin())?),
        };
        let warnings = Error::of_check(check::check(self.engine.runtime()?, &name, &text))?;
        Ok(warnings.iter().map(|warning| warning.render(color)).collect())
    }
}

/// The program that is piped in.
pub fn read_input(input: impl Read) -> Result<String, Error> {
    sources::read(input, "standard input")
}

fn present(runtime: &Runtime, value: &Root, is_quiet: bool) -> Result<(), Failure> {
    let [module, name] =
        [Const::Module(Module::MAIN), Const::Symbol(runtime.store().symbol("ans"))]
            .map(|constant| runtime.root_constant(constant));
    // It fails if the user has made a function or a constant of the name.
    _ = runtime.operate(Op::SetGlobal, &[module, name, value.clone()].map(Word::Object));
    if is_quiet || runtime.type_of(value) == Type::NOTHING {
        return Ok(());
    }
    runtime.call(Module::BASE, "display", &[value]).map(drop)
}
