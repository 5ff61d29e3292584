//! The shortest way in from a host: a function without captures, from numbers to a number.
//!
//! All of it is inlined in the host's loop. On x86-64 that loop itself switches the stack and calls
//! the code, since the three nested calls of the stubs would double the cost.

use std::cell::Cell;
use std::mem::MaybeUninit;

use philia_ir::program::World;
use philia_ir::{Const, Type};

use super::embedding::masked;
use super::errors::Failure;
use super::limits::Run;
use super::value::Value;
use super::{Entry, Runtime};

/// The types of the arguments and the result fit one word, at this many bits each.
const TYPE_BITS: u32 = 5;
const MAX_TYPES: usize = 12;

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
    #[cfg_attr(not(target_arch = "x86_64"), expect(dead_code, reason = "the stubs find it"))]
    stack_top: usize,
}

impl Plain {
    /// No world is this one.
    pub fn none() -> Cell<Plain> {
        let (world, holder) = (World::MAX, std::ptr::null());
        Cell::new(Plain { world, signature: 0, holder, callee: 0, code: 0, stack_top: 0 })
    }
}

/// One word for a short list of number types. It folds to a constant.
#[inline(always)]
fn signature(types: impl ExactSizeIterator<Item = Type>, result: Type) -> Option<u64> {
    let mut all = (types.len() < MAX_TYPES).then_some(1)?;
    let mut add = |ty: Type| {
        ty.primitive().filter(|_| ty.index() < 1 << TYPE_BITS)?;
        all = all << TYPE_BITS | ty.index() as u64;
        Some(())
    };
    for ty in types {
        add(ty)?;
    }
    add(result)?;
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
        if let Some(signature) = signature(entry.parameters.iter().copied(), result)
            && self.store.singleton(callee.ty()).is_some_and(is_pinned)
        {
            let (world, callee) = (self.program.newest_world(), callee.address());
            let stack_top = self.stack.top();
            entry.plain.set(Plain { world, signature, holder, callee, code, stack_top });
        }
    }

    /// Makes the call as a run of its own, and gives the bits of its `result`. `None` if it has to
    /// be made another way. If the call [touches state](Runtime::is_state_touched) it may have
    /// failed, so the caller must then ask for [`Runtime::plain_failure`].
    #[inline(always)]
    pub fn call_plain<const N: usize>(
        &self,
        entry: &Entry,
        arguments: [(Type, u64); N],
        result: Type,
    ) -> Option<u64> {
        // The callee is a singleton, which the code does not look at.
        #[repr(C)]
        struct Words<const N: usize>(MaybeUninit<usize>, [u64; N]);

        let signature = signature(arguments.iter().map(|argument| argument.0), result)?;
        let plain = self.owns_entry(entry).then(|| entry.plain.get())?;
        if plain.world != self.program.newest_world()
            || plain.signature != signature
            // SAFETY: a binding lives as long as the runtime, and the entry holds the root.
            || unsafe { plain.holder.cast::<usize>().read() } != plain.callee
        {
            return None;
        }
        let mut words = Words(MaybeUninit::uninit(), [0; N]);
        for (word, &(ty, bits)) in words.1.iter_mut().zip(&arguments) {
            *word = masked(ty, bits);
        }
        let run = self.start_run()?;
        run.context().world.set(plain.world);
        // SAFETY: no run was using the stack, and the code takes these words.
        Some(unsafe { self.enter_directly(run, &plain, &raw const words as usize) } as u64)
    }

    /// One flag stands for all that needs attention after a call, which spares a test.
    pub(super) fn note_plain_failure(&self) {
        self.context.has_unwound.set(true);
        self.is_state_touched.set(true);
    }

    /// Why the plain call that has just ended failed, if it did.
    pub fn plain_failure(&self) -> Option<Box<Failure>> {
        // Between runs no handler has a current exception.
        let failure = || self.failure_of_call(self.pinned(Const::UNDEF).address());
        self.context.has_unwound.take().then(failure)
    }

    /// # Safety
    /// As for `Machine::enter_on`.
    #[cfg(not(target_arch = "x86_64"))]
    #[inline(always)]
    unsafe fn enter_directly(&self, run: Run, plain: &Plain, argument: usize) -> usize {
        // SAFETY: by the caller's promise.
        let result =
            unsafe { self.machine.enter_on(&self.stack, run.context(), plain.code, argument) };
        result.unwrap_or_else(|| {
            self.note_plain_failure();
            0
        })
    }

    /// # Safety
    /// As for `Machine::enter_on`.
    #[cfg(target_arch = "x86_64")]
    #[inline(always)]
    unsafe fn enter_directly(&self, run: Run, plain: &Plain, argument: usize) -> usize {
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
                in("rax") plain.stack_top,
                in("rsi") plain.code,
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
        unsafe { &*context }.end_run();
        result
    }
}
