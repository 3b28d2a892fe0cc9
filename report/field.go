package report

import (
	"image/color"
	"math"
	"slices"
)

// The pixels of a picture within a plot's axes: about two for each point.
const pictureWidth, pictureHeight = 600, 480

// plane is a grid over two inputs or, where the model has only one, a line along it.
type plane struct {
	inputs []int
	axes   [2]axis
	points [2][]float64
}

// newPlane lays about so many points over the first two of the inputs.
func (r *Report) newPlane(inputs []int, points int) plane {
	p := plane{inputs: slices.Clone(inputs[:min(len(inputs), 2)])}
	p.axes[1], p.points[1] = namedAxis("", []string{""}), []float64{0}
	side := int(math.Sqrt(float64(points)))
	if len(p.inputs) == 1 {
		side = min(points, pictureWidth)
	} else if r.column(inputs[0]).IsText() { // names fit better beside the plot than under it
		slices.Reverse(p.inputs)
	}
	for i, input := range p.inputs {
		p.axes[i] = r.inputAxis(input)
		p.points[i] = p.axes[i].points(max(side, 2))
	}
	return p
}

func (p plane) size() int { return len(p.points[0]) * len(p.points[1]) }

// rows repeats a row at each point, the first input counting fastest.
func (p plane) rows(row []float64) []float64 {
	rows := slices.Repeat(row, p.size())
	for at := range p.size() {
		place := [2]int{at % len(p.points[0]), at / len(p.points[0])}
		for i, input := range p.inputs {
			rows[at*len(row)+input] = p.points[i][place[i]]
		}
	}
	return rows
}

// between finds the points on either side of a place along an axis, and how near the second is.
func (p plane) between(side int, share float64) (first, second int, nearness float64) {
	n := len(p.points[side])
	if p.axes[side].names != nil {
		return int(share * float64(n)), int(share * float64(n)), 0
	}
	whole, nearness := math.Modf(share * float64(n-1))
	return int(whole), int(whole) + 1, nearness
}

// paint colours the plane by the values, of which each point has the same number. They are blended
// between the points, but for a NaN, which holds as far as its point is the nearest.
func (p plane) paint(d *drawing, values []float64, colour func(values []float64) color.NRGBA) {
	blend := make([]float64, len(values)/p.size())
	value := func(x, y, k int) float64 { return values[(y*len(p.points[0])+x)*len(blend)+k] }
	d.paint(pictureWidth, pictureHeight, func(across, up float64) color.NRGBA {
		x0, x1, u := p.between(0, across)
		y0, y1, v := p.between(1, up)
		for k := range blend {
			blend[k] = (1-v)*((1-u)*value(x0, y0, k)+u*value(x1, y0, k)) + v*((1-u)*value(x0, y1, k)+u*value(x1, y1, k))
			if math.IsNaN(blend[k]) {
				blend[k] = value(x0+int(u+0.5), y0+int(v+0.5), k)
			}
		}
		return colour(blend)
	})
}

// scatter marks where some of the table's rows lie on a plane of numbers, and says so.
func (r *Report) scatter(d *drawing, p plane) string {
	const mostDots = 250
	if r.data == nil || p.axes[0].names != nil || p.axes[1].names != nil {
		return ""
	}
	var xs, ys []float64
	for _, i := range sample(r.data.Len(), mostDots) {
		row := r.row(r.data.Inputs, i)
		xs, ys = append(xs, row[p.inputs[0]]), append(ys, row[p.inputs[1]])
	}
	d.dots(xs, ys, translucent(ink, 0.6), 1.3)
	return " The dots are " + count(len(xs), "row") + " of the data."
}
