# One-line descriptions of values, which head their display and appear in errors.

"A short description of `x`: its type, and its size if it has one."
summary(x) = sprint(summary, x)
summary(io::IO, x) = print(io, typeof(x))
summary(io::IO, s::AbstractString) =
    print(io, isempty(s) ? "empty " : "$(ncodeunits(s))-codeunit ", typeof(s))
summary(io::IO, set::AbstractSet) =
    print(io, typeof(set), " with ", counted(length(set), "element", "elements"))
summary(io::IO, d::AbstractDict) =
    print(io, typeof(d), " with ", counted(length(d), "entry", "entries"))
summary(io::IO, items::ValueIterator) = print(io, "ValueIterator for a ", summary(items.dict))
summary(io::IO, items::KeySet) = print(io, "KeySet for a ", summary(items.dict))

counted(count::Integer, one::String, many::String) = "$count $(count == 1 ? one : many)"

function summary(io::IO, @nospecialize(a::AbstractArray))
    sizes = size_vector(a)
    shape = isempty(sizes) ? "0-dimensional" :
            length(sizes) == 1 ? "$(sizes[1])-element" : join(sizes, '×')
    print(io, shape, " ")
    return showarg(io, a, true)
end

# How an array was made. A wrapper describes its parent with `outermost` false.
showarg(io::IO, a, outermost::Bool) = print(io, outermost ? "" : "::", typeof(a))
