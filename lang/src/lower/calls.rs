//! Calls and tuples, with their splats and keywords.

use philia_ir::{Const, Op, Operand, Type};

use super::expansion::{NATIVE, OPS};
use super::frame::builtin;
use super::{Lowerer, Lowering, syntax};
use crate::ast::{Arguments, Expr, ExprKind, Literal, Name};

pub const KWCALL: Operand = Operand::Const(Const::Singleton(Type::KWCALL));

/// An evaluated argument.
#[derive(Clone, Copy)]
pub enum Argument {
    One(Operand),
    Splat(Operand),
}

/// The values of arguments of which none is splatted.
pub fn plain(arguments: &[Argument]) -> Option<Vec<Operand>> {
    let value = |argument: &Argument| match *argument {
        Argument::One(value) => Some(value),
        Argument::Splat(_) => None,
    };
    arguments.iter().map(value).collect()
}

pub fn is_keyword(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Keyword(..))
}

/// The exponent of `x ^ n` for a literal integer `n`.
pub fn literal_exponent(operator: &str, exponent: &Expr) -> Option<i64> {
    match exponent.kind {
        ExprKind::Literal(Literal::Int64(exponent)) if operator == "^" => Some(exponent),
        _ => None,
    }
}

/// The name and the value of `k = v`, `k` or `a.k` among keywords.
fn named_entry(entry: &Expr) -> Option<(&Name, &Expr)> {
    match &entry.kind {
        ExprKind::Keyword(name, value) => Some((name.as_name()?, value)),
        ExprKind::Name(name) | ExprKind::Field(_, name) => Some((name, entry)),
        _ => None,
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn argument(&mut self, expr: &'a Expr) -> Lowering<Argument> {
        match &expr.kind {
            ExprKind::Splat(inner) => self.expr(inner).map(Argument::Splat),
            _ => self.expr(expr).map(Argument::One),
        }
    }

    pub(super) fn arguments(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Lowering<Vec<Argument>> {
        exprs.into_iter().map(|expr| self.argument(expr)).collect()
    }

    /// `callee(leading..., arguments...)`
    pub(super) fn apply(
        &mut self,
        callee: Operand,
        leading: &[Operand],
        arguments: &[Argument],
    ) -> Operand {
        let mut run = leading.to_vec();
        let mut groups = Vec::new();
        for &argument in arguments {
            match argument {
                Argument::One(value) => run.push(value),
                Argument::Splat(collection) => {
                    if !run.is_empty() {
                        groups.push(self.emit(Op::Tuple, run.drain(..)));
                    }
                    groups.push(self.call_base("splattable", [collection]));
                }
            }
        }
        if groups.is_empty() {
            return self.emit_after(Op::Call, callee, run);
        }
        if !run.is_empty() {
            groups.push(self.emit(Op::Tuple, run));
        }
        self.emit_after(Op::Apply, callee, groups)
    }

    pub(super) fn apply_base(
        &mut self,
        name: &str,
        leading: &[Operand],
        arguments: &[Argument],
    ) -> Operand {
        let callee = self.base(name);
        self.apply(callee, leading, arguments)
    }

    /// `Base.name(leading, exprs...)`
    pub(super) fn call_base_with(
        &mut self,
        name: &str,
        leading: Option<Operand>,
        exprs: &'a [Expr],
    ) -> Lowering {
        let arguments = self.arguments(exprs)?;
        Ok(self.apply_base(name, leading.as_slice(), &arguments))
    }

    pub(super) fn call(&mut self, callee: &'a Expr, arguments: &'a Arguments) -> Lowering {
        let (mut keywords, positional): (Vec<_>, Vec<_>) =
            arguments.positional.iter().partition(|argument| is_keyword(argument));
        keywords.extend(arguments.parameters.iter().flatten());
        if keywords.is_empty()
            && let Some(value) = self.special_call(callee, &arguments.positional)?
        {
            return Ok(value);
        }
        let callee = self.expr(callee)?;
        let positional = self.arguments(positional)?;
        if keywords.is_empty() {
            return Ok(self.apply(callee, &[], &positional));
        }
        let named = self.named_tuple(&keywords)?;
        if !keywords.iter().all(|entry| matches!(entry.kind, ExprKind::Splat(_))) {
            return Ok(self.apply(KWCALL, &[named, callee], &positional));
        }
        let join = self.add_join();
        let is_empty = self.call_base("isempty", [named]);
        let with_keywords = self.split_on(is_empty);
        let value = self.apply(callee, &[], &positional);
        self.arrive(join, value);
        self.enter(with_keywords);
        let value = self.apply(KWCALL, &[named, callee], &positional);
        Ok(self.merge(join, value))
    }

    /// Lowers what is written as a call and is something else.
    fn special_call(
        &mut self,
        callee: &'a Expr,
        arguments: &'a [Expr],
    ) -> Lowering<Option<Operand>> {
        match (&callee.kind, arguments) {
            (ExprKind::Field(space, name), _) if self.is_reserved(space, OPS) => {
                self.opcode(name, arguments).map(Some)
            }
            (ExprKind::Field(space, name), _) if self.is_reserved(space, NATIVE) => {
                let arguments = self.exprs(arguments)?;
                Ok(Some(self.native(name, arguments)))
            }
            (ExprKind::Name(name), [base, exponent])
                if literal_exponent(name, exponent).is_some()
                    && !matches!(base.kind, ExprKind::Splat(_)) =>
            {
                let base = self.expr(base)?;
                self.operate(name, base, exponent).map(Some)
            }
            _ => self.construction(callee, arguments),
        }
    }

    fn opcode(&mut self, name: &str, arguments: &'a [Expr]) -> Lowering {
        let Some(op) = Op::from_name(name) else {
            return self.syntax_error(format!("there is no opcode `{name}`"));
        };
        if !op.arity().contains(&arguments.len()) {
            return self.syntax_error(format!("wrong number of operands for `{name}`"));
        }
        let operands = self.exprs(arguments)?;
        Ok(self.emit(op, operands))
    }

    /// `left operator right`
    pub(super) fn operate(&mut self, operator: &Name, left: Operand, right: &'a Expr) -> Lowering {
        let callee = self.read_name(operator)?;
        if let Some(exponent) = literal_exponent(operator, right) {
            let exponent = self.val(exponent);
            return Ok(self.call_base("literal_pow", [callee, left, exponent]));
        }
        let right = self.argument(right)?;
        Ok(self.apply(callee, &[left], &[right]))
    }

    /// `Val{value}()`
    pub(super) fn val(&mut self, value: i64) -> Operand {
        let val = self.base("Val");
        let ty = self.emit(Op::ApplyType, [val, Const::int(value).into()]);
        self.emit(Op::New, [ty])
    }

    pub(super) fn tuple(&mut self, arguments: &'a Arguments) -> Lowering {
        let Arguments { positional, parameters } = arguments;
        if let Some(parameters) = parameters {
            if !positional.is_empty() {
                return self.syntax_error("unexpected semicolon in tuple");
            }
            return self.named_tuple(&parameters.iter().collect::<Vec<_>>());
        }
        if positional.iter().any(is_keyword) {
            return self.named_tuple(&positional.iter().collect::<Vec<_>>());
        }
        let elements = self.arguments(positional)?;
        Ok(self.tuple_of(&elements))
    }

    pub(super) fn tuple_of(&mut self, elements: &[Argument]) -> Operand {
        match plain(elements) {
            Some(values) => self.emit(Op::Tuple, values),
            None => self.apply_base("tuple", &[], elements),
        }
    }

    /// Runs of named entries become named tuples, into which splats and pairs are merged.
    fn named_tuple(&mut self, entries: &[&'a Expr]) -> Lowering {
        let mut seen = hashbrown::HashSet::new();
        let mut merged = None;
        let mut run = Vec::new();
        for &entry in entries {
            if let Some((name, value)) = named_entry(entry) {
                if !seen.insert(name) {
                    let message = format!("keyword or field name \"{name}\" is repeated");
                    return Err(syntax(message, entry.span));
                }
                run.push((name, self.expr(value)?));
                continue;
            }
            let before = self.merge_run(merged, &std::mem::take(&mut run));
            let part = match &entry.kind {
                ExprKind::Splat(collection) => self.expr(collection)?,
                ExprKind::Call { callee, .. } if callee.as_name().is_some_and(|op| op == "=>") => {
                    let pair = self.expr(entry)?;
                    self.emit(Op::Tuple, [pair])
                }
                _ => {
                    let message = "invalid keyword argument or named tuple element";
                    return Err(syntax(message, entry.span));
                }
            };
            merged = Some(self.call_base("merge", [before, part]));
        }
        Ok(self.merge_run(merged, &run))
    }

    /// The named tuple of `run`, merged into the one before it if there is one.
    pub(super) fn merge_run(
        &mut self,
        before: Option<Operand>,
        run: &[(&Name, Operand)],
    ) -> Operand {
        if let (Some(before), []) = (before, run) {
            return before;
        }
        let names = self.symbol_tuple(run.iter().map(|(name, _)| name.as_str()));
        let values = self.emit(Op::Tuple, run.iter().map(|&(_, value)| value));
        let types = self.emit(Op::TypeOf, [values]);
        let ty = self.emit(Op::ApplyType, [builtin(Type::NAMED_TUPLE), names, types]);
        let named = self.emit(Op::SplatNew, [ty, values]);
        before.map_or(named, |before| self.call_base("merge", [before, named]))
    }
}
