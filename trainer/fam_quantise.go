package trainer

import (
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

const quantisingPasses = 5

// place moves the prototypes to where the points lie, and returns the number of steps. One point at
// a time is serial work, so a large job moves them in batches on the device, unless it asks for DCL.
func (r *famRecipe) place(prototypes, points []float64, random *rand.Rand) (int, error) {
	const mostSerialWork = 1e9
	dimensions := len(r.counts)
	steps := quantisingPasses * len(points) / dimensions
	if r.method = "AVQ"; r.DCL {
		r.method = "DCL"
	} else if float64(steps)*float64(len(prototypes)) > mostSerialWork {
		r.method = "AVQ in batches"
		return quantisingPasses, r.quantiseInBatches(prototypes, points, dimensions)
	}
	return steps, r.quantise(prototypes, points, dimensions, random)
}

// quantise shows the prototypes the points in shuffled passes, at a rate that falls from 0.1 to 0.
func (j *job) quantise(prototypes, points []float64, dimensions int, random *rand.Rand) error {
	q, rows := newQuantiser(prototypes, dimensions, j.DCL), len(points)/dimensions
	for pass := range quantisingPasses {
		for n, row := range random.Perm(rows) {
			if err := j.cancelledAt(n); err != nil {
				return err
			}
			q.show(points[row*dimensions:][:dimensions], 0.1*(1-float64(pass*rows+n)/float64(quantisingPasses*rows)))
		}
	}
	return nil
}

// cancelledAt asks the context now and then in a loop over rows, since ranks must confer to answer.
func (j *job) cancelledAt(row int) error {
	if row%256 != 0 {
		return nil
	}
	return j.ctx.Err()
}

// quantiser moves the prototype that is nearest to each point. If differential, it moves away from
// a point that is farther from it than the one before was.
type quantiser struct {
	prototypes   []float64
	differential bool
	// The squared distances of the prototypes from this point and from the last.
	now, last []float64
	shown     bool
}

func newQuantiser(prototypes []float64, dimensions int, differential bool) *quantiser {
	count := len(prototypes) / dimensions
	return &quantiser{prototypes: prototypes, differential: differential, now: make([]float64, count), last: make([]float64, count)}
}

func (q *quantiser) show(point []float64, rate float64) {
	for i := range q.now {
		distance := 0.0
		for d, x := range q.prototypes[i*len(point):][:len(point)] {
			distance += (point[d] - x) * (point[d] - x)
		}
		q.now[i] = distance
	}
	winner := floats.MinIdx(q.now)
	if q.differential && q.shown && q.now[winner] == q.last[winner] {
		rate = 0
	} else if q.differential && q.shown && q.now[winner] > q.last[winner] {
		rate = -rate
	}
	prototype := q.prototypes[winner*len(point):]
	for d, x := range point {
		prototype[d] += rate * (x - prototype[d])
	}
	q.now, q.last, q.shown = q.last, q.now, true
}

// quantiseInBatches moves each prototype, in each pass, to the mean of the points that it wins.
func (j *job) quantiseInBatches(prototypes, points []float64, dimensions int) error {
	x, rows, count := make([]float32, len(points)), len(points)/dimensions, len(prototypes)/dimensions
	for i, value := range points {
		x[i] = float32(value)
	}
	buffer, err := j.device.Upload(x)
	if err != nil {
		return err
	}
	defer j.device.Free(buffer)
	c := &clustering{job: j, x: x, onDevice: kernels.Matrix{Data: buffer, Rows: rows, Cols: dimensions}, index: make([]int32, rows), distance: make([]float32, rows)}
	centres := make([]float32, len(prototypes))
	for i, value := range prototypes {
		centres[i%dimensions*count+i/dimensions] = float32(value)
	}
	for range quantisingPasses {
		if err := c.search(centres); err != nil {
			return err
		}
		c.recentre(centres)
	}
	for i := range prototypes {
		prototypes[i] = float64(centres[i%dimensions*count+i/dimensions])
	}
	return nil
}
