# Properties that travel with a stream and tell `show` how to print, such as `:compact`.

# A list that shares its tail, since each level of a nested value adds to its parent's.
struct Property
    key::Symbol
    value::Any
    next::Union{Nothing,Property}
end

"A stream with properties: `IOContext(io, :compact => true)`."
struct IOContext <: IO
    io::IO
    properties::Union{Nothing,Property}
end

properties(::IO) = nothing
properties(context::IOContext) = context.properties
bare_stream(io::IO) = io
bare_stream(context::IOContext) = context.io

function with_property(@nospecialize(io::IO), key::Symbol, @nospecialize(value))
    return Ops.new(IOContext, bare_stream(io), Ops.new(Property, key, value, properties(io)))
end

IOContext(io::IO, source::IO) = Ops.new(IOContext, bare_stream(io), properties(source))

function IOContext(io::IO, settings::Pair...)
    context = IOContext(io, io)
    for (key, value) in settings
        context = with_property(context, key, value)
    end
    return context
end

function find_property(context::IOContext, key::Symbol)
    property = context.properties
    while property !== nothing && property.key !== key
        property = property.next
    end
    return property
end

get(::IO, key, default) = default
get(io::IOStream, key::Symbol, default) = key === :color && Native.has_color(io.handle) || default
haskey(::IO, key) = false
getindex(::IO, key) = throw(KeyError(key))
haskey(context::IOContext, key::Symbol) = find_property(context, key) !== nothing
getindex(context::IOContext, key::Symbol) =
    haskey(context, key) ? get(context, key, nothing) : throw(KeyError(key))

function get(context::IOContext, key::Symbol, default)
    property = find_property(context, key)
    return property !== nothing ? property.value :
           key === :color && context.io isa IOStream ? get(context.io, key, default) : default
end

is_compact(::IO) = false
is_compact(context::IOContext) = get(context, :compact, false) === true
is_limited(io::IO) = get(io, :limit, false) === true

# The type that the enclosing container has already printed for this value.
known_type(::IO) = Any
known_type(context::IOContext) = get(context, :typeinfo, Any)

"The rows and columns that output to `io` should fit in."
displaysize(io::IO) = get(io, :displaysize, displaysize())::Tuple{Int,Int}
function displaysize()
    Native.screen_rows() > 0 && return (Native.screen_rows(), Native.screen_columns())
    return (parse(Int, get(ENV, "LINES", "24")), parse(Int, get(ENV, "COLUMNS", "80")))
end

write(context::IOContext, byte::UInt8) = write(context.io, byte)
write_text(context::IOContext, s::String, first::Int, count::Int) =
    write_text(context.io, s, first, count)::Int
flush(context::IOContext) = flush(context.io)
close(context::IOContext) = close(context.io)
isopen(context::IOContext) = isopen(context.io)
eof(context::IOContext) = eof(context.io)
read(context::IOContext, ::Type{UInt8}) = read(context.io, UInt8)
peek(context::IOContext, ::Type{UInt8}) = peek(context.io, UInt8)
