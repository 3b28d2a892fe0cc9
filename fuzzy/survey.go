package fuzzy

import (
	"iter"
	"math"
)

// Survey looks into a model of any kind in the same way, for reports: at its fuzzy sets, at how
// much its rules are used, and at its response. It serves one goroutine.
type Survey struct {
	// Rules is how many rules Model.Rules yields.
	Rules int
	// Cost is the rough number of arithmetic operations in a prediction.
	Cost int
	// Relation is the model's matrix, if it is one.
	Relation *Relation

	model *Model
	// sets, if not nil, gives the named sets of a numeric column: see Sets.
	sets func(column int) []LabelledSet
	// fire, needed if there are rules, calls fired with the strength of each rule that fires for
	// the features. It returns the strongest firing. A slot is a rule's index, and rule describes it.
	fire func(features []float64, fired func(slot int, strength float64)) float64
	rule func(slot int) Rule
	// all is set where rules are so many that each gets a slot only when it first fires.
	all iter.Seq[Rule]
}

// LabelledSet is a fuzzy set over the raw values of a column.
type LabelledSet struct {
	Label string
	Set   Grader
}

// Survey prepares to look into the model.
func (m *Model) Survey() *Survey {
	s := m.system.survey(m)
	s.model, s.Cost = m, s.Cost+m.Schema().Features()+m.Schema().Width()
	return &s
}

// Sets returns the fuzzy sets of a numeric column, counting through the inputs and then the outputs.
// It is empty where each rule has sets of its own, which the rule's conditions hold.
func (s *Survey) Sets(column int) []LabelledSet {
	if s.sets == nil || s.model.Schema().column(column).IsText() {
		return nil
	}
	return s.sets(column)
}

// Usage is how much a model's rules are used on some rows.
type Usage struct {
	// Ranked has the rules that carry most, the first most of all.
	Ranked []RankedRule
	// Idle counts the rules that fired on none of the rows.
	Idle int
	// Strongest has the strongest firing on each row, times any weight of its rule.
	Strongest []float64
}

// RankedRule is a rule with the part of the rows that it carries.
type RankedRule struct {
	// Abridged is Exact, unless the model Abridges. Its conclusion is then that for the mean of the
	// rows which the rule carries, since no row need lie near its centre.
	Exact, Abridged Rule
	// Share is the mean, over the rows, of the rule's part in the strength of all that fire.
	Share float64
}

// Usage fires the rules on raw rows laid end to end, and ranks at most limit of them.
func (s *Survey) Usage(rows []float64, limit int) Usage {
	var shares []float64
	if s.all == nil { // every rule has its slot, so idle ones can be listed too
		shares = make([]float64, s.Rules)
	}
	strongest := s.share(rows, func(slot int, share float64, _ []float64) {
		if slot >= len(shares) {
			shares = append(shares, make([]float64, slot+1-len(shares))...)
		}
		shares[slot] += share
	})
	usage := Usage{Idle: s.Rules - nonzero(shares), Strongest: strongest}
	if limit <= 0 {
		return usage
	}
	order := sortedIndices(len(shares), func(slot int) float64 { return -shares[slot] })[:min(len(shares), limit)]
	for _, slot := range order {
		rule := s.rule(slot)
		usage.Ranked = append(usage.Ranked, RankedRule{rule, rule, shares[slot]})
	}
	short, ok := s.model.abridger()
	if !ok {
		return usage
	}
	means := make([][]float64, len(shares))
	for _, slot := range order {
		if shares[slot] > 0 {
			means[slot] = make([]float64, s.model.Schema().Features())
		}
	}
	s.share(rows, func(slot int, share float64, features []float64) {
		for d := range means[slot] {
			means[slot][d] += share / shares[slot] * features[d]
		}
	})
	for i, slot := range order {
		usage.Ranked[i].Abridged = short.abridge(usage.Ranked[i].Exact, means[slot])
	}
	return usage
}

// share gives each raw row an equal share of 1, and divides that among the rules that fire on it.
// It returns the strongest firing on each.
func (s *Survey) share(rows []float64, give func(slot int, share float64, features []float64)) []float64 {
	schema := s.model.predictor.coding
	strongest, features := make([]float64, len(rows)/len(schema.Inputs)), make([]float64, schema.Features())
	var strengths []float64
	var slots []int
	for r := 0; s.Rules > 0 && r < len(strongest); r++ {
		schema.EncodeInputs(rows[r*len(schema.Inputs):], features)
		total := 0.0
		slots, strengths = slots[:0], strengths[:0]
		strongest[r] = s.fire(features, func(slot int, strength float64) {
			if strength > 0 {
				slots, strengths, total = append(slots, slot), append(strengths, strength), total+strength
			}
		})
		for i, slot := range slots {
			give(slot, strengths[i]/(total*float64(len(strongest))), features)
		}
	}
	return strongest
}

// Probe is Model.PredictBatch for rows that were made up to explore the model: each stands alone,
// whatever came before it, and one that fails gives NaN. Its status does not depend on the prediction.
func (s *Survey) Probe(rows []float64) ([]float64, []Status) {
	inputs, width := len(s.model.Schema().Inputs), s.model.predictor.width
	statuses := make([]Status, len(rows)/inputs)
	predictions := make([]float64, len(statuses)*width)
	inParallel(len(statuses), func(from, to int) {
		for r := from; r < to; r++ {
			var err error
			prediction := predictions[r*width:][:width]
			statuses[r], err = s.model.predictor.evaluate(rows[r*inputs:][:inputs], prediction)
			for k := 0; err != nil && statuses[r] != NoRuleFired && k < width; k++ {
				prediction[k] = math.NaN()
			}
		}
	})
	return predictions, statuses
}
