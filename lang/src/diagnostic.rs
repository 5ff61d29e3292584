//! What went wrong and where, apart from how it is drawn.

use std::fmt;

use crate::ast::Span;

/// Which stage gave up, and so how a report is headed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DiagnosticKind {
    /// The text is not Julia: its `ParseError`.
    Parse,
    /// The text parses and means nothing, as `1 = 2`: Julia's `syntax:` errors.
    Syntax,
    /// The program may be valid Julia, but is outside the subset or beyond a limit.
    Refusal,
    /// An exception that nothing caught. The message begins with its type, and gets no heading.
    Runtime,
    /// The program runs, but perhaps not as it was meant to.
    Warning,
}

/// A remark on a second place in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    pub span: Span,
    pub message: String,
}

/// An error at a place in one source text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub kind: DiagnosticKind,
    pub message: String,
    pub span: Span,
    pub labels: Vec<Label>,
    pub hint: Option<String>,
    /// Whether the text only stops too early, so that a REPL should read another line.
    pub incomplete: bool,
}

impl Diagnostic {
    pub fn new(kind: DiagnosticKind, message: impl Into<String>, span: Span) -> Diagnostic {
        let message = message.into();
        Diagnostic { kind, message, span, labels: Vec::new(), hint: None, incomplete: false }
    }

    pub fn parse(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Parse, message, span)
    }

    pub fn syntax(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Syntax, message, span)
    }

    pub fn refusal(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Refusal, message, span)
    }

    /// The refusal of a feature, which is named as "a macro definition".
    pub fn unsupported(feature: &str, span: Span) -> Diagnostic {
        Diagnostic::refusal(format!("{feature} is not supported"), span)
    }

    pub fn runtime(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Runtime, message, span)
    }

    pub fn warning(message: impl Into<String>, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Warning, message, span)
    }

    pub fn with_label(mut self, message: impl Into<String>, span: Span) -> Diagnostic {
        self.labels.push(Label { span, message: message.into() });
        self
    }

    pub fn with_hint(mut self, hint: impl Into<String>) -> Diagnostic {
        self.hint = Some(hint.into());
        self
    }
}

/// The heading and the message, without the source.
impl fmt::Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let heading = match self.kind {
            DiagnosticKind::Parse => "ParseError: ",
            DiagnosticKind::Syntax => "syntax: ",
            DiagnosticKind::Refusal => "unsupported: ",
            DiagnosticKind::Runtime | DiagnosticKind::Warning => "",
        };
        write!(formatter, "{heading}{}", self.message)
    }
}

impl std::error::Error for Diagnostic {}
