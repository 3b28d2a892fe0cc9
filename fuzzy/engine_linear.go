package fuzzy

// conclude evaluates a linear conclusion: its slopes, then its constant.
func conclude(conclusion, features []float64) float64 {
	slopes := conclusion[:len(conclusion)-1]
	features = features[:len(slopes)]
	value := conclusion[len(slopes)]
	for d, slope := range slopes {
		value += slope * features[d]
	}
	return value
}

// addRows adds each row of a matrix, times its weight, to the sums. It takes four rows at a time,
// and skips the zeros of which sampled sets and sharp rules' firings are mostly made.
func addRows(sums, weights, matrix []float64) {
	n, i := len(sums), 0
	for ; i+4 <= len(weights); i += 4 {
		a, b, c, d := weights[i], weights[i+1], weights[i+2], weights[i+3]
		if a == 0 && b == 0 && c == 0 && d == 0 {
			continue
		}
		rows := matrix[i*n:]
		ra, rb, rc, rd := rows[:n], rows[n:][:n], rows[2*n:][:n], rows[3*n:][:n]
		for j := range sums {
			sums[j] += a*ra[j] + b*rb[j] + (c*rc[j] + d*rd[j])
		}
	}
	for ; i < len(weights); i++ {
		for j, entry := range matrix[i*n:][:n] {
			sums[j] += weights[i] * entry
		}
	}
}
