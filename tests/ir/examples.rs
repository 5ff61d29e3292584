//! The examples that build and transform IRCode with the editing API.

#[expect(dead_code, reason = "it has a `main`")]
#[path = "../../examples/foreign_front_end.rs"]
mod foreign_front_end;
#[expect(dead_code, reason = "it has a `main`")]
#[path = "../../examples/forward_differentiation.rs"]
mod forward_differentiation;
#[expect(dead_code, reason = "it has a `main`")]
#[path = "../../examples/tracing.rs"]
mod tracing;

use forward_differentiation::{SOURCE, derivatives};

#[test]
fn a_trace_follows_dynamic_calls_through_the_library() {
    let expected = "total|  area|    squared|    = 9|  = 27|  area|    squared|    = 9|  = 9|= 36";
    assert_eq!(tracing::trace(3.0, None).unwrap().join("|"), expected);
    let expected = "total|  area|    doubled|    = 6|  = 18|  area|    doubled|    = 6|  = 6|= 24";
    assert_eq!(tracing::trace(3.0, Some("doubled")).unwrap().join("|"), expected);
}

#[test]
fn a_script_makes_a_power_modular() {
    let printed =
        crate::printed(&[concat!(env!("CARGO_MANIFEST_DIR"), "/examples/edit_ircode.jl")]);
    let expected = (0..1000).fold(1, |power, _| power * 7 % 1009);
    assert!(printed.ends_with(&format!("mod 1009 = {expected}\n")), "{printed}");
}

#[test]
fn the_lisp_runs_loops_and_tail_calls() {
    let lines = foreign_front_end::run().unwrap();
    assert_eq!(lines, ["gcd[1071, 462] = 21", "collatz[27] = 111", "even[10000001] = 0"]);
}

fn check_derivative(source: &str, points: &[f64], analytic: fn(f64) -> f64) {
    for (&x, found) in points.iter().zip(derivatives(source, points).unwrap()) {
        assert!((found - analytic(x)).abs() <= 1e-13 * analytic(x).abs(), "{found} at {x}");
    }
}

#[test]
fn differentiation_gives_the_analytic_derivative() {
    check_derivative(SOURCE, &[-2.0, -0.5, 0.0, 0.25, 1.0, 3.5], |x| {
        let total = x + x * x / 2.0 + x.powi(3) / 3.0 + x.powi(4) / 4.0;
        let slope = 1.0 + x + x * x + x.powi(3);
        match x > 0.0 {
            true => slope * x.sin() + total * x.cos() + 0.5 / x.sqrt(),
            false => -2.0 * x * (-x * x).exp() - slope,
        }
    });
    check_derivative("g(x) = log(x) / cos(x); f(x) = 3g(2x)", &[0.1, 2.0], |x| {
        let y = 2.0 * x;
        6.0 * (1.0 / (y * y.cos()) + y.ln() * y.sin() / y.cos().powi(2))
    });
}

#[test]
fn differentiation_refuses_what_it_has_no_rule_for() {
    let error = derivatives("f(x) = tanh(x)", &[1.0]).unwrap_err().to_string();
    assert!(error.contains("there is no rule for `tanh`"), "{error}");
}
