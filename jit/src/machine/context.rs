//! What compiled code and the runtime share: the thread's context, held in one register.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;

/// How many sizes of small object there are, each with a run to allocate from.
pub const SIZE_CLASSES: usize = 32;

/// How many words of arguments or of results may overflow the registers.
pub const OVERFLOW_WORDS: usize = philia_ir::program::MAX_COMPILED_PARAMETERS;

/// The byte of an object's header that is not zero while stores into it must be reported.
pub const WATCHED_OFFSET: i32 = 4;

/// A Rust function that compiled code calls, with its `data` and its argument words.
pub type NativeFunction =
    unsafe extern "C" fn(context: *const Context, data: usize, words: *mut u64) -> bool;

/// Free memory: an object of `size` bytes fits if `next + size <= end`.
#[derive(Default)]
#[repr(C)]
pub struct Run {
    pub next: Cell<usize>,
    pub end: Cell<usize>,
}

/// A place in a compiled frame. `frame` points at the caller's frame pointer, and the return
/// address lies in the word above that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct Frame {
    pub frame: usize,
    pub address: usize,
}

/// The runtime's side of the slow paths. While one runs, every register of the compiled code is
/// saved on the stack. `false` or 0 unwinds.
#[repr(C)]
pub struct Hooks {
    /// The stack pointer, given here, is under the limit.
    pub poll: unsafe extern "C" fn(context: *const Context, stack_pointer: usize) -> bool,
    /// Makes room in the run of a size class.
    pub refill: unsafe extern "C" fn(context: *const Context, class: usize) -> bool,
    /// The write barrier found this object watched.
    pub remember: unsafe extern "C" fn(context: *const Context, object: usize) -> bool,
    /// The entry of a lazy callee. It leaves `overflow` as it found it.
    pub resolve: unsafe extern "C" fn(context: *const Context, token: usize, from: usize) -> usize,
    /// From the site that throws, finds the frame and the landing pad to go on at.
    pub unwind: unsafe extern "C" fn(context: *const Context, from: Frame) -> Frame,
}

#[repr(C)]
pub struct Context {
    /// Code polls when the stack pointer is under this. `usize::MAX` makes it poll at once.
    pub stack_limit: AtomicUsize,
    pub world: Cell<u64>,
    /// The exception that is being thrown, and the one that the innermost handler caught.
    pub thrown: Cell<usize>,
    pub caught: Cell<usize>,
    /// From 1. The runtime's own thread shares its number with the first worker.
    pub thread: usize,
    pub runs: [Run; SIZE_CLASSES],
    pub hooks: Hooks,
    pub overflow: [Cell<u64>; OVERFLOW_WORDS],
}

impl Context {
    pub fn new(hooks: Hooks) -> Self {
        Context {
            stack_limit: AtomicUsize::new(0),
            world: Cell::new(0),
            thrown: Cell::new(0),
            caught: Cell::new(0),
            thread: 1,
            runs: Default::default(),
            hooks,
            overflow: [const { Cell::new(0) }; OVERFLOW_WORDS],
        }
    }
}
