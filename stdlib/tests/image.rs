//! The index of the library, and the code that it leads to.

use philia_ir::{Module, Op, Store};
use philia_stdlib::image::{self, Binding, Entry};

const BASE: usize = 0;

/// The source text of an entry's statement.
fn source(entry: &Entry) -> &'static str {
    let location = entry.decode(&Store::new(), Module::MAIN).location;
    &image::files()[location.file as usize].1[location.start as usize..location.end as usize]
}

#[test]
fn every_entry_decodes_and_every_method_entry_defines_a_method() {
    let store = Store::new();
    for module in 0..image::modules().len() {
        for name in image::names(module) {
            if let Some(Binding::Code(entry)) = image::binding(module, name) {
                assert_eq!(entry.module(), module);
                assert!(!entry.decode(&store, Module::MAIN).statements.is_empty(), "{name}");
            }
            for entry in image::methods(module, name) {
                let code = entry.decode(&store, Module::MAIN);
                assert!(code.placed().any(|statement| statement.op == Op::DefineMethod), "{name}");
            }
        }
    }
}

#[test]
fn a_name_is_bound_by_its_kind() {
    assert_eq!(image::binding(BASE, "+"), Some(Binding::Function));
    assert!(matches!(image::binding(BASE, "Pair"), Some(Binding::Code(_))));
    assert_eq!(image::binding(BASE, "Int64"), None);
    assert_eq!(image::binding(BASE, "no such name"), None);
    let Some(Binding::Module(inner)) = image::binding(BASE, "MathConstants") else { panic!() };
    assert_eq!(
        (image::modules()[inner].name, image::modules()[inner].parent),
        ("MathConstants", BASE)
    );
}

#[test]
fn constructors_are_filed_under_the_type_that_an_alias_names() {
    assert!(image::methods(BASE, "Int").is_empty() && image::methods(BASE, "Vector").is_empty());
    assert!(!image::methods(BASE, "Array").is_empty());
    let has =
        |name, text| image::methods(BASE, name).iter().any(|entry| source(entry).contains(text));
    assert!(has("Number", "::Type{T}") && has("Any", "::Type{T}"));
    assert!(has("ComposedFunction", "::ComposedFunction)("));
}

#[test]
fn an_entry_tells_what_its_methods_take() {
    let takes = |name, arity, heads: &[Option<&'static str>]| {
        let mut entries = image::methods(BASE, name).iter();
        entries.any(|entry| entry.arity() == arity && entry.heads().eq(heads.iter().copied()))
    };
    assert!(takes("iterate", 2..=2, &[Some("Array"), Some("Int64")]));
    assert!(takes("iterate", 1..=2, &[None, Some("Int64")]));
    assert!(takes("tuple", 0..=usize::MAX, &[None]));
}
