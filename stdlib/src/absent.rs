//! Tells a call that is wrong from one that is right in Julia, but that this library lacks.
//!
//! `scripts/julia_methods.jl` lists the difference. The build makes each function's absent
//! signatures one hidden constant of Base, a union of tuple types.

use philia_ir::program::has_method;
use philia_ir::{Const, Global, Host, Module, Type};
use philia_jit::Runtime;

/// On each line a function's qualified name, and then the keywords that Julia's takes. `...` stands
/// for any.
const KEYWORDS: &str = include_str!("../julia_keywords.txt");

/// The prefix of the natives that a cargo feature brings, the feature, and what needs it.
const FEATURES: [(&str, &str, &str); 2] =
    [("big_", "bigint", "BigInt"), ("regex_", "regex", "Regex")];

pub(crate) fn native(name: &str) -> Option<String> {
    let (_, feature, ty) = FEATURES.iter().find(|(prefix, ..)| name.starts_with(prefix))?;
    Some(format!("`{ty}`, in a build without the cargo feature `{feature}`,"))
}

/// Describes a call that has found no method, if Julia has one for it. `library_name` names the
/// modules of the library.
pub(crate) fn method(
    runtime: &Runtime,
    call: &[Type],
    library_name: impl Fn(Module) -> Option<&'static str>,
) -> Option<String> {
    let store = runtime.store();
    let (keywords, positional) = match call {
        [Type::KWCALL, named, positional @ ..] => (store.field_names(*named)?, positional),
        _ => (&[][..], call),
    };
    let (&callee, arguments) = positional.split_first()?;
    let definition =
        store.definition(store.name_of(store.type_argument(callee).unwrap_or(callee))?);
    let name = store.symbol_text(definition.name);
    let qualified = format!("{}.{name}", library_name(definition.module)?);

    let is_listed = match runtime.global(Module::BASE, store.symbol(&format!("#{qualified}"))) {
        Global::Constant(Const::Type(absent)) => store.is_subtype(store.tuple(arguments), absent),
        _ => false,
    };
    let keywords: Vec<_> = keywords.iter().map(|&keyword| store.symbol_text(keyword)).collect();
    let is_absent = match keywords[..] {
        [] => is_listed,
        _ => {
            keywords.iter().all(|keyword| takes_keyword(&qualified, keyword))
                && (is_listed || has_method(runtime, positional, runtime.program().newest_world()))
        }
    };
    let types: Vec<_> = arguments.iter().map(|&ty| format!("::{}", store.display(ty))).collect();
    let separator = if keywords.is_empty() { "" } else { "; " };
    is_absent.then(|| {
        format!("Julia's method `{name}({}{separator}{})`", types.join(", "), keywords.join(", "))
    })
}

fn takes_keyword(function: &str, keyword: &str) -> bool {
    let lists = KEYWORDS.lines().filter_map(|line| line.strip_prefix(function)?.strip_prefix(' '));
    lists.flat_map(str::split_whitespace).any(|known| known == keyword || known == "...")
}
