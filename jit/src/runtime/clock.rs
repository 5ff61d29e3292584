//! The time that a runtime has existed, and the part of it that went on compiling.

use std::cell::Cell;
use std::time::{Duration, Instant};

pub struct Clock {
    origin: Instant,
    compiling: Cell<Duration>,
}

impl Default for Clock {
    fn default() -> Self {
        Clock { origin: Instant::now(), compiling: Cell::default() }
    }
}

impl Clock {
    /// Counts the time of `work` once, even if it comes back here.
    pub fn count_compiling<R>(&self, work: impl FnOnce() -> R) -> R {
        let (before, start) = (self.compiling.get(), Instant::now());
        let result = work();
        self.compiling.set(before + start.elapsed());
        result
    }

    pub fn readings(&self) -> [Duration; 2] {
        [self.origin.elapsed(), self.compiling.get()]
    }
}
