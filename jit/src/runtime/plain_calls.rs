//! The shortest way in from a host: a function without captures, from numbers to a number.
//!
//! All of it is inlined in the host's loop. On x86-64 that loop itself switches the stack and calls
//! the code, since the three nested calls of the stubs would double the cost.

use std::cell::Cell;

use philia_ir::program::World;
use philia_ir::{Const, Type};

use super::embedding::masked;
use super::errors::Failure;
use super::limits::Run;
use super::value::Value;
use super::{Entry, Runtime};

/// The types of the arguments fit one word, at this many bits each.
const TYPE_BITS: u32 = 5;
const MAX_ARGUMENTS: usize = 12;

/// The frame pointer of a host that has called compiled code itself. Unwinding stops there.
pub(super) const HOST_FRAME: usize = 0;

/// As `Resolved` in `host_calls.rs`, for a callee that is never freed.
#[derive(Clone, Copy)]
pub(super) struct Plain {
    world: World,
    signature: u64,
    holder: *const Option<Value>,
    callee: usize,
    code: usize,
    result: Type,
}

impl Plain {
    /// No world is this one.
    pub fn none() -> Cell<Plain> {
        let (world, holder) = (World::MAX, std::ptr::null());
        Cell::new(Plain { world, signature: 0, holder, callee: 0, code: 0, result: Type::NOTHING })
    }
}

/// One word for a short list of number types. It folds to a constant.
#[inline(always)]
fn signature(types: impl ExactSizeIterator<Item = Type>) -> Option<u64> {
    let mut all = (types.len() <= MAX_ARGUMENTS).then_some(1)?;
    for ty in types {
        ty.primitive().filter(|_| ty.index() < 1 << TYPE_BITS)?;
        all = all << TYPE_BITS | ty.index() as u64;
    }
    Some(all)
}

impl Runtime {
    /// Lets [`Runtime::call_plain`] make this call, if it is of that kind.
    pub(super) fn note_plain(
        &self,
        entry: &Entry,
        (callee, holder): (Value, *const Option<Value>),
        code: usize,
        result: Type,
    ) {
        let is_pinned = |only| self.pinned(only) == callee;
        if let Some(signature) = signature(entry.parameters.iter().copied())
            && result.primitive().is_some()
            && self.store.singleton(callee.ty()).is_some_and(is_pinned)
        {
            let (world, callee) = (self.program.newest_world(), callee.address());
            entry.plain.set(Plain { world, signature, holder, callee, code, result });
        }
    }

    /// Makes the call as a run of its own, and gives the result's type and bits. `None` if it has
    /// to be made another way.
    #[inline(always)]
    pub fn call_plain<const N: usize>(
        &self,
        entry: &Entry,
        arguments: [(Type, u64); N],
    ) -> Option<Result<(Type, u64), Box<Failure>>> {
        #[repr(C)]
        struct Words<const N: usize>(usize, [u64; N]);

        let signature = signature(arguments.iter().map(|argument| argument.0))?;
        let plain = self.owns_entry(entry).then(|| entry.plain.get())?;
        if plain.world != self.program.newest_world()
            || plain.signature != signature
            // SAFETY: a binding lives as long as the runtime, and the entry holds the root.
            || unsafe { plain.holder.cast::<usize>().read() } != plain.callee
        {
            return None;
        }
        let mut words = Words(plain.callee, [0; N]);
        for (word, &(ty, bits)) in words.1.iter_mut().zip(&arguments) {
            *word = masked(ty, bits);
        }
        let run = self.start_run()?;
        run.context().world.set(plain.world);
        // SAFETY: no run was using the stack, and the code takes these words.
        let result = unsafe { self.enter_directly(run, plain.code, &raw const words as usize) };
        Some(match result {
            Some(bits) => Ok((plain.result, bits as u64)),
            None => Err(self.failure_of_plain_call()),
        })
    }

    /// Between runs no handler has a current exception.
    #[cold]
    fn failure_of_plain_call(&self) -> Box<Failure> {
        self.context.has_unwound.set(false);
        self.failure_of_call(self.pinned(Const::UNDEF).address())
    }

    /// # Safety
    /// As for `Machine::enter_on`.
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    unsafe fn enter_directly(&self, run: Run, code: usize, argument: usize) -> Option<usize> {
        // SAFETY: by the caller's promise.
        unsafe { self.machine.enter_on(&self.stack, run.context(), code, argument) }
    }

    /// # Safety
    /// As for `Machine::enter_on`.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    unsafe fn enter_directly(&self, run: Run, code: usize, argument: usize) -> Option<usize> {
        use super::limits::Shared;

        // The context comes back in its register, so that nothing is spilled for ending the run.
        let (result, mut context): (usize, *const Shared);
        context = run.context();
        std::mem::forget(run);
        // SAFETY: compiled code keeps the context in `r15`, takes and gives a word in `rdi`, and
        // may overwrite all else. Unwinding comes back to the return address with any `rsp`.
        unsafe {
            std::arch::asm!(
                "push rbp",
                "push rbx",
                "mov [r15 + {saved}], rsp",
                "mov rsp, rax",
                "mov ebp, {frame}",
                "call rsi",
                "mov rsp, [r15 + {saved}]",
                "pop rbx",
                "pop rbp",
                saved = const std::mem::offset_of!(Shared, host_stack),
                frame = const HOST_FRAME,
                in("rax") self.stack.top(),
                in("rsi") code,
                inout("r15") context,
                in("rdi") argument,
                lateout("rdi") result,
                lateout("r12") _,
                lateout("r13") _,
                lateout("r14") _,
                clobber_abi("sysv64"),
            );
        }
        // SAFETY: it is the pointer that went in.
        let context = unsafe { &*context };
        context.end_run();
        (!context.has_unwound.get()).then_some(result)
    }
}
