//! A compact binary form of untyped IRCode, in which the library is built into the program.
//!
//! Numbers are LEB128. A symbol is spelled where it first occurs and numbered after that, so
//! that decoding interns it once. The form holds only what means the same in every store, and is
//! read by the build that wrote it, so it has no version.

use hashbrown::HashMap;

use crate::code::{
    Block, BlockData, IRCode, Inlining, Location, Operand, Operands, Statement, Terminator, Value,
};
use crate::constant::{Const, Module, Symbol};
use crate::fast_math::FastMath;
use crate::opcode::Op;
use crate::types::{Store, Type};

/// The low bits of an operand. The others hold its index.
mod tag {
    pub const BITS: u32 = 3;
    pub const VALUE: usize = 0;
    pub const ARGUMENT: usize = 1;
    pub const NUMBER: usize = 2;
    pub const SINGLETON: usize = 3;
    pub const SYMBOL: usize = 4;
    pub const STRING: usize = 5;
    pub const TYPE: usize = 6;
    pub const MODULE: usize = 7;
}

/// The one type in lowered code that has no fixed number goes by the first that is free.
fn own_box_index() -> usize {
    Type::NAMED_TUPLE.index() + 1
}

mod ending {
    pub const GOTO: usize = 0;
    pub const BRANCH: usize = 1;
    pub const CATCH: usize = 2;
    pub const RETURN: usize = 3;
    pub const UNREACHABLE: usize = 4;
}

const INLININGS: [Inlining; 3] = [Inlining::ByCost, Inlining::Always, Inlining::Never];

/// The bytes of `code` and its nested bodies, without their types.
///
/// It gives nothing if `code` has inlined calls, a switch, a tail call or a bundle, or a constant
/// that is not a number, a symbol, a
/// string, a built-in type or singleton, `Base` or `home`.
pub fn encode(code: &IRCode, store: &Store, home: Module) -> Option<Vec<u8>> {
    let mut encoder = Encoder { bytes: Vec::new(), store, home, symbols: HashMap::new() };
    encoder.code(code)?;
    Some(encoder.bytes)
}

/// Reads what [`encode`] wrote, with `home` for its module. Bytes after that are ignored.
pub fn decode(bytes: &[u8], store: &Store, home: Module) -> Option<IRCode> {
    Decoder { bytes, store, home, symbols: Vec::new() }.code()
}

struct Encoder<'a> {
    bytes: Vec<u8>,
    store: &'a Store,
    home: Module,
    symbols: HashMap<Symbol, usize>,
}

impl Encoder<'_> {
    fn number(&mut self, mut number: u64) {
        while number >= 0x80 {
            self.bytes.push(number as u8 | 0x80);
            number >>= 7;
        }
        self.bytes.push(number as u8);
    }

    fn index(&mut self, index: usize) {
        self.number(index as u64);
    }

    fn tagged(&mut self, tag: usize, index: usize) {
        self.index(index << tag::BITS | tag);
    }

    fn symbol(&mut self, symbol: Symbol) {
        let next = self.symbols.len();
        let number = *self.symbols.entry(symbol).or_insert(next);
        self.tagged(tag::SYMBOL, number);
        if number == next {
            let text = self.store.symbol_text(symbol);
            self.index(text.len());
            self.bytes.extend(text.bytes());
        }
    }

    fn builtin(&mut self, tag: usize, ty: Type) -> Option<()> {
        (ty <= Type::NAMED_TUPLE).then(|| self.tagged(tag, ty.index()))
    }

    fn operand(&mut self, operand: Operand) -> Option<()> {
        match operand {
            Operand::Value(value) => self.tagged(tag::VALUE, value.index()),
            Operand::Argument(number) => self.tagged(tag::ARGUMENT, number as usize),
            Operand::Const(Const::Bits(ty, bits)) => {
                self.builtin(tag::NUMBER, ty)?;
                self.number(bits);
            }
            Operand::Const(Const::Singleton(ty)) => self.builtin(tag::SINGLETON, ty)?,
            Operand::Const(Const::Type(ty)) if ty == self.store.own_box(Type::ANY) => {
                self.tagged(tag::TYPE, own_box_index());
            }
            Operand::Const(Const::Type(ty)) => self.builtin(tag::TYPE, ty)?,
            Operand::Const(Const::Symbol(symbol)) => self.symbol(symbol),
            Operand::Const(Const::String(text)) => {
                let bytes = self.store.string_bytes(text);
                self.tagged(tag::STRING, bytes.len());
                self.bytes.extend(bytes);
            }
            Operand::Const(Const::Module(module)) => {
                let position = [Module::BASE, self.home].iter().position(|&each| each == module)?;
                self.tagged(tag::MODULE, position);
            }
            Operand::Const(_) => return None,
        }
        Some(())
    }

    /// Its start counts from `origin`'s, which is usually just before it.
    fn location(&mut self, location: Location, origin: Location) -> Option<()> {
        self.number(location.start.wrapping_sub(origin.start).into());
        self.number(location.end.wrapping_sub(location.start).into());
        (location.file == origin.file && location.inlined == 0).then_some(())
    }

    fn code(&mut self, code: &IRCode) -> Option<()> {
        self.symbol(code.name);
        self.number(code.location.file.into());
        self.location(code.location, Location { start: 0, ..code.location })?;
        self.index(code.parameters.len());
        self.index(INLININGS.iter().position(|&inlining| inlining == code.inlining)?);
        self.number(code.unspecialized.into());
        self.index(code.statements.len());
        for statement in &code.statements {
            (!statement.is_tail && !statement.has_bundles()).then_some(())?;
            let opcode = usize::from(statement.fast_math.0) << 8 | statement.op as usize;
            self.index(opcode << 1 | usize::from(statement.cold));
            self.location(statement.location, code.location)?;
            self.index(statement.operands.len());
            statement.operands.iter().try_for_each(|&operand| self.operand(operand))?;
            statement.sources.iter().for_each(|source| self.index(source.index()));
        }
        self.index(code.blocks.len());
        for block in &code.blocks {
            self.index(block.statements.len());
            block.statements.iter().for_each(|value| self.index(value.index()));
            self.terminator(&block.terminator)?;
        }
        self.index(code.nested.len());
        code.nested.iter().try_for_each(|nested| self.code(nested))
    }

    fn terminator(&mut self, terminator: &Terminator) -> Option<()> {
        self.index(match terminator {
            Terminator::Goto(_) => ending::GOTO,
            Terminator::Branch { .. } => ending::BRANCH,
            Terminator::Catch { .. } => ending::CATCH,
            Terminator::Switch { .. } => return None,
            Terminator::Return(_) => ending::RETURN,
            Terminator::Unreachable => ending::UNREACHABLE,
        });
        terminator.operand().into_iter().try_for_each(|operand| self.operand(operand))?;
        terminator.successors().iter().for_each(|successor| self.index(successor.index()));
        Some(())
    }
}

struct Decoder<'a> {
    bytes: &'a [u8],
    store: &'a Store,
    home: Module,
    symbols: Vec<Symbol>,
}

impl<'a> Decoder<'a> {
    fn number(&mut self) -> Option<u64> {
        let mut number = 0;
        for shift in (0..u64::BITS).step_by(7) {
            let byte = *self.bytes.split_off_first()?;
            number |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    fn index(&mut self) -> Option<usize> {
        self.number()?.try_into().ok()
    }

    fn offset(&mut self) -> Option<u32> {
        self.number()?.try_into().ok()
    }

    fn take(&mut self, length: usize) -> Option<&'a [u8]> {
        self.bytes.split_off(..length)
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let length = self.index()?;
        let mut list = Vec::with_capacity(length.min(self.bytes.len()));
        for _ in 0..length {
            list.push(item(self)?);
        }
        Some(list)
    }

    fn symbol(&mut self, number: usize) -> Option<Symbol> {
        if number == self.symbols.len() {
            let length = self.index()?;
            let text = str::from_utf8(self.take(length)?).ok()?;
            self.symbols.push(self.store.symbol(text));
        }
        self.symbols.get(number).copied()
    }

    fn operand(&mut self) -> Option<Operand> {
        let word = self.index()?;
        let index = word >> tag::BITS;
        Some(Operand::Const(match word & ((1 << tag::BITS) - 1) {
            tag::VALUE => return Some(Value::from_index(index).into()),
            tag::ARGUMENT => return Some(Operand::Argument(index as u32)),
            tag::NUMBER => Const::Bits(Type::from_index(index), self.number()?),
            tag::SINGLETON => Const::Singleton(Type::from_index(index)),
            tag::SYMBOL => Const::Symbol(self.symbol(index)?),
            tag::STRING => self.store.string(self.take(index)?),
            tag::TYPE if index == own_box_index() => Const::Type(self.store.own_box(Type::ANY)),
            tag::TYPE => Const::Type(Type::from_index(index)),
            _ => Const::Module(*[Module::BASE, self.home].get(index)?),
        }))
    }

    fn block(&mut self) -> Option<Block> {
        self.index().map(Block::from_index)
    }

    fn location(&mut self, origin: Location) -> Option<Location> {
        let start = origin.start.wrapping_add(self.offset()?);
        Some(Location { start, end: start.wrapping_add(self.offset()?), ..origin })
    }

    fn code(&mut self) -> Option<IRCode> {
        let name = self.operand()?.as_const()?.as_symbol()?;
        let file = self.offset()?;
        let location = self.location(Location { file, ..Location::default() })?;
        Some(IRCode {
            name,
            location,
            parameters: vec![Type::ANY; u16::try_from(self.number()?).ok()?.into()],
            return_type: Type::ANY,
            inlining: *INLININGS.get(self.index()?)?,
            unspecialized: self.number()? != 0,
            statements: self.list(|this| this.statement(location))?,
            blocks: self.list(|this| {
                let statements = this.list(|this| this.index().map(Value::from_index))?;
                Some(BlockData { statements, terminator: this.terminator()? })
            })?,
            inlined: Vec::new(),
            nested: self.list(Self::code)?,
        })
    }

    fn statement(&mut self, origin: Location) -> Option<Statement> {
        let word = self.index()?;
        let (op, cold) = (*Op::ALL.get(word >> 1 & 0xff)?, word & 1 == 1);
        let fast_math = FastMath((word >> 9) as u8) & FastMath::ALL;
        let location = self.location(origin)?;
        let mut operands = Operands::new();
        for _ in 0..self.index()? {
            operands.push(self.operand()?);
        }
        let mut sources = Vec::new();
        if op == Op::Phi {
            sources = operands.iter().map(|_| self.block()).collect::<Option<_>>()?;
        }
        Some(Statement { operands, sources, cold, fast_math, ..Statement::new(op, [], location) })
    }

    fn terminator(&mut self) -> Option<Terminator> {
        Some(match self.index()? {
            ending::GOTO => Terminator::Goto(self.block()?),
            ending::BRANCH => Terminator::Branch {
                condition: self.operand()?,
                then: self.block()?,
                otherwise: self.block()?,
            },
            ending::CATCH => Terminator::Catch { next: self.block()?, handler: self.block()? },
            ending::RETURN => Terminator::Return(self.operand()?),
            ending::UNREACHABLE => Terminator::Unreachable,
            _ => return None,
        })
    }
}
