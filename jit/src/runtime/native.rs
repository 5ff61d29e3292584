//! Rust functions that the library calls through the `native` opcode.

use std::any::{Any, TypeId};
use std::cell::{RefCell, RefMut};

use philia_ir::{Const, Effect, Module, NativeSignature, Symbol, Type};

use super::Runtime;
use super::boxing::Words;
use super::embedding::{Word, masked};
use super::errors::{Cause, Failure, Thrown};
use super::value::Value;

/// A registered function. A number, `Bool` or `Char` reaches it unboxed.
#[derive(Clone, Copy)]
pub struct Native {
    pub(crate) name: &'static str,
    pub(crate) signature: NativeSignature<'static>,
    function: Function,
    pub(crate) shortcut: Option<Shortcut>,
}

/// What compiled code does in the place of calling a native through the runtime.
#[derive(Clone, Copy)]
pub(crate) enum Shortcut {
    Unary(extern "C" fn(f64) -> f64),
    Binary(extern "C" fn(f64, f64) -> f64),
    ThreadNumber,
}

#[derive(Clone, Copy)]
enum Function {
    Plain(fn(&Call) -> Result<Reply, Thrown>),
    /// The position among the runtime's closures.
    Closure(usize),
}

/// A native that holds data of its own.
pub type Closure = Box<dyn Fn(&Call) -> Result<Reply, Thrown> + Send>;

/// A native that a runtime owns, with what it borrows.
pub(super) struct Owned {
    native: Native,
    _parameters: Vec<Type>,
    closure: Closure,
}

macro_rules! constructor {
    ($(#[$doc:meta])* $name:ident, $effect:ident) => {
        $(#[$doc])*
        pub const fn $name(
            name: &'static str,
            parameters: &'static [Type],
            result: Type,
            function: fn(&Call) -> Result<Reply, Thrown>,
        ) -> Native {
            let signature = NativeSignature { parameters, result, effect: Effect::$effect };
            Native { name, signature, function: Function::Plain(function), shortcut: None }
        }
    };
}

impl Native {
    constructor! {
        /// A function that may do anything.
        new, Writes
    }
    constructor! {
        /// A function without side effects, which is called at compile time for constants.
        reading, Reads
    }
    constructor! {
        /// As [`Native::reading`], and it never fails.
        pure, Pure
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    /// A pure function of a `Float64`, which compiled code calls directly, on any thread.
    pub const fn of_float(name: &'static str, function: extern "C" fn(f64) -> f64) -> Native {
        let native = Native::pure(name, &[Type::FLOAT64], Type::FLOAT64, |_| unreachable!());
        native.with_shortcut(Shortcut::Unary(function))
    }

    /// As [`Native::of_float`], of two.
    pub const fn of_floats(name: &'static str, function: extern "C" fn(f64, f64) -> f64) -> Native {
        let native = Native::pure(name, &[Type::FLOAT64; 2], Type::FLOAT64, |_| unreachable!());
        native.with_shortcut(Shortcut::Binary(function))
    }

    pub(crate) const fn with_shortcut(self, shortcut: Shortcut) -> Native {
        Native { shortcut: Some(shortcut), ..self }
    }

    /// Gives the result's bits or address.
    ///
    /// # Safety
    /// `words` holds an argument for each parameter: bits, or the address of a value of its type.
    pub(crate) unsafe fn invoke(&self, runtime: &Runtime, words: &[u64]) -> Result<u64, Thrown> {
        let NativeSignature { parameters, result, .. } = self.signature;
        let call = Call { runtime, parameters, words };
        let reply = match (self.shortcut, self.function) {
            (Some(Shortcut::Unary(function)), _) => Ok(function(call.float(0)).into()),
            (Some(Shortcut::Binary(function)), _) => {
                Ok(function(call.float(0), call.float(1)).into())
            }
            (_, Function::Plain(function)) => function(&call),
            (_, Function::Closure(at)) => (runtime.closures[at].closure)(&call),
        };
        let value = match reply?.0 {
            Answer::Bits(ty, bits) if ty == result => return Ok(bits),
            Answer::Nothing if result == Type::NOTHING => return Ok(0),
            Answer::Nothing => runtime.nothing(),
            Answer::Bits(ty, bits) => runtime.box_bits(ty, bits),
            Answer::String(bytes) => runtime.string(&[&bytes])?,
            Answer::Value(value) => value,
        };
        runtime.expect(self.name, result, value)?;
        Ok(value.bits().filter(|_| result.primitive().is_some()).unwrap_or(value.address() as u64))
    }
}

/// What a native gives.
pub struct Reply(Answer);

enum Answer {
    Nothing,
    Bits(Type, u64),
    String(Vec<u8>),
    Value(Value),
}

macro_rules! replies {
    ($($from:ty => |$it:pat_param| $answer:expr,)*) => {$(
        impl From<$from> for Reply {
            fn from($it: $from) -> Reply {
                Reply($answer)
            }
        }
    )*};
}

replies! {
    () => |()| Answer::Nothing,
    bool => |it| Answer::Bits(Type::BOOL, it.into()),
    i64 => |it| Answer::Bits(Type::INT64, it as u64),
    u64 => |it| Answer::Bits(Type::UINT64, it),
    u32 => |it| Answer::Bits(Type::UINT32, it.into()),
    u8 => |it| Answer::Bits(Type::UINT8, it.into()),
    f64 => |it| Answer::Bits(Type::FLOAT64, it.to_bits()),
    f32 => |it| Answer::Bits(Type::FLOAT32, it.to_bits().into()),
    Vec<u8> => |it| Answer::String(it),
    String => |it| Answer::String(it.into_bytes()),
    &str => |it| Answer::String(it.into()),
    Value => |it| Answer::Value(it),
}

/// The arguments of a native, by position from 0. Reading one as what it was not declared to be is
/// a mistake in the native, and panics.
pub struct Call<'a> {
    pub(crate) runtime: &'a Runtime,
    parameters: &'a [Type],
    words: &'a [u64],
}

impl Call<'_> {
    #[inline]
    pub fn runtime(&self) -> &Runtime {
        self.runtime
    }

    /// Any number, `Bool` or `Char`, extended with zeros.
    #[inline]
    pub fn bits(&self, position: usize) -> u64 {
        let width = self.parameters[position].primitive().expect("the parameter is a number").bits;
        self.words[position] & (u64::MAX >> (64 - width))
    }

    pub fn int(&self, position: usize) -> i64 {
        self.bits(position) as i64
    }

    pub fn float(&self, position: usize) -> f64 {
        f64::from_bits(self.bits(position))
    }

    pub fn float32(&self, position: usize) -> f32 {
        f32::from_bits(self.bits(position) as u32)
    }

    pub fn bool(&self, position: usize) -> bool {
        self.bits(position) != 0
    }

    pub fn string(&self, position: usize) -> &[u8] {
        self.reference(position).as_string().expect("the parameter is a string")
    }

    pub fn symbol(&self, position: usize) -> Symbol {
        self.value(position).as_symbol().expect("the parameter is a symbol")
    }

    pub fn module(&self, position: usize) -> Module {
        self.value(position).as_module().expect("the parameter is a module")
    }

    /// Lends the elements of a `Vector{UInt8}`. `access` must not ask for them again.
    pub fn with_bytes<R>(
        &self,
        position: usize,
        access: impl FnOnce(&mut [u8]) -> R,
    ) -> Result<R, Thrown> {
        self.runtime.array(self.value(position))?.with_bytes(access)
    }

    pub fn state<T: Default + Send + 'static>(&self) -> RefMut<'_, T> {
        self.runtime.state()
    }

    /// Replies with a new string of these parts, which are copied only once.
    pub fn new_string(&self, parts: &[&[u8]]) -> Result<Reply, Thrown> {
        self.runtime.string(parts).map(Reply::from)
    }

    pub fn argument_error(&self, message: &str) -> Thrown {
        self.runtime.argument_error(message)
    }

    /// Throws an `ErrorException`.
    pub fn error(&self, message: &str) -> Thrown {
        self.runtime.error(message)
    }

    /// Ends the run, past every `catch`.
    pub fn exit(&self, status: i32) -> Thrown {
        self.runtime.halt(Cause::Exit(status))
    }

    /// Replies with a value that other code gave.
    pub fn reply(&self, value: &super::Root) -> Reply {
        self.runtime.unroot(value).into()
    }

    /// An argument of any type.
    #[inline]
    pub fn word(&self, position: usize) -> Word {
        match self.parameters[position] {
            ty if ty.primitive().is_some() => Word::Bits(ty, self.bits(position)),
            _ => self.runtime.word(self.value(position)),
        }
    }

    /// What an argument holds, if that is a host's `T`.
    #[inline]
    pub fn host_cell<T: Any>(&self, position: usize) -> Option<&super::HostCell<T>> {
        // SAFETY: the caller keeps the arguments alive during the call.
        unsafe { self.runtime.cell_of(self.value(position)) }
    }

    #[inline]
    pub fn reply_with(&self, word: Word) -> Reply {
        match word {
            Word::Bits(ty, bits) => Reply(Answer::Bits(ty, masked(ty, bits))),
            Word::Nothing => Reply(Answer::Nothing),
            Word::Object(root) => self.reply(&root),
        }
    }

    /// Ends the run for this cause.
    pub fn halt(&self, cause: Cause) -> Thrown {
        self.runtime.resume(Failure::from(cause))
    }

    pub(crate) fn value(&self, position: usize) -> Value {
        *self.reference(position)
    }

    fn reference(&self, position: usize) -> &Value {
        assert!(self.parameters[position].primitive().is_none(), "the parameter is boxed");
        // SAFETY: the word is an object's address, which is what a `Value` is.
        unsafe { &*(&raw const self.words[position]).cast::<Value>() }
    }

    pub fn ty(&self, position: usize) -> Type {
        self.value(position).as_type().expect("the parameter is a type")
    }
}

impl Runtime {
    pub fn register(&self, natives: &'static [Native]) {
        let named = natives.iter().map(|native| (self.store.symbol(native.name), native));
        self.natives.borrow_mut().extend(named);
    }

    /// Gives the name that the `native` opcode knows it by.
    pub fn add_closure(&self, parameters: &[Type], result: Type, closure: Closure) -> Symbol {
        self.note_unknown_code();
        self.add_native(parameters, result, closure)
    }

    pub(super) fn add_native(&self, parameters: &[Type], result: Type, closure: Closure) -> Symbol {
        let (position, parameters) = (self.closures.len(), parameters.to_vec());
        // SAFETY: the runtime keeps the vector and the box for as long as it lives, their contents
        // do not move, and neither reference leaves the runtime.
        let native: &'static Native = unsafe {
            let signature = NativeSignature {
                parameters: &*std::ptr::from_ref(parameters.as_slice()),
                result,
                effect: Effect::Writes,
            };
            let native = Native {
                name: "host function",
                signature,
                function: Function::Closure(position),
                shortcut: None,
            };
            let owned = Box::new(Owned { native, _parameters: parameters, closure });
            &*std::ptr::from_ref(&self.closures.push_get(owned).native)
        };
        let name = self.store.symbol(&format!("host#{position}"));
        self.natives.borrow_mut().insert(name, native);
        name
    }

    /// What natives keep between calls: one value of each type for each runtime.
    pub fn state<T: Default + Send + 'static>(&self) -> RefMut<'_, T> {
        self.is_state_touched.set(true);
        let known =
            self.states.iter().find(|state| (**state).type_id() == TypeId::of::<RefCell<T>>());
        let state: &dyn Any =
            known.unwrap_or_else(|| self.states.push_get(Box::new(RefCell::new(T::default()))));
        state.downcast_ref::<RefCell<T>>().expect("it was found by its type").borrow_mut()
    }

    /// Whether any state has been used since [`Runtime::settle_state`]. If not, no output waits.
    #[inline]
    pub fn is_state_touched(&self) -> bool {
        self.is_state_touched.get()
    }

    pub fn settle_state(&self) {
        self.is_state_touched.set(false);
    }

    pub(crate) fn find_native(&self, name: Symbol) -> Option<&'static Native> {
        self.natives.borrow().get(&name).copied()
    }

    pub(crate) fn call_native(&self, name: Value, arguments: &[Value]) -> Result<Value, Thrown> {
        let native = name.as_symbol().and_then(|name| self.find_native(name));
        let Some(native) = native.filter(|it| it.signature.parameters.len() == arguments.len())
        else {
            let text = name.as_symbol().map_or("", |name| self.store.symbol_text(name));
            if let Some(feature) = self.library.absent_native(text) {
                return Err(self.refuse(feature));
            }
            let name = self.store.display_const(self.constant(name));
            return Err(
                self.error(&format!("no native {name} takes {} arguments", arguments.len()))
            );
        };
        let mut words = Words::new();
        for (&argument, &ty) in arguments.iter().zip(native.signature.parameters) {
            self.expect(native.name, ty, argument)?;
            let bits = ty.primitive().and_then(|_| argument.bits());
            words.push(bits.unwrap_or(argument.address() as u64));
        }
        // SAFETY: the arguments were checked, and `invoke` has checked the result.
        unsafe {
            let word = self.rooted(arguments, || native.invoke(self, &words))?;
            Ok(match native.signature.result {
                Type::NOTHING => self.value(Const::NOTHING),
                ty if ty.primitive().is_some() => self.box_bits(ty, word),
                _ => Value::from_address(word as usize).expect("a value is not null"),
            })
        }
    }
}
