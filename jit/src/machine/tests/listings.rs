//! The text of each stage, for every architecture on any host.

use super::quality::{fibonacci, sum_of_halves};
use super::*;
use crate::machine::listing::{Architecture, Listing, Request, Stage};

pub fn listing(function: &Function, architecture: Architecture, stage: Stage) -> Listing {
    let name = |callee| (callee == Callee::Itself).then(|| "fibonacci".into());
    let request = Request { architecture, stage, effort: Effort::Full, name: &name };
    Machine::new().unwrap().listing(function, &request).unwrap()
}

/// Gives each instruction a site of its own: a hundred times its block, plus its position.
fn with_positions(mut function: Function) -> Function {
    for (block, data) in (0..).zip(&mut function.blocks) {
        let position = |number: u32| Inst::Position { site: Site(100 * block + number) };
        let insts = (0..).zip(data.insts.drain(..));
        data.insts = insts.flat_map(|(number, inst)| [position(number), inst]).collect();
        data.insts.push(position(99));
    }
    function
}

#[test]
fn positions_change_no_code() {
    for function in [fibonacci(), sum_of_halves()] {
        for &architecture in Architecture::ALL {
            for stage in [Stage::Machine, Stage::Allocated, Stage::Assembly] {
                let [plain, marked] = [function.clone(), with_positions(function.clone())]
                    .map(|function| listing(&function, architecture, stage).to_string());
                println!("{plain}");
                assert_eq!(plain, marked);
            }
        }
    }
}

#[test]
fn a_line_knows_its_site_at_every_stage() {
    let function = with_positions(sum_of_halves());
    for &architecture in Architecture::ALL {
        for stage in [Stage::Machine, Stage::Allocated, Stage::Assembly] {
            let listing = listing(&function, architecture, stage);
            let site_of = |word| listing.lines.iter().rfind(|it| it.text.contains(word))?.site;
            assert_eq!(site_of("mul"), Some(Site(205)), "{listing}");
            assert_eq!(site_of("trap"), Some(Site(202)), "{listing}");
        }
    }
}

#[test]
fn the_assembly_is_the_code_that_runs() {
    let runtime = Runtime::new(Machine::new().unwrap(), Effort::Full);
    let installed = disassemble(&runtime.compile(&fibonacci()));
    let listed = listing(&fibonacci(), Architecture::HOST, Stage::Assembly).to_string();
    assert!(listed.contains("<fibonacci>") && listed.contains("<poll>"), "{listed}");
    let insts: Vec<_> = listed.lines().filter(|line| line.starts_with(' ')).collect();
    assert!(insts.len() <= installed.lines().count());
    for (listed, installed) in insts.into_iter().zip(installed.lines()) {
        assert!(installed.starts_with(listed.split(" <").next().unwrap()), "{listed}");
    }
}

#[test]
fn the_copies_of_block_parameters_are_marked() {
    let (mut builder, n) = Builder::new();
    let (head, state) = builder.block(&[RegClass::Int; 2]);
    let one = builder.constant(RegClass::Int, 1);
    builder.jump(head, &[n, one]);
    builder.current = head;
    let exit = builder.branch(test(IntTest::Gt, state[0], Source::Reg(state[1])));
    builder.jump(head, &[state[1], state[0]]);
    builder.current = exit;
    let function = builder.finish(&[state[0]]);
    for &architecture in Architecture::ALL {
        let text = listing(&function, architecture, Stage::Allocated).to_string();
        let is_marked = |source, parameter| {
            text.lines().any(|line| line.contains(source) && line.ends_with(parameter))
        };
        assert!(is_marked("= 1 ", "φ v2"), "{text}");
        assert!(is_marked("= copy", "φ v1") && is_marked("= copy", "φ v2"), "{text}");
    }
}
