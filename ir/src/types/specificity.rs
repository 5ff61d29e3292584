//! Which of two methods a call prefers.

use super::{Signature, Store};

impl Store {
    pub fn is_more_specific(&self, a: &Signature, b: &Signature) -> bool {
        self.is_subtype(a.ty, b.ty) && !self.is_subtype(b.ty, a.ty)
    }
}
