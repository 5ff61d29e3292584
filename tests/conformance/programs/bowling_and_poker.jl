using Test

Base.@kwdef mutable struct Game
    rolls::Vector{Int} = []
end

function score(game::Game)
    (; rolls) = game
    total, i = 0, firstindex(rolls)
    for frame in 1:10
        checkbounds(Bool, rolls, i + 1) || throw(ArgumentError("frame $frame is incomplete"))
        strike = rolls[i] == 10
        bonus = strike || sum(@view rolls[i:i+1]) == 10
        @views total += sum(rolls[i:i+1+bonus])
        i += 2 - strike
    end
    total
end

@enum Rank::Int8 begin
    high_card = 1
    one_pair
    two_pair
    three_of_a_kind
    straight
    flush_
    full_house
    four_of_a_kind
    straight_flush
end

function rank(hand::String)
    cards = split(replace(hand, "10" => "T"))
    values = [findfirst(first(card), "23456789TJQKA") + 1 for card in cards]
    sort(values) == [2:5; 14] && replace!(values, 14 => 1)
    groups = sort!([(count(==(v), values), v) for v in Set(values)], rev=true)
    shape, ordered = first.(groups), last.(groups)
    suited = allequal(last.(cards))
    run = length(groups) == 5 && -(reverse(extrema(values))...) == 4
    kind = run && suited ? straight_flush : shape == [4, 1] ? four_of_a_kind :
           shape == [3, 2] ? full_house : suited ? flush_ : run ? straight :
           shape[1] == 3 ? three_of_a_kind : Rank(count(==(2), shape) + 1)
    return kind, ordered
end
best_hands(hands) = hands[rank.(hands).==Ref(maximum(rank, hands))]

@testset "games" begin
    @test score(Game(fill(10, 12))) == 300
    @test score(Game(rolls=[6, 4, 3, zeros(Int, 17)...])) == 16
    @test_throws ArgumentError score(Game())
    @test best_hands(["4♤ 5♡ 4♧ 8♢ 4♡", "4♢ A♡ 3♤ 2♢ 5♧"]) == ["4♢ A♡ 3♤ 2♢ 5♧"]
    @test length(best_hands(["3S 4S 5D 6H JH", "3H 4H 5C 6C JD", "2S 4C 7S 9H 10H"])) == 2
end
for hand in ("2S 8H 2D 8D 3H", "10S JS QS KS AS")
    kind, ordered = rank(hand)
    println(rpad(titlecase(replace("$kind", '_' => ' ')), 16, '.'), ordered)
end
