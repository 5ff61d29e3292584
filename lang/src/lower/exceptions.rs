//! `try`, and the jumps that may have to pass through one: `return`, `break` and `continue`.
//!
//! A `finally` block is written once. Each way into it records where to go afterwards, and each
//! keeps its value in a variable of its own, so that their types do not mix.

use philia_ir::ssa::Variable;
use philia_ir::{Block, Op, Operand, Terminator};

use super::declarations::bound_by;
use super::scopes::ScopeKind;
use super::{Lowerer, Lowering, NOTHING, UNDEF, int};
use crate::ast::{Expr, Try};

/// A way to leave a piece of code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Normal,
    Throw,
    Return,
    Break,
    Continue,
}

/// A construct that matters to a jump from inside it.
pub enum Enclosure {
    Loop {
        latch: Block,
        exit: Block,
    },
    /// The body of a `try`, with the handler that is in force outside.
    Guarded {
        outer_handler: Option<Block>,
    },
    /// A handler, with the exception that was current before it.
    Handling {
        previous: Operand,
    },
    Finally(Finally),
}

pub struct Finally {
    block: Block,
    /// Holds the position in `exits` of the one that was taken.
    selector: Variable,
    exits: Vec<(Exit, Variable)>,
}

impl<'a> Lowerer<'a> {
    pub(super) fn return_statement(&mut self, value: Option<&'a Expr>) -> Lowering {
        let value = value.map_or(Ok(NOTHING), |value| self.expr(value))?;
        self.jump(Exit::Return, value);
        Ok(NOTHING)
    }

    pub(super) fn loop_jump(&mut self, exit: Exit) -> Lowering {
        if !self.frame.enclosures.iter().any(|each| matches!(each, Enclosure::Loop { .. })) {
            return self.syntax_error("break or continue outside loop");
        }
        self.jump(exit, NOTHING);
        Ok(NOTHING)
    }

    /// Returns from a place that no `try` encloses.
    pub(super) fn return_value(&mut self, value: Operand) {
        let value = self.frame.return_type.map_or(value, |ty| self.convert(ty, value));
        self.frame.terminate(Terminator::Return(value));
    }

    /// Leaves enclosures as far as the jump's target, or a `finally` that will carry it on.
    fn jump(&mut self, exit: Exit, value: Operand) {
        let handler = self.frame.handler;
        for at in (0..self.frame.enclosures.len()).rev() {
            match self.frame.enclosures[at] {
                Enclosure::Loop { exit: target, .. } if exit == Exit::Break => self.goto(target),
                Enclosure::Loop { latch, .. } if exit == Exit::Continue => self.goto(latch),
                Enclosure::Loop { .. } => {}
                Enclosure::Guarded { outer_handler } => self.frame.handler = outer_handler,
                Enclosure::Handling { previous } => _ = self.emit(Op::RestoreException, [previous]),
                Enclosure::Finally(_) => self.enter_finally(at, exit, value),
            }
        }
        self.return_value(value);
        self.frame.handler = handler;
    }

    fn enter_finally(&mut self, at: usize, exit: Exit, value: Operand) {
        if !self.frame.is_reachable() {
            return;
        }
        let ssa = &mut self.frame.ssa;
        let Enclosure::Finally(finally) = &mut self.frame.enclosures[at] else { return };
        let position = finally.exits.iter().position(|&(known, _)| known == exit);
        let position = position.unwrap_or_else(|| {
            finally.exits.push((exit, ssa.add_variable()));
            finally.exits.len() - 1
        });
        ssa.write(finally.selector, int(position));
        ssa.write(finally.exits[position].1, value);
        let block = finally.block;
        self.goto(block);
    }

    /// Lowers `body` so that what it throws goes to the block that is given with its value.
    fn guarded(&mut self, body: impl FnOnce(&mut Self) -> Lowering) -> Lowering<(Operand, Block)> {
        let handler = self.add_block();
        let outer_handler = self.frame.handler.replace(handler);
        self.frame.enclosures.push(Enclosure::Guarded { outer_handler });
        let value = body(self)?;
        self.frame.enclosures.pop();
        self.frame.handler = outer_handler;
        Ok((value, handler))
    }

    pub(super) fn try_block(&mut self, parts: &'a Try) -> Lowering {
        let Some(cleanup) = &parts.finally else { return self.try_catch(parts) };
        let previous = self.emit(Op::CurrentException, []);
        let (block, selector) = (self.add_block(), self.frame.ssa.add_variable());
        let at = self.frame.enclosures.len();
        self.frame.enclosures.push(Enclosure::Finally(Finally { block, selector, exits: vec![] }));
        let (value, handler) = self.guarded(|this| match parts.handler {
            Some(_) => this.try_catch(parts),
            None => this.scoped(ScopeKind::Soft, &parts.body),
        })?;
        self.enter_finally(at, Exit::Normal, value);
        self.enter(handler);
        let exception = self.emit(Op::Caught, []);
        self.enter_finally(at, Exit::Throw, exception);

        let handling = Enclosure::Handling { previous };
        let Enclosure::Finally(finally) =
            std::mem::replace(&mut self.frame.enclosures[at], handling)
        else {
            unreachable!("enclosures are pushed and popped in pairs")
        };
        self.enter(block);
        self.scoped(ScopeKind::Soft, cleanup)?;
        self.frame.enclosures.pop();
        Ok(self.resume(&finally))
    }

    /// After a `finally` block, carries on the exit that led into it.
    fn resume(&mut self, finally: &Finally) -> Operand {
        let join = self.add_join();
        let selector = self.frame.ssa.read(finally.selector);
        for (position, &(exit, variable)) in finally.exits.iter().enumerate() {
            let other = (position + 1 < finally.exits.len()).then(|| {
                let taken = self.emit(Op::Egal, [selector, int(position)]);
                self.split_on(taken)
            });
            let value = match exit {
                Exit::Break | Exit::Continue => NOTHING,
                _ if finally.exits.len() == 1 => self.frame.ssa.read(variable),
                _ => {
                    let value = self.frame.ssa.read(variable);
                    self.emit(Op::CheckDefined, [value, self.symbol("#result")])
                }
            };
            match exit {
                Exit::Normal => self.arrive(join, value),
                Exit::Throw => self.raise(Op::Rethrow, value),
                _ => self.jump(exit, value),
            }
            other.into_iter().for_each(|other| self.enter(other));
        }
        self.merge(join, UNDEF)
    }

    fn try_catch(&mut self, parts: &'a Try) -> Lowering {
        let previous = self.emit(Op::CurrentException, []);
        let join = self.add_join();
        let (mut value, handler) =
            self.guarded(|this| this.scoped(ScopeKind::Soft, &parts.body))?;
        if let Some(otherwise) = &parts.otherwise {
            value = self.scoped(ScopeKind::Soft, otherwise)?;
        }
        self.arrive(join, value);

        self.enter(handler);
        let exception = self.emit(Op::Caught, []);
        let mut value = NOTHING;
        if let Some(body) = &parts.handler {
            let given = parts.variable.as_ref().map(bound_by).unwrap_or_default();
            let outer = self.open_scope(ScopeKind::Soft, body.span, &given, [body])?;
            if let Some(variable) = &parts.variable {
                self.assign(variable, exception)?;
            }
            self.frame.enclosures.push(Enclosure::Handling { previous });
            value = self.expr(body)?;
            self.frame.enclosures.pop();
            self.scope = outer;
        }
        self.emit(Op::RestoreException, [previous]);
        Ok(self.merge(join, value))
    }
}
