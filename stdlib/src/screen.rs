//! What a program knows of the terminal that it writes to, and whether a person is at its prompt.

use std::io::{self, Read};

use philia_ir::Type;
use philia_jit::{Native, Runtime};

use crate::streams::Streams;

#[derive(Clone, Copy, Default)]
pub struct Screen {
    /// For standard output and for standard error.
    pub color: bool,
    pub error_color: bool,
    pub is_interactive: bool,
    /// The rows and columns that `display` keeps within.
    pub size: Option<(u16, u16)>,
}

pub(crate) const NATIVES: &[Native] = &[
    Native::new("is_interactive", &[], Type::BOOL, |call| {
        Ok(call.state::<Screen>().is_interactive.into())
    }),
    Native::new("has_color", &[Type::INT64], Type::BOOL, |call| {
        let Screen { color, error_color, .. } = *call.state();
        let handle = call.state::<Streams>().target(call.int(0));
        Ok((handle == 1 && color || handle == 2 && error_color).into())
    }),
    Native::new("screen_rows", &[], Type::INT64, |call| {
        Ok(call.state::<Screen>().size.map_or(0, |(rows, _)| i64::from(rows)).into())
    }),
    Native::new("screen_columns", &[], Type::INT64, |call| {
        Ok(call.state::<Screen>().size.map_or(0, |(_, columns)| i64::from(columns)).into())
    }),
];

pub fn set_screen(runtime: &Runtime, screen: Screen) {
    *runtime.state() = screen;
    runtime.state::<Streams>().is_interactive = screen.is_interactive;
}

/// Standard input. At a prompt a signal ends the wait for it, so that Ctrl-C is seen.
pub(crate) struct Input {
    pub is_interactive: bool,
}

impl Read for Input {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        io::stdin().read(buffer).map_err(|error| match error.kind() {
            io::ErrorKind::Interrupted if self.is_interactive => io::Error::other(error),
            _ => error,
        })
    }
}
