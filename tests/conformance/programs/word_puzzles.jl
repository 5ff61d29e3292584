using Test

ispangram(input) = 'a':'z' ⊆ lowercase(input)
isisogram(s) = allunique(Iterators.filter(isletter, lowercase(s)))
acronym(phrase) = join(uppercase(first(m.match)) for m in eachmatch(r"[[:alpha:]']+", phrase))

function detect_anagrams(subject::AbstractString, candidates::AbstractArray)
    key = sort ∘ collect ∘ lowercase
    filter(c -> lowercase(c) ≠ lowercase(subject) && key(c) == key(subject), candidates)
end

function wordcount(sentence)
    counts = Dict{AbstractString,Int}()
    for word in split(lowercase(sentence), r"[^a-z0-9']+", keepempty=false)
        word = strip(word, '\'')
        counts[word] = get(counts, word, 0) + 1
    end
    counts
end

function bob(stimulus)
    s = strip(stimulus)
    yell = any(isuppercase, s) && !any(islowercase, s)
    isempty(s)       ? "Fine. Be that way!" :
    yell             ? "Whoa, chill out!"   :
    endswith(s, "?") ? "Sure."              : "Whatever."
end

translate(phrase) = join(map(split(phrase)) do word
    occursin(r"^([aeiou]|xr|yt)", word) && return word * "ay"
    replace(word, r"^([^aeiou]*qu|y|[^aeiouy]+)(.*)" => s"\2\1ay")
end, " ")

const POINTS = Dict(letter => points for (letters, points) in
                    ("aeioulnrst" => 1, "dg" => 2, "bcmp" => 3, "fhvwy" => 4, "k" => 5,
                     "jx" => 8, "qz" => 10) for letter in letters)
score(word) = sum(c -> get(POINTS, c, 0), lowercase(word); init=0)

encode(s) = replace(s, r"(.)\1+" => run -> string(length(run), run[1]))
decode(s) =
    prod(m[2]^something(tryparse(Int, m[1]), 1) for m in eachmatch(r"(\d*)(\D)", s); init="")

@testset "words" begin
    @test ispangram("Five quacking Zephyrs jolt my wax bed.") & !ispangram("")
    @test isisogram("six-year-old") && !isisogram("Alphabet")
    @test acronym("Halley's _Comet_ - again") == "HCA"
    @test detect_anagrams("ΑΒΓ", ["ΒΓΑ", "ΒΓΔ", "γβα", "αβγ"]) == ["ΒΓΑ", "γβα"]
    @test detect_anagrams("go", []) == []
    @test wordcount("Joe can't, 'can't' Joe 1") == Dict("joe" => 2, "can't" => 2, "1" => 1)
    @test bob.(["\t\r\n", "ÜMLÄÜTS!", "4? ", "1, 2"]) ==
          ["Fine. Be that way!", "Whoa, chill out!", "Sure.", "Whatever."]
    @test translate("quick rhythm xray square") == "ickquay ythmrhay xrayay aresquay"
    @test score("OxyphenButazone") == 41 && score("") == 0
    @test (decode ∘ encode)("zzz ZZ  zZ") == "zzz ZZ  zZ"
    @test decode("") == ""
end
println(encode("WWWWWWWWWWWWBWWWéé"), sort(collect(wordcount("a b a")), by=last, rev=true))
