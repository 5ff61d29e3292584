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

# The number of a member that is given none.
enum_successor() = 0
enum_successor(previous::Enum) = checked_add(Integer(previous), one(Integer(previous)))

function check_enum_values(@nospecialize(members::Tuple))
    rising = 1
    while rising < nfields(members) &&
          isless(getfield(members, rising), getfield(members, rising + 1))
        rising += 1
    end
    for i in rising+1:nfields(members), j in 1:i-1
        getfield(members, i) === getfield(members, j) &&
            throw(ArgumentError("values for Enum $(nameof(typeof(members[1]))) are not unique"))
    end
end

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
    position = 1
    while instances(E)[position] !== instance
        position += 1
    end
    return instance_names(E)[position]
end

isless(a::E, b::E) where {E<:Enum} = Integer(a) < Integer(b)
hash(instance::Enum, seed::UInt) = hash(Integer(instance), seed)
typemin(::Type{E}) where {E<:Enum} = minimum(instances(E))
typemax(::Type{E}) where {E<:Enum} = maximum(instances(E))
