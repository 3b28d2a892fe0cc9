package fuzzy

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// rule reads an entry above 0 as a rule, with the entry as its confidence.
func (r *Relation) rule(schema Schema, number, at int) Rule {
	input, output := schema.Inputs[at/r.Cols].Name, schema.Outputs[at%r.Cols].Name
	return Rule{
		Number: number, Confidence: asTyped(float64(r.Matrix[at])),
		Conditions:  []Condition{{Input: input, Set: Triangle(0, 1, 1), text: Printable(input)}},
		Conclusions: []Conclusion{{Output: output, text: Printable(output)}},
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
	Output string `json:"output"`
	// Input is "" if the output is 0, which no input decides.
	Input string `json:"input,omitempty"`
	// Value is the output: the input's Grade, passed through the matrix's Entry.
	Value float64 `json:"value"`
	Grade float64 `json:"grade"`
	Entry float64 `json:"entry"`

	text string
}

// String is the winner in words.
func (w Winner) String() string { return w.text }

func (r *Relation) reason(m *Model, features []float64, _ int, into *Explanation) {
	into.writeResult = (*Explanation).writeWinners
	schema := m.Schema()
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

func (e *Explanation) writeWinners(text io.Writer) {
	fmt.Fprint(text, "\nOutputs\n")
	for _, winner := range e.Winners {
		fmt.Fprintf(text, "  %s\n", winner)
	}
}

// survey counts an entry as fired where it decides an output. Few do, so each gets its slot then.
func (r *Relation) survey(m *Model) Survey {
	schema := m.Schema()
	before := make([]int, r.Rows+1) // how many rules the earlier rows hold
	for i := range r.Rows {
		before[i+1] = before[i] + nonzero(r.Matrix[i*r.Cols:][:r.Cols])
	}
	survey := Survey{Rules: before[r.Rows], Cost: len(r.Matrix) / 4, Relation: r}
	var entries []int
	slots, outputs := map[int]int{}, make([]float64, r.Cols)
	survey.fire = func(features []float64, fired func(int, float64)) float64 {
		m.predictor.system.Infer(features, outputs)
		strongest, weakest := slices.Max(outputs), slices.Min(outputs)
		for i, feature := range features {
			grade := float32(feature)
			for j := 0; grade > 0 && float64(grade) >= weakest && j < r.Cols; j++ {
				at := i*r.Cols + j
				if outputs[j] == 0 || r.link(grade, r.Matrix[at]) != gradeBits(float32(outputs[j])) {
					continue
				}
				if _, known := slots[at]; !known {
					slots[at], entries = len(entries), append(entries, at)
				}
				fired(slots[at], outputs[j])
				outputs[j] = 0 // of equals, the first decides
			}
		}
		return strongest
	}
	survey.rule = func(slot int) Rule {
		at := entries[slot]
		return r.rule(schema, before[at/r.Cols]+nonzero(r.Matrix[at-at%r.Cols:at+1]), at)
	}
	survey.all = func(yield func(Rule) bool) {
		for number, at := 0, 0; at < len(r.Matrix); at++ {
			if r.Matrix[at] == 0 {
				continue
			}
			if number++; !yield(r.rule(schema, number, at)) {
				return
			}
		}
	}
	return survey
}
