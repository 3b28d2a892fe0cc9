package datasets

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/csv"
	"fmt"
	"io"
	"runtime"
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
	s, err := newScanner(r, name, Dialect{}.hintsFor(model))
	if err != nil {
		return nil, err
	}
	return s.predict(w, model, PredictOptions{Keep: keep})
}

// PredictFiles is Predict for the rows of several files, named as for ReadFiles.
func PredictFiles(w io.Writer, model *fuzzy.Model, patterns, keep []string) (notes []string, err error) {
	return Dialect{}.PredictFiles(w, model, patterns, PredictOptions{Keep: keep})
}

// PredictOptions choose the columns that go with the predictions.
type PredictOptions struct {
	// Keep names the columns to copy in front, exactly or by globs.
	Keep []string
	// Status adds a last column with each row's fuzzy.Status.
	Status bool
}

// PredictFiles is the function of that name, for files in the dialect.
func (d Dialect) PredictFiles(w io.Writer, model *fuzzy.Model, patterns []string,
	options PredictOptions) (notes []string, err error) {
	s, err := scanFiles(patterns, d.hintsFor(model))
	if err != nil {
		return nil, err
	}
	return s.predict(w, model, options)
}

func (d Dialect) hintsFor(model *fuzzy.Model) hints { return hints{d, namesOf(model.Schema().Inputs)} }

// mostResults is how many numbers are predicted at once, so that many classes take little memory.
const mostResults = 1 << 17

func (s *scanner) predict(w io.Writer, model *fuzzy.Model, options PredictOptions) (notes []string, err error) {
	defer s.close()
	schema, name := model.Schema(), s.file
	columns := s.emptyTable()
	inputs, err := columns.match(schema)
	if err != nil {
		return nil, err
	}
	kept, err := columns.selectColumns("--keep", options.Keep)
	if err != nil {
		return nil, err
	}
	var keptAt []int
	for _, c := range kept {
		keptAt = append(keptAt, slices.Index(columns.columns, c))
	}
	header := predictionHeader(model, columnNames(kept), options.Status)
	p := predictions{model: model.InOrder(), width: len(header), withStatus: options.Status, out: w, header: header}
	// Chunks are predicted side by side, unless a row depends on the last or the results are bulky.
	if err := s.run(keptAt, func(t *task) {
		if !model.HoldsPrevious() && t.rows*len(header) <= mostResults {
			t.results = &predictions{model: model, width: len(header), withStatus: options.Status}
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

// predictionHeader names the results after the outputs. A kept column of such a name, like the
// true target, gives way, so that every name means one column.
func predictionHeader(model *fuzzy.Model, kept []string, withStatus bool) []string {
	schema := model.Schema()
	results := append(schema.PredictionNames(), answerNames(model)...)
	if schema.Classifies() {
		results = slices.Insert(results, 0, schema.Outputs[0].Name)
	}
	if withStatus {
		results = append(results, statusName(results))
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
	model      *fuzzy.Model
	width      int // of a line
	out        io.Writer
	header     []string // until it is written
	gaps       gaps
	withStatus bool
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
	for some := range slices.Chunk(rows, max(mostResults/p.width, 1)) {
		runs := [][]int{some}
		if !p.model.HoldsPrevious() {
			runs = slices.Collect(slices.Chunk(some, len(some)/(2*runtime.GOMAXPROCS(0))+1))
		}
		tallies := make([]tally, len(runs))
		if err := writeInOrder(p.out, &p.header, len(runs), func(i int, text *bytes.Buffer) (err error) {
			tallies[i], err = p.predictRun(text, next, inputs, runs[i], setsOf)
			return err
		}); err != nil {
			return err
		}
		for _, counts := range tallies {
			p.merge(counts)
		}
	}
	return writeHeader(p.out, &p.header)
}

// predictRun writes the lines for some rows of a chunk.
func (p *predictions) predictRun(text *bytes.Buffer, from chunk, inputs fields, rows []int,
	setsOf func(row int) []fuzzy.SampledSet) (_ tally, err error) {
	schema, out := p.model.Schema(), csv.NewWriter(text)
	found := &results{row: make([]float64, len(inputs)), prediction: make([]float64, schema.Width())}
	appendResults := found.appendPrediction
	if _, ok := p.model.System().(*fuzzy.RuleNet); ok {
		appendResults = found.appendAnswers
	}
	var record []string
	var status fuzzy.Status
	for i, r := range rows {
		given := p.model
		if setsOf != nil {
			if sets := setsOf(r); sets != nil {
				given, err = p.model.Given(sets)
			}
		}
		inputs.read(r, found.row)
		if err == nil {
			record, status, err = appendResults(from.keptCells(record[:0], r), given)
		}
		if err != nil {
			return tally{}, from.locate(&fuzzy.RowError{Row: i, Err: err}, rows)
		}
		found.add(schema, r, found.row, found.prediction, status)
		if p.withStatus {
			record = append(record, status.String())
		}
		if len(record) == 1 && record[0] == "" { // encoding/csv would write a blank line, which is not a row
			out.Flush()
			text.WriteString(`""`)
		}
		err = out.Write(record)
	}
	out.Flush()
	found.locate(from.Table)
	return found.tally, out.Error()
}

// results are one goroutine's latest row and its prediction, and its counts.
type results struct {
	tally
	row, prediction []float64
}

// appendPrediction appends the cells of the row's results.
func (r *results) appendPrediction(record []string, model *fuzzy.Model) ([]string, fuzzy.Status, error) {
	status, err := model.Predict(r.row, r.prediction)
	if err != nil && status != fuzzy.NoRuleFired {
		return nil, status, err
	}
	if schema := model.Schema(); schema.Classifies() {
		record = append(record, inert(schema.Class(r.prediction)))
	}
	for _, value := range r.prediction {
		record = append(record, numberCell(value))
	}
	return record, status, nil
}

// writeHeader writes a header that is not nil, and makes it nil.
func writeHeader(w io.Writer, header *[]string) error {
	names := *header
	if *header = nil; names == nil {
		return nil
	}
	return csv.NewWriter(w).WriteAll([][]string{names})
}

// writeInOrder formats the parts of a text on every core, and writes them in order, after any header.
func writeInOrder(w io.Writer, header *[]string, parts int, format func(part int, text *bytes.Buffer) error) error {
	texts := make([]bytes.Buffer, parts)
	err := parallel.Try(parts, func(i int) error { return format(i, &texts[i]) })
	if err == nil {
		err = writeHeader(w, header)
	}
	out := bufio.NewWriter(w)
	for i := 0; err == nil && i < parts; i++ {
		_, err = texts[i].WriteTo(out)
	}
	return cmp.Or(err, out.Flush())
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
	bare := strings.Trim(text, " ")
	if len(bare) < 2 || !strings.ContainsRune("=+-@\t\r", rune(bare[0])) {
		return text
	}
	if _, number := fuzzy.ParseNumber(withPoint(bare)); number {
		return text
	}
	return "'" + text
}
