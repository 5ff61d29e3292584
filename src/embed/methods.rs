//! Makes methods of a host's closures, as IRCode that the compiler sees through.

use philia_ir::program::Method;
use philia_ir::{
    Block, Const, IRCode, Inlining, Location, Module, Op, Operand, Statement, Symbol, Terminator,
    Type,
};

use super::host_functions::{Signature, native};
use super::{Context, HostFunction};
use crate::sources::HOST_FILE;

const HERE: Location = Location { file: HOST_FILE, start: 0, end: 0, inlined: 0 };

/// A closure that the `native` opcode can call.
#[derive(Clone)]
pub(super) struct Registered {
    name: Symbol,
    signature: Signature,
}

impl Context<'_> {
    pub(super) fn register<M, F: HostFunction<M>>(&self, function: F) -> Registered {
        let signature = F::signature(self);
        let taken = signature
            .parameters
            .iter()
            .map(|&(exact, accepted)| if exact.primitive().is_some() { exact } else { accepted });
        let name = self.runtime.add_closure(
            &taken.collect::<Vec<_>>(),
            signature.result,
            native(function),
        );
        Registered { name, signature }
    }

    /// Defines one method for the closure's exact types, and one that converts to them.
    pub(crate) fn register_function<M>(&self, name: &str, function: impl HostFunction<M>) {
        let registered = self.register(function);
        let (exact, mut accepted): (Vec<_>, Vec<_>) =
            registered.signature.parameters.iter().copied().unzip();
        for (accepted, &exact) in accepted.iter_mut().zip(&exact) {
            // A float does not pass for an integer, so that it finds the method for floats.
            if self.runtime.store().is_subtype(exact, Type::INTEGER) && exact != Type::BOOL {
                *accepted = Type::INTEGER;
            }
        }
        let callee = self.function_to_extend(name, &exact);
        let define = |types: &[Type]| {
            let mut code = self.body(name, 1 + types.len());
            let arguments = (1..).map(Operand::Argument).zip(types.iter().copied());
            let result = self.call_native(&mut code, Block::ENTRY, &registered, arguments);
            code[Block::ENTRY].terminator = Terminator::Return(result);
            self.define(callee, types, code);
        };
        if accepted != exact {
            define(&accepted);
        }
        define(&exact);
    }

    /// As in a script, a new function hides the library's of that name. Only a method for a
    /// host's type, or one named `Base.name`, is added to the library's.
    fn function_to_extend(&self, name: &str, parameters: &[Type]) -> Const {
        let (runtime, store) = (self.runtime, self.runtime.store());
        let is_callable = |it: &Const| matches!(it, Const::Singleton(_) | Const::Type(_));
        let has_host_type = parameters.iter().any(|&ty| runtime.is_host_type(ty));
        let exported = (has_host_type && philia_stdlib::is_julia_export(name)).then_some(name);
        let library = || runtime.library_constant(name.strip_prefix("Base.").or(exported)?);
        let known = runtime.shared(store.symbol(name)).or_else(library).filter(is_callable);
        known.unwrap_or_else(|| runtime.share_function(store.symbol(name)))
    }

    /// Defines `getproperty` or `setproperty!` for a type, as a chain of comparisons that folds
    /// away for a constant name. Any other name is left to `otherwise`, which throws.
    pub(super) fn define_properties(
        &self,
        function: &str,
        types: &[Type],
        properties: &[(Symbol, Registered)],
        otherwise: Op,
    ) {
        let mut code = self.body(function, 1 + types.len());
        code.inlining = Inlining::Always;
        let arguments = || (1..).map(Operand::Argument).zip(types.iter().copied());
        let mut block = Block::ENTRY;
        for (name, accessor) in properties {
            let condition = emit(
                &mut code,
                block,
                Op::Egal,
                [Operand::Argument(2), Const::Symbol(*name).into()],
            );
            let (then, next) = (code.add_block(), code.add_block());
            code[block].terminator = Terminator::Branch { condition, then, otherwise: next };
            let others = arguments().filter(|&(operand, _)| operand != Operand::Argument(2));
            code[then].terminator =
                Terminator::Return(self.call_native(&mut code, then, accessor, others));
            block = next;
        }
        let missing = emit(&mut code, block, otherwise, arguments().map(|(operand, _)| operand));
        code[block].terminator = Terminator::Return(missing);
        self.define_in_base(function, types, code);
    }

    pub(super) fn define_property_names(&self, ty: Type, names: impl Iterator<Item = Symbol>) {
        let mut code = self.body("propertynames", 2);
        let names =
            emit(&mut code, Block::ENTRY, Op::Tuple, names.map(|it| Const::Symbol(it).into()));
        code[Block::ENTRY].terminator = Terminator::Return(names);
        self.define_in_base("propertynames", &[ty], code);
    }

    fn body(&self, name: &str, parameters: usize) -> IRCode {
        IRCode::new(self.runtime.store().symbol(name), parameters, HERE)
    }

    /// Numbers are converted in compiled code, so that they reach the closure unboxed.
    fn call_native(
        &self,
        code: &mut IRCode,
        block: Block,
        closure: &Registered,
        arguments: impl Iterator<Item = (Operand, Type)>,
    ) -> Operand {
        let mut operands = vec![Const::Symbol(closure.name).into()];
        for ((argument, ty), &(exact, _)) in arguments.zip(&closure.signature.parameters) {
            operands.push(if ty != exact && exact.primitive().is_some() {
                let name = [
                    Const::Module(Module::BASE),
                    Const::Symbol(self.runtime.store().symbol("convert")),
                ];
                let convert = emit(code, block, Op::GetGlobal, name.map(Operand::from));
                emit(code, block, Op::Call, [convert, Const::Type(exact).into(), argument])
            } else {
                argument
            });
        }
        emit(code, block, Op::Native, operands)
    }

    fn define_in_base(&self, function: &str, types: &[Type], code: IRCode) {
        if let Some(callee) = self.runtime.library_constant(function) {
            self.define(callee, types, code);
        }
    }

    fn define(&self, callee: Const, types: &[Type], code: IRCode) {
        let store = self.runtime.store();
        let types = [&[store.dispatch_type_of(callee)], types].concat();
        let method = Method::new(store, &types, &[], code, Box::new([]));
        self.runtime
            .program()
            .define_method(self.runtime, method.expect("it has a parameter for each type"));
    }
}

fn emit(
    code: &mut IRCode,
    block: Block,
    op: Op,
    operands: impl IntoIterator<Item = Operand>,
) -> Operand {
    code.push(block, Statement::new(op, operands, HERE)).into()
}
