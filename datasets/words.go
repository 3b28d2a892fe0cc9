package datasets

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// readWords reads the words in the numeric inputs, such as "very good", as the model's fuzzy sets.
// It returns nil if there are none, and otherwise the sets of a row as Model.Given takes
// them. The number of such a cell becomes its set's centroid, so that it does not count as missing.
func (t *Table) readWords(model *fuzzy.Model, inputs fields) (setsOf func(row int) []fuzzy.SampledSet, err error) {
	meanings := make([][]fuzzy.SampledSet, len(inputs)) // of each input's words
	for i, f := range inputs {
		if f.model.IsText() || f.codes == nil {
			continue
		}
		meaning := func(words string) (fuzzy.SampledSet, error) { return model.Set(i, words) }
		if meanings[i], err = t.readSets(f.column, meaning); err != nil {
			return nil, err
		}
	}
	if !slices.ContainsFunc(slices.Concat(meanings...), func(set fuzzy.SampledSet) bool { return set.Grades != nil }) {
		return nil, nil
	}
	return func(row int) (sets []fuzzy.SampledSet) {
		for i, f := range inputs {
			if meanings[i] == nil || !f.isWord(row) {
				continue
			}
			if sets == nil {
				sets = make([]fuzzy.SampledSet, len(inputs))
			}
			sets[i] = meanings[i][f.codes[row]-1]
		}
		return sets
	}, nil
}

// readSets returns the set that each of a column's words names, and writes its centroid to the
// numbers of the rows that hold it. A blank word that names none has an empty set, and stays missing.
func (t *Table) readSets(c *column, meaning func(words string) (fuzzy.SampledSet, error)) (sets []fuzzy.SampledSet, err error) {
	var centroids []float64
	for code, word := range c.words {
		set, err := meaning(word)
		centroid := math.NaN()
		if err == nil {
			centroid, _ = fuzzy.Centroid(set.Points, set.Grades)
		} else if isRealWord(word) {
			return nil, t.cellError(slices.Index(c.codes, int32(code+1)), c, "%v", err)
		}
		sets, centroids = append(sets, set), append(centroids, centroid)
	}
	for r, code := range c.codes {
		if code != 0 {
			c.numbers[r] = centroids[code-1]
		}
	}
	return sets, nil
}
