package datasets

import (
	"fmt"
	"math"

	"github.com/fuzzygrad/fuzzygrad/fuzzy"
)

// Pendulum is a pole of 0.1 kg and 1 m on a cart of 1 kg. The teacher's 49 rules take the angle in
// radians and its rate, and push the cart under the pole. A trial lasts 1,000 steps of 0.02 s, and
// succeeds if the pole is within 0.01 rad of upright for the last 200.
func Pendulum() *Plant {
	teacher := poleBank("pendulum", 3)
	return &Plant{teacher, anywhere(teacher.Inputs, 2000), [][]float64{{0.3, 0, 0, 0}, {-0.2, -0.5, 0, 0}}, poleTrial(false)}
}

// CartPole is the [Pendulum] with 441 rules that also see the cart's position and speed. A trial
// must end with the cart within 0.05 m of the middle too.
func CartPole() *Plant {
	teacher := poleBank("cart-pole", 5, around("position", 4, 3), around("speed", 3, 3))
	return &Plant{teacher, anywhere(teacher.Inputs, 30_000), [][]float64{{0, 0, 1, 0}, {0.2, 0, 0, 0}}, poleTrial(true)}
}

func around(name string, reach float64, terms int) fuzzy.Variable {
	return fuzzy.EvenVariable(name, -reach, reach, fuzzy.LabelNames(terms)...)
}

// poleBank concludes the sum of its terms' numbers, less an offset.
func poleBank(name string, offset int, more ...fuzzy.Variable) *fuzzy.RuleBase {
	inputs := append([]fuzzy.Variable{around("angle", 0.6, 7), around("rate", 3, 7)}, more...)
	return fullBank(name, inputs, around("force", 30, 7), 61, func(terms []int) int {
		sum := -offset
		for _, term := range terms {
			sum += term
		}
		return min(max(sum, 0), 6)
	})
}

// pole is the state of the cart and its pole.
type pole struct{ angle, rate, position, speed float64 }

// pushed is the state after one Euler step.
func (p pole) pushed(force float64) pole {
	const step, gravity, mass, poleMass, halfLength = 0.02, 9.8, 1.1, 0.1, 0.5
	sin, cos := math.Sincos(p.angle)
	push := (force + poleMass*halfLength*p.rate*p.rate*sin) / mass
	turn := (gravity*sin - push*cos) / (halfLength * (4.0/3 - poleMass*cos*cos/mass))
	return pole{p.angle + step*p.rate, p.rate + step*turn, p.position + step*p.speed, p.speed + step*(push-poleMass*halfLength*turn*cos/mass)}
}

func (p pole) state() []float64 { return []float64{p.angle, p.rate, p.position, p.speed} }

func poleTrial(withCart bool) func(controller, []float64) Trial {
	const steps, leastStill, upright, middle = 1000, 200, 0.01, 0.05
	return func(control controller, start []float64) Trial {
		p, settled := pole{start[0], start[1], start[2], start[3]}, 0
		from, seen := fmt.Sprintf("From the angle %g and the rate %g", p.angle, p.rate), 2
		if withCart {
			from, seen = fmt.Sprintf("From the angle %g and the position %g", p.angle, p.position), 4
		}
		for step := range steps {
			force, fired := control(p.state()[:seen]...)
			if !fired {
				return silence(from, step, p.state()[:seen]...)
			}
			if math.Abs(p.angle) >= upright || withCart && math.Abs(p.position) >= middle {
				settled = step + 1
			}
			if p = p.pushed(force); math.Abs(p.angle) > math.Pi/2 {
				return Trial{Steps: step + 1, State: p.state(), Story: fmt.Sprintf("%s, the pole fell after %d steps.", from, step+1)}
			}
		}
		goal, end := fmt.Sprintf("within %g rad of upright", upright), fmt.Sprintf("the angle %.2g", p.angle)
		if withCart {
			goal, end = fmt.Sprintf("%s and %g m of the middle", goal, middle), fmt.Sprintf("%s and the position %.2g", end, p.position)
		}
		if settled > steps-leastStill {
			return Trial{Steps: steps, State: p.state(), Story: fmt.Sprintf("%s, the pole stays up, but not %s: it ends with %s.", from, goal, end)}
		}
		return Trial{true, settled, p.state(), fmt.Sprintf("%s, the pole balances: %s from step %d to step %d.", from, goal, settled, steps)}
	}
}
