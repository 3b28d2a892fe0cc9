package fuzzy

// Defuzzifier turns a fuzzy set, given as one grade for each of some rising points, into a number.
// If every grade is 0 no rule fired: it returns false, and the number means nothing.
type Defuzzifier func(points, grades []float64) (value float64, fired bool)

// Centroid is the mean of the points weighted by their grades: a plain sum, not an integral.
func Centroid(points, grades []float64) (float64, bool) {
	var moment, total float64
	for i, grade := range grades {
		moment += points[i] * grade
		total += grade
	}
	return moment / total, total > 0
}

// Bisector is the first point at which the running sum of the grades reaches half their total.
func Bisector(points, grades []float64) (float64, bool) {
	var running, total float64
	for _, grade := range grades {
		total += grade
	}
	for i, grade := range grades {
		if running += grade; running >= total/2 {
			return points[i], total > 0
		}
	}
	return 0, false
}

// FirstOfMaxima is the first point with the highest grade.
func FirstOfMaxima(points, grades []float64) (float64, bool) {
	first, _, _, fired := maxima(points, grades)
	return first, fired
}

// LastOfMaxima is the last point with the highest grade.
func LastOfMaxima(points, grades []float64) (float64, bool) {
	_, last, _, fired := maxima(points, grades)
	return last, fired
}

// MeanOfMaxima is the mean of the points with the highest grade.
func MeanOfMaxima(points, grades []float64) (float64, bool) {
	_, _, mean, fired := maxima(points, grades)
	return mean, fired
}

func maxima(points, grades []float64) (first, last, mean float64, fired bool) {
	var height, sum, count float64
	for i, grade := range grades {
		if grade > height {
			height, first, sum, count = grade, points[i], 0, 0
		}
		if grade == height {
			last, sum, count = points[i], sum+points[i], count+1
		}
	}
	return first, last, sum / count, height > 0
}
