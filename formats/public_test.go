package formats_test

import (
	"fmt"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

var unsound = map[string]string{
	"broken_quote.fis":         "line 9: ",
	"foreign_fispro_crlf.fis":  "line 3: ",
	"tsukamoto.fis":            `line 5: systems of the type "tsukamoto" are not supported`,
	"tsukamoto.fll":            "Tsukamoto",
	"sugeno_approximation.fis": `"function" is not a supported kind of term`,
	"sugeno_approximation.fll": "Function terms are not supported",
}

// eachSound runs a test on each public file that loads, and checks the errors of the others.
func eachSound(t *testing.T, pattern string, test func(t *testing.T, path string, model *fuzzy.Model)) {
	for _, path := range publicFiles(t, pattern) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			if want, refused := unsound[filepath.Base(path)]; !refused {
				test(t, path, loadModel(t, path))
			} else if _, err := formats.Load(path); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("the error is %v, want %q", err, want)
			}
		})
	}
}

func TestPublishedResultsOfFLLFiles(t *testing.T) {
	eachSound(t, "fuzzylite/*.fll", func(t *testing.T, path string, model *fuzzy.Model) {
		rows, want := splitTable(textOf(t, strings.TrimSuffix(path, "fll")+"fld"), len(model.Schema().Inputs))
		if len(want) < 100 {
			t.Fatalf("only %d results", len(want))
		}
		wantSame(t, "prediction", predictAll(t, model, rows), want, 1e-6)
	})
}

func TestMATLABTipper(t *testing.T) {
	model := loadModel(t, publicFiles(t, "real/matlab_tipper.fis")[0])
	// The values in MATLAB's documentation, which has four decimals.
	for i, want := range []float64{7.0169, 14.4585, 20.3414} {
		if got := predictAll(t, model, []float64{2, 1, 4, 5, 7, 8})[i]; math.Abs(got-want) > 5e-5 {
			t.Errorf("the tip is %v, want %v", got, want)
		}
	}
}

func TestPublicFilesSurviveRoundTrips(t *testing.T) {
	roundTrip := func(t *testing.T, path string, model *fuzzy.Model) {
		extension, rows := filepath.Ext(path), randomRows(model, 30)
		windows := fileWith(t, "windows"+extension, "\uFEFF"+strings.ReplaceAll(textOf(t, path), "\n", "\r\n"))
		for _, other := range []string{windows, exportAs(t, model, extension), exportAs(t, model, ".json")} {
			again := loadModel(t, other)
			wantSame(t, other, predictAll(t, again, rows), predictAll(t, model, rows), 0)
			renamed := filepath.Base(path) == "sugeno_juggler.fll" // its terms share a name, and get one each
			if !reflect.DeepEqual(again.Schema(), model.Schema()) || !renamed && !slices.Equal(ruleTexts(again), ruleTexts(model)) {
				t.Errorf("%s has other columns or rules", other)
			}
		}
	}
	eachSound(t, "real/*.fis", roundTrip)
	eachSound(t, "fuzzylite/*.fll", roundTrip)
	eachSound(t, "fuzzylite/*.fis", func(*testing.T, string, *fuzzy.Model) {}) // they need only load
}

func ruleTexts(model *fuzzy.Model) (texts []string) {
	for rule := range model.Rules() {
		texts = append(texts, rule.String())
	}
	return texts
}

func TestFuzzyliteEvaluatesExportedPublicFiles(t *testing.T) {
	refused := map[string]string{"octave_investment.fis": `no hedge "not power3"`, "octave_sugeno_tip.fis": "another meaning", "mamdani_mom.fis": "mean of maxima"}
	eachSound(t, "real/*.fis", func(t *testing.T, path string, model *fuzzy.Model) {
		exported := filepath.Join(t.TempDir(), "exported.fll")
		summary, err := formats.Export(model, exported)
		switch want := refused[filepath.Base(path)]; {
		case (err != nil) != (want != "") || err != nil && !strings.Contains(err.Error(), want):
			t.Fatalf("the error is %v, want %q", err, want)
		case err != nil:
		case strings.Contains(summary, "in its own way"):
			wantFuzzyliteAgrees(t, exported, asInVersion6(t, loadModel(t, exported)), 1e-9)
		default:
			wantFuzzyliteAgrees(t, exported, model, 1e-4) // it drops the Mamdani rules that fire under 1e-6
		}
	})
}

func TestContributionsSumToTheResult(t *testing.T) {
	eachSound(t, "*/*.f[il][sl]", func(t *testing.T, _ string, model *fuzzy.Model) {
		for row := range slices.Chunk(randomRows(model, 5), len(model.Schema().Inputs)) {
			e, err := model.Explain(row, 2)
			if err != nil {
				t.Fatal(err)
			}
			if e.Status != fuzzy.InRange || e.Steps[0].Contribution == nil {
				continue
			}
			share, sums := e.Others.Share, append(e.Others.Contribution, make([]float64, len(e.Totals))...)[:len(e.Totals)]
			for _, step := range e.Steps {
				share += step.Share
				for k, part := range step.Contribution {
					sums[k] += part
				}
			}
			wantSame(t, fmt.Sprint(row), append(sums, share), append(e.Prediction, 1), 1e-9)
		}
	})
}
