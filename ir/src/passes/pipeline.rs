//! Pipelines that a user orders and extends.
//!
//! The built-in passes trust the types of their code, and a user's pass may do anything. So code
//! goes to such a pass in its exported form, and is checked and inferred again afterwards.

use std::fmt;
use std::sync::Arc;

use super::{BuiltIn, INFERENCE, Level, PASSES, debug_verify, standard_passes};
use crate::code::IRCode;
use crate::host::Host;
use crate::infer::infer_code;
use crate::program::World;
use crate::verify::VerifyError;

/// Why a [`Pass`] gave up.
pub type PassError = Box<dyn std::error::Error + Send + Sync>;

/// A transformation of IRCode. What it leaves is verified, so a mistake in it is an error.
pub trait Pass: Send + Sync {
    /// What a [`Pipeline`] and an error call it.
    fn name(&self) -> &str;

    /// Statements that it adds may be left untyped.
    fn run(&self, host: &dyn Host, code: &mut IRCode) -> Result<(), PassError>;
}

/// Why a [`Pipeline`] cannot be made, or gives no code.
#[derive(Debug)]
#[non_exhaustive]
pub enum PipelineError {
    /// No pass has this name.
    UnknownPass(String),
    /// The code that was given, or that a pass left, breaks a rule.
    #[non_exhaustive]
    Invalid {
        /// The user's pass that ran last.
        after: Option<String>,
        /// The rule, and where it is broken.
        error: VerifyError,
    },
    /// The pass of this name gave up.
    Failed(String, PassError),
}

impl fmt::Display for PipelineError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            PipelineError::UnknownPass(name) => {
                let known: Vec<_> = super::names().collect();
                write!(out, "there is no pass {name:?} here; the built-in ones are {INFERENCE}, ")?;
                out.write_str(&known.join(", "))
            }
            PipelineError::Invalid { after: None, error } => write!(out, "{error}"),
            PipelineError::Invalid { after: Some(pass), error } => {
                write!(out, "after the pass {pass:?}, {error}")
            }
            PipelineError::Failed(pass, error) => write!(out, "the pass {pass:?} failed: {error}"),
        }
    }
}

impl std::error::Error for PipelineError {}

#[derive(Clone)]
enum Step {
    Inference,
    BuiltIn(&'static BuiltIn),
    Custom(Arc<dyn Pass>),
}

impl Step {
    fn name(&self) -> &str {
        match self {
            Step::Inference => INFERENCE,
            Step::BuiltIn(pass) => pass.name,
            Step::Custom(pass) => pass.name(),
        }
    }
}

/// A list of passes. A built-in one is known by its name, and has inference run before it where
/// the code is not typed. The default is empty, and leaves code as it is.
///
/// ```
/// use philia_ir::passes::{Level, Pipeline};
///
/// let pipeline = Pipeline::standard(Level::O2).stop_after("inlining")?.then("dead_code")?;
/// assert!(pipeline.names().ends_with(&["inlining", "dead_code"]));
/// # Ok::<(), philia_ir::passes::PipelineError>(())
/// ```
#[derive(Clone, Default)]
pub struct Pipeline {
    steps: Vec<Step>,
}

impl fmt::Debug for Pipeline {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.debug_list().entries(self.names()).finish()
    }
}

impl Pipeline {
    /// What every function goes through at this level.
    pub fn standard(level: Level) -> Pipeline {
        let passes = standard_passes(level).map(Step::BuiltIn);
        Pipeline { steps: [Step::Inference].into_iter().chain(passes).collect() }
    }

    /// The names of its passes, in order.
    pub fn names(&self) -> Vec<&str> {
        self.steps.iter().map(Step::name).collect()
    }

    /// Adds a built-in pass at the end.
    pub fn then(mut self, name: &str) -> Result<Pipeline, PipelineError> {
        let mut steps = [Step::Inference].into_iter().chain(PASSES.iter().map(Step::BuiltIn));
        let step = steps.find(|step| step.name() == name);
        self.steps.push(step.ok_or_else(|| PipelineError::UnknownPass(name.to_owned()))?);
        Ok(self)
    }

    /// Adds a pass at the end.
    pub fn push(mut self, pass: impl Pass + 'static) -> Pipeline {
        self.steps.push(Step::Custom(Arc::new(pass)));
        self
    }

    /// Adds a pass before the first one of this name.
    pub fn insert_before(
        mut self,
        name: &str,
        pass: impl Pass + 'static,
    ) -> Result<Pipeline, PipelineError> {
        self.steps.insert(self.position(name)?, Step::Custom(Arc::new(pass)));
        Ok(self)
    }

    /// Adds a pass after the first one of this name.
    pub fn insert_after(
        mut self,
        name: &str,
        pass: impl Pass + 'static,
    ) -> Result<Pipeline, PipelineError> {
        self.steps.insert(self.position(name)? + 1, Step::Custom(Arc::new(pass)));
        Ok(self)
    }

    /// Takes out every pass of this name.
    pub fn without(mut self, name: &str) -> Result<Pipeline, PipelineError> {
        self.position(name)?;
        self.steps.retain(|step| step.name() != name);
        Ok(self)
    }

    /// Takes out the passes after the first one of this name.
    pub fn stop_after(mut self, name: &str) -> Result<Pipeline, PipelineError> {
        self.steps.truncate(self.position(name)? + 1);
        Ok(self)
    }

    fn position(&self, name: &str) -> Result<usize, PipelineError> {
        let position = self.steps.iter().position(|step| step.name() == name);
        position.ok_or_else(|| PipelineError::UnknownPass(name.to_owned()))
    }

    /// Whether it does more than [`Level::O0`] does.
    #[doc(hidden)]
    pub fn is_optimizing(&self) -> bool {
        self.steps
            .iter()
            .any(|step| matches!(step, Step::BuiltIn(pass) if pass.level != Some(Level::O0)))
    }

    /// As far as its last pass of a user's, which is all that gives code another meaning.
    #[doc(hidden)]
    pub fn only_custom(&self) -> Pipeline {
        let last = self.steps.iter().rposition(|step| matches!(step, Step::Custom(_)));
        Pipeline { steps: self.steps[..last.map_or(0, |last| last + 1)].to_vec() }
    }

    /// Gives code for a user. `level` is that of the program, at which callees are optimised.
    #[doc(hidden)]
    pub fn transform(
        &self,
        host: &dyn Host,
        code: IRCode,
        world: World,
        level: Level,
    ) -> Result<IRCode, PipelineError> {
        let mut run = self.run(host, code, world, level)?;
        match run.is_typed {
            true => run.code.export(host),
            false => run.code.check(host).map_err(|error| run.invalid(error))?,
        }
        Ok(run.code)
    }

    /// Gives typed code for the code generator.
    #[doc(hidden)]
    pub fn prepare(
        &self,
        host: &dyn Host,
        code: IRCode,
        world: World,
        level: Level,
    ) -> Result<IRCode, PipelineError> {
        let mut code = self.run(host, code, world, level)?.typed()?.code;
        code.compact();
        Ok(code)
    }

    /// Gives untyped code that the interpreter or inference can trust.
    #[doc(hidden)]
    pub fn admit(
        &self,
        host: &dyn Host,
        code: IRCode,
        world: World,
        level: Level,
    ) -> Result<IRCode, PipelineError> {
        let mut run = self.run(host, code, world, level)?;
        if run.is_typed {
            run.code.export(host);
        }
        run.code.admit(host).map_err(|error| run.invalid(error))?;
        Ok(run.code)
    }

    fn run<'a>(
        &'a self,
        host: &'a dyn Host,
        code: IRCode,
        world: World,
        level: Level,
    ) -> Result<Run<'a>, PipelineError> {
        let start = Run { host, world, code, is_typed: false, latest: None };
        self.steps.iter().try_fold(start, |run, step| match step {
            Step::Inference => run.typed(),
            Step::BuiltIn(pass) => run.typed().map(|mut run| {
                pass.apply(host, &mut run.code, level);
                run
            }),
            Step::Custom(pass) => run.through(&**pass),
        })
    }
}

/// Code on its way through a pipeline.
struct Run<'a> {
    host: &'a dyn Host,
    world: World,
    code: IRCode,
    /// Its types are the compiler's own.
    is_typed: bool,
    latest: Option<&'a dyn Pass>,
}

impl<'a> Run<'a> {
    fn invalid(&self, error: VerifyError) -> PipelineError {
        PipelineError::Invalid { after: self.latest.map(|pass| pass.name().to_owned()), error }
    }

    fn typed(mut self) -> Result<Self, PipelineError> {
        if !self.is_typed {
            self.code.admit(self.host).map_err(|error| self.invalid(error))?;
            self.code = infer_code(self.host, self.code, self.world);
            debug_verify(self.host, &self.code, INFERENCE);
        }
        Ok(Run { is_typed: true, ..self })
    }

    fn through(mut self, pass: &'a dyn Pass) -> Result<Self, PipelineError> {
        match self.is_typed {
            true => self.code.export(self.host),
            false => self.code.check(self.host).map_err(|error| self.invalid(error))?,
        }
        let outcome = pass.run(self.host, &mut self.code);
        outcome.map_err(|error| PipelineError::Failed(pass.name().to_owned(), error))?;
        Ok(Run { is_typed: false, latest: Some(pass), ..self })
    }
}
