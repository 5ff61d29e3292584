//! The built-in macros, each a function from trees to a tree.

use std::path::Path;

use super::expansion::{BASE, NATIVE, OPS, Template, reserved};
use super::signature::is_signature;
use super::{
    Lowering, array_macros, declaring, inspecting, measuring, refusal, reporting, syntax, testing,
};
use crate::ast::{Expr, ExprKind, Literal, MacroCall};

/// Gives the expansion, or nothing if the arguments do not suit the macro.
type Expander = fn(Vec<Expr>, Template) -> Option<Expr>;

const MACROS: &[(&str, Expander)] = &[
    ("NamedTuple", named_tuple_type),
    ("__DIR__", directory),
    ("__FILE__", file),
    ("__LINE__", line),
    ("__dot__", array_macros::dot),
    ("allocated", |arguments, make| measuring::quantity("bytes", arguments, make)),
    ("allocations", |arguments, make| measuring::quantity("count", arguments, make)),
    ("assert", assert),
    ("assume_effects", last),
    ("boundscheck", unchanged),
    ("code_lowered", |arguments, make| inspecting::code("code_lowered", arguments, make)),
    ("code_native", |arguments, make| inspecting::code("code_native", arguments, make)),
    ("code_typed", |arguments, make| inspecting::code("code_typed", arguments, make)),
    ("code_warntype", |arguments, make| inspecting::code("code_warntype", arguments, make)),
    ("constprop", last),
    ("debug", reporting::debug),
    ("doc", doc),
    ("elapsed", |arguments, make| measuring::quantity("time", arguments, make)),
    ("enum", declaring::enumeration),
    ("error", |arguments, make| reporting::log("Error", arguments, make)),
    ("eval", eval),
    ("evalpoly", evalpoly),
    ("fastmath", unchanged),
    ("inbounds", unchanged),
    ("inferred", testing::inferred),
    ("info", |arguments, make| reporting::log("Info", arguments, make)),
    ("inline", |arguments, make| marked("inline", arguments, make)),
    ("invokelatest", invokelatest),
    ("kwdef", declaring::keyword_struct),
    ("main", declaring::main),
    ("noinline", |arguments, make| marked("noinline", arguments, make)),
    ("nospecializeinfer", unchanged),
    ("opaque", inspecting::opaque),
    ("printf", reporting::printf),
    ("propagate_inbounds", |arguments, make| marked("inline", arguments, make)),
    ("pure", unchanged),
    ("show", show),
    ("showtime", measuring::showtime),
    ("simd", simd),
    ("something", something),
    ("sprintf", reporting::sprintf),
    ("static", unchanged),
    ("test", testing::test),
    ("test_broken", testing::test_broken),
    ("test_nowarn", testing::test_nowarn),
    ("test_skip", testing::test_skip),
    ("test_throws", testing::test_throws),
    ("testset", testing::testset),
    ("threads", array_macros::threads),
    ("time", measuring::time),
    ("timed", measuring::timed),
    ("view", array_macros::view),
    ("views", array_macros::views),
    ("warn", |arguments, make| reporting::log("Warning", arguments, make)),
    ("which", inspecting::which),
];

/// The macros that can be called, without their `@`.
pub fn macro_names() -> impl Iterator<Item = &'static str> {
    let expanded = MACROS.iter().map(|&(name, _)| if name == "__dot__" { "." } else { name });
    expanded.chain(["__MODULE__", "isdefined", "nospecialize"])
}

/// Whether lowering itself deals with the call.
fn is_primitive(call: &MacroCall) -> bool {
    match call.name.as_str() {
        "inline" | "noinline" => call.arguments.positional.is_empty(),
        array_macros::VIEW | array_macros::MAYBE_VIEW => true,
        name => matches!(name, "isdefined" | "nospecialize" | "__MODULE__"),
    }
}

/// Expands a call, whose arguments it takes, unless it is primitive.
pub fn expand(call: &mut MacroCall, make: Template) -> Lowering<Option<Expr>> {
    if is_primitive(call) {
        return Ok(None);
    }
    let name = &call.name;
    let Some((_, expander)) = MACROS.iter().find(|(known, _)| name == known) else {
        let mut error = refusal(&format!("the macro `@{name}`"), make.span);
        let meant = crate::spelling::near(name, macro_names());
        error.hint = meant.first().map(|meant| format!("did you mean `@{meant}`?"));
        return Err(error);
    };
    let arguments = std::mem::take(&mut call.arguments);
    match arguments.parameters.is_none().then(|| expander(arguments.positional, make)).flatten() {
        None => Err(syntax(format!("invalid arguments to `@{name}`"), make.span)),
        expansion => Ok(expansion),
    }
}

pub fn exactly<const COUNT: usize>(arguments: Vec<Expr>) -> Option<[Expr; COUNT]> {
    arguments.try_into().ok()
}

/// For a macro that changes no tree. Indices are always checked, and `fast_math` marks calls later.
fn unchanged(arguments: Vec<Expr>, _: Template) -> Option<Expr> {
    exactly(arguments).map(|[expr]| expr)
}

fn simd(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let mut expr = arguments.pop()?;
    let ExprKind::For(_, body) = &mut expr.kind else { return None };
    let mark = Expr::call(reserved(OPS, "may_reorder", make.span), Vec::new(), make.span);
    **body = make.block([mark, std::mem::replace(body, make.nothing())]);
    Some(expr)
}

/// Puts `@name` at the start of a definition's body. On anything else it has no effect.
fn marked(name: &str, arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [mut expr] = exactly(arguments)?;
    if let Some(body) = definition_body(&mut expr) {
        let call = MacroCall { qualifier: None, name: name.into(), arguments: Default::default() };
        let marker = make.node(ExprKind::MacroCall(Box::new(call)));
        *body = make.block([marker, std::mem::replace(body, make.nothing())]);
    }
    Some(expr)
}

fn definition_body(expr: &mut Expr) -> Option<&mut Expr> {
    match &mut expr.kind {
        ExprKind::Function { body, .. } => body.as_deref_mut(),
        ExprKind::Lambda(_, body) => Some(body),
        ExprKind::Assign(signature, body) if is_signature(signature) => Some(body),
        ExprKind::MacroCall(call) => call.arguments.positional.last_mut().and_then(definition_body),
        _ => None,
    }
}

fn file(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    exactly(arguments).map(|[]| make.string(make.context.file_name))
}

fn directory(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let parent = Path::new(make.context.file_name).parent().and_then(Path::to_str);
    let parent = parent.filter(|parent| !parent.is_empty());
    exactly(arguments)
        .map(|[]| parent.map_or_else(|| make.call_base("pwd", []), |text| make.string(text)))
}

fn line(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    exactly(arguments).map(|[]| make.node(ExprKind::Literal(Literal::Int64(make.line() as i64))))
}

fn assert(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let mut arguments = arguments.into_iter();
    let condition = arguments.next()?;
    let message = match arguments.next() {
        Some(message) => make.call_base("string", [message]),
        None => make.string(&condition.to_string()),
    };
    let error = make.call_base("AssertionError", [message]);
    let throw = Expr::call(reserved(OPS, "throw", make.span), vec![error], make.span);
    let [condition, holds, fails] = [condition, make.nothing(), throw].map(Box::new);
    Some(make.node(ExprKind::Ternary(condition, holds, fails)))
}

fn show(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let mut statements = Vec::new();
    for expr in arguments {
        let (text, value) = (make.string(&expr.to_string()), make.temporary("value"));
        statements.push(make.local(&value, expr));
        statements.push(make.call_base("show_expression", [text, value.clone()]));
        statements.push(value);
    }
    Some(make.block(statements))
}

/// For a hint to the compiler, whose settings precede the code that it applies to.
fn last(mut arguments: Vec<Expr>, _: Template) -> Option<Expr> {
    arguments.pop()
}

/// It is refused only where it is reached, since programs keep it in branches for other versions
/// of Julia and for optional tests.
fn eval(_: Vec<Expr>, make: Template) -> Option<Expr> {
    let refuse = reserved(NATIVE, "refuse", make.span);
    Some(Expr::call(refuse, vec![make.string("the macro `@eval`")], make.span))
}

fn doc(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    Some(make.node(match exactly(arguments) {
        Some([text, subject]) => ExprKind::Documented(Box::new(text), Box::new(subject)),
        None => ExprKind::Unsupported("reading documentation with `@doc`"),
    }))
}

/// Like the function, but it evaluates an argument only if those before it are `nothing`.
fn something(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let none = make.call_base("something", []);
    Some(arguments.into_iter().rev().fold(none, |later, argument| {
        let value = make.temporary("value");
        let [absent, present] =
            ["isnothing", "something"].map(|name| make.call_base(name, [value.clone()]));
        let choice = ExprKind::Ternary(absent.into(), later.into(), present.into());
        make.block([make.local(&value, argument), make.node(choice)])
    }))
}

fn evalpoly(mut arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let coefficients = arguments.split_off(arguments.len().min(1));
    Some(make.call_base("evalpoly", [arguments.pop()?, make.tuple(coefficients)]))
}

fn invokelatest(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [mut call] = exactly(arguments)?;
    let ExprKind::Call { callee, arguments, .. } = &mut call.kind else { return None };
    let function = std::mem::replace(&mut **callee, reserved(BASE, "invokelatest", make.span));
    arguments.positional.insert(0, function);
    Some(call)
}

/// `@NamedTuple{a::Int, b}` is `NamedTuple{(:a, :b), Tuple{Int, Any}}`.
fn named_tuple_type(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [list] = exactly(arguments)?;
    let (ExprKind::Braces(fields) | ExprKind::Block(fields)) = list.kind else { return None };
    let parts = fields.into_iter().map(|field| {
        let (name, ty) = match field.kind {
            ExprKind::Typed(Some(name), ty) => (*name, *ty),
            _ => (field, reserved(BASE, "Any", make.span)),
        };
        Some((make.node(ExprKind::Literal(Literal::Symbol(name.as_name()?.clone()))), ty))
    });
    let (names, types): (Vec<_>, Vec<_>) = parts.collect::<Option<_>>()?;
    let apply = |head, parameters| {
        make.node(ExprKind::Curly(reserved(BASE, head, make.span).into(), parameters))
    };
    Some(apply("NamedTuple", vec![make.tuple(names), apply("Tuple", types)]))
}
