# Edits a function's IRCode from a script: `philia examples/edit_ircode.jl`.

using IREditing

function power(base, exponent)
    result = 1
    for _ in 1:exponent
        result *= base
    end
    return result
end

"IRCode that takes one more argument, and reduces each product modulo that."
function modular(original::IRCode)
    ir = copy(original)
    push!(ir.argtypes, Int)
    modulus = Argument(length(ir.argtypes))
    for statement in statements(ir)
        opcode(statement) === :mul_int || continue
        reduced = insert_after!(statement, :call, mod, statement, modulus)
        replace_uses!(statement, reduced)
    end
    return ir
end

ir, _ = only(Base.code_ircode(power, (Int, Int)))
edited = modular(ir)
println(edited)

power_modulo = Core.OpaqueClosure(edited)
println("7^1000 mod 1009 = ", power_modulo(7, 1000, 1009))
@assert power_modulo(7, 1000, 1009) == powermod(7, 1000, 1009)
