//! Collection: the stack is scanned conservatively, everything else precisely.

use philia_ir::Type;

use super::page::{PAGE_SIZE, Page};
use super::{CHUNK_SIZE, LARGE_MARK_OFFSET, LARGE_OFFSET, Spaces, size_class};
use crate::machine::WATCHED_OFFSET;
use crate::runtime::value::{Value, buffer};
use crate::runtime::{Cause, Runtime, Thrown};

/// A page with fewer free bytes is not worth allocating from.
const LEAST_USEFUL_ROOM: usize = PAGE_SIZE / 8;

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
    fn collect_within_limit(&self) -> Result<(), Thrown> {
        let is_over = || self.heap.pauses.get() == 0 && self.heap.surviving.get() > self.heap.limit;
        self.collect(false);
        if is_over() {
            self.collect(true);
        }
        if is_over() { Err(self.halt(Cause::MemoryLimit)) } else { Ok(()) }
    }

    #[cold]
    pub(crate) fn collect(&self, is_demanded: bool) {
        let heap = &self.heap;
        if heap.pauses.get() > 0 {
            return;
        }
        let mut spaces = heap.spaces.borrow_mut();
        let is_major = is_demanded || spaces.old_bytes >= spaces.major_threshold;
        self.discount_unused_cells();
        for (class, run) in spaces.classes.iter_mut().zip(&self.context.runs) {
            class.current.take().into_iter().for_each(|page| page.give_back(run.next.get()));
            run.next.set(0);
            run.end.set(0);
        }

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
        let mut marker = Marker { runtime: self, pending: Vec::new(), marked_bytes: 0 };
        for object in std::mem::take(&mut spaces.remembered) {
            scanned += marker.trace(object);
        }
        candidates.into_iter().for_each(|object| marker.mark(object));
        self.visit_roots(is_major, |root| {
            scanned += 8;
            marker.mark(root);
        });
        while let Some(object) = marker.pending.pop() {
            marker.trace(object);
        }

        spaces.old_bytes += marker.marked_bytes;
        let finished = self.foreign.take_dead(is_marked);
        spaces.release_unmarked();
        if is_major {
            spaces.major_threshold =
                (2 * spaces.old_bytes).max(spaces.old_bytes + 2 * heap.least_budget);
        }
        heap.allocated_earlier.set(heap.total_allocated());
        heap.allocated.set(0);
        // A deep stack or a large remembered array is scanned every time, so do that less often.
        heap.budget.set(heap.least_budget.max((2 * scanned).min(heap.limit / 4)));
        heap.surviving.set(spaces.old_bytes);
        drop(spaces);
        drop(finished);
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

fn is_marked(object: Value) -> bool {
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

    /// # Safety
    /// `slot` holds a reference or null.
    unsafe fn mark_slot(&mut self, slot: *const u8) {
        // SAFETY: by the caller's promise.
        if let Some(child) = unsafe { slot.cast::<Option<Value>>().read() } {
            self.mark(child);
        }
    }

    /// Marks what an object points at, and watches it from now on. Gives the bytes scanned.
    fn trace(&mut self, object: Value) -> usize {
        // SAFETY: the flag lies in the header, and the layouts say where the references are.
        unsafe {
            object.write(WATCHED_OFFSET as u32, 1u8);
            if object.ty() != Type::BUFFER {
                let body = self.runtime.body(object.ty());
                body.references.iter().for_each(|&offset| self.mark_slot(object.at(offset)));
                return body.size as usize;
            }
            let element = self.runtime.stored(Type::from_index(object.read(buffer::ELEMENT_TYPE)));
            let (stride, capacity) =
                (element.size as usize, object.read::<usize>(buffer::CAPACITY));
            let mut scanned = 0;
            for leaf in element.leaves.iter().filter(|leaf| leaf.is_reference) {
                let first = object.at(buffer::ELEMENTS + leaf.offset);
                (0..capacity).for_each(|index| self.mark_slot(first.add(index * stride)));
                scanned += 8 * capacity;
            }
            scanned
        }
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
        for page in std::mem::take(&mut self.young).into_iter().rev() {
            match (page.marked_bytes(), size_class(page.cell_size())) {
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
