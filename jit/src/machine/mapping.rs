//! Address space from the operating system, which commits a page when it is first touched.

use std::io;
use std::os::fd::RawFd;

use libc::c_int;

#[derive(Debug)]
pub struct Mapping {
    start: usize,
    size: usize,
}

impl Mapping {
    /// Maps `file`, or with `MAP_ANONYMOUS` and a file of -1, zeros.
    pub fn new(size: usize, protection: c_int, flags: c_int, file: RawFd) -> io::Result<Mapping> {
        // SAFETY: the system chooses the address, so no memory in use is affected.
        let start = unsafe { libc::mmap(std::ptr::null_mut(), size, protection, flags, file, 0) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        Ok(Mapping { start: start as usize, size })
    }

    /// The pages of a shared mapping at another address, with another protection.
    #[cfg(target_os = "linux")]
    pub fn alias(&self, protection: c_int) -> io::Result<Mapping> {
        // SAFETY: with an old size of zero nothing is unmapped, and the system chooses the address.
        let start = unsafe { libc::mremap(self.start as _, 0, self.size, libc::MREMAP_MAYMOVE) };
        if start == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let alias = Mapping { start: start as usize, size: self.size };
        // SAFETY: the range is the new mapping, which nothing uses yet.
        match unsafe { libc::mprotect(start, self.size, protection) } {
            0 => Ok(alias),
            _ => Err(io::Error::last_os_error()),
        }
    }

    pub fn start(&self) -> usize {
        self.start
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.start + self.size
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this value owns the range.
        unsafe { libc::munmap(self.start as *mut libc::c_void, self.size) };
    }
}
