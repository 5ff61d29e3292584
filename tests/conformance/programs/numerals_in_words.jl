using Test

const ROMAN = (M=1000, CM=900, D=500, CD=400, C=100, XC=90, L=50, XL=40, X=10, IX=9, V=5, IV=4, I=1)

function to_roman(number::Integer)
    0 < number < 4000 || error("Cannot write $number in Roman numerals")
    sprint() do io
        for (numeral, value) in pairs(ROMAN)
            times, number = divrem(number, value)
            print(io, String(numeral)^times)
        end
    end
end

function from_roman(s)
    v = [ROMAN[Symbol(c)] for c in s]
    sum(@. ifelse(v < $vcat(v[2:end], 0), -v, v))
end

const SMALL = split("""one two three four five six seven eight nine ten eleven twelve thirteen
                       fourteen fifteen sixteen seventeen eighteen nineteen""")
const TENS = ["twenty" "thirty" "forty" "fifty" "sixty" "seventy" "eighty" "ninety"]

function say(n)
    n in 0:999_999_999_999 || throw(DomainError(n))
    n == 0 && return "zero"
    n < 20 && return SMALL[n]
    n < 100 && return TENS[n÷10-1] * (n % 10 > 0 ? "-$(say(n % 10))" : "")
    for (unit, word) = [10^9 => "billion", 10^6 => "million", 1000 => "thousand", 100 => "hundred"]
        n >= unit && return rstrip("$(say(n ÷ unit)) $word $(n % unit > 0 ? say(n % unit) : "")")
    end
end

function rebase(ds, from, to)
    (from < 2 || to < 2 || any(!in(0:from-1), ds)) && throw(DomainError((from, to)))
    foldl((acc, d) -> acc * from + d, ds, init=0) |> n -> digits(n, base=to) |> reverse
end

samples = Dict(4 => "IV", 48 => "XLVIII", 1990 => "MCMXC", 3999 => "MMMCMXCIX")
@testset "convert $(sample[1]) to roman numeral" for sample in sort!(collect(samples))
    @test to_roman(sample[1]) == sample[2]
    @test from_roman(sample.second) == sample.first
end
@testset "errors" begin
    @test_throws ErrorException to_roman(0)
    @test_throws DomainError say(-1)
    @test_throws DomainError rebase([1, 2], 2, 10)
    @test rebase([], 2, 10) == [0]
    @test rebase([3, 46, 60], 97, 73) == [6, 10, 45]
end
println.(say.([14, 120, 1_002_345, 987_654_321_123]));
