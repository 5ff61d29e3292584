//! The line editor: its keys, completion and colours.

use std::borrow::Cow;
use std::cell::Cell;

use philia::session::Session;
use philia_lang::highlight::{Style, styles};
use philia_lang::report::{Color, paint};
use rustyline::completion::{Completer, FilenameCompleter, Pair};
use rustyline::highlight::{CmdKind, Highlighter};
use rustyline::history::FileHistory;
use rustyline::validate::{ValidationContext, ValidationResult, Validator};
use rustyline::{
    Cmd, ColorMode, CompletionType, ConditionalEventHandler, Config, Context, Event, EventContext,
    EventHandler, KeyCode, KeyEvent, Modifiers, RepeatCount,
};

use super::{PROMPT, entries, symbols};

const MAX_HISTORY_ENTRIES: usize = 10_000;

const INDENTATION: &str = "    ";

pub type Editor<'a> = rustyline::Editor<Helper<'a>, FileHistory>;

pub fn editor(session: &Session, color: bool) -> rustyline::Result<Editor<'_>> {
    let config = Config::builder()
        .max_history_size(MAX_HISTORY_ENTRIES)?
        .completion_type(CompletionType::List)
        .completion_show_all_if_ambiguous(true)
        .color_mode(if color { ColorMode::Forced } else { ColorMode::Disabled });
    let mut editor = Editor::with_config(config.build())?;
    editor.set_helper(Some(Helper {
        session,
        paths: FilenameCompleter::new(),
        unfinished: Cell::default(),
    }));
    let plain = |code| KeyEvent(code, Modifiers::NONE);
    editor.bind_sequence(plain(KeyCode::Enter), EventHandler::Conditional(Box::new(Key(enter))));
    editor.bind_sequence(plain(KeyCode::Tab), EventHandler::Conditional(Box::new(Key(tab))));
    editor.bind_sequence(KeyEvent(KeyCode::Enter, Modifiers::ALT), Cmd::Newline);
    editor.bind_sequence(plain(KeyCode::PageUp), Cmd::HistorySearchBackward);
    editor.bind_sequence(plain(KeyCode::PageDown), Cmd::HistorySearchForward);
    Ok(editor)
}

/// What a key does, given the whole text and the part before the cursor. `None` is its default.
struct Key(fn(&str, &str) -> Option<Cmd>);

impl ConditionalEventHandler for Key {
    fn handle(&self, _: &Event, _: RepeatCount, _: bool, context: &EventContext) -> Option<Cmd> {
        self.0(context.line(), &context.line()[..context.pos()])
    }
}

/// Unfinished code goes on in a line that begins under the first.
fn enter(text: &str, before: &str) -> Option<Cmd> {
    let is_padded = entries::is_incomplete(text) && !entries::ends_in_string(before);
    is_padded.then(|| Cmd::Insert(1, format!("\n{}", " ".repeat(PROMPT.len()))))
}

fn tab(_: &str, before: &str) -> Option<Cmd> {
    let line = before.rsplit('\n').next().unwrap_or(before);
    line.trim().is_empty().then(|| Cmd::Insert(1, INDENTATION.into()))
}

pub struct Helper<'a> {
    session: &'a Session,
    paths: FilenameCompleter,
    /// What has been read of an entry that needs more lines. The editor drops it at the input's end.
    pub unfinished: Cell<String>,
}

impl rustyline::Helper for Helper<'_> {}

impl rustyline::hint::Hinter for Helper<'_> {
    type Hint = String;
}

impl Validator for Helper<'_> {
    fn validate(&self, context: &mut ValidationContext) -> rustyline::Result<ValidationResult> {
        Ok(match entries::is_incomplete(context.input()) {
            true => {
                self.unfinished.set(context.input().into());
                ValidationResult::Incomplete
            }
            false => ValidationResult::Valid(None),
        })
    }
}

impl Completer for Helper<'_> {
    type Candidate = Pair;

    fn complete(
        &self,
        text: &str,
        cursor: usize,
        _: &Context,
    ) -> rustyline::Result<(usize, Vec<Pair>)> {
        let before = &text[..cursor];
        if let Some(found) = symbols::complete(before) {
            return Ok(found);
        }
        if entries::ends_in_string(before) {
            return self.paths.complete_path(text, cursor);
        }
        let (start, names) = self.session.complete(before);
        let pair = |name: String| Pair { display: name.clone(), replacement: name };
        Ok((start, names.into_iter().map(pair).collect()))
    }
}

impl Highlighter for Helper<'_> {
    fn highlight<'l>(&self, text: &'l str, _: usize) -> Cow<'l, str> {
        let (mut painted, mut end) = (String::new(), 0);
        for (span, style) in styles(text) {
            let tint = match style {
                Style::Keyword => Color::Red,
                Style::Constant => Color::Magenta,
                Style::Text => Color::Green,
                Style::Comment => Color::Fixed(245),
                Style::Macro => Color::Yellow,
                Style::Function => Color::Cyan,
            };
            painted += &text[end..span.range().start];
            painted += &paint(&text[span.range()], tint, true);
            end = span.range().end;
        }
        (painted + &text[end..]).into()
    }

    fn highlight_char(&self, _: &str, _: usize, kind: CmdKind) -> bool {
        kind != CmdKind::MoveCursor
    }
}
