//! Frees the methods, instances and code that no world in use can reach.
//!
//! It happens between runs, when no frame exists: only the newest world is in use then, and those
//! of the opaque closures that are alive.

use hashbrown::HashSet;

use super::Runtime;

impl Runtime {
    pub(super) fn has_old_worlds(&self) -> bool {
        self.program.keeps_worlds() || !self.opaque.worlds().is_empty()
    }

    /// Frees dead code, if enough may have gathered to be worth a look. If it does, it gives the
    /// source files that the remaining code came from.
    #[inline]
    pub fn reclaim(&mut self) -> Option<HashSet<u32>> {
        self.release_orphans();
        self.program.is_worth_sweeping().then(|| self.reclaim_now())
    }

    #[cold]
    fn reclaim_now(&mut self) -> HashSet<u32> {
        self.free_dropped_closures();
        let (dead, mut files) = self.program.sweep(&self.store, self.opaque.worlds());
        files.extend(self.opaque.files());
        self.dispatcher.forget(&dead);
        self.code.remove(&dead).into_iter().for_each(|code| self.machine.free(code));
        files.extend(self.globals.deferred_files());
        files
    }
}
