//! Finds the names that a scope declares or assigns, which hold throughout it, even above.

use super::signature::{defined_name, is_signature};
use crate::ast::{Expr, ExprKind, Name, Span};

/// A name on the left of an assignment or in a declaration.
#[derive(Clone, Copy)]
pub struct Bound<'a> {
    pub name: &'a Name,
    pub ty: Option<&'a Expr>,
    pub span: Span,
}

#[derive(Default)]
pub struct Declarations<'a> {
    pub locals: Vec<Bound<'a>>,
    pub globals: Vec<Bound<'a>>,
    pub assigned: Vec<Bound<'a>>,
    pub returns: bool,
}

/// Whether a name is `_`, `__` and so on, which take values and keep none.
pub fn is_discard(name: &str) -> bool {
    name.bytes().all(|byte| byte == b'_')
}

/// The names that a target, an assignment or a definition binds.
pub fn bound_by(target: &Expr) -> Vec<Bound<'_>> {
    let mut bound = Vec::new();
    collect_bound(target, None, &mut bound);
    bound
}

/// `x` of `x::T`, where that asserts a type and declares none.
pub fn untyped(target: &Expr) -> &Expr {
    match &target.kind {
        ExprKind::Typed(Some(inner), _) => inner,
        _ => target,
    }
}

fn collect_bound<'a>(target: &'a Expr, ty: Option<&'a Expr>, bound: &mut Vec<Bound<'a>>) {
    let span = target.span;
    match &target.kind {
        ExprKind::Name(name) if !is_discard(name) => bound.push(Bound { name, ty, span }),
        ExprKind::Function { signature, .. } => {
            bound.extend(defined_name(signature).map(|name| Bound { name, ty: None, span }));
        }
        ExprKind::Assign(signature, _) if is_signature(signature) => {
            bound.extend(defined_name(signature).map(|name| Bound { name, ty: None, span }));
        }
        ExprKind::Typed(Some(inner), ty) => collect_bound(inner, Some(ty), bound),
        ExprKind::UpdateAssign(_, update, _) if update.dotted => {}
        ExprKind::UpdateAssign(inner, ..) => collect_bound(untyped(inner), None, bound),
        ExprKind::Assign(inner, _)
        | ExprKind::Const(inner)
        | ExprKind::Splat(inner)
        | ExprKind::Curly(inner, _) => collect_bound(inner, None, bound),
        ExprKind::Tuple(_) => target.for_each_child(|part| collect_bound(part, None, bound)),
        _ => {}
    }
}

impl<'a> Declarations<'a> {
    /// Those of a scope that is made of `parts`.
    pub fn of(parts: impl IntoIterator<Item = &'a Expr>) -> Self {
        let mut declarations = Declarations::default();
        parts.into_iter().for_each(|part| declarations.scan(part));
        declarations
    }

    fn scan(&mut self, expr: &'a Expr) {
        match &expr.kind {
            ExprKind::Function { .. } => return self.assigned.extend(bound_by(expr)),
            ExprKind::Assign(left, _) if is_signature(left) => {
                return self.assigned.extend(bound_by(expr));
            }
            ExprKind::Assign(..) | ExprKind::UpdateAssign(..) => {
                self.assigned.extend(bound_by(expr));
            }
            ExprKind::Local(items) => self.locals.extend(items.iter().flat_map(bound_by)),
            ExprKind::Global(items) => self.globals.extend(items.iter().flat_map(bound_by)),
            ExprKind::Return(_) => self.returns = true,

            // Of a form with a scope of its own, only the first thing evaluated lies outside.
            ExprKind::While(condition, _) => return self.scan(condition),
            ExprKind::For(iterations, _) => {
                return iterations.iter().take(1).for_each(|first| self.scan(&first.source));
            }
            ExprKind::Let(bindings, _) => {
                return bindings
                    .first()
                    .and_then(initializer)
                    .into_iter()
                    .for_each(|x| self.scan(x));
            }
            // A type's name is global in any scope, so that methods there are its constructors.
            ExprKind::Struct { signature, .. } | ExprKind::AbstractType(signature) => {
                let own = match &signature.kind {
                    ExprKind::Subtype(Some(own), _) => own,
                    _ => signature,
                };
                return self.globals.extend(bound_by(own));
            }
            ExprKind::Lambda(..) | ExprKind::Try(_) | ExprKind::Module { .. } => return,
            _ => {}
        }
        expr.for_each_child(|child| self.scan(child));
    }
}

/// The right side of a `let` binding, which is evaluated before the binding exists.
pub fn initializer(binding: &Expr) -> Option<&Expr> {
    match &binding.kind {
        ExprKind::Assign(left, right) if !is_signature(left) => Some(right),
        _ => None,
    }
}
