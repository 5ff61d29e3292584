//! Where an error arose, and what was thrown, for a host to read.

use std::fmt;
use std::sync::Arc;

use philia_jit::{Cause, Failure, Runtime, Word};
use philia_lang::report;
use philia_stdlib::image;

use super::Value;
use crate::sources::{Source, Sources};

/// A place in a source text. It displays as `file:line:column`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Position {
    /// A file's path, a module's name, `formula`, or `none` for other text.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// From 1, in characters.
    pub column: u32,
}

impl Position {
    pub(crate) fn new(file: &str, text: &str, offset: u32) -> Position {
        let report::Position { line, column } = report::position(text, offset);
        Position { file: file.to_owned(), line, column }
    }
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// A call that was running when an error arose.
#[derive(Clone)]
pub struct StackFrame {
    function: String,
    source: Option<Arc<Source>>,
    file: u32,
    offset: u32,
}

impl StackFrame {
    /// The function's name, or `top-level scope`.
    pub fn function(&self) -> &str {
        &self.function
    }

    /// Where it had got to. `None` in a host's function.
    pub fn position(&self) -> Option<Position> {
        let own = self.source.as_ref().map(|it| (it.name.as_str(), it.text.as_str()));
        let (file, text) = own.or_else(|| image::files().get(self.file as usize).copied())?;
        Some(Position::new(file, text, self.offset))
    }

    /// Whether the function is the script's own, and not the library's or the host's.
    pub fn is_script(&self) -> bool {
        self.source.is_some()
    }
}

impl fmt::Debug for StackFrame {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.function)?;
        self.position().map_or(Ok(()), |position| write!(out, " at {position}"))
    }
}

/// What an error keeps of the failure that it reports.
#[derive(Default)]
pub(crate) struct Trace {
    pub frames: Vec<StackFrame>,
    pub exception: Option<Value>,
    /// With the identity of its runtime, in which it can be thrown again.
    pub failure: Option<(u64, Failure)>,
}

impl Trace {
    pub fn new(runtime: &Runtime, failure: Failure) -> Trace {
        let sources = runtime.state::<Sources>();
        let frames = failure.backtrace.iter().map(|frame| StackFrame {
            function: runtime.store().symbol_text(frame.function).to_owned(),
            source: sources.get(frame.location.file).cloned(),
            file: frame.location.file,
            offset: frame.location.start,
        });
        let exception: Option<Word> = match &failure.cause {
            Cause::Exception(exception) => Some(runtime.unboxed(exception)),
            _ => None,
        };
        let frames = frames.collect();
        Trace {
            frames,
            exception: exception.map(Value),
            failure: Some((runtime.identity(), failure)),
        }
    }
}
