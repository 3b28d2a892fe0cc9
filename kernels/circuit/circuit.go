// Package circuit builds a kernels.Circuit from formulas on one row, and derives its gradients, so
// that each shape of term, norm and defuzzifier is written once for every back end.
//
// A [Builder] makes values from the ports of a job. [Builder.Write] and [Builder.Total] make the
// roots that send values back, [Builder.Backward] those that send gradients, and [Compile] orders
// the gates that some roots need.
//
// Values that depend on no row are worked out once, by a circuit of their own: write the list from
// [Builder.Shared] as one row, and give that to the others as port [SharedPort].
package circuit

import (
	"math"
	"slices"

	"github.com/fuzzygrad/fuzzygrad/kernels"
)

// SharedPort is the port from which rows read the shared values.
const SharedPort = 0

// Value is a number for each row.
type Value = *node

type node struct {
	id   int // rises with the order of making, so it is above that of each operand
	kind kernels.GateKind
	in   []*node
	// args, if set, pairs each operand with the bits of a factor or with a place.
	args        []int32
	port, place int
	scope       scope
	constant    float64
	tiesShare   bool
	held        bool

	loop  *Loop // the value differs from turn to turn
	over  *Loop // the value is its operand's sum over the turns
	tally *kernels.Tally
	parts []*node // the results of a tally
}

// Kinds of node that have no gate.
const (
	kindGiven kernels.GateKind = -1 - iota // in the slot of its place
	kindPart                               // a result of its operand
)

// scope says how much a value varies.
type scope int

const (
	fixed scope = iota
	shared
	perRow
)

// Loop is a sum over the rows of a small table, inside a circuit. Loops do not nest.
type Loop struct {
	Port, Turns, Columns int
}

// Builder makes values. Its zero value is not ready: use New.
type Builder struct {
	// Live is 1, or 0 on the rows that pad a tile. It must be a factor of all that is totalled.
	Live Value

	one       Value
	made      int
	constants map[float64]Value
	reads     map[[2]int]Value
	shared    []Value
	places    map[Value]int32
	locals    map[Value]Value
	known     map[operation]Value
}

// New returns a builder with no values.
func New() *Builder {
	b := &Builder{reads: map[[2]int]Value{}, places: map[Value]int32{}, locals: map[Value]Value{}, known: map[operation]Value{}}
	b.one = b.add(node{kind: kindGiven, place: kernels.SlotOne, constant: 1})
	b.Live = b.add(node{kind: kindGiven, place: kernels.SlotLive, scope: perRow})
	b.constants = map[float64]Value{1: b.one}
	return b
}

// add makes a node as it stands.
func (b *Builder) add(n node) Value {
	n.id = b.made
	b.made++
	for _, operand := range n.in {
		n.scope = max(n.scope, shared, operand.scope)
		if operand.loop != nil && n.over == nil {
			n.loop = operand.loop
		}
	}
	return &n
}

// gate makes a node, and fetches any shared operands that a row needs.
func (b *Builder) gate(kind kernels.GateKind, in ...Value) Value {
	in = slices.Clone(in)
	if slices.ContainsFunc(in, func(v Value) bool { return v.scope == perRow }) {
		for i := range in {
			in[i] = b.Local(in[i])
		}
	}
	return b.add(node{kind: kind, in: in})
}

func bits(factor float64) int32 { return int32(math.Float32bits(float32(factor))) }

// Constant is a number that never changes.
func (b *Builder) Constant(value float64) Value {
	n := b.constants[value]
	if n == nil {
		n = b.add(node{kind: kernels.GateScale, in: []Value{b.one}, args: []int32{bits(value)}, constant: value})
		n.scope, b.constants[value] = fixed, n
	}
	return n
}

// Read is a column of a port.
func (b *Builder) Read(port, column int) Value { return b.read(port, column, perRow) }

// Parameter is a column of a port that has one row.
func (b *Builder) Parameter(port, column int) Value { return b.read(port, column, shared) }

func (b *Builder) read(port, column int, scope scope) Value {
	key := [2]int{port, column}
	if b.reads[key] == nil {
		b.reads[key] = b.add(node{kind: kernels.GateRead, port: port, place: column, scope: scope})
	}
	return b.reads[key]
}

// Entry gives every row the number at a place in a port.
func (b *Builder) Entry(port, place int) Value {
	return b.add(node{kind: kernels.GateWeigh, in: []Value{b.one}, args: []int32{int32(place)}, port: port, scope: perRow})
}

// Sample is a column of a loop's table, at the turn's row.
func (b *Builder) Sample(loop *Loop, column int) Value {
	n := b.Entry(loop.Port, column)
	n.loop = loop
	return n
}

// Over is the sum of v over a loop's turns.
func (b *Builder) Over(loop *Loop, v Value) Value {
	return b.add(node{kind: kernels.GateScale, in: []Value{b.Local(v)}, args: []int32{bits(1)}, over: loop, scope: perRow})
}

// Shared lists the values that rows have fetched so far.
func (b *Builder) Shared() []Value { return b.shared }

func (b *Builder) placeOf(v Value) int32 {
	if _, listed := b.places[v]; !listed {
		b.places[v], b.shared = int32(len(b.shared)), append(b.shared, v)
	}
	return b.places[v]
}

// Local is v in a form that a circuit over rows can write.
func (b *Builder) Local(v Value) Value {
	if v.scope != shared {
		return v
	}
	if b.locals[v] == nil {
		b.locals[v] = b.Entry(SharedPort, int(b.placeOf(v)))
	}
	return b.locals[v]
}

// Write is a root that sets a column of a port.
func (b *Builder) Write(port, column int, v Value) Value {
	return b.add(node{kind: kernels.GateWrite, in: []Value{v}, port: port, place: column})
}

// Total is a root that sets a place in a port to the sum of v over the rows.
func (b *Builder) Total(port, place int, v Value) Value {
	return b.add(node{kind: kernels.GateTotal, in: []Value{v, b.Live}, port: port, place: place})
}

// Tally returns the sums of a tally, one for each label.
func (b *Builder) Tally(tally *kernels.Tally, grades []Value) []Value {
	in := make([]Value, len(grades))
	for i, grade := range grades {
		in[i] = b.Local(grade)
	}
	return b.several(node{kind: kernels.GateTally, in: in, tally: tally, scope: perRow}, tally.Labels)
}

func (b *Builder) several(n node, results int) []Value {
	whole := b.add(n)
	for range results {
		whole.parts = append(whole.parts, b.add(node{kind: kindPart, in: []Value{whole}}))
	}
	return slices.Clone(whole.parts)
}

// Ports lists, in rising order, the ports that some values are made from.
func Ports(values []Value) (ports []int) {
	for _, n := range closure(values, func(Value) bool { return true }) {
		if n.kind == kernels.GateRead || n.kind == kernels.GateWeigh {
			ports = append(ports, n.port)
		}
	}
	slices.Sort(ports)
	return slices.Compact(ports)
}

// closure lists the values and what they are made from, as far as within allows, operands first.
func closure(values []Value, within func(Value) bool) (all []Value) {
	seen := map[Value]bool{}
	var visit func([]Value)
	visit = func(values []Value) {
		for _, n := range values {
			if !seen[n] && within(n) {
				seen[n], all = true, append(all, n)
				visit(n.in)
			}
		}
	}
	visit(values)
	slices.SortFunc(all, func(a, b Value) int { return a.id - b.id })
	return all
}
