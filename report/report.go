// Package report draws a model: as one self-contained HTML page, or one plot at a time as SVG or PNG.
//
// [New] takes a model of any kind and, if there is one, a table of rows. The page shows the response
// over the two inputs that matter most, predictions against targets, the rules ranked by how much of
// the rows each carries, the fuzzy sets over the rows' histograms, where no rule fires, the learning
// curve, and a relation's matrix: whichever of these the model and the table have. Without a table,
// made-up rows stand in for it.
//
// A large model is run on fewer rows and a coarser grid, and the page says how many. The same model
// and table always give the same bytes. The page has no scripts and uses no network.
package report

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Report is a model and what some rows show of it. It serves one goroutine.
type Report struct {
	// Notes count what was missing, unseen or skipped in the table.
	Notes []string

	title  string
	model  *fuzzy.Model
	schema fuzzy.Schema
	survey *fuzzy.Survey
	// data is nil without a table, which source names.
	data   *datasets.Raw
	source string
	// rows are those that the model is run on: the data, a sample of it, or made-up ones.
	rows, targets, predictions []float64
	statuses                   []fuzzy.Status
	score                      *fuzzy.Score // nil without targets

	usage      func() fuzzy.Usage
	influences func() []float64
	figures    []figure
}

// figure is a plot that is drawn when it is wanted.
type figure struct {
	// name is the topic and, if the topic has several, a colon and the column's name.
	topic, name string
	column      int // for the topic of sets
	draw        func() *drawing
}

// New prepares a report under the title. The table may be nil, and need not have the targets.
func New(title string, model *fuzzy.Model, table *datasets.Table) (*Report, error) {
	r := &Report{title: title, model: model, schema: model.Schema(), survey: model.Survey()}
	if table == nil {
		r.rows = r.madeUpRows(r.affordable(mostMadeUpRows), bellShaped)
		r.addIndicated(r.rows)
	} else if err := r.read(table); err != nil {
		return nil, err
	}
	r.usage = sync.OnceValue(func() fuzzy.Usage { return r.rank(mostRules) })
	r.influences = sync.OnceValue(r.measureInfluences)
	if r.survey.Relation != nil { // whose columns are grades, and may be thousands
		r.figures = slices.Concat(r.relationFigures(), r.learningFigures())
	} else {
		r.figures = slices.Concat(r.outputFigures("surface", r.drawSurface), r.fitFigures(), r.coverageFigures(), r.learningFigures(), r.setFigures())
	}
	return r, nil
}

// Plots names the plots that the report can draw, such as "surface" and "sets:temperature".
func (r *Report) Plots() []string {
	names := make([]string, len(r.figures))
	for i, f := range r.figures {
		names[i] = f.name
	}
	return names
}

// ErrChoice is wrapped by the error for a plot or a format that the report does not have.
var ErrChoice = errors.New("choose")

// WritePlot writes one of Plots in the format "svg" or "png". A name without its column, such as
// "sets", means the first of those.
func (r *Report) WritePlot(w io.Writer, name, format string) error {
	at := slices.IndexFunc(r.figures, func(f figure) bool { return f.name == name || f.topic == name })
	if at < 0 {
		return fmt.Errorf("this report has no plot %q%s; %w from %s", name, whyMissing[name], ErrChoice, fewOf(r.Plots()))
	}
	write, ok := plotWriters[format]
	if !ok {
		return fmt.Errorf("a plot cannot be written as %q; %w svg or png", format, ErrChoice)
	}
	return write(w, r.figures[at].draw(), true)
}

var whyMissing = map[string]string{
	"fit":       ", which needs a regression and rows with targets",
	"confusion": ", which needs a classifier and rows with targets",
	"learning":  ", as the model's file holds no learning curve",
}

// Save writes a file atomically: the page if path ends in .html and plot is "", or that plot if
// path ends in .svg or .png.
func (r *Report) Save(path, plot string) error {
	var file bytes.Buffer
	var err error
	switch format := strings.TrimPrefix(strings.ToLower(filepath.Ext(path)), "."); {
	case plot != "":
		err = r.WritePlot(&file, plot, format)
	case format == "html" || format == "htm":
		err = r.WriteHTML(&file)
	case plotWriters[format] != nil:
		err = fmt.Errorf("%s can hold one plot; %w it with --plot, from %s", path, ErrChoice, fewOf(r.Plots()))
	default:
		err = fmt.Errorf("cannot write a report to %s; %w a name that ends in .html or, for one plot, .svg or .png", path, ErrChoice)
	}
	if err != nil {
		return err
	}
	return fuzzy.WriteFile(path, file.Bytes())
}

// outputFigures makes a figure of the topic for each output.
func (r *Report) outputFigures(topic string, draw func(output int) *drawing) []figure {
	figures := make([]figure, len(r.schema.Outputs))
	for k, output := range r.schema.Outputs {
		if figures[k] = (figure{topic: topic, name: topic, draw: func() *drawing { return draw(k) }}); len(figures) > 1 {
			figures[k].name += ":" + output.Name
		}
	}
	return figures
}

func single(topic string, draw func() *drawing) []figure {
	return []figure{{topic: topic, name: topic, draw: draw}}
}
