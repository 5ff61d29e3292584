//! Compares what a back end emits with what an independent decoder reads, over all registers.
//!
//! A pattern lists instructions with `;` between them, and slow paths after `|`. `%x2` is the
//! register of slot 2 under the name that the letter `x` gives it, and `_` is any one word.

use regalloc2::{Allocation, SpillSlot};

use super::*;
use crate::machine::emit::{Emitter, Encode};
use crate::machine::kernel::VectorOp;
use crate::machine::selected::{Selected, Slot};
use crate::machine::target::Decoded;

pub const SLOTS: [Slot; 5] = [Slot(0), Slot(1), Slot(2), Slot(3), Slot(4)];

/// No class has more registers.
const ROUNDS: usize = 32;

pub struct Checker<T: Encode> {
    target: T,
    code: Selected<T>,
    layout: Layout,
    stubs: Stubs,
    name: fn(char, u8) -> String,
    faults: Vec<String>,
}

impl<T: Encode> Checker<T> {
    pub fn new(target: T, name: fn(char, u8) -> String) -> Self {
        let mut function = reverser(&[]);
        let loops = order::sort_blocks(&mut function);
        let code = select::select(&target, &mut function, &loops, false).unwrap();
        let layout = Layout { order: vec![], blocks: vec![], frame_size: 0, checks_stack: true };
        let stubs = target.stubs(1 << 20).1;
        Checker { target, code, layout, stubs, name, faults: Vec::new() }
    }

    pub fn set_frame_size(&mut self, size: usize) {
        self.layout.frame_size = size;
    }

    pub fn op(&mut self, places: &str, op: T::Op, pattern: &str) {
        self.check(places, |emitter| T::op(emitter, op), pattern);
    }

    /// `slots` gives the places of the result and the operands among four vector registers.
    pub fn vector(&mut self, op: VectorOp, lane: Width, slots: [usize; 4], pattern: &str) {
        let emit = |emitter: &mut Emitter<T>| {
            let mut op = op;
            if let VectorOp::Load { pointer, .. } | VectorOp::Store { pointer, .. } = &mut op {
                *pointer = emitter.register(SLOTS[4]);
            }
            T::vector(emitter, op, lane, emitter.registers(slots.map(|slot| SLOTS[slot])));
        };
        self.check("ffffi", emit, pattern);
    }

    /// `places` has `i` or `f` for each slot in a register, and `s` or `S` for the first spill slot
    /// or the hundredth. The label of block 0 is the start of the code.
    pub fn check(&mut self, places: &str, emit: impl Fn(&mut Emitter<T>), pattern: &str) {
        for round in 0..if places.is_empty() { 1 } else { ROUNDS } {
            let place = |(slot, kind)| {
                let class = match kind {
                    'i' => RegClass::Int,
                    'f' => RegClass::Float,
                    _ => {
                        return Allocation::stack(SpillSlot::new(if kind == 's' { 0 } else { 99 }));
                    }
                };
                let all: Vec<_> = T::CONVENTION
                    .allocatable
                    .into_iter()
                    .filter(|it| it.class() == class)
                    .collect();
                Allocation::reg(all[(round + 3 * slot) % all.len()])
            };
            let places: Vec<_> = places.chars().enumerate().map(place).collect();
            let found = self.text(&places, &emit);
            if !self.matches(&found, pattern, &places) {
                return;
            }
        }
    }

    /// The pattern gives the instructions from `entry` on.
    pub fn stub(&mut self, entry: impl Fn(&Stubs) -> usize, pattern: &str) {
        let (bytes, stubs) = self.target.stubs(0);
        let insts =
            T::disassemble(&bytes).into_iter().skip_while(|it| it.bytes.start < entry(&stubs));
        let named = |inst: Decoded| {
            let target = inst.text.rsplit_once(" 0x").filter(|_| pattern.contains('<'));
            let name = |(rest, at)| Some((rest, stubs.name(usize::from_str_radix(at, 16).ok()?)?));
            target
                .and_then(name)
                .map_or(inst.text.clone(), |(rest, name)| format!("{rest} <{name}>"))
        };
        let found: Vec<_> = insts.take(pattern.split(';').count()).map(named).collect();
        self.matches(&found.join("; "), pattern, &[]);
    }

    fn text(&self, places: &[Allocation], emit: impl Fn(&mut Emitter<T>)) -> String {
        let mut emitter = Emitter::new(&self.target, &self.code, &self.layout, &self.stubs);
        emitter.places = places;
        emitter.asm.bind(emitter.labels[0]);
        emit(&mut emitter);
        let end = emitter.asm.offset();
        T::unreachable(&mut emitter);
        let assembly = emitter.finish().unwrap();
        let text = |inst: Decoded| match assembly.calls.iter().find(|it| it.0 == inst.bytes.end) {
            _ if inst.bytes.start == end => "|".into(),
            Some(&(_, address)) => {
                let mnemonic = inst.text.split(' ').next().unwrap();
                format!("{mnemonic} <{}>", self.stubs.name(address).unwrap_or("function"))
            }
            None => inst.text,
        };
        let insts: Vec<_> =
            T::disassemble(&assembly.bytes[..assembly.pool]).into_iter().map(text).collect();
        insts.join("; ").replace("; |;", " |").trim_end_matches([';', ' ', '|']).into()
    }

    fn matches(&mut self, found: &str, pattern: &str, places: &[Allocation]) -> bool {
        let mut pieces = pattern.split('%');
        let mut wanted = String::from(pieces.next().unwrap());
        for piece in pieces {
            let &[letter, slot, ..] = piece.as_bytes() else { panic!("{pattern}") };
            let register = places[usize::from(slot - b'0')].as_reg().unwrap();
            wanted += &((self.name)(letter.into(), register.hw_enc() as u8) + &piece[2..]);
        }
        let (ours, theirs) = (words(&wanted), words(found));
        let is_same =
            ours.len() == theirs.len() && ours.iter().zip(&theirs).all(|(a, b)| a == "_" || a == b);
        if !is_same {
            self.faults.push(format!("wanted {wanted}\n found {found}"));
        }
        is_same
    }
}

/// It reports every form that is wrong, and not only the first.
impl<T: Encode> Drop for Checker<T> {
    fn drop(&mut self) {
        assert!(self.faults.is_empty() || std::thread::panicking(), "{}", self.faults.join("\n"));
    }
}

/// Words and marks, with each number in decimal.
fn words(text: &str) -> Vec<String> {
    let is_mark = |letter: char| !letter.is_alphanumeric() && letter != '_';
    let pieces = text.split_inclusive(is_mark).flat_map(|piece| {
        let word = piece.trim_end_matches(is_mark);
        [word, &piece[word.len()..]]
    });
    let decimal = |word: &str| match word.strip_prefix("0x").map(|it| u64::from_str_radix(it, 16)) {
        Some(Ok(number)) => number.to_string(),
        _ => word.into(),
    };
    pieces.filter(|word| !["", "#"].contains(&word.trim())).map(decimal).collect()
}
