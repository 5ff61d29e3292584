# Hash tables. Entries lie in `keys` and `vals` in the order of their insertion. `slots` is an
# open-addressed index into them, probed linearly and at most half full.
#
# A slot is 0, or holds 31 bits of the key's hash above the entry's 32-bit position. So a probe
# seldom compares a wrong key, and growth hashes nothing again. A deleted entry stays in place,
# marked in `dead`, until an insertion compacts the table: deleting during iteration is safe.

"A hash table whose keys are compared by `isequal`."
mutable struct Dict{K,V} <: AbstractDict{K,V}
    slots::Vector{Int}
    keys::Vector{K}
    vals::Vector{V}
    dead::Union{Nothing,Vector{Bool}}  # No entry past its end is dead.
    count::Int
    start::Int  # No entry before this position is live.
    Dict{K,V}() where {K,V} = new{K,V}(new_slots(FEWEST_SLOTS), K[], V[], nothing, 0, 1)
end

"A hash table whose keys are compared by `===`."
mutable struct IdDict{K,V} <: AbstractDict{K,V}
    slots::Vector{Int}
    keys::Vector{K}
    vals::Vector{V}
    dead::Union{Nothing,Vector{Bool}}
    count::Int
    start::Int
    IdDict{K,V}() where {K,V} = new{K,V}(new_slots(FEWEST_SLOTS), K[], V[], nothing, 0, 1)
end

const HashTable{K,V} = Union{Dict{K,V},IdDict{K,V}}

# A power of two, as every number of slots is.
const FEWEST_SLOTS = 8
const SLOT_POSITION = 4294967295

new_slots(count::Int) = Ops.array_new(Array{Int,1}, count)

# Multiplying by 2^64 over the golden ratio spreads even a weak hash over the upper bits.
spread(h::UInt) = Ops.bitcast(Int, Ops.lshr_int(Ops.mul_int(h, 0x9e3779b97f4a7c15), 33))
key_code(::Dict, key) = spread(hash(key) % UInt)
key_code(::IdDict, key) = spread(objectid(key))
same_key(::Dict, a, b) = a === b || isequal(a, b)
same_key(::IdDict, a, b) = a === b

# The index of the slot that holds `key`, or else of the empty one where it belongs.
@inline function find_slot(d::HashTable, key, code::Int)
    slots = d.slots
    mask = length(slots) - 1
    i = code & mask
    while true
        slot = slots[i+1]
        slot == 0 && return i + 1
        slot >> 32 == code && same_key(d, key, d.keys[slot&SLOT_POSITION]) && return i + 1
        i = (i + 1) & mask
    end
end

# The position of the entry for `key`, or 0.
find_entry(d::HashTable, key) = d.slots[find_slot(d, key, key_code(d, key))] & SLOT_POSITION

function add_entry!(d::HashTable, index::Int, code::Int, key, value)
    push!(d.keys, key)
    push!(d.vals, value)
    d.slots[index] = code << 32 | length(d.keys)
    d.count += 1
    if 2 * d.count > length(d.slots)
        resize_slots!(d, 2 * length(d.slots))
    elseif length(d.keys) > length(d.slots)
        seldom(compact!, d)
    end
    return nothing
end

@noinline resize_slots!(d::HashTable, count::Int) = (d.slots = redistributed(d.slots, count))

function redistributed(old::Vector{Int}, count::Int)
    slots = new_slots(count)
    mask = count - 1
    for slot in old
        slot == 0 && continue
        i = (slot >> 32) & mask
        while slots[i+1] != 0
            i = (i + 1) & mask
        end
        slots[i+1] = slot
    end
    return slots
end

function compact!(d::HashTable)
    live = Bool[is_live(d, i) for i in 1:length(d.keys)]
    renumber!(d.slots, live)
    keep_masked!(d.keys, live, true)
    keep_masked!(d.vals, live, true)
    d.dead = nothing
    d.start = 1
    return nothing
end

@inline function is_live(d::HashTable, position::Int)
    dead = d.dead
    return dead === nothing || position > length(dead) || !dead[position]
end

# Gives each slot the position that its entry has once the dead ones are gone.
function renumber!(slots::Vector{Int}, live::Vector{Bool})
    positions = new_slots(length(live))
    count = 0
    for i in 1:length(live)
        positions[i] = count += live[i]
    end
    for i in 1:length(slots)
        slot = slots[i]
        if slot != 0
            slots[i] = slot & ~SLOT_POSITION | positions[slot&SLOT_POSITION]
        end
    end
end

# Empties a slot, and moves back each later one that a probe could no longer reach.
function vacate!(slots::Vector{Int}, index::Int)
    mask = length(slots) - 1
    hole = index - 1
    i = (hole + 1) & mask
    while slots[i+1] != 0
        if (i - (slots[i+1] >> 32)) & mask >= (i - hole) & mask
            slots[hole+1] = slots[i+1]
            hole = i
        end
        i = (i + 1) & mask
    end
    slots[hole+1] = 0
end

function remove_entry!(d::HashTable, index::Int)
    position = d.slots[index] & SLOT_POSITION
    vacate!(d.slots, index)
    dead = d.dead
    if dead === nothing
        dead = d.dead = Bool[]
    end
    while length(dead) < position
        push!(dead, false)
    end
    dead[position] = true
    d.count -= 1
    while !is_live(d, d.start)
        d.start += 1
    end
    return d.vals[position]
end

function stored_key(::HashTable{K}, key) where {K}
    key isa K && return key
    converted = convert(K, key)
    isequal(converted, key) || throw(ArgumentError("$(repr(key)) is not a valid key for type $K"))
    return converted
end

function setindex!(d::HashTable{K,V}, value, key) where {K,V}
    k, v = stored_key(d, key), value isa V ? value : convert(V, value)
    code = key_code(d, k)
    index = find_slot(d, k, code)
    position = d.slots[index] & SLOT_POSITION
    if position == 0
        add_entry!(d, index, code, k, v)
    else
        d.keys[position] = k
        d.vals[position] = v
    end
    return d
end

# A piece of a string is copied only when it becomes a new key.
function setindex!(d::Dict{String,V}, value, key::SubString{String}) where {V}
    v = convert(V, value)
    code = key_code(d, key)
    index = find_slot(d, key, code)
    position = d.slots[index] & SLOT_POSITION
    position == 0 ? add_entry!(d, index, code, String(key), v) : (d.vals[position] = v)
    return d
end

function getindex(d::HashTable, key)
    position = find_entry(d, key)
    position == 0 && throw(KeyError(key))
    return d.vals[position]
end

haskey(d::HashTable, key) = find_entry(d, key) != 0

"The value for `key`, or else `default` or the result of `f()`."
function get(d::HashTable, key, default)
    position = find_entry(d, key)
    return position == 0 ? default : d.vals[position]
end
function get(f::Union{Function,Type}, d::HashTable, key)
    position = find_entry(d, key)
    return position == 0 ? f() : d.vals[position]
end

"The value for `key`, which is first set to `default` or to the result of `f()` if it has none."
get!(d::AbstractDict, key, default) = get!(() -> default, d, key)
function get!(f::Union{Function,Type}, d::HashTable{K,V}, key) where {K,V}
    position = find_entry(d, key)
    position == 0 || return d.vals[position]
    # `f` may change the table, so the key is looked up again.
    value = convert(V, f())
    d[key] = value
    return value
end

"The stored key that equals `key`, or `default`."
function getkey(d::HashTable, key, default)
    position = find_entry(d, key)
    return position == 0 ? default : d.keys[position]
end

"Removes `key` from a dictionary or set, if it is there."
function delete!(d::HashTable, key)
    index = find_slot(d, key, key_code(d, key))
    d.slots[index] == 0 || remove_entry!(d, index)
    return d
end

function pop!(d::HashTable, key, default)
    index = find_slot(d, key, key_code(d, key))
    return d.slots[index] == 0 ? default : remove_entry!(d, index)
end
function pop!(d::HashTable, key)
    index = find_slot(d, key, key_code(d, key))
    return d.slots[index] == 0 ? throw(KeyError(key)) : remove_entry!(d, index)
end
function pop!(d::HashTable)
    isempty(d) && throw(ArgumentError("dict must be non-empty"))
    entry = first(d)
    delete!(d, entry.first)
    return entry
end

function empty!(d::HashTable)
    d.slots = new_slots(FEWEST_SLOTS)
    empty!(d.keys)
    empty!(d.vals)
    d.dead = nothing
    d.count = 0
    d.start = 1
    return d
end

function sizehint!(d::HashTable, n::Integer; shrink::Bool = true)
    2 * n > length(d.slots) && resize_slots!(d, nextpow(2, 2 * Int(n)))
    return d
end

function copy(d::HashTable)
    dead = d.dead
    return Ops.new(typeof(d), copy(d.slots), copy(d.keys), copy(d.vals),
                   dead === nothing ? nothing : copy(dead), d.count, d.start)
end

length(d::HashTable) = d.count

# The first live position from `i` on, or 0.
@inline function next_live(d::HashTable, i::Int)
    while i <= length(d.keys)
        is_live(d, i) && return i
        i += 1
    end
    return 0
end

@inline function iterate(d::HashTable{K,V}, from::Int = d.start) where {K,V}
    i = next_live(d, from)
    return i == 0 ? nothing : (Ops.new(Pair{K,V}, d.keys[i], d.vals[i]), i + 1)
end
