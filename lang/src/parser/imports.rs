//! `using`, `import`, `export` and `public`, which list names and not expressions.

use chumsky::prelude::*;

use super::input::{
    Lookahead, Outcome, Rule, Stream, before, comma_separated, on_same_line, rule, token,
    token_with,
};
use super::macros::macro_name;
use super::mode::Mode;
use crate::ast::{ExprKind, Import, ImportPath, Name};
use crate::lexer::{Keyword, Punctuation::*, Token, TokenKind};

/// `x`, `+`, `(==)`, `:+` or `@m`.
fn listed_name<'s>() -> impl Rule<'s, Name> {
    let plain = token_with(|token| match &token.kind {
        TokenKind::Name(name) => Some(name.clone()),
        TokenKind::Operator(operator) if !operator.dotted => Some(operator.name.clone()),
        _ => None,
    });
    let enclosed = plain.delimited_by(token(OpenParenthesis), token(CloseParenthesis));
    let of_macro =
        token(At).ignore_then(rule(macro_name)).map(|name| Name::new(&format!("@{name}")));
    let quoted = token(":").then(before(|next| !next.spaced)).ignore_then(enclosed.or(plain));
    let reserved = rule(|input| match input.upcoming() {
        next @ Token { kind: TokenKind::Keyword(_), .. } if !Mode::STATEMENT.is_closer(next) => {
            input.advance();
            Ok(Name::new(input.spelling(next)))
        }
        _ => Err(Default::default()),
    });
    choice((quoted, plain, enclosed, of_macro, reserved)).required("a name")
}

/// `..A.B as C`
fn path<'s>() -> impl Rule<'s, ImportPath> {
    let dots = token_with(|token| match token {
        _ if token.is(Dot) => Some(1),
        _ if token.is("..") => Some(2),
        _ => token.is(Ellipsis).then_some(3),
    });
    // The lexer takes the end of `Base.+` for one operator.
    let dotted_operator = token_with(|token| {
        token.operator().filter(|operator| operator.dotted).map(|operator| operator.name.clone())
    });
    let component = before(|next| !next.spaced)
        .ignore_then(token(Dot).ignore_then(listed_name()).or(dotted_operator));
    let parts = group((
        dots.repeated().collect::<Vec<u32>>(),
        listed_name(),
        component.repeated().collect::<Vec<_>>(),
        on_same_line("as").ignore_then(listed_name()).or_not(),
    ));
    rule(move |input| {
        let first = input.upcoming();
        let (dots, root, mut names, alias) = input.parse(parts)?;
        names.insert(0, root);
        let span = input.span_from_token(first);
        Ok(ImportPath { leading_dots: dots.iter().sum(), names, alias, span })
    })
}

pub fn import(input: &mut Stream, _: Mode) -> Outcome<ExprKind> {
    let is_using = input.advance().is(Keyword::Using);
    let selection = on_same_line(":").ignore_then(comma_separated(path())).or_not();
    let (mut modules, selection) = input.parse(comma_separated(path()).then(selection))?;
    let renamed = modules.iter().find(|module| module.alias.is_some());
    if let Some(module) = renamed.filter(|_| is_using || selection.is_some()) {
        return input.reject("only `import` can rename a whole module", module.span);
    }
    let import = Box::new(match selection {
        None => Import { from: None, paths: modules },
        Some(paths) if modules.len() == 1 => Import { from: modules.pop(), paths },
        Some(_) => return input.reject("names can be listed for one module only", modules[1].span),
    });
    Ok(if is_using { ExprKind::Using(import) } else { ExprKind::Import(import) })
}

pub fn export<'s>() -> impl Rule<'s, ExprKind> {
    token(Keyword::Export).ignore_then(comma_separated(listed_name())).map(ExprKind::Export)
}

/// `public` is a keyword only where it cannot be a variable.
pub fn public<'s>() -> impl Rule<'s, ExprKind> {
    let is_listed = |next: &Token| {
        let is_use = next.is("=") || next.is(OpenParenthesis) || next.is(OpenBracket);
        next.spaced && !is_use && !Mode::STATEMENT.ends_at(next)
    };
    token("public")
        .then(before(is_listed))
        .ignore_then(comma_separated(listed_name()))
        .map(ExprKind::Public)
}
