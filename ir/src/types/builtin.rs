//! The types that the compiler and the runtime know by name. Each has the same id in every store.

use super::{Fields, Flavor, Kind, Store, Type, TypeName};
use crate::constant::{Module, Symbol};

/// A built-in type without parameters.
struct Builtin {
    name: &'static str,
    flavor: Flavor,
    supertype: Type,
    fields: &'static [(&'static str, Type)],
}

macro_rules! builtins {
    ($($id:ident $flavor:ident $name:literal <: $supertype:ident
        $(($($field:literal: $ty:ident),*))?;)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Position { $($id,)* }

        impl Type {
            $(pub const $id: Type = Type(Position::$id as u32 + 1);)*
        }

        const BUILTINS: &[Builtin] = &[$(Builtin {
            name: $name,
            flavor: Flavor::$flavor,
            supertype: Type::$supertype,
            fields: &[$($(($field, Type::$ty)),*)?],
        },)*];
    };
}

builtins! {
    ANY Abstract "Any" <: ANY;
    NUMBER Abstract "Number" <: ANY;
    REAL Abstract "Real" <: NUMBER;
    INTEGER Abstract "Integer" <: REAL;
    SIGNED Abstract "Signed" <: INTEGER;
    UNSIGNED Abstract "Unsigned" <: INTEGER;
    ABSTRACT_FLOAT Abstract "AbstractFloat" <: REAL;
    ABSTRACT_CHAR Abstract "AbstractChar" <: ANY;
    ABSTRACT_STRING Abstract "AbstractString" <: ANY;
    FUNCTION Abstract "Function" <: ANY;
    EXCEPTION Abstract "Exception" <: ANY;
    BOOL Primitive "Bool" <: INTEGER;
    INT8 Primitive "Int8" <: SIGNED;
    INT16 Primitive "Int16" <: SIGNED;
    INT32 Primitive "Int32" <: SIGNED;
    INT64 Primitive "Int64" <: SIGNED;
    UINT8 Primitive "UInt8" <: UNSIGNED;
    UINT16 Primitive "UInt16" <: UNSIGNED;
    UINT32 Primitive "UInt32" <: UNSIGNED;
    UINT64 Primitive "UInt64" <: UNSIGNED;
    FLOAT32 Primitive "Float32" <: ABSTRACT_FLOAT;
    FLOAT64 Primitive "Float64" <: ABSTRACT_FLOAT;
    CHAR Primitive "Char" <: ABSTRACT_CHAR;
    NOTHING Struct "Nothing" <: ANY;
    UNDEF Struct "Undefined" <: ANY;
    STRING Opaque "String" <: ABSTRACT_STRING;
    SYMBOL Opaque "Symbol" <: ANY;
    MODULE Opaque "Module" <: ANY;
    DATA_TYPE Opaque "DataType" <: TYPE;
    UNION Opaque "Union" <: TYPE;
    UNION_ALL Opaque "UnionAll" <: TYPE;
    TYPEOF_BOTTOM Opaque "TypeofBottom" <: TYPE;
    TYPE_VAR Opaque "TypeVar" <: ANY;
    TYPEOF_VARARG Opaque "TypeofVararg" <: ANY;
    BOX Mutable "Box" <: ANY ("contents": ANY);
    BUFFER Opaque "Buffer" <: ANY;
    KWCALL Function "kwcall" <: FUNCTION;
    BOUNDS_ERROR Struct "BoundsError" <: EXCEPTION ("a": ANY, "i": ANY);
    DIVIDE_ERROR Struct "DivideError" <: EXCEPTION;
    METHOD_ERROR Struct "MethodError" <: EXCEPTION ("f": ANY, "args": ANY, "world": UINT64);
    TYPE_ERROR Struct "TypeError" <: EXCEPTION
        ("func": SYMBOL, "context": ANY, "expected": ANY, "got": ANY);
    UNDEF_VAR_ERROR Struct "UndefVarError" <: EXCEPTION
        ("var": SYMBOL, "world": UINT64, "scope": ANY);
    UNDEF_REF_ERROR Struct "UndefRefError" <: EXCEPTION;
    FIELD_ERROR Struct "FieldError" <: EXCEPTION ("type": DATA_TYPE, "field": SYMBOL);
    STACK_OVERFLOW_ERROR Struct "StackOverflowError" <: EXCEPTION;
    OUT_OF_MEMORY_ERROR Struct "OutOfMemoryError" <: EXCEPTION;
    ERROR_EXCEPTION Struct "ErrorException" <: EXCEPTION ("msg": ABSTRACT_STRING);
    ARGUMENT_ERROR Struct "ArgumentError" <: EXCEPTION ("msg": ABSTRACT_STRING);
}

/// The last id in the table. The rest follow in the order that `define_parametric` makes them,
/// and the gaps hold their parts.
const LAST: u32 = Type::ARGUMENT_ERROR.0;

impl Type {
    /// `Union{}`
    pub const BOTTOM: Type = Type(0);
    /// `Vararg` without parameters.
    pub const VARARG: Type = Type(LAST + 1);
    pub const EMPTY_TUPLE: Type = Type(LAST + 2);
    pub const TUPLE: Type = Type(LAST + 4);
    pub const TYPE: Type = Type(LAST + 7);
    pub const ABSTRACT_ARRAY: Type = Type(LAST + 12);
    pub const DENSE_ARRAY: Type = Type(LAST + 15);
    pub const ARRAY: Type = Type(LAST + 18);
    pub const NAMED_TUPLE: Type = Type(LAST + 23);

    /// How a number, `Bool` or `Char` is held.
    #[inline]
    pub const fn primitive(self) -> Option<Primitive> {
        let (bits, class) = match self {
            Type::BOOL => (1, Class::Bool),
            Type::INT8 => (8, Class::Signed),
            Type::INT16 => (16, Class::Signed),
            Type::INT32 => (32, Class::Signed),
            Type::INT64 => (64, Class::Signed),
            Type::UINT8 => (8, Class::Unsigned),
            Type::UINT16 => (16, Class::Unsigned),
            Type::UINT32 => (32, Class::Unsigned),
            Type::UINT64 => (64, Class::Unsigned),
            Type::FLOAT32 => (32, Class::Float),
            Type::FLOAT64 => (64, Class::Float),
            Type::CHAR => (32, Class::Char),
            _ => return None,
        };
        Some(Primitive { bits, class })
    }

    /// Whether its values are types.
    pub const fn is_kind(self) -> bool {
        matches!(self, Type::DATA_TYPE | Type::UNION | Type::UNION_ALL | Type::TYPEOF_BOTTOM)
    }
}

impl TypeName {
    pub const ANY: TypeName = TypeName(0);
    pub const TUPLE: TypeName = TypeName(LAST);
    pub const TYPE: TypeName = TypeName(LAST + 1);
    pub const ABSTRACT_ARRAY: TypeName = TypeName(LAST + 2);
    pub const DENSE_ARRAY: TypeName = TypeName(LAST + 3);
    pub const ARRAY: TypeName = TypeName(LAST + 4);
    pub const NAMED_TUPLE: TypeName = TypeName(LAST + 5);
    pub const OWN_BOX: TypeName = TypeName(LAST + 6);
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Primitive {
    /// The width. A `Bool`'s is 1.
    pub bits: u32,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    Bool,
    Signed,
    Unsigned,
    Char,
    Float,
}

impl Store {
    /// The built-in types, `Tuple`, `Union` and `Vararg` among them, by their names in `Core`.
    /// `kwcall` names a function and not its type, so it is left out.
    pub fn builtin_names(&self) -> impl Iterator<Item = (Symbol, Type)> {
        (0..=TypeName::OWN_BOX.0)
            .map(|index| self.definition(TypeName(index)))
            .filter(|definition| definition.flavor != Flavor::Function)
            .map(|definition| (definition.name, definition.wrapper()))
            .chain([(self.symbol("Vararg"), Type::VARARG)])
    }

    pub(super) fn define_builtins(&self) {
        self.new_module(self.symbol("Main"), Module::MAIN);
        self.new_module(self.symbol("Base"), Module::MAIN);
        self.new_module(self.symbol("Core"), Module::CORE);
        self.intern(Kind::Bottom);
        for builtin in BUILTINS {
            self.declare(self.symbol(builtin.name), Module::CORE, builtin.flavor, &[]);
        }
        self.define_parametric();
        for (index, builtin) in BUILTINS.iter().enumerate() {
            let name = TypeName::from_index(index);
            self.link_supertype(name, builtin.supertype);
            if matches!(builtin.flavor, Flavor::Struct | Flavor::Mutable) {
                self.set_fields(name, self.builtin_fields(name, builtin.fields));
            }
        }
    }

    fn builtin_fields(&self, name: TypeName, fields: &[(&str, Type)]) -> Fields {
        let may_be_empty =
            matches!(self.definition(name).wrapper(), Type::BOX | Type::BOUNDS_ERROR);
        Fields {
            names: fields.iter().map(|field| self.symbol(field.0)).collect(),
            types: fields.iter().map(|field| field.1).collect(),
            constant: fields.iter().map(|_| false).collect(),
            least: if may_be_empty { 0 } else { fields.len() },
        }
    }

    fn define_parametric(&self) {
        let variable = |name, upper| self.variable(self.symbol(name), Type::BOTTOM, upper);
        let declare = |name, flavor, variables: &[Type], expected: Type| {
            let name = self.declare(self.symbol(name), Module::CORE, flavor, variables);
            debug_assert_eq!(self.definition(name).wrapper(), expected);
        };
        self.add(Kind::Vararg { element: Type::ANY, count: None });
        self.tuple(&[]);
        self.tuple(&[Type::VARARG]);
        let tuple = self.add_definition(self.symbol("Tuple"), Module::CORE, Flavor::Struct, &[]);
        tuple.wrapper.set(Type::TUPLE);
        declare("Type", Flavor::Abstract, &[variable("T", Type::ANY)], Type::TYPE);
        let array = [variable("T", Type::ANY), variable("N", Type::ANY)];
        declare("AbstractArray", Flavor::Abstract, &array, Type::ABSTRACT_ARRAY);
        declare("DenseArray", Flavor::Abstract, &array, Type::DENSE_ARRAY);
        declare("Array", Flavor::Opaque, &array, Type::ARRAY);
        let named = [variable("names", Type::ANY), variable("T", Type::TUPLE)];
        declare("NamedTuple", Flavor::Struct, &named, Type::NAMED_TUPLE);
        self.link_supertype(TypeName::DENSE_ARRAY, self.unwrap(Type::ABSTRACT_ARRAY));
        self.link_supertype(TypeName::ARRAY, self.unwrap(Type::DENSE_ARRAY));
        let contents = variable("T", Type::ANY);
        let own_box =
            self.declare(self.symbol("OwnBox"), Module::CORE, Flavor::Mutable, &[contents]);
        self.set_fields(own_box, self.builtin_fields(own_box, &[("contents", contents)]));
    }

    /// The box of a captured variable that only its own function assigns.
    pub fn own_box(&self, contents: Type) -> Type {
        let wrapper = self.definition(TypeName::OWN_BOX).wrapper();
        (self.apply(wrapper, &[contents]).or_else(|_| self.apply(wrapper, &[Type::ANY])))
            .expect("any type fits")
    }
}
