//! From a function to its IRCode, and from IRCode to a method.

use std::rc::Rc;

use philia_ir::passes::{Pipeline, PipelineError};
use philia_ir::program::{Method, MethodMatch, World, lookup};
use philia_ir::types::Kind;
use philia_ir::{Const, IRCode, Module, Op, Symbol, Type, infer, text};

use super::Runtime;
use super::errors::{Failure, Thrown};
use super::globals::State;
use super::inspection::sort_by_specificity;

impl Runtime {
    /// The code that a call with these types runs, after the passes of `pipeline`. The callee's
    /// type is first, and one method must take every such call.
    pub fn code_ircode(&self, types: &[Type], pipeline: &Pipeline) -> Result<IRCode, Failure> {
        self.outcome(|| {
            let found = self.only_method(types, self.program.newest_world())?;
            self.constants.keep_all();
            self.transformed(infer::lowered_code(&self.store, &found, types), pipeline)
        })
    }

    /// `call`, if it is the tuple type of a callee and some arguments.
    pub(super) fn call_type(&self, call: Type) -> Result<Type, Thrown> {
        let store = &self.store;
        let is_proper = matches!(store.kind(call), Kind::Tuple(types)
            if types.first().is_some_and(|&callee| store.is_type(callee)) && !types.contains(&Type::BOTTOM));
        match is_proper && !store.has_free_variables(call) {
            true => Ok(call),
            false => Err(self.argument_error("expected the types of a callee and its arguments")),
        }
    }

    /// The lowered code of each method that a [call](Runtime::call_type) may reach.
    pub(super) fn reachable_code(&self, call: Type) -> Vec<IRCode> {
        let store = &self.store;
        let look_up = |types| lookup(self, types, self.program.newest_world()).matches.clone();
        let few = self.compiling(|| store.field_types(call).and_then(look_up));
        let mut matches = few.unwrap_or_else(|| self.all_matches(call));
        sort_by_specificity(store, &mut matches, |found| &found.method);
        let code = |found: &MethodMatch| match store.field_types(found.narrowed) {
            Some(types) => infer::lowered_code(store, found, types),
            // The number of variable arguments is open.
            None => {
                let count = found.method.code.parameters.len();
                let mut code = infer::lowered_code(store, found, &vec![Type::ANY; count]);
                let known = store.parameters(store.unwrap(found.narrowed));
                for (parameter, &ty) in code.parameters.iter_mut().zip(known) {
                    if store.is_type(ty) && !store.has_free_variables(ty) {
                        *parameter = ty;
                    }
                }
                if found.method.is_variadic {
                    code.parameters[count - 1] = Type::TUPLE;
                }
                code
            }
        };
        matches.iter().map(code).collect()
    }

    /// As `lookup`, with no limit.
    fn all_matches(&self, call: Type) -> Vec<MethodMatch> {
        let store = &self.store;
        let matched = |method: Rc<Method>| {
            let found = store.match_signature(call, &method.signature)?;
            let known = found.parameters.iter().map(|ty| ty.map(|ty| store.parameter_value(ty)));
            let statics = known.chain(method.captures.iter().copied().map(Some)).collect();
            let narrowed = store.intersect(found.narrowed, method.signature.ty);
            let found = MethodMatch { covers: found.covers, narrowed, statics, method };
            Some(found).filter(|_| narrowed != Type::BOTTOM)
        };
        let methods = self.all_methods(store.parameters(call)[0]);
        let matches: Vec<_> = methods.into_iter().filter_map(matched).collect();
        let is_hidden = |found: &MethodMatch| {
            let mut covering = matches.iter().filter(|other| other.covers);
            covering.any(|it| store.is_more_specific(&it.method.signature, &found.method.signature))
        };
        matches.iter().filter(|found| !is_hidden(found)).cloned().collect()
    }

    /// Verifies `code` and runs the passes of `pipeline` on it.
    pub fn transform(&self, code: IRCode, pipeline: &Pipeline) -> Result<IRCode, Failure> {
        self.outcome(|| self.transformed(code, pipeline))
    }

    pub(super) fn transformed(&self, code: IRCode, pipeline: &Pipeline) -> Result<IRCode, Thrown> {
        let world = self.program.newest_world();
        let code = self.compiling(|| pipeline.transform(self, code, world, self.level()));
        code.map_err(|error| self.pipeline_error(error))
    }

    pub(super) fn invalid_ir(&self, error: impl std::fmt::Display) -> Thrown {
        self.argument_error(&format!("invalid IR: {error}"))
    }

    pub(super) fn only_method(&self, types: &[Type], world: World) -> Result<MethodMatch, Thrown> {
        let store = &self.store;
        let is_proper =
            |&ty: &Type| store.is_type(ty) && !store.has_free_variables(ty) && ty != Type::BOTTOM;
        if types.is_empty() || !types.iter().all(is_proper) {
            return Err(self.argument_error("expected the types of a callee and its arguments"));
        }
        let found = self.compiling(|| lookup(self, types, world));
        found.certain().cloned().ok_or_else(|| {
            let arguments: Vec<_> =
                types[1..].iter().map(|&ty| format!("::{}", store.display(ty))).collect();
            let callee = store.singleton(types[0]).unwrap_or(Const::Type(types[0]));
            let (callee, arguments) = (store.display_const(callee), arguments.join(", "));
            self.argument_error(&format!("no single method takes every call {callee}({arguments})"))
        })
    }

    /// Verifies `code` and makes it a method of the function of its name in `module`, for the
    /// types of its parameters. Gives the function.
    pub fn define(&self, module: Module, code: IRCode) -> Result<Const, Failure> {
        self.outcome(|| self.define_from(module, code))
    }

    /// Reads IR text and [defines](Runtime::define) its functions, which may call one another.
    /// `file` is as for [`text::parse_functions`].
    pub fn define_text(
        &self,
        module: Module,
        source: &str,
        file: Option<u32>,
    ) -> Result<Vec<Const>, Failure> {
        self.outcome(|| {
            for name in text::function_names(source) {
                self.own_function(module, self.store.symbol(&name))?;
            }
            let functions = text::parse_functions(source, self, file);
            let functions = functions.map_err(|error| self.invalid_ir(error))?;
            functions.into_iter().map(|code| self.define_from(module, code)).collect()
        })
    }

    fn define_from(&self, module: Module, mut code: IRCode) -> Result<Const, Thrown> {
        let admitted = self.compiling(|| code.admit(self));
        admitted.map_err(|error| self.invalid_ir(error))?;
        self.refuse_static_parameters(&code)?;
        let function = self.own_function(module, code.name)?;
        if code.parameters[0] == Type::ANY {
            code.parameters[0] = self.store.dispatch_type_of(function);
        }
        self.declare_assigned_globals(&code);
        self.note_unknown_code();
        let method = Method::new(&self.store, &code.parameters.clone(), &[], code, Box::new([]));
        let method = method.expect("it has a parameter for each type");
        self.compiling(|| self.program.define_method(self, method));
        Ok(function)
    }

    fn own_function(&self, module: Module, name: Symbol) -> Result<Const, Thrown> {
        let own = self.globals.own(module, name);
        if own.state.get() == State::Unbound {
            self.add_function(module, name);
        }
        match own.state.get() {
            State::Constant(function @ (Const::Singleton(_) | Const::Type(_))) => Ok(function),
            _ => Err(self.name_error("a value is in the way of defining the function", own)),
        }
    }

    /// Only a method with a `where` has any.
    pub(super) fn refuse_static_parameters(&self, code: &IRCode) -> Result<(), Thrown> {
        let mut places = code
            .block_ids()
            .flat_map(|block| code[block].statements.iter().map(move |&it| (block, it)));
        match places.find(|&(_, value)| code[value].op == Op::StaticParameter) {
            Some((block, value)) => {
                Err(self
                    .invalid_ir(format!("{value} in {block}: the code has no static parameters")))
            }
            None => Ok(()),
        }
    }

    pub(super) fn pipeline_error(&self, error: PipelineError) -> Thrown {
        match error {
            PipelineError::Invalid { .. } => self.invalid_ir(error),
            _ => self.argument_error(&error.to_string()),
        }
    }
}
