using Test, Printf

const School = Dict{Int,Vector{String}}
enrolled(school) = reduce(vcat, values(school), init=String[])
function add!(school::School, name, grade)
    name ∈ enrolled(school) && return false
    school[grade] = sort([get(school, grade, [])..., name])
    true
end
roster(school) = [name for grade in sort(collect(keys(school))) for name in school[grade]]

const RESULTS = Dict("win" => ([1, 0, 0], [0, 0, 1]), "draw" => ([0, 1, 0], [0, 1, 0]))
RESULTS["loss"] = reverse(RESULTS["win"])

function tally(input)
    table = Dict{String,Vector{Int}}()
    for line in eachline(IOBuffer(input))
        teams..., result = split(line, ';')
        mergewith!(+, table, Dict(zip(teams, RESULTS[result])))
    end
    rows = [(team=t, played=sum(r), record=r, points=r' * [3, 1, 0]) for (t, r) in table]
    sort!(rows, lt=(a, b) -> a.points == b.points ? a.team < b.team : a.points > b.points)
    [@sprintf("%-8s|%3d |%3d |%3d |%3d |%3d", r.team, r.played, r.record..., r.points) for r in rows]
end

const RANKS = Dict(zip("23456789TJQKA", 2:14))
function score(hand)
    ranks = [RANKS[card[1]] for card in split(hand)]
    groups = sort(unique((count(==(r), ranks), r) for r in ranks), rev=true)
    counts, order = first.(groups), last.(groups)
    straight = length(order) == 5 && -(extrema(order)...) == -4
    flush = allequal(last.(split(hand)))
    shape = straight && flush ? [5] : flush ? [3, 1, 3] : straight ? [3, 1, 2] : counts
    shape, order
end
winners(hands) = hands[score.(hands) .== Ref(maximum(score, hands))]

const ALLERGENS = ("eggs", "peanuts", "shellfish", "strawberries")
allergy_list(code) = Set(name for (i, name) in enumerate(ALLERGENS) if isodd(code >> (i - 1)))

function stable_marriage(men, women)
    engaged, free, options = Dict{Symbol,Symbol}(), sort([keys(men)...]), deepcopy(men)
    while !isempty(free)
        m = pop!(free)
        w = popfirst!(options[m])
        rival = get(engaged, w, nothing)
        if isnothing(rival) || <(indexin([m, rival], women[w])...)
            engaged[w], m = m, rival
        end
        isnothing(m) || push!(free, m)
    end
    sort(collect(engaged))
end

@testset "records" begin
    school = School()
    @test all(add!.(Ref(school), ["Peter", "Anna", "Zoe"], [2, 2, 1]))
    @test !add!(school, "Zoe", 3)
    @test roster(school) == ["Zoe", "Anna", "Peter"]
    @test winners(["4S 5H 4C 8D 4H", "2H 3C 4D 5D 6H", "2S 4S 5S 6S 7S"]) == ["2S 4S 5S 6S 7S"]
    @test length(winners(["3S 4S 5D 6H JH", "3H 4H 5C 6C JD", "2S 4C 7S 9H TH"])) == 2
    @test allergy_list(0) == Set([])
    @test allergy_list(9) == Set(["strawberries", "eggs"])
    @test stable_marriage(Dict(:a => [:x, :y], :b => [:x, :y]), Dict(:x => [:a, :b], :y => [:a, :b])) ==
          [:x => :a, :y => :b]
end
println.(tally("Ants;Bees;win\nCats;Ants;draw\nBees;Cats;loss\nDogs;Bees;draw"))
