# `show` for single values: the form that reads back as code, where there is one.
#
# Printing is seldom hot, so most methods are compiled once and dispatch as they go.

"Writes `x` as it would be spelled in code. Add methods to it for your own types."
show(@nospecialize(io::IO), @nospecialize(x)) = show_default(io, x)
show(x) = show(stdout, x)

"The text that `show` writes for `x`."
function repr(@nospecialize(x); context=nothing)
    buffer = IOBuffer()
    show(with_context(buffer, context), x)
    return take_string!(buffer)
end

function show_expression(source::String, @nospecialize(value))
    println(source, " = ", repr(value))
    return value
end

# Marks `x` as being shown, with the type that its items need not repeat.
function enter_value(@nospecialize(io::IO), @nospecialize(x), @nospecialize(item_type))
    return with_property(with_property(io, :SHOWN_SET, x), :typeinfo, item_type)
end

# Each level is compared with all that enclose it, so a deeper value would take many seconds.
const DEEPEST_SHOWN = 10_000

# A cycle through more levels than this is noticed only at a mutable object.
const NEAREST_SHOWN = 64

# Prints a reference instead, and gives true, if `x` encloses the value that is being shown.
function show_circular(@nospecialize(io::IO), @nospecialize(x))
    depth = enclosing_depth(properties(io), x)
    depth > 0 && print(io, "#= circular reference @-", depth, " =#")
    return depth > 0
end

# How many levels above it a value is already being shown, or 0.
function enclosing_depth(property, @nospecialize(x))
    depth = 0
    while property !== nothing
        if property.key === :SHOWN_SET
            depth == NEAREST_SHOWN && return invokelatest(distant_depth, property, x)::Int
            depth += 1
            Native.is_plainly_egal(property.value, x) && return depth
        end
        property = property.next
    end
    return 0
end

# Compiled for each type, and only for deep values, so that `===` compares addresses in line.
function distant_depth(property, x)
    depth = NEAREST_SHOWN
    while property !== nothing
        if property.key === :SHOWN_SET
            (depth += 1) > DEEPEST_SHOWN && throw(StackOverflowError())
            ismutable(x) && property.value === x && return depth
        end
        property = property.next
    end
    return 0
end

function show_default(@nospecialize(io::IO), @nospecialize(x))
    show(io, typeof(x))
    print(io, "(")
    if !show_circular(io, x)
        inner = enter_value(io, x, Any)
        for i in 1:Ops.nfields(x)
            i > 1 && print(io, ", ")
            Ops.isdefined(x, i) ? show(inner, Ops.getfield(x, i)) : print(io, "#undef")
        end
    end
    return print(io, ")")
end

# Whether the container has said that its items are `T`s, or else `nothing`.
is_known(io::IO, ::Type{T}) where {T} = known_type(io) === T || known_type(io) === Union{Nothing,T}

show(io::IO, ::Nothing) = print(io, "nothing")
show(io::IO, b::Bool) = print(io, is_known(io, Bool) ? (b ? "1" : "0") : (b ? "true" : "false"))
show(io::IO, n::BitSigned) = print(io, Native.signed_text(Ops.sext_int(Int, n)))
show(io::IO, n::BitUnsigned) = print(io, "0x", hexadecimal(n, 2 * sizeof(n)))
show(io::IO, x::Float64) = print(io, Native.float_text(x, is_compact(io)))

function show(io::IO, x::Float32)
    text = Native.float32_text(x, is_compact(io))
    implied = is_compact(io) || is_known(io, Float32)
    return print(io, Native.float32_literal(text, implied))
end

function show(io::IO, c::Char)
    body = c == '\'' || c == '\\' ? "\\" * c : isprint(c) ? string(c) : escaped_char(c)
    return print(io, "'", body, "'")
end

# Out of line, since few programs show an unprintable character.
@noinline escaped_char(c::Char) = escape_sequence(c, ' ')::String

function show(io::IO, s::AbstractString)
    text = String(s)
    print(io, "\"")
    Native.is_plain_text(text) ? print(io, text) : print_escaped(io, text, "\"\$", "")
    return print(io, "\"")
end

is_identifier_start(c::Char) =
    c == '_' || isletter(c) || c in "∂∇∞∑∏∫" ||
    !isascii(c) && category_code(c) in (CATEGORY_CURRENCY, CATEGORY_OTHER_SYMBOL)

is_identifier_char(c::Char) =
    is_identifier_start(c) || c == '!' || c in "′″‴" ||
    CATEGORY_LAST_LETTER < category_code(c) <= CATEGORY_LAST_NUMBER

isidentifier(name::Symbol) = isidentifier(String(name))

function isidentifier(name::AbstractString)
    (isempty(name) || name == "true" || name == "false") && return false
    return is_identifier_start(name[1]) && all(is_identifier_char, name)
end

# Each has a space on both sides.
const OPERATORS = " + - * / \\ ^ % // < > <= >= == != === !== << >> >>> & | ! ~ && || |> <| => " *
    "-> --> <: >: = += -= *= /= \\= ^= %= //= &= |= <<= >>= >>>= ÷= ⊻= := : :: ? \$ . .. ... ++ " *
    "÷ × ⋅ ∘ √ ∛ ∜ ± ∓ ⊻ ⊼ ⊽ ≠ ≤ ≥ ≡ ≢ ≈ ≉ ∈ ∉ ∋ ∌ ⊆ ⊈ ⊂ ⊊ ⊇ ⊉ ⊃ ⊋ ∪ ∩ ∧ ∨ ⊕ ⊖ ⊗ ⊙ → ← ↔ ⇒ ≺ ≻ "

isoperator(name::Symbol) = isoperator(String(name))

function isoperator(name::String)
    occursin(' ', name) && return false
    return occursin(" $name ", OPERATORS) || occursin(" $(chopprefix(name, ".")) ", OPERATORS)
end

function show(io::IO, symbol::Symbol)
    name = String(symbol)
    isidentifier(name) && return print(io, ":", name)
    isoperator(name) || return print(io, "Symbol(", repr(name), ")")
    enclosed = name in ("=", "==", "===", "=>", ":", "::", ":=")
    return enclosed ? print(io, ":(", name, ")") : print(io, ":", name)
end

show(@nospecialize(io::IO), @nospecialize(T::Type)) = print(io, Native.type_text(T))
show(io::IO, ::Colon) = print(io, "Colon()")
show(io::IO, stream::IOStream) = print(io, "IOStream(", stream.name, ")")

function show(io::IO, variable::TypeVar)
    name, lower, upper = Native.typevar_parts(variable)
    lower === Union{} || print(io, lower, "<:")
    print(io, name)
    return upper === Any ? nothing : print(io, "<:", upper)
end

function show(io::IO, m::Module)
    parent = Native.module_parent(m)
    parent === m || m === Base || m === Core || print(io, parent, ".")
    return print(io, Native.module_name(m))
end

is_named_function(@nospecialize(f)) = startswith(Native.type_text(typeof(f)), "typeof(")

function show(@nospecialize(io::IO), @nospecialize(f::Function))
    is_named_function(f) || return show_default(io, f)
    name, owner = Native.type_name(typeof(f)), Native.type_module(typeof(f))
    is_compact(io) || Native.is_visible(owner, name) || print(io, owner, ".")
    return print(io, name)
end

function print_function(@nospecialize(io::IO), @nospecialize(f::Function))
    is_named_function(f) || Native.is_closure(typeof(f)) || return (show(io, f); nothing)
    return print(io, Native.type_name(typeof(f)))
end

function show(io::IO, f::ComposedFunction)
    f.outer === (!) ? print(io, "!") : (show_operand(io, f.outer); print(io, " ∘ "))
    return show_operand(io, f.inner)
end

# An operator or a pair needs brackets to stand beside an operator.
function show_operand(@nospecialize(io::IO), @nospecialize(x))
    enclosed = x isa Pair ? has_own_types(x) :
               x isa Function && isoperator(Native.type_name(typeof(x)))
    enclosed && print(io, "(")
    show(io, x)
    enclosed && print(io, ")")
    return nothing
end

function show(io::IO, x::Some)
    known_type(io) === typeof(x) && return show(io, x.value)
    print(io, "Some(")
    show(io, x.value)
    return print(io, ")")
end

show(io::IO, r::AbstractUnitRange) = print(io, repr(first(r)), ":", repr(last(r)))
show(io::IO, r::AbstractRange) = print(io, repr(first(r)), ":", repr(step(r)), ":", repr(last(r)))
show(io::IO, r::OneTo) = print(io, "Base.OneTo(", length(r), ")")
