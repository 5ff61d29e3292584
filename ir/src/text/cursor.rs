//! The words, numbers and quoted texts that IR text is made of.

use super::{MAX_NESTING, ParseError};
use crate::constant::Const;
use crate::types::Type;

pub(super) type Parsed<T> = Result<T, ParseError>;

/// It does not ask Unicode's tables, so that a stored text means the same in every release.
pub(super) fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '!') || character > '\u{a0}'
}

pub(super) fn is_operator_character(character: char) -> bool {
    "+-*/\\^%&|!~<>=".contains(character)
}

pub(super) struct Name {
    pub text: String,
    /// Written as `var"..."`, and so no keyword.
    pub is_quoted: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Cursor<'a> {
    text: &'a str,
    pub offset: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Cursor { text, offset: 0, depth: 0 }
    }

    pub fn error_at(&self, offset: usize, rule: impl Into<String>) -> ParseError {
        ParseError::at(self.text, offset, rule.into())
    }

    pub fn error(&self, rule: impl Into<String>) -> ParseError {
        self.error_at(self.offset, rule)
    }

    pub fn expected(&self, wanted: &str) -> ParseError {
        let line = self.rest().trim_start_matches([' ', '\t', '\r']).split('\n').next();
        let token = line.and_then(|line| line.split_whitespace().next());
        let shown = |token: &str| token.chars().take(24).filter(|c| !c.is_control()).collect();
        self.error(match token.map::<String, _>(shown) {
            Some(token) => format!("expected {wanted}, and found `{token}`"),
            None => format!("expected {wanted}"),
        })
    }

    fn rest(&self) -> &'a str {
        &self.text[self.offset..]
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let taken = &rest[..rest.find(|c| !belongs(c)).unwrap_or(rest.len())];
        self.offset += taken.len();
        taken
    }

    /// What follows the blanks and any comment, on this line.
    pub fn peek(&mut self) -> &'a str {
        self.take_while(|c| matches!(c, ' ' | '\t' | '\r'));
        if self.rest().starts_with(';') {
            self.take_while(|c| c != '\n');
        }
        self.rest()
    }

    pub fn skip_empty_lines(&mut self) {
        while self.eat("\n") {}
    }

    pub fn is_at_end(&mut self) -> bool {
        self.peek().is_empty()
    }

    pub fn end_line(&mut self) -> Parsed<()> {
        if !self.is_at_end() && !self.eat("\n") {
            return Err(self.expected("the end of the line"));
        }
        self.skip_empty_lines();
        Ok(())
    }

    /// Takes `sign` if it comes with no blank before it.
    pub fn eat_attached(&mut self, sign: &str) -> bool {
        let is_there = self.rest().starts_with(sign);
        self.offset += if is_there { sign.len() } else { 0 };
        is_there
    }

    pub fn eat(&mut self, sign: &str) -> bool {
        let is_there = self.peek().starts_with(sign);
        is_there && self.eat_attached(sign)
    }

    pub fn expect(&mut self, sign: &str) -> Parsed<()> {
        if self.eat(sign) { Ok(()) } else { Err(self.expected(&format!("`{sign}`"))) }
    }

    pub fn word(&mut self) -> &'a str {
        self.peek();
        self.take_while(is_word_character)
    }

    pub fn eat_word(&mut self, word: &str) -> bool {
        let mut ahead = *self;
        let is_there = ahead.word() == word;
        if is_there {
            *self = ahead;
        }
        is_there
    }

    pub fn expect_word(&mut self, word: &str) -> Parsed<()> {
        if self.eat_word(word) { Ok(()) } else { Err(self.expected(&format!("`{word}`"))) }
    }

    /// Whether `sigil` comes next, with a digit after it.
    pub fn is_at_numbered(&mut self, sigil: &str) -> bool {
        let after = self.peek().strip_prefix(sigil);
        after.is_some_and(|after| after.starts_with(|c: char| c.is_ascii_digit()))
    }

    pub fn count(&mut self) -> Parsed<u32> {
        self.peek();
        match self.take_while(|c| c.is_ascii_digit()) {
            "" => Err(self.expected("a number")),
            digits => digits.parse().map_err(|_| self.error("the number is too large")),
        }
    }

    /// The position from 0 that `%1`, `#1` or `_1` stands for. Tables are made as long as the
    /// largest, so it must be in proportion to the text.
    pub fn numbered(&mut self, sigil: &str, what: &str) -> Parsed<usize> {
        if !self.is_at_numbered(sigil) {
            return Err(self.expected(what));
        }
        self.offset += sigil.len();
        let limit = 100_000 + self.text.len();
        match self.count()? as usize {
            0 => Err(self.error(format!("{what} has a number from 1"))),
            number if number > limit => {
                Err(self.error(format!("{sigil}{number} is above {limit}")))
            }
            number => Ok(number - 1),
        }
    }

    pub fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        self.descend()?;
        let result = read(self);
        self.ascend();
        result
    }

    pub fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("the text nests more than {MAX_NESTING} deep")));
        }
        Ok(())
    }

    pub fn ascend(&mut self) {
        self.depth -= 1;
    }

    /// Whether another item of a list follows. It takes the comma before that, or the `close`.
    pub fn continues(&mut self, is_first: bool, close: &str) -> Parsed<bool> {
        if is_first || self.eat(",") {
            return Ok(!self.eat(close));
        }
        if self.eat(close) { Ok(false) } else { Err(self.expected(&format!("`,` or `{close}`"))) }
    }

    /// A word, an operator or `var"text"`.
    pub fn name(&mut self) -> Parsed<Name> {
        if self.eat("var\"") {
            return Ok(Name { text: self.quoted_name()?, is_quoted: true });
        }
        let text = match self.rest().starts_with(is_operator_character) {
            true => self.take_while(is_operator_character),
            false => self.word(),
        };
        if text.is_empty() {
            return Err(self.expected("a name"));
        }
        Ok(Name { text: text.to_owned(), is_quoted: false })
    }

    pub fn quoted_name(&mut self) -> Parsed<String> {
        String::from_utf8(self.quoted('"')?).map_err(|_| self.error("a name is UTF-8 text"))
    }

    /// The bytes up to the closing quote, with Julia's escapes.
    pub fn quoted(&mut self, quote: char) -> Parsed<Vec<u8>> {
        let mut bytes = Vec::new();
        loop {
            bytes.extend(self.take_while(|c| c != quote && c != '\\' && c != '\n').bytes());
            if self.eat_attached("\\") {
                self.escape(&mut bytes).ok_or_else(|| self.error("the escape is not valid"))?;
            } else if self.eat_attached(quote.encode_utf8(&mut [0; 4])) {
                return Ok(bytes);
            } else {
                return Err(self.error(format!("the closing {quote} is missing")));
            }
        }
    }

    fn escape(&mut self, bytes: &mut Vec<u8>) -> Option<()> {
        let letter = self.rest().chars().next().filter(|&c| c.is_ascii() && c != '\n')?;
        self.offset += usize::from(!letter.is_digit(8));
        let mut number = |radix, most| {
            let length = self.rest().chars().take(most).take_while(|c| c.is_digit(radix)).count();
            self.offset += length;
            u32::from_str_radix(&self.text[self.offset - length..self.offset], radix).ok()
        };
        match letter {
            '\\' | '"' | '\'' | '$' => bytes.push(letter as u8),
            'e' => bytes.push(0x1b),
            '0'..='7' => bytes.push(number(8, 3)?.try_into().ok()?),
            'x' => bytes.push(number(16, 2)? as u8),
            'u' | 'U' => {
                let character = char::from_u32(number(16, if letter == 'u' { 4 } else { 8 })?)?;
                bytes.extend(character.encode_utf8(&mut [0; 4]).bytes());
            }
            _ => bytes.push(7 + "abtnvfr".find(letter)? as u8),
        }
        Some(())
    }

    /// A literal number, if one comes next.
    pub fn number(&mut self) -> Parsed<Option<Const>> {
        self.peek();
        let mut ahead = *self;
        let sign = if ahead.eat_attached("-") { -1.0 } else { 1.0 };
        if !ahead.rest().starts_with(|c: char| c.is_ascii_digit()) {
            let named = match ahead.take_while(is_word_character) {
                "Inf" => Const::float(sign * f64::INFINITY),
                "Inf32" => float32(sign as f32 * f32::INFINITY),
                "NaN" if sign > 0.0 => Const::Bits(Type::FLOAT64, 0x7ff8 << 48),
                "NaN32" if sign > 0.0 => Const::Bits(Type::FLOAT32, 0x7fc0 << 16),
                _ => return Ok(None),
            };
            *self = ahead;
            return Ok(Some(named));
        }
        let belongs = |c: char| c.is_ascii_alphanumeric() || c == '.';
        let start = ahead.take_while(belongs);
        if start.ends_with(['e', 'f']) && !start.starts_with("0x") {
            _ = ahead.eat_attached("-") || ahead.eat_attached("+");
            ahead.take_while(belongs);
        }
        let text = &self.text[self.offset..ahead.offset];
        let number = literal(text).ok_or_else(|| self.expected("a number that fits its type"))?;
        *self = ahead;
        Ok(Some(number))
    }
}

fn float32(value: f32) -> Const {
    Const::Bits(Type::FLOAT32, value.to_bits().into())
}

fn literal(text: &str) -> Option<Const> {
    if let Some(digits) = text.strip_prefix("0x") {
        let ty = match digits.len() {
            ..=2 => Type::UINT8,
            3..=4 => Type::UINT16,
            5..=8 => Type::UINT32,
            _ => Type::UINT64,
        };
        Some(Const::Bits(ty, u64::from_str_radix(digits, 16).ok()?))
    } else if text.contains('f') {
        text.replace('f', "e").parse().ok().filter(|it: &f32| it.is_finite()).map(float32)
    } else if text.contains(['.', 'e']) {
        text.parse().ok().filter(|it: &f64| it.is_finite()).map(Const::float)
    } else {
        text.parse().ok().map(Const::int)
    }
}
