//! Exceptions, and the other ways in which a run ends early.
//!
//! Rust code passes on a [`Thrown`] and compiled code is unwound by table, while the cause waits
//! here. Each frame that is left adds itself to the backtrace, so a `catch` close by costs little.

use std::cell::{Cell, RefCell};

use philia_ir::types::TypeError;
use philia_ir::{Const, InlinedCall, Instance, Location, Symbol, Type};

use super::value::Value;
use super::{Root, Runtime};

/// A backtrace keeps this many of its innermost frames as they are. Beyond them, a place that has
/// been seen is only counted.
const MAX_FRAMES_IN_ORDER: usize = 256;

/// Further places than this are dropped, which bounds the search for one that has been seen.
const MAX_PLACES: usize = 1024;

/// The sign that an exception or a halt is under way.
#[derive(Debug)]
#[must_use]
pub struct Thrown(());

/// Why a run ended without a value.
#[derive(Debug)]
#[non_exhaustive]
pub enum Cause {
    /// An exception that nothing caught.
    Exception(Root),
    /// The program used this feature, which lies outside the subset.
    Refusal(String),
    Exit(i32),
    Interrupt,
    TimeLimit,
    MemoryLimit,
    /// A host's function panicked.
    Panic(String),
    /// A fault or a limit of the compiler or the runtime.
    Internal(String),
}

/// A call that was running.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Frame {
    pub function: Symbol,
    pub location: Location,
    /// How many calls it stands for, in a deep recursion.
    pub count: u64,
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    pub cause: Cause,
    /// Innermost first, with inlined calls.
    pub backtrace: Vec<Frame>,
}

impl From<Cause> for Failure {
    fn from(cause: Cause) -> Failure {
        Failure { cause, backtrace: Vec::new() }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Interpreted(Frame),
    Compiled(Instance, Location),
}

#[derive(Default)]
pub struct Unwinding {
    /// Set for a cause that passes by every `catch`.
    halt: RefCell<Option<Cause>>,
    places: RefCell<Vec<(Place, u64)>>,
    /// The address of the exception that `places` belongs to.
    traced: Cell<usize>,
}

impl Runtime {
    pub(crate) fn throw(&self, exception: Value) -> Thrown {
        self.unwinding.traced.set(0);
        self.rethrow(exception)
    }

    pub(crate) fn rethrow(&self, exception: Value) -> Thrown {
        if self.unwinding.traced.replace(exception.address()) != exception.address() {
            self.unwinding.places.borrow_mut().clear();
        }
        self.context.thrown.set(exception.address());
        Thrown(())
    }

    pub(crate) fn halt(&self, cause: Cause) -> Thrown {
        self.unwinding.places.borrow_mut().clear();
        *self.unwinding.halt.borrow_mut() = Some(cause);
        Thrown(())
    }

    /// For what compiled code has thrown.
    pub(crate) fn already_thrown(&self) -> Thrown {
        Thrown(())
    }

    /// Throws a failure again, inside a native that ran more code.
    pub fn resume(&self, failure: Failure) -> Thrown {
        let thrown = match failure.cause {
            Cause::Exception(exception) => self.throw(self.unroot(&exception)),
            cause => self.halt(cause),
        };
        failure.backtrace.into_iter().for_each(|frame| self.trace(Place::Interpreted(frame)));
        thrown
    }

    pub(crate) fn is_catchable(&self) -> bool {
        self.unwinding.halt.borrow().is_none()
    }

    pub(crate) fn trace(&self, place: Place) {
        let mut places = self.unwinding.places.borrow_mut();
        let (length, mut seen) = (places.len(), places.iter_mut().rev());
        match (length >= MAX_FRAMES_IN_ORDER).then(|| seen.find(|it| it.0 == place)).flatten() {
            Some((_, count)) => *count += 1,
            None if length < MAX_PLACES => places.push((place, 1)),
            None => {}
        }
    }

    /// Ends the unwinding, and says what it was about.
    pub(crate) fn take_failure(&self, _: Thrown) -> Failure {
        let cause = self.unwinding.halt.take().unwrap_or_else(|| {
            // SAFETY: `rethrow` stored a value, and the word is a root.
            let exception = unsafe { Value::from_address(self.context.thrown.get()) };
            Cause::Exception(self.root(exception.expect("something was thrown")))
        });
        self.context.thrown.set(self.context.caught.get());
        let mut backtrace = Vec::new();
        for (place, count) in self.unwinding.places.take() {
            match place {
                Place::Interpreted(frame) => {
                    backtrace.push(Frame { count: frame.count * count, ..frame })
                }
                Place::Compiled(instance, location) => {
                    let code = self.program.instance(instance).optimized_code();
                    let frames =
                        code.into_iter().flat_map(|it| frames_at(it.name, &it.inlined, location));
                    backtrace.extend(frames.map(|frame| Frame { count, ..frame }));
                }
            }
        }
        Failure { cause, backtrace }
    }

    pub(crate) fn out_of_memory(&self) -> Thrown {
        match self.options.memory_limit {
            Some(_) => self.halt(Cause::MemoryLimit),
            None => self.throw_new(Type::OUT_OF_MEMORY_ERROR, &[]),
        }
    }

    pub(crate) fn refuse(&self, feature: String) -> Thrown {
        self.halt(Cause::Refusal(feature))
    }

    /// Throws a built-in exception.
    pub(crate) fn throw_new(&self, ty: Type, fields: &[Value]) -> Thrown {
        self.throw(self.build(ty, fields))
    }

    pub(crate) fn error(&self, message: &str) -> Thrown {
        self.throw_new(Type::ERROR_EXCEPTION, &[self.short_string(message.as_bytes())])
    }

    pub(crate) fn argument_error(&self, message: &str) -> Thrown {
        self.throw_new(Type::ARGUMENT_ERROR, &[self.short_string(message.as_bytes())])
    }

    pub(crate) fn type_error(&self, function: &str, expected: Type, got: Value) -> Thrown {
        let (function, context) = (self.box_symbol(function), self.pinned(self.store.string(b"")));
        self.throw_new(Type::TYPE_ERROR, &[function, context, self.box_type(expected), got])
    }

    pub(crate) fn expect(&self, function: &str, expected: Type, got: Value) -> Result<(), Thrown> {
        if self.isa(got, expected) { Ok(()) } else { Err(self.type_error(function, expected, got)) }
    }

    /// `scope` is a module or a symbol.
    pub(crate) fn undefined_variable(&self, name: Symbol, scope: Const) -> Thrown {
        let world = self.box_bits(Type::UINT64, self.context.world.get());
        self.throw_new(
            Type::UNDEF_VAR_ERROR,
            &[self.value(Const::Symbol(name)), world, self.value(scope)],
        )
    }

    pub(crate) fn malformed_type(&self, error: TypeError) -> Thrown {
        match error {
            TypeError::Mismatch { context, expected, got } => {
                self.type_error(&context, expected, self.value(got))
            }
            TypeError::Message(message) => self.error(&message),
            TypeError::TooLarge => self.refuse(format!(
                "a type nested more than {} deep, or a tuple of more than {} elements",
                philia_ir::types::MAX_DEPTH,
                philia_ir::types::MAX_TUPLE_LENGTH
            )),
            other => self.error(&format!("{other:?}")),
        }
    }

    /// The positions from 0 of `count` of the `length` items of `owner`, from `first` on.
    pub(crate) fn checked_range(
        &self,
        owner: Value,
        length: usize,
        first: i64,
        count: i64,
    ) -> Result<std::ops::Range<usize>, Thrown> {
        let last = first.saturating_add(count).saturating_sub(1);
        match count {
            0 => Ok(0..0),
            1.. if first >= 1 && last as usize <= length => Ok(first as usize - 1..last as usize),
            _ => {
                let index = self.box_int(if first < 1 { first } else { last });
                Err(self.throw_new(Type::BOUNDS_ERROR, &[owner, index]))
            }
        }
    }
}

/// The calls that are running at a location of a function, innermost first.
pub(super) fn frames_at(
    name: Symbol,
    inlined: &[InlinedCall],
    location: Location,
) -> impl Iterator<Item = Frame> {
    let call = move |location: &Location| inlined.get((location.inlined as usize).checked_sub(1)?);
    std::iter::successors(Some(location), move |location| Some(call(location)?.call)).map(
        move |location| Frame {
            function: call(&location).map_or(name, |it| it.callee),
            location,
            count: 1,
        },
    )
}

impl Runtime {
    /// A cause in words, without the library's help.
    pub fn describe(&self, cause: &Cause) -> String {
        match cause {
            Cause::Exception(exception) => {
                self.store.display_const(self.constant(self.unroot(exception)))
            }
            Cause::Refusal(text) | Cause::Panic(text) | Cause::Internal(text) => text.clone(),
            Cause::Exit(status) => format!("exit({status})"),
            Cause::Interrupt => "interrupted".into(),
            Cause::TimeLimit => "the time limit was reached".into(),
            Cause::MemoryLimit => "the memory limit was reached".into(),
        }
    }
}
