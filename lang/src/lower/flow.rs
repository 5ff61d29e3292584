//! What may have happened to each local on the way to a point of a function.
//!
//! The SSA builder cannot tell whether a value may be `undef` until its loops are sealed, but a
//! check must be placed at once, since inside a `try` it ends the block. Structured code makes
//! that easy: a back edge never unassigns a variable that is in scope at the loop's header.

use super::scopes::LocalId;

#[derive(Clone, Default)]
pub struct LocalSet {
    /// The last word is not zero, which keeps copies short.
    words: Vec<u64>,
}

impl LocalSet {
    pub fn contains(&self, LocalId(index): LocalId) -> bool {
        self.words.get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    pub fn insert(&mut self, LocalId(index): LocalId) {
        self.words.resize(self.words.len().max(index / 64 + 1), 0);
        self.words[index / 64] |= 1 << (index % 64);
    }

    pub fn remove(&mut self, LocalId(index): LocalId) {
        if let Some(word) = self.words.get_mut(index / 64) {
            *word &= !(1 << (index % 64));
        }
        while self.words.pop_if(|word| *word == 0).is_some() {}
    }

    pub fn add_all(&mut self, other: &LocalSet) {
        self.words.resize(self.words.len().max(other.words.len()), 0);
        for (word, other) in self.words.iter_mut().zip(&other.words) {
            *word |= other;
        }
    }
}

/// The unboxed locals that are unassigned, or captured, on some path.
#[derive(Clone, Default)]
pub struct Flow {
    pub unassigned: LocalSet,
    pub captured: LocalSet,
}

impl Flow {
    pub fn merge(&mut self, other: &Flow) {
        self.unassigned.add_all(&other.unassigned);
        self.captured.add_all(&other.captured);
    }
}
