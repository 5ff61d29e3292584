//! Makes a program from a seed, by expanding the grammar's rules at random.

use crate::grammar::{Grammar, Hole, Kind, Piece, Rule};
use crate::numbers::{FLOATS, INTEGERS, Random, is_among, literal};
use crate::tree::{Node, Part, SUFFIX};

/// How often a statement may run in one call, by the bounds of the loops and calls around it.
const MAX_REPEATS: usize = 150;

/// How deep the lists of statements, and the expressions of one statement, may nest.
const MAX_NESTING: usize = 6;
const MAX_DEPTH: usize = 2;

/// Once a program has this many nodes, it is finished with the least that its open rules need.
const ENOUGH_NODES: usize = 70;

/// How many rules are drawn before the first one is taken.
const ATTEMPTS: usize = 12;

/// The kinds of variable that `look` shows.
const SHOWN: &[&str] = &[
    "num",
    "mixed",
    "maybe",
    "bool",
    "pair",
    "point",
    "cell",
    "holder",
    "link",
    "shape",
    "global",
    "mixedglobal",
];

#[derive(Clone)]
struct Variable {
    name: String,
    kind: Kind,
    /// For a function: how often one call may run a statement.
    repeats: usize,
}

/// Where a rule stands.
#[derive(Clone, Copy, Default)]
struct Place {
    width: &'static str,
    nesting: usize,
    depth: usize,
    repeats: usize,
    is_in_loop: bool,
    is_in_try: bool,
    returns: Option<Kind>,
}

/// A rule that is being expanded.
struct Expansion {
    place: Place,
    other_width: &'static str,
    labels: Vec<(&'static str, String)>,
    /// Bound names that wait for the next line, and new ones that wait for the rule's end.
    bound: Vec<Variable>,
    new: Vec<Variable>,
    /// The size of the scope at the rule's start, and after its latest bound name.
    outer: usize,
    own: usize,
}

struct Generator<'a> {
    grammar: &'a Grammar,
    random: Random,
    integer: &'static str,
    float: &'static str,
    /// Each program does without some rules, so that the others meet more often (Groce et al.,
    /// "Swarm Testing").
    omitted: u64,
    scope: Vec<Variable>,
    names: usize,
    nodes: usize,
    /// The most repeats of any statement of the current rule.
    heaviest: usize,
}

pub fn program(grammar: &Grammar, seed: u64) -> Node {
    let mut random = Random(seed);
    let mut generator = Generator {
        grammar,
        integer: random.pick(INTEGERS),
        float: random.pick(FLOATS),
        omitted: random.next() & random.next(),
        random,
        scope: Vec::new(),
        names: 0,
        nodes: 0,
        heaviest: 1,
    };
    let place = Place { width: generator.any_width(), repeats: 1, ..Place::default() };
    generator.node(Kind("program", None), place).expect("a first rule applies")
}

impl Generator<'_> {
    fn any_width(&mut self) -> &'static str {
        self.random.pick(&["Int", self.integer, self.float])
    }

    fn width(&self, letter: &'static str, rule: &Expansion) -> &'static str {
        match letter {
            "T" => rule.place.width,
            "U" => rule.other_width,
            "N" => self.integer,
            "F" => self.float,
            name => name,
        }
    }

    fn resolve(&self, kind: Kind, rule: &Expansion) -> Kind {
        Kind(kind.0, kind.1.map(|letter| self.width(letter, rule)))
    }

    fn node(&mut self, kind: Kind, mut place: Place) -> Option<Node> {
        place.width = match kind.1 {
            Some(width) => width,
            None if self.random.below(3) == 0 && kind.0 != "span" => self.any_width(),
            None => place.width,
        };
        self.nodes += 1;
        let is_enough = self.nodes > ENOUGH_NODES;
        let is_allowed = |piece: &Piece| match piece {
            Piece::Hole(_, Hole::Several(..)) => place.nesting < MAX_NESTING && !is_enough,
            Piece::Hole(_, Hole::One(Kind(name, _))) => {
                place.depth <= MAX_DEPTH - usize::from(is_enough)
                    || matches!(*name, "place" | "corner" | "coordinate" | "subscript")
            }
            _ => true,
        };
        let rules = &self.grammar[kind.0];
        let is_used = |at: usize| rules.len() < 10 || self.omitted >> (at % 64) & 1 == 0;
        let candidates: Vec<_> = (rules.iter().enumerate())
            .filter(|&(at, rule)| is_used(at) && is_among(place.width, rule.widths))
            .filter(|(_, rule)| rule.pieces.iter().all(is_allowed))
            .flat_map(|(_, rule)| std::iter::repeat_n(rule, rule.weight))
            .collect();
        let attempts = if candidates.is_empty() { 0 } else { ATTEMPTS };
        let drawn = (0..attempts).find_map(|_| {
            let rule = self.random.pick(&candidates);
            self.expand(rule, place)
        });
        Some(Node { kind, parts: drawn.or_else(|| self.expand(&rules[0], place))? })
    }

    fn expand(&mut self, rule: &Rule, place: Place) -> Option<Vec<Part>> {
        let (outer, nodes) = (self.scope.len(), self.nodes);
        let heaviest = std::mem::replace(&mut self.heaviest, place.repeats);
        let mut expansion = Expansion {
            place,
            other_width: self.any_width(),
            labels: Vec::new(),
            bound: Vec::new(),
            new: Vec::new(),
            outer,
            own: outer,
        };
        let parts: Option<Vec<_>> =
            rule.pieces.iter().map(|piece| self.piece(piece, &mut expansion)).collect();
        // A rule that only names another section passes on what that declares.
        if !matches!(rule.pieces[..], [Piece::Text(""), _, Piece::Text("")]) {
            self.scope.truncate(outer);
        }
        let repeats = self.heaviest / place.repeats;
        if parts.is_some() {
            self.scope.extend(expansion.new.into_iter().map(|new| Variable { repeats, ..new }));
            self.heaviest = self.heaviest.max(heaviest);
        } else {
            (self.heaviest, self.nodes) = (heaviest, nodes);
        }
        parts
    }

    fn piece(&mut self, piece: &Piece, rule: &mut Expansion) -> Option<Part> {
        match piece {
            Piece::Text(text) => {
                if text.contains('\n') && !rule.bound.is_empty() {
                    self.scope.append(&mut rule.bound);
                    rule.own = self.scope.len();
                }
                // What follows a definition at top level may call it.
                if text.contains("\nend\n") && rule.place.nesting == 0 {
                    self.scope.truncate(rule.outer);
                    self.scope.append(&mut rule.new);
                }
                Some(Part::Text((*text).to_owned()))
            }
            Piece::Hole(label, hole) => {
                let part = self.fill(hole, rule)?;
                if let (Some(label), Part::Text(name)) = (label, &part) {
                    rule.labels.push((label, name.clone()));
                }
                Some(part)
            }
        }
    }

    fn fill(&mut self, hole: &Hole, rule: &mut Expansion) -> Option<Part> {
        let inner = Place { depth: rule.place.depth + 1, ..rule.place };
        Some(Part::Text(match *hole {
            Hole::One(kind) => return self.node(self.resolve(kind, rule), inner).map(Part::One),
            Hole::Result => return self.node(rule.place.returns?, inner).map(Part::One),
            Hole::Several(ref counts, kind) => {
                let place = Place { nesting: rule.place.nesting + 1, depth: 0, ..rule.place };
                let kind = self.resolve(kind, rule);
                let nodes = (0..self.random.within(counts)).map(|_| self.node(kind, place));
                return nodes.collect::<Option<_>>().map(Part::Several);
            }
            Hole::Look => return Some(self.look()),
            Hole::Integer(ref range) => self.random.within(range).to_string(),
            Hole::AnyOf(ref words) => self.random.pick(words).to_owned(),
            Hole::Literal(letter) => {
                let width = self.width(letter, rule);
                literal(&mut self.random, width)
            }
            Hole::Repeat(word) => match rule.labels.iter().find(|label| label.0 == word) {
                Some((_, name)) => name.clone(),
                None => self.width(word, rule).to_owned(),
            },
            Hole::Variable(kind) => self.variable(self.resolve(kind, rule), rule.place)?,
            Hole::Name => self.declare(Kind("local", None), rule).name,
            Hole::New(kind) | Hole::Bind(kind) => {
                let variable = self.declare(kind, rule);
                let list = if let Hole::New(_) = hole { &mut rule.new } else { &mut rule.bound };
                list.push(variable.clone());
                variable.name
            }
            _ => self.direct(hole, rule).then(String::new)?,
        }))
    }

    /// Follows a hole that gives no text. Says whether the rule applies.
    fn direct(&mut self, hole: &Hole, rule: &mut Expansion) -> bool {
        match *hole {
            Hole::Forget { all } => self.scope.truncate(if all { rule.outer } else { rule.own }),
            Hole::Loop(trips) => {
                rule.place.is_in_loop = true;
                rule.place.repeats *= trips;
                return self.affords(rule.place.repeats);
            }
            Hole::Returns(kind) => {
                let returns = Some(self.resolve(kind, rule));
                rule.place = Place { returns, is_in_loop: false, is_in_try: false, ..rule.place };
            }
            Hole::Try => rule.place.is_in_try = true,
            Hole::Sealed => (rule.place.is_in_loop, rule.place.returns) = (false, None),
            Hole::Inside("loop") => return rule.place.is_in_loop,
            Hole::Inside("try") => return rule.place.is_in_try,
            _ => return rule.place.returns.is_some(),
        }
        true
    }

    fn affords(&mut self, repeats: usize) -> bool {
        self.heaviest = self.heaviest.max(repeats);
        repeats <= MAX_REPEATS
    }

    fn declare(&mut self, kind: Kind, rule: &Expansion) -> Variable {
        self.names += 1;
        let suffix = if rule.place.returns.is_none() { SUFFIX } else { "" };
        let name = format!("{}{}{suffix}", kind.0, self.names);
        Variable { name, kind: self.resolve(kind, rule), repeats: 1 }
    }

    fn variable(&mut self, kind: Kind, place: Place) -> Option<String> {
        let fitting: Vec<_> = self.scope.iter().filter(|it| it.kind == kind).collect();
        let chosen = (!fitting.is_empty()).then(|| self.random.pick(&fitting).clone())?;
        self.affords(place.repeats * chosen.repeats).then_some(chosen.name)
    }

    fn look(&self) -> Part {
        let shown = self.scope.iter().filter(|it| SHOWN.contains(&it.kind.0));
        let statement = |variable: &Variable| Node {
            kind: Kind("statement", None),
            parts: vec![Part::Text(format!("look({})", variable.name))],
        };
        Part::Several(shown.map(statement).collect())
    }
}
