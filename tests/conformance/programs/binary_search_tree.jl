using Test

abstract type Tree{T} end
struct Leaf{T} <: Tree{T} end
struct Branch{T} <: Tree{T}
    left::Tree{T}
    key::T
    right::Tree{T}
    height::Int
end
Branch(l, key, r) = Branch(l, key, r, 1 + max(height(l), height(r)))

height(::Leaf) = 0
height(t::Branch) = t.height
lean(t) = height(t.right) - height(t.left)

rotate_left(t) = Branch(Branch(t.left, t.key, t.right.left), t.right.key, t.right.right)
rotate_right(t) = Branch(t.left.left, t.left.key, Branch(t.left.right, t.key, t.right))

function balanced(l, key, r)
    t = Branch(l, key, r)
    if lean(t) > 1
        rotate_left(lean(r) < 0 ? Branch(l, key, rotate_right(r)) : t)
    elseif lean(t) < -1
        rotate_right(lean(l) > 0 ? Branch(rotate_left(l), key, r) : t)
    else
        t
    end
end

insert(t::Leaf{T}, x) where {T} = Branch(t, convert(T, x), t)
insert(t::Branch, x) = x < t.key ? balanced(insert(t.left, x), t.key, t.right) :
                       x > t.key ? balanced(t.left, t.key, insert(t.right, x)) : t
Tree(xs) = foldl(insert, xs, init=Leaf{eltype(xs)}())

Base.in(x, t::Tree) = t isa Branch && (x == t.key || x ∈ (x < t.key ? t.left : t.right))
Base.eltype(::Type{<:Tree{T}}) where {T} = T
Base.IteratorSize(::Type{<:Tree}) = Base.SizeUnknown()

function Base.iterate(t::Tree{T}, (pending, node)=(Branch{T}[], t)) where {T}
    while node isa Branch
        push!(pending, node)
        node = node.left
    end
    isempty(pending) && return
    top = pop!(pending)
    top.key, (pending, top.right)
end

function levels(t::Tree)
    rows, level = Vector{eltype(t)}[], [t]
    while (level = filter(n -> n isa Branch, level)) |> !isempty
        push!(rows, [n.key for n in level])
        level = [child for n in level for child in (n.left, n.right)]
    end
    rows
end

@testset "AVL tree" begin
    t = Tree(1:100)
    @test height(t) == 7
    @test collect(t) == 1:100
    @test 42 in t && 0 ∉ t
    @test extrema(t) == (1, 100)
    @test collect(Iterators.take(Iterators.filter(iseven, t), 3)) == [2, 4, 6]
    @test join(Tree("mississippi")) == "imps"
    @test isempty(Tree(Float64[]))
    @test issubset(Tree([3, 5]), t)
    @test Tree([1, 2, 3]) == Tree([3, 2, 1])
end
display(levels(Tree([5, 3, 8, 1, 2, 9, 7])))
println(Tree([1]))
