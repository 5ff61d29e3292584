//! The Rust functions that compiled code calls.
//!
//! The safety contract of each is the same: `context` is a runtime's, and `data` and `words` are
//! what instruction selection passed to that function.

use std::panic::{AssertUnwindSafe, catch_unwind};

use philia_ir::{Const, Instance, Op, Type};

use super::dispatch::CacheLine;
use super::errors::{Cause, Thrown};
use super::limits::Shared;
use super::plain_calls::HOST_FRAME;
use super::value::Value;
use super::{Native, Runtime, Values};
use crate::machine::{Context, Frame, Hooks};

pub const HOOKS: Hooks = Hooks { poll, refill, remember, resolve, unwind };

/// A statement that compiled code leaves to [`Runtime::execute`].
pub struct Fallback {
    pub op: Op,
    /// A constant, or the type in whose shape the operand is passed.
    pub operands: Vec<Result<Const, Type>>,
    pub result: Type,
}

/// `None` on a worker's thread.
///
/// # Safety
/// `context` is that of a runtime that is running, or of a worker.
unsafe fn runtime_of<'a>(context: *const Context) -> Option<&'a Runtime> {
    // SAFETY: the context is the first field of what is shared, where each run notes its runtime.
    unsafe { (*context.cast::<Shared>()).runtime.get().as_ref() }
}

/// Runs `work`, and says whether it succeeded. A panic must not unwind into compiled frames.
///
/// # Safety
/// `context` is that of a runtime that is running.
unsafe fn with_runtime(
    context: *const Context,
    work: impl FnOnce(&Runtime) -> Result<(), Thrown>,
) -> bool {
    // SAFETY: by the caller's promise.
    let runtime = unsafe { runtime_of(context) };
    runtime.is_some_and(|runtime| runtime.without_panic(|| work(runtime)).is_ok())
}

impl Runtime {
    #[inline]
    pub(crate) fn without_panic<R>(
        &self,
        work: impl FnOnce() -> Result<R, Thrown>,
    ) -> Result<R, Thrown> {
        catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
            let message = payload.downcast_ref::<String>().map(String::as_str);
            let message = message.or(payload.downcast_ref::<&str>().copied()).unwrap_or("a panic");
            Err(self.halt(Cause::Internal(message.to_owned())))
        })
    }
}

/// `data` is a [`Fallback`]; the words are its operands' leaves, and then its result's.
pub unsafe extern "C" fn fallback(context: *const Context, data: usize, words: *mut u64) -> bool {
    // SAFETY: see the module's comment. The frame has a word for each leaf.
    unsafe {
        with_runtime(context, |runtime| {
            runtime.collect_if_due()?;
            let statement = &*(data as *const Fallback);
            let mut next = words;
            let operands = statement.operands.iter().map(|operand| match *operand {
                Ok(constant) => runtime.value(constant),
                Err(ty) => {
                    let shape = runtime.held(ty);
                    let leaves = std::slice::from_raw_parts(next, shape.leaves.len());
                    next = next.add(leaves.len());
                    runtime.box_words(shape, leaves).expect("a value in registers is assigned")
                }
            });
            let result = runtime.execute(statement.op, &operands.collect::<Values>())?;
            assert_ne!(
                statement.result,
                Type::BOTTOM,
                "{} was inferred to throw",
                statement.op.name()
            );
            let leaves = runtime.unbox(runtime.held(statement.result), result);
            words.copy_from_nonoverlapping(leaves.as_ptr(), leaves.len());
            Ok(())
        })
    }
}

/// `data` is a [`Native`]. One that is a leaf gives the collector no chance.
pub unsafe extern "C" fn native<const IS_LEAF: bool>(
    context: *const Context,
    data: usize,
    words: *mut u64,
) -> bool {
    // SAFETY: see the module's comment. The frame has a word for each argument, and for the result
    // unless that is `nothing`.
    unsafe {
        with_runtime(context, |runtime| {
            if !IS_LEAF {
                runtime.collect_if_due()?;
            }
            let native = &*(data as *const Native);
            let result = native.invoke(
                runtime,
                std::slice::from_raw_parts(words, native.signature.parameters.len()),
            )?;
            if native.signature.result != Type::NOTHING {
                words.write(result);
            }
            Ok(())
        })
    }
}

/// `data` is the number of a concrete array type, and the words are its sizes.
pub unsafe extern "C" fn new_array(context: *const Context, data: usize, words: *mut u64) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        with_runtime(context, |runtime| {
            runtime.collect_if_due()?;
            let ty = Type::from_index(data);
            let rank = runtime.array_type(ty).map_or(0, |(_, rank)| rank);
            let array = runtime.new_array(ty, std::slice::from_raw_parts(words.cast(), rank))?;
            words.write(array.address() as u64);
            Ok(())
        })
    }
}

/// The words are a vector, and how many elements it gains.
pub unsafe extern "C" fn grow_vector(context: *const Context, _: usize, words: *mut u64) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        with_runtime(context, |runtime| {
            runtime.collect_if_due()?;
            runtime.vector(words.cast::<Value>().read())?.grow(words.add(1).read() as i64)
        })
    }
}

/// `data` is the number of a type, and the word is an object. It is a leaf.
pub unsafe extern "C" fn isa(context: *const Context, data: usize, words: *mut u64) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        with_runtime(context, |runtime| {
            words.write(runtime.isa(words.cast::<Value>().read(), Type::from_index(data)).into());
            Ok(())
        })
    }
}

/// `data` is the number of arguments. The words are the array of them, and then the cache line to
/// fill (or null) with its key and site. The result is the code to call.
pub unsafe extern "C" fn dispatch(context: *const Context, data: usize, words: *mut u64) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        with_runtime(context, |runtime| {
            let [array, line, key, site] = words.cast::<[u64; 4]>().read();
            let entry =
                runtime.resolve_site(std::slice::from_raw_parts(array as *const Value, data))?;
            // The header of a type does not tell `Type{Int}` from `Type{Bool}`.
            let is_exact = [key as u32, (key >> 32) as u32]
                .iter()
                .all(|&ty| !Type::from_index(ty as usize).is_kind());
            if let Some(line) = (line as *const CacheLine).as_ref().filter(|_| is_exact) {
                line.key.set(key);
                line.site.set(site);
                line.world.set(runtime.context.world.get());
                line.entry.set(entry);
            }
            words.write(entry as u64);
            Ok(())
        })
    }
}

unsafe extern "C" fn poll(context: *const Context, stack_pointer: usize) -> bool {
    // SAFETY: see the module's comment.
    unsafe { with_runtime(context, |runtime| runtime.poll_at(stack_pointer)) }
}

unsafe extern "C" fn refill(context: *const Context, class: usize) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        with_runtime(context, |runtime| {
            runtime.collect_if_due()?;
            runtime.refill(class);
            Ok(())
        })
    }
}

unsafe extern "C" fn remember(context: *const Context, object: usize) -> bool {
    // SAFETY: see the module's comment.
    unsafe {
        with_runtime(context, |runtime| {
            Value::from_address(object)
                .into_iter()
                .for_each(|object| runtime.heap.write_barrier(object));
            Ok(())
        })
    }
}

unsafe extern "C" fn resolve(context: *const Context, token: usize, from: usize) -> usize {
    let mut entry = 0;
    // SAFETY: see the module's comment. `from` is where the lazy call returns to.
    unsafe {
        with_runtime(context, |runtime| {
            // Compiling can run library code, whose calls would overwrite the waiting arguments.
            let waiting = runtime.context.overflow.clone();
            entry = runtime.compiling(|| runtime.compile(Instance::from_index(token)))?;
            runtime
                .context
                .overflow
                .iter()
                .zip(waiting)
                .for_each(|(word, saved)| word.set(saved.get()));
            runtime.machine.patch_call(from, entry);
            Ok(())
        });
    }
    entry
}

unsafe extern "C" fn unwind(context: *const Context, mut at: Frame) -> Frame {
    // SAFETY: see the module's comment.
    let runtime = unsafe { runtime_of(context) }.expect("a worker has its own hooks");
    let is_catchable = runtime.is_catchable();
    loop {
        if let Some(address) = runtime.machine.boundary(at.address) {
            return Frame { address, ..at };
        }
        if at.frame == HOST_FRAME {
            runtime.note_plain_failure();
            return at;
        }
        let landing_pad = runtime.code.site(at.address, |place| runtime.trace(place));
        let landing_pad = landing_pad.expect("every call has a site");
        if let Some(address) = landing_pad.filter(|_| is_catchable) {
            return Frame { address, ..at };
        }
        // SAFETY: a compiled frame starts with its caller's frame pointer and return address.
        at = unsafe { (at.frame as *const Frame).read() };
    }
}
