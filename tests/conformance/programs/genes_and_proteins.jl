using Test

struct TranslationError <: Exception
    msg::AbstractString
end

const CODONS = let table = [
        "Methionine" => "AUG", "Phenylalanine" => "UUU UUC", "Leucine" => "UUA UUG",
        "Tryptophan" => "UGG", nothing => "UAA UAG UGA"]
    Dict(codon => protein for (protein, codons) in table for codon in split(codons))
end

function proteins(rna::AbstractString)
    found = String[]
    for i in 1:3:lastindex(rna)
        codon = SubString(rna, i, min(i + 2, lastindex(rna)))
        codon in keys(CODONS) || throw(TranslationError("Invalid codon $codon"))
        isnothing(CODONS[codon]) && break
        push!(found, CODONS[codon])
    end
    return found
end

function to_rna(dna)
    issubset(dna, "GCTA") || error("invalid nucleotides: ", join(setdiff(dna, "GCTA"), ", "))
    replace(dna, (collect("GCTA") .=> collect("CGAU"))...)
end

count_nucleotides(strand) = Dict(n => count(n, strand) for n in "ACGT")

function distance(a, b)
    length(a) == length(b) || throw(ArgumentError("strands must be of equal length"))
    count(splat(!=), zip(a, b))
end

function levenshtein(s::AbstractString, t::AbstractString)
    previous = collect(0:length(t))
    for (i, a) in enumerate(s)
        current = [i]
        for (j, b) in enumerate(t)
            push!(current, min(current[j] + 1, previous[j+1] + 1, previous[j] + (a != b)))
        end
        previous = current
    end
    previous[end]
end

@testset "genes" begin
    @test proteins("AUGUUUUAAUGG") == ["Methionine", "Phenylalanine"]
    @test_throws TranslationError proteins("AUGU")
    @test to_rna("ACGTGGTCTTAA") == "UGCACCAGAAUU"
    @test_throws "invalid nucleotides: X, U" to_rna("AXUX")
    @test count_nucleotides("") == Dict('A' => 0, 'C' => 0, 'G' => 0, 'T' => 0)
    @test distance("GGACG", "GGTCG") == 1 && distance("", "") == 0
    @test levenshtein("kïtten", "sitting") == 4
end
println(first.(findall("ATAT", "GATATATGCATATACTT", overlap=true)))
