//! Forward-mode differentiation as a pass from IRCode to IRCode.
//!
//! The pass runs on optimised code, in which inlining has left little but float arithmetic. Beside
//! each value that depends on the argument it computes that value's derivative, its tangent, and
//! then returns the result's tangent. What comes out is checked, inferred and optimised again.

use std::collections::HashMap;
use std::error::Error;

use philia::ir::{
    Builder, Const, Graph, Host, IRCode, Op, Operand, Pass, PassError, Pipeline, Store, Terminator,
    Type, Uses, Value,
};
use philia::{Engine, Level};

pub const SOURCE: &str = "
    function f(x)
        total = 0.0
        power = 1.0
        for k in 1:4
            power *= x
            total += power / k
        end
        return x > 0 ? total * sin(x) + sqrt(x) : exp(-x^2) - total
    end";

const ZERO: Operand = Operand::Const(Const::float(0.0));

/// Differentiates a function of one `Float64`.
struct Differentiate;

impl Pass for Differentiate {
    fn name(&self) -> &str {
        "differentiate"
    }

    fn run(&self, host: &dyn Host, code: &mut IRCode) -> Result<(), PassError> {
        let (active, blocks) = (active_values(code)?, Graph::new(code).order().to_vec());
        let tangents = HashMap::from([(Operand::Argument(1), Const::float(1.0).into())]);
        let mut pass =
            Tangents { builder: code.builder(host.store()), store: host.store(), tangents };
        for &value in &active {
            pass.builder.position_after(value)?;
            pass.builder.copy_location_from(value)?;
            let tangent = pass.derive(value)?;
            pass.tangents.insert(value.into(), tangent);
        }
        // A loop's φ can have its inputs only now that they all exist.
        for &value in &active {
            let incoming = pass.builder.statement(value)?.incoming();
            let incoming: Vec<_> =
                incoming.map(|(source, input)| (source, pass.of(input))).collect();
            if let (Operand::Value(phi), false) = (pass.of(value.into()), incoming.is_empty()) {
                pass.builder.append_incoming(phi, &incoming)?;
            }
        }
        for block in blocks {
            if let &Terminator::Return(result) = pass.builder.terminator(block)? {
                let tangent = pass.of(result);
                pass.builder.set_terminator(block, Terminator::Return(tangent))?;
            }
        }
        Ok(())
    }
}

/// The floats that depend on the argument, each after those that it needs unless it is a φ.
fn active_values(code: &IRCode) -> Result<Vec<Value>, PassError> {
    let (uses, mut active) = (Uses::new(code), std::collections::HashSet::new());
    let mut pending = code.uses(Operand::Argument(1))?;
    while let Some(used) = pending.pop() {
        let Some(user) = used.statement else { continue };
        let statement = code.statement(user)?;
        match (statement.op(), statement.ty()) {
            (_, Type::FLOAT64) if active.insert(user) => pending.extend(uses.of(user)),
            (_, Type::FLOAT64 | Type::BOOL | Type::BOTTOM) => {}
            // It builds an exception, on a path that returns nothing.
            _ if code.terminator(used.block)? == &Terminator::Unreachable => {}
            (op, _) => return Err(format!("a float is lost in `{}`", op.name()).into()),
        }
    }
    let mut ordered = Vec::new();
    for &block in Graph::new(code).order() {
        ordered.extend(code.statements_in(block)?.iter().filter(|&it| active.contains(it)));
    }
    Ok(ordered)
}

struct Tangents<'a> {
    builder: Builder<'a>,
    store: &'a Store,
    tangents: HashMap<Operand, Operand>,
}

impl Tangents<'_> {
    fn of(&self, operand: Operand) -> Operand {
        self.tangents.get(&operand).copied().unwrap_or(ZERO)
    }

    fn op<const N: usize>(&mut self, op: Op, operands: [Operand; N]) -> Result<Operand, PassError> {
        Ok(self.builder.op(op, operands)?.into())
    }

    fn derive(&mut self, value: Value) -> Result<Operand, PassError> {
        use Op::*;
        let statement = self.builder.statement(value)?.clone();
        let (op, result) = (statement.op(), value.into());
        match (op, statement.inputs()) {
            (Phi, _) => Ok(self.builder.phi(&[])?.into()),
            (AddFloat | SubFloat, &[a, b]) => self.op(op, [self.of(a), self.of(b)]),
            (NegFloat, &[a]) => self.op(op, [self.of(a)]),
            (AbsFloat, &[a]) => {
                let (test, negated) =
                    (self.op(LtFloat, [a, ZERO])?, self.op(NegFloat, [self.of(a)])?);
                self.op(IfElse, [test, negated, self.of(a)])
            }
            (IfElse, &[test, a, b]) => self.op(op, [test, self.of(a), self.of(b)]),
            (MulFloat, &[a, b]) => {
                let terms = [self.op(op, [self.of(a), b])?, self.op(op, [a, self.of(b)])?];
                self.op(AddFloat, terms)
            }
            (DivFloat, &[a, b]) => {
                let lost = self.op(MulFloat, [result, self.of(b)])?;
                let numerator = self.op(SubFloat, [self.of(a), lost])?;
                self.op(op, [numerator, b])
            }
            (Sqrt, &[a]) => {
                let twice = self.op(AddFloat, [result, result])?;
                self.op(DivFloat, [self.of(a), twice])
            }
            (Native, &[Operand::Const(Const::Symbol(name)), a]) => {
                let slope = self.slope(self.store.symbol_text(name), a, result)?;
                self.op(MulFloat, [slope, self.of(a)])
            }
            _ => Err(format!("there is no rule for `{}`", op.name()).into()),
        }
    }

    /// The derivative of one of the library's functions, which gives `result` for `argument`.
    fn slope(
        &mut self,
        name: &str,
        argument: Operand,
        result: Operand,
    ) -> Result<Operand, PassError> {
        let [sin, cos] = ["sin", "cos"].map(|name| Const::Symbol(self.store.symbol(name)).into());
        match name {
            "exp" => Ok(result),
            "log" => self.op(Op::DivFloat, [Const::float(1.0).into(), argument]),
            "sin" => self.op(Op::Native, [cos, argument]),
            "cos" => {
                self.op(Op::Native, [sin, argument]).and_then(|it| self.op(Op::NegFloat, [it]))
            }
            _ => Err(format!("there is no rule for `{name}`").into()),
        }
    }
}

/// The derivative of the function `f` that `source` defines, at each of these points.
pub fn derivatives(source: &str, points: &[f64]) -> Result<Vec<f64>, Box<dyn Error>> {
    let mut engine = Engine::new();
    engine.run(source)?;
    let pipeline = Pipeline::standard(Level::O2).push(Differentiate);
    let code = engine.code_ircode_with::<(f64,)>("f", &pipeline)?;
    let derivative = engine.opaque_closure::<(f64,), f64>(code)?;
    points.iter().map(|&x| Ok(derivative.call(&mut engine, (x,))?)).collect()
}

fn main() -> Result<(), Box<dyn Error>> {
    let points = [-1.0, 0.5, 2.0];
    for (x, slope) in points.iter().zip(derivatives(SOURCE, &points)?) {
        println!("f'({x}) = {slope}");
    }
    Ok(())
}
