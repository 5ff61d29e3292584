//! A kernel while it is built: vector instructions in SSA, and then their registers and unrolling.

use hashbrown::HashMap;
use smallvec::{SmallVec, smallvec};

use crate::machine::ir::*;
use crate::machine::kernel::*;

pub type Vector = u32;

/// A body is repeated up to four times, within about this many instructions.
const UNROLLED_LENGTH: usize = 48;

/// A value that passes from one iteration to the next.
#[derive(Clone, Copy)]
struct Carry {
    value: Vector,
    next: Vector,
    /// How the lanes are joined at the end, if they are wanted.
    reduction: Option<VectorOp>,
}

#[derive(Clone)]
pub struct Program {
    pub unit: VectorUnit,
    /// Lanes of fewer than four bytes are only copied and masked, four bytes at a time.
    pub lane_size: u32,
    /// For each value, whether it is the same in every iteration.
    is_invariant: Vec<bool>,
    inputs: Vec<(VReg, Vector)>,
    setup: Vec<VectorInst>,
    body: Vec<VectorInst>,
    carries: Vec<Carry>,
    computed: HashMap<(VectorOp, SmallVec<[Vector; 3]>), Vector>,
}

impl Program {
    pub fn new(unit: VectorUnit, lane_size: u32) -> Program {
        let (is_invariant, inputs, setup, body, carries, computed) = Default::default();
        Program { unit, lane_size, is_invariant, inputs, setup, body, carries, computed }
    }

    pub fn lane(&self) -> Width {
        if self.lane_size == 8 { Width::W64 } else { Width::W32 }
    }

    pub fn lanes(&self) -> u32 {
        self.unit.bytes / self.lane_size
    }

    pub fn body_length(&self) -> usize {
        self.body.len()
    }

    fn fresh(&mut self, is_invariant: bool) -> Vector {
        self.is_invariant.push(is_invariant);
        self.is_invariant.len() as Vector - 1
    }

    /// What is the same in every iteration goes before the loop.
    pub fn emit<const COUNT: usize>(&mut self, op: VectorOp, operands: [Vector; COUNT]) -> Vector {
        let operands = SmallVec::from_slice(&operands);
        let is_pure = !matches!(op, VectorOp::Load { .. } | VectorOp::Store { .. });
        if let Some(&known) = self.computed.get(&(op, operands.clone())).filter(|_| is_pure) {
            return known;
        }
        let is_invariant = is_pure && operands.iter().all(|&it| self.is_invariant[it as usize]);
        let to = self.fresh(is_invariant);
        self.computed.insert((op, operands.clone()), to);
        let section = if is_invariant { &mut self.setup } else { &mut self.body };
        section.push(VectorInst { op, to, operands });
        to
    }

    /// A float, in every lane.
    pub fn input(&mut self, register: VReg) -> Vector {
        let value = self.fresh(true);
        self.inputs.push((register, value));
        self.emit(VectorOp::Broadcast, [value])
    }

    /// A value that is `first` at first, and then what [`Program::close`] says.
    pub fn carry(&mut self, first: Vector) -> Vector {
        let to = self.fresh(false);
        self.setup.push(VectorInst { op: VectorOp::Copy, to, operands: smallvec![first] });
        to
    }

    pub fn close(&mut self, value: Vector, next: Vector, reduction: Option<VectorOp>) {
        self.carries.push(Carry { value, next, reduction });
    }

    /// `None` if the registers do not suffice.
    pub fn into_kernel(
        mut self,
        function: &mut Function,
        count: VReg,
        pointers: Vec<(VReg, u32)>,
    ) -> Option<Kernel> {
        let reductions = self.carries.iter().filter(|it| it.reduction.is_some()).count() as u32;
        let room = |this: &Program| {
            let allocated = this.clone().allocate();
            let spare = this.unit.registers.checked_sub(allocated.1.max(reductions + 1))?;
            Some((allocated, spare.checked_div(reductions).map_or(4, |more| more + 1)))
        };
        let wanted = (UNROLLED_LENGTH / self.body.len().max(1)).clamp(1, 4) as u32;
        let ((program, used), possible) = room(&self).or_else(|| {
            self.remake_constants();
            room(&self)
        })?;
        let copies = 1 << wanted.min(possible).ilog2();
        Some(program.unroll(copies, used.max(reductions + 1), function, count, pointers))
    }

    /// Makes each constant anew where the body uses it, which costs a load and frees a register.
    fn remake_constants(&mut self) {
        let constants = self.setup.iter().filter(|it| matches!(it.op, VectorOp::Constant(_)));
        let constants: HashMap<_, _> = constants.map(|inst| (inst.to, inst.op)).collect();
        for mut inst in std::mem::take(&mut self.body) {
            for operand in &mut inst.operands {
                if let Some(&op) = constants.get(operand) {
                    *operand = self.fresh(false);
                    self.body.push(VectorInst { op, to: *operand, operands: smallvec![] });
                }
            }
            self.body.push(inst);
        }
    }

    /// For each value, the last position in the setup and the body that needs it.
    fn last_uses(&self) -> Vec<Option<usize>> {
        let mut last = vec![None; self.is_invariant.len()];
        for (position, inst) in self.setup.iter().chain(&self.body).enumerate() {
            for &operand in &inst.operands {
                let stays = position >= self.setup.len() && self.is_invariant[operand as usize];
                last[operand as usize] = Some(if stays { usize::MAX } else { position });
            }
        }
        self.carries.iter().for_each(|carry| last[carry.next as usize] = Some(usize::MAX));
        last
    }

    /// Replaces values by registers in one scan, and says how many it took. Nothing is spilled.
    fn allocate(mut self) -> (Program, u32) {
        let last = self.last_uses();
        let mut registers = vec![0; last.len()];
        let (mut used, mut free) = (self.inputs.len() as u32, Vec::new());
        (0..).zip(&self.inputs).for_each(|(at, input)| registers[input.1 as usize] = at);
        let carries = self.carries.clone();
        let is_carried = |value: Vector| carries.iter().any(|carry| carry.value == value);
        let is_needed = |value: Vector| last[value as usize].is_some() || is_carried(value);
        for (position, inst) in self.setup.iter_mut().chain(&mut self.body).enumerate() {
            for operand in &mut inst.operands {
                let register = registers[*operand as usize];
                let dies = last[*operand as usize] == Some(position) && !is_carried(*operand);
                free.extend((dies && !free.contains(&register)).then_some(register));
                *operand = register;
            }
            let value = inst.to;
            let replaces =
                |it: &&Carry| it.next == value && last[it.value as usize] <= Some(position);
            inst.to = match carries
                .iter()
                .find(replaces)
                .filter(|_| !self.is_invariant[value as usize])
            {
                Some(carry) => registers[carry.value as usize],
                None if matches!(inst.op, VectorOp::Store { .. }) => inst.operands[0],
                None => {
                    let register = free.pop().unwrap_or(used);
                    used = used.max(register + 1);
                    free.extend((!is_needed(value)).then_some(register));
                    register
                }
            };
            registers[value as usize] = inst.to;
        }
        for Carry { value, next, .. } in &mut self.carries {
            (*value, *next) = (registers[*value as usize], registers[*next as usize]);
            let copy = VectorInst { op: VectorOp::Copy, to: *value, operands: smallvec![*next] };
            self.body.extend((value != next).then_some(copy));
        }
        (self, used)
    }

    /// Each copy of the body gathers into registers of its own, so that it waits for no other.
    fn unroll(
        mut self,
        copies: u32,
        mut register_count: u32,
        function: &mut Function,
        count: VReg,
        pointers: Vec<(VReg, u32)>,
    ) -> Kernel {
        let inst = |op, to, operands: &[u32]| VectorInst { op, to, operands: operands.into() };
        let totals = self.carries.iter().filter_map(|it| Some((it.value, it.reduction?)));
        let totals: Vec<_> = totals.collect();
        let (lanes, mut wide, mut finish) = (self.lanes(), self.body.clone(), Vec::new());
        for copy in 1..copies {
            let mut renamed = HashMap::new();
            for &(total, op) in &totals {
                renamed.insert(total, register_count);
                self.setup.push(inst(VectorOp::Copy, register_count, &[total]));
                finish.push(inst(op, total, &[total, register_count]));
                register_count += 1;
            }
            for mut inst in self.body.iter().cloned() {
                for register in inst.operands.iter_mut().chain([&mut inst.to]) {
                    *register = *renamed.get(register).unwrap_or(register);
                }
                if let VectorOp::Load { pointer, offset, .. }
                | VectorOp::Store { pointer, offset } = &mut inst.op
                {
                    *offset += (copy * lanes * pointers[usize::from(*pointer)].1) as i32;
                }
                wide.push(inst);
            }
        }
        let result_registers: Vec<_> = totals.iter().map(|total| total.0).collect();
        let other = (0..).find(|it| !result_registers.contains(it)).expect("numbers do not end");
        for &(total, op) in &totals {
            for halving in 1..=lanes.ilog2() {
                finish.push(inst(VectorOp::Exchange(self.unit.bytes >> halving), other, &[total]));
                finish.push(inst(op, total, &[total, other]));
            }
        }
        let lane = self.lane();
        let mut loops = vec![VectorLoop { step: copies * lanes, body: wide }];
        loops.extend((copies > 1).then_some(VectorLoop { step: lanes, body: self.body }));
        Kernel {
            lane,
            count,
            pointers,
            inputs: self.inputs.iter().map(|input| input.0).collect(),
            results: totals.iter().map(|_| function.fresh(RegClass::Float)).collect(),
            result_registers,
            register_count,
            setup: self.setup,
            loops,
            finish,
        }
    }
}
