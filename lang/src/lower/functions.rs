//! Method definitions. One definition makes a method for each number of optional arguments, and
//! with keywords some more, which `keywords` writes.

use philia_ir::{IRCode, Op, Operand, Type};

use super::calls::KWCALL;
use super::closures::ClosureId;
use super::declarations::bound_by;
use super::expansion::BASE;
use super::frame::{Environment, builtin};
use super::scopes::{LocalId, Role, ScopeKind};
use super::signature::{Callee, Parameter, Signature};
use super::types::{TypeVariable, free_names};
use super::{Lowerer, Lowering, NOTHING, int};
use crate::ast::{Expr, ExprKind, Span};

/// A default value is lowered once for each method that uses it, so functions nested in defaults
/// multiply. This stops that, far above what a written statement has.
const MAX_METHODS: usize = 100_000;

/// Where a method goes.
#[derive(Clone, Copy)]
pub enum Owner {
    /// It is defined on the spot. The operand is the type that [`Slot::Callee`] stands for.
    Global(Operand),
    /// It is defined along with the closure's type.
    Closure(ClosureId),
}

/// The type of one parameter, to be evaluated where the method is defined.
#[derive(Clone, Copy)]
pub enum Slot<'a> {
    Callee,
    Builtin(Type),
    Written(&'a Expr),
    /// `Type{...}`
    TypeOf(&'a Expr),
    /// `Vararg{...}`
    Repeated(Option<&'a Expr>),
    /// The tuple of a parameter's variable arguments.
    Gathered(Parameter<'a>),
}

impl<'a> Slot<'a> {
    pub fn of_type(ty: Option<&'a Expr>) -> Self {
        ty.map_or(Slot::Builtin(Type::ANY), Slot::Written)
    }

    pub fn of_parameter(parameter: &Parameter<'a>) -> Self {
        if parameter.splat { Slot::Repeated(parameter.ty) } else { Slot::of_type(parameter.ty) }
    }

    pub fn of_callee(callee: Callee<'a>) -> Self {
        match callee {
            Callee::Parametric(ty) => Slot::TypeOf(ty),
            Callee::Object { ty, .. } => Slot::Written(ty),
            _ => Slot::Callee,
        }
    }
}

/// A method's parameters.
pub struct Shape<'a> {
    pub statics: Vec<TypeVariable<'a>>,
    pub slots: Vec<Slot<'a>>,
    /// The parameter that holds the function that the program called. Its arguments follow.
    pub callee_at: usize,
}

pub struct Method<'a> {
    shape: Shape<'a>,
    /// How many static parameters of its closure type precede its own.
    pub inherited: usize,
    code: IRCode,
    captures: Vec<LocalId>,
}

/// A definition whose methods are being written.
pub struct Definition<'a> {
    pub signature: Signature<'a>,
    pub body: &'a Expr,
    pub name: &'a str,
    pub owner: Owner,
}

impl<'a> Definition<'a> {
    /// That of a method which takes the first `count` arguments, after `kwcall` and a named tuple
    /// if it is `for_keywords`.
    pub fn shape(&self, count: usize, for_keywords: bool) -> Shape<'a> {
        let mut slots = Vec::new();
        if for_keywords {
            slots.extend([Slot::Builtin(Type::KWCALL), Slot::Builtin(Type::NAMED_TUPLE)]);
        }
        let callee_at = slots.len();
        slots.push(Slot::of_callee(self.signature.callee));
        slots.extend(self.signature.positional[..count].iter().map(Slot::of_parameter));
        Shape { statics: self.signature.statics_for(count), slots, callee_at }
    }

    /// The patterns of the callee and of the first `count` arguments.
    pub fn patterns(&self, count: usize) -> Vec<Option<&'a Expr>> {
        let callee = match self.signature.callee {
            Callee::Object { name, .. } => name,
            _ => None,
        };
        let arguments = self.signature.positional[..count].iter().map(|each| each.pattern);
        std::iter::once(callee).chain(arguments).collect()
    }
}

pub fn arguments(range: std::ops::Range<usize>) -> impl Iterator<Item = Operand> {
    range.map(|at| Operand::Argument(at as u32))
}

/// The name under which a callee's methods appear in a backtrace.
fn display_name(callee: &Expr) -> &str {
    match &callee.kind {
        ExprKind::Name(name) | ExprKind::Field(_, name) => name,
        ExprKind::Curly(head, _) | ExprKind::Where(head, _) => display_name(head),
        _ => "#callable",
    }
}

impl<'a> Lowerer<'a> {
    pub(super) fn definition(&mut self, signature: &'a Expr, body: &'a Expr) -> Lowering {
        let signature = Signature::parse(signature)?;
        let (name, local) = match signature.callee {
            Callee::Anonymous => return self.anonymous_function(signature, body),
            Callee::Named(name) => (name.as_str(), self.lookup(name)),
            Callee::Qualified(callee)
            | Callee::Parametric(callee)
            | Callee::Object { ty: callee, .. } => (display_name(callee), None),
        };
        if let Some(local) = local {
            return self.local_function(local, Some((name, signature, body)));
        }
        let (value, function) = match signature.callee {
            Callee::Named(name) => {
                let function = self.declare_function(name)?;
                (function, Some(function))
            }
            Callee::Qualified(path) => (NOTHING, Some(self.qualified_name(path)?)),
            _ => (NOTHING, None),
        };
        self.require_global_definition()?;
        let callee_type = function.map(|function| self.native("dispatch_type", [function]));
        let owner = Owner::Global(callee_type.unwrap_or(NOTHING));
        if let Some(constructing) = &mut self.constructing {
            constructing.enter_constructor(signature.callee);
        }
        self.add_methods(&Definition { signature, body, name, owner })?;
        Ok(value)
    }

    /// `function f end`
    pub(super) fn function_without_methods(&mut self, name: &'a Expr) -> Lowering {
        let Some(name) = name.as_name() else { return self.syntax_error("invalid function name") };
        match self.lookup(name) {
            Some(local) => self.local_function(local, None),
            None => self.declare_function(name),
        }
    }

    fn require_global_definition(&self) -> Lowering<()> {
        match self.depth() {
            0 => Ok(()),
            _ => self.syntax_error("Global method definition needs to be placed at the top level"),
        }
    }

    pub(super) fn declare_function(&mut self, name: &str) -> Lowering {
        self.require_global_definition()?;
        Ok(self.native("declare_function", [self.module(), self.symbol(name)]))
    }

    fn qualified_name(&mut self, path: &'a Expr) -> Lowering {
        let ExprKind::Field(module, name) = &path.kind else { return self.expr(path) };
        if self.is_reserved(module, BASE) {
            return self.expr(path);
        }
        let module = self.qualified_name(module)?;
        Ok(self.emit(Op::GetGlobal, [module, self.symbol(name)]))
    }

    pub(super) fn add_methods(&mut self, definition: &Definition<'a>) -> Lowering<()> {
        let signature = &definition.signature;
        let count = signature.positional.len();
        if signature.has_keywords() {
            self.keyword_methods(definition)?;
        } else {
            let shape =
                Shape { statics: signature.statics.clone(), ..definition.shape(count, false) };
            self.method(definition, definition.owner, shape, |this| {
                this.function_body(definition, &definition.patterns(count))
            })?;
        }
        for given in (0..count).filter(|&at| signature.positional[at].default.is_some()) {
            self.defaulting_method(definition, given, false)?;
            if signature.has_keywords() {
                self.defaulting_method(definition, given, true)?;
            }
        }
        Ok(())
    }

    /// Writes one method, whose result `write` gives, and hands it to `owner`.
    pub(super) fn method(
        &mut self,
        definition: &Definition<'a>,
        owner: Owner,
        shape: Shape<'a>,
        write: impl FnOnce(&mut Self) -> Lowering,
    ) -> Lowering<()> {
        self.method_count += 1;
        if self.method_count > MAX_METHODS {
            return self.refuse(&format!("a statement with more than {MAX_METHODS} methods"));
        }
        let inherited = match owner {
            Owner::Global(_) => 0,
            Owner::Closure(closure) => self.static_count(closure),
        };
        let environment = match definition.owner {
            Owner::Global(_) => {
                Environment::Method { statics: shape.statics.len(), captures: Vec::new() }
            }
            Owner::Closure(closure) => {
                Environment::Closure { closure, object: Operand::Argument(shape.callee_at as u32) }
            }
        };
        self.push_frame(definition.name, shape.slots.len(), environment);
        self.frame.ssa.code_mut().unspecialized = definition.signature.unspecialized;
        let outer = self.open_empty_scope(ScopeKind::Hard, definition.signature.span);
        for (at, variable) in shape.statics.iter().enumerate() {
            self.declare(variable.name, Role::Static(inherited + at + 1));
        }
        let value = write(self)?;
        self.return_value(value);
        self.scope = outer;
        let frame = self.pop_frame();
        let captures = match frame.environment {
            Environment::Method { captures, .. } => captures,
            _ => Vec::new(),
        };
        let method = Method { shape, inherited, code: frame.ssa.finish(), captures };
        match owner {
            Owner::Global(callee_type) => self.define_method(method, callee_type, &[])?,
            Owner::Closure(closure) => self.add_closure_method(closure, method),
        }
        Ok(())
    }

    /// Opens a function's scope, in which `patterns` take the parameters from `first` on.
    pub(super) fn bind_parameters(
        &mut self,
        span: Span,
        patterns: &[Option<&'a Expr>],
        first: usize,
        parts: impl IntoIterator<Item = &'a Expr>,
    ) -> Lowering<()> {
        let given: Vec<_> = patterns.iter().copied().flatten().flat_map(bound_by).collect();
        self.open_scope(ScopeKind::Function, span, &given, parts)?;
        for (pattern, value) in patterns.iter().zip(arguments(first..first + patterns.len())) {
            let Some(pattern) = pattern else { continue };
            match pattern.as_name().and_then(|name| self.lookup(name)) {
                Some(local) => self.initialize(local, value),
                None => self.assign(pattern, value)?,
            }
        }
        Ok(())
    }

    /// The body as written. There is a pattern for each parameter of the method.
    pub(super) fn function_body(
        &mut self,
        definition: &Definition<'a>,
        patterns: &[Option<&'a Expr>],
    ) -> Lowering {
        self.bind_parameters(self.span, patterns, 0, [definition.body])?;
        let return_type = definition.signature.return_type;
        self.frame.return_type = return_type.map(|ty| self.expr(ty)).transpose()?;
        self.expr(definition.body)
    }

    /// Opens the scope of a method that only evaluates `defaults` and passes its arguments on.
    pub(super) fn bind_for_defaults(
        &mut self,
        definition: &Definition<'a>,
        count: usize,
        callee_at: usize,
        defaults: &[&'a Expr],
    ) -> Lowering<()> {
        let mut patterns = definition.patterns(count);
        for pattern in &mut patterns {
            pattern.take_if(|pattern| pattern.as_name().is_none());
        }
        let span = definition.signature.span;
        self.bind_parameters(span, &patterns, callee_at, defaults.iter().copied())
    }

    /// The method for `given` arguments. It supplies all the others, or only the next if a later
    /// default depends on an earlier one.
    fn defaulting_method(
        &mut self,
        definition: &Definition<'a>,
        given: usize,
        for_keywords: bool,
    ) -> Lowering<()> {
        let missing = &definition.signature.positional[given..];
        let mut defaults: Vec<_> = missing.iter().filter_map(|each| each.default).collect();
        let mut used = Vec::new();
        defaults[1..].iter().for_each(|default| free_names(default, &mut used));
        let mut needed: Vec<_> =
            missing.iter().flat_map(Parameter::bound).map(|each| each.name).collect();
        let shape = definition.shape(given, for_keywords);
        let statics = definition.signature.statics.iter().map(|variable| variable.name);
        needed.extend(statics.filter(|&name| shape.statics.iter().all(|kept| kept.name != name)));
        if needed.iter().any(|name| used.contains(name)) {
            defaults.truncate(1);
        }
        let (callee_at, count) = (shape.callee_at, shape.slots.len());
        self.method(definition, definition.owner, shape, |this| {
            this.bind_for_defaults(definition, given, callee_at, &defaults)?;
            let values = this.exprs(defaults)?;
            let callee = if for_keywords { KWCALL } else { Operand::Argument(0) };
            Ok(this.emit_after(Op::Call, callee, arguments(1..count).chain(values)))
        })
    }

    /// Evaluates a method's signature and defines it. `inherited` are the `TypeVar`s of the
    /// closure type's static parameters.
    pub(super) fn define_method(
        &mut self,
        method: Method<'a>,
        callee_type: Operand,
        inherited: &[Operand],
    ) -> Lowering<()> {
        let outer = self.open_empty_scope(ScopeKind::Hard, self.span);
        let variables = self.bind_type_variables(&method.shape.statics)?;
        let types = method.shape.slots.iter().map(|&slot| self.slot_type(slot, callee_type));
        let types = types.collect::<Lowering<Vec<_>>>()?;
        self.scope = outer;
        let captures = method.captures.iter().map(|&local| self.capture(local));
        let captures = captures.collect::<Lowering<Vec<_>>>()?;
        let types = self.emit(Op::Tuple, types);
        let variables = self.emit(Op::Tuple, inherited.iter().copied().chain(variables));
        let captures = self.emit(Op::Tuple, captures);
        let nested = &mut self.frame.ssa.code_mut().nested;
        let position = int(nested.len());
        nested.push(method.code);
        self.emit(Op::DefineMethod, [position, types, variables, captures]);
        Ok(())
    }

    fn slot_type(&mut self, slot: Slot<'a>, callee_type: Operand) -> Lowering {
        let (head, inner) = match slot {
            Slot::Callee => return Ok(callee_type),
            Slot::Builtin(ty) => return Ok(builtin(ty)),
            Slot::Written(ty) => return self.expr(ty),
            Slot::TypeOf(ty) => (Type::TYPE, Slot::Written(ty)),
            Slot::Repeated(ty) => (Type::VARARG, Slot::of_type(ty)),
            Slot::Gathered(parameter) => (Type::TUPLE, Slot::of_parameter(&parameter)),
        };
        let inner = self.slot_type(inner, callee_type)?;
        Ok(self.emit(Op::ApplyType, [builtin(head), inner]))
    }
}
