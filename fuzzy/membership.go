package fuzzy

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"slices"
	"sync"
	"text/tabwriter"
)

func (m *Membership) check(schema Schema) error {
	for _, output := range schema.Outputs {
		if !output.IsText() && !output.Grade {
			return fmt.Errorf("column %q: the outputs of a membership network are classes or grades", output.Name)
		}
	}
	return m.Layers.check(schema.Features(), schema.Width())
}

// along gives each output's grades at values of one input, with the others as in the typical row.
func (m *Membership) along(schema Schema, input int, values []float64) [][]float64 {
	row := converted(schema.Inputs, func(c Column) float64 { return c.Fill })
	features, grades, curves := make([]float64, schema.Features()), make([]float64, schema.Width()), make([][]float64, schema.Width())
	for _, row[input] = range values {
		schema.EncodeInputs(row, features)
		m.Infer(features, grades)
		for k, grade := range grades {
			curves[k] = append(curves[k], grade)
		}
	}
	return curves
}

// sweep gives so many raw values across a column's range, or its first categories.
func (c *Column) sweep(count int) []float64 {
	v := feature{Column: *c}.variable()
	if c.IsText() {
		count = min(count, len(c.Categories))
		v.Min, v.Max = 0, float64(count-1)
	}
	values := make([]float64, count)
	for i := range values {
		values[i] = evenPoint(v.Min, v.Max, i, count)
	}
	return values
}

// writeRules prints the membership functions along each input.
func (m *Membership) writeRules(out io.Writer, schema Schema) {
	fmt.Fprintf(out, "A membership network, %s. It holds fuzzy sets, not rules.\n", m.Layers.Shape())
	fmt.Fprintln(out, "Each table gives the grades along one input, with the others at their medians or commonest categories.")
	names := schema.PredictionNames()
	for i, input := range schema.Inputs {
		table, values := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), input.sweep(9)
		fmt.Fprint(table, "\n", Printable(input.Name))
		for _, value := range values {
			if input.IsText() {
				fmt.Fprint(table, "\t", input.spell(value))
			} else {
				fmt.Fprint(table, "\t", round(value, (slices.Max(values)-values[0])/500))
			}
		}
		for _, indicator := range input.Indicators {
			fmt.Fprint(table, "\t", input.Label(indicator))
			values = append(values, indicator.Example())
		}
		for k, grades := range m.along(schema, i, values) {
			fmt.Fprint(table, "\n  ", Printable(names[k]))
			for _, grade := range grades {
				fmt.Fprintf(table, "\t%.2f", grade)
			}
		}
		fmt.Fprintln(table)
		table.Flush()
	}
}

// lazyTerm is a set that is sampled when it is first used.
type lazyTerm func() *Term

// Grade is the membership of x.
func (t lazyTerm) Grade(x float64) float64 { return t().Grade(x) }
func (t lazyTerm) shape() *setJSON         { return hedgedTerm{term: t()}.shape() }

// survey has no rules, and gives each input the network's sets along it.
func (m *Membership) survey(model *Model) Survey {
	schema := model.Schema()
	return Survey{Cost: m.Layers.cost(), sets: func(column int) (sets []LabelledSet) {
		if column >= len(schema.Inputs) {
			return nil
		}
		terms := sync.OnceValue(func() []Term {
			values := schema.Inputs[column].sweep(101)
			return converted(m.along(schema, column, values), func(grades []float64) Term {
				return Term{Shape: ShapeDiscrete, Parameters: SampledSet{values, grades}.pairs()}
			})
		})
		for k, output := range featuresOf(schema.Outputs) {
			sets = append(sets, LabelledSet{cmp.Or(output.category, output.Name), lazyTerm(func() *Term { return &terms()[k] })})
		}
		return sets
	}}
}

// Influence is what one input does to a grade: how much lower it would be if the input had its
// median or its commonest category. It is negative if the input lowers the grade.
type Influence struct {
	Input  string  `json:"input"`
	Output string  `json:"output"`
	Change float64 `json:"change"`
}

// reason finds the inputs that do most to the highest grade.
func (m *Membership) reason(model *Model, features []float64, limit int, into *Explanation) {
	schema := model.Schema()
	best, grades := largest(into.Prediction), make([]float64, schema.Width())
	output, changed, at := schema.PredictionNames()[best], slices.Clone(features), 0
	into.writeResult = (*Explanation).writeInfluences
	for _, input := range schema.Inputs {
		input.encode(input.Fill, changed[at:])
		m.Infer(changed, grades)
		into.Influences = append(into.Influences, Influence{input.Name, output, into.Prediction[best] - grades[best]})
		at += copy(changed[at:], features[at:at+input.features()])
	}
	slices.SortStableFunc(into.Influences, func(a, b Influence) int { return cmp.Compare(math.Abs(b.Change), math.Abs(a.Change)) })
	into.Influences = into.Influences[:min(max(limit, 0), len(into.Influences))]
}

func (e *Explanation) writeInfluences(text io.Writer) {
	fmt.Fprintln(text)
	for i, influence := range e.Influences {
		if i == 0 {
			fmt.Fprintf(text, "What each input adds to the grade of %s, against its median or commonest category\n", Printable(influence.Output))
		}
		fmt.Fprintf(text, "  %+.3f  %s\n", influence.Change, Printable(influence.Input))
	}
	if e.schema.Classifies() {
		fmt.Fprintf(text, "\nGrades: %s", e.list(e.Prediction))
	}
	fmt.Fprintf(text, "\nResult: %s\n", e.outcome(e.Prediction))
}
