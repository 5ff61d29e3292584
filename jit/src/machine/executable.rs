//! Pages that run as code, and that no thread can both write and execute at one address.
//!
//! Each system's `write` asks that the range lie in `mapping`, and that no reference into it exist.

pub use system::Executable;

/// One file in memory is mapped twice, so that installing code takes no system call.
#[cfg(target_os = "linux")]
mod system {
    use std::cell::Cell;
    use std::fs::File;
    use std::io;
    use std::os::fd::{AsRawFd, FromRawFd};
    use std::sync::Arc;

    use libc::{MAP_FAILED, MAP_FIXED, MAP_SHARED, PROT_EXEC, PROT_READ, PROT_WRITE};

    use crate::machine::mapping::Mapping;

    pub struct Executable {
        pub mapping: Arc<Mapping>,
        writable: Mapping,
        /// Only for [`Executable::map_again`], since a process may hold many engines and few files.
        file: Option<File>,
        /// No address from here on has been written.
        untouched: Cell<usize>,
    }

    impl Executable {
        pub fn new(size: usize, is_profiled: bool) -> io::Result<Executable> {
            // `perf` reads a map only for pages of no file. Emulators cannot map those twice.
            if is_profiled {
                let flags = MAP_SHARED | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
                let writable = Mapping::new(size, PROT_READ | PROT_WRITE, flags, -1)?;
                let mapping = Arc::new(writable.alias(PROT_READ | PROT_EXEC)?);
                return Ok(Executable { mapping, writable, file: None, untouched: Cell::new(0) });
            }
            // SAFETY: the name is a C string.
            let file =
                match unsafe { libc::memfd_create(c"philia-code".as_ptr(), libc::MFD_CLOEXEC) } {
                    -1 => return Err(io::Error::last_os_error()),
                    // SAFETY: the descriptor is new, so nothing else owns it.
                    descriptor => unsafe { File::from_raw_fd(descriptor) },
                };
            file.set_len(size as u64)?;
            let map = |protection| Mapping::new(size, protection, MAP_SHARED, file.as_raw_fd());
            let mapping = Arc::new(map(PROT_READ | PROT_EXEC)?);
            let writable = map(PROT_READ | PROT_WRITE)?;
            let file = cfg!(target_arch = "aarch64").then_some(file);
            Ok(Executable { mapping, writable, file, untouched: Cell::new(0) })
        }

        pub unsafe fn write(&self, address: usize, bytes: &[u8]) {
            let offset = address - self.mapping.start();
            let alias = (self.writable.start() + offset) as *mut u8;
            // SAFETY: the range lies in both mappings, and no reference into either is held.
            unsafe { alias.copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
            let untouched = self.untouched.get();
            self.untouched.set(untouched.max(address + bytes.len()));
            if let Some(file) = self.file.as_ref().filter(|_| address < untouched) {
                self.map_again(file, offset, bytes.len());
            }
        }

        /// qemu before 8.1 ignores the maintenance of caches, and would go on running its
        /// translation of what was overwritten through the other mapping.
        fn map_again(&self, file: &File, offset: usize, size: usize) {
            // SAFETY: it only asks for a number.
            let start = offset - offset % unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
            let (at, size) = ((self.mapping.start() + start) as *mut _, offset + size - start);
            let (protection, flags) = (PROT_READ | PROT_EXEC, MAP_SHARED | MAP_FIXED);
            // SAFETY: it replaces pages of our own mapping with the same pages, in one step.
            let mapped =
                unsafe { libc::mmap(at, size, protection, flags, file.as_raw_fd(), start as _) };
            assert_ne!(mapped, MAP_FAILED, "{}", io::Error::last_os_error());
        }
    }
}

/// Each thread sees `MAP_JIT` pages as either writable or executable, and can switch between them.
#[cfg(all(target_os = "macos", target_arch = "aarch64"))]
mod system {
    use std::io;
    use std::sync::Arc;

    use libc::{MAP_ANONYMOUS, MAP_JIT, MAP_PRIVATE, PROT_EXEC, PROT_READ, PROT_WRITE};

    use crate::machine::mapping::Mapping;

    pub struct Executable {
        pub mapping: Arc<Mapping>,
    }

    impl Executable {
        pub fn new(size: usize, _: bool) -> io::Result<Executable> {
            let flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_JIT;
            let mapping = Mapping::new(size, PROT_READ | PROT_WRITE | PROT_EXEC, flags, -1)?;
            Ok(Executable { mapping: Arc::new(mapping) })
        }

        pub unsafe fn write(&self, address: usize, bytes: &[u8]) {
            // SAFETY: the range lies in the mapping, no reference into that is held, and this
            // thread runs no compiled code between the two switches.
            unsafe {
                libc::pthread_jit_write_protect_np(0);
                (address as *mut u8).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
                libc::pthread_jit_write_protect_np(1);
            }
        }
    }
}

#[cfg(not(any(target_os = "linux", all(target_os = "macos", target_arch = "aarch64"))))]
mod system {
    use std::io;
    use std::sync::Arc;

    use crate::machine::mapping::Mapping;

    pub struct Executable {
        pub mapping: Arc<Mapping>,
    }

    impl Executable {
        pub fn new(_: usize, _: bool) -> io::Result<Executable> {
            let why =
                "Philia has no back end for this system: it runs on Linux and on Apple Silicon";
            Err(io::Error::new(io::ErrorKind::Unsupported, why))
        }

        pub unsafe fn write(&self, _: usize, _: &[u8]) {
            unreachable!("there is no value of this type")
        }
    }
}
