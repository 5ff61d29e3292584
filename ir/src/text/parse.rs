//! Reads functions, blocks and statements. Values and blocks keep the numbers that the text gives.

use hashbrown::HashMap;

use super::cursor::{Cursor, Parsed};
use super::resolve::Resolver;
use crate::bundle::Bundle;
use crate::code::{
    Block, IRCode, InlinedCall, Inlining, Location, Operand, Statement, Terminator, Value,
};
use crate::constant::Symbol;
use crate::fast_math::FastMath;
use crate::host::Host;
use crate::invocation::Invocation;
use crate::opcode::Op;
use crate::types::Type;

pub(super) fn functions(cursor: Cursor, host: &dyn Host, file: Option<u32>) -> Parsed<Vec<IRCode>> {
    let mut parser = Parser { cursor, host, resolver: Resolver::new(host), file };
    parser.cursor.skip_empty_lines();
    let mut functions = vec![parser.function()?];
    while !parser.cursor.is_at_end() {
        parser.resolver = Resolver::new(host);
        functions.push(parser.function()?);
    }
    Ok(functions)
}

struct Parser<'a> {
    cursor: Cursor<'a>,
    host: &'a dyn Host,
    resolver: Resolver<'a>,
    file: Option<u32>,
}

/// The offsets of the lines of one function.
#[derive(Default)]
struct Lines {
    statements: HashMap<Value, usize>,
    terminators: HashMap<Block, usize>,
}

impl Parser<'_> {
    fn function(&mut self) -> Parsed<IRCode> {
        self.cursor.descend()?;
        let (start, mut lines) = (self.cursor.offset, Lines::default());
        let mut code = self.header()?;
        while self.cursor.eat_word("inlined") {
            if self.cursor.count()? as usize != code.inlined.len() + 1 {
                return Err(self.cursor.error("inlined calls are numbered in order, from 1"));
            }
            self.cursor.expect("=")?;
            code.inlined.push(InlinedCall { callee: self.name()?, call: self.end_line(start)? });
        }
        while lines.terminators.is_empty() || self.cursor.is_at_numbered("#") {
            self.block(&mut code, &mut lines)?;
        }
        while !self.cursor.eat_word("end") {
            if !self.cursor.peek().starts_with("function") {
                return Err(self.cursor.expected("the label of a block, or `end`"));
            }
            code.nested.push(self.function()?);
        }
        self.cursor.end_line()?;
        self.cursor.ascend();
        self.check(&code, &lines, start).map(|()| code)
    }

    fn check(&self, code: &IRCode, lines: &Lines, start: usize) -> Parsed<()> {
        for block in code.block_ids().filter(|block| lines.terminators.contains_key(block)) {
            let targets = code[block].terminator.successors();
            if let Some(missing) = targets.iter().find(|it| !lines.terminators.contains_key(*it)) {
                let rule = format!("there is no block {missing}");
                return Err(self.cursor.error_at(lines.terminators[&block], rule));
            }
        }
        code.check(self.host).map_err(|error| {
            let line = match error.statement {
                Some(value) => lines.statements.get(&value),
                None => lines.terminators.get(&error.block),
            };
            self.cursor.error_at(line.copied().unwrap_or(start), error.rule)
        })
    }

    fn name(&mut self) -> Parsed<Symbol> {
        Ok(self.host.store().symbol(&self.cursor.name()?.text))
    }

    fn header(&mut self) -> Parsed<IRCode> {
        let start = self.cursor.offset;
        self.cursor.expect_word("function")?;
        let mut code = IRCode::new(self.name()?, 1, Location::default());
        self.cursor.expect("(")?;
        let mut is_first = true;
        while self.cursor.continues(is_first, ")")? {
            let (index, ty) = (self.cursor.numbered("_", "a parameter")?, self.annotation()?);
            match code.parameters.len() {
                _ if index == 0 && is_first => code.parameters[0] = ty,
                _ if ty == Type::BOTTOM => {
                    return Err(self.cursor.error("no argument is a Union{}"));
                }
                next if index == next => code.parameters.push(ty),
                next => {
                    return Err(self.cursor.error(format!("the next parameter is _{}", next + 1)));
                }
            }
            is_first = false;
        }
        code.return_type = self.annotation()?;
        if self.cursor.eat_word("inline") {
            code.inlining = Inlining::Always;
        } else if self.cursor.eat_word("noinline") {
            code.inlining = Inlining::Never;
        }
        code.unspecialized = self.cursor.eat_word("unspecialized");
        code.location = self.end_line(start)?;
        Ok(code)
    }

    fn annotation(&mut self) -> Parsed<Type> {
        if self.cursor.eat("::") {
            self.resolver.read_type(&mut self.cursor)
        } else {
            Ok(Type::ANY)
        }
    }

    /// Ends the line that began at `start`, and gives the location that it names or has.
    fn end_line(&mut self, start: usize) -> Parsed<Location> {
        let cursor = &mut self.cursor;
        let own =
            |file| Location { file, start: start as u32, end: cursor.offset as u32, inlined: 0 };
        let mut location = self.file.map(own).unwrap_or_default();
        if cursor.eat_word("at") {
            location.file = cursor.count()?;
            location.start = cursor.expect(":").and_then(|()| cursor.count())?;
            location.end = cursor.expect("-").and_then(|()| cursor.count())?;
            location.inlined = if cursor.eat_word("in") { cursor.count()? } else { 0 };
        }
        cursor.end_line().map(|()| location)
    }

    fn label(&mut self) -> Parsed<Block> {
        self.cursor.numbered("#", "a block").map(Block::from_index)
    }

    fn block(&mut self, code: &mut IRCode, lines: &mut Lines) -> Parsed<()> {
        let block = self.label()?;
        if lines.terminators.is_empty() && block != Block::ENTRY {
            return Err(self.cursor.error("the first block is #1"));
        } else if lines.terminators.contains_key(&block) {
            return Err(self.cursor.error(format!("there is already a block {block}")));
        }
        self.cursor.expect(":")?;
        self.cursor.end_line()?;
        while code.blocks.len() <= block.index() {
            code.add_block();
        }
        while self.cursor.is_at_numbered("%") {
            let start = self.cursor.offset;
            let value = Value::from_index(self.cursor.numbered("%", "a value")?);
            if lines.statements.insert(value, start).is_some() {
                return Err(self.cursor.error(format!("{value} is defined twice")));
            }
            self.cursor.expect("=")?;
            if code.statements.len() <= value.index() {
                let unused = Statement::new(Op::Tuple, [], Location::default());
                code.statements.resize(value.index() + 1, unused);
            }
            code[value] = self.statement()?;
            code[value].location = self.end_line(start)?;
            code[block].statements.push(value);
        }
        lines.terminators.insert(block, self.cursor.offset);
        code[block].terminator = self.terminator(block)?;
        self.cursor.end_line()
    }

    fn operand(&mut self) -> Parsed<Operand> {
        if self.cursor.is_at_numbered("%") {
            Ok(Value::from_index(self.cursor.numbered("%", "a value")?).into())
        } else if self.cursor.is_at_numbered("_") {
            Ok(Operand::Argument(self.cursor.numbered("_", "a parameter")? as u32))
        } else {
            self.resolver.read_constant(&mut self.cursor).map(Operand::Const)
        }
    }

    fn operands(&mut self) -> Parsed<Vec<Operand>> {
        self.cursor.expect("(")?;
        let mut operands = Vec::new();
        while self.cursor.continues(operands.is_empty(), ")")? {
            operands.push(self.operand()?);
        }
        Ok(operands)
    }

    fn statement(&mut self) -> Parsed<Statement> {
        let mut statement = Statement::new(Op::Phi, [], Location::default());
        statement.op = loop {
            let before = self.cursor;
            match self.cursor.word() {
                "cold" => statement.cold = true,
                "tail" => statement.is_tail = true,
                "phi" => break Op::Phi,
                "pi" => break Op::Pi,
                word => match (Op::from_name(word), FastMath::from_name(word)) {
                    (Some(op), _) => break op,
                    (_, Some(flags)) => statement.fast_math = statement.fast_math | flags,
                    _ => return Err(before.expected("an opcode")),
                },
            }
        };
        match statement.op {
            Op::Phi => self.incoming(&mut statement)?,
            Op::Invoke => self.invocation(&mut statement)?,
            _ => statement.operands = self.operands()?.into(),
        }
        if self.cursor.eat("[") {
            while self.cursor.continues(!statement.has_bundles(), "]")? {
                let bundle = Bundle { tag: self.name()?, inputs: &self.operands()? };
                statement
                    .push_bundle(bundle)
                    .ok_or_else(|| self.cursor.error("the bundles are too long"))?;
            }
        }
        Ok(statement.typed(self.annotation()?))
    }

    fn incoming(&mut self, phi: &mut Statement) -> Parsed<()> {
        self.cursor.expect("(")?;
        while self.cursor.continues(phi.sources.is_empty(), ")")? {
            let source = self.label()?;
            self.cursor.expect("=>")?;
            phi.push_incoming(source, self.operand()?);
        }
        Ok(())
    }

    fn invocation(&mut self, statement: &mut Statement) -> Parsed<()> {
        let store = self.host.store();
        let (callee, ty) = if self.cursor.eat("(") {
            let typed = (self.operand()?, self.annotation()?);
            self.cursor.expect(")").map(|()| typed)?
        } else {
            let term = self.cursor.callee()?;
            let callee = self.resolver.constant(&term).map_err(|rule| self.cursor.error(rule))?;
            (callee.into(), store.dispatch_type_of(callee))
        };
        let mut invocation = Invocation { types: vec![ty], is_variadic: false };
        statement.operands.push(callee);
        self.cursor.expect("(")?;
        while !invocation.is_variadic && self.cursor.continues(invocation.types.len() == 1, ")")? {
            statement.operands.push(self.operand()?);
            invocation.types.push(self.annotation()?);
            invocation.is_variadic = self.cursor.eat("...");
        }
        if invocation.is_variadic {
            self.cursor.expect(")")?;
        }
        statement.operands.insert(0, invocation.to_const(store).into());
        Ok(())
    }

    fn terminator(&mut self, block: Block) -> Parsed<Terminator> {
        let before = self.cursor;
        Ok(match self.cursor.word() {
            "goto" => self.jump()?,
            "switch" => {
                let (value, mut cases) = (self.operand()?, Vec::new());
                self.cursor.expect("(")?;
                while self.cursor.continues(cases.is_empty(), ")")? {
                    let case = self.resolver.read_constant(&mut self.cursor)?;
                    self.cursor.expect("=>")?;
                    cases.push((case, self.label()?));
                }
                self.cursor.expect_word("else")?;
                Terminator::Switch { value, cases, default: self.label()? }
            }
            "return" => Terminator::Return(self.operand()?),
            "unreachable" => Terminator::Unreachable,
            _ => return Err(before.expected(&format!("a statement or the terminator of {block}"))),
        })
    }

    fn jump(&mut self) -> Parsed<Terminator> {
        let target = self.label()?;
        if self.cursor.eat_word("catch") {
            return Ok(Terminator::Catch { next: target, handler: self.label()? });
        } else if !self.cursor.eat_word("if") {
            return Ok(Terminator::Goto(target));
        }
        self.cursor.expect_word("not")?;
        let condition = self.operand()?;
        let then = if self.cursor.eat_word("else") {
            self.label()?
        } else {
            let mut ahead = self.cursor;
            ahead.end_line()?;
            let next = ahead.numbered("#", "a block").map(Block::from_index);
            next.map_err(|_| self.cursor.error("no block follows, so the branch needs an `else`"))?
        };
        Ok(Terminator::Branch { condition, then, otherwise: target })
    }
}
