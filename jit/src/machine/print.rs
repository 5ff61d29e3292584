//! Machine IR as text, for people. Integer registers read `v1`, and float registers `f1`.

use std::fmt::{self, Debug, Display, Formatter};

use super::ir::*;
use super::kernel::{Kernel, VectorInst, VectorOp};

impl Display for Function {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if self.scratch_size > 0 {
            writeln!(f, "scratch {}", self.scratch_size)?;
        }
        for (index, block) in self.blocks.iter().enumerate() {
            writeln!(f, "{}", block.heading(index))?;
            for inst in &block.insts {
                writeln!(f, "    {inst}")?;
            }
            writeln!(f, "    {}", block.terminator)?;
        }
        Ok(())
    }
}

impl BlockData {
    pub(super) fn heading(&self, index: usize) -> String {
        let cold = if self.cold { " cold" } else { "" };
        format!("{}({}):{cold}", Block(index as u32), list(&self.parameters))
    }
}

/// The arrival of a function's arguments.
pub(super) struct Parameters<'a>(pub &'a [VReg]);

impl Display for Parameters<'_> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "parameters ({})", list(self.0))
    }
}

impl Display for Inst {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        if !self.definitions().is_empty() {
            write!(f, "{} = ", list(self.definitions()))?;
        }
        match self {
            Inst::Const { to, bits } if to.class() == RegClass::Float => write!(f, "{bits:#x}"),
            Inst::Const { bits, .. } => write!(f, "{}", Source::Imm(*bits as i64)),
            Inst::Copy { from, .. } => write!(f, "copy {}", name(*from)),
            Inst::Binary { op, width, a, b, .. } => {
                write!(f, "{}.{width} {}, {b}", word(op), name(*a))
            }
            Inst::Unary { op, width, a, .. } => write!(f, "{}.{width} {}", word(op), name(*a)),
            Inst::FloatBinary { op, width, a, b, reassociates, .. } => {
                let flag = if *reassociates { " reassociates" } else { "" };
                write!(f, "float_{}.{width} {}{flag}", word(op), list(&[*a, *b]))
            }
            Inst::MultiplyAdd { width, a, b, c, .. } => {
                write!(f, "multiply_add.{width} {}", list(&[*a, *b, *c]))
            }
            Inst::FloatUnary { op, width, a, .. } => {
                write!(f, "float_{}.{width} {}", word(op), name(*a))
            }
            Inst::Set { condition, .. } => write!(f, "set {condition}"),
            Inst::Select { condition, then, otherwise, .. } => {
                write!(f, "select {condition} ? {} : {}", name(*then), name(*otherwise))
            }
            Inst::Load { scalar, address, .. } => write!(f, "load.{} {address}", word(scalar)),
            Inst::Store { scalar, from, address } => {
                write!(f, "store.{} {address}, {from}", word(scalar))
            }
            Inst::AddressOf { address, .. } => write!(f, "address {address}"),
            Inst::AtomicLoad { atomic, .. } => write!(f, "atomic_load.{atomic}"),
            Inst::AtomicStore { atomic, from } => {
                write!(f, "atomic_store.{atomic}, {}", name(*from))
            }
            Inst::AtomicUpdate { op, atomic, value, .. } => {
                write!(f, "atomic_{}.{atomic}, {}", word(op), name(*value))
            }
            Inst::CompareAndSwap { atomic, expected, replacement, .. } => {
                write!(f, "compare_and_swap.{atomic}, {}", list(&[*expected, *replacement]))
            }
            Inst::Fence { ordering } => write!(f, "fence {}", word(ordering)),
            Inst::KeepAlive { value } => write!(f, "keep_alive {}", name(*value)),
            Inst::Allocate { class, size, header, site, .. } => {
                write!(f, "allocate {size}, class {class}, header {header:#x} {site}")
            }
            Inst::WriteBarrier { object } => write!(f, "write_barrier {}", name(*object)),
            Inst::Poll { site } => write!(f, "poll {site}"),
            Inst::Position { site } => write!(f, "position {site}"),
            Inst::MayReorder => f.write_str("may_reorder"),
            Inst::Kernel(kernel) => write!(f, "{kernel}"),
            Inst::Guard { condition, fails_if, trap } => {
                write!(f, "trap {} {condition}: {trap}", if *fails_if { "if" } else { "unless" })
            }
            Inst::Call { callee, arguments, site, .. } => {
                write!(f, "call {callee}({}) {site}", list(arguments))
            }
            Inst::Native { call, leaf, .. } => {
                write!(f, "{} {call}", if *leaf { "leaf" } else { "native" })
            }
            Inst::CallC(call) => {
                let arguments: Vec<_> = call.arguments.iter().map(|it| it.register).collect();
                write!(f, "call_c {:#x}({})", call.function, list(&arguments))
            }
        }
    }
}

/// Its own registers read `V1`, and its pointers `P1`.
impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let pointers: Vec<_> = self.pointers.iter().map(|pointer| pointer.0).collect();
        let (count, pointers, inputs) = (name(self.count), list(&pointers), list(&self.inputs));
        write!(f, "kernel.{} {count}, pointers ({pointers}), inputs ({inputs})", self.lane)?;
        self.setup.iter().try_for_each(|inst| write!(f, "\n        {inst}"))?;
        for stage in &self.loops {
            write!(f, "\n        by {}:", stage.step)?;
            stage.body.iter().try_for_each(|inst| write!(f, "\n            {inst}"))?;
        }
        self.finish.iter().try_for_each(|inst| write!(f, "\n        {inst}"))
    }
}

impl Display for VectorInst {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let to = self.to;
        match self.op {
            VectorOp::Store { pointer, offset } => write!(f, "[P{pointer} + {offset}] =")?,
            VectorOp::Load { size, pointer, offset } => {
                write!(f, "V{to} = {size} bytes each at [P{pointer} + {offset}]")?;
            }
            VectorOp::Constant(bits) => write!(f, "V{to} = {bits:#x}")?,
            op => write!(f, "V{to} = {}", word(op))?,
        }
        self.operands.iter().try_for_each(|operand| write!(f, " V{operand}"))
    }
}

impl Display for Terminator {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self {
            Terminator::Jump { target, arguments } => {
                write!(f, "jump {target}({})", list(arguments))
            }
            Terminator::Branch { condition, then, otherwise } => {
                write!(f, "branch {condition} ? {then} : {otherwise}")
            }
            Terminator::Catch { call, next, handler } => {
                write!(f, "{call} then {next} catch {handler}")
            }
            Terminator::Switch { value, cases, default } => {
                write!(f, "switch {}", name(*value))?;
                cases.iter().try_for_each(|(key, target)| write!(f, ", {key} => {target}"))?;
                write!(f, ", else {default}")
            }
            Terminator::Table { index, entries, targets } => {
                write!(f, "table {}", name(*index))?;
                entries.iter().try_for_each(|&entry| write!(f, ", {}", targets[entry as usize]))
            }
            Terminator::TailCall { callee, arguments } => {
                write!(f, "tail_call {callee}({})", list(arguments))
            }
            Terminator::Return(results) => write!(f, "return ({})", list(results)),
            Terminator::Unreachable => f.write_str("unreachable"),
        }
    }
}

impl Display for Condition {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Condition::Int { test, width, a, b } => {
                write!(f, "{}.{width}({}, {b})", word(test), name(a))
            }
            Condition::Float { test, width, a, b } => {
                write!(f, "float_{}.{width}({})", word(test), list(&[a, b]))
            }
        }
    }
}

impl Display for Address {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.base {
            Base::Reg(base) => write!(f, "[{}", name(base))?,
            Base::Context => f.write_str("[context")?,
            Base::Scratch => f.write_str("[scratch")?,
        }
        if let Some((index, shift)) = self.index {
            write!(f, " + {} * {}", name(index), 1 << shift)?;
        }
        match self.offset {
            0 => f.write_str("]"),
            ..0 => write!(f, " - {}]", self.offset.unsigned_abs()),
            1.. => write!(f, " + {}]", self.offset),
        }
    }
}

impl Display for Atomic {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{} {} [{}]", word(self.scalar), word(self.ordering), name(self.address))
    }
}

impl Display for NativeCall {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "{:p}[{:#x}]({}) {}", self.function, self.data, list(&self.arguments), self.site)
    }
}

impl Display for Callee {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Callee::Address(address) => write!(f, "{address:#x}"),
            Callee::Itself => f.write_str("itself"),
            Callee::Lazy(token) => write!(f, "lazy[{token:#x}]"),
            Callee::Register(address) => write!(f, "{}", name(address)),
        }
    }
}

impl Display for Source {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match *self {
            Source::Reg(register) => write!(f, "{}", name(register)),
            Source::Imm(value) if i32::try_from(value).is_ok() => write!(f, "{value}"),
            Source::Imm(value) => write!(f, "{value:#x}"),
        }
    }
}

impl Display for Width {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        f.write_str(if *self == Width::W32 { "32" } else { "64" })
    }
}

impl Display for Block {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "b{}", self.0)
    }
}

impl Display for Site {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        write!(f, "@{}", self.0)
    }
}

pub(super) fn name(register: VReg) -> String {
    format!("{}{}", if register.class() == RegClass::Int { 'v' } else { 'f' }, register.vreg())
}

fn list(registers: &[VReg]) -> String {
    registers.iter().map(|&register| name(register)).collect::<Vec<_>>().join(", ")
}

/// The name of a variant, in snake case.
fn word(variant: impl Debug) -> String {
    let mut word = String::new();
    for letter in format!("{variant:?}").chars() {
        if letter.is_uppercase() && word.ends_with(char::is_lowercase) {
            word.push('_');
        }
        word.push(letter.to_ascii_lowercase());
    }
    word
}
