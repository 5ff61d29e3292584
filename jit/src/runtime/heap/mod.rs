//! The heap: non-moving, generational, and segregated by size.
//!
//! Compiled code and Rust allocate a small object by advancing a pointer through a run of free
//! cells. Nothing is swept: the runs are read off the mark bits when they are needed. Marks stay
//! set from one collection to the next (Demers et al., "Combining Generational and Conservative
//! Garbage Collection"), so a minor collection traces only the objects that are younger than the
//! last one, starting also from the old objects that the write barrier has remembered.

mod collect;
mod meter;
mod page;
mod stress;

use std::alloc::{Layout, alloc, alloc_zeroed, dealloc, handle_alloc_error};
use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};

use page::{PAGE_SIZE, Page};
use philia_ir::Type;
use stress::Stress;

use super::Runtime;
use super::value::Value;
use crate::machine::{SIZE_CLASSES, WATCHED_OFFSET};

const CELL_SIZES: [u32; 28] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 96, 112, 128, 144, 160, 192, 224, 256, 320, 384, 448, 512,
    640, 768, 896, 1024, 1280, 1536, 2048,
];

/// Pages are taken from the system this many bytes at a time.
const CHUNK_SIZE: usize = 32 * PAGE_SIZE;

/// How much is allocated between collections, unless they prove costly.
const NURSERY_SIZE: usize = 8 << 20;

/// Bytes of the header: whether the object is too large for a page, and if so its mark.
const LARGE_OFFSET: u32 = 5;
const LARGE_MARK_OFFSET: u32 = 6;

/// The class that serves objects of this size, header included, and the size of its cells.
pub fn size_class(size: usize) -> Option<(usize, u32)> {
    const BY_WORDS: [u8; CELL_SIZES[CELL_SIZES.len() - 1] as usize / 8 + 1] = {
        let (mut classes, mut words, mut class) = ([0; _], 0, 0);
        while words < classes.len() {
            class += (CELL_SIZES[class] < 8 * words as u32) as usize;
            classes[words] = class as u8;
            words += 1;
        }
        classes
    };
    let class = usize::from(*BY_WORDS.get(size.div_ceil(8))?);
    Some((class, CELL_SIZES[class]))
}

#[derive(Default)]
struct Class {
    current: Option<Page>,
    /// Pages with room among their old objects.
    partial: Vec<Page>,
}

#[derive(Default)]
struct Spaces {
    chunks: BTreeSet<usize>,
    /// The part of the newest chunk that no page has been made of.
    untouched: std::ops::Range<usize>,
    free: Vec<Page>,
    classes: [Class; SIZE_CLASSES],
    /// The pages that have been allocated from since the last collection, and the full ones.
    young: Vec<Page>,
    full: Vec<Page>,
    /// The sizes of the large objects, by address, and those that are young.
    large: BTreeMap<usize, usize>,
    young_large: Vec<usize>,
    remembered: Vec<Value>,
    old_bytes: usize,
    /// The size of the old generation at which the next collection is a major one.
    major_threshold: usize,
    stress: Option<Stress>,
}

pub struct Heap {
    spaces: RefCell<Spaces>,
    /// Since the last collection.
    allocated: Cell<usize>,
    allocated_earlier: Cell<usize>,
    budget: Cell<usize>,
    least_budget: usize,
    meter: meter::Meter,
    limit: usize,
    /// What may stay alive: the limit, or more while the remains of a halted run take that up.
    ceiling: Cell<usize>,
    /// What the last collection left.
    surviving: Cell<usize>,
    /// What a script has made outside the heap, and that is never freed.
    lasting: Cell<usize>,
    /// While it is not zero, values that are no roots are in use.
    pauses: Cell<u32>,
}

impl Heap {
    pub fn new(is_stressed: bool, limit: Option<usize>) -> Heap {
        let limit = limit.unwrap_or(usize::MAX);
        let least_budget = NURSERY_SIZE.min(limit / 8);
        let mut spaces = Spaces::default();
        spaces.major_threshold = 2 * least_budget;
        spaces.stress = is_stressed.then(Stress::default);
        Heap {
            spaces: RefCell::new(spaces),
            allocated: Cell::new(0),
            allocated_earlier: Cell::new(0),
            budget: Cell::new(if is_stressed { 0 } else { least_budget }),
            least_budget,
            meter: Default::default(),
            limit,
            ceiling: Cell::new(limit),
            surviving: Cell::new(0),
            lasting: Cell::new(0),
            pauses: Cell::new(0),
        }
    }

    /// Roughly how many bytes have ever been allocated.
    pub fn total_allocated(&self) -> usize {
        self.allocated_earlier.get() + self.allocated.get()
    }

    pub fn count(&self, bytes: usize) {
        self.allocated.set(self.allocated.get() + bytes);
    }

    /// Counts memory outside the heap that lasts as long as the runtime.
    pub fn count_lasting(&self, bytes: usize) {
        self.lasting.set(self.lasting.get() + bytes);
        self.count(bytes);
    }

    /// Runs the compiler or the loader, with no collection.
    pub fn paused<R>(&self, work: impl FnOnce() -> R) -> R {
        self.pauses.set(self.pauses.get() + 1);
        let result = work();
        self.pauses.set(self.pauses.get() - 1);
        if let Some(stress) = &mut self.spaces.borrow_mut().stress {
            stress.renew();
            self.budget.set(self.budget.get().min(stress.budget()));
        }
        result
    }

    /// To be called after a reference is stored in `object`.
    pub fn write_barrier(&self, object: Value) {
        // SAFETY: the byte lies in the header.
        if unsafe { object.at(WATCHED_OFFSET as u32).replace(0) } != 0 {
            self.spaces.borrow_mut().remembered.push(object);
        }
    }
}

fn chunk_layout() -> Layout {
    Layout::from_size_align(CHUNK_SIZE, CHUNK_SIZE).expect("the size is a power of two")
}

fn large_layout(size: usize) -> Option<Layout> {
    Layout::from_size_align(size, 16).ok()
}

impl Spaces {
    fn next_run(&mut self, class: usize) -> std::ops::Range<usize> {
        let cell_size = CELL_SIZES[class] as usize;
        let most = self.stress.as_ref().map_or(usize::MAX, |stress| stress.run_length(cell_size));
        loop {
            if let Some(run) = self.classes[class].current.and_then(|page| page.take_run(most)) {
                return run;
            }
            let page = self.classes[class].partial.pop().unwrap_or_else(|| self.free_page());
            page.assign(cell_size);
            self.young.push(page);
            self.classes[class].current = Some(page);
        }
    }

    fn free_page(&mut self) -> Page {
        if let Some(page) = self.free.pop() {
            return page;
        }
        if self.untouched.is_empty() {
            // SAFETY: the size is not zero.
            let chunk = unsafe { alloc(chunk_layout()) } as usize;
            if chunk == 0 {
                handle_alloc_error(chunk_layout());
            }
            self.chunks.insert(chunk);
            self.untouched = chunk..chunk + CHUNK_SIZE;
        }
        // SAFETY: the page lies in a chunk, and its header is set before anything reads it.
        let page = unsafe { Page::containing(self.untouched.start) };
        self.untouched.start += PAGE_SIZE;
        page.clear_marks();
        page
    }

    fn free_large(&mut self, address: usize) {
        if let Some(layout) = self.large.remove(&address).and_then(large_layout) {
            // SAFETY: it was allocated with this layout, and has just left the table.
            unsafe { dealloc(address as *mut u8, layout) };
        }
    }
}

impl Drop for Spaces {
    fn drop(&mut self) {
        while let Some((&address, _)) = self.large.first_key_value() {
            self.free_large(address);
        }
        for &chunk in &self.chunks {
            // SAFETY: it was allocated with this layout, and the heap is gone.
            unsafe { dealloc(chunk as *mut u8, chunk_layout()) };
        }
    }
}

impl Runtime {
    /// Gives a class a new run to allocate from.
    pub(crate) fn refill(&self, class: usize) {
        let run = self.heap.spaces.borrow_mut().next_run(class);
        self.heap.count(run.len());
        self.heap.meter.add((run.len() / CELL_SIZES[class] as usize) as i64, run.len() as i64);
        self.context.runs[class].next.set(run.start);
        self.context.runs[class].end.set(run.end);
    }

    /// A zeroed object of `size` bytes, header included. `None` if the system refuses a large one.
    pub(crate) fn try_allocate(&self, ty: Type, size: usize) -> Option<Value> {
        let Some((class, cell_size)) = size_class(size) else {
            return self.allocate_large(ty, size);
        };
        let (run, cell_size) = (&self.context.runs[class], cell_size as usize);
        if run.next.get() + cell_size > run.end.get() {
            self.refill(class);
        }
        let address = run.next.replace(run.next.get() + cell_size);
        // SAFETY: the run has handed out this cell, of at least two words.
        unsafe {
            (address as *mut [u64; 2]).write([ty.index() as u64, 0]);
            if cell_size > 16 {
                (address as *mut u8).add(16).write_bytes(0, cell_size - 16);
            }
            Value::from_address(address)
        }
    }

    /// For an object whose size its type fixes.
    pub(crate) fn allocate(&self, ty: Type, size: u32) -> Value {
        self.try_allocate(ty, size as usize).unwrap_or_else(|| handle_alloc_error(chunk_layout()))
    }

    fn allocate_large(&self, ty: Type, size: usize) -> Option<Value> {
        // SAFETY: the size is not zero, and the object is whole once it has its header.
        let object = unsafe {
            let object = Value::from_address(alloc_zeroed(large_layout(size)?) as usize)?;
            object.write(0, ty.index() as u32);
            object.write(LARGE_OFFSET, true);
            object
        };
        let mut spaces = self.heap.spaces.borrow_mut();
        spaces.large.insert(object.address(), size);
        spaces.young_large.push(object.address());
        self.heap.count(size);
        self.heap.meter.add(1, size as i64);
        Some(object)
    }
}
