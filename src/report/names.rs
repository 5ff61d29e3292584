//! Why a name is not defined.

use philia_ir::Module;
use philia_jit::Runtime;
use philia_lang::KEYWORDS;
use philia_lang::ast::{Expr, ExprKind, Span};
use philia_lang::outline::{bindings, path_to};
use philia_lang::spelling::suggestion;
use philia_stdlib::{image, is_julia_export};

use crate::outlines::{Outline, library_names, visible_names};

/// Julia's word for one that other languages have.
pub(super) fn translation(name: &str) -> Option<&'static str> {
    Some(match name {
        "True" | "TRUE" => "true",
        "False" | "FALSE" => "false",
        "None" | "null" | "NULL" | "nil" | "undefined" | "pass" => "nothing",
        "len" | "numel" | "strlen" => "length",
        "str" | "toString" | "num2str" => "string",
        "int" => "Int",
        "bool" => "Bool",
        "list" | "as_list" => "collect",
        "sorted" => "sort",
        "reversed" => "reverse",
        "append" | "push" => "push!",
        "upper" | "toUpperCase" => "uppercase",
        "lower" | "toLowerCase" => "lowercase",
        "items" => "pairs",
        "shape" => "size",
        "input" => "readline",
        "isinstance" => "isa",
        "type" => "typeof",
        "pow" => "^",
        "disp" | "puts" | "console" => "println",
        "printf" | "fprintf" => "@printf",
        "sprintf" => "@sprintf",
        "assert" => "@assert",
        "elif" | "elsif" => "elseif",
        "endif" | "endfor" | "endwhile" | "endfunction" => "end",
        _ => return None,
    })
}

/// The hint for the global `name`, which is read at `span` and has no value.
pub(crate) fn global_hint(
    runtime: &Runtime,
    (module, name): (Module, &str),
    file: &Outline,
    span: Span,
) -> Option<String> {
    let is_qualified = |expr: &&Expr| matches!(expr.kind, ExprKind::Field(..));
    let path = path_to(&file.statements, span);
    let nearby = path.iter().find(|expr| !matches!(expr.kind, ExprKind::Module { .. }));
    let locals = nearby.filter(|_| !path.last().is_some_and(is_qualified));
    let locals = locals.into_iter().flat_map(|statement| bindings(statement));
    let words = KEYWORDS.iter().copied().chain(["true", "false"]);
    let candidates =
        locals.map(|(name, _)| name.as_str()).chain(visible_names(runtime, module)).chain(words);
    (binding_hint(name, file, span))
        .or_else(|| home_hint(name))
        .or_else(|| translation(name).map(|word| format!("in Julia this is `{word}`")))
        .or_else(|| suggestion(name, candidates))
}

/// For a name that a module of the library exports.
pub(crate) fn home_hint(name: &str) -> Option<String> {
    let home = image::modules().iter().find(|module| module.exports.contains(&name))?.name;
    Some(match philia_stdlib::PACKAGES.contains(&home) {
        true => format!("it comes with `using {home}`"),
        false => format!("write `{home}.{name}`"),
    })
}

/// For the refusal of something that Julia programs edit IRCode with.
fn editing_hint(feature: &str) -> Option<String> {
    const NODES: [&str; 9] = [
        "Argument",
        "CodeInfo",
        "GotoIfNot",
        "GotoNode",
        "PhiNode",
        "PiNode",
        "ReturnNode",
        "SSAValue",
        "SlotNumber",
    ];
    let name = feature.split('`').nth(1)?;
    let is_editing = feature.starts_with("editing IRCode")
        || matches!(name, "Expr" | "GlobalRef")
        || name.starts_with("Compiler.")
        || name.strip_prefix("Core.").is_some_and(|node| NODES.contains(&node));
    is_editing.then(|| {
        "IRCode is edited as text, with `parse(IRCode, text)`, or after `using IREditing`: see docs/editing.md".into()
    })
}

/// For the refusal of a name in a module of the library, such as "`Base.shwo`".
pub(crate) fn library_hint(feature: &str) -> Option<String> {
    editing_hint(feature).or_else(|| spelling_hint(feature))
}

fn spelling_hint(feature: &str) -> Option<String> {
    let (module, name) = feature.strip_prefix('`')?.strip_suffix('`')?.split_once('.')?;
    let index = image::modules().iter().position(|known| known.name == module)?;
    let is_offered =
        |known: &&str| is_julia_export(known) || image::modules()[index].exports.contains(known);
    suggestion(name, library_names(index).filter(is_offered)).filter(|_| !is_julia_export(name))
}

/// For a name that the file does give a value, but not in time or not in this scope.
fn binding_hint(name: &str, file: &Outline, span: Span) -> Option<String> {
    let all = file.statements.iter().flat_map(bindings);
    let places = all.filter(|(bound, _)| *bound == name).map(|(_, place)| place);
    let place = places.min_by_key(|place| place.start.abs_diff(span.start))?;
    let line = file.lines.line(place.start);
    let path = path_to(&file.statements, place);
    let around = path.iter().rev().filter(|expr| expr.span != place);
    let scope = around.filter(|expr| !is_module_of(expr, span)).find_map(|expr| scope_name(expr));
    Some(match scope {
        Some(scope) => format!("the `{name}` of line {line} exists only inside its {scope}"),
        None if place.start > span.start => format!("it is defined only later, on line {line}"),
        None => format!("line {line}, which would give it a value, has not done so"),
    })
}

fn is_module_of(expr: &Expr, span: Span) -> bool {
    matches!(expr.kind, ExprKind::Module { .. }) && expr.span.to(span) == expr.span
}

fn scope_name(expr: &Expr) -> Option<&'static str> {
    Some(match &expr.kind {
        ExprKind::For(..) | ExprKind::While(..) | ExprKind::Generator(..) => "loop",
        ExprKind::Let(..) => "`let`",
        ExprKind::Try(_) => "part of the `try`",
        ExprKind::Module { .. } => "module",
        _ => return philia_lang::outline::signature_of(expr).map(|_| "function"),
    })
}

/// The hint for a local that is read before it has a value.
pub(super) fn local_hint(runtime: &Runtime, name: &str) -> String {
    match runtime.has_variable(Module::MAIN, runtime.store().symbol(name)) {
        true => format!(
            "assigning `{name}` here makes a new local; for the global, write `global {name}`"
        ),
        false => "no assignment to it has run before this place".into(),
    }
}
