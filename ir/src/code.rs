//! IRCode: a function in SSA form.
//!
//! Statements live in an arena and keep their ids through edits; a block lists the ones that it
//! runs, φ nodes first. The control-flow graph is derived from the terminators.

use std::ops::{Index, IndexMut};

use smallvec::{SmallVec, smallvec};

use crate::constant::{Const, Symbol};
use crate::entity::entity;
use crate::fast_math::FastMath;
use crate::opcode::Op;
use crate::types::Type;

entity! {
    /// A statement, and the value that it gives.
    Value
}
entity! {
    /// A basic block.
    Block
}

impl Block {
    /// Where a function starts. No edge leads to it.
    pub const ENTRY: Block = Block(0);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operand {
    Value(Value),
    /// A parameter. Number 0, printed `_1`, is the function itself.
    Argument(u32),
    Const(Const),
}

impl Operand {
    pub fn as_const(self) -> Option<Const> {
        match self {
            Operand::Const(constant) => Some(constant),
            _ => None,
        }
    }

    pub fn as_value(self) -> Option<Value> {
        match self {
            Operand::Value(value) => Some(value),
            _ => None,
        }
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Operand::Value(value)
    }
}

impl From<Const> for Operand {
    fn from(constant: Const) -> Self {
        Operand::Const(constant)
    }
}

pub type Operands = SmallVec<[Operand; 3]>;

/// The source text that a statement came from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    /// The front end's number for the file.
    pub file: u32,
    /// Byte offsets.
    pub start: u32,
    pub end: u32,
    /// 0 in the function's own text, otherwise one more than an index into [`IRCode::inlined`].
    pub inlined: u32,
}

impl Location {
    /// These bytes of a file.
    pub fn new(file: u32, bytes: std::ops::Range<u32>) -> Location {
        Location { file, start: bytes.start, end: bytes.end, inlined: 0 }
    }
}

/// A call whose callee's statements now stand in the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InlinedCall {
    pub callee: Symbol,
    pub call: Location,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Statement {
    pub op: Op,
    pub operands: Operands,
    /// For a φ, the predecessor that each operand comes from.
    pub sources: Vec<Block>,
    /// `Any` until it is inferred; `Union{}` if it never gives a value.
    pub ty: Type,
    pub location: Location,
    /// It only helps to build an exception, so it is neither inferred nor inlined.
    pub cold: bool,
    /// Of float arithmetic; or of a call on numbers, for the arithmetic that is inlined from it.
    pub fast_math: FastMath,
    /// A call whose callee takes the place of this function's frame. It is the last statement of
    /// a block that returns its value.
    pub is_tail: bool,
    /// How many of a call's last operands make up its [`bundles`](Self::bundles).
    pub bundled: u16,
}

impl Statement {
    /// An untyped statement.
    pub fn new(op: Op, operands: impl IntoIterator<Item = Operand>, location: Location) -> Self {
        Statement {
            op,
            operands: operands.into_iter().collect(),
            sources: Vec::new(),
            ty: Type::ANY,
            location,
            cold: false,
            fast_math: FastMath::NONE,
            is_tail: false,
            bundled: 0,
        }
    }

    /// Makes it another operation, with the same type and location and none of the old one's marks.
    #[doc(hidden)]
    pub fn rewrite(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) {
        *self = Statement::new(op, operands, self.location).typed(self.ty);
    }

    pub fn typed(self, ty: Type) -> Self {
        Statement { ty, ..self }
    }

    /// A φ's pairs of predecessor and operand.
    pub fn incoming(&self) -> impl Iterator<Item = (Block, Operand)> + '_ {
        self.sources.iter().copied().zip(self.operands.iter().copied())
    }

    /// A φ's operand for one predecessor.
    pub fn incoming_from(&self, source: Block) -> Option<Operand> {
        self.sources.iter().position(|&block| block == source).map(|at| self.operands[at])
    }

    pub fn push_incoming(&mut self, source: Block, operand: Operand) {
        self.sources.push(source);
        self.operands.push(operand);
    }
}

/// How a block ends. No terminator throws, and only a switch may name a target twice.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Terminator {
    Goto(Block),
    /// `condition` is a `Bool`.
    Branch {
        condition: Operand,
        then: Block,
        otherwise: Block,
    },
    /// Goes to the block of the case that is `===` to `value`, or else to `default`. The cases are
    /// different integers, `Char`s or `Bool`s of one type.
    Switch {
        value: Operand,
        cases: Vec<(Const, Block)>,
        default: Block,
    },
    /// The block's last statement, and no other, may throw. Its value exists on the way to
    /// `next` only.
    Catch {
        next: Block,
        handler: Block,
    },
    Return(Operand),
    Unreachable,
}

impl Terminator {
    /// The blocks that it may go to, each once.
    pub fn successors(&self) -> SmallVec<[Block; 2]> {
        match *self {
            Terminator::Goto(target) => smallvec![target],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            Terminator::Switch { ref cases, default, .. } => {
                let mut targets: SmallVec<_> = cases.iter().map(|case| case.1).collect();
                targets.push(default);
                targets.sort_unstable();
                targets.dedup();
                targets
            }
            Terminator::Catch { next, handler } => smallvec![next, handler],
            Terminator::Return(_) | Terminator::Unreachable => SmallVec::new(),
        }
    }

    pub fn successors_mut(&mut self) -> SmallVec<[&mut Block; 2]> {
        match self {
            Terminator::Goto(target) => smallvec![target],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            Terminator::Switch { cases, default, .. } => {
                cases.iter_mut().map(|case| &mut case.1).chain([default]).collect()
            }
            Terminator::Catch { next, handler } => smallvec![next, handler],
            Terminator::Return(_) | Terminator::Unreachable => SmallVec::new(),
        }
    }

    /// Where a branch or a switch goes when its operand is `constant`.
    pub fn target_for(&self, constant: Const) -> Option<Block> {
        match *self {
            Terminator::Branch { then, otherwise, .. } => {
                constant.as_bool().map(|way| if way { then } else { otherwise })
            }
            Terminator::Switch { ref cases, default, .. } => {
                Some(cases.iter().find(|case| case.0 == constant).map_or(default, |case| case.1))
            }
            _ => None,
        }
    }

    pub fn operand(&self) -> Option<Operand> {
        match *self {
            Terminator::Branch { condition: operand, .. }
            | Terminator::Switch { value: operand, .. }
            | Terminator::Return(operand) => Some(operand),
            _ => None,
        }
    }

    pub fn operand_mut(&mut self) -> Option<&mut Operand> {
        match self {
            Terminator::Branch { condition: operand, .. }
            | Terminator::Switch { value: operand, .. }
            | Terminator::Return(operand) => Some(operand),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct BlockData {
    pub statements: Vec<Value>,
    pub terminator: Terminator,
}

/// What the source asks of the inliner.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Inlining {
    #[default]
    ByCost,
    Always,
    Never,
}

#[derive(Clone, Debug, PartialEq)]
pub struct IRCode {
    pub name: Symbol,
    /// Where the function is defined.
    pub location: Location,
    /// The parameters' types, starting with the function's own. Variable arguments arrive as
    /// one tuple, in the last.
    pub parameters: Vec<Type>,
    pub return_type: Type,
    pub inlining: Inlining,
    /// One compilation, for the declared types, serves every call (`@nospecialize`).
    pub unspecialized: bool,
    pub statements: Vec<Statement>,
    pub blocks: Vec<BlockData>,
    pub inlined: Vec<InlinedCall>,
    /// The bodies that its `define_method` statements refer to.
    pub nested: Vec<IRCode>,
}

impl IRCode {
    /// An untyped function with an empty entry block.
    pub fn new(name: Symbol, parameter_count: usize, location: Location) -> Self {
        let mut code = IRCode {
            name,
            location,
            parameters: vec![Type::ANY; parameter_count],
            return_type: Type::ANY,
            inlining: Inlining::ByCost,
            unspecialized: false,
            statements: Vec::new(),
            blocks: Vec::new(),
            inlined: Vec::new(),
            nested: Vec::new(),
        };
        code.add_block();
        code
    }

    /// A new empty block, which ends in `unreachable`.
    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData { statements: Vec::new(), terminator: Terminator::Unreachable });
        Block::from_index(self.blocks.len() - 1)
    }

    /// Gives a statement an id without putting it in a block.
    pub fn add_statement(&mut self, statement: Statement) -> Value {
        self.statements.push(statement);
        Value::from_index(self.statements.len() - 1)
    }

    /// Adds a statement at the end of a block, or a φ at its start.
    pub fn push(&mut self, block: Block, statement: Statement) -> Value {
        let at = if statement.op == Op::Phi { 0 } else { self[block].statements.len() };
        let value = self.add_statement(statement);
        self[block].statements.insert(at, value);
        value
    }

    pub fn block_ids(&self) -> impl DoubleEndedIterator<Item = Block> + use<> {
        (0..self.blocks.len()).map(Block::from_index)
    }

    pub fn phis(&self, block: Block) -> impl Iterator<Item = Value> + '_ {
        self[block].statements.iter().copied().take_while(|&value| self[value].op == Op::Phi)
    }

    /// The statements that stand in a block.
    pub fn placed(&self) -> impl Iterator<Item = &Statement> {
        self.blocks.iter().flat_map(|block| &block.statements).map(|&value| &self[value])
    }
}

impl Index<Value> for IRCode {
    type Output = Statement;

    fn index(&self, value: Value) -> &Statement {
        &self.statements[value.index()]
    }
}

impl IndexMut<Value> for IRCode {
    fn index_mut(&mut self, value: Value) -> &mut Statement {
        &mut self.statements[value.index()]
    }
}

impl Index<Block> for IRCode {
    type Output = BlockData;

    fn index(&self, block: Block) -> &BlockData {
        &self.blocks[block.index()]
    }
}

impl IndexMut<Block> for IRCode {
    fn index_mut(&mut self, block: Block) -> &mut BlockData {
        &mut self.blocks[block.index()]
    }
}
