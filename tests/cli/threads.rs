//! `-t`: which loops run side by side, and that the others say why they do not.

use crate::{assert_fails, assert_prints, philia};

const PRELUDE: &str = "using Base.Threads\n";

fn on_threads(count: &str, program: &str) -> crate::Run {
    philia(&["-t", count, "-e", &format!("{PRELUDE}{program}")])
}

#[test]
fn parts_run_on_their_own_threads() {
    let program = "fib(n) = n < 2 ? n : fib(n - 1) + fib(n - 2)
        function f(n)
            ids, values, total = zeros(Int, n), zeros(n), Atomic{Int}(0)
            @threads for i in 1:n
                ids[i], values[i] = threadid(), sqrt(fib(i)) + sin(0.0 * i)
                for _ in 1:10_000; atomic_add!(total, i); end
            end
            println(nthreads(), ids, values[1:2], total[])
        end
        f(7); f(2)";
    let expected = "3[1, 1, 1, 2, 2, 3, 3][1.0, 1.0]280000\n3[1, 2][1.0, 1.0]30000\n";
    assert_prints(on_threads("3", program), expected);
}

#[test]
fn a_loop_with_a_hazard_runs_in_order_and_says_so_once() {
    for (body, result, reason) in [
        ("push!(numbers, i)", "[0, 1, 2, 3, 4]", "calls the runtime"),
        ("rows[1] = rows[2]; numbers[1] += i", "[10]", "stores a reference"),
        ("numbers[1] += i + (rand() > 1)", "[10]", "in order"),
        ("try; numbers[i] += 1; catch; end", "[1]", "in order"),
    ] {
        let program = format!(
            "function f(numbers, rows); @threads for i in 1:4; {body}; end; numbers; end
             f([0], [[1], [2]]); print(f([0], [[1], [2]]))"
        );
        let run = on_threads("2", &program);
        assert_eq!((run.status, &*run.stdout), (Some(0), result), "{run:#?}");
        assert!(run.stderr.contains(reason) && run.stderr.lines().count() == 1, "{run:#?}");
    }
}

#[test]
fn an_error_in_one_part_lets_the_others_finish() {
    let program = "f(a) = @threads for i in 1:6; a[i] += 6 ÷ (i - 2); end
        a = zeros(Int, 6)
        try f(a) catch e; print(typeof(e), typeof(e.exceptions[1].task.exception), a) end";
    assert_prints(on_threads("2", program), "CompositeExceptionDivideError[-6, 0, 0, 3, 2, 1]");
}

#[test]
fn workers_obey_the_stack_and_the_time_limit() {
    let deep =
        "down(n) = 1 + down(n + 1); f(a) = @threads for i in 1:2; a[i] = down(i); end; f([0, 0])";
    assert_fails(&on_threads("2", deep), 1, "StackOverflowError");
    let endless = "f() = Threads.@threads for i in 1:2; while true end; end; f()";
    assert_fails(&philia(&["-t", "2", "--timeout", "2", "-e", endless]), 1, "time limit");
}

#[test]
fn the_count_is_a_positive_number_or_auto() {
    assert_prints(on_threads("auto", "print(nthreads() >= 1)"), "true");
    assert_fails(&on_threads("0", ""), 2, "auto");
}
