package trainer

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/fuzzygrad/fuzzygrad/datasets"
	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// clustering is k-means over rows on a device.
type clustering struct {
	*job
	x        []float32
	onDevice kernels.Matrix
	// Each row's nearest centre and its squared distance, as of the last search.
	index    []int32
	distance []float32
}

// cluster returns up to count centres, with a column for each. It finds fewer only if fewer rows
// are distinct.
func (j *job) cluster(rows datasets.Rows, count int) ([]float32, error) {
	buffer, err := j.device.Upload(rows.X)
	if err != nil {
		return nil, err
	}
	defer j.device.Free(buffer)
	c := &clustering{
		job: j, x: rows.X, onDevice: kernels.Matrix{Data: buffer, Rows: rows.N, Cols: len(rows.X) / rows.N},
		index: make([]int32, rows.N), distance: make([]float32, rows.N),
	}
	seeds, err := c.seed(count)
	if err != nil {
		return nil, err
	}
	centres := make([]float32, c.onDevice.Cols*len(seeds))
	for r, row := range seeds {
		c.place(centres, r, row)
	}

	const rounds = 25
	var before []int32
	for range rounds {
		if err := c.search(centres); err != nil {
			return nil, err
		}
		if slices.Equal(before, c.index) {
			break
		}
		before = slices.Clone(c.index)
		c.recentre(centres)
	}
	return centres, nil
}

func (c *clustering) row(i int) []float32 { return c.x[i*c.onDevice.Cols:][:c.onDevice.Cols] }

func (c *clustering) search(centres []float32) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	return c.device.Nearest(c.index, c.distance, c.onDevice, centres)
}

// place puts a centre on a row.
func (c *clustering) place(centres []float32, centre, row int) {
	for d, value := range c.row(row) {
		centres[d*len(centres)/c.onDevice.Cols+centre] = value
	}
}

// seed is greedy k-means++: of a few rows drawn by squared distance from the centres so far, it
// takes the one that helps most. With many centres one draw serves, since each matters little.
func (c *clustering) seed(count int) (seeds []int, err error) {
	random, rows := rand.New(rand.NewPCG(c.Seed, 0)), c.onDevice.Rows
	draws := 2 + int(math.Log(float64(count)))
	if count > 256 {
		draws = 1
	}
	gaps, best, trial, running := make([]float64, rows), make([]float64, rows), make([]float64, rows), make([]float64, rows)
	for len(seeds) < count {
		candidates := []int{random.IntN(rows)}
		if len(seeds) > 0 {
			total := floats.CumSum(running, gaps)[rows-1]
			if total == 0 {
				break
			}
			candidates = candidates[:0]
			for range draws {
				row, _ := slices.BinarySearch(running, total*(1-random.Float64()))
				candidates = append(candidates, row)
			}
		}
		winner, least := 0, math.Inf(1)
		for _, row := range candidates {
			if err := c.search(c.row(row)); err != nil {
				return nil, err
			}
			var total float64
			for i, distance := range c.distance {
				if trial[i] = float64(distance); len(seeds) > 0 {
					trial[i] = min(trial[i], gaps[i])
				}
				total += trial[i]
			}
			if total < least {
				winner, least, best, trial = row, total, trial, best
			}
		}
		seeds, gaps, best = append(seeds, winner), best, gaps
	}
	return seeds, nil
}

// recentre moves each centre to the mean of its rows, or if it has none, to the worst-fitted row.
func (c *clustering) recentre(centres []float32) {
	inputs := c.onDevice.Cols
	count := len(centres) / inputs
	sums, members := make([]float64, count*inputs), make([]float64, count)
	for i, r := range c.index {
		members[r]++
		sum := sums[int(r)*inputs:][:inputs]
		for d, value := range c.row(i) {
			sum[d] += float64(value)
		}
	}
	for r, rows := range members {
		if rows == 0 {
			worst := slices.Index(c.distance, slices.Max(c.distance))
			c.place(centres, r, worst)
			c.distance[worst] = 0
			continue
		}
		for d := range inputs {
			centres[d*count+r] = float32(sums[r*inputs+d] / rows)
		}
	}
}
