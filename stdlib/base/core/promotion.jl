# Conversion between types, and the search for a type that can hold values of several.
#
# The methods test for equal types in their bodies and not in their signatures, so that no method
# of a program is ambiguous with them.

"The value of type `T` that stands for `x`."
convert(::Type{T}, x) where {T} = Ops.isa(x, T) ? x : convert_to_optional(T, x)
convert(::Type{Any}, x) = x
convert(::Type{T}, x::Number) where {T<:Number} = Ops.isa(x, T) ? x : T(x)::T
convert(::Type{Int}, x::Int) = x
convert(::Type{Float64}, x::Float64) = x
convert(::Type{Float64}, x::Int) = Ops.sitofp(Float64, x)

function convert_to_optional(::Type{T}, x) where {T}
    Nothing <: T || throw(MethodError(convert, (T, x)))
    T === Nothing && throw(ErrorException("cannot convert a value to nothing for assignment"))
    return convert(nonnothingtype(T), x)::T
end

"Converts `y` to the type of `x`."
oftype(x, y) = convert(typeof(x), y)

"The type that `promote_type` should choose for two types. One order of them is enough."
promote_rule(::Type, ::Type) = Bottom

"The type to which `promote` converts values of the given types."
function promote_type(::Type{T}, ::Type{S}) where {T,S}
    (Ops.egal(T, S) || Ops.egal(S, Bottom)) && return T
    Ops.egal(T, Bottom) && return S
    forward = promote_rule(T, S)
    backward = promote_rule(S, T)
    if Ops.egal(forward, Bottom)
        return Ops.egal(backward, Bottom) ? promote_without_rule(T, S) : backward
    end
    (Ops.egal(backward, Bottom) || Ops.egal(backward, forward)) && return forward
    return promote_type(forward, backward)
end

promote_type() = Bottom
promote_type(::Type{T}) where {T} = T
promote_type(A, B, C) = promote_type(promote_type(A, B), C)
promote_type(A, B, C, D, others...) = promote_type(promote_type(A, B, C), D, others...)

function promote_without_rule(::Type{T}, ::Type{S}) where {T,S}
    (T === Any || S === Any) && return Any
    T === Bool && S <: Number && return S
    S === Bool && T <: Number && return T
    T === Nothing && return Union{Nothing,S}
    S === Nothing && return Union{Nothing,T}
    if Nothing <: T || Nothing <: S
        return Union{Nothing,promote_type(nonnothingtype(T), nonnothingtype(S))}
    end
    return typejoin(T, S)
end

# What inference knows of the result of `f` for arguments of these types.
promote_op(f, types::Type...) = Ops.return_type(f, Tuple{types...})

promote_typeof(x) = typeof(x)
promote_typeof(x, y) = promote_type(typeof(x), typeof(y))

function promote_typeof(x, y, others...)
    nfields(others) <= UNROLLED_LENGTH &&
        return promote_type(typeof(x), promote_typeof(y, others...))
    T = promote_typeof(x, y)
    for item in others
        T = promote_type(T, typeof(item))
    end
    return T
end

# Like `typejoin`, but keeps `Nothing` apart in a union. Collections widen by it.
function promote_typejoin(::Type{T}, ::Type{S}) where {T,S}
    T <: S && return S
    S <: T && return T
    Nothing <: T || Nothing <: S || return typejoin(T, S)
    return Union{Nothing,typejoin(nonnothingtype(T), nonnothingtype(S))}
end

"The arguments converted to one type, as a tuple."
promote() = ()
promote(x) = (x,)

function promote(x, y)
    T = promote_type(Ops.typeof(x), Ops.typeof(y))
    Ops.egal(Ops.typeof(x), Ops.typeof(y)) && return (x, y)
    Ops.isa(x, T) && Ops.isa(y, T) && throw(promotion_error((x, y)))
    return (convert(T, x), convert(T, y))
end

function promote(x, y, z, others...)
    items = (x, y, z, others...)
    T = promote_typeof(items...)
    typeof(x) === T || !(items isa Tuple{Vararg{T}}) || throw(promotion_error(items))
    return convert_each(T, items)
end

convert_each(::Type{T}, items::Tuple) where {T} = map(item -> convert(T, item), items)

function promotion_error(@nospecialize(items::Tuple))
    types = join(map(typeof, items), ", ", " and ")
    return ErrorException("promotion of types $types failed to change any arguments")
end

# The operands for another try at `operation`, which has no method for them as they are.
function promote_operands(operation, x, y)
    Ops.egal(Ops.typeof(x), Ops.typeof(y)) &&
        throw(ErrorException(string(operation, " not defined for ", typeof(x))))
    return promote(x, y)
end
