# A function's IRCode as a value, and the views of its code at each stage.

module Compiler

"""
A function in SSA form. It comes from `Base.code_ircode` or `parse(IRCode, text)`, prints as text
that reads back, and runs through `Core.OpaqueClosure`. `ir.argtypes` holds the types of `_1`, `_2`
and so on, and may be changed. `using IREditing` brings the other edits.
"""
mutable struct IRCode
    const argtypes::Vector{Any}
end

"Throws an `ArgumentError` that names the first rule that the code breaks."
verify_ir(ir::IRCode) = Native.ir_check(ir)

"A copy of the code without unreachable blocks, whose statements are numbered in order."
compact!(ir::IRCode) = Native.ir_compact(ir)::IRCode

"The type that inference finds for the result of a call of `f` with arguments of the tuple type."
return_type(@nospecialize(f), @nospecialize(types::Type{<:Tuple})) = infer_return_type(f, types)

refuse_editing(what::String) = Native.refuse("editing IRCode through $what")

function Base.getproperty(ir::IRCode, name::Symbol)
    name in (:stmts, :cfg, :new_nodes, :meta, :sptypes, :debuginfo) && refuse_editing("`ir.$name`")
    return getfield(ir, name)
end

Base.parse(::Type{IRCode}, text::AbstractString) = Native.ir_parse(IRCode, String(text))::IRCode
Base.copy(ir::IRCode) = Native.ir_copy(ir)::IRCode
Base.deepcopy_internal(ir::IRCode, copies::IdDict) = get!(() -> copy(ir), copies, ir)::IRCode
Base.show(io::IO, ir::IRCode) = print(io, chomp(Native.ir_text(ir)))

end

module InteractiveUtils

export code_llvm, code_native, code_warntype, subtypes, supertypes, versioninfo

end

# What the `@code_` macros call.
function callee_and_types(@nospecialize(f), @nospecialize(arguments...); keywords...)
    types = Any[dispatch_type(argument) for argument in arguments]
    isempty(keywords) && return (f, types)
    return (kwcall, pushfirst!(types, typeof(values(keywords)), dispatch_type(f)))
end

sole_result(::Nothing) = nothing
sole_result(found::Vector) = length(found) == 1 ? found[1] : found

"The untyped IRCode of each method that a call of `f` with arguments of the given types may reach."
function code_lowered(@nospecialize(f), @nospecialize(types=Tuple); generated=true, debuginfo=:default)
    found = Native.ir_of_methods(Compiler.IRCode, call_signature(f, types))::Vector{Any}
    return Compiler.IRCode[ir for ir in found]
end

standard_passes() = String[name for name in split(Native.ir_standard_passes())]

# Julia's names for the passes that have a counterpart here.
const JULIA_PASSES = ("CC: CONVERT" => "inference", "CC: SLOT2REG" => "mem2reg",
    "CC: COMPACT_1" => "mem2reg", "CC: INLINING" => "inlining", "CC: COMPACT_2" => "folding",
    "CC: SROA" => "escapes", "CC: ADCE" => "dead_code", "CC: COMPACT_3" => "dead_code")

passes_until(::Nothing) = standard_passes()
passes_until(count::Integer) = first(standard_passes(), count)

function passes_until(last::Union{AbstractString,Symbol})
    name, passes = String(last), standard_passes()
    for (theirs, ours) in JULIA_PASSES
        name == theirs && (name = ours)
    end
    count = findfirst(==(name), passes)
    count === nothing && throw(ArgumentError("there is no pass $(repr(name)) among $(join(passes, ", "))"))
    return passes[1:count]
end

"""
For each method that a call of `f` with arguments of the given types may reach, its optimised IRCode
and the type of its result, as a pair. `optimize_until` is the name of the last pass to run, such as
`"inference"` or `"inlining"`, or the number of passes.
"""
function code_ircode(@nospecialize(f), @nospecialize(types=Tuple); optimize_until=nothing)
    passes, found = passes_until(optimize_until), Any[]
    for lowered in Native.ir_of_methods(Compiler.IRCode, call_signature(f, types))::Vector{Any}
        ir = Native.ir_transform(lowered, passes)::Compiler.IRCode
        push!(found, ir => Native.ir_return_type(ir))
    end
    return found
end

"As `Base.code_ircode`. With `optimize=false`, the code is as inference leaves it."
code_typed(@nospecialize(f), @nospecialize(types=Tuple); optimize::Bool=true, debuginfo=:default) =
    code_ircode(f, types; optimize_until=optimize ? nothing : "inference")

"The inferred type of the result of each method that such a call may reach."
return_types(@nospecialize(f), @nospecialize(types=Tuple)) =
    Any[found.second for found in code_typed(f, types; optimize=false)]

"The type that inference finds for the result of a call of `f` with arguments of the given types."
infer_return_type(@nospecialize(f), @nospecialize(types=Tuple)) = Union{return_types(f, types)...}

"""
Prints the inferred IRCode of a call of `f` with arguments of the given types. On a terminal, types
that are not concrete are red, and small unions yellow.
"""
function code_warntype(io::IO, @nospecialize(f), @nospecialize(types=Tuple); optimize::Bool=false, debuginfo=:default)
    for found in code_typed(f, types; optimize)
        print(io, Native.ir_warning_text(found.first, get(io, :color, false) === true))
    end
    return nothing
end
code_warntype(@nospecialize(f), @nospecialize(types=Tuple); options...) = code_warntype(stdout, f, types; options...)

"""
Prints the machine code of a call of `f` with arguments of the given types, with its source lines
unless `debuginfo=:none`. `stage=:machine` and `stage=:allocated` show the steps before it.
"""
function code_native(io::IO, @nospecialize(f), @nospecialize(types=Tuple);
    stage::Symbol=:asm, debuginfo=:default, syntax=:intel, dump_module=false, raw=false)
    syntax === :intel || Native.refuse("assembly in a syntax other than `:intel`")
    call = types === Tuple ? only(methods(f)).sig : call_signature(f, types)
    print(io, Native.stage_text(call, stage, debuginfo !== :none))
end
code_native(@nospecialize(f), @nospecialize(types=Tuple); options...) = code_native(stdout, f, types; options...)
