//! `mem2reg` gives the φ nodes of direct lowering. Random functions are written twice, with
//! variables and with stack slots, and must end as the same code.

use std::cell::Cell;
use std::collections::HashMap;

use philia::Engine;
use philia_ir::{Const, IRCode, Module, Op, Operand, Type, Value};
use philia_jit::Runtime;
use philia_lang::{Context, Mode, lower, parse};

const VARIABLES: [&str; 4] = ["a", "b", "c", "d"];

struct Writer {
    seed: u64,
    has_slots: bool,
}

impl Writer {
    fn below(&mut self, bound: u64) -> u64 {
        self.seed = self.seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.seed >> 33) % bound
    }

    fn variable(&mut self) -> &'static str {
        VARIABLES[self.below(VARIABLES.len() as u64) as usize]
    }

    fn read(&mut self) -> String {
        let name = self.variable();
        if self.has_slots { format!("Ops.load({name})") } else { name.into() }
    }

    fn operation(&mut self, name: &str) -> String {
        format!("Ops.{name}({}, {})", self.read(), self.read())
    }

    fn statement(&mut self, depth: u32, is_in_loop: bool) -> String {
        let (name, test) = (self.variable(), self.operation("slt_int"));
        let value = match self.below(if depth == 0 { 4 } else { 9 }) {
            0 => self.read(),
            1 => self.below(2).to_string(),
            2 | 3 => self.operation("add_int"),
            4 => return format!("while {test}\n{}end", self.block(depth - 1, true)),
            5 => return format!("if {test}\n{}end", self.block(depth - 1, is_in_loop)),
            6 => {
                let [then, otherwise] = [0; 2].map(|_| self.block(depth - 1, is_in_loop));
                return format!("if {test}\n{then}else\n{otherwise}end");
            }
            7 if is_in_loop => return format!("if {test}\nbreak\nend"),
            8 if is_in_loop => return format!("if {test}\ncontinue\nend"),
            _ => return format!("if {test}\nreturn {}\nend", self.read()),
        };
        if self.has_slots {
            format!("Ops.store!({name}, {value})")
        } else {
            format!("{name} = {value}")
        }
    }

    fn block(&mut self, depth: u32, is_in_loop: bool) -> String {
        (0..1 + self.below(4)).map(|_| self.statement(depth, is_in_loop) + "\n").collect()
    }

    fn function(&mut self) -> String {
        let first = if self.has_slots { "Ops.slot(0, x)" } else { "x" };
        let declared = VARIABLES.map(|name| format!("{name} = {first}\n")).concat();
        format!(
            "function f(x)\n{declared}{}return {}\nend",
            self.block(4, false),
            self.operation("add_int")
        )
    }
}

fn lowered(source: &str, runtime: &Runtime) -> IRCode {
    let (store, next_hidden) = (runtime.store(), &Cell::new(1));
    let (module, mode) = (Module::MAIN, Mode::Library);
    let context = Context {
        store,
        module,
        file: 0,
        file_name: "f.jl",
        source,
        mode,
        is_global: &|_| false,
        next_hidden,
    };
    let mut code =
        lower(&parse(source).into_result().unwrap()[0], &context).unwrap().code.nested.remove(0);
    // Source cannot spell a constant type.
    for value in code.values() {
        if code[value].op == Op::Slot {
            code.set_operand(value, 0, Const::Type(Type::ANY)).unwrap();
        }
    }
    code
}

/// Pairs the values of two functions, which may list a block's φ nodes in different orders.
fn assert_alike(ours: &IRCode, theirs: &IRCode) {
    let mut pending: Vec<(Operand, Operand)> = Vec::new();
    assert_eq!(ours.blocks.len(), theirs.blocks.len());
    for block in ours.block_ids() {
        let phis = ours.phis(block).count();
        assert_eq!(phis, theirs.phis(block).count(), "in {block}");
        let [a, b] = [ours, theirs].map(|code| &code[block]);
        assert_eq!(a.statements.len(), b.statements.len());
        assert_eq!(a.terminator.targets(), b.terminator.targets());
        let statements = a.statements.iter().zip(&b.statements).skip(phis);
        pending.extend(statements.map(|(&a, &b)| (a.into(), b.into())));
        pending.extend(a.terminator.operand().zip(b.terminator.operand()));
    }
    let mut paired: HashMap<Value, Value> = HashMap::new();
    while let Some(pair) = pending.pop() {
        let (Operand::Value(a), Operand::Value(b)) = pair else {
            assert_eq!(pair.0, pair.1);
            continue;
        };
        if let Some(earlier) = paired.insert(a, b) {
            assert_eq!(earlier, b);
            continue;
        }
        assert_eq!((ours[a].op, ours.block_of(a)), (theirs[b].op, theirs.block_of(b)));
        let merged =
            ours[a].incoming().map(|(from, it)| (it, theirs[b].incoming_from(from).unwrap()));
        match ours[a].op {
            Op::Phi => pending.extend(merged),
            _ => pending
                .extend(ours[a].operands.iter().copied().zip(theirs[b].operands.iter().copied())),
        }
    }
    assert_eq!(paired.len(), ours.values().len());
}

#[test]
fn mem2reg_places_the_phi_nodes_of_direct_lowering() {
    let engine = Engine::new();
    let runtime = engine.runtime().unwrap();
    let mut phis = 0;
    for seed in 0..200 {
        let [direct, mut promoted] =
            [false, true].map(|has_slots| lowered(&Writer { seed, has_slots }.function(), runtime));
        assert!(promoted.placed().all(|statement| statement.op != Op::Phi));
        promoted.mem2reg(runtime).unwrap();
        promoted.check(runtime).unwrap();
        assert_alike(&direct, &promoted);
        phis += direct.placed().filter(|statement| statement.op == Op::Phi).count();
    }
    assert!(phis > 1000, "only {phis} φ nodes were compared");
}
