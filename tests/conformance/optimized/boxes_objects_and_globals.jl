# Captured variables, objects that do not escape, and globals in top-level loops.

function widening(n)
    x = 1
    read = () -> x
    seen = Any[read()]
    for i in 1:n
        x = i == 1 ? x + 0.5 : i == 2 ? string(x) : i == 3 ? [x] : i == 4 ? (x,) : nothing
        push!(seen, read())
    end
    return seen
end
println(widening(5))

function unassigned(early)
    local x
    read = () -> x
    early && return read()
    x = 2
    return read
end
println(unassigned(false)(), " ", try unassigned(true) catch e; typeof(e) end)

function mutual(n)
    even = k -> k == 0 || odd(k - 1)
    odd = k -> k != 0 && even(k - 1)
    return even(n)
end
println(mutual(10), mutual(7))

function nesting(n)
    f = () -> 0
    for i in 1:n
        g = f
        f = () -> g() + i + (f === g)
    end
    return f()
end
println(nesting(12))

mutable struct Cell
    value::Union{Int,Nothing}
    count::Int
end
function confined(n)
    cell, total = Cell(nothing, 0), 0
    for i in 1:n
        fresh = Cell(i, 1)
        try
            cell.count += fresh.count
            cell.value = isodd(i) ? nothing : 12 ÷ (i - 4)
        catch
            fresh.count = 100
        end
        total += fresh.count + something(cell.value, -1)
    end
    return total, cell.count
end
println(confined(7))

s, t, seen = 0, 0.0, Any[]
read_s() = s
for i in 1:4
    global s += i
    global t = i == 2 ? "two" : i == 3 ? 1.5 : t
    push!(seen, read_s(), getfield(Main, Symbol("s", "")), t)
end
for i in 1:2
    global s -= 1
    push!(seen, read_s())
end
println(seen)

u = 1
try
    for i in 3:-1:0
        global u += 6 ÷ i
    end
catch
    println("caught at ", u)
end

w = 0
double_w() = global w *= 2
for i in 1:3
    global w += 1
    double_w()
    foreach(k -> (global s += k), 1:2)
    global s += w
end
y = 0
for i in 1:3
    global y += 1
    Main.y = 10y
end
println((w, s, y))
