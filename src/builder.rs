//! The settings of an engine: how it compiles, its limits, and what its scripts may reach.

use std::io::{self, Write};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use philia_ir::Module;
use philia_ir::passes::Level;
use philia_jit::{Execution, Options, Runtime};

use crate::engine::Engine;
use crate::statements;

/// Something outside the engine that scripts reach only if [`Builder::grant`] lets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Grant {
    /// The whole file system, as the process may use it: `open`, `include`, `rm`, `cd` and the
    /// rest. Without it they throw.
    Files,
    /// A copy of the process's environment variables in `ENV`. Without it `ENV` starts empty.
    Environment,
    /// Standard input. Without it, reading `stdin` throws.
    Input,
}

/// Each thread maps a stack as deep as the engine's.
const MAX_THREADS: usize = 1024;

/// The settings of an [`Engine`].
///
/// ```
/// use std::time::Duration;
/// use philia::{Engine, ErrorKind};
///
/// let mut engine =
///     Engine::builder().memory_limit(64 << 20).time_limit(Duration::from_millis(500)).build();
/// assert_eq!(engine.run("while true end").unwrap_err().kind(), ErrorKind::TimeLimit);
/// assert_eq!(engine.run("Vector{Int}(undef, 10^9)").unwrap_err().kind(), ErrorKind::MemoryLimit);
/// ```
#[derive(Default)]
#[must_use]
pub struct Builder {
    options: Options,
    is_standalone: bool,
    grants: Vec<Grant>,
    program: (String, Vec<String>),
    output: Option<Box<dyn Write + Send>>,
    error_output: Option<Box<dyn Write + Send>>,
    captures_output: bool,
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

    /// Lets `Threads.@threads` use this many threads, up to 1,024. The default is one.
    pub fn threads(mut self, count: std::num::NonZeroUsize) -> Builder {
        self.options.threads = count.get().min(MAX_THREADS);
        self
    }

    /// Names compiled functions for Linux's `perf`, in `/tmp/perf-PID.map`.
    pub fn perf_map(mut self, is_on: bool) -> Builder {
        self.options.perf_map = is_on;
        self
    }

    /// Collects garbage every few allocations, to test the collector.
    pub fn gc_stress(mut self, is_on: bool) -> Builder {
        self.options.gc_stress = is_on;
        self
    }

    /// Ends a run with [`ErrorKind::MemoryLimit`](crate::ErrorKind::MemoryLimit) when the scripts'
    /// live data outgrows this many bytes. The heap may reach twice that before it is noticed. The
    /// [guide](crate::guide) says what else counts.
    pub fn memory_limit(mut self, bytes: usize) -> Builder {
        self.options.memory_limit = Some(bytes);
        self
    }

    /// Ends each run, evaluation or call that takes longer than this, compilation included, with
    /// [`ErrorKind::TimeLimit`](crate::ErrorKind::TimeLimit). A thread of the engine's keeps the
    /// time, and is late by at most a tenth of the limit, but no less than 2 ms or more than 50.
    pub fn time_limit(mut self, limit: Duration) -> Builder {
        self.options.time_limit = Some(limit);
        self
    }

    /// Lets scripts reach something outside the engine.
    pub fn grant(mut self, grant: Grant) -> Builder {
        self.grants.push(grant);
        self
    }

    /// For the command line, which grants everything and lends nothing.
    #[doc(hidden)]
    pub fn standalone(mut self) -> Builder {
        self.is_standalone = true;
        self
    }

    /// Sets `PROGRAM_FILE` and `ARGS`.
    pub fn program(mut self, file: &str, arguments: Vec<String>) -> Builder {
        self.program = (file.to_owned(), arguments);
        self
    }

    /// Sends what scripts print here, and not to standard output. It is flushed after each run.
    pub fn output(mut self, output: impl Write + Send + 'static) -> Builder {
        self.output = Some(Box::new(output));
        self
    }

    /// Sends warnings and what scripts write to `stderr` here, and not to standard error.
    pub fn error_output(mut self, output: impl Write + Send + 'static) -> Builder {
        self.error_output = Some(Box::new(output));
        self
    }

    /// Keeps what scripts write to `stdout` and `stderr` for [`Engine::take_output`], unless that
    /// stream is sent elsewhere. Under a memory limit, no more than the limit is kept, and
    /// printing then throws.
    pub fn capture_output(mut self) -> Builder {
        self.captures_output = true;
        self
    }

    /// Makes the engine. If the system denies it memory or a thread, each run says so.
    pub fn build(mut self) -> Engine {
        self.options.lends = !self.is_standalone;
        let limit = self.options.memory_limit.unwrap_or(usize::MAX);
        let capture = self.captures_output.then(|| Capture { bytes: Arc::default(), limit });
        if let Some(capture) = &capture {
            for stream in [&mut self.output, &mut self.error_output] {
                stream.get_or_insert_with(|| Box::new(capture.clone()));
            }
        }
        let runtime = Runtime::new(self.options, Box::new(philia_stdlib::Base::default()));
        let runtime = runtime.map(Box::new).inspect(|runtime| self.equip(runtime));
        Engine::from_parts(runtime, capture)
    }

    fn equip(self, runtime: &Runtime) {
        philia_stdlib::install(runtime);
        philia_stdlib::set_program(runtime, &self.program.0, &self.program.1);
        let denials: [(_, fn(&Runtime)); _] = [
            (Grant::Files, philia_stdlib::deny_files),
            (Grant::Environment, philia_stdlib::hide_environment),
            (Grant::Input, philia_stdlib::deny_input),
        ];
        for (grant, deny) in denials {
            if !self.is_standalone && !self.grants.contains(&grant) {
                deny(runtime);
            }
        }
        self.output.into_iter().for_each(|it| philia_stdlib::set_output(runtime, it));
        self.error_output.into_iter().for_each(|it| philia_stdlib::set_error_output(runtime, it));
        runtime.register(statements::NATIVES);
        runtime.register(crate::methods::NATIVES);
        runtime.register(crate::ircode::NATIVES);
        statements::define_include(runtime, Module::MAIN);
    }
}

/// Output that waits for the host.
#[derive(Clone)]
pub(crate) struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    limit: usize,
}

impl Capture {
    pub fn take(&self) -> Vec<u8> {
        std::mem::take(&mut self.bytes.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let mut kept = self.bytes.lock().unwrap_or_else(PoisonError::into_inner);
        if bytes.len() > self.limit - kept.len() {
            return Err(io::Error::other("the captured output has reached the memory limit"));
        }
        kept.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
