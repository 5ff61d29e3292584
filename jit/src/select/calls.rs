//! Calls: direct, dynamic and into Rust, with their catch edges.

use std::mem::offset_of;

use philia_ir::{Const, Effect, Instance, Op, Operand, Statement, Type};

use super::builder::{Part, Parts, Test};
use super::{Convention, Selector};
use crate::machine::ir::{
    Address, Base, BinaryOp, Callee, Inst, NativeCall, Registers, Scalar, Terminator,
};
use crate::machine::{Context, NativeFunction, OVERFLOW_WORDS};
use crate::runtime::dispatch::{CACHE_LINES, CacheLine, MAX_SITE_ARGUMENTS};
use crate::runtime::entries::{self, Fallback};
use crate::runtime::layout::Shape;
use crate::runtime::native::Shortcut;

impl<'a> Selector<'a> {
    /// The shapes in which an instance takes its parameters: boxed, if their leaves are too many.
    fn parameter_shapes(&mut self, types: &[Type]) -> Vec<&'a Shape> {
        let mut shapes: Vec<_> = types.iter().map(|&ty| self.held(ty)).collect();
        let words =
            |shapes: &[&Shape]| shapes.iter().map(|shape| shape.leaves.len()).sum::<usize>();
        if words(&shapes) > OVERFLOW_WORDS {
            shapes
                .iter_mut()
                .filter(|it| it.leaves.len() > 1)
                .for_each(|it| *it = self.boxed(it.ty));
        }
        self.is_past_limit |= words(&shapes) > OVERFLOW_WORDS;
        shapes
    }

    pub(super) fn receive_arguments(&mut self) {
        let (entry, types) = (self.out.current(), &self.code.parameters);
        let received: Vec<_> = if let Convention::Unboxed(_) = self.convention {
            let shapes = self.parameter_shapes(types);
            shapes.into_iter().map(|shape| (self.out.add_parameters(entry, shape), shape)).collect()
        } else {
            let array = self.out.add_parameters(entry, self.held(Type::INT64))[0];
            let load = |(at, &ty): (u32, _)| {
                let shape = if self.convention == Convention::Words {
                    self.as_word(ty)
                } else {
                    self.boxed(ty)
                };
                let address = self.out.address(array, 8 * at);
                (self.out.load_all(shape, address), shape)
            };
            (0..).zip(types).map(load).collect()
        };
        for (parts, shape) in received {
            let parts = self.convert(parts, shape, self.held(shape.ty));
            self.arguments.push(parts);
        }
    }

    pub(super) fn call(&mut self, statement: &Statement) -> Option<Parts> {
        let (first, rest) = statement.inputs().split_first()?;
        match (statement.op, first.as_const()) {
            (Op::Invoke, Some(Const::Instance(instance))) => Some(self.invoke(instance, rest)),
            (Op::Native, Some(Const::Symbol(name))) => self.native(name, rest),
            (Op::CCall, Some(Const::Symbol(name))) => self.c_call(name, rest),
            (Op::Call, _) if rest.len() < MAX_SITE_ARGUMENTS => {
                Some(self.dynamic_call(statement.inputs()))
            }
            _ => None,
        }
    }

    fn invoke(&mut self, instance: Instance, operands: &[Operand]) -> Parts {
        let callee = self.runtime.program.instance(instance);
        let mut arguments = Registers::new();
        for (&operand, shape) in
            operands.iter().zip(self.parameter_shapes(callee.parameter_types()))
        {
            let parts = self.operand_as(operand, shape);
            arguments.extend(self.out.registers(&parts, shape));
        }
        let target = match self.runtime.code.entry(instance) {
            _ if self.convention == Convention::Unboxed(instance) => Callee::Itself,
            Some(entry) => Callee::Address(entry),
            None => Callee::Lazy(instance.index()),
        };
        self.call_code(target, arguments, self.held(callee.return_type(&self.runtime.store)))
    }

    fn call_code(&mut self, callee: Callee, arguments: Registers, shape: &Shape) -> Parts {
        if self.leaves_frame(shape) {
            return self.tail_call(callee, arguments);
        }
        let (results, site) = (self.out.fresh_for(shape), self.site());
        self.push_call(Inst::Call { callee, arguments, results: results.clone(), site });
        self.give(results.into_iter().map(Part::Reg).collect(), shape)
    }

    fn push_call(&mut self, call: Inst) {
        let Some(target) = self.handler else { return self.out.push(call) };
        let (next, handler) = (self.out.add_sibling(), self.out.add_block(true));
        self.out.end(Terminator::Catch { call, next, handler });
        self.out.switch_to(handler);
        self.out.end(Terminator::Jump { target, arguments: Registers::new() });
        self.out.switch_to(next);
    }

    fn native(&mut self, name: philia_ir::Symbol, operands: &[Operand]) -> Option<Parts> {
        let native = self.runtime.find_native(name)?;
        let signature = native.signature;
        if signature.parameters.len() != operands.len()
            || !operands.iter().zip(signature.parameters).all(|(&it, &ty)| self.is_a(it, ty))
        {
            return None;
        }
        match native.shortcut {
            Some(Shortcut::Unary(it)) => return self.call_c(it as usize, signature, operands),
            Some(Shortcut::Binary(it)) => return self.call_c(it as usize, signature, operands),
            Some(Shortcut::ThreadNumber) => {
                let word = Address::of(Base::Context, offset_of!(Context, thread) as i32);
                let number = self.out.load(Scalar::I64, word);
                return Some(self.give_scalar(number, Type::INT64));
            }
            None => {}
        }
        let mut arguments = Registers::new();
        for (&operand, &ty) in operands.iter().zip(signature.parameters) {
            let parts = self.operand_as(operand, self.as_word(ty));
            arguments.extend(self.out.registers(&parts, self.as_word(ty)));
        }
        let shape = if signature.result == Type::NOTHING {
            self.held(Type::NOTHING)
        } else {
            self.as_word(signature.result)
        };
        let is_leaf = signature.effect == Effect::Pure && signature.result.primitive().is_some();
        let function = if is_leaf {
            entries::native::<true> as NativeFunction
        } else {
            entries::native::<false>
        };
        let result =
            self.call_rust(function, &raw const *native as usize, arguments, shape, is_leaf);
        Some(self.give(result, shape))
    }

    pub(super) fn call_rust(
        &mut self,
        function: NativeFunction,
        data: usize,
        arguments: Registers,
        shape: &Shape,
        leaf: bool,
    ) -> Parts {
        let call = Box::new(NativeCall { function, data, arguments, site: self.site() });
        let results = self.out.fresh_for(shape);
        let call = Inst::Native { call, results: results.clone(), leaf };
        if leaf {
            self.out.push(call)
        } else {
            self.push_call(call)
        }
        results.into_iter().map(Part::Reg).collect()
    }

    /// Describes the current statement to the runtime. Gives the description and the operands.
    fn describe(&mut self, result: Type) -> (usize, Registers) {
        let check = self.slot_check(&self.code[self.statement]);
        let statement = check.as_ref().unwrap_or(&self.code[self.statement]);
        let mut arguments = Registers::new();
        let mut operands = Vec::with_capacity(statement.operands.len());
        for &operand in statement.inputs() {
            let ty = self.type_of(operand);
            if operand.as_const().is_none() {
                arguments.extend(self.out.registers(&self.parts(operand), self.held(ty)));
            }
            operands.push(operand.as_const().ok_or(ty));
        }
        let fallback = Box::new(Fallback { op: statement.op, operands, result });
        let address = &raw const *fallback as usize;
        self.fallbacks.push(fallback);
        (address, arguments)
    }

    /// Leaves the current statement to the runtime.
    pub(super) fn fall_back(&mut self) -> Parts {
        let shape = self.result_shape();
        let (data, arguments) = self.describe(shape.ty);
        self.call_rust(entries::fallback, data, arguments, shape, false)
    }

    /// Goes on if `passes`. Otherwise the current statement throws, and the runtime finds what.
    pub(super) fn guard(&mut self, passes: Test) {
        let needs_constants = |operand: &Operand| {
            operand.as_const().is_none()
                && self.parts(*operand).iter().any(|part| matches!(part, Part::Imm(_)))
        };
        if self.handler.is_none() && !self.code[self.statement].operands.iter().any(needs_constants)
        {
            let (data, arguments) = self.describe(Type::BOTTOM);
            let trap = Box::new(NativeCall {
                function: entries::fallback,
                data,
                arguments,
                site: self.site(),
            });
            return self.out.push(Inst::Guard {
                condition: passes.condition,
                fails_if: !passes.holds_if,
                trap,
            });
        }
        let fails = self.out.add_block(true);
        self.out.continue_if(passes, fails);
        let next = self.out.current();
        self.out.switch_to(fails);
        let (data, arguments) = self.describe(Type::BOTTOM);
        self.call_rust(entries::fallback, data, arguments, self.held(Type::BOTTOM), false);
        self.out.switch_to(next);
    }

    /// The result of `fast` if `test` holds, and otherwise the runtime's.
    pub(super) fn fast_path(&mut self, test: Test, fast: impl FnOnce(&mut Self) -> Parts) -> Parts {
        self.fast_or_slow(test, self.result_shape(), fast, Self::fall_back)
    }

    pub(super) fn fast_or_slow(
        &mut self,
        test: Test,
        shape: &Shape,
        fast: impl FnOnce(&mut Self) -> Parts,
        slow: impl FnOnce(&mut Self) -> Parts,
    ) -> Parts {
        let (merge, otherwise) = (self.out.add_sibling(), self.out.add_block(true));
        self.out.continue_if(test, otherwise);
        let parts = fast(self);
        self.out.jump_with(merge, &parts, shape);
        self.out.switch_to(otherwise);
        let parts = slow(self);
        self.out.jump_with(merge, &parts, shape);
        self.out.switch_to(merge);
        self.out.add_parameters(merge, shape)
    }

    fn dynamic_call(&mut self, operands: &[Operand]) -> Parts {
        let store = &self.runtime.store;
        let array = self.out.scratch(8 * operands.len() as u32);
        let types: Vec<_> = operands.iter().map(|&operand| self.type_of(operand)).collect();
        let mut unknown = Vec::new();
        for (at, (&operand, &ty)) in (0..).zip(operands.iter().zip(&types)) {
            let object = self.pointer(operand);
            self.out.store(Scalar::I64, object, array.plus(8 * at));
            unknown.extend((!store.is_dispatch_leaf(ty)).then_some(object));
        }
        let resolve = |this: &mut Self, probe: [Part; 3]| {
            let words = [this.out.address_of(array)].into_iter().chain(probe);
            let words = words.map(|word| this.out.integer(word)).collect();
            this.call_rust(entries::dispatch, operands.len(), words, this.held(Type::INT64), false)
        };
        let entry = if unknown.len() > 2 {
            resolve(self, [Part::Imm(0); 3])
        } else {
            let site = store.tuple(&types).index() as u64;
            let (hit, line, key) = self.probe_cache(&unknown, site);
            self.fast_or_slow(
                hit,
                self.held(Type::INT64),
                |this| {
                    Parts::from_slice(&[this
                        .out
                        .load_word(line, offset_of!(CacheLine, entry) as u32)])
                },
                |this| resolve(this, [line, key, Part::Imm(site)]),
            )
        };
        let shape = self.boxed(self.code[self.statement].ty);
        let array = if self.leaves_frame(shape) {
            self.move_out_of_frame(array, operands.len())
        } else {
            array
        };
        let (array, entry) = (self.out.address_of(array), self.out.integer(entry[0]));
        let arguments = [self.out.integer(array)].into_iter().collect();
        self.call_code(Callee::Register(entry), arguments, shape)
    }

    /// Gives whether the cache has the call, the line that it belongs in, and its key.
    fn probe_cache(&mut self, unknown: &[Part], site: u64) -> (Test, Part, Part) {
        use BinaryOp::*;
        let (mut key, mut hash) = (Part::Imm(0), Part::Imm(site * 101 % CACHE_LINES as u64));
        for (position, &object) in unknown.iter().enumerate() {
            let number = self.type_number(object);
            if position == 0 {
                (key, hash) = (number, self.out.wide(Add, hash, number));
            } else {
                let (high, spread) = (
                    self.out.wide(Shl, number, Part::Imm(32)),
                    self.out.wide(Mul, number, Part::Imm(37)),
                );
                (key, hash) = (self.out.wide(Or, key, high), self.out.wide(Add, hash, spread));
            }
        }
        let index = self.out.wide(And, hash, Part::Imm(CACHE_LINES as u64 - 1));
        let offset = self.out.wide(Mul, index, Part::Imm(size_of::<CacheLine>() as u64));
        let line =
            self.out.wide(Add, offset, Part::Imm(self.runtime.dispatcher.cache().as_ptr() as u64));
        let world = self
            .out
            .load(Scalar::I64, Address::of(Base::Context, offset_of!(Context, world) as i32));
        let expected = [
            (offset_of!(CacheLine, key), key),
            (offset_of!(CacheLine, site), Part::Imm(site)),
            (offset_of!(CacheLine, world), world),
        ];
        let [a, b, c] = expected.map(|(offset, expected)| {
            let found = self.out.load_word(line, offset as u32);
            self.out.wide(Xor, found, expected)
        });
        let differences = self.out.wide(Or, a, b);
        let differences = self.out.wide(Or, differences, c);
        (self.out.is_equal(differences, Part::Imm(0)), line, key)
    }
}
