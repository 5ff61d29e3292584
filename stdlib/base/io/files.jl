# The file system: asking about files, making and removing them, and temporary ones.

struct IOError <: Exception
    msg::String
    code::Int32
end

showerror(io::IO, e::IOError) = print(io, "IOError: ", e.msg)

const NO_SUCH_FILE = -2

function check_file_status(status::Int, action::String, path::AbstractString)
    status >= 0 && return status
    reason = lowercasefirst(Native.system_message(-status))
    throw(IOError("$action($(repr(path))): $reason", status))
end

# A native that gives text reports a failure as a zero byte and the error number.
function check_file_text(text::String, action::String, path::AbstractString)
    startswith(text, '\0') && check_file_status(-parse(Int, text[2:end]), action, path)
    return text
end

# The kind of a file, in the top bits of its mode.
const KIND_DIRECTORY = 4
const KIND_FILE = 8
const KIND_LINK = 10

file_kind(parts::Tuple, follow_links::Bool) = Native.file_mode(joinpath(parts), follow_links) >> 12

"Whether anything exists at a path."
ispath(parts::AbstractString...) = file_kind(parts, true) != 0

"Whether a path names an ordinary file."
isfile(parts::AbstractString...) = file_kind(parts, true) == KIND_FILE

"Whether a path names a directory."
isdir(parts::AbstractString...) = file_kind(parts, true) == KIND_DIRECTORY

"Whether a path names a symbolic link."
islink(parts::AbstractString...) = file_kind(parts, false) == KIND_LINK

"The size of a file in bytes, or 0 if there is none."
filesize(parts::AbstractString...) = Native.file_size(joinpath(parts))

"When a file was last changed, in seconds since 1970."
mtime(parts::AbstractString...) = Native.file_time(joinpath(parts))

"The current directory."
pwd() = check_file_text(Native.current_directory(), "pwd", "")

"The absolute path of a file, with every link followed."
realpath(path::AbstractString) = check_file_text(Native.real_path(String(path)), "realpath", path)

"Changes the current directory, or changes it for as long as `f` runs."
function cd(path::AbstractString=homedir())
    check_file_status(Native.change_directory(String(path)), "cd", path)
    return nothing
end

function cd(f::Function, path::AbstractString=homedir())
    previous = pwd()
    cd(path)
    try
        return f()
    finally
        cd(previous)
    end
end

"The names in a directory, or with `join` their paths."
function readdir(path::AbstractString=pwd(); join::Bool=false, sort::Bool=true)
    listing = check_file_text(Native.list_directory(String(path)), "readdir", path)
    names = String[join ? joinpath(path, name) : name
                   for name in eachsplit(listing, '/'; keepempty=false)]
    return sort ? sort!(names) : names
end

"Each directory at or under `root`, as its path and the names of its directories and its files."
function walkdir(root::AbstractString=pwd(); topdown::Bool=true, follow_symlinks::Bool=false)
    names = readdir(root)
    descends(name) = isdir(root, name) && (follow_symlinks || !islink(root, name))
    entry = (String(root), filter(descends, names), filter(!descends, names))
    entries = typeof(entry)[]
    for name in entry[2]
        append!(entries, walkdir(joinpath(root, name); topdown, follow_symlinks))
    end
    return topdown ? pushfirst!(entries, entry) : push!(entries, entry)
end

"Makes a directory, and gives its path."
function mkdir(path::AbstractString; mode::Integer=0o777)
    check_file_status(Native.make_directory(String(path), Int(mode)), "mkdir", path)
    return path
end

"Makes a directory and any that are missing above it, and gives its path."
function mkpath(path::AbstractString; mode::Integer=0o777)
    directory = isdirpath(path) ? dirname(path) : String(path)
    isempty(directory) || isdir(directory) || mkpath(dirname(directory); mode)
    isempty(directory) || isdir(directory) || mkdir(directory; mode)
    return directory
end

"Makes an empty file, or marks an existing one as changed now."
touch(path::AbstractString) =
    (check_file_status(Native.touch_file(String(path)), "open", path); path)

"Removes a file or an empty directory; with `recursive`, any directory. `force` allows absence."
function rm(path::AbstractString; force::Bool=false, recursive::Bool=false)
    if file_kind((path,), false) == KIND_DIRECTORY
        recursive && foreach(inner -> rm(inner; force, recursive), readdir(path; join=true))
        check_file_status(Native.remove_directory(String(path)), "rm", path)
    else
        status = Native.remove_file(String(path))
        force && status == NO_SUCH_FILE || check_file_status(status, "unlink", path)
    end
    return nothing
end

function clear_destination(from::AbstractString, to::AbstractString, force::Bool, action::String)
    ispath(to) || return nothing
    force || throw(ArgumentError(
        "'$to' exists. `force=true` is required to remove '$to' before $action."))
    realpath(from) == realpath(to) &&
        throw(ArgumentError("'src' and 'dst' refer to the same file/dir. This is not supported."))
    return rm(to; recursive=true)
end

"Copies a file or directory. `force` lets it replace what is at `to`."
function cp(from::AbstractString, to::AbstractString; force::Bool=false)
    clear_destination(from, to, force, "copying")
    if isdir(from)
        names = readdir(from)
        mkdir(to)
        foreach(name -> cp(joinpath(from, name), joinpath(to, name)), names)
    else
        check_file_status(Native.copy_file(String(from), String(to)), "open", from)
    end
    return to
end

"Moves a file or directory. `force` lets it replace what is at `to`."
function mv(from::AbstractString, to::AbstractString; force::Bool=false)
    clear_destination(from, to, force, "moving")
    # A rename cannot cross from one file system to another.
    if Native.rename_file(String(from), String(to)) < 0
        cp(from, to)
        rm(from; recursive=true)
    end
    return to
end

"The directory for temporary files."
tempdir() = get(ENV, "TMPDIR", "/tmp")

function temporary_path(parent::AbstractString, prefix::AbstractString, suffix::AbstractString,
                        cleanup::Bool)
    isdir(parent) || throw(ArgumentError("$(repr(parent)) is not a directory"))
    name = Native.unsigned_text(Native.unguessable_bits(), LARGEST_BASE, 11)
    path = joinpath(parent, prefix * name * suffix)
    cleanup && Native.delete_at_end(abspath(path))
    return path
end

"An unused path for a temporary file, which is removed at the end unless `cleanup` is false."
tempname(parent::AbstractString=tempdir(); cleanup::Bool=true, suffix::AbstractString="") =
    temporary_path(parent, "jl_", suffix, cleanup)

"Makes a temporary directory. `mktempdir(f)` gives it to `f`, and then removes it."
mktempdir(parent::AbstractString=tempdir(); prefix::AbstractString="jl_", cleanup::Bool=true) =
    mkdir(temporary_path(parent, prefix, "", cleanup); mode=0o700)

function mktempdir(f::Function, parent::AbstractString=tempdir(); prefix::AbstractString="jl_")
    path = mktempdir(parent; prefix, cleanup=false)
    try
        return f(path)
    finally
        rm(path; force=true, recursive=true)
    end
end

"Opens a temporary file, giving its path and stream. `mktemp(f)` lends both to `f`."
function mktemp(parent::AbstractString=tempdir(); cleanup::Bool=true)
    path = tempname(parent; cleanup)
    return path, open(path, "w+")
end

function mktemp(f::Function, parent::AbstractString=tempdir())
    path, io = mktemp(parent; cleanup=false)
    try
        return f(path, io)
    finally
        close(io)
        rm(path; force=true)
    end
end
