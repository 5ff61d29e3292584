# The running program: its arguments, its environment, its exit and the clock.

function program_arguments()
    arguments = Ops.array_new(Vector{String}, Native.argument_count())
    i = 0
    while Ops.slt_int(i, Ops.arraylen(arguments))
        i = Ops.add_int(i, 1)
        Ops.arrayset(arguments, Native.program_argument(i), i)
    end
    return arguments
end

"The arguments that follow the script on the command line."
const ARGS = program_arguments()

"The script's path, as the command line gave it."
const PROGRAM_FILE = Native.program_file()

"Ends the program with a status. No `finally` block runs."
exit(status::Integer=0) = Native.exit(Int(status))

# `@main` adds a method for the function that it marks.
is_entry_point(_) = false

# What the command line calls at the end of a script that defines `main`.
function run_entry_point(main)
    is_entry_point(main) || return nothing
    status = main(ARGS)
    return status === nothing ? nothing : exit(Int32(status))
end

"Nanoseconds since some fixed moment, on a clock that never goes back."
time_ns() = Native.monotonic_nanoseconds()

"Seconds since the start of 1970."
time() = Native.unix_seconds()

# A long sleep is taken in slices, so that an interrupt or the time limit is seen soon.
const SLEEP_SLICE_SECONDS = 0.02

"Waits for `seconds`."
function sleep(seconds::Real)
    seconds >= 0 || throw(ArgumentError("cannot sleep for $seconds seconds"))
    flush(stdout)
    start = time_ns()
    while (left = Float64(seconds) - seconds_since(start)) > 0
        Native.sleep(min(left, SLEEP_SLICE_SECONDS))
    end
    return nothing
end

"Whether a REPL is running, or will be."
isinteractive() = Native.is_interactive()

# Each engine has its own copy of the variables, so that a script cannot change its host's.
struct EnvDict <: AbstractDict{String,String}
    variables::Dict{String,String}
end

function inherited_environment()
    words = split(Native.environment(), '\0')
    return EnvDict(Dict{String,String}(words[i] => words[i+1] for i in 1:2:length(words)-1))
end

"The environment variables, as a dictionary of strings."
const ENV = inherited_environment()

length(environment::EnvDict) = length(environment.variables)
iterate(environment::EnvDict, state...) = iterate(environment.variables, state...)
get(environment::EnvDict, name, default) = get(environment.variables, name, default)
get(f::Union{Function,Type}, environment::EnvDict, name) = get(f, environment.variables, name)
pop!(environment::EnvDict, name) = pop!(environment.variables, name)
pop!(environment::EnvDict, name, default) = pop!(environment.variables, name, default)
delete!(environment::EnvDict, name) = (delete!(environment.variables, name); environment)
copy(environment::EnvDict) = copy(environment.variables)

function setindex!(environment::EnvDict, value, name::AbstractString)
    environment.variables[name] = string(value)
    return environment
end

set_variable(name, value) = value === nothing ? delete!(ENV, name) : setindex!(ENV, value, name)

"Calls `f` with some environment variables set, or removed by the value `nothing`."
function withenv(f, settings::Pair...)
    previous = [name => get(ENV, name, nothing) for (name, _) in settings]
    foreach(setting -> set_variable(setting...), settings)
    try
        return f()
    finally
        foreach(setting -> set_variable(setting...), previous)
    end
end
