//! Drives the binary through a pseudo-terminal. Every step waits for output, never for time.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use nix::pty::{Winsize, openpty};

use crate::support;

/// The editor turns bracketed paste on when it starts to read, and off when it has an entry.
const READING: &str = "\x1b[?2004h";
const DONE_READING: &str = "\x1b[?2004l";

/// Only so that a test that would hang fails.
const PATIENCE: Duration = Duration::from_secs(300);

pub struct Terminal {
    child: Child,
    keyboard: File,
    screen: Receiver<Vec<u8>>,
    unread: Vec<u8>,
}

/// The binary, with `home` as its home and working directory.
pub fn at_home(home: &Path) -> Command {
    let mut command = support::philia();
    command.current_dir(home).env("HOME", home).env("TERM", "xterm").env("NO_COLOR", "1");
    command.env_remove("PHILIA_HISTORY");
    command
}

impl Terminal {
    /// Starts `command` on a terminal of 12 rows and 60 columns.
    pub fn start(mut command: Command) -> Terminal {
        let size = Winsize { ws_row: 12, ws_col: 60, ws_xpixel: 0, ws_ypixel: 0 };
        let ends = openpty(&size, None).unwrap();
        let take_terminal = || {
            // SAFETY: it makes only system calls, on a descriptor that is open.
            Ok(nix::errno::Errno::result(unsafe { nix::libc::login_tty(0) }).map(drop)?)
        };
        // SAFETY: the closure neither allocates nor locks.
        let child = unsafe { command.stdin(ends.slave).pre_exec(take_terminal) }.spawn().unwrap();
        let keyboard = File::from(ends.master);
        let (mut output, (sender, screen)) = (keyboard.try_clone().unwrap(), channel());
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = output.read(&mut buffer) {
                _ = sender.send(buffer[..count].to_vec());
            }
        });
        Terminal { child, keyboard, screen, unread: Vec::new() }
    }

    /// As `start`, and waits for the first prompt.
    pub fn at_prompt(command: Command) -> Terminal {
        let mut terminal = Terminal::start(command);
        terminal.until_prompt();
        terminal
    }

    pub fn press(&mut self, keys: &str) {
        self.keyboard.write_all(keys.as_bytes()).unwrap();
    }

    /// What is written before the next `mark`, without carriage returns.
    #[track_caller]
    pub fn until(&mut self, mark: &str) -> String {
        loop {
            if let Some(at) = self.unread.windows(mark.len()).position(|it| it == mark.as_bytes()) {
                let seen: Vec<_> = self.unread.drain(..at + mark.len()).collect();
                return String::from_utf8_lossy(&seen[..at]).replace('\r', "");
            }
            match self.screen.recv_timeout(PATIENCE) {
                Ok(bytes) => self.unread.extend(bytes),
                Err(_) => panic!("no {mark:?} in {:?}", String::from_utf8_lossy(&self.unread)),
            }
        }
    }

    #[track_caller]
    pub fn until_prompt(&mut self) -> String {
        self.until(READING).trim().into()
    }

    /// Presses the keys and Enter, and waits until the entry is taken.
    #[track_caller]
    pub fn submit(&mut self, keys: &str) {
        self.press(&format!("{keys}\r"));
        self.until(DONE_READING);
        self.until("\n");
    }

    /// Presses the keys and Enter, and gives the answer.
    #[track_caller]
    pub fn enter(&mut self, keys: &str) -> String {
        self.submit(keys);
        self.until_prompt()
    }

    /// Pastes the text and presses Enter, and gives the answer.
    #[track_caller]
    pub fn paste(&mut self, text: &str) -> String {
        self.enter(&format!("\x1b[200~{text}\x1b[201~"))
    }

    /// Presses keys that end the session, and gives its status.
    pub fn end(mut self, keys: &str) -> Option<i32> {
        self.press(keys);
        self.child.wait().unwrap().code()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}
