//! What machine IR means, in Rust's own arithmetic. Every call is taken to reverse its arguments.

use crate::machine::ir::*;

fn unsigned(width: Width, value: u64) -> u64 {
    if width == Width::W32 { u64::from(value as u32) } else { value }
}

fn signed(width: Width, value: u64) -> i64 {
    if width == Width::W32 { i64::from(value as i32) } else { value as i64 }
}

/// `None` where the operation is not defined.
pub fn binary(op: BinaryOp, width: Width, a: u64, b: u64) -> Option<u64> {
    macro_rules! at {
        ($unsigned:ty, $signed:ty) => {{
            let (x, y, count) = (a as $unsigned, b as $unsigned, b as u32);
            u64::from(match op {
                BinaryOp::Add => x.wrapping_add(y),
                BinaryOp::Sub => x.wrapping_sub(y),
                BinaryOp::Mul => x.wrapping_mul(y),
                BinaryOp::And => x & y,
                BinaryOp::Or => x | y,
                BinaryOp::Xor => x ^ y,
                BinaryOp::Shl => x.wrapping_shl(count),
                BinaryOp::Lshr => x.wrapping_shr(count),
                BinaryOp::Ashr => (x as $signed).wrapping_shr(count) as $unsigned,
                BinaryOp::SignedDiv => (x as $signed).checked_div(y as $signed)? as $unsigned,
                BinaryOp::SignedRem => (x as $signed).checked_rem(y as $signed)? as $unsigned,
                BinaryOp::UnsignedDiv => x.checked_div(y)?,
                BinaryOp::UnsignedRem => x.checked_rem(y)?,
                BinaryOp::SignedMulHigh | BinaryOp::UnsignedMulHigh => return None,
            })
        }};
    }
    Some(match (width, op) {
        (Width::W32, _) => at!(u32, i32),
        (_, BinaryOp::SignedMulHigh) => {
            ((i128::from(a as i64) * i128::from(b as i64)) >> 64) as u64
        }
        (_, BinaryOp::UnsignedMulHigh) => ((u128::from(a) * u128::from(b)) >> 64) as u64,
        _ => at!(u64, i64),
    })
}

pub fn unary(op: UnaryOp, width: Width, a: u64) -> u64 {
    let (a, spare) = (unsigned(width, a), if width == Width::W32 { 32 } else { 0 });
    let above = |scalar: Scalar| 64 - 8 * scalar.size();
    let result = match op {
        UnaryOp::Neg => a.wrapping_neg(),
        UnaryOp::Not => !a,
        UnaryOp::CountOnes => a.count_ones().into(),
        UnaryOp::LeadingZeros => (a.leading_zeros() - spare).into(),
        UnaryOp::TrailingZeros => a.trailing_zeros().min(64 - spare).into(),
        UnaryOp::SwapBytes => a.swap_bytes() >> spare,
        UnaryOp::SignExtend(from) => ((a << above(from)) as i64 >> above(from)) as u64,
        UnaryOp::ZeroExtend(from) => a << above(from) >> above(from),
    };
    unsigned(width, result)
}

pub fn float(width: Width, bits: u64) -> f64 {
    if width == Width::W32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) }
}

/// A double has enough digits that rounding twice gives what a single operation would.
pub fn bits(width: Width, value: f64) -> u64 {
    if width == Width::W32 { (value as f32).to_bits().into() } else { value.to_bits() }
}

pub fn same_float(width: Width, a: u64, b: u64) -> bool {
    let is_nan = |bits| unsigned(width, bits) == bits && float(width, bits).is_nan();
    a == b || is_nan(a) && is_nan(b)
}

pub fn float_binary(op: FloatBinaryOp, width: Width, a: u64, b: u64) -> u64 {
    let (a, b) = (float(width, a), float(width, b));
    let result = match op {
        FloatBinaryOp::Add => a + b,
        FloatBinaryOp::Sub => a - b,
        FloatBinaryOp::Mul => a * b,
        FloatBinaryOp::Div => a / b,
    };
    bits(width, result)
}

pub fn multiply_add(width: Width, operands: [u64; 3]) -> u64 {
    let [a, b, c] = operands.map(|bits| float(width, bits));
    let single = (a as f32).mul_add(b as f32, c as f32);
    bits(width, if width == Width::W32 { single.into() } else { a.mul_add(b, c) })
}

/// What an atomic operation stores. Only its low bytes count.
pub fn atomic(op: AtomicOp, scalar: Scalar, old: u64, value: u64) -> u64 {
    let signed = |bits| unary(UnaryOp::SignExtend(scalar), Width::W64, bits) as i64;
    let unsigned = |bits| unary(UnaryOp::ZeroExtend(scalar), Width::W64, bits);
    match op {
        AtomicOp::Exchange => value,
        AtomicOp::Add => old.wrapping_add(value),
        AtomicOp::Sub => old.wrapping_sub(value),
        AtomicOp::And => old & value,
        AtomicOp::Nand => !(old & value),
        AtomicOp::Or => old | value,
        AtomicOp::Xor => old ^ value,
        AtomicOp::Max => signed(old).max(signed(value)) as u64,
        AtomicOp::Min => signed(old).min(signed(value)) as u64,
        AtomicOp::UnsignedMax => unsigned(old).max(unsigned(value)),
        AtomicOp::UnsignedMin => unsigned(old).min(unsigned(value)),
    }
}

pub fn float_unary(op: FloatUnaryOp, width: Width, a: u64) -> u64 {
    let x = float(width, a);
    let result = match op {
        FloatUnaryOp::Neg => -x,
        FloatUnaryOp::Abs => x.abs(),
        FloatUnaryOp::Sqrt => x.sqrt(),
        FloatUnaryOp::Floor => x.floor(),
        FloatUnaryOp::Ceil => x.ceil(),
        FloatUnaryOp::Trunc => x.trunc(),
        FloatUnaryOp::Nearest => x.round_ties_even(),
        FloatUnaryOp::Resize => float(if width == Width::W32 { Width::W64 } else { Width::W32 }, a),
        FloatUnaryOp::FromInt if width == Width::W32 => (a as i64 as f32).into(),
        FloatUnaryOp::FromInt => a as i64 as f64,
        FloatUnaryOp::ToInt => return x as i64 as u64,
        FloatUnaryOp::FromBits | FloatUnaryOp::ToBits => return unsigned(width, a),
    };
    bits(width, result)
}

pub fn int_test(test: IntTest, width: Width, a: u64, b: u64) -> bool {
    let (x, y) = (signed(width, a), signed(width, b));
    let (a, b) = (unsigned(width, a), unsigned(width, b));
    match test {
        IntTest::Eq => a == b,
        IntTest::Ne => a != b,
        IntTest::Lt => x < y,
        IntTest::Le => x <= y,
        IntTest::Gt => x > y,
        IntTest::Ge => x >= y,
        IntTest::Below => a < b,
        IntTest::BelowEq => a <= b,
        IntTest::Above => a > b,
        IntTest::AboveEq => a >= b,
    }
}

pub fn float_test(test: FloatTest, width: Width, a: u64, b: u64) -> bool {
    let (a, b) = (float(width, a), float(width, b));
    match test {
        FloatTest::Eq => a == b,
        FloatTest::Ne => a != b,
        FloatTest::Lt => a < b,
        FloatTest::Le => a <= b,
    }
}

/// Runs a function whose argument is the address of `memory`. `None` if it unwinds.
pub fn interpret(function: &Function, memory: &mut [u64]) -> Option<u64> {
    let mut bytes: Vec<u8> = memory.iter().flat_map(|word| word.to_le_bytes()).collect();
    bytes.resize(bytes.len() + function.scratch_size as usize, 0);
    let values = vec![0; function.register_count];
    let mut state = State { values, bytes, scratch: 8 * memory.len() as u64 };
    let result = state.run(function);
    for (word, bytes) in memory.iter_mut().zip(state.bytes.chunks(8)) {
        *word = u64::from_le_bytes(bytes.try_into().unwrap());
    }
    result
}

struct State {
    values: Vec<u64>,
    /// The memory, at address zero, and then the scratch memory.
    bytes: Vec<u8>,
    scratch: u64,
}

impl State {
    fn run(&mut self, function: &Function) -> Option<u64> {
        let mut block = &function.blocks[0];
        loop {
            block.insts.iter().try_for_each(|inst| self.execute(inst))?;
            let next = match &block.terminator {
                Terminator::Jump { target, arguments } => {
                    self.assign(&function.blocks[target.index()].parameters, arguments.iter());
                    target
                }
                Terminator::Branch { condition, then, .. } if self.holds(*condition) => then,
                Terminator::Branch { otherwise, .. } => otherwise,
                Terminator::Catch { call, next, handler } => {
                    self.execute(call).map_or(handler, |()| next)
                }
                Terminator::Switch { value, cases, default } => {
                    let case = cases.iter().find(|case| case.0 as u64 == self.get(*value));
                    case.map_or(default, |case| &case.1)
                }
                Terminator::Table { index, entries, targets } => {
                    &targets[entries[self.get(*index) as usize] as usize]
                }
                Terminator::TailCall { arguments, .. } => {
                    return Some(self.get(*arguments.last()?));
                }
                Terminator::Return(results) => return Some(self.get(results[0])),
                Terminator::Unreachable => unreachable!(),
            };
            block = &function.blocks[next.index()];
        }
    }

    fn execute(&mut self, inst: &Inst) -> Option<()> {
        let value = match *inst {
            Inst::Const { bits, .. } => bits,
            Inst::Copy { from, .. } => self.get(from),
            Inst::Binary { op, width, a, b, .. } => {
                binary(op, width, self.get(a), self.source(b)).unwrap()
            }
            Inst::Unary { op, width, a, .. } => unary(op, width, self.get(a)),
            Inst::FloatBinary { op, width, a, b, .. } => {
                float_binary(op, width, self.get(a), self.get(b))
            }
            Inst::FloatUnary { op, width, a, .. } => float_unary(op, width, self.get(a)),
            Inst::Set { condition, .. } => self.holds(condition).into(),
            Inst::Select { condition, then, otherwise, .. } => {
                self.get(if self.holds(condition) { then } else { otherwise })
            }
            Inst::MultiplyAdd { width, a, b, c, .. } => {
                multiply_add(width, [a, b, c].map(|register| self.get(register)))
            }
            Inst::Load { scalar, address, .. } => self.update(scalar, address, |old| old),
            Inst::AtomicLoad { atomic, .. } => self.update_atomic(atomic, |old| old),
            Inst::AtomicUpdate { op, atomic: place, value, .. } => {
                let value = self.get(value);
                self.update_atomic(place, |old| atomic(op, place.scalar, old, value))
            }
            Inst::CompareAndSwap { atomic, expected, replacement, .. } => {
                let expected =
                    unary(UnaryOp::ZeroExtend(atomic.scalar), Width::W64, self.get(expected));
                let replacement = self.get(replacement);
                self.update_atomic(atomic, |old| if old == expected { replacement } else { old })
            }
            Inst::AddressOf { address, .. } => self.address(address),
            _ => return self.effect(inst),
        };
        self.values[inst.definitions()[0].vreg()] = value;
        Some(())
    }

    fn effect(&mut self, inst: &Inst) -> Option<()> {
        match inst {
            &Inst::Store { scalar, from, address } => {
                let value = self.source(from);
                self.update(scalar, address, |_| value);
            }
            &Inst::AtomicStore { atomic, from } => {
                let value = self.get(from);
                self.update_atomic(atomic, |_| value);
            }
            Inst::Guard { condition, fails_if, .. } if self.holds(*condition) == *fails_if => {
                return None;
            }
            Inst::Native { call, leaf: false, .. } if self.get(call.arguments[0]) % 2 == 1 => {
                return None;
            }
            Inst::Native { call, results, .. } => self.assign(results, call.arguments.iter().rev()),
            Inst::Call { arguments, results, .. } => self.assign(results, arguments.iter().rev()),
            _ => {}
        }
        Some(())
    }

    fn assign<'a>(&mut self, to: &[VReg], from: impl Iterator<Item = &'a VReg>) {
        let values: Vec<u64> = from.map(|&register| self.get(register)).collect();
        to.iter().zip(values).for_each(|(to, value)| self.values[to.vreg()] = value);
    }

    fn get(&self, register: VReg) -> u64 {
        self.values[register.vreg()]
    }

    fn source(&self, source: Source) -> u64 {
        match source {
            Source::Reg(register) => self.get(register),
            Source::Imm(value) => value as u64,
        }
    }

    fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::Int { test, width, a, b } => {
                int_test(test, width, self.get(a), self.source(b))
            }
            Condition::Float { test, width, a, b } => {
                float_test(test, width, self.get(a), self.get(b))
            }
        }
    }

    fn address(&self, address: Address) -> u64 {
        let base = if let Base::Reg(base) = address.base { self.get(base) } else { self.scratch };
        let index = address.index.map_or(0, |(index, shift)| self.get(index) << shift);
        base.wrapping_add(index).wrapping_add_signed(address.offset.into())
    }

    /// Gives the old value.
    fn update(&mut self, scalar: Scalar, address: Address, new: impl FnOnce(u64) -> u64) -> u64 {
        let (start, size) = (self.address(address) as usize, scalar.size() as usize);
        let bytes = &mut self.bytes[start..start + size];
        let old = bytes.iter().rev().fold(0, |value, &byte| value << 8 | u64::from(byte));
        bytes.copy_from_slice(&new(old).to_le_bytes()[..size]);
        old
    }

    fn update_atomic(&mut self, atomic: Atomic, new: impl FnOnce(u64) -> u64) -> u64 {
        self.update(atomic.scalar, super::word(atomic.address, 0), new)
    }
}
