package fuzzy

import (
	"math"
	"sync"
)

// sugenoRunner is Sugeno.Infer without division, allocation or a call for each rule.
type sugenoRunner struct {
	*Sugeno
	// bundles holds the sets of rules that are not a grid: for each eight rules, feature by feature.
	bundles []setBundle
	spaces  *sync.Pool // of *sugenoSpace
}

// setBundle is the sets of eight rules on one feature, with the reciprocals of their widths.
type setBundle struct{ centres, reciprocals [8]float64 }

// sugenoSpace is the memory that one row needs.
type sugenoSpace struct{ firings, grades, blend []float64 }

func (s *Sugeno) prepared() inferrer {
	r, rules, mostSets := &sugenoRunner{s, nil, new(sync.Pool)}, s.Rules(), 0
	if !s.Grid {
		r.bundles = make([]setBundle, (rules+7)/8*len(s.Sets))
	}
	for d, sets := range s.Sets {
		if s.Grid {
			mostSets = max(mostSets, len(sets))
			continue
		}
		for i, set := range sets {
			bundle := &r.bundles[i/8*len(s.Sets)+d]
			bundle.centres[i%8], bundle.reciprocals[i%8] = set.Centre, min(1/set.Width, math.MaxFloat64)
		}
	}
	r.spaces.New = func() any {
		return &sugenoSpace{make([]float64, rules, rules+7), make([]float64, mostSets), make([]float64, len(s.Conclusions)/rules)}
	}
	return r
}

// Infer averages the rules' equations, and evaluates the result.
func (r *sugenoRunner) Infer(features, outputs []float64) Status {
	space := r.spaces.Get().(*sugenoSpace)
	nearest, total := r.fire(features, space)
	clear(space.blend)
	addRows(space.blend, space.firings, r.Conclusions)
	for k, size := 0, len(space.blend)/len(outputs); k < len(outputs); k++ {
		outputs[k] = conclude(space.blend[k*size:][:size], features) / total
	}
	r.spaces.Put(space)
	return r.status(nearest)
}

// fire writes each rule's firing relative to the strongest. It returns the distance of that rule,
// and the sum of the firings.
func (r *sugenoRunner) fire(features []float64, space *sugenoSpace) (nearest, total float64) {
	if !r.Grid {
		for first, bundles := 0, r.bundles; len(bundles) > 0; first, bundles = first+8, bundles[len(features):] {
			measureBundles((*[8]float64)(space.firings[first:first+8]), bundles, features)
		}
		return relate(space.firings, r.sharpness())
	}
	// A grid's firings are the outer product of the features' grades.
	firings, done := space.firings, 1
	firings[0], total = 1, 1
	for d := len(features) - 1; d >= 0; d-- {
		grades := space.grades[:len(r.Sets[d])]
		for i, set := range r.Sets[d] {
			grades[i] = set.distance(features[d])
		}
		least, sum := relate(grades, r.sharpness())
		for i := len(grades) - 1; i >= 0; i-- {
			scaleFirings(firings[i*done:], firings[:done], grades[i])
		}
		nearest, total, done = nearest+least, total*sum, done*len(grades)
	}
	return nearest, total
}

// measureBundles sums the squared distances from the features to the sets of eight rules.
func measureBundles(distances *[8]float64, bundles []setBundle, features []float64) {
	var s0, s1, s2, s3, s4, s5, s6, s7 float64
	bundles = bundles[:len(features)]
	for d, x := range features {
		b := &bundles[d]
		s0, s1, s2, s3 = s0+b.distance(0, x), s1+b.distance(1, x), s2+b.distance(2, x), s3+b.distance(3, x)
		s4, s5, s6, s7 = s4+b.distance(4, x), s5+b.distance(5, x), s6+b.distance(6, x), s7+b.distance(7, x)
	}
	distances[0], distances[1], distances[2], distances[3] = s0, s1, s2, s3
	distances[4], distances[5], distances[6], distances[7] = s4, s5, s6, s7
}

func (b *setBundle) distance(rule int, x float64) float64 {
	z := (b.centres[rule] - x) * b.reciprocals[rule]
	return z * z
}

// relate turns distances into exp(-sharpness * (distance - nearest)), or 0 if that is too faint, and sums those.
func relate(distances []float64, sharpness float64) (nearest, total float64) {
	bits := uint64(math.MaxUint64) // of a distance, which are in the same order and need no branch
	for _, distance := range distances {
		bits = min(bits, math.Float64bits(distance))
	}
	nearest = math.Float64frombits(bits)
	for i, distance := range distances {
		firing := 0.0
		if t := sharpness * (distance - nearest); t < faintest {
			firing = decay(t)
		}
		distances[i], total = firing, total+firing
	}
	return nearest, total
}

// scaleFirings writes the firings times a grade.
func scaleFirings(products, firings []float64, grade float64) {
	products = products[:len(firings)]
	if grade == 0 {
		clear(products)
		return
	}
	least := decays[len(decays)-1]
	for i, firing := range firings {
		if products[i] = firing * grade; firing*grade < least {
			products[i] = 0
		}
	}
}
