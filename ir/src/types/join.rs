//! Julia's `typejoin`: a common supertype that is no union.

use super::{Kind, Store, Type, TypeName, Types};

impl Store {
    pub fn typejoin(&self, a: Type, b: Type) -> Type {
        match (self.kind(a), self.kind(b)) {
            (&Kind::Variable { upper, .. }, _) => self.typejoin(upper, b),
            (_, &Kind::Variable { upper, .. }) => self.typejoin(a, upper),
            _ if self.is_subtype(a, b) => b,
            _ if self.is_subtype(b, a) => a,
            (&Kind::UnionAll { variable, body }, _) => {
                self.union_all(variable, self.typejoin(body, b))
            }
            (_, &Kind::UnionAll { variable, body }) => {
                self.union_all(variable, self.typejoin(a, body))
            }
            (Kind::Union(members), _) => self.typejoin(self.join_all(members), b),
            (_, Kind::Union(members)) => self.typejoin(a, self.join_all(members)),
            (Kind::Tuple(a), Kind::Tuple(b)) => self.join_tuples(a, b),
            (Kind::Data { .. }, Kind::Data { .. }) => self.join_declared(a, b),
            _ => Type::ANY,
        }
    }

    /// A join that is remembered, since nested tuples may share their parts many times over.
    fn join_elements(&self, a: Type, b: Type) -> Type {
        let known = self.memos.joins.borrow().get(&(a, b)).copied();
        known.unwrap_or_else(|| {
            let join = self.typejoin(a, b);
            self.memos.joins.borrow_mut().insert((a, b), join);
            join
        })
    }

    fn join_all(&self, types: &[Type]) -> Type {
        types.iter().fold(Type::BOTTOM, |join, &ty| self.typejoin(join, ty))
    }

    /// The elements that both have are joined in pairs, and all the others into one `Vararg`.
    fn join_tuples(&self, a: &[Type], b: &[Type]) -> Type {
        let ((a, a_rest), (b, b_rest)) = (self.split_vararg(a), self.split_vararg(b));
        let mut elements: Types =
            a.iter().zip(b).map(|(&a, &b)| self.join_elements(a, b)).collect();
        let tail = |fixed: &[Type], rest: Option<(Type, _)>| {
            let join = self.join_all(&fixed[elements.len()..]);
            rest.map_or(join, |rest| self.typejoin(join, rest.0))
        };
        let tail = self.typejoin(tail(a, a_rest), tail(b, b_rest));
        elements.push(self.vararg(tail, None));
        self.tuple(&elements)
    }

    /// The nearest common ancestor, with a variable for each parameter that differs.
    fn join_declared(&self, mut a: Type, b: Type) -> Type {
        let (name, b) = loop {
            if self.name_of(a) == Some(TypeName::TYPE) && b.is_kind() {
                return Type::TYPE;
            }
            let Some(name) = self.head(a) else { return self.typejoin(a, b) };
            if let Some(ancestor) = self.ancestor(b, name) {
                break (name, ancestor);
            }
            a = self.supertype(a);
        };
        let mut variables = Types::new();
        let mut rest = self.definition(name).wrapper();
        for (&a, &b) in self.parameters(a).iter().zip(self.parameters(b)) {
            let Kind::UnionAll { variable, body } = *self.kind(rest) else { break };
            if a == b && !self.has_free_variables(a) {
                rest = self.substitute(body, &[(variable, a)]);
            } else {
                variables.push(variable);
                rest = body;
            }
        }
        self.quantify(&variables, rest)
    }
}
