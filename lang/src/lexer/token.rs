//! Tokens. White space is not one: each token records what came before it, since whether that
//! matters depends on where the parser is.

use super::operators::Operator;
use crate::ast::{Literal, Name, Span};
use crate::diagnostic::Diagnostic;

#[derive(Clone, Debug, PartialEq)]
pub struct Token {
    pub kind: TokenKind,
    pub span: Span,
    /// Whether white space, a comment or a line break precedes it.
    pub spaced: bool,
    /// How many line breaks precede it, saturating.
    pub line_breaks: u8,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TokenKind {
    /// An identifier, which includes the words that are keywords in some places only.
    Name(Name),
    Keyword(Keyword),
    Operator(Operator),
    Punctuation(Punctuation),
    /// A number, a character, `true` or `false`.
    Literal(Literal),
    /// The opening quotes of a string. `Text`, names and parenthesised expressions follow.
    StringStart,
    /// A stretch of a string as written, escapes and all.
    Text,
    StringEnd,
    /// The quoted part of `prefix"text"`.
    RawString(String),
    /// A command in backticks.
    Command,
    /// What could not be read.
    Invalid(Box<Diagnostic>),
    End,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Punctuation {
    OpenParenthesis,
    CloseParenthesis,
    OpenBracket,
    CloseBracket,
    OpenBrace,
    CloseBrace,
    Comma,
    Semicolon,
    At,
    Dot,
    Ellipsis,
    Question,
    /// `->`
    Arrow,
    /// `'` after an operand, with any suffix.
    Prime,
}

/// The reserved words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    Baremodule,
    Begin,
    Break,
    Catch,
    Const,
    Continue,
    Do,
    Else,
    Elseif,
    End,
    Export,
    Finally,
    For,
    Function,
    Global,
    If,
    Import,
    Let,
    Local,
    Macro,
    Module,
    Quote,
    Return,
    Struct,
    Try,
    Using,
    While,
}

impl Keyword {
    /// Whether it ends or divides a block.
    pub fn is_closer(self) -> bool {
        use Keyword::*;
        matches!(self, End | Else | Elseif | Catch | Finally)
    }
}

/// Defines the list of the reserved words and the way from one to its token.
macro_rules! spellings {
    ($($word:literal => $keyword:ident,)*) => {
        /// The reserved words.
        pub const KEYWORDS: &[&str] = &[$($word),*];

        impl Keyword {
            pub fn from_word(word: &str) -> Option<Keyword> {
                match word {
                    $($word => Some(Keyword::$keyword),)*
                    _ => None,
                }
            }
        }
    };
}

spellings! {
    "baremodule" => Baremodule,
    "begin" => Begin,
    "break" => Break,
    "catch" => Catch,
    "const" => Const,
    "continue" => Continue,
    "do" => Do,
    "else" => Else,
    "elseif" => Elseif,
    "end" => End,
    "export" => Export,
    "finally" => Finally,
    "for" => For,
    "function" => Function,
    "global" => Global,
    "if" => If,
    "import" => Import,
    "let" => Let,
    "local" => Local,
    "macro" => Macro,
    "module" => Module,
    "quote" => Quote,
    "return" => Return,
    "struct" => Struct,
    "try" => Try,
    "using" => Using,
    "while" => While,
}

/// Something that a token can be tested for.
pub trait Pattern: Copy {
    fn matches(self, kind: &TokenKind) -> bool;
}

impl Pattern for Keyword {
    fn matches(self, kind: &TokenKind) -> bool {
        matches!(kind, TokenKind::Keyword(keyword) if *keyword == self)
    }
}

impl Pattern for Punctuation {
    fn matches(self, kind: &TokenKind) -> bool {
        matches!(kind, TokenKind::Punctuation(punctuation) if *punctuation == self)
    }
}

/// A name, or an operator without a dot, by its spelling.
impl Pattern for &str {
    fn matches(self, kind: &TokenKind) -> bool {
        match kind {
            TokenKind::Name(name) => *name == self,
            TokenKind::Operator(operator) => !operator.dotted && operator.name == self,
            _ => false,
        }
    }
}

impl Token {
    pub fn is(&self, pattern: impl Pattern) -> bool {
        pattern.matches(&self.kind)
    }

    /// Whether it matches and touches the token before it.
    pub fn is_attached(&self, pattern: impl Pattern) -> bool {
        !self.spaced && self.is(pattern)
    }

    pub fn starts_line(&self) -> bool {
        self.line_breaks > 0
    }

    pub fn is_end_of_input(&self) -> bool {
        matches!(self.kind, TokenKind::End)
    }

    pub fn name(&self) -> Option<&Name> {
        match &self.kind {
            TokenKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn operator(&self) -> Option<&Operator> {
        match &self.kind {
            TokenKind::Operator(operator) => Some(operator),
            _ => None,
        }
    }
}
