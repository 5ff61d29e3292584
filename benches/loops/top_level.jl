# A loop over globals, as beginners write it. `in_function.jl` has the same loop.

n = 50_000_000
total = 0
x = 0.0
start = time_ns()
for i in 1:n
    global total, x
    if i % 3 == 0
        total += i
    else
        x += sqrt(i)
    end
end
println(total, " ", round(Int, x))
println(stderr, "seconds: ", (time_ns() - start) / 1e9)
