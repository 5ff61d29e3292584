# Lists in `stdlib/` the methods that Julia has and Philia lacks, and Julia's keywords, for the
# functions and types that both have. A call that only those would take is refused.
#
#     julia scripts/julia_methods.jl target/debug/philia

using LinearAlgebra, Random, Statistics

const PHILIA = only(ARGS)
const MODULES = (Base, Iterators, LinearAlgebra, Random, Statistics)

# The types whose parameters mean in Philia what they mean in Julia.
const ALIKE = (:Type, :Array, :AbstractArray, :Complex, :Rational, :Pair, :Dict, :AbstractDict,
               :Set, :AbstractSet, :AbstractRange, :AbstractUnitRange, :UnitRange, :StepRange, :Val)

# Those of `items` for which `question`, a Philia expression, is true.
function ask(question, items)
    program = join("println($(question(item)))\n" for item in items)
    answers = readlines(pipeline(`$PHILIA`; stdin=IOBuffer(program)))
    return items[answers .== "true"]
end

const NAMES = ask([(m, name) for m in MODULES for name in names(m)
                   if isdefined(m, name) && (m !== Base || Base.isexported(m, name))] ∪
                  [(Base, name) for name in names(Core)]) do (m, name)
    "isdefined(Base.$(nameof(m)), $(repr(name)))"
end

const TYPES = Set(Base.unwrap_unionall(value).name for (m, name) in NAMES
                  for value in (getglobal(m, name),)
                  if m === Base && Base.unwrap_unionall(value) isa DataType &&
                     nameof(value) === name)

# A type as Philia can read it, with each variable at its bound, or `nothing` if Philia lacks it.
spelled(T::UnionAll) = spelled(T.body)
spelled(T::TypeVar) = T.lb === Union{} ? spelled(T.ub) : nothing
spelled(::Core.TypeofBottom) = nothing
spelled(value) = value isa Union{Int,Symbol} ? repr(value) : nothing

function spelled(T::Core.TypeofVararg)
    item = isdefined(T, :T) ? spelled(T.T) : "Any"
    return item === nothing ? nothing : "Vararg{$item}"
end

function spelled(T::Union)
    Missing in Base.uniontypes(T) && return nothing
    members = unique(filter(!isnothing, map(spelled, Base.uniontypes(T))))
    return isempty(members) ? nothing : length(members) == 1 ? members[1] :
           "Union{$(join(members, ","))}"
end

function spelled(T::DataType)
    T.name in TYPES || return nothing
    name = nameof(T)
    is_free(part) = part isa TypeVar && part.ub === Any
    name !== :Tuple && all(is_free, T.parameters) && return String(name)
    name === :Tuple || name in ALIKE || return nothing
    parts = map(collect(T.parameters)) do part
        text = spelled(part)
        is_open = name !== :Tuple && (part isa TypeVar || Base.has_free_typevars(part))
        text === nothing || !is_open ? text : "<:$text"
    end
    any(isnothing, parts) && return nothing
    while name !== :Tuple && length(parts) > 1 && last(parts) == "<:Any"
        pop!(parts)
    end
    return "$name{$(join(parts, ","))}"
end

# The lists of argument types that a method takes, with up to two of a variable number. There are
# none if a variable ties two arguments together.
function argument_lists(signature)
    variables = TypeVar[]
    while signature isa UnionAll
        push!(variables, signature.var)
        signature = signature.body
    end
    is_tied(v) = count(T -> Base.has_typevar(Tuple{T}, v), signature.parameters) > 1
    any(is_tied, variables) && return String[]
    types = collect(signature.parameters[2:end])
    lists = [types]
    if !isempty(types) && last(types) isa Core.TypeofVararg
        item = Base.unwrapva(pop!(types))
        lists = [vcat(types, fill(item, count)) for count in 0:2]
    end
    return [join(parts, ",") for parts in map.(spelled, lists) if !any(isnothing, parts)]
end

const CALLEES = filter(NAMES) do (m, name)
    f = getglobal(m, name)
    is_own = m === Base || !(Base.isexported(Base, name) && getglobal(Base, name) === f)
    is_generic = f isa Function ? !(f isa Core.Builtin) : Base.unwrap_unionall(f) isa DataType
    is_generic && (nameof(f) === name || f === IOBuffer) && is_own
end

const METHODS = [(m, name, text, Base.kwarg_decl(method)) for (m, name) in CALLEES
                 for method in methods(getglobal(m, name)) for text in argument_lists(method.sig)]

const LACKED = ask(METHODS) do (m, name, text, _)
    "!hasmethod(getglobal(Base.$(nameof(m)), $(repr(name))), Tuple{$text})"
end

# A line for each function, with its qualified name and its distinct `words`.
function write_table(file, entries, words)
    table = Dict{String,Vector{String}}()
    for entry in entries
        union!(get!(table, "$(nameof(entry[1])).$(entry[2])", String[]), words(entry))
    end
    lines = ["$name $(join(sort(list), ' '))\n" for (name, list) in table if !isempty(list)]
    write(joinpath(@__DIR__, "..", "stdlib", file), join(sort(lines)))
end

keyword_text(keyword) = endswith(String(keyword), "...") ? "..." : String(keyword)

write_table("julia_methods.txt", LACKED, entry -> ["Tuple{$(entry[3])}"])
write_table("julia_keywords.txt", METHODS, entry -> map(keyword_text, entry[4]))
