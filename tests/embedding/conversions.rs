//! Rust's values as a script's, and back.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fmt::Debug;

use philia::{Engine, ErrorKind, FromValue, IntoValue};

use crate::{Outcome, assert_fails};

#[track_caller]
fn check<T: IntoValue + FromValue + Clone + PartialEq + Debug>(
    engine: &mut Engine,
    rust: T,
    text: &str,
) {
    engine.set_global("given", rust.clone()).unwrap();
    let same = format!("written = {text}; typeof(given) == typeof(written) && given == written");
    assert!(engine.eval::<bool>(&same).unwrap(), "{text}");
    assert_eq!(engine.global::<T>("written").unwrap(), rust);
}

#[test]
fn values_go_both_ways() {
    let engine = &mut Engine::new();
    check(engine, i8::MIN, "typemin(Int8)");
    check(engine, -2i16, "Int16(-2)");
    check(engine, -3i32, "Int32(-3)");
    check(engine, i64::MIN, "typemin(Int)");
    check(engine, (255u8, 2u16, 3u32, u64::MAX), "(0xff, 0x0002, 0x00000003, typemax(UInt))");
    check(engine, (7usize, -7isize), "(7, -7)");
    check(engine, (0.5f32, f64::INFINITY, true), "(0.5f0, Inf, true)");
    check(engine, ('\0', 'é', '🦀'), r"('\0', 'é', '🦀')");
    check(engine, String::from("a\0β"), r#""a\0β""#);
    check(engine, None::<i64>, "nothing");
    check(engine, Some(1i64), "1");
    check(engine, Vec::<f64>::new(), "Float64[]");
    check(engine, [true, false], "Bool[1, 0]");
    check(engine, vec![Some(1i64), None], "Union{Nothing,Int}[1, nothing]");
    check(engine, vec![vec![(1i64, String::from("a"))]], r#"[[(1, "a")]]"#);
    check(engine, HashMap::from([(String::from("k"), vec![1i64])]), r#"Dict("k" => [1])"#);
    check(engine, BTreeMap::from([(1i64, 2.0)]), "Dict(1 => 2.0)");
    check(engine, BTreeMap::<i64, f64>::new(), "Dict{Int,Float64}()");
    check(engine, HashSet::from([1i64, 2]), "Set([1, 2])");
}

#[test]
fn a_result_takes_the_type_that_is_asked_for() -> Outcome {
    let mut engine = Engine::new();
    assert_eq!(engine.eval::<(f64, u8, i64, f32)>("(1, 2.0, true, 1 // 4)")?, (1.0, 2, 1, 0.25));
    assert_eq!(engine.eval::<Vec<f64>>("1:3")?, [1.0, 2.0, 3.0]);
    assert_eq!(engine.eval::<Vec<char>>("fill('a', 100_000)")?, ['a'; 100_000]);
    assert_eq!(engine.eval::<Vec<i64>>("[1 2; 3 4]")?, [1, 3, 2, 4]);
    assert_eq!(engine.eval::<Vec<String>>("(:a, SubString(\"xbx\", 2, 2))")?, ["a", "b"]);
    assert_eq!(engine.eval::<(char, i64)>("'a' => 1")?, ('a', 1));
    assert_eq!(engine.eval::<BTreeSet<u8>>("[2, 1, 2]")?, BTreeSet::from([1, 2]));
    assert_eq!(
        engine.eval::<HashMap<String, f64>>("(a = 1,)")?,
        HashMap::from([("a".into(), 1.0)])
    );
    Ok(())
}

#[test]
fn what_does_not_fit_is_an_error() {
    let mut engine = Engine::new();
    let kind = ErrorKind::Conversion;
    assert_fails(engine.eval::<u8>("256"), kind, "256 does not fit u8");
    assert_fails(engine.eval::<usize>("-1"), kind, "-1 does not fit usize");
    assert_fails(engine.eval::<i64>("2.5"), kind, "2.5 does not fit i64");
    assert_fails(engine.eval::<i64>("NaN"), kind, "NaN");
    assert_fails(engine.eval::<u64>("1e300"), kind, "does not fit");
    assert_fails(engine.eval::<i64>("'a'"), kind, "Char");
    assert_fails(engine.eval::<bool>("1"), kind, "Int64");
    assert_fails(engine.eval::<f64>("nothing"), kind, "Nothing");
    assert_fails(engine.eval::<String>(r#""\xff""#), kind, "UTF-8");
    assert_fails(engine.eval::<char>(r"'\xff'"), kind, "Unicode");
    assert_fails(engine.eval::<Vec<i64>>("\"abc\""), kind, "Vec<i64>");
    assert_fails(engine.eval::<(i64, i64)>("(1, 2, 3)"), kind, "expected 2");
    assert_fails(engine.value(usize::MAX), kind, "Int64");
    let unassigned = engine.eval::<Vec<String>>("Vector{String}(undef, 1)");
    assert_fails(unassigned, ErrorKind::Exception, "UndefRefError");
}
