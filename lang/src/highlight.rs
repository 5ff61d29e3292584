//! Tells the kinds of token apart, for an editor. It accepts any text.

use crate::ast::{Literal, Span};
use crate::lexer::{Punctuation, Token, TokenKind, tokenize};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Keyword,
    /// A number, a symbol, `true` or `false`.
    Constant,
    /// Quotes and what they hold, without the interpolated parts.
    Text,
    Comment,
    Macro,
    /// A name that is called.
    Function,
}

/// The stretches of `source` that are not plain, in order.
pub fn styles(source: &str) -> Vec<(Span, Style)> {
    let tokens = tokenize(source);
    let mut styled = Vec::new();
    let mut end = 0;
    for (index, token) in tokens.iter().enumerate() {
        let gap = Span::new(end, token.span.start);
        if source[gap.range()].contains('#') {
            styled.push((gap, Style::Comment));
        }
        end = token.span.end;
        let previous = &tokens[index.saturating_sub(1)];
        let next = tokens.get(index + 1).unwrap_or(token);
        styled.extend(style(previous, token, next, source).map(|style| (token.span, style)));
    }
    styled
}

fn style(previous: &Token, token: &Token, next: &Token, source: &str) -> Option<Style> {
    use TokenKind::*;
    let begins_type = |first: &Token, second: &Token| first.is("abstract") && second.is("type");
    Some(match &token.kind {
        _ if token.is(self::Punctuation::At) => Style::Macro,
        Name(_) if previous.is(self::Punctuation::At) => Style::Macro,
        Name(_) if begins_type(token, next) || begins_type(previous, token) => Style::Keyword,
        Name(_) if token.is("mutable") && matches!(next.kind, Keyword(_)) => Style::Keyword,
        Name(_) if ["in", "isa", "where"].iter().any(|&word| token.is(word)) => Style::Keyword,
        Name(_) if next.is_attached(self::Punctuation::OpenParenthesis) => Style::Function,
        Name(_) if previous.is(":") && previous.spaced && !token.spaced => Style::Constant,
        Keyword(_) => Style::Keyword,
        Literal(self::Literal::Char(_)) => Style::Text,
        Literal(_) => Style::Constant,
        StringStart | Text | StringEnd | RawString(_) | Command => Style::Text,
        Invalid(error) if error.incomplete && source[error.span.range()] == *"#=" => Style::Comment,
        Invalid(error) if error.incomplete => Style::Text,
        _ => return None,
    })
}
