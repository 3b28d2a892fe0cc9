package circuit

import (
	"maps"
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// Target asks for the gradient by all that is read from port From, in port To.
type Target struct {
	From, To int
	// Columns is the width of a port that Read or Parameter reads. It is 0 for a port of entries or
	// samples, whose gradient is summed over the rows.
	Columns int
}

// Backward returns the roots for each target, given the gradient by each output. These must have
// Live as a factor.
func (b *Builder) Backward(outputs, gradients []Value, targets []Target) [][]Value {
	d := derivation{Builder: b, sums: map[Value][]*partial{}, totals: map[int]map[int32][]Value{}, loops: map[int]*Loop{}, gradients: map[Value]Value{}}
	for i, output := range outputs {
		d.pass(new(node), output).scale(gradients[i], 1)
	}
	for _, n := range slices.Backward(closure(outputs, func(Value) bool { return true })) {
		if n.kind == kernels.GateTally {
			d.deriveTally(n)
		} else if g := d.collect(n); g != nil {
			d.derive(n, g)
		}
	}
	roots := make([][]Value, len(targets))
	for i, target := range targets {
		for column := range target.Columns {
			roots[i] = append(roots[i], b.Write(target.To, column, d.gradient(b.reads[[2]int{target.From, column}])))
		}
		totals := d.totals[target.From]
		for _, place := range slices.Sorted(maps.Keys(totals)) {
			roots[i] = append(roots[i], b.add(node{kind: kernels.GateTotal, in: totals[place], port: target.To, place: int(place), loop: d.loops[target.From]}))
		}
	}
	return roots
}

type derivation struct {
	*Builder
	sums      map[Value][]*partial
	totals    map[int]map[int32][]Value // the pairs of each place in each port
	loops     map[int]*Loop             // by port
	gradients map[Value]Value
}

// partial is the part of a gradient that comes from the consumers in one loop, or in none, as one
// unfinished gate of each kind.
type partial struct {
	loop                                *Loop
	scaled, weighed, multiplied, routed node
}

func (p *partial) scale(g Value, factor float64) {
	p.scaled.in, p.scaled.args = append(p.scaled.in, g), append(p.scaled.args, bits(factor))
}

func (p *partial) multiply(g, factor Value) { p.multiplied.in = append(p.multiplied.in, g, factor) }

// pass returns the sum to which a consumer adds an operand's gradient.
func (d *derivation) pass(consumer, operand Value) *partial {
	if operand.scope == fixed || operand.held {
		return new(partial)
	}
	loop := consumer.loop
	if consumer.over != nil {
		loop = consumer.over
	}
	for _, p := range d.sums[operand] {
		if p.loop == loop {
			return p
		}
	}
	p := &partial{loop: loop}
	d.sums[operand] = append(d.sums[operand], p)
	return p
}

// collect finishes the gradient by n, which is nil if none reaches it.
func (d *derivation) collect(n Value) Value {
	var whole partial
	for _, p := range d.sums[n] {
		g := d.finish(n, p)
		if p.loop != n.loop {
			g = d.Over(p.loop, g)
		}
		whole.scale(g, 1)
	}
	delete(d.sums, n)
	if whole.scaled.in != nil {
		d.gradients[n] = d.finish(n, &whole)
	}
	return d.gradients[n]
}

func (d *derivation) finish(n Value, p *partial) Value {
	if p.weighed.in != nil {
		p.scale(d.add(node{kind: kernels.GateWeigh, in: p.weighed.in, args: p.weighed.args, port: SharedPort}), 1)
	}
	if p.multiplied.in != nil {
		p.scale(d.raw(kernels.GateMultiply, p.multiplied.in...), 1)
	}
	if p.routed.in != nil {
		p.scale(d.raw(kernels.GateRoute, append([]Value{n}, p.routed.in...)...), 1)
	}
	if len(p.scaled.in) == 1 && p.scaled.args[0] == bits(1) {
		return p.scaled.in[0]
	}
	return d.add(node{kind: kernels.GateScale, in: p.scaled.in, args: p.scaled.args})
}

// raw fetches nothing, since a gradient belongs to the circuit of its forward pass.
func (d *derivation) raw(kind kernels.GateKind, in ...Value) Value {
	return d.add(node{kind: kind, in: in})
}

func (d *derivation) gradient(n Value) Value {
	if g := d.gradients[n]; g != nil {
		return g
	}
	return d.Constant(0)
}

func (d *derivation) derive(n, g Value) {
	to := func(i int) *partial { return d.pass(n, n.in[i]) }
	factor := func(i int) float64 { return float64(math.Float32frombits(uint32(n.args[i]))) }
	switch n.kind {
	case kernels.GateScale:
		for i := range n.in {
			to(i).scale(g, factor(i))
		}
	case kernels.GateWeigh:
		for i, x := range n.in {
			p := to(i)
			p.weighed.in, p.weighed.args = append(p.weighed.in, g), append(p.weighed.args, n.args[i])
			d.total(n, n.args[i], g, x)
		}
	case kernels.GateMultiply:
		for i := range n.in {
			to(i).multiply(g, n.in[i^1])
		}
	case kernels.GateMin, kernels.GateMax:
		g = d.shareAmongTies(n, g)
		for i := range n.in {
			p := to(i)
			p.routed.in = append(p.routed.in, n, g)
		}
	case kernels.GateSelect:
		to(2).scale(d.raw(kernels.GateSelect, n.in[0], n.in[1], g, d.Constant(0)), 1)
		to(3).scale(d.raw(kernels.GateSelect, n.in[0], n.in[1], d.Constant(0), g), 1)
	case kernels.GateDivide:
		share := d.raw(kernels.GateDivide, g, n.in[1])
		to(0).scale(share, 1)
		to(1).scale(d.raw(kernels.GateMultiply, share, n), -1)
	case kernels.GateExp2:
		to(0).scale(d.raw(kernels.GateMultiply, g, n), factor(0)*math.Ln2)
	case kernels.GateLog2:
		to(0).scale(d.raw(kernels.GateDivide, g, n.in[0]), math.Log2E)
	}
}

func (d *derivation) total(n Value, place int32, g, x Value) {
	if n.port == SharedPort && d.shared[place].scope == fixed {
		return
	}
	if d.totals[n.port] == nil {
		d.totals[n.port] = map[int32][]Value{}
	}
	d.totals[n.port][place], d.loops[n.port] = append(d.totals[n.port][place], g, x), n.loop
}

func (d *derivation) shareAmongTies(n, g Value) Value {
	if !n.tiesShare {
		return g
	}
	ties := []Value{n}
	for _, x := range n.in {
		ties = append(ties, x, d.one)
	}
	return d.raw(kernels.GateDivide, g, d.raw(kernels.GateRoute, ties...))
}

func (d *derivation) deriveTally(n Value) {
	in := slices.Clone(n.in)
	for _, sum := range n.parts {
		in = append(in, d.gradient(sum))
	}
	in = append(in, n.parts[0])
	for i, g := range d.several(node{kind: kernels.GateTallyBack, in: in, tally: n.tally}, len(n.in)) {
		d.pass(n, n.in[i]).scale(g, 1)
	}
}
