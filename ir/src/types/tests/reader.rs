//! Reads types in Julia's syntax, in a store that has the declarations of `record.jl`.

use crate::constant::{Const, Module};
use crate::types::{
    Fields, Flavor, Kind, Signature, SignatureMatch, Store, Type, TypeError, TypeName,
};

pub struct Reader {
    pub store: Store,
    names: Vec<(String, Type)>,
    /// The tokens still to read, last first.
    tokens: Vec<String>,
}

type Parsed = Result<Type, TypeError>;

impl Reader {
    pub fn new() -> Reader {
        let store = Store::new();
        let builtins = store.builtin_names();
        let names = builtins.map(|(name, ty)| (store.symbol_text(name).into(), ty)).collect();
        let mut reader = Reader { store, names, tokens: Vec::new() };
        reader.alias("Int", "Int64");
        reader.alias("Vector", "Array{T,1} where T");
        reader.alias("Matrix", "Array{T,2} where T");
        reader.alias("AbstractVector", "AbstractArray{T,1} where T");
        reader.alias("AbstractMatrix", "AbstractArray{T,2} where T");
        reader.alias("NTuple", "Tuple{Vararg{T,N}} where {N,T}");
        reader.declare(Flavor::Struct, "Tag{X}");
        reader.declare(Flavor::Struct, "Two{A,B}; a::A; b::B");
        reader.declare(Flavor::Abstract, "Holder{T}");
        reader.declare(Flavor::Mutable, "Cell{T} <: Holder{T}; x::T");
        reader.declare(Flavor::Struct, "Rows{T} <: Holder{Vector{T}}; x::T");
        reader.declare(Flavor::Struct, "Dual{T<:Real} <: Number; x::T");
        reader.declare(Flavor::Struct, "Span <: AbstractVector{Int}; n::Int");
        reader.declare(Flavor::Struct, "View{T,V<:AbstractVector{T}} <: AbstractVector{T}; v::V");
        reader
    }

    fn alias(&mut self, name: &str, text: &str) {
        let ty = self.read(text);
        self.names.push((name.into(), ty));
    }

    /// Declares `Name{variables} <: Supertype; field::Type; ...`.
    pub fn declare(&mut self, flavor: Flavor, text: &str) -> TypeName {
        self.start(text);
        let text = self.next();
        let outer = self.names.len();
        let variables = if self.peek("{") { self.variables() } else { Vec::new() };
        let name = self.store.declare(self.store.symbol(&text), Module::MAIN, flavor, &variables);
        self.names.insert(outer, (text, self.store.definition(name).wrapper()));
        if self.take("<:") {
            let supertype = self.applied().unwrap();
            self.store.set_supertype(name, supertype).unwrap();
        }
        let (mut names, mut types) = (Vec::new(), Vec::new());
        while self.take(";") {
            let field = self.next();
            names.push(self.store.symbol(&field));
            assert!(self.take("::"));
            types.push(self.quantified().unwrap());
        }
        if flavor != Flavor::Abstract {
            let (least, constant) = (names.len(), vec![false; names.len()].into());
            let fields = Fields { names: names.into(), types: types.into(), constant, least };
            self.store.set_fields(name, fields);
        }
        self.names.truncate(outer + 1);
        name
    }

    pub fn read(&mut self, text: &str) -> Type {
        self.try_read(text).unwrap_or_else(|error| panic!("{text}: {error:?}"))
    }

    pub fn try_read(&mut self, text: &str) -> Parsed {
        self.start(text);
        let ty = self.quantified()?;
        assert!(self.tokens.is_empty(), "{text}");
        Ok(ty)
    }

    /// The signature that a tuple type spells, if it is one.
    pub fn signature(&self, mut ty: Type) -> Option<Signature> {
        let mut variables = Vec::new();
        while let Kind::UnionAll { variable, body } = *self.store.kind(ty) {
            variables.push(variable);
            ty = body;
        }
        let Kind::Tuple(elements) = self.store.kind(ty) else { return None };
        Some(self.store.signature(elements, &variables))
    }

    /// The values of a match's variables, with `?` for those that it leaves open.
    pub fn values(&self, found: &SignatureMatch) -> String {
        let text = |value: &Option<Type>| value.map_or("?".into(), |ty| self.store.display(ty));
        found.parameters.iter().map(text).collect::<Vec<_>>().join("; ")
    }

    fn start(&mut self, text: &str) {
        let mut spaced = text.to_owned();
        for mark in ["{", "}", "(", ")", ",", ";", "<:", ">:", "::"] {
            spaced = spaced.replace(mark, &format!(" {mark} "));
        }
        self.tokens = spaced.split_whitespace().rev().map(str::to_owned).collect();
    }

    fn next(&mut self) -> String {
        self.tokens.pop().expect("a token")
    }

    fn peek(&self, token: &str) -> bool {
        self.tokens.last().is_some_and(|next| next == token)
    }

    fn take(&mut self, token: &str) -> bool {
        self.peek(token) && self.tokens.pop().is_some()
    }

    /// Removes the tokens before the first of `ends` that is outside brackets.
    fn split_off(&mut self, ends: &[&str]) -> Vec<String> {
        let mut nesting = 0;
        let end = self.tokens.iter().rposition(|token| {
            let found = nesting == 0 && ends.contains(&token.as_str());
            nesting += i32::from("{(".contains(token)) - i32::from("})".contains(token));
            found
        });
        self.tokens.split_off(end.map_or(0, |end| end + 1))
    }

    /// Reads the `where` clause first, since the body needs its variables.
    fn quantified(&mut self) -> Parsed {
        let body = self.split_off(&["where", ",", ";", "}", ")"]);
        let outer = self.names.len();
        let variables = if self.take("where") { self.variables() } else { Vec::new() };
        self.tokens.extend(body);
        let body = self.applied()?;
        self.names.truncate(outer);
        Ok(self.store.quantify(&variables, body))
    }

    fn variables(&mut self) -> Vec<Type> {
        if !self.take("{") {
            return vec![self.variable()];
        }
        let mut variables = Vec::new();
        while !self.take("}") {
            variables.push(self.variable());
            self.take(",");
        }
        variables
    }

    /// `T`, `T<:Upper`, `T>:Lower` or `Lower<:T<:Upper`, where the last `Lower` is a known name.
    fn variable(&mut self) -> Type {
        let (mut name, mut lower, mut upper) = (self.next(), Type::BOTTOM, Type::ANY);
        if name.len() > 1 && self.take("<:") {
            (lower, name) = (self.lookup(&name), self.next());
        }
        if self.take("<:") {
            upper = self.applied().unwrap();
        } else if self.take(">:") {
            lower = self.applied().unwrap();
        }
        let variable = self.store.variable(self.store.symbol(&name), lower, upper);
        self.names.push((name, variable));
        variable
    }

    fn lookup(&self, name: &str) -> Type {
        let found = self.names.iter().rev().find(|entry| entry.0 == name);
        found.unwrap_or_else(|| panic!("no type is named {name}")).1
    }

    fn applied(&mut self) -> Parsed {
        let head = self.atom()?;
        if !self.take("{") {
            return Ok(head);
        }
        let (mut parameters, mut variables) = (Vec::new(), Vec::new());
        while !self.take("}") {
            let bounds = if self.take("<:") {
                Some((Type::BOTTOM, self.applied()?))
            } else if self.take(">:") {
                Some((self.applied()?, Type::ANY))
            } else {
                parameters.push(self.quantified()?);
                None
            };
            let name = self.store.symbol("#s");
            let variable = bounds.map(|(lower, upper)| self.store.variable(name, lower, upper));
            parameters.extend(variable);
            variables.extend(variable);
            self.take(",");
        }
        Ok(self.store.quantify(&variables, self.store.apply(head, &parameters)?))
    }

    fn atom(&mut self) -> Parsed {
        let token = self.next();
        if let Ok(number) = token.parse() {
            return self.store.parameter(Const::int(number));
        } else if let Some(name) = token.strip_prefix(':') {
            return self.store.parameter(Const::Symbol(self.store.symbol(name)));
        } else if token != "(" {
            return Ok(self.lookup(&token));
        }
        let mut items = Vec::new();
        while !self.take(")") {
            let item = self.quantified()?;
            if !self.take(",") && items.is_empty() && self.take(")") {
                return Ok(item);
            }
            items.push(self.store.parameter_value(item));
        }
        let types: Vec<Type> = items.iter().map(|&item| self.store.type_of(item)).collect();
        self.store.parameter(self.store.aggregate(self.store.tuple(&types), &items))
    }
}
