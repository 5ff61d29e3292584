# Linear searches, which answer with keys.

"The first key whose element is true or satisfies `f`, or `nothing`."
findfirst(itr) = findfirst(identity, itr)
function findfirst(f::Function, itr)
    for (key, x) in pairs(itr)
        f(x) && return key
    end
    return nothing
end
findfirst(f::Function, v::AbstractVector) = findnext(f, v, firstindex(v))

"The last key whose element is true or satisfies `f`, or `nothing`."
findlast(itr) = findlast(identity, itr)
function findlast(f::Function, itr)
    for key in Iterators.reverse(keys(itr))
        f(itr[key]) && return key
    end
    return nothing
end

"Like `findfirst`, from the index `start` on."
findnext(itr, start) = findnext(identity, itr, start)
function findnext(f::Function, itr, start)
    start isa CartesianIndex && return cartesian_search(findnext, f, itr, start)
    for i in Int(start):lastindex(itr)
        f(itr[i]) && return i
    end
    return nothing
end

"Like `findlast`, from the index `start` back."
findprev(itr, start) = findprev(identity, itr, start)
function findprev(f::Function, itr, start)
    start isa CartesianIndex && return cartesian_search(findprev, f, itr, start)
    for i in Int(start):-1:firstindex(itr)
        f(itr[i]) && return i
    end
    return nothing
end

function cartesian_search(search, f, a, start)
    found = search(f, a, linear_index(size(a), start.I))
    return found === nothing ? nothing : CartesianIndices(a)[found]
end

"Every key whose element is true or satisfies `f`."
findall(itr) = findall(identity, itr)
function findall(f::Function, itr)
    found = Vector{eltype(keys(itr))}()
    for (key, x) in zip(keys(itr), values(itr))
        f(x) && push!(found, key)
    end
    return found
end

# NaN is the extreme in both directions, as it is for `maximum` and `minimum`.
exceeds(x, best) = isless(best, x)
undercuts(x, best) = unordered(x) || unordered(best) ? isless(best, x) : isless(x, best)
unordered(x) = x isa AbstractFloat && isnan(x)

# The winning `(f(x), label)` among `(label, x)` candidates. The earliest wins a tie.
function find_best(beats, f, candidates)
    score(candidate) = (f(candidate[2]), candidate[1])
    return fold(score, (best, next) -> beats(next[1], best[1]) ? next : best, NoInit(), candidates)
end

find_extreme(beats, f, v::AbstractVector, ::Colon) = find_best(beats, f, enumerate(v))
find_extreme(beats, f, itr, ::Colon) = find_best(beats, f, zip(keys(itr), values(itr)))
function find_extreme(beats, f, a, dims)
    found = map_blocks(keys(a), dims) do block
        find_best(beats, f, ((key, a[key]) for key in block))
    end
    return (map(first, found), map(last, found))
end

"The greatest element, or result of `f`, and its key."
findmax(itr; dims = :) = find_extreme(exceeds, identity, itr, dims)
findmax(f, itr; dims = :) = find_extreme(exceeds, f, itr, dims)

"The least element, or result of `f`, and its key."
findmin(itr; dims = :) = find_extreme(undercuts, identity, itr, dims)
findmin(f, itr; dims = :) = find_extreme(undercuts, f, itr, dims)

"The key of the greatest element; with `f`, the element for which `f` is greatest."
argmax(itr; dims = :) = find_extreme(exceeds, identity, itr, dims)[2]
argmax(f, itr) = find_best(exceeds, f, ((x, x) for x in itr))[2]

"The key of the least element; with `f`, the element for which `f` is least."
argmin(itr; dims = :) = find_extreme(undercuts, identity, itr, dims)[2]
argmin(f, itr) = find_best(undercuts, f, ((x, x) for x in itr))[2]

"For each element of `wanted`, its first index in `a`, or `nothing`."
function indexin(wanted, a::AbstractArray)
    K = eltype(keys(a))
    positions = Dict{eltype(a),K}()
    for (key, x) in zip(keys(a), a)
        get!(positions, x, key)
    end
    return Union{Nothing,K}[get(positions, x, nothing) for x in wanted]
end
