//! The one `match` over the forms of expression, which hands each family to its own file.

use philia_ir::{Const, Inlining, Module, Op, Operand, Type};

use super::array_macros::{MAYBE_VIEW, VIEW};
use super::exceptions::Exit;
use super::expansion::BASE;
use super::signature::is_signature;
use super::{Lowerer, Lowering, Mode, NOTHING};
use crate::ast::{Expr, ExprKind, Literal, MacroCall, Name};

impl<'a> Lowerer<'a> {
    /// Writes the code for `expr`, and gives its value.
    pub(super) fn expr(&mut self, expr: &'a Expr) -> Lowering {
        let span = std::mem::replace(&mut self.span, expr.span);
        let value = self.value_of(expr)?;
        self.span = span;
        Ok(value)
    }

    pub(super) fn exprs(
        &mut self,
        exprs: impl IntoIterator<Item = &'a Expr>,
    ) -> Lowering<Vec<Operand>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn value_of(&mut self, expr: &'a Expr) -> Lowering {
        use ExprKind::*;
        match &expr.kind {
            Literal(literal) => self.literal(literal),
            Name(name) => self.read_name(name),
            Interpolation(parts) => self.call_base_with("string", None, parts),
            Field(object, name) => self.property(object, name),
            Block(statements) => statements.iter().try_fold(NOTHING, |_, each| self.expr(each)),
            MacroCall(call) => self.primitive_macro(call),

            Call { callee, arguments, .. } => self.call(callee, arguments),
            Adjoint(operand) => self.call_base_with("adjoint", None, std::slice::from_ref(operand)),
            Tuple(arguments) => self.tuple(arguments),
            Index(array, indices) => self.index("getindex", array, indices),
            IndexBegin => self.index_bound("firstindex"),
            IndexEnd => self.index_bound("lastindex"),
            Vector(elements) => self.call_base_with("vect", None, elements),
            Concatenation { element_type, dimension, parts, .. } => {
                self.concatenation(element_type.as_deref(), *dimension, parts)
            }
            DotCall { .. } | And { dotted: true, .. } | Or { dotted: true, .. } => {
                self.broadcast(expr)
            }
            Comparison(chain) if super::broadcast::is_dotted(chain) => self.broadcast(expr),
            DottedOperator(name) => self.broadcast_function(name),

            Typed(Some(value), ty) => self.type_assertion(value, ty),
            Subtype(Some(left), right) => self.type_relation("<:", left, right),
            Supertype(Some(left), right) => self.type_relation(">:", left, right),
            Curly(head, parameters) => self.curly(head, parameters),
            Where(body, variables) => self.where_type(body, variables),

            Assign(signature, body) if is_signature(signature) => self.definition(signature, body),
            Assign(target, value) => self.assignment(target, value),
            UpdateAssign(target, update, value) => self.update(target, update, value),
            DotAssign(target, value) => self.broadcast_assignment(target, None, value),
            Const(declaration) => self.constant(declaration),
            Global(items) => self.global_declaration(items),
            Local(items) => self.local_declaration(items),

            And { left, right, .. } => self.short_circuit(left, right, false),
            Or { left, right, .. } => self.short_circuit(left, right, true),
            Comparison(chain) => self.comparison(chain),
            If(branches, otherwise) => {
                let arms = branches.iter().map(|branch| (&branch.condition, &branch.body));
                self.conditional(arms, otherwise.as_deref())
            }
            Ternary(test, then, otherwise) => {
                self.conditional([(&**test, &**then)], Some(otherwise))
            }
            While(condition, body) => self.while_loop(condition, body),
            For(iterations, body) => self.for_loop(iterations, body),
            Let(bindings, body) => self.let_block(bindings, body),
            Try(parts) => self.try_block(parts),
            Return(value) => self.return_statement(value.as_deref()),
            Break => self.loop_jump(Exit::Break),
            Continue => self.loop_jump(Exit::Continue),

            Function { signature, body: Some(body) } | Lambda(signature, body) => {
                self.definition(signature, body)
            }
            Function { signature, body: None } => self.function_without_methods(signature),
            Struct { mutable, signature, body } => self.struct_type(*mutable, signature, body),
            AbstractType(signature) => self.abstract_type(signature),
            Using(import) => self.import(import, false),
            Import(import) => self.import(import, true),
            Export(names) => self.export(names),
            Public(_) => self.export(&[]),
            _ => self.misplaced(expr),
        }
    }

    fn misplaced(&self, expr: &Expr) -> Lowering {
        self.syntax_error(match &expr.kind {
            ExprKind::Unsupported(feature) => return self.refuse(feature),
            ExprKind::Module { bare: true, .. } => return self.refuse("`baremodule`"),
            ExprKind::Module { .. } => "\"module\" expression not at top level",
            ExprKind::Splat(_) => "\"...\" expression outside call",
            ExprKind::Keyword(..) => "misplaced assignment statement",
            ExprKind::Typed(..) => "invalid \"::\" syntax",
            ExprKind::Subtype(..) | ExprKind::Supertype(..) => "type bound outside braces",
            ExprKind::Braces(_) => "{ } vector syntax is discontinued",
            ExprKind::Dollar(_) => "\"$\" expression outside quote",
            _ => "invalid syntax",
        })
    }

    fn literal(&self, literal: &Literal) -> Lowering {
        let constant = match *literal {
            Literal::Bool(value) => Const::bool(value),
            Literal::Int64(value) => Const::int(value),
            Literal::UInt8(value) => Const::Bits(Type::UINT8, value.into()),
            Literal::UInt16(value) => Const::Bits(Type::UINT16, value.into()),
            Literal::UInt32(value) => Const::Bits(Type::UINT32, value.into()),
            Literal::UInt64(value) => Const::Bits(Type::UINT64, value),
            Literal::Float32(value) => Const::Bits(Type::FLOAT32, value.to_bits().into()),
            Literal::Float64(value) => Const::float(value),
            Literal::Char(bits) => Const::Bits(Type::CHAR, bits.into()),
            Literal::String(ref bytes) => self.context.store.string(bytes),
            Literal::Symbol(ref name) => return Ok(self.symbol(name)),
            Literal::WideInteger(_) => {
                return self.refuse("an integer literal that needs `Int128` or `UInt128`");
            }
        };
        Ok(constant.into())
    }

    /// Whether `expr` is `name` in the library, or the same with `#` in front anywhere.
    pub(super) fn is_reserved(&self, expr: &Expr, reserved: &str) -> bool {
        expr.as_name().is_some_and(|name| {
            let plain = self.context.mode == Mode::Library && reserved[1..] == **name;
            name == reserved || (plain && self.lookup(name).is_none())
        })
    }

    fn property(&mut self, object: &'a Expr, name: &Name) -> Lowering {
        if self.is_reserved(object, BASE) {
            let base = Const::Module(Module::BASE).into();
            return Ok(self.emit(Op::GetGlobal, [base, self.symbol(name)]));
        }
        let object = self.expr(object)?;
        Ok(self.call_base("getproperty", [object, self.symbol(name)]))
    }

    /// The macros that expansion leaves in place, since they ask or tell something of lowering.
    fn primitive_macro(&mut self, call: &'a MacroCall) -> Lowering {
        let code = self.frame.ssa.code_mut();
        match (call.name.as_str(), &call.arguments.positional[..]) {
            ("inline", []) => code.inlining = Inlining::Always,
            ("noinline", []) => code.inlining = Inlining::Never,
            ("nospecialize", _) => code.unspecialized = true,
            ("__MODULE__", []) => return Ok(self.module()),
            ("isdefined", [Expr { kind: ExprKind::Name(name), .. }]) => {
                return self.is_defined(name);
            }
            (VIEW | MAYBE_VIEW, [Expr { kind: ExprKind::Index(array, indices), .. }]) => {
                return self.index(&call.name[1..], array, indices);
            }
            (name, _) => return self.syntax_error(format!("invalid arguments to `@{name}`")),
        }
        Ok(NOTHING)
    }
}
