//! Damages valid IR at random. What comes of it is refused, or runs to the interpreter's answer.
//!
//! `MUTATIONS=100000` tries more, and `SEED=n` starts elsewhere.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use philia_ir::passes::{Level, Pipeline};
use philia_ir::{
    Block, Const, Dominators, FastMath, Graph, IRCode, Location, Loops, Op, Operand, Symbol,
    Terminator, Type, Uses, Value, text,
};
use philia_jit::{Cause, Native, Runtime};

use crate::{EXECUTIONS, call, define, parse, runtime_with};

const PROGRAMS: &str = include_str!("programs.ir");
const CALLEES: &str = include_str!("callees.ir");

const CONSTANTS: &str = "0, 1, 2, -1, 3, 64, -9223372036854775808, 0.0, 1.5, -2.0, 2.5f0, 0x03, Int32(-1), true, \
    false, 'a', nothing, undef, \"text\", :contents, :add, :max, :swap, :acquire, :release, :system, (1, 2.0), (), Int64, \
    Float64, UInt8, Bool, Any, Union{}, Box, Symbol, Array{Int64, 1}, Array{Any, 1}, Array{Float64, 2}, Union{Int64, Nothing}, \
    Tuple{Int64, Int64}, Tuple, Integer, Type{Int64}, twice, pick, gather";

/// Every program takes an `Int64`, a `Float64` and anything.
const ARGUMENTS: [&str; 3] = ["3, 1.5, 2", "0, -0.0, nothing", "-5, 8.0, (1, 2.5)"];

/// How many rounds of loops the interpreter runs before it gives a function up as endless.
const FUEL: u32 = 300;

#[derive(Default)]
struct Rounds(u32);

static NATIVES: &[Native] = &[Native::new("round", &[], Type::NOTHING, |call| {
    let mut rounds = call.state::<Rounds>();
    rounds.0 += 1;
    if rounds.0 > FUEL { Err(call.halt(Cause::TimeLimit)) } else { Ok(().into()) }
})];

struct Mutator<'a> {
    seed: u64,
    runtime: &'a Runtime,
    constants: &'a [Const],
    code: IRCode,
}

impl Mutator<'_> {
    /// SplitMix64.
    fn below(&mut self, bound: usize) -> usize {
        self.seed = self.seed.wrapping_add(0x9e3779b97f4a7c15);
        let mixed = (self.seed ^ self.seed >> 30).wrapping_mul(0xbf58476d1ce4e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d049bb133111eb);
        (mixed ^ mixed >> 31) as usize % bound.max(1)
    }

    /// Now and then it is past the end.
    fn index(&mut self, count: usize) -> usize {
        match self.below(80) {
            0 => count,
            1 => u32::MAX as usize,
            _ => self.below(count),
        }
    }

    fn value(&mut self) -> Value {
        Value::from_index(self.index(self.code.statements.len()))
    }

    fn block(&mut self) -> Block {
        Block::from_index(self.index(self.code.blocks.len()))
    }

    fn op(&mut self) -> Op {
        Op::ALL[self.below(Op::ALL.len())]
    }

    fn constant(&mut self) -> Const {
        self.constants[self.below(self.constants.len())]
    }

    fn ty(&mut self) -> Type {
        std::iter::repeat_with(|| self.constant().as_type()).flatten().next().unwrap()
    }

    fn operand(&mut self) -> Operand {
        match self.below(5) {
            0 | 1 => self.value().into(),
            2 => Operand::Argument(self.index(4) as u32),
            _ => self.constant().into(),
        }
    }

    fn operands(&mut self, op: Op) -> Vec<Operand> {
        let count = (op.arity().start() + self.below(3)).min(*op.arity().end());
        (0..count).map(|_| self.operand()).collect()
    }

    fn terminator(&mut self) -> Terminator {
        let (operand, first, second) = (self.operand(), self.block(), self.block());
        match self.below(6) {
            0 => Terminator::Goto(first),
            1 => Terminator::Branch { condition: operand, then: first, otherwise: second },
            2 => Terminator::Switch {
                value: operand,
                cases: vec![(self.constant(), first)],
                default: second,
            },
            3 => Terminator::Catch { next: first, handler: second },
            4 => Terminator::Return(operand),
            _ => Terminator::Unreachable,
        }
    }

    /// One call of the editing API, which may refuse it.
    fn edit(&mut self) -> Option<()> {
        let (value, other, block, target) =
            (self.value(), self.value(), self.block(), self.block());
        let (operand, op, ty, at) = (self.operand(), self.op(), self.ty(), self.index(3));
        let (operands, terminator, constant) =
            (self.operands(op), self.terminator(), self.constant());
        let (choice, store) = (self.below(32), self.runtime.store());
        let mut code = self.code.builder(store);
        let outcome = match choice {
            0..=5 => code.set_operand(value, at, operand).map(drop),
            6..=8 => {
                let inputs = code.statement(value).ok()?.inputs().to_vec();
                code.replace(value, op, inputs)
            }
            9 => code.replace(value, op, operands),
            10..=12 => code.set_type(value, ty),
            13 => code.replace_all_uses(value, operand).and_then(|()| code.erase(value)),
            14 => code
                .position_before(other)
                .and_then(|()| code.remove(value))
                .and_then(|()| code.reinsert(value)),
            15 => code
                .position_after(other)
                .and_then(|()| code.clone_statement(value))
                .and_then(|it| code.reinsert(it)),
            16 | 17 => {
                code.position_after(value).ok()?;
                let new = code
                    .op(op, [value.into()].into_iter().chain(operands.into_iter().skip(1)))
                    .ok()?;
                code.replace_all_uses(value, new)
            }
            18 => code.set_terminator(block, terminator),
            19 | 20 => code.set_successor(block, at, target).map(drop),
            21 => code.set_condition(block, operand),
            22 => code.set_case(block, constant, target),
            23 => code.split_before(value).and_then(|_| code.split_edge(block, target)).map(drop),
            24 => code.set_catch_edge(value, Some(target)),
            25 => code.set_catch_edge(value, None),
            26 => code
                .remove_incoming(value, at)
                .and_then(|(source, _)| code.push_incoming(value, source, operand)),
            27 => code.set_tail(value, at > 0),
            28 => code.add_bundle(value, store.symbol("tag"), &operands),
            29 => code.set_arguments(value, &operands),
            30 => code.set_callee(value, operand),
            _ => {
                let variable = code.add_variable().ok()?;
                code.position_at_end(block).and_then(|()| code.define(variable, operand)).ok()?;
                code.position_before(value).ok()?;
                let read = code.use_variable(variable).ok()?;
                code.set_operand(value, at, read).ok()?;
                code.finish()
            }
        };
        outcome.ok()
    }

    /// Goes past the API, to the fields that only the compiler is meant to touch.
    fn corrupt(&mut self) -> Option<()> {
        let (value, block, source) = (self.value(), self.block(), self.block());
        let (operand, op, ty, terminator) =
            (self.operand(), self.op(), self.ty(), self.terminator());
        let (number, any_type) = (self.index(8), Type::from_index(self.index(80)));
        let forged = [
            Const::Bits(any_type, number as u64),
            Const::Singleton(any_type),
            Const::Type(any_type),
            Const::Symbol(Symbol::from_index(number)),
            Const::Object(any_type, philia_ir::Handle::from_index(number)),
            Const::Instance(philia_ir::Instance::from_index(number)),
            Const::Module(philia_ir::Module::from_index(number)),
        ][self.below(7)];
        let (choice, code) = (self.below(20), &mut self.code);
        let (statement, data) =
            (code.statements.get_mut(value.index())?, code.blocks.get_mut(block.index())?);
        match choice {
            0 => statement.op = op,
            1 => statement.operands.push(operand),
            2 => statement.operands.truncate(number),
            3..=5 => *statement.operands.last_mut()? = forged.into(),
            6 => statement.sources.push(source),
            7 => statement.ty = any_type,
            8 => statement.bundled = number as u16,
            9 => statement.is_tail = true,
            10 => statement.cold = true,
            11 if !statement.op.is_float_arithmetic() && !statement.op.is_call() => {
                statement.fast_math = FastMath::ALL
            }
            12 => statement.location = Location { inlined: number as u32, ..statement.location },
            13 => data.statements.push(value),
            14 => data.statements.insert(0, Value::from_index(number)),
            15 => data.terminator = terminator,
            16 => code.blocks.truncate(number),
            17 => code.parameters.truncate(number),
            18 => *code.parameters.get_mut(number)? = ty,
            _ => code.return_type = ty,
        }
        Some(())
    }

    fn mutate(&mut self) {
        for _ in 0..1 + self.below(3) {
            let change = if self.below(6) == 0 { Self::corrupt } else { Self::edit };
            (0..8).find_map(|_| change(self));
        }
    }
}

/// What can be asked of any code, sound or not, without a panic.
fn inspect(code: &IRCode, runtime: &Runtime) {
    let graph = Graph::new(code);
    Loops::new(&graph, &Dominators::new(&graph));
    Uses::new(code);
    code.values().into_iter().for_each(|value| _ = code.effects(value, runtime));
    _ = (code.verify(runtime.store()), format!("{:#}", code.display(runtime)));
}

fn counting_rounds(mut code: IRCode, runtime: &Runtime) -> IRCode {
    let graph = Graph::new(&code);
    let mut builder = code.builder(runtime.store());
    for &header in graph.order().iter().filter(|&&block| graph.is_loop_header(block)) {
        for &source in graph.predecessors(header) {
            let between = builder.split_edge(source, header).unwrap();
            builder.position_at_end(between).unwrap();
            builder
                .op(Op::Native, [Const::Symbol(runtime.store().symbol("round")).into()])
                .unwrap();
        }
    }
    code
}

/// Says whether the code was accepted.
fn check(code: &IRCode, [interpreter, compilers @ ..]: &[Runtime; 3]) -> bool {
    inspect(code, interpreter);
    if code.check(interpreter).is_err() {
        assert!(call(interpreter, code, ARGUMENTS[0]).contains("invalid IR"));
        return false;
    }
    let (source, counting) =
        (code.display(interpreter).to_string(), counting_rounds(code.clone(), interpreter));
    for arguments in ARGUMENTS {
        interpreter.state::<Rounds>().0 = 0;
        let expected = call(interpreter, &counting, arguments);
        assert!(!expected.starts_with("Internal"), "{expected}");
        if expected.ends_with("Limit") || expected.contains("invalid IR") {
            continue;
        }
        for compiler in compilers {
            assert_eq!(
                call(compiler, &parse(compiler, &source), arguments),
                expected,
                "for {arguments}"
            );
        }
    }
    true
}

#[test]
fn damaged_code_is_refused_or_runs_as_the_interpreter_does() {
    let runtimes = EXECUTIONS.map(|execution| {
        let runtime = runtime_with(execution, |options| {
            options.time_limit = Some(Duration::from_secs(60));
            options.memory_limit = Some(64 << 20);
        });
        runtime.register(NATIVES);
        define(&runtime, CALLEES);
        runtime
    });
    let runtime = &runtimes[0];
    let constants = text::parse_constants(CONSTANTS, runtime).unwrap();
    let mut programs = text::parse_functions(PROGRAMS, runtime, None).unwrap();
    for untyped in programs.clone() {
        programs.push(runtime.transform(untyped, &Pipeline::standard(Level::O2)).unwrap());
    }
    assert!(programs.iter().all(|program| check(program, &runtimes)));

    let setting = |name, default| std::env::var(name).map_or(default, |it| it.parse().unwrap());
    let (first, count) = (setting("SEED", 0), setting("MUTATIONS", 2000));
    let (mut accepted, mut failed) = (0, Vec::new());
    for seed in first..first + count {
        let code = programs[seed as usize % programs.len()].clone();
        let mut mutator = Mutator { seed: seed << 24, runtime, constants: &constants, code };
        match catch_unwind(AssertUnwindSafe(|| {
            mutator.mutate();
            if count == 1 {
                // A signal would end the test without a word.
                eprintln!("{}", mutator.code.display(runtime));
            }
            check(&mutator.code, &runtimes)
        })) {
            Ok(is_accepted) => accepted += u64::from(is_accepted),
            Err(_) => {
                let text =
                    catch_unwind(AssertUnwindSafe(|| mutator.code.display(runtime).to_string()));
                eprintln!("with SEED={seed}:\n{}", text.unwrap_or_default());
                failed.push(seed);
            }
        }
    }
    assert_eq!(failed, []);
    println!("{accepted} of {count} were accepted");
    assert!(
        count < 100 || (count / 5..count * 4 / 5).contains(&accepted),
        "{accepted} were accepted"
    );
}
