//! The parts of the grammar that depend on what encloses an expression.

use crate::lexer::{Keyword, Punctuation, Token, TokenKind};

#[derive(Clone, Copy, Debug)]
pub struct Mode {
    /// A line break ends an expression that is complete. In parentheses it does not.
    pub lines: bool,
    /// A space may separate two expressions, as in `[a -b]` and `@test f (x)`.
    pub spaces: bool,
    /// `:` makes a range. Between `?` and its `:` it does not.
    pub ranges: bool,
    /// `where` continues the expression. In the bound of another `where` it does not.
    pub wheres: bool,
    /// `begin` and `end` are positions in an array.
    pub index: bool,
    /// `for` begins a generator's clause, not a loop.
    pub generator: bool,
    /// `const` may mark a field.
    pub fields: bool,
}

impl Mode {
    pub const STATEMENT: Mode = Mode {
        lines: true,
        spaces: false,
        ranges: true,
        wheres: true,
        index: false,
        generator: false,
        fields: false,
    };

    /// The mode of the items in a list with commas.
    pub fn in_list(self) -> Mode {
        Mode { lines: false, index: self.index, generator: true, ..Mode::STATEMENT }
    }

    /// The mode of the elements of an array, until a comma shows it to be a list.
    pub fn in_array(self) -> Mode {
        Mode { lines: true, spaces: true, ..self.in_list() }
    }

    pub fn in_macro_arguments(self) -> Mode {
        Mode { lines: true, spaces: true, wheres: true, ..self }
    }

    /// Whether a line break parts `token` from the expression before it.
    pub fn breaks_before(self, token: &Token) -> bool {
        self.lines && token.starts_line()
    }

    /// Whether `token` closes or divides the enclosing construct, and so begins no expression.
    pub fn is_closer(self, token: &Token) -> bool {
        use {Keyword::*, Punctuation::*};
        match token.kind {
            TokenKind::Keyword(End) => !self.index,
            TokenKind::Keyword(keyword) => keyword.is_closer(),
            TokenKind::End => true,
            TokenKind::Punctuation(punctuation) => matches!(
                punctuation,
                Comma | Semicolon | CloseParenthesis | CloseBracket | CloseBrace
            ),
            _ => false,
        }
    }

    /// Whether nothing more of the present expression can come at `token`.
    pub fn ends_at(self, token: &Token) -> bool {
        self.breaks_before(token) || self.is_closer(token)
    }
}
