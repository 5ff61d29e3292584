# Writes Julia's answers about the types in a file back into it: julia record.jl recorded.txt
#
# Blank lines separate groups. A line is a type, how it prints, and a letter for each type of its
# group: `=` equal, `<` subtype, `>` supertype, `.` disjoint, `m` overlapping and more specific,
# `o` overlapping otherwise. A line that starts with `typejoin` or `typeintersect` holds two types
# and the result, and one with `typevars` a call, a signature and the values of its variables.
# To add a case, write its first parts and run this.

struct Tag{X} end
struct Two{A,B}; a::A; b::B; end
abstract type Holder{T} end
mutable struct Cell{T} <: Holder{T}; x::T; end
struct Rows{T} <: Holder{Vector{T}}; x::T; end
struct Dual{T<:Real} <: Number; x::T; end
struct Span <: AbstractVector{Int}; n::Int; end
struct View{T,V<:AbstractVector{T}} <: AbstractVector{T}; v::V; end

# Specialising on a type would let Julia put an equal one in its place.
@nospecialize

read_type(source) = eval(Meta.parse(source))
spelling(text::Text) = text.content
spelling(type) = replace(repr(type), r"#s\d+" => "#s")

function relation(a, b)
    a <: b && return b <: a ? '=' : '<'
    b <: a && return '>'
    typeintersect(a, b) === Union{} && return '.'
    signatures = Base.unwrap_unionall(a) isa DataType && a <: Tuple && b <: Tuple
    return signatures && Base.morespecific(a, b) ? 'm' : 'o'
end

function typevars(call, signature)
    call <: signature || return nothing
    _, found = ccall(:jl_type_intersection_with_env, Any, (Any, Any), call, signature)
    return Text(join((value isa TypeVar ? "?" : repr(value) for value in found), "; "))
end

function record(group)
    rows = [split(line, " | ") for line in split(group, '\n'; keepempty = false)]
    if rows[1][1] in ("typejoin", "typeintersect", "typevars")
        result(row) = spelling(read_type("$(row[1])(($(row[2])), ($(row[3])))"))
        return join(join([row[1:3]; result(row)], " | ") * "\n" for row in rows)
    end
    types = Any[read_type(row[1]) for row in rows]
    letters(i) = String([relation(types[i], types[j]) for j in eachindex(types)])
    return join("$(rows[i][1]) | $(spelling(types[i])) | $(letters(i))\n" for i in eachindex(rows))
end

groups = split(read(ARGS[1], String), "\n\n"; keepempty = false)
write(ARGS[1], join(map(record, groups), "\n"))
