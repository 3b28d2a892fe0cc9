package datasets

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime/debug"
	"slices"
	"sync"

	"github.com/dustin/go-humanize/english"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Rows are rows in the form that training uses, laid end to end.
type Rows struct {
	N int
	// X has Schema.Features scaled values for each row, and Y has Schema.Width: scaled targets, or
	// a 1 for the row's class among 0s. Weights is nil, or has one for each row.
	X, Y, Weights []float32
}

// Slice returns the rows from one index up to another, sharing their memory.
func (r Rows) Slice(from, to int) Rows {
	if from == to {
		return Rows{}
	}
	part := func(values []float32) []float32 {
		width := len(values) / r.N
		return values[from*width : to*width : to*width]
	}
	return Rows{to - from, part(r.X), part(r.Y), part(r.Weights)}
}

// resize makes room for n rows, reusing the slices.
func (r *Rows) resize(n int, schema fuzzy.Schema, weighted bool) {
	if r.N, r.X, r.Y = n, resized(r.X, n*schema.Features()), resized(r.Y, n*schema.Width()); weighted {
		r.Weights = resized(r.Weights, n)
	}
}

func (l *labelled) newRows(n int) (rows Rows) {
	if int64(n)*l.rowBytes() > 16<<20 {
		debug.FreeOSMemory() // or the rows would come on top of what the passes left behind
	}
	rows = Rows{N: n, X: make([]float32, n*l.schema.Features()), Y: make([]float32, n*l.schema.Width())}
	if l.weighted() {
		rows.Weights = make([]float32, n)
	}
	return rows
}

func (l *labelled) rowBytes() int64 {
	values := l.schema.Features() + l.schema.Width()
	if l.weighted() {
		values++
	}
	return 4 * int64(values)
}

// mostInMemory is how many rows may train, or validate, from memory: all of them if they fit in a
// third of the budget, and otherwise those that fill an eighth.
func (l *labelled) mostInMemory(memory int64) int {
	if memory <= 0 || int64(l.n)*l.rowBytes() <= memory/3 {
		return l.n
	}
	return int(min(max(memory/8/l.rowBytes(), 1), int64(l.n-1)))
}

// destination is where some rows of a table go: to memory, or to a spool.
type destination struct {
	rows  rowSet
	into  Rows
	spool *Spool
}

// fill encodes the rows that train and those that are held, spooling the former if the memory is short.
func (d *Data) fill(l *labelled, split splitPlan, held rowSet, memory int64, random *rand.Rand) (err error) {
	training, most := l.rows.without(held), l.mostInMemory(memory)
	var destinations []destination
	if most < l.n {
		d.Spool = &Spool{rows: training.len(), schema: d.Schema, weighted: l.weighted()}
		if d.Spool.file, err = newScratch(); err != nil {
			return err
		}
		destinations = append(destinations, destination{rows: training, spool: d.Spool})
		training = training.sample(most, random)
		d.Notes = append(d.Notes, fmt.Sprintf("the rows would take %s, over a third of the %s of memory: training streams its %s from a temporary file, and starts from a sample of %d",
			size(int64(l.n)*l.rowBytes()), size(memory), english.Plural(d.Spool.rows, "row", ""), training.len()))
		if held.len() > most {
			held = held.sample(most, random)
			d.Notes = append(d.Notes, fmt.Sprintf("only %d of the validation rows fit in memory, and are used", most))
		}
	}
	d.Train = training.len()
	d.Rows = l.newRows(d.Train + held.len())
	d.Valid = d.Rows.Slice(d.Train, d.Rows.N)
	if err := d.keepSplit(l, split, training, held); err != nil {
		return err
	}
	return l.encode(append(destinations, destination{rows: training, into: d.Rows}, destination{rows: held, into: d.Valid})...)
}

// encoder is the buffers of one core.
type encoder struct {
	raw, scaled []float64
	rows        []int
	spooled     Rows
}

func (l *labelled) encode(destinations ...destination) error {
	compact := indexed(l.schema)
	encoders := sync.Pool{New: func() any {
		return &encoder{raw: make([]float64, len(l.models)), scaled: make([]float64, compact.Features()+compact.Width())}
	}}
	var ranks []func(row int) int
	for _, to := range destinations {
		ranks = append(ranks, to.rows.ranks())
	}
	return l.eachView(func(p *part, v view) (err error) {
		e := encoders.Get().(*encoder)
		defer encoders.Put(e)
		for k, to := range destinations {
			e.rows = to.rows.within(e.rows, p.first, p.rows)
			if at := ranks[k](p.first); to.spool == nil {
				into := to.into.Slice(at, at+len(e.rows))
				e.encode(into, v, compact)
				into.expand(l.schema)
			} else {
				e.spooled.resize(len(e.rows), compact, l.weighted())
				e.encode(e.spooled, v, compact)
				err = cmp.Or(err, to.spool.transfer(to.spool.file.put, e.spooled, at))
			}
		}
		return err
	})
}

// encode writes rows under an indexed schema.
func (e *encoder) encode(into Rows, from view, compact fuzzy.Schema) {
	inputs, outputs := compact.Features(), compact.Width()
	for i, r := range e.rows {
		from.inputs.read(r, e.raw)
		compact.EncodeInputs(e.raw, e.scaled)
		narrow(into.X[i*inputs:][:inputs], e.scaled)
		from.targets.read(r, e.raw)
		compact.EncodeTargets(e.raw, e.scaled)
		narrow(into.Y[i*outputs:][:outputs], e.scaled)
		if into.Weights != nil {
			into.Weights[i] = float32(from.weight(r))
		}
	}
}

// narrow rounds to float32, within limits whose squares stay finite there.
func narrow(to []float32, from []float64) {
	const limit = 1e9
	for i := range to {
		if to[i] = float32(from[i]); math.Abs(from[i]) > limit {
			to[i] = float32(math.Copysign(limit, from[i]))
		}
	}
}

// encodeOther encodes a validation or test table, which need not have the column of weights. If it
// is too large for the memory, a sample can validate; without random to draw one, it is refused.
func (d *Data) encodeOther(t *Table, spec Spec, random *rand.Rand) (Rows, error) {
	if spec.Weight != "" && spec.Weight != Balanced && !t.has(spec.Weight) {
		d.Notes = append(d.Notes, fmt.Sprintf("%s has no column %q, so its rows count equally", t.name, spec.Weight))
		spec.Weight = ""
	}
	l, err := t.label(d.Schema, spec.Weight)
	if err != nil {
		return Rows{}, err
	}
	d.Notes = slices.Concat(d.Notes, t.notes, l.notes)
	if l, err = d.screenOther(l, spec, random != nil); err != nil {
		return Rows{}, err
	}
	most := l.mostInMemory(spec.Memory / 2)
	if most < l.n && random == nil {
		return Rows{}, fmt.Errorf("--test: the %s of %s would take %s, over a sixth of the %s of memory; raise --memory, or score the model afterwards with fuzzy score",
			english.Plural(l.n, "row", ""), t.name, size(int64(l.n)*l.rowBytes()), size(spec.Memory))
	} else if most < l.n {
		d.Notes = append(d.Notes, fmt.Sprintf("%s: only a sample of its %d rows fits in memory", t.name, l.n))
	}
	to := destination{rows: l.rows.sample(most, random), into: l.newRows(most)}
	return to.into, l.encode(to)
}
