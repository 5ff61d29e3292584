//! Writes what inference found as typed IRCode.
//!
//! Dead blocks go, constants take the place of values, and a π marks each use at a narrowed type.
//! A resolved call becomes an `invoke` or its callee's few statements; one that is split becomes a
//! chain of `isa` tests.

use hashbrown::HashMap;
use smallvec::SmallVec;

use super::body::{Analysis, Proved};
use super::calls::{Case, Resolution, Target};
use super::fact::{Fact, Facts};
use super::outline::static_position;
use super::{effect, transfer};
use crate::code::{
    Block, IRCode, InlinedCall, Location, Operand, Operands, Statement, Terminator, Value,
};
use crate::constant::Const;
use crate::fast_math::FastMath;
use crate::graph::Graph;
use crate::host::Host;
use crate::opcode::{Effect, Op};
use crate::program::{InstanceData, Method};
use crate::types::{Store, Type};

pub(crate) fn annotate(host: &dyn Host, instance: &InstanceData, analysis: &Analysis) -> IRCode {
    let (store, source) = (host.store(), &instance.method.code);
    let outline = instance.method.outline.get().expect("it has been inferred");
    let mut code = IRCode::new(source.name, 0, source.location);
    code.parameters = instance.parameter_types().to_vec();
    code.return_type = instance.return_type(store);
    code.inlining = source.inlining;
    code.inlined = source.inlined.clone();
    let mut writer = Writer {
        host,
        store,
        source,
        analysis,
        is_cold: &outline.is_cold,
        code,
        values: vec![None; source.statements.len()],
        blocks: vec![None; source.blocks.len()],
        current: None,
        handler: None,
        location: source.location,
        marks: Marks::default(),
    };
    writer.blocks[0] = Some(Block::ENTRY);
    for &block in outline.graph.order() {
        if analysis.blocks[block.index()].is_live {
            writer.block(block);
        }
    }
    let graph = Graph::new(&writer.code);
    writer.code.clear_unreachable(&graph);
    writer.code
}

/// What an edge brings to the φ nodes of its target.
struct Edge {
    target: Block,
    inputs: SmallVec<[(Value, Operand); 4]>,
}

/// What a statement of the source hands on to those that are written for it.
#[derive(Default)]
struct Marks {
    fast_math: FastMath,
    is_tail: bool,
    bundled: Operands,
}

struct Writer<'a> {
    host: &'a dyn Host,
    store: &'a Store,
    source: &'a IRCode,
    analysis: &'a Analysis,
    is_cold: &'a [bool],
    code: IRCode,
    values: Vec<Option<Operand>>,
    blocks: Vec<Option<Block>>,
    /// `None` after a statement that never completes.
    current: Option<Block>,
    /// Where the statements that are being written go if they throw.
    handler: Option<Edge>,
    location: Location,
    marks: Marks,
}

impl Writer<'_> {
    fn block(&mut self, block: Block) {
        let (data, state) = (&self.source[block], &self.analysis.blocks[block.index()]);
        self.current = Some(self.block_for(block));
        for (position, &value) in data.statements.iter().enumerate() {
            if self.source[value].op == Op::Phi {
                continue;
            }
            self.location = self.source[value].location;
            if let Terminator::Catch { handler, .. } = data.terminator
                && position + 1 == data.statements.len()
            {
                self.handler = self.edge(block, handler);
            }
            self.values[value.index()] = self.statement(value, &state.proved);
            self.handler = None;
            if self.current.is_none() {
                return;
            }
        }
        match data.terminator {
            Terminator::Goto(next) | Terminator::Catch { next, .. } => self.jump(block, next),
            Terminator::Branch { condition, then, otherwise } => {
                let is_live = |to| self.analysis.edge(self.store, self.source, block, to).is_some();
                match (is_live(then), is_live(otherwise)) {
                    (true, true) => self.branch(block, condition, [then, otherwise]),
                    (true, false) => self.jump(block, then),
                    (false, _) => self.jump(block, otherwise),
                }
            }
            Terminator::Switch { .. } => self.switch(block),
            Terminator::Return(operand) => {
                let result = self.operand(operand, &state.proved);
                let result = self.narrow(result, self.code.return_type);
                self.end(Terminator::Return(result));
            }
            Terminator::Unreachable => {}
        }
    }

    fn block_for(&mut self, block: Block) -> Block {
        if let Some(known) = self.blocks[block.index()] {
            return known;
        }
        let new = self.code.add_block();
        self.blocks[block.index()] = Some(new);
        for phi in self.source.phis(block) {
            let fact = &self.analysis.statements[phi.index()].fact;
            if fact.constant().is_none() {
                let statement = Statement::new(Op::Phi, [], self.source[phi].location);
                let value = self.code.add_statement(statement.typed(fact.ty(self.store)));
                self.code[new].statements.push(value);
                self.values[phi.index()] = Some(value.into());
            }
        }
        new
    }

    /// Computes, in the current block, what an edge of the source brings.
    fn edge(&mut self, from: Block, to: Block) -> Option<Edge> {
        let proved = self.analysis.edge(self.store, self.source, from, to)?;
        let target = self.block_for(to);
        let mut inputs = SmallVec::new();
        for phi in self.source.phis(to) {
            if let Some(Operand::Value(new)) = self.values[phi.index()] {
                let input = self.source[phi].incoming_from(from).expect("a φ names every edge");
                let input = self.operand(input, &proved);
                inputs.push((new, self.narrow(input, self.code[new].ty)));
            }
        }
        Some(Edge { target, inputs })
    }

    fn connect(code: &mut IRCode, from: Block, edge: &Edge) {
        edge.inputs.iter().for_each(|&(phi, input)| code[phi].push_incoming(from, input));
    }

    fn jump(&mut self, from: Block, to: Block) {
        if let (Some(edge), Some(current)) = (self.edge(from, to), self.current) {
            Self::connect(&mut self.code, current, &edge);
            self.end(Terminator::Goto(edge.target));
        }
    }

    fn branch(&mut self, from: Block, condition: Operand, targets: [Block; 2]) {
        let condition = self.operand(condition, &self.analysis.blocks[from.index()].proved);
        let current = self.current;
        let [then, otherwise] = targets.map(|to| self.edge_block(from, to));
        self.current = current;
        self.end(Terminator::Branch { condition, then, otherwise });
    }

    fn switch(&mut self, from: Block) {
        let state = &self.analysis.blocks[from.index()];
        if let Some(only) = state.case {
            return self.jump(from, only);
        }
        let (mut switch, current) = (self.source[from].terminator.clone(), self.current);
        switch.operand_mut().into_iter().for_each(|it| *it = self.operand(*it, &state.proved));
        let mut written = HashMap::new();
        for to in switch.successors_mut() {
            *to = *written.entry(*to).or_insert_with(|| self.edge_block(from, *to));
        }
        self.current = current;
        self.end(switch);
    }

    /// Where one of several edges from a block goes.
    fn edge_block(&mut self, from: Block, to: Block) -> Block {
        if self.source.phis(to).next().is_none() {
            return self.block_for(to);
        }
        // The inputs of its φ nodes may be narrowed on this edge alone.
        let between = self.code.add_block();
        self.current = Some(between);
        self.jump(from, to);
        between
    }

    fn end(&mut self, terminator: Terminator) {
        if let Some(block) = self.current.take() {
            self.code[block].terminator = terminator;
        }
    }

    fn operand(&mut self, operand: Operand, proved: &Proved) -> Operand {
        let fact = self.analysis.fact(self.store, operand, proved);
        let new = match (fact.constant(), operand) {
            (Some(constant), _) => return constant.into(),
            (_, Operand::Value(value)) => match self.values[value.index()] {
                Some(new) => new,
                // A spliced statement turned out never to complete, so this block is cut off.
                None => return Const::UNDEF.into(),
            },
            _ => operand,
        };
        self.narrow(new, fact.ty(self.store))
    }

    /// An operand that is known to be a `ty`, as one.
    fn narrow(&mut self, operand: Operand, ty: Type) -> Operand {
        let known = self.code.type_of(operand, self.store);
        if known == ty || self.store.is_subtype(known, ty) {
            return operand;
        }
        match self.store.singleton(ty) {
            Some(only) => only.into(),
            None => self.push(Op::Pi, [operand].into_iter().collect(), ty).into(),
        }
    }

    fn push(&mut self, op: Op, operands: Operands, ty: Type) -> Value {
        let mut statement =
            Statement { operands, ..Statement::new(op, [], self.location).typed(ty) };
        if op.is_call() {
            statement.operands.extend_from_slice(&self.marks.bundled);
            statement.bundled = self.marks.bundled.len() as u16;
            statement.is_tail = self.marks.is_tail && matches!(op, Op::Call | Op::Invoke);
        }
        if op.is_call() || op.is_float_arithmetic() {
            statement.fast_math = self.marks.fast_math;
        }
        match self.current {
            Some(block) => self.code.push(block, statement),
            None => self.code.add_statement(statement),
        }
    }

    /// Writes a statement that may throw.
    fn push_checked(&mut self, op: Op, operands: Operands, ty: Type) -> Value {
        let value = self.push(op, operands, ty);
        if let (Some(edge), Some(block)) = (&self.handler, self.current) {
            let next = self.code.add_block();
            self.code[block].terminator = Terminator::Catch { next, handler: edge.target };
            Self::connect(&mut self.code, block, edge);
            self.current = Some(next);
        }
        if ty == Type::BOTTOM {
            self.current = None;
        } else if self.code[value].is_tail {
            self.end(Terminator::Return(value.into()));
        }
        value
    }

    fn statement(&mut self, value: Value, proved: &Proved) -> Option<Operand> {
        let (statement, state) = (&self.source[value], &self.analysis.statements[value.index()]);
        if state.is_removable && state.fact.constant().is_some() {
            return None;
        }
        let mut operands: Operands =
            statement.operands.iter().map(|&it| self.operand(it, proved)).collect();
        let bundled = operands.drain(statement.inputs().len()..).collect();
        self.marks = Marks { fast_math: statement.fast_math, is_tail: statement.is_tail, bundled };
        let ty = state.fact.ty(self.store);
        // Inference may have narrowed a box.
        if statement.op == Op::New && operands[0].as_const().is_some() && self.store.is_concrete(ty)
        {
            operands[0] = Const::Type(ty).into();
        }
        let result = match &state.resolution {
            Some(resolution) if !resolution.cases.is_empty() => self.call(resolution, operands, ty),
            _ if state.is_removable => self.push(statement.op, operands, ty).into(),
            _ => {
                let new = self.push_checked(statement.op, operands, ty);
                self.code[new].cold = self.is_cold[value.index()];
                new.into()
            }
        };
        if ty == Type::BOTTOM {
            self.current = None;
        }
        Some(result)
    }

    /// Writes an operation that the source does not have, working out its type here.
    fn derived(&mut self, op: Op, operands: Operands) -> Operand {
        let facts: Facts = operands.iter().map(|&it| self.code.fact(it, self.store)).collect();
        let outcome = transfer(self.host, op, &facts, &[]);
        let writes =
            effect(self.host, op, operands.first().and_then(|it| it.as_const())) == Effect::Writes;
        let ty = outcome.fact.ty(self.store);
        match outcome.fact.constant() {
            Some(constant) if outcome.is_safe && !writes => constant.into(),
            _ if outcome.is_safe => self.push(op, operands, ty).into(),
            _ => self.push_checked(op, operands, ty).into(),
        }
    }

    fn call(&mut self, resolution: &Resolution, mut arguments: Operands, ty: Type) -> Operand {
        if resolution.is_spread {
            let groups: Operands = arguments.drain(1..).collect();
            for (group, fact) in groups.into_iter().zip(&resolution.inputs[1..]) {
                let elements = fact.elements(self.store).expect("its length is known");
                for (position, element) in elements.iter().enumerate() {
                    let field = Const::int(position as i64 + 1).into();
                    arguments.push(match element.constant() {
                        Some(constant) => constant.into(),
                        None => {
                            let operands = [group, field].into_iter().collect();
                            self.push(Op::GetField, operands, element.ty(self.store)).into()
                        }
                    });
                }
            }
        }
        let (last, tested) = resolution.cases.split_last().expect("there is a case");
        if tested.is_empty() {
            return self.case(last, &arguments);
        }
        let merge = self.code.add_block();
        let mut phi = Statement::new(Op::Phi, [], self.location).typed(ty);
        for (position, case) in resolution.cases.iter().enumerate() {
            let next = (position < tested.len()).then(|| self.test(case, &arguments));
            let result = self.case(case, &arguments);
            let result = self.narrow(result, ty);
            if let Some(block) = self.current.filter(|_| !case.result.is_bottom()) {
                phi.push_incoming(block, result);
                self.end(Terminator::Goto(merge));
            }
            self.current = next;
        }
        self.current = (!phi.sources.is_empty()).then_some(merge);
        self.code.push(merge, phi).into()
    }

    /// Goes on where the arguments have the case's types. Gives the block for where they have not.
    fn test(&mut self, case: &Case, arguments: &[Operand]) -> Block {
        let otherwise = self.code.add_block();
        for (&argument, &ty) in arguments.iter().zip(&case.types) {
            if !self.store.is_subtype(self.code.type_of(argument, self.store), ty) {
                let operands = [argument, Const::Type(ty).into()].into_iter().collect();
                let condition = self.push(Op::Isa, operands, Type::BOOL).into();
                let then = self.code.add_block();
                self.end(Terminator::Branch { condition, then, otherwise });
                self.current = Some(then);
            }
        }
        otherwise
    }

    fn case(&mut self, case: &Case, arguments: &[Operand]) -> Operand {
        let arguments: Operands =
            arguments.iter().zip(&case.types).map(|(&it, &ty)| self.narrow(it, ty)).collect();
        let ty = case.result.ty(self.store);
        match &case.target {
            Target::Transparent(..) if !self.marks.bundled.is_empty() => {
                self.push_checked(Op::Call, arguments, ty).into()
            }
            Target::Dynamic => {
                let value = self.push_checked(Op::Call, arguments, ty);
                self.code[value].cold = ty == Type::BOTTOM;
                value.into()
            }
            Target::Instance(instance) => {
                let callee = self.host.program().instance(*instance);
                let mut operands = self.gather(&callee.method, arguments);
                for (operand, &ty) in operands.iter_mut().zip(callee.parameter_types()) {
                    *operand = self.narrow(*operand, ty);
                }
                operands.insert(0, Const::Instance(*instance).into());
                self.push_checked(Op::Invoke, operands, ty).into()
            }
            Target::Transparent(method, statics) => self.splice(method, statics, arguments),
        }
    }

    fn gather(&mut self, method: &Method, mut arguments: Operands) -> Operands {
        if method.is_variadic {
            let rest = arguments.drain(method.code.parameters.len() - 1..).collect();
            arguments.push(self.derived(Op::Tuple, rest));
        }
        arguments
    }

    fn splice(
        &mut self,
        method: &Method,
        statics: &[Option<Const>],
        arguments: Operands,
    ) -> Operand {
        let (body, call) = (&method.code, self.location);
        let fast_math = self.marks.fast_math;
        let handed_on = self.code.fast_math_handed_on(fast_math, &arguments, self.store);
        let parameters = self.gather(method, arguments);
        self.code.inlined.push(InlinedCall { callee: body.name, call });
        let inlined = self.code.inlined.len() as u32;
        let mut values: Operands = SmallVec::from_elem(Const::UNDEF.into(), body.statements.len());
        let translate = |values: &Operands, operand| match operand {
            Operand::Value(value) => values[value.index()],
            Operand::Argument(index) => parameters[index as usize],
            constant => constant,
        };
        for &value in &body[Block::ENTRY].statements {
            let statement = &body[value];
            self.location = Location { inlined, ..statement.location };
            self.marks.fast_math = handed_on | statement.fast_math;
            values[value.index()] = if statement.op == Op::StaticParameter {
                let position = static_position(statement.operands[0].as_const());
                position.and_then(|at| *statics.get(at)?).unwrap_or(Const::UNDEF).into()
            } else {
                let operands =
                    statement.operands.iter().map(|&it| translate(&values, it)).collect();
                self.derived(statement.op, operands)
            };
        }
        (self.location, self.marks.fast_math) = (call, fast_math);
        translate(&values, body[Block::ENTRY].terminator.operand().expect("it returns"))
    }
}

impl IRCode {
    /// What the code's types say of an operand.
    pub(crate) fn fact(&self, operand: Operand, store: &Store) -> Fact {
        match operand {
            Operand::Const(constant) => Fact::Const(constant),
            _ => Fact::of(store, self.type_of(operand, store)),
        }
    }
}
