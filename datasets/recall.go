package datasets

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Recall reads a table as Predict does, and runs each row back and forth through a relation until
// resonance. It writes CSV with the pair reached: the input columns, then the output columns. With
// trace it writes every pass as text instead. The notes count the rows that did not settle.
func Recall(w io.Writer, model *fuzzy.Model, r io.Reader, name string, trace bool) (notes []string, err error) {
	s, err := newScanner(r, name, Dialect{}.hintsFor(model))
	if err != nil {
		return nil, err
	}
	return s.recall(w, model, trace)
}

// RecallFiles is Recall for the rows of several files, named as for ReadFiles.
func RecallFiles(w io.Writer, model *fuzzy.Model, patterns []string, trace bool) (notes []string, err error) {
	return Dialect{}.RecallFiles(w, model, patterns, trace)
}

// RecallFiles is the function of that name, for files in the dialect.
func (d Dialect) RecallFiles(w io.Writer, model *fuzzy.Model, patterns []string,
	trace bool) (notes []string, err error) {
	s, err := scanFiles(patterns, d.hintsFor(model))
	if err != nil {
		return nil, err
	}
	return s.recall(w, model, trace)
}

func (s *scanner) recall(w io.Writer, model *fuzzy.Model, trace bool) (notes []string, err error) {
	defer s.close()
	recaller, err := model.Recaller()
	if err != nil {
		return nil, err
	}
	schema, name := model.Schema(), s.file
	inputs, err := s.emptyTable().match(schema)
	if err != nil {
		return nil, err
	}
	out := recollections{recaller: recaller, schema: schema, out: w, trace: trace}
	if !trace {
		out.header = inertAll(namesOf(slices.Concat(schema.Inputs, schema.Outputs)))
	}
	if err := s.each(nil, out.write); err != nil {
		return nil, err
	}
	if notes = append(s.remarks(), positionNote(name, inputs)...); out.unsettled > 0 {
		notes = append(notes, fmt.Sprintf("%s: %s of %d not settled, the first on line %d: max-product recall can fade towards 0, and stops after 100 rounds",
			name, english.Plural(out.unsettled, "row", ""), out.rows, out.firstUnsettled))
	}
	return notes, nil
}

// recollections writes the pairs for one chunk after another, and keeps count.
type recollections struct {
	recaller                        *fuzzy.Recaller
	schema                          fuzzy.Schema
	out                             io.Writer
	trace                           bool
	header                          []string // until it is written
	rows, unsettled, firstUnsettled int
}

func (c *recollections) write(next chunk) error {
	inputs, err := next.match(c.schema)
	if err != nil {
		return err
	}
	const mostRows = 64 // so that wide pairs and long traces stay small
	for rows := range slices.Chunk(next.everyRow(), max(mostRows, rowsPerRun(len(inputs)+len(c.schema.Outputs)))) {
		given := inputs.gather(rows)
		ends, err := c.recaller.RecallBatch(given, c.trace)
		if err != nil {
			return next.locate(err, rows)
		}
		for i, end := range ends {
			if c.rows++; end.Settled {
				continue
			}
			if c.unsettled++; c.unsettled == 1 {
				c.firstUnsettled = next.line(rows[i])
			}
		}
		if err := writeInOrder(c.out, &c.header, len(ends), func(i int, text *bytes.Buffer) error {
			if c.trace {
				writeTrace(text, next.line(rows[i]), given[i*len(inputs):][:len(inputs)], ends[i])
			} else {
				text.WriteString(joinNumbers(ends[i].Input, ",") + "," + joinNumbers(ends[i].Output, ",") + "\n")
			}
			return nil
		}); err != nil {
			return err
		}
	}
	return writeHeader(c.out, &c.header)
}

func writeTrace(text *bytes.Buffer, line int, given []float64, end fuzzy.Resonance) {
	fmt.Fprintf(text, "Line %d\n  input     %s\n", line, joinNumbers(given, " "))
	for pass, grades := range end.Trace {
		fmt.Fprintf(text, "  %-8s  %s\n", []string{"forward", "backward"}[pass%2], joinNumbers(grades, " "))
	}
	outcome := "resonance"
	if !end.Settled {
		outcome = "not settled"
	}
	fmt.Fprintf(text, "  %s after %s: (%s) and (%s)\n", outcome, english.Plural(len(end.Trace)/2, "round", ""), joinNumbers(end.Input, " "), joinNumbers(end.Output, " "))
}

func joinNumbers(numbers []float64, separator string) string {
	texts := make([]string, len(numbers))
	for i, number := range numbers {
		texts[i] = fuzzy.FormatNumber(number)
	}
	return strings.Join(texts, separator)
}

// WriteMatrix writes a relation as CSV: a line for each input, with its name and then its entry for
// each output.
func WriteMatrix(w io.Writer, model *fuzzy.Model) error {
	relation, err := model.Relation()
	if err != nil {
		return err
	}
	schema := model.Schema()
	out := csv.NewWriter(w)
	record := inertAll(append([]string{""}, namesOf(schema.Outputs)...))
	for i, input := range schema.Inputs {
		if err := out.Write(record); err != nil {
			return err
		}
		record[0] = inert(input.Name)
		for j, entry := range relation.Matrix[i*relation.Cols:][:relation.Cols] {
			record[1+j] = strconv.FormatFloat(float64(entry), 'g', -1, 32)
		}
	}
	return out.WriteAll([][]string{record})
}
