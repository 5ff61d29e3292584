//! The names that may follow what has been typed. No script runs to find them.

use philia_ir::{Const, Module};
use philia_jit::{Root, Runtime};
use philia_lang::{KEYWORDS, continues_identifier, macro_names, normalize};
use philia_stdlib::{PACKAGES, image};

use crate::outlines::{library_names, visible_names};

/// Keywords only in some places, and so no reserved words.
pub(super) const OTHER_WORDS: [&str; 5] = ["abstract", "false", "mutable", "true", "where"];

pub(super) fn complete(runtime: &Runtime, text: &str) -> (usize, Vec<String>) {
    let before = text.trim_end_matches(continues_identifier);
    // A `!` can end a name, but before one it is an operator.
    let word = text[before.len()..].trim_start_matches('!');
    let (start, word) = (text.len() - word.len(), normalize(word));
    let line = before.rsplit(['\n', ';']).next().unwrap_or(before).trim_start();
    let mut names = if before.ends_with('@') {
        macro_names().collect()
    } else if let Some(owner) = before.strip_suffix('.') {
        let path = &owner[owner.trim_end_matches(|c| c == '.' || continues_identifier(c)).len()..];
        value_of(runtime, path).map(|owner| members(runtime, &owner)).unwrap_or_default()
    } else if (line.starts_with("using ") || line.starts_with("import ")) && !line.contains(':') {
        PACKAGES.to_vec()
    } else if word.is_empty() {
        Vec::new()
    } else {
        [&visible_names(runtime, Module::MAIN)[..], KEYWORDS, &OTHER_WORDS].concat()
    };
    names.retain(|name| name.starts_with(&*word) && name.chars().all(continues_identifier));
    names.sort_unstable();
    names.dedup();
    (start, names.into_iter().map(String::from).collect())
}

/// The value of a name of `Main` with fields after it, as `point.x`.
pub(super) fn value_of(runtime: &Runtime, path: &str) -> Option<Root> {
    let main = runtime.root_constant(Const::Module(Module::MAIN));
    path.split('.').try_fold(main, |owner, name| runtime.member(&owner, &normalize(name)))
}

fn members<'a>(runtime: &'a Runtime, owner: &Root) -> Vec<&'a str> {
    let store = runtime.store();
    let Some(module) = runtime.as_module(owner) else {
        let fields = store.field_names(runtime.type_of(owner)).unwrap_or_default();
        return fields.iter().map(|&field| store.symbol_text(field)).collect();
    };
    let mut names: Vec<_> =
        runtime.names(module).into_iter().map(|it| store.symbol_text(it)).collect();
    let name = store.symbol_text(store.module_name(module));
    let is_library = module == Module::BASE || store.module_parent(module) == Module::BASE;
    if let Some(index) = image::modules().iter().position(|it| is_library && it.name == name) {
        names.extend(library_names(index));
    }
    names
}
