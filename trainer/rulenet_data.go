package trainer

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// setWriter turns rows of data into rows of sets.
type setWriter struct {
	net    *fuzzy.RuleNet
	schema fuzzy.Schema
	// These have one for each variable: the best label at each point, and the mean area of a label.
	bestLabels [][]int32
	areas      []float64
}

func newSetWriter(net *fuzzy.RuleNet, schema fuzzy.Schema) setWriter {
	w := setWriter{net, schema, make([][]int32, len(net.Points)), make([]float64, len(net.Points))}
	for v, points := range net.Points {
		if len(points) == 0 {
			continue
		}
		labels, best := sampledLabels(net, v), make([]float64, len(points))
		w.bestLabels[v] = make([]int32, len(points))
		for l, label := range labels {
			for i, grade := range net.Sample(label) {
				if w.areas[v] += grade / float64(len(labels)); grade > best[i] {
					best[i], w.bestLabels[v][i] = grade, int32(l)
				}
			}
		}
	}
	return w
}

// value is a variable's raw value in a row.
func (w setWriter) value(rows datasets.Rows, row, v int) float64 {
	inputs, outputs := w.schema.Inputs, w.schema.Outputs
	if k := v - len(inputs); k >= 0 {
		return outputs[k].Mean + outputs[k].Scale*float64(rows.Y[row*len(outputs)+k])
	}
	return inputs[v].Mean + inputs[v].Scale*float64(rows.X[row*len(inputs)+v])
}

// sets returns what writes rows of data as a stage's sets.
func (w setWriter) sets(stage fuzzy.Stage) func(into, from datasets.Rows) {
	return func(into, from datasets.Rows) {
		x, y := into.X[:0], into.Y[:0]
		for r := range from.N {
			for _, v := range stage.Inputs {
				x = w.appendSet(x, v, w.value(from, r, v))
			}
			for _, v := range stage.Outputs {
				y = w.appendSet(y, v, w.value(from, r, v))
			}
		}
	}
}

// blurred is rows for training. A network cannot tell that two points are neighbours, so where rows
// are few each is copied with its inputs moved a little, as a kernel estimate would spread it.
func (w setWriter) blurred(stage fuzzy.Stage, from datasets.Rows, random *rand.Rand) datasets.Rows {
	const enoughRows, mostCopies = 1 << 15, 64
	if from.N == 0 || 2*from.N > enoughRows {
		return from
	}
	copies, inputs := min(enoughRows/from.N, mostCopies), w.schema.Inputs
	moved := datasets.Rows{N: copies * from.N, X: slices.Repeat(from.X, copies), Y: slices.Repeat(from.Y, copies)}
	if from.Weights != nil {
		moved.Weights = slices.Repeat(from.Weights, copies)
	}
	narrowing := 0.4 * math.Pow(float64(from.N), -1/float64(len(stage.Inputs)+4))
	for v := range inputs {
		spread := narrowing * stat.PopStdDev(widen(columnOf(from, v)), nil)
		for r := range moved.N {
			moved.X[r*len(inputs)+v] += float32(spread * random.NormFloat64())
		}
	}
	return moved
}

// appendSet takes an input to its nearest point. It takes an output to a triangle about as wide
// as a label, and narrower near the ends of the range, so that its centroid is the number.
func (w setWriter) appendSet(to []float32, v int, x float64) []float32 {
	points, nearest := w.net.Points[v], w.net.NearestPoint(v, x)
	if v < len(w.schema.Inputs) {
		return appendPoint(to, len(points), nearest)
	}
	place, last := float64(nearest), len(points)-1
	if x > points[nearest] && nearest < last {
		place += (x - points[nearest]) / (points[nearest+1] - points[nearest])
	} else if x < points[nearest] && nearest > 0 {
		place -= (points[nearest] - x) / (points[nearest] - points[nearest-1])
	}
	reach := max(1, math.Floor(min(w.areas[v], place+1, float64(last)-place+1)))
	for i := range points {
		to = append(to, float32(max(0, 1-math.Abs(float64(i)-place)/reach)))
	}
	return to
}

// covers returns a test of whether a teacher's values are all numbers, and have the same best
// labels as some row of the data. There the data speak, and the rules need not.
func (w setWriter) covers(stage fuzzy.Stage, data datasets.Rows) func(values []float64) bool {
	inputs := sources(w.net, stage.Inputs)
	var seen sync.Map
	parallel.Spans(data.N, len(inputs), func(from, to int) {
		cell, own := make([]int32, len(inputs)), map[string]bool{}
		for r := from; r < to; r++ {
			for i, v := range inputs {
				cell[i] = w.bestLabels[v][w.net.NearestPoint(v, w.value(data, r, v))]
			}
			if !own[string(cell)] {
				own[string(cell)] = true
				seen.Store(string(cell), nil)
			}
		}
	})
	cell := make([]int32, len(inputs))
	return func(values []float64) bool {
		for i, v := range inputs {
			if int(values[v]) >= w.net.Width(v) {
				return false
			}
			cell[i] = w.bestLabels[v][int(values[v])]
		}
		_, found := seen.Load(string(cell))
		return found
	}
}
