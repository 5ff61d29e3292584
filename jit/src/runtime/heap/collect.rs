//! Collection: the stack is scanned conservatively, everything else precisely.

use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use philia_ir::Type;

use super::page::{PAGE_SIZE, Page};
use super::stress::{POISONED_TYPE, Stress};
use super::{CHUNK_SIZE, Heap, LARGE_MARK_OFFSET, LARGE_OFFSET, NURSERY_SIZE, Spaces, size_class};
use crate::machine::WATCHED_OFFSET;
use crate::runtime::value::{Value, buffer};
use crate::runtime::{Cause, Failure, Runtime, Thrown};

/// A page with fewer free bytes is not worth allocating from.
const LEAST_USEFUL_ROOM: usize = PAGE_SIZE / 8;

/// Small allocations cannot fail, so the heap stops growing while the system can still give this
/// much. A script that catches the error and goes on growing is halted at the second figure.
const HEADROOM: usize = 96 << 20;
const LEAST_HEADROOM: usize = 40 << 20;

/// The elements of an array are traced this many at a time, which keeps the work list short.
const SLICE_LENGTH: usize = 4096;

/// An object of this size could take the headroom, so the system is asked before it is made.
const HUGE_SIZE: usize = 4 << 20;

/// What a run may allocate when twice the limit is alive.
const LAST_BUDGET: usize = 64 << 10;

fn system_has(bytes: usize) -> bool {
    let mut probe = Vec::<u8>::new();
    let is_granted = probe.try_reserve_exact(bytes).is_ok();
    std::hint::black_box(probe);
    is_granted
}

impl Heap {
    /// Whether an object of this size may be made. Garbage cannot be told apart here, so the heap
    /// may reach twice its limit until the next safepoint.
    pub fn allows(&self, size: usize) -> bool {
        size <= self.limit
            && (self.surviving.get() + self.allocated.get()).saturating_add(size)
                <= self.limit.saturating_add(self.ceiling.get())
            && (size < HUGE_SIZE || system_has(size.saturating_add(LEAST_HEADROOM)))
    }

    /// Whether a large heap lacks the room to go on until the next collection.
    fn is_starved(&self) -> bool {
        self.pauses.get() == 0
            && self.surviving.get() > NURSERY_SIZE
            && !system_has(HEADROOM + self.budget.get())
            && self.spaces.borrow().free.len() * PAGE_SIZE < self.budget.get()
    }
}

impl Runtime {
    /// A safepoint: every value in use is on the stack of compiled code or is a root.
    #[inline]
    pub(crate) fn collect_if_due(&self) -> Result<(), Thrown> {
        if self.heap.allocated.get() > self.heap.budget.get() {
            self.collect_within_limit()
        } else {
            Ok(())
        }
    }

    #[cold]
    pub(crate) fn collect_within_limit(&self) -> Result<(), Thrown> {
        let is_over =
            || self.heap.pauses.get() == 0 && self.heap.surviving.get() > self.heap.ceiling.get();
        self.collect(false);
        if is_over() || self.heap.is_starved() {
            self.collect(true);
            if is_over() || !system_has(LEAST_HEADROOM) {
                return Err(self.halt(Cause::MemoryLimit));
            }
            if self.heap.is_starved() {
                return Err(self.out_of_memory());
            }
        }
        self.check_tables()
    }

    /// To be called after the memory limit has halted a run. Globals may hold all that the run
    /// made, and later runs need room to compute, if only to let go of that.
    pub fn recover_memory(&self) {
        let heap = &self.heap;
        self.on_stack(|| self.collect(true));
        let wanted = heap.surviving.get() + heap.least_budget;
        heap.ceiling.set(wanted.clamp(heap.limit, heap.limit.saturating_mul(2)));
        if heap.surviving.get() > heap.ceiling.get() {
            heap.budget.set(heap.budget.get().min(LAST_BUDGET));
        }
    }

    /// Fails unless the memory limit and the system allow so many more bytes, or if the run is to
    /// stop. A native asks before Rust allocates much for it, since that cannot fail.
    pub fn require_room(&self, bytes: usize) -> Result<(), Thrown> {
        self.poll()?;
        let has_room = self.heap.allows(bytes) && system_has(LEAST_HEADROOM);
        if has_room { Ok(()) } else { Err(self.out_of_memory()) }
    }

    /// Collects all garbage, and gives the bytes that remain.
    pub fn collect_all(&self) -> Result<usize, Failure> {
        self.outcome(|| {
            self.collect(true);
            Ok(self.heap.surviving.get())
        })
    }

    #[cold]
    pub(crate) fn collect(&self, is_demanded: bool) {
        let heap = &self.heap;
        if heap.pauses.get() > 0 {
            return;
        }
        let mut spaces = heap.spaces.borrow_mut();
        self.discount_unused_cells();
        let is_major = is_demanded
            || spaces.old_bytes >= spaces.major_threshold
            || spaces.stress.as_ref().is_some_and(Stress::wants_major);
        for (class, run) in spaces.classes.iter().zip(&self.context.runs) {
            if let (Some(page), 1..) = (class.current, run.end.replace(0)) {
                page.give_back(run.next.replace(0));
            }
        }
        let census = if spaces.stress.is_some() { spaces.census() } else { Vec::new() };
        let checked = self.check_barriers(&census);
        let scanned = self.mark_reachable(&mut spaces, is_major);
        let finished = self.foreign.take_dead(is_marked);
        spaces.poison_unmarked(&census);
        spaces.release_unmarked();
        if is_major {
            spaces.major_threshold =
                (2 * spaces.old_bytes).max(spaces.old_bytes + 2 * heap.least_budget);
        }
        heap.allocated_earlier.set(heap.total_allocated());
        heap.allocated.set(0);
        // A deep stack or a large remembered array is scanned every time, so do that less often.
        heap.budget.set(heap.least_budget.max((2 * scanned).min(heap.limit / 4)));
        if let Some(stress) = &mut spaces.stress {
            stress.count_collection(self.run_number(), census.len() + (checked + scanned) / 8);
            heap.budget.set(heap.budget.get().min(stress.budget()));
        }
        heap.surviving.set(spaces.old_bytes + heap.lasting.get() + self.foreign.weight());
        if heap.surviving.get() + heap.least_budget <= heap.limit {
            heap.ceiling.set(heap.limit);
        }
        drop(spaces);
        // A host's `drop` that panics has been reported by the panic hook, and concerns no script.
        finished.into_iter().for_each(|it| _ = catch_unwind(AssertUnwindSafe(|| drop(it))));
    }

    /// Gives the bytes that were scanned for roots.
    fn mark_reachable(&self, spaces: &mut Spaces, is_major: bool) -> usize {
        // The old marks are needed to tell objects from free cells, so this comes first.
        let mut scanned = 0;
        let mut candidates = Vec::new();
        self.scan_stack(|word| {
            scanned += 8;
            candidates.extend(spaces.object_at(word));
        });
        if is_major {
            spaces.forget_marks();
        }
        let mut marker =
            Marker { runtime: self, pending: Vec::new(), unfinished: Vec::new(), marked_bytes: 0 };
        for object in std::mem::take(&mut spaces.remembered) {
            scanned += marker.trace(object);
        }
        candidates.into_iter().for_each(|object| marker.mark(object));
        self.visit_roots(is_major, |root| {
            scanned += 8;
            marker.mark(root);
        });
        marker.finish();
        spaces.old_bytes += marker.marked_bytes;
        scanned
    }

    fn scan_stack(&self, mut visit: impl FnMut(usize)) {
        let here = 0usize;
        let start = &raw const here as usize;
        assert!(
            (self.stack.bottom()..self.stack.top()).contains(&start),
            "scripts run on their stack"
        );
        for address in (start..self.stack.top()).step_by(8) {
            // SAFETY: the stack is mapped from here to its top. Any bit pattern will do.
            visit(unsafe { (address as *const usize).read_volatile() });
        }
        self.context.overflow.iter().for_each(|word| visit(word.get() as usize));
    }
}

pub fn is_marked(object: Value) -> bool {
    // SAFETY: the flags lie in the header, and an object that is not large lies in a page.
    unsafe {
        match object.read(LARGE_OFFSET) {
            true => object.read(LARGE_MARK_OFFSET),
            false => Page::containing(object.address()).is_marked(object.address()),
        }
    }
}

struct Marker<'a> {
    runtime: &'a Runtime,
    pending: Vec<Value>,
    /// Buffers, with the first element that is yet to be traced.
    unfinished: Vec<(Value, usize)>,
    marked_bytes: usize,
}

impl Marker<'_> {
    fn mark(&mut self, object: Value) {
        // SAFETY: the flags lie in the header, and an object that is not large lies in a page.
        let is_new = unsafe {
            if object.read(LARGE_OFFSET) {
                object.at(LARGE_MARK_OFFSET).replace(1) == 0
            } else {
                let page = Page::containing(object.address());
                let is_new = page.mark(object.address());
                self.marked_bytes += if is_new { page.cell_size() } else { 0 };
                is_new
            }
        };
        if is_new {
            self.pending.push(object);
        }
    }

    /// Marks what an object points at, and watches it from now on. Gives the bytes scanned.
    fn trace(&mut self, object: Value) -> usize {
        assert!(object.ty().index() != POISONED_TYPE as usize, "a freed object is in use");
        // SAFETY: the flag lies in the header.
        unsafe { object.write(WATCHED_OFFSET as u32, 1u8) };
        self.trace_from(object, 0)
    }

    #[inline]
    fn trace_from(&mut self, object: Value, first: usize) -> usize {
        let end = first + SLICE_LENGTH;
        let (scanned, has_more) =
            for_each_reference(self.runtime, object, first..end, |child| self.mark(child));
        if has_more {
            self.unfinished.push((object, end));
        }
        scanned
    }

    fn finish(&mut self) {
        loop {
            while let Some(object) = self.pending.pop() {
                self.trace(object);
            }
            let Some((object, first)) = self.unfinished.pop() else { return };
            self.trace_from(object, first);
        }
    }
}

/// Of a buffer it visits only these `elements`. Gives the bytes that a scan of the whole object
/// reads, and whether later elements hold references.
#[inline]
pub fn for_each_reference(
    runtime: &Runtime,
    object: Value,
    elements: Range<usize>,
    mut visit: impl FnMut(Value),
) -> (usize, bool) {
    // SAFETY: the layouts say where the references are, and each is an object or null.
    unsafe {
        let mut visit_slot = |slot: *mut u8| {
            if let Some(child) = slot.cast::<Option<Value>>().read() {
                visit(child);
            }
        };
        if object.ty() != Type::BUFFER {
            let body = runtime.body(object.ty());
            body.references.iter().for_each(|&offset| visit_slot(object.at(offset)));
            return (body.size as usize, false);
        }
        let element = runtime.stored(Type::from_index(object.read(buffer::ELEMENT_TYPE)));
        let (stride, capacity) = (element.size as usize, object.read::<usize>(buffer::CAPACITY));
        let mut scanned = 0;
        for leaf in element.leaves.iter().filter(|leaf| leaf.is_reference) {
            let first = object.at(buffer::ELEMENTS + leaf.offset);
            (elements.start..elements.end.min(capacity))
                .for_each(|index| visit_slot(first.add(index * stride)));
            scanned += 8 * capacity;
        }
        (scanned, scanned > 0 && elements.end < capacity)
    }
}

impl Spaces {
    /// The object that a word points at or into, if it is a pointer at all.
    fn object_at(&self, word: usize) -> Option<Value> {
        let address = if self.chunks.contains(&(word & !(CHUNK_SIZE - 1))) {
            if self.untouched.contains(&word) {
                return None;
            }
            // SAFETY: it lies in a page of a chunk.
            unsafe { Page::containing(word) }.object_at(word)?
        } else {
            let (&start, &size) = self.large.range(..=word).next_back()?;
            (word < start + size).then_some(start)?
        };
        // SAFETY: it is an object that has not been freed.
        unsafe { Value::from_address(address) }
    }

    /// Makes every object young again.
    fn forget_marks(&mut self) {
        self.young.append(&mut self.full);
        self.classes.iter_mut().for_each(|class| self.young.append(&mut class.partial));
        self.young.iter().for_each(|page| page.clear_marks());
        self.young_large = self.large.keys().copied().collect();
        for &object in &self.young_large {
            // SAFETY: the byte lies in the header.
            unsafe { (object as *mut u8).add(LARGE_MARK_OFFSET as usize).write(0) };
        }
        self.remembered.clear();
        self.old_bytes = 0;
    }

    fn release_unmarked(&mut self) {
        // Under stress freed cells are not reused at once, so that their poison can be met.
        if self.stress.is_none() {
            self.classes.iter_mut().for_each(|class| class.current = None);
        }
        for page in std::mem::take(&mut self.young).into_iter().rev() {
            match (page.marked_bytes(), size_class(page.cell_size())) {
                (_, Some((class, _))) if self.classes[class].current == Some(page) => {
                    page.raise_floor();
                    self.young.push(page);
                }
                (0, _) => {
                    page.assign(0);
                    self.free.push(page);
                }
                (used, Some((class, _))) if used + LEAST_USEFUL_ROOM < PAGE_SIZE => {
                    page.assign(page.cell_size());
                    self.classes[class].partial.push(page);
                }
                _ => {
                    page.assign(page.cell_size());
                    self.full.push(page);
                }
            }
        }
        for object in std::mem::take(&mut self.young_large) {
            // SAFETY: the byte lies in the header.
            match unsafe { (object as *const u8).add(LARGE_MARK_OFFSET as usize).read() } {
                0 => self.free_large(object),
                _ => self.old_bytes += self.large[&object],
            }
        }
    }
}
