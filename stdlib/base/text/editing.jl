# Cutting strings up: stripping, splitting and replacing.

"`s` without its leading white space, or the leading characters that match."
function lstrip(predicate, s::AbstractString)
    start = 1
    for c in s
        predicate(c) || break
        start = nextind(s, start)
    end
    return byte_view(s, start, ncodeunits(s))
end

"`s` without its trailing white space, or the trailing characters that match."
function rstrip(predicate, s::AbstractString)
    i = lastindex(s)
    while i >= 1 && predicate(s[i])
        i = prevind(s, i)
    end
    return SubString(s, 1, i)
end

"`s` without white space, or the characters that match, at either end."
strip(predicate, s::AbstractString) = lstrip(predicate, rstrip(predicate, s))

const Chars = Union{AbstractChar,CharCollection}

lstrip(s::AbstractString) = lstrip(isspace, s)
rstrip(s::AbstractString) = rstrip(isspace, s)
strip(s::AbstractString) = strip(isspace, s)
lstrip(s::AbstractString, chars::Chars) = lstrip(as_predicate(chars), s)
rstrip(s::AbstractString, chars::Chars) = rstrip(as_predicate(chars), s)
strip(s::AbstractString, chars::Chars) = strip(as_predicate(chars), s)
lstrip(::AbstractString, ::AbstractString) = throw(two_strings_error())
rstrip(::AbstractString, ::AbstractString) = throw(two_strings_error())
strip(::AbstractString, ::AbstractString) = throw(two_strings_error())

two_strings_error() = ArgumentError(
    "Both arguments are strings. The second argument should be a `Char` or collection of `Char`s")

"`s` without one line ending at its end."
function chomp(s::AbstractString)
    ending = !endswith(s, '\n') ? 0 : endswith(s, "\r\n") ? 2 : 1
    return byte_view(s, 1, ncodeunits(s) - ending)
end

"`s` without its first `head` and last `tail` characters."
function chop(s::AbstractString; head::Integer=0, tail::Integer=1)
    isempty(s) && return SubString(s)
    return SubString(s, nextind(s, 1, head), prevind(s, lastindex(s), tail))
end

"`s` without `prefix`, if it begins so."
chopprefix(s::AbstractString, prefix::AbstractString) =
    byte_view(s, startswith(s, prefix) ? ncodeunits(prefix) + 1 : 1, ncodeunits(s))

"`s` without `suffix`, if it ends so."
chopsuffix(s::AbstractString, suffix::AbstractString) =
    byte_view(s, 1, ncodeunits(s) - (endswith(s, suffix) ? ncodeunits(suffix) : 0))

struct SplitIterator{S<:AbstractString,F}
    str::S
    splitter::F
    limit::Int
    keepempty::Bool
end

"The parts that `split` gives, one at a time."
eachsplit(s::AbstractString, delimiter; limit::Integer=0, keepempty::Bool=true) =
    SplitIterator(s, delimiter, Int(limit), keepempty)
eachsplit(s::AbstractString; limit::Integer=0, keepempty::Bool=false) =
    SplitIterator(s, isspace, Int(limit), keepempty)

substring_type(::Type{S}) where {S<:AbstractString} = S <: SubString ? S : SubString{S}
eltype(::Type{<:SplitIterator{S}}) where {S} = substring_type(S)
IteratorSize(::Type{<:SplitIterator}) = SizeUnknown()

# The next delimiter. An empty one counts only between two characters of the part.
function next_delimiter(pattern, s::AbstractString, position::Int)
    start, after = next_span(pattern, s, position)
    if start == after == position && position <= ncodeunits(s)
        start, after = next_span(pattern, s, nextind(s, position))
    end
    return start > ncodeunits(s) ? (0, 0) : (start, after)
end

# The state is where the next part starts, and how many parts have been given.
function iterate(parts::SplitIterator, state::Tuple{Int,Int}=(1, 0))
    position, given = state
    s = parts.str
    while position <= ncodeunits(s) + 1
        start, after = given + 1 == parts.limit ? (0, 0) :
                       next_delimiter(parts.splitter, s, position)
        if start == 0
            start, after = ncodeunits(s) + 1, ncodeunits(s) + 2
        end
        if parts.keepempty || position < start
            return byte_view(s, position, start - 1), (after, given + 1)
        end
        position = after
    end
    return nothing
end

function collect_parts(parts::SplitIterator)
    found = Vector{eltype(parts)}(undef, 0)
    for part in parts
        push!(found, part)
    end
    return found
end

"The parts of `s` between delimiters, or between runs of white space: at most `limit` of them."
split(s::AbstractString, delimiter; limit::Integer=0, keepempty::Bool=true) =
    collect_parts(SplitIterator(s, delimiter, Int(limit), keepempty))
split(s::AbstractString; limit::Integer=0, keepempty::Bool=false) =
    collect_parts(SplitIterator(s, isspace, Int(limit), keepempty))

# The last delimiter within the first `stop` bytes, in the form of `next_span`.
function previous_span(pattern, s::AbstractString, stop::Int)
    i = findprev(c -> as_predicate(pattern)(c), s, thisind(s, stop))
    return i === nothing ? (0, 0) : (i, nextind(s, i))
end

function previous_span(needle::AbstractString, s::AbstractString, stop::Int)
    i = thisind(s, stop)
    isempty(needle) && return i > 1 ? (i, i) : (0, 0)
    found = findprev(needle, s, i)
    return found === nothing ? (0, 0) : (first(found), first(found) + ncodeunits(needle))
end

"Like `split`, but working from the end, which matters with a `limit`."
function rsplit(s::AbstractString, delimiter; limit::Integer=0, keepempty::Bool=true)
    parts = Vector{substring_type(typeof(s))}(undef, 0)
    stop = ncodeunits(s)
    while true
        start, after = length(parts) + 1 == limit ? (0, 0) : previous_span(delimiter, s, stop)
        from = max(after, 1)
        (keepempty || from <= stop) && push!(parts, byte_view(s, from, stop))
        start == 0 && return reverse!(parts)
        stop = start - 1
    end
end

rsplit(s::AbstractString; limit::Integer=0, keepempty::Bool=false) =
    rsplit(s, isspace; limit, keepempty)

# Prints what stands in for the match of `pattern` from byte `start` up to byte `after`.
print_replacement(io::IO, replacement, pattern, s, start::Int, after::Int) = print(io, replacement)

function print_replacement(io::IO, f::Function, pattern, s, start::Int, after::Int)
    matches_text = pattern isa Union{AbstractString,AbstractPattern}
    return print(io, f(matches_text ? byte_view(s, start, after - 1) : s[start]))
end

# The position of the span that starts first, or 0 if all are used up.
function earliest_span(spans::Vector{Tuple{Int,Int}})
    best = 0
    for k in 1:length(spans)
        start = spans[k][1]
        if start != 0 && (best == 0 || start < spans[best][1])
            best = k
        end
    end
    return best
end

function print_replaced(io::IO, s::Utf8String, rules, limit::Int)
    limit < 0 && throw(DomainError(limit, "`count` must be non-negative."))
    spans = Tuple{Int,Int}[next_span(rule.first, s, 1) for rule in rules]
    copied = 1
    for _ in 1:limit
        best = earliest_span(spans)
        best == 0 && break
        start, after = spans[best]
        write(io, byte_view(s, copied, start - 1))
        print_replacement(io, rules[best].second, rules[best].first, s, start, after)
        copied = after
        start > ncodeunits(s) && break
        resume = start == after ? nextind(s, start) : after
        for k in 1:length(spans)
            0 < spans[k][1] < resume && (spans[k] = next_span(rules[k].first, s, resume))
        end
    end
    write(io, byte_view(s, copied, ncodeunits(s)))
    return io
end

replace(s::AbstractString, rules::Pair...; count::Integer=typemax(Int)) =
    take_string!(print_replaced(IOBuffer(), as_utf8(s), rules, Int(count)))
replace(io::IO, s::AbstractString, rules::Pair...; count::Integer=typemax(Int)) =
    print_replaced(io, as_utf8(s), rules, Int(count))
