# Paths as text. Only `abspath`, `relpath` and `homedir` look beyond their arguments.

"Whether a path starts at the root."
isabspath(path::AbstractString) = startswith(path, '/')

"Whether a path's spelling shows that it names a directory."
isdirpath(path::AbstractString) = basename(path) in ("", ".", "..")

"The parts joined into one path. An absolute part discards those before it."
joinpath(first::AbstractString, others::AbstractString...) = joinpath((first, others...))

function joinpath(parts::Union{Tuple,AbstractVector})
    isempty(parts) && throw(AssertionError("collection of paths must be non-empty"))
    path = ""
    for part in parts
        separator = isempty(path) || endswith(path, '/') ? "" : "/"
        path = isabspath(part) ? String(part) : path * separator * part
    end
    return path
end

"A path's directory and its last name."
function splitdir(path::AbstractString)
    slash = findlast('/', path)
    slash === nothing && return "", String(path)
    directory = rstrip(byte_view(path, 1, slash), '/')
    name = byte_view(path, slash + 1, ncodeunits(path))
    return isempty(directory) ? "/" : String(directory), String(name)
end

"A path without its last name."
dirname(path::AbstractString) = splitdir(path)[1]

"The last name of a path."
basename(path::AbstractString) = splitdir(path)[2]

"A path without its extension, and the extension with its dot."
function splitext(path::AbstractString)
    name = basename(path)
    dot = findlast('.', name)
    (dot === nothing || dot == 1) && return String(path), ""
    return String(chopsuffix(path, name[dot:end])), name[dot:end]
end

"The names in a path, after \"/\" if it is absolute."
function splitpath(path::AbstractString)
    names = String[name for name in eachsplit(path, '/'; keepempty=false)]
    return isabspath(path) ? pushfirst!(names, "/") : isempty(names) ? [""] : names
end

"A path without repeated slashes, and with `.` and `..` resolved where they can be."
function normpath(first::AbstractString, others::AbstractString...)
    path = joinpath(first, others...)
    names = String[]
    for name in eachsplit(path, '/'; keepempty=false)
        if name == ".." && !isempty(names) && last(names) != ".."
            pop!(names)
        elseif name != "." && !(name == ".." && isabspath(path))
            push!(names, name)
        end
    end
    isempty(names) && return isabspath(path) ? "/" : "."
    trailing = isdirpath(path) && last(names) != ".." ? "/" : ""
    return (isabspath(path) ? "/" : "") * join(names, '/') * trailing
end

"The normalised path from the root."
function abspath(first::AbstractString, others::AbstractString...)
    path = joinpath(first, others...)
    return normpath(isabspath(path) ? path : joinpath(pwd(), path))
end

"The way to `path` from the directory `start`."
function relpath(path::AbstractString, start::AbstractString=".")
    to, from = splitpath(abspath(path)), splitpath(abspath(start))
    while !isempty(to) && !isempty(from) && first(to) == first(from)
        popfirst!(to)
        popfirst!(from)
    end
    names = append!(fill("..", length(from)), to)
    return isempty(names) ? "." : join(names, '/')
end

"The user's home directory."
homedir() = ENV["HOME"]

"A path with a leading `~` replaced by the home directory."
expanduser(path::AbstractString) =
    path == "~" || startswith(path, "~/") ? homedir() * chop(path; head=1, tail=0) : path
