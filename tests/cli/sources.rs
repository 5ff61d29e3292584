//! Source text as different editors save it, and text that is too deep or too long.

use philia_lang::MAX_SOURCE_BYTES;

use crate::{assert_fails, assert_prints, philia, philia_with, support};

const PROGRAM: &str = r#"# The café's menu
function menu(café)
    lines = """
        tea
          milk \
        and sugar
        """
    prices = [1 2
              3 4]
    return (; café, lines, pattern = raw"a
b", prices)
end
println(menu(:café).café === :café, ' ', @__LINE__, ' ', menu(1).prices, repr(menu(1).lines))
missing_name
"#;

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let program = String::from(PROGRAM);
    let decomposed = |text: &str| text.replace('é', "e\u{301}");
    for (name, source) in [
        ("plain.jl", program.clone()),
        ("crlf.jl", program.replace('\n', "\r\n")),
        ("mark.jl", format!("\u{feff}{program}")),
        ("shebang", program.replacen('#', "#!/usr/bin/env philia #", 1)),
        ("tabs.jl", program.replace("    ", "\t")),
        ("unended.jl", program.trim_end().into()),
        ("decomposed.jl", decomposed(&program)),
        ("mixed.jl", program.replace(".café", &decomposed(".café"))),
        ("mon menu d'été.jl", program.clone()),
    ] {
        let run = philia_with("saving", &[(name, source.as_bytes())], &[name]);
        assert_eq!(run.stdout, "true 13 [1 2; 3 4]\"tea\\n  milk and sugar\\n\"\n", "{name}");
        assert_fails(&run, 1, &format!("[ {name}:14:1 ]"));
        assert_fails(&run, 1, " 14 │ missing_name\n");
    }
}

#[test]
fn text_that_is_not_utf8_is_called_that() {
    let utf16: Vec<u8> = "\u{feff}print(1)".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let files = [("latin.jl", &b"print(1)\n# caf\xe9\n"[..]), ("wide.jl", &utf16)];
    for (arguments, place) in [
        (&["latin.jl"][..], "latin.jl:2"),
        (&["wide.jl"], "wide.jl:1"),
        (&["--check", "latin.jl"], "latin.jl:2"),
        (&["-e", "include(\"latin.jl\")"], "latin.jl:2"),
    ] {
        let run = philia_with("encodings", &files, arguments);
        assert_fails(&run, 1, &format!("{place} is not UTF-8 text"));
        assert_eq!(run.stdout, "");
    }
}

#[test]
fn a_limit_is_named_in_a_short_refusal() {
    const COUNT: usize = 200_000;
    for (source, limit) in [
        (format!("{}1{}", "(".repeat(COUNT), ")".repeat(COUNT)), "nesting is limited to 1024"),
        (
            format!("{}1{}", "begin\n".repeat(COUNT), "\nend".repeat(COUNT)),
            "nesting is limited to 1024",
        ),
        (format!("1{}", " - 1".repeat(COUNT)), "a chain of operations is limited to 2048"),
        (format!("1{}", "^1".repeat(COUNT)), "nesting is limited to 1024"),
        (" ".repeat(MAX_SOURCE_BYTES + 1), "limit of 16 MiB"),
    ] {
        let run = support::run(&mut support::philia(), &source);
        assert_fails(&run, 1, limit);
        assert!(run.stderr.len() < 1500, "{}", run.stderr);
    }
    assert_fails(&philia(&["/dev/zero"]), 1, "limit of 16 MiB");
    let longest = format!("{}print(1)", " ".repeat(MAX_SOURCE_BYTES - 8));
    assert_prints(support::run(&mut support::philia(), &longest), "1");
}
