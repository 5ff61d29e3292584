//! Builds functions in machine IR and runs them, with a runtime just large enough for that.

pub mod arithmetic;
pub mod atomics;
mod calls;
pub mod encoding;
mod foreign;
mod jumps;
mod large;
mod listings;
mod model;
mod quality;
mod random;

use std::cell::{Cell, RefCell};

use super::ir::*;
use super::*;

const ENTRY_SITE: Site = Site(0);

/// The hooks find it from the context, which comes first.
#[repr(C)]
struct Runtime {
    context: Context,
    machine: Machine,
    effort: Effort,
    sites: RefCell<Vec<CodeSite>>,
    /// Each call of a hook or of a native function, with its argument.
    log: RefCell<Vec<(&'static str, usize)>>,
    /// Makes the hooks that can fail do so.
    refuses: Cell<bool>,
    heap: [Cell<u64>; 8],
}

/// Runs `test` under both efforts, with the host's extensions and with none.
fn in_every_mode(test: impl Fn(&Runtime)) {
    for effort in [Effort::Full, Effort::Quick] {
        let machines = [Machine::new().unwrap(), baseline_machine()];
        for (machine, usual) in machines.into_iter().zip([Effort::Full, Effort::Quick]) {
            if effort == usual || !is_emulated() {
                test(&Runtime::new(machine, effort));
            }
        }
    }
}

/// An emulator is some twenty times slower, so it gets fewer cases.
fn is_emulated() -> bool {
    std::env::var_os("PHILIA_RUNNER").is_some()
}

fn baseline_machine() -> Machine {
    Machine::for_target(Host::new(Default::default()), false).unwrap()
}

impl Runtime {
    fn new(machine: Machine, effort: Effort) -> Runtime {
        let context = Context::new(Hooks { poll, refill, remember, resolve, unwind });
        let (sites, log, refuses, heap) = Default::default();
        Runtime { context, machine, effort, sites, log, refuses, heap }
    }

    fn compile(&self, function: &Function) -> Code {
        let code = self.machine.compile(&mut function.clone(), self.effort).unwrap();
        assert!(code.sites.is_sorted_by_key(|site| site.address));
        assert!(code.sites.iter().all(|site| code.range.contains(&site.address)));
        self.sites.borrow_mut().extend(&code.sites);
        code
    }

    fn free(&self, code: Code) {
        self.sites.borrow_mut().retain(|site| !code.range.contains(&site.address));
        self.machine.free(code);
    }

    fn call(&self, code: &Code, argument: usize) -> Option<usize> {
        // SAFETY: each test builds code of this signature that stays within its memory.
        unsafe { self.machine.enter(&self.context, code.entry, argument) }
    }

    fn call_on(&self, code: &Code, words: &mut [u64]) -> Option<usize> {
        self.call(code, words.as_mut_ptr() as usize)
    }

    /// Logs an event, and overwrites the registers that Rust is free to.
    fn note<'a>(context: *const Context, event: &'static str, argument: usize) -> &'a Runtime {
        // SAFETY: every context here is the first field of a runtime that outlives the call.
        let runtime = unsafe { &*context.cast::<Runtime>() };
        runtime.log.borrow_mut().push((event, argument));
        overwrite_volatile_registers();
        runtime
    }

    fn logged(&self, event: &str) -> Vec<usize> {
        let log = self.log.borrow();
        log.iter().filter(|entry| entry.0 == event).map(|entry| entry.1).collect()
    }
}

fn overwrite_volatile_registers() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: it writes only registers that it declares lost.
    unsafe {
        std::arch::asm!(
            ".irp r, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11",
            "mov \\r, -77",
            ".endr",
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15",
            "pcmpeqd xmm\\n, xmm\\n",
            ".endr",
            // A stack that is not aligned faults here.
            "movaps xmm0, [rsp]",
            clobber_abi("C"),
        );
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: it writes only registers that it declares lost.
    unsafe {
        std::arch::asm!(
            ".irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17",
            "mov x\\n, -77",
            ".endr",
            ".irp n, 0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31",
            "movi v\\n\\().16b, 255",
            ".endr",
            clobber_abi("C"),
        );
    }
    // An emulator lets a stack pointer that is not aligned pass.
    let aligned = 0u128;
    assert_eq!(std::hint::black_box(&raw const aligned as usize) % 16, 0);
}

/// Lifts a poisoned limit, and takes any other for an overflow.
extern "C" fn poll(context: *const Context, stack_pointer: usize) -> bool {
    let runtime = Runtime::note(context, "poll", stack_pointer);
    let limit = &runtime.context.stack_limit;
    let relaxed = std::sync::atomic::Ordering::Relaxed;
    !runtime.refuses.get() && limit.compare_exchange(usize::MAX, 0, relaxed, relaxed).is_ok()
}

extern "C" fn refill(context: *const Context, class: usize) -> bool {
    let runtime = Runtime::note(context, "refill", class);
    let heap = runtime.heap.as_ptr_range();
    runtime.context.runs[class].next.set(heap.start as usize);
    runtime.context.runs[class].end.set(heap.end as usize);
    !runtime.refuses.get()
}

extern "C" fn remember(context: *const Context, object: usize) -> bool {
    Runtime::note(context, "remember", object);
    true
}

/// A token is the callee's address.
extern "C" fn resolve(context: *const Context, token: usize, from: usize) -> usize {
    let runtime = Runtime::note(context, "resolve", token);
    if runtime.refuses.get() {
        return 0;
    }
    runtime.machine.patch_call(from, token);
    token
}

extern "C" fn unwind(context: *const Context, mut from: Frame) -> Frame {
    let runtime = Runtime::note(context, "unwind", 0);
    loop {
        let landing_pad = runtime.machine.boundary(from.address).or_else(|| {
            let sites = runtime.sites.borrow();
            let site = sites.iter().find(|site| site.address == from.address).unwrap();
            runtime.log.borrow_mut().push(("site", site.site.0 as usize));
            site.landing_pad
        });
        if let Some(address) = landing_pad {
            return Frame { frame: from.frame, address };
        }
        // SAFETY: a frame begins with its caller's frame and return address.
        from = unsafe { *(from.frame as *const Frame) };
    }
}

/// Logs its `count` words, reverses them, and fails if the first was odd.
unsafe extern "C" fn reverse(context: *const Context, count: usize, words: *mut u64) -> bool {
    // SAFETY: the caller passes that many words.
    let words = unsafe { std::slice::from_raw_parts_mut(words, count) };
    for &word in &*words {
        Runtime::note(context, "word", word as usize);
    }
    words.reverse();
    words.last().is_none_or(|first| first % 2 == 0)
}

fn reversal(arguments: &[VReg], site: u32) -> Box<NativeCall> {
    let (data, site) = (arguments.len(), Site(site));
    Box::new(NativeCall { function: reverse, data, arguments: arguments.into(), site })
}

fn word(base: VReg, position: usize) -> Address {
    Address::of(Base::Reg(base), 8 * position as i32)
}

fn test(test: IntTest, a: VReg, b: Source) -> Condition {
    Condition::Int { test, width: Width::W64, a, b }
}

fn word_scalar(class: RegClass) -> Scalar {
    if class == RegClass::Int { Scalar::I64 } else { Scalar::F64 }
}

struct Builder {
    function: Function,
    current: Block,
}

impl Builder {
    fn with_parameters(classes: &[RegClass]) -> (Builder, Registers) {
        let function =
            Function { blocks: vec![], register_count: 0, scratch_size: 0, entry_site: ENTRY_SITE };
        let mut builder = Builder { function, current: Block(0) };
        let (_, parameters) = builder.block(classes);
        (builder, parameters)
    }

    /// Of a function that Rust can enter, with its parameter.
    fn new() -> (Builder, VReg) {
        let (builder, parameters) = Builder::with_parameters(&[RegClass::Int]);
        (builder, parameters[0])
    }

    fn register(&mut self, class: RegClass) -> VReg {
        self.function.register_count += 1;
        VReg::new(self.function.register_count - 1, class)
    }

    fn registers(&mut self, classes: &[RegClass]) -> Registers {
        classes.iter().map(|&class| self.register(class)).collect()
    }

    fn block(&mut self, classes: &[RegClass]) -> (Block, Registers) {
        let parameters = self.registers(classes);
        let terminator = Terminator::Unreachable;
        let data =
            BlockData { parameters: parameters.clone(), insts: vec![], terminator, cold: false };
        self.function.blocks.push(data);
        (Block(self.function.blocks.len() as u32 - 1), parameters)
    }

    fn push(&mut self, inst: Inst) {
        self.function.blocks[self.current.index()].insts.push(inst);
    }

    fn define(&mut self, class: RegClass, inst: impl FnOnce(VReg) -> Inst) -> VReg {
        let to = self.register(class);
        self.push(inst(to));
        to
    }

    fn constant(&mut self, class: RegClass, bits: u64) -> VReg {
        self.define(class, |to| Inst::Const { to, bits })
    }

    fn binary(&mut self, op: BinaryOp, a: VReg, b: Source) -> VReg {
        self.define(RegClass::Int, |to| Inst::Binary { op, width: Width::W64, to, a, b })
    }

    fn load(&mut self, class: RegClass, address: Address) -> VReg {
        self.define(class, |to| Inst::Load { scalar: word_scalar(class), to, address })
    }

    fn store(&mut self, from: VReg, address: Address) {
        let scalar = word_scalar(from.class());
        self.push(Inst::Store { scalar, from: Source::Reg(from), address });
    }

    fn end(&mut self, terminator: Terminator) {
        self.function.blocks[self.current.index()].terminator = terminator;
    }

    fn jump(&mut self, target: Block, arguments: &[VReg]) {
        self.end(Terminator::Jump { target, arguments: arguments.into() });
    }

    /// Goes on in the block where the condition holds, and gives the other.
    fn branch(&mut self, condition: Condition) -> Block {
        let (then, otherwise) = (self.block(&[]).0, self.block(&[]).0);
        self.end(Terminator::Branch { condition, then, otherwise });
        self.current = then;
        otherwise
    }

    /// Goes on after the call, and gives the handler.
    fn catch(&mut self, call: Inst) -> Block {
        let (next, handler) = (self.block(&[]).0, self.block(&[]).0);
        self.end(Terminator::Catch { call, next, handler });
        self.current = next;
        handler
    }

    fn give(&mut self, results: &[VReg]) {
        self.end(Terminator::Return(results.into()));
    }

    fn finish(mut self, results: &[VReg]) -> Function {
        self.give(results);
        self.function
    }
}

/// A function that returns its arguments in reverse.
fn reverser(classes: &[RegClass]) -> Function {
    let (builder, mut parameters) = Builder::with_parameters(classes);
    parameters.reverse();
    builder.finish(&parameters)
}
