//! The loop that reads, evaluates and prints.

mod editing;
mod entries;
mod symbols;

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};
use philia::session::{Screen, Session};
use philia::{ErrorKind, InterruptHandle};
use philia_lang::report::{Color, paint};
use rustyline::error::ReadlineError;

use self::editing::Editor;

const PROMPT: &str = "philia> ";

/// Makes Ctrl-C stop the code that is running, and not the process.
pub fn interrupt_on_control_c(handle: InterruptHandle) {
    static HANDLE: OnceLock<InterruptHandle> = OnceLock::new();
    extern "C" fn interrupt(_: i32) {
        HANDLE.get().into_iter().for_each(InterruptHandle::interrupt);
    }
    _ = HANDLE.set(handle);
    // Without `SA_RESTART`, the signal also ends a program's wait for input.
    let action = SigAction::new(SigHandler::Handler(interrupt), SaFlags::empty(), SigSet::empty());
    // SAFETY: the handler only loads and stores atomics.
    unsafe { sigaction(Signal::SIGINT, &action) }.expect("SIGINT can be handled");
}

/// Runs until the input ends or the program exits. Input from a pipe gets no prompts.
pub fn run(session: &Session, screen: Screen, greets: bool) -> ExitCode {
    let is_typed = io::stdin().is_terminal();
    let mut editor = match editing::editor(session, screen.color) {
        Ok(editor) => editor,
        Err(error) => return cannot_read(&error),
    };
    let mut history = History::open(&mut editor, is_typed);
    if greets && is_typed {
        let version = env!("CARGO_PKG_VERSION");
        say(&format!(
            "Philia {version}, a subset of Julia. Type ? for help, and Ctrl-D to leave.\n\n"
        ));
    }
    let prompt = (if is_typed { PROMPT } else { "" }, paint(PROMPT, Color::Green, screen.color));
    loop {
        let read = editor.readline(&prompt);
        let unfinished = editor.helper().map(|it| it.unfinished.take()).unwrap_or_default();
        let text = match read {
            Ok(text) => text,
            Err(ReadlineError::Interrupted | ReadlineError::Signal(_)) => continue,
            Err(ReadlineError::Eof) if !is_typed && !unfinished.is_empty() => unfinished,
            Err(ReadlineError::Eof) => return ExitCode::SUCCESS,
            Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
                _ = writeln!(io::stderr(), "ERROR: the input is not UTF-8 text");
                continue;
            }
            Err(error) => return cannot_read(&error),
        };
        if text.trim().is_empty() {
            continue;
        }
        history.add(&mut editor, &text);
        let size = editor.dimensions().map(|(columns, rows)| (rows, columns));
        session.set_screen(Screen { size, ..screen });
        if let Some(status) = respond(session, &text, screen) {
            return status;
        }
        say(if is_typed { "\n" } else { "" });
    }
}

/// Gives the status if the program exits.
fn respond(session: &Session, text: &str, screen: Screen) -> Option<ExitCode> {
    for entry in entries::split(text) {
        if let Some(query) = entry.trim_start().strip_prefix('?') {
            say(&session.help(query, screen.color));
        } else if let Err(error) = session.enter(&entry, entries::is_quiet(&entry)) {
            let is_interrupted = error.kind() == ErrorKind::Interrupted;
            // The terminal has echoed `^C` on this line.
            say(if is_interrupted { "\n" } else { "" });
            let status = crate::report(&error, screen.error_color);
            if is_interrupted || status.is_some() {
                return status;
            }
        }
    }
    None
}

fn say(text: &str) {
    _ = io::stdout().write_all(text.as_bytes());
}

fn cannot_read(error: &ReadlineError) -> ExitCode {
    _ = writeln!(io::stderr(), "ERROR: cannot read from the terminal: {error}");
    ExitCode::FAILURE
}

/// The file of earlier entries, for as long as it can be used.
struct History(Option<PathBuf>);

impl History {
    fn open(editor: &mut Editor, is_kept: bool) -> History {
        let path = match std::env::var_os("PHILIA_HISTORY") {
            Some(path) => (!path.is_empty()).then(|| path.into()),
            None => std::env::home_dir().map(|home| home.join(".philia_history")),
        };
        let mut history = History(path.filter(|_| is_kept));
        history.access(|path| if path.exists() { editor.load_history(path) } else { Ok(()) });
        history
    }

    /// The entry is written before it runs, so that it is kept whatever it does.
    fn add(&mut self, editor: &mut Editor, entry: &str) {
        _ = editor.add_history_entry(entry.trim_end());
        self.access(|path| editor.append_history(path));
    }

    fn access(&mut self, action: impl FnOnce(&PathBuf) -> rustyline::Result<()>) {
        if let Some(path) = &self.0
            && let Err(error) = action(path)
        {
            _ = writeln!(
                io::stderr(),
                "Warning: history is not kept in {}: {error}",
                path.display()
            );
            self.0 = None;
        }
    }
}
