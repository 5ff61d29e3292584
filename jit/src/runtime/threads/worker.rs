//! One thread's share of a parallel loop, and the hooks that stand in for the runtime there.

use std::cell::RefCell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use hashbrown::HashMap;
use philia_ir::Instance;

use super::Plan;
use crate::machine::{Context, Frame, Hooks, Machine};
use crate::runtime::limits::Shared;
use crate::runtime::{COMPILED_STACK, Runtime};

#[repr(C)]
pub struct Worker<'a> {
    /// First, so that compiled code's pointer to it is one to this. It names no runtime, which
    /// makes every call of Rust fail.
    context: Shared,
    machine: &'a Machine,
    plan: &'a Plan,
    /// Code that other threads are running cannot be patched, so these wait.
    lazy_calls: RefCell<HashMap<usize, usize>>,
}

// SAFETY: one thread runs it, and others touch only the atomic limit meanwhile. Of the machine it
// reads only the addresses of the stubs, which never change.
unsafe impl Sync for Worker<'_> {}

impl<'a> Worker<'a> {
    pub fn new(runtime: &'a Runtime, plan: &'a Plan, number: usize) -> Worker<'a> {
        let hooks = Hooks { poll: fail, refill: fail, remember: fail, resolve, unwind };
        let context = Context { thread: number, ..Context::new(hooks) };
        context.world.set(runtime.context.world.get());
        let (machine, lazy_calls) = (&runtime.machine, RefCell::default());
        Worker { context: Shared::new(context), machine, plan, lazy_calls }
    }

    pub fn stack_limit(&self) -> &AtomicUsize {
        &self.context.stack_limit
    }

    /// Runs on a thread of the pool, whose stack is as deep as the runtime's.
    pub fn run(&self, closure: usize) {
        let words = [closure, self.context.thread];
        self.stack_limit().fetch_max(words.as_ptr() as usize - COMPILED_STACK, SeqCst);
        // SAFETY: the entry takes these two words, and the plan's code is free of hazards. The
        // runtime's thread is waiting, so nothing is collected or freed.
        unsafe { self.machine.enter(&self.context, self.plan.entry, words.as_ptr() as usize) };
    }

    /// Where each lazy call returned to, and its callee.
    pub fn lazy_calls(self) -> HashMap<usize, usize> {
        self.lazy_calls.into_inner()
    }
}

extern "C" fn fail(_: *const Context, _: usize) -> bool {
    false
}

unsafe extern "C" fn resolve(context: *const Context, token: usize, from: usize) -> usize {
    // SAFETY: only a worker has these hooks.
    let worker = unsafe { &*context.cast::<Worker>() };
    let entry = worker.plan.callees.get(&Instance::from_index(token)).copied();
    worker.lazy_calls.borrow_mut().extend(entry.map(|entry| (from, entry)));
    entry.unwrap_or(0)
}

unsafe extern "C" fn unwind(context: *const Context, mut at: Frame) -> Frame {
    // SAFETY: only a worker has these hooks.
    let worker = unsafe { &*context.cast::<Worker>() };
    loop {
        if let Some(address) = worker.machine.boundary(at.address) {
            return Frame { address, ..at };
        }
        // SAFETY: a compiled frame starts with its caller's frame pointer and return address.
        at = unsafe { (at.frame as *const Frame).read() };
    }
}
