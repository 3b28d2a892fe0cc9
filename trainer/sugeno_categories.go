package trainer

import (
	"cmp"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/fuzzy"
	"github.com/fuzzygrad/fuzzygrad/internal/parallel"
)

// encoding is target encoding: rules are trained on a few numbers in place of a text
// input's many 0/1 features, and then rewritten exactly for those features.
type encoding struct {
	*job
	// whole is the job's data, and narrow is the schema of the encoded rows.
	whole  *datasets.Data
	narrow fuzzy.Schema
	// kept lists the features that stay. Each encoded input has sizes[i] features from firsts[i].
	kept, firsts, sizes []int
	// effects begins with each input's intercepts. Values has a number for each output, effect and category.
	effects []effect
	values  [][][]float64
}

// newEncoding is nil unless there are enough categories to be slow, and the encoded rows fit in memory.
func (j *job) newEncoding() *encoding {
	const manyCategories, categoriesPerOutput, slowFeatures = 64, 4, 400
	schema := j.data.Schema
	e := &encoding{job: j, whole: j.data, narrow: fuzzy.Schema{Outputs: schema.Outputs}}
	first := 0
	for _, input := range schema.Inputs {
		size := fuzzy.Schema{Inputs: []fuzzy.Column{input}}.Features()
		if len(input.Categories) > max(manyCategories, categoriesPerOutput*schema.Width()) {
			e.firsts, e.sizes = append(e.firsts, first), append(e.sizes, size)
		} else {
			e.narrow.Inputs = append(e.narrow.Inputs, input)
			for d := range size {
				e.kept = append(e.kept, first+d)
			}
		}
		first += size
	}
	for input := range e.sizes {
		e.add(effect{input, noFeature})
	}
	const bytesPerValue, bytesToFit = 12, 128 // for the three forms of the rows, and to fit the effects
	bytes := float64(j.rowCount()) * float64(bytesPerValue*(e.narrow.Features()+schema.Width())+bytesToFit)
	if first-len(e.kept) < slowFeatures || j.data.Spool != nil && bytes > float64(j.memory())/2 {
		return nil
	}
	return e
}

func (e *encoding) add(added effect) {
	e.effects = append(e.effects, added)
	for k := range e.narrow.Width() {
		name := fmt.Sprintf("effect %d of categories on output %d", len(e.effects), k+1)
		e.narrow.Inputs = append(e.narrow.Inputs, fuzzy.Column{Name: name, Scale: 1})
	}
}

// addSlopes adds the few slopes that differ most from one category to another, if by more than chance.
func (e *encoding) addSlopes(rows categoricalRows) {
	const mostSlopes, leastRatio = 8, 1.5
	ratios, weights := map[effect]float64{}, rowWeights(rows, everyRow)
	var found []effect
	for k := range e.narrow.Width() {
		_, residuals := rows.fit(e.effects, e.target(rows, k), weights)
		for input := range e.sizes {
			for feature := range e.kept {
				slope := effect{input, feature}
				if ratio := rows.fRatio(slope, residuals, weights); ratio > max(leastRatio, ratios[slope]) {
					if ratios[slope] == 0 {
						found = append(found, slope)
					}
					ratios[slope] = ratio
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b effect) int { return cmp.Compare(ratios[b], ratios[a]) })
	for _, slope := range found[:min(len(found), mostSlopes)] {
		e.add(slope)
	}
}

// planEncoded is the plan of a Sugeno recipe for the encoded rows.
func (e *encoding) planEncoded(planNarrow func(*job) (plan, error)) (plan, error) {
	training, err := e.indexTraining(e.whole.Rows.Slice(0, e.whole.Train))
	if err != nil {
		return plan{}, err
	}
	e.addSlopes(training)
	data := *e.whole
	data.Schema, data.Spool, data.Train = e.narrow, nil, training.N
	data.Rows = e.learn(training)
	data.Valid = e.apply(e.index(e.whole.Valid))
	if e.whole.Spool == nil && e.whole.Rows.N > e.whole.Train {
		data.Rows.N += data.Valid.N
		data.Rows.X, data.Rows.Y = append(data.Rows.X, data.Valid.X...), append(data.Rows.Y, data.Valid.Y...)
		data.Rows.Weights = append(data.Rows.Weights, data.Valid.Weights...)
	}
	e.data, e.streamed = &data, e.whole.Spool != nil
	p, err := planNarrow(e.job)
	e.data = e.whole
	p.size = fmt.Sprintf("clustered Sugeno rules on %d numbers, with the categories of %s as their effects on the target",
		e.narrow.Features(), english.Plural(len(e.sizes), "input", ""))
	fitNarrow := p.fit
	p.fit = func(r run) (*fuzzy.Model, int, error) {
		if r.phase == Refitting {
			training = e.index(r.rows)
			r.rows = e.learn(training)
		} else {
			r.rows, r.valid = data.Rows.Slice(0, data.Train), data.Valid
		}
		best, latest := e.bestSoFar, e.latest
		e.data, e.bestSoFar, e.latest = &data, nil, nil
		model, steps, err := fitNarrow(r)
		e.data = e.whole
		for _, partial := range []snapshot{e.bestSoFar, e.latest} {
			if err != nil && best == nil && partial != nil {
				best = finished{e.expand(partial.system().(*fuzzy.Sugeno), nil)}
			}
		}
		if e.bestSoFar, e.latest = best, latest; err != nil {
			return nil, 0, err
		}
		model, err = e.finish(model, training)
		return model, steps, err
	}
	return p, err
}

// straightLine is the job's, fitted to the encoded rows.
func (e *encoding) straightLine(rows datasets.Rows) (*fuzzy.Model, error) {
	training := e.index(rows)
	narrow := *e.job
	narrow.data = &datasets.Data{Schema: e.narrow}
	line, err := narrow.straightLine(e.learn(training))
	if err != nil {
		return nil, err
	}
	return e.finish(line, training)
}

// indexTraining is index for all the rows that a run trains on.
func (e *encoding) indexTraining(rows datasets.Rows) (all categoricalRows, err error) {
	all.categories, all.sizes = make([][]int32, len(e.sizes)), e.sizes
	err = e.eachBlock(rows, func(block datasets.Rows) error {
		part := e.index(block)
		all.N, all.X, all.Y = all.N+part.N, append(all.X, part.X...), append(all.Y, part.Y...)
		all.Weights = append(all.Weights, part.Weights...)
		for c := range all.categories {
			all.categories[c] = append(all.categories[c], part.categories[c]...)
		}
		return nil
	})
	return all, err
}

func (e *encoding) index(rows datasets.Rows) categoricalRows {
	indexed := categoricalRows{Rows: rows, sizes: e.sizes}
	indexed.X = make([]float32, rows.N*len(e.kept))
	for range e.sizes {
		indexed.categories = append(indexed.categories, make([]int32, rows.N))
	}
	features := e.whole.Schema.Features()
	parallel.Spans(rows.N, features, func(from, to int) {
		for i := from; i < to; i++ {
			x := rows.X[i*features:][:features]
			for d, feature := range e.kept {
				indexed.X[i*len(e.kept)+d] = x[feature]
			}
			for c, size := range e.sizes {
				category := slices.Index(x[e.firsts[c]:][:size], 1)
				if category < 0 {
					category = size
				}
				indexed.categories[c][i] = int32(category)
			}
		}
	})
	return indexed
}

// fit gives the values of some effects on each output, by the rows that pass a test.
func (e *encoding) fit(effects []effect, rows categoricalRows, takes func(row int) bool) [][][]float64 {
	values, weights := make([][][]float64, e.narrow.Width()), rowWeights(rows, takes)
	parallel.For(len(values), func(k int) { values[k], _ = rows.fit(effects, e.target(rows, k), weights) })
	return values
}

func (e *encoding) target(rows categoricalRows, output int) []float64 {
	unit, outputs := 1.0, e.narrow.Width()
	if e.narrow.Classifies() {
		unit = 4 // about a logit
	}
	target := make([]float64, rows.N)
	for i := range target {
		target[i] = unit * float64(rows.Y[i*outputs+output])
	}
	return target
}

// rowWeights is 0 for the rows that fail a test.
func rowWeights(rows categoricalRows, takes func(row int) bool) []float64 {
	weights := make([]float64, rows.N)
	for i := range weights {
		if takes(i) && rows.Weights != nil {
			weights[i] = float64(rows.Weights[i])
		} else if takes(i) {
			weights[i] = 1
		}
	}
	return weights
}

func everyRow(int) bool { return true }

// learn fits the effects, and returns the encoded rows. Each row's own numbers come from other rows,
// or the rules would trust them too far.
func (e *encoding) learn(rows categoricalRows) datasets.Rows {
	const folds = 7
	fold := func(row int) int { return int(uint64(row) * 0x9e3779b97f4a7c15 >> 32 % folds) }
	e.values = e.fit(e.effects, rows, everyRow)
	var without [folds][][][]float64
	for f := range without {
		without[f] = e.fit(e.effects, rows, func(row int) bool { return fold(row) != f })
	}
	return e.encode(rows, func(row int) [][][]float64 { return without[fold(row)] })
}

func (e *encoding) apply(rows categoricalRows) datasets.Rows {
	return e.encode(rows, func(int) [][][]float64 { return e.values })
}

func (e *encoding) encode(rows categoricalRows, valuesFor func(row int) [][][]float64) datasets.Rows {
	encoded := rows.Rows
	encoded.X = make([]float32, 0, rows.N*e.narrow.Features())
	for i := range rows.N {
		encoded.X = append(encoded.X, rows.X[i*len(e.kept):][:len(e.kept)]...)
		for at, effect := range e.effects {
			for _, values := range valuesFor(i) {
				encoded.X = append(encoded.X, float32(values[at][rows.categories[effect.input][i]]))
			}
		}
	}
	return encoded
}

// finish gives the model for the whole schema. A regression also takes up what its residuals still
// say of the categories, since the first effects were blurred by all that is not linear.
func (e *encoding) finish(narrow *fuzzy.Model, rows categoricalRows) (*fuzzy.Model, error) {
	s := narrow.System().(*fuzzy.Sugeno)
	var corrections [][][]float64
	if !e.narrow.Classifies() {
		encoded, inputs := e.apply(rows), len(s.Sets)
		rows.Y = slices.Clone(rows.Y)
		parallel.Spans(rows.N, len(s.Conclusions), func(from, to int) {
			outputs := make([]float64, s.Outputs)
			for i := from; i < to; i++ {
				s.Infer(widen(encoded.X[i*inputs:][:inputs]), outputs)
				for k, output := range outputs {
					rows.Y[i*s.Outputs+k] -= float32(output)
				}
			}
		})
		corrections = e.fit(e.effects[:len(e.sizes)], rows, everyRow)
	}
	return fuzzy.New(e.whole.Schema, e.expand(s, corrections))
}

// encoded yields the features that stand for a category of an input, with their values.
func (e *encoding) encoded(input, category int) iter.Seq2[int, float64] {
	return func(yield func(int, float64) bool) {
		for at, effect := range e.effects {
			for k, values := range e.values {
				if effect.input == input && !yield(len(e.kept)+at*len(e.values)+k, values[at][category]) {
					return
				}
			}
		}
	}
}

// expand rewrites rules for the 0/1 features. A category's set is centred on 0, so that it counts only
// in that category's rows, and there it is as far as the category's effects are from the rule's sets.
func (e *encoding) expand(s *fuzzy.Sugeno, corrections [][][]float64) *fuzzy.Sugeno {
	const leastDistance = 1e-12
	features, rules, narrow := e.whole.Schema.Features(), s.Rules(), len(s.Sets)
	whole := &fuzzy.Sugeno{
		Averaged: true, Order: 1, Outputs: s.Outputs,
		Sets: make([][]fuzzy.Gaussian, features), Conclusions: make([]float64, rules*s.Outputs*(features+1)),
	}
	narrowing := math.Sqrt(float64(narrow) / float64(features)) // as more grades are averaged
	for d, feature := range e.kept {
		for _, set := range s.Sets[d] {
			set.Width = shortest(float32(narrowing * set.Width))
			whole.Sets[feature] = append(whole.Sets[feature], set)
		}
	}
	for c, size := range e.sizes {
		for category := range size {
			sets := make([]fuzzy.Gaussian, rules)
			for r := range sets {
				distance := leastDistance
				for d, value := range e.encoded(c, category) {
					z := (value - s.Sets[d][r].Centre) / s.Sets[d][r].Width
					distance += z * z
				}
				sets[r].Width = shortest(float32(narrowing / math.Sqrt(distance)))
			}
			whole.Sets[e.firsts[c]+category] = sets
		}
	}
	for i := range rules * s.Outputs {
		from, to := s.Conclusions[i*(narrow+1):][:narrow+1], whole.Conclusions[i*(features+1):][:features+1]
		to[features] = from[narrow]
		for d, feature := range e.kept {
			to[feature] = from[d]
		}
		for c, size := range e.sizes {
			for category := range size {
				var slope float64
				if corrections != nil {
					slope = corrections[i%s.Outputs][c][category]
				}
				for d, value := range e.encoded(c, category) {
					slope += from[d] * value
				}
				to[e.firsts[c]+category] = shortest(float32(slope))
			}
		}
	}
	return whole
}
