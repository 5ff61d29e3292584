//! The editing API, for the library's `IREditing`.
//!
//! Statements and blocks go by the numbers that the text shows. A list of operands is a vector in
//! which each is two items: its kind, and its number or its value.

use philia_ir::{Block, Const, EditError, IRCode, Op, Operand, Terminator, Type, Value};

use super::ircode::{held, list, proper_type, statement_weight};
use crate::runtime::{Call, Native, Reply, Thrown, Value as Object};

const ANY: Type = Type::ANY;
const INT: Type = Type::INT64;
const NOTHING: Type = Type::NOTHING;
const SYMBOL: Type = Type::SYMBOL;

/// The kinds of operand.
const CONSTANT: u64 = 0;
const STATEMENT: u64 = 1;
const ARGUMENT: u64 = 2;
const UNASSIGNED: u64 = 3;
const BLOCK: u64 = 4;

macro_rules! natives {
    ($($name:literal [$($parameter:expr),*] $result:ident |$call:pat_param, $code:ident| $body:expr,)*) => {
        pub const NATIVES: &[Native] = &[$(
            Native::new($name, &[ANY, $($parameter),*], $result, |call| {
                edit(call, |$call, $code| Ok($body.into()))
            }),
        )*];
    };
}

natives! {
    "ir_block_count" [] INT |_, code| code.blocks.len() as i64,
    "ir_statements" [INT] ANY |call, code| {
        parts(call, code.statements_in(block(call, 1)?)?.iter().map(|&it| Part::Operand(it.into())))?
    },
    "ir_block_of" [INT] INT |call, code| code.block_of(value(call, 1)?)?.index() as i64 + 1,
    "ir_opcode" [INT] SYMBOL |call, code| {
        let op = code.statement(value(call, 1)?)?.op();
        call.runtime.box_symbol(match op {
            Op::Phi => "phi",
            Op::Pi => "pi",
            _ => op.name(),
        })
    },
    "ir_operands" [INT] ANY |call, code| {
        parts(call, code.statement(value(call, 1)?)?.inputs().iter().copied().map(Part::Operand))?
    },
    "ir_sources" [INT] ANY |call, code| {
        parts(call, code.statement(value(call, 1)?)?.incoming().map(|it| Part::Block(it.0)))?
    },
    "ir_type" [INT] ANY |call, code| call.runtime.box_type(code.statement(value(call, 1)?)?.ty()),
    "ir_return_type" [] ANY |call, code| call.runtime.box_type(code.return_type),
    "ir_uses" [ANY] ANY |call, code| {
        let [used] = exactly(operands(call, 1)?)?;
        let user = |it: philia_ir::Use| it.statement.map_or(Part::Block(it.block), |it| Part::Operand(it.into()));
        parts(call, code.uses(used)?.into_iter().map(user))?
    },
    "ir_terminator" [INT] SYMBOL |call, code| {
        call.runtime.box_symbol(match code.terminator(block(call, 1)?)? {
            Terminator::Goto(_) => "goto",
            Terminator::Branch { .. } => "branch",
            Terminator::Switch { .. } => "switch",
            Terminator::Catch { .. } => "catch",
            Terminator::Return(_) => "return",
            Terminator::Unreachable => "unreachable",
            other => unreachable!("{other:?} has no name"),
        })
    },
    "ir_terminator_operands" [INT] ANY |call, code| {
        parts(call, code.terminator(block(call, 1)?)?.operand().map(Part::Operand))?
    },
    "ir_successors" [INT] ANY |call, code| {
        parts(call, code.terminator(block(call, 1)?)?.targets().into_iter().map(Part::Block))?
    },
    "ir_predecessors" [INT] ANY |call, code| {
        parts(call, code.predecessors(block(call, 1)?)?.into_iter().map(Part::Block))?
    },
    "ir_statement_text" [INT] ANY |call, code| {
        let value = value(call, 1)?;
        let text = code.statement(value).map(|_| code.display(call.runtime).statement(value));
        text.unwrap_or_else(|_| format!("{value} (deleted)"))
    },
    "ir_terminator_text" [INT] ANY |call, code| {
        code.terminator(block(call, 1)?)?;
        code.display(call.runtime).terminator(block(call, 1)?)
    },
    "ir_replace" [INT, SYMBOL, ANY] NOTHING |call, code| {
        code.replace(value(call, 1)?, opcode(call, 2)?, operands(call, 3)?)?
    },
    "ir_insert" [SYMBOL, INT, SYMBOL, ANY] INT |call, code| insert(call, code)?,
    "ir_erase" [INT] NOTHING |call, code| code.erase(value(call, 1)?)?,
    "ir_replace_uses" [ANY] NOTHING |call, code| {
        let [old, new] = exactly(operands(call, 1)?)?;
        code.replace_all_uses(old, new)?
    },
    "ir_set_operand" [INT, INT, ANY] NOTHING |call, code| {
        let ([operand], position) = (exactly(operands(call, 3)?)?, call.int(2));
        let absent = || call.argument_error(&format!("the statement has no operand {position}"));
        let count = code.statement(value(call, 1)?)?.inputs().len() as i64;
        (1..=count).contains(&position).then_some(()).ok_or_else(absent)?;
        _ = code.set_operand(value(call, 1)?, position as usize - 1, operand)?
    },
    "ir_set_type" [INT, ANY] NOTHING |call, code| {
        code.set_type(value(call, 1)?, proper_type(call.runtime, call.value(2))?)?
    },
    "ir_set_return_type" [ANY] NOTHING |call, code| {
        code.return_type = proper_type(call.runtime, call.value(1))?;
    },
    "ir_push_incoming" [INT, INT, ANY] NOTHING |call, code| {
        let [input] = exactly(operands(call, 3)?)?;
        code.push_incoming(value(call, 1)?, block(call, 2)?, input)?
    },
    "ir_add_block" [] INT |call, code| grown(call, code.add_block().index()),
    "ir_split_before" [INT] INT |call, code| {
        grown(call, code.split_before(value(call, 1)?)?.index())
    },
    "ir_goto" [INT, INT] NOTHING |call, code| {
        code.set_terminator(block(call, 1)?, Terminator::Goto(block(call, 2)?))?
    },
    "ir_branch" [INT, ANY, INT, INT] NOTHING |call, code| {
        let [condition] = exactly(operands(call, 2)?)?;
        let (then, otherwise) = (block(call, 3)?, block(call, 4)?);
        code.set_terminator(block(call, 1)?, Terminator::Branch { condition, then, otherwise })?
    },
    "ir_return" [INT, ANY] NOTHING |call, code| {
        let [result] = exactly(operands(call, 2)?)?;
        code.set_terminator(block(call, 1)?, Terminator::Return(result))?
    },
}

enum Refusal {
    Edit(EditError),
    Thrown(Thrown),
}

impl From<EditError> for Refusal {
    fn from(error: EditError) -> Self {
        Refusal::Edit(error)
    }
}

impl From<Thrown> for Refusal {
    fn from(thrown: Thrown) -> Self {
        Refusal::Thrown(thrown)
    }
}

type Edited<T> = Result<T, Refusal>;

fn edit(call: &Call, work: fn(&Call, &mut IRCode) -> Edited<Reply>) -> Result<Reply, Thrown> {
    let outcome = work(call, &mut held(call)?.borrow_mut());
    outcome.map_err(|refusal| match refusal {
        Refusal::Edit(error) => call.argument_error(&error.to_string()),
        Refusal::Thrown(thrown) => thrown,
    })
}

/// From a number that counts from 1.
fn index(number: i64) -> Edited<usize> {
    let index = u32::try_from(number).ok().and_then(|number| number.checked_sub(1));
    Ok(index.ok_or(EditError::Unsuited("nothing in the code has this number"))? as usize)
}

fn value(call: &Call, position: usize) -> Edited<Value> {
    index(call.int(position)).map(Value::from_index)
}

fn block(call: &Call, position: usize) -> Edited<Block> {
    index(call.int(position)).map(Block::from_index)
}

fn opcode(call: &Call, position: usize) -> Result<Op, Thrown> {
    match call.runtime.store.symbol_text(call.symbol(position)) {
        "phi" => Ok(Op::Phi),
        "pi" => Ok(Op::Pi),
        name => Op::from_name(name).ok_or_else(|| {
            call.argument_error(&format!("there is no opcode `{}`", name.escape_debug()))
        }),
    }
}

fn exactly<const COUNT: usize>(operands: Vec<Operand>) -> Edited<[Operand; COUNT]> {
    Ok(operands.try_into().map_err(|_| EditError::Unsuited("the number of operands is wrong"))?)
}

fn operands(call: &Call, position: usize) -> Edited<Vec<Operand>> {
    let items = call.runtime.spread(call.value(position))?;
    call.runtime.add_weight(call.value(0), items.len() / 2 * size_of::<Operand>());
    let operand = |pair: &[Object]| {
        let number = || index(pair[1].bits().unwrap_or(0) as i64);
        Ok(match pair[0].bits() {
            Some(CONSTANT) => call.runtime.constant(pair[1]).into(),
            Some(STATEMENT) => Value::from_index(number()?).into(),
            Some(ARGUMENT) => Operand::Argument(number()? as u32),
            Some(UNASSIGNED) => Const::UNDEF.into(),
            _ => return Err(EditError::Unsuited("a block is no operand").into()),
        })
    };
    items.chunks_exact(2).map(operand).collect()
}

enum Part {
    Operand(Operand),
    Block(Block),
}

fn parts(call: &Call, parts: impl IntoIterator<Item = Part>) -> Result<Object, Thrown> {
    let runtime = call.runtime;
    let number = |index: usize| runtime.box_int(index as i64 + 1);
    let items = parts.into_iter().flat_map(|part| {
        let (kind, content) = match part {
            Part::Block(block) => (BLOCK, number(block.index())),
            Part::Operand(Operand::Value(value)) => (STATEMENT, number(value.index())),
            Part::Operand(Operand::Argument(index)) => (ARGUMENT, number(index as usize)),
            Part::Operand(Operand::Const(Const::UNDEF)) => (UNASSIGNED, runtime.nothing()),
            Part::Operand(Operand::Const(constant)) => (CONSTANT, runtime.value(constant)),
        };
        [runtime.box_int(kind as i64), content]
    });
    list(runtime, &items.collect::<Vec<_>>())
}

/// Counts a new statement or block towards the memory limit, and gives its number.
fn grown(call: &Call, index: usize) -> i64 {
    call.runtime.add_weight(call.value(0), statement_weight(0));
    index as i64 + 1
}

/// `(code, :before or :after or :end, statement or block, opcode, operands)`
fn insert(call: &Call, code: &mut IRCode) -> Edited<i64> {
    let (store, op, operands) = (&call.runtime.store, opcode(call, 3)?, operands(call, 4)?);
    let mut builder = code.builder(store);
    match store.symbol_text(call.symbol(1)) {
        "end" => builder.position_at_end(block(call, 2)?)?,
        side => {
            let beside = value(call, 2)?;
            builder.copy_location_from(beside)?;
            match side {
                "before" => builder.position_before(beside)?,
                _ => builder.position_after(beside)?,
            }
        }
    }
    Ok(grown(call, builder.op(op, operands)?.index()))
}
