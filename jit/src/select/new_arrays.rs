//! New arrays. A short vector of a known length is allocated in line.

use philia_ir::{Operand, Type};

use super::Selector;
use super::builder::{Part, Parts};
use crate::machine::ir::Scalar;
use crate::runtime::entries;
use crate::runtime::layout::{Leaf, Shape};
use crate::runtime::value::{HEADER_SIZE, array, buffer};

/// The most bytes of elements that are zeroed in line.
const MAX_INLINE_SIZE: u64 = 128;

impl Selector<'_> {
    pub(super) fn new_array(&mut self, ty: Type, sizes: &[Operand]) -> Option<Parts> {
        let (element, _) = self.runtime.array_type(ty).filter(|&(_, rank)| rank == sizes.len())?;
        let sizes: Parts = sizes.iter().map(|&size| self.scalar(size)).collect();
        let array = match sizes[..] {
            [Part::Imm(length)]
                if length.saturating_mul(element.size.max(1).into()) <= MAX_INLINE_SIZE =>
            {
                Parts::from_slice(&[self.short_vector(ty, element, length)])
            }
            _ => {
                let sizes = sizes.into_iter().map(|size| self.out.integer(size)).collect();
                self.call_rust(entries::new_array, ty.index(), sizes, self.boxed(ty), false)
            }
        };
        Some(self.give(array, self.boxed(ty)))
    }

    fn short_vector(&mut self, ty: Type, element: &Shape, length: u64) -> Part {
        let (size, length) = (length as u32 * element.size, Part::Imm(length));
        let (mut data, mut buffer) = (Part::Imm(0), Part::Imm(0));
        if size > 0 {
            let element_type = Part::Imm(element.ty.index() as u64);
            let mut words = vec![(buffer::ELEMENT_TYPE, element_type), (buffer::CAPACITY, length)];
            words.extend((0..size).step_by(8).map(|at| (buffer::ELEMENTS + at, Part::Imm(0))));
            buffer = self.object_of_words(Type::BUFFER, &words);
            let first = self.out.address(buffer, buffer::ELEMENTS);
            data = self.out.address_of(first);
        }
        let words = [
            (array::DATA, data),
            (array::LENGTH, length),
            (array::BUFFER, buffer),
            (array::CAPACITY, length),
        ];
        self.object_of_words(ty, &words)
    }

    /// `words` has each word after the header, by its offset.
    fn object_of_words(&mut self, ty: Type, words: &[(u32, Part)]) -> Part {
        let leaf = |offset| Leaf { scalar: Scalar::I64, is_reference: false, offset };
        let (leaves, parts): (Vec<_>, Vec<_>) =
            words.iter().map(|&(offset, part)| (leaf(offset - HEADER_SIZE), part)).unzip();
        self.allocate(ty, 8 * words.len() as u32, &leaves, &parts).expect("it is small")
    }
}
