# Version numbers, ordered as semantic versioning orders them.

const VersionLabels = Tuple{Vararg{Union{UInt64,String}}}

"A version such as `v\"1.2.3-beta+7\"`."
struct VersionNumber
    major::UInt32
    minor::UInt32
    patch::UInt32
    prerelease::VersionLabels
    build::VersionLabels
end

VersionNumber(major::Integer, minor::Integer=0, patch::Integer=0) =
    VersionNumber(major, minor, patch, (), ())

# Splits `text` at `mark` into what precedes it and the labels that follow.
function split_labels(text::AbstractString, mark::Char)
    parts = split(text, mark; limit=2)
    length(parts) == 1 && return parts[1], ()
    labels = Any[something(tryparse(UInt64, label; base=10), String(label))
                 for label in split(parts[2], '.')]
    return parts[1], (labels...,)
end

function tryparse(::Type{VersionNumber}, text::AbstractString)
    release, build = split_labels(lstrip(strip(text), 'v'), '+')
    digits, prerelease = split_labels(release, '-')
    numbers = Any[tryparse(UInt32, part; base=10) for part in split(digits, '.')]
    length(numbers) <= 3 && !any(isnothing, numbers) || return nothing
    major, minor, patch = push!(numbers, 0, 0)
    return VersionNumber(major, minor, patch, prerelease, build)
end

function VersionNumber(text::AbstractString)
    version = tryparse(VersionNumber, text)
    return version === nothing ? throw(ArgumentError("invalid version string: $text")) : version
end

parse(::Type{VersionNumber}, text::AbstractString) = VersionNumber(text)
version_literal(text::String, flags::String="") = VersionNumber(text)

"The version of Julia of which this language is a subset."
const VERSION = VersionNumber(1, 12, 5)

# An empty label comes before numbers, and numbers before words.
label_rank(label) = label == "" ? 0 : label isa String ? 2 : 1

function compare_labels(a::Tuple, b::Tuple)
    for i in 1:min(length(a), length(b))
        order = cmp(label_rank(a[i]), label_rank(b[i]))
        order == 0 && (order = cmp(a[i], b[i]))
        order == 0 || return order
    end
    return cmp(length(a), length(b))
end

function isless(a::VersionNumber, b::VersionNumber)
    rank(v) = (v.major, v.minor, v.patch, isempty(v.prerelease))
    rank(a) == rank(b) || return rank(a) < rank(b)
    order = compare_labels(a.prerelease, b.prerelease)
    order == 0 || return order < 0
    # A bare `+` stands above every build.
    (a.build == ("",) || b.build == ("",)) && return a.build != ("",)
    return compare_labels(a.build, b.build) < 0
end

function print(io::IO, v::VersionNumber)
    print(io, v.major, ".", v.minor, ".", v.patch)
    isempty(v.prerelease) || print(io, "-", join(v.prerelease, '.'))
    isempty(v.build) || print(io, "+", join(v.build, '.'))
    return nothing
end

show(io::IO, v::VersionNumber) = print(io, "v\"", v, "\"")
