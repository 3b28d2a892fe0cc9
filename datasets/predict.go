package datasets

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// Predict reads a table as Read does, and writes CSV with a header and a line for each of its rows:
// the columns named by keep, then the outputs or, for a classifier, the class and the probability
// of each class. A network that was trained on rules adds each output's label and set. It streams,
// in constant memory, so an error may follow some lines of results.
// Where no rule fired the cells are empty. The notes count such rows, and what was filled or out of range.
func Predict(w io.Writer, model *fuzzy.Model, r io.Reader, name string, keep []string) (notes []string, err error) {
	s, err := newScanner(r, name, namesOf(model.Schema().Inputs))
	if err != nil {
		return nil, err
	}
	return s.predict(w, model, keep)
}

// PredictFiles is Predict for the rows of several files, named as for ReadFiles.
func PredictFiles(w io.Writer, model *fuzzy.Model, patterns, keep []string) (notes []string, err error) {
	s, err := scanFiles(patterns, namesOf(model.Schema().Inputs))
	if err != nil {
		return nil, err
	}
	return s.predict(w, model, keep)
}

// mostResults is how many numbers are predicted at once, so that many classes take little memory.
const mostResults = 1 << 17

func (s *scanner) predict(w io.Writer, model *fuzzy.Model, keep []string) (notes []string, err error) {
	defer s.close()
	schema, name := model.Schema(), s.file
	columns := s.emptyTable()
	inputs, err := columns.match(schema)
	if err != nil {
		return nil, err
	}
	kept, err := columns.selectColumns("--keep", keep)
	if err != nil {
		return nil, err
	}
	var keptAt []int
	for _, c := range kept {
		keptAt = append(keptAt, slices.Index(columns.columns, c))
	}
	p := predictions{model: model.InOrder(), out: w, header: predictionHeader(schema, columnNames(kept), answerNames(model)...)}
	// Chunks are predicted side by side, unless a row depends on the last or the results are bulky.
	apart, width := p.model == model && !holdsPrevious(model), len(p.header)
	if err := s.run(keptAt, func(t *task) {
		if apart && t.rows*width <= mostResults {
			t.results = &predictions{model: model}
			t.results.out = &t.results.text
			t.err = t.results.write(t.chunk)
		}
	}, p.take); err != nil {
		return nil, err
	}
	if blank := p.lastLine - p.firstLine + 1 - p.rows; len(s.names) == 1 && s.file == s.current.file && p.rows > 0 && blank > 0 {
		// With one column, a blank line may have been meant as a row.
		notes = append(notes, fmt.Sprintf("%s: skipped %s; write NA for a missing value", name, english.Plural(blank, "blank line", "")))
	}
	return slices.Concat(s.remarks(), notes, positionNote(name, inputs), p.gaps.notes(name), p.notes(name, model, "they are left empty, unless --fallback gives a value")), nil
}

func holdsPrevious(model *fuzzy.Model) bool {
	base, ok := model.System().(*fuzzy.RuleBase)
	return ok && slices.ContainsFunc(base.Outputs, func(v fuzzy.OutputVariable) bool { return v.HoldPrevious })
}

// predictionHeader names the results after the outputs. A kept column of such a name, like the
// true target, gives way, so that every name means one column.
func predictionHeader(schema fuzzy.Schema, kept []string, more ...string) []string {
	results := append(schema.PredictionNames(), more...)
	if schema.Classifies() {
		results = slices.Insert(results, 0, schema.Outputs[0].Name)
	}
	header := slices.Concat(kept, results)
	for i := range kept {
		for slices.Contains(header[i+1:], header[i]) || slices.Contains(header[:i], header[i]) {
			header[i] += "_given"
		}
	}
	return inertAll(header)
}

func inertAll(names []string) []string {
	for i, name := range names {
		names[i] = inert(name)
	}
	return names
}

// predictions writes the results for one chunk after another, and keeps count.
type predictions struct {
	model  *fuzzy.Model
	out    io.Writer
	header []string // until it is written
	gaps   gaps
	tally
	firstLine, lastLine int          // of the rows
	text                bytes.Buffer // where the results of one chunk wait for their turn
}

// take writes a chunk's results, which may be ready.
func (p *predictions) take(next *task) error {
	ready := next.results
	if ready == nil {
		return p.write(next.chunk)
	}
	p.gaps.merge(ready.gaps)
	p.merge(ready.tally)
	p.firstLine, p.lastLine = cmp.Or(p.firstLine, ready.firstLine), cmp.Or(ready.lastLine, p.lastLine)
	if err := writeHeader(p.out, &p.header); err != nil {
		return err
	}
	_, err := ready.text.WriteTo(p.out)
	return err
}

func (t *Table) everyRow() []int {
	rows := make([]int, t.rows)
	for r := range rows {
		rows[r] = r
	}
	return rows
}

func (p *predictions) write(next chunk) error {
	next.takesWords = p.model.TakesSets()
	inputs, err := next.match(p.model.Schema())
	if err != nil {
		return err
	}
	setsOf, err := next.readWords(p.model, inputs)
	if err != nil {
		return err
	}
	rows := next.everyRow()
	p.gaps.count(inputs, rows)
	if next.rows > 0 {
		p.firstLine, p.lastLine = cmp.Or(p.firstLine, next.line(0)), next.line(next.rows-1)
	}
	if answerNames(p.model) != nil {
		return p.writeAnswers(next, inputs, setsOf)
	}
	for some := range slices.Chunk(rows, max(mostResults/p.model.Schema().Width(), 1)) {
		if err := p.writeRows(next, inputs, some, setsOf); err != nil {
			return err
		}
	}
	return writeHeader(p.out, &p.header)
}

// writeRows writes the results of consecutive rows of a chunk.
func (p *predictions) writeRows(next chunk, inputs fields, rows []int, setsOf func(row int) []fuzzy.SampledSet) error {
	given := setsOf
	if setsOf != nil {
		given = func(i int) []fuzzy.SampledSet { return setsOf(rows[i]) }
	}
	values, statuses, err := p.model.PredictBatchGiven(inputs.gather(rows), given)
	if err != nil {
		return next.locate(err, rows)
	}
	for _, status := range statuses {
		p.add(status)
	}
	if err := writeHeader(p.out, &p.header); err != nil {
		return err
	}
	width := p.model.Schema().Width()
	run := rowsPerRun(len(inputs) + width)
	return writeInOrder(p.out, (len(rows)+run-1)/run, func(i int, text *bytes.Buffer) error {
		return p.format(text, next, values[i*run*width:], rows[i*run:min((i+1)*run, len(rows))])
	})
}

// writeHeader writes a header that is not nil, and makes it nil.
func writeHeader(w io.Writer, header *[]string) error {
	names := *header
	if *header = nil; names == nil {
		return nil
	}
	return csv.NewWriter(w).WriteAll([][]string{names})
}

// writeInOrder formats the parts of a text on every core, and writes them in order.
func writeInOrder(w io.Writer, parts int, format func(part int, text *bytes.Buffer) error) error {
	texts := make([]bytes.Buffer, parts)
	err := parallel.Try(parts, func(i int) error { return format(i, &texts[i]) })
	out := bufio.NewWriter(w)
	for i := 0; err == nil && i < parts; i++ {
		_, err = texts[i].WriteTo(out)
	}
	return cmp.Or(err, out.Flush())
}

func (p *predictions) format(w *bytes.Buffer, from chunk, values []float64, rows []int) error {
	schema := p.model.Schema()
	width := schema.Width()
	out := csv.NewWriter(w)
	var record []string
	for i, r := range rows {
		record = from.keptCells(record[:0], r)
		prediction := values[i*width:][:width]
		if schema.Classifies() {
			record = append(record, inert(schema.Class(prediction)))
		}
		for _, value := range prediction {
			record = append(record, numberCell(value))
		}
		if len(record) == 1 && record[0] == "" { // encoding/csv would write a blank line, which is not a row
			out.Flush()
			w.WriteString(`""`)
		}
		if err := out.Write(record); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

// keptCells appends the cells of a row that are copied to the results.
func (c chunk) keptCells(record []string, row int) []string {
	kept := len(c.kept) / c.rows
	for _, cell := range c.kept[row*kept:][:kept] {
		record = append(record, inert(cell))
	}
	return record
}

// numberCell is empty for a value that is missing.
func numberCell(value float64) string {
	if !isPresent(value) {
		return ""
	}
	return fuzzy.FormatNumber(value)
}

// inert puts an apostrophe before text that a spreadsheet would run as a formula.
func inert(text string) string {
	if len(text) < 2 || !strings.ContainsRune("=+-@\t\r", rune(text[0])) {
		return text
	}
	if _, number := fuzzy.ParseNumber(text); number {
		return text
	}
	return "'" + text
}
