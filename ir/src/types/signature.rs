//! Matching a call's argument types against a method's signature.

use smallvec::SmallVec;

use super::solver::Solver;
use super::unify::Unifier;
use super::{Store, Type};

/// The types that a method accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The tuple inside its `UnionAll`s.
    pub ty: Type,
    /// The `where` variables, outermost first.
    pub variables: Box<[Type]>,
    /// In terms of `variables`.
    pub tuple: Type,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SignatureMatch {
    /// The method accepts every call of these types.
    pub covers: bool,
    /// A tuple of the call's length that holds the calls that the method accepts.
    pub narrowed: Type,
    /// Each variable's value, where it is the same for all those calls.
    pub parameters: Vec<Option<Type>>,
}

/// Each argument's type, with the type that is declared for it.
type Pairs = SmallVec<[(Type, Type); 8]>;

impl Store {
    pub fn signature(&self, elements: &[Type], variables: &[Type]) -> Signature {
        let tuple = self.tuple(elements);
        Signature { ty: self.quantify(variables, tuple), variables: variables.into(), tuple }
    }

    /// How a method applies to the calls whose types lie in the tuple `call`: `None` if to none.
    pub fn match_signature(&self, call: Type, signature: &Signature) -> Option<SignatureMatch> {
        let (arguments, open_ended) = self.split_vararg(self.parameters(call));
        if call == Type::BOTTOM || signature.tuple == Type::BOTTOM {
            return None;
        } else if open_ended.is_some() {
            return self.match_open_ended(call, signature);
        }
        let (fixed, rest) = self.split_vararg(self.parameters(signature.tuple));
        let extra = arguments.len().checked_sub(fixed.len())?;
        let repeated = if extra == 0 { Type::BOTTOM } else { rest?.0 };
        let declared = fixed.iter().copied().chain(std::iter::repeat(repeated));
        let pairs = arguments.iter().copied().zip(declared);
        if pairs.clone().any(|(a, b)| self.are_disjoint_by_names(a, self.bounds(b).1)) {
            return None;
        }
        let pairs: Pairs = pairs.collect();
        let length = rest.and_then(|rest| Some((rest.1?, extra)));
        let (mut narrowed, mut dependent) = (SmallVec::<[Type; 8]>::new(), Pairs::new());
        for &(argument, declared) in &pairs {
            narrowed.push(if self.has_free_variables(declared) {
                dependent.push((argument, declared));
                argument
            } else {
                self.narrow_argument(argument, declared)?
            });
        }
        let (covers, parameters) = if dependent.iter().all(|pair| self.is_dispatch_leaf(pair.0)) {
            let parameters = Solver::new(self).solve(
                &signature.variables,
                signature.tuple,
                &dependent,
                length,
            )?;
            let accepted =
                |&(a, b): &(Type, Type)| self.has_free_variables(b) || self.is_subtype(a, b);
            (pairs.iter().all(accepted), parameters)
        } else {
            let (types, parameters) = self.estimate(signature, &dependent, length)?;
            let slots =
                narrowed.iter_mut().zip(&pairs).filter(|it| self.has_free_variables(it.1.1));
            for ((slot, _), ty) in slots.zip(types) {
                *slot = self.within(ty, *slot);
            }
            (self.is_subtype(call, signature.ty), parameters)
        };
        let narrowed = if covers { call } else { self.tuple(&narrowed) };
        (narrowed != Type::BOTTOM).then_some(SignatureMatch { covers, narrowed, parameters })
    }

    fn narrow_argument(&self, argument: Type, declared: Type) -> Option<Type> {
        if self.is_dispatch_leaf(argument) {
            self.is_subtype(argument, declared).then_some(argument)
        } else {
            Some(self.intersect(argument, declared)).filter(|&ty| ty != Type::BOTTOM)
        }
    }

    /// The types of arguments that are not known exactly, and the variables that they settle.
    fn estimate(
        &self,
        signature: &Signature,
        pairs: &[(Type, Type)],
        length: Option<(Type, usize)>,
    ) -> Option<(Vec<Type>, Vec<Option<Type>>)> {
        let variables = &signature.variables;
        let mut unifier = Unifier::new(self);
        for (at, &variable) in variables.iter().enumerate() {
            unifier.introduce(variable, &variables[at + 1..], signature.tuple);
        }
        if length.is_some_and(|(count, length)| !unifier.unify(count, self.length(length))) {
            return None;
        }
        let types = unifier.meet_all(pairs)?.into_iter().map(|ty| unifier.close(ty)).collect();
        let value =
            |&variable| Some(unifier.resolve(variable)).filter(|&ty| !self.has_free_variables(ty));
        Some((types, variables.iter().map(value).collect()))
    }

    /// A call that ends in a `Vararg` keeps its types, and settles no variable.
    fn match_open_ended(&self, call: Type, signature: &Signature) -> Option<SignatureMatch> {
        (self.intersect(call, signature.ty) != Type::BOTTOM).then(|| SignatureMatch {
            covers: self.is_subtype(call, signature.ty),
            narrowed: call,
            parameters: vec![None; signature.variables.len()],
        })
    }
}
