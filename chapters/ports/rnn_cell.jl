# Chapter 5's RNN cell, forward and backward:  julia rnn_cell.jl inputs/rnn_cell.txt
include("arrays.jl")

given = load(only(ARGS))
x, h_prev, dh = given["x"], given["h_prev"], given["dh"]
Wx, Wh, b = given["Wx"], given["Wh"], given["b"]

h = tanh.(h_prev * Wh .+ x * Wx .+ b')
da = dh .* (1 .- h .^ 2)
dWx, dWh = x' * da, h_prev' * da
db = vec(sum(da, dims=1))
dx, dh_prev = da * Wx', da * Wh'
emit(; h, dWx, dWh, db, dx, dh_prev)
