# `show` for containers, on one line.
#
# A container prints its element type only where the items would not imply it, and then tells
# them so through the property `:typeinfo`, which is why `[true]` prints as `Bool[1]`.

# A limited vector longer than twice this shows only so many items at each end.
const LIMITED_ITEMS = 10
# Likewise for the rows and columns of a matrix.
const LIMITED_LINES = 2

# Whether values of type `T` are written so that their type is evident.
function is_evident(@nospecialize(T))
    (T === Int || T === Float64 || T === String || T === Char || T === Symbol) && return true
    Native.is_concrete(T) || return false
    Native.is_singleton(T) && return true
    T <: Array && return is_evident(Ops.getfield(Native.type_parameters(T), 1))::Bool
    T <: AbstractDict && return is_evident(eltype(T))::Bool
    T <: Union{Tuple,NamedTuple,Pair} || return false
    for i in 1:Native.field_count(T)
        is_evident(Ops.fieldtype(T, i))::Bool || return false
    end
    return true
end

# Whether the enclosing container's type has already given the element type of `items`.
function is_eltype_known(@nospecialize(io::IO), @nospecialize(items))
    known = known_type(io)
    known !== Any && items isa known || return false
    return known <: Union{AbstractArray,AbstractDict,AbstractSet} && eltype(known) === eltype(items)
end

# Prints the element type if it is needed, and gives the stream for the items.
function print_prefix(@nospecialize(io::IO), @nospecialize(items))
    T = eltype(items)
    if !is_eltype_known(io, items)
        is_evident(T) && !isempty(items) && return enter_value(io, items, Any)
        show(io, T)
    end
    return enter_value(io, items, T)
end

# With a `limit`, an ellipsis stands for the items after so many.
function show_items(@nospecialize(io::IO), @nospecialize(items), limit::Int = typemax(Int))
    count = 0
    for item in items
        count > 0 && print(io, count == limit ? "…" : ", ")
        count == limit && break
        show(io, item)
        count += 1
    end
    return nothing
end

is_unassigned(a::Array, i::Int) = !Native.array_is_assigned(a, i)
is_unassigned(::AbstractArray, ::Int) = false

# Element `i` in column-major order, from 1.
element_at(a::Array, i::Int) = Ops.arrayref(a, i)
element_at(a::AbstractArray, i::Int) = a[firstindex(a)+i-1]

function show_element(@nospecialize(io::IO), @nospecialize(a::AbstractArray), i::Int)
    is_unassigned(a, i)::Bool ? print(io, "#undef") : show(io, element_at(a, i))
    return nothing
end

function show(io::IO, v::AbstractVector)
    is_simple = v isa Union{Vector{Int},Vector{Float64},Vector{Char}} && !(io isa IOContext)
    is_simple && !isempty(v) || return seldom(show_vector, io, v)::Nothing
    for i in 1:length(v)
        print(io, i == 1 ? "[" : ", ")
        show(io, v[i])
    end
    return print(io, "]")
end

function show_vector(@nospecialize(io::IO), @nospecialize(v::AbstractVector))
    inner = print_prefix(io, v)
    print(io, "[")
    if !show_circular(io, v)
        count = Int(length(v))::Int
        elides = count > 2 * LIMITED_ITEMS && is_limited(io)::Bool
        i = 1
        while i <= count
            show_element(inner, v, i)
            skips = elides && i == LIMITED_ITEMS
            i < count && print(io, skips ? "  …  " : ", ")
            i = skips ? count - LIMITED_ITEMS + 1 : i + 1
        end
    end
    return print(io, "]")
end

function show_rows(io::IOContext, @nospecialize(a::AbstractArray), offset::Int, rows::Int,
                   columns::Int)
    limited = is_limited(io)
    for row in 1:rows
        if limited && LIMITED_LINES < row <= rows - LIMITED_LINES
            row == LIMITED_LINES + 1 && print(io, "; … ")
            continue
        end
        for column in 1:columns
            if limited && LIMITED_LINES < column <= columns - LIMITED_LINES
                column == LIMITED_LINES + 1 && print(io, " …")
                continue
            end
            print(io, column > 1 ? " " : row > 1 ? "; " : "")
            show_element(io, a, offset + row + (column - 1) * rows)
        end
    end
    return nothing
end

# The highest dimension whose index changes after the first `offset` elements.
function carried_dimension(sizes::Vector{Int}, offset::Int)
    dimension = 1
    while offset % sizes[dimension] == 0
        offset ÷= sizes[dimension]
        dimension += 1
    end
    return dimension
end

function size_vector(@nospecialize(a::AbstractArray))
    sizes = size(a)::Tuple
    extents = Int[]
    for d in 1:Ops.nfields(sizes)
        push!(extents, Int(Ops.getfield(sizes, d))::Int)
    end
    return extents
end

function show(@nospecialize(io::IO), @nospecialize(a::AbstractArray))
    sizes = size_vector(a)
    count = Int(length(a))::Int
    length(sizes) == 0 && return seldom(show_zero_dimensional, io, a)::Nothing
    count == 0 && return print(io, typeof(a), "(undef, ", seldom(join, sizes, ", "), ")")
    inner = print_prefix(io, a)
    print(io, "[")
    if !show_circular(io, a)
        offset = 0
        while offset < count
            offset > 0 && print(io, seldom(^, ';', carried_dimension(sizes, offset)), " ")
            show_rows(inner, a, offset, sizes[1], sizes[2])
            offset += sizes[1] * sizes[2]
        end
        sizes[end] == 1 && print(io, seldom(^, ';', length(sizes)))
    end
    return print(io, "]")
end

function show_zero_dimensional(@nospecialize(io::IO), @nospecialize(a::AbstractArray))
    is_unassigned(a, 1) && return print(io, typeof(a), "(undef)")
    print(io, "fill(")
    show_circular(io, a) || show(enter_value(io, a, Any), a[])
    return print(io, ")")
end

# The type that the enclosing container has given for field `i` of `x`.
function known_field_type(@nospecialize(io::IO), @nospecialize(x), i::Int)
    known = known_type(io)
    return known === typeof(x) || known isa DataType && x isa Pair && known <: Pair &&
           x isa known ? Ops.fieldtype(known, i) : Any
end

function show_fields(@nospecialize(io::IO), @nospecialize(x::Union{Tuple,NamedTuple}))
    print(io, "(")
    if !show_circular(io, x)
        for i in 1:Ops.nfields(x)
            i > 1 && print(io, ", ")
            x isa NamedTuple && print(io, field_label(x, i), " = ")
            show(enter_value(io, x, known_field_type(io, x, i)), Ops.getfield(x, i))
        end
        Ops.nfields(x) == 1 && print(io, ",")
    end
    return print(io, ")")
end

function field_label(@nospecialize(x::NamedTuple), i::Int)
    name = String(Ops.getfield(Native.field_names(typeof(x)), i)::Symbol)
    return isidentifier(name) ? name : "var\"" * name * "\""
end

# Whether each field is declared with the very type of its value.
function has_own_types(@nospecialize(x))
    for i in 1:Ops.nfields(x)
        value, declared = Ops.getfield(x, i), Ops.fieldtype(typeof(x), i)
        typeof(value) === declared || return false
    end
    return true
end

show(@nospecialize(io::IO), @nospecialize(t::Tuple)) = show_fields(io, t)

function show(@nospecialize(io::IO), @nospecialize(t::NamedTuple))
    Ops.nfields(t) == 0 && return print(io, "NamedTuple()")
    (has_own_types(t) || known_type(io) === typeof(t)) && return show_fields(io, t)
    print(io, typeof(t), "(")
    show(io, Tuple(t))
    return print(io, ")")
end

prints_as_arrow(io::IO, @nospecialize(pair::Pair)) =
    has_own_types(pair) || known_type(io) === typeof(pair)

function show(@nospecialize(io::IO), @nospecialize(pair::Pair))
    prints_as_arrow(io, pair) || return show_default(io, pair)
    show_side(io, pair, 1)
    print(io, is_compact(io) ? "=>" : " => ")
    return show_side(io, pair, 2)
end

function show_side(@nospecialize(io::IO), @nospecialize(pair::Pair), i::Int)
    inner = with_property(io, :typeinfo, known_field_type(io, pair, i))
    return show_operand(inner, Ops.getfield(pair, i))
end

function show(@nospecialize(io::IO), @nospecialize(d::AbstractDict))
    T = eltype(d)
    implied = is_eltype_known(io, d) || is_evident(T) && !isempty(d)
    show(io, implied ? Native.type_wrapper(typeof(d)) : typeof(d))
    print(io, "(")
    limit = is_limited(io)::Bool ? LIMITED_ITEMS : typemax(Int)
    show_circular(io, d) || show_items(enter_value(io, d, T), d, limit)
    return print(io, ")")
end

function show_bracketed(@nospecialize(io::IO), @nospecialize(items))
    inner = print_prefix(io, items)
    print(io, "[")
    show_circular(io, items) || show_items(inner, items)
    return print(io, "]")
end

function show(@nospecialize(io::IO), @nospecialize(set::Set))
    isempty(set) && return print(io, known_type(io) === typeof(set) ? "Set" : typeof(set), "()")
    print(io, "Set(")
    show_bracketed(io, set)
    return print(io, ")")
end

show(io::IO, items::Union{KeySet,ValueIterator}) = show_bracketed(io, items)
