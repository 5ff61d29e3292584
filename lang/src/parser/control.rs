//! The forms that begin with a keyword: the choice among them, and those of control flow.

use chumsky::prelude::*;

use super::blocks::{block, block_of, closed, documented, ends_header};
use super::errors::advise;
use super::expressions::{expression, operation, statement};
use super::input::{
    Lookahead, Outcome, Rule, Stream, before, comma_separated, node, rule, token, token_with,
};
use super::lists::iterations;
use super::mode::Mode;
use super::{definitions, imports};
use crate::ast::{self, Branch, ExprKind};
use crate::lexer::Punctuation::{CloseParenthesis, OpenParenthesis};
use crate::lexer::operators::Precedence;
use crate::lexer::{Keyword::*, TokenKind};

/// Reads one form, from its keyword on.
pub type Form = fn(&mut Stream, Mode) -> Outcome<ExprKind>;

/// The form that the next token begins, if it is such a keyword here.
pub fn keyword_form(input: &mut Stream, mode: Mode) -> Option<Form> {
    let (first, second) = (input.upcoming(), input.ahead(1));
    Some(match &first.kind {
        TokenKind::Keyword(keyword) => match keyword {
            Begin if !mode.index => |input, _| input.parse(begin()),
            Quote => |input, _| unsupported(input, "quoting with `quote`", quote()),
            If => |input, _| input.parse(conditional()),
            While => |input, _| input.parse(while_loop()),
            For => |input, _| input.parse(for_loop()),
            Let => |input, _| input.parse(let_block()),
            Try => |input, _| input.parse(try_block()),
            Return => |input, _| input.parse(return_statement()),
            Break | Continue => |input, mode| input.parse(jump(mode)),
            Const | Global | Local => definitions::declaration,
            Function => |input, _| input.parse(definitions::function()),
            Macro => {
                |input, _| unsupported(input, "a macro definition", definitions::macro_definition())
            }
            Struct => |input, _| input.parse(definitions::structure()),
            Module | Baremodule => |input, _| input.parse(definitions::module()),
            Using | Import => imports::import,
            Export => |input, _| input.parse(imports::export()),
            Begin | Catch | Do | Else | Elseif | End | Finally => return None,
        },
        TokenKind::Name(_) if second.starts_line() => return None,
        TokenKind::Name(word) => match word.as_str() {
            "mutable" if second.is(Struct) => |input, _| input.parse(definitions::structure()),
            "abstract" if second.is("type") => |input, _| input.parse(definitions::abstract_type()),
            "primitive" if second.is("type") => {
                |input, _| unsupported(input, "a `primitive type`", definitions::primitive_type())
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn begin<'s>() -> impl Rule<'s, ExprKind> {
    closed(token(Begin).ignore_then(block_of(documented(Mode::STATEMENT)))).map(|body| body.kind)
}

fn quote<'s>() -> impl Rule<'s, ()> {
    closed(token(Quote).then(block_of(documented(Mode::STATEMENT)))).ignored()
}

/// Reads `form` only to find its end.
fn unsupported<'s>(
    input: &mut Stream<'s, '_>,
    feature: &'static str,
    form: impl Rule<'s, ()>,
) -> Outcome<ExprKind> {
    let keyword = input.upcoming().span;
    input.refusing(feature, keyword, |input| input.parse(form))?;
    Ok(ExprKind::Unsupported(feature))
}

/// A condition and the block that it guards.
fn branch<'s>() -> impl Rule<'s, Branch> {
    operation(Mode::STATEMENT, Precedence::Conditional)
        .then(block())
        .map(|(condition, body)| Branch { condition, body })
}

fn conditional<'s>() -> impl Rule<'s, ExprKind> {
    let condition_on_line = rule(|input| {
        let (keyword, next) = (input.previous(), input.upcoming());
        if next.starts_line() && !next.is_end_of_input() {
            return input.reject("the condition must begin on this line", keyword.span);
        }
        Ok(())
    });
    let not_else_if = rule(|input| {
        let (keyword, next) = (input.previous(), input.upcoming());
        if next.is(If) && !next.starts_line() {
            let hint = "write `elseif`, or begin the inner `if` on a new line";
            return advise(input, "`else if` is not a branch", hint, keyword.span.to(next.span));
        }
        Ok(())
    });
    let branches = condition_on_line.ignore_then(branch()).separated_by(token(Elseif)).collect();
    let otherwise = token(Else).then(not_else_if).ignore_then(block().map(Box::new));
    closed(token(If).ignore_then(branches).then(otherwise.or_not()))
        .map(|(branches, otherwise)| ExprKind::If(branches, otherwise))
}

fn while_loop<'s>() -> impl Rule<'s, ExprKind> {
    closed(token(While).ignore_then(branch()))
        .map(|Branch { condition, body }| ExprKind::While(Box::new(condition), Box::new(body)))
}

fn for_loop<'s>() -> impl Rule<'s, ExprKind> {
    closed(token(For).ignore_then(iterations(Mode::STATEMENT)).then(block()))
        .map(|(iterations, body)| ExprKind::For(iterations, Box::new(body)))
}

fn let_block<'s>() -> impl Rule<'s, ExprKind> {
    // Each binding opens a scope inside the one before.
    let binding = rule(|input| input.deepen()).ignore_then(expression(Mode::STATEMENT));
    let bindings = before(ends_header)
        .map(|()| Vec::new())
        .or(comma_separated(binding))
        .then_ignore(before(ends_header).required("a new line or `;` after the bindings"));
    closed(token(Let).ignore_then(bindings).then(block()))
        .map(|(bindings, body)| ExprKind::Let(bindings, Box::new(body)))
}

fn try_block<'s>() -> impl Rule<'s, ExprKind> {
    let name = node(token_with(|token| token.name().cloned()).map(ExprKind::Name));
    let name = name.or(name.delimited_by(token(OpenParenthesis), token(CloseParenthesis)));
    let variable = before(ends_header).map(|()| None).or(name
        .then_ignore(before(|next| next.spaced || ends_header(next)))
        .required("a name for the exception, a `;` or a new line")
        .map(Some));
    let otherwise = token(Else).ignore_then(block()).or_not();
    let handler = token(Catch).ignore_then(group((variable, block(), otherwise)));
    let finally = token(Finally).ignore_then(block());
    let clauses = choice((
        handler.map(Some).then(finally.or_not()),
        finally.then(handler.or_not()).map(|(finally, handler)| (handler, Some(finally))),
    ));
    closed(token(Try).ignore_then(block()).then(clauses.required("`catch` or `finally`"))).map(
        |(body, (caught, finally))| {
            let (variable, handler, otherwise) = match caught {
                Some((variable, handler, otherwise)) => (variable, Some(handler), otherwise),
                None => (None, None, None),
            };
            ExprKind::Try(Box::new(ast::Try { body, variable, handler, otherwise, finally }))
        },
    )
}

fn return_statement<'s>() -> impl Rule<'s, ExprKind> {
    let value = before(|next| !ends_header(next)).ignore_then(statement(Mode::STATEMENT));
    token(Return).ignore_then(value.map(Box::new).or_not()).map(ExprKind::Return)
}

fn jump<'s>(mode: Mode) -> impl Rule<'s, ExprKind> {
    let ended = before(move |next| ends_header(next) || !mode.ranges && next.is(":"));
    choice((token(Break).map(|_| ExprKind::Break), token(Continue).map(|_| ExprKind::Continue)))
        .then_ignore(ended.required("the end of the statement"))
}
