//! Counts allocations exactly, for `@time`, at no cost to compiled code: a run of cells is counted
//! when it is handed out, and what is left of it is taken off again.

use std::cell::Cell;

use super::CELL_SIZES;
use crate::runtime::Runtime;

#[derive(Default)]
pub struct Meter {
    objects: Cell<i64>,
    bytes: Cell<i64>,
}

impl Meter {
    pub fn add(&self, objects: i64, bytes: i64) {
        self.objects.set(self.objects.get() + objects);
        self.bytes.set(self.bytes.get() + bytes);
    }
}

impl Runtime {
    fn unused_cells(&self) -> (i64, i64) {
        let runs = self.context.runs.iter().zip(CELL_SIZES);
        runs.fold((0, 0), |(objects, bytes), (run, size)| {
            let left = (run.end.get() - run.next.get()) as u32;
            (objects + i64::from(left / size), bytes + i64::from(left))
        })
    }

    /// To be called before the runs are given up.
    pub(super) fn discount_unused_cells(&self) {
        let (objects, bytes) = self.unused_cells();
        self.heap.meter.add(-objects, -bytes);
    }

    /// How many objects have ever been allocated, and how many bytes.
    pub(crate) fn allocations(&self) -> (i64, i64) {
        let (objects, bytes) = self.unused_cells();
        (self.heap.meter.objects.get() - objects, self.heap.meter.bytes.get() - bytes)
    }

    /// Runs `work`, and leaves what it allocates out of the count.
    pub(crate) fn unmetered<R>(&self, work: impl FnOnce() -> R) -> R {
        let before = self.allocations();
        let result = work();
        let after = self.allocations();
        self.heap.meter.add(before.0 - after.0, before.1 - after.1);
        result
    }
}
