//! Macro calls, and the prefixed strings that stand for them.

use chumsky::prelude::*;

use super::atoms::{COMMAND, atom, symbol_name};
use super::expressions::statement;
use super::input::{Lookahead, Outcome, Rule, Stream, before};
use super::lists::list;
use super::mode::Mode;
use super::suffixes::add_do_block;
use crate::ast::{Arguments, Expr, ExprKind, MacroCall, Name, PrefixedString};
use crate::lexer::{Keyword, Punctuation::*, TokenKind};

/// The name that directly follows an `@`.
pub fn macro_name(input: &mut Stream) -> Outcome<Name> {
    let token = input.upcoming();
    let Some(name) = symbol_name(input, token).filter(|_| !token.spaced) else {
        return input.expected("the name of a macro directly after `@`");
    };
    input.advance();
    Ok(if token.is(Dot) { Name::new("__dot__") } else { name })
}

/// A macro call from its `@` on.
pub fn macro_call(
    input: &mut Stream,
    mode: Mode,
    mut qualifier: Option<Expr>,
) -> Outcome<ExprKind> {
    let at = input.advance();
    let mut name = macro_name(input)?;
    while input.upcoming().is_attached(Dot) && input.ahead(1).name().is_some() {
        input.deepen()?;
        let module = match qualifier {
            Some(outer) => ExprKind::Field(Box::new(outer), name),
            None => ExprKind::Name(name),
        };
        qualifier = Some(input.node(at, module));
        input.advance();
        name = macro_name(input)?;
    }
    let read = |input: &mut Stream| input.nested(|input| macro_arguments(input, mode, &name));
    let arguments = if name == "__dot__" || crate::macro_names().any(|known| name == known) {
        read(input)
    } else {
        let span = input.span_from_token(at);
        input.refusing(&format!("the macro `@{name}`"), span, read)
    }?;
    Ok(ExprKind::MacroCall(Box::new(MacroCall { qualifier, name, arguments })))
}

fn macro_arguments(input: &mut Stream, mode: Mode, name: &str) -> Outcome<Arguments> {
    let next = input.upcoming();
    if next.is_attached(OpenParenthesis) {
        let mut arguments = list(input, mode)?.into_macro_arguments(input)?;
        add_do_block(input, mode, &mut arguments)?;
        return Ok(arguments);
    }
    if next.is_attached(OpenBracket) || next.is_attached(OpenBrace) {
        return Ok(Arguments { positional: vec![atom(input, mode)?], parameters: None });
    }
    let mut positional = input.parse(spaced_arguments(mode.in_macro_arguments()))?;
    // Like a docstring, `@doc text` applies to the line below.
    let next = input.upcoming();
    if name == "doc" && positional.len() == 1 && next.line_breaks == 1 && !mode.is_closer(next) {
        positional.push(input.parse(statement(mode))?);
    }
    Ok(Arguments { positional, parameters: None })
}

fn spaced_arguments<'s>(mode: Mode) -> impl Rule<'s, Vec<Expr>> {
    let argument = before(move |next| !mode.ends_at(next)).ignore_then(statement(mode));
    // After an argument, the `for` of `[@m x for x in xs]` is the comprehension's.
    let no_clause = before(move |next| !(mode.generator && next.is(Keyword::For)));
    argument.separated_by(no_clause).collect()
}

/// `prefix"text"flags`, where the next token is the prefix.
pub fn prefixed_string(
    input: &mut Stream,
    qualifier: Option<Expr>,
    prefix: &Name,
) -> Outcome<ExprKind> {
    input.advance();
    let (quoted, next) = (input.advance(), input.upcoming());
    let has_flags = !next.spaced
        && matches!(next.kind, TokenKind::Name(_) | TokenKind::Keyword(_) | TokenKind::Literal(_));
    let flags = has_flags.then(|| {
        input.advance();
        Name::new(input.spelling(next))
    });
    let TokenKind::RawString(text) = &quoted.kind else {
        return Ok(ExprKind::Unsupported(COMMAND));
    };
    let string = PrefixedString { qualifier, prefix: prefix.clone(), text: text.clone(), flags };
    Ok(ExprKind::PrefixedString(Box::new(string)))
}
