//! Reading, assigning and capturing variables.
//!
//! A closure holds a copy of each local that it uses. That is right unless the local may be
//! unassigned at the capture or assigned after it, and only then does it live in a box.

use philia_ir::{Const, Op, Operand};

use super::declarations::is_discard;
use super::frame::Environment;
use super::scopes::{LocalId, Role};
use super::{Lowerer, Lowering, Mode, NOTHING, UNDEF, int};
use crate::ast::Name;

impl Lowerer<'_> {
    pub(super) fn read_name(&mut self, name: &Name) -> Lowering {
        match self.lookup(name) {
            Some(local) => self.read(local),
            None if is_discard(name) => self.syntax_error(
                "all-underscore identifiers are write-only and their values cannot be used in \
                 expressions",
            ),
            None if name == "nothing" && self.context.mode == Mode::Library => Ok(NOTHING),
            None if name == "ccall" || name == "cglobal" => self.refuse(&format!("`{name}`")),
            None => Ok(self.global(name)),
        }
    }

    pub(super) fn read(&mut self, local: LocalId) -> Lowering {
        if let Some(object) = self.running_closure(local) {
            return Ok(object);
        }
        let held = self.held(local)?;
        if self.locals[local.0].boxed {
            let contents = self.field(held, 1);
            let value = self.check_defined(contents, local);
            let ty = self.declared_type(local)?;
            return Ok(ty.map_or(value, |ty| self.emit(Op::TypeAssert, [value, ty])));
        }
        if !self.frame.flow.unassigned.contains(local) {
            return Ok(held);
        }
        let value = self.check_defined(held, local);
        self.frame.ssa.write(self.locals[local.0].variable, value);
        self.frame.flow.unassigned.remove(local);
        Ok(value)
    }

    fn check_defined(&mut self, value: Operand, local: LocalId) -> Operand {
        self.emit(Op::CheckDefined, [value, self.symbol(self.locals[local.0].name())])
    }

    fn is_own(&self, local: LocalId) -> bool {
        self.locals[local.0].depth == self.depth()
    }

    /// The running function's object, if that is what `local` always holds.
    fn running_closure(&self, local: LocalId) -> Option<Operand> {
        let Environment::Closure { closure, object } = self.frame.environment else { return None };
        let local = &self.locals[local.0];
        let is_self = local.closure == Some(closure) && !self.lessons.rebound.contains(&local.key);
        is_self.then_some(object)
    }

    /// The local's box if it has one, and otherwise its value.
    fn held(&mut self, local: LocalId) -> Lowering {
        let position = match (self.locals[local.0].role, self.is_own(local)) {
            (Role::Static(position), true) => position,
            (_, true) => return Ok(self.frame.ssa.read(self.locals[local.0].variable)),
            (_, false) => match &mut self.frame.environment {
                &mut Environment::Closure { closure, object } => {
                    let position = self.capture_position(closure, local)?;
                    return Ok(self.field(object, position));
                }
                Environment::Method { statics, captures } => *statics + enlist(captures, local),
                Environment::Closed => return self.refuse("a local variable in this signature"),
            },
        };
        let value = self.emit(Op::StaticParameter, [int(position)]);
        Ok(self.check_defined(value, local))
    }

    /// What a closure or a method that is made here keeps of `local`.
    pub(super) fn capture(&mut self, local: LocalId) -> Lowering {
        if !self.locals[local.0].boxed {
            if let Some(object) = self.running_closure(local) {
                return Ok(object);
            }
            if self.is_own(local) && self.frame.is_reachable() {
                if self.frame.flow.unassigned.contains(local) {
                    self.needs_box(local);
                }
                self.frame.flow.captured.insert(local);
            }
        }
        self.held(local)
    }

    fn needs_box(&mut self, local: LocalId) {
        self.lessons.boxed.insert(self.locals[local.0].key.clone());
    }

    /// Evaluates the type that a local is declared with, in the scope of the declaration.
    fn declared_type(&mut self, local: LocalId) -> Lowering<Option<Operand>> {
        // It is taken out meanwhile, since it may mention the local itself.
        let Some(ty) = self.locals[local.0].declared_type.take() else { return Ok(None) };
        let scope = std::mem::replace(&mut self.scope, self.locals[local.0].scope);
        let value = self.expr(ty)?;
        self.scope = scope;
        self.locals[local.0].declared_type = Some(ty);
        Ok(Some(value))
    }

    pub(super) fn assign_name(&mut self, name: &Name, value: Operand) -> Lowering<()> {
        match self.lookup(name) {
            Some(local) => {
                self.locals[local.0].assigned = true;
                self.note_rebinding(local);
                let ty = self.declared_type(local)?;
                let value = ty.map_or(value, |ty| self.convert(ty, value));
                self.store(local, value)?;
            }
            None if is_discard(name) => {}
            None => {
                let ty = self.emit(Op::BindingType, [self.module(), self.symbol(name)]);
                let value = self.convert(ty, value);
                self.emit(Op::SetGlobal, [self.module(), self.symbol(name), value]);
            }
        }
        Ok(())
    }

    /// A local function stands for its own name only if nothing else is assigned to that.
    pub(super) fn note_rebinding(&mut self, local: LocalId) {
        let local = &self.locals[local.0];
        if local.assigned && local.closure.is_some() {
            self.lessons.rebound.insert(local.key.clone());
        }
    }

    /// Assigns without converting.
    pub(super) fn store(&mut self, local: LocalId, value: Operand) -> Lowering<()> {
        if self.is_own(local) {
            self.initialize(local, value);
            return Ok(());
        }
        self.lessons.shared.insert(self.locals[local.0].key.clone());
        if self.locals[local.0].boxed {
            let cell = self.held(local)?;
            self.emit(Op::SetField, [cell, int(1), value]);
        } else {
            self.needs_box(local);
        }
        Ok(())
    }

    /// Assigns to a local of the present function without converting.
    pub(super) fn initialize(&mut self, local: LocalId, value: Operand) {
        let variable = self.locals[local.0].variable;
        if self.locals[local.0].boxed {
            let cell = self.frame.ssa.read(variable);
            self.emit(Op::SetField, [cell, int(1), value]);
        } else if self.frame.is_reachable() {
            if self.frame.flow.captured.contains(local) {
                self.needs_box(local);
            }
            self.frame.ssa.write(variable, value);
            self.frame.flow.unassigned.remove(local);
            self.frame.assignments.push(local);
        }
    }

    /// `@isdefined name`
    pub(super) fn is_defined(&mut self, name: &Name) -> Lowering {
        let Some(local) = self.lookup(name) else {
            return Ok(self.emit(Op::IsDefinedGlobal, [self.module(), self.symbol(name)]));
        };
        let value = match self.locals[local.0].role {
            Role::Static(position) if self.is_own(local) => {
                self.emit(Op::StaticParameter, [int(position)])
            }
            _ if self.running_closure(local).is_some() => return Ok(Const::bool(true).into()),
            _ => {
                let held = self.held(local)?;
                if self.locals[local.0].boxed { self.field(held, 1) } else { held }
            }
        };
        let missing = self.emit(Op::Egal, [value, UNDEF]);
        Ok(self.emit(Op::NotInt, [missing]))
    }

    /// `value` as a `ty`.
    pub(super) fn convert(&mut self, ty: Operand, value: Operand) -> Operand {
        let join = self.add_join();
        let fits = self.emit(Op::Isa, [value, ty]);
        let misfit = self.split_on(fits);
        self.arrive(join, value);
        self.enter(misfit);
        let converted = self.call_base("convert", [ty, value]);
        let converted = self.emit(Op::TypeAssert, [converted, ty]);
        self.merge(join, converted)
    }
}

/// The position of `local` in `list`, from 1. It is added if it is new.
pub fn enlist(list: &mut Vec<LocalId>, local: LocalId) -> usize {
    1 + list.iter().position(|&known| known == local).unwrap_or_else(|| {
        list.push(local);
        list.len() - 1
    })
}
