package formats_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/trainer"
)

// trainedWith learns y = a·b, but in every so many rows a is an odd value, and y is larger by some shift.
func trainedWith(t *testing.T, options trainer.Options, every int, odd, shift float64) *fuzzy.Model {
	t.Helper()
	random, columns := rand.New(rand.NewPCG(1, 2)), make([][]float64, 3)
	for r := range 300 {
		a, b := random.Float64(), random.Float64()
		y := a * b
		if r%every == 0 {
			a, y = odd, y+shift
		}
		columns = [][]float64{append(columns[0], a), append(columns[1], b), append(columns[2], y)}
	}
	table, err := datasets.NewTable("odd", []string{"a", "b", "y"}, columns)
	if err != nil {
		t.Fatal(err)
	}
	data, err := trainer.Prepare(table, datasets.Spec{}, options)
	if err != nil {
		t.Fatal(err)
	}
	result, err := trainer.Train(t.Context(), data, options)
	if err != nil {
		t.Fatal(err)
	}
	return result.Model
}

var indicatedKinds = map[string]trainer.Options{
	"clusters": {Rules: 4, Epochs: 20}, "grid": {Terms: 2, Epochs: 20}, "fam": {Kind: "fam"},
}

func TestAModelWithMissingValuesExportsExactlyForWholeRows(t *testing.T) {
	for name, options := range indicatedKinds {
		model := trainedWith(t, options, 10, math.NaN(), 2)
		if len(model.Schema().Inputs[0].Indicators) != 1 {
			t.Fatalf("%s has no indicator", name)
		}
		rows := randomRows(model, 50)
		for _, extension := range []string{".fis", ".fll"} {
			exported := loadModel(t, exportAs(t, model, extension))
			wantSame(t, name+extension, predictAll(t, exported, rows), predictAll(t, model, rows), 1e-9)
		}
	}
}

func TestAClippedInputExportsExactlyOrIsRefused(t *testing.T) {
	for name, options := range indicatedKinds {
		model := trainedWith(t, options, 300, 1000, 0)
		rows := append(randomRows(model, 50), 1000, 0.5, -1000, 0.5)
		extensions := []string{".fll", ".fis"}
		if name != "fam" { // whose outer labels are flat
			wantRefusal(t, model, ".fis", `variable "a" has lock-range`)
			extensions = extensions[:1]
		}
		for _, extension := range extensions {
			exported := loadModel(t, exportAs(t, model, extension))
			wantSame(t, name+extension, predictAll(t, exported, rows), predictAll(t, model, rows), 1e-9)
		}
	}
}

func TestACodeIsRefusedByName(t *testing.T) {
	model := trainedWith(t, indicatedKinds["clusters"], 10, -9999, 0)
	for _, extension := range []string{".fis", ".fll"} {
		wantRefusal(t, model, extension, `the input "a" has a condition for when it is -9999`)
	}
}
