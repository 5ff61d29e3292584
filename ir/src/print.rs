//! IRCode as text.

use std::fmt::{self, Display, Formatter};

use crate::code::{Block, IRCode, Operand, Terminator, Value};
use crate::constant::Const;
use crate::opcode::Op;
use crate::program::Program;
use crate::types::{Store, Type};

impl IRCode {
    /// The text of this function. `program` names the targets of its `invoke` statements.
    pub fn display<'a>(&'a self, store: &'a Store, program: &'a Program) -> impl Display + 'a {
        Printer { code: self, store, program }
    }
}

impl Display for Block {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "#{}", self.index() + 1)
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "%{}", self.index() + 1)
    }
}

struct Printer<'a> {
    code: &'a IRCode,
    store: &'a Store,
    program: &'a Program,
}

impl Printer<'_> {
    fn operand(&self, operand: Operand) -> String {
        match operand {
            Operand::Value(value) => value.to_string(),
            Operand::Argument(index) => format!("_{}", index + 1),
            Operand::Const(Const::UNDEF) => "undef".to_owned(),
            Operand::Const(Const::Instance(instance)) => {
                let instance = self.program.instance(instance);
                let types: Vec<_> = (instance.parameter_types()[1..].iter())
                    .map(|&ty| format!("::{}", self.store.display(ty)))
                    .collect();
                format!(
                    "{}({})",
                    self.store.symbol_text(instance.method.code.name),
                    types.join(", ")
                )
            }
            Operand::Const(constant) => self.store.display_const(constant),
        }
    }

    fn annotation(&self, ty: Type) -> String {
        if ty == Type::ANY { String::new() } else { format!("::{}", self.store.display(ty)) }
    }

    fn statement(&self, out: &mut Formatter, value: Value) -> fmt::Result {
        let statement = &self.code[value];
        let (gap, operands): (_, Vec<_>) = if statement.op == Op::Phi {
            let pair = |(source, operand)| format!("{source} => {}", self.operand(operand));
            (" ", statement.incoming().map(pair).collect())
        } else {
            ("", statement.operands.iter().map(|&operand| self.operand(operand)).collect())
        };
        let cold = if statement.cold { "cold " } else { "" };
        let (name, ty) = (statement.op.name(), self.annotation(statement.ty));
        writeln!(out, "    {value} = {cold}{name}{gap}({}){ty}", operands.join(", "))
    }

    fn terminator(&self, out: &mut Formatter, block: Block) -> fmt::Result {
        match self.code[block].terminator {
            Terminator::Goto(target) => writeln!(out, "    goto {target}"),
            Terminator::Branch { condition, then, otherwise } => {
                write!(out, "    goto {otherwise} if not {}", self.operand(condition))?;
                if then.index() != block.index() + 1 {
                    write!(out, " else {then}")?;
                }
                writeln!(out)
            }
            Terminator::Switch { value, ref cases, default } => {
                let case = |&(case, target): &(Const, Block)| {
                    format!("{} => {target}", self.operand(case.into()))
                };
                let cases: Vec<_> = cases.iter().map(case).collect();
                writeln!(
                    out,
                    "    switch {} ({}) else {default}",
                    self.operand(value),
                    cases.join(", ")
                )
            }
            Terminator::Catch { next, handler } => writeln!(out, "    goto {next} catch {handler}"),
            Terminator::Return(operand) => writeln!(out, "    return {}", self.operand(operand)),
            Terminator::Unreachable => writeln!(out, "    unreachable"),
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let code = self.code;
        let parameters: Vec<_> = (code.parameters.iter().enumerate().skip(1))
            .map(|(index, &ty)| format!("_{}{}", index + 1, self.annotation(ty)))
            .collect();
        let (name, result) = (self.store.symbol_text(code.name), self.annotation(code.return_type));
        writeln!(out, "function {name}({}){result}", parameters.join(", "))?;
        for block in code.block_ids() {
            writeln!(out, "{block}:")?;
            for &value in &code[block].statements {
                self.statement(out, value)?;
            }
            self.terminator(out, block)?;
        }
        writeln!(out, "end")
    }
}
