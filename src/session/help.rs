//! `?name`: docstrings, the library's and the program's, with the methods and the near matches.

use std::fmt::Write;

use philia_ir::types::Flavor;
use philia_ir::{Module, Type};
use philia_jit::{Root, Runtime};
use philia_lang::ast::{Expr, ExprKind};
use philia_lang::outline::{Documentation, documentation};
use philia_lang::report::{Color, paint, visible};
use philia_lang::{KEYWORDS, macro_names, normalize, parse, spelling};
use philia_stdlib::{image, is_julia_export};

use super::completion::{OTHER_WORDS, value_of};
use crate::methods::Heading;
use crate::outlines::{Outlines, visible_names};
use crate::report::names::home_hint;

const MAX_MATCHES: usize = 8;
const MAX_SIGNATURES: usize = 6;

/// The docstrings that the program has given, by name, in order.
#[derive(Default)]
struct Docstrings(std::collections::HashMap<String, Vec<Documentation>>);

/// Keeps the docstring of a top-level statement, in place of any for the same signature.
pub(crate) fn note(runtime: &Runtime, statement: &Expr, source: &str) {
    if let Some(new) = documentation(statement, source) {
        let mut docstrings = runtime.state::<Docstrings>();
        let known = docstrings.0.entry(new.name.to_string()).or_default();
        known.retain(|old| old.signature != new.signature);
        known.push(new);
    }
}

pub(super) fn answer(runtime: &Runtime, query: &str, color: bool) -> String {
    let query = normalize(query.trim());
    let is_path = query.starts_with(char::is_alphabetic);
    let query = match query.split(['(', '{', ' ']).next().filter(|it| !it.is_empty()) {
        None if query.is_empty() => "?",
        head => head.unwrap_or(&query),
    };
    let (qualifier, name) = query.rsplit_once('.').filter(|_| is_path).unwrap_or(("", query));
    let value = value_of(runtime, query);
    let is_own = value.as_ref().is_some_and(|value| is_programs(runtime, value, name));
    let mut texts = if is_own { Vec::new() } else { library_texts(qualifier, name) };
    let own = runtime.state::<Docstrings>().0.get(name).cloned();
    texts.extend(own.into_iter().flatten().map(|it| it.text));

    let mut paragraphs = Vec::new();
    let matches = near_matches(runtime, name);
    if !matches.is_empty() {
        paragraphs.push(format!("search: {}", visible(&matches.join(" "))));
    }
    let facts = value.as_ref().map(|value| facts(runtime, name, value)).unwrap_or_default();
    if !facts.is_empty() {
        paragraphs.push(paint(&indented(&facts), Color::Cyan, color));
    }
    paragraphs.extend(texts.iter().map(|text| with_code_tinted(&indented(text), color)));
    let remark = match (texts.is_empty(), value.is_some()) {
        (true, true) => Some(format!("`{name}` has no docstring.")),
        (false, true) => None,
        (true, false) if is_julia_export(name) => {
            Some(format!("Julia's `{name}` is outside Philia's subset."))
        }
        (true, false) => Some(format!("`{query}` is not defined.")),
        (false, false) => home_hint(name).map(|hint| format!("Not yet in `Main`: {hint}.")),
    };
    paragraphs.extend(remark.map(|remark| indented(&remark)));
    paragraphs.join("\n\n") + "\n"
}

/// Whether the name has a meaning that the program gave it, which hides the library's.
fn is_programs(runtime: &Runtime, value: &Root, name: &str) -> bool {
    let store = runtime.store();
    let owner = store.name_of(runtime.as_type(value).unwrap_or(runtime.type_of(value)));
    let outer = |&module: &Module| (module > Module::CORE).then(|| store.module_parent(module));
    let home = owner.map(|owner| store.definition(owner).module);
    runtime.has_variable(Module::MAIN, store.symbol(name))
        || std::iter::successors(home, outer).any(|module| module == Module::MAIN)
}

/// Those in the module that `qualifier` names. Without one, Base's come before any other's.
fn library_texts(qualifier: &str, name: &str) -> Vec<String> {
    fn search(
        statements: &[Expr],
        (module, name): (&str, &str),
        source: &str,
        found: &mut Vec<(String, String)>,
    ) {
        for statement in statements {
            let own = documentation(statement, source).filter(|it| it.name == name);
            found.extend(own.map(|it| (module.into(), it.text)));
            let subject = match &statement.kind {
                ExprKind::Documented(_, subject) => subject,
                _ => statement,
            };
            if let ExprKind::Module { name: inner, body, .. } = &subject.kind {
                search(body, (inner, name), source, found);
            }
        }
    }
    let mut found = Vec::new();
    for (_, source) in image::files().iter().filter(|(_, source)| source.contains(name)) {
        search(&parse(source).statements, ("Base", name), source, &mut found);
    }
    let wanted = qualifier.rsplit('.').next().filter(|it| !it.is_empty()).unwrap_or("Base");
    if found.iter().any(|(module, _)| module == wanted) {
        found.retain(|(module, _)| module == wanted);
    }
    found.into_iter().map(|(_, text)| text).collect()
}

fn near_matches(runtime: &Runtime, name: &str) -> Vec<String> {
    let macros: Vec<_> = macro_names().map(|name| format!("@{name}")).collect();
    let mut names = [&visible_names(runtime, Module::MAIN)[..], KEYWORDS, &OTHER_WORDS].concat();
    names.extend(macros.iter().map(String::as_str));
    names.extend(image::modules().iter().flat_map(|module| module.exports));
    names.sort_unstable();
    names.dedup();
    let folded = name.to_lowercase();
    let mut matches: Vec<_> =
        names.iter().copied().filter(|other| other.to_lowercase().contains(&folded)).collect();
    matches.sort_by_key(|other| (!other.starts_with(name), other.len()));
    let misspelled = spelling::near(name, names);
    let others: Vec<_> = misspelled.into_iter().filter(|it| !matches.contains(it)).collect();
    matches.into_iter().chain(others).take(MAX_MATCHES).map(String::from).collect()
}

/// What the runtime knows of a value: a type's definition, a function's signatures.
fn facts(runtime: &Runtime, name: &str, value: &Root) -> String {
    let (store, ty) = (runtime.store(), runtime.type_of(value));
    if let Some(ty) = runtime.as_type(value) {
        return declaration(runtime, ty).unwrap_or_else(|| store.display(ty));
    }
    if !store.is_subtype(ty, Type::FUNCTION) {
        return format!("{name}::{}", store.display(ty));
    }
    let mut methods = runtime.all_methods(ty);
    methods.sort_by_key(|method| store.size(method.signature.ty));
    let mut outlines = Outlines::new(runtime);
    let headings =
        methods.iter().take(MAX_SIGNATURES).map(|it| Heading::of(it, &mut outlines).text());
    let mut text = headings.collect::<Vec<_>>().join("\n");
    if methods.len() > MAX_SIGNATURES {
        _ = write!(text, "\n⋮ methods({name}) lists all {}", methods.len());
    }
    text
}

fn declaration(runtime: &Runtime, ty: Type) -> Option<String> {
    let store = runtime.store();
    let definition = store.definition(store.name_of(ty)?);
    let (body, supertype) = (store.unwrap(ty), store.supertype(store.unwrap(ty)));
    let shown = |ty| store.display_within(ty, store.parameters(body));
    let mut text = String::from(match definition.flavor {
        Flavor::Abstract => "abstract type ",
        Flavor::Mutable => "mutable struct ",
        Flavor::Struct => "struct ",
        _ => "",
    });
    text += &shown(body);
    if supertype != Type::ANY {
        _ = write!(text, " <: {}", shown(supertype));
    }
    let is_own = !matches!(definition.module, Module::BASE | Module::CORE);
    for fields in definition.fields().filter(|_| is_own).into_iter() {
        for (&name, &ty) in fields.names.iter().zip(&fields.types) {
            _ = write!(text, "\n    {}::{}", store.symbol_text(name), shown(ty));
        }
    }
    Some(text)
}

fn indented(text: &str) -> String {
    let lines = text.trim_end().lines().map(|line| visible(format!("  {line}").trim_end()));
    lines.collect::<Vec<_>>().join("\n")
}

/// With colour, a tint takes the place of the backticks around code.
fn with_code_tinted(text: &str, color: bool) -> String {
    if !color {
        return text.into();
    }
    let parts = text.split('`').enumerate();
    parts.map(|(index, part)| paint(part, Color::Cyan, index % 2 == 1)).collect()
}
