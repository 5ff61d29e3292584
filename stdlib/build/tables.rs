//! Writes the index as Rust statics. The large ones hold offsets and no pointers, so that
//! loading the program relocates nothing in them.

use std::collections::HashMap;

use super::index::{Binding, Index};
use super::library::{File, Library, Namespace};

struct Tables<'a> {
    library: &'a Library,
    index: &'a Index<'a>,
    text: String,
    offsets: HashMap<String, usize>,
    heads: Vec<String>,
}

impl Tables<'_> {
    fn text(&mut self, text: &str) -> String {
        let start = *self.offsets.entry(text.into()).or_insert_with(|| {
            self.text.push_str(text);
            self.text.len() - text.len()
        });
        format!("Slice({start}, {})", start + text.len())
    }

    fn entry(&mut self, number: usize) -> String {
        let statement = &self.library.statements[number];
        let method =
            statement.summary.method.as_ref().filter(|_| statement.summary.constants.is_empty());
        let first = self.heads.len();
        for head in method.iter().flat_map(|method| &method.heads) {
            let name = head.as_ref().and_then(|path| self.index.type_name(path));
            let name = self.text(&name.unwrap_or_default());
            self.heads.push(name);
        }
        let (least, variadic) = method.map_or((0, false), |each| (each.least, each.is_variadic));
        format!(
            "Entry {{ code: {}, module: {}, least: {least}, variadic: {variadic}, \
             heads: Slice({first}, {}) }}",
            statement.code,
            statement.module,
            self.heads.len()
        )
    }
}

fn table(name: &str, ty: &str, rows: &[String]) -> String {
    format!("static {name}: [{ty}; {}] = [\n{}\n];\n", rows.len(), rows.join(",\n"))
}

pub fn write(files: &[File], library: &Library, index: &Index) -> String {
    let mut tables =
        Tables { library, index, text: String::new(), offsets: HashMap::new(), heads: Vec::new() };
    let (mut names, mut methods) = (Vec::new(), Vec::new());
    for ((module, name), named) in &index.names {
        let binding = match named.binding {
            None => "None".into(),
            Some(Binding::Function) => "Some(Binding::Function)".into(),
            Some(Binding::Module(number)) => format!("Some(Binding::Module({number}))"),
            Some(Binding::Code(number)) => format!("Some(Binding::Code({}))", tables.entry(number)),
        };
        let first = methods.len();
        methods.extend(named.methods.iter().map(|&number| tables.entry(number)));
        names.push(format!(
            "Named {{ module: {module}, name: {}, binding: {binding}, \
             methods: Slice({first}, {}) }}",
            tables.text(name),
            methods.len()
        ));
    }
    let file = |File { path, .. }: &File| {
        format!("({path:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {path:?})))")
    };
    let module = |Namespace { name, parent, exports }: &Namespace| {
        format!("Namespace {{ name: {name:?}, parent: {parent}, exports: &{exports:?} }}")
    };
    [
        format!("static TEXT: &str = {:?};\n", tables.text),
        table("FILES", "(&str, &str)", &files.iter().map(file).collect::<Vec<_>>()),
        table("MODULES", "Namespace", &library.modules.iter().map(module).collect::<Vec<_>>()),
        table("NAMES", "Named", &names),
        table("METHODS", "Entry", &methods),
        table("HEADS", "Slice", &tables.heads),
    ]
    .concat()
}
