//! The source texts that locations refer to: the library's, and then those that have been run.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use philia_lang::MAX_SOURCE_BYTES;
use philia_stdlib::image;

use crate::error::{Error, ErrorKind};

pub(crate) struct Source {
    pub file: u32,
    pub name: String,
    pub text: String,
}

/// The file number of the methods that a host registers.
pub(crate) const HOST_FILE: u32 = u32::MAX;

/// A source's number serves again once no code refers to it.
#[derive(Default)]
pub(crate) struct Sources {
    slots: Vec<Option<Arc<Source>>>,
    vacant: Vec<usize>,
}

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> Arc<Source> {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(None);
            self.slots.len() - 1
        });
        let file = (image::files().len() + slot) as u32;
        let source = Arc::new(Source { file, name: name.to_owned(), text: text.to_owned() });
        self.slots[slot].insert(source).clone()
    }

    /// `None` for a file of the library.
    pub fn get(&self, file: u32) -> Option<&Arc<Source>> {
        self.slots.get((file as usize).checked_sub(image::files().len())?)?.as_ref()
    }

    pub fn retain(&mut self, is_in_use: impl Fn(u32) -> bool) {
        for (at, slot) in self.slots.iter_mut().enumerate() {
            if slot.take_if(|source| !is_in_use(source.file)).is_some() {
                self.vacant.push(at);
            }
        }
    }

    /// `name:line`
    pub fn place(&self, file: u32, offset: u32) -> String {
        let (name, text) = match self.get(file) {
            Some(source) => (source.name.as_str(), source.text.as_str()),
            None if file == HOST_FILE => return "the host".to_owned(),
            // IR text may name any number.
            None => image::files().get(file as usize).copied().unwrap_or(("unknown", "")),
        };
        format!("{}:{}", shortened(name), philia_lang::report::position(text, offset).line)
    }
}

/// A file's absolute name, and its text.
pub(crate) fn read_file(path: &Path) -> Result<(String, String), Error> {
    let shown = path.to_string_lossy();
    let failed = |error| unreadable(&shown, error);
    let text = read(File::open(path).map_err(failed)?, &shown)?;
    Ok((std::path::absolute(path).map_err(failed)?.to_string_lossy().into_owned(), text))
}

/// Reads no more than the parser would take.
pub(crate) fn read(input: impl Read, name: &str) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let mut bounded = input.take(MAX_SOURCE_BYTES as u64 + 1);
    bounded.read_to_end(&mut bytes).map_err(|error| unreadable(name, error))?;
    if bytes.len() > MAX_SOURCE_BYTES {
        let limit = MAX_SOURCE_BYTES >> 20;
        let message =
            format!("unsupported: {name} is over the limit of {limit} MiB for source text");
        return Err(Error::plain(ErrorKind::Unsupported, message));
    }
    as_text(&bytes, name).map(String::from).map_err(|message| Error::plain(ErrorKind::Io, message))
}

/// The text, or the message that says where it is not UTF-8.
pub(crate) fn as_text<'a>(bytes: &'a [u8], name: &str) -> Result<&'a str, String> {
    str::from_utf8(bytes).map_err(|error| {
        let line = bytes[..error.valid_up_to()].split(|&byte| byte == b'\n').count();
        format!("{name}:{line} is not UTF-8 text: save the source with the encoding UTF-8")
    })
}

fn unreadable(name: &str, error: std::io::Error) -> Error {
    Error::plain(ErrorKind::Io, format!("cannot read {name}: {error}"))
}

/// A file's name from the working directory, if it lies within that.
pub(crate) fn shortened(name: &str) -> &str {
    let here = std::env::current_dir().ok().filter(|here| here.parent().is_some());
    here.and_then(|here| Path::new(name).strip_prefix(here).ok()?.to_str()).unwrap_or(name)
}
