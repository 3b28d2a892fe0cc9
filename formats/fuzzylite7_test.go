package formats_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestFLLIsReadAsVersion8ReadsIt(t *testing.T) {
	model, notes, err := formats.LoadWithNotes("testdata/version8.fll", 0)
	if err != nil || len(notes) != 1 || !strings.Contains(notes[0], `on "average" are joined by Maximum`) {
		t.Fatalf("the notes are %q, and the error %v", notes, err)
	}
	rows := []float64{2.5, 3.5, 5, 6.5, 7.5}
	want := []float64{ // from pyfuzzylite 8.0.6
		2.500000000, 5.551724138, 2.9, 1.000000000,
		3.764061980, 5.434782609, 2.9, 2.064043879,
		4.804723284, 5.500000000, 4.9, 3.444444444,
		7.202908225, 5.434782609, 7.4, 4.846153846,
		7.246482586, 5.551724138, 7.3, 5.955353081,
	}
	wantSame(t, "as read", predictAll(t, model, rows), want, 1e-9)
	for _, extension := range []string{".json", ".fll"} {
		wantSame(t, extension, predictAll(t, loadModel(t, exportAs(t, model, extension)), rows), want, 1e-9)
	}
	summary, _ := formats.Export(model, filepath.Join(t.TempDir(), "again.fll"))
	if !strings.Contains(summary, "fuzzylite 6.0 finds") || !strings.Contains(summary, "Arc terms need version 8") {
		t.Errorf("the summary is %q", summary)
	}
}

func TestJoinedSugenoRulesAreExplainedAndRefusedByFIS(t *testing.T) {
	const system = "InputVariable: x\nrange: 0 1\nterm: a Ramp 0 1\nterm: b Ramp 1 0\n" +
		"OutputVariable: y\naggregation: Maximum\ndefuzzifier: WeightedSum\nterm: ten Constant 10\n" +
		"RuleBlock:\nrule: if x is a then y is ten\nrule: if x is b then y is ten\n"
	model := loadModel(t, fileWith(t, "joined.fll", system))
	e, err := model.Explain([]float64{0.75}, 2)
	if err != nil {
		t.Fatal(err)
	}
	got := []float64{e.Prediction[0], e.Steps[0].Contribution[0], e.Steps[1].Contribution[0]}
	wantSame(t, "the result and its parts", got, []float64{7.5, 7.5 * 0.75, 7.5 * 0.25}, 1e-12)
	wantRefusal(t, model, ".fis", "joins rules with the same conclusion by max")
}

func TestExportedSugenoRulesAddUpInEveryVersion(t *testing.T) {
	text := strings.NewReplacer("NumInputs", "AggMethod='max'\nNumInputs", "NumRules=1", "NumRules=2").
		Replace(gradeFIS("'trimf',[0 5 10]")) + "-1, 1 (0.5) : 1\n"
	exported := exportAs(t, loadModel(t, fileWith(t, "max.fis", text)), ".fll")
	if text := textOf(t, exported); !strings.Contains(text, "aggregation: UnboundedSum") {
		t.Errorf("the rules are not summed in\n%s", text)
	}
	wantSame(t, "the sum", predictAll(t, loadModel(t, exported), []float64{4}), []float64{0.9}, 1e-12)
}

func TestExportedNamesAreIdentifiersInEveryVersion(t *testing.T) {
	model := trainedSugeno(t, 5, 2, false, true, "3D", "a.b", "a_b", "pi", "1.5")
	exported := exportAs(t, model, ".fll")
	for _, name := range []string{"_3D", "a_b", "a_b_2", "pi_", "_1_5"} {
		if !strings.Contains(textOf(t, exported), "InputVariable: "+name+"\n") {
			t.Errorf("no input is called %s", name)
		}
	}
	if got := loadModel(t, exported).Schema().FeatureNames(); !slices.Equal(got, model.Schema().FeatureNames()) {
		t.Errorf("the names read back as %q", got)
	}
	wantFuzzyliteAgrees(t, exported, model, 1e-9)
}

// Version 8 grades its points as they are rounded, and 6 and 7 with a tolerance of 1e-6.
func TestNoExportedSampleDependsOnRounding(t *testing.T) {
	heater := loadModel(t, "testdata/heater.fis").System().(*fuzzy.RuleBase)
	rapid.Check(t, func(t *rapid.T) {
		base := heater.Clone()
		output := &base.Outputs[0]
		low := rapid.IntRange(-30, 30).Draw(t, "low")
		span := rapid.IntRange(1, 30).Draw(t, "span")
		output.Min, output.Max = float64(low)/10, float64(low+span)/10
		var corners []float64
		for _, quarter := range rapid.SliceOfN(rapid.IntRange(0, 4), 4, 4).Draw(t, "corners") {
			corners = append(corners, float64(4*low+span*quarter)/40)
		}
		slices.Sort(corners)
		output.Terms[0] = fuzzy.Term{Name: "edged", Shape: fuzzy.ShapeTrapezoid, Parameters: corners}
		text, _, err := formats.EncodeFLL(base)
		if err != nil {
			t.Fatal(err)
		}
		again, err := formats.ParseFLL(text)
		if err != nil {
			t.Fatal(err)
		}
		theirs, written := again.Points(0), again.Outputs[0].Terms[0]
		for i, point := range base.Points(0) {
			for _, shift := range []float64{-1e-6, 0, 1e-6} {
				// The steepest flank, or line between two samples, moves by 1e-3 over that shift.
				got, want := written.Grade(theirs[i]+shift), output.Terms[0].Grade(point)
				if got < want-2e-3 || got > want+2e-3 {
					t.Fatalf("%v has the grade %g at %g, want %g", written, got, point, want)
				}
			}
		}
	})
}
