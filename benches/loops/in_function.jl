# The loop of `top_level.jl`, over locals.

function bench(n)
    total = 0
    x = 0.0
    for i in 1:n
        if i % 3 == 0
            total += i
        else
            x += sqrt(i)
        end
    end
    println(total, " ", round(Int, x))
end

start = time_ns()
bench(50_000_000)
println(stderr, "seconds: ", (time_ns() - start) / 1e9)
