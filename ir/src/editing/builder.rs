//! The builder: a cursor that inserts statements.
//!
//! A variable is a stack slot until the builder finishes and promotes it, so variables work in
//! any order of filling blocks, and in code that exists already.

use std::ops::{Deref, DerefMut};

use super::{EditError, Result, require};
use crate::atomic::{Modification, Ordering, Scope};
use crate::code::{Block, IRCode, Location, Operand, Statement, Terminator, Value};
use crate::constant::{Const, Module};
use crate::fast_math::FastMath;
use crate::opcode::Op;
use crate::passes::mem2reg::promote_slots;
use crate::types::{Store, Type};

/// Something that is defined any number of times, and holds `undef` at first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Variable(Value);

#[derive(Clone, Copy)]
struct Position {
    block: Block,
    /// `None` at the block's end. Other edits may move the statement to another block.
    before: Option<Value>,
}

/// Inserts statements at a position in a function. It also gives access to the function itself.
///
/// ```
/// use philia_ir::{Block, Const, IRCode, Location, Op, Operand, Store};
///
/// let store = Store::new();
/// let mut code = IRCode::new(store.symbol("successor"), 2, Location::default());
/// let mut builder = code.builder(&store);
/// builder.position_at_end(Block::ENTRY)?;
/// let sum = builder.op(Op::AddInt, [Operand::Argument(1), Const::int(1).into()])?;
/// builder.ret(sum)?;
/// builder.finish()?;
/// code.verify(&store)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Builder<'a> {
    code: &'a mut IRCode,
    store: &'a Store,
    position: Option<Position>,
    location: Option<Location>,
    fast_math: FastMath,
    /// In rising order.
    variables: Vec<Value>,
}

impl IRCode {
    /// A builder without a position.
    pub fn builder<'a>(&'a mut self, store: &'a Store) -> Builder<'a> {
        let (position, location, variables) = (None, None, Vec::new());
        Builder { code: self, store, position, location, fast_math: FastMath::NONE, variables }
    }
}

impl Deref for Builder<'_> {
    type Target = IRCode;

    fn deref(&self) -> &IRCode {
        self.code
    }
}

impl DerefMut for Builder<'_> {
    fn deref_mut(&mut self) -> &mut IRCode {
        self.code
    }
}

/// Where statements go, and what they are given.
impl Builder<'_> {
    /// Inserts before a statement from now on.
    pub fn position_before(&mut self, value: Value) -> Result {
        self.position = Some(Position { block: self.find(value)?.0, before: Some(value) });
        Ok(())
    }

    /// Inserts where a statement's value first exists: after it, or on its normal edge, which is
    /// split for that, if it has a catch edge.
    pub fn position_after(&mut self, value: Value) -> Result {
        let (block, at) = self.find(value)?;
        self.position = Some(match self.code.catch_edge_at(block, at) {
            Some((next, _)) => Position { block: self.code.split_edge(block, next)?, before: None },
            None => Position { block, before: self.code[block].statements.get(at + 1).copied() },
        });
        Ok(())
    }

    /// Inserts after a block's statements, before its terminator, from now on.
    pub fn position_at_end(&mut self, block: Block) -> Result {
        self.code.block(block)?;
        self.position = Some(Position { block, before: None });
        Ok(())
    }

    /// Refuses to insert until it is positioned again.
    pub fn clear_position(&mut self) {
        self.position = None;
    }

    /// The block that it inserts in.
    pub fn current_block(&self) -> Result<Block> {
        Ok(self.insertion_point()?.0)
    }

    /// The location that new statements get, if one is set. Otherwise they get the function's.
    pub fn current_location(&self) -> Option<Location> {
        self.location
    }

    /// Sets or clears the location that new statements get.
    pub fn set_current_location(&mut self, location: Option<Location>) {
        self.location = location;
    }

    /// Gives new statements the location of this one.
    pub fn copy_location_from(&mut self, value: Value) -> Result {
        self.location = Some(self.code.statement(value)?.location);
        Ok(())
    }

    /// Gives this statement the location of new ones.
    pub fn copy_location_to(&mut self, value: Value) -> Result {
        self.code.set_location(value, self.new_location())
    }

    /// Sets the flags that new float arithmetic and calls get.
    pub fn set_current_fast_math(&mut self, flags: FastMath) {
        self.fast_math = flags;
    }

    fn new_location(&self) -> Location {
        self.location.unwrap_or(self.code.location)
    }

    /// Tries the current block first, so that a walk through a function does not search all of it.
    fn find(&self, value: Value) -> Result<(Block, usize)> {
        let near = self.position.and_then(|Position { block, .. }| {
            let statements = self.code.statements_in(block).ok()?;
            Some((block, statements.iter().position(|&each| each == value)?))
        });
        near.map_or_else(|| self.code.place(value), Ok)
    }

    fn insertion_point(&self) -> Result<(Block, usize)> {
        match self.position.ok_or(EditError::Unpositioned)? {
            Position { before: Some(value), .. } => self.find(value),
            Position { block, .. } => Ok((block, self.code.statements_in(block)?.len())),
        }
    }

    /// A φ goes among the φ nodes, and any other statement after them.
    fn place_for(&mut self, op: Op) -> Result<(Block, usize)> {
        let (block, at) = self.insertion_point()?;
        let phis = self.code.phis(block).count();
        if op == Op::Phi {
            return Ok((block, at.min(phis)));
        }
        let takes_edge = at > 0 && self.code.catch_edge_at(block, at - 1).is_some();
        require(!takes_edge, "a statement with a catch edge is the last of its block")?;
        if at < phis {
            // The position follows, so that further statements keep their order.
            let before = self.code[block].statements.get(phis).copied();
            self.position = Some(Position { block, before });
        }
        Ok((block, at.max(phis)))
    }
}

/// Statements.
impl Builder<'_> {
    /// Inserts a statement as it is.
    pub fn insert(&mut self, statement: Statement) -> Result<Value> {
        self.code.check_statement(&statement)?;
        let (block, at) = self.place_for(statement.op)?;
        let value = self.code.add_statement(statement);
        self.code[block].statements.insert(at, value);
        Ok(value)
    }

    /// Inserts a statement that was [removed](IRCode::remove) or [cloned](IRCode::clone_statement).
    pub fn reinsert(&mut self, value: Value) -> Result {
        let statement = self.code.statement(value)?;
        self.code.check_statement(statement)?;
        let op = statement.op;
        if self.code.place(value).is_ok() {
            return Err(EditError::Placed(value));
        }
        let (block, at) = self.place_for(op)?;
        self.code[block].statements.insert(at, value);
        Ok(())
    }

    /// Inserts an untyped operation.
    pub fn op(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Result<Value> {
        let mut statement = Statement::new(op, operands, self.new_location());
        if statement.takes_fast_math() {
            statement.fast_math = self.fast_math;
        }
        self.insert(statement)
    }

    /// Inserts a φ. [More pairs](IRCode::push_incoming) can follow.
    pub fn phi(&mut self, incoming: &[(Block, Operand)]) -> Result<Value> {
        let mut phi = Statement::new(Op::Phi, [], self.new_location());
        incoming.iter().for_each(|&(source, input)| phi.push_incoming(source, input));
        self.insert(phi)
    }

    /// Inserts a read of a global, such as a function to call.
    pub fn global(&mut self, module: Module, name: &str) -> Result<Value> {
        self.op(Op::GetGlobal, [Const::Module(module).into(), self.symbol(name)])
    }

    /// Inserts a call that is dispatched on its arguments.
    pub fn call(&mut self, callee: impl Into<Operand>, arguments: &[Operand]) -> Result<Value> {
        self.op(Op::Call, [&[callee.into()], arguments].concat())
    }

    /// Inserts a call of a registered C function.
    pub fn c_call(&mut self, name: &str, arguments: &[Operand]) -> Result<Value> {
        self.op(Op::CCall, [&[self.symbol(name)], arguments].concat())
    }

    /// Inserts a stack slot that holds a `ty`.
    pub fn slot(&mut self, ty: Type, initial: impl Into<Operand>) -> Result<Value> {
        self.op(Op::Slot, [Const::Type(ty).into(), initial.into()])
    }

    /// Inserts a read of a slot.
    pub fn load(&mut self, slot: Value) -> Result<Value> {
        self.op(Op::Load, [slot.into()])
    }

    /// Inserts a write to a slot.
    pub fn store(&mut self, slot: Value, value: impl Into<Operand>) -> Result<Value> {
        self.op(Op::Store, [slot.into(), value.into()])
    }

    fn symbol(&self, name: &str) -> Operand {
        Const::Symbol(self.store.symbol(name)).into()
    }
}

/// Atomic operations. A `place` is a mutable struct and a field's name or position, or an array
/// and a linear index.
impl Builder<'_> {
    /// Inserts an `atomic_load`.
    pub fn atomic_load(
        &mut self,
        place: [Operand; 2],
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value> {
        self.atomic(Op::AtomicLoad, &place, ordering, scope)
    }

    /// Inserts an `atomic_store!`.
    pub fn atomic_store(
        &mut self,
        [object, field]: [Operand; 2],
        value: Operand,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value> {
        self.atomic(Op::AtomicStore, &[object, field, value], ordering, scope)
    }

    /// Inserts an `atomic_modify!`, which gives the old value.
    pub fn atomic_modify(
        &mut self,
        [object, field]: [Operand; 2],
        modification: Modification,
        value: Operand,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value> {
        let operands = [object, field, value, modification.operand(self.store)];
        self.atomic(Op::AtomicModify, &operands, ordering, scope)
    }

    /// Inserts an `atomic_replace!`, which gives the old value and whether that was `expected`.
    /// `failure` is the ordering that holds if it was not.
    pub fn atomic_replace(
        &mut self,
        [object, field]: [Operand; 2],
        expected: Operand,
        value: Operand,
        failure: Ordering,
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value> {
        require(failure.suits(Op::AtomicLoad), "the operation does not take this ordering")?;
        let operands = [object, field, expected, value, failure.operand(self.store)];
        self.atomic(Op::AtomicReplace, &operands, ordering, scope)
    }

    /// Inserts a `fence`.
    pub fn fence(&mut self, ordering: Ordering, scope: Scope) -> Result<Value> {
        self.atomic(Op::Fence, &[], ordering, scope)
    }

    fn atomic(
        &mut self,
        op: Op,
        first: &[Operand],
        ordering: Ordering,
        scope: Scope,
    ) -> Result<Value> {
        require(ordering.suits(op), "the operation does not take this ordering")?;
        self.op(op, [first, &[ordering.operand(self.store), scope.operand(self.store)]].concat())
    }
}

/// Terminators. Each takes the place of the one that the current block had.
impl Builder<'_> {
    /// Ends the block with a jump.
    pub fn goto(&mut self, target: Block) -> Result {
        self.terminate(Terminator::Goto(target))
    }

    /// Ends the block with a branch on a `Bool`.
    pub fn branch(
        &mut self,
        condition: impl Into<Operand>,
        then: Block,
        otherwise: Block,
    ) -> Result {
        self.terminate(Terminator::Branch { condition: condition.into(), then, otherwise })
    }

    /// Ends the block with a switch.
    pub fn switch(
        &mut self,
        value: impl Into<Operand>,
        cases: &[(Const, Block)],
        default: Block,
    ) -> Result {
        self.terminate(Terminator::Switch { value: value.into(), cases: cases.to_vec(), default })
    }

    /// Ends the block with a return.
    pub fn ret(&mut self, result: impl Into<Operand>) -> Result {
        self.terminate(Terminator::Return(result.into()))
    }

    fn terminate(&mut self, terminator: Terminator) -> Result {
        self.code.set_terminator(self.current_block()?, terminator)
    }
}

/// Variables.
impl Builder<'_> {
    /// A new variable.
    pub fn add_variable(&mut self) -> Result<Variable> {
        self.code.block(Block::ENTRY)?;
        let operands = [Const::Type(Type::ANY).into(), Const::UNDEF.into()];
        let slot = self.code.add_statement(Statement::new(Op::Slot, operands, self.new_location()));
        self.code[Block::ENTRY].statements.insert(0, slot);
        self.variables.push(slot);
        Ok(Variable(slot))
    }

    /// Gives a variable a value from the current position on.
    pub fn define(&mut self, variable: Variable, value: impl Into<Operand>) -> Result {
        self.store(self.slot_of(variable)?, value).map(drop)
    }

    /// A variable's value at the current position. The id serves until [`finish`](Self::finish).
    pub fn use_variable(&mut self, variable: Variable) -> Result<Value> {
        self.load(self.slot_of(variable)?)
    }

    fn slot_of(&self, Variable(slot): Variable) -> Result<Value> {
        self.variables.binary_search(&slot).map(|_| slot).map_err(|_| EditError::NoVariable)
    }

    /// Replaces the uses of variables by their values, with φ nodes where definitions meet. Every
    /// edge must be in place by now. Without this call the variables stay stack slots.
    pub fn finish(self) -> Result {
        if self.variables.is_empty() {
            return Ok(());
        }
        let code = self.code;
        let mut is_placed = vec![false; code.statements.len()];
        for value in code.values() {
            code.check_statement(code.statement(value)?)?;
            if std::mem::replace(&mut is_placed[value.index()], true) {
                return Err(EditError::Placed(value));
            }
        }
        let is_slot =
            |slot: &Value| is_placed.get(slot.index()) == Some(&true) && code[*slot].op == Op::Slot;
        let slots: Vec<_> = self.variables.into_iter().filter(is_slot).collect();
        for gone in promote_slots(code, &slots) {
            code[gone] = Statement::erased();
        }
        Ok(())
    }
}
