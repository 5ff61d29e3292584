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
    /// What could not be read. Only `End` follows it.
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
    pub fn from_word(word: &str) -> Option<Keyword> {
        Some(match word {
            "baremodule" => Keyword::Baremodule,
            "begin" => Keyword::Begin,
            "break" => Keyword::Break,
            "catch" => Keyword::Catch,
            "const" => Keyword::Const,
            "continue" => Keyword::Continue,
            "do" => Keyword::Do,
            "else" => Keyword::Else,
            "elseif" => Keyword::Elseif,
            "end" => Keyword::End,
            "export" => Keyword::Export,
            "finally" => Keyword::Finally,
            "for" => Keyword::For,
            "function" => Keyword::Function,
            "global" => Keyword::Global,
            "if" => Keyword::If,
            "import" => Keyword::Import,
            "let" => Keyword::Let,
            "local" => Keyword::Local,
            "macro" => Keyword::Macro,
            "module" => Keyword::Module,
            "quote" => Keyword::Quote,
            "return" => Keyword::Return,
            "struct" => Keyword::Struct,
            "try" => Keyword::Try,
            "using" => Keyword::Using,
            "while" => Keyword::While,
            _ => return None,
        })
    }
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
