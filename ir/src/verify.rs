//! Checks that IRCode is well-formed SSA, and that its types fit together.

mod features;

use std::fmt;

use crate::arithmetic;
use crate::code::{Block, IRCode, Operand, Terminator, Value};
use crate::constant::Const;
use crate::graph::{Dominators, Graph};
use crate::invocation::Invocation;
use crate::opcode::{Family, Op};
use crate::types::{Store, Type};

/// The first rule that some IRCode breaks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VerifyError {
    pub block: Block,
    /// `None` if the fault is in the block's terminator.
    pub statement: Option<Value>,
    pub rule: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.statement {
            Some(value) => write!(out, "{value} in {}: {}", self.block, self.rule),
            None => write!(out, "the end of {}: {}", self.block, self.rule),
        }
    }
}

impl std::error::Error for VerifyError {}

type Check = Result<(), String>;

fn require(holds: bool, rule: impl FnOnce() -> String) -> Check {
    if holds { Ok(()) } else { Err(rule()) }
}

impl IRCode {
    /// Checks the form and the types. A value that is left untyped may stand where a type is
    /// declared, and is checked when the code runs.
    pub fn verify(&self, store: &Store) -> Result<(), VerifyError> {
        let constants = self.statements.iter().flat_map(|it| &it.operands).copied();
        let constants =
            constants.chain(self.blocks.iter().filter_map(|it| it.terminator.operand()));
        let types = self.statements.iter().map(|it| &it.ty).chain(&self.parameters);
        let is_own = types.chain([&self.return_type]).all(|&ty| store.has_type(ty))
            && (constants.filter_map(Operand::as_const))
                .all(|it| matches!(it, Const::Instance(_)) || store.has_constant(it));
        require(is_own, || "each type and constant is of this program".into())
            .map_err(|rule| VerifyError { block: Block::ENTRY, statement: None, rule })?;
        self.verify_as(store, false)
    }

    /// As [`IRCode::verify`], for code that is compiled as it stands.
    #[doc(hidden)]
    pub fn verify_typed(&self, store: &Store) -> Result<(), VerifyError> {
        self.verify_as(store, true)
    }

    pub(crate) fn verify_as(&self, store: &Store, is_typed: bool) -> Result<(), VerifyError> {
        let at = |block, statement| move |rule| VerifyError { block, statement, rule };
        require(!self.blocks.is_empty(), || "a function has a block".into())
            .map_err(at(Block::ENTRY, None))?;
        let mut places = vec![None; self.statements.len()];
        for block in self.block_ids() {
            check_targets(self, block).map_err(at(block, None))?;
            for (position, &value) in self[block].statements.iter().enumerate() {
                let fresh = (places.get_mut(value.index()))
                    .is_some_and(|place| place.replace((block, position)).is_none());
                require(fresh, || "a statement stands in one place".into())
                    .map_err(at(block, Some(value)))?;
            }
        }
        let graph = Graph::new(self);
        let dominators = Dominators::new(&graph);
        let verifier = Verifier { code: self, store, graph: &graph, dominators, places, is_typed };
        for &block in graph.order() {
            for (position, &value) in self[block].statements.iter().enumerate() {
                verifier.statement(block, position, value).map_err(at(block, Some(value)))?;
            }
            verifier.terminator(block).map_err(at(block, None))?;
        }
        Ok(())
    }
}

fn check_targets(code: &IRCode, block: Block) -> Check {
    let targets = code[block].terminator.successors();
    for &target in &targets {
        require(target.index() < code.blocks.len(), || format!("there is no block {target}"))?;
        require(target != Block::ENTRY, || "no edge may lead to the entry block".into())?;
    }
    require(targets.len() < 2 || targets[0] != targets[1], || "the targets must differ".into())
}

struct Verifier<'a> {
    code: &'a IRCode,
    store: &'a Store,
    graph: &'a Graph,
    dominators: Dominators,
    places: Vec<Option<(Block, usize)>>,
    is_typed: bool,
}

impl Verifier<'_> {
    fn statement(&self, block: Block, position: usize, value: Value) -> Check {
        let statement = &self.code[value];
        let (op, count) = (statement.op, statement.inputs().len());
        require(op.arity().contains(&count), || {
            format!("{} does not take {count} operands", op.name())
        })?;
        if op == Op::Phi {
            self.phi(block, position, value)?;
            return self.features(block, value);
        }
        for (index, &operand) in statement.operands.iter().enumerate() {
            self.available(operand, block, position)?;
            let is_instance = matches!(operand, Operand::Const(Const::Instance(_)));
            require(!is_instance || (op == Op::Invoke && index == 0), || {
                "an instance is the first operand of an invoke, and nothing else".into()
            })?;
        }
        if op == Op::Invoke {
            self.invocation(statement.inputs())?;
        }
        self.features(block, value)?;
        if op.family() == Family::Arithmetic { self.arithmetic(value) } else { Ok(()) }
    }

    fn invocation(&self, inputs: &[Operand]) -> Check {
        let target = inputs.first().and_then(|target| target.as_const());
        if let Some(Const::Instance(_)) = target {
            return Ok(());
        }
        let invocation = target.and_then(|target| Invocation::of_signature(self.store, target));
        let types = invocation.map(|it| it.types).filter(|types| types.len() + 1 == inputs.len());
        let types = types.ok_or("an invoke starts with the types of its other operands")?;
        inputs[1..].iter().zip(types).try_for_each(|(&operand, ty)| self.fits(operand, ty))
    }

    fn phi(&self, block: Block, position: usize, value: Value) -> Check {
        let phi = &self.code[value];
        let leads =
            position == 0 || self.code[self.code[block].statements[position - 1]].op == Op::Phi;
        require(leads, || "φ nodes come first in a block".into())?;
        require(block != Block::ENTRY, || "the entry block has no φ".into())?;
        let mut named = phi.sources.clone();
        let mut actual = self.graph.predecessors(block).to_vec();
        named.sort();
        actual.sort();
        require(named == actual && named.len() == phi.operands.len(), || {
            "a φ names each predecessor once".into()
        })?;
        for (source, operand) in phi.incoming() {
            let mut end = self.code[source].statements.len();
            if matches!(self.code[source].terminator, Terminator::Catch { handler, .. } if handler == block)
            {
                end = end.saturating_sub(1);
            }
            self.available(operand, source, end)?;
            self.fits(operand, phi.ty)?;
        }
        Ok(())
    }

    fn arithmetic(&self, value: Value) -> Check {
        let statement = &self.code[value];
        let types: Vec<_> = statement
            .operands
            .iter()
            .map(|&operand| self.code.type_of(operand, self.store))
            .collect();
        // Operands of unknown type are checked when the statement runs.
        if statement.ty == Type::BOTTOM || !types.iter().all(|&ty| self.store.is_dispatch_leaf(ty))
        {
            return Ok(());
        }
        let Some(result) = arithmetic::result_type(self.store, statement.op, &types) else {
            // A pass may learn the types of operands that will make the statement throw.
            let rule = || format!("{} does not accept these operands", statement.op.name());
            return require(self.is_typed, rule);
        };
        require(self.store.is_subtype(result, statement.ty), || {
            format!("the result is a {}", self.store.display(result))
        })
    }

    fn terminator(&self, block: Block) -> Check {
        let data = &self.code[block];
        if let Some(operand) = data.terminator.operand() {
            self.available(operand, block, data.statements.len())?;
            self.no_slot(operand)?;
        }
        match data.terminator {
            Terminator::Return(operand) => self.fits(operand, self.code.return_type),
            Terminator::Branch { condition, .. } => {
                let untyped = self.code.type_of(condition, self.store) == Type::ANY;
                if untyped { Ok(()) } else { self.fits(condition, Type::BOOL) }
            }
            Terminator::Catch { .. } => {
                let last = data.statements.last().map(|&value| self.code[value].op);
                require(last.is_some_and(|op| op != Op::Phi), || {
                    "a catch edge follows a statement that may throw".into()
                })
            }
            Terminator::Switch { ref cases, .. } => self.cases(cases),
            Terminator::Goto(_) | Terminator::Unreachable => Ok(()),
        }
    }

    fn fits(&self, operand: Operand, expected: Type) -> Check {
        let ty = self.code.type_of(operand, self.store);
        let is_open = ty == Type::ANY && !self.is_typed;
        require(is_open || self.store.is_subtype(ty, expected), || {
            format!("a {} is no {}", self.store.display(ty), self.store.display(expected))
        })
    }

    /// Whether `operand` has been computed on every way to a position in a block.
    fn available(&self, operand: Operand, block: Block, position: usize) -> Check {
        let value = match operand {
            Operand::Value(value) => value,
            Operand::Argument(index) => {
                let exists = (index as usize) < self.code.parameters.len();
                return require(exists, || format!("there is no argument _{}", index + 1));
            }
            Operand::Const(_) => return Ok(()),
        };
        let place = self.places.get(value.index()).copied().flatten();
        let (home, at) = place.ok_or_else(|| format!("there is no value {value}"))?;
        let data = &self.code[home];
        let dominates = match data.terminator {
            _ if home == block => at < position,
            _ if !self.graph.is_reachable(home) => false,
            Terminator::Catch { next, .. } if at + 1 == data.statements.len() => {
                let other_ways = self.graph.predecessors(next).iter().filter(|&&way| way != home);
                self.dominators.dominates(next, block)
                    && other_ways.into_iter().all(|&way| self.dominators.dominates(next, way))
            }
            _ => self.dominators.dominates(home, block),
        };
        require(dominates, || format!("{value} is used where it may not have been computed"))
    }
}
