//! Local and anonymous functions.
//!
//! Each has a hidden struct type with a field for each capture. A thunk of its own defines that
//! type and all its methods, so that making a closure is no more than filling in a struct.

use philia_ir::{Const, IRCode, Op, Operand, Symbol, Type};

use super::frame::{Environment, builtin};
use super::functions::{Definition, Method, Owner};
use super::scopes::{LocalId, Role};
use super::signature::Signature;
use super::variables::enlist;
use super::{Lowerer, Lowering, THUNK_NAME, int};
use crate::ast::{Expr, Name, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ClosureId(usize);

/// How a closure uses a local of the code around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Need {
    /// In a signature, which makes it a parameter of the closure's type.
    Static,
    Capture,
}

pub struct Closure<'a> {
    type_name: Name,
    /// The variable that it is defined under.
    variable: Option<LocalId>,
    statics: Vec<LocalId>,
    captures: Vec<LocalId>,
    methods: Vec<Method<'a>>,
    /// Whether code that makes the object has been written.
    instantiated: bool,
    span: Span,
}

impl Closure<'_> {
    fn needs(&mut self, need: Need) -> &mut Vec<LocalId> {
        match need {
            Need::Static => &mut self.statics,
            Need::Capture => &mut self.captures,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn add_closure(&mut self, stem: &str, variable: Option<LocalId>) -> ClosureId {
        self.closures.push(Closure {
            type_name: self.context.hidden_name(stem),
            variable,
            statics: Vec::new(),
            captures: Vec::new(),
            methods: Vec::new(),
            instantiated: false,
            span: self.span,
        });
        ClosureId(self.closures.len() - 1)
    }

    pub(super) fn static_count(&self, closure: ClosureId) -> usize {
        self.closures[closure.0].statics.len()
    }

    pub(super) fn inherit_statics(&mut self, closure: ClosureId, from: ClosureId) {
        self.closures[closure.0].statics = self.closures[from.0].statics.clone();
    }

    pub(super) fn add_closure_method(&mut self, closure: ClosureId, method: Method<'a>) {
        self.closures[closure.0].methods.push(method);
    }

    pub(super) fn anonymous_function(
        &mut self,
        signature: Signature<'a>,
        body: &'a Expr,
    ) -> Lowering {
        let closure = self.add_closure("", None);
        self.add_to_closure(closure, "#anonymous", signature, body)?;
        self.instantiate(closure)
    }

    /// Adds a definition to the local function that `local` names. As in Julia, the first one
    /// makes the object, which has the methods of all.
    pub(super) fn local_function(
        &mut self,
        local: LocalId,
        definition: Option<(&'a str, Signature<'a>, &'a Expr)>,
    ) -> Lowering {
        let name = self.locals[local.0].name().clone();
        if self.locals[local.0].role == Role::Argument {
            return self.syntax_error(format!("cannot add method to function argument {name}"));
        }
        let known = self.locals[local.0].closure;
        if known.is_some() && self.locals[local.0].depth != self.depth() {
            return self.refuse("adding a method to a local function of an enclosing function");
        }
        let closure = known.unwrap_or_else(|| self.first_definition(local, &name));
        if let Some((name, signature, body)) = definition {
            self.add_to_closure(closure, name, signature, body)?;
        }
        if known.is_some() {
            return self.read(local);
        }
        let object = self.instantiate(closure)?;
        self.store(local, object)?;
        Ok(object)
    }

    fn first_definition(&mut self, local: LocalId, name: &Name) -> ClosureId {
        let closure = self.add_closure(name, Some(local));
        let variable = &mut self.locals[local.0];
        variable.closure = Some(closure);
        // In an inner scope the definition may run again while an earlier object lives.
        variable.assigned |= variable.scope != self.scope;
        self.note_rebinding(local);
        for (key, need, name) in &self.lessons.late_needs {
            if *key == self.locals[local.0].key
                && let Some(needed) = self.lookup(name)
            {
                enlist(self.closures[closure.0].needs(*need), needed);
            }
        }
        closure
    }

    fn add_to_closure(
        &mut self,
        closure: ClosureId,
        name: &'a str,
        signature: Signature<'a>,
        body: &'a Expr,
    ) -> Lowering<()> {
        for name in signature.outside_names() {
            let Some(local) = self.lookup(name) else { continue };
            match self.locals[local.0].role {
                Role::Static(_) => _ = self.note_need(closure, Need::Static, local)?,
                _ if self.depth() == 0 => {
                    return self.refuse("a local variable in the signature of a local function");
                }
                _ => {
                    let message =
                        format!("local variable {name} cannot be used in closure declaration");
                    return self.syntax_error(message);
                }
            }
        }
        self.add_methods(&Definition { signature, body, name, owner: Owner::Closure(closure) })
    }

    /// The field of a closure that holds `local`, from 1.
    pub(super) fn capture_position(
        &mut self,
        closure: ClosureId,
        local: LocalId,
    ) -> Lowering<usize> {
        self.note_need(closure, Need::Capture, local)
    }

    fn note_need(&mut self, closure: ClosureId, need: Need, local: LocalId) -> Lowering<usize> {
        let closure = &mut self.closures[closure.0];
        let is_late = closure.instantiated && !closure.needs(need).contains(&local);
        let position = enlist(closure.needs(need), local);
        if let Some(variable) = closure.variable.filter(|_| is_late) {
            let (key, name) = (&self.locals[variable.0].key, self.locals[local.0].name());
            let lesson = (key.clone(), need, name.clone());
            if self.lessons.late_needs[..self.known_late_needs].contains(&lesson) {
                return self.refuse("a local function whose methods stand in different scopes");
            }
            self.lessons.late_needs.push(lesson);
        }
        Ok(position)
    }

    pub(super) fn instantiate(&mut self, closure: ClosureId) -> Lowering {
        let closure = &mut self.closures[closure.0];
        closure.instantiated = true;
        let (statics, captures) = (closure.statics.clone(), closure.captures.clone());
        let type_name = closure.type_name.clone();
        let ty = self.global(&type_name);
        let statics =
            statics.iter().map(|&local| self.read(local)).collect::<Lowering<Vec<_>>>()?;
        let ty = self.apply_statics(ty, &statics);
        let captures = captures.iter().map(|&local| self.capture(local));
        let captures = captures.collect::<Lowering<Vec<_>>>()?;
        Ok(self.emit_after(Op::NewClosure, ty, captures))
    }

    fn apply_statics(&mut self, ty: Operand, statics: &[Operand]) -> Operand {
        match statics {
            [] => ty,
            _ => self.emit_after(Op::ApplyType, ty, statics.iter().copied()),
        }
    }

    /// The thunk that defines each closure. A signature in one may hold further closures.
    pub(super) fn closure_thunks(&mut self) -> Lowering<Vec<(Symbol, IRCode)>> {
        let mut thunks = Vec::new();
        while let Some(closure) = self.closures.get(thunks.len()) {
            let name = self.context.store.symbol(&closure.type_name);
            self.span = closure.span;
            self.push_frame(THUNK_NAME, 1, Environment::Closed);
            let outer = self.open_detached_scope();
            let ty = self.define_closure(ClosureId(thunks.len()))?;
            self.return_value(ty);
            self.scope = outer;
            thunks.push((name, self.pop_frame().ssa.finish()));
        }
        Ok(thunks)
    }

    fn define_closure(&mut self, closure: ClosureId) -> Lowering {
        let methods = std::mem::take(&mut self.closures[closure.0].methods);
        let Closure { type_name, statics, captures, .. } = &self.closures[closure.0];
        let names = |list: &[LocalId]| -> Vec<Name> {
            list.iter().map(|local| self.locals[local.0].name().clone()).collect()
        };
        let (name, statics, fields) = (self.symbol(type_name), names(statics), names(captures));
        let mut variables = Vec::new();
        for name in statics.iter().chain(&fields) {
            variables.push(self.type_variable(name, None, None)?);
        }
        let (static_variables, field_types) = variables.split_at(statics.len());
        for (name, &variable) in statics.iter().zip(static_variables) {
            self.bind(name, variable);
        }
        let parameters = self.emit(Op::Tuple, variables.iter().copied());
        let ty =
            self.native("declare_type", [self.module(), name, parameters, self.symbol("closure")]);
        self.native("set_supertype", [ty, builtin(Type::FUNCTION)]);
        let field_names = self.symbol_tuple(fields.iter().map(Name::as_str));
        let types = self.emit(Op::Tuple, field_types.iter().copied());
        let constants = self.emit(Op::Tuple, fields.iter().map(|_| Const::bool(false).into()));
        self.native("set_fields", [ty, field_names, types, constants, int(fields.len())]);
        for method in methods {
            let inherited = &static_variables[..method.inherited];
            let callee_type = self.apply_statics(ty, inherited);
            self.define_method(method, callee_type, inherited)?;
        }
        Ok(self.native("declare_const", [self.module(), name, ty]))
    }
}
