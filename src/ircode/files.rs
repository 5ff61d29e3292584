//! Runs a file of IR text.

use std::path::Path;

use philia_ir::{Const, Module, text};
use philia_jit::{Failure, Root, Runtime, Word};

use crate::Engine;
use crate::error::{Error, ErrorKind};
use crate::sources::Sources;

impl Engine {
    /// Verifies a file of IR text, defines its functions in `Main`, and calls the last with these
    /// arguments, which are constants as IR text spells them or vectors of such. Prints the
    /// result as `show` does, unless it is `nothing`.
    pub fn run_ir_file(
        &mut self,
        path: impl AsRef<Path>,
        arguments: &[String],
    ) -> Result<(), Error> {
        let (runtime, name) = (self.runtime()?, path.as_ref().to_string_lossy());
        let unreadable =
            |error| Error::plain(ErrorKind::Io, format!("cannot read {name}: {error}"));
        let source = std::fs::read_to_string(&path).map_err(unreadable)?;
        let outcome = runtime.on_stack(|| run(runtime, &name, &source, arguments));
        let unwritten =
            |error| Error::plain(ErrorKind::Io, format!("cannot write the output: {error}"));
        outcome.and(philia_stdlib::flush(runtime).map_err(unwritten))
    }
}

fn run(runtime: &Runtime, name: &str, source: &str, arguments: &[String]) -> Result<(), Error> {
    let failed = |failure| Error::from_failure(runtime, failure);
    let file = runtime.state::<Sources>().add(name, source).file;
    let mut functions = runtime.define_text(Module::MAIN, source, Some(file)).map_err(failed)?;
    let mut call =
        vec![Word::Object(runtime.root_constant(functions.pop().expect("there is one")))];
    for (position, argument) in arguments.iter().enumerate() {
        let items = argument.strip_prefix('[').and_then(|rest| rest.strip_suffix(']'));
        let constants =
            text::parse_constants(items.unwrap_or(argument), runtime).map_err(|it| it.rule);
        let value = constants.and_then(|constants| match (items, constants.as_slice()) {
            (Some(_), _) => Ok(vector(runtime, &constants)),
            (None, &[only]) => Ok(Ok(runtime.root_constant(only))),
            _ => Err("expected one constant".into()),
        });
        let invalid =
            |rule| Error::plain(ErrorKind::Syntax, format!("argument {}: {rule}", position + 1));
        call.push(Word::Object(value.map_err(invalid)?.map_err(failed)?));
    }
    let result = runtime.operate(philia_ir::Op::Call, &call).map_err(failed)?;
    if !matches!(runtime.unboxed(&result), Word::Nothing) {
        runtime.call(Module::BASE, "show", &[&result]).map_err(failed)?;
        philia_stdlib::print(runtime, "\n");
    }
    Ok(())
}

fn vector(runtime: &Runtime, items: &[Const]) -> Result<Root, Failure> {
    let items: Vec<_> = items.iter().map(|&item| runtime.root_constant(item)).collect();
    runtime.call(Module::BASE, "vect", &items.iter().collect::<Vec<_>>())
}
