//! The macros that write definitions: `@enum`, `@kwdef` and `@main`.

use super::expansion::{BASE, OPS, Template, reserved};
use super::macros::exactly;
use super::types::TypeVariable;
use crate::ast::{Arguments, Expr, ExprKind, Literal, Name, Notation};

fn typed(value: Option<Expr>, ty: Expr, make: Template) -> Expr {
    make.node(ExprKind::Typed(value.map(Box::new), Box::new(ty)))
}

fn applied(head: Expr, parameters: Vec<Expr>, make: Template) -> Expr {
    make.node(ExprKind::Curly(Box::new(head), parameters))
}

/// `Base.name(::argument) = result`
fn constant_method(name: &str, argument: Expr, result: Expr, make: Template) -> Expr {
    make.assign(&make.call_base(name, [typed(None, argument, make)]), result)
}

/// A struct of one integer, a constant for each member, and the methods that `enums.jl` asks for.
pub fn enumeration(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let mut arguments = arguments.into_iter();
    let heading = arguments.next()?;
    let (name, integer) = match heading.kind {
        ExprKind::Typed(Some(name), integer) => (*name, *integer),
        _ => (heading, reserved(BASE, "Int32", make.span)),
    };
    name.as_name()?;
    let mut statements = vec![enumerated_struct(&name, &integer, make)];
    let (mut members, mut symbols) = (Vec::<Expr>::new(), Vec::new());
    for member in arguments.flat_map(listed) {
        let (member, number) = match member.kind {
            ExprKind::Assign(member, number) => (*member, *number),
            _ => {
                (member, make.call_base("enum_successor", Vec::from_iter(members.last().cloned())))
            }
        };
        let symbol = make.node(ExprKind::Literal(Literal::Symbol(member.as_name()?.clone())));
        (!symbols.contains(&symbol)).then_some(())?;
        let number = make.call_base("convert", [integer.clone(), number]);
        let value =
            Expr::call(reserved(OPS, "new", make.span), vec![name.clone(), number], make.span);
        let global = make.node(ExprKind::Global(vec![make.assign(&member, value)]));
        statements.push(make.node(ExprKind::Const(Box::new(global))));
        members.push(member);
        symbols.push(symbol);
    }
    members.first()?;
    let members = make.tuple(members);
    statements.push(make.call_base("check_enum_values", [members.clone()]));
    let ty = applied(reserved(BASE, "Type", make.span), vec![name], make);
    statements.push(constant_method("instances", ty.clone(), members, make));
    statements.push(constant_method("instance_names", ty, make.tuple(symbols), make));
    statements.push(make.nothing());
    Some(make.block(statements))
}

/// The members that one argument of `@enum` lists, without their docstrings.
fn listed(argument: Expr) -> Vec<Expr> {
    match argument.kind {
        ExprKind::Block(members) => members.into_iter().flat_map(listed).collect(),
        ExprKind::Documented(_, member) => listed(*member),
        ExprKind::Literal(Literal::String(_)) => Vec::new(),
        _ => vec![argument],
    }
}

fn enumerated_struct(name: &Expr, integer: &Expr, make: Template) -> Expr {
    let number = Expr::name("#number", make.span);
    let parameter = typed(Some(number.clone()), reserved(BASE, "Integer", make.span), make);
    let constructor = make.assign(
        &Expr::call(name.clone(), vec![parameter], make.span),
        make.call_base("enum_instance", [name.clone(), number.clone()]),
    );
    let supertype = applied(reserved(BASE, "Enum", make.span), vec![integer.clone()], make);
    let signature = make.node(ExprKind::Subtype(Some(name.clone().into()), supertype.into()));
    let body = make.block([typed(Some(number), integer.clone(), make), constructor]);
    make.node(ExprKind::Struct { mutable: false, signature: signature.into(), body: body.into() })
}

/// The struct without its defaults, and constructors that take each field as a keyword.
pub fn keyword_struct(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [mut definition] = exactly(arguments)?;
    let ExprKind::Struct { signature, body, .. } = &mut definition.kind else { return None };
    let mut fields = Vec::new();
    take_defaults(body, &mut fields, make);
    let constructor = |callee: Expr| {
        let keywords = fields.iter().map(|(name, default)| match default {
            Some(value) => make.node(ExprKind::Keyword(name.clone().into(), value.clone().into())),
            None => name.clone(),
        });
        let arguments = Arguments { positional: Vec::new(), parameters: Some(keywords.collect()) };
        let names = fields.iter().map(|(name, _)| name.clone()).collect();
        let body = Expr::call(callee.clone(), names, make.span);
        let (callee, arguments) = (Box::new(callee), Box::new(arguments));
        (make.node(ExprKind::Call { callee, arguments, notation: Notation::Call }), body)
    };
    let own = match &signature.kind {
        ExprKind::Subtype(Some(own), _) => own,
        _ => &*signature,
    };
    let constructors = match &own.kind {
        _ if fields.is_empty() => Vec::new(),
        ExprKind::Curly(name, parameters) => {
            let variables = TypeVariable::parse_all(parameters).ok()?;
            let names = variables.iter().map(|each| Expr::name(each.name.clone(), make.span));
            let (call, body) = constructor(applied((**name).clone(), names.collect(), make));
            let call = make.node(ExprKind::Where(call.into(), parameters.clone()));
            vec![constructor((**name).clone()), (call, body)]
        }
        _ => vec![constructor((**own).clone())],
    };
    let constructors = constructors.into_iter().map(|(call, body)| make.assign(&call, body));
    Some(make.block([definition].into_iter().chain(constructors).collect::<Vec<_>>()))
}

/// Lists the names of the fields in a struct's `member`, and moves their defaults there.
fn take_defaults(member: &mut Expr, fields: &mut Vec<(Expr, Option<Expr>)>, make: Template) {
    match &mut member.kind {
        ExprKind::Block(members) => {
            members.iter_mut().for_each(|each| take_defaults(each, fields, make));
        }
        ExprKind::Const(field) | ExprKind::Documented(_, field) => {
            take_defaults(field, fields, make);
        }
        ExprKind::Assign(field, default) => {
            if let Some(name) = field_name(field) {
                fields.push((name, Some(std::mem::replace(default, make.nothing()))));
                *member = std::mem::replace(field, make.nothing());
            }
        }
        _ => fields.extend(field_name(member).map(|name| (name, None))),
    }
}

fn field_name(field: &Expr) -> Option<Expr> {
    match &field.kind {
        ExprKind::Name(_) => Some(field.clone()),
        ExprKind::Typed(Some(name), _) => field_name(name),
        _ => None,
    }
}

const ENTRY_POINT: &str = "main";

/// `@main` alone, after the function has been defined.
pub fn main(arguments: Vec<Expr>, make: Template) -> Option<Expr> {
    let [] = exactly(arguments)?;
    let function = Expr::name(ENTRY_POINT, make.span);
    let declaration = ExprKind::Function { signature: function.clone().into(), body: None };
    let ty = make.call_base("typeof", [function.clone()]);
    let yes = make.node(ExprKind::Literal(Literal::Bool(true)));
    let mark = constant_method("is_entry_point", ty, yes, make);
    Some(make.block([make.node(declaration), mark, function]))
}

/// Takes `@main` out of a signature that is named so, and gives the call of the macro alone.
pub fn take_main(signature: &mut Expr) -> Option<Expr> {
    let span = signature.span;
    match &mut signature.kind {
        ExprKind::Typed(Some(inner), _) | ExprKind::Where(inner, _) => take_main(inner),
        ExprKind::Call { callee, .. } => take_main(callee),
        ExprKind::MacroCall(call) if call.name == ENTRY_POINT => {
            let name = Expr::name(Name::new(ENTRY_POINT), span);
            let named = match std::mem::take(&mut call.arguments.positional) {
                parameters if parameters.is_empty() => name,
                parameters => Expr::call(name, parameters, span),
            };
            Some(std::mem::replace(signature, named))
        }
        _ => None,
    }
}
