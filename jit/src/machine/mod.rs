//! From machine IR to running code, for any target.
//!
//! [`Machine::compile`] lists the stages. All but two are written once: a [`target::Target`]
//! chooses its instructions and encodes them.

pub mod addressing;
mod allocated;
pub mod assembler;
mod calls;
mod code;
mod comparisons;
mod context;
mod dead;
mod division;
pub mod emit;
mod executable;
mod foreign;
pub mod graph;
pub mod ir;
mod isolate;
pub mod kernel;
pub mod layout;
pub mod listing;
mod mapping;
mod memory;
mod operands;
mod optimize;
mod order;
mod peephole;
mod print;
pub mod select;
pub mod selected;
mod stack;
mod switch;
pub mod target;
#[cfg(test)]
pub mod tests;

use std::cell::RefCell;
use std::io;

pub use code::{Code, CodeSite, CompileError, Effort};
pub use context::*;
pub use stack::Stack;
pub use target::Capabilities;

use emit::Assembly;
use ir::Function;
use layout::Layout;
use memory::CodeMemory;
use target::{EnterStub, Stubs, SwitchStub, Target};

/// The back end whose code this process can run.
#[cfg(target_arch = "aarch64")]
type Host = crate::aarch64::AArch64;
/// On a processor of a third kind, [`Target::host`] refuses.
#[cfg(not(target_arch = "aarch64"))]
type Host = crate::x64::X64;

/// A compiler, and the memory that its code runs in.
pub struct Machine {
    target: Host,
    memory: CodeMemory,
    stubs: Stubs,
    /// The register allocator's buffers, which serve one function after another.
    allocator: RefCell<regalloc2::Ctx>,
}

impl Machine {
    pub fn new() -> io::Result<Machine> {
        Machine::for_target(Host::host()?, false)
    }

    /// One whose code `perf` takes the names of from a map.
    pub fn profiled() -> io::Result<Machine> {
        Machine::for_target(Host::host()?, true)
    }

    fn for_target(target: Host, is_profiled: bool) -> io::Result<Machine> {
        let memory = CodeMemory::new(Host::CALL_RANGE, is_profiled)?;
        let (bytes, stubs) = target.stubs(memory.start());
        let range = memory.allocate(bytes.len()).ok_or(io::ErrorKind::OutOfMemory)?;
        memory.write(range.start, &bytes);
        Ok(Machine { target, memory, stubs, allocator: RefCell::default() })
    }

    pub fn capabilities(&self) -> Capabilities {
        self.target.capabilities()
    }

    /// Compiles `function`, and leaves it simplified but with the same meaning.
    pub fn compile(&self, function: &mut Function, effort: Effort) -> Result<Code, CompileError> {
        let loops = simplify(function, effort, self.capabilities())?;
        let selected = select::select(&self.target, function, &loops, false)?;
        let mut allocator = self.allocator.borrow_mut();
        let allocation = selected.allocate(&self.target, effort, &mut allocator)?;
        let layout = Layout::new(&selected, allocation, &loops)?;
        self.install(emit::emit(&self.target, &selected, allocation, &layout, &self.stubs)?)
    }

    fn install(&self, assembly: Assembly) -> Result<Code, CompileError> {
        let Assembly { mut bytes, calls, mut sites, .. } = assembly;
        let range = self.memory.allocate(bytes.len()).ok_or(CompileError::OutOfCodeMemory)?;
        let entry = range.start;
        for (end, callee) in calls {
            let last = bytes[..end].last_chunk_mut().expect("a call takes four bytes or more");
            *last = Host::link(*last, entry + end, callee);
        }
        self.memory.write(entry, &bytes);
        for site in &mut sites {
            site.address += entry;
            site.landing_pad = site.landing_pad.map(|offset| entry + offset);
        }
        Ok(Code { entry, range, sites, _mapping: self.memory.keep_mapped() })
    }

    /// Lets later code have the memory of `code`, which no frame or call may reach any more.
    pub fn free(&self, code: Code) {
        self.memory.free(code.range);
    }

    /// Makes the lazy call or tail call that ends at `from` go straight to `target`.
    pub fn patch_call(&self, from: usize, target: usize) {
        let start = from - 4;
        self.memory.write(start, &Host::link(self.memory.read(start), from, target));
    }

    /// Runs `body` on `stack`. If this is already a call on that stack, it goes on from here.
    pub fn on_stack<R>(&self, stack: &Stack, body: impl FnOnce() -> R) -> R {
        // SAFETY: the target assembled this stub with that signature, and `self` keeps it mapped.
        let switch = unsafe { std::mem::transmute::<usize, SwitchStub>(self.stubs.switch) };
        stack.run(switch, body)
    }

    /// Calls compiled code of one integer argument and one integer result. `None` if it unwound.
    ///
    /// # Safety
    /// `entry` is such code of this machine, not freed, and sound to run with this argument and
    /// context. The unwind hook stops at [`Machine::boundary`] at the latest.
    pub unsafe fn enter(&self, context: &Context, entry: usize, argument: usize) -> Option<usize> {
        // SAFETY: the target assembled this stub with that signature, and the caller answers for
        // the code that it calls.
        let outcome = unsafe {
            std::mem::transmute::<usize, EnterStub>(self.stubs.enter)(context, entry, argument)
        };
        (outcome.returned != 0).then_some(outcome.value)
    }

    /// As [`Machine::enter`], at the top of `stack`.
    ///
    /// # Safety
    /// As for `enter`, and no frame is on the stack.
    #[inline(always)]
    pub unsafe fn enter_on(
        &self,
        stack: &Stack,
        context: &Context,
        entry: usize,
        argument: usize,
    ) -> Option<usize> {
        // SAFETY: the target assembled these stubs with those signatures, and the caller answers
        // for the rest.
        let outcome = unsafe {
            let switch = std::mem::transmute::<usize, SwitchStub>(self.stubs.switch);
            let enter = std::mem::transmute::<usize, EnterStub>(self.stubs.enter);
            stack.enter(switch, enter, (context, entry, argument))
        };
        (outcome.returned != 0).then_some(outcome.value)
    }

    /// The landing pad of [`Machine::enter`], if `address` is where compiled code returns to it.
    pub fn boundary(&self, address: usize) -> Option<usize> {
        (address == self.stubs.enter_return).then_some(self.stubs.enter_landing_pad)
    }
}

/// The passes that come before any target's.
fn simplify(
    function: &mut Function,
    effort: Effort,
    capabilities: Capabilities,
) -> Result<order::Loops, CompileError> {
    if function.register_count > code::MAX_REGISTERS {
        return Err(CompileError::TooManyRegisters);
    }
    switch::expand_switches(function);
    division::expand_constant_divisors(function);
    if !capabilities.fused_multiply_add {
        foreign::call_multiply_add(function);
    }
    graph::tidy(function);
    if effort == Effort::Full {
        optimize::run(function, capabilities.vectors);
    }
    graph::split_critical_edges(function);
    let loops = order::sort_blocks(function);
    if effort == Effort::Full {
        isolate::isolate_loops(function, &loops);
    }
    Ok(loops)
}

/// The instructions of `code`, one a line after its offset. Its constants are read as more.
#[cfg(test)]
pub fn disassemble(code: &Code) -> String {
    // SAFETY: `code` keeps its memory mapped, and nothing writes to it while this thread reads.
    let bytes = unsafe { std::slice::from_raw_parts(code.entry as *const u8, code.range.len()) };
    Host::disassemble(bytes).iter().map(|inst| format!("{inst}\n")).collect()
}
