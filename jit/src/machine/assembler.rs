//! The part of an assembler that no instruction set affects: labels, and the constants that lie
//! after the code. Each back end adds its instructions to this type.

use dynasmrt::{DynamicLabel, DynasmApi, DynasmLabelApi, VecAssembler};
use hashbrown::HashMap;

use super::emit::Encode;
use super::target::Stubs;

pub type Label = DynamicLabel;

pub struct Assembler<T: Encode> {
    pub buffer: VecAssembler<T::Relocation>,
    /// The size that the code and its constants are taken to stay within, and so the farthest that
    /// a label may be. It is one of [`Encode::REACHES`].
    pub reach: usize,
    /// The constants, each with its size and alignment, which is 8 or 16.
    pool: HashMap<(usize, u64), Label>,
    /// Each jump table, and its targets.
    tables: Vec<(Label, Vec<Label>)>,
}

impl<T: Encode> Assembler<T> {
    pub fn new(capacity: usize) -> Self {
        let labels = capacity / 16;
        let buffer = VecAssembler::new_with_capacity(0, capacity, 0, 0, labels, 0, labels);
        Assembler { buffer, reach: T::REACHES[0], pool: HashMap::new(), tables: Vec::new() }
    }

    /// The code and its constants, and the offset where those begin. `None` if that passes `reach`.
    pub fn finish(mut self) -> Option<(Vec<u8>, usize)> {
        let end = self.offset();
        let mut pool: Vec<_> = self.pool.drain().collect();
        pool.sort_unstable_by_key(|&(constant, _)| std::cmp::Reverse(constant));
        for ((size, bits), label) in pool {
            self.buffer.align(size, T::PADDING);
            self.bind(label);
            self.buffer.extend(&u128::from(bits).to_le_bytes()[..size]);
        }
        for (label, targets) in std::mem::take(&mut self.tables) {
            self.buffer.align(4, T::PADDING);
            self.bind(label);
            let start = self.offset();
            for target in targets {
                let target = self.offset_of(target).expect("every block is emitted");
                self.buffer.push_i32(target.wrapping_sub(start) as i32);
            }
        }
        (self.offset() < self.reach)
            .then(|| (self.buffer.finalize().expect("every label is bound and in reach"), end))
    }

    /// The shared code, and where each stub lies once that is at `address`.
    pub fn finish_stubs(self, address: usize, labels: Stubs<Label>) -> (Vec<u8>, Stubs) {
        let at = |label| address + self.offset_of(label).expect("each stub binds its label");
        let stubs = Stubs {
            enter: at(labels.enter),
            enter_return: at(labels.enter_return),
            enter_landing_pad: at(labels.enter_landing_pad),
            switch: at(labels.switch),
            poll: at(labels.poll),
            refill: at(labels.refill),
            remember: at(labels.remember),
            resolve: at(labels.resolve),
            resolve_tail: at(labels.resolve_tail),
            unwind: at(labels.unwind),
            trap: at(labels.trap),
            save: at(labels.save),
            restore: at(labels.restore),
        };
        (self.finish().expect("the stubs are small").0, stubs)
    }

    pub fn offset(&self) -> usize {
        self.buffer.offset().0
    }

    pub fn label(&mut self) -> Label {
        self.buffer.new_dynamic_label()
    }

    pub fn bind(&mut self, label: Label) {
        self.buffer.dynamic_label(label);
    }

    /// A label that is bound to this place.
    pub fn here(&mut self) -> Label {
        let label = self.label();
        self.bind(label);
        label
    }

    pub fn offset_of(&self, label: Label) -> Option<usize> {
        self.buffer.labels().resolve_dynamic(label).ok().map(|offset| offset.0)
    }

    /// The place of a table of 32-bit distances, from its start to each target.
    pub fn table(&mut self, targets: Vec<Label>) -> Label {
        let label = self.label();
        self.tables.push((label, targets));
        label
    }

    /// The place of a constant, extended with zeros to `size` bytes and aligned to as many.
    pub fn pooled(&mut self, size: usize, bits: u64) -> Label {
        *self.pool.entry((size, bits)).or_insert_with(|| self.buffer.new_dynamic_label())
    }
}
