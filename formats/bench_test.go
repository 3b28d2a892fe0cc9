package formats_test

import (
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// BenchmarkMamdaniRow times Predict on one core, beside the time that fuzzylite's own benchmark
// reports for the same file and rows, which leaves out reading and printing. Each figure is from
// the best pass through the rows.
func BenchmarkMamdaniRow(b *testing.B) {
	for _, path := range slices.Concat(publicFiles(b, "fuzzylite/mamdani_*.fll"), publicFiles(b, "real/ma[mt][dl]a[nb]*.fis")) {
		model := loadModel(b, path)
		if base := model.System().(*fuzzy.RuleBase); base.Len() == 0 || !base.Outputs[0].Defuzzifier.Samples() {
			continue
		}
		b.Run(filepath.Base(path), func(b *testing.B) {
			const count = 1000
			inputs := len(model.Schema().Inputs)
			rows, prediction := randomRows(model, count), make([]float64, model.Schema().Width())
			theirs, ours := fuzzyliteNanoseconds(b, path, tableFile(b, rows, inputs)), math.Inf(1)
			b.ReportAllocs()
			for b.Loop() {
				start := time.Now()
				for r := range count {
					if status, err := model.Predict(rows[r*inputs:][:inputs], prediction); err != nil && status != fuzzy.NoRuleFired {
						b.Fatal(err)
					}
				}
				ours = min(ours, float64(time.Since(start)))
			}
			b.ReportMetric(ours/count, "ns/row")
			b.ReportMetric(theirs/count, "fuzzylite-ns/row")
			b.ReportMetric(theirs/ours, "times-faster")
		})
	}
}

// fuzzyliteNanoseconds is the best of a few runs through the rows of a file.
func fuzzyliteNanoseconds(b *testing.B, system, rows string) float64 {
	const runs = 20
	if filepath.Ext(system) == ".fis" { // its benchmark reads only .fll
		system = fileWith(b, "system.fll", runOracle(b, "fuzzylite", "-i", system, "-if", "fis", "-of", "fll", "-decimals", "9"))
	}
	fields := strings.Fields(runOracle(b, "fuzzylite", "benchmark", system, rows, strconv.Itoa(runs)))
	_, times := splitTable(strings.Join(fields[len(fields)-runs:], " "), 0)
	if len(times) != runs {
		b.Fatalf("fuzzylite printed %q", fields)
	}
	return slices.Min(times)
}

// BenchmarkLoad reads full rule matrices of 16,807 and 823,543 rules.
func BenchmarkLoad(b *testing.B) {
	for _, inputs := range []int{5, 7} {
		base := gridBase(inputs, 7, bankOutput)
		for _, extension := range []string{".json", ".fis", ".fll"} {
			b.Run(strconv.Itoa(base.Len())+extension, func(b *testing.B) {
				path := exportAs(b, modelOf(b, base), extension)
				for b.Loop() {
					if _, err := formats.Load(path); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*base.Len()), "ns/rule")
			})
		}
	}
}
