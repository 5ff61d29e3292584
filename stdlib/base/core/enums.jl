# What every type made by `@enum` shares.
#
# The macro declares a struct whose one field is its integer, and gives it methods of `instances`
# and `instance_names`.

"The supertype of the types that `@enum` makes, whose values are integers of type `T`."
abstract type Enum{T<:Integer} end

"The values of an enumerated type, as a tuple."
function instances end

# The names of the `instances`, in the same order.
function instance_names end

# The constructor of an enumerated type.
function enum_instance(::Type{E}, number::Integer) where {E<:Enum}
    for instance in instances(E)
        Integer(instance) == number && return instance
    end
    throw(ArgumentError("invalid value for Enum $(nameof(E)): $number"))
end

Integer(instance::Enum) = Ops.getfield(instance, 1)
(::Type{T})(instance::Enum) where {T<:Integer} = T(Integer(instance))

function Symbol(instance::E) where {E<:Enum}
    return instance_names(E)[findfirst(==(instance), instances(E))]
end

isless(a::E, b::E) where {E<:Enum} = Integer(a) < Integer(b)
hash(instance::Enum, seed::UInt) = hash(Integer(instance), seed)
typemin(::Type{E}) where {E<:Enum} = minimum(instances(E))
typemax(::Type{E}) where {E<:Enum} = maximum(instances(E))
