//! How a host makes and reads values.

use philia_ir::{Const, Op, Type};

use super::errors::{Failure, Thrown};
use super::loans::Element;
use super::native::Native;
use super::value::{Value, array};
use super::{Root, Runtime, Values};

/// A value on its way between a host and a script.
#[derive(Clone, Debug)]
pub enum Word {
    /// A number, `Bool` or `Char`.
    Bits(Type, u64),
    Nothing,
    Object(Root),
}

impl Runtime {
    /// The value's type.
    pub fn type_of(&self, value: &Root) -> Type {
        self.unroot(value).ty()
    }

    /// The type that the value is, if it is one.
    pub fn as_type(&self, value: &Root) -> Option<Type> {
        self.unroot(value).as_type()
    }

    pub fn boxed(&self, word: Word) -> Root {
        match word {
            Word::Object(root) => root,
            word => self.root(self.word_value(&word)),
        }
    }

    pub fn unboxed(&self, value: &Root) -> Word {
        self.word(self.unroot(value))
    }

    pub(crate) fn word(&self, value: Value) -> Word {
        match value.bits() {
            Some(bits) => Word::Bits(value.ty(), bits),
            None if value.ty() == Type::NOTHING => Word::Nothing,
            None => Word::Object(self.root(value)),
        }
    }

    pub(crate) fn word_value(&self, word: &Word) -> Value {
        match *word {
            Word::Bits(ty, bits) => self.box_bits(ty, masked(ty, bits)),
            Word::Nothing => self.nothing(),
            Word::Object(ref root) => self.unroot(root),
        }
    }

    pub fn new_string(&self, bytes: &[u8]) -> Result<Root, Failure> {
        self.entered(|| self.collect_if_due().and_then(|()| self.string(&[bytes])))
    }

    /// Runs one opcode in the newest world.
    pub fn operate(&self, op: Op, operands: &[Word]) -> Result<Root, Failure> {
        self.entered(|| {
            if !op.arity().contains(&operands.len()) {
                return Err(self.argument_error("an opcode is given too few or too many operands"));
            }
            self.poll()?;
            self.collect_if_due()?;
            let operands: Values = operands.iter().map(|word| self.word_value(word)).collect();
            self.in_newest_world(|| self.execute(op, &operands))
        })
    }

    /// A `Vector{element}` of these items.
    pub fn new_vector(&self, element: Type, items: Vec<Word>) -> Result<Root, Failure> {
        self.entered(|| {
            self.collect_if_due()?;
            let vector =
                self.array(self.new_array(self.vector_type(element)?, &[items.len() as i64])?)?;
            items
                .iter()
                .enumerate()
                .try_for_each(|(at, item)| vector.store(at, self.word_value(item)))?;
            Ok(vector.object)
        })
    }

    /// A vector of a copy of these numbers.
    pub fn new_vector_of<T: Element>(&self, elements: &[T]) -> Result<Root, Failure> {
        self.entered(|| {
            self.collect_if_due()?;
            let vector = self.new_array(self.vector_type(T::TYPE)?, &[elements.len() as i64])?;
            if !elements.is_empty() {
                // SAFETY: the new vector has as many elements of this type.
                unsafe {
                    vector.read::<*mut T>(array::DATA).copy_from(elements.as_ptr(), elements.len())
                };
            }
            Ok(vector)
        })
    }

    /// A copy of the elements, if the value is an `Array` of such numbers that may be read.
    pub fn elements_of<T: Element>(&self, value: &Root) -> Option<Vec<T>> {
        let object = self.unroot(value);
        self.array_type(object.ty()).filter(|(element, _)| element.ty == T::TYPE)?;
        // SAFETY: an array has these words, and as many elements as its length says.
        unsafe {
            let length = Some(object.read(array::LENGTH)).filter(|&length| length > 0)?;
            Some(T::copy_of(object.read(array::DATA), length))
        }
    }

    pub(crate) fn vector_type(&self, element: Type) -> Result<Type, Thrown> {
        let applied = (self.store.parameter(Const::int(1)))
            .and_then(|rank| self.store.apply(Type::ARRAY, &[element, rank]));
        applied.map_err(|error| self.malformed_type(error))
    }

    /// The elements of a tuple or an `Array`.
    pub fn items(&self, collection: &Root) -> Result<Vec<Word>, Failure> {
        self.outcome(|| {
            self.poll()?;
            self.collect_if_due()?;
            let collection = self.unroot(collection);
            if self.array_type(collection.ty()).is_none() {
                return Ok(self.spread(collection)?.into_iter().map(|it| self.word(it)).collect());
            }
            let (array, mut items) = (self.array(collection)?, Vec::new());
            // Elements of no size can be countless.
            if !self.heap.allows(size_of::<Value>().saturating_mul(array.length())) {
                return Err(self.out_of_memory());
            }
            items.try_reserve_exact(array.length()).map_err(|_| self.out_of_memory())?;
            for index in 0..array.length() {
                self.poll()?;
                items.push(self.word(self.assigned(array.load(index))?));
            }
            Ok(items)
        })
    }

    /// Makes a registered native throw an `ErrorException` that says what was not granted.
    pub fn deny(&self, name: &str, permission: &'static str) {
        let name = self.store.symbol(name);
        if let Some(Native { signature, .. }) = self.find_native(name).copied() {
            let refuse = move |call: &super::Call| {
                Err(call.error(&format!("the host has not granted access to {permission}")))
            };
            let denied = self.add_native(signature.parameters, signature.result, Box::new(refuse));
            let denied = self.find_native(denied).expect("it was just added");
            self.natives.borrow_mut().insert(name, denied);
        }
    }
}

/// Bits as a value of a primitive type holds them.
#[inline]
pub(super) fn masked(ty: Type, bits: u64) -> u64 {
    bits & (u64::MAX >> (64 - ty.primitive().expect("bits are a number's").bits))
}
