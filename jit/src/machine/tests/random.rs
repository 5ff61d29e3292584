//! Random functions on random graphs, irreducible ones too, compared with the model.

use RegClass::{Float, Int};

use super::arithmetic::*;
use super::atomics::{ATOMIC, INTEGER_SCALARS};
use super::*;

const SEEDS: u64 = 150;

/// The memory holds the fuel, then integers, then floats. Floats never become integers by their
/// bits, since which NaN an operation gives is open.
const INTEGER_WORDS: usize = 40;
const FLOAT_WORDS: usize = 40;
const FIRST_FLOAT: usize = 1 + INTEGER_WORDS;

/// Of the calls between compiled functions: more of each class than there are registers for.
const SIGNATURE: [RegClass; 20] = {
    let mut classes = [Int; 20];
    let mut position = 1;
    while position < 20 {
        classes[position] = Float;
        position += 2;
    }
    classes
};

/// SplitMix64.
pub struct Random(pub u64);

impl Random {
    pub fn next(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    fn below(&mut self, limit: usize) -> usize {
        self.next() as usize % limit
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }
}

struct Generator {
    random: Random,
    builder: Builder,
    memory: VReg,
    /// The entry of a function that reverses a `SIGNATURE`.
    callee: usize,
    /// The present value of each variable: integers and floats by turns.
    variables: Vec<VReg>,
    /// Values from the entry block, which every block may use.
    invariants: Vec<VReg>,
}

impl Generator {
    fn function(seed: u64, callee: usize) -> Function {
        let (builder, memory) = Builder::new();
        let (variables, invariants) = Default::default();
        let mut this =
            Generator { random: Random(seed), builder, memory, callee, variables, invariants };
        this.builder.function.scratch_size = 8;
        this.builder.store(memory, SCRATCH);
        let classes = [Int, Float].repeat(1 + this.random.below(18));
        this.reload(&classes);
        this.invariants = this.variables[..2 * this.random.below(classes.len() / 2 + 1)].to_vec();
        let blocks: Vec<_> = (0..1 + this.random.below(8))
            .map(|_| this.builder.block(if this.random.below(4) == 0 { &[] } else { &classes }))
            .collect();
        this.leave(&blocks);
        for (block, parameters) in &blocks {
            this.builder.current = *block;
            this.builder.function.blocks[block.index()].cold = this.random.below(6) == 0;
            this.variables = parameters.to_vec();
            if parameters.is_empty() {
                this.reload(&classes);
            }
            this.burn_fuel();
            for _ in 0..this.random.below(14) {
                this.statement();
            }
            this.leave(&blocks);
        }
        this.builder.function
    }

    fn home(&self, position: usize, class: RegClass) -> Address {
        word(self.memory, position / 2 + if class == Int { 1 } else { FIRST_FLOAT })
    }

    fn reload(&mut self, classes: &[RegClass]) {
        let homes: Vec<_> =
            classes.iter().enumerate().map(|(at, &class)| self.home(at, class)).collect();
        self.variables =
            classes.iter().zip(homes).map(|(&c, home)| self.builder.load(c, home)).collect();
    }

    fn burn_fuel(&mut self) {
        let fuel = self.builder.load(Int, word(self.memory, 0));
        let goes_on = self.builder.branch(test(IntTest::Eq, fuel, Source::Imm(0)));
        for (position, &variable) in self.variables.iter().enumerate() {
            if self.random.below(4) > 0 {
                self.builder.store(variable, self.home(position, variable.class()));
            }
        }
        self.builder.give(&[self.variables[0]]);
        self.builder.current = goes_on;
        let fuel = self.builder.binary(BinaryOp::Sub, fuel, Source::Imm(1));
        self.builder.store(fuel, word(self.memory, 0));
    }

    /// Ends the block with a jump, a branch or a catch.
    fn leave(&mut self, blocks: &[(Block, Registers)]) {
        let before = self.variables.clone();
        let from = self.builder.current;
        let other = match self.random.below(5) {
            0 => return self.jump(blocks),
            2 => return self.switch(blocks),
            1 => {
                let call = self.call(true);
                self.builder.catch(call)
            }
            _ => {
                let condition = self.condition(1);
                self.builder.branch(condition)
            }
        };
        self.jump(blocks);
        (self.builder.current, self.variables) = (other, before);
        self.jump(blocks);
        // A branch straight to a block without parameters makes a critical edge.
        let (target, parameters) = &blocks[self.random.below(blocks.len())];
        if let Terminator::Branch { then, .. } =
            &mut self.builder.function.blocks[from.index()].terminator
            && parameters.is_empty()
        {
            *then = *target;
        }
    }

    fn switch(&mut self, blocks: &[(Block, Registers)]) {
        let any = self.value(Int, 1);
        let value = self.builder.binary(BinaryOp::And, any, Source::Imm(15));
        let arms = [(); 3].map(|()| self.builder.block(&[]).0);
        let keys: Vec<_> = (-2..14).filter(|_| self.random.below(3) > 0).collect();
        let cases = keys.into_iter().map(|key| (key, self.random.pick(&arms))).collect();
        self.builder.end(Terminator::Switch { value, cases, default: arms[0] });
        let before = self.variables.clone();
        for arm in arms {
            (self.builder.current, self.variables) = (arm, before.clone());
            self.statement();
            self.jump(blocks);
        }
    }

    fn jump(&mut self, blocks: &[(Block, Registers)]) {
        if self.random.below(3) == 0 {
            let classes: Vec<_> = self.variables.iter().map(|variable| variable.class()).collect();
            let (empty, parameters) = self.builder.block(&classes);
            self.builder.jump(empty, &self.variables);
            (self.builder.current, self.variables) = (empty, parameters.to_vec());
            let count = self.variables.len();
            self.variables.rotate_left(2 % count);
        }
        if self.random.below(3) == 0 {
            self.inner_loop();
        }
        let (target, parameters) = &blocks[self.random.below(blocks.len())];
        self.builder.jump(*target, &self.variables[..parameters.len()]);
    }

    /// A few rounds, with a cold detour and two exits, after which the loop's own values are used.
    fn inner_loop(&mut self) {
        let mut start = self.variables.clone();
        start.push(self.builder.constant(Int, 3));
        let classes: Vec<_> = start.iter().map(|value| value.class()).collect();
        let (header, mut parameters) = self.builder.block(&classes);
        self.builder.jump(header, &start);
        let rounds = parameters.pop().unwrap();
        (self.builder.current, self.variables) = (header, parameters.to_vec());
        self.statement();
        let leaving = self.variables.clone();

        let (after, _) = self.builder.block(&[]);
        for condition in [test(IntTest::Eq, rounds, Source::Imm(0)), self.condition(1)] {
            let stays = self.builder.branch(condition);
            self.builder.jump(after, &[]);
            self.builder.current = stays;
        }
        let condition = self.condition(1);
        let detour = self.builder.branch(condition);
        self.builder.function.blocks[detour.index()].cold = true;
        for block in [self.builder.current, detour] {
            (self.builder.current, self.variables) = (block, leaving.clone());
            if block == detour {
                let call = self.call(false);
                self.builder.push(call);
            }
            self.statement();
            let mut next = self.variables.clone();
            next.push(self.builder.binary(BinaryOp::Sub, rounds, Source::Imm(1)));
            self.builder.jump(header, &next);
        }
        (self.builder.current, self.variables) = (after, leaving);
        if self.random.below(4) == 0 {
            self.inner_loop();
        }
    }

    fn assign(&mut self, value: VReg) {
        let position = 2 * self.random.below(self.variables.len() / 2);
        self.variables[position + usize::from(value.class() == Float)] = value;
    }

    fn statement(&mut self) {
        let class = self.random.pick(&[Int, Int, Float]);
        let inst = match self.random.below(24) {
            0 => self.call(false),
            1 => Inst::Poll { site: Site(1) },
            2 => {
                let arguments = [self.value(Int, 1), self.value(Float, 0), self.value(Int, 0)];
                let condition = test(IntTest::Ne, self.value(Int, 1), Source::Imm(641));
                Inst::Guard { condition, fails_if: false, trap: reversal(&arguments, 2) }
            }
            6 => self.atomic(),
            7 => Inst::KeepAlive { value: self.value(Int, 1) },
            3..=5 => {
                let (from, (scalar, address)) = (self.value(class, 1), self.place(class));
                Inst::Store { scalar, from: Source::Reg(from), address }
            }
            _ => {
                let value = self.value(class, 3);
                return self.assign(value);
            }
        };
        self.builder.push(inst);
    }

    fn atomic(&mut self) -> Inst {
        let address = word(self.memory, 1 + self.random.below(20));
        let address = self.builder.define(Int, |to| Inst::AddressOf { to, address });
        let scalar = self.random.pick(&INTEGER_SCALARS);
        let ordering = self.random.pick(&[Ordering::Relaxed, Ordering::Sequential]);
        let atomic = Atomic { scalar, ordering, address };
        let (value, replacement) = (self.value(Int, 1), self.value(Int, 0));
        let to = self.builder.register(Int);
        let inst = match self.random.below(6) {
            0 => return Inst::AtomicStore { atomic, from: value },
            1 => Inst::AtomicLoad { atomic, to },
            2 => Inst::CompareAndSwap { atomic, to, expected: value, replacement },
            _ => Inst::AtomicUpdate { op: self.random.pick(&ATOMIC), atomic, to, value },
        };
        self.assign(to);
        inst
    }

    fn call(&mut self, may_fail: bool) -> Inst {
        let is_native = self.random.below(2) == 0;
        let classes = if is_native { &SIGNATURE[..1 + self.random.below(4)] } else { &SIGNATURE };
        let arguments: Registers = classes.iter().map(|&class| self.value(class, 0)).collect();
        let results: Registers = classes.iter().rev().map(|&c| self.builder.register(c)).collect();
        for _ in 0..3 {
            let result = self.random.pick(&results);
            self.assign(result);
        }
        if is_native {
            return Inst::Native { call: reversal(&arguments, 3), results, leaf: !may_fail };
        }
        let address = Callee::Register(self.builder.constant(Int, self.callee as u64));
        let callee =
            self.random.pick(&[Callee::Address(self.callee), Callee::Lazy(self.callee), address]);
        Inst::Call { callee, arguments, results, site: Site(4) }
    }

    fn place(&mut self, class: RegClass) -> (Scalar, Address) {
        let (scalar, first, shift) = match class {
            Int => {
                let scalars = [Scalar::I8, Scalar::I16, Scalar::I32, Scalar::I64, Scalar::I64];
                (self.random.pick(&scalars), 1, self.random.below(4) as u8)
            }
            _ => (Scalar::F64, FIRST_FLOAT, 3),
        };
        let base =
            if self.random.below(8) == 0 { self.builder.load(Int, SCRATCH) } else { self.memory };
        let mut address = word(base, first + self.random.below(20));
        if self.random.below(2) == 0 {
            let any = self.value(Int, 0);
            let small = self.builder.binary(BinaryOp::And, any, Source::Imm(7));
            let addend = Source::Imm(self.random.below(4) as i64);
            address.index = Some((self.builder.binary(BinaryOp::Add, small, addend), shift));
        }
        (scalar, address)
    }

    fn source(&mut self, depth: usize) -> Source {
        match self.random.below(4) {
            0 => Source::Imm(self.random.pick(&INTEGERS)),
            1 => Source::Imm(self.random.below(4) as i64),
            _ => Source::Reg(self.value(Int, depth)),
        }
    }

    fn condition(&mut self, depth: usize) -> Condition {
        if self.random.below(4) == 0 {
            let (test, width) = (self.random.pick(&FLOAT_TESTS), Width::W64);
            return Condition::Float {
                test,
                width,
                a: self.value(Float, depth),
                b: self.value(Float, depth),
            };
        }
        let (test, width) = (self.random.pick(&INT_TESTS), self.random.pick(&WIDTHS));
        Condition::Int { test, width, a: self.value(Int, depth), b: self.source(depth) }
    }

    fn value(&mut self, class: RegClass, depth: usize) -> VReg {
        let to = self.builder.register(class);
        let inst = match (self.random.below(if depth == 0 { 5 } else { 14 }), class) {
            (0, Int) => Inst::Const { to, bits: self.random.pick(&INTEGERS) as u64 },
            (0, _) => Inst::Const { to, bits: self.random.pick(&FLOATS).to_bits() },
            (choice @ 1..=4, _) => {
                let is_invariant = choice == 1 && !self.invariants.is_empty();
                let pool = if is_invariant { &self.invariants } else { &self.variables };
                return pool[2 * self.random.below(pool.len() / 2) + usize::from(class == Float)];
            }
            (5 | 6, _) => {
                let (scalar, address) = self.place(class);
                Inst::Load { scalar, to, address }
            }
            (7, _) => {
                let condition = self.condition(depth - 1);
                let (then, otherwise) =
                    (self.value(class, depth - 1), self.value(class, depth - 1));
                Inst::Select { to, condition, then, otherwise }
            }
            (_, Int) => self.integer_operation(to, depth - 1),
            _ => self.float_operation(to, depth - 1),
        };
        self.builder.push(inst);
        to
    }

    fn integer_operation(&mut self, to: VReg, depth: usize) -> Inst {
        let width = self.random.pick(&[Width::W32, Width::W64, Width::W64]);
        match self.random.below(12) {
            0 => Inst::Set { to, condition: self.condition(depth) },
            1 => Inst::Unary { op: self.random.pick(&UNARY), width, to, a: self.value(Int, depth) },
            2 => {
                let (op, width) = (FloatUnaryOp::ToInt, Width::W64);
                Inst::FloatUnary { op, width, to, a: self.value(Float, depth) }
            }
            3 => {
                // Multiplication and division in fixed registers, by a number from 1 to 255.
                let any = self.value(Int, depth);
                let byte = self.builder.binary(BinaryOp::And, any, Source::Imm(255));
                let b = self.builder.binary(BinaryOp::Or, byte, Source::Imm(1));
                let a = if self.random.below(4) == 0 { b } else { self.value(Int, depth) };
                let op = self.random.pick(&BINARY[9..]);
                Inst::Binary { op, width: Width::W64, to, a, b: Source::Reg(b) }
            }
            choice => {
                let op = if choice == 4 { BinaryOp::Add } else { self.random.pick(&BINARY[..9]) };
                Inst::Binary { op, width, to, a: self.value(Int, depth), b: self.source(depth) }
            }
        }
    }

    fn float_operation(&mut self, to: VReg, depth: usize) -> Inst {
        let width = Width::W64;
        match self.random.below(5) {
            0 => {
                Inst::FloatUnary { op: FloatUnaryOp::FromInt, width, to, a: self.value(Int, depth) }
            }
            2 => {
                let [a, b, c] = [(); 3].map(|()| self.value(Float, depth));
                Inst::MultiplyAdd { width, to, a, b, c }
            }
            1 => {
                let op = self.random.pick(&FLOAT_UNARY);
                Inst::FloatUnary { op, width, to, a: self.value(Float, depth) }
            }
            _ => {
                let (a, b) = (self.value(Float, depth), self.value(Float, depth));
                Inst::FloatBinary {
                    op: self.random.pick(&FLOAT_BINARY),
                    width,
                    to,
                    a,
                    b,
                    reassociates: false,
                }
            }
        }
    }
}

const SCRATCH: Address = Address::of(Base::Scratch, 0);

#[test]
fn random_functions_agree_with_the_model() {
    in_every_mode(|runtime| {
        let callee = runtime.compile(&reverser(&SIGNATURE));
        for seed in 0..if is_emulated() { SEEDS / 4 } else { SEEDS } {
            let function = Generator::function(seed, callee.entry);
            let mut random = Random(seed);
            let mut found = vec![30];
            found.extend((0..INTEGER_WORDS).map(|_| random.next() >> random.below(64)));
            found.extend(
                (0..FLOAT_WORDS).map(|_| (random.below(999) as f64 / 7.0 - 50.0).to_bits()),
            );
            let mut expected = found.clone();
            let result = model::interpret(&function, &mut expected).map(|result| result as usize);

            let code = runtime.compile(&function);
            runtime.context.stack_limit.store(usize::MAX, std::sync::atomic::Ordering::Relaxed);
            let same_result = runtime.call_on(&code, &mut found) == result;
            let mut floats = found.iter().zip(&expected).skip(FIRST_FLOAT);
            assert!(
                same_result
                    && found[..FIRST_FLOAT] == expected[..FIRST_FLOAT]
                    && floats.all(|(&a, &b)| model::same_float(Width::W64, a, b)),
                "seed {seed}, {:?}\n{function}{}",
                runtime.effort,
                disassemble(&code)
            );
            runtime.log.take();
            runtime.free(code);
        }
    });
}
