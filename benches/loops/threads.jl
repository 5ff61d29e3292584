# A loop that only computes: the lengths of Collatz sequences, in rows of equal cost.

function steps(n)
    count = 0
    while n != 1
        n = iseven(n) ? n >> 1 : 3n + 1
        count += 1
    end
    return count
end

function bench(rows, width)
    longest = zeros(Int, rows)
    Threads.@threads for row in 1:rows
        for column in 1:width
            longest[row] = max(longest[row], steps(column * rows + row))
        end
    end
    return sum(longest)
end

bench(4, 4)
start = time_ns()
println(bench(1001, 3000))
println(stderr, "seconds: ", (time_ns() - start) / 1e9)
