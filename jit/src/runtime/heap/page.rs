//! A page: cells of one size, with a mark bit for each.

use std::ptr::NonNull;

pub const PAGE_SIZE: usize = 32 * 1024;

/// One mark bit for each word, so that marking needs no division.
const MARK_WORDS: usize = PAGE_SIZE / 8 / 64;

const FIRST_CELL: usize = size_of::<Header>().next_multiple_of(64);

#[repr(C)]
struct Header {
    /// 0 while the page is free.
    cell_size: usize,
    /// Every cell between these offsets has been an object since the last collection. Elsewhere
    /// only the marked ones are.
    floor: usize,
    frontier: usize,
    marked: usize,
    marks: [u64; MARK_WORDS],
}

/// A page that the heap owns. The heap belongs to one thread, and no reference to a header
/// outlives a method, which is why the accesses here are sound.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Page(NonNull<Header>);

impl Page {
    /// # Safety
    /// `address` lies in one of the heap's chunks, whose page headers start out zero.
    pub unsafe fn containing(address: usize) -> Page {
        // SAFETY: chunks are aligned to pages, and none is at address zero.
        Page(unsafe { NonNull::new_unchecked((address & !(PAGE_SIZE - 1)) as *mut Header) })
    }

    fn with<R>(self, access: impl FnOnce(&mut Header) -> R) -> R {
        // SAFETY: see the type's comment.
        access(unsafe { &mut *self.0.as_ptr() })
    }

    fn address(self) -> usize {
        self.0.as_ptr() as usize
    }

    pub fn cell_size(self) -> usize {
        self.with(|header| header.cell_size)
    }

    /// Gives an unmarked page to cells of this size, or with 0 to none.
    pub fn assign(self, cell_size: usize) {
        self.with(|header| (header.cell_size, header.floor, header.frontier) = (cell_size, 0, 0));
    }

    /// Lets allocation go on after a collection, leaving the cells that it freed unused.
    pub fn raise_floor(self) {
        self.with(|header| header.floor = header.frontier);
    }

    pub fn marked_bytes(self) -> usize {
        self.with(|header| header.marked * header.cell_size)
    }

    pub fn clear_marks(self) {
        self.with(|header| (header.marks, header.marked) = ([0; MARK_WORDS], 0));
    }

    pub fn is_marked(self, cell: usize) -> bool {
        self.with(|header| header.is_marked(cell - self.address()))
    }

    /// Says whether the cell was unmarked.
    pub fn mark(self, cell: usize) -> bool {
        let word = (cell - self.address()) / 8;
        self.with(|header| {
            let (marks, bit) = (&mut header.marks[word / 64], 1 << (word % 64));
            let is_new = *marks & bit == 0;
            *marks |= bit;
            header.marked += usize::from(is_new);
            is_new
        })
    }

    /// Hands out the next stretch of unmarked cells, up to `most`, as a range of addresses.
    pub fn take_run(self, most: usize) -> Option<std::ops::Range<usize>> {
        self.with(|header| {
            let size = header.cell_size;
            let end = FIRST_CELL + (PAGE_SIZE - FIRST_CELL) / size * size;
            let mut start = header.frontier.max(FIRST_CELL);
            while start < end && header.is_marked(start) {
                start += size;
            }
            let last = end.min(start + most.min(PAGE_SIZE) * size);
            header.frontier = if start < end { header.next_mark(start).min(last) } else { end };
            (start < end).then(|| self.address() + start..self.address() + header.frontier)
        })
    }

    /// Takes back the cells from `address` on.
    pub fn give_back(self, address: usize) {
        self.with(|header| header.frontier = address - self.address());
    }

    /// The object that `address` points into, if there is one.
    pub fn object_at(self, address: usize) -> Option<usize> {
        self.with(|header| {
            let within = (address - self.address()).checked_sub(FIRST_CELL)?;
            let start = FIRST_CELL + within - within.checked_rem(header.cell_size)?;
            let is_object =
                (header.floor..header.frontier).contains(&start) || header.is_marked(start);
            is_object.then(|| self.address() + start)
        })
    }

    pub fn for_each_object(self, mut visit: impl FnMut(usize)) {
        self.with(|header| {
            let young = (header.floor.max(FIRST_CELL)..header.frontier).step_by(header.cell_size);
            young.filter(|&at| !header.is_marked(at)).for_each(|at| visit(self.address() + at));
            for (word, mut marks) in header.marks.into_iter().enumerate() {
                while marks != 0 {
                    visit(self.address() + (word * 64 + marks.trailing_zeros() as usize) * 8);
                    marks &= marks - 1;
                }
            }
        })
    }
}

impl Header {
    fn is_marked(&self, offset: usize) -> bool {
        self.marks[offset / 8 / 64] >> (offset / 8 % 64) & 1 != 0
    }

    fn next_mark(&self, offset: usize) -> usize {
        let (first, skipped) = (offset / 8 / 64, offset / 8 % 64);
        let rest = self.marks.iter().copied().enumerate().skip(first + 1);
        let mut words = [(first, self.marks[first] >> skipped << skipped)].into_iter().chain(rest);
        let found = words.find(|&(_, marks)| marks != 0);
        found.map_or(PAGE_SIZE, |(word, marks)| (word * 64 + marks.trailing_zeros() as usize) * 8)
    }
}
