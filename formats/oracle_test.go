package formats_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// publicFiles lists the public systems that match a pattern.
func publicFiles(t testing.TB, pattern string) []string {
	t.Helper()
	if os.Getenv("FUZZYGRAD_FIS") == "" {
		t.Skip("FUZZYGRAD_FIS does not name the folder of public systems")
	}
	paths, err := filepath.Glob(filepath.Join(os.Getenv("FUZZYGRAD_FIS"), pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", pattern, err)
	}
	return paths
}

func textOf(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func fileWith(t testing.TB, name, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func loadModel(t testing.TB, path string) *fuzzy.Model {
	t.Helper()
	model, err := formats.Load(path)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func modelOf(t testing.TB, base *fuzzy.RuleBase) *fuzzy.Model {
	t.Helper()
	model, err := fuzzy.New(base.Schema(), base)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func exportAs(t testing.TB, model *fuzzy.Model, extension string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "exported"+extension)
	if _, err := formats.Export(model, path); err != nil {
		t.Fatal(err)
	}
	return path
}

// randomRows fills the ranges of a model's inputs.
func randomRows(model *fuzzy.Model, count int) (rows []float64) {
	random := rand.New(rand.NewPCG(3, 4))
	for range count {
		for _, input := range model.Schema().Inputs {
			rows = append(rows, input.Min+(input.Max-input.Min)*random.Float64())
		}
	}
	return rows
}

func predictAll(t testing.TB, model *fuzzy.Model, rows []float64) []float64 {
	t.Helper()
	predictions, _, err := model.PredictBatch(rows)
	if err != nil {
		t.Fatal(err)
	}
	return predictions
}

// wantSame compares predictions, in which NaN must meet NaN. The tolerance is relative above 1.
func wantSame(t testing.TB, what string, got, want []float64, tolerance float64) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s: %d values, want %d", what, len(got), len(want))
	}
	for i := range want {
		if math.IsNaN(got[i]) != math.IsNaN(want[i]) || math.Abs(got[i]-want[i]) > tolerance*max(1, math.Abs(want[i])) {
			t.Fatalf("%s: value %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

// splitTable reads lines of numbers, and parts the first columns from the rest. It skips a header.
func splitTable(text string, inputs int) (rows, outputs []float64) {
	for line := range strings.Lines(text) {
		for i, field := range strings.Fields(line) {
			number, err := strconv.ParseFloat(strings.Replace(field, "-nan", "nan", 1), 64)
			if err != nil {
				break
			}
			if i < inputs {
				rows = append(rows, number)
			} else {
				outputs = append(outputs, number)
			}
		}
	}
	return rows, outputs
}

func tableFile(t testing.TB, rows []float64, inputs int) string {
	var table strings.Builder
	for i, value := range rows {
		fmt.Fprintf(&table, "%v%c", value, " \n"[(i%inputs+1)/inputs])
	}
	return fileWith(t, "rows.fld", table.String())
}

func runOracle(t testing.TB, program string, arguments ...string) string {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		t.Skipf("%s is not installed", program)
	}
	out, err := exec.Command(program, arguments...).CombinedOutput()
	if err != nil || strings.Contains(string(out), " error]") { // fuzzylite exits 0 on errors
		t.Fatalf("%s: %v\n%.2000s", program, err, out)
	}
	return string(out)
}

// asInVersion6 has the defuzzifiers of fuzzylite 6.0, which is the version that the tests run.
func asInVersion6(t testing.TB, model *fuzzy.Model) *fuzzy.Model {
	base := model.System().(*fuzzy.RuleBase).Clone()
	for k := range base.Outputs {
		base.Outputs[k].Fuzzylite7 = false
	}
	return modelOf(t, base)
}

// wantFuzzyliteAgrees has fuzzylite evaluate a file, and compares its results with the model's.
func wantFuzzyliteAgrees(t *testing.T, path string, model *fuzzy.Model, tolerance float64) {
	t.Helper()
	rows, inputs := randomRows(model, 60), len(model.Schema().Inputs)
	out := runOracle(t, "fuzzylite", "-i", path, "-if", filepath.Ext(path)[1:], "-of", "fld", "-d", tableFile(t, rows, inputs), "-decimals", "12")
	_, theirs := splitTable(out, inputs)
	wantSame(t, "fuzzylite", theirs, predictAll(t, model, rows), tolerance)
}
