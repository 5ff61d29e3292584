//! Runs the examples of the pages on IRCode. Those in Rust are documentation tests.
//!
//! | Fence | Check |
//! |---|---|
//! | `ir` | As a file under `files/` |
//! | `julia`, `output` | A page's programs run as one, and print its outputs |
//! | `console` | The command prints the rest. `PHILIA_REFRESH=1` writes that |

use std::fs;
use std::path::{Path, PathBuf};

use philia::ir::Op;

use crate::{files, printed};

fn path(page: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)
}

fn fenced<'a>(text: &'a str, wanted: &'a str) -> impl Iterator<Item = &'a str> {
    let blocks = text.split("```").skip(1).step_by(2);
    blocks.filter_map(move |block| block.strip_prefix(wanted)?.strip_prefix('\n'))
}

#[test]
fn the_examples_do_what_the_pages_say() {
    for page in ["ir.md", "editing.md"].map(path) {
        let text = fs::read_to_string(&page).unwrap();
        fenced(&text, "ir").for_each(|block| files::check_text(&page, block).unwrap());
        let [program, output] = ["julia", "output"].map(|it| fenced(&text, it).collect::<String>());
        assert_eq!(printed(&["-e", &program]), output);
    }
}

#[test]
fn the_reference_has_every_opcode() {
    let text = fs::read_to_string(path("ir.md")).unwrap();
    let is_there =
        |op: &Op| ["`", "(", " ("].iter().any(|it| text.contains(&format!("`{}{it}", op.name())));
    let missing: Vec<_> = Op::ALL.iter().filter(|op| !is_there(op)).collect();
    assert!(missing.is_empty(), "{missing:?}");
}

#[test]
fn the_listings_are_the_compilers() {
    let text = fs::read_to_string(path("phases.md")).unwrap();
    let mut current = text.clone();
    for block in fenced(&text, "console") {
        let command = block.lines().next().unwrap();
        let listing = printed(&command.split(' ').skip(2).collect::<Vec<_>>());
        current = current.replace(block, &format!("{command}\n{}\n", listing.trim_end()));
    }
    if std::env::var_os("PHILIA_REFRESH").is_some() {
        return fs::write(path("phases.md"), current).unwrap();
    }
    assert!(current == text, "docs/phases.md is out of date; it would be:\n{current}");
}
