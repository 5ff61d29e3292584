//! Parameters of a loop that only gather values by one operation, and so can gather them in lanes.

use hashbrown::HashSet;

use super::super::preamble::Preamble;
use super::{Carried, Loop};
use crate::machine::ir::*;
use crate::machine::kernel::VectorOp;

pub struct Reduction {
    pub carried: Carried,
    pub op: VectorOp,
    pub width: Width,
}

/// `Min` or `Max` and its operands, if a selection is one.
pub fn extremum(condition: Condition, then: VReg, otherwise: VReg) -> Option<(VectorOp, Width)> {
    let Condition::Int { test, width, a, b: Source::Reg(b) } = condition else { return None };
    let is_less = match test {
        IntTest::Lt | IntTest::Le => true,
        IntTest::Gt | IntTest::Ge => false,
        _ => return None,
    };
    let takes_first = (then, otherwise) == (a, b);
    (takes_first || (then, otherwise) == (b, a))
        .then_some((if is_less == takes_first { VectorOp::Min } else { VectorOp::Max }, width))
}

/// The values that stem from the parameter, and the operation that all of them came by.
struct Chain {
    links: HashSet<VReg>,
    step: Option<(VectorOp, Width)>,
    may_reorder: bool,
}

impl Chain {
    fn has(&self, value: VReg) -> bool {
        self.links.contains(&value)
    }

    fn decides(&self, mut condition: Condition) -> bool {
        let mut is_used = false;
        condition.visit_uses(&mut |used| is_used |= self.has(*used));
        is_used
    }

    /// `None` if the instruction does anything else with a link.
    fn follow(&mut self, inst: &Inst) -> Option<()> {
        let mut uses = 0;
        inst.clone().visit_uses(&mut |used| uses += usize::from(self.has(*used)));
        let step = match *inst {
            _ if uses == 0 => return Some(()),
            Inst::Binary { op, width, a, .. } if uses == 1 => match op {
                BinaryOp::Add => (VectorOp::Add, width),
                BinaryOp::Sub if self.has(a) => (VectorOp::Add, width),
                BinaryOp::Mul if width == Width::W32 => (VectorOp::Mul, width),
                BinaryOp::And => (VectorOp::And, width),
                BinaryOp::Or => (VectorOp::Or, width),
                BinaryOp::Xor => (VectorOp::Xor, width),
                _ => return None,
            },
            Inst::FloatBinary { op, width, a, reassociates, .. }
                if uses == 1 && (reassociates || self.may_reorder) =>
            {
                match op {
                    FloatBinaryOp::Add | FloatBinaryOp::Mul => (VectorOp::FloatBinary(op), width),
                    FloatBinaryOp::Sub if self.has(a) => {
                        (VectorOp::FloatBinary(FloatBinaryOp::Add), width)
                    }
                    _ => return None,
                }
            }
            Inst::MultiplyAdd { width, c, .. } if uses == 1 && self.has(c) && self.may_reorder => {
                (VectorOp::FloatBinary(FloatBinaryOp::Add), width)
            }
            Inst::Select { to, condition, then, otherwise } if !self.decides(condition) => {
                self.links.insert(to);
                return (self.has(then) && self.has(otherwise)).then_some(());
            }
            Inst::Select { condition, then, otherwise, .. } if uses == 2 => {
                extremum(condition, then, otherwise)?
            }
            _ => return None,
        };
        self.links.insert(inst.definitions()[0]);
        (*self.step.get_or_insert(step) == step).then_some(())
    }
}

impl Reduction {
    pub fn of(scalar: &Loop, carried: Carried) -> Option<Reduction> {
        let may_reorder = scalar.insts().any(|inst| matches!(inst, Inst::MayReorder));
        let mut chain =
            Chain { links: HashSet::from([carried.parameter]), step: None, may_reorder };
        for index in scalar.body.clone() {
            let block = scalar.block(index);
            for (position, &parameter) in block.parameters.iter().enumerate() {
                if index == scalar.body.start {
                    break;
                }
                let incoming: Vec<_> = scalar.incoming(index, position).map(|it| it.1).collect();
                match incoming.iter().filter(|&&value| chain.has(value)).count() {
                    0 => {}
                    links if links == incoming.len() => _ = chain.links.insert(parameter),
                    _ => return None,
                }
            }
            block.insts.iter().try_for_each(|inst| chain.follow(inst))?;
            if let Terminator::Branch { condition, .. } = block.terminator
                && chain.decides(condition)
            {
                return None;
            }
        }
        let (op, width) = chain.step?;
        let feeds_itself_alone =
            scalar.carried.iter().all(|it| chain.has(it.next) == (*it == carried));
        feeds_itself_alone.then_some(Reduction { carried, op, width })
    }

    /// The bits of the value that the operation leaves any other unchanged by.
    pub fn identity(&self) -> u64 {
        let sign = 1 << (self.width.bits() - 1);
        match (self.op, self.width) {
            (VectorOp::Mul, _) => 1,
            (VectorOp::And, _) => u64::MAX,
            (VectorOp::Min, _) => sign - 1,
            (VectorOp::Max | VectorOp::FloatBinary(FloatBinaryOp::Add), _) => sign,
            (VectorOp::FloatBinary(_), Width::W32) => 1f32.to_bits().into(),
            (VectorOp::FloatBinary(_), Width::W64) => 1f64.to_bits(),
            _ => 0,
        }
    }

    /// Joins the value before the kernel with the kernel's result.
    pub fn combine(&self, preamble: &mut Preamble, a: VReg, total: VReg) -> VReg {
        let width = self.width;
        let mut convert =
            |class, op, a| preamble.define(class, |to| Inst::FloatUnary { op, width, to, a });
        let bits = convert(RegClass::Int, FloatUnaryOp::ToBits, total);
        let b = Source::Reg(bits);
        let op = match self.op {
            VectorOp::FloatBinary(op) => {
                let (b, reassociates) =
                    (convert(RegClass::Float, FloatUnaryOp::FromBits, bits), true);
                let inst = |to| Inst::FloatBinary { op, width, to, a, b, reassociates };
                return preamble.define(RegClass::Float, inst);
            }
            VectorOp::Min | VectorOp::Max => {
                let test = if self.op == VectorOp::Min { IntTest::Lt } else { IntTest::Gt };
                let condition = Condition::Int { test, width, a, b };
                let inst = |to| Inst::Select { to, condition, then: a, otherwise: bits };
                return preamble.define(RegClass::Int, inst);
            }
            VectorOp::Mul => BinaryOp::Mul,
            VectorOp::And => BinaryOp::And,
            VectorOp::Or => BinaryOp::Or,
            VectorOp::Xor => BinaryOp::Xor,
            _ => BinaryOp::Add,
        };
        preamble.define(RegClass::Int, |to| Inst::Binary { op, width, to, a, b })
    }
}
