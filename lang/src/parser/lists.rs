//! Lists in brackets, and generators.
//!
//! Parentheses may hold a group, a tuple, a block or arguments, and only their end or what follows
//! it tells which. One rule reads them all, and its result is then given a meaning.

use chumsky::prelude::*;

use super::errors::unclosed_bracket;
use super::expressions::{expression, operation};
use super::input::{Lookahead, Outcome, Rule, Stream, before, rule, token};
use super::mode::Mode;
use crate::ast::{Arguments, Expr, ExprKind, ForClause, Iteration, Span};
use crate::lexer::operators::Precedence;
use crate::lexer::{Keyword, Punctuation, Punctuation::*, Token};

/// Items with commas and semicolons between them.
#[derive(Default)]
pub struct List {
    items: Vec<Expr>,
    /// For each `;`, how many items precede it, and where it is.
    semicolons: Vec<(usize, Span)>,
    has_comma: bool,
}

/// The list that the next token, a bracket of any kind, opens.
pub fn list(input: &mut Stream, mode: Mode) -> Outcome<List> {
    let opener = input.advance();
    rest_of_list(input, mode, opener, Vec::new())
}

/// The bracket that closes `opener`, and what to call that or a comma.
pub fn closer_of(opener: &Token) -> (Punctuation, &'static str) {
    if opener.is(OpenParenthesis) {
        (CloseParenthesis, "`,` or `)`")
    } else if opener.is(OpenBracket) {
        (CloseBracket, "`,` or `]`")
    } else {
        (CloseBrace, "`,` or `}`")
    }
}

/// Reads to the end of the list that `opener` began, of which `items` have just been read.
pub fn rest_of_list(
    input: &mut Stream,
    mode: Mode,
    opener: &Token,
    items: Vec<Expr>,
) -> Outcome<List> {
    let mode = mode.in_list();
    let (closer, expectation) = closer_of(opener);
    let mut after_item = !items.is_empty();
    let mut list = List { items, ..List::default() };
    while !input.accept(closer) {
        let next = input.upcoming();
        if input.accept(Semicolon) {
            list.semicolons.push((list.items.len(), next.span));
            after_item = false;
        } else if after_item && input.accept(Comma) {
            list.has_comma = true;
            after_item = false;
        } else if after_item {
            return unclosed_bracket(input, opener, expectation);
        } else if mode.is_closer(next) {
            return unclosed_bracket(input, opener, "an expression");
        } else {
            let item = input.parse(expression(mode))?;
            list.items.push(maybe_generator(input, mode, next, item)?);
            after_item = true;
        }
    }
    Ok(list)
}

impl List {
    /// Whether it can only be a tuple or arguments, not a group or a block.
    fn is_tuple(&self) -> bool {
        let starts_with_splat =
            self.items.first().is_some_and(|item| matches!(item.kind, ExprKind::Splat(_)));
        match self.semicolons[..] {
            _ if self.has_comma => true,
            [] => self.items.is_empty(),
            [(0, _)] => true,
            [(0, _), ..] => !self.items.is_empty(),
            _ => starts_with_splat,
        }
    }

    /// Whether a prefix operator before it is called with it, as in `-(a, b)` and `+(xs...)`.
    pub fn is_argument_list(&self) -> bool {
        self.is_tuple() || matches!(self.single(), Some(Expr { kind: ExprKind::Splat(_), .. }))
    }

    /// The item, if it has one and no separator.
    pub fn single(&self) -> Option<&Expr> {
        self.items.first().filter(|_| !self.has_comma && self.semicolons.is_empty())
    }

    pub fn into_single(mut self) -> Option<Expr> {
        self.single()?;
        self.items.pop()
    }

    /// What the list means in the parentheses that `opener` began, with nothing before them.
    pub fn into_parenthesized(mut self, input: &mut Stream, opener: &Token) -> Outcome<Expr> {
        let is_signature = self.semicolons.len() == 1 && input.upcoming().is(Arrow);
        let kind = if self.is_tuple() || is_signature {
            ExprKind::Tuple(Box::new(self.into_arguments(input)?))
        } else if self.semicolons.is_empty() {
            return Ok(self.items.remove(0));
        } else {
            ExprKind::Block(self.items)
        };
        Ok(input.node(opener, kind))
    }

    /// The arguments of a macro, to which `a = b` before a `;` is still an assignment.
    pub fn into_macro_arguments(mut self, input: &mut Stream) -> Outcome<Arguments> {
        let parameters = match self.semicolons[..] {
            [] => None,
            [(count, _)] => Some(self.items.drain(count..).map(as_keyword).collect()),
            [_, (_, extra), ..] => return input.reject("a list can have only one `;`", extra),
        };
        Ok(Arguments { positional: self.items, parameters })
    }

    pub fn into_arguments(self, input: &mut Stream) -> Outcome<Arguments> {
        let Arguments { positional, parameters } = self.into_macro_arguments(input)?;
        Ok(Arguments { positional: positional.into_iter().map(as_keyword).collect(), parameters })
    }

    /// The items of a list in which `;` means nothing.
    pub fn without_parameters(self, input: &mut Stream) -> Outcome<Vec<Expr>> {
        match self.semicolons.first() {
            Some(&(_, span)) => input.reject("a `;` cannot be used in this list", span),
            None => Ok(self.items),
        }
    }
}

/// Among arguments, `name = value` assigns nothing.
pub fn as_keyword(item: Expr) -> Expr {
    match item.kind {
        ExprKind::Assign(name, value) => Expr::new(ExprKind::Keyword(name, value), item.span),
        _ => item,
    }
}

/// `body`, which began at `first`, or a generator of it if `for` follows.
pub fn maybe_generator(input: &mut Stream, mode: Mode, first: &Token, body: Expr) -> Outcome<Expr> {
    if !input.upcoming().is(Keyword::For) {
        return Ok(body);
    }
    let clauses = input.nested(|input| input.parse(for_clauses(mode.in_list())))?;
    Ok(input.node(first, ExprKind::Generator(Box::new(body), clauses)))
}

fn for_clauses<'s>(mode: Mode) -> impl Rule<'s, Vec<ForClause>> {
    let filter = token(Keyword::If).ignore_then(operation(mode, Precedence::Conditional));
    token(Keyword::For)
        .ignore_then(iterations(mode))
        .then(filter.or_not())
        .map(|(iterations, filter)| ForClause { iterations, filter })
        .repeated()
        .collect()
}

/// `i in 1:n, j in 1:i`
pub fn iterations<'s>(mode: Mode) -> impl Rule<'s, Vec<Iteration>> {
    let side = operation(mode, Precedence::PipeLeft);
    let is_in = |token: &Token| token.is("in") || token.is("=") || token.is("∈");
    let outer = rule(move |input| Ok(!is_in(input.ahead(1)) && input.accept("outer")));
    let separator = choice((token("in"), token("="), token("∈"))).required("`in` or `=`");
    // Each iteration becomes a loop inside the one before.
    let deepen = rule(|input| input.deepen());
    let comma = before(move |next| !mode.breaks_before(next)).then(token(Comma));
    deepen
        .ignore_then(group((outer, side, separator, side)))
        .map(|(outer, target, _, source)| Iteration { outer, target, source })
        .separated_by(comma)
        .at_least(1)
        .collect()
}
