//! Reads off a thunk what it defines, in terms of names that are not yet resolved.

use philia_ir::{Const, IRCode, Module, Op, Operand, Store, Type};

use super::library::BASE;

/// A name as a module sees it, followed by the names of members: `Order.Forward`.
#[derive(Clone)]
pub struct Path {
    pub module: usize,
    pub names: Vec<String>,
}

/// The method of a statement that takes the most arguments.
pub struct Method {
    /// The function or type that it belongs to, if that is one name.
    pub callee: Option<Path>,
    /// Whether `callee` is written as a function's name, which it may then introduce.
    pub is_named: bool,
    /// The fewest arguments of any of the statement's methods.
    pub least: usize,
    /// The head of each argument's type.
    pub heads: Vec<Option<Path>>,
    pub is_variadic: bool,
}

pub enum Constant {
    Type,
    /// Another name, or a type that has that name at its head.
    Alias(Path),
    /// An object of this type.
    Instance(Path),
    Other,
}

#[derive(Default)]
pub struct Summary {
    pub constants: Vec<(String, Constant)>,
    pub functions: Vec<String>,
    pub method: Option<Method>,
    /// Whether it does nothing at all, as a docstring does.
    pub is_empty: bool,
}

struct Thunk<'a> {
    code: &'a IRCode,
    store: &'a Store,
    module: usize,
}

pub fn summarize(code: &IRCode, store: &Store, module: usize) -> Summary {
    let thunk = Thunk { code, store, module };
    let mut summary = Summary { is_empty: code.statements.is_empty(), ..Summary::default() };
    for statement in code.placed() {
        match (statement.op, &statement.operands[..]) {
            (Op::Native, &[native, _, name, value]) if thunk.is(native, "declare_const") => {
                summary
                    .constants
                    .extend(thunk.text(name).map(|name| (name.into(), thunk.constant(value))));
            }
            (Op::Native, &[native, _, name]) if thunk.is(native, "declare_function") => {
                summary.functions.extend(thunk.text(name).map(String::from));
            }
            (Op::DefineMethod, &[_, types, ..]) => {
                // The statement's first method is its longest.
                if let Some(method) = thunk.method(types) {
                    let least = method.least;
                    let longest = summary.method.get_or_insert(method);
                    longest.least = longest.least.min(least);
                }
            }
            _ => {}
        }
    }
    summary
}

impl Thunk<'_> {
    fn text(&self, symbol: Operand) -> Option<&str> {
        Some(self.store.symbol_text(symbol.as_const()?.as_symbol()?))
    }

    fn is(&self, symbol: Operand, text: &str) -> bool {
        self.text(symbol) == Some(text)
    }

    fn parts(&self, operand: Operand) -> Option<(Op, &[Operand])> {
        let statement = &self.code[operand.as_value()?];
        Some((statement.op, &statement.operands))
    }

    /// Whether `operand` is the global `name`, or a type with that at its head.
    fn is_headed(&self, operand: Operand, name: &str) -> bool {
        self.head(operand).is_some_and(|path| path.names.last().is_some_and(|last| last == name))
    }

    /// The global that `operand` is, or that stands at the head of its type or its upper bound.
    fn head(&self, operand: Operand) -> Option<Path> {
        let member = |owner, name| {
            let mut path = self.head(owner)?;
            path.names.push(self.text(name)?.into());
            Some(path)
        };
        match operand.as_const() {
            Some(Const::Module(Module::BASE)) => return Some(Path { module: BASE, names: vec![] }),
            Some(Const::Module(_)) => return Some(Path { module: self.module, names: vec![] }),
            Some(Const::Type(ty)) => {
                let (name, _) = self.store.builtin_names().find(|&(_, builtin)| builtin == ty)?;
                let names = vec![self.store.symbol_text(name).into()];
                return Some(Path { module: BASE, names });
            }
            _ => {}
        }
        match self.parts(operand)? {
            (Op::GetGlobal, &[owner, name]) => member(owner, name),
            (Op::Call, &[f, owner, name]) if self.is_headed(f, "getproperty") => {
                member(owner, name)
            }
            (Op::Native, &[f, owner, name]) if self.is(f, "declare_function") => {
                member(owner, name)
            }
            (Op::ApplyType, &[inner, ..]) | (Op::Where | Op::TypeVar, &[.., inner]) => {
                self.head(inner)
            }
            _ => None,
        }
    }

    /// `T` in `name{T, ...}`.
    fn first_parameter(&self, ty: Operand, name: &str) -> Option<Operand> {
        match self.parts(ty)? {
            (Op::ApplyType, &[head, first, ..]) if self.is_headed(head, name) => Some(first),
            (Op::Where, &[_, body]) => self.first_parameter(body, name),
            _ => None,
        }
    }

    fn constant(&self, value: Operand) -> Constant {
        match self.parts(value) {
            Some((Op::Native, &[native, ..])) if self.is(native, "declare_type") => Constant::Type,
            Some((Op::New, &[ty, ..]) | (Op::Call, &[ty])) => {
                self.head(ty).map_or(Constant::Other, Constant::Instance)
            }
            _ => self.head(value).map_or(Constant::Other, Constant::Alias),
        }
    }

    /// Gives nothing for the `kwcall` twin of a method.
    fn method(&self, types: Operand) -> Option<Method> {
        let (&callee, arguments) = self.parts(types)?.1.split_first()?;
        if callee == Const::Type(Type::KWCALL).into() {
            return None;
        }
        let (callee, is_named) = match self.parts(callee) {
            Some((Op::Native, &[f, function])) if self.is(f, "dispatch_type") => (function, true),
            Some((Op::Call, &[f, function])) if self.is_headed(f, "typeof") => (function, true),
            _ => (self.first_parameter(callee, "Type").unwrap_or(callee), false),
        };
        let is_variadic = arguments.last().is_some_and(|&last| self.is_headed(last, "Vararg"));
        let head = |&ty: &Operand| match self.is_headed(ty, "Vararg") {
            true => self.head(self.first_parameter(ty, "Vararg")?),
            false => self.head(ty),
        };
        let heads: Vec<_> = arguments.iter().map(head).collect();
        let least = heads.len() - usize::from(is_variadic);
        Some(Method { callee: self.head(callee), is_named, least, heads, is_variadic })
    }
}
