using Printf
using Test

mutable struct Team
    name::String
    wins::Int
    draws::Int
    losses::Int
    Team(name) = new(name, 0, 0, 0)
end

function Base.getproperty(t::Team, s::Symbol)
    s === :points && return 3t.wins + t.draws
    s === :played && return t.wins + t.draws + t.losses
    getfield(t, s)
end

const OUTCOMES = Dict("win" => (:wins, :losses), "loss" => (:losses, :wins),
                      "draw" => (:draws, :draws))

function tally(io::IO)
    teams = Dict{String,Team}()
    for line in eachline(io)
        isempty(strip(line)) && continue
        names..., outcome = split(line, ';')
        for (name, field) in zip(names, OUTCOMES[outcome])
            team = get!(() -> Team(name), teams, name)
            setproperty!(team, field, getproperty(team, field) + 1)
        end
    end
    out = IOBuffer()
    row(cells...) = @printf(out, "%-22s | %2s | %2s | %2s | %2s | %2s\n", cells...)
    row("Team", "MP", 'W', 'D', 'L', :P)
    for t in sort(collect(values(teams)); by=t -> (-t.points, t.name))
        row(t.name, t.played, t.wins, t.draws, t.losses, t.points)
    end
    chomp(String(take!(out)))
end
tally(text::AbstractString) = tally(IOBuffer(text))

function money(cents::Integer; symbol='$')
    whole, part = divrem(abs(cents), 100)
    grouped = replace(string(whole), r"(?<=\d)(?=(\d{3})+$)" => ",")
    text = @sprintf "%c%s.%02i" symbol grouped part
    cents < 0 ? "($text)" : text
end

@testset "tournament" begin
    @test tally("") == "Team                   | MP |  W |  D |  L |  P"
    @test_throws KeyError tally("A;B;forfeit")
    @test money(-123456789) == raw"($1,234,567.89)"
    @test money(5, symbol='€') == "€0.05"
end
println(tally("""
    Allegoric Alaskans;Blithering Badgers;win\r
    Devastating Donkeys;Courageous Cañons;draw

    Devastating Donkeys;Allegoric Alaskans;win
    Courageous Cañons;Blithering Badgers;loss
    """))
