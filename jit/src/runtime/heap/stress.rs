//! The collector's test mode: it collects every few allocations, checks first that no store has
//! missed the write barrier, and poisons what it frees.
//!
//! Each of those collections reads the whole heap. So that a large program still ends, they grow
//! rarer with the work that they have cost in the current run, except just after new code is made.

use super::collect::{for_each_reference, is_marked};
use super::page::Page;
use super::{LARGE_OFFSET, Spaces};
use crate::machine::WATCHED_OFFSET;
use crate::runtime::Runtime;
use crate::runtime::value::{HEADER_SIZE, Value};

/// Fills freed memory. It is no type's number, no address, and no likely integer.
const POISON: u8 = 0xdb;
pub const POISONED_TYPE: u32 = u32::from_ne_bytes([POISON; 4]);

/// Of a larger object only the start is poisoned, since the system takes its pages back.
const MAX_POISONED: usize = 1 << 20;

/// After `n` times this much work, in words read, `n`³ bytes are allocated between collections.
const WORK_PER_STEP: usize = 100_000;

/// The work that new code may cost at the full rate.
const CREDIT: usize = 15_000;

/// Compiled code reaches no safepoint until its run is used up.
const MAX_RUN_LENGTH: usize = 16;

#[derive(Default)]
pub struct Stress {
    collections: usize,
    run: u64,
    work: usize,
    latest_work: usize,
    credit: usize,
}

impl Stress {
    /// Minor collections test the barrier, and major ones the roots of old objects.
    pub fn wants_major(&self) -> bool {
        self.collections % 2 == 1
    }

    /// How many bytes to allocate before the next collection.
    pub fn budget(&self) -> usize {
        if self.credit > 0 { 0 } else { (self.work / WORK_PER_STEP).saturating_pow(3) }
    }

    /// Code is about to run for the first time.
    pub fn renew(&mut self) {
        self.credit = CREDIT.saturating_sub(self.latest_work);
    }

    /// How many cells to hand out at once. It varies so as not to keep step with a loop.
    pub fn run_length(&self, cell_size: usize) -> usize {
        (1 + self.collections % 3 + self.budget() / 4 / cell_size).min(MAX_RUN_LENGTH)
    }

    pub fn count_collection(&mut self, run: u64, work: usize) {
        let earlier = if run == self.run { self.work } else { 0 };
        *self = Stress {
            collections: self.collections + 1,
            run,
            work: earlier + work.saturating_sub(self.credit),
            latest_work: work,
            credit: self.credit.saturating_sub(work),
        };
    }
}

impl Spaces {
    /// Every object that has not been freed.
    pub(super) fn census(&self) -> Vec<Value> {
        let partial = self.classes.iter().flat_map(|class| &class.partial);
        let mut addresses: Vec<_> = self.large.keys().copied().collect();
        for page in self.young.iter().chain(&self.full).chain(partial) {
            page.for_each_object(|address| addresses.push(address));
        }
        // SAFETY: they are objects that have not been freed.
        addresses.into_iter().filter_map(|it| unsafe { Value::from_address(it) }).collect()
    }

    /// To be called between marking and freeing.
    pub(super) fn poison_unmarked(&self, objects: &[Value]) {
        for &object in objects.iter().filter(|&&object| !is_marked(object)) {
            // SAFETY: nothing reaches the object, and the size is that of its memory. It keeps
            // the flags in its header, by which it is freed.
            unsafe {
                let size = match object.read(LARGE_OFFSET) {
                    true => self.large[&object.address()].min(MAX_POISONED),
                    false => Page::containing(object.address()).cell_size(),
                };
                object.at(HEADER_SIZE).write_bytes(POISON, size - HEADER_SIZE as usize);
                object.write(0, POISONED_TYPE);
            }
        }
    }
}

impl Runtime {
    /// An old object that the barrier has not reported must point only at old ones. Gives the
    /// bytes that were read.
    pub(super) fn check_barriers(&self, objects: &[Value]) -> usize {
        // SAFETY: the byte lies in the header.
        let is_watched = |object: &&Value| unsafe { object.read::<u8>(WATCHED_OFFSET as u32) != 0 };
        let check = |&object: &Value| {
            for_each_reference(self, object, 0..usize::MAX, |child| {
                let name = || self.store.display(object.ty());
                assert!(is_marked(child), "a store into a {} missed the write barrier", name());
            })
            .0
        };
        objects.iter().filter(is_watched).map(check).sum()
    }
}
