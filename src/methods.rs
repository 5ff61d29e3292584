//! Methods as people read them, for reports and for `methods` and `which`.

use philia_ir::program::Method;
use philia_ir::types::{Flavor, Kind};
use philia_ir::{Const, Module, Op, Store, Type};
use philia_jit::{Call, Failure, Native, Reply, Root, Runtime, Thrown, Word};
use philia_lang::ast::ExprKind;
use philia_lang::outline;

use crate::outlines::{Outlines, span_of};

pub(crate) const NATIVES: &[Native] = &[
    Native::new("method_count", &[Type::TYPE], Type::INT64, |call| {
        Ok((call.runtime().all_methods(call.ty(0)).len() as i64).into())
    }),
    Native::new("list_methods", &[Type::TYPE, Type::TYPE], Type::ANY, list_methods),
];

/// A signature in pieces of text.
pub(crate) struct Heading {
    pub callee: String,
    pub parameters: Vec<String>,
    /// The keywords, the closing parenthesis and any `where`.
    pub ending: String,
}

impl Heading {
    pub fn of(method: &Method, outlines: &mut Outlines) -> Heading {
        let store = outlines.runtime.store();
        let written = outlines.parameters(method.code.location).unwrap_or_default();
        let declared = store.parameters(method.signature.tuple);
        let shown = |ty| store.display_within(ty, &method.signature.variables);
        let parameter = |(position, &ty): (usize, &Type)| {
            let name = written.positional.get(position).map_or("", String::as_str);
            let (ty, dots) = match *store.kind(ty) {
                Kind::Vararg { element, count: None } => (element, "..."),
                _ => (ty, ""),
            };
            match ty == Type::ANY && !name.is_empty() {
                true => format!("{name}{dots}"),
                false => format!("{name}::{}{dots}", shown(ty)),
            }
        };
        let parameters: Vec<_> = declared[1..].iter().enumerate().map(parameter).collect();
        let keywords = match &written.keywords[..] {
            [] => String::new(),
            _ if parameters.len() < written.positional.len() => "; ...".into(),
            keywords => format!("; {}", keywords.join(", ")),
        };
        let variables: Vec<_> =
            method.signature.variables.iter().map(|&it| store.display(it)).collect();
        let clause = match &variables[..] {
            [] => String::new(),
            [only] => format!(" where {only}"),
            _ => format!(" where {{{}}}", variables.join(", ")),
        };
        let callee = callee_text(store, declared[0], shown);
        Heading { callee, parameters, ending: format!("{keywords}){clause}") }
    }

    pub fn text(&self) -> String {
        format!("{}({}{}", self.callee, self.parameters.join(", "), self.ending)
    }
}

fn callee_text(store: &Store, callee: Type, shown: impl Fn(Type) -> String) -> String {
    let definition = store.name_of(callee).map(|name| store.definition(name));
    match (definition, store.parameters(callee)) {
        (Some(function), _) if function.flavor == Flavor::Function => {
            store.symbol_text(function.name).into()
        }
        (_, &[ty]) if store.name_of(callee) == store.name_of(Type::TYPE) => shown(ty),
        _ => format!("(::{})", shown(callee)),
    }
}

/// `(callee type, tuple type of a call)`, giving the fields of each `Method` that it may reach.
fn list_methods(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime();
    let mut outlines = Outlines::new(runtime);
    let listed = (runtime.methods_within(call.ty(0), call.ty(1)).iter())
        .map(|method| fields(method, &mut outlines).map(Word::Object))
        .collect::<Result<_, _>>()
        .and_then(|rows| runtime.new_vector(Type::ANY, rows));
    listed.map(|rows| call.reply(&rows)).map_err(|failure| runtime.resume(failure))
}

fn fields(method: &Method, outlines: &mut Outlines) -> Result<Root, Failure> {
    let (runtime, location) = (outlines.runtime, method.code.location);
    let (store, file) = (runtime.store(), outlines.file(location.file));
    let outermost = if file.is_library { Module::BASE } else { Module::MAIN };
    let home = (outline::path_to(&file.statements, span_of(location)).into_iter())
        .filter_map(|expr| match &expr.kind {
            ExprKind::Module { name, .. } => Some(name),
            _ => None,
        })
        .fold(outermost, |outer, name| inner_module(runtime, outer, name).unwrap_or(outer));
    let fields = [
        Const::Symbol(method.code.name),
        Const::Module(home),
        Const::Symbol(store.symbol(&file.name)),
        Const::int(file.lines.line(location.start).into()),
        Const::Type(method.signature.ty),
        Const::int(method.code.parameters.len() as i64),
        Const::bool(method.is_variadic),
        store.string(Heading::of(method, outlines).text().as_bytes()),
    ];
    runtime.operate(Op::Tuple, &fields.map(|field| Word::Object(runtime.root_constant(field))))
}

/// The module that `name` stands for in `outer`.
pub(crate) fn inner_module(runtime: &Runtime, outer: Module, name: &str) -> Option<Module> {
    runtime.as_module(&runtime.member(&runtime.root_constant(Const::Module(outer)), name)?)
}
