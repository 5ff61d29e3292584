//! Advice for a syntax error that comes of a habit from another language, or of a misspelled word.

use super::input::Lookahead;
use crate::diagnostic::Diagnostic;
use crate::lexer::{KEYWORDS, Keyword, Punctuation::*, Token};
use crate::spelling::suggestion;

/// How far back the start of the statement is looked for.
const MAX_LINE_TOKENS: usize = 100;

/// The tokens of the present line, up to the next one.
fn line_so_far<'s>(input: &mut (impl Lookahead<'s> + ?Sized)) -> &'s [Token] {
    let position = input.position().min(input.progress().tokens.len());
    let before = &input.progress().tokens[position.saturating_sub(MAX_LINE_TOKENS)..position];
    &before[before.iter().rposition(Token::starts_line).unwrap_or(0)..]
}

/// Adds advice to an error at the next token. If a word before it is to blame, it is about that.
pub fn explain<'s>(input: &mut (impl Lookahead<'s> + ?Sized), error: Diagnostic) -> Diagnostic {
    let (line, found) = (line_so_far(input), input.upcoming());
    let blame = |token: &Token, hint: String| {
        let message = format!("`{}` is not a keyword of Julia", token.name()?);
        Some(Diagnostic::parse(message, token.span).with_hint(hint))
    };
    let is_call = found.is(OpenParenthesis);
    let of_word = match line {
        _ if error.incomplete || found.starts_line() => None,
        [first] => first.name().and_then(|word| blame(first, opening_word(word, is_call)?)),
        _ => None,
    };
    let suspects = line.last().into_iter().chain([found]).filter(|_| !error.incomplete);
    let of_word =
        of_word.or_else(|| suspects.rev().find_map(|it| blame(it, inner_word(it.name()?)?.into())));
    let hint = around(line, found, input.ahead(1)).map(String::from).or(error.hint);
    of_word.unwrap_or(Diagnostic { hint, ..error })
}

/// For a word that other languages have inside an expression.
fn inner_word(word: &str) -> Option<&'static str> {
    Some(match word {
        "and" | "or" | "not" => "the logical operators are `&&`, `||` and `!`",
        "is" => "identity is tested with `===` and `!==`",
        "lambda" => "an anonymous function is written `x -> 2x`",
        _ => return None,
    })
}

/// For the tokens of the line so far, the one that does not fit, and the next.
fn around(line: &[Token], found: &Token, next: &Token) -> Option<&'static str> {
    let previous = line.last().unwrap_or(found);
    let opens_block = |first: &Token| {
        use Keyword::*;
        [If, Elseif, While, For, Function, Struct].into_iter().any(|keyword| first.is(keyword))
    };
    Some(if previous.is("new") {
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
fn opening_word(word: &str, is_call: bool) -> Option<String> {
    Some(String::from(match word {
        "elif" | "elsif" => "a further branch is written `elseif`",
        _ if is_call && word.len() < 5 => return None,
        "def" | "fn" | "func" | "fun" => "a function is defined with `function`",
        "class" => "a type is defined with `struct`, and its methods are ordinary functions",
        "var" | "auto" | "int" | "float" | "double" => "a variable needs no declaration: `x = 1`",
        "print" | "println" if !is_call => return Some(format!("it is a function: `{word}(x)`")),
        "raise" | "throw" => "an exception is raised with `throw(e)` or `error(\"text\")`",
        "except" => "an exception is caught with `catch`",
        "assert" => "an assertion is written `@assert condition`",
        "from" => "names are imported with `using Module: name`",
        "switch" | "match" => "a choice among cases is written with `if` and `elseif`",
        _ => return suggestion(word, KEYWORDS.iter().copied().chain(["mutable", "abstract"])),
    }))
}
