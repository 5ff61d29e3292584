//! From the syntax of a constant or a type to the thing itself. Nothing invalid is ever made.

use hashbrown::HashMap;

use super::cursor::{Cursor, Parsed};
use super::terms::{Segment, Term, Variable};
use crate::constant::{Const, Handle, Module, Symbol};
use crate::host::{Global, Host};
use crate::infer::field_position;
use crate::types::{Class, Flavor, Kind, MAX_DEPTH, Store, Type, TypeError, TypeName};
use crate::validity::check_constant;

type Resolved<T> = Result<T, String>;

pub(super) struct Resolver<'a> {
    host: &'a dyn Host,
    store: &'a Store,
    /// The variables whose `where` encloses the term, innermost last.
    bound: Vec<(Symbol, Type)>,
    /// The variables that `typevar` has numbered.
    free: HashMap<i64, Type>,
}

impl<'a> Resolver<'a> {
    pub fn new(host: &'a dyn Host) -> Self {
        Resolver { host, store: host.store(), bound: Vec::new(), free: HashMap::new() }
    }

    pub fn read_constant(&mut self, cursor: &mut Cursor) -> Parsed<Const> {
        let term = cursor.term()?;
        self.constant(&term).map_err(|rule| cursor.error(rule))
    }

    pub fn read_type(&mut self, cursor: &mut Cursor) -> Parsed<Type> {
        let term = cursor.term()?;
        self.proper_type(&term).map_err(|rule| cursor.error(rule))
    }

    pub fn constant(&mut self, term: &Term) -> Resolved<Const> {
        let store = self.store;
        match term {
            Term::Number(number) => Ok(*number),
            Term::String(bytes) => Ok(store.string(bytes)),
            Term::Symbol(name) => Ok(Const::Symbol(store.symbol(name))),
            Term::Path(path) => self.path(path),
            Term::Apply(head, parameters) => self.apply(head, parameters).map(Const::Type),
            Term::Construct(head, arguments) => self.construct(head, arguments),
            Term::Where(body, variables) => self.quantified(body, variables).map(Const::Type),
            Term::Tuple(items) => {
                let items = self.constants(items)?;
                let types: Vec<_> = items.iter().map(|&item| store.type_of(item)).collect();
                Ok(store.aggregate(self.shallow(store.tuple(&types))?, &items))
            }
        }
    }

    fn constants(&mut self, terms: &[Term]) -> Resolved<Vec<Const>> {
        terms.iter().map(|term| self.constant(term)).collect()
    }

    /// A type, a variable or a `Vararg`.
    fn ty(&mut self, term: &Term) -> Resolved<Type> {
        let constant = self.constant(term)?;
        constant.as_type().ok_or_else(|| self.is_no(constant, "type"))
    }

    /// A type or a variable.
    fn bound(&mut self, term: &Term) -> Resolved<Type> {
        match self.ty(term)? {
            ty if matches!(self.store.kind(ty), Kind::Vararg { .. }) => {
                Err(self.is_no(Const::Type(ty), "type"))
            }
            ty => Ok(ty),
        }
    }

    fn proper_type(&mut self, term: &Term) -> Resolved<Type> {
        let ty = self.ty(term)?;
        let is_proper = self.store.is_type(ty) && !self.store.has_free_variables(ty);
        if is_proper { Ok(ty) } else { Err(self.is_no(Const::Type(ty), "type of values")) }
    }

    fn is_no(&self, constant: Const, wanted: &str) -> String {
        format!("{} is no {wanted}", self.store.display_const(constant))
    }

    fn shallow(&self, ty: Type) -> Resolved<Type> {
        match self.store.depth(ty) <= MAX_DEPTH {
            true => Ok(ty),
            false => Err(self.explain(TypeError::TooLarge)),
        }
    }

    fn explain(&self, error: TypeError) -> String {
        match error {
            TypeError::Mismatch { context, expected, got } => {
                format!("in {context}, {}", self.is_no(got, &self.store.display(expected)))
            }
            TypeError::Message(message) => message,
            TypeError::TooLarge => format!("the type is too large, or over {MAX_DEPTH} deep"),
        }
    }

    fn path(&mut self, path: &[Segment]) -> Resolved<Const> {
        let mut found = match self.unqualified(&path[0]) {
            Some(known) => known,
            None => self.member(Const::Module(Module::MAIN), &path[0])?,
        };
        for segment in &path[1..] {
            found = self.member(found, segment)?;
        }
        Ok(found)
    }

    fn unqualified(&self, segment: &Segment) -> Option<Const> {
        let name = self.store.symbol(&segment.name.text);
        let variable = self.bound.iter().rev().find(|(bound, _)| *bound == name);
        let variable = variable.map(|&(_, variable)| Const::Type(variable));
        variable
            .or_else(|| built_in(self.store, &segment.name.text))
            .filter(|_| segment.number.is_none())
    }

    fn member(&self, owner: Const, segment: &Segment) -> Resolved<Const> {
        let (store, text) = (self.store, segment.name.text.escape_debug());
        let name = store.symbol(&segment.name.text);
        match (owner, segment.number) {
            (Const::Module(module), None) => match self.host.global(module, name) {
                Global::Constant(constant) => Ok(constant),
                _ => Err(format!("{} has no constant `{text}`", store.display_const(owner))),
            },
            (Const::Module(module), Some(number)) => self
                .replaced(module, name, number as usize)
                .ok_or_else(|| format!("`{text}@{number}` means nothing in this program")),
            (Const::Aggregate(aggregate), None) => {
                let (ty, fields) = store.aggregate_parts(aggregate);
                let field = segment.name.text.parse().map_or(Const::Symbol(name), Const::int);
                let position = field_position(store, ty, field);
                position.map(|at| fields[at]).ok_or_else(|| format!("there is no field `{text}`"))
            }
            _ => Err(self.is_no(owner, "module")),
        }
    }

    /// A type, function or module that its name no longer stands for.
    fn replaced(&self, home: Module, name: Symbol, number: usize) -> Option<Const> {
        let (store, module) = (self.store, Module::from_index(number));
        if store.has_module(module)
            && (store.module_parent(module), store.module_name(module)) == (home, name)
        {
            return Some(Const::Module(module));
        }
        let declared = Some(TypeName::from_index(number)).filter(|&it| store.has_name(it))?;
        let definition = store.definition(declared);
        ((definition.module, definition.name) == (home, name)).then(|| meaning(store, declared))
    }

    fn apply(&mut self, head: &Term, parameters: &[Term]) -> Resolved<Type> {
        let (store, head) = (self.store, self.ty(head)?);
        let parameters: Result<Vec<_>, _> =
            self.constants(parameters)?.into_iter().map(|it| store.parameter(it)).collect();
        parameters.and_then(|it| store.apply(head, &it)).map_err(|error| self.explain(error))
    }

    fn variable(&mut self, name: Symbol, bounds: [Option<&Term>; 2]) -> Resolved<Type> {
        let lower = bounds[0].map_or(Ok(Type::BOTTOM), |term| self.bound(term))?;
        let upper = bounds[1].map_or(Ok(Type::ANY), |term| self.bound(term))?;
        self.shallow(self.store.variable(name, lower, upper))
    }

    fn quantified(&mut self, body: &Term, variables: &[Variable]) -> Resolved<Type> {
        if variables.len() > MAX_DEPTH as usize {
            return Err(self.explain(TypeError::TooLarge));
        }
        for Variable { name, lower, upper } in variables {
            let name = self.store.symbol(name);
            let variable = self.variable(name, [lower.as_ref(), upper.as_ref()])?;
            self.bound.push((name, variable));
        }
        let mut ty = self.bound(body)?;
        for (_, variable) in self.bound.split_off(self.bound.len() - variables.len()).iter().rev() {
            ty = self.shallow(self.store.union_all(*variable, ty))?;
        }
        Ok(ty)
    }

    fn construct(&mut self, head: &Term, arguments: &[Term]) -> Resolved<Const> {
        let store = self.store;
        let keyword = match head {
            Term::Path(path) if path.len() == 1 && !path[0].name.is_quoted => &*path[0].name.text,
            _ => "",
        };
        let made = match (keyword, arguments) {
            ("typeof", [value]) => Const::Type(store.type_of(self.constant(value)?)),
            ("Symbol", [Term::String(bytes)]) => {
                let text = str::from_utf8(bytes).map_err(|_| "a name is UTF-8 text")?;
                Const::Symbol(store.symbol(text))
            }
            ("bits", [ty, Term::Number(Const::Bits(_, bits))]) => Const::Bits(self.ty(ty)?, *bits),
            ("object", [ty, Term::Number(Const::Bits(_, number))]) => {
                Const::Object(self.ty(ty)?, Handle::from_index(*number as usize))
            }
            (
                "typevar",
                [Term::Number(Const::Bits(_, number)), Term::Symbol(name), lower, upper],
            ) => {
                let fresh = self.variable(store.symbol(name), [Some(lower), Some(upper)])?;
                Const::Type(*self.free.entry(*number as i64).or_insert(fresh))
            }
            _ => {
                let (ty, fields) = (self.proper_type(head)?, self.constants(arguments)?);
                match ty.primitive() {
                    Some(_) => narrowed(ty, &fields).ok_or_else(|| {
                        format!("expected an integer that fits {}", store.display(ty))
                    })?,
                    None => store.aggregate(ty, &fields),
                }
            }
        };
        check_constant(self.host, made).map(|()| made)
    }
}

/// `Int8(-3)`
fn narrowed(ty: Type, fields: &[Const]) -> Option<Const> {
    let (primitive, [field]) = (ty.primitive()?, fields) else { return None };
    let (value, half) = (i128::from(field.as_int()?), 1i128 << (primitive.bits - 1));
    let fits = match primitive.class {
        Class::Signed => (-half..half).contains(&value),
        Class::Unsigned => (0..2 * half).contains(&value),
        _ => false,
    };
    fits.then_some(Const::Bits(ty, (value & (2 * half - 1)) as u64))
}

/// What the name of a declared type stands for. A function's type has the function's name.
pub(super) fn meaning(store: &Store, name: TypeName) -> Const {
    match store.definition(name) {
        definition if definition.flavor == Flavor::Function => {
            Const::Singleton(definition.wrapper())
        }
        definition => Const::Type(definition.wrapper()),
    }
}

/// The names that mean the same in every text.
pub(super) fn built_in(store: &Store, name: &str) -> Option<Const> {
    let array = |rank| {
        let element = store.variable(store.symbol("T"), Type::BOTTOM, Type::ANY);
        let array =
            store.data(TypeName::ARRAY, &[element, store.parameter(Const::int(rank)).ok()?]);
        Some(Const::Type(store.union_all(element, array)))
    };
    Some(match name {
        "true" | "false" => Const::bool(name == "true"),
        "nothing" => Const::NOTHING,
        "undef" => Const::UNDEF,
        "Main" => Const::Module(Module::MAIN),
        "Base" => Const::Module(Module::BASE),
        "Core" => Const::Module(Module::CORE),
        "Int" => Const::Type(Type::INT64),
        "UInt" => Const::Type(Type::UINT64),
        "Vector" => array(1)?,
        "Matrix" => array(2)?,
        _ => Const::Type(store.builtin_names().find(|it| store.symbol_text(it.0) == name)?.1),
    })
}
