//! Memory for code, which is never writable and executable through one mapping.
//!
//! One file in memory is mapped twice, so that installing or patching code takes no system call.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io;
use std::ops::Range;
use std::os::fd::AsRawFd;
use std::sync::Arc;

use libc::{MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE};

use super::mapping::Mapping;
use super::target::CODE_ALIGNMENT;

pub struct CodeMemory {
    executable: Arc<Mapping>,
    writable: Mapping,
    gaps: RefCell<Gaps>,
}

impl CodeMemory {
    pub fn new(size: usize) -> io::Result<CodeMemory> {
        let file = file_in_memory()?;
        file.set_len(size as u64)?;
        let map = |protection| Mapping::new(size, protection, MAP_SHARED, file.as_raw_fd());
        let executable = Arc::new(map(PROT_READ | PROT_EXEC)?);
        let writable = map(PROT_READ | PROT_WRITE)?;
        let mut gaps = Gaps::default();
        gaps.insert(executable.start()..executable.end());
        Ok(CodeMemory { executable, writable, gaps: RefCell::new(gaps) })
    }

    /// Where the first allocation lies.
    pub fn start(&self) -> usize {
        self.executable.start()
    }

    pub fn keep_mapped(&self) -> Arc<Mapping> {
        self.executable.clone()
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
        let alias = self.writable.start() + (address - self.start());
        // SAFETY: the range lies in both mappings, and no reference into either is held.
        let written = unsafe {
            std::ptr::copy_nonoverlapping(bytes.as_ptr(), alias as *mut u8, bytes.len());
            std::slice::from_raw_parts(address as *const u8, bytes.len())
        };
        dynasmrt::cache_control::synchronize_icache(written);
    }

    fn holds(&self, range: &Range<usize>) -> bool {
        self.start() <= range.start && range.end <= self.executable.end()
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

#[cfg(target_os = "linux")]
fn file_in_memory() -> io::Result<File> {
    use std::os::fd::FromRawFd;

    // SAFETY: the name is a C string.
    match unsafe { libc::memfd_create(c"philia-code".as_ptr(), libc::MFD_CLOEXEC) } {
        -1 => Err(io::Error::last_os_error()),
        // SAFETY: the descriptor is new, so nothing else owns it.
        descriptor => Ok(unsafe { File::from_raw_fd(descriptor) }),
    }
}

#[cfg(not(target_os = "linux"))]
fn file_in_memory() -> io::Result<File> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "Philia runs compiled code on Linux only"))
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn freed_neighbours_join_and_serve_again() {
        let memory = CodeMemory::new(4096).unwrap();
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
