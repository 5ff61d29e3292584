//! Reading, changing, removing and cloning statements.

use super::{EditError, Result, require};
use crate::code::{Block, IRCode, Location, Operand, Statement, Terminator, Value};
use crate::fast_math::FastMath;
use crate::host::Host;
use crate::infer::{Facts, effect, transfer};
use crate::opcode::{Effect, Op};
use crate::types::Type;
use crate::validity::{check_constant, check_type};

/// What a statement may do besides giving its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Effects {
    /// What it may do to memory.
    pub memory: Effect,
    /// Whether it may throw, as far as the types of its operands tell.
    pub may_throw: bool,
}

impl Statement {
    /// Its opcode.
    pub fn op(&self) -> Op {
        self.op
    }

    /// The type of its value: `Any` until it is inferred, and `Union{}` if it never gives one.
    pub fn ty(&self) -> Type {
        self.ty
    }

    /// The source text that it came from.
    pub fn location(&self) -> Location {
        self.location
    }

    /// Its fast-math flags.
    pub fn fast_math(&self) -> FastMath {
        self.fast_math
    }

    /// Whether fast-math flags mean anything on it.
    pub(crate) fn takes_fast_math(&self) -> bool {
        self.op.is_float_arithmetic() || self.op.is_call()
    }
}

impl IRCode {
    /// The statement that gives a value. It may have been [removed](Self::remove).
    pub fn statement(&self, value: Value) -> Result<&Statement> {
        let found = self.statements.get(value.index()).filter(|statement| !statement.is_erased());
        found.ok_or(EditError::NoValue(value))
    }

    /// The statements of a block, in order. The terminator is not among them.
    pub fn statements_in(&self, block: Block) -> Result<&[Value]> {
        Ok(&self.block(block)?.statements)
    }

    /// The statements of every block, as a list that edits leave alone.
    pub fn values(&self) -> Vec<Value> {
        self.blocks.iter().flat_map(|block| &block.statements).copied().collect()
    }

    /// The block in which a statement stands.
    pub fn block_of(&self, value: Value) -> Result<Block> {
        Ok(self.place(value)?.0)
    }

    /// The type of an operand; for a constant type `X` it is `Type{X}`.
    pub fn operand_type(&self, operand: Operand, host: &dyn Host) -> Result<Type> {
        let store = host.store();
        self.check_operand(operand)?;
        let is_known = match operand {
            Operand::Const(constant) => check_constant(host, constant).is_ok(),
            _ => check_type(store, self.type_of(operand, store)).is_ok(),
        };
        require(is_known, "the program has no such type or constant")?;
        Ok(self.type_of(operand, store))
    }

    /// What a statement may do besides giving its value.
    pub fn effects(&self, value: Value, host: &dyn Host) -> Result<Effects> {
        let (statement, store) = (self.statement(value)?, host.store());
        self.check_statement(statement)?;
        let (op, inputs) = (statement.op, statement.inputs());
        if op == Op::Phi || op == Op::Invoke || statement.has_bundles() {
            return Ok(Effects { memory: op.effect(), may_throw: op != Op::Phi });
        }
        inputs.iter().try_for_each(|&input| self.operand_type(input, host).map(drop))?;
        let facts: Facts = inputs.iter().map(|&input| self.fact(input, store)).collect();
        Ok(Effects {
            memory: effect(host, op, inputs.first().and_then(|first| first.as_const())),
            may_throw: !transfer(host, op, &facts, &[]).is_safe,
        })
    }

    /// Changes one of a statement's [inputs](Statement::inputs), and gives the old one.
    pub fn set_operand(
        &mut self,
        value: Value,
        position: usize,
        operand: impl Into<Operand>,
    ) -> Result<Operand> {
        let operand = operand.into();
        self.check_operand(operand)?;
        let statement = self.statement_mut(value)?;
        statement.inputs().get(position).ok_or(EditError::NoPosition(position))?;
        Ok(std::mem::replace(&mut statement.operands[position], operand))
    }

    /// States the type of a value. It is checked before the code runs, and `Any` leaves it open.
    pub fn set_type(&mut self, value: Value, ty: Type) -> Result {
        self.statement_mut(value)?.ty = ty;
        Ok(())
    }

    /// Sets the source text that errors and backtraces show for a statement.
    pub fn set_location(&mut self, value: Value, location: Location) -> Result {
        self.statement_mut(value)?.location = location;
        Ok(())
    }

    /// Sets the fast-math flags of float arithmetic, or of a call.
    pub fn set_fast_math(&mut self, value: Value, flags: FastMath) -> Result {
        let statement = self.statement_mut(value)?;
        let is_allowed = flags.is_empty() || statement.takes_fast_math();
        require(is_allowed, "only float arithmetic and calls take fast-math flags")?;
        statement.fast_math = flags;
        Ok(())
    }

    /// Makes another operation give a value. Its place, its location and its uses stay; its type
    /// is left open, and its flags, tail mark and bundles go.
    pub fn replace(
        &mut self,
        value: Value,
        op: Op,
        operands: impl IntoIterator<Item = Operand>,
    ) -> Result {
        let old = self.statement(value)?;
        require(old.op != Op::Phi && op != Op::Phi, "a φ is replaced by way of its uses")?;
        let new = Statement::new(op, operands, old.location);
        self.check_statement(&new)?;
        self[value] = new;
        Ok(())
    }

    /// Takes a statement out of its block, and drops its catch edge. It keeps its id and its uses,
    /// and [`Builder::reinsert`](super::Builder::reinsert) puts it back.
    pub fn remove(&mut self, value: Value) -> Result {
        let (block, position) = self.place(value)?;
        if let Some((next, _)) = self.catch_edge_at(block, position) {
            self.narrow_terminator(block, Terminator::Goto(next));
        }
        self[block].statements.remove(position);
        Ok(())
    }

    /// Deletes a statement that no other uses. Its id is never given out again.
    pub fn erase(&mut self, value: Value) -> Result {
        if self.uses(value)?.iter().any(|used| used.statement != Some(value)) {
            return Err(EditError::InUse(value));
        }
        if self.place(value).is_ok() {
            self.remove(value)?;
        }
        self[value] = Statement::erased();
        Ok(())
    }

    /// A copy of a statement, which stands in no block yet.
    pub fn clone_statement(&mut self, value: Value) -> Result<Value> {
        Ok(self.add_statement(self.statement(value)?.clone()))
    }
}
