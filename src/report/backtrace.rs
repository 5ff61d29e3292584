//! The calls that led to an error, cut down to those that the program's author wrote.

use philia_ir::{Location, Symbol};
use philia_jit::Frame;
use philia_lang::report::Color;

use super::{Details, counted};
use crate::outlines::{Outlines, span_of};

/// Up to this many calls are listed in their order. Of more, each place is listed once.
const MAX_CALLS_IN_ORDER: usize = 12;

/// Of more lines than this, the middle ones are left out.
const MAX_LINES: usize = 30;

/// A frame of the program, or a stretch of the library's under the name of its outermost.
#[derive(Clone, Copy)]
pub struct Call {
    function: Symbol,
    /// `None` in the library.
    place: Option<Location>,
    count: u64,
}

impl Call {
    fn is_like(&self, other: &Call) -> bool {
        (self.function, self.place) == (other.function, other.place)
    }
}

/// Innermost first, like `frames`.
pub fn fold(frames: &[Frame], outlines: &mut Outlines) -> Vec<Call> {
    let mut calls: Vec<Call> = Vec::new();
    for frame in frames {
        let place = Some(Location { inlined: 0, ..frame.location });
        let place = place.filter(|&place| outlines.is_in_program(place));
        let call = Call { function: frame.function, place, count: frame.count };
        match calls.last_mut() {
            Some(inner) if inner.place.is_none() && place.is_none() => *inner = call,
            Some(inner) if only_passes_on(&call, inner, outlines) => {}
            // The stack ran out on the way into this method.
            Some(inner) if only_passes_on(inner, &call, outlines) => *inner = call,
            _ => calls.push(call),
        }
    }
    calls.retain(|call| outlines.runtime.store().symbol_text(call.function) != "kwerr");
    calls.pop_if(|call| call.place.is_none());
    let reach = if calls.len() > MAX_CALLS_IN_ORDER { usize::MAX } else { 1 };
    let mut summed: Vec<Call> = Vec::new();
    for call in calls {
        match summed.iter_mut().rev().take(reach).find(|earlier| earlier.is_like(&call)) {
            Some(earlier) => earlier.count += call.count,
            None => summed.push(call),
        }
    }
    summed
}

/// Whether `outer` is a method that supplies the defaults or the keywords of `inner`.
fn only_passes_on(outer: &Call, inner: &Call, outlines: &mut Outlines) -> bool {
    let (Some(whole), Some(part)) = (outer.place, inner.place) else { return false };
    outer.function == inner.function
        && whole.file == part.file
        && span_of(whole).to(span_of(part)) == span_of(whole)
        && outlines.parameters(whole).is_some()
}

/// The expression to show. What fails on the way into a method is the fault of its call.
pub fn culprit(calls: &[Call], outlines: &mut Outlines) -> Option<Location> {
    let mut places = calls.iter().filter_map(|call| call.place);
    places.clone().find(|&place| outlines.parameters(place).is_none()).or(places.next())
}

pub fn list(calls: &[Call], details: &mut Details, outlines: &mut Outlines) {
    let in_program = calls.iter().filter(|call| call.place.is_some());
    if in_program.map(|call| call.count).sum::<u64>() < 2 {
        return;
    }
    details.plain("Stacktrace:\n");
    let left_out = MAX_LINES / 2..calls.len().saturating_sub(MAX_LINES / 2);
    let width = calls.len().to_string().len() + 3;
    for (index, call) in calls.iter().enumerate() {
        if left_out.contains(&index) {
            if index == left_out.start {
                details.plain(format!(
                    "{:>width$} {}\n",
                    "⋮",
                    counted(left_out.len(), "more call")
                ));
            }
            continue;
        }
        details.plain(format!("{:>width$} ", format!("[{}]", index + 1)));
        let name = match outlines.runtime.store().symbol_text(call.function) {
            hidden if hidden.starts_with('#') => "anonymous function",
            name => name,
        };
        match call.place {
            Some(place) => {
                details.tinted(name, Color::Cyan);
                details.plain(format!(" {}", outlines.place(place)));
            }
            None => details.tinted(format!("{name} in the library"), Color::Fixed(245)),
        }
        if call.count > 1 {
            details.tinted(format!(" ({} times)", call.count), Color::Yellow);
        }
        details.plain("\n");
    }
}
