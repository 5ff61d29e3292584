# Regular expressions: matching, iteration and substitution. The engine is in `src/regex/`.

abstract type AbstractMatch end

# Each flag's bit is at its position here. The other bits are those of `option` in `mod.rs`.
const REGEX_FLAGS = "imsxa"
const MATCH_AT_END = 32
const MATCH_AT_START = 64
const MATCH_NOT_EMPTY = 128

"A regular expression in PCRE's syntax: `r\"a+\"i` or `Regex(\"a+\", \"i\")`."
struct Regex <: AbstractPattern
    pattern::String
    options::Int

    function Regex(pattern::AbstractString, flags::AbstractString="")
        regex = regex_literal(String(pattern), String(flags))
        Native.regex_names(regex.pattern, regex.options)
        return regex
    end
end

function regex_literal(pattern::String, flags::String)
    return Ops.new(Regex, pattern, isempty(flags) ? 0 : regex_options(flags))
end

function regex_options(flags::String)
    options = 0
    for flag in flags
        position = find_bytes(string(flag), REGEX_FLAGS, 1)
        position == 0 && throw(ArgumentError("unknown regex flag: $flag"))
        options |= 1 << (position - 1)
    end
    return options
end

regex_flags(regex::Regex) = join(REGEX_FLAGS[i] for i in 1:5 if isodd(regex.options >> (i - 1)))

# The name of each group, or an empty string.
group_names(regex::Regex) = split(Native.regex_names(regex.pattern, regex.options), ',')[2:end]

function group_number(regex::Regex, name::Union{AbstractString,Symbol})
    return isempty(string(name)) ? nothing : findfirst(==(string(name)), group_names(regex))
end

# Searches from byte `start`, giving 0 or how many groups `group_start` and `group_after` now hold.
function search(regex::Regex, s::Utf8String, start::Int, options::Int, captures::Bool)
    return Native.regex_search(regex.pattern, regex.options | options, storage(s),
                               storage_offset(s) + 1, ncodeunits(s), start, captures)
end

group_start(group::Int) = Native.regex_bound(2 * group)
group_after(group::Int) = Native.regex_bound(2 * group + 1)

function next_span(regex::Regex, s::AbstractString, start::Int)
    found = search(regex, as_utf8(s), start, 0, false) > 0
    return found ? (group_start(0), group_after(0)) : (0, 0)
end

"A match: its text `match`, its `offset`, and its groups' `captures` and `offsets`."
struct RegexMatch{S<:AbstractString} <: AbstractMatch
    match::SubString{S}
    captures::Vector{Union{Nothing,SubString{S}}}
    offset::Int
    offsets::Vector{Int}
    regex::Regex
end

function match_from(regex::Regex, s::Utf8String, start::Int, options::Int)
    groups = search(regex, s, start, options, true) - 1
    groups < 0 && return nothing
    captures = Vector{Union{Nothing,SubString{String}}}(undef, groups)
    offsets = Vector{Int}(undef, groups)
    for group in 1:groups
        offset = offsets[group] = group_start(group)
        captures[group] = offset == 0 ? nothing : byte_view(s, offset, group_after(group) - 1)
    end
    text = byte_view(s, group_start(0), group_after(0) - 1)
    return Ops.new(RegexMatch{String}, text, captures, group_start(0), offsets, regex)
end

"The first match of `regex` in `s` at or after `start`, or `nothing`."
function match(regex::Regex, s::AbstractString, start::Integer=1)
    1 <= start <= ncodeunits(s) + 1 || error("regex match error: bad offset value")
    return match_from(regex, as_utf8(s), Int(start), 0)
end

getindex(m::RegexMatch, group::Integer) = m.captures[group]

function getindex(m::RegexMatch, name::Union{AbstractString,Symbol})
    group = group_number(m.regex, name)
    return group === nothing ? error("no capture group named $name found in regex") : m[group]
end

haskey(m::RegexMatch, group::Integer) = 1 <= group <= length(m)
haskey(m::RegexMatch, name::Union{AbstractString,Symbol}) = group_number(m.regex, name) !== nothing
keys(m::RegexMatch) =
    [isempty(name) ? i : String(name) for (i, name) in pairs(group_names(m.regex))]
iterate(m::RegexMatch, group::Int=1) = group > length(m) ? nothing : (m[group], group + 1)
length(m::RegexMatch) = length(m.captures)
eltype(::Type{RegexMatch{S}}) where {S} = Union{Nothing,SubString{S}}
Dict(m::RegexMatch) = Dict(pairs(m))
NamedTuple(m::RegexMatch) = NamedTuple{Tuple(map(Symbol, keys(m)))}(Tuple(m.captures))

struct RegexMatchIterator{S<:AbstractString}
    regex::Regex
    string::S
    overlap::Bool
end

"The matches of `regex` in `s`, one at a time."
eachmatch(regex::Regex, s::AbstractString; overlap::Bool=false) =
    RegexMatchIterator(regex, String(s), overlap)

# The state is where to search, and whether the last match was an empty one there.
function iterate(matches::RegexMatchIterator, state::Tuple{Int,Bool}=(1, false))
    position, after_empty = state
    regex, s = matches.regex, matches.string
    m = match_from(regex, s, position, after_empty ? MATCH_AT_START | MATCH_NOT_EMPTY : 0)
    if m === nothing && after_empty && position <= ncodeunits(s)
        m = match_from(regex, s, nextind(s, position), 0)
    end
    m === nothing && return nothing
    isempty(m.match) && return m, (m.offset, true)
    return m, (matches.overlap ? nextind(s, m.offset) : m.offset + ncodeunits(m.match), false)
end

eltype(::Type{<:RegexMatchIterator}) = RegexMatch
IteratorSize(::Type{<:RegexMatchIterator}) = SizeUnknown()

function findnext(regex::Regex, s::AbstractString, start::Integer)
    1 <= start <= ncodeunits(s) + 1 || throw(BoundsError(s, start))
    first, after = next_span(regex, s, Int(start))
    return first == 0 ? nothing : span_range(s, first, after)
end

startswith(s::AbstractString, regex::Regex) = search(regex, as_utf8(s), 1, MATCH_AT_START, false) > 0
endswith(s::AbstractString, regex::Regex) = search(regex, as_utf8(s), 1, MATCH_AT_END, false) > 0
chopprefix(s::AbstractString, regex::Regex) =
    byte_view(s, startswith(s, regex) ? group_after(0) : 1, ncodeunits(s))
chopsuffix(s::AbstractString, regex::Regex) =
    byte_view(s, 1, endswith(s, regex) ? group_start(0) - 1 : ncodeunits(s))

# `part` as a piece of a pattern whose own flags are `shared`.
pattern_piece(part::TextPiece, shared::Int) =
    "\\Q" * replace(string(part), "\\E" => "\\\\E\\QE") * "\\E"
pattern_piece(part::Regex, shared::Int) =
    "(?$(regex_flags(Ops.new(Regex, "", part.options & ~shared))):$(part.pattern))"

function join_patterns(parts::Tuple)
    shared = reduce(&, [part.options for part in parts if part isa Regex])
    return Ops.new(Regex, join(pattern_piece(part, shared) for part in parts), shared)
end

*(a::Regex, b::Union{Regex,TextPiece}, others::Union{Regex,TextPiece}...) =
    join_patterns((a, b, others...))
*(a::TextPiece, b::Regex, others::Union{Regex,TextPiece}...) = join_patterns((a, b, others...))
^(regex::Regex, count::Integer) = Ops.new(Regex, "(?:$(regex.pattern)){$count}", regex.options)

"A replacement that may name the groups of a match, as `\\1` or `\\g<name>`: `s\"\\2 \\1\"`."
struct SubstitutionString{T<:AbstractString} <: AbstractString
    string::T
end

substitution_literal(text::String, flags::String="") = SubstitutionString(text)
ncodeunits(s::SubstitutionString) = ncodeunits(s.string)
codeunit(s::SubstitutionString, i::Integer) = codeunit(s.string, i)
isvalid(s::SubstitutionString, i::Integer) = isvalid(s.string, i)
iterate(s::SubstitutionString, i::Int) = iterate(s.string, i)

bad_replacement(template::String) = ErrorException("Bad replacement string: $template")

# Reads the group that is named from byte `i` on, giving its number and the position after it.
function group_reference(template::String, i::Int, regex::Regex)
    isdigit(template[i]) && return escape_digits(template, i, 10, 9)
    close = findnext('>', template, i)
    close !== nothing && template[i+1] == '<' || throw(bad_replacement(template))
    name = byte_view(template, i + 2, close - 1)
    group = something(tryparse(Int, name), group_number(regex, name), -1)
    group < 0 && throw(bad_replacement("Group $name not found in regex $regex"))
    return group, close + 1
end

function print_replacement(io::IO, replacement::SubstitutionString, pattern, s, start::Int,
                           after::Int)
    template = String(replacement.string)
    regex = pattern isa Regex ? pattern : regex_literal("", "")
    groups = pattern isa Regex ? search(regex, s, start, MATCH_AT_START, true) : 1
    i = 1
    while (escape = find_bytes("\\", template, i)) != 0
        write(io, byte_view(template, i, escape - 1))
        escape < ncodeunits(template) || throw(bad_replacement(template))
        if !isdigit(template[escape+1]) && template[escape+1] != 'g'
            i = write_unescaped(io, template, escape + 1)
            continue
        end
        group, i = group_reference(template, escape + 1, regex)
        group < groups || throw(bad_replacement(template))
        from, to = group == 0 ? (start, after) : (group_start(group), group_after(group))
        from == 0 || write(io, byte_view(s, from, to - 1))
    end
    return print(io, byte_view(template, i, ncodeunits(template)))
end

show(io::IO, s::SubstitutionString) = (print(io, 's'); print_raw_quoted(io, s.string))

function show(io::IO, regex::Regex)
    print(io, 'r')
    print_raw_quoted(io, regex.pattern)
    return print(io, regex_flags(regex))
end

function show(io::IO, m::RegexMatch)
    print(io, "RegexMatch(", repr(m.match))
    for (key, capture) in zip(keys(m), m.captures)
        print(io, ", ", key, "=", repr(capture))
    end
    return print(io, ")")
end
