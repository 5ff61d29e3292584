//! Parses and lowers each statement of the library.

use std::cell::Cell;

use philia_ir::{IRCode, Module, Store, encoding};
use philia_lang::ast::{Expr, ExprKind, Span};
use philia_lang::diagnostic::Diagnostic;
use philia_lang::{Context, Mode, TopLevel, classify, lower, parse};

use super::summary::{Summary, summarize};

/// The index of `Base` among the modules.
pub const BASE: usize = 0;

pub struct File {
    pub path: String,
    pub source: String,
}

#[derive(Clone, Copy)]
pub struct Place {
    pub file: usize,
    pub offset: usize,
}

pub struct Problem {
    pub place: Place,
    pub message: String,
}

pub struct Namespace {
    pub name: String,
    pub parent: usize,
    pub exports: Vec<String>,
}

/// A thunk, and what running it defines.
pub struct Statement {
    pub module: usize,
    pub place: Place,
    /// Where its bytes start in [`Library::code`].
    pub code: usize,
    pub summary: Summary,
}

pub struct Library {
    pub modules: Vec<Namespace>,
    pub statements: Vec<Statement>,
    pub code: Vec<u8>,
    pub store: Store,
}

impl Library {
    pub fn lower(files: &[File], problems: &mut Vec<Problem>) -> Library {
        let base = Namespace { name: "Base".into(), parent: BASE, exports: Vec::new() };
        let mut library =
            Library { modules: vec![base], statements: vec![], code: vec![], store: Store::new() };
        let next_hidden = Cell::new(0);
        for (number, file) in files.iter().enumerate() {
            let parsed = parse(&file.source);
            let mut reader =
                Reader { library: &mut library, file, number, next_hidden: &next_hidden, problems };
            reader.read_all(&parsed.statements, BASE);
            parsed.error.into_iter().for_each(|error| reader.report(&error));
        }
        library
    }
}

struct Reader<'a> {
    library: &'a mut Library,
    file: &'a File,
    number: usize,
    next_hidden: &'a Cell<u32>,
    problems: &'a mut Vec<Problem>,
}

impl Reader<'_> {
    fn place(&self, span: Span) -> Place {
        Place { file: self.number, offset: span.start as usize }
    }

    fn report(&mut self, error: &Diagnostic) {
        self.problems.push(Problem { place: self.place(error.span), message: error.to_string() });
    }

    fn read_all(&mut self, statements: &[Expr], module: usize) {
        for statement in statements {
            match (classify(statement), &statement.kind) {
                (TopLevel::Sequence(statements), _) => self.read_all(statements, module),
                (TopLevel::Module { name, body }, _) => {
                    let inner = self.submodule(name, module);
                    self.read_all(body, inner);
                }
                (_, ExprKind::Export(names)) => {
                    let names = names.iter().filter(|name| !name.starts_with('@'));
                    self.library.modules[module].exports.extend(names.map(ToString::to_string));
                }
                _ => self.read(statement, module).unwrap_or_else(|error| self.report(&error)),
            }
        }
    }

    /// A module may be continued in another file.
    fn submodule(&mut self, name: &str, parent: usize) -> usize {
        let modules = &mut self.library.modules;
        let known = modules.iter().position(|each| each.name == name && each.parent == parent);
        known.unwrap_or_else(|| {
            modules.push(Namespace { name: name.into(), parent, exports: Vec::new() });
            modules.len() - 1
        })
    }

    fn read(&mut self, statement: &Expr, module: usize) -> Result<(), Diagnostic> {
        // Any module but Base serves for a submodule, since the encoding only calls it home.
        let home = if module == BASE { Module::BASE } else { Module::MAIN };
        let context = Context {
            store: &self.library.store,
            module: home,
            file: self.number as u32,
            file_name: &self.file.path,
            source: &self.file.source,
            mode: Mode::Library,
            is_global: &|_| false,
            next_hidden: self.next_hidden,
        };
        let lowered = lower(statement, &context)?;
        let hidden = lowered.hidden.iter().map(|(_, code)| code);
        hidden.chain([&lowered.code]).for_each(|code| self.add(code, module, home, statement.span));
        Ok(())
    }

    fn add(&mut self, code: &IRCode, module: usize, home: Module, span: Span) {
        let place = self.place(span);
        let library = &mut *self.library;
        let summary = summarize(code, &library.store, module);
        library.statements.push(Statement { module, place, code: library.code.len(), summary });
        let bytes = encoding::encode(code, &library.store, home);
        library.code.extend(bytes.expect("lowering makes only portable constants"));
    }
}
