# Integers: division, number theory, digits, bits, conversion and powers.
include("included/report.jl")

# Division
report(div(7, 2), -7 ÷ 2, fld(-7, 2), cld(7, 2), rem(-7, 2), mod(-7, 2), 7 % -2, divrem(17, 5))
report(fldmod(-17, 5), mod1(10, 5), fld1(11, 5), fldmod1(10, 5), mod(13, 1:12), mod(-1, 0:9))
report(div(7, 2, RoundNearest), div(7, 2, RoundUp), div(-7, 2, RoundNearestTiesAway))
report(div(7, 2, RoundToZero), rem(7, 2, RoundNearest), divrem(7, 2, RoundDown), div(7.5, 2))
report(7.5 % 2, mod(-7.5, 2), fld(7.5, 2), cld(7.5, 2), divrem(7.5, 2), mod1(3.0, 3), div(0x07, 2))
report(div(Int8(7), 0x02), mod(-1, 0x05), Int32(7) ÷ 2, true ÷ true, cld(0x07, 0x02))
report(fld(Int8(-7), Int8(2)), div(1.0, 0), mod(1.0, 0), 300 % UInt8, -1 % UInt16, mod(300, Int8))
report(3 % Bool)
report_errors(() -> div(1, 0), () -> mod(1, 0), () -> typemin(Int) ÷ -1, () -> mod(5, 1:0))

# Divisors and counting
report(gcd(12, 18), gcd(-4, 6), gcd(0, 0), gcd([12, 18, 27]), gcd(12, 18, 8), gcd(Int[]))
report(gcd(0x0c, 18), lcm(4, 6), lcm(1:10), lcm(Int[]), lcm(-4, 6), lcm(2, 3, 4), gcdx(240, 46))
report(gcdx(0, 5), gcdx(-12, 42), invmod(3, 11), invmod(-3, 11), powermod(2, 100, 1000000007))
report(powermod(3, -1, 7), powermod(2, 0, 1))
report(powermod(123456789123, 987654321, 9223372036854775783), powermod(-2, 3, 5))
report_errors(() -> invmod(2, 4), () -> lcm(typemax(Int), 2))
report(factorial(0), factorial(20), factorial(0x05), factorial(Int32(5)), binomial(10, 3))
report(binomial(3, 5), binomial(-4, 2), binomial(66, 33), binomial(2.5, 2), binomial(Int32(6), 2))
report(isqrt(99), isqrt(typemax(Int)), isqrt(0xff), ispow2(64), ispow2(0), ispow2(0.25))
report(nextpow(2, 100), prevpow(10, 999), nextpow(3, 27), nextpow(2, 0.3), prevpow(2, 9.5))
report_errors(() -> factorial(21), () -> factorial(-1), () -> factorial(5.0))
report_errors(() -> binomial(68, 34), () -> isqrt(-1), () -> isqrt(17.0), () -> nextpow(2, 0))
report_errors(() -> prevpow(1, 5))

# Digits
report(digits(1234), digits(0), digits(-12), digits(10, base=2), digits(5; base=2, pad=6))
report(digits(UInt8, 255; base=16), digits(0xff), digits(Int32(12)), digits(7; base=-2))
report(digits(Bool, 5; base=2), digits(0; pad=0), digits!([0, 0, 0], 42), ndigits(0))
report(ndigits(-1000), ndigits(255; base=16), ndigits(5; pad=3), ndigits(typemin(Int)))
report(ndigits(true), evalpoly(10, digits(472)), evalpoly(2.0, (1, 2, 3)), @evalpoly(2, 1, 0, 1))
report_errors(() -> digits(5; base=1), () -> digits(1.5), () -> evalpoly(2, Int[]))

# Bits
report(5 & 3, 5 | 3, xor(5, 3), 5 ⊻ 3 ⊻ 1, ~5, ~0x0f, ~true, 1 << 62, 1 << 64, -8 >> 1, -8 >>> 60)
report(0x01 << 7, 1 << -1, true << 3, 1 << 0x02, 0x0f & 60, true & 3, nand(true, false), nor(1, 2))
report(count_ones(255), count_zeros(0x0f), leading_zeros(Int32(1)), leading_ones(0xf0))
report(trailing_zeros(40), trailing_zeros(0), trailing_ones(7), bitrotate(0x81, 1))
report(bitrotate(0x81, -1), bitreverse(0x01), bitreverse(Int16(3)), bswap(0x1234))
report(bitstring(Int8(-2)), bitstring(1.0f0), bitstring('a'), reinterpret(UInt64, 1.0))
report(reinterpret(Float32, 0x3f800000), reinterpret(Int8, 0xff), Base.top_set_bit(9))
report_errors(() -> reinterpret(Int32, 1.0), () -> 1.0 & 1, () -> count_ones(true))

# Types and conversion
report(signed(0xff), unsigned(-1), unsigned(Int8), signed(UInt16), widen(Int8), widen(Int32(1)))
report(widen(1.0f0), widemul(Int32(2)^30, Int32(8)), oftype(1.0, 2), typemax(Int8), typemin(Int16))
report(typemax(UInt32), typemax(5), typemax(UInt), typemin(Float32), Int8(127) + Int8(1))
report(UInt8(200) + 100, UInt16(3) * 0x02, Int32(1) + UInt32(1), Int(2.0), UInt64(1e19), Bool(1))
report(Bool(0.0), Integer(3.0), Signed(0x01), Unsigned(1), Real(1), Number(1.5), AbstractFloat(1))
report(Float32(1 // 3), float(3), float(Int8), float([1, 2]), convert(Float64, 1))
report(convert(Integer, 2.0), convert(AbstractFloat, 1), convert(Real, 1))
report(convert(Union{Nothing,Int}, 2.0), convert(Any, 1), promote(1, 2.0, 1 // 2))
report(promote(0x01, Int8(1)), promote_type(Int8, UInt16), promote_type(Float32, Int))
report(promote_type(Int, String), promote_type(Bool, Int8), promote_rule(Float64, Int))
report(promote_type(Real, Int), promote_type(Integer, Float64), sizeof(Int16), sizeof(1.0))
report(Sys.WORD_SIZE)
report_errors(() -> oftype(0x01, 256), () -> Int(2.5), () -> UInt8(-1), () -> Int8(200))
report_errors(() -> Int64(1e19), () -> Int(NaN), () -> Bool(2), () -> float("1"), () -> Int("1"))
report_errors(() -> Int(nothing), () -> convert(Int, "1"), () -> promote(1, "a"))

# Signs, order and predicates
report(abs(-3), abs(typemin(Int)), abs(true), abs2(-3), sign(-3), sign(0x03), sign(-0.0))
report(sign(true), signbit(-1), copysign(3, -1.0), flipsign(3, -1), copysign(0x01, 1), min(1, 2.0))
report(max(1, 2, 3), max(0x01, 2), minmax(3, 1), max("a", "b"), max('a', 'b'), clamp(5, 1, 3))
report(clamp(0.5, 1, 3), clamp(300, UInt8), clamp(9, 1:4), clamp!([0, 5, 9], 1, 6), cmp(1, 2))
report(cmp(2.0, 2), iseven(0), isodd(-3), iseven(2.0), isodd(2.5), iszero(0.0), isone(1 // 1))
report(isinteger(2.0), isreal(1), zero(UInt8), one(2.5), zero(Bool), oneunit(Int8), zero(Real))
report(one(Integer), ifelse(1 ≤ 2, 1, 2.0), 1 ≠ 2 ≥ 2, 1 ≡ 1.0, 1 ≢ 1, isless(1, NaN))
report(isequal(1, 1.0), 2 \ 6, inv(4))
report(hash(1) == hash(1.0) == hash(1 // 1) == hash(big(1)) == hash(true))
report_errors(() -> isinteger("a"), () -> zero(Any), () -> zero("a"), () -> 1 < "a")

# Powers
report(2^10, 2^64, 0^0, (-2)^3, 2^-1, 10^-3, 1^(1 - 2), (-1)^(0 - 3), 0x02^9, 2^0x03, true^2)
report(2^true, Int8(2)^Int32(3), 2.0^3, 2^0.5, 4^(1 // 2), 2.0f0^2, 10.0^15, 10.0^-5, 1.1^10)
report(0.9^100, 3.3^5, 1.7^-3, (x -> 1.1^x).([3, 4, 5, 7, -2]), 1.3^3.0, 2.3f0^7)
report(Base.power_by_squaring(3, 4))
report_errors(() -> 2^(1 - 2), () -> (-8.0)^(1 / 3))

# Checked arithmetic
report(Base.checked_add(1, 2), Base.checked_mul(Int8(10), Int8(12)))
report(Base.Checked.mul_with_overflow(2^62, 2), Base.checked_pow(2, 10), Base.checked_div(7, 2))
report_errors(() -> Base.checked_add(typemax(Int), 1), () -> Base.checked_sub(0x00, 0x01))
report_errors(() -> Base.checked_mul(2^32, 2^31), () -> Base.Checked.checked_abs(typemin(Int)))
report_errors(() -> Base.checked_pow(2, 63))

# A number is a collection of itself
report(length(5), size(5), first(5), collect(5), sum(5), 5[1], 5 in 5, eltype(5), [x for x in 5])
report(maximum(5), only(5))
report_errors(() -> reverse(5))
