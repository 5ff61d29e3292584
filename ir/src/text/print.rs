//! Functions, blocks and statements as text.

use std::fmt::{self, Display, Formatter};

use super::spelling::{Speller, name};
use crate::code::{Block, IRCode, Inlining, Location, Operand, Statement, Terminator, Value};
use crate::constant::Const;
use crate::host::Host;
use crate::invocation::Invocation;
use crate::opcode::Op;
use crate::types::{Kind, Store, Type};

impl Display for Block {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "#{}", self.index() + 1)
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        write!(out, "%{}", self.index() + 1)
    }
}

/// Displays IRCode. [`IRCode::display`] makes one.
#[derive(Clone, Copy)]
pub struct Printer<'a> {
    code: &'a IRCode,
    host: &'a dyn Host,
    marks: Marks,
}

/// How types that are not concrete stand out.
#[derive(Clone, Copy, PartialEq)]
enum Marks {
    None,
    /// `::Any` is written too.
    Plain,
    Colored,
}

impl<'a> Printer<'a> {
    pub(super) fn new(code: &'a IRCode, host: &'a dyn Host) -> Self {
        Printer { code, host, marks: Marks::None }
    }

    /// Writes `::Any` out too. With `color`, a terminal shows the types that are not concrete in
    /// red, and small unions in yellow.
    pub fn warning_of_types(self, color: bool) -> Self {
        Printer { marks: if color { Marks::Colored } else { Marks::Plain }, ..self }
    }

    /// The function's name.
    pub fn name(&self) -> String {
        name(self.host.store(), self.code.name)
    }

    /// The first line.
    pub fn header(&self) -> String {
        self.writer(false).header()
    }

    /// The lines of each block, without its label.
    pub(super) fn blocks(&self) -> Vec<Vec<String>> {
        let mut writer = self.writer(false);
        self.code.block_ids().map(|block| writer.block(block)).collect()
    }

    /// The line of one statement.
    pub fn statement(&self, value: Value) -> String {
        self.writer(false).statement(value)
    }

    /// The line that ends one block.
    pub fn terminator(&self, block: Block) -> String {
        self.writer(false).terminator(block)
    }

    fn writer(&self, has_locations: bool) -> Writer<'a> {
        let Printer { code, host, marks } = *self;
        Writer {
            code,
            host,
            store: host.store(),
            speller: Speller::new(host),
            marks,
            has_locations,
        }
    }
}

impl Display for Printer<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        self.writer(out.alternate()).function(out)
    }
}

struct Writer<'a> {
    code: &'a IRCode,
    host: &'a dyn Host,
    store: &'a Store,
    speller: Speller<'a>,
    marks: Marks,
    has_locations: bool,
}

impl Writer<'_> {
    fn function(&mut self, out: &mut Formatter) -> fmt::Result {
        let code = self.code;
        writeln!(out, "{}", self.header())?;
        for (index, call) in code.inlined.iter().enumerate().filter(|_| self.has_locations) {
            let (callee, place) = (name(self.store, call.callee), self.location(call.call));
            writeln!(out, "    inlined {} = {callee}{place}", index + 1)?;
        }
        for block in code.block_ids() {
            writeln!(out, "{block}:")?;
            self.block(block).iter().try_for_each(|line| writeln!(out, "    {line}"))?;
        }
        for nested in &code.nested {
            self.code = nested;
            self.function(out)?;
        }
        writeln!(out, "end")
    }

    fn block(&mut self, block: Block) -> Vec<String> {
        let statements = &self.code[block].statements;
        let mut lines: Vec<_> = statements.iter().map(|&value| self.statement(value)).collect();
        lines.push(self.terminator(block));
        lines
    }

    fn header(&mut self) -> String {
        let code = self.code;
        let mut parameters = Vec::new();
        for (index, &ty) in code.parameters.iter().enumerate() {
            if index > 0 || self.shows_own_type(ty) {
                parameters.push(format!("_{}{}", index + 1, self.annotation(ty)));
            }
        }
        let (name, result) = (name(self.store, code.name), self.annotation(code.return_type));
        let inlining = match code.inlining {
            Inlining::ByCost => "",
            Inlining::Always => " inline",
            Inlining::Never => " noinline",
        };
        let unspecialized = if code.unspecialized { " unspecialized" } else { "" };
        let (parameters, place) = (parameters.join(", "), self.location(code.location));
        format!("function {name}({parameters}){result}{inlining}{unspecialized}{place}")
    }

    /// A function that holds nothing and does not use itself needs no `_1`.
    fn shows_own_type(&self, ty: Type) -> bool {
        let holds_nothing = || self.store.has_type(ty) && self.store.singleton(ty).is_some();
        ty != Type::ANY && (self.has_locations || !holds_nothing() || self.code.uses_itself())
    }

    fn location(&self, Location { file, start, end, inlined }: Location) -> String {
        match inlined {
            _ if !self.has_locations => String::new(),
            0 => format!(" at {file}:{start}-{end}"),
            _ => format!(" at {file}:{start}-{end} in {inlined}"),
        }
    }

    fn ty(&mut self, ty: Type) -> String {
        self.speller.constant(Const::Type(ty))
    }

    fn annotation(&mut self, ty: Type) -> String {
        let store = self.store;
        if !store.has_type(ty) {
            return format!("::{}", self.ty(ty));
        }
        let is_stable =
            |ty| ty == Type::BOTTOM || store.is_concrete(ty) || store.is_dispatch_leaf(ty);
        let is_small_union = matches!(store.kind(ty), Kind::Union(members) if members.iter().all(|&it| is_stable(it)));
        match self.marks {
            Marks::None if ty == Type::ANY => String::new(),
            Marks::Colored if !is_stable(ty) => {
                format!("\x1b[1;{}m::{}\x1b[0m", if is_small_union { 33 } else { 31 }, self.ty(ty))
            }
            _ => format!("::{}", self.ty(ty)),
        }
    }

    fn operand(&mut self, operand: Operand) -> String {
        match operand {
            Operand::Value(value) => value.to_string(),
            Operand::Argument(index) => format!("_{}", u64::from(index) + 1),
            Operand::Const(constant) => self.speller.constant(constant),
        }
    }

    fn operands(&mut self, operands: &[Operand]) -> String {
        operands.iter().map(|&operand| self.operand(operand)).collect::<Vec<_>>().join(", ")
    }

    fn statement(&mut self, value: Value) -> String {
        let Some(statement) = self.code.statements.get(value.index()) else {
            return format!("{value} = <no such statement>");
        };
        let mut text = format!("{value} = ");
        text += if statement.cold { "cold " } else { "" };
        text += if statement.is_tail { "tail " } else { "" };
        if !statement.fast_math.is_empty() {
            text += &format!("{} ", statement.fast_math);
        }
        text += statement.op.name();
        if statement.op == Op::Phi {
            let pair = |(source, operand)| format!("{source} => {}", self.operand(operand));
            text +=
                &format!(" ({})", statement.incoming().map(pair).collect::<Vec<_>>().join(", "));
        } else if let Some(invocation) = self.invocation(statement) {
            text += &invocation;
        } else {
            text += &format!("({})", self.operands(statement.inputs()));
        }
        if statement.has_bundles() {
            let store = self.store;
            let bundles = statement.bundles();
            let bundles =
                bundles.map(|it| format!("{}({})", name(store, it.tag), self.operands(it.inputs)));
            text += &format!(" [{}]", bundles.collect::<Vec<_>>().join(", "));
        }
        text + &self.annotation(statement.ty) + &self.location(statement.location)
    }

    /// ` f(x::T, rest::Tuple{...}...)`
    fn invocation(&mut self, statement: &Statement) -> Option<String> {
        let (target, operands) =
            statement.inputs().split_first().filter(|_| statement.op == Op::Invoke)?;
        let Invocation { types, is_variadic } = Invocation::of(self.host, target.as_const()?)?;
        let callee = operands.first().filter(|_| operands.len() == types.len())?;
        let mut text = self.operand(*callee);
        let is_named = matches!(callee.as_const(), Some(it @ (Const::Singleton(_) | Const::Type(_)))
            if self.store.dispatch_type_of(it) == types[0] && !text.contains('('));
        if !is_named {
            text = format!("({text}::{})", self.ty(types[0]));
        }
        let typed = |(&operand, &ty)| format!("{}::{}", self.operand(operand), self.ty(ty));
        let arguments: Vec<_> = operands.iter().zip(&types).skip(1).map(typed).collect();
        Some(format!(" {text}({}{})", arguments.join(", "), if is_variadic { "..." } else { "" }))
    }

    fn terminator(&mut self, block: Block) -> String {
        match self.code[block].terminator {
            Terminator::Goto(target) => format!("goto {target}"),
            Terminator::Branch { condition, then, otherwise } => {
                let text = format!("goto {otherwise} if not {}", self.operand(condition));
                if then.index() == block.index() + 1 { text } else { format!("{text} else {then}") }
            }
            Terminator::Switch { value, ref cases, default } => {
                let value = self.operand(value);
                let case = |&(case, target)| format!("{} => {target}", self.speller.constant(case));
                let cases: Vec<_> = cases.iter().map(case).collect();
                format!("switch {value} ({}) else {default}", cases.join(", "))
            }
            Terminator::Catch { next, handler } => format!("goto {next} catch {handler}"),
            Terminator::Return(operand) => format!("return {}", self.operand(operand)),
            Terminator::Unreachable => "unreachable".to_owned(),
        }
    }
}
