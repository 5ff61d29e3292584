//! Constants and qualified names, against the text that Julia gives them.

use crate::constant::{Const, Module};
use crate::types::{Flavor, Store, Type};

#[test]
fn constants_print_as_in_julia() {
    let store = Store::new();
    let symbol = |text| Const::Symbol(store.symbol(text));
    let single = |value: f32| Const::Bits(Type::FLOAT32, value.to_bits().into());
    for (constant, expected) in [
        (Const::int(-3), "-3"),
        (Const::Bits(Type::INT8, 0xff), "-1"),
        (Const::Bits(Type::UINT16, 10), "0x000a"),
        (Const::bool(true), "true"),
        (Const::float(1e5), "100000.0"),
        (Const::float(1e6), "1.0e6"),
        (Const::float(1e-4), "0.0001"),
        (Const::float(-1.5e-5), "-1.5e-5"),
        (Const::float(-0.0), "-0.0"),
        (Const::float(f64::NEG_INFINITY), "-Inf"),
        (single(1.0), "1.0f0"),
        (single(1e10), "1.0f10"),
        (single(f32::NAN), "NaN32"),
        (Const::Bits(Type::CHAR, 0), r"'\0'"),
        (Const::Bits(Type::CHAR, 0x2700_0000), r"'\''"),
        (Const::Bits(Type::CHAR, 0xc3a9_0000), "'é'"),
        (Const::Bits(Type::CHAR, 0xe280_8b00), r"'\u200b'"),
        (Const::Bits(Type::CHAR, 0x8000_0000), r"'\x80'"),
        (store.string(b"a$\"\\\x1b\x7f\xff\x001\n'"), r#""a\$\"\\\e\x7f\xff\x001\n'""#),
        (symbol("push!"), ":push!"),
        (symbol(".+"), ":.+"),
        (symbol("=="), ":(==)"),
        (symbol("true"), "Symbol(\"true\")"),
        (symbol("a b"), "Symbol(\"a b\")"),
        (store.aggregate(store.tuple(&[Type::SYMBOL]), &[symbol("a")]), "(:a,)"),
    ] {
        assert_eq!(store.display_const(constant), expected);
    }
}

#[test]
fn hidden_names_are_qualified() {
    let store = Store::new();
    let inner = store.new_module(store.symbol("M"), Module::MAIN);
    for (name, module, flavor, expected) in [
        ("Q", inner, Flavor::Struct, "Main.M.Q"),
        ("g", inner, Flavor::Function, "typeof(Main.M.g)"),
        ("OneTo", Module::BASE, Flavor::Struct, "Base.OneTo"),
        ("+", Module::MAIN, Flavor::Function, "typeof(+)"),
        ("#5#6", Module::MAIN, Flavor::Closure, "var\"#5#6\""),
    ] {
        let ty = store.definition(store.declare(store.symbol(name), module, flavor, &[])).wrapper();
        assert_eq!(store.display_with(ty, &|module, _| module == Module::MAIN), expected);
    }
}
