package datasets

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// TrafficLight is one road into a junction. The teacher's three rules take the density, in waiting
// cars, and choose the seconds of green that follow 30 of red. Two cars leave in a second of green.
// A trial is 120 cycles through a rush hour, and succeeds if the density never passes 200. Its state
// is the greatest density, and the seconds of green that no car used.
func TrafficLight() *Plant {
	density := fuzzy.Variable{Name: "density", Max: fullRoad, Terms: []fuzzy.Term{
		corners("light", 0, 0, 100), corners("medium", 0, 100, 200), corners("heavy", 100, 200, 200),
	}}
	green := fuzzy.Variable{Name: "green", Max: 60, Terms: []fuzzy.Term{
		corners("short", 10, 20, 30), corners("medium", 20, 30, 40), corners("long", 30, 40, 50),
	}}
	teacher := fullBank("traffic-light", []fuzzy.Variable{density}, green, 13, func(terms []int) int { return terms[0] })
	return &Plant{teacher, anywhere(teacher.Inputs, 500), [][]float64{{0.8}, {1.1}}, trafficTrial}
}

const fullRoad = 200

// trafficTrial takes the cars that arrive in a second at the height of the rush.
func trafficTrial(control controller, start []float64) Trial {
	const cycles, red, leaving, quiet = 120, 30, 2, 0.3
	from := fmt.Sprintf("With up to %g cars a second", start[0])
	var density, greatest, unused float64
	for cycle := range cycles {
		arriving := quiet + (start[0]-quiet)*math.Sin(math.Pi*float64(cycle)/cycles)
		density += arriving * red
		if greatest = max(greatest, density); density > fullRoad {
			return Trial{Steps: cycle, State: []float64{greatest, unused}, Story: fmt.Sprintf("%s, the road jams in cycle %d.", from, cycle+1)}
		}
		green, fired := control(density)
		if !fired {
			return silence(from, cycle, density)
		}
		needed := density / (leaving - arriving)
		density, unused = max(0, density-green*(leaving-arriving)), unused+max(0, green-needed)
	}
	return Trial{true, cycles, []float64{greatest, unused}, fmt.Sprintf("%s, the traffic flows: at most %.0f cars wait, and %.0f s of green go unused.", from, greatest, unused)}
}
