//! What fast-math flags allow: identities that IEEE 754 breaks, reciprocals and regrouping.
//!
//! Contraction is left to instruction selection, which knows whether the target fuses.

use crate::code::{IRCode, Operand, Statement, Value};
use crate::constant::Const;
use crate::edit::Replacements;
use crate::fast_math::FastMath;
use crate::graph::Graph;
use crate::opcode::Op;
use crate::types::{Store, Type};

enum Simpler {
    Same(Operand),
    Unary(Op, Operand),
    Binary(Op, Operand, Operand),
}

pub(super) fn run(store: &Store, code: &mut IRCode) -> bool {
    let is_fast = |statement: &Statement| {
        !statement.fast_math.is_empty() && statement.op.is_float_arithmetic()
    };
    if !code.placed().any(is_fast) {
        return false;
    }
    let mut replaced = Replacements::new(code);
    let mut changed = false;
    let graph = Graph::new(code);
    for &block in graph.order() {
        for position in 0..code[block].statements.len() {
            let value = code[block].statements[position];
            replaced.resolve_all(&mut code[value]);
            if !is_fast(&code[value]) || code.catch_edge_at(block, position).is_some() {
                continue;
            }
            while let Some(simpler) = Rules::of(store, code, value).and_then(|it| it.simplify()) {
                changed = true;
                let statement = &mut code[value];
                (statement.op, statement.operands) = match simpler {
                    Simpler::Same(operand) => {
                        replaced.insert(value, operand);
                        break;
                    }
                    Simpler::Unary(op, a) => (op, [a].into_iter().collect()),
                    Simpler::Binary(op, a, b) => (op, [a, b].into_iter().collect()),
                };
            }
        }
    }
    replaced.apply(code);
    changed
}

/// One operation, all of whose operands have the float type `ty`.
struct Rules<'a> {
    store: &'a Store,
    code: &'a IRCode,
    statement: &'a Statement,
    ty: Type,
}

impl<'a> Rules<'a> {
    fn of(store: &'a Store, code: &'a IRCode, value: Value) -> Option<Self> {
        let statement = &code[value];
        let ty = code.type_of(statement.operands[0], store);
        let rules = Rules { store, code, statement, ty };
        (matches!(ty, Type::FLOAT32 | Type::FLOAT64) && rules.is_typed(statement)).then_some(rules)
    }

    fn is_typed(&self, statement: &Statement) -> bool {
        statement.operands.iter().all(|&it| self.code.type_of(it, self.store) == self.ty)
    }

    fn allows(&self, flags: FastMath) -> bool {
        self.statement.fast_math.contains(flags)
    }

    fn number(&self, operand: Operand) -> Option<f64> {
        match operand.as_const()? {
            Const::Bits(Type::FLOAT64, bits) => Some(f64::from_bits(bits)),
            Const::Bits(Type::FLOAT32, bits) => Some(f32::from_bits(bits as u32).into()),
            _ => None,
        }
    }

    fn constant(&self, number: f64) -> Operand {
        Operand::Const(match self.ty {
            Type::FLOAT32 => Const::Bits(self.ty, (number as f32).to_bits().into()),
            _ => Const::float(number),
        })
    }

    /// A constant that has neither overflowed nor lost its precision.
    fn normal_constant(&self, number: f64) -> Option<Operand> {
        let is_normal =
            if self.ty == Type::FLOAT32 { (number as f32).is_normal() } else { number.is_normal() };
        is_normal.then(|| self.constant(number))
    }

    /// The operands of the operation that gives `operand`, if that is `op` and has these flags.
    fn inner(&self, operand: Operand, op: Op, flags: FastMath) -> Option<&'a [Operand]> {
        let inner = self.code.definition(operand)?;
        (inner.op == op && inner.fast_math.contains(flags) && self.is_typed(inner))
            .then_some(&inner.operands)
    }

    fn simplify(&self) -> Option<Simpler> {
        match *self.statement.operands {
            [a] => self.root_of_square(a),
            [a, b] => (self.comparison(a, b).map(|holds| Const::bool(holds).into()))
                .or_else(|| self.identity(a, b))
                .map(Simpler::Same)
                .or_else(|| self.reciprocal(a, b))
                .or_else(|| self.regroup(a, b)),
            _ => None,
        }
    }

    fn root_of_square(&self, square: Operand) -> Option<Simpler> {
        let is_allowed =
            self.statement.op == Op::Sqrt && self.allows(FastMath::APPROXIMATE_FUNCTIONS);
        let factors = self.inner(square, Op::MulFloat, FastMath::APPROXIMATE_FUNCTIONS)?;
        (is_allowed && factors[0] == factors[1]).then_some(Simpler::Unary(Op::AbsFloat, factors[0]))
    }

    fn comparison(&self, a: Operand, b: Operand) -> Option<bool> {
        let is_alike = a == b && self.allows(FastMath::NO_NANS);
        let is_unlike = self.allows(FastMath::NO_INFINITIES)
            && [a, b].into_iter().filter_map(|it| self.number(it)).any(f64::is_infinite);
        match self.statement.op {
            Op::EqFloat | Op::LeFloat if is_alike => Some(true),
            Op::NeFloat | Op::LtFloat if is_alike => Some(false),
            Op::EqFloat if is_unlike => Some(false),
            Op::NeFloat if is_unlike => Some(true),
            _ => None,
        }
    }

    fn identity(&self, a: Operand, b: Operand) -> Option<Operand> {
        let is = |operand, number| self.number(operand) == Some(number);
        let no_nans = self.allows(FastMath::NO_NANS);
        let any_zero = self.allows(FastMath::NO_SIGNED_ZEROS);
        Some(match self.statement.op {
            Op::AddFloat | Op::SubFloat if any_zero && is(b, 0.0) => a,
            Op::AddFloat if any_zero && is(a, 0.0) => b,
            Op::SubFloat if no_nans && a == b => self.constant(0.0),
            Op::MulFloat | Op::DivFloat if is(b, 1.0) => a,
            Op::MulFloat if is(a, 1.0) => b,
            Op::MulFloat | Op::DivFloat if no_nans && any_zero && is(a, 0.0) => a,
            Op::MulFloat if no_nans && any_zero && is(b, 0.0) => b,
            Op::DivFloat if no_nans && a == b => self.constant(1.0),
            Op::MulFloat
                if no_nans
                    && any_zero
                    && a == b
                    && self.allows(FastMath::APPROXIMATE_FUNCTIONS) =>
            {
                self.inner(a, Op::Sqrt, FastMath::APPROXIMATE_FUNCTIONS)?[0]
            }
            _ => return None,
        })
    }

    fn reciprocal(&self, a: Operand, b: Operand) -> Option<Simpler> {
        let is_allowed = self.statement.op == Op::DivFloat && self.allows(FastMath::RECIPROCAL);
        let factor = self.normal_constant(1.0 / self.number(b).filter(|_| is_allowed)?)?;
        Some(Simpler::Binary(Op::MulFloat, a, factor))
    }

    /// Both operations must allow it. Each rule steps past one of them, so this comes to an end.
    fn regroup(&self, a: Operand, b: Operand) -> Option<Simpler> {
        const FLAGS: FastMath = FastMath::REASSOCIATE;
        let op = Some(self.statement.op).filter(|_| self.allows(FLAGS))?;
        let other_than = |pair: &[Operand], one| match *pair {
            [x, y] | [y, x] if y == one => Some(Simpler::Same(x)),
            _ => None,
        };
        let cancelled = match op {
            Op::SubFloat => self.inner(a, Op::AddFloat, FLAGS).and_then(|sum| other_than(sum, b)),
            Op::AddFloat => [(a, b), (b, a)].into_iter().find_map(|(difference, added)| {
                let pair = self.inner(difference, Op::SubFloat, FLAGS)?;
                (pair[1] == added).then_some(Simpler::Same(pair[0]))
            }),
            _ => None,
        };
        cancelled.or_else(|| {
            let (op, rest, outer) = self.with_constant(self.statement)?;
            let inner = self.code.definition(rest).filter(|it| it.fast_math.contains(FLAGS))?;
            let (_, rest, inner) = self.with_constant(inner).filter(|found| found.0 == op)?;
            let both = match op {
                Op::AddFloat if inner + outer == 0.0 => self.constant(0.0),
                Op::AddFloat => self.normal_constant(inner + outer)?,
                _ => self.normal_constant(inner * outer)?,
            };
            Some(Simpler::Binary(op, rest, both))
        })
    }

    /// A statement as a sum or a product of an operand and a constant.
    fn with_constant(&self, statement: &Statement) -> Option<(Op, Operand, f64)> {
        let (&[a, b], true) = (statement.operands.as_slice(), self.is_typed(statement)) else {
            return None;
        };
        match (statement.op, self.number(a), self.number(b)) {
            (op @ (Op::AddFloat | Op::MulFloat), _, Some(number)) => Some((op, a, number)),
            (op @ (Op::AddFloat | Op::MulFloat), Some(number), _) => Some((op, b, number)),
            (Op::SubFloat, _, Some(number)) => Some((Op::AddFloat, a, -number)),
            _ => None,
        }
    }
}
