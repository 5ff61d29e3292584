//! Assignment, destructuring, updating, and the `const`, `global` and `local` declarations.

use hashbrown::{HashMap, HashSet};
use philia_ir::{Op, Operand};

use super::arrays::uses_bounds;
use super::calls::{Argument, is_keyword};
use super::declarations::{bound_by, is_discard, untyped};
use super::scopes::ScopeId;
use super::signature::is_signature;
use super::{Lowerer, Lowering, NOTHING, int, syntax};
use crate::ast::{Arguments, Expr, ExprKind, Literal, Name, Update};

/// What an assignment does with the names on its left.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Binding {
    Variable,
    Constant,
}

/// The elements of a literal tuple, if their number is evident.
fn literal_elements(expr: &Expr) -> Option<&[Expr]> {
    let ExprKind::Tuple(arguments) = &expr.kind else { return None };
    let is_plain = |element| !is_keyword(element) && splatted(element).is_none();
    let evident = arguments.parameters.is_none() && arguments.positional.iter().all(is_plain);
    evident.then_some(&arguments.positional)
}

/// Which targets of `a, b = x, y` are assigned before the rest of the right side is evaluated, and
/// before the other targets. So `a[i], i = x, 2` stores at 2, as it does in Julia.
fn early(targets: &[Expr], sources: &[Expr]) -> Vec<bool> {
    let mut last_read = HashMap::new();
    for (position, source) in sources.iter().enumerate() {
        last_read.extend(mentioned(source).map(|name| (name, position)));
    }
    let mut in_targets = HashSet::new();
    let is_early = |(position, (target, source)): (usize, (_, &Expr))| {
        let is_simple = match &source.kind {
            ExprKind::Name(name) => !in_targets.contains(name),
            ExprKind::Literal(literal) => !matches!(literal, Literal::Bool(_)),
            _ => false,
        };
        in_targets.extend(mentioned(target));
        let is_unread = |name| last_read.get(name).is_none_or(|&last| last <= position);
        is_simple && Expr::as_name(target).is_some_and(is_unread)
    };
    targets.iter().zip(sources).enumerate().map(is_early).collect()
}

/// Variables, and the names of fields and symbols too.
fn mentioned(expr: &Expr) -> impl Iterator<Item = &Name> {
    let (mut found, mut pending) = (Vec::new(), vec![expr]);
    while let Some(expr) = pending.pop() {
        if let ExprKind::Name(name)
        | ExprKind::Field(_, name)
        | ExprKind::Literal(Literal::Symbol(name)) = &expr.kind
        {
            found.push(name);
        }
        expr.for_each_child(|child| pending.push(child));
    }
    found.into_iter()
}

fn splatted(expr: &Expr) -> Option<&Expr> {
    match &expr.kind {
        ExprKind::Splat(inner) => Some(inner),
        _ => None,
    }
}

fn invalid_target<T>(target: &Expr) -> Lowering<T> {
    Err(syntax(format!("invalid assignment location \"{target}\""), target.span))
}

impl<'a> Lowerer<'a> {
    /// `target = source`, whose value is that of `source`, unconverted.
    pub(super) fn assignment(&mut self, target: &'a Expr, source: &'a Expr) -> Lowering {
        self.evaluate_into(target, source, Binding::Variable)
    }

    fn evaluate_into(&mut self, target: &'a Expr, source: &'a Expr, binding: Binding) -> Lowering {
        if let (Some(targets), Some(sources)) = (literal_elements(target), literal_elements(source))
            && targets.len() == sources.len()
        {
            let (mut values, mut later) = (Vec::new(), Vec::new());
            for ((target, source), is_early) in
                targets.iter().zip(sources).zip(early(targets, sources))
            {
                let value = self.expr(source)?;
                values.push(value);
                match is_early {
                    true => self.put(target, value, binding)?,
                    false => later.push((target, value)),
                }
            }
            later.into_iter().try_for_each(|(target, value)| self.put(target, value, binding))?;
            return Ok(self.emit(Op::Tuple, values));
        }
        // The right side comes first, except in these cases.
        match (&target.kind, binding) {
            (ExprKind::Field(object, name), Binding::Variable) => {
                let object = self.expr(object)?;
                let value = self.expr(source)?;
                self.set_property(object, name, value);
                Ok(value)
            }
            (ExprKind::Index(array, indices), Binding::Variable)
                if array.as_name().is_none() && indices.iter().any(uses_bounds) =>
            {
                let array = self.expr(array)?;
                let value = self.expr(source)?;
                self.set_index(array, indices, value)?;
                Ok(value)
            }
            (ExprKind::Curly(alias, variables), _) if alias.as_name().is_some() => {
                let ty = self.where_type(source, variables)?;
                let at_top = self.scope == ScopeId::TOP;
                self.put(alias, ty, if at_top { Binding::Constant } else { binding })?;
                Ok(ty)
            }
            _ => {
                let value = self.expr(source)?;
                self.put(target, value, binding)?;
                Ok(value)
            }
        }
    }

    pub(super) fn assign(&mut self, target: &'a Expr, value: Operand) -> Lowering<()> {
        self.put(target, value, Binding::Variable)
    }

    fn put(&mut self, target: &'a Expr, value: Operand, binding: Binding) -> Lowering<()> {
        match (&target.kind, binding) {
            (ExprKind::Name(name), Binding::Variable) => self.assign_name(name, value),
            (ExprKind::Name(name), Binding::Constant) => self.define_constant(name, value),
            (ExprKind::Tuple(parts), _) => self.destructure(parts, value, binding),
            (ExprKind::Typed(Some(inner), ty), _) => match (inner.as_name(), binding) {
                (Some(name), Binding::Variable) if !is_discard(name) => {
                    if self.lookup(name).is_none() {
                        self.declare_typed_global(name, ty)?;
                    }
                    self.assign_name(name, value)
                }
                _ => {
                    let ty = self.expr(ty)?;
                    let value = self.convert(ty, value);
                    self.put(inner, value, binding)
                }
            },
            (ExprKind::Index(array, indices), Binding::Variable) => {
                let array = self.expr(array)?;
                self.set_index(array, indices, value)
            }
            (ExprKind::Field(object, name), Binding::Variable) => {
                let object = self.expr(object)?;
                self.set_property(object, name, value);
                Ok(())
            }
            _ => invalid_target(target),
        }
    }

    fn set_index(&mut self, array: Operand, indices: &'a [Expr], value: Operand) -> Lowering<()> {
        let indices = self.indices(array, indices)?;
        self.apply_base("setindex!", &[array, value], &indices);
        Ok(())
    }

    fn set_property(&mut self, object: Operand, name: &Name, value: Operand) {
        self.call_base("setproperty!", [object, self.symbol(name), value]);
    }

    fn destructure(
        &mut self,
        parts: &'a Arguments,
        whole: Operand,
        binding: Binding,
    ) -> Lowering<()> {
        if let Some(properties) = &parts.parameters {
            if let Some(stray) = parts.positional.first() {
                return invalid_target(stray);
            }
            return self.destructure_properties(properties, whole, binding);
        }
        let targets = &parts.positional[..];
        let splat = targets.iter().enumerate().find_map(|(at, each)| Some((at, splatted(each)?)));
        let leading = &targets[..splat.map_or(targets.len(), |(at, _)| at)];
        // Storing into an object may change `whole`, so such stores wait for the iteration.
        let mut waiting = Vec::new();
        let mut state = None;
        for (at, target) in leading.iter().enumerate() {
            let next =
                self.call_base("indexed_iterate", [whole, int(at + 1)].into_iter().chain(state));
            let item = self.field(next, 1);
            state = (at + 1 < targets.len()).then(|| self.field(next, 2));
            if waiting.is_empty() && target.as_name().is_some() {
                self.put(target, item, binding)?;
            } else {
                waiting.push((target, item));
            }
        }
        if let Some((at, middle)) = splat {
            let trailing = &targets[at + 1..];
            if trailing.is_empty() {
                waiting.push((middle, self.call_base("rest", [whole].into_iter().chain(state))));
            } else {
                let arguments = [whole, int(trailing.len())].into_iter().chain(state);
                let halves = self.call_base("split_rest", arguments);
                waiting.push((middle, self.field(halves, 1)));
                let last = self.field(halves, 2);
                let mut state = None;
                for (at, target) in trailing.iter().enumerate() {
                    let arguments = [last, int(at + 1)].into_iter().chain(state);
                    let next = self.call_base("indexed_iterate", arguments);
                    waiting.push((target, self.field(next, 1)));
                    state = Some(self.field(next, 2));
                }
            }
        }
        waiting.into_iter().try_for_each(|(target, item)| self.put(target, item, binding))
    }

    /// `(; a, b::T) = whole`
    fn destructure_properties(
        &mut self,
        targets: &'a [Expr],
        whole: Operand,
        binding: Binding,
    ) -> Lowering<()> {
        for target in targets {
            let Some(name) = untyped(target).as_name() else { return invalid_target(target) };
            let value = self.call_base("getproperty", [whole, self.symbol(name)]);
            self.put(target, value, binding)?;
        }
        Ok(())
    }

    /// `target += source`. The parts of the target are evaluated once, but a variable among
    /// them is read again for the store.
    pub(super) fn update(
        &mut self,
        target: &'a Expr,
        update: &Update,
        source: &'a Expr,
    ) -> Lowering {
        let operator = &update.name;
        if update.dotted {
            return self.broadcast_assignment(target, Some(operator), source);
        }
        match &target.kind {
            ExprKind::Field(object, name) => {
                let object = self.expr(object)?;
                let old = self.call_base("getproperty", [object, self.symbol(name)]);
                let new = self.operate(operator, old, source)?;
                self.set_property(object, name, new);
                Ok(new)
            }
            ExprKind::Index(array, indices) => {
                let array = self.expr(array)?;
                let mut values = self.indices(array, indices)?;
                let old = self.apply_base("getindex", &[array], &values);
                let new = self.operate(operator, old, source)?;
                for (value, index) in values.iter_mut().zip(indices) {
                    if index.as_name().is_some() {
                        *value = Argument::One(self.expr(index)?);
                    }
                }
                self.apply_base("setindex!", &[array, new], &values);
                Ok(new)
            }
            ExprKind::Name(_) | ExprKind::Tuple(_) | ExprKind::Typed(Some(_), _) => {
                let old = self.expr(target)?;
                let new = self.operate(operator, old, source)?;
                self.assign(untyped(target), new)?;
                Ok(new)
            }
            _ => invalid_target(target),
        }
    }

    pub(super) fn constant(&mut self, declaration: &'a Expr) -> Lowering {
        match &declaration.kind {
            ExprKind::Assign(signature, _) if is_signature(signature) => self.expr(declaration),
            ExprKind::Assign(target, source) => {
                self.evaluate_into(target, source, Binding::Constant)
            }
            ExprKind::Global(items) => {
                items.iter().try_fold(NOTHING, |_, item| self.constant(item))
            }
            _ => self.syntax_error("expected assignment after \"const\""),
        }
    }

    fn define_constant(&mut self, name: &Name, value: Operand) -> Lowering<()> {
        if self.lookup(name).is_some() {
            return self.syntax_error("unsupported `const` declaration on local variable");
        }
        if self.depth() > 0 {
            return self.syntax_error("`global const` declaration not allowed inside function");
        }
        if !is_discard(name) {
            self.native("declare_const", [self.module(), self.symbol(name), value]);
        }
        Ok(())
    }

    fn declare_typed_global(&mut self, name: &Name, ty: &'a Expr) -> Lowering<()> {
        if self.depth() > 0 {
            return self
                .syntax_error("type declarations for global variables must be at top level");
        }
        let ty = self.expr(ty)?;
        self.native("declare_typed_global", [self.module(), self.symbol(name), ty]);
        Ok(())
    }

    pub(super) fn global_declaration(&mut self, items: &'a [Expr]) -> Lowering {
        for item in items.iter().filter(|item| is_bare(item)) {
            for bound in bound_by(item) {
                if let Some(ty) = bound.ty {
                    self.declare_typed_global(bound.name, ty)?;
                } else if self.scope == ScopeId::TOP {
                    self.native("declare_global", [self.module(), self.symbol(bound.name)]);
                }
            }
        }
        self.local_declaration(items)
    }

    /// The scope has made the variables already, which leaves the assignments.
    pub(super) fn local_declaration(&mut self, items: &'a [Expr]) -> Lowering {
        items.iter().try_fold(NOTHING, |_, item| match item.kind {
            _ if is_bare(item) => Ok(NOTHING),
            ExprKind::Assign(..)
            | ExprKind::UpdateAssign(..)
            | ExprKind::Function { .. }
            | ExprKind::Const(_) => self.expr(item),
            _ => Err(syntax("invalid variable declaration", item.span)),
        })
    }
}

/// Whether an item of a declaration has names and no value.
fn is_bare(item: &Expr) -> bool {
    match &item.kind {
        ExprKind::Name(_) => true,
        ExprKind::Typed(Some(name), _) => name.as_name().is_some(),
        ExprKind::Tuple(names) => names.positional.iter().all(is_bare),
        _ => false,
    }
}
