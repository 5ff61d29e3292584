//! Every opcode on boxed values: the interpreter's meaning of it, and what compiled code falls
//! back on where it has no types to go by or has an error to raise.

use philia_ir::types::{Kind, MAX_TUPLE_LENGTH, TypeError};
use philia_ir::{Const, Family, Module, Op, Symbol, Type, arithmetic, infer};
use smallvec::SmallVec;

use super::errors::Thrown;
use super::globals::State;
use super::value::Value;
use super::{Runtime, Values};

type Outcome = Result<Value, Thrown>;

impl Runtime {
    /// Those opcodes that need a frame (φ, `static_parameter`, `define_method`) are the caller's.
    pub(crate) fn execute(&self, op: Op, operands: &[Value]) -> Outcome {
        match op.family() {
            Family::Arithmetic => self.execute_arithmetic(op, operands),
            Family::Ssa => self.execute_check(op, operands),
            Family::Call => self.execute_call(op, operands),
            Family::Object => self.execute_on_object(op, operands),
            Family::Types => self.execute_on_types(op, operands),
            Family::Array => self.execute_on_array(op, operands),
            Family::Global => self.execute_on_global(op, operands),
            Family::Exception => self.execute_on_exception(op, operands),
            Family::Slot => self.execute_on_slot(op, operands),
            Family::Atomic => self.execute_atomic(op, operands),
            _ => Err(self.misplaced(op)),
        }
    }

    pub(super) fn misplaced(&self, op: Op) -> Thrown {
        self.error(&format!("{} cannot run here", op.name()))
    }

    pub(crate) fn integers(
        &self,
        context: &str,
        values: &[Value],
    ) -> Result<SmallVec<[i64; 4]>, Thrown> {
        values.iter().map(|&value| self.integer(context, value)).collect()
    }

    pub(super) fn integer(&self, context: &str, value: Value) -> Result<i64, Thrown> {
        value.as_int().ok_or_else(|| self.type_error(context, Type::INT64, value))
    }

    fn symbol(&self, context: &str, value: Value) -> Result<Symbol, Thrown> {
        value.as_symbol().ok_or_else(|| self.type_error(context, Type::SYMBOL, value))
    }

    pub(super) fn proper_type(&self, context: &str, value: Value) -> Result<Type, Thrown> {
        let ty = value.as_type().filter(|_| value.ty().is_kind());
        ty.ok_or_else(|| self.type_error(context, Type::TYPE, value))
    }

    /// A type or a `TypeVar`.
    fn bound(&self, context: &str, value: Value) -> Result<Type, Thrown> {
        let ty = value.as_type().filter(|_| value.ty() != Type::TYPEOF_VARARG);
        ty.ok_or_else(|| self.type_error(context, Type::TYPE, value))
    }

    fn execute_arithmetic(&self, op: Op, operands: &[Value]) -> Outcome {
        let types: SmallVec<[Type; 2]> =
            operands.iter().map(|&it| self.dispatch_type(it)).collect();
        let rejected = || self.error(&format!("{}: the operands have the wrong types", op.name()));
        let result = arithmetic::result_type(&self.store, op, &types).ok_or_else(rejected)?;
        let (a, b) =
            (operands[usize::from(arithmetic::is_conversion(op))], operands[operands.len() - 1]);
        let (Some(to), Some(from), Some(a), Some(b)) =
            (result.primitive(), a.ty().primitive(), a.bits(), b.bits())
        else {
            return Err(rejected());
        };
        match arithmetic::evaluate(op, to, from, a, b) {
            Some(bits) => Ok(self.box_bits(result, bits)),
            None => Err(self.throw_new(Type::DIVIDE_ERROR, &[])),
        }
    }

    fn execute_check(&self, op: Op, operands: &[Value]) -> Outcome {
        match (op, operands) {
            (Op::Pi, &[value]) => Ok(value),
            (Op::CheckDefined, &[value, name]) if value.ty() == Type::UNDEF => {
                let scope = Const::Symbol(self.store.symbol("local"));
                Err(self.undefined_variable(self.symbol("check_defined", name)?, scope))
            }
            (Op::CheckDefined, &[value, _]) => Ok(value),
            (Op::MayReorder, _) => Ok(self.nothing()),
            (Op::Condition, &[test]) => self.expect("if", Type::BOOL, test).map(|()| test),
            (Op::IfElse, &[test, then, otherwise]) => match test.as_bool() {
                Some(test) => Ok(if test { then } else { otherwise }),
                None => Err(self.type_error("ifelse", Type::BOOL, test)),
            },
            _ => Err(self.misplaced(op)),
        }
    }

    fn execute_call(&self, op: Op, operands: &[Value]) -> Outcome {
        match op {
            Op::Call => self.call_values(operands),
            Op::Native => self.call_native(operands[0], &operands[1..]),
            Op::CCall => self.call_c(operands[0], &operands[1..]),
            Op::Apply => {
                let mut arguments = Values::from_slice(&operands[..1]);
                for &group in &operands[1..] {
                    arguments.extend(self.spread(group)?);
                }
                self.call_values(&arguments)
            }
            Op::ReturnType => {
                let tuple = self.proper_type("return_type", operands[1])?;
                let is_tuple = matches!(self.store.kind(tuple), Kind::Tuple(_));
                let found = match self.store.field_types(tuple).filter(|_| is_tuple) {
                    Some(types) => {
                        let call = [&[self.dispatch_type(operands[0])], types].concat();
                        self.compiling(|| infer::return_type(self, &call, self.context.world.get()))
                    }
                    None if tuple == Type::BOTTOM => Type::BOTTOM,
                    None => Type::ANY,
                };
                Ok(self.box_type(found))
            }
            _ => Err(self.misplaced(op)),
        }
    }

    /// The elements of a tuple or an `Array`.
    pub(super) fn spread(&self, group: Value) -> Result<Values, Thrown> {
        if let Kind::Tuple(_) = self.store.kind(group.ty()) {
            return self.elements("apply", group);
        }
        let array = self.array(group)?;
        if array.length() > MAX_TUPLE_LENGTH {
            return Err(self.malformed_type(TypeError::TooLarge));
        }
        (0..array.length()).map(|index| self.assigned(array.load(index))).collect()
    }

    pub(super) fn assigned(&self, value: Option<Value>) -> Outcome {
        value.ok_or_else(|| self.throw_new(Type::UNDEF_REF_ERROR, &[]))
    }

    fn execute_on_object(&self, op: Op, operands: &[Value]) -> Outcome {
        match (op, operands) {
            (Op::Tuple, _) => self.tuple(operands),
            (Op::New, [ty, fields @ ..]) | (Op::NewClosure, [ty, fields @ ..])
                if fields.is_empty() || op == Op::New =>
            {
                self.new_object(*ty, fields)
            }
            (Op::NewClosure, [head, captures @ ..]) => {
                let types: SmallVec<[Type; 4]> =
                    captures.iter().map(|&it| self.dispatch_type(it)).collect();
                let ty = self.store.apply(self.proper_type("new_closure", *head)?, &types);
                self.new_object(
                    self.box_type(ty.map_err(|error| self.malformed_type(error))?),
                    captures,
                )
            }
            (Op::SplatNew, &[ty, fields]) => {
                self.new_object(ty, &self.elements("splatnew", fields)?)
            }
            (Op::GetField, &[object, selector]) => self.get_field(object, selector),
            (Op::SetField, &[object, selector, value]) => {
                self.set_field(object, selector, value).map(|()| value)
            }
            (Op::IsDefined, &[object, _]) if object.ty() == Type::MODULE => {
                self.execute_on_global(Op::IsDefinedGlobal, operands)
            }
            (Op::IsDefined, &[object, selector]) => {
                let position = self.find_field(object.ty(), selector)?;
                Ok(self.box_bool(position.and_then(|at| self.field(object, at)).is_some()))
            }
            (Op::FieldCount, &[object]) => {
                Ok(self.box_int(self.body(object.ty()).fields.len() as i64))
            }
            (Op::Egal, &[a, b]) => Ok(self.box_bool(self.egal(a, b))),
            (Op::StringLength | Op::StringByte, [string, index @ ..]) => {
                let bytes = string
                    .as_string()
                    .ok_or_else(|| self.type_error(op.name(), Type::STRING, *string))?;
                let &[index] = index else { return Ok(self.box_int(bytes.len() as i64)) };
                let range =
                    self.checked_range(*string, bytes.len(), self.integer("codeunit", index)?, 1)?;
                Ok(self.box_bits(Type::UINT8, bytes[range.start].into()))
            }
            _ => Err(self.misplaced(op)),
        }
    }

    fn execute_on_types(&self, op: Op, operands: &[Value]) -> Outcome {
        let store = &self.store;
        let ty = match (op, operands) {
            (Op::TypeOf, &[value]) => value.ty(),
            (Op::Isa, &[value, ty]) => {
                return Ok(self.box_bool(self.isa(value, self.proper_type("isa", ty)?)));
            }
            (Op::IsSubtype, &[a, b]) => {
                return Ok(self.box_bool(
                    store.is_subtype(self.proper_type("<:", a)?, self.proper_type("<:", b)?),
                ));
            }
            (Op::TypeAssert, &[value, ty]) => {
                return self
                    .expect("typeassert", self.proper_type("typeassert", ty)?, value)
                    .map(|()| value);
            }
            (Op::ApplyType, [head, parameters @ ..]) => {
                let head = head
                    .as_type()
                    .ok_or_else(|| self.type_error("Type{...}", Type::UNION_ALL, *head))?;
                let parameters: Result<SmallVec<[Type; 4]>, _> =
                    parameters.iter().map(|&it| store.parameter(self.constant(it))).collect();
                let applied = parameters.and_then(|parameters| store.apply(head, &parameters));
                applied.map_err(|error| self.malformed_type(error))?
            }
            (Op::FieldType, &[owner, selector]) => {
                let ty = self.proper_type("fieldtype", owner)?;
                let position = self.select_field(ty, owner, selector)?;
                store.field_types(ty).map_or(Type::ANY, |types| types[position])
            }
            (Op::TypeVar, &[name, lower, upper]) => store.variable(
                self.symbol("TypeVar", name)?,
                self.bound("TypeVar", lower)?,
                self.bound("TypeVar", upper)?,
            ),
            (Op::Where, &[variable, body]) => {
                self.expect("UnionAll", Type::TYPE_VAR, variable)?;
                store.union_all(self.bound("UnionAll", variable)?, self.bound("UnionAll", body)?)
            }
            _ => return Err(self.misplaced(op)),
        };
        Ok(self.box_type(ty))
    }

    fn execute_on_array(&self, op: Op, operands: &[Value]) -> Outcome {
        let (first, rest) = (operands[0], &operands[1..]);
        let integer = |at: usize| self.integer(op.name(), rest[at]);
        let locate = |indices: &[Value]| match self
            .array(first)?
            .locate(&self.integers(op.name(), indices)?)
        {
            Some(index) => Ok(index),
            None => Err(self.throw_new(Type::BOUNDS_ERROR, &[first, self.tuple(indices)?])),
        };
        match op {
            Op::ArrayNew => {
                return self
                    .new_array(self.proper_type("Array", first)?, &self.integers("Array", rest)?);
            }
            Op::ArrayLength => return Ok(self.box_int(self.array(first)?.length() as i64)),
            Op::ArraySize => {
                let dimension = usize::try_from(integer(0)?).ok().and_then(|it| it.checked_sub(1));
                let dimension =
                    dimension.ok_or_else(|| self.error("arraysize: dimension out of range"))?;
                return Ok(self.box_int(self.array(first)?.size(dimension) as i64));
            }
            Op::ArrayRef => return self.assigned(self.array(first)?.load(locate(rest)?)),
            Op::ArraySet => self.array(first)?.store(locate(&rest[1..])?, rest[0])?,
            Op::ArrayGrow => self.vector(first)?.grow(integer(0)?)?,
            Op::ArrayShrink => self.vector(first)?.shrink(integer(0)?)?,
            _ => return Err(self.misplaced(op)),
        }
        Ok(self.nothing())
    }

    fn execute_on_global(&self, op: Op, operands: &[Value]) -> Outcome {
        let module: Module = operands[0]
            .as_module()
            .ok_or_else(|| self.type_error(op.name(), Type::MODULE, operands[0]))?;
        let name = self.symbol(op.name(), operands[1])?;
        match op {
            Op::GetGlobal => self.get_global(module, name),
            Op::SetGlobal => self.set_global(module, name, operands[2]).map(|()| operands[2]),
            Op::IsDefinedGlobal => Ok(self
                .box_bool(self.resolve(module, name)?.is_some_and(|it| it.value.get().is_some()))),
            Op::BindingType => {
                Ok(self.box_type(match self.globals.own(module, name).state.get() {
                    State::Variable(ty) => ty,
                    _ => Type::ANY,
                }))
            }
            _ => Err(self.misplaced(op)),
        }
    }

    fn execute_on_exception(&self, op: Op, operands: &[Value]) -> Outcome {
        let context = &self.context;
        match op {
            Op::Throw => return Err(self.throw(operands[0])),
            Op::Rethrow => return Err(self.rethrow(operands[0])),
            Op::RestoreException => {
                context.caught.set(operands[0].address());
                return Ok(self.nothing());
            }
            Op::Caught => context.caught.set(context.thrown.get()),
            _ => {}
        }
        // SAFETY: the word always holds a value, and is a root.
        Ok(unsafe { Value::from_address(context.caught.get()) }.expect("it starts as `undef`"))
    }
}
