//! The editing API: reading and changing IRCode by ids, each of which is checked.
//!
//! An edit that is refused changes nothing. One that is made may leave the code ill-formed for a
//! while, as when a φ still lacks an input; the verifier says whether the result is sound.
//! Statements do not record their block or their users, which keeps the compiler's copies cheap,
//! so finding either takes one walk over the function.

mod blocks;
mod builder;
mod calls;
mod phis;
mod statements;
mod uses;

use std::fmt;

pub use builder::{Builder, Variable};
pub use calls::{CallingConvention, Signature};
pub use statements::Effects;
pub use uses::{Use, Uses};

use crate::code::{Block, BlockData, IRCode, Operand, Statement, Value};
use crate::opcode::Op;

/// Why an edit was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EditError {
    /// The function has no such statement, or it has been erased.
    NoValue(Value),
    /// The function has no such block.
    NoBlock(Block),
    /// The function has no parameter of this number, from 0.
    NoArgument(u32),
    /// There is no operand, successor, case or bundle at this position.
    NoPosition(usize),
    /// No edge leads from the first block to the second.
    NoEdge(Block, Block),
    /// The variable is another builder's.
    NoVariable,
    /// The opcode does not take this many operands.
    Arity(Op, usize),
    /// The statement stands in no block.
    Removed(Value),
    /// The statement stands in a block already.
    Placed(Value),
    /// The statement's value is still used.
    InUse(Value),
    /// The builder has no position.
    Unpositioned,
    /// The edit does not suit this statement or terminator, by the rule given.
    Unsuited(&'static str),
}

impl fmt::Display for EditError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            EditError::NoValue(value) => write!(out, "there is no value {value}"),
            EditError::NoBlock(block) => write!(out, "there is no block {block}"),
            EditError::NoArgument(index) => {
                write!(out, "there is no argument _{}", u64::from(*index) + 1)
            }
            EditError::NoPosition(position) => write!(out, "there is nothing at index {position}"),
            EditError::NoEdge(from, to) => write!(out, "no edge leads from {from} to {to}"),
            EditError::NoVariable => write!(out, "the variable belongs to another builder"),
            EditError::Arity(op, count) => {
                write!(out, "{} does not take {count} operands", op.name())
            }
            EditError::Removed(value) => write!(out, "{value} stands in no block"),
            EditError::Placed(value) => write!(out, "{value} stands in a block already"),
            EditError::InUse(value) => write!(out, "{value} is still used"),
            EditError::Unpositioned => write!(out, "the builder has no position"),
            EditError::Unsuited(rule) => out.write_str(rule),
        }
    }
}

impl std::error::Error for EditError {}

type Result<T = ()> = std::result::Result<T, EditError>;

fn require(holds: bool, rule: &'static str) -> Result {
    if holds { Ok(()) } else { Err(EditError::Unsuited(rule)) }
}

impl Statement {
    /// What stays in the arena for an erased statement: a π of nothing, which no edit can make.
    fn erased() -> Statement {
        Statement::new(Op::Pi, [], Default::default())
    }

    fn is_erased(&self) -> bool {
        self.op == Op::Pi && self.operands.is_empty()
    }
}

impl IRCode {
    fn statement_mut(&mut self, value: Value) -> Result<&mut Statement> {
        self.statement(value)?;
        Ok(&mut self[value])
    }

    fn block(&self, block: Block) -> Result<&BlockData> {
        self.blocks.get(block.index()).ok_or(EditError::NoBlock(block))
    }

    /// The statement's block, and its position there.
    fn place(&self, value: Value) -> Result<(Block, usize)> {
        self.statement(value)?;
        let find = |block: Block| {
            Some((block, self[block].statements.iter().position(|&it| it == value)?))
        };
        self.block_ids().find_map(find).ok_or(EditError::Removed(value))
    }

    fn check_operand(&self, operand: Operand) -> Result {
        match operand {
            Operand::Value(value) => self.statement(value).map(drop),
            Operand::Argument(index) if index as usize >= self.parameters.len() => {
                Err(EditError::NoArgument(index))
            }
            _ => Ok(()),
        }
    }

    fn check_statement(&self, statement: &Statement) -> Result {
        let count = statement.inputs().len();
        if !statement.op.arity().contains(&count) {
            return Err(EditError::Arity(statement.op, count));
        }
        let sources = if statement.op == Op::Phi { count } else { 0 };
        require(statement.sources.len() == sources, "a φ takes its inputs with their blocks")?;
        statement.sources.iter().try_for_each(|&source| self.block(source).map(drop))?;
        statement.operands.iter().try_for_each(|&operand| self.check_operand(operand))
    }
}
