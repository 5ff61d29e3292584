//! A function as text at each stage of the back end, for any target and without running it.
//!
//! A line knows its [`Site`] from the [`Inst::Position`](super::ir::Inst::Position) before it, so
//! a front that wants source lines among the code puts one before each statement.

use std::fmt::{self, Display};

use super::emit::{Assembly, Encode, Stretch, emit};
use super::ir::{Callee, Function, Inst, Site};
use super::layout::Layout;
use super::selected::{Selected, Step};
use super::target::Stubs;
use super::{CompileError, Effort, Machine, allocated, select, simplify};
use crate::aarch64::AArch64;
use crate::x64::X64;

/// A kind of processor that there is a back end for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Architecture {
    X86_64,
    AArch64,
}

impl Architecture {
    pub const ALL: &[Architecture] = &[Architecture::X86_64, Architecture::AArch64];

    /// The one that this process runs on.
    pub const HOST: Architecture =
        if cfg!(target_arch = "aarch64") { Architecture::AArch64 } else { Architecture::X86_64 };

    /// As Rust's targets spell it.
    pub fn name(self) -> &'static str {
        match self {
            Architecture::X86_64 => "x86_64",
            Architecture::AArch64 => "aarch64",
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// Machine IR, still in SSA, as instruction selection gets it.
    Machine,
    /// In physical registers and the order of the layout. A folded instruction is in parentheses,
    /// and a copy that stands for a block parameter is marked `φ`.
    Allocated,
    /// The disassembly of the bytes. A call out of the function shows a name for its address.
    Assembly,
}

pub struct Request<'a> {
    pub architecture: Architecture,
    pub stage: Stage,
    pub effort: Effort,
    /// What to call a callee in the assembly, in place of its address or token.
    pub name: &'a dyn Fn(Callee) -> Option<String>,
}

#[derive(Debug, Default)]
pub struct Listing {
    pub lines: Vec<Line>,
}

#[derive(Debug)]
pub struct Line {
    pub text: String,
    /// What it was compiled from. A heading has none.
    pub site: Option<Site>,
}

impl Listing {
    pub(super) fn push(&mut self, text: String, site: Option<Site>) {
        self.lines.push(Line { text, site });
    }
}

impl Display for Listing {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{}", line.text))
    }
}

impl Machine {
    /// Compiles `function` as far as a stage, and installs nothing. For the host it is the code that
    /// [`Machine::compile`] makes, and for another architecture, a recent processor's.
    pub fn listing(&self, function: &Function, request: &Request) -> Result<Listing, CompileError> {
        match request.architecture {
            architecture if architecture == Architecture::HOST => {
                list(&self.target, function, request)
            }
            Architecture::X86_64 => list(&X64::recent(), function, request),
            Architecture::AArch64 => list(&AArch64::recent(), function, request),
        }
    }
}

pub(super) fn list<T: Encode>(
    target: &T,
    function: &Function,
    request: &Request,
) -> Result<Listing, CompileError> {
    let mut function = function.clone();
    let loops = simplify(&mut function, request.effort, target.capabilities())?;
    if request.stage == Stage::Machine {
        return Ok(machine_ir(&function));
    }
    let selected = select::select(target, &mut function, &loops, true)?;
    let mut allocator = regalloc2::Ctx::default();
    let allocation = selected.allocate(target, request.effort, &mut allocator)?;
    let layout = Layout::new(&selected, allocation, &loops)?;
    if request.stage == Stage::Allocated {
        return Ok(allocated::list(&function, &selected, allocation, &layout));
    }
    let (_, stubs) = target.stubs(0);
    let assembly = emit(target, &selected, allocation, &layout, &stubs)?;
    Ok(disassembly(&selected, &assembly, &stubs, request))
}

fn machine_ir(function: &Function) -> Listing {
    let mut listing = Listing::default();
    if function.scratch_size > 0 {
        listing.push(format!("scratch {}", function.scratch_size), None);
    }
    let mut site = function.entry_site;
    for (index, block) in function.blocks.iter().enumerate() {
        listing.push(block.heading(index), None);
        for inst in &block.insts {
            match inst {
                Inst::Position { site: next } => site = *next,
                _ => listing.push(format!("    {inst}"), Some(site)),
            }
        }
        listing.push(format!("    {}", block.terminator), Some(site));
    }
    listing
}

fn disassembly<T: Encode>(
    code: &Selected<T>,
    assembly: &Assembly,
    stubs: &Stubs,
    request: &Request,
) -> Listing {
    let notes = code.notes.as_deref().expect("a listing takes notes");
    let mut listing = Listing::default();
    let mut stretches = assembly.stretches.iter().peekable();
    let (mut step, mut is_slow) = (None, false);
    for inst in T::disassemble(&assembly.bytes[..assembly.pool]) {
        while let Some(&(_, stretch)) = stretches.next_if(|(start, _)| *start <= inst.bytes.start) {
            match stretch {
                Stretch::Block(block) => {
                    listing.push(format!("b{block}:"), None);
                    step = (block > 0).then(|| code.blocks[block].steps.start);
                }
                Stretch::Step(index) => step = Some(index),
                Stretch::SlowPath(of) => {
                    if !std::mem::replace(&mut is_slow, true) {
                        listing.push("slow paths:".into(), None);
                    }
                    step = of;
                }
            }
        }
        let mnemonic = inst.text.split(' ').next().unwrap_or_default();
        let link = assembly.calls.binary_search_by_key(&inst.bytes.end, |&(end, _)| end);
        let link = link.ok().map(|position| assembly.calls[position].1);
        let is_site = assembly.sites.binary_search_by_key(&inst.bytes.end, |it| it.address).is_ok();
        let text = match (link, step.map(|step| &code.steps[step])) {
            (Some(address), _) => {
                let name = stubs.name(address).map(String::from);
                let name = name.or_else(|| (request.name)(Callee::Address(address)));
                format!("{mnemonic} <{}>", name.unwrap_or_else(|| "function".into()))
            }
            (None, Some(&Step::Call { callee, .. })) if is_site => match (request.name)(callee) {
                Some(name) => format!("{} <{name}>", inst.text),
                None => inst.text,
            },
            _ => inst.text,
        };
        let site = step.map_or(code.entry_site, |step| notes[step].site);
        listing.push(format!("{:5x}:  {text}", inst.bytes.start), Some(site));
    }
    if assembly.pool < assembly.bytes.len() {
        listing.push(format!("constants: {} bytes", assembly.bytes.len() - assembly.pool), None);
    }
    listing
}
