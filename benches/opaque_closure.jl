# Times IRCode to first result, alike in Philia and in Julia. `benches/opaque_closure` runs it.
# It prints one time a line, in nanoseconds.

function sum_of_squares(n)
    i, total = 1, 0
    while i <= n
        total += i * i
        i += 1
    end
    return total
end

function time_first_result(ir)
    start = time_ns()
    result = Core.OpaqueClosure(ir)(10)
    elapsed = time_ns() - start
    result == 385 || error("the closure gave $result")
    return elapsed
end

ir, _ = only(Base.code_ircode(sum_of_squares, (Int,)))
ir.argtypes[1] = Tuple{}
times = [time_first_result(copy(ir)) for _ in 1:parse(Int, ARGS[1])]
foreach(println, times)
