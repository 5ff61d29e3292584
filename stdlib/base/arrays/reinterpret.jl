# Arrays of machine numbers seen as arrays of other machine numbers, least significant byte first.

struct ReinterpretArray{T,N,S,A<:AbstractArray{S},IsReshaped} <: AbstractArray{T,N}
    parent::A
end

const Reinterpretable = Union{BitInteger,IEEEFloat}

function reinterpret(::Type{T}, a::AbstractArray{S,N}) where {T<:Reinterpretable,S<:MachineNumber,N}
    if size(a, 1) * sizeof(S) % sizeof(T) != 0
        throw(ArgumentError("cannot reinterpret an `$S` array to `$T` whose first dimension has " *
                            "size `$(size(a, 1))`. The resulting array would have a non-integral " *
                            "first dimension."))
    end
    return T === S ? a : ReinterpretArray{T,N,S,typeof(a),false}(a)
end

IndexStyle(::Type{<:ReinterpretArray}) = IndexLinear()
parent(r::ReinterpretArray) = r.parent
backing_array(r::ReinterpretArray) = backing_array(r.parent)
size(::ReinterpretArray{T,0}) where {T} = ()
function size(r::ReinterpretArray{T,N,S}) where {T,N,S}
    return (size(r.parent, 1) * sizeof(S) ÷ sizeof(T), tail(size(r.parent))...)
end

function showarg(io::IO, r::ReinterpretArray{T}, outermost::Bool) where {T}
    print(io, "reinterpret(", T, ", ")
    showarg(io, r.parent, false)
    return print(io, ")")
end

function same_sized_unsigned(::Type{T}) where {T}
    return sizeof(T) == 8 ? UInt64 : sizeof(T) == 4 ? UInt32 : sizeof(T) == 2 ? UInt16 : UInt8
end
raw_bits(x) = UInt64(reinterpret(same_sized_unsigned(typeof(x)), x))
from_raw_bits(::Type{T}, bits::UInt64) where {T} = reinterpret(T, bits % same_sized_unsigned(T))

function getindex(r::ReinterpretArray{T,N,S}, i::Int) where {T,N,S}
    checkbounds(r, i)
    before, skipped = divrem((i - 1) * sizeof(T), sizeof(S))
    bits = raw_bits(r.parent[before+1]) >> 8skipped
    for k in 1:sizeof(T)÷sizeof(S)-1
        bits |= raw_bits(r.parent[before+1+k]) << (8 * sizeof(S) * k)
    end
    return from_raw_bits(T, bits)
end

function setindex!(r::ReinterpretArray{T,N,S}, x, i::Int) where {T,N,S}
    checkbounds(r, i)
    bits = raw_bits(convert(T, x))
    before, skipped = divrem((i - 1) * sizeof(T), sizeof(S))
    if sizeof(T) < sizeof(S)
        replaced = UInt64(typemax(same_sized_unsigned(T))) << 8skipped
        bits = raw_bits(r.parent[before+1]) & ~replaced | bits << 8skipped
    end
    for k in 0:max(sizeof(T) ÷ sizeof(S), 1)-1
        r.parent[before+1+k] = from_raw_bits(S, bits >> (8 * sizeof(S) * k))
    end
    return r
end
