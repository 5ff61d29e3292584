//! The target of an `invoke`.
//!
//! Inside the compiler it is an instance, which lasts only while its worlds do. In IRCode that a
//! user holds it is a signature, so that such code means the same at any later time.

use crate::code::{IRCode, Operand};
use crate::constant::Const;
use crate::host::Host;
use crate::types::{Kind, Store, Type};

/// The types that an `invoke` passes. Its first operand holds this, and one follows for each type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invocation {
    /// The callee's is first.
    pub types: Vec<Type>,
    /// The last operand is a tuple, whose elements are the variable arguments.
    pub is_variadic: bool,
}

impl Invocation {
    /// Reads the first operand of an `invoke`.
    pub fn of(host: &dyn Host, target: Const) -> Option<Invocation> {
        let Const::Instance(instance) = target else {
            return Self::of_signature(host.store(), target);
        };
        let data = host.program().instance(instance);
        Some(Invocation {
            types: data.parameter_types().to_vec(),
            is_variadic: data.method.is_variadic,
        })
    }

    pub(crate) fn of_signature(store: &Store, target: Const) -> Option<Invocation> {
        let signature = target.as_type().filter(|&ty| !store.has_free_variables(ty))?;
        let Kind::Tuple(elements) = store.kind(signature) else { return None };
        let mut invocation = Invocation { types: elements.to_vec(), is_variadic: false };
        let last = invocation.types.last_mut()?;
        if let Kind::Vararg { element, .. } = *store.kind(*last) {
            (*last, invocation.is_variadic) = (element, true);
        }
        let has_callee = invocation.types.len() > usize::from(invocation.is_variadic);
        (has_callee && invocation.types.iter().all(|&ty| store.is_type(ty))).then_some(invocation)
    }

    /// The first operand of an `invoke`: a tuple type, in which `Vararg` marks a gathered tuple.
    pub fn to_const(&self, store: &Store) -> Const {
        let mut types = self.types.clone();
        if let Some(last) = types.last_mut().filter(|_| self.is_variadic) {
            *last = store.vararg(*last, None);
        }
        Const::Type(store.tuple(&types))
    }
}

impl IRCode {
    /// Whether any statement or terminator reads `_1`.
    #[doc(hidden)]
    pub fn uses_itself(&self) -> bool {
        let own = Operand::Argument(0);
        let statements = self.blocks.iter().flat_map(|block| &block.statements);
        statements
            .filter_map(|value| self.statements.get(value.index()))
            .any(|it| it.operands.contains(&own))
            || self.blocks.iter().any(|block| block.terminator.operand() == Some(own))
    }

    /// Makes the compiler's code fit to be handed to a user.
    #[doc(hidden)]
    pub fn export(&mut self, host: &dyn Host) {
        self.compact();
        self.map_operands(|operand| match operand {
            Operand::Const(target @ Const::Instance(_)) => {
                let invocation = Invocation::of(host, target).expect("it is an instance");
                invocation.to_const(host.store()).into()
            }
            other => other,
        });
    }
}
