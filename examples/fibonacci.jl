function fibonacci(n)
    a, b = 0, 1
    while n > 0
        a, b = b, a + b
        n -= 1
    end
    return a
end

@assert fibonacci(10) == 55
