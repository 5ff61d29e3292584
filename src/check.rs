//! Finds what would stop a program, without running it.
//!
//! Every statement is lowered. The globals that it would define get stand-ins, and only `module`,
//! `using`, `import` and `export` are carried out. At the end, the runtime's own rules tell which
//! of the names that the code reads are defined nowhere.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use philia_ir::{Const, IRCode, Location, Module, Op, Operand, Symbol};
use philia_jit::{Cause, Runtime, Word};
use philia_lang::ast::{Expr, ExprKind, Literal, Span};
use philia_lang::diagnostic::{Diagnostic, DiagnosticKind};
use philia_lang::{Lowered, TopLevel, classify, outline, parse};

use crate::error::{Error, ErrorKind};
use crate::methods::inner_module;
use crate::outlines::{Outlines, span_of};
use crate::report::{Report, names};
use crate::sources::{self, Source};
use crate::statements::{Runner, define_include};

/// How many refused parts of one statement are looked past.
const MAX_REFUSALS: usize = 10;

/// Drawing a report, and finding its hint, take time in proportion to the file.
const MAX_REPORTS: usize = 50;

/// A name that is read, perhaps with fields after it, as `Base.Iterators.take`.
struct Reading {
    module: Module,
    path: Vec<Symbol>,
    location: Location,
}

struct Checker<'a> {
    runtime: &'a Runtime,
    reports: Vec<Report>,
    readings: Vec<Reading>,
    /// The names that the program asks about with `@isdefined`, or may define unseen.
    optional: HashSet<Symbol>,
    /// The files that are being checked, outermost first.
    open: Vec<PathBuf>,
    seen: HashSet<(PathBuf, Module)>,
    /// Whether some of the program could not be read, and so might define any name.
    is_partial: bool,
}

/// The errors and the warnings for a source text, in the order of the text.
pub(crate) fn check(runtime: &Runtime, name: &str, text: &str) -> Vec<Report> {
    runtime.on_stack(|| {
        let (reports, readings, optional, open, seen) = Default::default();
        let mut checker =
            Checker { runtime, reports, readings, optional, open, seen, is_partial: false };
        checker.file(name, text, Module::MAIN);
        checker.check_readings();
        let place = |it: &Report| (it.source.as_ref().map(|it| it.file), it.diagnostic.span.start);
        let mut reports = checker.reports;
        if reports.len() > MAX_REPORTS {
            reports.sort_by_key(|it| it.diagnostic.kind == DiagnosticKind::Warning);
            reports.truncate(MAX_REPORTS);
            let notice = format!("only {MAX_REPORTS} of the problems are listed");
            reports.push(Report::new(Diagnostic::warning(notice, Span::default()), None));
        }
        reports.sort_by_key(|it| (it.source.is_none(), place(it)));
        reports
    })
}

impl Checker<'_> {
    fn note(&mut self, diagnostic: Diagnostic, source: &Arc<Source>) {
        self.reports.push(Report::new(diagnostic, Some(source.clone())));
    }

    fn file(&mut self, name: &str, text: &str, module: Module) {
        let (runner, parsed) = (Runner::new(self.runtime, name, text), parse(text));
        self.open.push(name.into());
        parsed.statements.iter().for_each(|statement| self.statement(statement, module, &runner));
        self.open.pop();
        for error in parsed.error.into_iter().chain(parsed.later_errors) {
            self.is_partial = true;
            self.note(error, &runner.source);
        }
    }

    fn statement(&mut self, statement: &Expr, mut module: Module, runner: &Runner) {
        let parts = match classify(statement) {
            TopLevel::Sequence(statements) => statements,
            TopLevel::Module { name, body } => {
                module = self.runtime.add_module(module, self.runtime.store().symbol(name));
                define_include(self.runtime, module);
                body
            }
            TopLevel::Code => {
                let mut statement = statement.clone();
                self.link(&mut statement, module, runner);
                return self.code(statement, module, runner);
            }
        };
        parts.iter().for_each(|part| self.statement(part, module, runner));
    }

    /// Follows each `include`, and carries out each import and takes it out of the tree.
    fn link(&mut self, expr: &mut Expr, module: Module, runner: &Runner) {
        match &expr.kind {
            ExprKind::Using(_) | ExprKind::Import(_) | ExprKind::Export(_) => {
                let Ok(lowered) = runner.lower(expr, module) else { return };
                if let Err(failure) = self.runtime.run(lowered.code) {
                    self.is_partial = true;
                    self.reports.extend(Error::from_failure(self.runtime, failure).into_reports());
                }
                expr.kind = ExprKind::Block(Vec::new());
            }
            ExprKind::Call { callee, arguments, .. }
                if callee.as_name().is_some_and(|name| name == "include") =>
            {
                self.include(&arguments.positional, expr.span, module, &runner.source);
            }
            _ => expr.for_each_child_mut(|child| self.link(child, module, runner)),
        }
    }

    fn include(&mut self, arguments: &[Expr], span: Span, module: Module, source: &Arc<Source>) {
        let folder = Path::new(&source.name).parent().unwrap_or(Path::new(""));
        let Some(path) = arguments.first().and_then(|path| constant_path(path, folder)) else {
            self.is_partial = true;
            let message = "names are not checked, since this file is chosen as the program runs";
            return self.note(Diagnostic::warning(message, span), source);
        };
        let path = folder.join(path);
        let identity = path.canonicalize().unwrap_or_else(|_| path.clone());
        let is_open =
            self.open.iter().any(|open| open.canonicalize().is_ok_and(|it| it == identity));
        if is_open || !self.seen.insert((identity, module)) {
            return;
        }
        match sources::read_file(&path) {
            Ok((name, text)) => self.file(&name, &text, module),
            Err(error) => {
                self.is_partial = true;
                self.note(Diagnostic::runtime(error.message(), span), source);
            }
        }
    }

    /// A part that is refused gives way to `nothing`, so that the rest is checked too.
    fn code(&mut self, mut statement: Expr, module: Module, runner: &Runner) {
        for _ in 0..MAX_REFUSALS {
            match runner.lower(&statement, module) {
                Ok(Lowered { code, hidden, warnings }) => {
                    warnings.into_iter().for_each(|warning| self.note(warning, &runner.source));
                    hidden.iter().map(|(_, code)| code).chain([&code]).for_each(|it| self.scan(it));
                    return;
                }
                Err(error) => {
                    let (span, is_refusal) = (error.span, error.kind == DiagnosticKind::Refusal);
                    self.note(error, &runner.source);
                    self.excuse(outline::path_to(std::slice::from_ref(&statement), span).pop());
                    if !is_refusal || !blank(&mut statement, span) {
                        break;
                    }
                }
            }
        }
        self.excuse(Some(&statement));
    }

    /// Takes the names that unchecked code binds to be defined.
    fn excuse(&mut self, code: Option<&Expr>) {
        let names = code.into_iter().flat_map(outline::bindings);
        self.optional.extend(names.map(|(name, _)| self.runtime.store().symbol(name)));
    }

    /// Notes the globals that lowered code defines and reads.
    fn scan(&mut self, code: &IRCode) {
        let (runtime, store) = (self.runtime, self.runtime.store());
        let mut read: HashMap<Operand, usize> = HashMap::new();
        let mut property_getters = HashSet::new();
        for &value in code.blocks.iter().flat_map(|block| &block.statements) {
            use Const::{Module as M, Symbol as S};
            use Operand::Const as C;
            let (statement, location) = (&code[value], code[value].location);
            let (module, path) = match (statement.op, &statement.operands[..]) {
                (Op::GetGlobal, &[C(M(module)), C(S(name))]) => {
                    if store.symbol_text(name) == "getproperty" {
                        property_getters.insert(Operand::from(value));
                    }
                    (module, vec![name])
                }
                (op, &[.., owner, C(S(field))])
                    if op == Op::GetGlobal || property_getters.contains(&statement.operands[0]) =>
                {
                    let Some(owner) = read.get(&owner).map(|&at| &self.readings[at]) else {
                        continue;
                    };
                    (owner.module, [&owner.path[..], &[field]].concat())
                }
                (Op::IsDefinedGlobal, &[_, C(S(name))]) => {
                    self.optional.insert(name);
                    continue;
                }
                (Op::SetGlobal, &[C(M(module)), C(S(name)), _]) => {
                    let operands = [M(module), S(name), Const::NOTHING];
                    let operands = operands.map(|it| Word::Object(runtime.root_constant(it)));
                    _ = runtime.operate(Op::SetGlobal, &operands);
                    continue;
                }
                (Op::Native, &[C(S(native)), C(M(module)), C(S(name)), ..]) => {
                    if matches!(store.symbol_text(native), "declare_function" | "declare_const") {
                        runtime.bind_constant(module, name, Const::NOTHING);
                    }
                    continue;
                }
                _ => continue,
            };
            read.insert(value.into(), self.readings.len());
            self.readings.push(Reading { module, path, location });
        }
        code.nested.iter().for_each(|nested| self.scan(nested));
    }

    /// Reports each name once.
    fn check_readings(&mut self) {
        let (runtime, mut outlines) = (self.runtime, Outlines::new(self.runtime));
        let store = runtime.store();
        let (mut asked, mut found) = (HashSet::new(), 0);
        self.readings.sort_by_key(|it| (it.location.file, it.location.start));
        for Reading { module, path, location } in std::mem::take(&mut self.readings) {
            let Some((&name, owners)) = path.split_last() else { continue };
            let inner = |outer, &owner| inner_module(runtime, outer, store.symbol_text(owner));
            let Some(module) = owners.iter().try_fold(module, inner) else { continue };
            let text = store.symbol_text(name);
            if text.starts_with('#')
                || self.optional.contains(&name)
                || !asked.insert((module, name))
            {
                continue;
            }
            let operands = [Const::Module(module), Const::Symbol(name)];
            let operands = operands.map(|it| Word::Object(runtime.root_constant(it)));
            let Err(failure) = runtime.operate(Op::GetGlobal, &operands) else { continue };
            found += 1;
            if found > MAX_REPORTS + 1 {
                return;
            }
            let span = span_of(location);
            let diagnostic = match &failure.cause {
                _ if self.is_partial => continue,
                Cause::Refusal(feature) => Diagnostic {
                    hint: names::library_hint(feature),
                    ..Diagnostic::runtime(Error::from_failure(runtime, failure).message(), span)
                },
                _ => Diagnostic {
                    hint: names::global_hint(
                        runtime,
                        (module, text),
                        &outlines.file(location.file),
                        span,
                    ),
                    ..Diagnostic::runtime(
                        format!("UndefVarError: `{text}` is defined nowhere"),
                        span,
                    )
                },
            };
            let source = runtime.state::<sources::Sources>().get(location.file).cloned();
            self.reports.push(Report::new(diagnostic, source));
        }
    }
}

/// Replaces the expression at `span` by an empty block, and tells whether there was one.
fn blank(expr: &mut Expr, span: Span) -> bool {
    if expr.span == span {
        expr.kind = ExprKind::Block(Vec::new());
        return true;
    }
    let mut is_found = false;
    expr.for_each_child_mut(|child| is_found = is_found || blank(child, span));
    is_found
}

/// The value of a string, of `@__DIR__`, or of `joinpath` of those.
fn constant_path(expr: &Expr, folder: &Path) -> Option<PathBuf> {
    match &expr.kind {
        ExprKind::Literal(Literal::String(bytes)) => Some(str::from_utf8(bytes).ok()?.into()),
        ExprKind::MacroCall(call) if call.name == "__DIR__" => Some(folder.into()),
        ExprKind::Call { callee, arguments, .. } if callee.as_name()? == "joinpath" => {
            arguments.positional.iter().map(|part| constant_path(part, folder)).collect()
        }
        _ => None,
    }
}

impl Error {
    /// The verdict on a program with these reports, unless they are all warnings.
    pub(crate) fn of_check(reports: Vec<Report>) -> Result<Vec<Report>, Error> {
        match reports.iter().all(|it| it.diagnostic.kind == DiagnosticKind::Warning) {
            true => Ok(reports),
            false => Err(Error::new(ErrorKind::Syntax, reports)),
        }
    }
}
