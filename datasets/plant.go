package datasets

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Plant is a simulated process, with a teacher that can control it.
type Plant struct {
	// Teacher is a FAM bank with one output.
	Teacher *fuzzy.RuleBase
	// visit takes a controller through the states that a log should hold.
	visit func(controller, *rand.Rand)
	// starts are the states that trials begin in, and try runs one.
	starts [][]float64
	try    func(c controller, start []float64) Trial
}

// controller gives the action for the teacher's inputs, or false if it has none.
type controller func(inputs ...float64) (float64, bool)

// Trial is one run of a plant in closed loop.
type Trial struct {
	Succeeded bool
	// Steps is how long it took to succeed or to fail, and State is where the plant ended.
	Steps int
	State []float64
	// Story says in a sentence where it began and what happened.
	Story string
}

// Log returns the teacher's inputs and its action in many states, in a random order.
func (p *Plant) Log(seed uint64) *Table {
	teacher, err := p.Teacher.Evaluator()
	if err != nil {
		panic("datasets: the teacher is damaged: " + err.Error())
	}
	var rows [][]float64
	random := rand.New(rand.NewPCG(seed, 0))
	p.visit(func(inputs ...float64) (float64, bool) {
		var action [1]float64
		fired := teacher.Evaluate(inputs, action[:])
		if fired {
			rows = append(rows, slices.Concat(inputs, action[:]))
		}
		return action[0], fired
	}, random)
	random.Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	names, columns := make([]string, len(rows[0])), make([][]float64, len(rows[0]))
	for i := range names {
		names[i] = p.Teacher.Variable(i).Name
		for _, row := range rows {
			columns[i] = append(columns[i], row[i])
		}
	}
	return numericTable(p.Teacher.Name, names, columns)
}

// Run puts a model in the teacher's place, from each of the plant's starts. The model may use any
// of the teacher's inputs, by name. A trial fails if no rule fires.
func (p *Plant) Run(model *fuzzy.Model) ([]Trial, error) {
	schema, action := model.Schema(), p.Teacher.Outputs[0].Name
	if len(schema.Outputs) != 1 || schema.Outputs[0].Name != action || schema.Classifies() {
		return nil, fmt.Errorf("the %s needs a model whose one output is the number %q", p.Teacher.Name, action)
	}
	places := make([]int, len(schema.Inputs))
	for i, column := range schema.Inputs {
		if places[i] = slices.IndexFunc(p.Teacher.Inputs, func(v fuzzy.Variable) bool { return v.Name == column.Name }); places[i] < 0 {
			return nil, fmt.Errorf("the %s has no input %q", p.Teacher.Name, column.Name)
		}
	}
	row, prediction := make([]float64, len(places)), make([]float64, 1)
	control := func(inputs ...float64) (float64, bool) {
		for i, place := range places {
			row[i] = inputs[place]
		}
		_, err := model.Predict(row, prediction)
		limits := &p.Teacher.Outputs[0]
		return min(max(prediction[0], limits.Min), limits.Max), err == nil
	}
	var trials []Trial
	for _, start := range p.starts {
		trials = append(trials, p.try(control, start))
	}
	return trials, nil
}

func silence(from string, step int, state ...float64) Trial {
	return Trial{Steps: step, State: state, Story: fmt.Sprintf("%s, no rule fired after %d steps, in the state %.3g.", from, step, state)}
}

// anywhere visits so many states, drawn evenly from the ranges of some inputs.
func anywhere(inputs []fuzzy.Variable, states int) func(controller, *rand.Rand) {
	return func(control controller, random *rand.Rand) {
		state := make([]float64, len(inputs))
		for range states {
			for d, v := range inputs {
				state[d] = v.Min + (v.Max-v.Min)*random.Float64()
			}
			control(state...)
		}
	}
}

// fullBank is a FAM bank with a rule for every combination of terms.
func fullBank(name string, inputs []fuzzy.Variable, output fuzzy.Variable, points int, conclude func(terms []int) int) *fuzzy.RuleBase {
	block := fuzzy.RuleBlock{And: fuzzy.AndMin, Implication: fuzzy.AndMin, WeighSets: true}
	var fill func(terms []int, conditions []fuzzy.Clause)
	fill = func(terms []int, conditions []fuzzy.Clause) {
		d := len(terms)
		if d == len(inputs) {
			block.Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: conditions}, Then: []fuzzy.Clause{{Variable: d, Term: conclude(terms)}}, Weight: 1})
			return
		}
		for term := range inputs[d].Terms {
			fill(append(terms, term), append(conditions, fuzzy.Clause{Variable: d, Term: term}))
		}
	}
	fill(nil, nil)
	return &fuzzy.RuleBase{
		Name: name, Inputs: inputs, Blocks: []fuzzy.RuleBlock{block},
		Outputs: []fuzzy.OutputVariable{{Variable: output, Aggregation: fuzzy.OrSum, Defuzzifier: fuzzy.ByCentroid, Resolution: points}},
	}
}

// corners makes a triangle of three numbers, or a trapezoid of four.
func corners(name string, at ...float64) fuzzy.Term {
	if len(at) == 3 {
		return fuzzy.Term{Name: name, Shape: fuzzy.ShapeTriangle, Parameters: at}
	}
	return fuzzy.Term{Name: name, Shape: fuzzy.ShapeTrapezoid, Parameters: at}
}
