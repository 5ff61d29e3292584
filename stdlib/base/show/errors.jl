# The messages of exceptions.

"Writes the message of an exception. Add methods to it for your own exceptions."
showerror(io::IO, @nospecialize(e)) = show(io, e)
showerror(io::IO, e, backtrace; options...) = showerror(io, e)

# What the command line reports for an exception that nothing caught.
error_text(@nospecialize(e)) = sprint(showerror, e)::String

showerror(io::IO, e::ErrorException) = print(io, e.msg)
showerror(io::IO, ::DivideError) = print(io, "DivideError: integer division error")
showerror(io::IO, ::StackOverflowError) = print(io, "StackOverflowError:")
showerror(io::IO, ::UndefRefError) = print(io, "UndefRefError: access to undefined reference")
showerror(io::IO, ::EOFError) = print(io, "EOFError: read end of file")
showerror(io::IO, e::KeyError) = print(io, "KeyError: key ", repr(e.key), " not found")
showerror(io::IO, e::Union{ArgumentError,AssertionError,OverflowError,DimensionMismatch}) =
    print(io, typeof(e), ": ", e.msg)
showerror(io::IO, e::UndefKeywordError) =
    print(io, "UndefKeywordError: keyword argument `", e.var, "` not assigned")
showerror(io::IO, e::SystemError) =
    print(io, "SystemError: ", e.prefix, ": ", Native.system_message(Int(e.errnum)))

function showerror(io::IO, e::DomainError)
    return print(io, "DomainError with ", e.val, ":\n", e.msg)
end

function showerror(io::IO, e::LoadError)
    print(io, "LoadError: ")
    showerror(io, e.error)
    return print(io, "\nin expression starting at ", e.file, ":", e.line)
end

function showerror(io::IO, e::InexactError)
    target = e.args[1]
    shown = target isa Type && nameof(target) === e.func ? e.args[2:end] : e.args
    return print(io, "InexactError: ", e.func, "(", join(shown, ", "), ")")
end

function showerror(io::IO, e::UndefVarError)
    print(io, "UndefVarError: `", e.var, "` not defined")
    scope = isdefined(e, :scope) ? e.scope : nothing
    scope isa Module && print(io, " in `", scope, "`")
    scope === :local && print(io, " in local scope")
    scope === :static_parameter && print(io, " in static parameter matching")
    return nothing
end

function showerror(io::IO, e::FieldError)
    name = Native.type_name(e.type)
    print(io, "FieldError: type ", name, " has no field `", e.field, "`")
    fields = fieldnames(e.type)
    isempty(fields) && return print(io, "; ", name, " has no fields at all.")
    return print(io, ", available fields: `", join(fields, "`, `"), "`")
end

index_text(index) = string(index)
index_text(::Colon) = ":"
index_text(index::AbstractString) = repr(index)

function showerror(io::IO, e::BoundsError)
    print(io, "BoundsError")
    isdefined(e, :a) || return nothing
    print(io, ": attempt to access ", summary(e.a))
    isdefined(e, :i) || return nothing
    indices = e.i isa Union{AbstractRange,AbstractString} ? (e.i,) : e.i
    return print(io, " at index [", join((index_text(i) for i in indices), ", "), "]")
end

function showerror(io::IO, e::StringIndexError)
    s = e.string
    before = thisind(s, e.index)
    nearby = ["[$i]=>$(repr(s[i]))" for i in (before, nextind(s, before)) if isvalid(s, i)]
    print(io, "StringIndexError: invalid index [", e.index, "], valid nearby ")
    return print(io, length(nearby) == 1 ? "index " : "indices ", join(nearby, ", "))
end

function showerror(io::IO, e::TypeError)
    if e.expected === Bool && e.func !== :typeassert && e.func !== Symbol("keyword argument")
        return print(io, "TypeError: non-boolean (", typeof(e.got), ") used in boolean context")
    end
    print(io, "TypeError: in ", e.func)
    context = string(e.context)
    isempty(context) || print(io, e.func === Symbol("keyword argument") ? " " : ", in ", context)
    got = e.got isa Type ? "Type{$(e.got)}" : "a value of type $(typeof(e.got))"
    return print(io, ", expected ", e.expected, ", got ", got)
end

argument_text(@nospecialize(x)) = x isa Type ? "::Type{$x}" : "::$(typeof(x))"

function showerror(io::IO, e::MethodError)
    f, arguments, keywords = e.f, Any[argument for argument in e.args], nothing
    if f === kwcall && length(arguments) >= 2
        keywords, f = popfirst!(arguments), popfirst!(arguments)
    end
    print(io, "MethodError: ")
    if f === convert && length(arguments) == 2 && arguments[1] isa Type
        return print(io, "Cannot `convert` an object of type ", typeof(arguments[2]),
                     " to an object of type ", arguments[1])
    end
    if !(f isa Union{Function,Type})
        return print(io, "objects of type ", typeof(f), " are not callable")
    end
    print(io, "no method matching ", f, "(")
    join(io, (argument_text(argument) for argument in arguments), ", ")
    if keywords isa NamedTuple
        print(io, "; ")
        join(io, ("$name$(argument_text(keywords[name]))" for name in keys(keywords)), ", ")
    end
    return print(io, ")")
end
