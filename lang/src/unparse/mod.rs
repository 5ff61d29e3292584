//! Prints a tree as Julia prints an `Expr`, which is what `@show` and `@assert` put out.
//!
//! The aim is Julia's text, oddities included, and not text that reads back: `-(a + b)` gains a
//! second pair of parentheses, and `a ? b : c` becomes an `if` of five lines.

mod calls;
mod literals;
mod statements;

use std::fmt::{self, Write};

use self::literals::is_operator;
use crate::ast::{
    Arguments, Expr, ExprKind, ForClause, Iteration, Literal, Name, Notation, PrefixedString,
};
use crate::lexer::operators::Precedence;
use crate::report::LineIndex;

/// Julia's text without the `#= file:line =#` comments that it puts in blocks and before macros.
impl fmt::Display for Expr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        Printer { out, origin: None, indent: 0 }.expr(self, Context::Item)
    }
}

impl Expr {
    /// Julia's text with its `#= file:line =#` comments, for an expression parsed from `source`.
    pub fn display_in<'a>(&'a self, file_name: &'a str, source: &'a str) -> impl fmt::Display {
        fmt::from_fn(move |out| {
            let origin = Origin { file_name, source, lines: Default::default() };
            Printer { out, origin: Some(&origin), indent: 0 }.expr(self, Context::Item)
        })
    }
}

struct Origin<'a> {
    file_name: &'a str,
    source: &'a str,
    lines: std::cell::OnceCell<LineIndex>,
}

/// What an expression is part of, which decides whether it needs parentheses. Loosest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Context {
    Statement,
    Item,
    Operand(Precedence),
}

const INDENT: usize = 4;

struct Printer<'a> {
    out: &'a mut dyn Write,
    origin: Option<&'a Origin<'a>>,
    indent: usize,
}

impl Printer<'_> {
    fn text(&mut self, text: &str) -> fmt::Result {
        self.out.write_str(text)
    }

    fn parenthesized_if(
        &mut self,
        condition: bool,
        inner: impl FnOnce(&mut Self) -> fmt::Result,
    ) -> fmt::Result {
        self.text(if condition { "(" } else { "" })?;
        inner(self)?;
        self.text(if condition { ")" } else { "" })
    }

    fn indented(&mut self, inner: impl FnOnce(&mut Self) -> fmt::Result) -> fmt::Result {
        self.indent += INDENT;
        let result = inner(self);
        self.indent -= INDENT;
        result
    }

    /// Each of `items`, with `separator` between. A block among them is indented one step more.
    fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T) -> fmt::Result,
    ) -> fmt::Result {
        self.indented(|this| {
            items.into_iter().enumerate().try_for_each(|(index, item)| {
                this.text(if index > 0 { separator } else { "" })?;
                print(this, item)
            })
        })
    }

    fn list(&mut self, items: &[Expr], separator: &str) -> fmt::Result {
        self.separated(items, separator, |this, item| this.expr(item, Context::Item))
    }

    fn enclosed(&mut self, open: &str, items: &[Expr], close: &str) -> fmt::Result {
        self.text(open)?;
        self.list(items, ", ")?;
        self.text(close)
    }

    fn expr(&mut self, expr: &Expr, context: Context) -> fmt::Result {
        use ExprKind::*;
        match &expr.kind {
            Literal(literal) => literals::literal(self.out, literal),
            Name(name) => literals::name(self.out, name),
            DottedOperator(name) => write!(self.out, "(.{name})"),
            Interpolation(parts) => self.interpolation(parts),
            PrefixedString(string) => self.prefixed_string(string),
            IndexBegin => self.text("begin"),
            IndexEnd => self.text("end"),
            Field(base, name) => self.field(base, name),
            Index(base, indices) => {
                self.applied(base)?;
                self.enclosed("[", indices, "]")
            }
            Curly(base, parameters) => {
                self.applied(base)?;
                self.enclosed("{", parameters, "}")
            }
            Tuple(items) => self.tuple(items),
            Vector(items) => self.enclosed("[", items, "]"),
            Braces(items) => self.enclosed("{", items, "}"),
            Concatenation { element_type, dimension, spaced, parts } => {
                element_type.iter().try_for_each(|prefix| self.applied(prefix))?;
                self.text("[")?;
                self.row(*dimension, *spaced, parts)?;
                self.text("]")
            }
            Row { dimension, spaced, parts } => self.row(*dimension, *spaced, parts),
            Generator(body, clauses) => {
                self.parenthesized_if(true, |this| this.generator(body, clauses))
            }
            Comprehension { element_type, generator } => {
                element_type.iter().try_for_each(|prefix| self.applied(prefix))?;
                self.text("[")?;
                match &generator.kind {
                    Generator(body, clauses) => self.generator(body, clauses),
                    _ => self.expr(generator, Context::Item),
                }?;
                self.text("]")
            }
            Dollar(inner) => {
                self.text("$")?;
                self.parenthesized_if(!is_atom(inner), |this| this.expr(inner, Context::Item))
            }
            Unsupported(feature) => write!(self.out, "#= {feature} =#"),
            _ => self.operation(expr, context),
        }
    }

    /// What precedes the brackets of a call, an index or type parameters.
    fn applied(&mut self, base: &Expr) -> fmt::Result {
        let is_bare = matches!(
            base.kind,
            ExprKind::Name(_)
                | ExprKind::DottedOperator(_)
                | ExprKind::IndexBegin
                | ExprKind::IndexEnd
                | ExprKind::Field(..)
                | ExprKind::Curly(..)
                | ExprKind::DotCall { notation: Notation::Call, .. }
        );
        self.parenthesized_if(!is_bare, |this| this.expr(base, Context::Item))
    }

    fn field(&mut self, base: &Expr, name: &Name) -> fmt::Result {
        let is_bare = match &base.kind {
            ExprKind::Field(..) | ExprKind::Literal(Literal::Symbol(_)) => true,
            ExprKind::Literal(_) => false,
            _ => is_atom(base) && !is_operator_name(base),
        };
        self.parenthesized_if(!is_bare, |this| this.expr(base, Context::Item))?;
        self.text(".")?;
        if is_operator(name) {
            literals::symbol(self.out, name)
        } else {
            literals::name(self.out, name)
        }
    }

    fn interpolation(&mut self, parts: &[Expr]) -> fmt::Result {
        self.text("\"")?;
        for part in parts {
            match &part.kind {
                ExprKind::Literal(Literal::String(bytes)) => {
                    literals::escaped(self.out, bytes, "\"$")?;
                }
                _ => {
                    self.text("$")?;
                    let mut unindented = Printer { out: self.out, origin: self.origin, indent: 0 };
                    unindented.parenthesized_if(true, |this| this.expr(part, Context::Item))?;
                }
            }
        }
        self.text("\"")
    }

    fn qualifier(&mut self, qualifier: &Option<Expr>) -> fmt::Result {
        let Some(module) = qualifier else { return Ok(()) };
        self.expr(module, Context::Item)?;
        self.text(".")
    }

    fn prefixed_string(&mut self, string: &PrefixedString) -> fmt::Result {
        self.qualifier(&string.qualifier)?;
        write!(self.out, "{}\"", string.prefix)?;
        literals::raw(self.out, &string.text)?;
        write!(self.out, "\"{}", string.flags.as_deref().unwrap_or(""))
    }

    fn tuple(&mut self, items: &Arguments) -> fmt::Result {
        self.enclosed("(", &items.positional, if items.positional.len() == 1 { "," } else { "" })?;
        match items.parameters.as_deref() {
            None => self.text(")"),
            Some([]) => self.text(";)"),
            Some(parameters) => self.enclosed("; ", parameters, ")"),
        }
    }

    fn row(&mut self, dimension: u32, spaced: bool, parts: &[Expr]) -> fmt::Result {
        let semicolons = if spaced { String::new() } else { ";".repeat(dimension as usize) };
        self.list(parts, &format!("{semicolons} "))?;
        self.text(if parts.len() < 2 { &semicolons } else { "" })
    }

    fn generator(&mut self, body: &Expr, clauses: &[ForClause]) -> fmt::Result {
        self.expr(body, Context::Item)?;
        for ForClause { iterations, filter } in clauses {
            self.text(" for ")?;
            self.iterations(iterations)?;
            if let Some(filter) = filter {
                self.text(" if ")?;
                self.indented(|this| this.expr(filter, Context::Item))?;
            }
        }
        Ok(())
    }

    fn iterations(&mut self, iterations: &[Iteration]) -> fmt::Result {
        self.separated(iterations, ", ", |this, Iteration { outer, target, source }| {
            this.text(if *outer { "outer " } else { "" })?;
            this.infix([target, source], " = ", Precedence::Assignment, Context::Item)
        })
    }
}

/// Whether Julia holds it as a symbol or a constant, and not as an `Expr`.
fn is_atom(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Literal(_) | Name(_) | IndexBegin | IndexEnd)
}

fn is_operator_name(expr: &Expr) -> bool {
    expr.as_name().is_some_and(|name| is_operator(name))
}
