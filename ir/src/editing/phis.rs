//! The incoming pairs of φ nodes.

use super::{EditError, Result, require};
use crate::code::{Block, IRCode, Operand, Statement, Value};
use crate::opcode::Op;

impl IRCode {
    fn phi(&self, value: Value) -> Result<&Statement> {
        let phi = self.statement(value)?;
        require(phi.op == Op::Phi, "the statement is no φ").map(|()| phi)
    }

    /// One of a φ's [pairs](Statement::incoming) of predecessor and input.
    pub fn incoming(&self, phi: Value, position: usize) -> Result<(Block, Operand)> {
        self.phi(phi)?.incoming().nth(position).ok_or(EditError::NoPosition(position))
    }

    /// Changes one of a φ's pairs, and gives the old one.
    pub fn set_incoming(
        &mut self,
        phi: Value,
        position: usize,
        source: Block,
        input: impl Into<Operand>,
    ) -> Result<(Block, Operand)> {
        let old = self.incoming(phi, position)?;
        self.block(source)?;
        self.set_operand(phi, position, input)?;
        self[phi].sources[position] = source;
        Ok(old)
    }

    /// Gives a φ the input that comes from one more predecessor.
    pub fn push_incoming(
        &mut self,
        phi: Value,
        source: Block,
        input: impl Into<Operand>,
    ) -> Result {
        self.append_incoming(phi, &[(source, input.into())])
    }

    /// Gives a φ several pairs.
    pub fn append_incoming(&mut self, phi: Value, pairs: &[(Block, Operand)]) -> Result {
        self.phi(phi)?;
        for &(source, input) in pairs {
            self.block(source)?;
            self.check_operand(input)?;
        }
        pairs.iter().for_each(|&(source, input)| self[phi].push_incoming(source, input));
        Ok(())
    }

    /// Takes a pair from a φ, and gives it.
    pub fn remove_incoming(&mut self, phi: Value, position: usize) -> Result<(Block, Operand)> {
        self.incoming(phi, position)?;
        Ok((self[phi].sources.remove(position), self[phi].operands.remove(position)))
    }
}
