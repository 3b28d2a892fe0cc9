package datasets

import (
	"fmt"
	"math"
	"math/rand/v2"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Truck is the backer-upper, after Kong and Kosko: a truck reverses through a lot of 100 by 100 to
// a dock at (50, 100). The teacher's 35 rules take x and the heading in degrees, and steer by up to
// 30°. A trial succeeds if the truck arrives within 1 of the dock and within 5° of the heading 90°.
func Truck() *Plant {
	x := fuzzy.Variable{Name: "x", Max: 100, Terms: []fuzzy.Term{
		corners("LE", 0, 0, 10, 35), corners("LC", 30, 40, 50), corners("CE", 45, 50, 55), corners("RC", 50, 60, 70), corners("RI", 65, 90, 100, 100),
	}}
	heading := fuzzy.Variable{Name: "heading", Min: -90, Max: 270, Terms: []fuzzy.Term{
		corners("RB", -100, -45, 10), corners("RU", -10, 25, 60), corners("RV", 45, 67.5, 90), corners("VE", 80, 90, 100),
		corners("LV", 90, 112.5, 135), corners("LU", 120, 155, 190), corners("LB", 170, 225, 280),
	}}
	steering := fuzzy.Variable{Name: "steering", Min: -30, Max: 30, Terms: []fuzzy.Term{
		corners("NB", -30, -30, -15), corners("NM", -25, -15, -5), corners("NS", -12, -6, 0), corners("ZE", -5, 0, 5),
		corners("PS", 0, 6, 12), corners("PM", 5, 15, 25), corners("PB", 15, 30, 30),
	}}
	const nb, nm, ns, ze, ps, pm, pb = 0, 1, 2, 3, 4, 5, 6
	table := [7][5]int{ // a row for each heading
		{ps, pm, pm, pb, pb},
		{ns, ps, pm, pb, pb},
		{nm, ns, ps, pm, pb},
		{nm, nm, ze, pm, pm},
		{nb, nm, ns, ps, pm},
		{nb, nb, nm, ns, ps},
		{nb, nb, nm, nm, ns},
	}
	teacher := fullBank("truck", []fuzzy.Variable{x, heading}, steering, 61, func(terms []int) int { return table[terms[1]][terms[0]] })
	// Drives dwell on the line to the dock, and states from anywhere fill the rest of the lot.
	visit := func(control controller, random *rand.Rand) {
		for range 30 {
			truckTrial(control, []float64{100 * random.Float64(), 40 * random.Float64(), 360*random.Float64() - 90})
		}
		anywhere(teacher.Inputs, 6000)(control, random)
	}
	return &Plant{teacher, visit, [][]float64{{20, 20, 30}, {30, 10, 220}, {30, 40, -10}}, truckTrial}
}

func truckTrial(control controller, start []float64) Trial {
	const mostSteps, nearEnough, straightEnough = 500, 1, 5
	x, y, heading := start[0], start[1], start[2]
	from := fmt.Sprintf("From (%g, %g) heading %g°", x, y, heading)
	for step := range mostSteps {
		steering, fired := control(min(max(x, 0), 100), heading)
		if !fired {
			return silence(from, step, x, y, heading)
		}
		heading = math.Mod(heading+steering+450, 360) - 90
		sin, cos := math.Sincos(heading * math.Pi / 180)
		if x, y = x+cos, y+sin; y >= 100 {
			docked, verb := math.Abs(x-50) <= nearEnough && math.Abs(heading-90) <= straightEnough, "misses the dock"
			if docked {
				verb = "docks"
			}
			return Trial{docked, step + 1, []float64{x, y, heading}, fmt.Sprintf("%s, the truck %s after %d steps, at x = %.2f heading %.2f°.", from, verb, step+1, x, heading)}
		}
	}
	return Trial{Steps: mostSteps, State: []float64{x, y, heading}, Story: fmt.Sprintf("%s, the truck has not arrived after %d steps.", from, mostSteps)}
}
