# Running source files. Each module's own `include` comes here.

"Runs a file in a module. The path is relative to the file that is being run."
function include(m::Module, path::AbstractString)
    file = abspath(joinpath(dirname(Native.source_path()), path))
    return Native.include_text(m, file, read(file, String))
end

"Runs source text in a module, and gives the value of its last expression."
include_string(m::Module, text::AbstractString, name::AbstractString="string") =
    Native.include_text(m, String(name), String(text))

"Whether a global is a constant."
isconst(m::Module, name::Symbol) = Native.is_constant(m, name)
