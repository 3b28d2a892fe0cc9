package trainer

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// prune cuts the links that would be printed but do nothing: idle conditions, and rules that others
// cover. It tries each in turn, and keeps the cut if the loss on the rows hardly rises.
func (j *job) prune(n neurons, rows datasets.Rows) (neurons, error) {
	const enoughRows, mostWork, allowedRise = 10_000, 2e10, 0.002
	rows = j.sample(rows, enoughRows)
	var values [][]float32
	weights := 0
	for _, table := range n.tables() {
		values, weights = append(values, slices.Clone(*table)), weights+len(*table)
	}
	n = n.with(values)
	if err := j.gradeAhead(&n, &rows); err != nil {
		return n, err
	}
	net := n.network(n.frame.Norms, 0)
	cost, err := net.cost(newRowNodes(net.graph, "sample", rows), false)
	if err != nil {
		return n, err
	}
	program, err := graph.Compile(j.device, cost)
	if err != nil {
		return n, err
	}
	defer program.Close()
	loss, err := number(evaluate(program, cost))

	trials := int(mostWork / float64(weights) / float64(rows.N))
	for cut := true; cut && err == nil; {
		cut = false
		for _, l := range n.layers {
			node := net.parameters[slices.IndexFunc(values, func(table []float32) bool { return &table[0] == &l.weights[0] })].Node
			for at, weight := range l.weights {
				if !l.counts(weight) || trials == 0 {
					continue
				}
				trials--
				l.weights[at] = l.ignored()
				if err := program.Set(node, l.weights); err != nil {
					return n, err
				}
				without, err := number(evaluate(program, cost))
				if err != nil {
					return n, err
				}
				if without <= loss*(1+allowedRise)+1e-7 {
					loss, cut = without, true
				} else {
					l.weights[at] = weight
				}
			}
			if err = program.Set(node, l.weights); err != nil {
				break
			}
		}
	}
	return n, err
}
