# The operations that the language itself rests on, as ordinary functions over opcodes.

const Int = Int64
const UInt = UInt64
const Bottom = Union{}
const Cvoid = Nothing
const Callable = Union{Function,Type}

"Whether no program could tell `a` from `b`."
(===)(a, b) = Ops.egal(a, b)
"The opposite of `===`."
(!==)(a, b) = Ops.not_int(Ops.egal(a, b))
const ≡ = (===)
const ≢ = (!==)

"The concrete type of `x`."
typeof(x) = Ops.typeof(x)
"Whether `x` is a value of the type `T`."
isa(x, T) = Ops.isa(x, T)
"Whether every value of `A` is a value of `B`."
(<:)(A, B) = Ops.issubtype(A, B)
"Whether every value of `B` is a value of `A`."
(>:)(A, B) = Ops.issubtype(B, A)
"Gives `x`, or throws a `TypeError` if it is not a `T`."
typeassert(x, T) = Ops.typeassert(x, T)

"The tuple of the arguments."
tuple(items...) = items
"Gives its argument."
identity(x) = x
"Gives `a` if `test` holds and `b` otherwise. Unlike `?:`, it evaluates both."
ifelse(test::Bool, a, b) = Ops.ifelse(test, a, b)

"Whether `x` is `nothing`."
isnothing(x) = Ops.egal(x, nothing)
"Whether `x` is `missing`, which no value of the subset is."
ismissing(x) = false
Nothing() = nothing

"The field of `x` with the given name or position."
getfield(x, field) = Ops.getfield(x, field)
"Stores `value`, unconverted, in a field of the mutable `x`."
setfield!(x, field, value) = Ops.setfield!(x, field, value)
"The number of fields of `x`."
nfields(x) = Ops.nfields(x)
"Whether a field of an object, or a global of a module, has a value."
isdefined(x, field::Union{Symbol,Int}) = Ops.isdefined(x, field)
isdefined(m::Module, name::Symbol) = Ops.isdefinedglobal(m, name)

"The value of a module's global."
getglobal(m::Module, name::Symbol) = Ops.getglobal(m, name)
"Assigns `value`, unconverted, to a module's global."
setglobal!(m::Module, name::Symbol, value) = Ops.setglobal!(m, name, value)
"Whether a module's global has a value."
isdefinedglobal(m::Module, name::Symbol) = Ops.isdefinedglobal(m, name)

"What `x.name` calls."
getproperty(x, name::Symbol) = Ops.getfield(x, name)
getproperty(x::Tuple, position::Int) = Ops.getfield(x, position)
getproperty(m::Module, name::Symbol) = Ops.getglobal(m, name)

"What `x.name = value` calls. It converts `value` to the field's type."
@inline function setproperty!(x, name::Symbol, value)
    T = Ops.fieldtype(Ops.typeof(x), name)
    return Ops.setfield!(x, name, Ops.isa(value, T) ? value : convert(T, value))
end

function setproperty!(m::Module, name::Symbol, value)
    return Ops.setglobal!(m, name, convert(Ops.binding_type(m, name), value))
end

"Calls `f` with the newest methods, even those defined after the caller started."
function invokelatest(f, arguments...; keywords...)
    isempty(keywords) && return Native.invoke_latest(f, arguments)
    return Native.invoke_latest(kwcall, (values(keywords), f, arguments...))
end

"`Val(x)` carries `x` in its type, so that methods can dispatch on it."
struct Val{x} end
Val(x) = Ops.new(Ops.apply_type(Val, x))
