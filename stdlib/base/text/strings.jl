# `String` and `SubString`: construction, indexing, iteration and comparison.
#
# Indices count bytes. A byte that fits no UTF-8 sequence reads as a malformed character.

"A part of a string that shares its bytes: `SubString(s, i, j)` is `s[i:j]` without the copy."
struct SubString{T<:AbstractString} <: AbstractString
    string::T
    offset::Int
    ncodeunits::Int

    function SubString{T}(s::T, i::Int, j::Int) where {T<:AbstractString}
        i <= j || return new{T}(s, 0, 0)
        return new{T}(s, i - 1, byte_count(s, i, j))
    end
end

const Utf8String = Union{String,SubString{String}}

# The `String` that holds the bytes of `s`, and how many come before them.
storage(s::String) = s
storage(s::SubString) = Ops.getfield(s, :string)
storage_offset(::String) = 0
storage_offset(s::SubString) = Ops.getfield(s, :offset)

as_utf8(s::Utf8String) = s
as_utf8(s::AbstractString) = String(s)
as_utf8(c::AbstractChar) = string(c)

# Bytes `i` to `j` of `s`, which the caller knows to hold whole characters.
function byte_view(s::Utf8String, i::Int, j::Int)
    return Ops.new(SubString{String}, storage(s), storage_offset(s) + i - 1, j - i + 1)
end

byte_view(s::AbstractString, i::Int, j::Int) = SubString(s, i, i <= j ? thisind(s, j) : j)

# The length in bytes of `s[i:j]`, for `i <= j`, after checking both indices.
function byte_count(s::AbstractString, i::Int, j::Int)
    1 <= i && j <= ncodeunits(s) || throw(BoundsError(s, i:j))
    isvalid(s, i) || throw(StringIndexError(s, i))
    isvalid(s, j) || throw(StringIndexError(s, j))
    return nextind(s, j) - i
end

SubString(s::AbstractString, i::Integer, j::Integer) = SubString{typeof(s)}(s, Int(i), Int(j))
SubString(s::AbstractString, i::Integer=1) = SubString(s, i, lastindex(s))
SubString(s::AbstractString, r::AbstractUnitRange{<:Integer}) = SubString(s, first(r), last(r))
SubString{String}(s::AbstractString) = SubString(as_utf8(s))

function SubString(s::SubString, i::Integer, j::Integer)
    i <= j || return Ops.new(typeof(s), s.string, 0, 0)
    return Ops.new(typeof(s), s.string, s.offset + Int(i) - 1, byte_count(s, Int(i), Int(j)))
end

view(s::AbstractString, r::AbstractUnitRange{<:Integer}) = SubString(s, r)

String(s::String) = s
String(s::SubString{String}) = Native.substring(s.string, s.offset + 1, s.ncodeunits)
String(s::AbstractString) = join(s)
String(s::Symbol) = Native.symbol_text(s)
String(bytes::AbstractVector{UInt8}) = String(UInt8[byte for byte in bytes])

# The vector is left empty, as in Julia, where the string takes over its memory. One that a host
# has lent stays as it is.
function String(bytes::Vector{UInt8})
    s = Native.string_from_bytes(bytes, 1, Ops.arraylen(bytes))
    Native.array_give_up(bytes)
    return s
end

convert(::Type{String}, s::String) = s
convert(::Type{String}, s::AbstractString) = String(s)
convert(::Type{SubString{String}}, s::AbstractString) = SubString{String}(s)

Symbol(s::String) = Native.make_symbol(s)
Symbol(s::Symbol) = s
Symbol(bytes::Vector{UInt8}) = Symbol(String(copy(bytes)))
Symbol(parts...) = Native.make_symbol(String(string(parts...)))

ncodeunits(s::String) = Ops.string_length(s)
ncodeunits(s::SubString) = Ops.getfield(s, :ncodeunits)
sizeof(s::AbstractString) = ncodeunits(s)
sizeof(s::Symbol) = ncodeunits(String(s))

"Byte `i` of `s`; without `i`, the type of a code unit."
codeunit(s::String, i::Integer) = Ops.string_byte(s, Int(i))
codeunit(::Utf8String) = UInt8

function codeunit(s::SubString, i::Integer)
    1 <= i <= s.ncodeunits || throw(BoundsError(s, i))
    return codeunit(s.string, s.offset + i)
end

byte_at(s::String, i::Int) = Ops.string_byte(s, i)
byte_at(s::SubString{String}, i::Int) =
    Ops.string_byte(Ops.getfield(s, :string), Ops.add_int(Ops.getfield(s, :offset), i))

@inline function next_char(s::Utf8String, i::Int)
    Ops.ult_int(Ops.sub_int(i, 1), ncodeunits(s)) || return nothing
    byte = byte_at(s, i)
    Ops.ult_int(byte, 0xc0) && return ascii_char(byte), Ops.add_int(i, 1)
    c = multibyte_char(s, i)
    return c, Ops.add_int(i, ncodeunits(c))
end

@inline iterate(s::Utf8String) = next_char(s, 1)
@inline iterate(s::String, i::Int) = next_char(s, i)
@inline iterate(s::SubString{String}, i::Int) = next_char(s, i)
iterate(s::AbstractString) = iterate(s, 1)

function iterate(s::SubString, i::Int)
    1 <= i <= s.ncodeunits || return nothing
    c, next = iterate(s.string, s.offset + i)
    return c, next - s.offset
end

multibyte_char(s::Utf8String, i::Int) = char_from_bits(Native.char_at(
    storage(s), Ops.add_int(storage_offset(s), i), Ops.add_int(storage_offset(s), ncodeunits(s))))

@inline function getindex(s::Utf8String, i::Int)
    Ops.ult_int(Ops.sub_int(i, 1), ncodeunits(s)) || throw(BoundsError(s, i))
    byte = byte_at(s, i)
    return Ops.ult_int(byte, 0x80) ? ascii_char(byte) : checked_char(s, i)
end

@noinline function checked_char(s::AbstractString, i::Int)
    1 <= i <= ncodeunits(s) || throw(BoundsError(s, i))
    isvalid(s, i) || throw(StringIndexError(s, i))
    return (iterate(s, i)::Tuple)[1]
end

getindex(s::AbstractString, i::Int) = checked_char(s, i)
getindex(s::AbstractString, i::Integer) = s[Int(i)]
getindex(s::AbstractString, ::Colon) = s
getindex(s::AbstractString, r::AbstractUnitRange{<:Integer}) = SubString(s, r)
getindex(s::AbstractString, indices::AbstractVector{<:Integer}) = join(s[i] for i in indices)
getindex(::AbstractString, ::AbstractVector{Bool}) =
    throw(ArgumentError("logical indexing not supported for strings"))

function getindex(s::String, r::AbstractUnitRange{<:Integer})
    i, j = Int(first(r)), Int(last(r))
    return i <= j ? Native.substring(s, i, byte_count(s, i, j)) : ""
end

get(s::AbstractString, i::Integer, default) = checkbounds(Bool, s, i) ? s[i] : default
checkbounds(::Type{Bool}, s::AbstractString, i::Integer) = 1 <= i <= ncodeunits(s)
checkbounds(::Type{Bool}, s::AbstractString, indices::AbstractArray{<:Integer}) =
    all(i -> checkbounds(Bool, s, i), indices)
checkbounds(s::AbstractString, i::Union{Integer,AbstractArray}) =
    checkbounds(Bool, s, i) ? nothing : throw(BoundsError(s, i))

function isvalid(s::SubString, i::Integer)
    return 1 <= i <= s.ncodeunits && isvalid(s.string, s.offset + i)
end

function isvalid(s::String, i::Integer)
    1 <= i <= ncodeunits(s) || return false
    return !is_continuation(byte_at(s, Int(i))) || Native.starts_char(s, Int(i))
end

isvalid(s::AbstractString) = all(isvalid, s)
isvalid(::Type{String}, s::AbstractString) = isvalid(s)
isvalid(::Type{String}, bytes::AbstractVector{UInt8}) = isvalid(String(collect(bytes)))

"The index at which the character that covers byte `i` starts."
function thisind(s::AbstractString, i::Integer)
    k = Int(i)
    k == ncodeunits(s) + 1 && return k
    0 <= k <= ncodeunits(s) || throw(BoundsError(s, i))
    while k > 1 && !isvalid(s, k)
        k -= 1
    end
    return k
end

"The index of the character after index `i`, or of the `n`th after it."
function nextind(s::AbstractString, i::Integer)
    0 <= i <= ncodeunits(s) || throw(BoundsError(s, i))
    k = Int(i) + 1
    while k <= ncodeunits(s) && !isvalid(s, k)
        k += 1
    end
    return k
end

"The index of the character before index `i`, or of the `n`th before it."
function prevind(s::AbstractString, i::Integer)
    1 <= i <= ncodeunits(s) + 1 || throw(BoundsError(s, i))
    return thisind(s, i - 1)
end

function check_steps(s::AbstractString, i::Integer, n::Integer)
    n < 0 && throw(ArgumentError("n cannot be negative: $n"))
    n == 0 && thisind(s, i) != i && throw(StringIndexError(s, i))
    return nothing
end

function nextind(s::AbstractString, i::Integer, n::Integer)
    0 <= i <= ncodeunits(s) || throw(BoundsError(s, i))
    check_steps(s, i, n)
    k, left = Int(i), Int(n)
    while left > 0 && k <= ncodeunits(s)
        k, left = nextind(s, k), left - 1
    end
    return k + left
end

function prevind(s::AbstractString, i::Integer, n::Integer)
    1 <= i <= ncodeunits(s) + 1 || throw(BoundsError(s, i))
    check_steps(s, i, n)
    k, left = Int(i), Int(n)
    while left > 0 && k >= 1
        k, left = prevind(s, k), left - 1
    end
    return k - left
end

"The index in `s` of the character at index `i` of `reverse(s)`."
reverseind(s::AbstractString, i::Integer) = thisind(s, ncodeunits(s) - i + 1)

firstindex(::AbstractString) = 1
lastindex(s::AbstractString) = thisind(s, ncodeunits(s))
isempty(s::AbstractString) = ncodeunits(s) == 0
eltype(::Type{<:AbstractString}) = Char
first(s::AbstractString) = s[1]
last(s::AbstractString) = s[lastindex(s)]
empty(::AbstractString) = ""
one(::Union{AbstractString,Type{<:AbstractString}}) = ""
oneunit(::Union{String,Type{String}}) = ""
typemin(::Union{String,Type{String}}) = ""

length(s::Utf8String) = Native.count_chars(storage(s), storage_offset(s) + 1, ncodeunits(s))
length(s::AbstractString) = length(s, 1, ncodeunits(s))

function length(s::AbstractString, i::Integer, j::Integer)
    1 <= i <= ncodeunits(s) + 1 || throw(BoundsError(s, i))
    0 <= j <= ncodeunits(s) || throw(BoundsError(s, j))
    return count(k -> isvalid(s, k), i:j)
end

first(s::AbstractString, n::Integer) = s[1:min(lastindex(s), nextind(s, 0, n))]
last(s::AbstractString, n::Integer) = s[max(1, prevind(s, ncodeunits(s) + 1, n)):lastindex(s)]

struct EachStringIndex{T<:AbstractString}
    s::T
end

keys(s::AbstractString) = EachStringIndex(s)
eachindex(s::AbstractString) = EachStringIndex(s)
iterate(e::EachStringIndex, i::Int=1) = i > ncodeunits(e.s) ? nothing : (i, nextind(e.s, i))
length(e::EachStringIndex) = length(e.s)
last(e::EachStringIndex) = lastindex(e.s)
eltype(::Type{<:EachStringIndex}) = Int

"The bytes of a string, as a read-only vector."
codeunits(s::AbstractString) = CodeUnits{UInt8,typeof(s)}(s)

struct CodeUnits{T,S<:AbstractString} <: DenseArray{T,1}
    s::S
end

size(units::CodeUnits) = (ncodeunits(units.s),)
length(units::CodeUnits) = ncodeunits(units.s)
getindex(units::CodeUnits, i::Int) = codeunit(units.s, i)
IndexStyle(::Type{<:CodeUnits}) = IndexLinear()
bytes_literal(s::String) = codeunits(unescape_string(s))

function string_bytes(s::Utf8String)
    bytes = Ops.array_new(Vector{UInt8}, ncodeunits(s))
    Native.copy_string(bytes, 1, storage(s), storage_offset(s) + 1, ncodeunits(s))
    return bytes
end

Array{UInt8,1}(s::AbstractString) = string_bytes(as_utf8(s))
Array{Char,1}(s::AbstractString) = collect(s)

# Up to this many bytes are compared or hashed faster in place than by a call into the runtime.
const LONGEST_INLINE_TEXT = 24

function cmp(a::Utf8String, b::Utf8String)
    shared = min(ncodeunits(a), ncodeunits(b))
    i = 0
    while i < min(shared, LONGEST_INLINE_TEXT)
        i += 1
        x, y = byte_at(a, i), byte_at(b, i)
        x === y || return Ops.ult_int(x, y) ? -1 : 1
    end
    i == shared && return ncodeunits(a) > shared ? 1 : ncodeunits(b) > shared ? -1 : 0
    return Native.string_compare(storage(a), Ops.add_int(storage_offset(a), 1), ncodeunits(a),
                                 storage(b), Ops.add_int(storage_offset(b), 1), ncodeunits(b))
end

cmp(a::AbstractString, b::AbstractString) = cmp(as_utf8(a), as_utf8(b))
cmp(a::Symbol, b::Symbol) = cmp(String(a), String(b))
==(a::String, b::String) = Ops.egal(a, b)
==(a::Utf8String, b::Utf8String) = ncodeunits(a) == ncodeunits(b) && cmp(a, b) == 0
==(a::AbstractString, b::AbstractString) = cmp(a, b) == 0
isless(a::AbstractString, b::AbstractString) = cmp(a, b) < 0
isless(a::Symbol, b::Symbol) = cmp(a, b) < 0

function hash(s::Utf8String, seed::UInt64)
    n = ncodeunits(s)
    if n > LONGEST_INLINE_TEXT
        return hash_bits(Native.string_hash(storage(s), storage_offset(s) + 1, n), seed)
    end
    # FNV-1a.
    digest, i = 0xcbf29ce484222325, 0
    while i < n
        byte = Ops.zext_int(UInt64, byte_at(s, i += 1))
        digest = Ops.mul_int(Ops.xor_int(digest, byte), 0x00000100000001b3)
    end
    return hash_bits(digest, seed)
end

hash(s::AbstractString, seed::UInt64) = hash(String(s), seed)
