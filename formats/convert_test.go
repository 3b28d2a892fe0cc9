package formats_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// trainedSugeno has columns of very different scales, and two linear outputs.
func trainedSugeno(t *testing.T, inputs, sets int, grid, averaged bool, names ...string) *fuzzy.Model {
	random := rand.New(rand.NewPCG(5, uint64(inputs)))
	system, columns := &fuzzy.Sugeno{Grid: grid, Averaged: averaged, Order: 1, Outputs: 2}, make([]fuzzy.Column, inputs+2)
	for d := range columns {
		mean, scale := []float64{1.7e9, -3, 2e-7}[d%3], []float64{86400, 2, 1e-8}[d%3]
		columns[d] = fuzzy.Column{Name: fmt.Sprint("x", d), Mean: mean, Scale: scale, Min: mean - 3*scale, Max: mean + 3*scale, Fill: mean}
		if d < len(names) {
			columns[d].Name = names[d]
		}
	}
	for d := range inputs {
		system.Sets = append(system.Sets, nil)
		for range sets {
			system.Sets[d] = append(system.Sets[d], fuzzy.Gaussian{Centre: random.NormFloat64(), Width: 0.5 + random.Float64()})
		}
	}
	for range system.Rules() * 2 * (inputs + 1) {
		system.Conclusions = append(system.Conclusions, random.NormFloat64())
	}
	model, err := fuzzy.New(fuzzy.Schema{Inputs: columns[:inputs], Outputs: columns[inputs:]}, system)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestExportedSugenoGivesOurPredictions(t *testing.T) {
	for name, model := range map[string]*fuzzy.Model{
		"averaged":     trainedSugeno(t, 30, 8, false, true),
		"tiny firings": trainedSugeno(t, 40, 5, false, false),
		"grid":         trainedSugeno(t, 3, 3, true, false),
		"odd names":    trainedSugeno(t, 8, 2, false, true, "a b", "a_b", "min", "温度", "is", "it's #1", "2*x\n", "very", "max"),
	} {
		t.Run(name, func(t *testing.T) {
			rows := randomRows(model, 40)
			for _, extension := range []string{".fis", ".fll"} {
				again := loadModel(t, exportAs(t, model, extension))
				wantSame(t, extension, predictAll(t, again, rows), predictAll(t, model, rows), 1e-9)
				if got, want := again.Schema().FeatureNames(), model.Schema().FeatureNames(); extension == ".fll" && fmt.Sprint(got) != fmt.Sprint(want) {
					t.Errorf("the inputs are %q, want %q", got, want)
				}
			}
			wantFuzzyliteAgrees(t, exportAs(t, model, ".fll"), model, 1e-9)
		})
	}
}

// gridBase has a rule for each combination of even Gaussians, concluding one of five.
func gridBase(inputs, terms int, output fuzzy.OutputVariable) *fuzzy.RuleBase {
	variable := func(name string, terms int, widen float64) fuzzy.Variable {
		v := fuzzy.Variable{Name: name, Min: -1, Max: 1}
		for i, set := range fuzzy.EvenGaussians(-1, 1, terms) {
			v.Terms = append(v.Terms, fuzzy.Term{Name: fuzzy.LabelNames(terms)[i], Shape: fuzzy.ShapeGaussian, Parameters: []float64{set.Centre, set.Width * (1 + widen*float64(i))}})
		}
		return v
	}
	output.Variable = variable("y", 5, 0.3)
	base, rules := &fuzzy.RuleBase{Outputs: []fuzzy.OutputVariable{output}}, 1
	for d := range inputs {
		base.Inputs, rules = append(base.Inputs, variable(fmt.Sprint("x", d), terms, 0.1)), rules*terms
	}
	block := fuzzy.RuleBlock{And: fuzzy.AndMin, Implication: fuzzy.AndMin, WeighSets: true}
	rule := fuzzy.IfThen{If: fuzzy.Premise{Clauses: make([]fuzzy.Clause, inputs)}, Then: []fuzzy.Clause{{Variable: inputs}}, Weight: 1}
	for r := range rules {
		for d, rest := 0, r; d < inputs; d, rest = d+1, rest/terms {
			rule.If.Clauses[d] = fuzzy.Clause{Variable: d, Term: rest % terms}
		}
		rule.Then[0].Term = 5 * r / rules
		block.Add(rule)
	}
	base.Blocks = []fuzzy.RuleBlock{block}
	return base
}

var (
	controllerOutput = fuzzy.OutputVariable{Aggregation: fuzzy.OrBounded, Defuzzifier: fuzzy.ByWidths}
	bankOutput       = fuzzy.OutputVariable{Aggregation: fuzzy.OrSum, Defuzzifier: fuzzy.ByCentroid, Resolution: 101}
)

func TestExportedControllersAndBanks(t *testing.T) {
	coarse, weighted := gridBase(2, 3, bankOutput), gridBase(1, 3, bankOutput)
	coarse.Outputs[0].Resolution, weighted.Blocks[0].Weights = 13, []float64{1, 0.5, 1}
	product := weighted.Clone()
	product.Blocks[0].Implication = fuzzy.AndProduct
	for name, c := range map[string]struct {
		base     *fuzzy.RuleBase
		fis, fll string // the refusals
	}{
		"controller":                {gridBase(3, 4, controllerOutput), `the bounded sum of the rules that conclude "y" is "NB"`, ""},
		"controller, lone rules":    {gridBase(1, 5, controllerOutput), "", ""},
		"bank":                      {gridBase(2, 3, bankOutput), "", ""},
		"coarse bank":               {coarse, "only 13 points", ""},
		"weighted bank":             {weighted, "rule 2: its weight 0.5", "rule 2: its weight 0.5"},
		"weighted bank of products": {product, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			model := modelOf(t, c.base)
			for extension, refusal := range map[string]string{".fis": c.fis, ".fll": c.fll} {
				if refusal != "" {
					wantRefusal(t, model, extension, refusal)
					continue
				}
				rows := randomRows(model, 40)
				wantSame(t, extension, predictAll(t, loadModel(t, exportAs(t, model, extension)), rows), predictAll(t, model, rows), 1e-5)
			}
			if c.fll == "" {
				wantFuzzyliteAgrees(t, exportAs(t, model, ".fll"), model, 1e-5)
			}
		})
	}
}

func wantRefusal(t *testing.T, model *fuzzy.Model, extension, want string) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "refused"+extension)
	if _, err := formats.Export(model, path); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
	if _, err := os.Stat(path); err == nil {
		t.Errorf("%s was written", path)
	}
}

func TestExportRefusesByName(t *testing.T) {
	plain := textOf(t, exportAs(t, loadModel(t, "testdata/heater.fis"), ".fll"))
	for _, c := range [][3]string{
		{"lock-range: false", "lock-range: true", "lock-range"},
		{"lock-previous: false", "lock-previous: true", "lock-previous"},
		{"default: nan", "default: 3", "the default 3"},
		{"General", "Highest 1", `the activation "highest"`},
		{"14 20 26", "14 20 26 1.5", `term "mild" of "room (°C)": it has the height 1.5`},
		{"Triangle 14 20 26", "Arc 14 20", `term "mild" of "room (°C)": the format has no shape arc`},
		{"Triangle 14 20 26", "SemiEllipse 14 20", "the format has no shape semi-ellipse"},
		{"is mild then", "is extremely mild then", `rule 2: the format has no hedge "extremely"`},
		{"is mild then", "is mild and room_C is cold then", "rule 2: it names \"room (°C)\" twice"},
		{"is mild then", "is mild and power is high then", "rule 2: it has a condition on an output"},
		{"is cold or", "is cold and draught is calm or", "rule 1: it mixes AND with OR"},
		{"is medium", "is not medium", `rule 2: the hedge "not" in its conclusion`},
	} {
		wantRefusal(t, loadModel(t, fileWith(t, "changed.fll", strings.Replace(plain, c[0], c[1], 1))), ".fis", c[2])
	}
	tiny := strings.Replace(textOf(t, "testdata/heater.fis"), "[5 35]", "[5 5.0001]", 1)
	wantRefusal(t, loadModel(t, fileWith(t, "tiny.fis", tiny)), ".fll", "within 1e-6 of a corner")
	wantRefusal(t, loadModel(t, "../fuzzy/testdata/relation.json"), ".fis", `the kind "relation"`)
	wantRefusal(t, loadModel(t, "../cmd/fuzzy/testdata/alarm.json"), ".fll", "is a class")
}

func TestManyRulesSurviveEveryFormat(t *testing.T) {
	model := modelOf(t, gridBase(5, 5, bankOutput))
	rows := randomRows(model, 5)
	for _, extension := range []string{".json", ".fis", ".fll"} {
		again := loadModel(t, exportAs(t, model, extension))
		wantSame(t, extension, predictAll(t, again, rows), predictAll(t, model, rows), 1e-4)
		if rules := again.System().(*fuzzy.RuleBase).Len(); rules != 3125 {
			t.Errorf("%s has %d rules, want 3125", extension, rules)
		}
	}
}

// Each generated package's own test compares it with predictions recorded from the engine.
func TestGeneratedRuleBases(t *testing.T) {
	// One system with the outputs and blocks of them all is much quicker to compile than each alone.
	var all *fuzzy.RuleBase
	for name, text := range fllSystems() {
		base := loadModel(t, fileWith(t, "system.fll", text)).System().(*fuzzy.RuleBase).Clone()
		if all == nil {
			all = &fuzzy.RuleBase{Inputs: base.Inputs, Fuzzylite: true}
		}
		for i, clause := range base.Blocks[0].Clauses {
			if clause.Variable >= len(base.Inputs) {
				base.Blocks[0].Clauses[i].Variable += len(all.Outputs)
			}
		}
		for _, output := range base.Outputs {
			output.Name, output.HasDefault = output.Name+name, true
			all.Outputs = append(all.Outputs, output)
		}
		all.Blocks = append(all.Blocks, base.Blocks...)
	}
	matlab := all.Clone()
	matlab.Fuzzylite, matlab.Outputs[0].Defuzzifier, matlab.Inputs[0].Terms[10].Shape = false, fuzzy.ByIntegral, fuzzy.ShapeSigmoidDifference
	matlab.Inputs[0].Terms[0] = fuzzy.Term{Name: "arc", Shape: fuzzy.ShapeArc, Parameters: []float64{6, 1}}
	matlab.Inputs[0].Terms[2] = fuzzy.Term{Name: "half", Shape: fuzzy.ShapeSemiEllipse, Parameters: []float64{3, 9}}
	module := filepath.Dir(fileWith(t, "go.mod", "module generated\n\ngo 1.22\n"))
	for name, model := range map[string]*fuzzy.Model{
		"all": modelOf(t, all), "matlab": modelOf(t, matlab), "controller": modelOf(t, gridBase(5, 6, controllerOutput)),
		"greenhouse": loadModel(t, "testdata/greenhouse.fll"), "far": loadModel(t, fileWith(t, "far.fis", gaussianSugeno)),
	} {
		if _, err := formats.WriteGo(model, filepath.Join(module, name)); err != nil {
			t.Fatal(err)
		}
	}
	command := exec.Command("go", "test", "./...")
	command.Dir = module
	if out, err := command.CombinedOutput(); err != nil || strings.Count(string(out), "ok  ") != 5 {
		t.Fatalf("%v\n%s", err, out)
	}
}
