package graph

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	G "gorgonia.org/gorgonia"

	"github.com/fuzzygrad/fuzzygrad/formats"
)

// Files that the parsers refuse are their own tests' business.
func TestPeoplesSystemsMatchTheEvaluator(t *testing.T) {
	folder := os.Getenv("FUZZYGRAD_FIS")
	if folder == "" {
		t.Skip("FUZZYGRAD_FIS is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*", "*.f[il][sl]"))
	checked := 0
	for _, path := range paths {
		s, parse := newSandbox(t), formats.ParseFIS
		if strings.HasSuffix(path, ".fll") {
			parse = formats.ParseFLL
		}
		text, err := os.ReadFile(path)
		s.must(err)
		base, err := parse(text)
		if err != nil || base.Len() == 0 {
			continue
		}
		for k := range base.Outputs {
			output := &base.Outputs[k]
			if output.HoldPrevious, output.HasDefault, output.Default = false, true, 0; output.Defuzzifier.Samples() {
				output.Defuzzifier = "centroid"
			}
		}
		checked++
		t.Run(filepath.Base(path), func(t *testing.T) {
			const rows = 40
			m := newSandbox(t).mirror(base)
			var inputs []float32
			for range rows {
				for _, input := range base.Inputs {
					inputs = append(inputs, float32(input.Min+m.random.Float64()*(input.Max-input.Min)))
				}
			}
			x, targets := Input(m.g, "x", inputs, rows, len(base.Inputs)), m.data("t", rows, len(base.Outputs))
			y := G.Must(Infer(x, m.system, nil))
			gradients, err := Gradients(G.Must(SquaredError(y, targets, nil)), m.node)
			m.must(err)
			got := m.results(y, G.Must(Fired(x, m.system)), gradients[0])
			want, fired, _ := m.evaluate(inputs, m.values(targets.Value(), targets))
			m.near("fired", got[1], fired, 0)
			m.near("y", got[0], want, 1e-4)
			if slices.ContainsFunc(got[2], func(g float32) bool { return math.IsNaN(float64(0 * g)) }) {
				t.Errorf("the gradient is %v", got[2])
			}
		})
	}
	if checked < 50 {
		t.Errorf("only %d of %d files were checked", checked, len(paths))
	}
}
