//! Who uses a value.

use super::Result;
use crate::code::{Block, IRCode, Operand, Value};

/// A place where a value is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Use {
    /// The block that holds the user.
    pub block: Block,
    /// The user, or `None` for the block's terminator.
    pub statement: Option<Value>,
    /// Its position among the user's inputs, or `None` in a bundle.
    pub position: Option<usize>,
}

/// The uses of all values, found in one walk, for a pass that asks about many.
#[derive(Clone, Debug)]
pub struct Uses(Vec<Vec<Use>>);

impl Uses {
    /// The uses that `code` has now.
    pub fn new(code: &IRCode) -> Uses {
        let mut table = vec![Vec::new(); code.statements.len()];
        code.visit_uses(|operand, used| {
            if let Some(list) = operand.as_value().and_then(|value| table.get_mut(value.index())) {
                list.push(used);
            }
        });
        Uses(table)
    }

    /// The uses of one value.
    pub fn of(&self, value: Value) -> &[Use] {
        self.0.get(value.index()).map_or(&[], Vec::as_slice)
    }
}

impl IRCode {
    fn visit_uses(&self, mut visit: impl FnMut(Operand, Use)) {
        for block in self.block_ids() {
            for &user in &self[block].statements {
                let Ok(statement) = self.statement(user) else { continue };
                for (at, &operand) in statement.operands.iter().enumerate() {
                    let position = (at < statement.inputs().len()).then_some(at);
                    visit(operand, Use { block, statement: Some(user), position });
                }
            }
            if let Some(operand) = self[block].terminator.operand() {
                visit(operand, Use { block, statement: None, position: Some(0) });
            }
        }
    }

    /// The uses of a value or an argument, by the statements that stand in blocks.
    pub fn uses(&self, of: impl Into<Operand>) -> Result<Vec<Use>> {
        let (of, mut found) = (of.into(), Vec::new());
        self.check_operand(of)?;
        self.visit_uses(|operand, used| found.extend((operand == of).then_some(used)));
        Ok(found)
    }

    /// Puts `new` in the place of each use of `old`, a value or an argument. The statement that
    /// gives `new` is left alone, so that it can be computed from `old`.
    pub fn replace_all_uses(&mut self, old: impl Into<Operand>, new: impl Into<Operand>) -> Result {
        let (old, new) = (old.into(), new.into());
        super::require(old.as_const().is_none(), "only a value or an argument is replaced")?;
        self.check_operand(old)?;
        self.check_operand(new)?;
        let others = (self.statements.iter_mut().enumerate())
            .filter(|&(at, _)| new != Value::from_index(at).into())
            .flat_map(|(_, statement)| &mut statement.operands);
        let tested = self.blocks.iter_mut().filter_map(|block| block.terminator.operand_mut());
        others.chain(tested).filter(|operand| **operand == old).for_each(|operand| *operand = new);
        Ok(())
    }
}
