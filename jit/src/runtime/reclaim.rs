//! Frees the methods, instances and code that no world in use can reach.
//!
//! It happens between runs, when no frame exists: only the newest world is in use then, and those
//! that closures have pinned.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use hashbrown::HashSet;
use philia_ir::Instance;
use philia_ir::program::World;

use super::Runtime;

/// Keeps an instance that belongs to no function, and all that its world can reach.
pub(crate) struct Pin {
    _alive: Rc<()>,
}

#[derive(Default)]
pub struct Pins(RefCell<Vec<(Weak<()>, Instance, World)>>);

impl Runtime {
    pub(crate) fn pin_instance(&self, instance: Instance, world: World) -> Pin {
        let alive = Rc::new(());
        self.pins.0.borrow_mut().push((Rc::downgrade(&alive), instance, world));
        self.program.count_garbage();
        Pin { _alive: alive }
    }

    /// Frees dead code, if enough may have gathered to be worth a look. If it does, it gives the
    /// source files that the remaining code came from.
    #[inline]
    pub fn reclaim(&mut self) -> Option<HashSet<u32>> {
        self.program.is_worth_sweeping().then(|| self.reclaim_now())
    }

    #[cold]
    fn reclaim_now(&mut self) -> HashSet<u32> {
        let program = &self.program;
        let mut worlds = Vec::new();
        self.pins.0.borrow_mut().retain(|(pin, instance, world)| {
            match pin.strong_count() {
                0 => program.retire(*instance),
                _ => worlds.push(*world),
            }
            pin.strong_count() > 0
        });
        let (dead, mut files) = self.program.sweep(worlds);
        self.dispatcher.forget(&dead);
        self.code.remove(&dead).into_iter().for_each(|code| self.machine.free(code));
        files.extend(self.globals.deferred_files());
        files
    }
}
