package trainer

import (
	"math"
	"slices"
	"testing"

	"github.com/fuzzygrad/fuzzygrad/formats"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// A target that is one value wherever both rules fire rewards losing the other rule's term.
func TestTuningMakesNoTermThatFallsBetweenSamplePoints(t *testing.T) {
	for _, narrow := range []string{"Gaussian 2.5 0.3", "Triangle 1.8 2.5 3.2", "SemiEllipse 1.8 3.2"} {
		model := modelOf(must(formats.ParseFLL([]byte("InputVariable: x\nrange: 0 1\nterm: all Rectangle 0 1\n" +
			"term: high Ramp 0.9 1\nOutputVariable: y\nrange: 0 10\naggregation: UnboundedSum\ndefuzzifier: Centroid 10\n" +
			"term: narrow " + narrow + "\nterm: wide Triangle 5 7 9\nRuleBlock:\nimplication: AlgebraicProduct\n" +
			"rule: if x is all then y is narrow\nrule: if x is all then y is wide\n"))))
		table := rowsFor(model, 100, func(_, inputs, into []float64) { into[0] = 9.4 + inputs[0]/10 })
		options := RuleBaseOptions{From: model, Freeze: []string{"inputs", "weights"}}
		result := trainOn(table, Options{Epochs: 400, RuleBaseOptions: options})
		tuned := rulesOf(result)
		if tuned.MissedTerms(0.49) != nil || rmseOn(result.Model, table) > 0.9*rmseOn(model, table) {
			t.Errorf("%s: the terms became %v", narrow, tuned.Outputs[0].Terms)
		}
	}
}

func TestABankSamplesEveryLabel(t *testing.T) {
	model := must(formats.Load("../formats/testdata/heater.fis"))
	table := rowsFor(model, 600, func(shares, _, into []float64) { into[0] = math.Sin(3 * shares[0]) })
	options := RuleBaseOptions{TermsOf: map[string]int{"power": 300}}
	bank := rulesOf(trainOn(table, Options{Kind: "fam", RuleBaseOptions: options}))
	if missed := bank.MissedTerms(fuzzy.VanishingShare); len(bank.Outputs[0].Terms) != 300 || missed != nil {
		t.Errorf("%d of %d labels vanish", len(missed), len(bank.Outputs[0].Terms))
	}
}

func TestTuningTheShapesOfFuzzylite8(t *testing.T) {
	base := must(formats.Load("../formats/testdata/version8.fll")).System().(*fuzzy.RuleBase)
	base.Outputs[0].Resolution = 60
	base.Outputs[1].Defuzzifier, base.Outputs[2].Defuzzifier = fuzzy.ByCentroid, fuzzy.ByCentroid
	model := modelOf(base)
	table := warped(model, 200)
	result := trainOn(table, Options{Epochs: 100, From: model})
	tuned := rulesOf(result)
	wantSameSystem(t, base, tuned)
	for i, term := range base.Inputs[0].Terms[:3] {
		if slices.Equal(term.Parameters, tuned.Inputs[0].Terms[i].Parameters) {
			t.Errorf("%v has not moved", term)
		}
	}
	if before, after := rmseOn(model, table), rmseOn(result.Model, table); after > 0.9*before {
		t.Errorf("the RMSE went from %g to %g", before, after)
	}
}
