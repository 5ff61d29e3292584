//! `Threads.@threads`: parts of a loop run side by side, on rayon's threads.
//!
//! The runtime belongs to one thread. A worker runs compiled code with a context of its own, and
//! gives up at the first thing that needs the runtime. `hazards` admits only code that needs it
//! for nothing but errors, and in which a data race can garble numbers and nothing else. The
//! library finishes in order whatever the workers leave, which raises any error in the usual way.

mod hazards;
mod worker;

use std::cell::{OnceCell, RefCell};
use std::sync::atomic::Ordering::SeqCst;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use hashbrown::HashMap;
use philia_ir::program::{World, lookup};
use philia_ir::{Instance, Type, infer};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::errors::Thrown;
use super::value::Value;
use super::{COMPILED_STACK, Execution, NATIVE_STACK, Runtime};
use worker::Worker;

/// How often the waiting thread looks whether the run is to stop.
const PATIENCE: Duration = Duration::from_millis(2);

/// The code of a part, with the entry of each function that it can call.
#[derive(Clone)]
struct Plan {
    entry: usize,
    callees: HashMap<Instance, usize>,
}

#[derive(Default)]
pub struct Threads {
    pool: OnceCell<Option<ThreadPool>>,
    /// By the type of the closure that runs a part, with the world in which it was judged.
    plans: RefCell<HashMap<Type, (World, Option<Plan>)>>,
}

impl Runtime {
    /// Calls `part` on 1 to the number of threads, as far as that can be done side by side. The
    /// first time that it cannot for some loop, it gives the reason.
    pub(crate) fn run_in_parallel(&self, part: Value) -> Result<Option<String>, Thrown> {
        let world = self.context.world.get();
        let known = self.threads.plans.borrow().get(&part.ty()).filter(|it| it.0 == world).cloned();
        let (plan, reason) = match known {
            Some((_, plan)) => (plan, None),
            None => match self.compiling(|| self.plan(part.ty(), world))? {
                Ok(plan) => (Some(plan), None),
                Err(reason) => (None, Some(reason)),
            },
        };
        self.threads.plans.borrow_mut().insert(part.ty(), (world, plan.clone()));
        let pool = || {
            let builder = ThreadPoolBuilder::new().num_threads(self.options.threads);
            builder.stack_size(COMPILED_STACK + NATIVE_STACK).build().ok()
        };
        match plan.map(|plan| (plan, self.threads.pool.get_or_init(pool))) {
            Some((plan, Some(pool))) => self.run_workers(pool, &plan, part).map(|()| None),
            Some((_, None)) => Ok(Some("the system gives no threads".into())),
            None => Ok(reason),
        }
    }

    fn plan(&self, closure: Type, world: World) -> Result<Result<Plan, String>, Thrown> {
        let types = [closure, Type::INT64];
        let found = lookup(self, &types, world);
        let is_compiled = self.options.execution != Execution::Interpreted;
        let Some(method) = found.certain().filter(|_| is_compiled) else {
            return Ok(Err("it is interpreted".into()));
        };
        let root = infer::specialize(self, method, &types, world);
        let instances = match hazards::reachable_if_harmless(self, root) {
            Ok(instances) => instances,
            Err(hazard) => return Ok(Err(hazard)),
        };
        // Callees come first, so that calls are direct from the start.
        let callees = instances.into_iter().rev().map(|it| Ok((it, self.compile(it)?)));
        let callees = callees.collect::<Result<_, Thrown>>()?;
        Ok(Ok(Plan { entry: self.compile_word_adapter(root, &types, Type::ANY)?, callees }))
    }

    fn run_workers(&self, pool: &ThreadPool, plan: &Plan, part: Value) -> Result<(), Thrown> {
        let workers: Vec<_> =
            (1..=self.options.threads).map(|number| Worker::new(self, plan, number)).collect();
        let (closure, (running, finished)) = (part.address(), mpsc::channel::<()>());
        pool.in_place_scope(|scope| {
            for worker in &workers {
                let running = running.clone();
                scope.spawn(move |_| {
                    worker.run(closure);
                    drop(running);
                });
            }
            drop(running);
            while finished.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                if self.reason_to_stop().is_some() {
                    workers.iter().for_each(|it| it.stack_limit().store(usize::MAX, SeqCst));
                }
            }
        });
        for (from, callee) in workers.into_iter().flat_map(Worker::lazy_calls) {
            self.machine.patch_call(from, callee);
        }
        self.poll()
    }
}
