//! A function after register allocation as text: the machine IR that each step was selected from,
//! with places for its values, among the moves that the allocator added.

use hashbrown::{HashMap, HashSet};
use regalloc2::{Allocation, Block, Edit, Function as _, InstOrEdit, OperandKind, Output};

use super::ir::{Function, Inst, VReg};
use super::layout::Layout;
use super::listing::Listing;
use super::print::name;
use super::selected::{Selected, Step};
use super::target::Target;

pub fn list<T: Target>(
    function: &Function,
    code: &Selected<T>,
    allocation: &Output,
    layout: &Layout,
) -> Listing {
    let notes = code.notes.as_deref().expect("a listing takes notes");
    let folded = folded_instructions(function, code);
    let copies = parameter_copies(code, allocation);
    let mut listing = Listing::default();
    for &block in &layout.order {
        let cold = if code.blocks[block].cold { " cold" } else { "" };
        listing.push(format!("b{block}:{cold}"), None);
        if layout.blocks[block].opens_frame {
            listing.push(format!("    frame {}", layout.frame_size), Some(code.entry_site));
        }
        let mut site = notes[code.blocks[block].steps.start].site;
        let destination = |to: &Block| layout.blocks[to.index()].destination;
        for (item, copy) in
            allocation.block_insts_and_edits(code, Block::new(block)).zip(&copies[block])
        {
            let text = match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    format!("{} = copy {}", place::<T>(to), place::<T>(from))
                }
                InstOrEdit::Inst(inst) => {
                    let operands = code.inst_operands(inst).iter().map(|it| name(it.vreg()));
                    let places = allocation.inst_allocs(inst).iter().map(|&it| place::<T>(it));
                    let mut names: HashMap<_, _> = operands.zip(places).collect();
                    let successors = &code.blocks[block].successors;
                    let block_names = |to| (format!("b{}", Block::index(to)), destination(&to));
                    let targets = successors.iter().copied().map(block_names);
                    names.extend(targets.map(|(old, new)| (old, format!("b{new}"))));
                    site = notes[inst.index()].site;
                    match code.steps[inst.index()] {
                        Step::Jump => format!("jump b{}", destination(&successors[0])),
                        _ => substitute(&notes[inst.index()].text, &names, &folded),
                    }
                }
            };
            let text = match *copy {
                Some(parameter) => format!("    {text:<32} ; φ {}", name(parameter)),
                None => format!("    {text}"),
            };
            listing.push(text, Some(site));
        }
    }
    listing
}

fn place<T: Target>(place: Allocation) -> String {
    match place.as_reg() {
        Some(register) => T::register_name(register),
        None => format!("slot{}", place.as_stack().expect("every operand has a place").index()),
    }
}

/// By name, the expression for each value that no step defines.
fn folded_instructions<T: Target>(
    function: &Function,
    code: &Selected<T>,
) -> HashMap<String, String> {
    let definitions = code.operands.iter().filter(|operand| operand.kind() == OperandKind::Def);
    let defined: HashSet<VReg> = definitions.map(|operand| operand.vreg()).collect();
    let insts = function.blocks.iter().flat_map(|block| &block.insts);
    let folded = insts.filter(|inst| inst.is_pure() && !defined.contains(&inst.definitions()[0]));
    let entry = |inst: &Inst| {
        let text = inst.to_string();
        let (name, value) = text.split_once(" = ").expect("a pure instruction has a result");
        let is_constant = matches!(inst, Inst::Const { .. });
        (name.to_owned(), if is_constant { value.to_owned() } else { format!("({value})") })
    };
    folded.map(entry).collect()
}

/// Replaces each word of `text` that has a new name, or that stands for a folded instruction.
fn substitute(
    text: &str,
    names: &HashMap<String, String>,
    folded: &HashMap<String, String>,
) -> String {
    let is_separator = |letter: char| !letter.is_alphanumeric() && letter != '.';
    let mut result = String::new();
    for piece in text.split_inclusive(is_separator) {
        let word = piece.trim_end_matches(is_separator);
        match (names.get(word), folded.get(word)) {
            (Some(name), _) => result += name,
            (None, Some(expression)) => result += &substitute(expression, names, folded),
            (None, None) => result += word,
        }
        result += &piece[word.len()..];
    }
    result
}

/// For each step and move of each block, the parameter of the next block that it gives a value to.
///
/// The allocator does not say what a move is for, so this follows the values through their places.
fn parameter_copies<T: Target>(code: &Selected<T>, allocation: &Output) -> Vec<Vec<Option<VReg>>> {
    let mut at_ends: Vec<HashMap<Allocation, Vec<VReg>>> = Vec::new();
    let mut copies = Vec::new();
    for (index, block) in code.blocks.iter().enumerate() {
        let earlier = block.predecessors.iter().find_map(|from| at_ends.get(from.index()));
        let mut contents = earlier.cloned().unwrap_or_default();
        let parameters = block.successors.iter().flat_map(|to| &code.blocks[to.index()].parameters);
        let passed: Vec<_> = block.arguments.iter().copied().zip(parameters.copied()).collect();
        let fed_by = |values: &[VReg]| {
            passed.iter().find(|(argument, _)| values.contains(argument)).map(|pair| pair.1)
        };
        let mut marks = Vec::new();
        let mut after_last_step = 0;
        for item in allocation.block_insts_and_edits(code, Block::new(index)) {
            match item {
                InstOrEdit::Edit(&Edit::Move { from, to }) => {
                    let values = contents.get(&from).cloned().unwrap_or_default();
                    marks.push(fed_by(&values));
                    contents.insert(to, values);
                }
                InstOrEdit::Inst(inst) => {
                    // A move that comes before another step is that step's reload or spill.
                    if inst.index() + 1 < block.steps.end {
                        marks[after_last_step..].fill(None);
                        after_last_step = marks.len() + 1;
                    }
                    let mut mark = None;
                    let operands = code.inst_operands(inst).iter();
                    for (operand, &place) in operands.zip(allocation.inst_allocs(inst)) {
                        if operand.kind() == OperandKind::Def {
                            contents.insert(place, vec![operand.vreg()]);
                            mark = fed_by(&[operand.vreg()]);
                        }
                    }
                    let notes = code.notes.as_deref().unwrap_or_default();
                    marks.push(mark.filter(|_| notes[inst.index()].is_copy));
                }
            }
        }
        for values in contents.values_mut() {
            let gained = passed.iter().filter(|(argument, _)| values.contains(argument));
            let gained: Vec<_> = gained.map(|&(_, parameter)| parameter).collect();
            values.extend(gained);
        }
        at_ends.push(contents);
        copies.push(marks);
    }
    copies
}
