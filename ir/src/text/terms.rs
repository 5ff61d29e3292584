//! The syntax of constants and types. It is a tree, since `where` binds names after their use.

use super::cursor::{Cursor, Name, Parsed, is_operator_character, is_word_character};
use crate::constant::Const;
use crate::types::Type;

pub(super) enum Term {
    Number(Const),
    String(Vec<u8>),
    Symbol(String),
    /// `Main.Inner.name`
    Path(Vec<Segment>),
    /// `head{parameters...}`
    Apply(Box<Term>, Vec<Term>),
    /// `head(arguments...)`
    Construct(Box<Term>, Vec<Term>),
    Tuple(Vec<Term>),
    /// The outermost variable is first.
    Where(Box<Term>, Vec<Variable>),
}

pub(super) struct Segment {
    pub name: Name,
    /// After `@`: which of the types or modules that have had this name.
    pub number: Option<u32>,
}

pub(super) struct Variable {
    pub name: String,
    pub lower: Option<Term>,
    pub upper: Option<Term>,
}

impl Cursor<'_> {
    pub fn term(&mut self) -> Parsed<Term> {
        self.nested(|cursor| {
            let body = cursor.bare_term()?;
            let mut variables = Vec::new();
            while cursor.eat_word("where") {
                let mut outer = Vec::new();
                if cursor.eat("{") {
                    while cursor.continues(outer.is_empty(), "}")? {
                        outer.push(cursor.variable()?);
                    }
                } else {
                    outer.push(cursor.variable()?);
                }
                variables.extend(outer.into_iter().rev());
            }
            variables.reverse();
            Ok(if variables.is_empty() { body } else { Term::Where(Box::new(body), variables) })
        })
    }

    fn bare_term(&mut self) -> Parsed<Term> {
        let head = self.callee()?;
        let has_fields = matches!(head, Term::Path(_) | Term::Apply(..)) && self.eat_attached("(");
        Ok(if has_fields { Term::Construct(Box::new(head), self.terms(")")?) } else { head })
    }

    /// A term that takes no parentheses after it as its own.
    pub fn callee(&mut self) -> Parsed<Term> {
        if let Some(number) = self.number()? {
            Ok(Term::Number(number))
        } else if self.eat("\"") {
            self.quoted('"').map(Term::String)
        } else if self.eat("'") {
            self.character()
        } else if self.eat(":") {
            self.name_after_colon().map(|name| Term::Symbol(name.text))
        } else if self.eat("(") {
            self.parenthesized()
        } else if self.peek().starts_with(|c| is_word_character(c) || is_operator_character(c)) {
            let path = self.path()?;
            Ok(match self.eat_attached("{") {
                true => Term::Apply(Box::new(path), self.terms("}")?),
                false => path,
            })
        } else {
            Err(self.expected("a constant or a type"))
        }
    }

    fn terms(&mut self, close: &str) -> Parsed<Vec<Term>> {
        let mut terms = Vec::new();
        while self.continues(terms.is_empty(), close)? {
            terms.push(self.term()?);
        }
        Ok(terms)
    }

    fn parenthesized(&mut self) -> Parsed<Term> {
        if self.eat(")") {
            return Ok(Term::Tuple(Vec::new()));
        }
        let first = self.term()?;
        if self.eat(")") {
            return Ok(first);
        }
        self.expect(",")?;
        Ok(Term::Tuple([first].into_iter().chain(self.terms(")")?).collect()))
    }

    /// A `Char` holds its UTF-8 bytes from the top down.
    fn character(&mut self) -> Parsed<Term> {
        let mut bytes = self.quoted('\'')?;
        if !str::from_utf8(&bytes).is_ok_and(|text| text.chars().count() == 1) {
            return Err(self.error("a character literal holds one character"));
        }
        bytes.resize(4, 0);
        let bits = bytes.iter().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Ok(Term::Number(Const::Bits(Type::CHAR, bits)))
    }

    fn name_after_colon(&mut self) -> Parsed<Name> {
        let is_enclosed = self.eat_attached("(");
        let name = self.name()?;
        if is_enclosed {
            self.expect(")")?;
        }
        Ok(name)
    }

    fn path(&mut self) -> Parsed<Term> {
        let (mut segments, mut name) = (Vec::new(), self.name()?);
        loop {
            let number = if self.eat_attached("@") { Some(self.count()?) } else { None };
            segments.push(Segment { name, number });
            let mut ahead = *self;
            if ahead.eat_attached("...") || !self.eat_attached(".") {
                return Ok(Term::Path(segments));
            }
            name = if self.eat_attached(":") { self.name_after_colon()? } else { self.name()? };
        }
    }

    /// `T`, `T<:Upper`, `T>:Lower` or `Lower<:T<:Upper`.
    fn variable(&mut self) -> Parsed<Variable> {
        let first = self.bare_term()?;
        let (name, lower, upper) = if self.eat(">:") {
            (first, Some(self.bare_term()?), None)
        } else if self.eat("<:") {
            let second = self.bare_term()?;
            match self.eat("<:") {
                true => (second, Some(first), Some(self.bare_term()?)),
                false => (first, None, Some(second)),
            }
        } else {
            (first, None, None)
        };
        match name {
            Term::Path(mut path) if path.len() == 1 => {
                Ok(Variable { name: path.remove(0).name.text, lower, upper })
            }
            _ => Err(self.error("`where` is followed by the name of a variable")),
        }
    }
}
