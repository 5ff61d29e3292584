//! Drops the methods and instances that hold in no world that is still in use.

use std::cell::OnceCell;

use hashbrown::{HashMap, HashSet};

use super::{Dependents, InstanceData, Program, World, Worlds};
use crate::constant::Instance;
use crate::types::Store;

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

    /// Retires the instances that were inferred for the constants of callers that have ended, such
    /// as `+` for the `3` of `x + 3`. Only the newest world is in use.
    fn retire_unwanted(&self, store: &Store) {
        let all = self.instances.iter().enumerate();
        let all = all.filter_map(|(index, slot)| Some((Instance::from_index(index), slot.get()?)));
        let holds = |data: &InstanceData| data.worlds.is_open() && !data.is_retired.get();
        let mut unwanted: HashMap<_, _> = all
            .filter(|(_, data)| holds(data) && !data.is_handed_out.get())
            .filter(|(_, data)| data.key.parameters.iter().any(|it| it.widened(store) != *it))
            .collect();
        let mut callees = HashMap::<Instance, Vec<Instance>>::new();
        let mut wanted = Vec::new();
        for (&instance, data) in &unwanted {
            for &caller in data.dependents.0.borrow().iter() {
                if unwanted.contains_key(&caller) {
                    callees.entry(caller).or_default().push(instance);
                } else if holds(self.instance(caller)) {
                    wanted.push(instance);
                }
            }
        }
        while let Some(instance) = wanted.pop() {
            unwanted.remove(&instance);
            wanted.extend(callees.remove(&instance).into_iter().flatten());
        }
        unwanted.values().for_each(|data| data.is_retired.set(true));
    }

    /// `in_use` are the worlds that code may still run in, besides the newest. Gives the instances
    /// that went, whose numbers will be used again, and the source files of the code that stays.
    ///
    /// A caller's range of worlds lies within its callees', so nothing that stays calls what goes.
    pub fn sweep(
        &mut self,
        store: &Store,
        mut in_use: Vec<World>,
    ) -> (HashSet<Instance>, HashSet<u32>) {
        in_use.extend(self.kept_worlds.get_mut().iter().chain([&self.newest.get()]));
        self.layers.sweep(&mut in_use);
        if in_use.len() == 1 {
            self.retire_unwanted(store);
        }
        in_use.sort_unstable();
        let is_in_use = |worlds: &Worlds| {
            let first_candidate = in_use.get(in_use.partition_point(|&world| world < worlds.first));
            first_candidate.is_some_and(|&world| worlds.contains(world))
        };
        // Replacing a method ends its callers, but not its own instances.
        let is_dead = |data: &InstanceData| {
            data.is_retired.get() || !is_in_use(&data.worlds) || !is_in_use(&data.method.worlds)
        };
        let (mut dead, mut files) = (HashSet::new(), HashSet::new());
        for (index, slot) in self.instances.as_mut().iter_mut().enumerate() {
            match slot.get() {
                Some(data) if is_dead(data) => {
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
