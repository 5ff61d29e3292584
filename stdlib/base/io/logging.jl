# The messages of `@info`, `@warn` and `@error`, which go to standard error.

# How often each place has logged, for `maxlog`.
const LOG_COUNTS = Dict{String,Int}()

function value_lines(key::Symbol, @nospecialize(value))
    if key === :exception && value isa Tuple
        value = value[1]
    end
    text = value isa Exception ? sprint(showerror, value) :
           repr(PlainText(), value; context=:limit => true)
    lines = split(text, '\n')
    length(lines) == 1 && return ["  $key = $text"]
    return pushfirst!(["   $line" for line in lines], "  $key =")
end

# `place` is the file and line. `details` are pairs of a name and a value.
function log_message(level::String, source::Module, place::String, @nospecialize(message),
                     @nospecialize(details...))
    text = message isa Exception ? sprint(showerror, message) : string(message)
    lines = String[line for line in eachsplit(chomp(text::AbstractString), '\n')]
    for (key, value) in details
        if key === :maxlog
            (LOG_COUNTS[place] = get(LOG_COUNTS, place, 0) + 1) > value && return nothing
        else
            append!(lines, value_lines(key, value))
        end
    end
    lines[1] = "$level: $(lines[1])"
    level == "Info" || push!(lines, "@ $source $place")
    for (i, line) in enumerate(lines)
        border = length(lines) == 1 ? "[" : i == 1 ? "┌" : i == length(lines) ? "└" : "│"
        print(stderr, "$border $line\n")
    end
    return nothing
end
