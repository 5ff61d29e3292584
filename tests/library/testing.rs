//! What `Test` reports when tests do not pass. Julia's reports differ only by their stack traces.

use crate::support::{self, Run};

fn run(program: &str) -> Run {
    support::run(support::philia().args(["-e", &format!("using Test\n{program}")]), "")
}

#[test]
fn a_failure_is_reported_and_counted_and_the_later_tests_of_its_set_run() {
    let run = run(r#"@testset "outer" showtiming=false begin
        @testset "inner" begin
            @test 1 + 1 == 3
            @test !isempty([])
            @test Int <: String
            @test_throws DomainError error("other")
            @test_broken false
        end
        @testset "fine" begin @test true end
    end
    println("unreached")"#);
    let expected = "\
inner: Test Failed at none:4
  Expression: 1 + 1 == 3
   Evaluated: 2 == 3

inner: Test Failed at none:5
  Expression: !(isempty([]))
   Evaluated: !(isempty(Any[]))

inner: Test Failed at none:6
  Expression: Int <: String
   Evaluated: Int64 <: String

inner: Test Failed at none:7
  Expression: error(\"other\")
    Expected: DomainError
      Thrown: ErrorException
      other

Test Summary: | Pass  Fail  Broken  Total  \n\
outer         |    1     4       1      6  \n  \
  inner       |          4       1      5  \n  \
  fine        |    1                    1  \n";
    assert_eq!((run.status, &*run.stdout), (Some(1), expected));
    assert!(run.stderr.contains("1 passed, 4 failed, 0 errored, 1 broken."), "{}", run.stderr);
}

#[test]
fn an_exception_is_an_error_inside_a_test_and_ends_the_set_outside_one() {
    let run = run(r#"@testset "set" showtiming=false begin
        @test [1][2] == 1
        @test 5
        throw(KeyError(:a))
        @test true
    end"#);
    let expected = "\
set: Error During Test at none:3
  Test threw exception
  Expression: ([1])[2] == 1
  BoundsError: attempt to access 1-element Vector{Int64} at index [2]
set: Error During Test at none:4
  Expression evaluated to non-Boolean
  Expression: 5
       Value: 5
set: Error During Test at none:2
  Got exception outside of a @test
  KeyError: key :a not found
Test Summary: | Error  Total  \n\
set           |     3      3  \n";
    assert_eq!((run.status, &*run.stdout), (Some(1), expected));
}

#[test]
fn a_failure_outside_any_set_ends_the_program() {
    let run = run("@test 1 > 2\nprintln(\"unreached\")");
    let expected = "Test Failed at none:2\n  Expression: 1 > 2\n   Evaluated: 1 > 2\n\n";
    assert_eq!((run.status, &*run.stdout), (Some(1), expected));
}

#[test]
fn a_refusal_is_neither_a_pass_nor_an_error() {
    let run = run("@testset begin @test_throws Exception big(1) / 3 end");
    assert_eq!((run.status, &*run.stdout), (Some(1), ""));
    assert!(run.stderr.contains("BigFloat"), "{}", run.stderr);
}
