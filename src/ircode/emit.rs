//! Shows a program's functions at one stage, as they are compiled.

use philia_ir::{Instance, Type};
use philia_jit::{Architecture, Call, Frame, Native, Reply, Runtime, Stage, Thrown};

use crate::Engine;
use crate::sources::Sources;

/// A line of source is shown up to this many characters.
const MAX_SOURCE_LINE: usize = 80;

pub(crate) const NATIVES: &[Native] =
    &[Native::new("stage_text", &[Type::TYPE, Type::SYMBOL, Type::BOOL], Type::STRING, stage_text)];

/// What [`Engine::emit`] prints.
#[derive(Clone, Debug)]
pub struct Emit {
    stage: Stage,
    only: Option<String>,
    target: Architecture,
}

impl Emit {
    /// Every function of the program at this stage, for this processor.
    pub fn new(stage: Stage) -> Emit {
        Emit { stage, only: None, target: Architecture::HOST }
    }

    /// Only the functions of this name, be they the program's or the library's.
    pub fn only(self, name: &str) -> Emit {
        Emit { only: Some(name.to_owned()), ..self }
    }

    /// The processor that the back end's stages are shown for. The program still runs on this one.
    pub fn target(self, target: Architecture) -> Emit {
        Emit { target, ..self }
    }

    fn show(&self, runtime: &Runtime, instance: Instance) {
        let code = &runtime.program().instance(instance).method.code;
        let name = runtime.store().symbol_text(code.name);
        let is_own = || {
            runtime.state::<Sources>().get(code.location.file).is_some()
                && !matches!(name, "include" | philia_lang::THUNK_NAME)
        };
        if !self.only.as_ref().map_or_else(is_own, |only| only == name) {
            return;
        }
        // Code for constant arguments would be wrong as the text of the function.
        if runtime.is_general(instance) {
            let describe = |frames: &[Frame]| source_line(runtime, frames);
            let text = runtime.view_instance(instance, self.stage, self.target, &describe);
            philia_stdlib::print(runtime, &(text + "\n"));
        }
    }
}

/// `(tuple type of a call, stage, with source lines)`
fn stage_text(call: &Call) -> Result<Reply, Thrown> {
    let (runtime, store) = (call.runtime(), call.runtime().store());
    let name = store.symbol_text(call.symbol(1));
    let Some(&stage) = Stage::ALL.iter().find(|stage| stage.name() == name) else {
        let known: Vec<_> = Stage::ALL.iter().map(|stage| stage.name()).collect();
        return Err(call.argument_error(&format!("the stages are :{}", known.join(", :"))));
    };
    let describe = |frames: &[Frame]| source_line(runtime, frames).filter(|_| call.bool(2));
    let types = store.field_types(call.ty(0)).unwrap_or_default();
    let text = runtime.view(types, stage, Architecture::HOST, &describe);
    text.map(Reply::from).map_err(|failure| runtime.resume(failure))
}

/// The innermost of the program's own lines that some code comes from, with its text.
pub(super) fn source_line(runtime: &Runtime, frames: &[Frame]) -> Option<String> {
    let sources = runtime.state::<Sources>();
    let own = frames.iter().find_map(|it| Some((it.location, sources.get(it.location.file)?)));
    let line = match own {
        Some((location, source)) => {
            let line = philia_lang::report::position(&source.text, location.start).line;
            let text = source.text.lines().nth(line as usize - 1).unwrap_or("").trim();
            let text: String = text.chars().take(MAX_SOURCE_LINE).collect();
            let file = source.name.rsplit('/').next().unwrap_or(&source.name);
            format!("{file}:{line}: {text}")
        }
        None => frames.last().map(|it| sources.place(it.location.file, it.location.start))?,
    };
    Some(line.replace(char::is_control, " "))
}

impl Engine {
    /// From now on, prints each function to the engine's output when it is compiled or inlined.
    pub fn emit(&mut self, emit: Emit) {
        if let Ok(runtime) = self.runtime() {
            runtime.observe(move |runtime, instance| emit.show(runtime, instance));
        }
    }
}
