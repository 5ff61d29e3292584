//! Respells a pattern of PCRE, which Julia uses, for `fancy-regex`.
//!
//! The two differ in what is special inside a class, in `$`, in `\Q…\E`, in several escapes and in
//! whether named classes cover Unicode. So every literal is written as a code, and the flags `m`
//! and `x`, which change what the text means, are resolved here.

use super::option;

#[derive(Clone, Copy)]
struct Flags {
    multiline: bool,
    extended: bool,
}

struct Translator<'a> {
    rest: &'a str,
    output: String,
    options: i64,
    flags: Flags,
    /// The flags that come back at each closing bracket.
    enclosing: Vec<Flags>,
}

pub(super) fn translate(pattern: &str, options: i64) -> String {
    let flags = Flags {
        multiline: options & option::MULTILINE != 0,
        extended: options & option::EXTENDED != 0,
    };
    let mut translator =
        Translator { rest: pattern, output: String::new(), options, flags, enclosing: Vec::new() };
    while let Some(c) = translator.next() {
        translator.item(c);
    }
    let output = translator.output;
    if options & option::AT_END != 0 { format!(r"(?:{output})\z") } else { output }
}

const HORIZONTAL_SPACE: &str = r"\t\p{Zs}\x{180e}";
const VERTICAL_SPACE: &str = r"\n-\r\x{85}\x{2028}\x{2029}";

/// The members of the class `[:name:]`, for Unicode and for ASCII.
fn named_class(name: &str) -> Option<(&'static str, &'static str)> {
    Some(match name {
        "alpha" => (r"\p{L}", "A-Za-z"),
        "alnum" => (r"\p{L}\p{N}", "A-Za-z0-9"),
        "digit" => (r"\p{Nd}", "0-9"),
        "lower" => (r"\p{Ll}", "a-z"),
        "upper" => (r"\p{Lu}", "A-Z"),
        "word" => (r"\p{L}\p{N}\p{Mn}\p{Pc}", "A-Za-z0-9_"),
        "space" => (r"\s", r"\t-\r\x20"),
        "blank" => (HORIZONTAL_SPACE, r"\t\x20"),
        "cntrl" => (r"\p{Cc}", "[:cntrl:]"),
        "punct" => (r"\p{P}[:punct:]", "[:punct:]"),
        "graph" => (r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}", "[:graph:]"),
        "print" => (r"\p{L}\p{M}\p{N}\p{P}\p{S}\p{Cf}\p{Zs}", "[:print:]"),
        "xdigit" => ("0-9A-Fa-f", "0-9A-Fa-f"),
        "ascii" => ("[:ascii:]", "[:ascii:]"),
        _ => return None,
    })
}

impl<'a> Translator<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn eat(&mut self, text: &str) -> bool {
        self.rest.strip_prefix(text).map(|rest| self.rest = rest).is_some()
    }

    /// The text before `end`, or all that is left. Both are consumed.
    fn through(&mut self, end: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    fn literal(&mut self, c: char) {
        if c.is_alphanumeric() {
            self.output.push(c);
        } else {
            self.output += &format!(r"\x{{{:x}}}", c as u32);
        }
    }

    fn item(&mut self, c: char) {
        match c {
            '\\' => self.escape(false),
            '[' => self.class(),
            '(' => self.group(),
            ')' => {
                self.flags = self.enclosing.pop().unwrap_or(self.flags);
                self.output.push(')');
            }
            '{' => self.repetition(),
            '^' if self.flags.multiline => self.output += r"(?:\A|(?m:^)(?!\z))",
            '$' if self.flags.multiline => self.output += "(?m:$)",
            '$' => self.end_of_subject(),
            '#' if self.flags.extended => _ = self.through("\n"),
            _ if self.flags.extended && c.is_ascii_whitespace() => {}
            '^' | '.' | '|' | '*' | '+' | '?' => self.output.push(c),
            _ => self.literal(c),
        }
    }

    fn end_of_subject(&mut self) {
        self.output +=
            if self.options & option::FINAL_LINE_FEED != 0 { r"(?=\n?\z)" } else { r"\z" };
    }

    /// A brace that starts no count is a literal.
    fn repetition(&mut self) {
        let length = self.rest.find(|c: char| !c.is_ascii_digit() && c != ',');
        let (count, after) = self.rest.split_at(length.unwrap_or(0));
        if after.starts_with('}') && count.matches(',').count() < count.len().min(2) {
            self.rest = &after[1..];
            self.output += &format!("{{{}{count}}}", if count.starts_with(',') { "0" } else { "" });
        } else {
            self.literal('{');
        }
    }

    fn group(&mut self) {
        if self.eat("?#") {
            self.through(")");
            return;
        }
        if let Some(group) = self.called_group() {
            return self.output += &format!(r"\g<{group}>");
        }
        let before = self.flags;
        self.output.push('(');
        let header = self.rest.strip_prefix('?').map(|header| {
            header.split_at(header.find(|c| !"imsxU-".contains(c)).unwrap_or(header.len()))
        });
        match header {
            Some((letters, after)) if after.starts_with([':', ')']) => {
                self.rest = &after[1..];
                self.set_flags(letters, after.starts_with(':'));
                if after.starts_with(')') {
                    return;
                }
            }
            Some(_) => self.group_header(),
            None => {}
        }
        self.enclosing.push(before);
    }

    /// The group that `(?1)`, `(?-1)`, `(?&name)` or `(?R)` calls, once its bracket has been read.
    fn called_group(&mut self) -> Option<&'a str> {
        let (target, rest) = self.rest.strip_prefix('?')?.split_once(')')?;
        let group = match target {
            "R" => "0",
            _ if target.parse::<i32>().is_ok() => target,
            _ => target.strip_prefix('&')?,
        };
        self.rest = rest;
        Some(group)
    }

    /// Copies what follows `(` in a look-around, a named group or the like.
    fn group_header(&mut self) {
        let is_name = |c: char| c.is_alphanumeric() || c == '_';
        let markers = ["?<=", "?<!", "?P<", "?P=", "?P>", "?<", "?'", "?=", "?!", "?>", "?&", "?"];
        let marker = markers.into_iter().find(|marker| self.eat(marker)).unwrap_or_default();
        self.output += marker;
        if matches!(marker, "?P<" | "?P=" | "?P>" | "?<" | "?'" | "?&") {
            let (name, rest) = self.rest.split_at(self.rest.find(|c| !is_name(c)).unwrap_or(0));
            self.rest = rest;
            self.output += name;
            self.output.extend([">", "'"].into_iter().find(|&end| rest.starts_with(end)));
            _ = self.eat(">") || self.eat("'");
        }
    }

    fn set_flags(&mut self, letters: &str, opens_group: bool) {
        let (on, off) = letters.split_once('-').unwrap_or((letters, ""));
        let setting = |letter, before| (before || on.contains(letter)) && !off.contains(letter);
        self.flags.multiline = setting('m', self.flags.multiline);
        self.flags.extended = setting('x', self.flags.extended);
        let kept = letters.replace(['m', 'x'], "");
        match (kept.trim_end_matches('-'), opens_group) {
            ("", false) => _ = self.output.pop(),
            (kept, false) => self.output += &format!("?{kept})"),
            (kept, true) => self.output += &format!("?{kept}:"),
        }
    }

    fn class(&mut self) {
        let negated = self.eat("^");
        self.output += if negated { "[^" } else { "[" };
        // Whether the last member was one character, from which a hyphen can start a range.
        let mut may_start_range = self.eat("]");
        if may_start_range {
            self.literal(']');
        }
        let mut ends_range = false;
        while let Some(c) = self.next() {
            let starts_range = c == '-' && may_start_range && !self.rest.starts_with(']');
            let before = self.output.len();
            match c {
                ']' => return self.output.push(']'),
                '-' if starts_range => self.output.push('-'),
                '\\' => self.escape(true),
                '[' if self.posix_class() => {}
                _ => self.literal(c),
            }
            let is_set = self.output[before..].starts_with('[');
            may_start_range = !starts_range && !ends_range && !is_set;
            ends_range = starts_range;
        }
    }

    fn posix_class(&mut self) -> bool {
        let name = self.rest.strip_prefix(':').and_then(|rest| rest.split_once(":]"));
        let Some((name, rest)) = name else { return false };
        let known = self.named_set(name.trim_start_matches('^'), name.starts_with('^'));
        if known {
            self.rest = rest;
        }
        known
    }

    fn named_set(&mut self, name: &str, negated: bool) -> bool {
        let Some((unicode, ascii)) = named_class(name) else { return false };
        self.set(if self.options & option::ASCII != 0 { ascii } else { unicode }, negated);
        true
    }

    fn set(&mut self, members: &str, negated: bool) {
        self.output += &format!("[{}{members}]", if negated { "^" } else { "" });
    }

    fn escape(&mut self, in_class: bool) {
        let Some(c) = self.next() else { return self.output.push('\\') };
        match c {
            'Q' => self.through(r"\E").chars().for_each(|c| self.literal(c)),
            'E' => {}
            'd' | 'D' => _ = self.named_set("digit", c == 'D'),
            'w' | 'W' => _ = self.named_set("word", c == 'W'),
            's' | 'S' => _ = self.named_set("space", c == 'S'),
            'h' | 'H' => self.set(HORIZONTAL_SPACE, c == 'H'),
            'v' | 'V' => self.set(VERTICAL_SPACE, c == 'V'),
            'N' => self.set(r"\n", true),
            'X' => self.output += r"(?:\r\n|\P{M}\p{M}*|\p{M}+)",
            'Z' => self.end_of_subject(),
            'b' if in_class => self.literal('\x08'),
            'e' => self.literal('\x1b'),
            '0' => self.octal(),
            'x' => self.hexadecimal(c, 2),
            'u' => self.hexadecimal(c, 4),
            'p' | 'P' => {
                let name = if self.eat("{") { self.through("}").into() } else { self.letter() };
                let negated = (c == 'P') != name.starts_with('^');
                self.set(&format!(r"\p{{{}}}", name.trim_start_matches('^')), negated);
            }
            'g' | 'k' if self.eat("{") => {
                let name = self.through("}");
                self.output += &format!(r"\k<{name}>");
            }
            'g' | 'k' if self.eat("<") => {
                let name = self.through(">");
                self.output += &format!(r"\{c}<{name}>");
            }
            'g' => self.output.push('\\'),
            _ if c.is_ascii_alphanumeric() => self.output.extend(['\\', c]),
            _ => self.literal(c),
        }
    }

    fn letter(&mut self) -> String {
        self.next().into_iter().collect()
    }

    /// Julia reads a code only from exactly `count` digits, and otherwise the letter as itself.
    fn hexadecimal(&mut self, letter: char, count: usize) {
        let digits = self.rest.get(..count).filter(|it| it.bytes().all(|b| b.is_ascii_hexdigit()));
        let coded = digits.and_then(|digits| char::from_u32(u32::from_str_radix(digits, 16).ok()?));
        self.rest = &self.rest[coded.map_or(0, |_| count)..];
        self.literal(coded.unwrap_or(letter));
    }

    /// Up to two more octal digits after `\0`.
    fn octal(&mut self) {
        let length = self.rest.bytes().take(2).take_while(|b| matches!(b, b'0'..=b'7')).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.literal(u8::from_str_radix(digits, 8).unwrap_or(0).into());
    }
}
