//! Advice for a syntax error that comes of a habit from another language, or of a misspelled word.

use super::input::Lookahead;
use crate::lexer::{KEYWORDS, Keyword, Punctuation::*, Token};
use crate::spelling::suggestion;

/// How far back the start of the statement is looked for.
const MAX_LINE_TOKENS: usize = 100;

/// A hint for an error at the next token.
pub fn guess<'s>(input: &mut (impl Lookahead<'s> + ?Sized)) -> Option<String> {
    if input.has_failed() {
        return None;
    }
    let (position, found) = (input.position(), input.upcoming());
    let before = &input.progress().tokens[position.saturating_sub(MAX_LINE_TOKENS)..position];
    let line = &before[before.iter().rposition(Token::starts_line).unwrap_or(0)..];
    let opening = || match line {
        [first] if !found.starts_line() => opening_word(first.name()?),
        _ => None,
    };
    around(line, found, input.ahead(1)).map(String::from).or_else(opening)
}

/// For the tokens of the line so far, the one that does not fit, and the next.
fn around(line: &[Token], found: &Token, next: &Token) -> Option<&'static str> {
    let previous = line.last().unwrap_or(found);
    let either = |word: &str| previous.is(word) || found.is(word);
    let opens_block = |first: &Token| {
        use Keyword::*;
        [If, Elseif, While, For, Function, Struct].into_iter().any(|keyword| first.is(keyword))
    };
    Some(if ["and", "or", "not"].into_iter().any(either) {
        "the logical operators are `&&`, `||` and `!`"
    } else if previous.is("is") || found.is("is") {
        "identity is tested with `===` and `!==`"
    } else if previous.is("lambda") {
        "an anonymous function is written `x -> 2x`"
    } else if previous.is("new") {
        "an object is made by calling its type, without `new`"
    } else if previous.is("++") || found.is("++") {
        "to increment, write `x += 1`"
    } else if line.iter().chain([found]).any(|token| token.is("//")) {
        "a comment begins with `#`"
    } else if found.is("/") && next.is_attached("*") || previous.is("/") && found.is_attached("*") {
        "a long comment stands between `#=` and `=#`"
    } else if found.is(OpenBrace) && line.first().is_some_and(opens_block) {
        "a block has no braces: it begins on the next line, and `end` closes it"
    } else if found.is("=") && line.first().is_some_and(opens_block) {
        "`=` assigns; to compare, write `==`"
    } else if found.is(Semicolon) && line.first().is_some_and(|first| first.is(Keyword::For))
        || matches!(line, [first, second, ..] if first.is(Keyword::For) && second.is(OpenParenthesis))
    {
        "a counting loop is written `for i in 1:n`"
    } else if found.is(Keyword::If) && !found.starts_line() && !previous.is(Keyword::Else) {
        "a choice between two values is written `condition ? a : b`"
    } else {
        return None;
    })
}

/// For a word that begins a statement, and that something follows which cannot follow a name.
fn opening_word(word: &str) -> Option<String> {
    Some(String::from(match word {
        "elif" | "elsif" => "a further branch is written `elseif`",
        "def" | "fn" | "func" | "fun" => "a function is defined with `function`",
        "class" => "a type is defined with `struct`, and its methods are ordinary functions",
        "var" | "auto" | "int" | "float" | "double" => "a variable needs no declaration: `x = 1`",
        "print" | "println" => return Some(format!("a call needs parentheses: `{word}(x)`")),
        "raise" | "throw" => "an exception is raised with `throw(e)` or `error(\"text\")`",
        "except" => "an exception is caught with `catch`",
        "assert" => "an assertion is written `@assert condition`",
        "from" => "names are imported with `using Module: name`",
        "switch" | "match" => "a choice among cases is written with `if` and `elseif`",
        _ => return suggestion(word, KEYWORDS.iter().copied().chain(["mutable", "abstract"])),
    }))
}
