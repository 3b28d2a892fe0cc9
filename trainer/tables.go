package trainer

import (
	"math"
	"slices"
	"strconv"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/graph"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// tables is a Sugeno rule base in the layout of graph.Rules. Its slices are replaced, never changed.
type tables struct {
	inputs, rules, outputs, order int
	grid                          kernels.Grid // nil for clustered rules, which are averaged (HTSK)

	centres, logWidths, conclusions []float32
	shared                          []float32 // may be nil
}

// Widths stay within these bounds, in standard deviations of the input.
var leastLogWidth, mostLogWidth = math.Log(1e-3), math.Log(1e6)

func (t tables) coefficients() int { return t.order*t.inputs + 1 }

// unknowns is the number of coefficients for one output.
func (t tables) unknowns() int { return t.coefficients() * t.rules }

// allUnknowns counts every rule's centres and widths too.
func (t tables) allUnknowns() int { return t.unknowns() + 2*t.inputs*t.rules }

// descentWork is about the multiply-adds in the forward pass of a step, with its fixed costs as more rows and rules.
func (t tables) descentWork(batch int) float64 {
	return float64(batch+32) * float64(t.rules+16) * float64(2*t.inputs+t.coefficients()*t.outputs+16)
}

// marquardtWork is the like for a step of Levenberg-Marquardt.
func (t tables) marquardtWork(rows int) float64 {
	columns := float64(t.allUnknowns())
	return columns * columns * float64(t.outputs) * (float64(rows)/2 + 2*columns)
}

// line is one rule with t's inputs, outputs and order.
func (t tables) line() tables {
	return tables{inputs: t.inputs, rules: 1, outputs: t.outputs, order: t.order, centres: make([]float32, t.inputs), logWidths: make([]float32, t.inputs)}
}

// place is the index in centres and logWidths of entry i of a table of inputs × rules.
func (t tables) place(i int) int {
	if t.grid == nil {
		return i
	}
	return t.grid.Index(i/t.rules, i%t.rules)
}

// expand returns centres or logWidths as a table of inputs × rules.
func (t tables) expand(values []float32) []float32 {
	table := make([]float32, t.inputs*t.rules)
	for i := range table {
		table[i] = values[t.place(i)]
	}
	return table
}

func (t tables) nodes(g *G.ExprGraph) graph.Rules {
	shape := []int{t.inputs, t.rules}
	if t.grid != nil {
		shape = nil
	}
	rules := graph.Rules{
		Centres: graph.Input(g, "centres", t.centres, shape...), LogWidths: graph.Input(g, "log widths", t.logWidths, shape...),
		Conclusions: graph.Input(g, "conclusions", t.conclusions, t.coefficients()*t.outputs, t.rules),
		Grid:        t.grid, Order: t.order, Averaged: t.grid == nil,
	}
	if t.shared != nil {
		rules.Shared = graph.Input(g, "shared conclusion", t.shared)
	}
	return rules
}

// training holds the settings that shape a rule base's gradient.
type training struct {
	// The penalties on the fuzzy sets' movement, on the conclusions, and on the shared line's slopes.
	centrePenalty, widthPenalty, penalty, linePenalty float64
	freeIntercepts, dropRule                          bool
	evenUse                                           float64
}

// network puts the rule base in a new graph.
func (t tables) network(of loss, settings training) network {
	g := G.NewGraph()
	rules := t.nodes(g)
	n := network{graph: g, encode: asTheyAre, parameters: []graph.Parameter{
		{Node: rules.Centres, Penalty: settings.centrePenalty, Anchored: true},
		{Node: rules.LogWidths, Penalty: settings.widthPenalty, Anchored: true, Min: leastLogWidth, Max: mostLogWidth},
		{Node: rules.Conclusions, Penalty: settings.penalty},
	}}
	if settings.freeIntercepts {
		n.parameters[2].Intercepts = t.outputs * t.rules
	}
	if t.shared != nil {
		n.parameters = append(n.parameters, graph.Parameter{Node: rules.Shared, Penalty: settings.linePenalty, Intercepts: t.outputs})
	}
	n.restore = func(values [][]float32) snapshot {
		trained := t
		for i, table := range []*[]float32{&trained.centres, &trained.logWidths, &trained.conclusions, &trained.shared}[:len(values)] {
			*table = values[i]
		}
		return trained
	}
	n.cost = func(rows rowNodes, training bool) (*G.Node, error) {
		rules.DropRule = training && settings.dropRule
		y, err := graph.Sugeno(rows.x, rules)
		if err != nil {
			return nil, err
		}
		cost, err := of(y, rows.y, rows.weights)
		if err != nil || !training || settings.evenUse == 0 {
			return cost, err
		}
		return t.addEvenUse(cost, rows.x, rules, settings.evenUse)
	}
	return n
}

// addEvenUse adds weight · Σ (mean firing − τ)². The mean firings sum to 1, so τ moves only the
// value and not the gradient, and 1/rules makes that 0 at an even use.
func (t tables) addEvenUse(cost, x *G.Node, rules graph.Rules, weight float64) (*G.Node, error) {
	use, err := graph.MeanFiring(x, rules)
	if err != nil {
		return nil, err
	}
	even := graph.Input(x.Graph(), "even use", slices.Repeat([]float32{1 / float32(t.rules)}, t.rules), 1, t.rules)
	penalty, err := graph.SquaredError(use, even, graph.Input(x.Graph(), "even use weight", []float32{float32(2 * weight)}))
	if err != nil {
		return nil, err
	}
	return G.Add(cost, penalty)
}

// system folds the shared conclusion into every rule's.
func (t tables) system() fuzzy.System {
	s := &fuzzy.Sugeno{Grid: t.grid != nil, Averaged: t.grid == nil, Order: t.order, Outputs: t.outputs, Sets: make([][]fuzzy.Gaussian, t.inputs)}
	at := 0
	for d := range s.Sets {
		count := t.rules
		if t.grid != nil {
			count = t.grid[d]
		}
		for range count {
			s.Sets[d] = append(s.Sets[d], gaussian(t.centres[at], t.logWidths[at]))
			at++
		}
	}
	s.Conclusions = make([]float64, len(t.conclusions))
	for i, value := range t.conclusions {
		if t.shared != nil {
			value += t.shared[i/t.rules]
		}
		s.Conclusions[t.stored(i)] = shortest(value)
	}
	return s
}

// tablesOf undoes tables.system. Averaging the grades is the same as widening the sets.
func tablesOf(s *fuzzy.Sugeno) tables {
	t := tables{inputs: len(s.Sets), rules: s.Rules(), outputs: s.Outputs, order: s.Order}
	widening := 0.0
	if s.Averaged == s.Grid {
		if widening = math.Log(float64(t.inputs)) / 2; !s.Averaged {
			widening = -widening
		}
	}
	for _, sets := range s.Sets {
		if s.Grid {
			t.grid = append(t.grid, len(sets))
		}
		for _, set := range sets {
			t.centres, t.logWidths = append(t.centres, float32(set.Centre)), append(t.logWidths, float32(math.Log(math.Abs(set.Width))+widening))
		}
	}
	t.conclusions = make([]float32, len(s.Conclusions))
	for i := range t.conclusions {
		t.conclusions[i] = float32(s.Conclusions[t.stored(i)])
	}
	return t
}

// stored is the index in a fuzzy.Sugeno of one of the conclusions.
func (t tables) stored(i int) int {
	row, rule := i/t.rules, i%t.rules
	return (rule*t.outputs+row%t.outputs)*t.coefficients() + row/t.outputs
}

func gaussian(centre, logWidth float32) fuzzy.Gaussian {
	return fuzzy.Gaussian{Centre: shortest(centre), Width: shortest(float32(math.Exp(float64(logWidth))))}
}

// shortest widens a value to the float64 that prints in the fewest digits, which keeps model files readable.
func shortest(value float32) float64 {
	var digits [24]byte
	wide, _ := strconv.ParseFloat(string(strconv.AppendFloat(digits[:0], float64(value), 'g', -1, 32)), 64)
	return wide
}
