using Test

const ALLERGENS = ("eggs", "peanuts", "shellfish", "strawberries", "tomatoes", "chocolate")
allergic_to(score, item) = score >> (findfirst(==(item), ALLERGENS) - 1) & 1 |> Bool
allergy_list(score) = Set(a for a in ALLERGENS if allergic_to(score, a))

function secret_handshake(code)
    bits = digits(Bool, code, base=2, pad=5)
    actions = ["wink", "double blink", "close your eyes", "jump"][bits[1:4]]
    bits[5] ? reverse!(actions) : actions
end

function on_square(square)
    1 ≤ square ≤ 64 || throw(DomainError(square))
    UInt64(1) << (square - 1)
end

function vlq_encode(n::Unsigned)
    bytes = [n % UInt8 & 0x7f]
    while (n >>= 7) != 0
        pushfirst!(bytes, n % UInt8 | 0b1000_0000)
    end
    bytes
end

function vlq_decode(bytes)
    last(bytes) & 0x80 == 0 || throw(ArgumentError("incomplete sequence"))
    reduce((n, b) -> n << 7 | b & 0x7f, bytes; init=UInt32(0))
end

const ALPHABET = ['A':'Z'..., 'a':'z'..., '0':'9'..., '+', '/']
function base64(s)
    bits = join(bitstring.(Vector{UInt8}(s)))
    sextets = [rpad(bits[i:min(i + 5, end)], 6, '0') for i in 1:6:length(bits)]
    text = String(ALPHABET[parse.(Int, sextets; base=2).+1])
    text * "="^mod(-length(text), 4)
end

gray(n) = n ⊻ n >>> 1

@testset "bits" begin
    @test allergy_list(261) == Set(["eggs", "shellfish"])
    @test allergy_list(0) == Set()
    @test secret_handshake(19) == ["double blink", "wink"]
    @test secret_handshake(0) == []
    @test sum(on_square, 1:64) == typemax(UInt64) == big(2)^64 - 1
    @test_throws DomainError on_square(65)
    @test vlq_encode(0x0fffffff) == [0xff, 0xff, 0xff, 0x7f]
    @test vlq_decode(vlq_encode(0xffffffff)) === 0xffffffff
    @test base64("any carnal pleas") == "YW55IGNhcm5hbCBwbGVhcw=="
    @test all(count_ones(gray(i) ⊻ gray(i + 1)) == 1 for i in 0:99)
end
println(string.(gray.(0:3), base=2, pad=2), vlq_encode(0x4000), on_square(64))
