//! What inference learns from matching calls whose types it does not know exactly.

use super::reader::Reader;

#[test]
fn abstract_calls_are_narrowed() {
    for (call, method, expected) in [
        ("Any,Int", "Tuple{Real,Any}", "some of Tuple{Real, Int64} with "),
        ("Int,Any", "Tuple{T,T} where T", "some of Tuple{Int64, Int64} with Int64"),
        ("Any,Int", "Tuple{T,T} where T<:Real", "some of Tuple{Int64, Int64} with Int64"),
        ("Real,Real", "Tuple{T,T} where T", "some of Tuple{Real, Real} with ?"),
        ("Real", "Tuple{T} where T", "all of Tuple{Real} with ?"),
        ("DataType", "Tuple{Type{T}} where T", "all of Tuple{DataType} with ?"),
        (
            "Type{Int},Any",
            "Tuple{Type{T},T} where T",
            "some of Tuple{Type{Int64}, Int64} with Int64",
        ),
        (
            "Vector{Real},Any",
            "Tuple{Vector{T},T} where T",
            "some of Tuple{Vector{Real}, Real} with Real",
        ),
        ("Vector", "Tuple{AbstractArray{T,N}} where {T,N}", "all of Tuple{Vector} with ?; 1"),
        (
            "Holder{Int}",
            "Tuple{H} where {T,H<:Holder{T}}",
            "all of Tuple{Holder{Int64}} with Int64; ?",
        ),
        (
            "Union{Span,Nothing}",
            "Tuple{AbstractVector{T}} where T",
            "some of Tuple{Span} with Int64",
        ),
        (
            "Union{Int,Nothing}",
            "Tuple{Union{T,Nothing}} where T",
            "all of Tuple{Union{Nothing, Int64}} with ?",
        ),
        ("Any,Any", "Tuple{Vararg{Int,N}} where N", "some of Tuple{Int64, Int64} with 2"),
        ("Vararg{Int}", "Tuple{T,T} where T", "some of Tuple{Vararg{Int64}} with ?"),
        ("Real,String", "Tuple{T,T} where T", "none"),
        ("Any", "Tuple{Any,Any,Vararg{Any}}", "none"),
    ] {
        let mut reader = Reader::new();
        let (call, method) = (reader.read(&format!("Tuple{{{call}}}")), reader.read(method));
        let found = reader.store.match_signature(call, &reader.signature(method).unwrap());
        let text = found.map_or("none".into(), |found| {
            let part = if found.covers { "all" } else { "some" };
            let narrowed = reader.store.display(found.narrowed);
            format!("{part} of {narrowed} with {}", reader.values(&found))
        });
        assert_eq!(text, expected);
    }
}

#[test]
fn subtraction_drops_whole_members() {
    let mut reader = Reader::new();
    let [all, real, rest] =
        ["Union{Int,Float64,Nothing,Holder}", "Union{Real,Cell}", "Union{Nothing,Holder}"]
            .map(|source| reader.read(source));
    assert_eq!(reader.store.subtract(all, real), rest);
}
