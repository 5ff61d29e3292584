//! What a program knows of its process: its arguments, its environment and the clock.

use philia_ir::Type;
use philia_jit::Native;
use std::hash::{BuildHasher, RandomState};
use std::time::{Duration, Instant, UNIX_EPOCH};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("program_file", &[], Type::STRING, |call| {
        Ok(call.state::<Program>().file.clone().into())
    }),
    Native::new("argument_count", &[], Type::INT64, |call| {
        Ok((call.state::<Program>().arguments.len() as i64).into())
    }),
    Native::new("program_argument", &[Type::INT64], Type::STRING, |call| {
        let position = call.int(0).wrapping_sub(1) as usize;
        let argument = call.state::<Program>().arguments.get(position).cloned();
        argument.map(Into::into).ok_or_else(|| call.argument_error("no such argument"))
    }),
    Native::new("operating_system", &[], Type::STRING, |_| Ok(std::env::consts::OS.into())),
    Native::new("environment", &[], Type::STRING, |_| Ok(environment().into())),
    Native::new("monotonic_nanoseconds", &[], Type::UINT64, |call| {
        Ok((call.state::<Clock>().0.elapsed().as_nanos() as u64).into())
    }),
    Native::new("unix_seconds", &[], Type::FLOAT64, |_| {
        Ok(UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64().into())
    }),
    Native::new("sleep", &[Type::FLOAT64], Type::NOTHING, |call| {
        std::thread::sleep(Duration::try_from_secs_f64(call.float(0)).unwrap_or_default());
        Ok(().into())
    }),
    Native::new("unguessable_bits", &[], Type::UINT64, |_| {
        Ok(RandomState::new().hash_one(()).into())
    }),
];

#[derive(Default)]
pub(crate) struct Program {
    pub(crate) file: Vec<u8>,
    pub(crate) arguments: Vec<Vec<u8>>,
}

struct Clock(Instant);

impl Default for Clock {
    fn default() -> Self {
        Clock(Instant::now())
    }
}

/// Each name and each value, followed by a zero byte.
fn environment() -> Vec<u8> {
    let words = std::env::vars_os().flat_map(|(name, value)| [name, value]);
    words.flat_map(|word| word.into_encoded_bytes().into_iter().chain([0])).collect()
}
