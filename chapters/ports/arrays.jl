# Reads and prints the text format of helpers.porting: name sizes : numbers, row by row.
# Julia stores numbers column by column, so both directions reverse the axes.

flip(A) = ndims(A) < 2 ? A : permutedims(A, ndims(A):-1:1)

function load(path)
    arrays = Dict{String,Any}()
    for line in filter(!isempty, strip.(readlines(path)))
        head, body = split(line, ":")
        name, sizes... = split(head)
        shape, flat = parse.(Int, sizes), parse.(Float64, split(body))
        arrays[name] = isempty(shape) ? only(flat) : flip(reshape(flat, reverse(shape)...))
    end
    return arrays
end

function emit(; arrays...)
    for (name, A) in arrays
        numbers = vec(flip(collect(Float64, A)))
        println(join([name, size(A)..., ":", numbers...], " "))
    end
end
