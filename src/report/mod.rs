//! What a person reads when a run fails: the message, the source, advice and the backtrace.
//!
//! The library gives an exception's message. All the rest is worked out here from the exception's
//! fields, the method tables and the source text, so that no more code is compiled or run for it.

mod advice;
mod backtrace;
mod candidates;
pub(crate) mod names;

use std::sync::Arc;

use philia_jit::{Cause, Failure, Runtime};
use philia_lang::ast::Span;
use philia_lang::diagnostic::Diagnostic;
use philia_lang::report::{self, Color};

use crate::outlines::{Outlines, span_of};
use crate::sources::{Source, Sources, shortened};

/// A longer message loses its middle. It may hold a whole value that the program made.
const MAX_MESSAGE_BYTES: usize = 10_000;

/// One error or warning.
pub(crate) struct Report {
    pub diagnostic: Diagnostic,
    pub source: Option<Arc<Source>>,
    details: Details,
}

/// The text under the source, in pieces that each have one colour.
#[derive(Default)]
struct Details(Vec<(String, Option<Color>)>);

impl Details {
    fn plain(&mut self, text: impl Into<String>) {
        self.0.push((text.into(), None));
    }

    fn tinted(&mut self, text: impl Into<String>, tint: Color) {
        self.0.push((text.into(), Some(tint)));
    }
}

impl Report {
    pub fn new(diagnostic: Diagnostic, source: Option<Arc<Source>>) -> Report {
        Report { diagnostic, source, details: Details::default() }
    }

    pub fn of_failure(runtime: &Runtime, failure: &Failure, message: String) -> Report {
        runtime.on_stack(|| {
            let mut outlines = Outlines::new(runtime);
            let calls = backtrace::fold(&failure.backtrace, &mut outlines);
            let place = backtrace::culprit(&calls, &mut outlines);
            let source = place.and_then(|it| runtime.state::<Sources>().get(it.file).cloned());
            let span = place.map_or(Span::default(), span_of);
            let mut report = Report::new(Diagnostic::runtime(message, span), source);
            match &failure.cause {
                Cause::Exception(exception) => {
                    advice::add(&mut report, exception, place, &mut outlines)
                }
                Cause::Refusal(feature) => report.diagnostic.hint = names::library_hint(feature),
                _ => {}
            }
            backtrace::list(&calls, &mut report.details, &mut outlines);
            report
        })
    }

    pub fn render(&self, color: bool) -> String {
        let message = abridged(&self.diagnostic.message);
        let diagnostic = Diagnostic { message, ..self.diagnostic.clone() };
        let mut text = match &self.source {
            Some(source) => {
                report::render(&diagnostic, shortened(&source.name), &source.text, color)
            }
            None => {
                let hint =
                    diagnostic.hint.iter().map(|it| format!("Help: {}\n", report::visible(it)));
                hint.fold(report::heading(&diagnostic, color), |text, hint| text + &hint)
            }
        };
        for (piece, tint) in &self.details.0 {
            let piece = report::visible(piece);
            text += &tint.map(|tint| report::paint(&piece, tint, color)).unwrap_or(piece);
        }
        text
    }
}

fn abridged(message: &str) -> String {
    if message.len() <= MAX_MESSAGE_BYTES {
        return message.into();
    }
    let head = message.floor_char_boundary(MAX_MESSAGE_BYTES / 2);
    let tail = message.ceil_char_boundary(message.len() - MAX_MESSAGE_BYTES / 2);
    format!("{} ⋯ {} bytes ⋯ {}", &message[..head], tail - head, &message[tail..])
}

/// `1 method`, `2 methods`
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
