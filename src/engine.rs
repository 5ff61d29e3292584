//! An engine: one runtime with Base, and the front end that feeds it.

use std::io::Write;
use std::path::Path;
use std::time::Duration;

use philia_ir::Module;
use philia_ir::passes::Level;
use philia_jit::{Execution, InterruptHandle, Options, Root, Runtime};

use crate::error::{Error, ErrorKind};
use crate::statements;

/// The settings of an [`Engine`].
#[derive(Default)]
pub struct Builder {
    options: Options,
    program: (String, Vec<String>),
    output: Option<Box<dyn Write + Send>>,
}

impl Builder {
    /// Compiles at this level. The default is [`Level::O2`].
    pub fn optimize(mut self, level: Level) -> Builder {
        self.options.execution = Execution::Compiled(level);
        self
    }

    /// Runs everything on the reference interpreter, which is slow and compiles nothing.
    pub fn interpret(mut self) -> Builder {
        self.options.execution = Execution::Interpreted;
        self
    }

    /// Collects garbage every few allocations, to test the collector.
    pub fn gc_stress(mut self, is_on: bool) -> Builder {
        self.options.gc_stress = is_on;
        self
    }

    /// Ends a run whose live data outgrows this many bytes.
    pub fn memory_limit(mut self, bytes: usize) -> Builder {
        self.options.memory_limit = Some(bytes);
        self
    }

    /// Ends each run, evaluation or call that takes longer than this.
    pub fn time_limit(mut self, limit: Duration) -> Builder {
        self.options.time_limit = Some(limit);
        self
    }

    /// Sets `PROGRAM_FILE` and `ARGS`.
    pub fn program(mut self, file: &str, arguments: Vec<String>) -> Builder {
        self.program = (file.to_owned(), arguments);
        self
    }

    /// Sends what scripts print here, and not to standard output.
    pub fn output(mut self, output: impl Write + Send + 'static) -> Builder {
        self.output = Some(Box::new(output));
        self
    }

    /// If the system denies the engine its memory, each run says so.
    pub fn build(self) -> Engine {
        let runtime =
            Runtime::new(self.options, Box::new(philia_stdlib::Base::default())).map(|runtime| {
                philia_stdlib::install(&runtime);
                philia_stdlib::set_program(&runtime, &self.program.0, &self.program.1);
                self.output
                    .into_iter()
                    .for_each(|output| philia_stdlib::set_output(&runtime, output));
                runtime.register(statements::NATIVES);
                runtime.register(crate::methods::NATIVES);
                statements::define_include(&runtime, Module::MAIN);
                Box::new(runtime)
            });
        Engine { runtime }
    }
}

/// Runs Philia programs. Definitions last from one run to the next, and engines share nothing.
pub struct Engine {
    runtime: std::io::Result<Box<Runtime>>,
}

impl Default for Engine {
    fn default() -> Self {
        Engine::new()
    }
}

impl Engine {
    pub fn new() -> Engine {
        Engine::builder().build()
    }

    pub fn builder() -> Builder {
        Builder::default()
    }

    /// A handle with which another thread, or a signal handler, stops the run that is under way.
    pub fn interrupt_handle(&self) -> InterruptHandle {
        self.runtime
            .as_ref()
            .map_or_else(|_| InterruptHandle::detached(), |it| it.interrupt_handle())
    }

    /// The runtime under the engine.
    #[doc(hidden)]
    pub fn runtime(&self) -> Result<&Runtime, Error> {
        let denied =
            |error| Error::plain(ErrorKind::Io, format!("cannot start the engine: {error}"));
        self.runtime.as_deref().map_err(denied)
    }

    /// Runs source text in `Main`.
    pub fn run(&mut self, source: &str) -> Result<(), Error> {
        self.run_then("none", source, |_, _| Ok(()))
    }

    /// Runs source text, and prints its value as `show` does, with a newline.
    pub fn run_and_show(&mut self, source: &str) -> Result<(), Error> {
        self.run_then("none", source, |runtime, value| {
            let call = |name, arguments| runtime.call(Module::BASE, name, arguments);
            call("show", &[value])
                .and_then(|_| call("println", &[]))
                .map(drop)
                .map_err(|it| Error::from_failure(runtime, it))
        })
    }

    /// Runs a file of UTF-8 text.
    pub fn run_file(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (name, source) = crate::sources::read_file(path.as_ref())?;
        self.run_then(&name, &source, |_, _| Ok(()))
    }

    /// Whatever was printed is written out, however the run ends.
    fn run_then(
        &mut self,
        name: &str,
        source: &str,
        then: impl FnOnce(&Runtime, &Root) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let runtime = self.runtime()?;
        let outcome =
            statements::run_source(runtime, name, source).and_then(|value| then(runtime, &value));
        let written = match philia_stdlib::flush(runtime) {
            Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
                Err(Error::plain(ErrorKind::Io, format!("cannot write the output: {error}")))
            }
            _ => Ok(()),
        };
        outcome.and(written)
    }
}
