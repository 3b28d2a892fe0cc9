package trainer

import (
	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/graph"
)

// compute runs a graph once. It has a result for each node, even after an error.
func (j *job) compute(nodes ...*G.Node) ([][]float32, error) {
	results := make([][]float32, len(nodes))
	program, err := graph.Compile(j.device, nodes...)
	if err != nil {
		return results, err
	}
	defer program.Close()
	err = program.Run()
	for i := 0; err == nil && i < len(nodes); i++ {
		results[i], err = program.Read(nodes[i])
	}
	return results, err
}

// measure returns a network's cost on some rows.
func (j *job) measure(n network, rows datasets.Rows) (float64, error) {
	cost, err := n.cost(newRowNodes(n.graph, "measured", rows), false)
	if err != nil {
		return 0, err
	}
	results, err := j.compute(cost)
	return number(results[0], err)
}

func evaluate(p *graph.Program, result *G.Node) ([]float32, error) {
	if err := p.Run(); err != nil {
		return nil, err
	}
	return p.Read(result)
}

func number(values []float32, err error) (float64, error) {
	if err != nil {
		return 0, err
	}
	return float64(values[0]), nil
}

// eachRun is eachBlock in runs of at most so many rows. It stops if the job is cancelled.
func (j *job) eachRun(rows datasets.Rows, length int, visit func(datasets.Rows) error) error {
	return j.eachBlock(rows, func(block datasets.Rows) (err error) {
		for from := 0; err == nil && from < block.N; from += length {
			if err = j.ctx.Err(); err == nil {
				err = visit(block.Slice(from, min(from+length, block.N)))
			}
		}
		return err
	})
}
