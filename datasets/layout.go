package datasets

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Layout is all that Prepare chose of a table. Given back to it, even in a later release, it makes
// the same rows. A checkpoint stores it as JSON.
type Layout struct {
	Schema fuzzy.Schema `json:"schema"`
	// Held lists the table's rows that validate, and Skipped those that were left out though usable.
	Held    []int `json:"held,omitempty"`
	Skipped []int `json:"skipped,omitempty"`
	// Outliers lists the rows whose targets gave them the weight 0.
	Outliers []int `json:"outliers,omitempty"`
	// By is how the held rows were chosen: "rows", "time", "groups", or "" if there are none.
	By string `json:"by,omitempty"`
	// Random is the state of the generator that samples rows for which there is not the memory.
	Random []byte `json:"random,omitempty"`

	// old, if set, stands for all the rest.
	old *oldJob
}

// Layout returns what Prepare chose.
func (d *Data) Layout() Layout {
	layout := d.layout
	layout.Schema = d.Schema
	return layout
}

// Source identifies what Prepare was given, however it then scaled and split that: digests of the
// tables, and the choices of the Spec under their flags. It is nil for data that it did not make.
func (d *Data) Source() map[string]string { return d.source }

func (t *Table) source(spec Spec) (source map[string]string, err error) {
	source = map[string]string{
		"--target": strings.Join(spec.Targets, ","), "--ignore": strings.Join(spec.Ignore, ","),
		"--text": strings.Join(spec.Text, ","), "--weight": spec.Weight, "--group": spec.Group, "--time": spec.Time,
		"--split": spec.Split.String(), "--dates": spec.Dates.String(), "the seed of the split": fmt.Sprint(spec.Seed),
		"the task": [...]string{"auto", "--classify", "--regress"}[spec.Task], "the validation rows": "",
		"--plain-inputs": given(spec.PlainInputs), "--keep-outliers": given(spec.KeepOutliers),
	}
	if spec.Valid != nil {
		if source["the validation rows"], err = spec.Valid.digest(); err != nil {
			return nil, err
		}
	}
	source["the training rows"], err = t.digest()
	return source, err
}

func given(flag bool) string {
	if flag {
		return "given"
	}
	return ""
}

// digest goes by the names, numbers and words, and not by the files that they came in.
func (t *Table) digest() (string, error) {
	castagnoli := crc32.MakeTable(crc32.Castagnoli)
	columns, sums := make([]*column, len(t.columns)), make([]uint32, len(t.columns))
	for i, c := range t.columns {
		columns[i], sums[i] = c.withBlankWords(), crc32.Checksum([]byte(c.name), castagnoli)
	}
	err := t.eachColumn(pass{columns: columns}, func(i int, c *column, _ []int) {
		values := c.numbers
		if slices.ContainsFunc(values, math.IsNaN) {
			values = c.withHashedWords(castagnoli)
		}
		sums[i] = crc32.Update(sums[i], castagnoli, bytesOf(values))
	})
	all, _ := binary.Append(nil, binary.LittleEndian, sums) // which have a fixed size
	return fmt.Sprintf("%d rows of %d columns, digest %08x", t.rows, len(columns), crc32.Checksum(all, castagnoli)), err
}

// withHashedWords is the column's numbers, with a NaN of its own for each word and one for missing values.
func (c *column) withHashedWords(table *crc32.Table) []float64 {
	const nan = 0x7ff8 << 48
	ofCode := []float64{math.Float64frombits(nan)}
	for _, word := range c.words {
		ofCode = append(ofCode, math.Float64frombits(nan|uint64(crc32.Checksum([]byte(word), table))))
	}
	values := slices.Clone(c.numbers)
	for r, value := range values {
		if c.isWord(r) {
			values[r] = ofCode[c.codes[r]]
		} else if math.IsNaN(value) {
			values[r] = ofCode[0]
		}
	}
	return values
}

// followLayout takes the schema of Spec.Layout, and matches the table to it.
func (d *Data) followLayout(t *Table, r roles, spec Spec) (l *labelled, err error) {
	if d.layout = *spec.Layout; d.layout.old != nil {
		if d.layout, err = d.layout.old.rebuild(t, r, spec); err != nil {
			return nil, err
		}
	}
	outside := func(row int) bool { return row < 0 || row >= t.rows }
	if slices.ContainsFunc(slices.Concat(d.layout.Held, d.layout.Skipped, d.layout.Outliers), outside) {
		return nil, fmt.Errorf("%s has too few rows for the layout", t.name)
	}
	d.Schema = d.layout.Schema
	if l, err = t.without(slices.Concat(d.layout.Skipped, d.layout.Outliers)).label(d.Schema, spec.Weight); err != nil {
		return nil, err
	}
	d.Notes = append(d.Notes, describeTask(d.Schema, l.n),
		"the columns, their scaling and the split are those that the job began with")
	for _, c := range t.columns {
		if !slices.ContainsFunc(l.columns, func(used *column) bool { return used.at == c.at }) {
			d.leaveOut(c.name, "the job began without it")
		}
	}
	if outliers := len(d.layout.Outliers); outliers > 0 {
		text := fmt.Sprintf("the job began with outliers among the targets of %s", english.Plural(outliers, "row", ""))
		d.noteOutliers(fuzzy.Treatment{Action: fuzzy.ZeroWeighted, Rows: outliers, Text: text})
	}
	if skipped := len(d.layout.Skipped); skipped > 0 {
		text := fmt.Sprintf("the job began without %s with an outlier; one that starts afresh judges them anew",
			english.Plural(skipped, "row", ""))
		d.Notes = append(d.Notes, text)
		d.Treatments = append(d.Treatments, fuzzy.Treatment{Action: fuzzy.Skipped, Rows: skipped, Text: text})
	}
	return l, nil
}

// restore adds the layout's validation rows to held, and describes them. Further folds keep to the
// plan only if that splits in the way that the layout did.
func (layout Layout) restore(held, usable rowSet, plan *splitPlan) (string, error) {
	held.addAll(0, layout.Held)
	if held.without(usable).len() > 0 {
		return "", errors.New("the layout validates on rows that cannot be used")
	}
	if stored := scheme(slices.Index(schemeNames, layout.By)); stored != plan.scheme {
		*plan = splitPlan{id: plan.id}
		if stored == atRandom || stored == byTime {
			plan.scheme = stored
		}
	}
	return fmt.Sprintf("validating on the %s set aside when the job began", english.Plural(held.len(), "row", "")), nil
}

// settleLayout completes a new layout, or sets the generator as a given one had it after the split.
func (d *Data) settleLayout(spec Spec, held rowSet, by scheme, generator *rand.PCG) error {
	if spec.Layout != nil {
		return generator.UnmarshalBinary(d.layout.Random)
	}
	return d.layout.keep(held, by, generator)
}

var schemeNames = []string{unsplit: "", atRandom: "rows", byTime: "time", byGroup: "groups"}

// keep notes the validation rows, how they were chosen, and the generator.
func (layout *Layout) keep(held rowSet, by scheme, generator *rand.PCG) (err error) {
	layout.Held, layout.By = held.list(), schemeNames[by]
	layout.Random, err = generator.MarshalBinary()
	return err
}

// list is the members, in order.
func (s rowSet) list() (rows []int) {
	for i, word := range s {
		for ; word != 0; word &= word - 1 {
			rows = append(rows, 64*i+bits.TrailingZeros64(word))
		}
	}
	return rows
}
