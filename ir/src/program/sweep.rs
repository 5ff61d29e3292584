//! Drops the methods and instances that hold in no world that is still in use.

use std::cell::OnceCell;

use hashbrown::HashSet;

use super::{Dependents, Program, World, Worlds};
use crate::constant::Instance;

/// A sweep visits everything, so it waits for this much garbage, or for half of what there is.
const LEAST_GARBAGE: usize = 256;

impl Program {
    /// Ends an instance that belongs to no function, in every world.
    pub fn retire(&self, instance: Instance) {
        self.instance(instance).is_retired.set(true);
        self.count_garbage(1);
    }

    /// Keeps an instance for good, because IRCode that names it has left the compiler.
    pub fn keep(&self, instance: Instance) {
        self.kept_worlds.borrow_mut().insert(self.instance(instance).worlds.first);
    }

    pub fn keeps_worlds(&self) -> bool {
        !self.kept_worlds.borrow().is_empty()
    }

    /// Notes that something has become garbage, or will.
    pub fn count_garbage(&self, count: usize) {
        self.garbage.set(self.garbage.get() + count);
    }

    #[inline]
    pub fn is_worth_sweeping(&self) -> bool {
        self.garbage.get() >= LEAST_GARBAGE && 2 * self.garbage.get() >= self.instance_count()
    }

    /// How many instances there are now.
    pub fn instance_count(&self) -> usize {
        self.instances.len() - self.vacant.borrow().len()
    }

    /// `in_use` are the worlds that code may still run in, besides the newest. Gives the instances
    /// that went, whose numbers will be used again, and the source files of the code that stays.
    ///
    /// A caller's range of worlds lies within its callees', so nothing that stays calls what goes.
    pub fn sweep(&mut self, mut in_use: Vec<World>) -> (HashSet<Instance>, HashSet<u32>) {
        in_use.extend(self.kept_worlds.get_mut().iter().chain([&self.newest.get()]));
        self.layers.sweep(&mut in_use);
        in_use.sort_unstable();
        let is_in_use = |worlds: &Worlds| {
            let first_candidate = in_use.get(in_use.partition_point(|&world| world < worlds.first));
            first_candidate.is_some_and(|&world| worlds.contains(world))
        };
        let (mut dead, mut files) = (HashSet::new(), HashSet::new());
        for (index, slot) in self.instances.as_mut().iter_mut().enumerate() {
            match slot.get() {
                Some(data) if data.is_retired.get() || !is_in_use(&data.worlds) => {
                    **slot = OnceCell::new();
                    dead.insert(Instance::from_index(index));
                }
                Some(data) => _ = files.insert(data.method.code.location.file),
                None => {}
            }
        }
        for table in self.tables.get_mut().values_mut() {
            table.methods.retain(|method| is_in_use(&method.worlds));
            files.extend(table.methods.iter().map(|method| method.code.location.file));
        }

        let purge =
            |dependents: &Dependents| dependents.0.borrow_mut().retain(|it| !dead.contains(it));
        self.instances.iter().filter_map(OnceCell::get).for_each(|data| purge(&data.dependents));
        self.lookups.get_mut().values().for_each(|lookup| purge(&lookup.dependents));
        self.global_readers.get_mut().values().for_each(purge);
        self.inferred.get_mut().retain(|_, instances| {
            instances.retain(|instance| !dead.contains(instance));
            !instances.is_empty()
        });
        self.vacant.get_mut().extend(&dead);
        self.garbage.set(0);
        (dead, files)
    }
}
