//! Operand bundles: tagged inputs that a call keeps alive without passing them.
//!
//! They follow the call's own operands, each as its tag, its length and its inputs. So whatever
//! counts, renames or replaces operands treats them rightly without knowing of them.

use crate::code::{Operand, Statement};
use crate::constant::{Const, Symbol};

/// Values that stay alive until a call has returned. A call that has any is never inlined or
/// removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Bundle<'a> {
    /// What the inputs are for. The compiler gives it no meaning.
    pub tag: Symbol,
    /// The values.
    pub inputs: &'a [Operand],
}

impl Statement {
    /// The operands that the opcode works on: all but the bundles.
    pub fn inputs(&self) -> &[Operand] {
        &self.operands[..self.operands.len().saturating_sub(self.bundled.into())]
    }

    /// The operands that make up its bundles.
    #[doc(hidden)]
    pub fn bundled_operands(&self) -> &[Operand] {
        &self.operands[self.inputs().len()..]
    }

    /// Whether it is a call with a bundle.
    pub fn has_bundles(&self) -> bool {
        self.bundled != 0
    }

    /// A call's bundles, in order.
    pub fn bundles(&self) -> impl Iterator<Item = Bundle<'_>> {
        let mut rest = self.bundled_operands();
        std::iter::from_fn(move || {
            let tag = rest.split_off_first()?.as_const()?.as_symbol()?;
            let length = rest.split_off_first()?.as_const()?.as_int()?;
            Some(Bundle { tag, inputs: rest.split_off(..usize::try_from(length).ok()?)? })
        })
    }

    /// Adds a bundle. `None` if the bundles would take more than 65,535 operands.
    #[doc(hidden)]
    pub fn push_bundle(&mut self, bundle: Bundle) -> Option<()> {
        let length = u16::try_from(bundle.inputs.len()).ok()?;
        self.bundled = self.bundled.checked_add(length)?.checked_add(2)?;
        self.operands.push(Const::Symbol(bundle.tag).into());
        self.operands.push(Const::int(length.into()).into());
        self.operands.extend_from_slice(bundle.inputs);
        Some(())
    }
}
