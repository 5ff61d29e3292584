//! Random structured programs give the same values in SSA form as with plain variables.

use philia_ir::ssa::{SsaBuilder, Variable};
use philia_ir::{Block, Const, IRCode, Location, Op, Operand, Statement, Store, Terminator};

const VARIABLES: usize = 4;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }
}

/// Writes a log beside the SSA: `setglobal!(variable, value)` for each write, and
/// `getglobal(variable, value)` for each read, whose value must be the one last written.
struct Writer {
    builder: SsaBuilder,
    variables: Vec<Variable>,
    random: Random,
    /// The header and the exit of each open loop.
    loops: Vec<[Block; 2]>,
}

impl Writer {
    fn log(&mut self, op: Op, variable: usize, value: Operand) {
        let operands = [Const::int(variable as i64).into(), value];
        self.builder.push(Statement::new(op, operands, Location::default()));
    }

    fn branch(&mut self, then: Block, otherwise: Block) {
        let condition = Operand::Argument(0);
        self.builder.terminate(Terminator::Branch { condition, then, otherwise });
    }

    fn go_on_in(&mut self, block: Block) {
        self.builder.terminate(Terminator::Goto(block));
        self.builder.enter(block);
    }

    fn code(&mut self, depth: usize) {
        for _ in 0..self.random.below(5) {
            let variable = self.random.below(VARIABLES);
            let [first, second, after] = [(); 3].map(|()| self.builder.add_block());
            match self.random.below(if depth == 0 { 4 } else { 7 }) {
                0 => {
                    let value = Const::int(self.random.below(1000) as i64).into();
                    self.builder.write(self.variables[variable], value);
                    self.log(Op::SetGlobal, variable, value);
                }
                1 if !self.loops.is_empty() => {
                    let target = self.loops[self.random.below(self.loops.len())][variable % 2];
                    self.branch(target, after);
                    self.builder.enter(after);
                }
                1..=3 => {
                    let value = self.builder.read(self.variables[variable]);
                    self.log(Op::GetGlobal, variable, value);
                }
                4 | 5 => {
                    self.branch(first, second);
                    self.builder.enter(first);
                    self.code(depth - 1);
                    self.builder.terminate(Terminator::Goto(after));
                    self.builder.enter(second);
                    self.code(depth - 1);
                    self.go_on_in(after);
                }
                _ => {
                    self.builder.terminate(Terminator::Goto(first));
                    self.builder.enter_loop(first);
                    self.loops.push([first, after]);
                    self.code(depth - 1);
                    self.loops.pop();
                    self.branch(first, after);
                    self.builder.seal(first);
                    self.builder.enter(after);
                }
            }
        }
    }
}

/// Takes a random path, and gives the number of reads on it.
fn walk(code: &IRCode, random: &mut Random) -> usize {
    let mut written = [Const::UNDEF; VARIABLES];
    let mut values = vec![None; code.statements.len()];
    let (mut block, mut reads) = (Block::ENTRY, 0);
    for _ in 0..200 {
        let evaluate = |operand| match operand {
            Operand::Value(value) => values[value.index()],
            other => other.as_const(),
        };
        for statement in code[block].statements.iter().map(|&value| &code[value]) {
            let variable = || statement.operands[0].as_const().unwrap().as_int().unwrap() as usize;
            match statement.op {
                Op::SetGlobal => written[variable()] = evaluate(statement.operands[1]).unwrap(),
                Op::GetGlobal => {
                    assert_eq!(evaluate(statement.operands[1]), Some(written[variable()]));
                    reads += 1;
                }
                _ => {}
            }
        }
        let successors = code[block].terminator.successors();
        let Some(&next) = successors.get(random.below(successors.len().max(1))) else { break };
        let moves =
            code.phis(next).map(|phi| (phi, evaluate(code[phi].incoming_from(block).unwrap())));
        for (phi, value) in moves.collect::<Vec<_>>() {
            values[phi.index()] = value;
        }
        block = next;
    }
    reads
}

#[test]
fn each_read_gives_the_last_write() {
    let name = Store::new().symbol("random");
    let mut reads = 0;
    for seed in 0..1000 {
        let mut builder = SsaBuilder::new(IRCode::new(name, 1, Location::default()));
        let variables = (0..VARIABLES).map(|_| builder.add_variable()).collect();
        let mut writer = Writer { builder, variables, random: Random(seed), loops: Vec::new() };
        (0..4).for_each(|_| writer.code(4));
        let code = writer.builder.finish();
        reads += (0..10).map(|_| walk(&code, &mut writer.random)).sum::<usize>();
    }
    assert!(reads > 10_000);
}
