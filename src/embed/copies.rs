//! Holds a conversion to the memory limit.
//!
//! A vector that has one long string a million times is small for a script, and would fill the
//! host's memory as a `Vec<String>`.

use philia_jit::{Cause, Failure, Runtime};

use super::Context;
use crate::error::Error;

/// The bytes that the outermost collection under conversion has taken so far.
#[derive(Default)]
struct Copied(Option<usize>);

struct Outermost<'a>(&'a Runtime);

impl Drop for Outermost<'_> {
    fn drop(&mut self) {
        self.0.state::<Copied>().0 = None;
    }
}

impl Context<'_> {
    /// Converts a collection, whose parts count together.
    pub(super) fn copying<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> R {
        let runtime = self.runtime;
        if runtime.options().memory_limit.is_none() || runtime.state::<Copied>().0.is_some() {
            return work(self);
        }
        runtime.state::<Copied>().0 = Some(0);
        let _outermost = Outermost(runtime);
        work(self)
    }

    pub(super) fn count_copy(&self, bytes: usize) -> Result<(), Error> {
        self.checked(self.runtime.check_limits())?;
        let Some(limit) = self.runtime.options().memory_limit else { return Ok(()) };
        let is_over = self.runtime.state::<Copied>().0.as_mut().is_some_and(|total| {
            *total = total.saturating_add(bytes);
            *total > limit
        });
        self.checked(if is_over { Err(Failure::from(Cause::MemoryLimit)) } else { Ok(()) })
    }
}
