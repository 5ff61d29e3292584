# `IOBuffer`: a stream over bytes in memory.

"A stream in memory: empty and writable, or reading from a string or bytes."
mutable struct IOBuffer <: IO
    data::Vector{UInt8}
    # How many bytes precede the next one that is read, or written unless `append` is set.
    position::Int
    readable::Bool
    writable::Bool
    append::Bool
    mark::Int
end

IOBuffer(; read::Bool=true, write::Bool=true, append::Bool=false, sizehint=nothing) =
    Ops.new(IOBuffer, Ops.array_new(Vector{UInt8}, 0), 0, read, write, append, -1)
IOBuffer(s::AbstractString) = IOBuffer(string_bytes(as_utf8(s)))

function IOBuffer(bytes::AbstractVector{UInt8}; read::Bool=true, append::Bool=false,
                  write::Bool=append, truncate::Bool=false)
    data = convert(Vector{UInt8}, bytes)
    return IOBuffer(truncate ? empty!(data) : data, 0, read, write, append, -1)
end

"A buffer that is read from its start while it is written at its end."
PipeBuffer() = IOBuffer(append=true)

# Makes room for `count` bytes, and gives the index of the first.
function claim!(buffer::IOBuffer, count::Int)
    buffer.writable || throw(ArgumentError("ensureroom failed, IOBuffer is not writeable"))
    size = Ops.arraylen(buffer.data)
    start = buffer.append ? size : buffer.position
    stop = Ops.add_int(start, count)
    Ops.slt_int(size, stop) && Ops.array_grow(buffer.data, Ops.sub_int(stop, size))
    buffer.append || Ops.setfield!(buffer, :position, stop)
    return Ops.add_int(start, 1)
end

function write_text(buffer::IOBuffer, s::String, first::Int, count::Int)
    Native.copy_string(buffer.data, claim!(buffer, count), s, first, count)
    return count
end

function write(buffer::IOBuffer, byte::UInt8)
    Ops.arrayset(buffer.data, byte, claim!(buffer, 1))
    return 1
end

function write(buffer::IOBuffer, c::Char)
    count = isascii(c) ? 1 : ncodeunits(c)
    store_char!(buffer.data, claim!(buffer, count), c)
    return count
end

# The contents of a buffer that is not used again.
take_string!(buffer::IOBuffer) = Native.string_from_bytes(buffer.data, 1, Ops.arraylen(buffer.data))

"The bytes that a buffer holds. A writable buffer is left empty."
function take!(buffer::IOBuffer)
    buffer.writable || return copy(buffer.data)
    bytes = buffer.data
    buffer.data = Ops.array_new(Vector{UInt8}, 0)
    buffer.position = 0
    buffer.mark = -1
    return bytes
end

function check_readable(buffer::IOBuffer)
    buffer.readable || throw(ArgumentError("read failed, IOBuffer is not readable"))
    return nothing
end

function peek(buffer::IOBuffer, ::Type{UInt8})
    check_readable(buffer)
    eof(buffer) && throw(EOFError())
    return buffer.data[buffer.position+1]
end

function read(buffer::IOBuffer, ::Type{UInt8})
    byte = peek(buffer, UInt8)
    buffer.position += 1
    return byte
end

function read_text(buffer::IOBuffer, most::Int)
    check_readable(buffer)
    count = min(most, bytesavailable(buffer))
    buffer.position += count
    return Native.string_from_bytes(buffer.data, buffer.position - count + 1, count)
end

function read_through(buffer::IOBuffer, delimiter::UInt8)
    i = buffer.position + 1
    while i < length(buffer.data) && buffer.data[i] != delimiter
        i += 1
    end
    return read_text(buffer, i - buffer.position)
end

"The number of bytes that are left to read."
bytesavailable(buffer::IOBuffer) = length(buffer.data) - buffer.position

"The bytes that can be read without waiting."
readavailable(buffer::IOBuffer) = read(buffer)

eof(buffer::IOBuffer) = buffer.position >= length(buffer.data)
position(buffer::IOBuffer) = buffer.position
seek(buffer::IOBuffer, n::Integer) = (buffer.position = clamp(n, 0, length(buffer.data)); buffer)
seekend(buffer::IOBuffer) = seek(buffer, length(buffer.data))
isopen(buffer::IOBuffer) = buffer.readable || buffer.writable
isreadable(buffer::IOBuffer) = buffer.readable
iswritable(buffer::IOBuffer) = buffer.writable

"Remembers the position, for `reset`."
mark(buffer::IOBuffer) = buffer.mark = buffer.position

"Whether a position is remembered."
ismarked(buffer::IOBuffer) = buffer.mark >= 0

"Forgets the remembered position, and says whether there was one."
unmark(buffer::IOBuffer) = ismarked(buffer) && (buffer.mark = -1; true)

"Goes back to the remembered position, and forgets it."
function reset(buffer::IOBuffer)
    ismarked(buffer) || throw(ArgumentError("IOBuffer not marked"))
    seek(buffer, buffer.mark)
    unmark(buffer)
    return buffer.position
end

"Cuts a stream down to `size` bytes, or extends it with zeros."
function truncate(buffer::IOBuffer, size::Integer)
    buffer.writable || throw(ArgumentError("truncate failed, IOBuffer is not writeable"))
    size >= 0 || throw(ArgumentError("truncate failed, n bytes must be ≥ 0, got $size"))
    added = size - length(buffer.data)
    added > 0 ? append!(buffer.data, zeros(UInt8, added)) : resize!(buffer.data, size)
    return seek(buffer, buffer.position)
end

function close(buffer::IOBuffer)
    buffer.readable = buffer.writable = false
    buffer.data = UInt8[]
    buffer.position = 0
    return nothing
end
