//! Type declarations, constructors and `new`.

use philia_ir::{Const, Op, Operand, Type};

use super::calls::plain;
use super::declarations::Declarations;
use super::expansion::{OPS, reserved};
use super::frame::builtin;
use super::scopes::ScopeKind;
use super::signature::{Callee, is_signature};
use super::types::{TypeVariable, free_names};
use super::{Lowerer, Lowering, NOTHING, int, syntax};
use crate::ast::{Expr, ExprKind, Name};

/// `name{parameters...} <: supertype`
struct Heading<'a> {
    name: &'a Name,
    parameters: &'a [Expr],
    variables: Vec<TypeVariable<'a>>,
    supertype: Option<&'a Expr>,
}

impl<'a> Heading<'a> {
    fn parse(signature: &'a Expr) -> Lowering<Self> {
        let (own, supertype) = match &signature.kind {
            ExprKind::Subtype(Some(own), supertype) => (&**own, Some(&**supertype)),
            _ => (signature, None),
        };
        let (name, parameters) = match &own.kind {
            ExprKind::Curly(name, parameters) => (&**name, &parameters[..]),
            _ => (own, &[][..]),
        };
        let invalid = || syntax("invalid type signature", signature.span);
        let name = name.as_name().ok_or_else(invalid)?;
        Ok(Heading { name, parameters, variables: TypeVariable::parse_all(parameters)?, supertype })
    }
}

#[derive(Clone, Copy)]
struct Field<'a> {
    name: &'a Name,
    ty: Option<&'a Expr>,
    constant: bool,
}

impl<'a> Field<'a> {
    fn parse(member: &'a Expr) -> Option<Self> {
        match &member.kind {
            ExprKind::Name(name) => Some(Field { name, ty: None, constant: false }),
            ExprKind::Typed(Some(name), ty) => {
                Some(Field { name: name.as_name()?, ty: Some(ty), constant: false })
            }
            ExprKind::Const(field) => Some(Field { constant: true, ..Field::parse(field)? }),
            _ => None,
        }
    }
}

/// What a struct's body holds.
#[derive(Default)]
struct Members<'a> {
    fields: Vec<Field<'a>>,
    names: hashbrown::HashSet<&'a Name>,
    /// The constructors, and any other code.
    statements: Vec<&'a Expr>,
}

impl<'a> Members<'a> {
    fn add(&mut self, member: &'a Expr) -> Lowering<()> {
        match (&member.kind, Field::parse(member)) {
            (_, Some(field)) if !self.names.insert(field.name) => {
                let message = format!("duplicate field name: \"{}\" is not unique", field.name);
                return Err(syntax(message, member.span));
            }
            (_, Some(field)) => self.fields.push(field),
            (ExprKind::Block(members), _) => members.iter().try_for_each(|each| self.add(each))?,
            (ExprKind::Literal(_) | ExprKind::Interpolation(_), _) => {}
            (ExprKind::Assign(left, _), _) if !is_signature(left) => {
                let message = format!("\"{member}\" inside type definition is reserved");
                return Err(syntax(message, member.span));
            }
            _ => self.statements.push(member),
        }
        Ok(())
    }
}

/// The struct whose constructors are being lowered.
pub struct Constructing<'a> {
    name: &'a Name,
    parameter_count: usize,
    fields: Vec<Field<'a>>,
    /// `Point{T}` in `Point{T}(x) where T = new(x)`.
    constructed: Option<&'a Expr>,
}

impl<'a> Constructing<'a> {
    pub fn enter_constructor(&mut self, callee: Callee<'a>) {
        self.constructed = match callee {
            Callee::Parametric(ty) => Some(ty),
            _ => None,
        };
    }
}

/// The type parameters of a callee that is `new` or `new{...}`.
fn new_parameters(callee: &Expr) -> Option<&[Expr]> {
    match &callee.kind {
        ExprKind::Name(name) if name == "new" => Some(&[]),
        ExprKind::Curly(head, parameters) if head.as_name()? == "new" => Some(parameters),
        _ => None,
    }
}

/// Lowers `least` to the fewest fields that a `new` in `expr` is given.
fn fewest_fields(expr: &Expr, least: &mut usize) {
    if let ExprKind::Call { callee, arguments, .. } = &expr.kind
        && new_parameters(callee).is_some()
        && !arguments.positional.iter().any(|each| matches!(each.kind, ExprKind::Splat(_)))
    {
        *least = arguments.positional.len().min(*least);
    }
    expr.for_each_child(|child| fewest_fields(child, least));
}

/// The constructors that a struct gets if it has none: one that converts its arguments, and one
/// that takes exactly the field types, provided that these determine the type's parameters.
pub fn default_constructors(signature: &Expr, body: &Expr) -> Lowering<Vec<Expr>> {
    let Heading { name, parameters, variables, .. } = Heading::parse(signature)?;
    let mut members = Members::default();
    members.add(body)?;
    if !members.statements.is_empty() {
        return Ok(Vec::new());
    }
    let span = signature.span;
    let node = |kind| Expr::new(kind, span);
    let name = Expr::name(name.clone(), span);
    let applied = match parameters {
        [] => name.clone(),
        _ => {
            let names = variables.iter().map(|each| Expr::name(each.name.clone(), span));
            node(ExprKind::Curly(Box::new(name.clone()), names.collect()))
        }
    };
    let define = |callee: Expr, arguments: Vec<Expr>, body: Expr| {
        let mut signature = Expr::call(callee, arguments, span);
        if !parameters.is_empty() {
            signature = node(ExprKind::Where(Box::new(signature), parameters.to_vec()));
        }
        node(ExprKind::Assign(Box::new(signature), Box::new(body)))
    };
    let argument = |field: &Field| Expr::name(format!("#{}", field.name).as_str(), span);
    let untyped: Vec<_> = members.fields.iter().map(argument).collect();
    let converting = Expr::call(Expr::name("new", span), untyped.clone(), span);
    let mut constructors = vec![define(applied.clone(), untyped.clone(), converting)];

    let mut determined = Vec::new();
    members
        .fields
        .iter()
        .filter_map(|field| field.ty)
        .for_each(|ty| free_names(ty, &mut determined));
    for variable in variables.iter().rev() {
        if !determined.contains(&variable.name) {
            return Ok(constructors);
        }
        variable.bounds().for_each(|bound| free_names(bound, &mut determined));
    }
    if !parameters.is_empty() || determined.iter().any(|&name| name != "Any") {
        let typed = members.fields.iter().map(|field| match field.ty {
            Some(ty) => {
                node(ExprKind::Typed(Some(Box::new(argument(field))), Box::new(ty.clone())))
            }
            None => argument(field),
        });
        let exact = Expr::call(reserved(OPS, "new", span), [vec![applied], untyped].concat(), span);
        constructors.push(define(name, typed.collect(), exact));
    }
    Ok(constructors)
}

impl<'a> Lowerer<'a> {
    pub(super) fn abstract_type(&mut self, signature: &'a Expr) -> Lowering {
        self.require_top_level("abstract type")?;
        self.declare_type(&Heading::parse(signature)?, "abstract", None)?;
        Ok(NOTHING)
    }

    pub(super) fn struct_type(
        &mut self,
        mutable: bool,
        signature: &'a Expr,
        body: &'a Expr,
    ) -> Lowering {
        self.require_top_level("struct")?;
        let heading = Heading::parse(signature)?;
        let mut members = Members::default();
        members.add(body)?;
        let Members { fields, statements, .. } = members;
        if !mutable && fields.iter().any(|field| field.constant) {
            return self.syntax_error("invalid field attribute const for immutable struct");
        }
        let mut least = fields.len();
        fewest_fields(body, &mut least);
        let kind = if mutable { "mutable" } else { "struct" };
        self.declare_type(&heading, kind, Some((&fields, least)))?;

        // In the body the type's name is global, and any other function is local.
        let Heading { name, variables, .. } = heading;
        let outer = self.open_empty_scope(ScopeKind::Hard, body.span);
        self.declare_global_name(name);
        self.declare_all(Declarations::of(statements.iter().copied()))?;
        let parameter_count = variables.len();
        let constructing = Constructing { name, parameter_count, fields, constructed: None };
        let enclosing = self.constructing.replace(constructing);
        self.exprs(statements)?;
        self.constructing = enclosing;
        self.scope = outer;
        Ok(NOTHING)
    }

    fn declare_type(
        &mut self,
        heading: &Heading<'a>,
        kind: &str,
        fields: Option<(&[Field<'a>], usize)>,
    ) -> Lowering<()> {
        let outer = self.open_empty_scope(ScopeKind::Hard, self.span);
        let variables = self.bind_type_variables(&heading.variables)?;
        let variables = self.emit(Op::Tuple, variables);
        let name = self.symbol(heading.name);
        let ty = self.native("declare_type", [self.module(), name, variables, self.symbol(kind)]);
        self.bind(heading.name, ty);
        let supertype = self.type_or_any(heading.supertype)?;
        self.native("set_supertype", [ty, supertype]);
        if let Some((fields, least)) = fields {
            let types = fields.iter().map(|field| self.type_or_any(field.ty));
            let types = types.collect::<Lowering<Vec<_>>>()?;
            let types = self.emit(Op::Tuple, types);
            let names = self.symbol_tuple(fields.iter().map(|field| field.name.as_str()));
            let constants = fields.iter().map(|field| Const::bool(field.constant).into());
            let constants = self.emit(Op::Tuple, constants);
            self.native("set_fields", [ty, names, types, constants, int(least)]);
        }
        self.scope = outer;
        self.native("declare_const", [self.module(), name, ty]);
        Ok(())
    }

    fn type_or_any(&mut self, ty: Option<&'a Expr>) -> Lowering {
        ty.map_or(Ok(builtin(Type::ANY)), |ty| self.expr(ty))
    }

    /// Lowers the call if it is one of `new`, in a struct.
    pub(super) fn construction(
        &mut self,
        callee: &'a Expr,
        arguments: &'a [Expr],
    ) -> Lowering<Option<Operand>> {
        let (Some(constructing), Some(parameters)) = (&self.constructing, new_parameters(callee))
        else {
            return Ok(None);
        };
        let Constructing { name, parameter_count, constructed, .. } = *constructing;
        let fields = constructing.fields.clone();
        let is_open = parameters.iter().any(|each| matches!(each.kind, ExprKind::Splat(_)));
        let ty = match constructed {
            _ if parameters.is_empty() && parameter_count == 0 => self.global(name),
            Some(ty) if parameters.is_empty() => self.expr(ty)?,
            _ if is_open || parameters.len() == parameter_count => {
                let head = self.global(name);
                self.instantiate_type(head, parameters)?
            }
            _ => return self.syntax_error("wrong number of type parameters in \"new{...}\""),
        };
        let arguments = self.arguments(arguments)?;
        if let Some(values) = plain(&arguments) {
            if values.len() > fields.len() {
                return self
                    .syntax_error(format!("new: too many arguments (expected {})", fields.len()));
            }
            return Ok(Some(self.new_converted(ty, &fields, values)));
        }
        // Splatted arguments must give every field. `splatnew` reports it if they do not.
        let all = self.tuple_of(&arguments);
        let count = self.emit(Op::FieldCount, [all]);
        let complete = self.emit(Op::Egal, [count, int(fields.len())]);
        let (join, miscounted) = (self.add_join(), self.split_on(complete));
        let values = (1..=fields.len()).map(|position| self.field(all, position)).collect();
        let object = self.new_converted(ty, &fields, values);
        self.arrive(join, object);
        self.enter(miscounted);
        let object = self.emit(Op::SplatNew, [ty, all]);
        Ok(Some(self.merge(join, object)))
    }

    fn new_converted(
        &mut self,
        ty: Operand,
        fields: &[Field],
        mut values: Vec<Operand>,
    ) -> Operand {
        for (at, value) in values.iter_mut().enumerate().filter(|(at, _)| fields[*at].ty.is_some())
        {
            let field_type = self.emit(Op::FieldType, [ty, int(at + 1)]);
            *value = self.convert(field_type, *value);
        }
        self.emit_after(Op::New, ty, values)
    }
}
