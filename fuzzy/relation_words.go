package fuzzy

import (
	"fmt"
	"io"
	"iter"
	"text/tabwriter"
)

// describe reads each entry above 0 as a rule, with the entry as its confidence.
func (r *Relation) describe(schema Schema) iter.Seq[Rule] {
	return func(yield func(Rule) bool) {
		number := 0
		for at, entry := range r.Matrix {
			if entry == 0 {
				continue
			}
			number++
			input, output := schema.Inputs[at/r.Cols].Name, schema.Outputs[at%r.Cols].Name
			if !yield(Rule{
				Number: number, Confidence: asTyped(float64(entry)),
				Conditions:  []Condition{{Input: input, Set: Triangle(0, 1, 1), text: Printable(input)}},
				Conclusions: []Conclusion{{Output: output, text: Printable(output)}},
			}) {
				return
			}
		}
	}
}

// writeRules prints the matrix or, if it would not fit a terminal, its corner and a summary.
func (r *Relation) writeRules(out io.Writer, schema Schema) {
	const mostRows, mostCols, corner = 64, 16, 8
	rows, cols := r.Rows, r.Cols
	if rows > mostRows || cols > mostCols {
		rows, cols = min(rows, corner), min(cols, corner)
	}
	fmt.Fprintf(out, "A %s relation, with a row for each input (%d) and a column for each output (%d)\n\n", r.Norms, r.Rows, r.Cols)
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, output := range schema.Outputs[:cols] {
		fmt.Fprint(table, "\t", Printable(output.Name))
	}
	for i, input := range schema.Inputs[:rows] {
		fmt.Fprint(table, "\n", Printable(input.Name))
		for _, entry := range r.Matrix[i*r.Cols:][:cols] {
			fmt.Fprintf(table, "\t%.4g", entry)
		}
	}
	fmt.Fprintln(table)
	table.Flush()
	if rows*cols == len(r.Matrix) {
		return
	}
	var zeros, ones, sum float64
	for _, entry := range r.Matrix {
		switch sum += float64(entry); entry {
		case 0:
			zeros++
		case 1:
			ones++
		}
	}
	size := float64(len(r.Matrix))
	fmt.Fprintf(out, "\nThis is its corner; 'fuzzy matrix' writes it all. The mean entry is %.4g; %.1f%% are 0, and %.1f%% are 1.\n", sum/size, 100*zeros/size, 100*ones/size)
}

// Winner is the input that decides one output of a relation. Of equals it is the first.
type Winner struct {
	// Input is "" if the output is 0, which no input decides.
	Output, Input string
	// Value is the output: the input's Grade, passed through the matrix's Entry.
	Value, Grade, Entry float64

	text string
}

// String is the winner in words.
func (w Winner) String() string { return w.text }

func (r *Relation) reason(schema Schema, features []float64, _ int, into *Explanation) {
	best, winners := make([]int32, r.Cols), make([]int, r.Cols)
	for i, feature := range features {
		for j, entry := range r.Matrix[i*r.Cols:][:r.Cols] {
			if link := r.link(float32(feature), entry); link > best[j] {
				best[j], winners[j] = link, i
			}
		}
	}
	for j, i := range winners {
		w := Winner{Output: schema.Outputs[j].Name, Value: into.Prediction[j]}
		w.text = Printable(w.Output) + " = " + FormatNumber(w.Value)
		if w.Value > 0 {
			w.Input, w.Grade, w.Entry = schema.Inputs[i].Name, asTyped(features[i]), asTyped(float64(r.Matrix[i*r.Cols+j]))
			form := ", from %s: the lesser of its grade %s and the entry %s"
			if r.Norms == MaxProduct {
				form = ", from %s: its grade %s times the entry %s"
			}
			w.text += fmt.Sprintf(form, Printable(w.Input), FormatNumber(w.Grade), FormatNumber(w.Entry))
		}
		into.Winners = append(into.Winners, w)
	}
}
