# The methods of a function, as values.

"One method of a function, with its `name`, `module`, `file`, `line` and signature `sig`."
struct Method
    name::Symbol
    var"module"::Module
    file::Symbol
    line::Int32
    sig::Type
    nargs::Int32
    isva::Bool
    heading::String
end

struct MethodList <: AbstractVector{Method}
    ms::Vector{Method}
    callee::Any
end

size(list::MethodList) = size(list.ms)
getindex(list::MethodList, i::Int) = list.ms[i]

call_signature(@nospecialize(f), @nospecialize(types::Type{<:Tuple})) =
    Tuple{dispatch_type(f),Native.type_parameters(types)...}
call_signature(@nospecialize(f), @nospecialize(types)) = Tuple{dispatch_type(f),types...}

"The methods of `f`, or those that a call with arguments of the given types may reach."
methods(@nospecialize(f)) = methods_within(f, Tuple)

function methods(@nospecialize(f), @nospecialize(types))
    call = call_signature(f, types)
    list = methods_within(f, call)
    covering = findfirst(method -> call <: method.sig, list.ms)
    covering === nothing && return list
    chosen = list.ms[covering]
    filter!(method -> method === chosen || !(chosen.sig <: method.sig), list.ms)
    return list
end

function methods_within(@nospecialize(f), @nospecialize(call))
    found = Method[]
    for fields in Native.list_methods(dispatch_type(f), call)::Vector{Any}
        push!(found, Method(fields...))
    end
    return MethodList(found, f)
end

"The method that a call of `f` with arguments of the given types runs."
function which(@nospecialize(f), @nospecialize(types))
    call = call_signature(f, types)
    covering = filter(method -> call <: method.sig, methods_within(f, call).ms)
    if isempty(covering) || length(covering) > 1 && !Native.has_method(call)
        arguments = join(Any["::$T" for T in Native.type_parameters(call)[2:end]], ", ")
        error(isempty(covering) ? "no method matching " : "the call is ambiguous: ", f, "(", arguments, ")")
    end
    return covering[1]
end

# What `@which` calls.
which_for(@nospecialize(f), @nospecialize(arguments...); keywords...) =
    which(f, Any[dispatch_type(argument) for argument in arguments])

show(io::IO, method::Method) = show_method(io, method, " @ $(method.module) ")
show(io::IO, ::PlainText, method::Method) = show_method(io, method, "\n     @ $(method.module) ")

show_method(io::IO, method::Method, separator::String) =
    print(io, method.heading, separator, method.file, ":", method.line)

method_count_text(count::Int) = string(count, count == 1 ? " method" : " methods")

function callee_description(@nospecialize(f))
    f isa Type && return "type constructor"
    f isa Function || return "callable object"
    Native.is_closure(typeof(f)) && return "anonymous function \"$(nameof(f))\""
    return "generic function \"$(nameof(f))\" from $(parentmodule(f))"
end

function show(io::IO, list::MethodList)
    count = length(list)
    print(io, "# ", method_count_text(count), " for ", callee_description(list.callee))
    count > 0 && print(io, ":")
    width = ndigits(count) + 3
    for (number, method) in enumerate(list.ms)
        print(io, "\n", lpad("[$number]", width), " ")
        show_method(io, method, "\n" * " "^(width + 1) * "@ ")
    end
    return nothing
end
show(io::IO, ::PlainText, list::MethodList) = show(io, list)

function show_plain(io::IO, @nospecialize(f::Function))
    Native.is_closure(typeof(f)) || isempty(fieldnames(typeof(f))) || return show(io, f)
    count = Native.method_count(typeof(f))
    return print(io, nameof(f), " (generic function with ", method_count_text(count), ")")
end
