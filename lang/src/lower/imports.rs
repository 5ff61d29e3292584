//! `using`, `import` and `export`. Macros are built in, so their names are passed over.

use philia_ir::{Const, Operand};

use super::{Lowerer, Lowering, NOTHING, int};
use crate::ast::{Import, ImportPath, Name};

impl Lowerer<'_> {
    pub(super) fn require_top_level(&self, keyword: &str) -> Lowering<()> {
        match self.depth() {
            0 => Ok(()),
            _ => self.syntax_error(format!("\"{keyword}\" expression not at top level")),
        }
    }

    /// `import`, whose functions may be extended, or `using`.
    pub(super) fn import(&mut self, import: &Import, extends: bool) -> Lowering {
        self.require_top_level(if extends { "import" } else { "using" })?;
        for ImportPath { leading_dots, names, alias, .. } in &import.paths {
            let (dots, path) = match &import.from {
                Some(from) => (from.leading_dots, [&from.names[..], names].concat()),
                None => (*leading_dots, names.clone()),
            };
            let Some((name, owner)) = path.split_last().filter(|(name, _)| !name.starts_with('@'))
            else {
                continue;
            };
            let local_name = self.symbol(alias.as_ref().unwrap_or(name));
            if import.from.is_none() && !extends {
                if alias.is_some() {
                    return self.syntax_error("`as` needs `import`, or `using` with a colon");
                }
                let used = self.resolve_module(dots, &path);
                self.native("using_module", [self.module(), used]);
            } else if dots == 0 && owner.is_empty() {
                let imported = self.resolve_module(dots, &path);
                self.native("declare_const", [self.module(), local_name, imported]);
            } else {
                let owner = self.resolve_module(dots, owner);
                let (name, extends) = (self.symbol(name), Const::bool(extends).into());
                self.native("import_name", [self.module(), owner, name, local_name, extends]);
            }
        }
        Ok(NOTHING)
    }

    fn resolve_module(&mut self, dots: u32, path: &[Name]) -> Operand {
        let path = self.symbol_tuple(path.iter().map(Name::as_str));
        self.native("resolve_module", [self.module(), int(dots as usize), path])
    }

    pub(super) fn export(&mut self, names: &[Name]) -> Lowering {
        self.require_top_level("export")?;
        for name in names.iter().filter(|name| !name.starts_with('@')) {
            self.native("export_name", [self.module(), self.symbol(name)]);
        }
        Ok(NOTHING)
    }
}
