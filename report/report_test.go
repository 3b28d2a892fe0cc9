package report

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func pageOf(r *Report) string {
	var page strings.Builder
	if err := r.WriteHTML(&page); err != nil {
		panic(err)
	}
	return page.String()
}

func tableOf(text string) *datasets.Table {
	return must(datasets.Read(strings.NewReader(text), "rows.csv"))
}

func wantIn(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("found no %q in %.2000s", part, text[max(strings.Index(text, "<main>"), 0):])
		}
	}
}

// storedModels has one of each kind.
func storedModels() map[string]*fuzzy.Model {
	models := map[string]*fuzzy.Model{}
	for _, path := range must(filepath.Glob("../fuzzy/testdata/*.json")) {
		if !strings.Contains(path, "predictions") {
			models[filepath.Base(path)] = must(fuzzy.Load(path))
		}
	}
	return models
}

// withRows reports on made-up rows, whose targets are made up too.
func withRows(title string, model *fuzzy.Model, n int) *Report {
	bare := must(New(title, model, nil))
	schema, random := model.Schema(), newRandom()
	columns := slices.Concat(schema.Inputs, schema.Outputs)
	quote := func(cell string) string { return `"` + strings.ReplaceAll(cell, `"`, `""`) + `"` }
	var text strings.Builder
	for row := range n + 1 {
		cells := make([]string, len(columns))
		for i, c := range columns {
			switch {
			case row == 0:
				cells[i] = quote(c.Name)
			case c.IsText():
				cells[i] = quote(c.Categories[random.IntN(len(c.Categories))])
			default:
				cells[i] = digits(evenly(random, &c, bare.span(i)), 6)
			}
		}
		fmt.Fprintln(&text, strings.Join(cells, ","))
	}
	return must(New(title, model, tableOf(text.String())))
}

// svgText is the lettering of a plot, which must be well formed.
func svgText(t *testing.T, r *Report, plot string) (lettering []string) {
	t.Helper()
	var svg bytes.Buffer
	if err := r.WritePlot(&svg, plot, "svg"); err != nil {
		t.Fatal(err)
	}
	if strings.Contains(svg.String(), `NaN,`) || strings.Contains(svg.String(), `,NaN`) {
		t.Errorf("%s has a point that is NaN", plot)
	}
	for decoder := xml.NewDecoder(&svg); ; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return lettering
		} else if err != nil {
			t.Fatalf("%s: %v", plot, err)
		}
		if text, ok := token.(xml.CharData); ok && len(bytes.TrimSpace(text)) > 0 {
			lettering = append(lettering, string(text))
		}
	}
}

func TestEveryKindDrawsEveryPlotAndTheSamePageTwice(t *testing.T) {
	for name, model := range storedModels() {
		t.Run(name, func(t *testing.T) {
			r := withRows(name, model, 50)
			for _, plot := range r.Plots() {
				if len(svgText(t, r, plot)) < 5 {
					t.Errorf("%s lacks its lettering", plot)
				}
			}
			var picture bytes.Buffer
			if err := r.WritePlot(&picture, r.Plots()[0], "png"); err != nil || must(png.DecodeConfig(&picture)).Width != 1200 {
				t.Errorf("the PNG is not 1200 wide: %v", err)
			}
			if pageOf(r) != pageOf(withRows(name, model, 50)) {
				t.Error("the page differs from run to run")
			}
			wantIn(t, pageOf(must(New(name, model, nil))), "<svg", model.Kind())
		})
	}
}

// gapped has the rules "x is low" (up to 4) and "x is high" (from 6), and ignores z.
func gapped() *fuzzy.Model {
	terms := []fuzzy.Term{
		{Name: "low", Shape: fuzzy.ShapeTriangle, Parameters: []float64{0, 0, 4}},
		{Name: "high", Shape: fuzzy.ShapeTriangle, Parameters: []float64{6, 10, 10}},
	}
	variable := func(name string) fuzzy.Variable { return fuzzy.Variable{Name: name, Max: 10, Terms: terms} }
	base := &fuzzy.RuleBase{
		Inputs:  []fuzzy.Variable{variable("z"), variable("w"), variable("x")},
		Outputs: []fuzzy.OutputVariable{{Variable: variable("y"), Aggregation: fuzzy.OrMax, Defuzzifier: fuzzy.ByCentroid, Resolution: 21}},
		Blocks:  []fuzzy.RuleBlock{{Implication: fuzzy.AndMin}},
	}
	for term := range 2 {
		base.Blocks[0].Add(fuzzy.IfThen{If: fuzzy.Premise{Clauses: []fuzzy.Clause{{Variable: 2, Term: term}}}, Then: []fuzzy.Clause{{Variable: 3, Term: term}}, Weight: 1})
	}
	return must(fuzzy.New(base.Schema(), base))
}

func TestRulesAreRankedByTheRowsTheyCarry(t *testing.T) {
	r := must(New("gapped", gapped(), tableOf("x,w,z\n1,1,1\n7,1,1\n8,1,1\n9,1,1\n5,1,1\n")))
	if rules := r.ruleList().Open; rules[0].Name != "Rule 2" || rules[0].Share != "60.0%" || rules[1].Share != "20.0%" {
		t.Errorf("got %+v", rules)
	}
	wantIn(t, pageOf(r), "No rule fires on 1 of the 5 rows of rows.csv")
	if got, want := r.Plots(), []string{"surface", "coverage", "sets:z", "sets:w", "sets:x", "sets:y"}; !slices.Equal(got, want) {
		t.Errorf("without targets the plots are %q, want %q", got, want)
	}
}

func TestPlotsFindTheInputThatMattersAndTheGapAlongIt(t *testing.T) {
	r := must(New("gapped", gapped(), nil))
	if shares := r.influenceOn(0); !slices.Equal(shares, []float64{0, 0, 1}) {
		t.Errorf("the influences are %v", shares)
	}
	if g := r.findGaps(); math.Abs(float64(len(g.found))/float64(len(g.statuses))-0.2) > 0.02 {
		t.Errorf("%d of %d points are in the gap, want a fifth", len(g.found), len(g.statuses))
	}
	// x runs across, so the middle of the picture is in the gap, and its sides are not.
	for plot, want := range map[string][3]uint8{"coverage": {crimson.R, crimson.G, crimson.B}, "surface": {shadow.R, shadow.G, shadow.B}} {
		var file bytes.Buffer
		if err := r.WritePlot(&file, plot, "png"); err != nil {
			t.Fatal(err)
		}
		picture := must(png.Decode(&file))
		for x, inGap := range map[int]bool{300: false, 600: true, 900: false} {
			red, green, blue, _ := picture.At(x, 500).RGBA()
			if got := [3]uint8{uint8(red >> 8), uint8(green >> 8), uint8(blue >> 8)}; (got == want) != inGap {
				t.Errorf("%s has the colour %v at %d", plot, got, x)
			}
		}
	}
}

// classifier says its first class below 0, and its second above.
func classifier(input, output string, classes ...string) *fuzzy.Model {
	schema := fuzzy.Schema{Inputs: []fuzzy.Column{{Name: input, Scale: 1, Min: -2, Max: 2}}, Outputs: []fuzzy.Column{{Name: output, Categories: classes}}}
	sets := [][]fuzzy.Gaussian{fuzzy.EvenGaussians(-1, 1, 2)}
	return must(fuzzy.New(schema, &fuzzy.Sugeno{Sets: sets, Outputs: 2, Conclusions: []float64{2, 0, 0, 2}}))
}

func TestConfusionAndScores(t *testing.T) {
	r := must(New("", classifier("x", "state", "off", "on"), tableOf("x,state\n-1,off\n-1,off\n1,off\n1,on\n1,stuck\n1,NA\n")))
	if got := fmt.Sprint(r.confusion()); got != "[[2 1 0] [0 1 0] [0 1 0]]" {
		t.Errorf("got %s", got)
	}
	wantIn(t, pageOf(r), "<dt>Accuracy</dt><dd>60.0%", "(unknown)", "skipped 1 row without a target")
}

func TestLearningCurve(t *testing.T) {
	for name, curve := range map[string][]fuzzy.CurvePoint{
		"least, 0.2, at step 1,000": {{Loss: 90, Validation: math.NaN()}, {Step: 1000, Loss: 0.1, Validation: 0.2}, {Step: 2000, Loss: 0.01, Validation: 0.3}},
		"Learning curve":            {{Step: 5, Validation: math.NaN()}},
	} {
		r := must(New("", gapped().WithHistory(fuzzy.History{Summary: "Trained by Adam.", Curve: curve}), nil))
		wantIn(t, pageOf(r), name, "Trained by Adam.")
		svgText(t, r, "learning")
	}
}

const hostile = `</text></svg><img id=hit src=/hit>"'&`

func hostileReport() *Report {
	model := classifier(hostile, "<script>a</script>\x1b", "<i id=hit>", strings.Repeat("long", 100)).WithHistory(fuzzy.History{Summary: hostile})
	return withRows(hostile, model, 20)
}

func TestNamesStayText(t *testing.T) {
	r := hostileReport()
	for _, markup := range []string{"<script", "<img", "<i id", "\x1b"} {
		if strings.Contains(pageOf(r), markup) {
			t.Errorf("the page holds %q", markup)
		}
	}
	if lettering := svgText(t, r, "confusion"); !slices.Contains(lettering, "<i id=hit>") {
		t.Errorf("got %q", lettering)
	}
}

func TestBadChoicesAndRowsAreRefusedByName(t *testing.T) {
	r, folder := must(New("", gapped(), nil)), t.TempDir()
	for want, call := range map[string][2]string{
		"needs a regression and rows with targets; choose from surface, coverage, sets:z": {"a.svg", "fit"},
		"choose it with --plot": {"a.png", ""},
		"ends in .html":         {"model.json", ""},
		"choose svg or png":     {"a.html", "surface"},
	} {
		if err := r.Save(filepath.Join(folder, call[0]), call[1]); !errors.Is(err, ErrChoice) || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", call, err, want)
		}
	}
	if left := must(os.ReadDir(folder)); len(left) > 0 {
		t.Errorf("refusals left %v", left)
	}
	for want, rows := range map[string]string{`no column "w"`: "x,z\n1,1\n", "no rows": "x,w,z\n", `line 3, column "z"`: "x,w,z\n1,1,1\n1,1,oops\n"} {
		if _, err := New("", gapped(), tableOf(rows)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAnySpanHasTicksAndBands(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := rapid.Float64().Draw(t, "a")
		s := spanOf(a, rapid.SampledFrom([]float64{a, a * (1 + 1e-10), -a, 0, 1, math.NaN(), math.Inf(1)}).Draw(t, "b"))
		ticks, b := s.ticks(), newBands(s, heights)
		if len(ticks) < 1 || len(ticks) > 8 || !s.holds(ticks[0].Value) || !s.holds(ticks[len(ticks)-1].Value) || len(b.colours) > 18 || b.colour(b.lo) != heights[0] {
			t.Errorf("%v has the ticks %v and the bands %v", s, ticks, b)
		}
	})
}

func TestThinnedLinesFollowTheirSets(t *testing.T) {
	xs, ys := axis{span: span{0, 10}}.points(2001), make([]float64, 2001)
	for _, set := range []fuzzy.Grader{fuzzy.Gaussian{Centre: 3, Width: 0.5}, fuzzy.Trapezoid{A: 2, B: 2, C: 5, D: 7}} {
		for i, x := range xs {
			ys[i] = set.Grade(x)
		}
		keptX, keptY := bends(support(xs, ys))
		line := fuzzy.Term{Shape: fuzzy.ShapeDiscrete}
		for i := range keptX {
			line.Parameters = append(line.Parameters, keptX[i], keptY[i])
		}
		if len(keptX) > 60 || slices.ContainsFunc(xs, func(x float64) bool { return math.Abs(line.Grade(x)-set.Grade(x)) > 0.0021 }) {
			t.Errorf("%v became %v", set, line.Parameters)
		}
	}
}
