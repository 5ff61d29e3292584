//! The reference interpreter: untyped IRCode on boxed values, with every call dispatched.
//!
//! It runs top-level code, and everything under `--interpret`. It shares neither optimisation nor
//! code generation with the JIT, which makes it what tests compare against.

use philia_ir::{Block, Const, IRCode, Op, Operand, Statement, Terminator};

use crate::runtime::{Frame, Place, Runtime, Thrown, Value, Values};

/// How a function's frame ends.
pub(crate) enum Exit {
    Return(Value),
    /// The callee and arguments of a tail call, which the function's caller is to make.
    TailCall(Values),
}

impl Exit {
    pub fn finish(self, runtime: &Runtime) -> Result<Value, Thrown> {
        match self {
            Exit::Return(result) => Ok(result),
            Exit::TailCall(arguments) => runtime.call_values(&arguments),
        }
    }
}

/// Runs `code` with these arguments, one for each parameter.
pub(crate) fn interpret(
    runtime: &Runtime,
    code: &IRCode,
    arguments: &[Value],
    statics: &[Option<Const>],
) -> Result<Exit, Thrown> {
    run(runtime, code, arguments, statics, false)
}

/// Runs code that takes no arguments and sees each of its definitions at once.
pub(crate) fn interpret_top_level(runtime: &Runtime, code: &IRCode) -> Result<Value, Thrown> {
    run(runtime, code, &[runtime.nothing()], &[], true)?.finish(runtime)
}

fn run(
    runtime: &Runtime,
    code: &IRCode,
    arguments: &[Value],
    statics: &[Option<Const>],
    is_top_level: bool,
) -> Result<Exit, Thrown> {
    let base = {
        let mut roots = runtime.frames.borrow_mut();
        let base = roots.len();
        roots.resize(base + code.statements.len(), arguments[0]);
        roots.extend_from_slice(arguments);
        base
    };
    let result = Interpreter { runtime, code, statics, base, is_top_level }.run();
    runtime.frames.borrow_mut().truncate(base);
    result
}

/// Its values, and then its arguments, are roots in `runtime.frames` from `base` on.
struct Interpreter<'a> {
    runtime: &'a Runtime,
    code: &'a IRCode,
    statics: &'a [Option<Const>],
    base: usize,
    is_top_level: bool,
}

impl Interpreter<'_> {
    fn run(&self) -> Result<Exit, Thrown> {
        let mut block = Block::ENTRY;
        loop {
            self.runtime.poll()?;
            self.runtime.collect_if_due()?;
            let next = match (self.statements(block)?, &self.code[block].terminator) {
                (Some(handler), _) => handler,
                (_, Terminator::Goto(next) | Terminator::Catch { next, .. }) => *next,
                (_, &Terminator::Branch { condition, then, otherwise }) => {
                    if self.get(condition).as_bool() == Some(true) { then } else { otherwise }
                }
                (_, &Terminator::Switch { value, ref cases, default }) => {
                    let value = self.get(value);
                    let found = value.bits().map(|bits| Const::Bits(value.ty(), bits));
                    cases.iter().find(|case| Some(case.0) == found).map_or(default, |case| case.1)
                }
                (_, &Terminator::Return(result)) => return Ok(self.exit(result)),
                (_, Terminator::Unreachable) => {
                    return Err(self.runtime.error("unreachable code was reached"));
                }
                (_, other) => unreachable!("{other:?} has no meaning here"),
            };
            self.take_edge(block, next);
            block = next;
        }
    }

    fn exit(&self, result: Operand) -> Exit {
        match self.code.definition(result).filter(|statement| statement.is_tail) {
            Some(call) => Exit::TailCall(call.operands.iter().map(|&it| self.get(it)).collect()),
            None => Exit::Return(self.get(result)),
        }
    }

    /// Gives the handler to go to, if the block's last statement throws into one.
    fn statements(&self, block: Block) -> Result<Option<Block>, Thrown> {
        let data = &self.code[block];
        for &value in &data.statements {
            let statement = &self.code[value];
            if statement.op == Op::Phi || statement.is_tail {
                continue;
            }
            let outcome = self.statement(statement);
            if self.is_top_level {
                self.runtime.context.world.set(self.runtime.program.newest_world());
            }
            match outcome {
                Ok(result) => self.runtime.frames.borrow_mut()[self.base + value.index()] = result,
                Err(thrown) => {
                    let frame =
                        Frame { function: self.code.name, location: statement.location, count: 1 };
                    self.runtime.trace(Place::Interpreted(frame));
                    return match data.terminator {
                        Terminator::Catch { handler, .. }
                            if data.statements.last() == Some(&value)
                                && self.runtime.is_catchable() =>
                        {
                            Ok(Some(handler))
                        }
                        _ => Err(thrown),
                    };
                }
            }
        }
        Ok(None)
    }

    /// The φ nodes of a block take their values at once.
    fn take_edge(&self, from: Block, to: Block) {
        let inputs = self.code.phis(to).filter_map(|phi| self.code[phi].incoming_from(from));
        let values: Values = inputs.map(|input| self.get(input)).collect();
        let mut roots = self.runtime.frames.borrow_mut();
        self.code
            .phis(to)
            .zip(values)
            .for_each(|(phi, value)| roots[self.base + phi.index()] = value);
    }

    fn get(&self, operand: Operand) -> Value {
        let slot = match operand {
            Operand::Value(value) => value.index(),
            Operand::Argument(index) => self.code.statements.len() + index as usize,
            // `@time` around a call should not count the boxes of its constant arguments.
            Operand::Const(constant) if self.is_top_level => {
                return self.runtime.unmetered(|| self.runtime.value(constant));
            }
            Operand::Const(constant) => return self.runtime.value(constant),
        };
        self.runtime.frames.borrow()[self.base + slot]
    }

    fn statement(&self, statement: &Statement) -> Result<Value, Thrown> {
        let runtime = self.runtime;
        if let (
            Op::GetGlobal,
            &[Operand::Const(Const::Module(module)), Operand::Const(Const::Symbol(name))],
        ) = (statement.op, statement.operands.as_slice())
        {
            return runtime.get_global(module, name);
        }
        let operands: Values =
            statement.inputs().iter().map(|&operand| self.get(operand)).collect();
        let number = || operands[0].as_int().and_then(|number| usize::try_from(number).ok());
        match statement.op {
            Op::StaticParameter => {
                let value =
                    number().and_then(|number| *self.statics.get(number.checked_sub(1)?)?);
                Ok(runtime.value(value.unwrap_or(Const::UNDEF)))
            }
            Op::DefineMethod => {
                let body = number().and_then(|number| self.code.nested.get(number));
                let body =
                    body.ok_or_else(|| runtime.error("define_method: there is no such body"))?;
                runtime.define_method(body, &operands[1..]).map(|()| runtime.nothing())
            }
            op => runtime.execute(op, &operands),
        }
    }
}
