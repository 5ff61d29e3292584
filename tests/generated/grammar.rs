//! Reads `grammar.txt`.

use std::collections::HashMap;
use std::ops::RangeInclusive;

/// A kind of thing, such as `num T`: the name of its section, and a width or a letter for one.
///
/// `T` is the width that the rule was asked for, `U` is any, and `N` and `F` are the program's
/// integer and float types.
#[derive(Clone, Copy, PartialEq)]
pub struct Kind(pub &'static str, pub Option<&'static str>);

pub enum Piece {
    Text(&'static str),
    /// `label=hole` lets a later `label` repeat the name.
    Hole(Option<&'static str>, Hole),
}

pub enum Hole {
    /// `KIND`
    One(Kind),
    /// `1..3 KIND`: so many, each on a line.
    Several(RangeInclusive<usize>, Kind),
    /// `0..9`
    Integer(RangeInclusive<usize>),
    /// `any + - *`
    AnyOf(Vec<&'static str>),
    /// `literal T`
    Literal(&'static str),
    /// A label, or a width's letter.
    Repeat(&'static str),
    /// `var KIND`: a variable in scope. Without one the rule does not apply.
    Variable(Kind),
    /// `new KIND`: a fresh name, in scope after the rule.
    New(Kind),
    /// `bind KIND`: a fresh name, in scope from the next line to the rule's end.
    Bind(Kind),
    /// `name`: a fresh name that no other rule sees.
    Name,
    /// `forget`: drops the names that the rule's statements made. `forget all` drops its own too.
    Forget { all: bool },
    /// `look`: statements that show the variables.
    Look,
    /// `loop 6`: the rest of the rule runs up to so many times.
    Loop(usize),
    /// `returns KIND`: the rest of the rule is a function's body.
    Returns(Kind),
    /// `result`: what the function returns.
    Result,
    /// `try`: errors are caught in the rest of the rule.
    Try,
    /// `sealed`: nothing may jump out of the rest of the rule.
    Sealed,
    /// `in loop`, `in function`, `in try`: the rule applies only there.
    Inside(&'static str),
}

pub struct Rule {
    pub weight: usize,
    /// The widths that it serves: empty for all.
    pub widths: &'static str,
    pub pieces: Vec<Piece>,
}

pub type Grammar = HashMap<&'static str, Vec<Rule>>;

pub fn read() -> Grammar {
    let is_comment = |line: &str| line.is_empty() || line.starts_with('#');
    let lines: Vec<_> = include_str!("grammar.txt").lines().filter(|it| !is_comment(it)).collect();
    let names = lines.iter().filter_map(|line| heading(line)).map(|(name, _)| (name, Vec::new()));
    let mut grammar: Grammar = names.collect();
    let mut section = ("", "");
    for entry in lines.chunk_by(|_, next| next.starts_with(' ')) {
        if let Some(heading) = heading(entry[0]) {
            section = heading;
            continue;
        }
        let (weight, first) = entry[0].split_once(' ').expect("a rule starts with its weight");
        let rest = entry[1..].iter().map(|line| &line[2..]);
        let template = [first].into_iter().chain(rest).collect::<Vec<_>>().join("\n").leak();
        let pieces = template.split('`').enumerate().map(|(at, text)| match at % 2 {
            0 => Piece::Text(text),
            _ => piece(&grammar, text),
        });
        let rule =
            Rule { weight: weight.parse().unwrap(), widths: section.1, pieces: pieces.collect() };
        grammar.entry(section.0).or_default().push(rule);
    }
    grammar
}

fn heading(line: &'static str) -> Option<(&'static str, &'static str)> {
    let words = line.strip_prefix('[')?.strip_suffix(']')?;
    Some(words.split_once(' ').unwrap_or((words, "")))
}

fn piece(grammar: &Grammar, text: &'static str) -> Piece {
    match text.split_once('=').filter(|(label, _)| !label.contains(' ')) {
        Some((label, rest)) => Piece::Hole(Some(label), hole(grammar, rest)),
        None => Piece::Hole(None, hole(grammar, text)),
    }
}

fn hole(grammar: &Grammar, text: &'static str) -> Hole {
    let words: Vec<_> = text.split(' ').collect();
    let kind = |words: &[&'static str]| Kind(words[0], words.get(1).copied());
    if let Some((least, most)) = words[0].split_once("..") {
        let range = least.parse().unwrap()..=most.parse().unwrap();
        return match &words[1..] {
            [] => Hole::Integer(range),
            rest => Hole::Several(range, kind(rest)),
        };
    }
    match (words[0], &words[1..]) {
        ("any", rest) => Hole::AnyOf(rest.to_vec()),
        ("literal", [width]) => Hole::Literal(width),
        ("var", rest) => Hole::Variable(kind(rest)),
        ("new", rest) => Hole::New(kind(rest)),
        ("bind", rest) => Hole::Bind(kind(rest)),
        ("name", []) => Hole::Name,
        ("forget", rest) => Hole::Forget { all: rest == ["all"] },
        ("look", []) => Hole::Look,
        ("loop", [trips]) => Hole::Loop(trips.parse().unwrap()),
        ("returns", rest) => Hole::Returns(kind(rest)),
        ("result", []) => Hole::Result,
        ("try", []) => Hole::Try,
        ("sealed", []) => Hole::Sealed,
        ("in", [place]) => Hole::Inside(place),
        (name, _) if grammar.contains_key(name) => Hole::One(kind(&words)),
        (label, _) => Hole::Repeat(label),
    }
}
