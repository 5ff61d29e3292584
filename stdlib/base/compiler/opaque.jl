# Opaque closures: code that is compiled by itself, and keeps to the methods that it was made with.

"""
`Core.OpaqueClosure(ir, captures...; isva=false, optimize=true)` verifies IRCode and compiles it.
The code gets the tuple of captures as `_1`. A call checks its arguments against the tuple type `A`,
and gives an `R`. Invalid code is an `ArgumentError`.
"""
mutable struct OpaqueClosure{A,R} <: Function
    const captures::Any
    const isva::Bool
end

function OpaqueClosure(ir::Compiler.IRCode, @nospecialize(captures...);
    isva::Bool=false, optimize::Bool=true, do_compile::Bool=true)
    return Native.opaque_from_ir(ir, OpaqueClosure, captures, isva, optimize)
end

# A few of these are passed by their bits, which allocates nothing.
const WordNumber = Union{Int64,UInt64,Float64}

@inline function (f::OpaqueClosure{A,R})(arguments::Vararg{Any,N}) where {A,R,N}
    if N <= 4 && typeof(arguments) === A && arguments isa Tuple{Vararg{WordNumber}} && is_word_result(R) && !f.isva
        bits = Native.opaque_call_numbers(f, word_at(arguments, 1), word_at(arguments, 2),
            word_at(arguments, 3), word_at(arguments, 4))
        return R === Bool ? bits != 0 : Ops.bitcast(R, bits)
    end
    return Native.opaque_call(f, arguments, f.isva)::R
end

@inline is_word_result(::Type{R}) where {R} = R === Int64 || R === Float64 || R === UInt64 || R === Bool
@inline word_at(numbers::Tuple, i::Int) = i <= nfields(numbers) ? Ops.bitcast(UInt64, getfield(numbers, i)) : UInt64(0)

# What `@opaque` calls. A type that is left open is `nothing`.
function opaque_function(f, taken, given)
    A = taken === nothing ? Native.opaque_arguments(typeof(f)) : taken
    T = OpaqueClosure{A,given === nothing ? Ops.return_type(f, A) : given}
    return Native.opaque_from_function(T, f)::T
end

deepcopy_internal(@nospecialize(f::OpaqueClosure), copies::IdDict) = f

function show(io::IO, @nospecialize(f::OpaqueClosure))
    A, R = Native.type_parameters(typeof(f))
    print(io, "(", join(Any["::" * Native.type_text(T) for T in Native.type_parameters(A)], ", "), ")->◌::", R)
end
print(io::IO, @nospecialize(f::OpaqueClosure)) = show(io, f)
show_plain(io::IO, @nospecialize(f::OpaqueClosure)) = show(io, f)

module Experimental

export @opaque

end
