//! Methods with keyword arguments.
//!
//! The body becomes a hidden function that takes every keyword by position. Two methods call it:
//! the plain one, with the defaults, and one of `kwcall`, with what a named tuple holds.

use philia_ir::{Op, Operand, Type};

use super::calls::Argument;
use super::closures::ClosureId;
use super::declarations::bound_by;
use super::functions::{Definition, Owner, Shape, Slot, arguments};
use super::scopes::ScopeKind;
use super::signature::{Keyword, Parameter};
use super::types::free_names;
use super::{Lowerer, Lowering, int};
use crate::ast::Name;

/// The named tuple, in a method of `kwcall`.
const NAMED: Operand = Operand::Argument(1);

enum BodyFunction {
    /// A closure without captures, which is defined when it is first needed.
    Lazy(ClosureId),
    /// A global function, for a method that may capture locals of top-level code.
    Global(Name),
}

impl<'a> Lowerer<'a> {
    pub(super) fn keyword_methods(&mut self, definition: &Definition<'a>) -> Lowering<()> {
        let body = self.body_function(definition)?;
        let count = definition.signature.positional.len();
        for for_keywords in [false, true] {
            let shape = definition.shape(count, for_keywords);
            let passed = shape.callee_at..shape.slots.len();
            self.method(definition, definition.owner, shape, |this| {
                let keywords = &definition.signature.keywords;
                let defaults: Vec<_> = keywords.iter().filter_map(|each| each.default).collect();
                this.bind_for_defaults(definition, count, passed.start, &defaults)?;
                let mut values = this.keyword_values(definition, for_keywords)?;
                values.extend(this.other_keywords(definition, for_keywords));
                let callee = match &body {
                    BodyFunction::Lazy(closure) => this.instantiate(*closure)?,
                    BodyFunction::Global(name) => this.global(name),
                };
                Ok(this.emit_after(Op::Call, callee, values.into_iter().chain(arguments(passed))))
            })?;
        }
        Ok(())
    }

    fn body_function(&mut self, definition: &Definition<'a>) -> Lowering<BodyFunction> {
        let signature = &definition.signature;
        let (function, owner) = match definition.owner {
            Owner::Global(_) if self.sees_locals() => {
                let name = self.context.hidden_name(definition.name);
                let function = self.declare_function(&name)?;
                let owner = Owner::Global(self.native("dispatch_type", [function]));
                (BodyFunction::Global(name), owner)
            }
            owner => {
                let closure = self.add_closure(definition.name, None);
                if let Owner::Closure(outer) = owner {
                    self.inherit_statics(closure, outer);
                }
                (BodyFunction::Lazy(closure), Owner::Closure(closure))
            }
        };
        let mut slots = vec![Slot::Callee];
        let mut patterns = vec![None];
        for keyword in &signature.keywords {
            slots.push(Slot::of_type(keyword.ty));
            patterns.push(Some(keyword.pattern));
        }
        if signature.other_keywords.is_some() {
            slots.push(Slot::Builtin(Type::ANY));
            patterns.push(signature.other_keywords);
        }
        let callee_at = slots.len();
        slots.push(match Slot::of_callee(signature.callee) {
            Slot::Callee => Slot::Builtin(Type::ANY),
            written => written,
        });
        slots.extend(signature.positional.iter().map(|parameter| match parameter.is_variadic() {
            true => Slot::Gathered(*parameter),
            false => Slot::of_parameter(parameter),
        }));
        patterns.extend(definition.patterns(signature.positional.len()));
        let shape = Shape { statics: signature.statics.clone(), slots, callee_at };
        self.method(definition, owner, shape, |this| this.function_body(definition, &patterns))?;
        Ok(function)
    }

    /// The value of each keyword. A default sees the keywords before it.
    fn keyword_values(
        &mut self,
        definition: &Definition<'a>,
        for_keywords: bool,
    ) -> Lowering<Vec<Operand>> {
        let mut values = Vec::new();
        for keyword in &definition.signature.keywords {
            let join = self.add_join();
            if for_keywords {
                let is_given = self.emit(Op::IsDefined, [NAMED, self.symbol(keyword.name)]);
                let absent = self.split_on(is_given);
                let value = self.emit(Op::GetField, [NAMED, self.symbol(keyword.name)]);
                self.check_keyword_type(definition, keyword, value)?;
                self.arrive(join, value);
                self.enter(absent);
            }
            let default = match keyword.default {
                Some(default) => self.expr(default)?,
                None => {
                    let error = self.call_base("UndefKeywordError", [self.symbol(keyword.name)]);
                    self.raise(Op::Throw, error);
                    error
                }
            };
            let value = self.merge(join, default);
            self.open_scope(ScopeKind::Hard, keyword.pattern.span, &bound_by(keyword.pattern), [])?;
            self.assign(keyword.pattern, value)?;
            values.push(value);
        }
        Ok(values)
    }

    /// A type with a static parameter that only keywords bind is left to the body function.
    fn check_keyword_type(
        &mut self,
        definition: &Definition<'a>,
        keyword: &Keyword<'a>,
        value: Operand,
    ) -> Lowering<()> {
        let Some(ty) = keyword.ty else { return Ok(()) };
        let mut names = Vec::new();
        free_names(ty, &mut names);
        let signature = &definition.signature;
        let known = signature.statics_for(signature.positional.len());
        names.retain(|&name| known.iter().all(|variable| variable.name != name));
        if signature.statics.iter().any(|variable| names.contains(&variable.name)) {
            return Ok(());
        }
        let ty = self.expr(ty)?;
        let fits = self.emit(Op::Isa, [value, ty]);
        self.unless(fits, |this| {
            let (place, name) = (this.symbol("keyword argument"), this.symbol(keyword.name));
            let error = this.call_base("TypeError", [place, name, ty, value]);
            this.raise(Op::Throw, error);
        });
        Ok(())
    }

    /// The pairs for `; others...`. A method without that rejects unknown keywords.
    fn other_keywords(&mut self, definition: &Definition, for_keywords: bool) -> Option<Operand> {
        let signature = &definition.signature;
        let others = if !for_keywords {
            signature.other_keywords?;
            self.merge_run(None, &[])
        } else if signature.keywords.is_empty() {
            NAMED
        } else {
            let known = self.symbol_tuple(signature.keywords.iter().map(|each| each.name.as_str()));
            self.call_base("without_keys", [NAMED, known])
        };
        if signature.other_keywords.is_some() {
            return Some(self.call_base("pairs", [others]));
        }
        let count = self.emit(Op::FieldCount, [others]);
        let none = self.emit(Op::Egal, [count, int(0)]);
        self.unless(none, |this| {
            let mut passed: Vec<_> = arguments(1..signature.positional.len() + 3).collect();
            let is_variadic = signature.positional.last().is_some_and(Parameter::is_variadic);
            let rest = passed.pop_if(|_| is_variadic).map(Argument::Splat);
            this.apply_base("kwerr", &passed, rest.as_slice());
        });
        None
    }

    fn unless(&mut self, holds: Operand, write: impl FnOnce(&mut Self)) {
        let (fails, next) = (self.add_block(), self.add_block());
        self.branch(holds, next, fails);
        self.enter(fails);
        write(self);
        self.continue_in(next);
    }
}
