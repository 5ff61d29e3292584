//! The stack that scripts run on. Its bounds are known and its size is ours to choose, which is
//! true of no stack that a host calls from.

use std::cell::Cell;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use libc::{MAP_ANONYMOUS, MAP_NORESERVE, MAP_PRIVATE, PROT_NONE, PROT_READ, PROT_WRITE};

use super::Context;
use super::mapping::Mapping;
use super::target::{EnterStub, Outcome, SwitchStub};

/// The inaccessible bytes under a stack: a whole number of pages on every system.
const GUARD_SIZE: usize = 64 << 10;

pub struct Stack {
    mapping: Mapping,
    in_use: Cell<bool>,
}

impl Stack {
    pub fn new(size: usize) -> io::Result<Stack> {
        let total = size.div_ceil(GUARD_SIZE).saturating_add(1).saturating_mul(GUARD_SIZE);
        let flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
        let mapping = Mapping::new(total, PROT_READ | PROT_WRITE, flags, -1)?;
        // SAFETY: these pages belong to the new mapping, which nothing uses yet.
        if unsafe { libc::mprotect(mapping.start() as *mut _, GUARD_SIZE, PROT_NONE) } != 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(Stack { mapping, in_use: Cell::new(false) })
    }

    /// The address just above the stack, from which it grows down.
    #[inline]
    pub fn top(&self) -> usize {
        self.mapping.end()
    }

    /// The lowest address that may be used.
    pub fn bottom(&self) -> usize {
        self.mapping.start() + GUARD_SIZE
    }

    pub(super) fn run<R>(&self, switch: SwitchStub, body: impl FnOnce() -> R) -> R {
        let mut outcome = None;
        if self.in_use.replace(true) {
            let here = &raw const outcome as usize;
            assert!((self.bottom()..self.top()).contains(&here), "the stack is in use elsewhere");
            return body();
        }
        // Rust cannot unwind through the stub, so a panic crosses it as a value.
        let mut body = Some(body);
        let mut task = || outcome = body.take().map(|body| catch_unwind(AssertUnwindSafe(body)));
        let mut task: &mut dyn FnMut() = &mut task;
        // SAFETY: no frame is on this stack, and `task` is what `call` takes and outlives it.
        unsafe { switch((&raw mut task).cast(), call, self.top()) };
        self.in_use.set(false);
        outcome.expect("the stub calls the task").unwrap_or_else(|panic| resume_unwind(panic))
    }

    /// Calls `enter` on this stack. Compiled code lets no panic out, so none is caught here.
    ///
    /// # Safety
    /// No frame is on this stack, and the call is sound.
    #[inline(always)]
    pub(super) unsafe fn enter(
        &self,
        switch: SwitchStub,
        enter: EnterStub,
        arguments: (*const Context, usize, usize),
    ) -> Outcome {
        type Task = (EnterStub, (*const Context, usize, usize), Outcome);
        unsafe extern "C" fn call(task: *mut ()) {
            // SAFETY: it is given the task below.
            unsafe {
                let (enter, (context, entry, argument), outcome) = &mut *task.cast::<Task>();
                *outcome = enter(*context, *entry, *argument);
            }
        }
        let mut task: Task = (enter, arguments, Outcome { value: 0, returned: 0 });
        // SAFETY: by the caller's promise.
        unsafe { switch((&raw mut task).cast(), call, self.top()) };
        task.2
    }
}

/// # Safety
/// `task` points at a `&mut dyn FnMut()`.
unsafe extern "C" fn call(task: *mut ()) {
    // SAFETY: the caller says so.
    unsafe { (*task.cast::<&mut dyn FnMut()>())() }
}
