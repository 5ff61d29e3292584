# In `a, b = x, y`, a name that is given a mere name or literal is assigned before the other
# targets, unless the statement mentions either of the two in between.

mutable struct Node
    next
    name::Symbol
end
id(x) = x

function indexed()
    a, i, j = [0, 0, 0], 1, 3
    a[i], i = 5, 2
    a[i], i = 6, id(1)
    a[i], i = 7, j
    a[i-j+1], i = 8, j
    a[i], i, j = 9, 1, i
    return a, i, j
end
println(indexed())

function linked()
    node, next, other = Node(nothing, :node), Node(nothing, :next), Node(nothing, :other)
    all = (node, next, other)
    node.next, node = 1, next
    node.next, node = 2, other
    return map(it -> it.next, all)
end
println(linked())

function literals()
    d, k = Dict{Any,Int}(), 0
    d[k], k = 1, "text"
    d[k], k = 2, :symbol
    d[k], k = 3, 'c'
    d[k], k = 4, -1.5
    d[k], k = 5, nothing
    d[k], k = 6, true
    d[k], k = 7, "a$(1)"
    d[k], k = 8, (9)
    d[k], k = 9, 0x01
    d[k], k = 10, -7
    return sort!([value => repr(key) for (key, value) in d])
end
println(literals())

function repeated(y)
    x, x = id(1), y
    first = x
    x, x = 3, id(y)
    return first, x
end
println(repeated(2))

seen = 0
look() = seen
seen, early = 1, look()
seen, late = id(2), look()
println((early, late))
