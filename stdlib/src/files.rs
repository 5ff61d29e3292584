//! The file system. A native that can fail gives a status: a result of zero or more, or the
//! system's error number negated, from which the library makes the exception that Julia throws.

use philia_ir::Type;
use philia_jit::{Call, Native, Reply};
use std::ffi::OsStr;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs, io};

const INT: Type = Type::INT64;
const STRING: Type = Type::STRING;
const PATH: &[Type] = &[STRING];
const TWO_PATHS: &[Type] = &[STRING, STRING];

pub(crate) const NATIVES: &[Native] = &[
    Native::new("file_mode", &[STRING, Type::BOOL], INT, |call| {
        let path = path_argument(call, 0);
        let metadata = if call.bool(1) { path.metadata() } else { path.symlink_metadata() };
        Ok(metadata.map_or(0, |file| i64::from(file.mode())).into())
    }),
    Native::new("file_size", PATH, INT, |call| {
        Ok(path_argument(call, 0).metadata().map_or(0, |file| file.len() as i64).into())
    }),
    Native::new("file_time", PATH, Type::FLOAT64, |call| {
        let seconds = |file: fs::Metadata| file.mtime() as f64 + file.mtime_nsec() as f64 * 1e-9;
        Ok(path_argument(call, 0).metadata().map_or(0.0, seconds).into())
    }),
    Native::new("touch_file", PATH, INT, |call| {
        let file = fs::File::options().append(true).create(true).open(path_argument(call, 0));
        Ok(done(file.and_then(|file| file.set_modified(SystemTime::now()))))
    }),
    Native::new("make_directory", &[STRING, INT], INT, |call| {
        Ok(done(fs::DirBuilder::new().mode(call.int(1) as u32).create(path_argument(call, 0))))
    }),
    Native::new("remove_file", PATH, INT, |call| Ok(done(fs::remove_file(path_argument(call, 0))))),
    Native::new("remove_directory", PATH, INT, |call| {
        Ok(done(fs::remove_dir(path_argument(call, 0))))
    }),
    Native::new("copy_file", TWO_PATHS, INT, |call| {
        Ok(status(fs::copy(path_argument(call, 0), path_argument(call, 1))))
    }),
    Native::new("rename_file", TWO_PATHS, INT, |call| {
        Ok(done(fs::rename(path_argument(call, 0), path_argument(call, 1))))
    }),
    Native::new("change_directory", PATH, INT, |call| {
        Ok(done(env::set_current_dir(path_argument(call, 0))))
    }),
    Native::new("list_directory", PATH, STRING, |call| {
        Ok(text(list_directory(path_argument(call, 0))))
    }),
    Native::new("real_path", PATH, STRING, |call| {
        Ok(text(path_argument(call, 0).canonicalize().map(path_bytes)))
    }),
    Native::new("current_directory", &[], STRING, |_| Ok(text(env::current_dir().map(path_bytes)))),
    Native::new("delete_at_end", PATH, Type::NOTHING, |call| {
        call.state::<Temporaries>().0.push(path_argument(call, 0).to_owned());
        Ok(().into())
    }),
    Native::reading("system_message", &[INT], STRING, |call| {
        let message = io::Error::from_raw_os_error(call.int(0) as i32).to_string();
        Ok(message.split(" (os error").next().unwrap_or_default().into())
    }),
];

/// `EINVAL`, for an error that did not come from the system.
const INVALID_ARGUMENT: i32 = 22;

/// Temporary files and directories, which last as long as the engine.
#[derive(Default)]
struct Temporaries(Vec<PathBuf>);

impl Drop for Temporaries {
    fn drop(&mut self) {
        for path in &self.0 {
            // The program may never have made it, or have removed it itself.
            let _ = fs::remove_file(path).or_else(|_| fs::remove_dir_all(path));
        }
    }
}

pub(crate) fn path_argument<'a>(call: &'a Call, position: usize) -> &'a Path {
    Path::new(OsStr::from_bytes(call.string(position)))
}

pub(crate) fn error_number(error: &io::Error) -> i64 {
    error.raw_os_error().unwrap_or(INVALID_ARGUMENT).into()
}

pub(crate) fn status(result: io::Result<u64>) -> Reply {
    result.map_or_else(|error| -error_number(&error), |value| value as i64).into()
}

fn done(result: io::Result<()>) -> Reply {
    status(result.map(|()| 0))
}

/// The text, or a zero byte, with which no path starts, and then the error number.
fn text(result: io::Result<Vec<u8>>) -> Reply {
    result.unwrap_or_else(|error| format!("\0{}", error_number(&error)).into_bytes()).into()
}

fn path_bytes(path: PathBuf) -> Vec<u8> {
    path.into_os_string().into_vec()
}

/// The names in a directory, with a slash between them.
fn list_directory(path: &Path) -> io::Result<Vec<u8>> {
    let names = path.read_dir()?.map(|entry| Ok(entry?.file_name().into_vec()));
    Ok(names.collect::<io::Result<Vec<_>>>()?.join(&b'/'))
}
