//! The source texts that locations refer to: the library's, and then those that have been run.

use std::sync::Arc;

use philia_stdlib::image;

pub(crate) struct Source {
    pub file: u32,
    pub name: String,
    pub text: String,
}

#[derive(Default)]
pub(crate) struct Sources(Vec<Arc<Source>>);

impl Sources {
    pub fn add(&mut self, name: &str, text: &str) -> Arc<Source> {
        let file = (image::files().len() + self.0.len()) as u32;
        let source = Arc::new(Source { file, name: name.to_owned(), text: text.to_owned() });
        self.0.push(source.clone());
        source
    }

    /// `None` for a file of the library.
    pub fn get(&self, file: u32) -> Option<&Arc<Source>> {
        self.0.get((file as usize).checked_sub(image::files().len())?)
    }

    /// `name:line`
    pub fn place(&self, file: u32, offset: u32) -> String {
        let (name, text) = match self.get(file) {
            Some(source) => (source.name.as_str(), source.text.as_str()),
            // IR text may name any number.
            None => image::files().get(file as usize).copied().unwrap_or(("unknown", "")),
        };
        format!("{name}:{}", philia_lang::report::position(text, offset).line)
    }
}
