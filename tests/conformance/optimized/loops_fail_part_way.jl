# A check that leaves a loop must still fail at the same moment, after the same stores.

function attempt(f, a, arguments...)
    outcome = try
        f(a, arguments...)
    catch e
        e isa BoundsError ? e.i : typeof(e)
    end
    println(nameof(f), arguments, " ", outcome, " ", a)
end

up!(a, from, to) = (for i in from:to; a[i] += i; end; :done)
down!(a, from, to) = (i = from; while i >= to; a[i] += 1; i -= 1; end; i)
shifted!(a, from, to) = (i = from; while i < to; a[i] = a[i+1]; i += 1; end; i)
mirrored!(a, from, to) = (for i in from:to; a[to-i+1] = i % 10; end; :done)
until!(a, from, to) = (i = from; while i != to; a[i] = 0; i += 1; end; i)
wrapped!(a, from, to) = (for i in from:to; a[i-from+1] = 7; end; :done)
endless!(a, from, to) = (i = from; while i <= to; a[i-from+1] = 8; i += 1; end; i)
function leaving!(a, from, to)
    for i in from:to
        a[i] == 3 && return i
        a[i] = -1
    end
    return 0
end
shrinking!(a, from, to) = (for i in from:to; a[i] = pop!(a); end; :done)

for f in Any[up!, down!, shifted!, mirrored!, until!, wrapped!, endless!, leaving!, shrinking!]
    for (from, to) in [(1, 4), (1, 5), (0, 3), (4, 1), (4, 0), (2, 2), (1, typemax(Int)),
                       (typemax(Int) - 1, typemax(Int)), (typemin(Int), 2)]
        attempt(f, [1, 2, 3, 4], from, to)
    end
end

column!(m, j, n) = (for i in 1:n; m[i, j] = i; end; :done)
row_sum(rows, k, n) = (s = 0; for i in 1:n; s += rows[k][i]; end; s)
for (k, n) in [(1, 2), (2, 3), (3, 1), (3, 0), (0, 2)]
    attempt(column!, zeros(Int, 2, 2), k, n)
    attempt(row_sum, [[1, 2], [3, 4]], k, n)
end
attempt(row_sum, Vector{Vector{Int}}(undef, 1), 1, 0)
attempt(row_sum, Vector{Vector{Int}}(undef, 1), 1, 1)

overlapping!(a, b) = (for i in 2:length(a); a[i] = b[i-1] + b[1]; b[1] += 1; end; a)
let a = collect(1:6)
    println(overlapping!(a, a), overlapping!(a, reshape(a, 2, 3)))
end

function lengths(r, n)
    x, s = r[1], 0
    for i in 1:n
        x isa Vector{Vector{Int}} && (s += length(x[1]))
    end
    return s
end
println([lengths(Any[x], 3) for x in Any[nothing, 1, "text", [[1, 2]]]])
