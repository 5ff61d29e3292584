//! `Array`: its elements, and the growth of a vector at either end.

use philia_ir::Type;

use super::Runtime;
use super::errors::Thrown;
use super::layout::Shape;
use super::loans::{ACCESS_OFFSET, Access};
use super::value::{Value, array, buffer};

/// The capacity of a vector's first buffer.
const FIRST_CAPACITY: usize = 8;

/// Numbers that take this many bytes start on a cache line, so that no vector load crosses one.
const LEAST_ALIGNED: usize = 512;
const CACHE_LINE: usize = 64;

/// An `Array`, with what its type says of it.
#[derive(Clone, Copy)]
pub struct Array<'a> {
    runtime: &'a Runtime,
    pub object: Value,
    pub element: &'a Shape,
    pub rank: usize,
}

impl Runtime {
    /// The shape of the elements and the number of dimensions, if this is a concrete `Array` type.
    pub(crate) fn array_type(&self, ty: Type) -> Option<(&Shape, usize)> {
        let layout = self.layouts.array(&self.store, ty)?;
        Some((&layout.element, layout.rank))
    }

    pub(crate) fn array(&self, object: Value) -> Result<Array<'_>, Thrown> {
        match self.array_type(object.ty()) {
            Some((element, rank)) => {
                self.check_access(object, Access::Read)?;
                Ok(Array { runtime: self, object, element, rank })
            }
            None => Err(self.type_error("array", Type::ARRAY, object)),
        }
    }

    pub(crate) fn vector(&self, object: Value) -> Result<Array<'_>, Thrown> {
        let vector = self.array(object)?;
        self.check_access(object, Access::Resize)?;
        if vector.rank == 1 {
            Ok(vector)
        } else {
            Err(self.argument_error("only a vector can be resized"))
        }
    }

    pub(crate) fn new_array(&self, ty: Type, sizes: &[i64]) -> Result<Value, Thrown> {
        let (array, length) = self.array_without_elements(ty, sizes)?;
        array.move_to_new_buffer(0, length)?;
        array.set(array::LENGTH, length);
        Ok(array.object)
    }

    /// An array of length 0 that knows its sizes, and the length that they make.
    fn array_without_elements(
        &self,
        ty: Type,
        sizes: &[i64],
    ) -> Result<(Array<'_>, usize), Thrown> {
        let Some((element, rank)) = self.array_type(ty).filter(|&(_, rank)| rank == sizes.len())
        else {
            return Err(self.type_error("array_new", Type::ARRAY, self.box_type(ty)));
        };
        let product =
            sizes.iter().try_fold(1i64, |all, &size| all.checked_mul(size).filter(|_| size >= 0));
        let fits = |length: &i64| length.checked_mul(element.size.into()).is_some();
        let length =
            product.filter(fits).ok_or_else(|| self.argument_error("invalid Array dimensions"))?;
        let object = self.allocate(ty, array::SIZES + 8 * rank as u32);
        let array = Array { runtime: self, object, element, rank };
        if rank > 1 {
            (array::SIZES..)
                .step_by(8)
                .zip(sizes)
                .for_each(|(at, &size)| array.set(at, size as usize));
        }
        Ok((array, length as usize))
    }
}

impl Array<'_> {
    fn get(self, offset: u32) -> usize {
        // SAFETY: the offsets used here are those of an array of this rank.
        unsafe { self.object.read(offset) }
    }

    fn set(self, offset: u32, word: usize) {
        // SAFETY: as in `get`. The callers keep the length within the buffer.
        unsafe { self.object.write(offset, word) }
    }

    pub fn length(self) -> usize {
        self.get(array::LENGTH)
    }

    /// `dimension` counts from 0.
    pub fn size(self, dimension: usize) -> usize {
        match self.rank {
            rank if dimension >= rank => 1,
            1 => self.length(),
            _ => self.get(array::SIZES + 8 * dimension as u32),
        }
    }

    fn buffer(self) -> Option<Value> {
        // SAFETY: the word is a buffer or null.
        unsafe { Value::from_address(self.get(array::BUFFER)) }
    }

    fn is_read_only(self) -> bool {
        // SAFETY: the byte lies in the header.
        unsafe { self.object.read::<u8>(ACCESS_OFFSET) == Access::Read as u8 }
    }

    pub fn owns_elements(self) -> bool {
        // SAFETY: the byte lies in the header.
        unsafe { self.object.read::<u8>(ACCESS_OFFSET) == Access::Resize as u8 }
    }

    fn stride(self) -> usize {
        self.element.size as usize
    }

    pub(super) fn place(self, index: usize) -> *mut u8 {
        (self.get(array::DATA) + index * self.stride()) as *mut u8
    }

    /// The position from 0 that one linear index, or one index for each dimension, selects.
    pub fn locate(self, indices: &[i64]) -> Option<usize> {
        let within =
            |index: i64, size| usize::try_from(index).ok()?.checked_sub(1).filter(|&at| at < size);
        if let [index] = *indices {
            return within(index, self.length());
        }
        let dimensions = (0..self.rank.max(indices.len())).rev();
        dimensions.into_iter().try_fold(0usize, |outer, dimension| {
            let size = self.size(dimension);
            let index = indices.get(dimension).copied().or((size == 1).then_some(1))?;
            Some(outer.wrapping_mul(size).wrapping_add(within(index, size)?))
        })
    }

    /// `None` if it is unassigned.
    pub fn load(self, index: usize) -> Option<Value> {
        assert!(index < self.length());
        // SAFETY: the element exists.
        unsafe { self.runtime.load(self.element, self.place(index)) }
    }

    pub fn store(self, index: usize, value: Value) -> Result<(), Thrown> {
        assert!(index < self.length());
        self.runtime.expect("arrayset", self.element.ty, value)?;
        self.runtime.check_access(self.object, Access::Write)?;
        let owner = self.buffer().unwrap_or(self.object);
        // SAFETY: the element exists, and the value has its type.
        unsafe { self.runtime.store_in(self.element, owner, self.place(index), value) };
        Ok(())
    }

    /// The positions from 0 of `count` elements from `first` on.
    pub fn range(self, first: i64, count: i64) -> Result<std::ops::Range<usize>, Thrown> {
        self.runtime.checked_range(self.object, self.length(), first, count)
    }

    /// Makes references unassigned, so that they keep nothing alive.
    pub fn clear(self, range: std::ops::Range<usize>) {
        assert!(range.end <= self.length());
        if self.element.first_reference().is_some() && !range.is_empty() {
            // SAFETY: the elements exist, and zeros are an unassigned element.
            unsafe { self.place(range.start).write_bytes(0, range.len() * self.stride()) };
        }
    }

    pub fn copy_from(self, at: i64, source: Array, first: i64, count: i64) -> Result<(), Thrown> {
        if self.element.ty != source.element.ty {
            return Err(self.runtime.argument_error("the arrays have different element types"));
        }
        let (to, from) = (self.range(at, count)?, source.range(first, count)?);
        self.runtime.check_access(self.object, Access::Write)?;
        if !to.is_empty() && self.stride() > 0 {
            // SAFETY: both ranges exist and have one shape.
            unsafe {
                self.place(to.start).copy_from(source.place(from.start), to.len() * self.stride())
            };
            if let Some(buffer) = self.buffer().filter(|_| self.element.first_reference().is_some())
            {
                self.runtime.heap.write_barrier(buffer);
            }
        }
        Ok(())
    }

    /// Lends the elements of a vector of bytes. `access` must not reach them in another way.
    pub fn with_bytes<R>(self, access: impl FnOnce(&mut [u8]) -> R) -> Result<R, Thrown> {
        if self.element.ty != Type::UINT8 {
            return Err(self.runtime.argument_error("the array does not hold bytes"));
        }
        Ok(match self.length() {
            0 => access(&mut []),
            // What is lent for reading is handed on as a copy, which takes any writes.
            length if self.is_read_only() => {
                // SAFETY: the host has lent this many bytes.
                access(&mut unsafe { std::slice::from_raw_parts(self.place(0), length) }.to_vec())
            }
            // SAFETY: the buffer holds this many bytes, and no script runs meanwhile.
            length => access(unsafe { std::slice::from_raw_parts_mut(self.place(0), length) }),
        })
    }

    /// Another array over the same elements.
    pub fn reshape(self, ty: Type, sizes: &[i64]) -> Result<Value, Thrown> {
        self.runtime.check_access(self.object, Access::Resize)?;
        let (new, length) = self.runtime.array_without_elements(ty, sizes)?;
        if new.element.ty != self.element.ty || length != self.length() {
            return Err(self.runtime.argument_error("the new shape does not fit the elements"));
        }
        [array::DATA, array::LENGTH, array::BUFFER]
            .into_iter()
            .for_each(|at| new.set(at, self.get(at)));
        if new.rank == 1 {
            new.set(array::CAPACITY, length);
        }
        Ok(new.object)
    }

    /// Gives the elements a buffer with room for `front` before them and `capacity` from them on.
    fn move_to_new_buffer(self, front: usize, capacity: usize) -> Result<(), Thrown> {
        let runtime = self.runtime;
        let is_aligned = matches!(self.stride(), 1 | 2 | 4 | 8)
            && capacity.saturating_mul(self.stride()) >= LEAST_ALIGNED;
        let slack = if is_aligned { CACHE_LINE / self.stride() } else { 0 };
        let count = front.saturating_add(capacity).saturating_add(slack);
        if count > 0 && self.stride() > 0 {
            let size =
                count.saturating_mul(self.stride()).saturating_add(buffer::ELEMENTS as usize);
            let new = runtime
                .heap
                .allows(size)
                .then(|| runtime.try_allocate(Type::BUFFER, size))
                .flatten()
                .ok_or_else(|| runtime.out_of_memory())?;
            // SAFETY: the new buffer has its two words and room for the elements.
            let data = unsafe {
                new.write(buffer::ELEMENT_TYPE, self.element.ty.index());
                new.write(buffer::CAPACITY, count);
                let data = new.at(buffer::ELEMENTS).add(front * self.stride());
                let data = data.add(if is_aligned { data.align_offset(CACHE_LINE) } else { 0 });
                if self.length() > 0 {
                    data.copy_from_nonoverlapping(self.place(0), self.length() * self.stride());
                }
                data
            };
            self.set(array::DATA, data as usize);
            self.set(array::BUFFER, new.address());
            runtime.heap.write_barrier(self.object);
        }
        if self.rank == 1 {
            self.set(array::CAPACITY, capacity.min(isize::MAX as usize));
        }
        Ok(())
    }

    fn room_in_front(self) -> usize {
        let before = |buffer: Value| self.get(array::DATA) - buffer.at(buffer::ELEMENTS) as usize;
        self.buffer().map_or(0, |buffer| before(buffer) / self.stride())
    }

    /// The length after `count` more elements, or with a negative sign `count` fewer.
    fn changed_length(self, count: i64, sign: i64) -> Result<usize, Thrown> {
        let length =
            (count >= 0).then(|| (self.length() as i64).checked_add(sign * count)).flatten();
        (length.and_then(|length| usize::try_from(length).ok()))
            .ok_or_else(|| self.runtime.argument_error("invalid length for a vector"))
    }

    pub fn reserve(self, capacity: usize) -> Result<(), Thrown> {
        if capacity <= self.get(array::CAPACITY) {
            return Ok(());
        }
        // Room in front is kept for a vector that grows at both ends, but not without bound.
        self.move_to_new_buffer(self.room_in_front().min(self.length() / 2), capacity)
    }

    pub fn grow(self, count: i64) -> Result<(), Thrown> {
        let length = self.changed_length(count, 1)?;
        if length > self.get(array::CAPACITY) {
            self.reserve(length.max(2 * self.length()).max(FIRST_CAPACITY))?;
        }
        self.set(array::LENGTH, length);
        Ok(())
    }

    pub fn grow_front(self, count: i64) -> Result<(), Thrown> {
        let (length, count) = (self.changed_length(count, 1)?, count as usize);
        if count > self.room_in_front() {
            let behind = self.get(array::CAPACITY).min(self.length() + self.length() / 2);
            self.move_to_new_buffer(count.max(self.length()).max(FIRST_CAPACITY), behind)?;
        }
        self.set(array::DATA, self.get(array::DATA) - count * self.stride());
        self.set(array::CAPACITY, self.get(array::CAPACITY) + count);
        self.set(array::LENGTH, length);
        Ok(())
    }

    pub fn shrink(self, count: i64) -> Result<(), Thrown> {
        let length = self.changed_length(count, -1)?;
        self.clear(length..self.length());
        self.set(array::LENGTH, length);
        Ok(())
    }

    pub fn shrink_front(self, count: i64) -> Result<(), Thrown> {
        let (length, count) = (self.changed_length(count, -1)?, count as usize);
        self.clear(0..count);
        self.set(array::DATA, self.place(count) as usize);
        self.set(array::CAPACITY, self.get(array::CAPACITY) - count);
        self.set(array::LENGTH, length);
        Ok(())
    }
}
