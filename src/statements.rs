//! Runs source text: each top-level statement is lowered only after those before it have run.

use std::cell::Cell;
use std::sync::Arc;

use philia_ir::{Const, Global, Host, Module, Type};
use philia_jit::{Call, Cause, Failure, Native, Reply, Root, Runtime, Thrown};
use philia_lang::ast::Expr;
use philia_lang::diagnostic::Diagnostic;
use philia_lang::{Context, Lowered, Mode, TopLevel, classify, lower, parse, report};

use crate::error::Error;
use crate::sources::{Source, Sources};

/// Every module has its own `include`, which runs a file in that module.
const INCLUDE: &str = "include(path) = Base.include(@__MODULE__, path)";

/// This much source text weighs about as much as a method, in deciding when to free both.
const SOURCE_BYTES_PER_METHOD: usize = 4096;

/// What a byte of source can take as tokens and syntax tree. Parsing cannot be stopped, so under a
/// memory limit a text is refused beforehand if that is more than the limit and the second figure.
const TREE_BYTES_PER_SOURCE_BYTE: usize = 64;
const ALLOWED_TREE_BYTES: usize = 64 << 20;

pub(crate) const NATIVES: &[Native] = &[
    Native::new(
        "include_text",
        &[Type::MODULE, Type::STRING, Type::STRING],
        Type::ANY,
        include_text,
    ),
    Native::new("source_path", &[], Type::STRING, |call| {
        Ok(call.state::<Progress>().running.last().map_or("", String::as_str).into())
    }),
];

#[derive(Default)]
struct Progress {
    next_hidden: u32,
    /// The names of the sources that are being run, outermost first.
    running: Vec<String>,
    /// Finished modules, whose `__init__` waits for the outermost one to finish.
    uninitialized: Vec<Module>,
    /// Why an included file does not parse or lower. It waits here while the run halts.
    rejection: Option<Error>,
}

enum Stop {
    Rejected(Vec<Diagnostic>),
    /// With the offset of the statement.
    Failed(Failure, u32),
}

/// Gives the last statement's value.
pub(crate) fn run_source(runtime: &Runtime, name: &str, text: &str) -> Result<Root, Error> {
    run_source_as(runtime, name, text, Mode::Script)
}

pub(crate) fn run_source_as(
    runtime: &Runtime,
    name: &str,
    text: &str,
    mode: Mode,
) -> Result<Root, Error> {
    Runner { mode, ..Runner::new(runtime, name, text) }.report(Module::MAIN)
}

pub(crate) fn run_source_in(
    runtime: &Runtime,
    module: Module,
    name: &str,
    text: &str,
) -> Result<Root, Error> {
    Runner::new(runtime, name, text).report(module)
}

pub(crate) fn error_of(runtime: &Runtime, failure: Failure) -> Error {
    let rejection = runtime.state::<Progress>().rejection.take();
    rejection.unwrap_or_else(|| Error::from_failure(runtime, failure))
}

fn include_text(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, name) = (call.runtime(), String::from_utf8_lossy(call.string(1)));
    let text =
        crate::sources::as_text(call.string(2), &name).map_err(|message| call.error(&message))?;
    let runner = Runner::new(runtime, &name, text);
    match runner.run(call.module(0)) {
        Ok(value) => Ok(call.reply(&value)),
        Err(Stop::Rejected(errors)) => {
            call.state::<Progress>().rejection = Some(Error::in_source(errors, &runner.source));
            Err(call.exit(1))
        }
        Err(Stop::Failed(mut failure, offset)) => {
            if let Cause::Exception(exception) = &mut failure.cause {
                let line = Const::int(report::position(text, offset).line.into());
                let [file, line] = [runtime.store().string(name.as_bytes()), line]
                    .map(|it| runtime.root_constant(it));
                *exception = (runtime.call(Module::BASE, "LoadError", &[&file, &line, exception]))
                    .map_err(|other| runtime.resume(other))?;
            }
            Err(runtime.resume(failure))
        }
    }
}

fn initialize_modules(runtime: &Runtime) -> Result<(), Failure> {
    let modules = std::mem::take(&mut runtime.state::<Progress>().uninitialized);
    let name = runtime.store().symbol("__init__");
    let has_initializer = |&it: &Module| matches!(runtime.global(it, name), Global::Constant(_));
    (modules.into_iter().filter(has_initializer))
        .try_for_each(|module| runtime.call(module, "__init__", &[]).map(drop))
}

pub(crate) fn define_include(runtime: &Runtime, module: Module) {
    let runner = Runner::new(runtime, "include", INCLUDE);
    let definition = parse(INCLUDE).statements.pop().and_then(|it| runner.lower(&it, module).ok());
    runtime.defer(module, runtime.store().symbol("include"), definition.expect("it is valid").code);
}

pub(crate) struct Runner<'a> {
    runtime: &'a Runtime,
    pub source: Arc<Source>,
    mode: Mode,
}

impl<'a> Runner<'a> {
    pub fn new(runtime: &'a Runtime, name: &str, text: &str) -> Self {
        runtime.program().count_garbage(1 + text.len() / SOURCE_BYTES_PER_METHOD);
        Runner { runtime, source: runtime.state::<Sources>().add(name, text), mode: Mode::Script }
    }

    fn report(&self, module: Module) -> Result<Root, Error> {
        self.run(module).map_err(|stop| match stop {
            Stop::Rejected(errors) => Error::in_source(errors, &self.source),
            Stop::Failed(failure, _) => error_of(self.runtime, failure),
        })
    }

    pub fn check_size(&self) -> Result<(), Failure> {
        let limit = self.runtime.options().memory_limit.unwrap_or(usize::MAX);
        match TREE_BYTES_PER_SOURCE_BYTE * self.source.text.len() {
            size if size > limit.max(ALLOWED_TREE_BYTES) => Err(Cause::MemoryLimit.into()),
            _ => Ok(()),
        }
    }

    /// As in Julia, the statements before a syntax error run.
    fn run(&self, module: Module) -> Result<Root, Stop> {
        self.check_size().map_err(|failure| Stop::Failed(failure, 0))?;
        self.runtime.on_stack(|| {
            let parsed = self.runtime.phase("parsing", || parse(&self.source.text));
            self.runtime.state::<Progress>().running.push(self.source.name.clone());
            let outcome = self.statements(&parsed.statements, module);
            self.runtime.state::<Progress>().running.pop();
            let errors: Vec<_> = parsed.error.into_iter().chain(parsed.later_errors).collect();
            outcome.and_then(|value| {
                if errors.is_empty() { Ok(value) } else { Err(Stop::Rejected(errors)) }
            })
        })
    }

    fn statements(&self, statements: &[Expr], module: Module) -> Result<Root, Stop> {
        let nothing = self.runtime.root_constant(Const::NOTHING);
        statements.iter().try_fold(nothing, |_, statement| self.statement(statement, module))
    }

    fn statement(&self, statement: &Expr, module: Module) -> Result<Root, Stop> {
        let runtime = self.runtime;
        #[cfg(feature = "cli")]
        crate::session::help::note(runtime, statement, &self.source.text);
        match classify(statement) {
            TopLevel::Sequence(statements) => self.statements(statements, module),
            TopLevel::Module { name, body } => {
                let inner = runtime.add_module(module, runtime.store().symbol(name));
                define_include(runtime, inner);
                self.statements(body, inner)?;
                runtime.state::<Progress>().uninitialized.push(inner);
                if module == Module::MAIN {
                    let offset = statement.span.start;
                    initialize_modules(runtime).map_err(|failure| Stop::Failed(failure, offset))?;
                }
                Ok(runtime.root_constant(Const::Module(inner)))
            }
            TopLevel::Code => {
                let Lowered { code, hidden, warnings } =
                    self.lower(statement, module).map_err(|error| Stop::Rejected(vec![error]))?;
                for warning in warnings {
                    let place =
                        runtime.state::<Sources>().place(self.source.file, warning.span.start);
                    let hint =
                        warning.hint.map(|hint| format!("\nHelp: {hint}")).unwrap_or_default();
                    let text = format!("{} ({place}){hint}", warning.message);
                    philia_stdlib::warn(runtime, &report::visible(&text));
                }
                hidden.into_iter().for_each(|(name, code)| runtime.defer(module, name, code));
                runtime.run(code).map_err(|failure| Stop::Failed(failure, statement.span.start))
            }
        }
    }

    pub fn lower(&self, statement: &Expr, module: Module) -> Result<Lowered, Diagnostic> {
        let next_hidden = Cell::new(self.runtime.state::<Progress>().next_hidden);
        let context = Context {
            store: self.runtime.store(),
            module,
            file: self.source.file,
            file_name: &self.source.name,
            source: &self.source.text,
            mode: self.mode,
            is_global: &|name| self.runtime.has_variable(module, name),
            next_hidden: &next_hidden,
        };
        let lowered = self.runtime.phase("lowering", || lower(statement, &context));
        self.runtime.state::<Progress>().next_hidden = next_hidden.get();
        lowered
    }
}
