package datasets

import (
	"fmt"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Raw is rows as Model.PredictBatch and Model.Score take them, laid end to end.
type Raw struct {
	// Targets is nil unless some row has a value for every output.
	Inputs, Targets []float64
	// Notes count what was missing, unseen or skipped.
	Notes []string

	table *Table
	rows  []int
}

// Raw matches the table to a model's columns. If it has targets, rows without one are skipped.
func (t *Table) Raw(model *fuzzy.Model) (*Raw, error) {
	schema := model.Schema()
	t = t.withoutWords(model)
	labelled, whyNot, err := t.hasTargets(schema)
	if err != nil {
		return nil, err
	}
	if labelled {
		l, err := t.label(schema, "")
		if err != nil {
			return nil, err
		}
		raw := &Raw{Notes: slices.Concat(t.notes, l.notes), table: t, rows: l.rows.within(nil, 0, t.rows)}
		raw.Inputs, raw.Targets, _, err = l.gather()
		return raw, err
	}
	columns, err := t.columnsFor(schema, len(schema.Inputs))
	if err != nil {
		return nil, err
	}
	if t.rows == 0 {
		return nil, fmt.Errorf("%s has column names but no rows", t.name)
	}
	var g gaps
	raw := &Raw{Inputs: make([]float64, 0, t.rows*len(columns)), table: t, rows: t.everyRow()}
	err = t.each(pass{columns: columns}, func(p *part) error {
		inputs, err := p.fieldsOf(p.columns, schema.Inputs)
		if err == nil {
			g.count(inputs, p.chosen)
			raw.Inputs = append(raw.Inputs, inputs.gather(p.chosen)...)
		}
		return err
	})
	raw.Notes = slices.Concat(t.notes, matchNotes(t.name, columns, schema.Inputs), whyNot, g.notes(t.name))
	return raw, err
}

// hasTargets reports whether some row has a value for every output. If the table only seems to have
// targets, a note says what it lacks.
func (t *Table) hasTargets(schema fuzzy.Schema) (found bool, whyNot []string, err error) {
	all := len(schema.Inputs) + len(schema.Outputs)
	if !t.headerless || len(t.columns) != all {
		absent := slices.DeleteFunc(namesOf(schema.Outputs), t.has)
		if len(absent) == len(schema.Outputs) {
			return false, nil, nil
		} else if len(absent) > 0 {
			return false, []string{fmt.Sprintf("%s lacks the target (%s), so there are no scores", t.name, list(absent))}, nil
		}
	}
	columns, err := t.columnsFor(schema, all)
	if err != nil {
		return false, nil, err
	}
	err = t.each(pass{columns: columns[len(schema.Inputs):]}, func(p *part) error {
		for r := range p.rows {
			if found = !slices.ContainsFunc(p.columns, func(c *column) bool { return c.missing(r) }); found {
				return errEnough
			}
		}
		return nil
	})
	if !found {
		whyNot = []string{fmt.Sprintf("%s: no row has a value for the target (%s), so there are no scores", t.name, list(namesOf(schema.Outputs)))}
	}
	return found, whyNot, err
}

// withoutWords puts centroids in place of any words, for a network that was trained on rules.
func (t *Table) withoutWords(model *fuzzy.Model) *Table {
	if net, ok := model.System().(*fuzzy.RuleNet); ok {
		return t.WithCentroids(net.Rules)
	}
	return t
}

// Len is the number of rows.
func (r *Raw) Len() int { return len(r.rows) }

// Pick returns a copy of the rows at the indices.
func (r *Raw) Pick(indices []int) *Raw {
	picked := &Raw{Notes: r.Notes, table: r.table}
	inputs, targets := len(r.Inputs)/r.Len(), len(r.Targets)/r.Len()
	for _, i := range indices {
		picked.rows = append(picked.rows, r.rows[i])
		picked.Inputs = append(picked.Inputs, r.Inputs[i*inputs:][:inputs]...)
		picked.Targets = append(picked.Targets, r.Targets[i*targets:][:targets]...)
	}
	return picked
}

// Locate makes the error of one of these rows name its line in the file.
func (r *Raw) Locate(err error) error { return r.table.locate(err, r.rows) }
