//! One method of a function.

use std::cell::OnceCell;

use super::Worlds;
use crate::code::{IRCode, Inlining, Terminator};
use crate::constant::Const;
use crate::infer::{Outline, static_position};
use crate::opcode::Op;
use crate::types::{Kind, Signature, Store, Type, TypeName};

/// The longest body that inference reads through at every call.
const MAX_TRANSPARENT_STATEMENTS: usize = 8;

/// The longest body that is compiled. Each statement takes the compiler a few kilobytes.
pub const MAX_COMPILED_STATEMENTS: usize = 200_000;

/// The most parameters of a compiled method, the function itself among them.
pub const MAX_COMPILED_PARAMETERS: usize = 256;

pub struct Method {
    /// Its first type is the callee's.
    pub signature: Signature,
    /// Untyped.
    pub code: IRCode,
    /// The locals that it captured, which follow its static parameters.
    pub captures: Box<[Const]>,
    pub is_variadic: bool,
    /// Its body is a few opcodes without a branch or a call. It gets no instance unless it is
    /// called dynamically: callers take its statements as their own.
    pub is_transparent: bool,
    pub(crate) outline: OnceCell<Outline>,
    pub(super) owner: TypeName,
    pub(super) worlds: Worlds,
}

impl Method {
    /// `None` if `code` has not one parameter for each of `types`.
    pub fn new(
        store: &Store,
        types: &[Type],
        variables: &[Type],
        mut code: IRCode,
        captures: Box<[Const]>,
    ) -> Option<Method> {
        let last = *types.last().filter(|_| types.len() == code.parameters.len())?;
        code.narrow_joins();
        Some(Method {
            signature: store.signature(types, variables),
            is_variadic: matches!(store.kind(store.unwrap(last)), Kind::Vararg { .. }),
            is_transparent: is_transparent(&code),
            outline: OnceCell::new(),
            owner: owner_of(store, callee_of(types)),
            worlds: Worlds::from(0),
            code,
            captures,
        })
    }

    /// Whether it is past the compiler's limits, so that its calls are dynamic and interpreted.
    pub fn is_oversized(&self) -> bool {
        self.code.statements.len() > MAX_COMPILED_STATEMENTS
            || self.code.parameters.len() > MAX_COMPILED_PARAMETERS
    }

    /// The same method with another body.
    pub(super) fn with_code(&self, mut code: IRCode) -> Method {
        code.narrow_joins();
        Method {
            signature: self.signature.clone(),
            captures: self.captures.clone(),
            is_transparent: is_transparent(&code),
            outline: OnceCell::new(),
            worlds: Worlds { first: self.worlds.first, last: self.worlds.last.clone() },
            code,
            ..*self
        }
    }

    /// Its code for parameters of these types, with constants for the static parameters that are
    /// known.
    pub(crate) fn instantiated(&self, parameters: &[Type], statics: &[Option<Const>]) -> IRCode {
        let mut code = IRCode { parameters: parameters.to_vec(), ..self.code.clone() };
        for statement in code.statements.iter_mut().filter(|it| it.op == Op::StaticParameter) {
            let position = static_position(statement.operands[0].as_const());
            if let Some(value) = position.and_then(|at| *statics.get(at)?) {
                statement.rewrite(Op::Pi, [value.into()]);
            }
        }
        code
    }

    pub(super) fn has_signature(&self, store: &Store, signature: Type) -> bool {
        // This spares most methods of a large table the full test, and the memory of its answer.
        let mut pairs = store.parameters(signature).iter().zip(store.parameters(self.signature.ty));
        !pairs.any(|(&a, &b)| a != b && store.is_concrete(a) && store.is_concrete(b))
            && store.is_subtype(signature, self.signature.ty)
            && store.is_subtype(self.signature.ty, signature)
    }
}

fn is_transparent(code: &IRCode) -> bool {
    let is_call =
        |op| matches!(op, Op::Call | Op::Invoke | Op::Apply | Op::ReturnType | Op::DefineMethod);
    matches!(code.blocks.as_slice(), [only] if matches!(only.terminator, Terminator::Return(_))
        && only.statements.len() <= MAX_TRANSPARENT_STATEMENTS)
        && code.inlining != Inlining::Never
        && !code.placed().any(|statement| is_call(statement.op) || statement.has_bundles())
}

/// The type of what is called. A call with keywords belongs to the function that takes them.
pub(super) fn callee_of(call: &[Type]) -> Type {
    match *call {
        [Type::KWCALL, _, function, ..] => function,
        _ => call[0],
    }
}

/// The name in whose table stand the methods for callees of this type.
pub fn owner_of(store: &Store, callee: Type) -> TypeName {
    let bound = |mut ty| loop {
        match store.kind(ty) {
            Kind::Variable { upper, .. } => ty = *upper,
            Kind::UnionAll { body, .. } => ty = *body,
            _ => break ty,
        }
    };
    let mut ty = bound(callee);
    if store.name_of(ty) == Some(TypeName::TYPE) {
        ty = bound(store.parameters(ty)[0]);
    }
    store.name_of(ty).filter(|_| !callee.is_kind()).unwrap_or(TypeName::ANY)
}
