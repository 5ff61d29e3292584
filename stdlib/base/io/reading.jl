# Reading from streams. A stream needs only `eof` and `read(io, UInt8)`; a fast one adds
# `read_text` and `read_through`.

# At most `most` bytes.
function read_text(io::IO, most::Int)
    bytes = UInt8[]
    while length(bytes) < most && !eof(io)
        push!(bytes, read(io, UInt8))
    end
    return String(bytes)
end

# The bytes up to and including the next `delimiter`, or all that are left.
function read_through(io::IO, delimiter::UInt8)
    bytes = UInt8[]
    while !eof(io)
        push!(bytes, read(io, UInt8))
        last(bytes) == delimiter && break
    end
    return String(bytes)
end

"Reads the rest of a stream or file as bytes or a `String`, `n` bytes, or one binary value."
read(io::IO, n::Integer=typemax(Int)) = string_bytes(read_text(io, max(Int(n), 0)))
read(io::IO, ::Type{String}) = read_text(io, typemax(Int))
read(io::IO, ::Type{Bool}) = read(io, UInt8) != 0
read(io::IO, ::Type{Float64}) = Ops.bitcast(Float64, read(io, UInt64))
read(io::IO, ::Type{Float32}) = Ops.bitcast(Float32, read(io, UInt32))

function read(io::IO, ::Type{T}) where {T<:Union{Int8,Int16,Int32,Int64,UInt16,UInt32,UInt64}}
    bits = UInt64(0)
    for k in 0:sizeof(T)-1
        bits |= UInt64(read(io, UInt8)) << 8k
    end
    return bits % T
end

function read(io::IO, ::Type{Char})
    lead = read(io, UInt8)
    bits = UInt32(lead) << 24
    for k in 1:(lead < 0xf8 ? leading_ones(lead) - 1 : 0)
        !eof(io) && is_continuation(peek(io, UInt8)) || break
        bits |= UInt32(read(io, UInt8)) << (24 - 8k)
    end
    return char_from_bits(bits)
end

"Fills an array with binary values from a stream."
function read!(io::IO, values::AbstractArray)
    for i in eachindex(values)
        values[i] = read(io, eltype(values))
    end
    return values
end

"Reads at most `most` bytes into `bytes`, which grows if it must, and gives their number."
function readbytes!(io::IO, bytes::AbstractVector{UInt8}, most::Integer=length(bytes))
    found = read(io, most)
    length(found) > length(bytes) && resize!(bytes, length(found))
    copyto!(bytes, found)
    return length(found)
end

struct ReadEachIterator{T,S<:IO}
    stream::S
end

"The values of type `T` that a stream holds, one at a time."
readeach(io::IO, ::Type{T}) where {T} = ReadEachIterator{T,typeof(io)}(io)

iterate(values::ReadEachIterator{T}, state=nothing) where {T} =
    eof(values.stream) ? nothing : (read(values.stream, T), nothing)
IteratorSize(::Type{<:ReadEachIterator}) = SizeUnknown()

"Moves past the characters for which `predicate` holds."
function skipchars(predicate, io::IO)
    while !eof(io) && predicate(peek(io, Char))
        read(io, Char)
    end
    return io
end

"The next byte, or value of type `T`, without moving past it."
peek(io::IO) = peek(io, UInt8)

function peek(io::IO, ::Type{T}) where {T}
    start = position(io)
    try
        return read(io, T)
    finally
        seek(io, start)
    end
end

"Moves to the start of a stream."
seekstart(io::IO) = seek(io, 0)

"Moves `count` bytes on."
skip(io::IO, count::Integer) = seek(io, position(io) + count)

"The next line, without its ending (LF or CRLF) unless `keep` is set."
function readline(io::IO=stdin; keep::Bool=false)
    line = read_through(io, 0x0a)
    return keep ? line : String(chomp(line))
end

"The text up to `delimiter`, which is consumed, and included if `keep` is set."
function readuntil(io::IO, delimiter::TextPiece; keep::Bool=false)
    ending = printed(delimiter)
    isempty(ending) && return ""
    buffer = IOBuffer()
    size = ncodeunits(ending)
    while !eof(io)
        write(buffer, read_through(io, codeunit(ending, size)))
        before = length(buffer.data) - size
        if before >= 0 && Native.string_from_bytes(buffer.data, before + 1, size) == ending
            keep || resize!(buffer.data, before)
            break
        end
    end
    return take_string!(buffer)
end

readuntil(io::IO, delimiter::UInt8; keep::Bool=false) =
    string_bytes(readuntil(io, ascii_char(delimiter); keep))

struct EachLine{S<:IO}
    stream::S
    keep::Bool
    # Set where the stream was opened for this iteration, which then closes it.
    owned::Bool
end

"The lines of a stream or file, one at a time."
eachline(io::IO=stdin; keep::Bool=false) = EachLine(io, keep, false)

function iterate(lines::EachLine, state=nothing)
    isempty(lines) || return readline(lines.stream; keep=lines.keep), nothing
    lines.owned && close(lines.stream)
    return nothing
end

isempty(lines::EachLine) = eof(lines.stream)
eltype(::Type{<:EachLine}) = String
IteratorSize(::Type{<:EachLine}) = SizeUnknown()

"All the lines of a stream or file."
readlines(source=stdin; keep::Bool=false) = collect(eachline(source; keep))

"All the text of a stream or file, without a final line ending."
readchomp(source) = chomp(read(source, String))

"The number of lines in a stream or file."
function countlines(io::IO; eol::AbstractChar='\n')
    isascii(eol) || throw(ArgumentError("only ASCII line terminators are supported"))
    count = 0
    while !isempty(read_through(io, UInt8(eol)))
        count += 1
    end
    return count
end
