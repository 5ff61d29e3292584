//! Regular expressions, over `fancy-regex`.
//!
//! A `Regex` in the library is only its text. Compiled forms live in a cache here, so that the
//! collector needs no finaliser for them.

mod syntax;

use crate::utf8::counted_bytes;
use fancy_regex::{BytesMode, CompileError, Error, ParseError, Regex, RegexBuilder, RegexInput};
use hashbrown::HashMap;
use philia_ir::Type;
use philia_jit::{Call, Cause, Native, Reply, Thrown};
use std::cell::RefMut;

const INT: Type = Type::INT64;
const STRING: Type = Type::STRING;

pub(crate) const NATIVES: &[Native] = &[
    Native::new("regex_names", &[STRING, INT], STRING, names),
    Native::new("regex_search", &[STRING, INT, STRING, INT, INT, INT, Type::BOOL], INT, search),
    Native::new("regex_bound", &[INT], INT, |call| {
        Ok(call.state::<Matcher>().bounds.get(call.int(0) as usize).copied().unwrap_or(0).into())
    }),
];

/// The bits of a regex's options. The first five are its flags, in the order `imsxa`.
mod option {
    pub(super) const CASELESS: i64 = 1;
    pub(super) const MULTILINE: i64 = 2;
    pub(super) const DOT_ALL: i64 = 4;
    pub(super) const EXTENDED: i64 = 8;
    pub(super) const ASCII: i64 = 16;
    /// The match must reach the end of the subject.
    pub(super) const AT_END: i64 = 32;
    /// The match must start where the search does.
    pub(super) const AT_START: i64 = 64;
    pub(super) const NOT_EMPTY: i64 = 128;
    /// The subject ends in a line feed, before which `$` matches too. That takes a look-ahead,
    /// which would cost other subjects the automaton's linear time.
    pub(super) const FINAL_LINE_FEED: i64 = 256;
}

/// The cache starts afresh past this many, so that a program that builds patterns stays bounded.
const MOST_CACHED: usize = 256;

/// PCRE's default limit on the work of one match, past which Julia gives up too.
const MOST_BACKTRACKS: usize = 10_000_000;

/// Unicode classes are large, and a counted repetition such as `\w{500}` copies them.
const MOST_AUTOMATON_BYTES: usize = 256 << 20;

/// Nothing can stop the building of an automaton, so an engine with limits takes only those that
/// are built in a fraction of a second.
const MOST_LIMITED_AUTOMATON_BYTES: usize = 8 << 20;
const MOST_LIMITED_PATTERN_BYTES: usize = 16 << 10;

#[derive(Default)]
struct Matcher {
    is_limited: bool,
    compiled: HashMap<Vec<u8>, Vec<(i64, Regex)>>,
    /// For each group of the last match, its first byte and the one after it; 0 if it is unset.
    bounds: Vec<i64>,
}

/// A pattern that PCRE rejects too is an error. One that PCRE may well accept is refused.
fn report(call: &Call, error: Error) -> Thrown {
    use ParseError::*;
    let is_malformed = match &error {
        Error::ParseError(_, cause) => matches!(
            cause,
            GeneralParseError(_)
                | UnclosedOpenParen
                | InvalidRepeat
                | TrailingBackslash
                | InvalidClass
                | TargetNotRepeatable
        ),
        Error::CompileError(cause) => match &**cause {
            CompileError::InnerError(inner) => inner.syntax_error().is_some(),
            cause => matches!(cause, CompileError::InvalidBackref(_)),
        },
        _ => false,
    };
    if is_malformed {
        return call.error(&format!("regex compilation error: {error}"));
    }
    let pattern = String::from_utf8_lossy(call.string(0));
    call.halt(Cause::Refusal(format!("the regular expression {pattern:?} ({error})")))
}

fn matcher<'a>(call: &'a Call) -> Result<RefMut<'a, Matcher>, Thrown> {
    let options = call.runtime().options();
    let is_limited = options.time_limit.is_some() || options.memory_limit.is_some();
    if is_limited && call.string(0).len() > MOST_LIMITED_PATTERN_BYTES {
        let most = MOST_LIMITED_PATTERN_BYTES >> 10;
        let feature = format!("a regular expression of over {most} KiB, in a run with limits,");
        return Err(call.halt(Cause::Refusal(feature)));
    }
    let mut matcher = call.state::<Matcher>();
    matcher.is_limited = is_limited;
    Ok(matcher)
}

fn compile(pattern: &[u8], options: i64, is_limited: bool) -> Result<Regex, Error> {
    let most_bytes = if is_limited { MOST_LIMITED_AUTOMATON_BYTES } else { MOST_AUTOMATON_BYTES };
    RegexBuilder::new(&syntax::translate(&String::from_utf8_lossy(pattern), options))
        .bytes_mode(BytesMode::UnicodeBytes)
        .case_insensitive(options & option::CASELESS != 0)
        .dot_matches_new_line(options & option::DOT_ALL != 0)
        .find_not_empty(options & option::NOT_EMPTY != 0)
        .backtrack_limit(MOST_BACKTRACKS)
        .delegate_size_limit(most_bytes)
        .build()
}

impl Matcher {
    fn regex(&mut self, pattern: &[u8], options: i64) -> Result<&Regex, Error> {
        if self.compiled.len() > MOST_CACHED {
            self.compiled.clear();
        }
        let variants = self.compiled.entry_ref(pattern).or_default();
        let position = variants.iter().position(|variant| variant.0 == options);
        let position = position.unwrap_or(variants.len());
        if position == variants.len() {
            variants.push((options, compile(pattern, options, self.is_limited)?));
        }
        Ok(&variants[position].1)
    }

    /// Gives the number of groups, with the whole match, or 0 if there is no match.
    fn search(
        &mut self,
        (pattern, mut options): (&[u8], i64),
        subject: &[u8],
        start: usize,
        captures: bool,
    ) -> Result<usize, Error> {
        if subject.ends_with(b"\n") && (pattern.contains(&b'$') || pattern.contains(&b'Z')) {
            options |= option::FINAL_LINE_FEED;
        }
        let anchored = options & option::AT_START != 0;
        let input = RegexInput::new(subject).from_pos(start).anchored(anchored);
        let mut bounds = std::mem::take(&mut self.bounds);
        bounds.clear();
        let mut record = |group: Option<std::ops::Range<usize>>| {
            bounds.extend(group.map_or([0, 0], |at| [at.start as i64 + 1, at.end as i64 + 1]));
        };
        // A pattern that can match only the empty string does not compile with `NOT_EMPTY`.
        let regex = match self.regex(pattern, options & !option::AT_START) {
            Err(_) if options & option::NOT_EMPTY != 0 => return Ok(0),
            regex => regex?,
        };
        if !captures {
            if let Some(found) = regex.find_input(input)? {
                record(Some(found.range()));
            }
        } else if let Some(groups) = regex.captures_input(input)? {
            groups.iter().for_each(|group| record(group.map(|found| found.range())));
        }
        self.bounds = bounds;
        Ok(self.bounds.len() / 2)
    }
}

/// `(pattern, options)`: a comma and then its name, if any, for each group. Checks the pattern.
fn names(call: &Call) -> Result<Reply, Thrown> {
    let names = matcher(call)?.regex(call.string(0), call.int(1)).map(|regex| {
        regex.capture_names().map(Option::unwrap_or_default).collect::<Vec<_>>().join(",")
    });
    names.map(Reply::from).map_err(|error| report(call, error))
}

/// `(pattern, options, string, first, count, start, whether to record the groups)`
fn search(call: &Call) -> Result<Reply, Thrown> {
    let subject = counted_bytes(call, 2)?;
    let start = call.int(5).wrapping_sub(1) as usize;
    if start > subject.len() {
        return Ok(0i64.into());
    }
    let regex = (call.string(0), call.int(1));
    let groups = matcher(call)?.search(regex, subject, start, call.bool(6));
    groups.map(|count| (count as i64).into()).map_err(|error| report(call, error))
}
