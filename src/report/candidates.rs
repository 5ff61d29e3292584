//! Why no method takes a call: the nearest ones, with the arguments that do not fit.

use std::rc::Rc;

use philia_ir::program::Method;
use philia_ir::types::Kind;
use philia_ir::{Const, Store, Type};
use philia_jit::{Root, Runtime};
use philia_lang::report::{Color, width};
use philia_lang::spelling::suggestion;

use super::advice::library_type_name;
use super::{Details, Report, counted};
use crate::methods::Heading;
use crate::outlines::Outlines;

const MAX_CANDIDATES: usize = 3;

/// The call that a `MethodError` holds.
struct Attempt<'a> {
    runtime: &'a Runtime,
    /// The callee's first.
    types: Vec<Type>,
    keywords: Vec<&'a str>,
}

/// How a method differs from a call.
struct Fit {
    method: Rc<Method>,
    /// The positions, from 0, of the arguments that their parameters do not take.
    misfits: Vec<usize>,
    /// How many arguments have a parameter that asks for their type.
    matches: usize,
    /// How many arguments are too many, or if it is negative too few.
    surplus: isize,
}

pub fn add(report: &mut Report, exception: &Root, outlines: &mut Outlines) -> Option<()> {
    let attempt = Attempt::of(outlines.runtime, exception)?;
    let Report { diagnostic, details, .. } = report;
    match &outlines.runtime.covering_methods(&attempt.types)[..] {
        [] => {
            let habit = attempt.habit();
            let nearest = attempt.nearest(habit.is_some(), outlines);
            diagnostic.hint = habit
                .map(String::from)
                .or_else(|| attempt.near_miss(&nearest))
                .or_else(|| attempt.keyword_hint(&nearest.first()?.method, outlines));
            list(&nearest, &attempt, details, outlines);
        }
        [method] if !attempt.keywords.is_empty() => {
            diagnostic.hint = attempt.keyword_hint(method, outlines);
            details.plain("The method is:\n");
            describe(method, details, outlines);
        }
        [_] => {
            let hint =
                "the method is newer than the code that is running: call it with `invokelatest`";
            let world = outlines.runtime.unboxed(&outlines.runtime.member(exception, "world")?);
            let is_raised_by_hand = matches!(world, philia_jit::Word::Bits(_, u64::MAX));
            diagnostic.hint = (!is_raised_by_hand).then(|| hint.into());
        }
        rivals => {
            diagnostic.message =
                diagnostic.message.replacen("no method matching", "ambiguous call", 1);
            diagnostic.hint =
                Some("add a method for the arguments that these have in common".into());
            details.plain("No one of these methods is the most specific:\n");
            rivals.iter().for_each(|method| _ = describe(method, details, outlines));
        }
    }
    Some(())
}

impl<'a> Attempt<'a> {
    fn of(runtime: &'a Runtime, exception: &Root) -> Option<Self> {
        let store = runtime.store();
        let arguments = runtime.items(&runtime.member(exception, "args")?).ok()?;
        let values = arguments.into_iter().map(|word| runtime.boxed(word));
        let values = [runtime.member(exception, "f")?].into_iter().chain(values);
        let types: Vec<_> = values.map(|value| runtime.dispatch_type_of(&value)).collect();
        Some(match types[..] {
            [Type::KWCALL, named, _, ..] => {
                let keywords = store.field_names(named)?.iter().map(|&it| store.symbol_text(it));
                Attempt { runtime, types: types[2..].to_vec(), keywords: keywords.collect() }
            }
            _ => Attempt { runtime, types, keywords: Vec::new() },
        })
    }

    /// The name of the library's function or type that is called.
    fn callee_name(&self) -> &str {
        let callee = self.types[0];
        library_type_name(
            self.runtime,
            self.runtime.store().type_argument(callee).unwrap_or(callee),
        )
    }

    /// Whether the callee, at 0, or an argument is of a type of the library.
    fn is(&self, position: usize, name: &str) -> bool {
        let store = self.runtime.store();
        let parent = |&ty: &Type| (ty != Type::ANY).then(|| store.supertype(ty));
        let mut ancestors = std::iter::successors(self.types.get(position).copied(), parent);
        ancestors.any(|ty| library_type_name(self.runtime, ty) == name)
    }

    fn habit(&self) -> Option<&'static str> {
        let any = |name| (1..self.types.len()).any(|position| self.is(position, name));
        let (has_text, has_number) = (any("AbstractString"), any("Number"));
        Some(match self.callee_name() {
            _ if self.is(0, "AbstractArray") || self.is(0, "AbstractDict") => {
                "an item is read with square brackets, as `v[1]`"
            }
            _ if self.is(0, "Number") => {
                "a variable holds a number here, not a function; to multiply, write `*`"
            }
            "+" | "*" if has_text && has_number => {
                "a number goes into a string with `$`, as \"n is $n\"; `\"ab\"^3` repeats one"
            }
            "+" if has_text => "strings are joined with `*`, not `+`",
            "+" | "-" | "/" | "^" | "isless" if any("AbstractArray") && has_number => {
                "a dot applies an operator to each element, as `v .+ 1` or `v .< 1`"
            }
            "*" if self.is(1, "AbstractArray") && self.is(2, "AbstractArray") => {
                "`*` is the matrix product; `a .* b` multiplies element by element"
            }
            "Int64" | "Float64" if has_text => "text is read as a number with `parse(Int, text)`",
            "convert" if self.is(2, "AbstractString") => {
                "text does not become another type by itself: a number is read with `parse(Int, text)`"
            }
            "String" if has_number => "any value becomes text with `string(x)`",
            "setindex!" if self.is(1, "Tuple") || self.is(1, "AbstractString") => {
                "tuples and strings cannot be changed: make a new one, or use a vector"
            }
            "setindex!" | "push!" if self.is(1, "AbstractRange") => {
                "a range cannot be changed: `collect` makes a vector of it"
            }
            "getindex" if self.is(1, "Function") => "a function is called with parentheses",
            "range" if self.types.len() == 2 => "the numbers from 1 to n are written `1:n`",
            "!" if has_number => "`!` takes `true` or `false`: write a test, as `n == 0`",
            _ if any("Nothing") => {
                "an argument is `nothing`: a search may have failed, or a function lack its result"
            }
            _ => return None,
        })
    }

    /// A hint that the method tables give.
    fn near_miss(&self, nearest: &[Fit]) -> Option<String> {
        let store = self.runtime.store();
        let declared = nearest.iter().flat_map(|fit| store.parameters(fit.method.signature.tuple));
        if let Some(name) = self.types.iter().chain(declared).find_map(|&ty| self.redefined(ty)) {
            return Some(format!(
                "`{name}` was redefined: values and methods from before belong to the old type"
            ));
        }
        let element = |&ty: &Type| match library_type_name(self.runtime, ty) {
            "Array" | "UnitRange" | "StepRange" | "StepRangeLen" => store.parameters(ty)[0],
            _ => ty,
        };
        let elementwise: Vec<_> = self.types.iter().map(element).collect();
        let applies = !elementwise.contains(&Type::BOTTOM)
            && self.runtime.covering_methods(&elementwise).len() == 1;
        let hint = "it takes single values; a dot applies it to each element, as `f.(v)`";
        (applies && self.callee_name() != "convert").then(|| hint.into())
    }

    /// The name of a type that its name no longer stands for.
    fn redefined(&self, ty: Type) -> Option<&str> {
        let (runtime, store) = (self.runtime, self.runtime.store());
        let own = store.name_of(ty)?;
        let definition = store.definition(own);
        let name = store.symbol_text(definition.name);
        let present =
            runtime.member(&runtime.root_constant(Const::Module(definition.module)), name)?;
        (store.name_of(runtime.as_type(&present)?)? != own).then_some(name)
    }

    fn keyword_hint(&self, method: &Method, outlines: &mut Outlines) -> Option<String> {
        let known = outlines.parameters(method.code.location)?.keywords;
        let unknown = self.keywords.iter().find(|&given| !known.iter().any(|it| it == given))?;
        Some(match suggestion(unknown, known.iter().map(String::as_str)) {
            Some(guess) => format!("it has no keyword `{unknown}`: {guess}"),
            None if known.is_empty() => "it takes its arguments by position, not by name".into(),
            None => format!("it has no keyword `{unknown}`"),
        })
    }

    /// Nearest first. With `is_explained`, the library's methods would only distract.
    fn nearest(&self, is_explained: bool, outlines: &Outlines) -> Vec<Fit> {
        let store = self.runtime.store();
        let is_own = |fit: &Fit| outlines.is_in_program(fit.method.code.location);
        let is_explained = is_explained || self.callee_name() == "convert";
        let methods = self.runtime.all_methods(self.types[0]).into_iter();
        let mut fits: Vec<_> = methods.map(|it| Fit::of(store, it, &self.types[1..])).collect();
        fits.retain(|fit| is_own(fit) || !is_explained);
        fits.sort_by_key(|fit| {
            let distance = fit.misfits.len() + fit.surplus.unsigned_abs();
            let size = store.size(fit.method.signature.ty);
            (distance, !is_own(fit), std::cmp::Reverse(fit.matches), fit.surplus != 0, size)
        });
        fits
    }
}

impl Fit {
    fn of(store: &Store, method: Rc<Method>, arguments: &[Type]) -> Fit {
        let mut declared = &store.parameters(method.signature.tuple)[1..];
        let mut repeated = None;
        if let [fixed @ .., last] = declared
            && let Kind::Vararg { element, .. } = *store.kind(*last)
        {
            (declared, repeated) = (fixed, Some(element));
        }
        let parameters = declared.iter().copied().chain(repeated.into_iter().cycle());
        let (mut misfits, mut matches) = (Vec::new(), 0);
        for (position, (&argument, parameter)) in arguments.iter().zip(parameters).enumerate() {
            let alone = store.signature(&[parameter], &method.signature.variables);
            match store.match_signature(store.tuple(&[argument]), &alone) {
                Some(_) => matches += usize::from(parameter != Type::ANY),
                None => misfits.push(position),
            }
        }
        let surplus = arguments.len() as isize - declared.len() as isize;
        let surplus = if repeated.is_some() { surplus.min(0) } else { surplus };
        Fit { method, misfits, matches, surplus }
    }
}

/// Writes a line for the method, and gives the columns that each of its parameters takes.
fn describe(
    method: &Method,
    details: &mut Details,
    outlines: &mut Outlines,
) -> Vec<(usize, usize)> {
    let heading = Heading::of(method, outlines);
    details.plain(format!("  {} ", heading.text()));
    details.tinted(outlines.place(method.code.location), Color::Fixed(245));
    details.plain("\n");
    let columns = heading.parameters.iter().scan(3 + width(&heading.callee), |start, parameter| {
        let own = (*start, width(parameter));
        *start += own.1 + 2;
        Some(own)
    });
    columns.collect()
}

fn list(fits: &[Fit], attempt: &Attempt, details: &mut Details, outlines: &mut Outlines) {
    if fits.is_empty() {
        return;
    }
    details.plain(match fits.len() {
        1 => "The only method is:\n".into(),
        2..=MAX_CANDIDATES => "The methods are:\n".into(),
        count => format!("The nearest of its {count} methods are:\n"),
    });
    let (store, arguments) = (attempt.runtime.store(), &attempt.types[1..]);
    for fit in fits.iter().take(MAX_CANDIDATES) {
        let columns = describe(&fit.method, details, outlines);
        let mut marks = String::from("  ");
        let mut remarks = Vec::new();
        for &position in &fit.misfits {
            let (start, width) = columns[position.min(columns.len() - 1)];
            if start >= marks.len() {
                marks += &(" ".repeat(start - marks.len()) + &"^".repeat(width));
                remarks.push(format!("got {}", store.display(arguments[position])));
            }
        }
        if fit.surplus != 0 {
            let wanted = counted(arguments.len().saturating_add_signed(-fit.surplus), "argument");
            let bound = if fit.method.is_variadic { "at least " } else { "" };
            remarks.push(format!("takes {bound}{wanted}, not {}", arguments.len()));
        } else if remarks.is_empty() {
            remarks.push("the arguments do not agree on its type parameters".into());
        }
        details.tinted(format!("{marks} {}", remarks.join(", ")), Color::Red);
        details.plain("\n");
    }
}
