//! The token stream and the primitive rules: lookahead, commitment and the limits on depth.
//!
//! Chumsky has no cut: after a failure it tries the next alternative. Here a rule that finds a
//! mistake records it in the parser's state, and from then on the stream seems to be at its end, so
//! the rules of that statement give up at once. Chumsky's own error carries nothing and costs nothing.

use chumsky::error::EmptyErr;
use chumsky::input::InputRef;
use chumsky::prelude::*;

use super::errors;
use super::recovery::Mistake;
use crate::ast::{Expr, ExprKind, Span};
use crate::diagnostic::Diagnostic;
use crate::lexer::{Pattern, Token, TokenKind};

/// How deeply brackets, blocks and right operands may nest, which bounds the parser's own stack.
/// A level takes up to 5 KB, so the deepest input fits the usual 8 MB of a main thread.
pub const MAX_NESTING: u32 = 1024;

/// The bound on nesting plus the length of chains such as `a - b - c` and `a.b.c`. The parser reads
/// those in a loop, but they deepen the tree, over which later stages recurse.
pub const MAX_DEPTH: u32 = 2048;

pub type Extra<'s> = extra::Full<EmptyErr, extra::SimpleState<Progress<'s>>, ()>;
pub type Stream<'s, 'p> = InputRef<'s, 'p, &'s [Token], Extra<'s>>;
pub type Outcome<T> = Result<T, EmptyErr>;

/// A parser of tokens.
pub trait Rule<'s, T>: Parser<'s, &'s [Token], T, Extra<'s>> + Copy {
    /// Makes it a syntax error for this rule not to match. `what` names it for the message.
    fn required(self, what: &'static str) -> impl Rule<'s, T> {
        rule(move |input| input.parse(self).or_else(|_| input.expected(what)))
    }
}

impl<'s, T, P: Parser<'s, &'s [Token], T, Extra<'s>> + Copy> Rule<'s, T> for P {}

/// What one parse has found out so far.
pub struct Progress<'s> {
    source: &'s str,
    pub tokens: &'s [Token],
    /// The mistake that is ending the present statement.
    pub mistake: Option<Mistake>,
    /// Those that have been passed over.
    pub errors: Vec<Diagnostic>,
    /// The refusal of the outermost construct around this place that is outside the subset.
    refusal: Option<Box<Diagnostic>>,
    nesting: u32,
    /// A bound on the depth of the deepest node in the expression that is being read.
    depth: u32,
    /// The keyword and the `end` of each finished block, to guess which one lacks its `end`.
    pub closed_blocks: Vec<(&'s Token, &'s Token)>,
}

impl<'s> Progress<'s> {
    pub fn new(source: &'s str, tokens: &'s [Token]) -> Progress<'s> {
        let (mistake, errors, refusal, closed_blocks) = Default::default();
        Progress { source, tokens, mistake, errors, refusal, nesting: 0, depth: 0, closed_blocks }
    }

    /// What is left open at the end is reported only if no other mistake can be the cause.
    pub fn into_errors(mut self) -> Vec<Diagnostic> {
        if self.errors.is_empty() {
            self.errors.extend(self.mistake.map(|mistake| mistake.error));
        }
        self.errors
    }
}

/// What rules that steer by hand need of the stream.
pub trait Lookahead<'s> {
    fn progress(&mut self) -> &mut Progress<'s>;

    /// The index of the next token.
    fn position(&self) -> usize;

    /// Takes the next token.
    fn advance(&mut self) -> &'s Token;

    fn source(&mut self) -> &'s str {
        self.progress().source
    }

    fn spelling(&mut self, token: &Token) -> &'s str {
        &self.source()[token.span.range()]
    }

    fn has_failed(&mut self) -> bool {
        self.progress().mistake.is_some()
    }

    /// The token that comes `distance` after the next one.
    fn ahead(&mut self, distance: usize) -> &'s Token {
        let tokens = self.progress().tokens;
        let index = if self.has_failed() { usize::MAX } else { self.position() + distance };
        &tokens[index.min(tokens.len() - 1)]
    }

    fn upcoming(&mut self) -> &'s Token {
        self.ahead(0)
    }

    fn previous(&mut self) -> &'s Token {
        let index = self.position().saturating_sub(1);
        &self.progress().tokens[index]
    }

    /// Takes the next token if it matches.
    fn accept(&mut self, pattern: impl Pattern) -> bool {
        let found = self.upcoming().is(pattern);
        if found {
            self.advance();
        }
        found
    }

    /// The span from `first` to the last token taken.
    fn span_from_token(&mut self, first: &Token) -> Span {
        first.span.to(self.previous().span)
    }

    /// A node that reaches from `first` to the last token taken.
    fn node(&mut self, first: &Token, kind: ExprKind) -> Expr {
        Expr::new(kind, self.span_from_token(first))
    }

    /// Ends the statement. If the next token is one that the lexer could not read, that is the error.
    #[cold]
    fn fail<T>(&mut self, error: Diagnostic) -> Outcome<T> {
        let error = match &self.upcoming().kind {
            TokenKind::Invalid(unreadable) => (**unreadable).clone(),
            _ => error,
        };
        let refusal = self.progress().refusal.as_deref().filter(|_| !error.incomplete);
        let error = refusal.cloned().unwrap_or(error);
        let position = self.position().min(self.progress().tokens.len() - 1);
        self.progress().mistake.get_or_insert(Mistake { error, position });
        Err(EmptyErr::default())
    }

    /// Ends the statement with a message about `span`.
    #[cold]
    #[inline(never)]
    fn reject<T>(&mut self, message: &str, span: Span) -> Outcome<T> {
        self.fail(Diagnostic::parse(message, span))
    }

    /// Ends the statement because the next token is not `what`.
    #[cold]
    #[inline(never)]
    fn expected<T>(&mut self, what: &str) -> Outcome<T> {
        let error = errors::expected(self, what);
        self.fail(error)
    }

    /// Runs `inner` on a construct that will be refused. Quoted code and the arguments of a macro
    /// have forms of their own, so the refusal stands for any mistake in it.
    fn refusing<T>(
        &mut self,
        feature: &str,
        span: Span,
        inner: impl FnOnce(&mut Self) -> Outcome<T>,
    ) -> Outcome<T> {
        let is_outermost = self.progress().refusal.is_none();
        self.progress()
            .refusal
            .get_or_insert_with(|| Diagnostic::unsupported(feature, span).into());
        let outcome = inner(self);
        self.progress().refusal.take_if(|_| is_outermost);
        outcome
    }

    /// Runs `inner` one level of nesting down.
    fn nested<T>(&mut self, inner: impl FnOnce(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let Progress { nesting, depth, .. } = *self.progress();
        if nesting == MAX_NESTING {
            return self.too_deep("nesting", MAX_NESTING);
        }
        (self.progress().nesting, self.progress().depth) = (nesting + 1, nesting + 1);
        let outcome = inner(self);
        let progress = self.progress();
        (progress.nesting, progress.depth) = (nesting, progress.depth.max(depth));
        outcome
    }

    /// Notes that what has been read becomes the left operand of a new node.
    fn deepen(&mut self) -> Outcome<()> {
        self.progress().depth += 1;
        if self.progress().depth > MAX_DEPTH {
            return self.too_deep("a chain of operations", MAX_DEPTH);
        }
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn too_deep<T>(&mut self, what: &str, limit: u32) -> Outcome<T> {
        let message = format!("{what} is limited to {limit} levels");
        let error = Diagnostic::refusal(message, self.upcoming().span);
        self.fail(error.with_hint("give some of the parts names of their own"))
    }
}

impl<'s> Lookahead<'s> for Stream<'s, '_> {
    fn progress(&mut self) -> &mut Progress<'s> {
        self.state()
    }

    fn position(&self) -> usize {
        *self.cursor().inner()
    }

    fn advance(&mut self) -> &'s Token {
        let token = self.upcoming();
        self.next_ref();
        token
    }
}

/// A rule from a function. It is how one rule refers to another that may lead back to it.
pub fn rule<'s, T>(
    function: impl Fn(&mut Stream<'s, '_>) -> Outcome<T> + Copy,
) -> impl Rule<'s, T> {
    custom(function)
}

/// Takes a token of which `choose` makes something.
pub fn token_with<'s, T>(choose: impl Fn(&'s Token) -> Option<T> + Copy) -> impl Rule<'s, T> {
    rule(move |input| {
        let chosen = choose(input.upcoming()).ok_or_else(EmptyErr::default)?;
        input.advance();
        Ok(chosen)
    })
}

/// Takes a token that matches.
pub fn token<'s>(pattern: impl Pattern) -> impl Rule<'s, &'s Token> {
    token_with(move |token| token.is(pattern).then_some(token))
}

/// Takes a token that matches and does not begin a line.
pub fn on_same_line<'s>(pattern: impl Pattern) -> impl Rule<'s, &'s Token> {
    token_with(move |token| (token.is(pattern) && !token.starts_line()).then_some(token))
}

/// Matches, and takes nothing, if the next token passes `test`.
pub fn before<'s>(test: impl Fn(&Token) -> bool + Copy) -> impl Rule<'s, ()> {
    rule(move |input| if test(input.upcoming()) { Ok(()) } else { Err(EmptyErr::default()) })
}

/// Gives what `kind` makes the span of the tokens that it takes.
pub fn node<'s>(kind: impl Rule<'s, ExprKind>) -> impl Rule<'s, Expr> {
    rule(move |input| {
        let first = input.upcoming();
        let kind = input.parse(kind)?;
        Ok(input.node(first, kind))
    })
}

/// One or more of `item`, with commas between. A line may end after a comma, but not before one.
pub fn comma_separated<'s, T>(item: impl Rule<'s, T>) -> impl Rule<'s, Vec<T>> {
    item.separated_by(on_same_line(crate::lexer::Punctuation::Comma)).at_least(1).collect()
}
