//! The standard streams and open files of one engine, which the library names by handle.
//!
//! Standard output is flushed before anything that could show the delay: a write to standard
//! error, a wait for standard input, and the program's end.

use crate::files::{error_number, path_argument, status};
use crate::screen::Input;
use crate::utf8::counted_bytes;
use hashbrown::HashMap;
use philia_ir::Type;
use philia_jit::{Call, Native, Reply, Thrown};
use std::fs::{File, OpenOptions};
use std::io::{self, BufRead, BufReader, BufWriter, IsTerminal, Read, Seek, SeekFrom, Write};

const INT: Type = Type::INT64;
const BOOL: Type = Type::BOOL;
const HANDLE: &[Type] = &[INT];

pub(crate) const NATIVES: &[Native] = &[
    Native::new("write_text", &[INT, Type::STRING, INT, INT], INT, write_text),
    Native::new("read_text", &[INT, INT], Type::STRING, |call| {
        read_in_pieces(call, call.bits(1), None)
    }),
    Native::new("read_through", &[INT, Type::UINT8], Type::STRING, |call| {
        read_in_pieces(call, u64::MAX, Some(call.bits(1) as u8))
    }),
    Native::new("peek_byte", HANDLE, INT, |call| {
        reading(call, |input| next_byte(input, 0)).map(Reply::from)
    }),
    Native::new("read_byte", HANDLE, INT, |call| {
        reading(call, |input| next_byte(input, 1)).map(Reply::from)
    }),
    Native::new("open_file", &[Type::STRING, BOOL, BOOL, BOOL, BOOL, BOOL], INT, open_file),
    Native::new("flush_stream", HANDLE, INT, |call| {
        let flushed = call.state::<Streams>().flush(call.int(0));
        finish_writing(call, flushed.map(|()| 0))
    }),
    Native::new("close_stream", HANDLE, INT, |call| {
        Ok(status(call.state::<Streams>().close(call.int(0)).map(|()| 0)))
    }),
    Native::new("stream_position", HANDLE, INT, |call| {
        Ok(with_file(call, |file| file.flush().and_then(|()| file.reader.stream_position())))
    }),
    Native::new("seek_stream", &[INT, INT], INT, |call| {
        Ok(with_file(call, |file| file.seek(SeekFrom::Start(call.bits(1)))))
    }),
    Native::new("seek_end", HANDLE, INT, |call| {
        Ok(with_file(call, |file| file.seek(SeekFrom::End(0))))
    }),
    Native::new("is_open", HANDLE, BOOL, |call| Ok((access(call) != (false, false)).into())),
    Native::new("is_readable", HANDLE, BOOL, |call| Ok(access(call).0.into())),
    Native::new("is_writable", HANDLE, BOOL, |call| Ok(access(call).1.into())),
    Native::new("redirect_stream", &[INT, INT], INT, redirect_stream),
];

const STDIN: i64 = 0;
const STDOUT: i64 = 1;
const STDERR: i64 = 2;
/// Reads as empty, and discards what is written.
const NULL: i64 = -1;

/// A pipe's capacity on Linux, so that one write can fill it.
const BUFFER_BYTES: usize = 64 << 10;

pub(crate) struct Streams {
    input: Option<BufReader<Input>>,
    pub(crate) is_interactive: bool,
    output: BufWriter<Box<dyn Write + Send>>,
    error_output: Box<dyn Write + Send>,
    is_input_denied: bool,
    flushes_each_write: bool,
    /// The handle that each standard stream stands for at present.
    targets: [i64; 3],
    files: HashMap<i64, OpenFile>,
    /// Handles are not reused, so that a closed stream stays closed.
    last_handle: i64,
}

impl Default for Streams {
    fn default() -> Self {
        Streams {
            input: None,
            is_interactive: false,
            output: BufWriter::with_capacity(BUFFER_BYTES, Box::new(io::stdout())),
            error_output: Box::new(io::stderr()),
            is_input_denied: false,
            flushes_each_write: io::stdout().is_terminal(),
            targets: [STDIN, STDOUT, STDERR],
            files: HashMap::new(),
            last_handle: STDERR,
        }
    }
}

impl Streams {
    pub(crate) fn set_output(&mut self, output: Box<dyn Write + Send>) {
        self.output = BufWriter::with_capacity(BUFFER_BYTES, output);
        self.flushes_each_write = false;
    }

    pub(crate) fn set_error_output(&mut self, output: Box<dyn Write + Send>) {
        self.error_output = output;
    }

    pub(crate) fn deny_input(&mut self) {
        self.is_input_denied = true;
    }

    /// Flushes every stream, even after one has failed, and gives the first failure.
    pub(crate) fn flush_all(&mut self) -> io::Result<()> {
        let flushed = self.output.flush().inspect_err(|_| self.discard_output());
        let flushed = flushed.and(self.error_output.flush());
        self.files.values_mut().map(OpenFile::flush).fold(flushed, Result::and)
    }

    /// What one run could not write must not fail the next.
    fn discard_output(&mut self) {
        let output = std::mem::replace(&mut self.output, BufWriter::new(Box::new(io::sink())));
        self.output = BufWriter::with_capacity(BUFFER_BYTES, output.into_parts().0);
    }

    pub(crate) fn write_output(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(STDOUT, bytes)
    }

    /// Writes to standard error, after what is waiting for standard output.
    pub(crate) fn write_error(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.write(STDERR, bytes)
    }

    pub(crate) fn target(&self, handle: i64) -> i64 {
        *self.targets.get(handle as usize).unwrap_or(&handle)
    }

    fn write(&mut self, handle: i64, bytes: &[u8]) -> io::Result<()> {
        match self.target(handle) {
            NULL => Ok(()),
            STDOUT => {
                self.output.write_all(bytes)?;
                if self.flushes_each_write { self.output.flush() } else { Ok(()) }
            }
            STDERR => self.output.flush().and_then(|()| self.error_output.write_all(bytes)),
            // As in Julia, writing to a closed file does nothing.
            file => self.files.get_mut(&file).map_or(Ok(()), |file| file.write(bytes)),
        }
    }

    fn flush(&mut self, handle: i64) -> io::Result<()> {
        match self.target(handle) {
            STDOUT => self.output.flush(),
            file => self.files.get_mut(&file).map_or(Ok(()), OpenFile::flush),
        }
    }

    fn close(&mut self, handle: i64) -> io::Result<()> {
        let flushed = self.flush(handle);
        match self.targets.get_mut(handle as usize) {
            Some(target) => *target = NULL,
            None => drop(self.files.remove(&handle)),
        }
        flushed
    }

    fn reader(&mut self, handle: i64) -> io::Result<Option<&mut dyn BufRead>> {
        let target = self.target(handle);
        if target == STDIN {
            if self.is_input_denied {
                return Err(io::Error::other("the host has not granted access to standard input"));
            }
            let is_interactive = self.is_interactive;
            let input = self.input.get_or_insert_with(|| BufReader::new(Input { is_interactive }));
            if input.buffer().is_empty() {
                self.output.flush()?;
            }
            return Ok(Some(input));
        }
        let Some(file) = self.files.get_mut(&target).filter(|file| file.readable) else {
            return Ok(None);
        };
        file.flush()?;
        Ok(Some(&mut file.reader))
    }
}

/// A file that is buffered both ways. At most one of the buffers holds anything.
struct OpenFile {
    reader: BufReader<File>,
    unwritten: Vec<u8>,
    readable: bool,
    writable: bool,
}

impl OpenFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.reader.buffer().is_empty() {
            let position = self.reader.stream_position()?;
            self.seek(SeekFrom::Start(position))?;
        }
        self.unwritten.extend_from_slice(bytes);
        if self.unwritten.len() >= BUFFER_BYTES { self.flush() } else { Ok(()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        let written = self.reader.get_mut().write_all(&self.unwritten);
        self.unwritten.clear();
        written
    }

    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        self.reader.seek(position)
    }
}

/// `(handle, string, first, count)`
fn write_text(call: &Call) -> Result<Reply, Thrown> {
    let bytes = counted_bytes(call, 1)?;
    if call.int(0) > STDERR && access(call) == (true, false) {
        return Err(call.argument_error("write failed, IOStream is not writeable"));
    }
    let written = call.state::<Streams>().write(call.int(0), bytes);
    finish_writing(call, written.map(|()| bytes.len() as i64))
}

/// A closed pipe means that nobody wants more output, so the program ends quietly.
fn finish_writing(call: &Call, result: io::Result<i64>) -> Result<Reply, Thrown> {
    result.map(Reply::from).map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => call.exit(0),
        _ => call.error(&format!("write failed: {error}")),
    })
}

/// Applies `read` to the stream, which is empty if it is closed or not readable.
fn reading<R>(
    call: &Call,
    read: impl FnOnce(&mut dyn BufRead) -> io::Result<R>,
) -> Result<R, Thrown> {
    let result = (call.state::<Streams>().reader(call.int(0)))
        .and_then(|input| read(input.unwrap_or(&mut io::empty())));
    result.map_err(|error| match error.kind() {
        io::ErrorKind::BrokenPipe => call.exit(0),
        _ => call
            .runtime()
            .poll()
            .err()
            .unwrap_or_else(|| call.error(&format!("read failed: {error}"))),
    })
}

/// Reads up to `most` bytes, or through `last`. A stream may be endless, so the limits of the run
/// are checked each time the text has doubled.
fn read_in_pieces(call: &Call, most: u64, last: Option<u8>) -> Result<Reply, Thrown> {
    let mut bytes = Vec::new();
    loop {
        let wanted = (bytes.len().max(BUFFER_BYTES) as u64).min(most - bytes.len() as u64);
        let count = reading(call, |input| match last {
            Some(last) => input.take(wanted).read_until(last, &mut bytes),
            None => input.take(wanted).read_to_end(&mut bytes),
        })?;
        let is_whole = bytes.len() as u64 == most || bytes.last().copied() == last;
        if is_whole || (count as u64) < wanted {
            return Ok(bytes.into());
        }
        call.runtime().require_room(2 * bytes.len())?;
        bytes.reserve_exact(bytes.len());
    }
}

/// The next byte, or -1 at the end. It moves `advance` bytes on.
fn next_byte(input: &mut dyn BufRead, advance: usize) -> io::Result<i64> {
    let Some(&byte) = input.fill_buf()?.first() else { return Ok(-1) };
    input.consume(advance);
    Ok(byte.into())
}

fn with_file(call: &Call, action: impl FnOnce(&mut OpenFile) -> io::Result<u64>) -> Reply {
    let mut streams = call.state::<Streams>();
    let file = streams.files.get_mut(&call.int(0)).ok_or(io::ErrorKind::NotSeekable.into());
    status(file.and_then(action))
}

/// Whether the stream is readable, and whether it is writable.
fn access(call: &Call) -> (bool, bool) {
    let streams = call.state::<Streams>();
    match streams.target(call.int(0)) {
        STDIN => (true, false),
        STDOUT | STDERR => (false, true),
        file => streams.files.get(&file).map_or((false, false), |f| (f.readable, f.writable)),
    }
}

/// `(path, read, write, create, truncate, append)`
fn open_file(call: &Call) -> Result<Reply, Thrown> {
    let [readable, writable, create, truncate, append] = [1, 2, 3, 4, 5].map(|i| call.bool(i));
    let mut options = OpenOptions::new();
    options.read(readable).write(writable).create(create).truncate(truncate);
    let opened = options.open(path_argument(call, 0)).and_then(|mut file| {
        if append && file.metadata()?.is_file() {
            file.seek(SeekFrom::End(0))?;
        }
        Ok(BufReader::new(file))
    });
    let reader = match opened {
        Ok(reader) => reader,
        Err(error) => return Ok((-error_number(&error)).into()),
    };
    let mut streams = call.state::<Streams>();
    streams.last_handle += 1;
    let handle = streams.last_handle;
    streams.files.insert(handle, OpenFile { reader, unwritten: Vec::new(), readable, writable });
    Ok(handle.into())
}

/// `(standard stream, handle)`, giving the handle that the stream stood for.
fn redirect_stream(call: &Call) -> Result<Reply, Thrown> {
    let stream = call.int(0) as usize;
    let previous = (call.state::<Streams>().targets.get_mut(stream))
        .map(|target| std::mem::replace(target, call.int(1)));
    previous.map(Reply::from).ok_or_else(|| call.argument_error("not a standard stream"))
}
