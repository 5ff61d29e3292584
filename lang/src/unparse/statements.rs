//! Prints blocks, definitions and the other forms that begin with a keyword.

use std::fmt;

use super::{Context, Printer};
use crate::ast::{Branch, Expr, ExprKind, Import, ImportPath, Name, Try};
use crate::lexer::operators::Precedence;
use crate::report::LineIndex;

impl Printer<'_> {
    pub(super) fn statement(&mut self, expr: &Expr, context: Context) -> fmt::Result {
        use ExprKind::*;
        match &expr.kind {
            Assign(signature, body) => self.short_definition(signature, body, context),
            Lambda(parameters, body) => self.lambda(parameters, body, context),
            Const(declared) => self.headed("const ", declared),
            Global(declared) => self.enclosed("global ", declared, ""),
            Local(declared) => self.enclosed("local ", declared, ""),
            Return(Some(value)) => self.headed("return ", value),
            Return(None) => self.text("return"),
            Break => self.text("break"),
            Continue => self.text("continue"),
            AbstractType(signature) => {
                self.headed("abstract type ", signature).and_then(|()| self.text(" end"))
            }
            Function { signature, body: None } => {
                self.headed("function ", signature).and_then(|()| self.text(" end"))
            }
            Using(import) => self.import("using ", import),
            Import(import) => self.import("import ", import),
            Export(names) => self.names("export ", names, ", "),
            Public(names) => self.names("public ", names, ", "),
            Documented(text, subject) => {
                self.inline_location(expr.span.start)?;
                self.headed("Core.@doc ", text)?;
                self.headed(" ", subject)
            }
            _ => self.block_form(expr).and_then(|()| self.end()),
        }
    }

    /// A form that `end` closes, up to that.
    fn block_form(&mut self, expr: &Expr) -> fmt::Result {
        use ExprKind::*;
        match &expr.kind {
            If(branches, otherwise) => self.conditional(branches, otherwise.as_deref()),
            Ternary(condition, then, otherwise) => {
                self.headed("if ", condition)?;
                self.body(then)?;
                self.clause("else", otherwise)
            }
            While(condition, body) => {
                self.headed("while ", condition)?;
                self.body(body)?;
                self.location_line(expr.span.end)
            }
            For(iterations, body) => {
                self.text("for ")?;
                self.iterations(iterations)?;
                self.body(body)?;
                self.location_line(expr.span.end)
            }
            Let(bindings, body) => {
                self.enclosed(if bindings.is_empty() { "let" } else { "let " }, bindings, "")?;
                self.body(body)
            }
            Try(parts) => self.try_block(parts),
            Function { signature, body: Some(body) } => {
                self.headed("function ", signature)?;
                self.location_line(expr.span.start)?;
                self.body(body)
            }
            Struct { mutable, signature, body } => {
                self.headed(if *mutable { "mutable struct " } else { "struct " }, signature)?;
                self.body(body)
            }
            Module { bare, name, body } => {
                write!(self.out, "{}module {name}", if *bare { "bare" } else { "" })?;
                body.iter().try_for_each(|item| self.line(item))
            }
            Block(_) => self.text("begin").and_then(|()| self.body(expr)),
            other => unreachable!("{other:?} is printed as an expression"),
        }
    }

    fn headed(&mut self, keyword: &str, expr: &Expr) -> fmt::Result {
        self.enclosed(keyword, std::slice::from_ref(expr), "")
    }

    fn new_line(&mut self) -> fmt::Result {
        write!(self.out, "\n{:1$}", "", self.indent)
    }

    pub(super) fn end(&mut self) -> fmt::Result {
        self.new_line()?;
        self.text("end")
    }

    /// The comment for the line of `offset`, if the source is known.
    fn location(&self, offset: u32) -> Option<String> {
        let origin = self.origin?;
        let line = origin.lines.get_or_init(|| LineIndex::new(origin.source)).line(offset);
        Some(format!("#= {}:{line} =#", origin.file_name))
    }

    pub(super) fn inline_location(&mut self, offset: u32) -> fmt::Result {
        self.location(offset).map_or(Ok(()), |comment| write!(self.out, "{comment} "))
    }

    fn location_line(&mut self, offset: u32) -> fmt::Result {
        let Some(comment) = self.location(offset) else { return Ok(()) };
        self.indented(Self::new_line)?;
        self.text(&comment)
    }

    fn line(&mut self, statement: &Expr) -> fmt::Result {
        self.new_line()?;
        self.expr(statement, Context::Statement)
    }

    /// The indented lines of a block, or of the one expression that stands for a block.
    pub(super) fn body(&mut self, body: &Expr) -> fmt::Result {
        let ExprKind::Block(statements) = &body.kind else {
            return self.indented(|this| this.line(body));
        };
        // Julia records no line for the `a` of `(a; b)`.
        let start = body.span.start as usize;
        let is_enclosed = statements
            .first()
            .is_some_and(|first| first.span.start > body.span.start)
            && self.origin.is_some_and(|origin| origin.source.as_bytes().get(start) == Some(&b'('));
        if statements.is_empty() {
            self.location_line(body.span.start)?;
        }
        for (index, statement) in statements.iter().enumerate() {
            if index > 0 || !is_enclosed {
                self.location_line(statement.span.start)?;
            }
            self.indented(|this| this.line(statement))?;
        }
        Ok(())
    }

    fn clause(&mut self, keyword: &str, body: &Expr) -> fmt::Result {
        self.new_line()?;
        self.text(keyword)?;
        self.body(body)
    }

    /// The body of a lambda or a short definition, which Julia wraps in a block to note its line.
    fn function_body(&mut self, head: &Expr, body: &Expr) -> fmt::Result {
        self.text("begin")?;
        self.location_line(head.span.start)?;
        self.body(body)?;
        self.end()
    }

    fn short_definition(&mut self, signature: &Expr, body: &Expr, context: Context) -> fmt::Result {
        self.parenthesized_if(context > Context::Item, |this| {
            this.indented(|this| {
                this.expr(signature, Context::Operand(Precedence::Assignment))?;
                this.text(" = ")?;
                this.function_body(signature, body)
            })
        })
    }

    fn lambda(&mut self, parameters: &Expr, body: &Expr, context: Context) -> fmt::Result {
        let written = match &parameters.kind {
            ExprKind::Tuple(items) => match &items.positional[..] {
                [lone] if lone.span == parameters.span => lone,
                _ => parameters,
            },
            _ => parameters,
        };
        self.parenthesized_if(context > Context::Statement, |this| {
            this.indented(|this| {
                this.expr(written, Context::Item)?;
                this.text("->")?;
                this.function_body(parameters, body)
            })
        })
    }

    fn conditional(&mut self, branches: &[Branch], otherwise: Option<&Expr>) -> fmt::Result {
        for (index, Branch { condition, body }) in branches.iter().enumerate() {
            if index > 0 {
                self.new_line()?;
                self.text("elseif ")?;
                self.inline_location(condition.span.start)?;
            }
            self.headed(if index == 0 { "if " } else { "" }, condition)?;
            self.body(body)?;
        }
        otherwise.map_or(Ok(()), |body| self.clause("else", body))
    }

    fn try_block(&mut self, parts: &Try) -> fmt::Result {
        self.text("try")?;
        self.body(&parts.body)?;
        let catch = parts.variable.as_ref().map_or("catch".into(), |name| format!("catch {name}"));
        [(&*catch, &parts.handler), ("else", &parts.otherwise), ("finally", &parts.finally)]
            .into_iter()
            .try_for_each(|(keyword, body)| {
                body.iter().try_for_each(|body| self.clause(keyword, body))
            })
    }

    fn names(&mut self, before: &str, names: &[Name], separator: &str) -> fmt::Result {
        self.text(before)?;
        self.separated(names, separator, |this, name| this.text(name))
    }

    fn import(&mut self, keyword: &str, import: &Import) -> fmt::Result {
        self.text(keyword)?;
        if let Some(module) = &import.from {
            self.import_path(module)?;
            self.text(": ")?;
        }
        self.separated(&import.paths, ", ", Self::import_path)
    }

    fn import_path(&mut self, path: &ImportPath) -> fmt::Result {
        self.names(&".".repeat(path.leading_dots as usize), &path.names, ".")?;
        path.alias.iter().try_for_each(|alias| write!(self.out, " as {alias}"))
    }
}
