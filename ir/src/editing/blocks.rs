//! Terminators, edges and the splitting of blocks.

use super::{EditError, Result, require};
use crate::code::{Block, IRCode, Operand, Terminator, Value};
use crate::constant::Const;
use crate::opcode::Op;

const NOT_A_SWITCH: EditError = EditError::Unsuited("the block does not end in a switch");

impl Terminator {
    /// Its targets by position: `then` and `otherwise`; `next` and `handler`; or a switch's cases
    /// and then its default. Unlike [`successors`](Self::successors) it may name a block twice.
    pub fn targets(&self) -> Vec<Block> {
        self.clone().successors_mut().into_iter().map(|target| *target).collect()
    }

    /// Whether a value chooses its target.
    pub fn is_conditional(&self) -> bool {
        matches!(self, Terminator::Branch { .. } | Terminator::Switch { .. })
    }

    /// The value that chooses its target.
    pub fn condition(&self) -> Option<Operand> {
        self.operand().filter(|_| self.is_conditional())
    }
}

impl IRCode {
    /// How a block ends.
    pub fn terminator(&self, block: Block) -> Result<&Terminator> {
        Ok(&self.block(block)?.terminator)
    }

    /// The blocks with an edge to `block`, whether they can be reached or not.
    pub fn predecessors(&self, block: Block) -> Result<Vec<Block>> {
        self.block(block)?;
        let leads_here = |&source: &Block| self[source].terminator.successors().contains(&block);
        Ok(self.block_ids().filter(leads_here).collect())
    }

    /// Changes how a block ends. As in every edit of a terminator, φ nodes lose the inputs of the
    /// edges that go, and a new edge's inputs are the caller's to add.
    pub fn set_terminator(&mut self, block: Block, terminator: Terminator) -> Result {
        self.block(block)?;
        terminator.operand().into_iter().try_for_each(|operand| self.check_operand(operand))?;
        for target in terminator.successors() {
            self.block(target)?;
            require(target != Block::ENTRY, "no edge may lead to the entry block")?;
        }
        self.narrow_terminator(block, terminator);
        Ok(())
    }

    fn edit_terminator<T>(
        &mut self,
        block: Block,
        edit: impl FnOnce(&mut Terminator) -> Result<T>,
    ) -> Result<T> {
        let mut terminator = self.terminator(block)?.clone();
        let result = edit(&mut terminator)?;
        self.set_terminator(block, terminator).map(|()| result)
    }

    /// Changes one of a terminator's [targets](Terminator::targets), and gives the old one.
    pub fn set_successor(&mut self, block: Block, position: usize, target: Block) -> Result<Block> {
        self.edit_terminator(block, |terminator| {
            let old = terminator.successors_mut().into_iter().nth(position);
            Ok(std::mem::replace(old.ok_or(EditError::NoPosition(position))?, target))
        })
    }

    /// Changes the value that a branch or a switch tests.
    pub fn set_condition(&mut self, block: Block, condition: impl Into<Operand>) -> Result {
        self.edit_terminator(block, |terminator| {
            require(terminator.is_conditional(), "the block ends in no branch or switch")?;
            terminator.operand_mut().into_iter().zip([condition.into()]).for_each(|(at, new)| {
                *at = new;
            });
            Ok(())
        })
    }

    /// Adds a case to a switch, or gives one that it has a new target.
    pub fn set_case(&mut self, block: Block, case: Const, target: Block) -> Result {
        self.edit_terminator(block, |terminator| {
            let Terminator::Switch { cases, .. } = terminator else { return Err(NOT_A_SWITCH) };
            match cases.iter_mut().find(|known| known.0 == case) {
                Some(known) => known.1 = target,
                None => cases.push((case, target)),
            }
            Ok(())
        })
    }

    /// Takes a case from a switch, and gives its target if it was there.
    pub fn remove_case(&mut self, block: Block, case: Const) -> Result<Option<Block>> {
        self.edit_terminator(block, |terminator| {
            let Terminator::Switch { cases, .. } = terminator else { return Err(NOT_A_SWITCH) };
            Ok(cases.iter().position(|known| known.0 == case).map(|at| cases.remove(at).1))
        })
    }

    /// Changes where a switch goes when no case matches.
    pub fn set_default(&mut self, block: Block, target: Block) -> Result {
        self.edit_terminator(block, |terminator| {
            let Terminator::Switch { default, .. } = terminator else { return Err(NOT_A_SWITCH) };
            *default = target;
            Ok(())
        })
    }

    /// Moves a statement, those after it and the terminator to a new block, which it gives. The
    /// old block goes on to the new one.
    pub fn split_before(&mut self, value: Value) -> Result<Block> {
        let (block, position) = self.place(value)?;
        require(self[value].op != Op::Phi, "a block is split after its φ nodes")?;
        Ok(self.split_block(block, position))
    }

    /// Puts a new empty block on an edge, and gives it.
    pub fn split_edge(&mut self, from: Block, to: Block) -> Result<Block> {
        self.block(to)?;
        if !self.terminator(from)?.successors().contains(&to) {
            return Err(EditError::NoEdge(from, to));
        }
        let between = self.add_block();
        self[between].terminator = Terminator::Goto(to);
        self.redirect(from, to, between);
        self.rename_source(to, from, between);
        Ok(between)
    }

    /// The block that control goes to if the statement throws.
    pub fn catch_edge(&self, value: Value) -> Result<Option<Block>> {
        let (block, position) = self.place(value)?;
        Ok(self.catch_edge_at(block, position).map(|(_, handler)| handler))
    }

    /// Gives a statement a catch edge, which ends its block there, or takes the edge away.
    pub fn set_catch_edge(&mut self, value: Value, handler: Option<Block>) -> Result {
        let (block, position) = self.place(value)?;
        let next = self.catch_edge_at(block, position).map(|(next, _)| next);
        let Some(handler) = handler else {
            return next.map_or(Ok(()), |next| self.set_terminator(block, Terminator::Goto(next)));
        };
        self.block(handler)?;
        require(handler != Block::ENTRY, "no edge may lead to the entry block")?;
        require(self[value].op != Op::Phi, "a φ does not throw")?;
        let next = next.unwrap_or_else(|| self.split_block(block, position + 1));
        self.set_terminator(block, Terminator::Catch { next, handler })
    }

    /// The normal successor and the handler of the statement at a position, if it has them.
    pub(crate) fn catch_edge_at(&self, block: Block, position: usize) -> Option<(Block, Block)> {
        match self[block].terminator {
            Terminator::Catch { next, handler } if position + 1 == self[block].statements.len() => {
                Some((next, handler))
            }
            _ => None,
        }
    }
}
