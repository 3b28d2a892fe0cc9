package fuzzy

import (
	"cmp"
	"fmt"
	"io"
	"iter"
	"math"
	"slices"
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

func (m *Membership) stored() any               { return m }
func (m *Membership) restore(data []byte) error { return decodeStrictly(data, m) }

// describe yields nothing: the network holds sets, not rules.
func (*Membership) describe(Schema) iter.Seq[Rule] { return func(func(Rule) bool) {} }

// writeRules prints the membership functions along each input, through the typical row.
func (m *Membership) writeRules(out io.Writer, schema Schema) {
	fmt.Fprintf(out, "A membership network, %s. It holds fuzzy sets, not rules.\n", m.Layers.Shape())
	fmt.Fprintln(out, "Each table gives the grades along one input, with the others at their medians or commonest categories.")
	row, features := make([]float64, len(schema.Inputs)), make([]float64, schema.Features())
	for i, input := range schema.Inputs {
		row[i] = input.Fill
	}
	for i, input := range schema.Inputs {
		table, lines := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0), schema.PredictionNames()
		for k, name := range lines {
			lines[k] = "  " + Printable(name)
		}
		fmt.Fprint(table, "\n", Printable(input.Name))
		grades := make([]float64, len(lines))
		for value, text := range input.sweep() {
			row[i] = value
			schema.EncodeInputs(row, features)
			m.Infer(features, grades)
			fmt.Fprint(table, "\t", text)
			for k, grade := range grades {
				lines[k] += fmt.Sprintf("\t%.2f", grade)
			}
		}
		for _, line := range lines {
			fmt.Fprint(table, "\n", line)
		}
		fmt.Fprintln(table)
		table.Flush()
		row[i] = input.Fill
	}
}

// sweep yields raw values across a column's range, or its first categories, each with its text.
func (c *Column) sweep() iter.Seq2[float64, string] {
	const values = 9
	return func(yield func(float64, string) bool) {
		for i := range values {
			value := evenPoint(c.Min, c.Max, i, values)
			text := round(value, (c.Max-c.Min)/500)
			if c.IsText() && i < len(c.Categories) {
				value, text = float64(i), Printable(c.Categories[i])
			} else if c.IsText() {
				return
			}
			if !yield(value, text) {
				return
			}
		}
	}
}

// Influence is what one input does to a grade: how much lower it would be if the input had its
// median or its commonest category. It is negative if the input lowers the grade.
type Influence struct {
	Input, Output string
	Change        float64
}

// reason finds the inputs that do most to the highest grade.
func (m *Membership) reason(schema Schema, features []float64, limit int, into *Explanation) {
	best, grades := largest(into.Prediction), make([]float64, schema.Width())
	output, changed, at := schema.PredictionNames()[best], slices.Clone(features), 0
	into.Influences = []Influence{}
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
