# Searching in strings. A pattern is a character, a string, a collection of characters, a
# predicate or a `Regex`; `next_span` hides which from `split`, `replace` and `count`.

const CharCollection =
    Union{Tuple{Vararg{AbstractChar}},AbstractVector{<:AbstractChar},AbstractSet{<:AbstractChar}}

abstract type AbstractPattern end

function check_search_start(s::AbstractString, i::Int)
    1 <= i <= ncodeunits(s) + 1 || throw(BoundsError(s, i))
    i > ncodeunits(s) || isvalid(s, i) || throw(StringIndexError(s, i))
    return nothing
end

function findnext(predicate::Function, s::AbstractString, start::Integer)
    i = Int(start)
    check_search_start(s, i)
    while true
        next = iterate(s, i)
        next === nothing && return nothing
        predicate(next[1]) && return i
        i = next[2]
    end
end

function findprev(predicate::Function, s::AbstractString, start::Integer)
    i = Int(start)
    0 <= i <= ncodeunits(s) + 1 || throw(BoundsError(s, i))
    i > ncodeunits(s) && return nothing
    while i >= 1
        predicate(s[i]) && return i
        i = prevind(s, i)
    end
    return nothing
end

# The first byte at or after `start` where `needle` occurs, or 0.
function find_bytes(needle::String, s::Utf8String, start::Int)
    offset = storage_offset(s)
    found = Native.find_bytes(storage(s), offset + start, offset + ncodeunits(s), needle)
    return found == 0 ? 0 : found - offset
end

find_bytes(needle::String, s::AbstractString, start::Int) = find_bytes(needle, String(s), start)

function findnext(needle::AbstractString, s::AbstractString, start::Integer)
    1 <= start <= ncodeunits(s) + 1 || throw(BoundsError(s, start))
    i = find_bytes(String(needle), s, Int(start))
    return i == 0 ? nothing : i:i+lastindex(needle)-1
end

function findprev(needle::AbstractString, s::AbstractString, stop::Integer)
    stop < 0 && throw(BoundsError(s, stop))
    isempty(needle) && return max(Int(stop), 1):Int(stop)-1
    text = as_utf8(s)
    offset = storage_offset(text)
    last_byte = stop >= ncodeunits(text) ? ncodeunits(text) : nextind(text, stop) - 1
    found = Native.find_last_bytes(storage(text), offset + 1, offset + last_byte, String(needle))
    return found == 0 ? nothing : found-offset:found-offset+lastindex(needle)-1
end

findnext(c::AbstractChar, s::AbstractString, start::Integer) = findnext(==(c), s, start)
findprev(c::AbstractChar, s::AbstractString, start::Integer) = findprev(==(c), s, start)
findfirst(predicate::Function, s::AbstractString) = findnext(predicate, s, 1)
findfirst(pattern::Union{TextPiece,AbstractPattern}, s::AbstractString) = findnext(pattern, s, 1)
findlast(predicate::Function, s::AbstractString) = findprev(predicate, s, lastindex(s))
findlast(pattern::TextPiece, s::AbstractString) = findprev(pattern, s, lastindex(s))

as_predicate(c::AbstractChar) = ==(c)
as_predicate(chars::CharCollection) = c -> c in chars
as_predicate(predicate) = predicate

# The first match at or after `start`, as its first byte and the byte after it; (0, 0) for none.
function next_span(pattern, s::AbstractString, start::Int)
    predicate = as_predicate(pattern)
    i = start
    while true
        next = iterate(s, i)
        next === nothing && return 0, 0
        predicate(next[1]) && return i, next[2]
        i = next[2]
    end
end

function next_span(needle::AbstractString, s::AbstractString, start::Int)
    i = find_bytes(String(needle), s, start)
    return i == 0 ? (0, 0) : (i, i + ncodeunits(needle))
end

# Calls `f(start, after)` for each match.
function foreach_span(f, pattern, s::AbstractString, overlap::Bool)
    position = 1
    while true
        start, after = next_span(pattern, s, position)
        start == 0 && return nothing
        f(start, after)
        start > ncodeunits(s) && return nothing
        position = overlap || start == after ? nextind(s, start) : after
    end
end

span_range(s::AbstractString, start::Int, after::Int) =
    start:(start == after ? start - 1 : prevind(s, after))

function findall(pattern::Union{AbstractString,AbstractPattern}, s::AbstractString;
                 overlap::Bool=false)
    ranges = UnitRange{Int}[]
    foreach_span((i, after) -> push!(ranges, span_range(s, i, after)), pattern, s, overlap)
    return ranges
end

findall(predicate::Function, s::AbstractString) = Int[i for i in keys(s) if predicate(s[i])]
findall(c::AbstractChar, s::AbstractString) = findall(==(c), s)

function count(pattern::Union{TextPiece,AbstractPattern}, s::AbstractString; overlap::Bool=false)
    total = Ref(0)
    foreach_span((_, _) -> total[] += 1, pattern, s, overlap)
    return total[]
end

"Whether `needle`, a character, string or `Regex`, occurs in `s`."
occursin(needle::Union{TextPiece,AbstractPattern}, s::AbstractString) =
    next_span(needle, s, 1)[1] != 0
occursin(s) = Fix2(occursin, s)

"`occursin` with the string first."
contains(s::AbstractString, needle) = occursin(needle, s)
contains(needle) = Fix2(contains, needle)

in(::AbstractString, ::AbstractString) =
    error("use occursin(needle, haystack) for string containment")

"Whether `s` begins with a string, a `Regex` or one of some characters."
function startswith(s::AbstractString, prefix::AbstractString)
    text, size = as_utf8(s), ncodeunits(prefix)
    size <= ncodeunits(text) && byte_view(text, 1, size) == prefix || return false
    return size == ncodeunits(text) || isvalid(text, size + 1)
end

"Whether `s` ends with a string, a `Regex` or one of some characters."
function endswith(s::AbstractString, suffix::AbstractString)
    text = as_utf8(s)
    start = ncodeunits(text) - ncodeunits(suffix) + 1
    start >= 1 && byte_view(text, start, ncodeunits(text)) == suffix || return false
    return isempty(suffix) || isvalid(text, start)
end

startswith(s::AbstractString, chars::Union{AbstractChar,CharCollection}) =
    !isempty(s) && first(s) in chars
endswith(s::AbstractString, chars::Union{AbstractChar,CharCollection}) =
    !isempty(s) && last(s) in chars
startswith(prefix) = Fix2(startswith, prefix)
endswith(suffix) = Fix2(endswith, suffix)
