//! Takes the signature of a function apart.

use super::declarations::{Bound, bound_by};
use super::types::{TypeVariable, free_names};
use super::{Lowering, syntax};
use crate::ast::{Arguments, Expr, ExprKind, Name, Span};

/// What a definition adds its methods to.
#[derive(Clone, Copy)]
pub enum Callee<'a> {
    Anonymous,
    Named(&'a Name),
    /// `Base.f`
    Qualified(&'a Expr),
    /// `Point{T}`
    Parametric(&'a Expr),
    /// `(name::ty)`
    Object {
        name: Option<&'a Expr>,
        ty: &'a Expr,
    },
}

#[derive(Clone, Copy, Default)]
pub struct Parameter<'a> {
    /// A name, or a tuple to destructure.
    pub pattern: Option<&'a Expr>,
    pub ty: Option<&'a Expr>,
    pub default: Option<&'a Expr>,
    pub splat: bool,
}

/// A keyword parameter.
#[derive(Clone, Copy)]
pub struct Keyword<'a> {
    pub name: &'a Name,
    pub pattern: &'a Expr,
    pub ty: Option<&'a Expr>,
    pub default: Option<&'a Expr>,
}

pub struct Signature<'a> {
    pub callee: Callee<'a>,
    pub positional: Vec<Parameter<'a>>,
    pub keywords: Vec<Keyword<'a>>,
    /// The name in `; others...`.
    pub other_keywords: Option<&'a Expr>,
    /// Outermost first.
    pub statics: Vec<TypeVariable<'a>>,
    pub return_type: Option<&'a Expr>,
    pub unspecialized: bool,
    pub span: Span,
}

/// What lies under a signature's `where` clauses and return type.
fn head(mut signature: &Expr) -> &Expr {
    while let ExprKind::Where(inner, _) | ExprKind::Typed(Some(inner), _) = &signature.kind {
        signature = inner;
    }
    signature
}

/// Whether an assignment to `left` defines a method.
pub fn is_signature(left: &Expr) -> bool {
    matches!(head(left).kind, ExprKind::Call { .. })
}

/// The plain name that a definition gives a method to.
pub fn defined_name(signature: &Expr) -> Option<&Name> {
    match &head(signature).kind {
        ExprKind::Call { callee, .. } => callee.as_name(),
        _ => signature.as_name(),
    }
}

fn invalid<T>(message: &str, expr: &Expr) -> Lowering<T> {
    Err(syntax(message, expr.span))
}

impl<'a> Parameter<'a> {
    /// Whether it takes all remaining arguments, by `...` or by its type.
    pub fn is_variadic(&self) -> bool {
        let name = self.ty.and_then(|ty| match &ty.kind {
            ExprKind::Curly(head, _) => head.as_name(),
            _ => ty.as_name(),
        });
        self.splat || name.is_some_and(|name| name == "Vararg")
    }

    pub fn bound(&self) -> Vec<Bound<'a>> {
        self.pattern.map(bound_by).unwrap_or_default()
    }
}

impl<'a> Signature<'a> {
    pub fn parse(whole: &'a Expr) -> Lowering<Self> {
        let mut signature = Signature {
            callee: Callee::Anonymous,
            positional: Vec::new(),
            keywords: Vec::new(),
            other_keywords: None,
            statics: Vec::new(),
            return_type: None,
            unspecialized: false,
            span: whole.span,
        };
        let mut expr = whole;
        let arguments = loop {
            match &expr.kind {
                ExprKind::Where(inner, variables) => {
                    signature.statics.extend(TypeVariable::parse_all(variables)?);
                    expr = inner;
                }
                ExprKind::Typed(Some(inner), ty) if signature.return_type.is_none() => {
                    signature.return_type = Some(ty);
                    expr = inner;
                }
                ExprKind::Call { callee, arguments, .. } => {
                    signature.callee = Callee::parse(callee)?;
                    break arguments;
                }
                ExprKind::Tuple(arguments) => break arguments,
                _ => return invalid("invalid function signature", whole),
            }
        };
        signature.add_parameters(arguments)?;
        signature.check_static_names()?;
        Ok(signature)
    }

    fn add_parameters(&mut self, arguments: &'a Arguments) -> Lowering<()> {
        for expr in &arguments.positional {
            let parameter = self.parameter(expr)?;
            let previous = self.positional.last();
            if previous.is_some_and(Parameter::is_variadic) {
                return invalid("invalid \"...\" on non-final argument", expr);
            }
            let is_required = parameter.default.is_none() && !parameter.is_variadic();
            if is_required && previous.is_some_and(|previous| previous.default.is_some()) {
                return invalid("optional positional arguments must occur at end", expr);
            }
            self.positional.push(parameter);
        }
        for expr in arguments.parameters.iter().flatten() {
            let Parameter { pattern, ty, default, splat } = self.parameter(expr)?;
            match pattern.and_then(|pattern| Some((pattern, pattern.as_name()?))) {
                _ if self.other_keywords.is_some() => {
                    return invalid("invalid \"...\" on non-final keyword argument", expr);
                }
                Some((pattern, _)) if splat => self.other_keywords = Some(pattern),
                Some((pattern, name)) => self.keywords.push(Keyword { name, pattern, ty, default }),
                None => return invalid("invalid keyword argument syntax", expr),
            }
        }
        Ok(())
    }

    fn parameter(&mut self, expr: &'a Expr) -> Lowering<Parameter<'a>> {
        Ok(match &expr.kind {
            ExprKind::Name(_) | ExprKind::Tuple(_) => {
                Parameter { pattern: Some(expr), ..Parameter::default() }
            }
            ExprKind::Typed(None, ty) => Parameter { ty: Some(ty), ..Parameter::default() },
            ExprKind::Typed(Some(inner), ty) => {
                Parameter { ty: Some(ty), ..self.parameter(inner)? }
            }
            ExprKind::Splat(inner) => Parameter { splat: true, ..self.parameter(inner)? },
            ExprKind::Keyword(inner, default) | ExprKind::Assign(inner, default) => {
                Parameter { default: Some(default), ..self.parameter(inner)? }
            }
            ExprKind::MacroCall(call)
                if call.name == "nospecialize" && call.arguments.positional.len() == 1 =>
            {
                self.unspecialized = true;
                self.parameter(&call.arguments.positional[0])?
            }
            _ => {
                return invalid(&format!("\"{expr}\" is not a valid function argument name"), expr);
            }
        })
    }

    fn check_static_names(&self) -> Lowering<()> {
        let mut names: Vec<_> = self.keywords.iter().map(|keyword| keyword.name).collect();
        names.extend(self.positional.iter().flat_map(Parameter::bound).map(|bound| bound.name));
        for TypeVariable { name, .. } in &self.statics {
            if names.contains(name) {
                let message =
                    format!("function argument and static parameter name not distinct: \"{name}\"");
                return Err(syntax(message, self.span));
            }
            names.push(name);
        }
        Ok(())
    }

    pub fn has_keywords(&self) -> bool {
        !self.keywords.is_empty() || self.other_keywords.is_some()
    }

    /// The names in the types of the callee and of the first `count` arguments.
    fn names_in_types(&self, count: usize) -> Vec<&'a Name> {
        let mut names = Vec::new();
        if let Callee::Parametric(ty) | Callee::Object { ty, .. } = self.callee {
            free_names(ty, &mut names);
        }
        let types = self.positional[..count].iter().filter_map(|parameter| parameter.ty);
        types.for_each(|ty| free_names(ty, &mut names));
        names
    }

    /// The static parameters that a method with only the first `count` arguments has.
    pub fn statics_for(&self, count: usize) -> Vec<TypeVariable<'a>> {
        let mut names = self.names_in_types(count);
        let mut needed = Vec::new();
        for &variable in self.statics.iter().rev() {
            if names.contains(&variable.name) {
                variable.bounds().for_each(|bound| free_names(bound, &mut names));
                needed.push(variable);
            }
        }
        needed.reverse();
        needed
    }

    /// The names that its types take from the code around it.
    pub fn outside_names(&self) -> Vec<&'a Name> {
        let mut names = self.names_in_types(self.positional.len());
        let keyword_types = self.keywords.iter().filter_map(|keyword| keyword.ty);
        keyword_types.for_each(|ty| free_names(ty, &mut names));
        for variable in self.statics.iter().rev() {
            names.retain(|&name| name != variable.name);
            variable.bounds().for_each(|bound| free_names(bound, &mut names));
        }
        names
    }
}

impl<'a> Callee<'a> {
    fn parse(expr: &'a Expr) -> Lowering<Self> {
        Ok(match &expr.kind {
            ExprKind::Name(name) => Callee::Named(name),
            ExprKind::Field(..) => Callee::Qualified(expr),
            ExprKind::Curly(..) | ExprKind::Where(..) => Callee::Parametric(expr),
            ExprKind::Typed(name, ty) if name.iter().all(|name| name.as_name().is_some()) => {
                Callee::Object { name: name.as_deref(), ty }
            }
            _ => return invalid(&format!("invalid function name \"{expr}\""), expr),
        })
    }
}
