# Making dictionaries from entries, with the key and value types that those call for.

Dict() = Dict{Any,Any}()
Dict(entries::Pair{K,V}...) where {K,V} = insert_all!(Dict{K,V}(), entries)
Dict(entries::Pair...) = table_of(Dict, vector_of_any(entries))
Dict(itr) = table_of(Dict, itr)
Dict{K,V}(entries::Pair...) where {K,V} = insert_all!(Dict{K,V}(), entries)
Dict{K,V}(entry::Pair) where {K,V} = push!(Dict{K,V}(), entry)
Dict{K,V}(itr) where {K,V} = insert_all!(Dict{K,V}(), itr)

IdDict() = IdDict{Any,Any}()
IdDict(entries::Pair...) = table_of(IdDict, entries)
IdDict(itr) = table_of(IdDict, itr)
IdDict{K,V}(entries::Pair...) where {K,V} = insert_all!(IdDict{K,V}(), entries)
IdDict{K,V}(entry::Pair) where {K,V} = push!(IdDict{K,V}(), entry)
IdDict{K,V}(itr) where {K,V} = insert_all!(IdDict{K,V}(), itr)

empty(::IdDict, ::Type{K}, ::Type{V}) where {K,V} = IdDict{K,V}()

function insert_all!(d, entries)
    for (key, value) in entries
        d[key] = value
    end
    return d
end

# A table of kind `D`, whose types are those that `itr` states, or else those of its entries.
function table_of(::Type{D}, itr) where {D}
    stated = table_for(D, eltype(itr))
    stated === nothing || return insert_all!(stated, itr)
    next = iterate(itr)
    next === nothing && return something(table_for(D, inferred_eltype(itr)), D{Any,Any}())
    key, value = as_entry(next[1])
    d = D{typeof(key),typeof(value)}()
    d[key] = value
    return insert_widening!(d, itr, next[2])
end

table_for(::Type{D}, ::Type{Pair{K,V}}) where {D,K,V} = D{K,V}()
table_for(::Type{D}, ::Type{Tuple{K,V}}) where {D,K,V} = D{K,V}()
table_for(::Type, ::Type) = nothing

as_entry(entry::Union{Pair,Tuple{Any,Any}}) = entry
function as_entry(entry)
    applicable(length, entry) && length(entry) >= 2 && return entry
    throw(ArgumentError("AbstractDict(kv): kv needs to be an iterator of 2-tuples or pairs"))
end

function insert_widening!(d::HashTable{K,V}, itr, state) where {K,V}
    while true
        next = iterate(itr, state)
        next === nothing && return d
        key, value = as_entry(next[1])
        state = next[2]
        if !(key isa K && value isa V)
            return insert_widening!(widened_table(d, key, value), itr, state)
        end
        d[key] = value
    end
end

function widened_table(d::HashTable{K,V}, key, value) where {K,V}
    wider = empty(d, promote_typejoin(K, typeof(key)), promote_typejoin(V, typeof(value)))
    return setindex!(insert_all!(wider, d), value, key)
end
