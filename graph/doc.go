// Package graph holds fuzzy layers as differentiable Gorgonia operations, and compiles graphs of
// them for a CPU or a GPU.
//
// # Layers
//
// [Gaussian] grades inputs in fuzzy sets. [Sugeno] runs a Takagi-Sugeno rule base, and [Infer] a
// [System] of named terms; [Fired] says where its rules fire, and [WeighEvidence] scores a full
// rule matrix against data. [Compose] is a max-min product or a layer of logic neurons, with [Complemented] for
// NOT. [Perceptron] is a sigmoid network. [Minimum], [Maximum], [Columns] and [Scale] join fuzzy
// sets. [SquaredError], [CrossEntropy] and [SigmoidCrossEntropy] are the costs.
//
// Every node is float32. Data has a row for each example, and a table of rules or neurons has a
// column for each. Gorgonia derives the backward graph; the layers have first derivatives only.
//
// Gorgonia merges unnamed input nodes of one shape into one node, so name each, as [Input] does.
//
// # Two ways to run
//
// In a graph of your own, the layers work among stock operations, with G.Grad, the tape machine
// and the stock solvers. They then run on the CPU's vector kernels.
//
// A graph made only of these layers and G.Add can be compiled instead. [Compile] records the
// kernels that some nodes need, and [CompileStep] records a whole training step: batch selection,
// forward, backward and Adam. The graph knows no device, so one graph serves any. Nothing is
// allocated in a replay, and on a GPU the data stays there.
package graph
