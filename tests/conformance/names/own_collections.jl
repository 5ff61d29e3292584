# What the types of a program get from the interfaces that they implement.
include("included/report.jl")
struct Squares <: AbstractVector{Int}
    count::Int
end
Base.size(s::Squares) = (s.count,)
Base.IndexStyle(::Type{Squares}) = IndexLinear()
Base.getindex(s::Squares, i::Int) = (checkbounds(s, i); i^2)

struct Sparse{T,N} <: AbstractArray{T,N}
    data::Dict{NTuple{N,Int},T}
    dims::NTuple{N,Int}
end
Sparse(::Type{T}, dims::Dims{N}) where {T,N} = Sparse{T,N}(Dict{NTuple{N,Int},T}(), dims)
Base.size(a::Sparse) = a.dims
Base.similar(::Sparse, ::Type{T}, dims::Dims) where {T} = Sparse(T, dims)
Base.getindex(a::Sparse{T,N}, i::Vararg{Int,N}) where {T,N} = get(a.data, i, zero(T))
Base.setindex!(a::Sparse{T,N}, x, i::Vararg{Int,N}) where {T,N} = (a.data[i] = x)
Base.IndexStyle(::Type{<:Sparse}) = IndexCartesian()
grid() = copyto!(Sparse(Int, (2, 2)), 1:4)

struct Stack{T} <: AbstractVector{T}
    items::Vector{T}
end
Base.size(s::Stack) = size(s.items)
Base.getindex(s::Stack, i) = s.items[i]
Base.setindex!(s::Stack, x, i) = (s.items[i] = x)
Base.push!(s::Stack, x) = (push!(s.items, x); s)
Base.pushfirst!(s::Stack, x) = (pushfirst!(s.items, x); s)
Base.pop!(s::Stack) = pop!(s.items)
Base.resize!(s::Stack, n) = (resize!(s.items, n); s)
pile() = Stack([3, 1, 2])

struct Countdown
    from::Int
end
Base.iterate(c::Countdown, n = c.from) = n < 1 ? nothing : (n, n - 1)
Base.length(c::Countdown) = c.from
Base.eltype(::Type{Countdown}) = Int
Base.iterate(r::Iterators.Reverse{Countdown}, n = 1) = n > r.itr.from ? nothing : (n, n + 1)

struct Collatz
    start::Int
end
function Base.iterate(c::Collatz, n = c.start)
    return n == 0 ? nothing : (n, n == 1 ? 0 : iseven(n) ? n ÷ 2 : 3n + 1)
end
Base.IteratorSize(::Type{Collatz}) = Base.SizeUnknown()
Base.IteratorEltype(::Type{Collatz}) = Base.EltypeUnknown()

struct Evens end
Base.iterate(::Evens, n = 0) = (n, n + 2)
Base.IteratorSize(::Evens) = Base.IsInfinite()

struct Unsized end
Base.iterate(::Unsized, n = 1) = n > 2 ? nothing : (n, n + 1)

struct Listed
    items::Vector{Int}
end
Base.iterate(l::Listed, state...) = iterate(l.items, state...)
Base.length(l::Listed) = length(l.items)
Base.eltype(::Listed) = Int
Base.getindex(l::Listed, i) = l.items[i]
Base.keys(l::Listed) = keys(l.items)

struct Table{K,V} <: AbstractDict{K,V}
    entries::Vector{Pair{K,V}}
end
Base.length(t::Table) = length(t.entries)
Base.iterate(t::Table, state...) = iterate(t.entries, state...)
function Base.get(t::Table, key, default)
    i = findfirst(entry -> entry.first == key, t.entries)
    return isnothing(i) ? default : t.entries[i].second
end
Base.setindex!(t::Table, value, key) = (push!(delete!(t, key).entries, key => value); t)
Base.delete!(t::Table, key) = (filter!(entry -> entry.first != key, t.entries); t)
table() = Table([:b => 2, :a => 1])

struct Bag{T} <: AbstractSet{T}
    items::Vector{T}
end
Base.length(b::Bag) = length(b.items)
Base.iterate(b::Bag, i = 1) = iterate(b.items, i)
Base.push!(b::Bag, x) = (x in b || push!(b.items, x); b)
Base.delete!(b::Bag, x) = (filter!(!=(x), b.items); b)

struct Money
    cents::Int
end
Base.:+(a::Money, b::Money) = Money(a.cents + b.cents)
Base.:*(k::Int, a::Money) = Money(k * a.cents)
Base.zero(::Type{Money}) = Money(0)
Base.isless(a::Money, b::Money) = a.cents < b.cents
Base.broadcastable(m::Money) = Ref(m)

struct Mod7 <: Number
    n::Int
    Mod7(n::Integer) = new(mod(n, 7))
end
Base.:+(a::Mod7, b::Mod7) = Mod7(a.n + b.n)
Base.:*(a::Mod7, b::Mod7) = Mod7(a.n * b.n)
Base.show(io::IO, a::Mod7) = print(io, a.n, "₇")

report(Squares(3), sum(Squares(3)), Squares(4)[2:3], Squares(4)[end], Squares(4)[Squares(4) .> 4])
report(Squares(2) .+ 1, Squares(2) + Squares(2), Squares(2) == [1, 4], reverse(Squares(2)))
report(sort(Squares(2); rev = true), Squares(2)' * Squares(2), copy(Squares(2)), [Squares(2); 1])
report([Squares(2) Squares(2)], findmax(Squares(3)), searchsortedfirst(Squares(9), 17))
report(view(Squares(3), 2:3), reshape(Squares(4), 2, 2), filter(iseven, Squares(4)))
report(cumsum(Squares(3)), Tuple(Squares(2)), Set(Squares(1)), repr("text/plain", Squares(2)))
report(iterate(Squares(2))[1], convert(Vector{Float64}, Squares(1)))
report(hash(Squares(2)) == hash([1, 4]), Squares(0), join(Squares(3), "+"))
report(Squares(2) isa AbstractVecOrMat, empty(Squares(2)), unique(Squares(2)), diff(Squares(3)))
report(Squares(3)[UInt8(2)], Squares(2)[1, 1])
report_errors(() -> Squares(4)[5], () -> Squares(2)[1] = 2, () -> push!(Squares(1), 1))
report_errors(() -> pop!(Squares(1)))

report(grid(), grid()[3], grid()[:, 1], grid()[[1, 4]], copy(grid()), map(-, grid()), grid() .+ 1)
report(grid() + grid(), 2grid(), -grid(), grid() * grid(), sum(grid(); dims = 1))
report(permutedims(grid()), collect(grid()), eachindex(grid()), [x for x in grid()])
report(vcat(grid(), grid()), reverse(grid(); dims = 1), findall(iseven, grid()), fill!(grid(), 5))
report(zero(grid()), filter(isodd, grid()), repr("text/plain", grid()), deepcopy(grid()))
report(rotl90(grid()), collect(eachrow(grid()))[2] == [2, 4])
report_result(() -> (g = grid(); g[:, 1] .= 0; g))
report_result(() -> (g = grid(); g[1:2] = [7, 8]; g))

report(pile()[2:3], pile()[end], pile()[2, 1], sort!(pile()), sort(pile()), push!(pile(), 4, 5))
report(append!(pile(), 4:5), append!(pile(), (x for x in 4:5)), reverse!(pile()), unique!(pile()))
report(pile() .* 2, first(pile(), 2), pile() == pile(), maximum(pile()), pile() .* [1 2])
report(map!(-, pile(), pile()), copy!(pile(), [1]), collect(pile()), view(pile(), 1:2))
report(circshift(pile(), 1), isassigned(pile(), 1))
report_result(() -> (p = pile(); p .= 0; p))
report_result(() -> (p = pile(); p[1] += 1; p))
report_errors(() -> empty!(pile()), () -> popfirst!(pile()))

report(collect(Countdown(3)), sum(Countdown(0)), Countdown(2) .+ 1, map(-, Countdown(2)))
report(2 in Countdown(3), collect(Iterators.reverse(Countdown(2))), foldr(=>, Countdown(3)))
report(last(Countdown(3), 2), extrema(Countdown(3)), [Countdown(2)...])
report(collect(zip(Countdown(2), Evens())), unique(Countdown(2)), Tuple(Countdown(2)))
report(cumsum(Countdown(3)), union(Countdown(2), [5]))
report(collect(Iterators.product(Countdown(2), 1:2)))
report(Base.IteratorSize(Countdown(1)) === Base.HasLength())
report(Base.IteratorEltype(Countdown(1)) === Base.HasEltype(), collect(Collatz(4)))
report(count(isodd, Collatz(6)), Dict(n => 1 for n in Collatz(1)), Set(Collatz(1)))
report(collect(enumerate(Collatz(2))), append!([0], Collatz(2)))
report(collect(Iterators.partition(Collatz(8), 3)), first(Evens(), 3))
report(collect(Iterators.take(Evens(), 2)), collect(Iterators.takewhile(<(5), Evens())))
report(sum(Unsized()), unique(Unsized()), collect(Listed([1, 2])))
report(findfirst(iseven, Listed([1, 2])), findmax(Listed([1, 2])), collect(pairs(Listed([5]))))
report(eachindex(Listed([5])), collect(enumerate(Listed([5]))), Set(Listed([5])))
report_errors(() -> last(Countdown(3)), () -> argmax(Countdown(3)))
report_errors(() -> filter(isodd, Countdown(2)), () -> sort(Countdown(2)), () -> length(Collatz(4)))
report_errors(() -> collect(Unsized()), () -> [x for x in Unsized()])
report_errors(() -> issubset(1:2, Unsized()), () -> Listed([1])[end])

report(table(), table()[:a], haskey(table(), :a), collect(keys(table())), sum(values(table())))
report(table() == Dict(:a => 1, :b => 2), get!(table(), :c, 3), get!(() -> 3, table(), :c))
report(push!(table(), :c => 3), merge!(table(), Dict(:a => 5)), typeof(merge(table(), table())))
report(filter(p -> p.second > 1, table()), filter!(p -> p.second > 1, table()), findmax(table()))
report(Dict(table()) == table(), repr("text/plain", table()), keys(table()))
report(mergewith!(+, table(), table()), typeof(copy(table())))
report_errors(() -> table()[:z], () -> pop!(table(), :a), () -> getkey(table(), :a, 0))

report(Bag([2, 1]), 1 in Bag([1]), Bag([1]) == Set([1]), union(Bag([1]), [1]))
report(union!(Bag([1]), [2]), intersect(Bag([1, 2]), Bag([2])), setdiff(Bag([1, 2]), [2]))
report(setdiff!(Bag([1, 2]), [2]), symdiff!(Bag([1, 2]), [2, 3]), Bag([1]) ⊊ Bag([1, 2]))
report(filter(isodd, Bag([1, 2])), hash(Bag([1])) == hash(Set([1])), push!(Bag([1]), 2, 3))
report(Bag([1]) .+ 1, issetequal(Bag([1]), [1]), empty(Bag([1])))
report_errors(() -> copy(Bag([1])))

report(sum([Money(1), Money(2)]), sum(Money[]), zeros(Money, 1), sort([Money(2), Money(1)]))
report(extrema(Money.(1:3)), [Money(1)] .+ Money(2), cumsum(Money.(1:2)))
report(Dict(Money(1) => 2)[Money(1)], unique([Money(1), Money(1)]), Mod7.([1 1; 1 0])^10)
report(sum(Mod7.(1:4)), prod(Mod7[]), ones(Mod7, 2), repr("text/plain", Mod7.([1 2; 3 4])))
report(Bag([1]) .== Bag([1]))
report_errors(() -> Mod7.(1:2)' * Mod7.(1:2), () -> tuple.(Unsized(), 1))
