//! What `@fastmath` marks, and what comes of it.

use philia::{Engine, Level};
use philia_ir::passes::Pipeline;
use philia_ir::{FastMath, Type, text};

/// The float arithmetic of the optimised `f(::Float64)`, with a `!` where it is fast.
fn arithmetic(source: &str) -> String {
    let mut engine = Engine::new();
    engine.run(source).unwrap();
    let runtime = engine.runtime().unwrap();
    let types = [text::parse_type("typeof(f)", runtime).unwrap(), Type::FLOAT64];
    let code = runtime.code_ircode(&types, &Pipeline::standard(Level::O2)).unwrap();
    let names = code.placed().filter(|statement| statement.op.is_float_arithmetic()).map(|it| {
        format!("{}{}", it.op.name(), if it.fast_math == FastMath::ALL { "!" } else { "" })
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn the_flags_reach_the_arithmetic_of_the_library() {
    assert_eq!(arithmetic("f(x) = x / 3 + 0.0"), "div_float add_float");
    assert_eq!(arithmetic("f(x) = @fastmath x / 3 + 0.0"), "mul_float!");
    assert_eq!(arithmetic("f(x) = @fastmath 1 + x + 2 + 3"), "add_float!");
    assert_eq!(arithmetic("f(x) = (@fastmath x^2) - x"), "mul_float! sub_float");
    assert_eq!(
        arithmetic("@fastmath function f(x)\nx *= x\n(y -> y - x)(1.0)\nend"),
        "mul_float! sub_float!"
    );
}

#[test]
fn other_functions_and_other_types_stay_exact() {
    assert_eq!(arithmetic("g(x) = x + 0.0; f(x) = @fastmath g(x)"), "add_float");
    let wrapped = "struct W; x::Float64; end; Base.:+(a::W, b::W) = W(a.x + b.x)";
    assert_eq!(arithmetic(&format!("{wrapped}; f(x) = @fastmath W(x) + W(0.0)")), "add_float");
}

#[test]
fn a_value_that_exact_code_shares_loses_its_flags() {
    assert_eq!(arithmetic("f(x) = (@fastmath(x * x), x * x)"), "mul_float");
}

#[test]
fn a_product_is_fused_with_its_sum_where_the_processor_can() {
    #[cfg(target_arch = "x86_64")]
    if !is_x86_feature_detected!("avx2") {
        return;
    }
    let source = "
        @noinline exact(a, b, c) = (a * b + c, a * b - -c, -c - a * b)
        @noinline fused(a, b, c) = @fastmath (a * b + c, a * b - -c, -c - a * b)
        for x in (1 + 2.0^-30, 1 + 2f0^-15)
            lost = (x - 1)^2
            @assert exact(x, x, -(x * x)) == (0, 0, 0)
            @assert fused(x, x, -(x * x)) == (lost, lost, -lost)
        end";
    Engine::new().run(source).unwrap();
}
