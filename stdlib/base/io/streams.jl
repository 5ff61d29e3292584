# The standard streams and open files, which are handles into the table in `streams.rs`.

"An open file or standard stream."
struct IOStream <: IO
    handle::Int
    name::String
end

"Standard input."
const stdin = Ops.new(IOStream, 0, "<stdin>")

"Standard output. It is buffered unless it is a terminal."
const stdout = Ops.new(IOStream, 1, "<stdout>")

"Standard error."
const stderr = Ops.new(IOStream, 2, "<stderr>")

# The natives give an error number negated.
check_status(status::Int, action::String) =
    status < 0 ? throw(SystemError(action, -status)) : status

write_text(io::IOStream, s::String, first::Int, count::Int) =
    Native.write_text(Ops.getfield(io, :handle), s, first, count)
write(io::IOStream, byte::UInt8) = write(io, ascii_char(byte))
flush(io::IOStream) = (check_status(Native.flush_stream(io.handle), "flush"); nothing)
read_text(io::IOStream, most::Int) = Native.read_text(io.handle, most)
read_through(io::IOStream, delimiter::UInt8) = Native.read_through(io.handle, delimiter)
peek(io::IOStream, ::Type{UInt8}) =
    eof(io) ? throw(EOFError()) : Native.peek_byte(io.handle) % UInt8

function read(io::IOStream, ::Type{UInt8})
    byte = Native.read_byte(io.handle)
    return byte < 0 ? throw(EOFError()) : byte % UInt8
end

"Whether a stream has nothing left to read."
eof(io::IOStream) = Native.peek_byte(io.handle) < 0

"Whether a stream has not been closed."
isopen(io::IOStream) = Native.is_open(io.handle)

"Whether a stream can be read."
isreadable(io::IOStream) = Native.is_readable(io.handle)

"Whether a stream can be written."
iswritable(io::IOStream) = Native.is_writable(io.handle)

"Flushes and closes a stream."
close(io::IOStream) = (check_status(Native.close_stream(io.handle), "close"); nothing)

"How many bytes of a stream lie before the next one."
position(io::IOStream) = check_status(Native.stream_position(io.handle), "position")

"Moves to `n` bytes from the start of a stream."
seek(io::IOStream, n::Integer) = (check_status(Native.seek_stream(io.handle, Int(n)), "seek"); io)

"Moves to the end of a stream."
seekend(io::IOStream) = (check_status(Native.seek_end(io.handle), "seekend"); io)

"Opens a file, in a mode such as `r`, `w` or `a+`. `open(f, ...)` lends it to `f`."
function open(path::AbstractString; read=nothing, write=nothing, create=nothing, truncate=nothing,
              append=nothing, lock=true)
    replaces = write === true && read !== true && append !== true
    writes = something(write, truncate === true || append === true)
    handle = Native.open_file(String(path), something(read, !writes), writes,
                              something(create, replaces || truncate === true || append === true),
                              something(truncate, replaces), append === true)
    handle < 0 && throw(SystemError("opening file $(repr(path))", -handle))
    return IOStream(handle, "<file $path>")
end

function open(path::AbstractString, mode::AbstractString; lock=true)
    mode in ("r", "r+", "w", "w+", "a", "a+") || throw(ArgumentError("invalid open mode: $mode"))
    both = endswith(mode, '+')
    kind = mode[1]
    return open(path; read=both || kind == 'r', write=both || kind != 'r', truncate=kind == 'w',
                append=kind == 'a')
end

function open(f::Function, arguments...; options...)
    io = open(arguments...; options...)
    try
        return f(io)
    finally
        close(io)
    end
end

write(path::AbstractString, value, others...) = open(io -> write(io, value, others...), path, "w")
read(path::AbstractString, arguments...) = open(io -> read(io, arguments...), path)
read!(path::AbstractString, values::AbstractArray) = open(io -> read!(io, values), path)
readline(path::AbstractString; keep::Bool=false) = open(io -> readline(io; keep), path)
readuntil(path::AbstractString, delimiter; keep::Bool=false) =
    open(io -> readuntil(io, delimiter; keep), path)
countlines(path::AbstractString; eol::AbstractChar='\n') = open(io -> countlines(io; eol), path)
eachline(path::AbstractString; keep::Bool=false) = EachLine(open(path), keep, true)

redirection_target(io::IOStream) = io.handle
redirection_target(::DevNull) = -1

function redirected(f, stream::IOStream, target::IO)
    previous = Native.redirect_stream(stream.handle, redirection_target(target))
    try
        return f()
    finally
        Native.redirect_stream(stream.handle, previous)
    end
end

"Calls `f` while standard output goes to a file or to `devnull`."
redirect_stdout(f::Function, target::IO) = redirected(f, stdout, target)

"Calls `f` while standard error goes to a file or to `devnull`."
redirect_stderr(f::Function, target::IO) = redirected(f, stderr, target)

"Calls `f` while standard input comes from a file or from `devnull`."
redirect_stdin(f::Function, source::IO) = redirected(f, stdin, source)
