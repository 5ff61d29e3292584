//! Conversions for the types that serde can write and read.

mod reading;
mod writing;

use std::fmt::Display;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Context, FromValue, IntoValue, Value};
use crate::error::Error;

/// Converts a Rust value by its `Serialize` or `Deserialize`. It needs the feature `serde`.
///
/// | Rust | Script |
/// |---|---|
/// | a struct | a named tuple. A script's struct or a dictionary is read too |
/// | a sequence; a map | a `Vector`; a `Dict`. Where the items' types differ, they are `Any` |
/// | a tuple, a tuple struct, an array | a tuple |
/// | a variant without data | a `Symbol`. A string, or a value of an `@enum`, is read too |
/// | a variant with data | `:Name => data` |
/// | a newtype, `Some` | what it holds |
///
/// The rest is as for [`IntoValue`], but a `usize` is a `UInt64`. Reading stops with an error at a
/// depth of 128, so a cycle does no harm.
///
/// ```
/// use philia::{Engine, Serde};
///
/// #[derive(serde::Serialize, serde::Deserialize)]
/// struct Order {
///     item: String,
///     count: i64,
/// }
///
/// let mut engine = Engine::new();
/// engine.run("doubled(order) = (item = order.item, count = 2order.count)")?;
/// let order = Order { item: "bolt".into(), count: 4 };
/// let Serde(order): Serde<Order> = engine.call("doubled", (Serde(&order),))?;
/// assert_eq!(order.count, 8);
/// # Ok::<(), philia::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Serde<T>(pub T);

impl<T: Serialize> IntoValue for Serde<T> {
    fn into_value(self, context: &mut Context) -> Result<Value, Error> {
        self.0.serialize(writing::Writer(context)).map_err(|failed| failed.0)
    }
}

impl<T: DeserializeOwned> FromValue for Serde<T> {
    fn from_value(value: Value, context: &mut Context) -> Result<Self, Error> {
        let read = context.copying(|context| T::deserialize(reading::Reader::new(value, context)));
        read.map(Serde).map_err(|failed| failed.0)
    }
}

/// Keeps serde's traits off the public error.
#[derive(Debug)]
struct Failed(Error);

impl From<Error> for Failed {
    fn from(error: Error) -> Failed {
        Failed(error)
    }
}

impl Display for Failed {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(self.0.message())
    }
}

impl std::error::Error for Failed {}

impl serde::ser::Error for Failed {
    fn custom<T: Display>(message: T) -> Failed {
        Failed(Error::conversion(message.to_string()))
    }
}

impl serde::de::Error for Failed {
    fn custom<T: Display>(message: T) -> Failed {
        Failed(Error::conversion(message.to_string()))
    }
}
