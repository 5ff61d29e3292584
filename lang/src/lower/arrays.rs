//! Indexing and concatenation.

use philia_ir::{Op, Operand};

use super::calls::Argument;
use super::scopes::{LocalId, Role};
use super::{Lowerer, Lowering, int};
use crate::ast::{Expr, ExprKind, Name};

/// What `begin` and `end` refer to. These are locals, since a closure may use them.
#[derive(Clone, Copy)]
pub struct Indexing {
    array: LocalId,
    /// There is none for the only index.
    dimension: Option<LocalId>,
}

/// Whether an index uses `begin` or `end` of the array that it indexes.
pub fn uses_bounds(index: &Expr) -> bool {
    match &index.kind {
        ExprKind::IndexBegin | ExprKind::IndexEnd => true,
        ExprKind::Index(array, _) => uses_bounds(array),
        _ => {
            let mut found = false;
            index.for_each_child(|child| found = found || uses_bounds(child));
            found
        }
    }
}

fn is_splat(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Splat(_))
}

fn is_row(expr: &Expr) -> bool {
    matches!(expr.kind, ExprKind::Row { .. })
}

/// The elements of one line of a matrix literal, if their number is evident.
fn matrix_row(part: &Expr) -> Option<&[Expr]> {
    let elements = match &part.kind {
        ExprKind::Row { dimension: 2, spaced: true, parts } => parts,
        _ => std::slice::from_ref(part),
    };
    (!elements.iter().any(|element| is_row(element) || is_splat(element))).then_some(elements)
}

impl<'a> Lowerer<'a> {
    pub(super) fn index(
        &mut self,
        function: &str,
        array: &'a Expr,
        indices: &'a [Expr],
    ) -> Lowering {
        let array = self.expr(array)?;
        let indices = self.indices(array, indices)?;
        Ok(self.apply_base(function, &[array], &indices))
    }

    pub(super) fn indices(
        &mut self,
        array: Operand,
        indices: &'a [Expr],
    ) -> Lowering<Vec<Argument>> {
        let outer = self.indexing;
        let mut values = Vec::with_capacity(indices.len());
        for index in indices {
            if uses_bounds(index) {
                let dimension = (indices.len() > 1).then(|| {
                    let dimension = self.next_dimension(&values);
                    self.unnamed_local("#dimension", index, dimension)
                });
                let array = self.unnamed_local("#array", index, array);
                self.indexing = Some(Indexing { array, dimension });
            }
            values.push(self.argument(index)?);
        }
        self.indexing = outer;
        Ok(values)
    }

    fn unnamed_local(&mut self, name: &str, index: &Expr, value: Operand) -> LocalId {
        let local = self.add_local((index.span, Name::new(name)), Role::Variable);
        self.initialize(local, value);
        local
    }

    fn next_dimension(&mut self, before: &[Argument]) -> Operand {
        let single = before.iter().filter(|index| matches!(index, Argument::One(_)));
        before.iter().fold(int(single.count() + 1), |dimension, index| match *index {
            Argument::One(_) => dimension,
            Argument::Splat(collection) => {
                let length = self.call_base("length", [collection]);
                self.call_base("+", [dimension, length])
            }
        })
    }

    pub(super) fn index_bound(&mut self, function: &str) -> Lowering {
        let Some(Indexing { array, dimension }) = self.indexing else {
            return self.syntax_error("`begin` or `end` outside an index");
        };
        let array = self.read(array)?;
        let dimension = dimension.map(|dimension| self.read(dimension)).transpose()?;
        Ok(self.call_base(function, std::iter::once(array).chain(dimension)))
    }

    pub(super) fn concatenation(
        &mut self,
        element_type: Option<&'a Expr>,
        dimension: u32,
        parts: &'a [Expr],
    ) -> Lowering {
        let ty = element_type.map(|ty| self.expr(ty)).transpose()?;
        let is_flat = !parts.iter().any(is_row);
        let rows = parts.iter().map(matrix_row).collect::<Option<Vec<_>>>();
        match (dimension, rows) {
            (1 | 2, _) if is_flat => {
                let parts = self.arguments(parts)?;
                Ok(self.join_arrays(if dimension == 1 { "vcat" } else { "hcat" }, ty, None, &parts))
            }
            (1, Some(rows)) => {
                let elements = self.arguments(rows.iter().copied().flatten())?;
                let lengths = self.emit(Op::Tuple, rows.iter().map(|row| int(row.len())));
                Ok(self.join_arrays("hvcat", ty, Some(lengths), &elements))
            }
            _ => self.nested_concatenation(ty, dimension, parts),
        }
    }

    fn nested_concatenation(
        &mut self,
        ty: Option<Operand>,
        dimension: u32,
        parts: &'a [Expr],
    ) -> Lowering {
        let parts = parts.iter().map(|part| match &part.kind {
            ExprKind::Row { dimension, parts, .. } => {
                self.nested_concatenation(ty, *dimension, parts).map(Argument::One)
            }
            _ => self.argument(part),
        });
        let parts = parts.collect::<Lowering<Vec<_>>>()?;
        Ok(self.join_arrays("concatenate", ty, Some(int(dimension as usize)), &parts))
    }

    fn join_arrays(
        &mut self,
        function: &str,
        ty: Option<Operand>,
        shape: Option<Operand>,
        parts: &[Argument],
    ) -> Operand {
        let prefix = if ty.is_some() { "typed_" } else { "" };
        let leading: Vec<_> = ty.into_iter().chain(shape).collect();
        self.apply_base(&format!("{prefix}{function}"), &leading, parts)
    }
}
