//! What stops a run from outside: the stack's end, an interrupt, the time limit, and the memory
//! limit as it bears on the compiler's tables.
//!
//! Compiled code makes one comparison, of the stack pointer with a limit, in prologues and loops.
//! Another thread stops a run by raising that limit above every address.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use philia_ir::Type;

use super::errors::{Cause, Failure, Thrown};
use super::{NATIVE_STACK, Runtime};
use crate::machine::Context;

/// The watchdog looks this many times in the length of a time limit, within these bounds. A run
/// overshoots its limit by at most two of those intervals.
const LOOKS_PER_LIMIT: u32 = 20;
const LOOK_INTERVALS: (Duration, Duration) = (Duration::from_millis(1), Duration::from_millis(25));

/// After this long without a run, the watchdog stops looking.
const IDLE_TIME: Duration = Duration::from_millis(100);

/// What an instance is taken to weigh, with its IRCode and its machine code.
const INSTANCE_BYTES: usize = 4096;

/// However low the memory limit is, a run may add this much to the compiler's tables.
const LEAST_TABLE_GROWTH: usize = 16 << 20;

/// The context, with what other threads may set.
#[repr(C)]
pub struct Shared {
    /// First, so that compiled code's pointer to it is one to this.
    context: Context,
    /// Set at the start of each run, since a runtime may move between runs.
    pub(super) runtime: Cell<*const Runtime>,
    /// During a plain call: the host's stack pointer, and whether the call has failed.
    #[cfg_attr(not(target_arch = "x86_64"), allow(dead_code, reason = "the stubs keep it"))]
    pub(super) host_stack: Cell<usize>,
    pub(super) has_unwound: Cell<bool>,
    /// Counts the starts and ends of runs, so it is odd during one.
    run: AtomicU64,
    /// The runs that were told to stop. Naming the run keeps a late word from hitting the next.
    interrupted: AtomicU64,
    expired: AtomicU64,
    is_closed: AtomicBool,
    /// The watchdog has seen no run for a while. It has raised the limit, so the next one wakes it.
    is_dozing: AtomicBool,
}

// SAFETY: other threads reach it through `InterruptHandle` and the watchdog, which touch only the
// atomics.
unsafe impl Sync for Shared {}
// SAFETY: as above; it owns nothing that is tied to a thread.
unsafe impl Send for Shared {}

impl std::ops::Deref for Shared {
    type Target = Context;

    #[inline(always)]
    fn deref(&self) -> &Context {
        &self.context
    }
}

impl Shared {
    pub(super) fn new(context: Context) -> Shared {
        Shared {
            context,
            runtime: Cell::new(std::ptr::null()),
            host_stack: Cell::new(0),
            has_unwound: Cell::new(false),
            run: AtomicU64::new(0),
            interrupted: AtomicU64::new(0),
            expired: AtomicU64::new(0),
            is_closed: AtomicBool::new(false),
            is_dozing: AtomicBool::new(false),
        }
    }

    /// Only the runtime's thread writes the number.
    #[inline(always)]
    pub(super) fn end_run(&self) {
        self.run.store(self.run.load(Relaxed) + 1, Relaxed);
    }

    fn stop(&self, reason: &AtomicU64, run: u64) {
        reason.store(run, SeqCst);
        self.stack_limit.store(usize::MAX, SeqCst);
    }
}

/// Ends a run when it is dropped.
pub(super) struct Run<'a>(&'a Shared);

impl Run<'_> {
    #[inline(always)]
    pub fn context(&self) -> &Shared {
        self.0
    }
}

impl Drop for Run<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.end_run();
    }
}

/// Stops the run that is under way, from any thread or from a signal handler.
#[derive(Clone)]
pub struct InterruptHandle(Arc<Shared>);

impl InterruptHandle {
    /// The handle of no runtime.
    #[doc(hidden)]
    pub fn detached() -> InterruptHandle {
        InterruptHandle(Shared::new(Context::new(super::entries::HOOKS)).into())
    }

    /// Ends the run, evaluation or call that is under way. Does nothing between them.
    pub fn interrupt(&self) {
        self.0.stop(&self.0.interrupted, self.0.run.load(SeqCst));
    }
}

impl std::fmt::Debug for InterruptHandle {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_struct("InterruptHandle").finish_non_exhaustive()
    }
}

/// The thread that keeps the time, so that entering a call reads no clock.
pub(super) struct Watchdog(Arc<Shared>, Option<JoinHandle<()>>);

impl Watchdog {
    pub fn start(shared: &Arc<Shared>, limit: Duration) -> std::io::Result<Watchdog> {
        let (watched, interval) = (shared.clone(), limit / LOOKS_PER_LIMIT);
        let watch = move || {
            let mut seen = (0, Instant::now());
            while !watched.is_closed.load(Relaxed) {
                thread::park_timeout(interval.clamp(LOOK_INTERVALS.0, LOOK_INTERVALS.1));
                let run = watched.run.load(Relaxed);
                if run != seen.0 {
                    seen = (run, Instant::now());
                } else if run % 2 == 1 && seen.1.elapsed() >= limit {
                    watched.stop(&watched.expired, run);
                } else if run % 2 == 0 && seen.1.elapsed() >= IDLE_TIME {
                    watched.is_dozing.store(true, SeqCst);
                    watched.stack_limit.store(usize::MAX, SeqCst);
                    while watched.is_dozing.load(SeqCst) && !watched.is_closed.load(Relaxed) {
                        thread::park();
                    }
                }
            }
        };
        let thread = thread::Builder::new().name("philia watchdog".into()).spawn(watch)?;
        Ok(Watchdog(shared.clone(), Some(thread)))
    }
}

impl Drop for Watchdog {
    fn drop(&mut self) {
        self.0.is_closed.store(true, Relaxed);
        if let Some(thread) = self.1.take() {
            thread.thread().unpark();
            _ = thread.join();
        }
    }
}

impl Runtime {
    pub fn interrupt_handle(&self) -> InterruptHandle {
        InterruptHandle(self.context.clone())
    }

    /// Runs `work` on the runtime's stack, which has room for the front end's recursion too. The
    /// outermost of these is one run, as interrupts and the time limit count them.
    #[inline]
    pub fn on_stack<R>(&self, work: impl FnOnce() -> R) -> R {
        let Some(_run) = self.start_run() else {
            let here = 0u8;
            let is_on_stack =
                (self.stack.bottom()..self.stack.top()).contains(&(&raw const here as usize));
            assert!(
                is_on_stack,
                "a running engine is entered only from the functions that it calls"
            );
            return work();
        };
        self.publish_stack_limit();
        self.machine.on_stack(&self.stack, work)
    }

    /// `None` during a run.
    #[inline(always)]
    pub(super) fn start_run(&self) -> Option<Run<'_>> {
        let context = &*self.context;
        let number = Some(context.run.load(Relaxed) + 1).filter(|number| number % 2 == 1)?;
        context.runtime.set(self);
        context.run.store(number, Relaxed);
        Some(Run(context))
    }

    /// Runs the compiler or the loader: with their stack, and with no collection, so that their
    /// callers need no roots.
    pub(crate) fn compiling<R>(&self, work: impl FnOnce() -> R) -> R {
        let limit = self.stack_end.replace(self.stack.bottom() + NATIVE_STACK);
        self.publish_stack_limit();
        let result = self.clock.count_compiling(|| self.unmetered(|| self.heap.paused(work)));
        self.stack_end.set(limit);
        self.publish_stack_limit();
        result
    }

    /// Runs `work` to its end, whatever is asked meanwhile: half a definition must not stay behind.
    pub(super) fn uninterrupted<R>(&self, work: impl FnOnce() -> R) -> R {
        let was_shielded = self.is_shielded.replace(true);
        let result = work();
        self.is_shielded.set(was_shielded);
        self.publish_stack_limit();
        result
    }

    /// Tells the run that is under way from the others.
    pub(super) fn run_number(&self) -> u64 {
        self.context.run.load(Relaxed)
    }

    pub(super) fn publish_stack_limit(&self) {
        self.context.stack_limit.store(self.stack_end.get(), SeqCst);
        if self.context.is_dozing.load(SeqCst) {
            self.context.is_dozing.store(false, SeqCst);
            self.watchdog.iter().flat_map(|it| &it.1).for_each(|it| it.thread().unpark());
        }
        if self.reason_to_stop().is_some() {
            self.context.stack_limit.store(usize::MAX, SeqCst);
        }
    }

    pub(super) fn reason_to_stop(&self) -> Option<Cause> {
        let run = self.context.run.load(Relaxed);
        let names_this_run = |reason: &AtomicU64| run % 2 == 1 && reason.load(SeqCst) == run;
        match (names_this_run(&self.context.interrupted), names_this_run(&self.context.expired)) {
            _ if self.is_shielded.get() => None,
            (true, _) => Some(Cause::Interrupt),
            (_, expired) => expired.then_some(Cause::TimeLimit),
        }
    }

    /// Fails at the stack's end, or if the run is to stop. A native that works long calls this.
    #[inline]
    pub fn poll(&self) -> Result<(), Thrown> {
        let here = 0u8;
        match &raw const here as usize {
            here if here < self.context.stack_limit.load(Relaxed) => self.poll_at(here),
            _ => Ok(()),
        }
    }

    /// Symbols, types and code lie outside the heap, and a script can make them without end. Most
    /// stay for good, so a run that finds the limit used up still gets a little.
    pub(super) fn check_tables(&self) -> Result<(), Thrown> {
        let Some(limit) = self.options.memory_limit.filter(|_| !self.is_shielded.get()) else {
            return Ok(());
        };
        let weight = self.store.weight() + INSTANCE_BYTES * self.program.instance_count();
        if self.table_ceiling.get().0 != self.run_number() {
            self.table_ceiling.set((self.run_number(), limit.max(weight + LEAST_TABLE_GROWTH)));
        }
        if weight > self.table_ceiling.get().1 { Err(self.out_of_memory()) } else { Ok(()) }
    }

    /// As `poll`, for a host's function.
    pub fn check_limits(&self) -> Result<(), Failure> {
        self.on_stack(|| self.poll().map_err(|thrown| self.take_failure(thrown)))
    }

    #[cold]
    pub(super) fn poll_at(&self, stack_pointer: usize) -> Result<(), Thrown> {
        self.publish_stack_limit();
        match self.reason_to_stop() {
            Some(cause) => Err(self.halt(cause)),
            None if stack_pointer < self.stack_end.get() => {
                Err(self.throw_new(Type::STACK_OVERFLOW_ERROR, &[]))
            }
            None => Ok(()),
        }
    }
}
