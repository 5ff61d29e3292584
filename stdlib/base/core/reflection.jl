# Questions about types, fields, functions and modules.

"The type that `T` was declared a subtype of."
supertype(T::Union{DataType,UnionAll}) = Native.supertype(T)

"The nearest declared type that holds all the given types."
typejoin() = Bottom
typejoin(A::Type) = A
typejoin(A::Type, B::Type) = Native.typejoin(A, B)
typejoin(A::Type, B::Type, others::Type...) = typejoin(typejoin(A, B), others...)

"A type that holds every value that is both an `A` and a `B`."
typeintersect(A::Type, B::Type) = Native.typeintersect(A, B)

"Whether `T` is a type that values have."
isconcretetype(T) = T isa Type && Native.is_concrete(T)
"Whether `T` was declared with `abstract type`."
isabstracttype(T) = T isa Type && Native.is_abstract(T)
"Whether `T` was declared with `mutable struct`."
ismutabletype(T) = T isa Type && Native.is_mutable(T)
"Whether values of `T` are immutable and refer to no other value."
isbitstype(T) = T isa Type && Native.is_bits(T)
"Whether `T` has exactly one value."
issingletontype(T) = T isa Type && Native.is_singleton(T)
"Whether values of `T` are plain bits without fields."
isprimitivetype(T) = isconcretetype(T) && T <: Union{MachineNumber,Char,Enum}
"Whether `T` was declared with `struct` or `mutable struct`."
isstructtype(T) = T isa Union{DataType,UnionAll} && !isabstracttype(T) && !isprimitivetype(T)

"Whether `x` is of a mutable type."
ismutable(x) = Native.is_mutable(Ops.typeof(x))
"Whether `x` is of an immutable type."
isimmutable(x) = !ismutable(x)
"Whether `x` is immutable and refers to no other value."
isbits(x) = Native.is_bits(Ops.typeof(x))

"The size in bytes of a value, or of the values of a type."
sizeof(T::Type) = Native.type_size(T)
sizeof(x) = Native.type_size(Ops.typeof(x))

"The names of the fields of `T`, as a tuple."
fieldnames(T::Type) = Native.field_names(T)
fieldnames(T::Type{<:Tuple}) = ntuple(identity, fieldcount(T))
"The number of fields of `T`."
fieldcount(T::Type) = Native.field_count(T)
"The declared type of the field of `T` with the given name or position."
fieldtype(T::Type, field::Union{Symbol,Int}) = Ops.fieldtype(T, field)
"The declared types of the fields of `T`, as a tuple."
fieldtypes(T::Type) = ntuple(position -> fieldtype(T, position), fieldcount(T))

"The name of the field of `T` at `position`."
function fieldname(T::Type, position::Integer)
    1 <= position <= fieldcount(T) || throw(ArgumentError("$T has no field $position"))
    return fieldnames(T)[position]
end

"Whether `T` has a field called `name`."
hasfield(T::Type, name::Symbol) = !isabstracttype(T) && name in fieldnames(T)

"The names that may follow `x.`."
propertynames(x) = fieldnames(typeof(x))
propertynames(x, private::Bool) = propertynames(x)
"Whether `name` is among the `propertynames` of `x`."
hasproperty(x, name::Symbol) = name in propertynames(x)

"The name of a type, function or module, as a symbol."
nameof(T::Union{DataType,UnionAll}) = Native.type_name(T)
nameof(f::Function) = Native.type_name(Ops.typeof(f))
nameof(m::Module) = Native.module_name(m)

"The module in which a type, function or module is defined."
parentmodule(T::Union{DataType,UnionAll}) = Native.type_module(T)
parentmodule(f::Function) = Native.type_module(Ops.typeof(f))
parentmodule(m::Module) = Native.module_parent(m)

"The names of the modules that lead to `m`, as a tuple."
function fullname(m::Module)
    outer = parentmodule(m)
    return outer === m || m === Base ? (nameof(m),) : (fullname(outer)..., nameof(m))
end

# The most precise type that dispatch sees for `x`.
dispatch_type(x) = x isa Type ? Type{x} : typeof(x)

"Whether `f` has a method for arguments of the given types."
hasmethod(f, types::Tuple) = Native.has_method(Tuple{dispatch_type(f),types...})
hasmethod(f, types::Type{<:Tuple}) = hasmethod(f, Native.type_parameters(types))
"Whether `f` has a method for these arguments."
applicable(f, arguments...) = hasmethod(f, map(dispatch_type, arguments))

"A hash of `x` that is equal for values that are `===`."
objectid(x) = Native.object_id(x)

uniontypes(T::Type) = T isa Union ? Any[Native.union_members(T)...] : Any[T]

# `T` without `Nothing`.
nonnothingtype(T::Type) = T === Nothing ? Bottom : T
nonnothingtype(T::Union) = Union{filter(member -> member !== Nothing, Native.union_members(T))...}

"`T` without `Missing`, which no type of the subset holds."
nonmissingtype(T::Type) = T
