//! Ending a run, choosing a world, and the collector.

use philia_ir::Type;
use philia_ir::program;

use crate::runtime::native::Shortcut;
use crate::runtime::{Call, Native, Reply, Thrown};

pub const NATIVES: &[Native] = &[
    Native::new("refuse", &[Type::STRING], Type::BOTTOM, |call| {
        Err(call.runtime.refuse(String::from_utf8_lossy(call.string(0)).into_owned()))
    }),
    Native::new("exit", &[Type::INT64], Type::BOTTOM, |call| Err(call.exit(call.int(0) as i32))),
    Native::new("invoke_latest", &[Type::ANY, Type::TUPLE], Type::ANY, invoke_latest),
    Native::new("has_method", &[Type::TYPE], Type::BOOL, has_method),
    Native::new("no_method", &[Type::ANY], Type::BOTTOM, |call| {
        let arguments = call.runtime.elements("no_method", call.value(0))?;
        match arguments.is_empty() {
            true => Err(call.argument_error("a call has a callee")),
            false => Err(call.runtime.method_error(&arguments)),
        }
    }),
    Native::new("collect_garbage", &[], Type::NOTHING, |call| {
        call.runtime.collect(true);
        call.runtime.collect_within_limit()?;
        Ok(().into())
    }),
    Native::pure("thread_count", &[], Type::INT64, |call| {
        Ok((call.runtime.options.threads as i64).into())
    }),
    Native::new("thread_number", &[], Type::INT64, |call| {
        Ok((call.runtime.context.thread as i64).into())
    })
    .with_shortcut(Shortcut::ThreadNumber),
    Native::new("run_in_parallel", &[Type::FUNCTION], Type::STRING, |call| {
        Ok(call.runtime.run_in_parallel(call.value(0))?.unwrap_or_default().into())
    }),
    Native::new("meters", &[], Type::TUPLE, meters),
    Native::new("allocation_meters", &[], Type::TUPLE, meters),
];

/// Nanoseconds in all and of compiling, objects and bytes, each counted from some fixed moment.
fn meters(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let (objects, bytes) = runtime.allocations();
    let [elapsed, compiling] = runtime.clock.readings().map(|time| time.as_nanos() as i64);
    let boxed = || [elapsed, compiling, objects, bytes].map(|number| runtime.box_int(number));
    runtime.unmetered(|| runtime.tuple(&boxed())).map(Reply::from)
}

fn invoke_latest(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let mut arguments = runtime.elements("invokelatest", call.value(1))?;
    arguments.insert(0, call.value(0));
    runtime.in_newest_world(|| runtime.call_values(&arguments)).map(Reply::from)
}

fn has_method(call: &Call) -> Result<Reply, Thrown> {
    let runtime = call.runtime;
    let is_tuple = runtime.store.is_subtype(call.ty(0), Type::TUPLE);
    let types = runtime.store.field_types(call.ty(0)).filter(|types| is_tuple && !types.is_empty());
    let types =
        types.ok_or_else(|| call.argument_error("expected a tuple type of known length"))?;
    let world = runtime.context.world.get();
    Ok(runtime.compiling(|| program::has_method(runtime, types, world)).into())
}
