//! Functions made from one expression and the names of its parameters.
//!
//! Each is a function of `Main` under a name that no script can spell. The name serves again once
//! the handle is gone, so that formulas can come and go for ever.

use std::sync::Arc;

use philia_ir::{Const, IRCode, Module, Op, Statement};
use philia_jit::{Callee, Runtime};
use philia_lang::ast::{Expr, ExprKind, Span};
use philia_lang::diagnostic::Diagnostic;
use philia_lang::parse;

use super::{Arguments, Context, FromValue, Function};
use crate::error::{Error, ErrorKind};
use crate::statements::Runner;

/// Keeps a formula's name from being used again.
pub(super) type Lease = Arc<()>;

#[derive(Default)]
struct Names {
    leases: Vec<Lease>,
    /// Where the search for a free one goes on.
    next: usize,
}

impl Names {
    /// Doubling the list after a fruitless lap keeps the searches short on average.
    fn lease(&mut self) -> (usize, Lease) {
        let count = self.leases.len();
        let mut lap = (self.next..count).chain(0..self.next);
        self.next = lap.find(|&at| Arc::strong_count(&self.leases[at]) == 1).unwrap_or(count);
        if self.next == count {
            self.leases.resize_with(2 * count + 1, Lease::default);
        }
        (self.next, self.leases[self.next].clone())
    }
}

impl Context<'_> {
    /// As [`Engine::formula`](crate::Engine::formula).
    pub fn formula<A: Arguments, R: FromValue>(
        &mut self,
        expression: &str,
        parameters: &[&str],
    ) -> Result<Function<A, R>, Error> {
        self.enter(|context| {
            let (names, types) = (parameters.len(), A::passed_types(context).len());
            if names != types {
                return Err(Error::conversion(format!(
                    "the formula has {names} names for {types} arguments"
                )));
            }
            let (number, lease) = context.runtime.state::<Names>().lease();
            let name = format!("#formula#{number}");
            define(context, &name, expression, parameters)?;
            Function::leased(context, Callee::Global(context.path(&name)), Some(lease))
        })
    }
}

fn define(
    context: &Context,
    name: &str,
    expression: &str,
    parameters: &[&str],
) -> Result<(), Error> {
    let (runtime, store) = (context.runtime, context.runtime.store());
    let runner = Runner::new(runtime, "formula", expression);
    context.checked(runner.check_size())?;
    let rejected = |diagnostic| Error::in_source(vec![diagnostic], &runner.source);
    let definition = definition(name, expression, parameters).map_err(rejected)?;
    let mut lowered = runner.lower(&definition, Module::MAIN).map_err(rejected)?;
    let thunks = lowered.hidden.iter().map(|(_, code)| code).chain([&lowered.code]);
    let bodies: Vec<&IRCode> = thunks.flat_map(|thunk| &thunk.nested).collect();
    for statement in bodies.iter().flat_map(|body| body.placed()) {
        if let Some((kind, message)) = complaint(runtime, statement) {
            let span = Span::new(statement.location.start, statement.location.end);
            return Err(rejected(Diagnostic::runtime(message, span)).with_kind(kind));
        }
    }
    lowered.code.nested.iter_mut().for_each(|body| body.name = store.symbol("formula"));
    lowered.hidden.into_iter().for_each(|(name, code)| runtime.defer(Module::MAIN, name, code));
    context.checked(runtime.run(lowered.code)).map(drop)
}

/// `function name(parameters...) expression end`
fn definition(name: &str, expression: &str, parameters: &[&str]) -> Result<Expr, Diagnostic> {
    let mut parsed = parse(expression);
    parsed.error.map_or(Ok(()), Err)?;
    let span = Span::new(0, expression.len() as u32);
    let body = parsed.statements.pop().filter(|_| parsed.statements.is_empty());
    let body = body.ok_or_else(|| Diagnostic::syntax("a formula is one expression", span))?;
    // Parsing a name normalises it as those in the expression are.
    let parameter = |text: &&str| match parse(text).statements.as_slice() {
        [Expr { kind: ExprKind::Name(name), span: own }] if own.range().len() == text.len() => {
            Ok(Expr::name(name.clone(), span))
        }
        _ => Err(Diagnostic::syntax(format!("{text:?} is no name for a parameter"), span)),
    };
    let parameters = parameters.iter().map(parameter).collect::<Result<_, _>>()?;
    let signature = Box::new(Expr::call(Expr::name(name, span), parameters, span));
    let body = Some(Box::new(Expr::new(ExprKind::Block(vec![body]), span)));
    Ok(Expr::new(ExprKind::Function { signature, body }, span))
}

fn complaint(runtime: &Runtime, statement: &Statement) -> Option<(ErrorKind, String)> {
    let constant = |at: usize| statement.operands.get(at)?.as_const();
    let (Const::Module(Module::MAIN), Const::Symbol(name)) = (constant(0)?, constant(1)?) else {
        return None;
    };
    let text = runtime.store().symbol_text(name);
    match statement.op {
        Op::SetGlobal => {
            Some((ErrorKind::Syntax, format!("a formula cannot assign the global `{text}`")))
        }
        Op::GetGlobal if !text.starts_with('#') && !runtime.is_defined(Module::MAIN, name) => {
            Some(match philia_stdlib::is_julia_export(text) {
                true => (
                    ErrorKind::Unsupported,
                    format!("unsupported: Julia's `{text}` is outside Philia's subset of Julia"),
                ),
                false => (ErrorKind::Exception, format!("UndefVarError: `{text}` not defined")),
            })
        }
        _ => None,
    }
}
