//! Goes back to the source text for what compiled code no longer knows, such as the names of
//! parameters. Parsing again costs nothing until a report or a question needs it.

use std::collections::HashMap;
use std::rc::Rc;

use philia_ir::{Location, Module};
use philia_jit::Runtime;
use philia_lang::ast::{Expr, Span};
use philia_lang::outline::{self, Parameters};
use philia_lang::parse;
use philia_lang::report::LineIndex;
use philia_stdlib::image;

use crate::sources::{Sources, shortened};

pub(crate) struct Outline {
    pub name: String,
    pub is_library: bool,
    pub statements: Vec<Expr>,
    pub lines: LineIndex,
}

/// The files that have been parsed for one report. Use it on the runtime's stack.
pub(crate) struct Outlines<'a> {
    pub runtime: &'a Runtime,
    files: HashMap<u32, Rc<Outline>>,
}

pub(crate) fn span_of(location: Location) -> Span {
    Span::new(location.start, location.end)
}

impl<'a> Outlines<'a> {
    pub fn new(runtime: &'a Runtime) -> Self {
        Outlines { runtime, files: HashMap::new() }
    }

    pub fn file(&mut self, file: u32) -> Rc<Outline> {
        let read = || {
            let source = self.runtime.state::<Sources>().get(file).cloned();
            let (name, text) = match &source {
                Some(source) => (source.name.as_str(), source.text.as_str()),
                None => image::files().get(file as usize).copied().unwrap_or_default(),
            };
            let (statements, lines) = (parse(text).statements, LineIndex::new(text));
            Rc::new(Outline { name: name.into(), is_library: source.is_none(), statements, lines })
        };
        self.files.entry(file).or_insert_with(read).clone()
    }

    /// Those of the method that is defined at exactly this place.
    pub fn parameters(&mut self, location: Location) -> Option<Parameters> {
        outline::parameters_at(&self.file(location.file).statements, span_of(location))
    }

    pub fn is_in_program(&self, location: Location) -> bool {
        self.runtime.state::<Sources>().get(location.file).is_some()
    }

    /// `at file:line`, or `in the library`.
    pub fn place(&mut self, location: Location) -> String {
        if !self.is_in_program(location) {
            return "in the library".into();
        }
        let file = self.file(location.file);
        format!("at {}:{}", shortened(&file.name), file.lines.line(location.start))
    }
}

/// Those of a module of the library's image, for a list of shorter-lived names.
pub(crate) fn library_names<'a>(module: usize) -> impl Iterator<Item = &'a str> {
    image::names(module).map(|name| -> &'a str { name })
}

/// The names that code in `module` can use without a qualifier: its own first.
pub(crate) fn visible_names(runtime: &Runtime, module: Module) -> Vec<&str> {
    let store = runtime.store();
    let builtin = store.builtin_names().map(|(name, _)| store.symbol_text(name));
    let library =
        library_names(0).chain(builtin).filter(|name| philia_stdlib::is_julia_export(name));
    let mut names: Vec<_> =
        runtime.names(module).into_iter().map(|it| store.symbol_text(it)).collect();
    names.retain(|name| !name.starts_with('#'));
    names.sort_unstable();
    names.extend(library.chain(["nothing", "Tuple", "Union", "Vararg", "Main", "Base", "Core"]));
    names
}
