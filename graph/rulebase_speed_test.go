package graph

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/internal/testdevice"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// speedCase is a full matrix of rules on inputs from 0 to the last term's number.
type speedCase struct {
	name                               string
	rows, inputs, terms                int
	shape, and, aggregation, defuzzify string
	width                              float64 // of a Gaussian, in gaps
}

func (c speedCase) build(g *G.ExprGraph) (x, changes *G.Node, system System) {
	random, grid := rand.New(rand.NewPCG(1, 2)), slices.Repeat(kernels.Grid{c.terms}, c.inputs)
	values := make([]float32, c.rows*c.inputs)
	for i := range values {
		values[i] = random.Float32() * float32(c.terms-1)
	}
	var numbers []*Number
	term := func(shape string, parameters ...float64) Term {
		t := Term{Shape: shape, Parameters: make([]Number, len(parameters))}
		for i, p := range parameters {
			t.Parameters[i].Value, numbers = p, append(numbers, &t.Parameters[i])
		}
		return t
	}
	variable := func() (v Variable) {
		for i := range c.terms {
			at := float64(i)
			v.Terms, v.Max = append(v.Terms, term(c.shape, map[string][]float64{"gaussian": {at, c.width}, "triangle": {at - 1, at, at + 1}, "bell": {0.5, 2, at}}[c.shape]...)), at
		}
		return v
	}
	for range c.inputs {
		system.Inputs = append(system.Inputs, variable())
	}
	output, block := OutputVariable{Variable: variable(), Aggregation: c.aggregation, Defuzzifier: c.defuzzify}, RuleBlock{And: c.and, Implication: c.and}
	for i := range 101 {
		output.Points = append(output.Points, output.Max*float64(i)/100)
	}
	if output.isSugeno() {
		output.Terms = nil
	}
	if c.defuzzify == "width-weighted average" {
		block.Table = &RuleTable{Conclusions: make([]int32, grid.Rules())}
		for r := range block.Table.Conclusions {
			block.Table.Conclusions[r] = random.Int32N(int32(c.terms))
		}
	} else {
		block.Rules = make([]IfThen, grid.Rules())
	}
	for r := range block.Rules {
		rule := &block.Rules[r]
		for d := range grid {
			rule.If.Clauses = append(rule.If.Clauses, Clause{Variable: d, Term: grid.Index(d, r) % c.terms})
		}
		rule.Then, rule.Weight.Value, numbers = []Clause{{Variable: c.inputs, Term: random.IntN(c.terms)}}, 0.9, append(numbers, &rule.Weight)
		if output.isSugeno() {
			rule.Then[0].Term, output.Terms = r, append(output.Terms, term("linear", slices.Repeat([]float64{random.Float64()}, c.inputs+1)...))
		}
	}
	changes = Input(g, "changes", make([]float32, len(numbers)))
	for i, n := range numbers {
		n.Node, n.Index, n.Scale = changes, i, 1
	}
	system.Outputs, system.Blocks = []OutputVariable{output}, []RuleBlock{block}
	return Input(g, "x", values, c.rows, c.inputs), changes, system
}

// timeRuns reports the time for a row, after a first run.
func timeRuns(b *testing.B, rows int, run func() error) {
	check := func() {
		if err := run(); err != nil {
			b.Fatal(err)
		}
	}
	for check(); b.Loop(); {
		check()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}

func BenchmarkSystemStep(b *testing.B) {
	const widths, narrow = "width-weighted average", math.Sqrt2 / 4
	for _, c := range []speedCase{
		{"controller", 441, 2, 5, "gaussian", "min", "bounded sum", widths, narrow},
		{"controller", 2048, 4, 7, "gaussian", "min", "bounded sum", widths, narrow},
		{"controller", 2048, 4, 7, "gaussian", "product", "bounded sum", widths, narrow},
		{"controller", 4096, 10, 3, "gaussian", "min", "bounded sum", widths, narrow},
		{"controller", 4096, 7, 7, "gaussian", "min", "bounded sum", widths, narrow},
		{"wide controller", 4096, 7, 7, "gaussian", "min", "bounded sum", widths, 1},
		{"controller", 4096, 7, 7, "gaussian", "product", "bounded sum", widths, narrow},
		{"mamdani", 256, 2, 3, "triangle", "min", "max", "centroid", 0},
		{"mamdani", 4096, 2, 7, "triangle", "min", "max", "centroid", 0},
		{"mamdani", 4096, 5, 5, "triangle", "min", "max", "centroid", 0},
		{"bank", 4096, 2, 7, "triangle", "min", "sum", "centroid", 0},
		{"bank", 4096, 2, 7, "triangle", "product", "sum", "centroid", 0},
		{"bank", 1024, 4, 5, "triangle", "min", "sum", "centroid", 0},
		{"sugeno", 4096, 4, 2, "bell", "product", "", "weighted average", 0},
		{"sugeno", 256, 7, 3, "bell", "product", "", "weighted average", 0},
		{"sugeno", 4096, 7, 3, "bell", "product", "", "weighted average", 0},
	} {
		b.Run(fmt.Sprintf("%s %s %d^%d on %d", c.name, c.and, c.terms, c.inputs, c.rows), func(b *testing.B) {
			g := G.NewGraph()
			x, changes, system := c.build(g)
			targets := G.Must(Batch(filled(g, 1, c.rows, 1), c.rows))
			cost := G.Must(SquaredError(G.Must(Infer(G.Must(Batch(x, c.rows)), system, targets)), targets, nil))
			step, err := CompileStep(testdevice.Open(b), cost, []Parameter{{Node: changes}}, Adam{Rate: rate(1e-7)})
			if err != nil {
				b.Fatal(err)
			}
			defer step.Close()
			timeRuns(b, c.rows, func() error {
				if err := step.Run(1); err != nil {
					return err
				}
				_, err := step.Read(cost)
				return err
			})
		})
	}
}

func BenchmarkEvidence(b *testing.B) {
	for _, c := range []speedCase{{rows: 100000, inputs: 2, terms: 5}, {rows: 20000, inputs: 4, terms: 7}, {rows: 10000, inputs: 7, terms: 7}} {
		b.Run(fmt.Sprintf("%d^%d on %d", c.terms, c.inputs, c.rows), func(b *testing.B) {
			c.shape, c.defuzzify = "gaussian", "width-weighted average"
			g, terms := G.NewGraph(), slices.Repeat([]int{c.terms}, c.inputs)
			x, _, _ := c.build(g)
			centres := make([]float32, c.inputs*c.terms)
			for i := range centres {
				centres[i] = float32(i % c.terms)
			}
			grades := G.Must(Gaussian(x, Input(g, "centres", centres), filled(g, float32(math.Log(math.Sqrt2/4)), len(centres)), terms))
			e, err := WeighEvidence(grades, filled(g, 0.5, c.rows, 7), terms, false)
			if err != nil {
				b.Fatal(err)
			}
			program, err := Compile(testdevice.Open(b), e.Links, e.Totals, e.Peaks, e.Strongest)
			if err != nil {
				b.Fatal(err)
			}
			defer program.Close()
			timeRuns(b, c.rows, func() error {
				if err := program.Run(); err != nil {
					return err
				}
				_, err := program.Read(e.Totals)
				return err
			})
		})
	}
}
