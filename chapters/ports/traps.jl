# Chapter 14's tables and traps, in Julia:  julia traps.jl inputs/traps.txt
include("arrays.jl")

given = load(only(ARGS))
A, B, v, Q = (given[name] for name in ["A", "B", "v", "Q"])

function raises(attempt, kind)
    try
        attempt()
        return false
    catch problem
        return problem isa kind
    end
end

emit(
    entry=A[1, 3],
    columns=A[:, 1:2],
    elementwise=A .* A,
    product=A * B,
    transpose=A',
    add_row=A .+ v',
    exp=exp.(A),
    row_sums=sum(A, dims=2)[:],
)

emit(
    dims=collect(size(A)),
    index_0_raises=raises(() -> A[0, 1], BoundsError),
    no_dot_raises=raises(() -> A + v', DimensionMismatch),
    position=argmax(v),
    reshaped=reshape(1:6, 2, 3),
    summed=sum(A, dims=1),
    exp_no_dot=exp(Q),
    add_vector=Q .+ [10, 20],
)
