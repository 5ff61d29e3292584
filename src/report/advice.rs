//! Hints for the exceptions that common slips lead to.

use philia_ir::{Location, Module, Type};
use philia_jit::{Root, Runtime, Word};
use philia_lang::spelling::suggestion;

use super::{Report, candidates, names};
use crate::outlines::{Outlines, span_of, visible_names};

/// Adds what can be said of `exception`, which the expression at `place` led to.
pub fn add(
    report: &mut Report,
    exception: &Root,
    place: Option<Location>,
    outlines: &mut Outlines,
) {
    let runtime = outlines.runtime;
    let field = |name| runtime.member(exception, name);
    let message = &report.diagnostic.message;
    report.diagnostic.hint = match library_type_name(runtime, runtime.type_of(exception)) {
        "LoadError" => {
            return field("error")
                .into_iter()
                .for_each(|inner| add(report, &inner, place, outlines));
        }
        "MethodError" => return candidates::add(report, exception, outlines).unwrap_or_default(),
        "UndefVarError" => undefined(exception, place, outlines),
        "FieldError" => missing_field(runtime, exception),
        "BoundsError" => out_of_bounds(runtime, exception),
        kind => by_wording(kind, message).map(String::from),
    };
}

/// The name of a type of the library, or nothing for one of the program's.
pub(super) fn library_type_name(runtime: &Runtime, ty: Type) -> &str {
    let store = runtime.store();
    let definition = store.name_of(ty).map(|name| store.definition(name));
    let definition = definition.filter(|it| matches!(it.module, Module::BASE | Module::CORE));
    definition.map_or("", |definition| store.symbol_text(definition.name))
}

fn by_wording(kind: &str, message: &str) -> Option<&'static str> {
    Some(match kind {
        "TypeError" if message.contains("non-boolean") => {
            "a condition must be `true` or `false`: write a test, as `n != 0` or `!isempty(v)`"
        }
        "ArgumentError" if message.contains("invalid index") && message.contains("Float") => {
            "an index is an integer, and `/` always gives a float: divide with `÷` or `div`"
        }
        "InexactError" if message.contains("Int") && message.contains('.') => {
            "a float becomes an integer only if it is whole: write `round(Int, x)` or `floor(Int, x)`"
        }
        "ErrorException" if message.contains("setfield!: immutable struct") => {
            "only the fields of a `mutable struct` can be assigned"
        }
        "StringIndexError" => "a string's indices count bytes: use `eachindex(s)` or `collect(s)`",
        "StackOverflowError" => "the calls nest too deeply: can the recursion reach its end?",
        _ => return None,
    })
}

fn symbol_field<'a>(runtime: &'a Runtime, exception: &Root, name: &str) -> Option<&'a str> {
    Some(runtime.store().symbol_text(runtime.as_symbol(&runtime.member(exception, name)?)?))
}

fn undefined(exception: &Root, place: Option<Location>, outlines: &mut Outlines) -> Option<String> {
    let runtime = outlines.runtime;
    let name = symbol_field(runtime, exception, "var")?;
    if symbol_field(runtime, exception, "scope") == Some("local") {
        return Some(names::local_hint(runtime, name));
    }
    let (module, place) = (runtime.as_module(&runtime.member(exception, "scope")?)?, place?);
    names::global_hint(runtime, (module, name), &outlines.file(place.file), span_of(place))
}

fn missing_field(runtime: &Runtime, exception: &Root) -> Option<String> {
    let (store, name) = (runtime.store(), symbol_field(runtime, exception, "field")?);
    let ty = runtime.as_type(&runtime.member(exception, "type")?)?;
    let fields = store.field_names(store.unwrap(ty)).into_iter().flatten();
    let misspelled = || suggestion(name, fields.map(|&field| store.symbol_text(field)));
    let as_function = || {
        let own = || visible_names(runtime, Module::MAIN).into_iter().find(|known| *known == name);
        let function = names::translation(name).or_else(own)?;
        Some(format!("a function is not called with a dot: write `{function}(x, ...)`"))
    };
    match library_type_name(runtime, ty) {
        "" | "NamedTuple" => misspelled().or_else(as_function),
        "Dict" => as_function().or(Some("an entry is read with brackets: `d[key]`".into())),
        _ => as_function().or_else(misspelled),
    }
}

fn out_of_bounds(runtime: &Runtime, exception: &Root) -> Option<String> {
    let index = runtime.member(exception, "i")?;
    let is_tuple = runtime.store().is_subtype(runtime.type_of(&index), Type::TUPLE);
    let indices =
        if is_tuple { runtime.items(&index).ok()? } else { vec![runtime.unboxed(&index)] };
    let hint = indices.into_iter().find_map(|index| {
        let first = match index {
            Word::Object(range) => runtime.unboxed(&runtime.member(&range, "start")?),
            number => number,
        };
        match first {
            Word::Bits(Type::INT64, 0) => Some("indices begin at 1: the first item is `v[1]`"),
            Word::Bits(Type::INT64, bits) if (bits as i64) < 0 => {
                Some("an index does not count back from the end: the last item is `v[end]`")
            }
            _ => None,
        }
    });
    hint.map(String::from)
}
