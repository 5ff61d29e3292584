//! Writes machine IR, keeping constants as immediates for as long as it can.

use philia_ir::Type;
use smallvec::SmallVec;

use crate::machine::ir::{
    Address, Base, BinaryOp, Block, BlockData, Condition, FloatUnaryOp, Function, Inst, IntTest,
    RegClass, Region, Registers, Scalar, Site, Source, Terminator, UnaryOp, VReg, Width,
};
use crate::runtime::layout::Shape;

/// One leaf of a value.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Part {
    Reg(VReg),
    Imm(u64),
}

pub type Parts = SmallVec<[Part; 2]>;

/// A condition, or its opposite.
#[derive(Clone, Copy)]
pub struct Test {
    pub condition: Condition,
    pub holds_if: bool,
}

impl std::ops::Not for Test {
    type Output = Test;

    fn not(self) -> Test {
        Test { holds_if: !self.holds_if, ..self }
    }
}

pub fn width_of(scalar: Scalar) -> Width {
    if scalar.size() == 8 { Width::W64 } else { Width::W32 }
}

pub struct Builder {
    blocks: Vec<BlockData>,
    current: Block,
    register_count: usize,
    scratch_size: u32,
    /// How much of that belongs to stack slots.
    reserved: u32,
}

impl Builder {
    pub fn new() -> Builder {
        let mut builder = Builder {
            blocks: Vec::new(),
            current: Block(0),
            register_count: 0,
            scratch_size: 0,
            reserved: 0,
        };
        builder.add_block(false);
        builder
    }

    pub fn finish(self, entry_site: Site) -> Function {
        let Builder { blocks, register_count, scratch_size, .. } = self;
        Function { blocks, register_count, scratch_size, entry_site }
    }

    pub fn add_block(&mut self, cold: bool) -> Block {
        let (parameters, terminator) = (Registers::new(), Terminator::Unreachable);
        self.blocks.push(BlockData { parameters, insts: Vec::new(), terminator, cold });
        Block(self.blocks.len() as u32 - 1)
    }

    /// A block that is as cold as the current one.
    pub fn add_sibling(&mut self) -> Block {
        self.add_block(self.blocks[self.current.0 as usize].cold)
    }

    pub fn add_parameters(&mut self, block: Block, shape: &Shape) -> Parts {
        let registers = self.fresh_for(shape);
        self.blocks[block.0 as usize].parameters.extend_from_slice(&registers);
        registers.into_iter().map(Part::Reg).collect()
    }

    pub fn current(&self) -> Block {
        self.current
    }

    pub fn switch_to(&mut self, block: Block) {
        self.current = block;
    }

    pub fn push(&mut self, inst: Inst) {
        self.blocks[self.current.0 as usize].insts.push(inst);
    }

    pub fn end(&mut self, terminator: Terminator) {
        self.blocks[self.current.0 as usize].terminator = terminator;
    }

    /// Control ends here. What is written next is in a block that nothing reaches.
    pub fn cut_off(&mut self) {
        self.current = self.add_block(true);
    }

    pub fn branch(&mut self, test: Test, then: Block, otherwise: Block) {
        let (then, otherwise) = if test.holds_if { (then, otherwise) } else { (otherwise, then) };
        self.end(Terminator::Branch { condition: test.condition, then, otherwise });
    }

    /// Goes on where the test holds, and otherwise to `otherwise`.
    pub fn continue_if(&mut self, test: Test, otherwise: Block) {
        let then = self.add_sibling();
        self.branch(test, then, otherwise);
        self.switch_to(then);
    }

    pub fn jump_with(&mut self, target: Block, parts: &[Part], shape: &Shape) {
        let arguments = self.registers(parts, shape);
        self.end(Terminator::Jump { target, arguments });
    }

    /// Space in the frame, good until the next statement.
    pub fn scratch(&mut self, size: u32) -> Address {
        self.scratch_size = self.scratch_size.max(self.reserved + size.next_multiple_of(8));
        Address::of(Base::Scratch, self.reserved as i32)
    }

    /// Space in the frame for the whole function, taken before any `scratch`. Gives its offset.
    pub fn reserve(&mut self, size: u32) -> u32 {
        self.scratch(size);
        std::mem::replace(&mut self.reserved, self.scratch_size)
    }

    pub fn fresh(&mut self, class: RegClass) -> VReg {
        self.register_count += 1;
        // The driver refuses a function with too many registers, whatever they are called.
        VReg::new((self.register_count - 1).min(VReg::MAX - 1), class)
    }

    pub fn fresh_for(&mut self, shape: &Shape) -> Registers {
        shape.leaves.iter().map(|leaf| self.fresh(leaf.scalar.class())).collect()
    }

    /// Writes the instruction that `make` gives for a new register.
    pub fn define(&mut self, class: RegClass, make: impl FnOnce(VReg) -> Inst) -> Part {
        let to = self.fresh(class);
        self.push(make(to));
        Part::Reg(to)
    }

    pub fn register(&mut self, part: Part, class: RegClass) -> VReg {
        match part {
            Part::Reg(register) => register,
            Part::Imm(bits) => {
                let to = self.fresh(class);
                self.push(Inst::Const { to, bits });
                to
            }
        }
    }

    pub fn integer(&mut self, part: Part) -> VReg {
        self.register(part, RegClass::Int)
    }

    pub fn registers(&mut self, parts: &[Part], shape: &Shape) -> Registers {
        parts
            .iter()
            .zip(&shape.leaves)
            .map(|(&part, leaf)| self.register(part, leaf.scalar.class()))
            .collect()
    }

    pub fn binary(&mut self, op: BinaryOp, width: Width, a: Part, b: Part) -> Part {
        use BinaryOp::*;
        let commutes = matches!(op, Add | Mul | And | Or | Xor | SignedMulHigh | UnsignedMulHigh);
        let (a, b) = if commutes && matches!(a, Part::Imm(_)) { (b, a) } else { (a, b) };
        let (op, b) = match b {
            Part::Imm(factor) if op == Mul && factor.is_power_of_two() => {
                (Shl, Part::Imm(factor.trailing_zeros().into()))
            }
            _ => (op, b),
        };
        let (a, b) = (self.integer(a), source(b));
        self.define(RegClass::Int, |to| Inst::Binary { op, width, to, a, b })
    }

    pub fn wide(&mut self, op: BinaryOp, a: Part, b: Part) -> Part {
        match (op, a, b) {
            (BinaryOp::Sub, Part::Imm(a), Part::Imm(b)) => Part::Imm(a.wrapping_sub(b)),
            _ => self.binary(op, Width::W64, a, b),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, width: Width, a: Part) -> Part {
        let a = self.integer(a);
        self.define(RegClass::Int, |to| Inst::Unary { op, width, to, a })
    }

    /// `from` and `to` are the classes of the operand and the result.
    pub fn float_unary(
        &mut self,
        op: FloatUnaryOp,
        width: Width,
        a: Part,
        (from, to): (RegClass, RegClass),
    ) -> Part {
        let a = self.register(a, from);
        self.define(to, |to| Inst::FloatUnary { op, width, to, a })
    }

    /// The bits of any leaf, as an integer.
    pub fn bits_of(&mut self, part: Part, scalar: Scalar) -> Part {
        if scalar.class() == RegClass::Int || matches!(part, Part::Imm(_)) {
            return part;
        }
        self.float_unary(
            FloatUnaryOp::ToBits,
            width_of(scalar),
            part,
            (RegClass::Float, RegClass::Int),
        )
    }

    /// The inverse of `bits_of`.
    pub fn with_bits(&mut self, bits: Part, scalar: Scalar) -> Part {
        if scalar.class() == RegClass::Int || matches!(bits, Part::Imm(_)) {
            return bits;
        }
        self.float_unary(
            FloatUnaryOp::FromBits,
            width_of(scalar),
            bits,
            (RegClass::Int, RegClass::Float),
        )
    }

    pub fn compare(&mut self, test: IntTest, scalar: Scalar, a: Part, b: Part) -> Test {
        let (test, a, b) = match (a, b) {
            (Part::Imm(_), Part::Reg(_)) => (test.mirrored(), b, a),
            _ => (test, a, b),
        };
        let condition =
            Condition::Int { test, width: width_of(scalar), a: self.integer(a), b: source(b) };
        Test { condition, holds_if: true }
    }

    pub fn is_equal(&mut self, a: Part, b: Part) -> Test {
        self.compare(IntTest::Eq, Scalar::I64, a, b)
    }

    pub fn is_below(&mut self, a: Part, b: Part) -> Test {
        self.compare(IntTest::Below, Scalar::I64, a, b)
    }

    pub fn always(&mut self, holds: bool) -> Test {
        self.is_equal(Part::Imm(holds.into()), Part::Imm(1))
    }

    /// 1 or 0.
    pub fn bit(&mut self, test: Test) -> Part {
        let bit = self.define(RegClass::Int, |to| Inst::Set { to, condition: test.condition });
        if test.holds_if { bit } else { self.binary(BinaryOp::Xor, Width::W32, bit, Part::Imm(1)) }
    }

    /// Whether any of the tests holds.
    pub fn any(&mut self, tests: &[Test]) -> Test {
        if let [only] = tests {
            return *only;
        }
        let bits: Parts = tests.iter().map(|&test| self.bit(test)).collect();
        let any = bits.into_iter().reduce(|a, b| self.binary(BinaryOp::Or, Width::W32, a, b));
        self.compare(IntTest::Ne, Scalar::I32, any.unwrap_or(Part::Imm(0)), Part::Imm(0))
    }

    pub fn choose(&mut self, test: Test, class: RegClass, then: Part, otherwise: Part) -> Part {
        let (then, otherwise) = if test.holds_if { (then, otherwise) } else { (otherwise, then) };
        let (then, otherwise) = (self.register(then, class), self.register(otherwise, class));
        self.define(class, |to| Inst::Select { to, condition: test.condition, then, otherwise })
    }

    pub fn address(&mut self, base: Part, offset: u32) -> Address {
        Address::of(Base::Reg(self.integer(base)), offset as i32)
    }

    /// The address of a word of an object of type `ty`.
    pub fn field(&mut self, object: Part, ty: Type, offset: u32) -> Address {
        self.address(object, offset).within(Region::Fields(ty.index() as u32))
    }

    /// The same value, of which more is known from here on.
    pub fn narrowed(&mut self, pointer: Part) -> Part {
        let from = self.integer(pointer);
        self.define(RegClass::Int, |to| Inst::Copy { to, from })
    }

    /// The address of the element at `index`, from 1. `first` has no index.
    pub fn indexed(&mut self, first: Address, index: Part, stride: u32) -> Address {
        let base = Address { offset: first.offset - stride as i32, ..first };
        if let Part::Imm(index) = index
            && let Some(offset) =
                index.checked_mul(stride.into()).filter(|&offset| offset < 1 << 30)
        {
            return base.plus(offset as u32);
        }
        let shift = stride.trailing_zeros().min(3);
        let index = match stride >> shift {
            1 => index,
            factor => self.wide(BinaryOp::Mul, index, Part::Imm(factor.into())),
        };
        Address { index: Some((self.integer(index), shift as u8)), ..base }
    }

    pub fn address_of(&mut self, address: Address) -> Part {
        self.define(RegClass::Int, |to| Inst::AddressOf { to, address })
    }

    pub fn load(&mut self, scalar: Scalar, address: Address) -> Part {
        self.define(scalar.class(), |to| Inst::Load { scalar, to, address })
    }

    pub fn load_word(&mut self, base: Part, offset: u32) -> Part {
        let address = self.address(base, offset);
        self.load(Scalar::I64, address)
    }

    pub fn load_all(&mut self, shape: &Shape, address: Address) -> Parts {
        shape.leaves.iter().map(|leaf| self.load(leaf.scalar, address.plus(leaf.offset))).collect()
    }

    pub fn store(&mut self, scalar: Scalar, part: Part, address: Address) {
        let scalar = match (part, scalar) {
            (Part::Imm(_), Scalar::F32) => Scalar::I32,
            (Part::Imm(_), Scalar::F64) => Scalar::I64,
            _ => scalar,
        };
        self.push(Inst::Store { scalar, from: source(part), address });
    }

    pub fn store_all(&mut self, shape: &Shape, parts: &[Part], address: Address) {
        for (leaf, &part) in shape.leaves.iter().zip(parts) {
            self.store(leaf.scalar, part, address.plus(leaf.offset));
        }
    }
}

fn source(part: Part) -> Source {
    match part {
        Part::Reg(register) => Source::Reg(register),
        Part::Imm(bits) => Source::Imm(bits as i64),
    }
}
