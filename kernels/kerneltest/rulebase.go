package kerneltest

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
	"github.com/fuzzygrad/fuzzygrad/kernels/circuit"
)

// RunRuleBases is the part of Run that tests circuits and rule matrices.
func RunRuleBases(t *testing.T, device kernels.Device) { runTests(t, device, ruleBaseTests) }

var ruleBaseTests = []test{
	{"Circuit", testCircuit}, {"CircuitLoop", testCircuitLoop},
	{"Tally", testTally}, {"Links", testLinks}, {"LinksKnownAnswer", testLinksKnownAnswer},
}

// The ports of a circuitCase, after circuit.SharedPort.
const (
	portX = iota + 1
	portTable
	portUpstream
	portY
	portByX
	portByTable
	portCount
)

// circuitCase is a circuit on the rows of x and on a table, with the gradient by its outputs.
type circuitCase struct {
	x, table, upstream []float32
	inputs             int
	batch              int // if not 0, the rows that the step picks from x; upstream has one for each
	step               kernels.Step
	build              func(b *circuit.Builder, x []circuit.Value) (y []circuit.Value)
}

// runCircuit returns the outputs and the gradients.
func (b *Bench) runCircuit(c circuitCase) (y, byX, byTable kernels.Buffer) {
	builder, job := circuit.New(), kernels.CircuitJob{Rows: len(c.x) / c.inputs, Ports: make([]kernels.Port, portCount)}
	if c.batch > 0 {
		job.Rows, job.Pool = c.batch, job.Rows
	}
	var x, seeds, roots []circuit.Value
	for d := range c.inputs {
		x = append(x, builder.Read(portX, d))
	}
	outputs := c.build(builder, x)
	for k, output := range outputs {
		roots, seeds = append(roots, builder.Write(portY, k, output)), append(seeds, builder.Mul(builder.Read(portUpstream, k), builder.Live))
	}
	targets := []circuit.Target{{From: portX, To: portByX, Columns: c.inputs}, {From: portTable, To: portByTable}}
	job.Circuit = circuit.Compile(append(roots, slices.Concat(builder.Backward(outputs, seeds, targets)...)...))

	y, byX, byTable = b.Output(job.Rows*len(outputs)), b.Output(job.Rows*c.inputs), b.Output(len(c.table))
	job.Ports[portX] = kernels.Port{Matrix: b.Matrix(c.x, c.inputs), Picked: c.batch > 0}
	job.Ports[portTable].Matrix, job.Ports[portUpstream].Matrix = b.Matrix(c.table, 1), b.Matrix(c.upstream, len(outputs))
	job.Ports[portY].Matrix = kernels.Matrix{Data: y, Rows: job.Rows, Cols: len(outputs)}
	job.Ports[portByX].Matrix = kernels.Matrix{Data: byX, Rows: job.Rows, Cols: c.inputs}
	job.Ports[portByTable].Data = byTable
	b.Run(c.step, func(r kernels.Recorder) { r.Circuit(job) })
	return y, byX, byTable
}

// checkCircuit compares a circuit with a formula for one row, and with its central differences.
func (b *Bench) checkCircuit(c circuitCase, formula func(x, table []float64) []float64) {
	b.Helper()
	y, byX, byTable := b.runCircuit(c)
	rows, table := byX.Len()/c.inputs, widen(c.table)
	picked := batchRows(len(c.x)/c.inputs, rows, c.step)
	var wantY, wantX []float64
	wantTable := make([]float64, len(table))
	for place := range rows {
		row := place
		if c.batch > 0 {
			row = int(picked[place])
		}
		x := widen(c.x[row*c.inputs:][:c.inputs])
		slope := func(v *float64) (slope float64) {
			const h = 1e-8
			middle := *v
			for _, sign := range []float64{-1, 1} {
				*v = middle + sign*h
				outputs := formula(x, table)
				for k, output := range outputs {
					slope += sign * output * float64(c.upstream[place*len(outputs)+k]) / (2 * h)
				}
			}
			*v = middle
			return slope
		}
		wantY = append(wantY, formula(x, table)...)
		for d := range x {
			wantX = append(wantX, slope(&x[d]))
		}
		for i := range table {
			wantTable[i] += slope(&table[i])
		}
	}
	b.Near("y", y, wantY)
	b.Near("dx", byX, wantX)
	b.Near("dtable", byTable, wantTable)
}

// The last size has too many slots for the shared memory of a GPU.
func testCircuit(t *testing.T, device kernels.Device) {
	for _, size := range []struct{ rows, batch, copies int }{{1, 0, 1}, {63, 0, 2}, {65, 33, 1}, {700, 513, 3}, {9000, 0, 1}, {70, 0, 150}} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			b, rows := NewBench(t, device), size.rows
			if size.batch > 0 {
				rows = size.batch
			}
			b.checkCircuit(circuitCase{
				x: b.Normal(3*size.rows, 0, 1), inputs: 3, table: b.Normal(size.copies+1, 0, 1), upstream: b.Normal(2*rows, 1, 1),
				batch: size.batch, step: kernels.Step{Seed: 5, Pass: 2, Offset: uint32(size.rows / 2)},
				build: func(b *circuit.Builder, x []circuit.Value) []circuit.Value {
					var terms []circuit.Value
					for i := range size.copies {
						p := b.Entry(portTable, i)
						curve := b.Log2(b.Line(b.Exp2(b.Mul(p, x[0]), 0.7), 1, 0.01))
						ratio := b.Div(b.Max(x[1], p, x[2]), b.Line(b.Mul(x[0], x[0]), 2, 1))
						terms = append(terms, b.IfLess(x[1], p, curve, ratio), b.Min(p, x[0], x[2]))
					}
					// A tie that no step breaks, and a division by 0.
					twice := b.Max(b.Weaker(x[0], x[1]), b.Weaker(x[0], x[2]))
					return []circuit.Value{b.Dot(terms...), b.Add(twice, b.Div(x[1], b.Sub(x[2], x[2])))}
				},
			}, func(x, table []float64) []float64 {
				sum := 0.0
				for _, p := range table[:size.copies] {
					chosen := max(x[1], p, x[2]) / (2*x[0]*x[0] + 1)
					if x[1] < p {
						chosen = math.Log2(math.Exp2(0.7*p*x[0]) + 0.01)
					}
					sum += chosen * min(p, x[0], x[2])
				}
				return []float64{sum, min(x[0], max(x[1], x[2]))}
			})
		})
	}
}

// The table has a point and two grades in each row.
func testCircuitLoop(t *testing.T, device kernels.Device) {
	for _, size := range []struct{ rows, points int }{{1, 1}, {131, 11}} {
		b := NewBench(t, device)
		b.checkCircuit(circuitCase{
			x: b.Normal(2*size.rows, 2, 0.3), inputs: 2, table: b.Normal(3*size.points, 2, 0.3), upstream: b.Normal(size.rows, 1, 1),
			build: func(b *circuit.Builder, x []circuit.Value) []circuit.Value {
				loop := &circuit.Loop{Port: portTable, Turns: size.points, Columns: 3}
				grade := b.Max(b.Min(x[0], b.Sample(loop, 1)), b.Line(b.Mul(x[1], b.Sample(loop, 2)), 0.5, 0))
				moment, area := b.Over(loop, b.Mul(grade, b.Sample(loop, 0))), b.Over(loop, b.Add(grade, x[0]))
				return []circuit.Value{b.Div(moment, area)}
			},
		}, func(x, table []float64) []float64 {
			var moment, area float64
			for point := range slices.Chunk(table, 3) {
				grade := max(min(x[0], point[1]), x[1]*point[2]/2)
				moment, area = moment+grade*point[0], area+grade+x[0]
			}
			return []float64{moment / area}
		})
	}
}
