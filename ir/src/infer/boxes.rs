//! The types of captured variables that only their own function assigns.
//!
//! Such a variable lives in an `OwnBox{Any}`. Every store into it is in sight, so inference can
//! narrow the parameter, and the closures that capture the box then read a typed field. It starts
//! from the guess that nothing is stored, and starts the function again if a guess that has been
//! used proves too narrow.

use hashbrown::HashMap;

use super::Fact;
use super::fact::{Facts, join_types};
use crate::code::{IRCode, Operand, Value};
use crate::constant::Const;
use crate::opcode::Op;
use crate::types::{Store, Type, TypeName};

/// After so many new starts, every box of the function holds `Any`.
const MAX_RESTARTS: usize = 6;

/// The statements that make such a box, unless a φ hides which box a store goes to.
pub(super) fn find(code: &IRCode, store: &Store) -> Vec<Value> {
    let is_own_box = |&value: &Value| match (code[value].op, code[value].operands.first()) {
        (Op::New, Some(&Operand::Const(Const::Type(ty)))) => {
            store.name_of(ty) == Some(TypeName::OWN_BOX) && store.parameters(ty) == [Type::ANY]
        }
        _ => false,
    };
    let values = code.blocks.iter().flat_map(|block| &block.statements).copied();
    let boxes: Vec<_> = values.filter(is_own_box).collect();
    let mut merged = code.placed().filter(|it| it.op == Op::Phi).flat_map(|it| &it.operands);
    let is_box = |input: &Operand| input.as_value().is_some_and(|it| is_own_box(&it));
    if !boxes.is_empty() && merged.any(is_box) { Vec::new() } else { boxes }
}

struct Guess {
    contents: Type,
    is_used: bool,
}

pub(super) struct Boxes {
    guesses: HashMap<Value, Guess>,
    restarts: usize,
    is_stale: bool,
}

impl Boxes {
    pub fn new(boxes: &[Value]) -> Boxes {
        let guesses =
            boxes.iter().map(|&it| (it, Guess { contents: Type::BOTTOM, is_used: false }));
        Boxes { guesses: guesses.collect(), restarts: 0, is_stale: false }
    }

    /// Notes what a statement does with the boxes, and corrects the facts of its operands. Gives
    /// the box whose type has changed, with that type.
    pub fn visit(
        &mut self,
        store: &Store,
        code: &IRCode,
        value: Value,
        facts: &mut Facts,
    ) -> Option<(Value, Type)> {
        if self.guesses.is_empty() {
            return None;
        }
        let statement = &code[value];
        let (target, stored) = match (statement.op, &statement.operands[..]) {
            (Op::New, [_, _]) => (Some(value), 1),
            (Op::SetField, [object, _, _]) => (object.as_value(), 2),
            _ => (None, 0),
        };
        let read = statement.operands.iter().skip(stored).filter_map(|it| it.as_value());
        read.for_each(|it| self.guesses.get_mut(&it).into_iter().for_each(|it| it.is_used = true));
        let guess = self.guesses.get_mut(&target?)?;
        let contents = join_types(store, guess.contents, facts[stored].stored_type(store));
        self.is_stale |= guess.is_used && contents != guess.contents;
        guess.contents = contents;
        let ty = store.own_box(contents);
        facts[0] =
            if statement.op == Op::New { Fact::Const(Const::Type(ty)) } else { Fact::Type(ty) };
        Some((target?, ty))
    }

    pub fn is_stale(&self) -> bool {
        self.is_stale
    }

    pub fn restart(&mut self) {
        self.restarts += 1;
        self.is_stale = false;
        if self.restarts == MAX_RESTARTS {
            self.guesses.clear();
        }
        self.guesses.values_mut().for_each(|guess| guess.is_used = false);
    }
}
