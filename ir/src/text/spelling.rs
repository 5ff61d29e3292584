//! Names, constants and types, spelled so that they read back as themselves.

use std::cell::OnceCell;

use hashbrown::HashMap;

use super::cursor::{is_operator_character, is_word_character};
use super::resolve::{built_in, meaning};
use crate::constant::{Const, Handle, Module, Symbol};
use crate::host::{Global, Host};
use crate::types::{Class, Flavor, Kind, Store, Type, TypeName};

/// The length at which a text is cut short. Shared parts can make it exponential in the depth.
const MAX_TEXT: usize = 1 << 22;

/// So many equal elements at the end of a tuple type are written as a count.
const SHORTEST_COUNTED_RUN: usize = 8;

/// The words that mean something else where a type's variable may stand.
const RESERVED: [&str; 9] =
    ["where", "typeof", "bits", "object", "typevar", "Inf", "Inf32", "NaN", "NaN32"];

/// A constant global, and the positions of the fields that lead from it to an object.
type Holder = (Module, Symbol, Const, Vec<usize>);

pub(super) struct Speller<'a> {
    host: &'a dyn Host,
    store: &'a Store,
    text: String,
    /// The variables whose `where` encloses the text being written, with the names they got.
    bound: Vec<(Type, String)>,
    free: Vec<Type>,
    holders: OnceCell<HashMap<Handle, Holder>>,
}

fn is_word(text: &str) -> bool {
    let is_printable = |c: char| format!(" {c}").escape_debug().count() == 2;
    text.starts_with(|c: char| !c.is_ascii_digit() && c != '!')
        && text.chars().all(|c| is_word_character(c) && (c.is_ascii() || is_printable(c)))
}

fn is_operator(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_operator_character)
}

/// Stands for what the store lacks, in code that does not verify.
const FOREIGN: &str = "<of another engine>";

/// A name that stands alone.
pub(super) fn name(store: &Store, symbol: Symbol) -> String {
    if !store.has_symbol(symbol) {
        return FOREIGN.to_owned();
    }
    match store.symbol_text(symbol) {
        text if is_word(text) || is_operator(text) => text.to_owned(),
        text => format!("var{}", store.display_const(store.string(text.as_bytes()))),
    }
}

impl<'a> Speller<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        let (store, holders) = (host.store(), OnceCell::new());
        Speller { host, store, text: String::new(), bound: Vec::new(), free: Vec::new(), holders }
    }

    pub fn constant(&mut self, constant: Const) -> String {
        self.write(constant);
        std::mem::take(&mut self.text)
    }

    fn put(&mut self, text: &str) {
        self.text.push_str(text);
    }

    fn list(&mut self, open: &str, items: impl IntoIterator<Item = Const>, close: &str) {
        self.put(open);
        for (at, item) in items.into_iter().enumerate() {
            self.put(if at == 0 { "" } else { ", " });
            if self.text.len() > MAX_TEXT {
                return self.put("…");
            }
            self.write(item);
        }
        self.put(close);
    }

    fn write(&mut self, constant: Const) {
        let store = self.store;
        match constant {
            _ if !store.has_constant(constant) && !matches!(constant, Const::Instance(_)) => {
                self.put(FOREIGN);
            }
            Const::Type(ty) => self.ty(ty),
            Const::Bits(ty, bits) => self.number(ty, bits),
            Const::String(_) | Const::NOTHING => self.put(&store.display_const(constant)),
            Const::UNDEF => self.put("undef"),
            Const::Symbol(symbol) => match store.symbol_text(symbol) {
                text if is_word(text) || is_operator(text) => self.put(&format!(":{text}")),
                text => self.list("Symbol(", [store.string(text.as_bytes())], ")"),
            },
            Const::Module(module) => self.module(module),
            Const::Singleton(ty) => self.structure(ty, &[]),
            Const::Aggregate(aggregate) => {
                let (ty, fields) = store.aggregate_parts(aggregate);
                self.structure(ty, fields);
            }
            Const::Object(ty, handle) => self.object(ty, handle),
            Const::Instance(instance) => self.put(&format!("instance({})", instance.index())),
        }
    }

    fn number(&mut self, ty: Type, bits: u64) {
        let text = self.store.display_const(Const::Bits(ty, bits));
        let is_exact = match ty.primitive().map(|primitive| primitive.class) {
            Some(Class::Signed) if ty != Type::INT64 => {
                self.ty(ty);
                return self.put(&format!("({text})"));
            }
            Some(Class::Float) if text.starts_with("NaN") => {
                bits == if ty == Type::FLOAT64 { 0x7ff8 << 48 } else { 0x7fc0 << 16 }
            }
            Some(Class::Char) => {
                let bytes = (bits as u32).to_be_bytes();
                let first = bytes.utf8_chunks().next().and_then(|it| it.valid().chars().next());
                first.is_some_and(|first| bytes[first.len_utf8()..].iter().all(|&byte| byte == 0))
            }
            class => class.is_some(),
        };
        match is_exact {
            true => self.put(&text),
            false => self.list("bits(", [Const::Type(ty), Const::Bits(Type::UINT64, bits)], ")"),
        }
    }

    fn structure(&mut self, ty: Type, fields: &[Const]) {
        let store = self.store;
        match store.name_of(ty) {
            Some(TypeName::TUPLE) => {
                self.list("(", fields.iter().copied(), if fields.len() == 1 { ",)" } else { ")" });
            }
            Some(name) if store.definition(name).flavor == Flavor::Function => self.declared(name),
            _ => {
                self.ty(ty);
                self.list("(", fields.iter().copied(), ")");
            }
        }
    }

    /// By a constant global that holds it, if there is one, which another run can resolve too.
    fn object(&mut self, ty: Type, handle: Handle) {
        let holder = self.holders.get_or_init(|| holders(self.host)).get(&handle).cloned();
        let Some((module, global, mut owner, positions)) = holder else {
            return self.list("object(", [Const::Type(ty), Const::int(handle.index() as i64)], ")");
        };
        self.module(module);
        self.member(global);
        for position in positions {
            let Const::Aggregate(aggregate) = owner else { return };
            let (ty, fields) = self.store.aggregate_parts(aggregate);
            match self.store.field_names(ty).map(|names| names[position]) {
                Some(field) if is_word(self.store.symbol_text(field)) => self.member(field),
                _ => self.put(&format!(".{}", position + 1)),
            }
            owner = fields[position];
        }
    }

    fn member(&mut self, member: Symbol) {
        self.put(if is_operator(self.store.symbol_text(member)) { ".:" } else { "." });
        self.put(&name(self.store, member));
    }

    /// With its number, if the name has come to stand for something else.
    fn qualified(&mut self, home: Module, member: Symbol, meant: Const, number: usize) {
        self.module(home);
        self.member(member);
        if self.host.global(home, member) != Global::Constant(meant) {
            self.put(&format!("@{number}"));
        }
    }

    fn module(&mut self, module: Module) {
        let (parent, name) = (self.store.module_parent(module), self.store.module_name(module));
        match module <= Module::CORE {
            true => self.put(self.store.symbol_text(name)),
            false => self.qualified(parent, name, Const::Module(module), module.index()),
        }
    }

    fn declared(&mut self, name: TypeName) {
        let definition = self.store.definition(name);
        if name <= TypeName::NAMED_TUPLE && definition.flavor != Flavor::Function {
            return self.put(self.store.symbol_text(definition.name));
        }
        self.qualified(definition.module, definition.name, meaning(self.store, name), name.index());
    }

    fn parameters(&mut self, parameters: &[Type]) {
        self.list("{", parameters.iter().map(|&parameter| Const::Type(parameter)), "}");
    }

    fn ty(&mut self, ty: Type) {
        let store = self.store;
        if let Some(name) = store.name_of(ty).filter(|&it| store.definition(it).wrapper() == ty) {
            let is_function = store.definition(name).flavor == Flavor::Function;
            self.put(if is_function { "typeof(" } else { "" });
            self.declared(name);
            return self.put(if is_function { ")" } else { "" });
        }
        match *store.kind(ty) {
            Kind::Bottom => self.put("Union{}"),
            Kind::Value(value) => self.write(value),
            Kind::Data { name, ref parameters } => self.data(name, parameters),
            Kind::Tuple(ref elements) => self.tuple(elements),
            Kind::Vararg { .. } if ty == Type::VARARG => self.put("Vararg"),
            Kind::Vararg { element, count } => {
                self.list("Vararg{", [element].into_iter().chain(count).map(Const::Type), "}");
            }
            Kind::Union(ref members) => {
                self.put("Union");
                self.parameters(members);
            }
            Kind::UnionAll { .. } => self.quantified(ty),
            Kind::Variable { name, lower, upper } => {
                if let Some((_, text)) = self.bound.iter().rev().find(|(it, _)| *it == ty) {
                    return self.text.push_str(text);
                }
                let position = self.free.iter().position(|&it| it == ty).unwrap_or(self.free.len());
                if position == self.free.len() {
                    self.free.push(ty);
                }
                let (number, name) = (Const::int(position as i64 + 1), Const::Symbol(name));
                self.list("typevar(", [number, name, Const::Type(lower), Const::Type(upper)], ")");
            }
        }
    }

    fn data(&mut self, name: TypeName, parameters: &[Type]) {
        let rank = parameters.last().and_then(|&last| self.store.parameter_value(last).as_int());
        if let (TypeName::ARRAY, Some(rank @ (1 | 2))) = (name, rank) {
            self.put(if rank == 1 { "Vector" } else { "Matrix" });
            return self.parameters(&parameters[..1]);
        }
        self.declared(name);
        self.parameters(parameters);
    }

    fn tuple(&mut self, elements: &[Type]) {
        let run = elements.iter().rev().take_while(|&it| Some(it) == elements.last()).count();
        self.put("Tuple");
        match (elements.last(), self.store.parameter(Const::int(run as i64))) {
            (Some(&last), Ok(count)) if run >= SHORTEST_COUNTED_RUN => {
                let rest = self.store.vararg(last, Some(count));
                self.parameters(&[&elements[..elements.len() - run], &[rest]].concat());
            }
            _ => self.parameters(elements),
        }
    }

    fn quantified(&mut self, mut ty: Type) {
        let (store, outer) = (self.store, self.bound.len());
        let before = std::mem::take(&mut self.text);
        let mut clauses = Vec::new();
        while let Kind::UnionAll { variable, body } = *store.kind(ty) {
            let (lower, upper) = store.bounds(variable);
            let text = self.unused_name(variable);
            let [low, high] = [lower, upper].map(|bound| self.constant(Const::Type(bound)));
            clauses.push(match (lower == Type::BOTTOM, upper == Type::ANY) {
                (true, true) => text.clone(),
                (true, false) => format!("{text}<:{high}"),
                (false, true) => format!("{text}>:{low}"),
                (false, false) => format!("{low}<:{text}<:{high}"),
            });
            self.bound.push((variable, text));
            ty = body;
        }
        self.text = before + "(";
        self.ty(ty);
        match clauses.as_slice() {
            [only] => self.put(&format!(" where {only})")),
            _ => self.put(&format!(" where {{{}}})", clauses.join(", "))),
        }
        self.bound.truncate(outer);
    }

    /// The variable's own name, with a number after it if that would hide something.
    fn unused_name(&self, variable: Type) -> String {
        let store = self.store;
        let own = match *store.kind(variable) {
            Kind::Variable { name, .. } => store.symbol_text(name),
            _ => "",
        };
        let stem = if is_word(own) && !own.starts_with('_') { own } else { "T" };
        let is_free = |text: &String| {
            self.bound.iter().all(|(_, other)| other != text)
                && built_in(store, text).is_none()
                && !RESERVED.contains(&text.as_str())
        };
        let mut names = [stem.to_owned()].into_iter().chain((1..).map(|n| format!("{stem}{n}")));
        names.find(is_free).expect("there is no end of numbers")
    }
}

/// The first constant global that leads to each object.
fn holders(host: &dyn Host) -> HashMap<Handle, Holder> {
    let (mut holders, mut seen) = (HashMap::new(), hashbrown::HashSet::new());
    for (module, name, value) in host.constant_globals() {
        let mut pending = vec![(value, Vec::new())];
        while let Some((constant, path)) = pending.pop() {
            match constant {
                Const::Object(_, handle) => {
                    holders.entry(handle).or_insert((module, name, value, path));
                }
                Const::Aggregate(aggregate) if seen.insert(aggregate) => {
                    let fields = host.store().aggregate_parts(aggregate).1.iter().enumerate();
                    pending.extend(fields.map(|(at, &field)| (field, [&path[..], &[at]].concat())));
                }
                _ => {}
            }
        }
    }
    holders
}
