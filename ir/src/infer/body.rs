//! The fixed point within one function.
//!
//! Blocks are visited in reverse postorder, again and again until the φ nodes of the loop headers
//! stop growing; code without loops takes one visit. Lowered code has no π nodes, so each block
//! carries the types that the tests on every way to it have proved.

use std::rc::Rc;

use smallvec::SmallVec;

use super::boxes::Boxes;
use super::calls::{Resolution, Target};
use super::fact::{Fact, Facts, join_types};
use super::outline::{Outline, static_position};
use super::{Inference, Outcome, effect};
use crate::code::{Block, IRCode, Operand, Statement, Terminator, Value};
use crate::constant::Const;
use crate::opcode::{Effect, Op};
use crate::program::InstanceData;
use crate::types::{Store, Type};

/// A block remembers this many proved types, the latest, so that a long run of tests stays linear.
const MAX_PROVED: usize = 24;

pub(super) type Proved = SmallVec<[(Operand, Type); 2]>;

#[derive(Clone, Default)]
pub(super) struct BlockState {
    pub is_live: bool,
    pub proved: Proved,
    /// Whether control can take the edge to each successor.
    pub leaves: [bool; 2],
    /// The one target that a switch can go to, if its value is known.
    pub case: Option<Block>,
}

#[derive(Clone)]
pub(super) struct StatementState {
    pub fact: Fact,
    /// It cannot throw and has no effect.
    pub is_removable: bool,
    pub resolution: Option<Rc<Resolution>>,
}

/// What inference found at each place of a method's body.
pub(crate) struct Analysis {
    parameters: Rc<[Fact]>,
    pub(super) statements: Vec<StatementState>,
    pub(super) blocks: Vec<BlockState>,
}

impl Analysis {
    pub(super) fn fact(&self, store: &Store, operand: Operand, proved: &Proved) -> Fact {
        let defined = match operand {
            Operand::Value(value) => &self.statements[value.index()].fact,
            Operand::Argument(index) => &self.parameters[index as usize],
            Operand::Const(constant) => return Fact::Const(constant),
        };
        match proved.iter().find(|(subject, _)| *subject == operand) {
            Some(&(_, ty)) => defined.meet(store, ty),
            None => defined.clone(),
        }
    }

    /// What is proved on the edge between two blocks, or `None` if control cannot take it.
    pub(super) fn edge(
        &self,
        store: &Store,
        code: &IRCode,
        from: Block,
        to: Block,
    ) -> Option<Proved> {
        let (state, terminator) = (&self.blocks[from.index()], &code[from].terminator);
        if let Terminator::Switch { .. } = terminator {
            let is_taken = state.leaves[0] && state.case.is_none_or(|only| only == to);
            return (state.is_live && is_taken).then(|| state.proved.clone());
        }
        let which = terminator.successors().iter().position(|&successor| successor == to)?;
        let mut proved = (state.is_live && state.leaves[which]).then(|| state.proved.clone())?;
        if let Terminator::Branch { condition, .. } = *terminator
            && let Fact::Test { subject, then, otherwise } = self.fact(store, condition, &proved)
        {
            let before = self.fact(store, subject, &proved);
            let after = before.meet(store, [then, otherwise][which]);
            if after.is_bottom() {
                return None;
            }
            if after.ty(store) != before.ty(store) {
                proved.retain(|(other, _)| *other != subject);
                if proved.len() == MAX_PROVED {
                    proved.remove(0);
                }
                proved.push((subject, after.ty(store)));
            }
        }
        Some(proved)
    }
}

/// Gives the analysis and the function's result.
pub(super) fn analyse(inference: &mut Inference, instance: &InstanceData) -> (Analysis, Fact) {
    let code = &instance.method.code;
    let outline = instance.method.outline.get_or_init(|| Outline::new(code, inference.store));
    let mut boxes = Boxes::new(&outline.boxes);
    loop {
        let unreached =
            StatementState { fact: Fact::BOTTOM, is_removable: false, resolution: None };
        let changing = if outline.loop_headers.is_empty() { 0 } else { code.statements.len() };
        let mut body = Body {
            store: inference.store,
            inference,
            code,
            outline,
            statics: &instance.key.statics,
            analysis: Analysis {
                parameters: instance.key.parameters.clone(),
                statements: vec![unreached; code.statements.len()],
                blocks: vec![BlockState::default(); code.blocks.len()],
            },
            boxes: &mut boxes,
            changes: vec![0; changing],
            result: Fact::BOTTOM,
        };
        if body.settle() {
            return (body.analysis, body.result);
        }
        boxes.restart();
    }
}

struct Body<'a, 'host> {
    inference: &'a mut Inference<'host>,
    store: &'a Store,
    code: &'a IRCode,
    outline: &'a Outline,
    statics: &'a [Option<Const>],
    analysis: Analysis,
    boxes: &'a mut Boxes,
    /// How often each φ of a loop header has grown.
    changes: Vec<u32>,
    result: Fact,
}

impl Body<'_, '_> {
    /// Finds the fixed point, unless the guess at a box's type fails first.
    fn settle(&mut self) -> bool {
        let outline = self.outline;
        loop {
            self.result = Fact::BOTTOM;
            for &block in outline.graph.order() {
                self.visit(block);
                if self.boxes.is_stale() {
                    return false;
                }
            }
            if outline.loop_headers.iter().filter(|&&header| self.enter(header)).count() == 0 {
                return true;
            }
        }
    }

    /// Merges the edges into a block. Says whether a loop header has grown.
    fn enter(&mut self, block: Block) -> bool {
        let (store, graph) = (self.store, &self.outline.graph);
        let is_header = graph.is_loop_header(block);
        let edge = |source| self.analysis.edge(store, self.code, source, block);
        let mut proved = (graph.predecessors(block).iter())
            .filter(|&&source| self.outline.is_irreducible || !graph.is_back_edge(source, block))
            .filter_map(|&source| edge(source))
            .reduce(|ours, theirs| proved_on_both(store, &ours, &theirs))
            .or_else(|| (block == Block::ENTRY).then(Proved::new));
        if is_header && self.outline.is_irreducible {
            proved.iter_mut().for_each(Proved::clear);
        }
        let merged: SmallVec<[(Value, Fact); 4]> = (self.code.phis(block))
            .map(|phi| {
                let inputs = self.code[phi].incoming().filter_map(|(source, operand)| {
                    Some(self.analysis.fact(store, operand, &edge(source)?).portable())
                });
                (phi, inputs.fold(Fact::BOTTOM, |all, input| all.join(store, &input)))
            })
            .collect();

        let state = &mut self.analysis.blocks[block.index()];
        let mut has_grown = proved.is_some() && !state.is_live;
        state.is_live = proved.is_some();
        state.proved = proved.unwrap_or_default();
        for (phi, merged) in merged {
            let fact = &mut self.analysis.statements[phi.index()].fact;
            if !is_header {
                *fact = merged;
                continue;
            }
            // A constant that enters a loop seldom stays one, and the body would be inferred for it.
            let joined =
                fact.widening_join(store, &merged.widened(store), self.changes[phi.index()]);
            if joined != *fact {
                *fact = joined;
                self.changes[phi.index()] += 1;
                has_grown = true;
            }
        }
        has_grown
    }

    fn visit(&mut self, block: Block) {
        self.enter(block);
        let state = &mut self.analysis.blocks[block.index()];
        state.leaves = [false; 2];
        if !state.is_live {
            return;
        }
        let (data, proved) = (&self.code[block], state.proved.clone());
        let mut leaves = [true; 2];
        for (position, &value) in data.statements.iter().enumerate() {
            if self.code[value].op == Op::Phi {
                continue;
            }
            let is_safe = self.statement(value, &proved);
            let completes = !self.analysis.statements[value.index()].fact.is_bottom();
            let is_last = position + 1 == data.statements.len();
            if is_last && matches!(data.terminator, Terminator::Catch { .. }) {
                leaves = [completes, !is_safe];
            } else if !completes {
                return;
            }
        }
        let operand = data.terminator.operand();
        match (&data.terminator, operand.map(|it| self.analysis.fact(self.store, it, &proved))) {
            (Terminator::Return(_), Some(fact)) => {
                self.result = self.result.join(self.store, &fact.portable());
            }
            (Terminator::Branch { .. }, Some(Fact::Const(condition))) => {
                leaves = [true, false].map(|way| condition.as_bool() == Some(way));
            }
            (switch @ Terminator::Switch { .. }, Some(fact)) => {
                let case = fact.constant().and_then(|value| switch.target_for(value));
                self.analysis.blocks[block.index()].case = case;
            }
            _ => {}
        }
        self.analysis.blocks[block.index()].leaves = leaves;
    }

    /// Says whether the statement cannot throw.
    fn statement(&mut self, value: Value, proved: &Proved) -> bool {
        let statement = &self.code[value];
        let mut facts: Facts = (statement.inputs().iter())
            .map(|&operand| self.analysis.fact(self.store, operand, proved))
            .collect();
        if let Some((own_box, ty)) = self.boxes.visit(self.store, self.code, value, &mut facts) {
            self.analysis.statements[own_box.index()].fact = Fact::Type(ty);
        }
        let subjects: SmallVec<[Option<Operand>; 4]> = (statement.inputs().iter())
            .map(|&operand| operand.as_const().is_none().then_some(operand))
            .collect();
        let is_call = matches!(statement.op, Op::Call | Op::Apply);
        let state = if is_call && !self.outline.is_cold[value.index()] {
            self.call(value, facts, &subjects)
        } else {
            let outcome = self.operation(statement, &facts, &subjects);
            let first = facts.first().and_then(Fact::constant);
            let writes = effect(self.inference.host, statement.op, first) == Effect::Writes;
            let is_removable = outcome.is_safe && !writes && !statement.has_bundles();
            self.analysis.statements[value.index()] =
                StatementState { fact: outcome.fact, is_removable, resolution: None };
            return outcome.is_safe && !statement.has_bundles();
        };
        let is_safe = state.is_removable;
        self.analysis.statements[value.index()] = state;
        is_safe
    }

    fn operation(
        &mut self,
        statement: &Statement,
        facts: &[Fact],
        subjects: &[Option<Operand>],
    ) -> Outcome {
        match statement.op {
            Op::ReturnType => self.inference.return_type(&facts[0], &facts[1]),
            op => self.inference.operation(op, facts, subjects, self.statics),
        }
    }

    fn call(&mut self, value: Value, facts: Facts, subjects: &[Option<Operand>]) -> StatementState {
        let earlier = &self.analysis.statements[value.index()];
        if earlier.resolution.as_ref().is_some_and(|resolution| resolution.inputs == facts) {
            return earlier.clone();
        }
        let is_used = self.outline.use_counts[value.index()] > 0;
        let mut resolution = match self.code[value].op {
            Op::Apply => self.inference.apply(&facts, is_used),
            _ => self.inference.call(&facts, subjects, is_used),
        };
        resolution.inputs = facts;
        resolution.is_removable &= !self.code[value].has_bundles();
        // A dynamic callee can take over the frame only of a function that gives a boxed value.
        let mut cases = resolution.cases.iter();
        if self.code[value].is_tail && cases.any(|case| matches!(case.target, Target::Dynamic)) {
            resolution.result = Fact::ANY;
        }
        StatementState {
            fact: resolution.result.clone(),
            is_removable: resolution.is_removable,
            resolution: Some(Rc::new(resolution)),
        }
    }
}

impl Inference<'_> {
    /// A statement that is no call, in a method with these static parameters.
    pub(super) fn operation(
        &self,
        op: Op,
        facts: &[Fact],
        subjects: &[Option<Operand>],
        statics: &[Option<Const>],
    ) -> Outcome {
        match (op, facts) {
            (Op::StaticParameter, [number]) => {
                let known = static_position(number.constant()).and_then(|at| *statics.get(at)?);
                return Outcome::safe(known.map_or(Fact::ANY, Fact::Const));
            }
            (
                Op::GetGlobal | Op::SetGlobal | Op::IsDefinedGlobal | Op::BindingType,
                [Fact::Const(Const::Module(module)), Fact::Const(Const::Symbol(name)), ..],
            ) => {
                // Loading a name of the library binds it, which would end a reader's world.
                self.host.global(*module, *name);
                if let Some(reader) = self.dependent() {
                    self.program.add_global_reader(*module, *name, reader);
                }
            }
            _ => {}
        }
        super::transfer(self.host, op, facts, subjects)
    }
}

fn proved_on_both(store: &Store, ours: &Proved, theirs: &Proved) -> Proved {
    let both = ours.iter().filter_map(|&(subject, ty)| {
        let &(_, other) = theirs.iter().find(|(other, _)| *other == subject)?;
        Some((subject, join_types(store, ty, other)))
    });
    both.collect()
}
