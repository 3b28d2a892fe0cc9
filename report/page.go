package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

//go:embed page.html
var pageText string

// The most that the page shows. Its first rules are open, and the rest folded.
const (
	mostRules, openRules = 40, 8
	mostSetPlots         = 12
)

type page struct {
	Title, Kind, Task, Summary string
	Tiles                      []tile
	Results, Sets, Checks      []card
	Rules                      *ruleList
	SetsLead                   string
	Notes                      []string
	InputNotes, Treatments     []string
}

type tile struct{ Name, Value, Remark string }

// card holds a plot, or bars.
type card struct {
	Name, Title, Caption string
	SVG                  template.HTML
	Bars                 []bar
}

// bar is a share, drawn against the largest in its list.
type bar struct {
	Name, Share string
	Width       int // in hundredths
}

func newBar(name string, share, largest float64) bar {
	return bar{name, percent(share), int(math.Ceil(100 * share / max(largest, 1e-300)))}
}

// WriteHTML writes the whole report as one page.
func (r *Report) WriteHTML(w io.Writer) error {
	layout, err := template.New("page").Parse(pageText)
	if err != nil {
		return err
	}
	p := page{
		Title: fuzzy.Printable(r.title), Kind: r.model.Kind(), Summary: r.model.History().Summary,
		Task:  fmt.Sprintf("Gives %s from %s.", clipped(fewOf(namesOf(r.schema.Outputs)), 300), clipped(fewOf(namesOf(r.schema.Inputs)), 500)),
		Tiles: r.tiles(), Rules: r.ruleList(), Notes: slices.Clone(r.Notes),
	}
	p.InputNotes = r.schema.InputNotes()
	for _, treatment := range r.model.History().Treatments {
		p.Treatments = append(p.Treatments, fuzzy.Printable(treatment.Text))
	}
	var results []figure
	for _, topic := range []string{"relation", "surface", "fit", "confusion"} {
		figures := r.about(topic)
		if results = append(results, figures[:min(len(figures), mostOutputs)]...); len(figures) > mostOutputs {
			p.Notes = append(p.Notes, fmt.Sprintf("The page has the plot “%s” for %d of %s; --plot %[1]s:NAME draws any of them.", topic, mostOutputs, count(len(figures), "output")))
		}
	}
	var sets []figure
	sets, p.SetsLead = r.leadingSets()
	for into, figures := range map[*[]card][]figure{&p.Results: results, &p.Sets: sets, &p.Checks: r.about("coverage", "learning")} {
		if *into, err = cards(figures); err != nil {
			return err
		}
	}
	if len(p.Sets) > 1 && !slices.ContainsFunc(p.Sets, func(c card) bool { return c.Caption != p.Sets[0].Caption }) {
		p.SetsLead += " " + p.Sets[0].Caption // once is enough
		for i := range p.Sets {
			p.Sets[i].Caption = ""
		}
	}
	p.Checks = append(p.Checks, r.influenceCards()...)
	if last := len(p.Checks) - 1; len(p.Results)%2 == 1 && last >= 0 { // fill the row
		p.Results, p.Checks = append(p.Results, p.Checks[last]), p.Checks[:last]
	}
	return layout.Execute(w, p)
}

func (r *Report) about(topics ...string) []figure {
	return slices.DeleteFunc(slices.Clone(r.figures), func(f figure) bool { return !slices.Contains(topics, f.topic) })
}

func cards(figures []figure) (cards []card, err error) {
	for _, f := range figures {
		var svg strings.Builder
		d := f.draw()
		if err := writeSVG(&svg, d, false); err != nil {
			return nil, err
		}
		_, element, _ := strings.Cut(svg.String(), "<svg") // in which gonum has escaped the text
		cards = append(cards, card{fuzzy.Printable(f.name), d.title, d.caption, template.HTML("<svg" + element), nil})
	}
	return cards, nil
}

// leadingSets picks the plots of sets for the page: those of the inputs that matter most, and of
// the first outputs.
func (r *Report) leadingSets() (figures []figure, lead string) {
	all := r.about("sets")
	if figures = all; len(all) > mostSetPlots {
		inputs := len(r.schema.Inputs)
		order := r.mostInfluential(allOutputs)
		figures = slices.DeleteFunc(slices.Clone(all), func(f figure) bool { return f.column >= inputs+mostOutputs })
		slices.SortStableFunc(figures, func(a, b figure) int { return slices.Index(order, a.column) - slices.Index(order, b.column) })
		figures = figures[:min(len(figures), mostSetPlots)]
		lead = fmt.Sprintf(" These are the %d of %s that matter most; --plot sets:NAME draws any other.", len(figures), count(len(all), "column"))
	}
	subject := "The grade of each set"
	if r.survey.Rules == 0 && !r.schema.Inputs[0].Stated && len(r.schema.Inputs) > 1 { // a network's sets span all its inputs
		subject += " along one input, with the others at their medians or commonest categories"
	}
	if r.data != nil {
		subject += ", over the histogram of " + fuzzy.Printable(r.source)
	}
	const many = 8
	if r.model.Abridges() && r.schema.Features() > many {
		lead += " Broad sets still tell rules apart, as a rule fires by the product of " + count(r.schema.Features(), "grade") + "."
	}
	return figures, subject + "." + lead
}

func (r *Report) tiles() (tiles []tile) {
	if r.survey.Rules > 0 {
		tiles = append(tiles, tile{Name: "Rules", Value: grouped(r.survey.Rules)})
	}
	tiles = append(tiles, tile{Name: "Inputs", Value: grouped(len(r.schema.Inputs))})
	if outputs := len(r.schema.Outputs); outputs > 1 {
		tiles = append(tiles, tile{Name: "Outputs", Value: grouped(outputs)})
	}
	if r.data == nil {
		return tiles
	}
	rows := tile{"Rows", grouped(r.rowCount()), label(r.source)}
	if r.rowCount() < r.data.Len() {
		rows.Remark = "drawn from the " + grouped(r.data.Len()) + " of " + rows.Remark
	}
	tiles = append(tiles, rows)
	switch s := r.score; {
	case s == nil:
	case s.Classes != nil:
		tiles = append(tiles, tile{"Accuracy", percent(s.Accuracy), "commonest class: " + percent(s.Baseline.Accuracy)}, tile{Name: "AUC", Value: digits(s.AUC, 3)})
	case len(s.RMSE) == 1:
		tiles = append(tiles, tile{"RMSE", digits(s.RMSE[0], 4), "a constant guess: " + digits(s.Baseline.RMSE[0], 4)}, tile{Name: "R²", Value: digits(s.R2[0], 3)})
	case r.survey.Relation != nil:
		tiles = append(tiles, tile{"RMSE", digits(slices.Max(s.RMSE), 4), "of the worst output"})
	default:
		tiles = append(tiles, tile{"R²", digits(slices.Min(s.R2), 3), "of the worst output"})
	}
	return tiles
}
