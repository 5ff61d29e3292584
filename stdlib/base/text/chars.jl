# Characters. A `Char` holds its UTF-8 bytes, left-aligned in 32 bits, so that reading one from a
# string needs no decoding, and malformed text survives a round trip.

struct InvalidCharError{T<:AbstractChar} <: Exception
    char::T
end

struct CodePointError{T<:Integer} <: Exception
    code::T
end

char_bits(c::Char) = Ops.bitcast(UInt32, c)
char_from_bits(bits::UInt32) = Ops.bitcast(Char, bits)
ascii_char(byte::UInt8) = Ops.bitcast(Char, Ops.shl_int(Ops.zext_int(UInt32, byte), 24))
leading_byte(c::Char) = Ops.trunc_int(UInt8, Ops.lshr_int(Ops.bitcast(UInt32, c), 24))
is_continuation(byte::UInt8) = Ops.eq_int(Ops.and_int(byte, 0xc0), 0x80)

"Whether a character, or every character of a string, is ASCII."
isascii(c::Char) = Ops.eq_int(Ops.and_int(Ops.bitcast(UInt32, c), 0x80ffffff), 0x00000000)

"The number of UTF-8 bytes in a character or string."
ncodeunits(c::Char) = 4 - (trailing_zeros(char_bits(c) | 0x01000000) >> 3)

# The code point, or -1 if the bytes are not the shortest encoding of any.
decode(c::Char) = isascii(c) ? Ops.zext_int(Int, leading_byte(c)) : Native.decode_char(c)

"The Unicode code point of `c`, as a `UInt32`."
function codepoint(c::Char)
    code = decode(c)
    Ops.slt_int(code, 0) && throw(InvalidCharError(c))
    return Ops.trunc_int(UInt32, code)
end

function Char(code::UInt32)
    Ops.ult_int(code, 0x00000080) && return char_from_bits(Ops.shl_int(code, 24))
    Ops.ult_int(code, 0x00200000) || throw(CodePointError(code))
    return char_from_bits(Native.encode_char(code))
end

Char(code::Number) = Char(UInt32(code))
Char(c::Char) = c
Char(c::AbstractChar) = Char(codepoint(c))
AbstractChar(code::Number) = Char(code)
(::Type{T})(c::AbstractChar) where {T<:Number} = T(codepoint(c))
convert(::Type{Char}, code::Number) = Char(code)
convert(::Type{T}, c::AbstractChar) where {T<:Number} = T(c)
rem(c::AbstractChar, ::Type{T}) where {T<:Integer} = codepoint(c) % T
typemin(::Type{Char}) = '\0'
typemax(::Type{Char}) = char_from_bits(0xffffffff)
widen(::Type{Char}) = Char

==(a::Char, b::Char) = Ops.eq_int(a, b)
<(a::Char, b::Char) = Ops.ult_int(a, b)
<=(a::Char, b::Char) = Ops.ule_int(a, b)
isless(a::Char, b::Char) = Ops.ult_int(a, b)
hash(c::Char, seed::UInt64) = hash(Ops.zext_int(UInt64, char_bits(c)), seed ⊻ 0x43686172)

-(a::AbstractChar, b::AbstractChar) = Int(codepoint(a)) - Int(codepoint(b))
+(c::Char, n::Integer) = Char(Int(codepoint(c)) + Int(n))
-(c::Char, n::Integer) = Char(Int(codepoint(c)) - Int(n))
+(n::Integer, c::Char) = c + n

# Like a number, a character is a collection that holds itself.
iterate(c::AbstractChar) = (c, nothing)
iterate(::AbstractChar, state) = nothing
length(::AbstractChar) = 1
size(::AbstractChar) = ()
ndims(::AbstractChar) = 0
isempty(::AbstractChar) = false
first(c::AbstractChar) = c
last(c::AbstractChar) = c
firstindex(::AbstractChar) = 1
lastindex(::AbstractChar) = 1
eltype(::Type{T}) where {T<:AbstractChar} = T
IteratorSize(::Type{Char}) = HasShape{0}()
getindex(c::AbstractChar) = c
getindex(c::AbstractChar, i::Integer) = i == 1 ? c : throw(BoundsError())
in(a::AbstractChar, b::AbstractChar) = a == b

"Whether a character or string is well-formed Unicode, or an index starts a character."
isvalid(c::Char) = isvalid(Char, decode(c))
isvalid(::Type{Char}, code::Integer) = 0 <= code < 0xd800 || 0xe000 <= code <= 0x10ffff
isvalid(::Type{Char}, c::Char) = isvalid(c)
