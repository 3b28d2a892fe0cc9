package trainer

import (
	"math"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

func TestQuantisingKnownAnswers(t *testing.T) {
	for differential, want := range map[bool][]float64{false: {0.239, 0.201, 0.81, 0.78}, true: {0.181, 0.179, 0.81, 0.78}} {
		q := newQuantiser([]float64{0.2, 0.2, 0.8, 0.8}, 2, differential)
		for _, point := range [][]float64{{0.3, 0.1}, {0.5, 0.3}, {0.9, 0.6}} {
			q.show(point, 0.1)
		}
		wantWithin(t, "prototypes", 2e-6, q.prototypes, want...)
	}
}

// labelsFor is a plant's teacher without its rules.
func labelsFor(plant *datasets.Plant) *fuzzy.Model {
	labels := plant.Teacher.Clone()
	labels.Blocks = nil
	return modelOf(labels)
}

func wantControl(t *testing.T, plant *datasets.Plant, result *Result) {
	t.Helper()
	for _, trial := range must(plant.Run(result.Model)) {
		if !trial.Succeeded {
			t.Errorf("%s: %s", result.Summary, trial.Story)
		}
	}
}

func TestClusteringRecoversThePendulumsRules(t *testing.T) {
	plant := datasets.Pendulum()
	for seed := range uint64(6) {
		result := trainOn(plant.Log(seed), Options{Kind: "fam", Seed: seed, From: labelsFor(plant), DCL: seed%2 == 1})
		base, equal := rulesOf(result), 0
		for _, rule := range base.Blocks[0].All() {
			switch rule.Then[0].Term - min(max(rule.If.Clauses[0].Term+rule.If.Clauses[1].Term-3, 0), 6) {
			case 0:
				equal++
			case -1, 1:
			default:
				t.Errorf("seed %d: the rule %v is more than one label off", seed, rule)
			}
		}
		if base.Len() < 47 || equal < 33 || base.Blocks[0].Weights != nil {
			t.Errorf("seed %d: %d of %d rules equal the teacher's", seed, equal, base.Len())
		}
		t.Logf("%s: %d equal", result.Summary, equal)
		wantControl(t, plant, result)
	}
}

func TestLearntControllersRunTheirPlants(t *testing.T) {
	for _, plant := range []*datasets.Plant{datasets.Pendulum(), datasets.Truck(), datasets.TrafficLight()} {
		wantControl(t, plant, trainOn(plant.Log(1), Options{Kind: "nnflc"}))
		wantControl(t, plant, trainOn(plant.Log(1), Options{Kind: "fam", From: labelsFor(plant)}))
	}
}

func TestABankOnFewRowsHasARuleForEach(t *testing.T) {
	for _, rows := range []int{3, 6, 9} {
		table := generate(rows, 1, func(draw func() float64) []float64 { return []float64{draw(), draw(), draw(), draw(), draw(), draw()} })
		if score, _, err := datasets.Score(trainOn(table, Options{Kind: "fam"}).Model, table, ""); err != nil || score.NoRuleFired > 0 {
			t.Errorf("no rule fires on %d of %d rows (%v)", score.NoRuleFired, rows, err)
		}
	}
}

func TestBankOptions(t *testing.T) {
	options := Options{Kind: "fam", Terms: 3, Prototypes: 40, CountWeights: true, TermsOf: map[string]int{"c1": 4}}
	options.Encoding = CorrelationProduct
	// No row has a high first input with a low second one.
	base := rulesOf(trainOn(generate(500, 1, func(draw func() float64) []float64 {
		a, b := draw(), draw()
		return []float64{min(a, b), max(a, b), a + b}
	}), options))
	block, total := base.Blocks[0], 0.0
	for _, rule := range block.All() {
		if total += rule.Weight; math.Abs(math.Remainder(40*rule.Weight, 1)) > 1e-9 || rule.If.Clauses[0].Term == 2 && rule.If.Clauses[1].Term == 0 {
			t.Errorf("there is a rule %v", rule)
		}
	}
	if total > 1+1e-9 || total < 0.4 || block.Implication != fuzzy.AndProduct || !block.WeighSets || base.Outputs[0].Aggregation != fuzzy.OrSum || len(base.Inputs[1].Terms) != 4 {
		t.Errorf("the weights add up to %g in %+v", total, base)
	}
}
