using Test

σ(z) = 1 / (1 + exp(-z))
softmax(Z; dims=1) = (E = exp.(Z .- maximum(Z; dims)); E ./ sum(E; dims))
onehot(labels, classes) = classes .== permutedims(labels)

struct Dense{M<:AbstractMatrix,V<:AbstractVector,F}
    W::M
    b::V
    activation::F
end
Dense((in, out)::Pair, f) = Dense([sin(3i + 7j^2) for i in 1:out, j in 1:in], zeros(out), f)
(layer::Dense)(X) = layer.activation.(layer.W * X .+ layer.b)

function train!(hidden, output, X, Y; rate=0.5, epochs=400)
    map(1:epochs) do _
        H = hidden(X)
        P = softmax(output(H))
        δ₂ = (P - Y) / size(X, 2)
        δ₁ = output.W' * δ₂ .* (1 .- H .^ 2)
        for (layer, δ, input) in ((output, δ₂, H), (hidden, δ₁, X))
            layer.W .-= rate .* δ * input'
            layer.b .-= rate .* dropdims(sum(δ, dims=2), dims=2)
        end
        -sum(log, P[Y]) / size(X, 2)
    end
end

convolve(image, kernel) = [sum(image[I:I+CartesianIndex(size(kernel) .- 1)] .* kernel)
                           for I in CartesianIndices(size(image) .- size(kernel) .+ 1)]
function maxpool(image)
    m, n = size(image) .÷ 2
    dropdims(maximum(reshape(image, 2, m, 2, n); dims=(1, 3)); dims=(1, 3))
end

function nearest(points, labels, query; k=3)
    distances = vec(sum(abs2, points .- query, dims=1))
    votes = labels[partialsortperm(distances, 1:k)]
    argmax(label -> count(==(label), votes), unique(votes))
end

X = Float32[0 0 1 1; 0 1 0 1]
labels = [:same, :differ, :differ, :same]
classes = unique(labels)

@testset "learning xor" begin
    hidden, output = Dense(2 => 4, tanh), Dense(4 => 2, identity)
    losses = train!(hidden, output, X, onehot(labels, classes))
    @test losses[end] < 0.05 < losses[1]
    @test classes[argmax.(eachcol((output ∘ hidden)(X)))] == labels
    @test vec(getindex.(argmax(output(hidden(X)), dims=1), 1)) == [1, 2, 2, 1]
    @test σ.([0 0]) == softmax([1 1], dims=2)
end
image = reshape(1:16, 4, 4) .^ 2 .% 7
@testset "images and neighbours" begin
    @test convolve(image, ones(Int, 4, 4)) == fill(sum(image), 1, 1)
    @test nearest([0 1 5 6 7; 0 1 5 6 7], ["a", "a", "b", "b", "b"], [2, 2]) == "a"
end
display(cat(maxpool(image), convolve(image, [1 0 -1; 2 0 -2; 1 0 -1]); dims=3))
