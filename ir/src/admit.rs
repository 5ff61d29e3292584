//! Turns a user's IRCode into code that the compiler can trust.
//!
//! Nothing that the code claims is believed. Its types are dropped, each after it has become a
//! type assertion unless the operands imply it; a π is such a claim; an `invoke` becomes the call
//! that it stands for; and `unreachable` throws. What is left is as untyped and as total as
//! lowered source, and inference then removes the checks that it can prove.

use crate::code::{Block, IRCode, Location, Operand, Statement, Terminator, Value};
use crate::constant::Const;
use crate::graph::Graph;
use crate::host::Host;
use crate::invocation::Invocation;
use crate::opcode::{Family, Op};
use crate::types::{Store, Type};
use crate::verify::VerifyError;

impl IRCode {
    /// Checks the code and leaves it untyped, apart from its parameters.
    #[doc(hidden)]
    pub fn admit(&mut self, host: &dyn Host) -> Result<(), VerifyError> {
        self.check(host)?;
        self.clear_unreachable(&Graph::new(self));
        let mut admission = Admission { host, store: host.store(), code: self };
        for block in admission.code.block_ids() {
            admission.block(block)?;
        }
        for statement in &mut self.statements {
            (statement.ty, statement.cold) = (Type::ANY, false);
        }
        self.return_type = Type::ANY;
        self.nested.clear();
        Ok(())
    }
}

struct Admission<'a> {
    host: &'a dyn Host,
    store: &'a Store,
    code: &'a mut IRCode,
}

impl Admission<'_> {
    fn block(&mut self, block: Block) -> Result<(), VerifyError> {
        let old = std::mem::take(&mut self.code[block].statements);
        let mut assertions = Vec::new();
        for &value in &old {
            if self.defines(&self.code[value]) {
                let rule = "only top-level code defines methods, types and constants".to_owned();
                return Err(VerifyError { block, statement: Some(value), rule });
            }
            // The assertions of φ nodes wait for the last of them.
            if self.code[value].op != Op::Phi {
                self.code[block].statements.append(&mut assertions);
            }
            let is_believed = self.is_implied(&self.code[value]);
            match self.code[value].op {
                Op::Invoke => self.dispatch(block, value),
                Op::Pi => {
                    let statement = &mut self.code[value];
                    statement.rewrite(
                        Op::TypeAssert,
                        [statement.operands[0], Const::Type(statement.ty).into()],
                    );
                }
                _ => {}
            }
            let placed = if is_believed { value } else { self.make_assertion(value) };
            self.code[block].statements.push(placed);
            assertions.extend((!is_believed).then_some(value));
        }
        match self.code[block].terminator {
            Terminator::Catch { next, .. } if !assertions.is_empty() => {
                let between = self.code.add_block();
                self.code[between].statements = assertions;
                self.code[between].terminator = Terminator::Goto(next);
                self.code.redirect(block, next, between);
                self.code.rename_source(next, block, between);
            }
            _ => self.code[block].statements.append(&mut assertions),
        }
        self.terminator(block);
        Ok(())
    }

    fn defines(&self, statement: &Statement) -> bool {
        let name = statement.operands.first().and_then(|it| it.as_const()?.as_symbol());
        statement.op == Op::DefineMethod
            || (statement.op == Op::Native && name.is_some_and(|it| self.host.is_definition(it)))
    }

    /// Whether the statement has its type without an assertion after it, or must do without one.
    fn is_implied(&self, statement: &Statement) -> bool {
        let fits = |ty| ty == statement.ty || self.store.is_subtype(ty, statement.ty);
        match (statement.op, statement.op.family()) {
            _ if statement.ty == Type::ANY || statement.is_tail => true,
            (Op::Pi | Op::Slot, _) => true,
            // Inference might widen a union that the assertion keeps.
            (Op::Phi, _) => {
                self.store.is_dispatch_leaf(statement.ty)
                    && statement.operands.iter().all(|&it| fits(self.code.type_of(it, self.store)))
            }
            (_, Family::Call | Family::Global | Family::Slot) => false,
            _ => fits(self.code.derived_type(self.host, statement)),
        }
    }

    /// Moves a statement to a new value, which it gives. The old value becomes the assertion of
    /// its type, so that its uses need no change.
    fn make_assertion(&mut self, value: Value) -> Value {
        let moved = self.code.add_statement(self.code[value].clone());
        let statement = &mut self.code[value];
        statement.rewrite(Op::TypeAssert, [moved.into(), Const::Type(statement.ty).into()]);
        moved
    }

    fn push<const N: usize>(
        &mut self,
        block: Block,
        op: Op,
        operands: [Operand; N],
        location: Location,
    ) -> Operand {
        self.code.push(block, Statement::new(op, operands, location)).into()
    }

    fn asserted(
        &mut self,
        block: Block,
        operand: Operand,
        ty: Type,
        location: Location,
    ) -> Operand {
        match self.store.is_subtype(self.code.type_of(operand, self.store), ty) {
            true => operand,
            false => self.push(block, Op::TypeAssert, [operand, Const::Type(ty).into()], location),
        }
    }

    fn dispatch(&mut self, block: Block, value: Value) {
        let (target, location) = (self.code[value].operands.remove(0), self.code[value].location);
        let invocation = target.as_const().and_then(|it| Invocation::of_signature(self.store, it));
        let Invocation { types, is_variadic } = invocation.expect("it was verified");
        for (at, &ty) in types.iter().enumerate() {
            let operand = self.asserted(block, self.code[value].operands[at], ty, location);
            self.code[value].operands[at] = operand;
        }
        self.code[value].op = if is_variadic { Op::Apply } else { Op::Call };
        if is_variadic {
            let fixed = self.code[value].operands.drain(1..types.len() - 1);
            let group = Statement::new(Op::Tuple, fixed, location);
            let group = self.code.push(block, group);
            self.code[value].operands.insert(1, group.into());
        }
    }

    fn terminator(&mut self, block: Block) {
        let last = self.code[block].statements.last().map(|&value| &self.code[value]);
        let location = last.map_or(self.code.location, |last| last.location);
        let ends_itself =
            last.is_some_and(|it| it.is_tail || matches!(it.op, Op::Throw | Op::Rethrow));
        let checked = match self.code[block].terminator {
            Terminator::Branch { condition, .. } if !self.is_test(condition) => {
                self.push(block, Op::Condition, [condition], location)
            }
            Terminator::Return(result) if !ends_itself => {
                self.asserted(block, result, self.code.return_type, location)
            }
            Terminator::Unreachable if !ends_itself => {
                let message = self.store.string(b"unreachable code was reached");
                let parts = [Const::Type(Type::ERROR_EXCEPTION), message].map(Operand::Const);
                let exception = self.push(block, Op::New, parts, location);
                self.push(block, Op::Throw, [exception], location)
            }
            _ => return,
        };
        self.code[block].terminator.operand_mut().into_iter().for_each(|it| *it = checked);
    }

    /// Whether inference finds a `Bool` for it, whatever else it knows.
    fn is_test(&self, operand: Operand) -> bool {
        self.code.definition(operand).is_some_and(|it| {
            crate::arithmetic::is_comparison(it.op)
                || matches!(it.op, Op::Condition | Op::Isa | Op::Egal)
        })
    }
}
