//! Cuts source text into tokens, in one pass and without recursion.
//!
//! A string may hold expressions that hold strings, so the lexer keeps a stack of the strings that
//! it is inside. What it cannot read becomes a token that holds the error: the parser reports it on
//! getting there, after the statements that come before.

pub mod characters;
pub mod numbers;
pub mod operators;
pub mod text;
mod token;

use hashbrown::HashMap;

use self::characters::{identifier_length, is_space, normalize, suffix_length};
use self::operators::{Operator, longest_operator, takes_dot, takes_suffix};
use self::text::Layout;
pub use self::token::{KEYWORDS, Keyword, Pattern, Punctuation, Token, TokenKind};
use crate::ast::{Literal, Name, Span};
use crate::diagnostic::Diagnostic;

/// After this many things that it cannot read, the lexer takes the text for no program at all.
const MAX_UNREADABLE: usize = 100;

/// The tokens of `source`, whose length must fit a `u32`. The last one is `End`.
pub fn tokenize(source: &str) -> Vec<Token> {
    let mut lexer = Lexer { source, ..Lexer::default() };
    while let Err(error) = lexer.run() {
        lexer.pass_over(error);
    }
    lexer.push(TokenKind::End, 0);
    lexer.tokens
}

/// A string that is suspended at a `$(`.
struct OpenString {
    quotes: Span,
    open_parentheses: u32,
}

#[derive(Default)]
struct Lexer<'a> {
    source: &'a str,
    offset: usize,
    spaced: bool,
    line_breaks: u8,
    tokens: Vec<Token>,
    strings: Vec<OpenString>,
    names: HashMap<&'a str, Name>,
    error_count: usize,
}

type Step = Result<(), Diagnostic>;

impl<'a> Lexer<'a> {
    fn run(&mut self) -> Step {
        loop {
            self.skip_trivia()?;
            match self.rest().chars().next() {
                Some(first) => self.token(first)?,
                None => return Ok(()),
            }
        }
    }

    /// Makes a token of what `error` is about, or of all the rest if that is never closed.
    fn pass_over(&mut self, error: Diagnostic) {
        self.error_count += 1;
        let end = match error.incomplete || self.error_count == MAX_UNREADABLE {
            true => self.source.len(),
            false => self.source.ceil_char_boundary((error.span.end as usize).max(self.offset + 1)),
        };
        self.push(TokenKind::Invalid(Box::new(error)), end - self.offset);
    }

    fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// The span of the next `length` bytes.
    fn span(&self, length: usize) -> Span {
        Span::new(self.offset as u32, (self.offset + length) as u32)
    }

    /// Makes a token of the next `length` bytes.
    fn push(&mut self, kind: TokenKind, length: usize) {
        let (spaced, line_breaks) = (self.spaced, self.line_breaks);
        self.tokens.push(Token { kind, span: self.span(length), spaced, line_breaks });
        self.offset += length;
        (self.spaced, self.line_breaks) = (false, 0);
    }

    fn punctuation(&mut self, punctuation: Punctuation, length: usize) {
        self.push(TokenKind::Punctuation(punctuation), length);
    }

    fn intern(&mut self, spelling: &'a str) -> Name {
        self.names.entry(spelling).or_insert_with(|| Name::new(&normalize(spelling))).clone()
    }

    fn skip_trivia(&mut self) -> Step {
        loop {
            let rest = self.rest();
            self.offset += match rest.chars().next() {
                Some('\n') => {
                    self.line_breaks = self.line_breaks.saturating_add(1);
                    1
                }
                Some('#') if rest.starts_with("#=") => block_comment_length(rest)
                    .ok_or_else(|| unterminated("comment", "=#", self.span(2)))?,
                Some('#') => rest.find('\n').unwrap_or(rest.len()),
                Some(character) if is_space(character) => character.len_utf8(),
                _ => return Ok(()),
            };
            self.spaced = true;
        }
    }

    fn token(&mut self, first: char) -> Step {
        use Punctuation::*;
        match self.rest().as_bytes() {
            [b'(', ..] => self.open_parenthesis(),
            [b')', ..] => return self.close_parenthesis(),
            [b'[', ..] => self.punctuation(OpenBracket, 1),
            [b']', ..] => self.punctuation(CloseBracket, 1),
            [b'{', ..] => self.punctuation(OpenBrace, 1),
            [b'}', ..] => self.punctuation(CloseBrace, 1),
            [b',', ..] => self.punctuation(Comma, 1),
            [b';', ..] => self.punctuation(Semicolon, 1),
            [b'@', ..] => self.punctuation(At, 1),
            [b'?', ..] => self.punctuation(Question, 1),
            [b'-', b'>', ..] => self.punctuation(Arrow, 2),
            [b'.', b'.', b'.', ..] => self.punctuation(Ellipsis, 3),
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return self.number(),
            [b'"', ..] => return self.string(),
            [b'`', ..] => return self.command(),
            [b'\'', ..] if self.follows_operand() => {
                self.punctuation(Prime, 1 + suffix_length(&self.rest()[1..]));
            }
            [b'\'', ..] => return self.character(),
            _ => match identifier_length(self.rest()) {
                0 => return self.operator(first),
                length => return self.word(length),
            },
        }
        Ok(())
    }

    /// Whether an operand ends right here, which makes a `'` the adjoint.
    fn follows_operand(&self) -> bool {
        use Punctuation::*;
        let Some(previous) = self.tokens.last().filter(|_| !self.spaced) else { return false };
        match &previous.kind {
            TokenKind::Name(_) => !previous.is("in") && !previous.is("isa"),
            TokenKind::Punctuation(punctuation) => {
                matches!(punctuation, CloseParenthesis | CloseBracket | CloseBrace | Prime | Dot)
            }
            TokenKind::Keyword(keyword) => *keyword == Keyword::End,
            TokenKind::Operator(_) => false,
            _ => true,
        }
    }

    fn word(&mut self, length: usize) -> Step {
        let (word, after) = self.rest().split_at(length);
        let kind = self.classify(word);
        let is_prefix = after.starts_with('"') && matches!(kind, TokenKind::Name(_));
        if is_prefix && word == "var" {
            let (name, quoted) = self.raw_string(length)?;
            self.push(TokenKind::Name(Name::new(&normalize(&name))), length + quoted);
            return Ok(());
        }
        self.push(kind, length);
        if is_prefix {
            let (text, quoted) = self.raw_string(0)?;
            self.push(TokenKind::RawString(text), quoted);
        }
        Ok(())
    }

    fn classify(&mut self, word: &'a str) -> TokenKind {
        match (word, Keyword::from_word(word)) {
            (_, Some(keyword)) => TokenKind::Keyword(keyword),
            ("true" | "false", _) => TokenKind::Literal(Literal::Bool(word == "true")),
            _ => TokenKind::Name(self.intern(word)),
        }
    }

    fn number(&mut self) -> Step {
        let (length, value) = numbers::number(self.rest());
        let literal = value.map_err(|message| Diagnostic::parse(message, self.span(length)))?;
        self.push(TokenKind::Literal(literal), length);
        Ok(())
    }

    fn operator(&mut self, first: char) -> Step {
        let dotted = first == '.' && !self.rest().starts_with("..");
        let text = &self.rest()[usize::from(dotted)..];
        let found = longest_operator(text);
        let Some((mut length, precedence)) =
            found.filter(|&(length, _)| !dotted || takes_dot(&text[..length]))
        else {
            if !dotted {
                return Err(unknown_character(first, self.span(first.len_utf8())));
            }
            self.punctuation(Punctuation::Dot, 1);
            return Ok(());
        };
        if text.starts_with("**") || text.starts_with("--") && length == 1 {
            return Err(foreign_operator(&text[..2], self.span(usize::from(dotted) + 2)));
        }
        if takes_suffix(&text[..length], precedence) {
            length += suffix_length(&text[length..]);
        }
        let operator = Operator { name: self.intern(&text[..length]), precedence, dotted };
        self.push(TokenKind::Operator(operator), usize::from(dotted) + length);
        Ok(())
    }

    fn character(&mut self) -> Step {
        let rest = self.rest();
        let length = if rest.starts_with("'''") { Some(3) } else { quoted_length(rest, "'") };
        let on_one_line = |&length: &usize| length == 3 || !rest[..length].contains('\n');
        let Some(length) = length.filter(on_one_line) else {
            let error = Diagnostic::parse("this character has no closing `'`", self.span(1));
            return Err(error.with_hint("a string is written in double quotes, as \"text\""));
        };
        let bits = text::character(self.source, self.span(length))?;
        self.push(TokenKind::Literal(Literal::Char(bits)), length);
        Ok(())
    }

    fn command(&mut self) -> Step {
        let quotes = if self.rest().starts_with("```") { "```" } else { "`" };
        let length = quoted_length(self.rest(), quotes)
            .ok_or_else(|| unterminated("command", quotes, self.span(quotes.len())))?;
        self.push(TokenKind::Command, length);
        Ok(())
    }

    /// The value and the length of the raw string that begins `skip` bytes ahead.
    fn raw_string(&self, skip: usize) -> Result<(String, usize), Diagnostic> {
        let text = &self.rest()[skip..];
        let quotes = opening_quotes(text);
        let length = quoted_length(text, quotes)
            .ok_or_else(|| unterminated("string", quotes, self.span(skip + quotes.len())))?;
        let inside = &text[quotes.len()..length - quotes.len()];
        let triple = quotes.len() > 1;
        let layout =
            if triple { Layout::triple([inside].into_iter(), true) } else { Layout::default() };
        Ok((layout.raw(inside), length))
    }

    fn string(&mut self) -> Step {
        let length = opening_quotes(self.rest()).len();
        let quotes = self.span(length);
        self.push(TokenKind::StringStart, length);
        self.string_contents(quotes)
    }

    /// Reads on to the end of the string that opened at `opening`, or to its next `$(`.
    fn string_contents(&mut self, opening: Span) -> Step {
        let quotes = &self.source[opening.range()];
        loop {
            let is_stop = |rest: &[u8]| rest[0] == b'$' || rest.starts_with(quotes.as_bytes());
            let length = find_unescaped(self.rest(), is_stop)
                .ok_or_else(|| unterminated("string", quotes, opening))?;
            if length > 0 {
                self.push(TokenKind::Text, length);
            }
            let Some(after_dollar) = self.rest().strip_prefix('$') else {
                self.push(TokenKind::StringEnd, quotes.len());
                return Ok(());
            };
            let dollar = self.span(1);
            self.offset += 1;
            if after_dollar.starts_with('(') {
                self.strings.push(OpenString { quotes: opening, open_parentheses: 0 });
                return Ok(());
            }
            let word = &after_dollar[..identifier_length(after_dollar)];
            match self.classify(word) {
                name @ TokenKind::Name(_) if !word.is_empty() => self.push(name, word.len()),
                TokenKind::Keyword(keyword) if !keyword.is_closer() => {
                    self.push(TokenKind::Name(Name::new(word)), word.len());
                }
                _ => {
                    let message = "a name or `(` must follow `$` in a string";
                    let hint = "a dollar sign itself is written `\\$`";
                    self.pass_over_dollar(Diagnostic::parse(message, dollar).with_hint(hint))?;
                }
            }
        }
    }

    /// Notes a misplaced `$` without leaving its string.
    fn pass_over_dollar(&mut self, error: Diagnostic) -> Step {
        self.offset -= 1;
        if self.error_count + 1 == MAX_UNREADABLE {
            return Err(error);
        }
        self.pass_over(error);
        Ok(())
    }

    fn open_parenthesis(&mut self) {
        self.punctuation(Punctuation::OpenParenthesis, 1);
        if let Some(string) = self.strings.last_mut() {
            string.open_parentheses += 1;
        }
    }

    fn close_parenthesis(&mut self) -> Step {
        self.punctuation(Punctuation::CloseParenthesis, 1);
        let resumed = self.strings.pop_if(|string| {
            string.open_parentheses -= 1;
            string.open_parentheses == 0
        });
        resumed.map_or(Ok(()), |string| self.string_contents(string.quotes))
    }
}

fn opening_quotes(text: &str) -> &'static str {
    if text.starts_with("\"\"\"") { "\"\"\"" } else { "\"" }
}

/// The first offset in `text` that no backslash escapes and where `is_stop` holds of the rest.
fn find_unescaped(text: &str, is_stop: impl Fn(&[u8]) -> bool) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut offset = 0;
    while offset < bytes.len() {
        if is_stop(&bytes[offset..]) {
            return Some(offset);
        }
        offset += if bytes[offset] == b'\\' { 2 } else { 1 };
    }
    None
}

/// The length, with both delimiters, of what opens with `quotes` at the start of `text`.
fn quoted_length(text: &str, quotes: &str) -> Option<usize> {
    let inside = find_unescaped(&text[quotes.len()..], |rest| rest.starts_with(quotes.as_bytes()))?;
    Some(inside + 2 * quotes.len())
}

/// The length of the `#= =#` comment that `text` begins with. Such comments nest.
fn block_comment_length(text: &str) -> Option<usize> {
    let (mut offset, mut depth) = (2, 1usize);
    while depth > 0 {
        (offset, depth) = match text.as_bytes().get(offset..offset + 2)? {
            b"#=" => (offset + 2, depth + 1),
            b"=#" => (offset + 2, depth - 1),
            _ => (offset + 1, depth),
        };
    }
    Some(offset)
}

fn unterminated(what: &str, closer: &str, opening: Span) -> Diagnostic {
    let message = format!("this {what} is never closed: `{closer}` is missing");
    Diagnostic { incomplete: true, ..Diagnostic::parse(message, opening) }
}

fn unknown_character(character: char, span: Span) -> Diagnostic {
    let message = format!("the character U+{:04X} cannot be used here", character as u32);
    let error = Diagnostic::parse(message, span);
    match character {
        '“' | '”' | '‘' | '’' => error.with_hint("quotes are the straight `\"` and `'`"),
        '\0' => error.with_hint("source files are UTF-8 text"),
        _ => error,
    }
}

fn foreign_operator(spelling: &str, span: Span) -> Diagnostic {
    let hint = match spelling {
        "**" => "a power is written `x^y`, and a splat `x...`",
        _ => "to decrement, write `x -= 1`",
    };
    Diagnostic::parse(format!("`{spelling}` is not an operator"), span).with_hint(hint)
}
