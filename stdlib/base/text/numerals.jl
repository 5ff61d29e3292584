# Numbers as text, and text as numbers.

# Beyond this base the digits and both cases of the letters run out.
const LARGEST_BASE = 62

string(n::Int) = Native.signed_text(n)
string(x::Float64) = Native.float_text(x, false)
string(n::BitInteger; base::Integer=10, pad::Integer=1) = integer_text(n, Int(base), Int(pad))

function string(b::Bool; base=nothing, pad=nothing)
    base === nothing && pad === nothing && return b ? "true" : "false"
    return integer_text(Int(b), Int(something(base, 10)), Int(something(pad, 1)))
end

function integer_text(n::BitInteger, base::Int, pad::Int)
    if !(2 <= abs(base) <= LARGEST_BASE)
        throw(DomainError(base, "base must satisfy 2 ≤ abs(base) ≤ 62"))
    end
    base < 0 && return join(Native.unsigned_text(UInt64(digit), -base, 1)
                            for digit in reverse(digits(n; base, pad)))
    text = Native.unsigned_text(n < 0 ? -(n % UInt64) : n % UInt64, base, 0)
    ncodeunits(text) < pad && (text = '0'^(pad - ncodeunits(text)) * text)
    return n < 0 ? "-" * text : text
end

"The bits of a number or character, as a string of zeros and ones."
bitstring(n::BitInteger) = Native.unsigned_text(UInt64(unsigned(n)), 2, 8 * sizeof(n))
bitstring(b::Bool) = bitstring(UInt8(b))
bitstring(c::Char) = bitstring(char_bits(c))
bitstring(x::Float64) = bitstring(Ops.bitcast(UInt64, x))
bitstring(x::Float32) = bitstring(Ops.bitcast(UInt32, x))

"Bytes as two hexadecimal digits each."
function bytes2hex(io::IO, bytes)
    eltype(bytes) === UInt8 || throw(ArgumentError("eltype of iterator not UInt8"))
    return join(io, hexadecimal(byte, 2) for byte in bytes)
end

bytes2hex(bytes) = sprint(bytes2hex, bytes)

"The bytes that pairs of hexadecimal digits stand for."
function hex2bytes(text)
    values = Int[digit_value(Char(c), 16) for c in text]
    isodd(length(values)) && throw(ArgumentError("length of iterable must be even"))
    all(<(16), values) || throw(ArgumentError("byte is not an ASCII hexadecimal digit"))
    return UInt8[16 * values[i] + values[i+1] for i in 1:2:length(values)]
end

# The value of a digit, or `LARGEST_BASE` for any other character. Case matters past base 36.
function digit_value(c::Char, base::Int)
    byte = Int(leading_byte(c))
    isdigit(c) && return byte - 0x30
    between(c, 'A', 'Z') && return byte - 0x41 + 10
    between(c, 'a', 'z') && return byte - 0x61 + (base <= 36 ? 10 : 36)
    return LARGEST_BASE
end

function check_base(base::Integer)
    2 <= base <= LARGEST_BASE && return Int(base)
    throw(ArgumentError("invalid base: base must be 2 ≤ base ≤ 62, got $base"))
end

# Splits an integer's text into whether it is negative, its base and its digits.
function integer_parts(s::Utf8String, base::Union{Nothing,Integer}, signed::Bool)
    text = strip(s)
    negative = signed && startswith(text, '-')
    if negative || signed && startswith(text, '+')
        text = lstrip(byte_view(text, 2, ncodeunits(text)))
    end
    base === nothing || return negative, check_base(base), text
    if ncodeunits(text) >= 2 && byte_at(text, 1) == 0x30
        letter = ascii_char(byte_at(text, 2))
        radix = letter == 'x' ? 16 : letter == 'o' ? 8 : letter == 'b' ? 2 : 10
        radix == 10 || return negative, radix, byte_view(text, 3, ncodeunits(text))
    end
    return negative, 10, text
end

# The digits' value, or `nothing` if one is invalid or the value exceeds `limit`.
function digits_value(text::SubString{String}, base::Int, limit::UInt64)
    isempty(text) && return nothing
    value = UInt64(0)
    for i in 1:ncodeunits(text)
        digit = digit_value(ascii_char(byte_at(text, i)), base)
        digit < base && Ops.umul_high_int(value, base % UInt64) == 0 || return nothing
        value = value * (base % UInt64) + digit % UInt64
        digit % UInt64 <= value <= limit || return nothing
    end
    return value
end

"The number of type `T` that `s` spells, or `nothing`."
function tryparse(::Type{T}, s::AbstractString;
                  base::Union{Nothing,Integer}=nothing) where {T<:BitInteger}
    negative, radix, text = integer_parts(as_utf8(s), base, T <: Signed)
    value = digits_value(text, radix, typemax(T) % UInt64 + negative)
    return value === nothing ? nothing : (negative ? -value : value) % T
end

function integer_syntax_error(s::AbstractString, base, signed::Bool)
    _, radix, text = integer_parts(as_utf8(s), base, signed)
    isempty(text) && return ArgumentError("input string is empty or only contains whitespace")
    i = findfirst(c -> digit_value(c, radix) >= radix, text)
    i === nothing && return OverflowError("overflow parsing $(repr(s))")
    isspace(text[i]) && return ArgumentError("extra characters after whitespace in $(repr(s))")
    return ArgumentError("invalid base $radix digit $(repr(text[i])) in $(repr(s))")
end

"The number of type `T` that `s` spells. Throws if it spells none."
function parse(::Type{T}, s::AbstractString;
               base::Union{Nothing,Integer}=nothing) where {T<:Integer}
    value = tryparse(T, s; base)
    value === nothing && throw(integer_syntax_error(s, base, !(T <: Unsigned)))
    return value
end

function parse(::Type{T}, c::AbstractChar; base::Integer=10) where {T<:Integer}
    radix = check_base(base)
    digit = digit_value(c, radix)
    digit < radix || throw(ArgumentError("invalid base $base digit $(repr(c))"))
    return convert(T, digit)
end

function tryparse(::Type{Bool}, s::AbstractString)
    word = strip(s)
    return word == "true" || s == "1" ? true : word == "false" || s == "0" ? false : nothing
end

function parse(::Type{Bool}, s::AbstractString)
    value = tryparse(Bool, s)
    value === nothing && throw(ArgumentError("invalid Bool representation: $(repr(s))"))
    return value
end

# The natives give NaN for a failure, which only the text can tell from a NaN that was meant.
spells_nan(s::AbstractString) = lowercase(strip(s)) in ("nan", "+nan", "-nan")

function tryparse(::Type{Float64}, s::AbstractString)
    x = Native.parse_float64(String(s))
    return x == x || spells_nan(s) ? x : nothing
end

function tryparse(::Type{Float32}, s::AbstractString)
    x = Native.parse_float32(String(s))
    return x == x || spells_nan(s) ? x : nothing
end

function parse(::Type{T}, s::AbstractString) where {T<:Number}
    value = tryparse(T, s)
    value === nothing && throw(ArgumentError("cannot parse $(repr(s)) as $T"))
    return value
end

function tryparse(::Type{BigInt}, s::AbstractString; base::Union{Nothing,Integer}=nothing)
    negative, radix, text = integer_parts(as_utf8(s), base, true)
    values = UInt8[digit_value(c, radix) for c in text if !isspace(c)]
    !isempty(values) && all(<(radix), values) || return nothing
    magnitude = decode_big(Native.big_from_digits(String(values), radix))
    return negative ? -magnitude : magnitude
end

function big_literal(text::String)
    n = tryparse(BigInt, filter(!=('_'), text))
    return n === nothing ? Native.refuse("`BigFloat`") : n
end

function tryparse(::Type{Rational{T}}, s::AbstractString) where {T<:Integer}
    parts = split(s, occursin("//", s) ? "//" : "/"; limit=2)
    top, bottom = tryparse(T, parts[1]), length(parts) == 1 ? one(T) : tryparse(T, parts[2])
    return top === nothing || bottom === nothing ? nothing : top // bottom
end

function tryparse(::Type{Complex{T}}, s::AbstractString) where {T<:Real}
    text = strip(s)
    unit = endswith(text, "im") ? 2 : endswith(text, ('i', 'j')) ? 1 : 0
    text = chop(text; tail=unit)
    is_sign(i) = i > 1 && text[i] in "+-" && !(text[prevind(text, i)] in "eE")
    signs = filter(is_sign, collect(keys(text)))
    if unit == 0
        re, im = tryparse(T, text), zero(T)
    elseif isempty(signs)
        re, im = zero(T), tryparse(T, text)
    else
        i = first(signs)
        re, im = tryparse(T, chop(text[1:i])), tryparse(T, text[i+1:end])
        im !== nothing && text[i] == '-' && (im = -im)
    end
    return re === nothing || im === nothing ? nothing : Complex{T}(re, im)
end
