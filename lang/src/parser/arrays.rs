//! Square brackets and braces: vectors, indices, comprehensions and concatenation.

use super::errors::unclosed_bracket;
use super::expressions::expression;
use super::input::{Lookahead, Outcome, Stream};
use super::lists::{as_keyword, closer_of, maybe_generator, rest_of_list};
use super::mode::Mode;
use crate::ast::{Expr, ExprKind};
use crate::lexer::{Keyword, Punctuation::*, Token};

/// Each further `;` in a row may add a level to the tree, so their number needs a bound.
const MAX_DIMENSION: u32 = 64;

/// What stands between two elements. The later in this order, the larger the parts that it joins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Separator {
    Space,
    /// So many semicolons. A line break counts as one.
    Semicolons(u32),
}

impl Separator {
    fn dimension(self) -> u32 {
        match self {
            Separator::Space => 2,
            Separator::Semicolons(count) => count,
        }
    }
}

enum Contents {
    Items(Vec<Expr>),
    Generator(Expr),
    Joined(Separator, Vec<Expr>),
}

/// `[...]`, after `prefix` if that is an array to index or a type of element.
pub fn array(input: &mut Stream, mode: Mode, prefix: Option<Box<Expr>>) -> Outcome<ExprKind> {
    Ok(match (contents(input, mode)?, prefix) {
        (Contents::Items(items), None) => ExprKind::Vector(items),
        (Contents::Items(items), Some(indexed)) => {
            ExprKind::Index(indexed, items.into_iter().map(as_keyword).collect())
        }
        (Contents::Generator(generator), element_type) => {
            ExprKind::Comprehension { element_type, generator: Box::new(generator) }
        }
        (Contents::Joined(separator, parts), element_type) => {
            let (dimension, spaced) = (separator.dimension(), separator == Separator::Space);
            ExprKind::Concatenation { element_type, dimension, spaced, parts }
        }
    })
}

pub fn braces(input: &mut Stream, mode: Mode) -> Outcome<ExprKind> {
    Ok(match contents(input, mode)? {
        Contents::Items(items) => ExprKind::Braces(items),
        Contents::Generator(generator) => ExprKind::Braces(vec![generator]),
        Contents::Joined(..) => ExprKind::Unsupported("concatenation in braces"),
    })
}

fn contents(input: &mut Stream, mode: Mode) -> Outcome<Contents> {
    let opener = input.advance();
    let (closer, _) = closer_of(opener);
    let first = input.upcoming();
    if mode.is_closer(first) {
        let count = semicolons(input)?;
        if !input.accept(closer) {
            return unclosed_bracket(input, opener, "an expression");
        }
        return Ok(match count {
            0 => Contents::Items(Vec::new()),
            _ => Contents::Joined(Separator::Semicolons(count), Vec::new()),
        });
    }
    let mut element = input.parse(expression(mode.in_array()))?;
    let next = input.upcoming();
    if next.is(Keyword::For) {
        element = maybe_generator(input, mode, first, element)?;
        if input.accept(closer) {
            return Ok(Contents::Generator(element));
        }
    } else if !next.is(Comma) && !next.is(closer) {
        return concatenation(input, mode.in_array(), opener, element);
    }
    let items = rest_of_list(input, mode, opener, vec![element])?;
    items.without_parameters(input).map(Contents::Items)
}

/// Takes a run of semicolons, and counts them.
fn semicolons(input: &mut Stream) -> Outcome<u32> {
    let mut count = 0;
    while input.upcoming().is(Semicolon) {
        let semicolon = input.advance();
        if count > 0 && semicolon.spaced {
            return input.reject("a space cannot divide a run of semicolons", semicolon.span);
        }
        count += 1;
        if count > MAX_DIMENSION {
            return input.too_deep("concatenation", MAX_DIMENSION);
        }
    }
    Ok(count)
}

fn concatenation(input: &mut Stream, mode: Mode, opener: &Token, first: Expr) -> Outcome<Contents> {
    let (closer, _) = closer_of(opener);
    let mut elements = vec![first];
    let mut separators = Vec::new();
    let (mut has_spaces, mut has_pairs) = (false, false);
    loop {
        let start = input.upcoming();
        let count = semicolons(input)?;
        let next = input.upcoming();
        let separator = match count {
            0 if input.accept(closer) => break,
            0 if next.starts_line() => Separator::Semicolons(1),
            0 => Separator::Space,
            // `;;` at the end of a line continues a row.
            2 if has_spaces && next.starts_line() => Separator::Space,
            _ => Separator::Semicolons(count),
        };
        let is_last = input.accept(closer);
        if !is_last && (mode.is_closer(next) || count == 0 && !next.spaced) {
            let what = if closer == CloseBracket { "`]`" } else { "`}`" };
            return unclosed_bracket(input, opener, what);
        }
        has_spaces |= separator == Separator::Space;
        has_pairs |= separator == Separator::Semicolons(2);
        if has_spaces && has_pairs {
            return input.reject("spaces and `;;` cannot be mixed in one array", start.span);
        }
        separators.push(separator);
        if is_last {
            break;
        }
        elements.push(input.parse(expression(mode))?);
    }
    let loosest = separators.iter().copied().max().unwrap_or(Separator::Semicolons(1));
    separators.truncate(elements.len() - 1);
    Ok(Contents::Joined(loosest, split(&mut elements.into_iter(), &separators, loosest)))
}

/// The parts that `loosest` divides `elements` into, given the `separators` between those.
fn split(
    elements: &mut impl Iterator<Item = Expr>,
    separators: &[Separator],
    loosest: Separator,
) -> Vec<Expr> {
    let part = |inner: &[Separator]| {
        let Some(&separator) = inner.iter().max() else { return elements.next() };
        let parts = split(elements, inner, separator);
        let span = parts.first()?.span.to(parts.last()?.span);
        let (dimension, spaced) = (separator.dimension(), separator == Separator::Space);
        Some(Expr::new(ExprKind::Row { dimension, spaced, parts }, span))
    };
    separators.split(|separator| *separator == loosest).filter_map(part).collect()
}
