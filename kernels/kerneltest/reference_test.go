package kerneltest

import (
	"testing"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

func TestReferenceGradientsMatchFiniteDifferences(t *testing.T) {
	for _, kind := range lossKinds {
		for order := range 2 {
			b := NewBench(t, nil)
			c := b.NewSugenoCase(SugenoShape{Rows: 5, Inputs: 3, Rules: 4, Outputs: 2, Order: order}, kind, true)
			c.Averaged = kind == kernels.CrossEntropy
			loss := func() (total float64) {
				for y, row := c.outputs(), 0; row < c.Rows; row++ {
					part, _ := c.Goal.compare(row, y[row*c.Outputs:][:c.Outputs])
					total += part
				}
				return total
			}
			differences := func(values []float32) (slopes []float64) {
				for i, v := range values {
					high, low := v+1e-4, v-1e-4
					values[i] = high
					rise := loss()
					values[i] = low
					rise -= loss()
					values[i] = v
					slopes = append(slopes, float64(c.Goal.Upstream[0])*rise/(float64(high)-float64(low)))
				}
				return slopes
			}
			g := c.gradients()
			b.near("loss", []float64{g.loss}, []float64{loss()}, 0)
			b.near("dx", g.x, differences(c.X), 0)
			b.near("dc", g.centres, differences(c.Centres), 0)
			b.near("ds", g.logWidths, differences(c.LogWidths), 0)
			b.near("da", g.conclusions, differences(c.Conclusions), 0)
		}
	}
}
