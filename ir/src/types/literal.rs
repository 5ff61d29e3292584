//! Constants as Julia's `repr` spells them.

use std::borrow::Cow;

use super::display::Printer;
use super::{Class, Flavor, Type, TypeName};
use crate::constant::{Const, Module};

/// The operators that are names, apart from the dotted ones and those outside ASCII.
const OPERATORS: &str = "+ - * / \\ ^ % & | ! ~ $ ? < > <= >= == != === !== << >> >>> // ++ \
    => |> <| <: >: && || --> .. :";

/// The operators that need parentheses after a quoting colon.
const ENCLOSED_OPERATORS: &str = ": :: := = == === => += -= *= /= //= \\= ^= %= &= |= ÷= ⊻= \
    <<= >>= >>>= $=";

fn is_listed(list: &str, text: &str) -> bool {
    list.split(' ').any(|item| item == text)
}

fn is_operator_character(character: char) -> bool {
    matches!(character, '÷' | '×' | '±' | '¬')
        || matches!(character, '←'..='⇿' | '∈'..='∍' | '∓'..='∝' | '∤'..='∪' | '∷'..='⋿')
}

fn is_word(text: &str) -> bool {
    let starts = |c: char| {
        c.is_alphabetic() || c == '_' || c > '¿' && !c.is_whitespace() && !is_operator_character(c)
    };
    let mut characters = text.chars();
    characters.next().is_some_and(starts)
        && characters.all(|c| starts(c) || c.is_numeric() || c == '!')
        && !matches!(text, "true" | "false")
}

fn is_operator(text: &str) -> bool {
    let plain = |text: &str| {
        is_listed(OPERATORS, text)
            || text.chars().count() == 1 && text.chars().all(is_operator_character)
    };
    plain(text) || text.strip_prefix('.').is_some_and(plain)
}

/// A name as it is written in source.
pub(super) fn identifier(text: &str) -> Cow<'_, str> {
    if is_word(text) || is_operator(text) { text.into() } else { format!("var\"{text}\"").into() }
}

fn symbol(text: &str) -> String {
    if is_listed(ENCLOSED_OPERATORS, text) {
        format!(":({text})")
    } else if is_word(text) || is_operator(text) {
        format!(":{text}")
    } else {
        format!("Symbol({})", quoted(text.as_bytes(), '"'))
    }
}

fn quoted(bytes: &[u8], quote: char) -> String {
    let mut text = String::from(quote);
    for chunk in bytes.utf8_chunks() {
        let mut characters = chunk.valid().chars().peekable();
        while let Some(character) = characters.next() {
            escape(character, characters.peek().copied(), quote, &mut text);
        }
        text.extend(chunk.invalid().iter().map(|byte| format!("\\x{byte:02x}")));
    }
    text.push(quote);
    text
}

/// A numeric escape is padded where the `next` character would otherwise extend it.
fn escape(character: char, next: Option<char>, quote: char, text: &mut String) {
    let code = u32::from(character);
    let padded = |radix| next.is_some_and(|next| next.is_digit(radix));
    // Rust escapes what is not printable, and a combining mark only at the start of a string.
    let printable = || format!(" {character}").escape_debug().count() == 2;
    let escape = match character {
        '\0' if padded(8) => "x00".into(),
        '\0' => "0".into(),
        '\x07'..='\r' => "abtnvfr"[code as usize - 7..][..1].into(),
        '\x1b' => "e".into(),
        _ if character == '\\' || character == quote || (character, quote) == ('$', '"') => {
            character.into()
        }
        ' '..='~' => return text.push(character),
        ..='\x7f' => format!("x{code:02x}"),
        _ if printable() => return text.push(character),
        ..='\u{ffff}' if padded(16) => format!("u{code:04x}"),
        ..='\u{ffff}' => format!("u{code:x}"),
        _ if padded(16) => format!("U{code:08x}"),
        _ => format!("U{code:x}"),
    };
    text.push('\\');
    text.push_str(&escape);
}

/// A float, from Rust's shortest plain and scientific spellings of it.
fn float(plain: String, scientific: String, single: bool) -> String {
    let Some((digits, exponent)) = scientific.split_once('e') else {
        return plain.replace("inf", "Inf") + if single { "32" } else { "" };
    };
    let point = |digits: &str| if digits.contains('.') { "" } else { ".0" };
    if exponent.parse().is_ok_and(|exponent: i32| (-4..6).contains(&exponent)) {
        format!("{plain}{}{}", point(&plain), if single { "f0" } else { "" })
    } else {
        format!("{digits}{}{}{exponent}", point(digits), if single { 'f' } else { 'e' })
    }
}

fn primitive(ty: Type, bits: u64) -> String {
    let Some(primitive) = ty.primitive() else { return format!("{bits:#x}") };
    let unused = 64 - primitive.bits;
    match primitive.class {
        Class::Bool => (bits != 0).to_string(),
        Class::Signed => ((bits << unused) as i64 >> unused).to_string(),
        Class::Unsigned => format!("0x{bits:00$x}", primitive.bits as usize / 4),
        Class::Float if ty == Type::FLOAT32 => {
            let value = f32::from_bits(bits as u32);
            float(value.to_string(), format!("{value:e}"), true)
        }
        Class::Float => {
            let value = f64::from_bits(bits);
            float(value.to_string(), format!("{value:e}"), false)
        }
        // A `Char` holds its UTF-8 bytes from the top down.
        Class::Char => {
            let length = 4 - (bits as u32).trailing_zeros().min(24) as usize / 8;
            quoted(&(bits as u32).to_be_bytes()[..length], '\'')
        }
    }
}

impl Printer<'_> {
    pub fn constant(&mut self, constant: Const) {
        let store = self.store;
        match constant {
            Const::Type(ty) => self.ty(ty),
            Const::Bits(ty, bits) => self.put(&primitive(ty, bits)),
            Const::Symbol(name) => self.put(&symbol(store.symbol_text(name))),
            Const::String(text) => self.put(&quoted(store.string_bytes(text), '"')),
            Const::Module(module) => self.module(module),
            Const::NOTHING => self.put("nothing"),
            Const::Singleton(ty) => self.structure(ty, &[]),
            Const::Aggregate(aggregate) => {
                let (ty, fields) = store.aggregate_parts(aggregate);
                self.structure(ty, fields);
            }
            Const::Object(ty, handle) => {
                self.ty(ty);
                self.put(&format!("(#= object {} =#)", handle.index()));
            }
            Const::Instance(instance) => self.put(&format!("#= instance {} =#", instance.index())),
        }
    }

    /// Between a type's braces, Julia qualifies even the functions of `Main`.
    pub fn parameter_value(&mut self, value: Const) {
        let store = self.store;
        match store.name_of(store.type_of(value)).map(|name| store.definition(name)) {
            Some(it) if (it.flavor, it.module) == (Flavor::Function, Module::MAIN) => {
                self.put("Main.");
                self.put(&identifier(store.symbol_text(it.name)));
            }
            _ => self.constant(value),
        }
    }

    fn structure(&mut self, ty: Type, fields: &[Const]) {
        let store = self.store;
        let name = store.name_of(ty).unwrap_or(TypeName::ANY);
        let definition = store.definition(name);
        let names = store.field_names(ty).filter(|_| name == TypeName::NAMED_TUPLE);
        match names {
            _ if definition.flavor == Flavor::Function => {
                return self.qualified(definition.module, definition.name);
            }
            Some([]) => self.put("NamedTuple"),
            None if name != TypeName::TUPLE => self.ty(ty),
            _ => {}
        }
        self.put("(");
        self.list(fields.iter().enumerate(), |printer, (at, &field)| {
            if let Some(&name) = names.and_then(|names| names.get(at)) {
                printer.put(&identifier(store.symbol_text(name)));
                printer.put(" = ");
            }
            printer.constant(field);
        });
        let is_tuple = matches!(name, TypeName::TUPLE | TypeName::NAMED_TUPLE);
        self.put(if is_tuple && fields.len() == 1 { ",)" } else { ")" });
    }
}
