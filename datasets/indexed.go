package datasets

import (
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// indexed is the schema under which a text is one value: the index of its feature that is 1, or
// fuzzy.Unseen.
func indexed(schema fuzzy.Schema) fuzzy.Schema {
	convert := func(columns []fuzzy.Column) []fuzzy.Column {
		columns = slices.Clone(columns)
		for i, c := range columns {
			switch {
			case !c.IsText():
			case len(c.Indicators) > 0:
				columns[i] = fuzzy.Column{Scale: 1, Fill: float64(len(c.Categories))}
			case c.Unfilled:
				columns[i] = fuzzy.Column{Scale: 1, Fill: fuzzy.Unseen}
			default:
				columns[i] = fuzzy.Column{Scale: 1, Fill: c.Fill}
			}
		}
		return columns
	}
	return fuzzy.Schema{Inputs: convert(schema.Inputs), Outputs: convert(schema.Outputs)}
}

// indexedWidth is the number of values that the columns make under the indexed schema.
func indexedWidth(columns []fuzzy.Column) int {
	width := len(columns)
	for i := range columns {
		if !columns[i].IsText() {
			width += len(columns[i].Indicators)
		}
	}
	return width
}

// expand turns rows that are under the indexed schema into rows of features, in place.
func (r Rows) expand(schema fuzzy.Schema) {
	expand(r.X, r.N, schema.Inputs, schema.Features())
	expand(r.Y, r.N, schema.Outputs, schema.Width())
}

func expand(values []float32, rows int, columns []fuzzy.Column, features int) {
	if !slices.ContainsFunc(columns, func(c fuzzy.Column) bool { return c.IsText() }) {
		return
	}
	from, to := rows*indexedWidth(columns), rows*features
	for range rows {
		for i := len(columns) - 1; i >= 0; i-- {
			c := &columns[i]
			if !c.IsText() {
				for range 1 + len(c.Indicators) {
					from, to = from-1, to-1
					values[to] = values[from]
				}
				continue
			}
			width := len(c.Categories) + len(c.Indicators)
			from, to = from-1, to-width
			index := values[from]
			clear(values[to : to+width])
			if index >= 0 {
				values[to+int(index)] = 1
			}
		}
	}
}
