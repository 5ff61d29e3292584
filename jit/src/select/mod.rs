//! Instruction selection: from typed IRCode to machine IR.
//!
//! Each value becomes the leaves of its type's shape. A statement whose operands have types that
//! allow it becomes inline instructions. Any other, and the error of any check, is left to the
//! runtime's generic form of the opcode, so no boxing or exception is ever built in line.

mod arithmetic;
mod arrays;
mod atomics;
mod builder;
mod call_sites;
mod calls;
mod contraction;
mod convert;
mod division;
mod globals;
mod new_arrays;
mod objects;
mod slots;
mod switches;
mod type_checks;

use builder::{Builder, Part, Parts, Test};
use philia_ir::{
    Block, Const, Family, Graph, IRCode, Instance, Location, Op, Operand, Statement, Terminator,
    Type, Value,
};

use crate::machine::OVERFLOW_WORDS;
use crate::machine::ir::{self as machine, Inst, Scalar, Site};
use crate::runtime::Runtime;
use crate::runtime::entries::Fallback;
use crate::runtime::layout::{Form, Shape};

/// How a function takes its arguments and gives its result.
#[derive(Clone, Copy, PartialEq)]
pub enum Convention {
    /// By their leaves.
    Unboxed(Instance),
    /// A pointer to an array of objects, and an object.
    Boxed,
    /// As `Boxed`, but a number is its bits in a word, and not an object.
    Words,
}

pub struct Selected {
    pub function: machine::Function,
    /// By site.
    pub locations: Vec<Location>,
    #[expect(clippy::vec_box, reason = "the code holds their addresses")]
    pub fallbacks: Vec<Box<Fallback>>,
}

/// With `is_listed`, the instructions tell which statement they come from.
pub fn select(
    runtime: &Runtime,
    code: &IRCode,
    convention: Convention,
    is_listed: bool,
) -> Result<Selected, String> {
    let graph = Graph::new(code);
    let mut selector = Selector {
        runtime,
        code,
        convention,
        graph: &graph,
        out: Builder::new(),
        arguments: Vec::new(),
        values: vec![Parts::new(); code.statements.len()],
        tests: vec![None; code.statements.len()],
        blocks: vec![None; code.blocks.len()],
        statement: Value::from_index(0),
        handler: None,
        locations: vec![code.location],
        fallbacks: Vec::new(),
        is_past_limit: false,
        has_loops: graph.order().iter().any(|&block| graph.is_loop_header(block)),
        is_listed,
    };
    selector.reserve_slots();
    selector.receive_arguments();
    selector.blocks[0] = Some(selector.out.current());
    graph.order().iter().for_each(|&block| selector.block(block));
    if selector.is_past_limit {
        return Err(format!("a call has more than {OVERFLOW_WORDS} arguments"));
    }
    let Selector { out, locations, fallbacks, .. } = selector;
    Ok(Selected { function: out.finish(Site(0)), locations, fallbacks })
}

struct Selector<'a> {
    runtime: &'a Runtime,
    code: &'a IRCode,
    convention: Convention,
    graph: &'a Graph,
    out: Builder,
    arguments: Vec<Parts>,
    values: Vec<Parts>,
    /// For a `Bool`, the comparison that gives it, which a branch can repeat for free.
    tests: Vec<Option<Test>>,
    blocks: Vec<Option<machine::Block>>,
    /// The statement that is being selected, and the block to go to if it throws.
    statement: Value,
    handler: Option<machine::Block>,
    locations: Vec<Location>,
    #[expect(clippy::vec_box, reason = "the code holds their addresses")]
    fallbacks: Vec<Box<Fallback>>,
    is_past_limit: bool,
    has_loops: bool,
    is_listed: bool,
}

impl<'a> Selector<'a> {
    fn block(&mut self, block: Block) {
        let data = &self.code[block];
        let start = self.block_for(block);
        self.out.switch_to(start);
        if self.graph.is_loop_header(block) {
            self.out.push(Inst::Poll { site: Site(0) });
        }
        for (position, &value) in data.statements.iter().enumerate() {
            if self.code[value].op == Op::Phi {
                continue;
            }
            if let Terminator::Catch { handler, .. } = data.terminator
                && position + 1 == data.statements.len()
            {
                self.handler = Some(self.edge_block(block, handler, true));
            }
            self.statement = value;
            if self.is_listed {
                let site = self.site();
                self.out.push(Inst::Position { site });
            }
            self.values[value.index()] = self.select_statement(&self.code[value]);
            self.keep_bundles_alive(&self.code[value]);
            self.handler = None;
            if self.code[value].ty == Type::BOTTOM {
                self.out.cut_off();
            }
        }
        match data.terminator {
            Terminator::Goto(next) | Terminator::Catch { next, .. } => self.jump(block, next),
            Terminator::Branch { condition, then, otherwise } => {
                let test = self.test(condition);
                let [then, otherwise] =
                    [then, otherwise].map(|to| self.edge_block(block, to, false));
                self.out.branch(test, then, otherwise);
            }
            Terminator::Switch { value, ref cases, default } => {
                self.switch_on(block, value, cases, default);
            }
            Terminator::Return(result) => {
                let shape = match self.convention {
                    Convention::Unboxed(_) => self.held(self.code.return_type),
                    Convention::Boxed => self.boxed(Type::ANY),
                    Convention::Words => self.as_word(self.code.return_type),
                };
                let mut parts = self.operand_as(result, shape);
                let shape = if self.convention == Convention::Words {
                    parts[0] = self.out.bits_of(parts[0], shape.leaves[0].scalar);
                    self.held(Type::INT64)
                } else {
                    shape
                };
                let registers = self.out.registers(&parts, shape);
                self.out.end(machine::Terminator::Return(registers));
            }
            Terminator::Unreachable => self.out.end(machine::Terminator::Unreachable),
            ref other => unreachable!("{other:?} has no instructions"),
        }
    }

    fn block_for(&mut self, block: Block) -> machine::Block {
        if let Some(known) = self.blocks[block.index()] {
            return known;
        }
        let data = &self.code[block];
        let starts_handler = data.statements.iter().any(|&value| self.code[value].op == Op::Caught);
        let new = self.out.add_block(starts_handler || data.terminator == Terminator::Unreachable);
        for phi in self.code.phis(block) {
            self.values[phi.index()] = self.out.add_parameters(new, self.held(self.code[phi].ty));
        }
        self.blocks[block.index()] = Some(new);
        new
    }

    /// A block without parameters that takes an edge.
    fn edge_block(&mut self, from: Block, to: Block, is_cold: bool) -> machine::Block {
        if self.code.phis(to).next().is_none() {
            return self.block_for(to);
        }
        let (current, between) = (self.out.current(), self.out.add_block(is_cold));
        self.out.switch_to(between);
        self.jump(from, to);
        self.out.switch_to(current);
        between
    }

    fn jump(&mut self, from: Block, to: Block) {
        let target = self.block_for(to);
        let mut arguments = machine::Registers::new();
        for phi in self.code.phis(to) {
            let shape = self.held(self.code[phi].ty);
            let input = self.code[phi].incoming_from(from).expect("a φ names every predecessor");
            let parts = self.operand_as(input, shape);
            arguments.extend(self.out.registers(&parts, shape));
        }
        self.out.end(machine::Terminator::Jump { target, arguments });
    }

    /// Gives the leaves of the result, in the shape of the statement's type.
    fn select_statement(&mut self, statement: &'a Statement) -> Parts {
        let only_throws =
            statement.ty == Type::BOTTOM && !matches!(statement.op, Op::Invoke | Op::Pi);
        let selected = match statement.op.family() {
            Family::Slot => Some(self.slot(statement)),
            _ if only_throws || statement.cold => None,
            Family::Arithmetic => self.arithmetic(statement),
            Family::Ssa | Family::Types => self.check(statement),
            Family::Call => self.call(statement),
            Family::Object => self.object(statement),
            Family::Array => self.array(statement),
            Family::Atomic => self.atomic(statement),
            Family::Global => self.global(statement),
            Family::Exception => self.exception(statement),
            _ => None,
        };
        selected.unwrap_or_else(|| self.fall_back())
    }

    fn held(&self, ty: Type) -> &'a Shape {
        self.runtime.held(ty)
    }

    fn boxed(&self, ty: Type) -> &'a Shape {
        self.runtime.layouts.boxed(ty)
    }

    /// The shape in which Rust takes and gives a value: a number unboxed, all else boxed.
    fn as_word(&self, ty: Type) -> &'a Shape {
        if ty.primitive().is_some() { self.held(ty) } else { self.boxed(ty) }
    }

    /// The shape of the current statement's result.
    fn result_shape(&self) -> &'a Shape {
        self.held(self.code[self.statement].ty)
    }

    fn type_of(&self, operand: Operand) -> Type {
        self.code.type_of(operand, &self.runtime.store)
    }

    fn is_a(&self, operand: Operand, ty: Type) -> bool {
        self.runtime.store.is_subtype(self.type_of(operand), ty)
    }

    /// An operand's leaves, in the shape of its type.
    fn parts(&self, operand: Operand) -> Parts {
        match operand {
            Operand::Value(value) => self.values[value.index()].clone(),
            Operand::Argument(index) => self.arguments[index as usize].clone(),
            Operand::Const(Const::Bits(_, bits)) => Parts::from_slice(&[Part::Imm(bits)]),
            Operand::Const(constant) => {
                self.constant_as(constant, self.held(self.type_of(operand)))
            }
        }
    }

    fn constant_as(&self, constant: Const, shape: &Shape) -> Parts {
        if shape.leaves.is_empty() {
            return Parts::new();
        }
        self.runtime
            .unbox(shape, self.runtime.pinned(constant))
            .into_iter()
            .map(Part::Imm)
            .collect()
    }

    /// An operand that is known to be of the shape's type, in that shape.
    fn operand_as(&mut self, operand: Operand, shape: &Shape) -> Parts {
        let own = self.held(self.type_of(operand));
        match operand {
            Operand::Const(constant)
                if self.is_a(operand, shape.ty)
                    && (own.ty != shape.ty || shape.form == Form::Boxed) =>
            {
                self.constant_as(constant, shape)
            }
            _ => self.convert(self.parts(operand), own, shape),
        }
    }

    /// An operand that has one leaf.
    fn scalar(&self, operand: Operand) -> Part {
        self.parts(operand)[0]
    }

    /// An operand as a pointer to an object.
    fn pointer(&mut self, operand: Operand) -> Part {
        self.operand_as(operand, self.boxed(Type::ANY))[0]
    }

    /// A `Bool` operand, as something to branch on.
    fn test(&mut self, operand: Operand) -> Test {
        if let Some(test) = operand.as_value().and_then(|value| self.tests[value.index()]) {
            return test;
        }
        let bit = self.operand_as(operand, self.held(Type::BOOL))[0];
        self.out.compare(machine::IntTest::Ne, Scalar::I32, bit, Part::Imm(0))
    }

    /// Makes a test the current statement's result.
    fn give_test(&mut self, test: Test) -> Parts {
        self.tests[self.statement.index()] = Some(test);
        let bit = self.out.bit(test);
        self.convert(Parts::from_slice(&[bit]), self.held(Type::BOOL), self.result_shape())
    }

    /// Makes leaves in some shape the current statement's result.
    fn give(&mut self, parts: Parts, shape: &Shape) -> Parts {
        self.convert(parts, shape, self.result_shape())
    }

    fn give_scalar(&mut self, part: Part, ty: Type) -> Parts {
        self.give(Parts::from_slice(&[part]), self.held(ty))
    }

    fn give_operand(&mut self, operand: Operand) -> Parts {
        self.operand_as(operand, self.result_shape())
    }

    fn give_nothing(&mut self) -> Parts {
        self.give_operand(Const::NOTHING.into())
    }

    /// A site at the current statement.
    fn site(&mut self) -> Site {
        let location = self
            .code
            .statements
            .get(self.statement.index())
            .map_or(self.code.location, |it| it.location);
        if self.locations.last() != Some(&location) {
            self.locations.push(location);
        }
        Site(self.locations.len() as u32 - 1)
    }
}
