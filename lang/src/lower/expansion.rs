//! Rewrites sugar into simpler trees, before any name is resolved.
//!
//! The names that it introduces begin with `#`, which no identifier can, so they neither capture
//! a program's variables nor are captured by them.

use super::calls::is_keyword;
use super::signature::is_signature;
use super::{Context, Lowering, Mode, declaring, generators, macros, refusal, reporting, structs};
use crate::MAX_DEPTH;
use crate::ast::{Arguments, Expr, ExprKind, Literal, Name, Notation, PrefixedString, Span};

/// Qualifiers for a global of Base, an opcode and a native.
pub const BASE: &str = "#Base";
pub const OPS: &str = "#Ops";
pub const NATIVE: &str = "#Native";

/// `qualifier.name`
pub fn reserved(qualifier: &str, name: &str, span: Span) -> Expr {
    Expr::new(ExprKind::Field(Box::new(Expr::name(qualifier, span)), Name::new(name)), span)
}

/// Makes trees that all stand for one place in the source.
#[derive(Clone, Copy)]
pub struct Template<'a> {
    pub context: &'a Context<'a>,
    pub span: Span,
}

impl Template<'_> {
    pub fn node(self, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span)
    }

    pub fn line(self) -> usize {
        let before = self.context.source.bytes().take(self.span.start as usize);
        1 + before.filter(|&byte| byte == b'\n').count()
    }

    pub fn nothing(self) -> Expr {
        self.block([])
    }

    pub fn string(self, text: &str) -> Expr {
        self.node(ExprKind::Literal(Literal::String(text.into())))
    }

    pub fn block(self, statements: impl Into<Vec<Expr>>) -> Expr {
        self.node(ExprKind::Block(statements.into()))
    }

    pub fn call_base(self, name: &str, arguments: impl Into<Vec<Expr>>) -> Expr {
        Expr::call(reserved(BASE, name, self.span), arguments.into(), self.span)
    }

    pub fn temporary(self, stem: &str) -> Expr {
        Expr::name(self.context.hidden_name(stem), self.span)
    }

    pub fn assign(self, target: &Expr, value: Expr) -> Expr {
        self.node(ExprKind::Assign(Box::new(target.clone()), Box::new(value)))
    }

    /// `local name = value`, which unlike `let` puts `value` in no new scope.
    pub fn local(self, name: &Expr, value: Expr) -> Expr {
        self.node(ExprKind::Local(vec![self.assign(name, value)]))
    }

    pub fn tuple(self, positional: Vec<Expr>) -> Expr {
        self.node(ExprKind::Tuple(Box::new(Arguments { positional, parameters: None })))
    }

    pub fn lambda(self, parameter: Expr, body: Expr) -> Expr {
        let parameters = self.tuple(vec![parameter]);
        self.node(ExprKind::Lambda(Box::new(parameters), Box::new(body)))
    }
}

pub fn expand(mut expr: Expr, context: &Context) -> Lowering<Expr> {
    expand_in_place(&mut expr, context, 0)?;
    Ok(expr)
}

/// Outermost first, since a macro may print its arguments as they were written.
fn expand_in_place(expr: &mut Expr, context: &Context, depth: u32) -> Lowering<()> {
    if depth > MAX_DEPTH {
        return Err(refusal(&format!("code that expands to a depth over {MAX_DEPTH}"), expr.span));
    }
    while rewrite(expr, Template { context, span: expr.span })? {}
    let mut outcome = Ok(());
    expr.for_each_child_mut(|child| {
        if outcome.is_ok() {
            outcome = expand_in_place(child, context, depth + 1);
        }
    });
    if let (Ok(()), ExprKind::Struct { signature, body, .. }) = (&outcome, &mut expr.kind) {
        let constructors = structs::default_constructors(signature, body)?;
        if let ExprKind::Block(members) = &mut body.kind {
            members.extend(constructors);
        }
    }
    outcome
}

/// Rewrites the top of `expr` once, and tells whether there was anything to do.
fn rewrite(expr: &mut Expr, make: Template) -> Lowering<bool> {
    let take = |part: &mut Expr| std::mem::replace(part, make.nothing());
    if let ExprKind::Function { signature, .. } | ExprKind::Assign(signature, _) = &mut expr.kind
        && let Some(mark) = declaring::take_main(signature)
    {
        *expr = make.block([take(expr), mark]);
    }
    *expr = match &mut expr.kind {
        ExprKind::MacroCall(call) => match macros::expand(call, make)? {
            Some(expansion) => expansion,
            None => return Ok(false),
        },
        ExprKind::PrefixedString(string) => prefixed_string(string, make)?,
        // A decimal that fits an `Int128` is one, and is refused later.
        ExprKind::Literal(Literal::WideInteger(digits))
            if digits.parse::<i128>().is_err() && !digits.contains(char::is_alphabetic) =>
        {
            make.call_base("big_literal", [make.string(digits)])
        }
        // A name or a signature under a docstring is not evaluated.
        ExprKind::Documented(_, subject) => match subject.kind {
            ExprKind::Name(_) | ExprKind::Field(..) => make.nothing(),
            _ if is_signature(subject) => make.nothing(),
            _ => take(subject),
        },
        // `(<:)(A, B)` has the tree of `A <: B`, and the library defines that function.
        ExprKind::Assign(left, body) if make.context.mode == Mode::Library => {
            let (operator, operands) = match &mut left.kind {
                ExprKind::Subtype(Some(a), b) => ("<:", vec![take(a), take(b)]),
                ExprKind::Supertype(Some(a), b) => (">:", vec![take(a), take(b)]),
                _ => return Ok(false),
            };
            make.assign(
                &Expr::call(Expr::name(operator, left.span), operands, left.span),
                take(body),
            )
        }
        ExprKind::Generator(body, clauses) => {
            generators::expand(take(body), std::mem::take(clauses), make)?
        }
        ExprKind::Comprehension { element_type, generator } => {
            let arguments = element_type.as_deref_mut().into_iter().chain([&mut **generator]);
            make.call_base("collect", arguments.map(take).collect::<Vec<_>>())
        }
        ExprKind::DotCall { callee, arguments, .. }
            if arguments.parameters.is_some() || arguments.positional.iter().any(is_keyword) =>
        {
            broadcast_with_keywords(take(callee), std::mem::take(arguments), make)
        }
        _ => return Ok(false),
    };
    Ok(true)
}

fn prefixed_string(string: &PrefixedString, make: Template) -> Lowering<Expr> {
    let text = make.string(&string.text);
    Ok(match (string.prefix.as_str(), string.flags.as_deref()) {
        ("r", flags) => make.call_base("regex_literal", [text, make.string(flags.unwrap_or(""))]),
        ("raw", None) => text,
        ("s", None) => make.call_base("substitution_literal", [text]),
        ("v", None) => make.call_base("version_literal", [text]),
        ("b", None) => make.call_base("bytes_literal", [text]),
        ("big", None) => make.call_base("big_literal", [text]),
        ("format", None) => reporting::module_call("Printf", "Format", vec![text], make),
        ("MIME", None) => {
            let name = make.node(ExprKind::Literal(Literal::Symbol(Name::new(&string.text))));
            make.node(ExprKind::Curly(Box::new(reserved(BASE, "MIME", make.span)), vec![name]))
        }
        ("f", _) => {
            let error = refusal("the literal `f\"...\"`", make.span);
            return Err(error.with_hint("any string takes values after `$`: \"x is $x\"").into());
        }
        (prefix, _) => return Err(refusal(&format!("the literal `{prefix}\"...\"`"), make.span)),
    })
}

/// `f.(x; k = 1)` broadcasts a closure that passes the keywords, which are evaluated once.
fn broadcast_with_keywords(callee: Expr, arguments: Arguments, make: Template) -> Expr {
    let (mut keywords, positional): (Vec<_>, _) =
        arguments.positional.into_iter().partition(is_keyword);
    keywords.extend(arguments.parameters.into_iter().flatten());
    let [function, named, items] = ["function", "named", "items"].map(|stem| make.temporary(stem));
    let splat = |name: &Expr| make.node(ExprKind::Splat(Box::new(name.clone())));
    let notation = Notation::Call;
    let passed =
        Arguments { positional: vec![splat(&items)], parameters: Some(vec![splat(&named)]) };
    let call = ExprKind::Call {
        callee: Box::new(function.clone()),
        arguments: Box::new(passed),
        notation,
    };
    let keywords = Arguments { positional: Vec::new(), parameters: Some(keywords) };
    let closure = make.block([
        make.local(&function, callee),
        make.local(&named, make.node(ExprKind::Tuple(Box::new(keywords)))),
        make.lambda(splat(&items), make.node(call)),
    ]);
    let arguments = Box::new(Arguments { positional, parameters: None });
    make.node(ExprKind::DotCall { callee: Box::new(closure), arguments, notation })
}
