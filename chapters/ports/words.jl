# Co-occurrence, PPMI and SVD, from chapters 3 and 4:  julia words.jl inputs/words.txt
using LinearAlgebra
include("arrays.jl")

function cooccurrence(ids, V, window)
    counts = zeros(V, V)
    for i in eachindex(ids)
        for j in max(1, i - window):min(length(ids), i + window)
            i == j || (counts[ids[i], ids[j]] += 1)
        end
    end
    return counts
end

function ppmi(counts)
    # (V, 1) .* (1, V): here the kept dimensions help
    chance = sum(counts, dims=2) .* sum(counts, dims=1) ./ sum(counts)
    return ifelse.(counts .> 0, max.(0, log2.(counts ./ chance)), 0.0)
end

given = load(only(ARGS))
ids = Int.(given["ids"]) .+ 1  # Python's ids count from 0
V, window, k = (Int(given[name]) for name in ["V", "window", "k"])

counts = cooccurrence(ids, V, window)
weights = ppmi(counts)
U, S, W = svd(weights)  # the third is V, where NumPy returns its transpose
rebuilt = U[:, 1:k] * Diagonal(S[1:k]) * W[:, 1:k]'
emit(; counts, weights, S=S[1:k], rebuilt)
