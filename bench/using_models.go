package main

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// specimen is a made-up model whose inputs run from 0 to 1.
type specimen struct {
	name, size string
	make       func(*rand.Rand) (fuzzy.Schema, fuzzy.System)
}

var specimens = []specimen{
	sugenoSpecimen("sugeno-tiny", 1, 2, 1),
	sugenoSpecimen("sugeno-32", 10, 32, 1),
	sugenoSpecimen("sugeno-256", 10, 256, 1),
	sugenoSpecimen("sugeno-outputs", 16, 64, 100),
	sugenoSpecimen("sugeno-wide", 1000, 64, 1),
	sugenoSpecimen("sugeno-large", 20, 100_000, 1),
	{"sugeno-classes", "10 inputs, 256 rules, 4 classes", func(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
		return classifierSchema(10, 4), clusteredSugeno(r, 10, 256, 4)
	}},
	{"sugeno-grid", "5 inputs, 10^5 rules", gridSugeno},
	{"fam", "2 inputs, 7^2 rules", func(*rand.Rand) (fuzzy.Schema, fuzzy.System) { return withSchema(sevenTermRules(2, false)) }},
	{"nnflc", "6 inputs, 7^6 rules", func(*rand.Rand) (fuzzy.Schema, fuzzy.System) { return withSchema(sevenTermRules(6, true)) }},
	logicSpecimen("logic-small", 10, 16, 2),
	logicSpecimen("logic-large", 200, 512, 10),
	relationSpecimen("relation-small", 16),
	relationSpecimen("relation-large", 1024),
	membershipSpecimen("membership-small", 10, 16, 3),
	membershipSpecimen("membership-large", 784, 256, 10),
	ruleNetSpecimen("rulenet-small", 2, 11, 11),
	ruleNetSpecimen("rulenet-large", 4, 101, 256),
}

func (s specimen) model() (*fuzzy.Model, error) {
	return fuzzy.New(s.make(rand.New(rand.NewPCG(1, 2))))
}

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprint(prefix, i+1)
	}
	return names
}

func unitColumns(prefix string, count int) (columns []fuzzy.Column) {
	for _, name := range numbered(prefix, count) {
		columns = append(columns, fuzzy.Column{Name: name, Mean: 0.5, Scale: 0.3, Max: 1, Fill: 0.5})
	}
	return columns
}

func classifierSchema(inputs, classes int) fuzzy.Schema {
	return fuzzy.Schema{Inputs: unitColumns("x", inputs), Outputs: []fuzzy.Column{{Name: "class", Categories: numbered("c", classes)}}}
}

// trainedNumbers have the precision of float32, as those that training gives.
func trainedNumbers(r *rand.Rand, count int, deviation float64) []float64 {
	numbers := make([]float64, count)
	for i := range numbers {
		numbers[i] = float64(float32(deviation * r.NormFloat64()))
	}
	return numbers
}

func sugenoSpecimen(name string, inputs, rules, outputs int) specimen {
	return specimen{name, fmt.Sprintf("%d inputs, %d rules, %d outputs", inputs, rules, outputs), func(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
		return fuzzy.Schema{Inputs: unitColumns("x", inputs), Outputs: unitColumns("y", outputs)}, clusteredSugeno(r, inputs, rules, outputs)
	}}
}

// clusteredSugeno has such broad sets that every rule counts in every row.
func clusteredSugeno(r *rand.Rand, inputs, rules, outputs int) *fuzzy.Sugeno {
	s := &fuzzy.Sugeno{Sets: make([][]fuzzy.Gaussian, inputs), Averaged: true, Order: 1, Outputs: outputs}
	for d := range s.Sets {
		for _, centre := range trainedNumbers(r, rules, 1) {
			s.Sets[d] = append(s.Sets[d], fuzzy.Gaussian{Centre: centre, Width: float64(0.5 + r.Float32())})
		}
	}
	s.Conclusions = trainedNumbers(r, rules*outputs*(inputs+1), 1)
	return s
}

func gridSugeno(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
	const inputs, terms = 5, 10
	s := &fuzzy.Sugeno{Grid: true, Order: 1, Outputs: 1}
	for range inputs {
		s.Sets = append(s.Sets, fuzzy.EvenGaussians(-1.6, 1.6, terms))
	}
	s.Conclusions = trainedNumbers(r, s.Rules()*(inputs+1), 1)
	return fuzzy.Schema{Inputs: unitColumns("x", inputs), Outputs: unitColumns("y", 1)}, s
}

func withSchema(base *fuzzy.RuleBase) (fuzzy.Schema, fuzzy.System) { return base.Schema(), base }

// sevenTermRules has a rule for each combination of seven terms: a five-layer controller of Gaussians,
// or else a FAM bank of triangles.
func sevenTermRules(inputs int, controller bool) *fuzzy.RuleBase {
	const terms = 7
	variable := func(name string) fuzzy.Variable {
		v := fuzzy.EvenVariable(name, 0, 1, fuzzy.LabelNames(terms)...)
		for t, set := range fuzzy.EvenGaussians(0, 1, terms) {
			if controller {
				v.Terms[t].Shape, v.Terms[t].Parameters = fuzzy.ShapeGaussian, []float64{set.Centre, set.Width}
			}
		}
		return v
	}
	output := fuzzy.OutputVariable{Variable: variable("y"), Aggregation: fuzzy.OrSum, Defuzzifier: fuzzy.ByCentroid, Resolution: 101}
	if controller {
		output.Aggregation, output.Defuzzifier, output.Resolution = fuzzy.OrBounded, fuzzy.ByWidths, 0
	}
	base := &fuzzy.RuleBase{Outputs: []fuzzy.OutputVariable{output}, Blocks: []fuzzy.RuleBlock{{And: fuzzy.AndMin, Implication: fuzzy.AndMin}}}
	for _, name := range numbered("x", inputs) {
		base.Inputs = append(base.Inputs, variable(name))
	}
	rule := fuzzy.IfThen{If: fuzzy.Premise{Clauses: make([]fuzzy.Clause, inputs)}, Then: []fuzzy.Clause{{Variable: inputs}}, Weight: 1}
	for r := range int(math.Pow(terms, float64(inputs))) {
		sum := 0
		for d, rest := inputs-1, r; d >= 0; d, rest = d-1, rest/terms {
			rule.If.Clauses[d], sum = fuzzy.Clause{Variable: d, Term: rest % terms}, sum+rest%terms
		}
		rule.Then[0].Term = sum / inputs
		base.Blocks[0].Add(rule)
	}
	return base
}

// logicSpecimen has about six conditions that count in each rule, as a trained network does.
func logicSpecimen(name string, inputs, rules, classes int) specimen {
	const labels, conditions = 5, 6
	return specimen{name, fmt.Sprintf("%d inputs, %d rules, %d classes", inputs, rules, classes), func(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
		l := &fuzzy.Logic{Labels: make([][]fuzzy.Label, inputs), Complement: true, Norms: fuzzy.Product}
		for d := range l.Labels {
			for i, set := range fuzzy.EvenTriangles(-1.6, 1.6, labels) {
				l.Labels[d] = append(l.Labels[d], fuzzy.Label{Name: fuzzy.LabelNames(labels)[i], Set: set})
			}
		}
		and, or := fuzzy.LogicLayer{And: true, Inputs: l.GradeCount(), Neurons: rules}, fuzzy.LogicLayer{Inputs: rules, Neurons: classes}
		for range and.Inputs * rules {
			if and.Weights = append(and.Weights, 1); r.IntN(and.Inputs) < conditions {
				and.Weights[len(and.Weights)-1] = float64(r.Float32() / 2)
			}
		}
		or.Weights = make([]float64, rules*classes)
		for h := range rules {
			or.Weights[h*classes+h%classes] = float64(0.5 + r.Float32()/2)
		}
		l.Layers = []fuzzy.LogicLayer{and, or}
		return classifierSchema(inputs, classes), l
	}}
}

func relationSpecimen(name string, side int) specimen {
	return specimen{name, fmt.Sprintf("%d x %[1]d, uniform", side), func(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
		relation := &fuzzy.Relation{Rows: side, Cols: side, Matrix: make([]float32, side*side)}
		for i := range relation.Matrix {
			relation.Matrix[i] = r.Float32()
		}
		return fuzzy.Schema{Inputs: fuzzy.GradeColumns(numbered("x", side)...), Outputs: fuzzy.GradeColumns(numbered("y", side)...)}, relation
	}}
}

func randomPerceptron(r *rand.Rand, sizes ...int) (p fuzzy.Perceptron) {
	for i, size := range sizes[1:] {
		p = append(p, fuzzy.DenseLayer{Weights: trainedNumbers(r, sizes[i]*size, 2/math.Sqrt(float64(sizes[i]))), Biases: trainedNumbers(r, size, 1)})
	}
	return p
}

func membershipSpecimen(name string, inputs, hidden, classes int) specimen {
	return specimen{name, fmt.Sprintf("%d-%d-%d", inputs, hidden, classes), func(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
		return classifierSchema(inputs, classes), &fuzzy.Membership{Layers: randomPerceptron(r, inputs, hidden, classes)}
	}}
}

func ruleNetSpecimen(name string, inputs, points, hidden int) specimen {
	return specimen{name, fmt.Sprintf("7^%d rules, %d-%d-%d", inputs, inputs*points, hidden, points), func(r *rand.Rand) (fuzzy.Schema, fuzzy.System) {
		net := &fuzzy.RuleNet{Rules: sevenTermRules(inputs, false), Points: make([][]float64, inputs+1), LeastFiring: 0.1}
		stage := fuzzy.Stage{Outputs: []int{inputs}, Network: randomPerceptron(r, inputs*points, hidden, points)}
		for v := range net.Points {
			for i := range points {
				net.Points[v] = append(net.Points[v], float64(i)/float64(points-1))
			}
			if v < inputs {
				stage.Inputs = append(stage.Inputs, v)
			}
		}
		net.Stages = []fuzzy.Stage{stage}
		return net.Rules.Schema(), net
	}}
}
