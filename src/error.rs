//! Why a run ended early, and the report of it.

use std::fmt;
use std::sync::Arc;

use philia_ir::Module;
use philia_jit::{Cause, Failure, Runtime};
use philia_lang::ast::Span;
use philia_lang::diagnostic::{Diagnostic, DiagnosticKind};

use crate::report::Report;
use crate::sources::Source;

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
    /// A fault in Philia.
    Internal,
}

/// The end of a run that gave no value. It displays as the command line reports it.
pub struct Error {
    kind: ErrorKind,
    /// One, or one for each syntax error.
    reports: Vec<Report>,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong first, without the source or the backtrace.
    pub fn message(&self) -> &str {
        &self.reports[0].diagnostic.message
    }

    /// The whole report, with terminal colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        self.reports.iter().map(|report| report.render(color)).collect()
    }

    pub(crate) fn new(kind: ErrorKind, reports: Vec<Report>) -> Error {
        Error { kind, reports }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn into_reports(self) -> Vec<Report> {
        self.reports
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
                return Error::plain(ErrorKind::Exit(*status), format!("exit({status})"));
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
            Cause::MemoryLimit => (ErrorKind::MemoryLimit, runtime.describe(&failure.cause)),
            cause => (ErrorKind::Internal, format!("internal error: {}", runtime.describe(cause))),
        };
        Error::new(kind, vec![Report::of_failure(runtime, &failure, message)])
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
