//! Hands out the memory for code, and takes it back.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::ops::Range;
use std::sync::Arc;

use dynasmrt::cache_control;

use super::executable::Executable;
use super::mapping::Mapping;
use super::target::CODE_ALIGNMENT;

pub struct CodeMemory {
    executable: Executable,
    gaps: RefCell<Gaps>,
}

impl CodeMemory {
    pub fn new(size: usize, is_profiled: bool) -> io::Result<CodeMemory> {
        let executable = Executable::new(size, is_profiled)?;
        let mut gaps = Gaps::default();
        gaps.insert(executable.mapping.start()..executable.mapping.end());
        Ok(CodeMemory { executable, gaps: RefCell::new(gaps) })
    }

    /// Where the first allocation lies.
    pub fn start(&self) -> usize {
        self.executable.mapping.start()
    }

    pub fn keep_mapped(&self) -> Arc<Mapping> {
        self.executable.mapping.clone()
    }

    /// Takes the smallest gap that fits, which spares the untouched pages at the end.
    pub fn allocate(&self, size: usize) -> Option<Range<usize>> {
        let size = size.next_multiple_of(CODE_ALIGNMENT);
        let mut gaps = self.gaps.borrow_mut();
        let &(room, start) = gaps.by_size.range((size, 0)..).next()?;
        gaps.remove(start..start + room);
        if room > size {
            gaps.insert(start + size..start + room);
        }
        Some(start..start + size)
    }

    pub fn free(&self, mut range: Range<usize>) {
        assert!(self.holds(&range), "the code belongs to another machine");
        let mut gaps = self.gaps.borrow_mut();
        if let Some((&start, &end)) = gaps.ends.range(..range.start).next_back()
            && end == range.start
        {
            gaps.remove(start..end);
            range.start = start;
        }
        if let Some(&end) = gaps.ends.get(&range.end) {
            gaps.remove(range.end..end);
            range.end = end;
        }
        gaps.insert(range);
    }

    pub fn read<const SIZE: usize>(&self, address: usize) -> [u8; SIZE] {
        assert!(self.holds(&(address..address + SIZE)), "the address is not in the code");
        // SAFETY: the range is mapped and readable, and only this thread writes to it.
        unsafe { (address as *const [u8; SIZE]).read() }
    }

    /// Puts `bytes` where they will run at `address`.
    pub fn write(&self, address: usize, bytes: &[u8]) {
        assert!(self.holds(&(address..address + bytes.len())), "the address is not in the code");
        // SAFETY: the range lies in the mapping, and no reference into that is held.
        let written = unsafe {
            self.executable.write(address, bytes);
            std::slice::from_raw_parts(address as *const u8, bytes.len())
        };
        cache_control::synchronize_icache(written);
        cache_control::prepare_for_execution(written);
    }

    fn holds(&self, range: &Range<usize>) -> bool {
        self.start() <= range.start && range.end <= self.executable.mapping.end()
    }
}

/// The free ranges, no two of them adjacent.
#[derive(Default)]
struct Gaps {
    /// The end of each, by its start.
    ends: BTreeMap<usize, usize>,
    /// The size and start of each.
    by_size: BTreeSet<(usize, usize)>,
}

impl Gaps {
    fn insert(&mut self, gap: Range<usize>) {
        self.ends.insert(gap.start, gap.end);
        self.by_size.insert((gap.len(), gap.start));
    }

    fn remove(&mut self, gap: Range<usize>) {
        self.ends.remove(&gap.start);
        self.by_size.remove(&(gap.len(), gap.start));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_serve_again() {
        let memory = CodeMemory::new(4096, false).unwrap();
        let [a, b, c, _rest] = [1000, 1024, 1024, 1024].map(|size| memory.allocate(size).unwrap());
        assert_eq!(memory.allocate(1), None);
        let whole = a.start..c.end;
        memory.free(a);
        memory.free(c);
        assert_eq!(memory.allocate(2048), None);
        memory.free(b);
        assert_eq!(memory.allocate(3072), Some(whole));
    }
}
