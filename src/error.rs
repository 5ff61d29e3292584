//! Why a run ended early, and the report of it.

use std::fmt::{self, Write};
use std::sync::Arc;

use philia_ir::Module;
use philia_jit::{Cause, Failure, Runtime};
use philia_lang::ast::Span;
use philia_lang::diagnostic::{Diagnostic, DiagnosticKind};
use philia_lang::report;

use crate::sources::{Source, Sources};

/// A report lists this many of the program's frames.
const MAX_LISTED_FRAMES: usize = 20;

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
pub struct Error(Box<Report>);

struct Report {
    kind: ErrorKind,
    diagnostic: Diagnostic,
    source: Option<Arc<Source>>,
    backtrace: String,
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, without the source or the backtrace.
    pub fn message(&self) -> &str {
        &self.0.diagnostic.message
    }

    /// The whole report, with terminal colours if `color` is set.
    pub fn render(&self, color: bool) -> String {
        let Report { diagnostic, source, backtrace, .. } = &*self.0;
        let drawn = match source {
            Some(source) => report::render(diagnostic, &source.name, &source.text, color),
            None => format!("ERROR: {}\n", printable(&diagnostic.to_string())),
        };
        drawn + &printable(backtrace)
    }

    pub(crate) fn plain(kind: ErrorKind, message: String) -> Error {
        let diagnostic = Diagnostic::runtime(message, Span::default());
        Error(Box::new(Report { kind, diagnostic, source: None, backtrace: String::new() }))
    }

    pub(crate) fn in_source(diagnostic: Diagnostic, source: &Arc<Source>) -> Error {
        let is_refusal = diagnostic.kind == DiagnosticKind::Refusal;
        let kind = if is_refusal { ErrorKind::Unsupported } else { ErrorKind::Syntax };
        Error(Box::new(Report {
            kind,
            diagnostic,
            source: Some(source.clone()),
            backtrace: String::new(),
        }))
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
            Cause::Interrupt => (ErrorKind::Interrupted, runtime.describe(&failure.cause)),
            Cause::TimeLimit => (ErrorKind::TimeLimit, runtime.describe(&failure.cause)),
            Cause::MemoryLimit => (ErrorKind::MemoryLimit, runtime.describe(&failure.cause)),
            cause => (ErrorKind::Internal, format!("internal error: {}", runtime.describe(cause))),
        };
        let sources = runtime.state::<Sources>();
        let locations = failure.backtrace.iter().map(|frame| frame.location);
        let innermost =
            locations.into_iter().find_map(|at| Some((at, sources.get(at.file)?.clone())));
        let span = innermost
            .as_ref()
            .map_or(Span::default(), |(at, _)| Span { start: at.start, end: at.end });
        Error(Box::new(Report {
            kind,
            diagnostic: Diagnostic::runtime(message, span),
            source: innermost.map(|(_, source)| source),
            backtrace: list_frames(runtime, &sources, &failure),
        }))
    }
}

/// Of each stretch of frames in the library, only the one that the program called is listed. A
/// frame that repeats is listed once.
fn list_frames(runtime: &Runtime, sources: &Sources, failure: &Failure) -> String {
    let is_program = |at: usize| {
        failure.backtrace.get(at).is_some_and(|it| sources.get(it.location.file).is_some())
    };
    let listed = failure
        .backtrace
        .iter()
        .enumerate()
        .filter(|&(at, _)| is_program(at) || is_program(at + 1));
    let frames: Vec<_> = listed
        .map(|(_, frame)| (frame.function, frame.location.file, frame.location.start))
        .collect();
    let mut text =
        String::from(if frames.len() > 1 { "Stacktrace:\n" } else { return String::new() });
    for (number, run) in frames.chunk_by(PartialEq::eq).enumerate() {
        if number == MAX_LISTED_FRAMES {
            text.push_str(" ...\n");
            break;
        }
        let (function, file, offset) = run[0];
        let repeats = if run.len() > 1 { " (repeated)" } else { "" };
        let (name, place) = (runtime.store().symbol_text(function), sources.place(file, offset));
        _ = writeln!(text, " [{}] {name} at {place}{repeats}", number + 1);
    }
    text
}

/// Names and messages come from the program, and must not drive a terminal.
fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() && c != '\n' && c != '\t', "\u{fffd}")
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
