//! What a source text defines, read off its syntax tree, for help and for reports.

use crate::ast::{Expr, ExprKind, Literal, Name, Span};
use crate::lower::declarations::bound_by;
use crate::lower::signature::{Callee, Signature, is_signature};

/// The parameters of a method, as it was written.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Parameters {
    /// Empty for one without a name.
    pub positional: Vec<String>,
    /// The last may be `others...`.
    pub keywords: Vec<String>,
}

/// A docstring, with what it is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Documentation {
    pub name: Name,
    /// The signature of the method, if it stands on one.
    pub signature: Option<String>,
    pub text: String,
}

/// The signature, if this defines a method.
pub fn signature_of(definition: &Expr) -> Option<&Expr> {
    match &definition.kind {
        ExprKind::Function { signature, .. } | ExprKind::Lambda(signature, _) => Some(signature),
        ExprKind::Assign(signature, _) => is_signature(signature).then_some(signature),
        _ => None,
    }
}

/// The global that a statement defines or extends.
pub fn defined_name(statement: &Expr) -> Option<&Name> {
    use ExprKind::*;
    match &statement.kind {
        Name(name) | Field(_, name) | Module { name, .. } => Some(name),
        Function { signature: inner, .. }
        | Struct { signature: inner, .. }
        | Call { callee: inner, .. }
        | AbstractType(inner)
        | Const(inner)
        | Assign(inner, _)
        | Where(inner, _)
        | Curly(inner, _)
        | Typed(Some(inner), _)
        | Subtype(Some(inner), _)
        | Documented(_, inner) => defined_name(inner),
        Global(items) => defined_name(items.first()?),
        MacroCall(call) => defined_name(call.arguments.positional.first()?),
        _ => None,
    }
}

/// The signature of the method that a statement defines, as it is written.
pub fn written_signature<'a>(statement: &Expr, source: &'a str) -> Option<&'a str> {
    match &statement.kind {
        ExprKind::Documented(_, inner) => written_signature(inner, source),
        ExprKind::MacroCall(call) => written_signature(call.arguments.positional.last()?, source),
        _ => {
            let signature = signature_of(statement).unwrap_or(statement);
            is_signature(signature).then(|| &source[signature.span.range()])
        }
    }
}

/// The statement's docstring. Interpolated parts stay as they are written.
pub fn documentation(statement: &Expr, source: &str) -> Option<Documentation> {
    let ExprKind::Documented(docstring, subject) = &statement.kind else { return None };
    let piece = |part: &Expr| match &part.kind {
        ExprKind::Literal(Literal::String(bytes)) => String::from_utf8_lossy(bytes).into_owned(),
        _ => format!("$({part})"),
    };
    let text = match &docstring.kind {
        ExprKind::Interpolation(parts) => parts.iter().map(piece).collect(),
        _ => piece(docstring),
    };
    let signature = written_signature(subject, source).map(String::from);
    Some(Documentation { name: defined_name(subject)?.clone(), signature, text })
}

/// The nodes that hold `span`, outermost first.
pub fn path_to(statements: &[Expr], span: Span) -> Vec<&Expr> {
    let holds = |expr: &&Expr| expr.span.to(span) == expr.span;
    let mut path = Vec::new();
    let mut next = statements.iter().find(holds);
    while let Some(expr) = next.take() {
        path.push(expr);
        expr.for_each_child(|child| next = next.or(Some(child).filter(holds)));
    }
    path
}

/// The parameters of the method that is defined at exactly `span`. A struct's constructors have
/// the span of its heading, or of the macro that makes them.
pub fn parameters_at(statements: &[Expr], span: Span) -> Option<Parameters> {
    path_to(statements, span).into_iter().find_map(|expr| match &expr.kind {
        ExprKind::Struct { signature, body, .. } if signature.span == span => {
            Some(Parameters { positional: field_names(body), keywords: Vec::new() })
        }
        ExprKind::MacroCall(call) if call.name == "kwdef" && expr.span == span => {
            let ExprKind::Struct { body, .. } = &call.arguments.positional.first()?.kind else {
                return None;
            };
            Some(Parameters { positional: field_names(body), keywords: field_names(body) })
        }
        _ if expr.span == span => Some(parameters(&Signature::parse(signature_of(expr)?).ok()?)),
        _ => None,
    })
}

fn field_names(body: &Expr) -> Vec<String> {
    let mut names = Vec::new();
    body.for_each_child(|member| {
        if signature_of(member).is_none() {
            names.extend(defined_name(member).map(Name::to_string));
        }
    });
    names
}

fn parameters(signature: &Signature) -> Parameters {
    let name = |pattern: Option<&Expr>| Some(pattern?.as_name()?.to_string());
    let keywords = signature.keywords.iter().map(|keyword| keyword.name.to_string());
    let others = name(signature.other_keywords).map(|name| name + "...");
    Parameters {
        positional: (signature.positional.iter())
            .map(|parameter| name(parameter.pattern).unwrap_or_default())
            .collect(),
        keywords: keywords.chain(others).collect(),
    }
}

/// Each place within `expr` where a name is given a value, in any scope, in the order written.
pub fn bindings(expr: &Expr) -> Vec<(&Name, Span)> {
    let mut found = Vec::new();
    add_bindings(expr, &mut found);
    found
}

fn add_bindings<'a>(expr: &'a Expr, found: &mut Vec<(&'a Name, Span)>) {
    let mut targets = Vec::new();
    match &expr.kind {
        ExprKind::Assign(..) | ExprKind::Function { .. } => targets.push(expr),
        ExprKind::Local(items) | ExprKind::Let(items, _) => {
            targets.extend(items.iter().filter(|item| !matches!(item.kind, ExprKind::Assign(..))));
        }
        ExprKind::For(iterations, _) => targets.extend(iterations.iter().map(|it| &it.target)),
        ExprKind::Generator(_, clauses) => {
            targets.extend(clauses.iter().flat_map(|it| &it.iterations).map(|it| &it.target));
        }
        ExprKind::Try(parts) => targets.extend(&parts.variable),
        ExprKind::Struct { .. } | ExprKind::AbstractType(_) | ExprKind::Module { .. } => {
            found.extend(defined_name(expr).map(|name| (name, expr.span)));
        }
        _ => {}
    }
    if let Some(signature) = signature_of(expr).and_then(|it| Signature::parse(it).ok()) {
        targets.extend(signature.positional.iter().filter_map(|parameter| parameter.pattern));
        targets.extend(signature.keywords.iter().map(|keyword| keyword.pattern));
        if let Callee::Object { name, .. } = signature.callee {
            targets.extend(name);
        }
    }
    found.extend(targets.into_iter().flat_map(bound_by).map(|bound| (bound.name, bound.span)));
    expr.for_each_child(|child| add_bindings(child, found));
}
