//! The rules for IRCode from outside the compiler, beyond those of SSA: whatever it names exists,
//! its constants are values that a program could make, and no declared type is plainly wrong.

use hashbrown::HashSet;

use crate::code::{Block, IRCode, Location, Operand, Statement, Terminator};
use crate::constant::Const;
use crate::graph::Graph;
use crate::host::Host;
use crate::infer::{Facts, is_constructible, transfer};
use crate::opcode::{Family, Op};
use crate::types::{Kind, Store, Type};
use crate::verify::VerifyError;

type Check = Result<(), String>;

fn require(holds: bool, rule: &str) -> Check {
    if holds { Ok(()) } else { Err(rule.to_owned()) }
}

impl IRCode {
    /// [`IRCode::verify`], after the checks that need the program: that each type, constant and
    /// native is one of `host`'s. It is what runs before a user's IRCode is compiled.
    pub fn check(&self, host: &dyn Host) -> Result<(), VerifyError> {
        let at = |block, statement| move |rule| VerifyError { block, statement, rule };
        self.check_header(host.store()).map_err(at(Block::ENTRY, None))?;
        for block in self.block_ids() {
            for &value in &self[block].statements {
                let statement = self.statements.get(value.index());
                let statement = statement.ok_or_else(|| format!("there is no value {value}"));
                statement
                    .and_then(|it| self.check_parts(host, it))
                    .map_err(at(block, Some(value)))?;
            }
            let terminator = &self[block].terminator;
            let cases =
                if let Terminator::Switch { cases, .. } = terminator { &cases[..] } else { &[] };
            let operand = terminator.operand().and_then(Operand::as_const);
            let mut constants = cases.iter().map(|case| case.0).chain(operand);
            constants.try_for_each(|it| check_constant(host, it)).map_err(at(block, None))?;
        }
        self.verify_as(host.store(), false)?;
        for &block in Graph::new(self).order() {
            for &value in &self[block].statements {
                self.check_meaning(host, &self[value]).map_err(at(block, Some(value)))?;
            }
        }
        Ok(())
    }

    fn check_header(&self, store: &Store) -> Check {
        require(!self.blocks.is_empty(), "a function has a block")?;
        require(!self.parameters.is_empty(), "a function has the parameter _1")?;
        require(store.has_symbol(self.name), "the function's name is not of this program")?;
        for &ty in &self.parameters {
            check_type(store, ty)?;
            require(ty != Type::BOTTOM, "no argument is a Union{}")?;
        }
        check_type(store, self.return_type)?;
        let is_in_order = self.inlined.iter().enumerate().all(|(index, inlined)| {
            store.has_symbol(inlined.callee) && inlined.call.inlined as usize <= index
        });
        require(is_in_order, "an inlined call lies in an earlier one, or in the function")?;
        self.check_location(self.location)
    }

    fn check_location(&self, location: Location) -> Check {
        require(location.start <= location.end, "a location ends after its start")?;
        require(location.inlined as usize <= self.inlined.len(), "there is no such inlined call")
    }

    fn check_parts(&self, host: &dyn Host, statement: &Statement) -> Check {
        check_type(host.store(), statement.ty)?;
        self.check_location(statement.location)?;
        require(statement.op == Op::Phi || statement.sources.is_empty(), "only a φ has sources")?;
        let mut constants = statement.operands.iter().filter_map(|operand| operand.as_const());
        constants.try_for_each(|constant| check_constant(host, constant))
    }

    fn check_meaning(&self, host: &dyn Host, statement: &Statement) -> Check {
        let (store, op, declared) = (host.store(), statement.op, statement.ty);
        if matches!(op, Op::Native | Op::CCall) {
            let kind = if op == Op::Native { "native" } else { "C function" };
            let name = statement.operands[0].as_const().and_then(Const::as_symbol);
            let name = name.ok_or_else(|| format!("a {kind} is named by a constant symbol"))?;
            let text = store.symbol_text(name).escape_debug();
            let native = if op == Op::Native { host.native(name) } else { host.c_function(name) };
            let native = native.ok_or_else(|| format!("there is no {kind} `{text}`"))?;
            if native.parameters.len() + 1 != statement.inputs().len() {
                return Err(format!("`{text}` takes {} arguments", native.parameters.len()));
            }
        }
        // A test may have narrowed a π to nothing, in code that is then never reached.
        let is_derived = matches!(op.family(), Family::Object | Family::Types | Family::Array);
        if declared == Type::ANY || declared == Type::BOTTOM || !(is_derived || op == Op::Native) {
            return Ok(());
        }
        match self.derived_type(host, statement) {
            Type::BOTTOM => Ok(()),
            derived if store.intersect(derived, declared) != Type::BOTTOM => Ok(()),
            derived => Err(format!("the result is a {}", store.display(derived))),
        }
    }

    /// What the types of its operands say of a statement's result.
    pub(crate) fn derived_type(&self, host: &dyn Host, statement: &Statement) -> Type {
        let facts: Facts =
            statement.inputs().iter().map(|&it| self.fact(it, host.store())).collect();
        transfer(host, statement.op, &facts, &[]).fact.ty(host.store())
    }
}

pub(crate) fn check_type(store: &Store, ty: Type) -> Check {
    require(store.has_type(ty), "a type is not of this program")?;
    match store.is_type(ty) && !store.has_free_variables(ty) {
        true => Ok(()),
        false => Err(format!("{} is no type of values", store.display(ty))),
    }
}

pub(crate) fn check_constant(host: &dyn Host, constant: Const) -> Check {
    let store = host.store();
    let Const::Aggregate(_) = constant else { return check_simple_constant(host, constant) };
    let (mut pending, mut seen) = (vec![(constant, Type::ANY)], HashSet::new());
    while let Some((constant, expected)) = pending.pop() {
        check_simple_constant(host, constant)?;
        let ty = store.type_of(constant);
        if ty != expected && !store.is_subtype(store.dispatch_type_of(constant), expected) {
            return Err(format!("a {} is no {}", store.display(ty), store.display(expected)));
        }
        if let Const::Aggregate(aggregate) = constant
            && seen.insert(aggregate)
        {
            let fields = store.aggregate_parts(aggregate).1.iter().copied();
            pending.extend(fields.zip(store.field_types(ty).into_iter().flatten().copied()));
        }
    }
    Ok(())
}

/// Leaves out the fields of an aggregate.
fn check_simple_constant(host: &dyn Host, constant: Const) -> Check {
    let store = host.store();
    require(store.has_constant(constant), "a constant is not of this program")?;
    let is_made_of = |ty, count| {
        is_constructible(store, ty) && !store.is_mutable(ty) && store.field_count(ty) == Some(count)
    };
    let is_value = match constant {
        Const::Bits(ty, bits) => ty.primitive().is_some_and(|it| bits >> (it.bits - 1) <= 1),
        Const::Singleton(ty) => is_made_of(ty, 0),
        Const::Aggregate(aggregate) => {
            let (ty, fields) = store.aggregate_parts(aggregate);
            is_made_of(ty, fields.len())
        }
        Const::Type(ty) => !matches!(store.kind(ty), Kind::Value(_)),
        Const::Object(ty, handle) => host.object_type(handle) == Some(ty),
        _ => true,
    };
    match is_value {
        true => Ok(()),
        false => Err(format!(
            "there is no such constant of type {}",
            store.display(store.type_of(constant))
        )),
    }
}
