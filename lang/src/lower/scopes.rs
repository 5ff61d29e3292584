//! Julia's scope rules: which variable a name means.

use hashbrown::HashMap;
use philia_ir::ssa::Variable;
use philia_ir::{Op, Operand, Type};

use super::closures::ClosureId;
use super::declarations::{Bound, Declarations, is_discard};
use super::frame::builtin;
use super::{Lowerer, Lowering, Mode, UNDEF, syntax};
use crate::ast::{Expr, Name, Span};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct ScopeId(usize);

impl ScopeId {
    pub const TOP: ScopeId = ScopeId(0);
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LocalId(pub usize);

/// Identifies a local from one walk to the next, by its scope's source and its name.
pub type LocalKey = (Span, Name);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ScopeKind {
    /// A loop or a part of a `try`, where an assignment may mean a global.
    Soft,
    Hard,
    /// A hard scope whose given names are arguments.
    Function,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Local(LocalId),
    Global,
}

pub struct Scope {
    parent: Option<ScopeId>,
    names: HashMap<Name, Meaning>,
    /// Whether no hard scope lies between it and the top level.
    soft: bool,
    span: Span,
}

impl Scope {
    pub fn top(span: Span) -> Scope {
        Scope { parent: None, names: HashMap::new(), soft: true, span }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Variable,
    Argument,
    /// The method's static parameter of this number.
    Static(usize),
}

pub struct Local<'a> {
    pub key: LocalKey,
    pub scope: ScopeId,
    /// The depth of the function that it belongs to.
    pub depth: usize,
    pub role: Role,
    /// Holds its value, or its box.
    pub variable: Variable,
    pub boxed: bool,
    pub declared_type: Option<&'a Expr>,
    /// The local function that is defined under this name.
    pub closure: Option<ClosureId>,
    /// Whether anything but that definition assigns it.
    pub assigned: bool,
}

impl Local<'_> {
    pub fn name(&self) -> &Name {
        &self.key.1
    }
}

fn conflict<T>(bound: Bound, with: &str) -> Lowering<T> {
    let message = format!("local variable name \"{}\" conflicts with {with}", bound.name);
    Err(syntax(message, bound.span))
}

impl<'a> Lowerer<'a> {
    fn ancestry(&self) -> impl Iterator<Item = &Scope> {
        let parent = |scope: &&Scope| scope.parent.map(|parent| &self.scopes[parent.0]);
        std::iter::successors(Some(&self.scopes[self.scope.0]), parent)
    }

    fn meaning(&self, name: &str) -> Option<Meaning> {
        self.ancestry().find_map(|scope| scope.names.get(name).copied())
    }

    fn own_meaning(&self, name: &str) -> Option<Meaning> {
        self.scopes[self.scope.0].names.get(name).copied()
    }

    /// The local that a name means here. Without one it means a global.
    pub(super) fn lookup(&self, name: &str) -> Option<LocalId> {
        match self.meaning(name)? {
            Meaning::Local(local) => Some(local),
            Meaning::Global => None,
        }
    }

    pub(super) fn sees_locals(&self) -> bool {
        let mut meanings = self.ancestry().flat_map(|scope| scope.names.values());
        meanings.any(|&meaning| meaning != Meaning::Global)
    }

    /// Enters a scope without names, and gives the one to go back to.
    pub(super) fn open_empty_scope(&mut self, kind: ScopeKind, span: Span) -> ScopeId {
        let soft = kind == ScopeKind::Soft && self.scopes[self.scope.0].soft;
        self.scopes.push(Scope { parent: Some(self.scope), names: HashMap::new(), soft, span });
        std::mem::replace(&mut self.scope, ScopeId(self.scopes.len() - 1))
    }

    /// Enters a scope that sees nothing but globals.
    pub(super) fn open_detached_scope(&mut self) -> ScopeId {
        let outer = self.open_empty_scope(ScopeKind::Hard, self.span);
        self.scopes[self.scope.0].parent = None;
        outer
    }

    /// Enters a scope with a new local for each of `given`, and with what its `parts` declare
    /// and assign. Gives the scope to go back to.
    pub(super) fn open_scope(
        &mut self,
        kind: ScopeKind,
        span: Span,
        given: &[Bound<'a>],
        parts: impl IntoIterator<Item = &'a Expr>,
    ) -> Lowering<ScopeId> {
        let outer = self.open_empty_scope(kind, span);
        let role = if kind == ScopeKind::Function { Role::Argument } else { Role::Variable };
        for &bound in given {
            if role == Role::Argument && self.own_meaning(bound.name).is_some() {
                let message = format!("function argument name not unique: \"{}\"", bound.name);
                return Err(syntax(message, bound.span));
            }
            self.declare_here(bound, role)?;
        }
        self.declare_all(Declarations::of(parts))?;
        Ok(outer)
    }

    /// Lowers `body` in a scope of its own.
    pub(super) fn scoped(&mut self, kind: ScopeKind, body: &'a Expr) -> Lowering {
        let outer = self.open_scope(kind, body.span, &[], [body])?;
        let value = self.expr(body)?;
        self.scope = outer;
        Ok(value)
    }

    pub(super) fn declare_at_top(&mut self, statement: &'a Expr) -> Lowering<()> {
        let Declarations { locals, globals, assigned, .. } = Declarations::of([statement]);
        for bound in locals {
            self.declare_here(bound, Role::Variable)?;
        }
        self.assigned_globals.extend(assigned.iter().map(|bound| bound.name));
        for bound in globals {
            self.check_not_local(bound)?;
            self.assigned_globals.remove(bound.name);
        }
        Ok(())
    }

    pub(super) fn declare_all(&mut self, declarations: Declarations<'a>) -> Lowering<()> {
        for bound in declarations.locals {
            if let Some(Meaning::Local(local)) = self.own_meaning(bound.name)
                && self.locals[local.0].role == Role::Argument
            {
                return conflict(bound, "an argument");
            }
            self.declare_here(bound, Role::Variable)?;
        }
        for bound in declarations.globals {
            self.check_not_local(bound)?;
            self.declare_global_name(bound.name);
        }
        for bound in declarations.assigned {
            match self.meaning(bound.name) {
                Some(Meaning::Local(local)) => {
                    if let Role::Static(_) = self.locals[local.0].role {
                        return conflict(bound, "a static parameter");
                    }
                    self.give_type(local, bound)?;
                }
                Some(Meaning::Global) => {}
                None => self.declare_implicitly(bound)?,
            }
        }
        Ok(())
    }

    fn check_not_local(&self, Bound { name, span, .. }: Bound) -> Lowering<()> {
        let message = match self.lookup(name) {
            Some(local) if self.locals[local.0].scope == self.scope => {
                format!("variable \"{name}\" declared both local and global")
            }
            Some(_) if self.depth() == 0 => {
                format!("`global {name}`: {name} is a local variable in its enclosing scope")
            }
            _ => return Ok(()),
        };
        Err(syntax(message, span))
    }

    pub(super) fn declare_global_name(&mut self, name: &Name) {
        self.scopes[self.scope.0].names.insert(name.clone(), Meaning::Global);
    }

    /// Settles an assignment to a name that no scope has declared.
    fn declare_implicitly(&mut self, bound: Bound<'a>) -> Lowering<()> {
        let Bound { name, span, .. } = bound;
        let ambiguous = self.scopes[self.scope.0].soft
            && (self.assigned_globals.contains(name)
                || (self.context.is_global)(self.context.store.symbol(name)));
        if ambiguous && self.context.mode == Mode::Repl {
            self.declare_global_name(name);
            return Ok(());
        }
        if ambiguous {
            let message = format!(
                "assignment to `{name}` in soft scope is ambiguous because a global variable by \
                 the same name exists: `{name}` will be treated as a new local"
            );
            let hint = format!("write `global {name}` to assign to the global, or `local {name}`");
            self.warnings.push(Diagnostic::warning(message, span).with_hint(hint));
        }
        self.declare_here(bound, Role::Variable)
    }

    /// Makes sure that the present scope has a local of this name and type.
    fn declare_here(&mut self, bound: Bound<'a>, role: Role) -> Lowering<()> {
        let local = match self.own_meaning(bound.name) {
            Some(Meaning::Local(local)) => local,
            _ => self.declare(bound.name, role),
        };
        self.give_type(local, bound)
    }

    /// A declared type holds for every assignment to the local, even those already lowered.
    fn give_type(&mut self, local: LocalId, bound: Bound<'a>) -> Lowering<()> {
        let Bound { name, ty: Some(ty), span } = bound else { return Ok(()) };
        let depth = self.depth();
        let local = &mut self.locals[local.0];
        if local.depth != depth {
            return Err(syntax(format!("type of \"{name}\" declared in inner scope"), span));
        }
        if local.declared_type.replace(ty).is_some_and(|earlier| !std::ptr::eq(earlier, ty)) {
            return Err(syntax(format!("multiple type declarations for \"{name}\""), span));
        }
        if local.scope != self.scope {
            self.lessons.types.insert(local.key.clone(), ty);
        }
        Ok(())
    }

    /// Adds an unassigned local to the present scope.
    pub(super) fn declare(&mut self, name: &Name, role: Role) -> LocalId {
        let local = self.add_local((self.scopes[self.scope.0].span, name.clone()), role);
        if !is_discard(name) {
            self.scopes[self.scope.0].names.insert(name.clone(), Meaning::Local(local));
        }
        local
    }

    /// Adds a local with a value to the present scope.
    pub(super) fn bind(&mut self, name: &Name, value: Operand) {
        let local = self.declare(name, Role::Variable);
        self.initialize(local, value);
    }

    /// Makes a new binding that no name leads to.
    pub(super) fn add_local(&mut self, key: LocalKey, role: Role) -> LocalId {
        let local = LocalId(self.locals.len());
        let variable = self.frame.ssa.add_variable();
        let is_static = matches!(role, Role::Static(_));
        let boxed = !is_static && self.lessons.boxed.contains(&key);
        if boxed {
            let is_shared = self.lessons.shared.contains(&key);
            let ty = if is_shared { Type::BOX } else { self.context.store.own_box(Type::ANY) };
            let cell = self.emit(Op::New, [builtin(ty), UNDEF]);
            self.frame.ssa.write(variable, cell);
        } else if !is_static {
            self.frame.ssa.write(variable, UNDEF);
            self.frame.flow.unassigned.insert(local);
        }
        let declared_type = self.lessons.types.get(&key).copied();
        self.locals.push(Local {
            key,
            scope: self.scope,
            depth: self.depth(),
            role,
            variable,
            boxed,
            declared_type,
            closure: None,
            assigned: false,
        });
        local
    }
}
