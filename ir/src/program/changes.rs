//! Takes back what a stretch of definitions did to the methods.

use std::rc::Rc;

use super::{Method, Program, World};
use crate::host::Host;

/// The methods that were added, and those that were replaced or removed.
#[derive(Default)]
pub struct Changes {
    added: Vec<Rc<Method>>,
    ended: Vec<Rc<Method>>,
}

impl Program {
    /// A point to ask [`Program::changes_since`] about, until the next sweep.
    pub fn mark(&self) -> World {
        self.newest.get()
    }

    pub fn changes_since(&self, mark: World) -> Changes {
        let mut changes = Changes::default();
        for method in self.tables.borrow().values().flat_map(|table| &table.methods) {
            match (method.worlds.contains(mark), method.worlds.is_open()) {
                (false, true) => changes.added.push(method.clone()),
                (true, false) => changes.ended.push(method.clone()),
                _ => {}
            }
        }
        changes
    }

    /// Starts a new world without the changes. What has been redefined since stays as it is.
    pub fn undo(&self, host: &dyn Host, changes: &Changes) {
        let (store, ending) = (host.store(), self.start_world());
        for method in changes.added.iter().filter(|method| method.worlds.is_open()) {
            method.worlds.last.set(ending);
            self.count_garbage(1);
            self.end_lookups(store, method, ending);
        }
        for method in &changes.ended {
            let others = self.methods_of(method.owner);
            if !others.iter().any(|other| other.has_signature(store, method.signature.ty)) {
                self.define_method(host, method.with_code(method.code.clone()));
            }
        }
    }
}
