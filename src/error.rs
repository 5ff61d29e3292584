//! Why a run ended early, and the report of it.

use std::fmt;
use std::sync::Arc;

use philia_ir::Module;
use philia_jit::{Cause, Failure, Runtime};
use philia_lang::ast::Span;
use philia_lang::diagnostic::{Diagnostic, DiagnosticKind};

use crate::embed::trace::Trace;
use crate::embed::{Position, StackFrame, Value};
use crate::report::Report;
use crate::sources::Source;

/// What ended a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The text is no valid Julia.
    Syntax,
    /// The program uses something that lies outside the subset, or beyond a limit.
    Unsupported,
    /// An exception that nothing caught.
    Exception,
    /// The program called `exit` with this status.
    Exit(i32),
    /// The source cannot be read, or the system denies the engine what it needs.
    Io,
    /// An [`InterruptHandle`](crate::InterruptHandle) stopped the run.
    Interrupted,
    /// The run took longer than the engine's time limit.
    TimeLimit,
    /// The script's data outgrew the engine's memory limit.
    MemoryLimit,
    /// A value does not fit the Rust type that was asked for, or cannot be borrowed.
    Conversion,
    /// A value or a handle was given to an engine that did not make it.
    WrongEngine,
    /// A host's function panicked.
    Panic,
    /// A fault in Philia.
    Internal,
}

/// The end of a run that gave no value. It displays as the command line reports it.
///
/// ```
/// let mut engine = philia::Engine::new();
/// let error = engine.run("half(n) = n ÷ 0\nhalf(4)").unwrap_err();
/// assert_eq!(error.kind(), philia::ErrorKind::Exception);
/// assert_eq!(error.message(), "DivideError: integer division error");
/// assert_eq!(error.position().map(|at| (at.line, at.column)), Some((1, 11)));
/// assert!(error.backtrace().iter().any(|frame| frame.function() == "half"));
/// ```
pub struct Error(Box<Parts>);

/// Boxed, so that a result is small.
struct Parts {
    kind: ErrorKind,
    /// One, or one for each syntax error.
    reports: Vec<Report>,
    trace: Trace,
}

impl Error {
    /// An error of the kind [`ErrorKind::Conversion`], for a [`FromValue`](crate::FromValue).
    pub fn conversion(message: impl Into<String>) -> Error {
        Error::plain(ErrorKind::Conversion, message.into())
    }

    /// What ended the run.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// The place in the script that the report points at.
    pub fn position(&self) -> Option<Position> {
        let Report { source, diagnostic, .. } = &self.0.reports[0];
        source.as_ref().map(|it| Position::new(&it.name, &it.text, diagnostic.span.start))
    }

    /// The calls that were running, innermost first, up to 512 of them.
    pub fn backtrace(&self) -> &[StackFrame] {
        &self.0.trace.frames
    }

    /// The value that the script threw.
    pub fn exception(&self) -> Option<&Value> {
        self.0.trace.exception.as_ref()
    }

    /// What went wrong first, without the source or the backtrace.
    pub fn message(&self) -> &str {
        &self.0.reports[0].diagnostic.message
    }

    /// The whole report, with terminal colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        self.0.reports.iter().map(|report| report.render(color)).collect()
    }

    pub(crate) fn new(kind: ErrorKind, reports: Vec<Report>) -> Error {
        Error(Box::new(Parts { kind, reports, trace: Trace::default() }))
    }

    pub(crate) fn with_kind(mut self, kind: ErrorKind) -> Error {
        self.0.kind = kind;
        self
    }

    /// The failure that it reports, if that arose in this runtime.
    pub(crate) fn take_failure(&mut self, runtime: &Runtime) -> Option<Failure> {
        let own = self.0.trace.failure.take_if(|(owner, _)| *owner == runtime.identity());
        own.map(|(_, failure)| failure)
    }

    fn traced(mut self, runtime: &Runtime, failure: Failure) -> Error {
        self.0.trace = Trace::new(runtime, failure);
        self
    }

    #[cfg(feature = "cli")]
    pub(crate) fn into_reports(self) -> Vec<Report> {
        self.0.reports
    }

    pub(crate) fn plain(kind: ErrorKind, message: String) -> Error {
        Error::new(kind, vec![Report::new(Diagnostic::runtime(message, Span::default()), None)])
    }

    /// There is at least one of `errors`.
    pub(crate) fn in_source(errors: Vec<Diagnostic>, source: &Arc<Source>) -> Error {
        let is_refusal = errors[0].kind == DiagnosticKind::Refusal;
        let kind = if is_refusal { ErrorKind::Unsupported } else { ErrorKind::Syntax };
        let report = |error| Report::new(error, Some(source.clone()));
        Error::new(kind, errors.into_iter().map(report).collect())
    }

    pub(crate) fn from_failure(runtime: &Runtime, failure: Failure) -> Error {
        let (kind, message) = match &failure.cause {
            Cause::Exit(status) => {
                return Error::plain(ErrorKind::Exit(*status), format!("exit({status})"))
                    .traced(runtime, failure);
            }
            Cause::Exception(exception) => {
                let text = runtime.call(Module::BASE, "error_text", &[exception]).ok();
                let bytes = text.and_then(|text| runtime.string_bytes(&text));
                let message = bytes.map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
                (ErrorKind::Exception, message.unwrap_or_else(|| runtime.describe(&failure.cause)))
            }
            Cause::Refusal(feature) => (
                ErrorKind::Unsupported,
                format!("unsupported: {feature} is outside Philia's subset of Julia"),
            ),
            Cause::Interrupt => (ErrorKind::Interrupted, "InterruptException: interrupted".into()),
            Cause::TimeLimit => (ErrorKind::TimeLimit, runtime.describe(&failure.cause)),
            Cause::MemoryLimit => {
                runtime.recover_memory();
                (ErrorKind::MemoryLimit, runtime.describe(&failure.cause))
            }
            Cause::Panic(message) => (ErrorKind::Panic, message.clone()),
            cause => (ErrorKind::Internal, format!("internal error: {}", runtime.describe(cause))),
        };
        Error::new(kind, vec![Report::of_failure(runtime, &failure, message)])
            .traced(runtime, failure)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.render(false).trim_end())
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

impl std::error::Error for Error {}
