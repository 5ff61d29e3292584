# Writing to streams. A stream needs only `write(io, ::UInt8)`; a fast one adds `write_text`.
#
# The variable-argument methods are compiled once and name no operator, so that a program's first
# `println` loads and compiles next to nothing.

"A stream of bytes."
abstract type IO end

# Writes `count` bytes of `s`, from `first` on, and gives `count`.
function write_text(io::IO, s::String, first::Int, count::Int)
    for i in first:first+count-1
        write(io, codeunit(s, i))
    end
    return count
end

"Writes the binary form of the values, giving the number of bytes."
write(io::IO, s::String) = write_text(io, s, 1, Ops.string_length(s))
write(io::IO, s::SubString{String}) = write_text(io, s.string, s.offset + 1, s.ncodeunits)
write(io::IO, s::AbstractString) = write(io, String(s))
write(io::IO, s::Symbol) = write(io, String(s))
write(io::IO, c::Char) = write(io, Native.char_text(c))
write(io::IO, b::Bool) = write(io, UInt8(b))
write(io::IO, x::Float64) = write(io, Ops.bitcast(UInt64, x))
write(io::IO, x::Float32) = write(io, Ops.bitcast(UInt32, x))
write(io::IO, bytes::Vector{UInt8}) = write(io, Native.string_from_bytes(bytes, 1, length(bytes)))
write(io::IO, x) = throw(MethodError(write, (io, x)))
write(io::IO, source::IO) = write(io, read(source))
write(io::IO, a, b, others...) = write(io, a) + write(io, b, others...)

function write(io::IO, n::Union{Int8,Int16,Int32,Int64,UInt16,UInt32,UInt64})
    for k in 0:sizeof(n)-1
        write(io, (n >> 8k) % UInt8)
    end
    return sizeof(n)
end

function write(io::IO, values::AbstractArray)
    isbitstype(eltype(values)) || error("`write` is not supported on non-isbits arrays")
    count = 0
    for value in values
        count += write(io, value)
    end
    return count
end

"Sends on what a stream has buffered."
flush(::IO) = nothing

"Writes the plain text of the values, to `stdout` unless a stream comes first."
print(io::IO, x) = (show(io, x); nothing)
print(io::IO, s::String) = (write_text(io, s, 1, Ops.string_length(s)); nothing)
print(io::IO, s::Union{AbstractString,Char,Symbol}) = (write(io, s); nothing)
print(io::IO, n::Int) = print(io, Native.signed_text(n))
print(io::IO, n::Union{UInt8,UInt16,UInt32,UInt64}) =
    print(io, Native.unsigned_text(Ops.zext_int(UInt64, n), 10, 1))
print(io::IO, x::Float32) = print(io, Native.float32_text(x, is_compact(io)))
print(io::IO, f::Function) = print_function(io, f)
print(io::IO, @nospecialize(values...)) = print_each(io, values)
print(@nospecialize(values...)) = print_each(stdout, values)

@noinline function print_each(io::IO, @nospecialize(values::Tuple))
    i = 0
    while Ops.slt_int(i, Ops.nfields(values))
        i = Ops.add_int(i, 1)
        print(io, Ops.getfield(values, i))
    end
    return nothing
end

"`print`, and then a line feed."
function println(io::IO, @nospecialize(values...))
    print_each(io, values)
    write_text(io, "\n", 1, 1)
    return nothing
end

function println(@nospecialize(values...))
    print_each(stdout, values)
    Native.write_text(1, "\n", 1, 1)
    return nothing
end

"The text that `f(io, arguments...)` writes. `context` gives the stream properties."
function sprint(f, arguments...; context=nothing, sizehint::Integer=0)
    buffer = IOBuffer()
    f(with_context(buffer, context), arguments...)
    return take_string!(buffer)
end

with_context(io::IO, ::Nothing) = io
with_context(io::IO, context::Union{IO,Pair}) = IOContext(io, context)
with_context(io::IO, context::Tuple) = IOContext(io, context...)

const TEXT_COLORS = (:black, :red, :green, :yellow, :blue, :magenta, :cyan, :white)

function color_code(color::Symbol)
    name = color in (:gray, :grey) ? "light_black" : String(color)
    position = findfirst(==(Symbol(chopprefix(name, "light_"))), TEXT_COLORS)
    position === nothing && return color === :normal ? "\e[0m" : "\e[39m"
    return "\e[$(position + (startswith(name, "light_") ? 89 : 29))m"
end

color_code(color::Integer) = "\e[38;5;$(color)m"

"`print`, in a colour and style if the stream has the property `:color`."
function printstyled(io::IO, values...; color::Union{Symbol,Integer}=:normal, bold::Bool=false,
                     italic::Bool=false, underline::Bool=false, blink::Bool=false,
                     reverse::Bool=false, hidden::Bool=false)
    get(io, :color, false) === true || return print(io, values...)
    on, off = color_code(color), color === :normal ? "" : "\e[39m"
    for (wanted, set, reset) in ((bold, 1, 22), (italic, 3, 23), (underline, 4, 24),
                                 (blink, 5, 25), (reverse, 7, 27), (hidden, 8, 28))
        wanted && ((on, off) = (on * "\e[$(set)m", "\e[$(reset)m" * off))
    end
    lines = split(sprint(print, values...; context=io), '\n')
    return join(io, (isempty(line) ? "" : on * line * off for line in lines), '\n')
end

printstyled(values...; options...) = printstyled(stdout, values...; options...)

struct DevNull <: IO end

"A stream that discards what is written to it."
const devnull = Ops.new(DevNull)

write(::DevNull, ::UInt8) = 1
write_text(::DevNull, ::String, ::Int, count::Int) = count
eof(::DevNull) = true
isopen(::DevNull) = true
close(::DevNull) = nothing
