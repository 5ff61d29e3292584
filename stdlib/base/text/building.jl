# Making strings: concatenation, joining, repetition, padding and mapping.

# Up to this many pieces are concatenated pairwise, which needs no buffer but copies quadratically.
const FEW_PIECES = 8

"The text that `print` gives for the arguments, as one string."
function string(@nospecialize(pieces...))
    count = Ops.nfields(pieces)
    Ops.slt_int(FEW_PIECES, count) && return printed_together(pieces)
    text = ""
    i = 0
    while Ops.slt_int(i, count)
        i = Ops.add_int(i, 1)
        piece = Ops.getfield(pieces, i)
        piece_text = Ops.isa(piece, String) ? piece : Ops.typeassert(printed(piece), String)
        text = Ops.eq_int(i, 1) ? piece_text : Native.string_concat(text, piece_text)
    end
    return text
end

string(s::AbstractString) = s
string(s::SubString{String}) = String(s)
string(c::Char) = Native.char_text(c)
string(s::Symbol) = Native.symbol_text(s)

# Most interpolations have few pieces. Where their types are known, none is boxed.
string(a, b) = Native.string_concat(printed(a), printed(b))
string(a, b, c) = Native.string_concat4(printed(a), printed(b), printed(c), "")
string(a, b, c, d) = Native.string_concat4(printed(a), printed(b), printed(c), printed(d))
string(a, b, c, d, e) = Native.string_concat(string(a, b, c, d), printed(e))

printed(x::Float64) = Native.float_text(x, false)
printed(n::Int) = Native.signed_text(n)
printed(c::Char) = Native.char_text(c)
printed(s::Symbol) = Native.symbol_text(s)
printed(s::Utf8String) = String(s)

@noinline function printed(@nospecialize(x))
    buffer = IOBuffer()
    print(buffer, x)
    return take_string!(buffer)
end

@noinline function printed_together(@nospecialize(pieces::Tuple))
    buffer = IOBuffer()
    print_each(buffer, pieces)
    return take_string!(buffer)
end

const TextPiece = Union{AbstractString,AbstractChar}

*(a::TextPiece, b::TextPiece) = Native.string_concat(printed(a), printed(b))
*(a::TextPiece, b::TextPiece, c::TextPiece) = string(a, b, c)
*(a::TextPiece) = string(a)

"Prints the items with `delimiter` between them, and `last` between the last two."
function join(io::IO, items, delimiter="")
    started = false
    for item in items
        started && print(io, delimiter)
        print(io, item)
        started = true
    end
    return nothing
end

function join(io::IO, items, delimiter, last)
    next = iterate(items)
    started = false
    while next !== nothing
        item, state = next
        next = iterate(items, state)
        started && print(io, next === nothing ? last : delimiter)
        print(io, item)
        started = true
    end
    return nothing
end

function join(items, delimiter="")
    buffer = IOBuffer()
    join(buffer, items, delimiter)
    return take_string!(buffer)
end

join(items, delimiter, last) = sprint(join, items, delimiter, last)

function repeat(s::TextPiece, count::Integer)
    if count < 0
        kind = s isa AbstractChar ? "character" : "string"
        throw(ArgumentError("can't repeat a $kind $count times"))
    end
    piece = printed(s)
    size = ncodeunits(piece)
    size == 0 && return ""
    count <= typemax(Int) ÷ size || throw(OutOfMemoryError())
    bytes = Ops.array_new(Vector{UInt8}, size * Int(count))
    for k in 0:Int(count)-1
        size == 1 ? Ops.arrayset(bytes, byte_at(piece, 1), k + 1) :
                    Native.copy_string(bytes, k * size + 1, piece, 1, size)
    end
    return String(bytes)
end

^(s::TextPiece, count::Integer) = repeat(s, count)

# Copies of `filler` that cover `width` columns, the last cut short.
function padding(filler::TextPiece, width::Int)
    width <= 0 && return ""
    unit = textwidth(filler)
    unit == 0 && throw(ArgumentError("$(repr(filler)) has zero textwidth"))
    whole, part = divrem(width, unit)
    return part == 0 ? filler^whole : filler^whole * first(string(filler), part)
end

"The text of `x`, filled on the left to `width` columns."
function lpad(x, width::Integer, filler::TextPiece=' ')
    s = String(string(x))
    return padding(filler, Int(width) - textwidth(s)) * s
end

"The text of `x`, filled on the right to `width` columns."
function rpad(x, width::Integer, filler::TextPiece=' ')
    s = String(string(x))
    return s * padding(filler, Int(width) - textwidth(s))
end

# Stores `c` after the first `used` bytes, which grow if they must. Gives the number now in use.
@inline function append_char!(bytes::Vector{UInt8}, used::Int, c::Char)
    size = isascii(c) ? 1 : ncodeunits(c)
    used + size > Ops.arraylen(bytes) && Ops.array_grow(bytes, used + size)
    store_char!(bytes, used + 1, c)
    return used + size
end

function map(f, s::AbstractString)
    bytes, used = Ops.array_new(Vector{UInt8}, ncodeunits(s)), 0
    for c in s
        mapped = f(c)
        mapped isa AbstractChar || throw(ArgumentError(
            "map(f, s::AbstractString) requires f to return AbstractChar; " *
            "try map(f, collect(s)) or a comprehension instead"))
        used = append_char!(bytes, used, Char(mapped))
    end
    return Native.string_from_bytes(bytes, 1, used)
end

function filter(f, s::AbstractString)
    bytes, used = Ops.array_new(Vector{UInt8}, ncodeunits(s)), 0
    for c in s
        f(c) && (used = append_char!(bytes, used, Char(c)))
    end
    return Native.string_from_bytes(bytes, 1, used)
end

function String(chars::AbstractVector{<:AbstractChar})
    bytes, used = Ops.array_new(Vector{UInt8}, Int(length(chars))), 0
    for c in chars
        used = append_char!(bytes, used, Char(c))
    end
    return Native.string_from_bytes(bytes, 1, used)
end

join(chars::Vector{Char}) = String(chars)

function reverse(s::AbstractString)
    text = as_utf8(s)
    bytes = Ops.array_new(Vector{UInt8}, ncodeunits(text))
    position = ncodeunits(text) + 1
    for c in text
        position -= ncodeunits(c)
        store_char!(bytes, position, c)
    end
    return Native.string_from_bytes(bytes, 1, Ops.arraylen(bytes))
end

@inline function store_char!(bytes::Vector{UInt8}, position::Int, c::Char)
    bits = char_bits(c)
    while true
        Ops.arrayset(bytes, leading_byte(char_from_bits(bits)), position)
        bits = Ops.shl_int(bits, 8)
        Ops.eq_int(bits, 0x00000000) && return nothing
        position = Ops.add_int(position, 1)
    end
end
