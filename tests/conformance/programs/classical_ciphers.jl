using Test

function rotate(n::Int, c::Char)
    if c in 'a':'z'
        c = 'a' + (c - 'a' + n) % 26
    elseif 'A' <= c <= 'Z'
        c = Char(mod(Int(c) + n, Int('A'):Int('Z')))
    end
    c
end
rotate(n, s::String) = map(c -> rotate(n, c), s)

const ATBASH = Dict(zip(['a':'z'; '0':'9'], ['z':-1:'a'; '0':'9']))
atbash(s) = [ATBASH[c] for c in lowercase(s) if haskey(ATBASH, c)] |> String
groups(s, n=5) = join(map(join, Iterators.partition(s, n)), ' ')

function affine(text, α, β; decode::Bool=false)
    gcd(α, 26) == 1 || throw(ArgumentError("α and m must be coprime"))
    f = decode ? y -> invmod(α, 26) * (y - β) : x -> α * x + β
    clean = filter(c -> isletter(c) || isdigit(c), lowercase(text))
    replace(clean, isletter => c -> 'a' + mod(f(c - 'a'), 26))
end

vigenere(text, key, op=+) =
    join('a' + mod(op(t - 'a', k - 'a'), 26) for (t, k) in zip(text, Iterators.cycle(key)))

function rail_fence(text, rails)
    zigzag = Iterators.take(Iterators.cycle([1:rails; rails-1:-1:2]), length(text))
    text[sortperm(collect(zigzag))]
end

function crypto_square(text)
    text = replace(lowercase(text), r"\W" => "")
    isempty(text) && return ""
    c = ceil(Int, sqrt(length(text)))
    r = cld(length(text), c)
    join(join.(eachrow(reshape(collect(rpad(text, c * r)), c, r))), " ")
end

xor_hex(text, key) = bytes2hex(codeunits(text) .⊻ UInt8(key))

@testset "ciphers" begin
    @test rotate(13, "Let's eat, Grandma!") == "Yrg'f rng, Tenaqzn!"
    @test groups(atbash("Testing,1 2 3, testing.")) == "gvhgr mt123 gvhgr mt"
    @test affine(affine("Truth is fiction.", 5, 17), 5, 17; decode=true) == "truthisfiction"
    @test_throws ArgumentError affine("This is a test.", 6, 17)
    @test vigenere(vigenere("iamapandabear", "key"), "key", -) == "iamapandabear"
    @test rail_fence("WEAREDISCOVEREDFLEEATONCE", 3) == "WECRLTEERDSOEEFEAOCAIVDEN"
    @test crypto_square("Chill out.") == "clu hlt io "
    @test String(hex2bytes(xor_hex("secret", '*')) .⊻ 0x2a) == "secret"
end
foreach(println, (groups(affine("mindblowingly", 11, 15)), xor_hex("é!", 7), crypto_square("")))
