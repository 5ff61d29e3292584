//! The function being written: its statements, blocks and edges.

use hashbrown::HashMap;
use philia_ir::ssa::{SsaBuilder, Variable};
use philia_ir::{Block, Const, IRCode, Module, Op, Operand, Statement, Terminator, Type};

use super::closures::ClosureId;
use super::exceptions::Enclosure;
use super::flow::Flow;
use super::scopes::LocalId;
use super::{Lowerer, int};

/// How a function reaches the locals of the code around it.
pub enum Environment {
    /// A thunk sees none.
    Closed,
    /// They are the fields of `object`.
    Closure { closure: ClosureId, object: Operand },
    /// A global method has them as static parameters, after `statics` of its own.
    Method { statics: usize, captures: Vec<LocalId> },
}

/// The edges that lead to a block that is yet to be entered.
struct Arrival {
    flow: Flow,
    latest_edge: usize,
}

pub struct Frame {
    pub ssa: SsaBuilder,
    pub environment: Environment,
    pub flow: Flow,
    arrivals: HashMap<Block, Arrival>,
    edge_count: usize,
    /// Each assignment to an unboxed local, in order.
    pub assignments: Vec<LocalId>,
    /// Where a throwing statement goes.
    pub handler: Option<Block>,
    /// What a jump out of the present place must pass, innermost last.
    pub enclosures: Vec<Enclosure>,
    pub return_type: Option<Operand>,
}

impl Frame {
    pub fn new(code: IRCode, environment: Environment) -> Frame {
        Frame {
            ssa: SsaBuilder::new(code),
            environment,
            flow: Flow::default(),
            arrivals: HashMap::new(),
            edge_count: 0,
            assignments: Vec::new(),
            handler: None,
            enclosures: Vec::new(),
            return_type: None,
        }
    }

    pub fn is_reachable(&self) -> bool {
        self.ssa.current().is_some()
    }

    pub fn terminate(&mut self, terminator: Terminator) {
        if !self.is_reachable() {
            return;
        }
        self.edge_count += 1;
        for successor in terminator.successors() {
            let none = || Arrival { flow: Flow::default(), latest_edge: 0 };
            let arrival = self.arrivals.entry(successor).or_insert_with(none);
            arrival.flow.merge(&self.flow);
            arrival.latest_edge = self.edge_count;
        }
        self.ssa.terminate(terminator);
    }
}

/// A block where several paths meet, each with a value.
#[derive(Clone, Copy)]
pub struct Join {
    block: Block,
    result: Variable,
}

/// A loop's header, with how much had been written when it was entered.
pub struct Header {
    block: Block,
    edge_count: usize,
    assignment_count: usize,
    first_local: LocalId,
}

fn may_throw(op: Op) -> bool {
    use Op::*;
    !matches!(
        op,
        Tuple
            | MayReorder
            | Egal
            | TypeOf
            | StaticParameter
            | Caught
            | CurrentException
            | RestoreException
    )
}

fn gives_bool(op: Op) -> bool {
    use Op::*;
    matches!(op, Egal | Isa | IsSubtype | IsDefined | IsDefinedGlobal | Condition)
        || matches!(op, EqInt | NeInt | SltInt | SleInt | UltInt | UleInt)
        || matches!(op, EqFloat | NeFloat | LtFloat | LeFloat)
}

pub fn builtin(ty: Type) -> Operand {
    Const::Type(ty).into()
}

impl Lowerer<'_> {
    pub(super) fn emit(&mut self, op: Op, operands: impl IntoIterator<Item = Operand>) -> Operand {
        let statement = Statement::new(op, operands, self.context.location(self.span));
        let value = self.frame.ssa.push(statement);
        if let Some(handler) = self.frame.handler.filter(|_| may_throw(op)) {
            let next = self.add_block();
            self.frame.terminate(Terminator::Catch { next, handler });
            self.enter(next);
        }
        value
    }

    /// Ends the path with `throw` or `rethrow`.
    pub(super) fn raise(&mut self, op: Op, exception: Operand) {
        self.emit(op, [exception]);
        self.frame.terminate(Terminator::Unreachable);
    }

    pub(super) fn symbol(&self, name: &str) -> Operand {
        Const::Symbol(self.context.store.symbol(name)).into()
    }

    pub(super) fn module(&self) -> Operand {
        Const::Module(self.context.module).into()
    }

    pub(super) fn global(&mut self, name: &str) -> Operand {
        self.emit(Op::GetGlobal, [self.module(), self.symbol(name)])
    }

    pub(super) fn base(&mut self, name: &str) -> Operand {
        self.emit(Op::GetGlobal, [Const::Module(Module::BASE).into(), self.symbol(name)])
    }

    /// `op(first, rest...)`
    pub(super) fn emit_after(
        &mut self,
        op: Op,
        first: Operand,
        rest: impl IntoIterator<Item = Operand>,
    ) -> Operand {
        self.emit(op, std::iter::once(first).chain(rest))
    }

    pub(super) fn call_base(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Operand>,
    ) -> Operand {
        let callee = self.base(name);
        self.emit_after(Op::Call, callee, arguments)
    }

    pub(super) fn native(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = Operand>,
    ) -> Operand {
        self.emit_after(Op::Native, self.symbol(name), arguments)
    }

    /// The field at `position`, from 1.
    pub(super) fn field(&mut self, object: Operand, position: usize) -> Operand {
        self.emit(Op::GetField, [object, int(position)])
    }

    pub(super) fn symbol_tuple<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> Operand {
        let symbols: Vec<_> = names.into_iter().map(|name| self.symbol(name)).collect();
        self.emit(Op::Tuple, symbols)
    }

    pub(super) fn add_block(&mut self) -> Block {
        self.frame.ssa.add_block()
    }

    pub(super) fn enter(&mut self, block: Block) {
        self.frame.ssa.enter(block);
        self.frame.flow = self.frame.arrivals.remove(&block).map(|at| at.flow).unwrap_or_default();
    }

    pub(super) fn goto(&mut self, target: Block) {
        self.frame.terminate(Terminator::Goto(target));
    }

    pub(super) fn continue_in(&mut self, block: Block) {
        self.goto(block);
        self.enter(block);
    }

    /// Branches on a value, which is checked to be a `Bool`.
    pub(super) fn branch(&mut self, value: Operand, then: Block, otherwise: Block) {
        if let Some(known) = value.as_const().and_then(Const::as_bool) {
            return self.goto(if known { then } else { otherwise });
        }
        let code = self.frame.ssa.code_mut();
        let is_bool = value.as_value().is_some_and(|value| gives_bool(code[value].op));
        let condition = if is_bool { value } else { self.emit(Op::Condition, [value]) };
        self.frame.terminate(Terminator::Branch { condition, then, otherwise });
    }

    /// Goes on where `value` holds, and gives the block for where it does not.
    pub(super) fn split_on(&mut self, value: Operand) -> Block {
        let (then, otherwise) = (self.add_block(), self.add_block());
        self.branch(value, then, otherwise);
        self.enter(then);
        otherwise
    }

    pub(super) fn add_join(&mut self) -> Join {
        Join { block: self.add_block(), result: self.frame.ssa.add_variable() }
    }

    pub(super) fn arrive(&mut self, join: Join, value: Operand) {
        self.frame.ssa.write(join.result, value);
        self.goto(join.block);
    }

    /// Arrives last, and goes on with the merged value.
    pub(super) fn merge(&mut self, join: Join, value: Operand) -> Operand {
        self.arrive(join, value);
        self.enter(join.block);
        self.frame.ssa.read(join.result)
    }

    pub(super) fn begin_loop(&mut self) -> Header {
        let block = self.add_block();
        self.goto(block);
        self.frame.arrivals.remove(&block);
        self.frame.ssa.enter_loop(block);
        Header {
            block,
            edge_count: self.frame.edge_count,
            assignment_count: self.frame.assignments.len(),
            first_local: LocalId(self.locals.len()),
        }
    }

    /// Adds the back edge. What is captured here is then captured throughout the loop, and on
    /// every edge that has left it.
    pub(super) fn end_loop(&mut self, header: Header) {
        if self.frame.is_reachable() {
            let Frame { flow: Flow { captured, .. }, assignments, arrivals, .. } = &mut self.frame;
            for &local in &assignments[header.assignment_count..] {
                if local < header.first_local && captured.contains(local) {
                    self.lessons.boxed.insert(self.locals[local.0].key.clone());
                }
            }
            for exit in arrivals.values_mut().filter(|at| at.latest_edge > header.edge_count) {
                exit.flow.captured.add_all(captured);
            }
        }
        self.frame.ssa.terminate(Terminator::Goto(header.block));
        self.frame.ssa.seal(header.block);
    }

    /// Sets the present function aside and starts another.
    pub(super) fn push_frame(&mut self, name: &str, parameters: usize, environment: Environment) {
        let location = self.context.location(self.span);
        let code = IRCode::new(self.context.store.symbol(name), parameters, location);
        self.outer_frames.push(std::mem::replace(&mut self.frame, Frame::new(code, environment)));
    }

    pub(super) fn pop_frame(&mut self) -> Frame {
        let outer = self.outer_frames.pop().expect("a frame was pushed");
        std::mem::replace(&mut self.frame, outer)
    }

    /// How many functions lie around the present place.
    pub(super) fn depth(&self) -> usize {
        self.outer_frames.len()
    }
}
